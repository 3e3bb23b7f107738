//! The signature of each intrinsic, and the rules on its constant arguments.

use smallvec::SmallVec;

use super::metadata::is_scope_list;
use super::{Check, require};
use crate::{
    Attribute, Body, Call, Constant, FloatKind, Function, FunctionType, Intrinsic, Module, Op, Operand, Type,
};

/// What a result or a parameter may be. A number refers to another: 0 is the result, 1 the first parameter.
#[derive(Clone, Copy)]
enum Slot {
    Any,
    Void,
    Metadata,
    Double,
    Ptr,
    /// A scalar integer of this width.
    I(u32),
    /// The same, and a constant.
    Imm(u32),
    /// A scalar of any width.
    Int,
    Float,
    /// A scalar or a vector.
    Ints,
    Floats,
    Ptrs,
    Vector,
    IntVector,
    FloatVector,
    Same(usize),
    LaneOf(usize),
    /// As many lanes as another, or a scalar if that is one.
    BoolsLike(usize),
    IntsLike(usize),
    PtrsLike(usize),
    /// A scalar integer, or as many lanes of them as another.
    Exponent(usize),
    /// A struct of two.
    Pair(&'static Slot, &'static Slot),
}

impl Slot {
    fn admits(self, ty: &Type, all: &[&Type]) -> bool {
        let like = |other: usize| ty.shape() == all[other].shape();
        match self {
            Self::Any => *ty != Type::Void,
            Self::Void => *ty == Type::Void,
            Self::Metadata => *ty == Type::Metadata,
            Self::Double => *ty == Type::Float(FloatKind::Double),
            Self::Ptr => ty.is_ptr(),
            Self::I(width) | Self::Imm(width) => *ty == Type::Int(width),
            Self::Int => ty.is_int(),
            Self::Float => ty.is_float(),
            Self::Ints => ty.scalar().is_int(),
            Self::Floats => ty.scalar().is_float(),
            Self::Ptrs => ty.scalar().is_ptr(),
            Self::Vector => ty.is_vector(),
            Self::IntVector => ty.is_vector() && ty.scalar().is_int(),
            Self::FloatVector => ty.is_vector() && ty.scalar().is_float(),
            Self::Same(other) => ty == all[other],
            Self::LaneOf(other) => ty == all[other].scalar(),
            Self::BoolsLike(other) => *ty.scalar() == Type::BOOL && like(other),
            Self::IntsLike(other) => ty.scalar().is_int() && like(other),
            Self::PtrsLike(other) => ty.scalar().is_ptr() && like(other),
            Self::Exponent(other) => ty.is_int() || Self::IntsLike(other).admits(ty, all),
            Self::Pair(first, second) => matches!(ty, Type::Struct(pair)
                if matches!(&pair.fields[..], [a, b] if first.admits(a, all) && second.admits(b, all))),
        }
    }
}

/// The result and the parameters; `None` for an intrinsic that may have any.
fn slots(intrinsic: Intrinsic) -> Option<&'static [Slot]> {
    integer_slots(intrinsic)
        .or_else(|| float_slots(intrinsic))
        .or_else(|| vector_slots(intrinsic))
        .or_else(|| effect_slots(intrinsic))
}

fn integer_slots(intrinsic: Intrinsic) -> Option<&'static [Slot]> {
    use {Intrinsic::*, Slot::*};
    Some(match intrinsic {
        BitReverse | BSwap | CtPop => &[Ints, Same(0)],
        Abs | Ctlz | Cttz => &[Ints, Same(0), Imm(1)],
        SMax | SMin | UMax | UMin | ClMul | Expect | SAddSat | UAddSat | SSubSat | USubSat | SShlSat
        | UShlSat => &[Ints, Same(0), Same(0)],
        SCmp | UCmp => &[IntsLike(1), Ints, Same(1)],
        FShl | FShr => &[Ints, Same(0), Same(0), Same(0)],
        SAddWithOverflow | UAddWithOverflow | SSubWithOverflow | USubWithOverflow | SMulWithOverflow
        | UMulWithOverflow => &[Pair(&Same(1), &BoolsLike(1)), Ints, Same(1)],
        SMulFix | UMulFix | SDivFix | UDivFix | SMulFixSat | UMulFixSat | SDivFixSat | UDivFixSat => {
            &[Ints, Same(0), Same(0), Imm(32)]
        }
        ExpectWithProbability => &[Ints, Same(0), Same(0), Double],
        _ => return None,
    })
}

