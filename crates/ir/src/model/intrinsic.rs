//! The target-independent intrinsics.

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// An `llvm.*` function, with its LLVM 22 signature: calls in older forms are upgraded when read.
/// So the lifetime markers take only a pointer, the masked accesses have their alignment as an
/// attribute of the pointer, and calls of `llvm.dbg.*` become debug records.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Intrinsic {
    // Integers.
    Abs,
    SMax,
    SMin,
    UMax,
    UMin,
    SCmp,
    UCmp,
    BitReverse,
    BSwap,
    CtPop,
    Ctlz,
    Cttz,
    FShl,
    FShr,
    ClMul,
    #[strum(serialize = "sadd.with.overflow")]
    SAddWithOverflow,
    #[strum(serialize = "uadd.with.overflow")]
    UAddWithOverflow,
    #[strum(serialize = "ssub.with.overflow")]
    SSubWithOverflow,
    #[strum(serialize = "usub.with.overflow")]
    USubWithOverflow,
    #[strum(serialize = "smul.with.overflow")]
    SMulWithOverflow,
    #[strum(serialize = "umul.with.overflow")]
    UMulWithOverflow,
    #[strum(serialize = "sadd.sat")]
    SAddSat,
    #[strum(serialize = "uadd.sat")]
    UAddSat,
    #[strum(serialize = "ssub.sat")]
    SSubSat,
    #[strum(serialize = "usub.sat")]
    USubSat,
    #[strum(serialize = "sshl.sat")]
    SShlSat,
    #[strum(serialize = "ushl.sat")]
    UShlSat,
    #[strum(serialize = "smul.fix")]
    SMulFix,
    #[strum(serialize = "umul.fix")]
    UMulFix,
    #[strum(serialize = "sdiv.fix")]
    SDivFix,
    #[strum(serialize = "udiv.fix")]
    UDivFix,
    #[strum(serialize = "smul.fix.sat")]
    SMulFixSat,
    #[strum(serialize = "umul.fix.sat")]
    UMulFixSat,
    #[strum(serialize = "sdiv.fix.sat")]
    SDivFixSat,
    #[strum(serialize = "udiv.fix.sat")]
    UDivFixSat,

    // Floats.
    Sqrt,
    PowI,
    Sin,
    Cos,
    Tan,
    ASin,
    ACos,
    ATan,
    ATan2,
    SinH,
    CosH,
    TanH,
    SinCos,
    SinCosPi,
    ModF,
    Pow,
    Exp,
    Exp2,
    Exp10,
    LdExp,
    FrExp,
    Log,
    Log10,
    Log2,
    Fma,
    FMulAdd,
    FAbs,
    MinNum,
    MaxNum,
    Minimum,
    Maximum,
    MinimumNum,
    MaximumNum,
    CopySign,
    Floor,
    Ceil,
    Trunc,
    RInt,
    NearbyInt,
    Round,
    RoundEven,
    LRound,
    LlRound,
    LRInt,
    LlRInt,
    Canonicalize,
    #[strum(serialize = "arithmetic.fence")]
    ArithmeticFence,
    #[strum(serialize = "is.fpclass")]
    IsFpClass,
    #[strum(serialize = "fptoui.sat")]
    FpToUiSat,
    #[strum(serialize = "fptosi.sat")]
    FpToSiSat,
    #[strum(serialize = "fptrunc.round")]
    FpTruncRound,
    #[strum(serialize = "convert.to.fp16")]
    ConvertToFp16,
    #[strum(serialize = "convert.from.fp16")]
    ConvertFromFp16,

    // Vectors.
    #[strum(serialize = "vector.reduce.add")]
    ReduceAdd,
    #[strum(serialize = "vector.reduce.mul")]
    ReduceMul,
    #[strum(serialize = "vector.reduce.and")]
    ReduceAnd,
    #[strum(serialize = "vector.reduce.or")]
    ReduceOr,
    #[strum(serialize = "vector.reduce.xor")]
    ReduceXor,
    #[strum(serialize = "vector.reduce.smax")]
    ReduceSMax,
    #[strum(serialize = "vector.reduce.smin")]
    ReduceSMin,
    #[strum(serialize = "vector.reduce.umax")]
    ReduceUMax,
    #[strum(serialize = "vector.reduce.umin")]
    ReduceUMin,
    #[strum(serialize = "vector.reduce.fadd")]
    ReduceFAdd,
    #[strum(serialize = "vector.reduce.fmul")]
    ReduceFMul,
    #[strum(serialize = "vector.reduce.fmax")]
    ReduceFMax,
    #[strum(serialize = "vector.reduce.fmin")]
    ReduceFMin,
    #[strum(serialize = "vector.reduce.fmaximum")]
    ReduceFMaximum,
    #[strum(serialize = "vector.reduce.fminimum")]
    ReduceFMinimum,
    #[strum(serialize = "vector.insert")]
    VectorInsert,
    #[strum(serialize = "vector.extract")]
    VectorExtract,
    #[strum(serialize = "vector.reverse")]
    VectorReverse,
    #[strum(serialize = "vector.splice.left")]
    VectorSpliceLeft,
    #[strum(serialize = "vector.splice.right")]
    VectorSpliceRight,
    #[strum(serialize = "vector.interleave2")]
    VectorInterleave2,
    #[strum(serialize = "vector.deinterleave2")]
    VectorDeinterleave2,
    #[strum(serialize = "experimental.vector.compress")]
    VectorCompress,
    #[strum(serialize = "experimental.cttz.elts")]
    CttzElts,
    #[strum(serialize = "get.active.lane.mask")]
    GetActiveLaneMask,
    StepVector,
    VScale,

    // Memory.
    MemCpy,
    #[strum(serialize = "memcpy.inline")]
    MemCpyInline,
    MemMove,
    MemSet,
    #[strum(serialize = "memset.inline")]
    MemSetInline,
    #[strum(serialize = "experimental.memset.pattern")]
    MemSetPattern,
    #[strum(serialize = "memcpy.element.unordered.atomic")]
    MemCpyAtomic,
    #[strum(serialize = "memmove.element.unordered.atomic")]
    MemMoveAtomic,
    #[strum(serialize = "memset.element.unordered.atomic")]
    MemSetAtomic,
    #[strum(serialize = "masked.load")]
    MaskedLoad,
    #[strum(serialize = "masked.store")]
    MaskedStore,
    #[strum(serialize = "masked.gather")]
    MaskedGather,
    #[strum(serialize = "masked.scatter")]
    MaskedScatter,
    #[strum(serialize = "masked.expandload")]
    MaskedExpandLoad,
    #[strum(serialize = "masked.compressstore")]
    MaskedCompressStore,
    #[strum(serialize = "lifetime.start")]
    LifetimeStart,
    #[strum(serialize = "lifetime.end")]
    LifetimeEnd,
    #[strum(serialize = "invariant.start")]
    InvariantStart,
    #[strum(serialize = "invariant.end")]
    InvariantEnd,
    #[strum(serialize = "launder.invariant.group")]
    LaunderInvariantGroup,
    #[strum(serialize = "strip.invariant.group")]
    StripInvariantGroup,
    #[strum(serialize = "experimental.noalias.scope.decl")]
    NoAliasScopeDecl,
    #[strum(serialize = "threadlocal.address")]
    ThreadLocalAddress,
    #[strum(serialize = "load.relative")]
    LoadRelative,
    PtrMask,
    ObjectSize,
    Prefetch,
    StackSave,
    StackRestore,
    #[strum(serialize = "va_start")]
    VaStart,
    #[strum(serialize = "va_end")]
    VaEnd,
    #[strum(serialize = "va_copy")]
    VaCopy,

    // Hints and control.
    Assume,
    Expect,
    #[strum(serialize = "expect.with.probability")]
    ExpectWithProbability,
    #[strum(serialize = "is.constant")]
    IsConstant,
    #[strum(serialize = "ssa.copy")]
    SsaCopy,
    #[strum(serialize = "fake.use")]
    FakeUse,
    #[strum(serialize = "var.annotation")]
    VarAnnotation,
    #[strum(serialize = "ptr.annotation")]
    PtrAnnotation,
    #[strum(serialize = "experimental.guard")]
    Guard,
    #[strum(serialize = "experimental.deoptimize")]
    Deoptimize,
    #[strum(serialize = "experimental.widenable.condition")]
    WidenableCondition,
    #[strum(serialize = "allow.runtime.check")]
    AllowRuntimeCheck,
    #[strum(serialize = "allow.ubsan.check")]
    AllowUbsanCheck,
    #[strum(serialize = "eh.typeid.for")]
    EhTypeIdFor,
    #[strum(serialize = "dbg.declare")]
    DbgDeclare,
    #[strum(serialize = "dbg.value")]
    DbgValue,
    #[strum(serialize = "dbg.assign")]
    DbgAssign,
    #[strum(serialize = "dbg.label")]
    DbgLabel,
    Annotation,
    Trap,
    DebugTrap,
    UbsanTrap,
    SideEffect,
    DoNothing,
    PseudoProbe,

    /// Any other name that starts with `llvm.`, such as a target's intrinsic.
    Other,
}