fn float_slots(intrinsic: Intrinsic) -> Option<&'static [Slot]> {
    use {Intrinsic::*, Slot::*};
    Some(match intrinsic {
        Sqrt | Sin | Cos | Tan | ASin | ACos | ATan | SinH | CosH | TanH | Exp | Exp2 | Exp10 | Log
        | Log10 | Log2 | FAbs | Floor | Ceil | Trunc | RInt | NearbyInt | Round | RoundEven
        | Canonicalize | ArithmeticFence => &[Floats, Same(0)],
        ATan2 | Pow | MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum | CopySign => {
            &[Floats, Same(0), Same(0)]
        }
        Fma | FMulAdd => &[Floats, Same(0), Same(0), Same(0)],
        PowI | LdExp => &[Floats, Same(0), Exponent(0)],
        SinCos | SinCosPi | ModF => &[Pair(&Same(1), &Same(1)), Floats],
        FrExp => &[Pair(&Same(1), &IntsLike(1)), Floats],
        LRound | LlRound | LRInt | LlRInt | FpToUiSat | FpToSiSat => &[IntsLike(1), Floats],
        IsFpClass => &[BoolsLike(1), Floats, Imm(32)],
        FpTruncRound => &[Floats, Floats, Metadata],
        ConvertToFp16 => &[I(16), Float],
        ConvertFromFp16 => &[Float, I(16)],
        _ => return None,
    })
}

fn vector_slots(intrinsic: Intrinsic) -> Option<&'static [Slot]> {
    use {Intrinsic::*, Slot::*};
    Some(match intrinsic {
        ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor | ReduceSMax | ReduceSMin | ReduceUMax
        | ReduceUMin => &[LaneOf(1), IntVector],
        ReduceFAdd | ReduceFMul => &[LaneOf(2), Same(0), FloatVector],
        ReduceFMax | ReduceFMin | ReduceFMaximum | ReduceFMinimum => &[LaneOf(1), FloatVector],
        VectorInsert => &[Vector, Same(0), Vector, Imm(64)],
        VectorExtract => &[Vector, Vector, Imm(64)],
        VectorReverse => &[Vector, Same(0)],
        VectorSpliceLeft | VectorSpliceRight => &[Vector, Same(0), Same(0), I(32)],
        VectorInterleave2 => &[Vector, Vector, Same(1)],
        VectorDeinterleave2 => &[Pair(&Vector, &Vector), Vector],
        VectorCompress => &[Vector, Same(0), BoolsLike(0), Same(0)],
        CttzElts => &[Int, IntVector, Imm(1)],
        GetActiveLaneMask => &[IntVector, Int, Same(1)],
        StepVector => &[IntVector],
        VScale => &[Int],
        MaskedLoad | MaskedExpandLoad => &[Vector, Ptr, BoolsLike(0), Same(0)],
        MaskedGather => &[Vector, PtrsLike(0), BoolsLike(0), Same(0)],
        MaskedStore | MaskedCompressStore => &[Void, Vector, Ptr, BoolsLike(1)],
        MaskedScatter => &[Void, Vector, PtrsLike(1), BoolsLike(1)],
        _ => return None,
    })
}

fn effect_slots(intrinsic: Intrinsic) -> Option<&'static [Slot]> {
    use {Intrinsic::*, Slot::*};
    Some(match intrinsic {
        MemCpy | MemCpyInline | MemMove => &[Void, Ptr, Ptr, Int, Imm(1)],
        MemSet | MemSetInline => &[Void, Ptr, I(8), Int, Imm(1)],
        MemSetPattern => &[Void, Ptr, Any, Int, Imm(1)],
        MemCpyAtomic | MemMoveAtomic => &[Void, Ptr, Ptr, Int, Imm(32)],
        MemSetAtomic => &[Void, Ptr, I(8), Int, Imm(32)],
        LifetimeStart | LifetimeEnd | StackRestore | VaStart | VaEnd => &[Void, Ptr],
        InvariantStart => &[Ptr, Imm(64), Ptr],
        InvariantEnd => &[Void, Ptr, Imm(64), Ptr],
        LaunderInvariantGroup | StripInvariantGroup | ThreadLocalAddress => &[Ptr, Same(0)],
        NoAliasScopeDecl | DbgLabel => &[Void, Metadata],
        LoadRelative => &[Ptr, Ptr, Int],
        PtrMask => &[Ptrs, Same(0), IntsLike(0)],
        ObjectSize => &[Int, Ptr, Imm(1), Imm(1), Imm(1)],
        Prefetch => &[Void, Ptr, Imm(32), Imm(32), Imm(32)],
        StackSave => &[Ptr],
        VaCopy => &[Void, Ptr, Same(1)],
        Assume | Guard => &[Void, I(1)],
        IsConstant => &[I(1), Any],
        SsaCopy => &[Any, Same(0)],
        WidenableCondition => &[I(1)],
        AllowRuntimeCheck => &[I(1), Metadata],
        AllowUbsanCheck => &[I(1), Imm(8)],
        EhTypeIdFor => &[I(32), Ptr],
        DbgDeclare | DbgValue => &[Void, Metadata, Metadata, Metadata],
        DbgAssign => &[Void, Metadata, Metadata, Metadata, Metadata, Metadata, Metadata],
        VarAnnotation => &[Void, Ptr, Ptr, Ptr, I(32), Ptr],
        PtrAnnotation => &[Ptr, Same(0), Ptr, Ptr, I(32), Ptr],
        Annotation => &[Int, Same(0), Ptr, Ptr, I(32)],
        Trap | DebugTrap | SideEffect | DoNothing | FakeUse => &[Void],
        UbsanTrap => &[Void, Imm(8)],
        PseudoProbe => &[Void, I(64), I(64), I(32), I(64)],
        _ => return None,
    })
}

pub(super) fn check(
    module: &Module,
    body: &Body,
    intrinsic: Intrinsic,
    callee: &Function,
    call: &Call,
) -> Check {
    let FunctionType { result, params, variadic } = &*call.signature;
    require(call.signature == callee.signature, || {
        format!("this intrinsic is declared as `{}`, but called as `{}`", callee.signature, call.signature)
    })?;
    let slots = slots(intrinsic).unwrap_or_default();
    if !slots.is_empty() {
        let types: SmallVec<[&Type; 8]> = std::iter::once(result).chain(params).collect();
        let fits = slots.len() == types.len()
            && *variadic == matches!(intrinsic, Intrinsic::Guard | Intrinsic::FakeUse)
            && slots.iter().zip(&types).all(|(slot, ty)| slot.admits(ty, &types));
        require(fits, || format!("`llvm.{intrinsic}` cannot have the type `{}`", call.signature))?;
    }
    for (index, arg) in call.args.iter().enumerate() {
        let immediate = matches!(slots.get(index + 1), Some(Slot::Imm(_)))
            || callee.attributes.param(index).has(&Attribute::ImmArg);
        let is_literal = matches!(arg.as_constant(), Some(Constant::Int(_) | Constant::Float(_)));
        require(is_literal || !immediate, || {
            format!("argument {} of this intrinsic must be a literal", index + 1)
        })?;
    }
    match broken_rule(module, body, intrinsic, call) {
        Some(rule) => Err(format!("`llvm.{intrinsic}` needs {rule}")),
        None => Ok(()),
    }
}