impl Intrinsic {
    /// The intrinsic that a function of this name is. The suffix that spells out types is ignored.
    pub fn from_name(name: &str) -> Option<Self> {
        let mut stem = name.strip_prefix("llvm.")?;
        let renamed =
            stem.strip_prefix("experimental.vector.reduce.v2.").map(|op| format!("vector.reduce.{op}"));
        let graduated = |rest: &&str| GRADUATED.iter().any(|prefix| rest.starts_with(prefix));
        stem = renamed.as_deref().or(stem.strip_prefix("experimental.").filter(graduated)).unwrap_or(stem);
        loop {
            if let Ok(intrinsic) = stem.parse() {
                return Some(intrinsic);
            }
            match stem.rsplit_once('.') {
                Some((shorter, suffix)) if is_mangled_type(suffix) => stem = shorter,
                _ => return Some(Self::Other),
            }
        }
    }
}

/// Names that once started with `experimental.`.
const GRADUATED: &[&str] = &[
    "vector.reduce.",
    "vector.insert",
    "vector.extract",
    "vector.reverse",
    "vector.interleave2",
    "vector.deinterleave2",
    "stepvector",
];

/// Tells `v4i32` or `p0` from a word that makes the name another intrinsic's, such as `sat`.
fn is_mangled_type(suffix: &str) -> bool {
    let sized = |prefix| {
        suffix.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    ["i", "f", "bf", "ppcf", "p", "v", "nxv", "a", ""].into_iter().any(sized) || suffix.starts_with("sl_")
}