/// What a call with a fitting signature lacks, if anything.
fn broken_rule(module: &Module, body: &Body, intrinsic: Intrinsic, call: &Call) -> Option<&'static str> {
    use Intrinsic::*;
    let (result, args) = (&call.signature.result, &call.args);
    let width = |ty: &Type| u64::from(ty.scalar().int_width().unwrap_or(0));
    let immediate = |index: usize| args[index].as_int().and_then(|bits| bits.to_u64()).unwrap_or(0);
    let (holds, rule) = match intrinsic {
        BSwap => (width(result).is_multiple_of(16), "an even number of bytes"),
        SCmp | UCmp => (width(result) >= 2, "a result of at least 2 bits"),
        SMulFix | SDivFix | SMulFixSat | SDivFixSat => {
            (immediate(2) < width(result), "a scale below the width")
        }
        UMulFix | UDivFix | UMulFixSat | UDivFixSat => {
            (immediate(2) <= width(result), "a scale of at most the width")
        }
        IsFpClass => (immediate(1) < 1 << 10, "a mask of 10 bits"),
        VectorInsert => (is_part(&args[1].ty, result, immediate(2)), "an aligned part of the vector"),
        VectorExtract => (is_part(result, &args[0].ty, immediate(1)), "an aligned part of the vector"),
        VectorInterleave2 => (is_half(&args[0].ty, result), "a result twice as long as an operand"),
        VectorDeinterleave2 => (
            (0..2).all(|field| result.member(field).is_some_and(|half| is_half(half, &args[0].ty))),
            "results half as long as the operand",
        ),
        GetActiveLaneMask => (width(result) == 1, "to give a vector of `i1`"),
        StepVector => (width(result) >= 8, "lanes of at least 8 bits"),
        PtrMask => {
            let fits = matches!(*result.scalar(), Type::Ptr(space) if width(&args[1].ty) == module.layout.index_width(space).into());
            (fits, "a mask as wide as the pointer's index")
        }
        MemSetPattern => (args[1].ty.is_sized(), "a pattern with a size"),
        MemCpyAtomic | MemMoveAtomic | MemSetAtomic => {
            (immediate(3).is_power_of_two(), "an element size that is a power of two")
        }
        LifetimeStart | LifetimeEnd => (is_stack_slot(body, &args[0]), "an `alloca` or poison"),
        NoAliasScopeDecl => {
            let list = args[0].as_metadata().and_then(|list| list.as_node()).map(|id| &module[id]);
            (
                list.is_some_and(|list| list.operands.len() == 1 && is_scope_list(module, list)),
                "a list of one scope",
            )
        }
        Assume => (call.bundles.iter().all(is_assumption), "bundles whose operands fit their tags"),
        _ => return None,
    };
    (!holds).then_some(rule)
}

fn is_part(part: &Type, whole: &Type, index: u64) -> bool {
    let inside = index.saturating_add(part.member_count()) <= whole.member_count();
    part.scalar() == whole.scalar()
        && index.is_multiple_of(part.member_count())
        && if part.is_scalable() == whole.is_scalable() { inside } else { whole.is_scalable() }
}

fn is_half(half: &Type, whole: &Type) -> bool {
    half.scalar() == whole.scalar()
        && half.shape().map(|(len, scalable)| (2 * len, scalable)) == whole.shape()
}

fn is_stack_slot(body: &Body, pointer: &Operand) -> bool {
    let definition = pointer.as_local().and_then(|id| body[id].instruction);
    definition.is_some_and(|id| matches!(body[id].op, Op::Alloca { .. }))
        || pointer.as_constant() == Some(&Constant::Poison)
}

fn is_assumption(bundle: &crate::Bundle) -> bool {
    match (bundle.tag.as_str(), bundle.operands.as_slice()) {
        ("align", [pointer, rest @ ..]) => {
            pointer.ty.is_ptr() && matches!(rest.len(), 1 | 2) && rest.iter().all(|number| number.ty.is_int())
        }
        ("dereferenceable" | "dereferenceable_or_null", [pointer, size]) => {
            pointer.ty.is_ptr() && size.ty.is_int()
        }
        ("separate_storage", [first, second]) => first.ty.is_ptr() && second.ty.is_ptr(),
        ("nonnull", [pointer]) => pointer.ty.is_ptr(),
        ("noundef", [_]) | ("ignore", _) => true,
        (
            "align"
            | "dereferenceable"
            | "dereferenceable_or_null"
            | "separate_storage"
            | "nonnull"
            | "noundef",
            _,
        ) => false,
        (tag, _) => tag.parse::<Attribute>().is_ok(),
    }
}
