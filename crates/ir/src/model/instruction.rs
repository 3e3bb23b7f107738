//! Instructions and the operations that they perform.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use crate::{
    Atomic, Attachments, Attributes, BlockId, CallingConvention, CastOp, Flags, FloatBinaryOp,
    FloatPredicate, FunctionType, IntOp, IntPredicate, Operand, Ordering, RmwOp, Span, TailCall, Text, Type,
    ValueId,
};

#[derive(Clone, Debug)]
pub struct Instruction {
    /// `None` exactly when `ty` is void.
    pub result: Option<ValueId>,
    /// The type of the result, so also what a cast converts to and what a load reads.
    pub ty: Type,
    pub op: Op,
    pub metadata: Attachments,
    pub span: Span,
}

/// What an instruction or a constant expression does. Alignments are in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Binary {
        op: IntOp,
        flags: Flags,
        lhs: Operand,
        rhs: Operand,
    },
    FloatBinary {
        op: FloatBinaryOp,
        flags: Flags,
        lhs: Operand,
        rhs: Operand,
    },
    FNeg {
        flags: Flags,
        value: Operand,
    },
    ICmp {
        predicate: IntPredicate,
        flags: Flags,
        lhs: Operand,
        rhs: Operand,
    },
    FCmp {
        predicate: FloatPredicate,
        flags: Flags,
        lhs: Operand,
        rhs: Operand,
    },
    Cast {
        op: CastOp,
        flags: Flags,
        value: Operand,
    },
    Select {
        flags: Flags,
        condition: Operand,
        if_true: Operand,
        if_false: Operand,
    },
    Freeze {
        value: Operand,
    },
    /// The proposed `%u = undef i32`.
    Undef,
    /// One entry for each edge into the block, so a predecessor may repeat, with the same value.
    Phi {
        flags: Flags,
        incoming: Vec<(Operand, BlockId)>,
    },

    ExtractElement {
        vector: Operand,
        index: Operand,
    },
    InsertElement {
        vector: Operand,
        element: Operand,
        index: Operand,
    },
    /// `None` in the mask is a poison lane.
    ShuffleVector {
        lhs: Operand,
        rhs: Operand,
        mask: Vec<Option<u32>>,
    },
    ExtractValue {
        aggregate: Operand,
        indices: SmallVec<[u32; 4]>,
    },
    InsertValue {
        aggregate: Operand,
        element: Operand,
        indices: SmallVec<[u32; 4]>,
    },

    /// `count` is `i32 1` where the text gives none.
    Alloca {
        allocated: Type,
        count: Operand,
        align: u64,
        inalloca: bool,
        swifterror: bool,
    },
    Load {
        pointer: Operand,
        align: u64,
        volatile: bool,
        atomic: Option<Atomic>,
    },
    Store {
        value: Operand,
        pointer: Operand,
        align: u64,
        volatile: bool,
        atomic: Option<Atomic>,
    },
    /// `in_range`, a range of byte offsets from the result, is only on constant expressions.
    GetElementPtr {
        flags: Flags,
        source: Type,
        base: Operand,
        indices: Vec<Operand>,
        in_range: Option<(i64, i64)>,
    },
    Fence {
        atomic: Atomic,
    },
    CmpXchg(Box<CmpXchg>),
    AtomicRmw {
        op: RmwOp,
        pointer: Operand,
        value: Operand,
        align: u64,
        volatile: bool,
        atomic: Atomic,
    },

    Call(Box<Call>),
    VaArg {
        list: Operand,
    },
    LandingPad {
        cleanup: bool,
        clauses: Vec<(Clause, Operand)>,
    },
    CatchPad {
        parent: Operand,
        args: Vec<Operand>,
    },
    CleanupPad {
        parent: Operand,
        args: Vec<Operand>,
    },

    Ret {
        value: Option<Operand>,
    },
    Br {
        target: BlockId,
    },
    CondBr {
        condition: Operand,
        if_true: BlockId,
        if_false: BlockId,
    },
    Switch {
        value: Operand,
        default: BlockId,
        cases: Vec<(bezoar_num::Bits, BlockId)>,
    },
    IndirectBr {
        address: Operand,
        targets: Vec<BlockId>,
    },
    Invoke {
        call: Box<Call>,
        normal: BlockId,
        unwind: BlockId,
    },
    CallBr {
        call: Box<Call>,
        fallthrough: BlockId,
        indirect: Vec<BlockId>,
    },
    Resume {
        value: Operand,
    },
    /// An `unwind` of `None` is `unwind to caller`.
    CatchSwitch {
        parent: Operand,
        handlers: Vec<BlockId>,
        unwind: Option<BlockId>,
    },
    CatchRet {
        pad: Operand,
        target: BlockId,
    },
    CleanupRet {
        pad: Operand,
        unwind: Option<BlockId>,
    },
    Unreachable,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CmpXchg {
    pub pointer: Operand,
    pub expected: Operand,
    pub new: Operand,
    pub align: u64,
    pub weak: bool,
    pub volatile: bool,
    pub success: Atomic,
    pub failure: Ordering,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Clause {
    Catch,
    Filter,
}

/// What `call`, `invoke` and `callbr` have in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub callee: Operand,
    /// The type that the call uses. Only for an intrinsic is it sure to be the callee's own.
    pub signature: Arc<FunctionType>,
    pub args: Vec<Operand>,
    /// Those written at the call, without the callee's.
    pub attributes: Attributes,
    pub bundles: Vec<Bundle>,
    pub flags: Flags,
    pub convention: CallingConvention,
    pub tail: Option<TailCall>,
}

/// An operand bundle, such as `"align"(ptr %p, i64 8)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    pub tag: Text,
    pub operands: Vec<Operand>,
}

/// Lists the operands of `$op`, by the kind of reference that `$op` is; `$iter` iterates likewise.
macro_rules! operands {
    ($op:expr, $iter:ident, $($borrow:tt)+) => {
        match $op {
            Op::Binary { lhs, rhs, .. }
            | Op::FloatBinary { lhs, rhs, .. }
            | Op::ICmp { lhs, rhs, .. }
            | Op::FCmp { lhs, rhs, .. }
            | Op::ShuffleVector { lhs, rhs, .. }
            | Op::ExtractElement { vector: lhs, index: rhs }
            | Op::InsertValue { aggregate: lhs, element: rhs, .. }
            | Op::Store { value: lhs, pointer: rhs, .. }
            | Op::AtomicRmw { pointer: lhs, value: rhs, .. } => smallvec![lhs, rhs],
            Op::FNeg { value, .. }
            | Op::Cast { value, .. }
            | Op::Freeze { value }
            | Op::ExtractValue { aggregate: value, .. }
            | Op::Alloca { count: value, .. }
            | Op::Load { pointer: value, .. }
            | Op::VaArg { list: value }
            | Op::Ret { value: Some(value) }
            | Op::CondBr { condition: value, .. }
            | Op::Switch { value, .. }
            | Op::IndirectBr { address: value, .. }
            | Op::Resume { value }
            | Op::CatchSwitch { parent: value, .. }
            | Op::CatchRet { pad: value, .. }
            | Op::CleanupRet { pad: value, .. } => smallvec![value],
            Op::Select { condition, if_true, if_false, .. } => smallvec![condition, if_true, if_false],
            Op::InsertElement { vector, element, index } => smallvec![vector, element, index],
            Op::CmpXchg(swap) => smallvec![$($borrow)+ swap.pointer, $($borrow)+ swap.expected, $($borrow)+ swap.new],
            Op::Phi { incoming, .. } => incoming.$iter().map(|(value, _)| value).collect(),
            Op::LandingPad { clauses, .. } => clauses.$iter().map(|(_, value)| value).collect(),
            Op::GetElementPtr { base: first, indices: rest, .. }
            | Op::CatchPad { parent: first, args: rest }
            | Op::CleanupPad { parent: first, args: rest } => std::iter::once(first).chain(rest).collect(),
            Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } => {
                let bundled = call.bundles.$iter().flat_map(|bundle| bundle.operands.$iter());
                call.args.$iter().chain(bundled).chain([$($borrow)+ call.callee]).collect()
            }
            Op::Undef | Op::Fence { .. } | Op::Ret { value: None } | Op::Br { .. } | Op::Unreachable => smallvec![],
        }
    };
}

/// Lists the successors of `$op`, as `operands` lists its operands.
macro_rules! successors {
    ($op:expr, $iter:ident) => {
        match $op {
            Op::Br { target } | Op::CatchRet { target, .. } | Op::CleanupRet { unwind: Some(target), .. } => {
                smallvec![target]
            }
            Op::CondBr { if_true, if_false, .. } => smallvec![if_true, if_false],
            Op::Invoke { normal, unwind, .. } => smallvec![normal, unwind],
            Op::Switch { default, cases, .. } => {
                std::iter::once(default).chain(cases.$iter().map(|(_, target)| target)).collect()
            }
            Op::IndirectBr { targets, .. } => targets.$iter().collect(),
            Op::CallBr { fallthrough, indirect, .. } => {
                std::iter::once(fallthrough).chain(indirect).collect()
            }
            Op::CatchSwitch { handlers, unwind, .. } => handlers.$iter().chain(unwind).collect(),
            _ => smallvec![],
        }
    };
}

/// The flags field of `$op`, by the kind of reference that `$op` is.
macro_rules! flags {
    ($op:expr, $($borrow:tt)+) => {
        match $op {
            Op::Binary { flags, .. }
            | Op::FloatBinary { flags, .. }
            | Op::FNeg { flags, .. }
            | Op::ICmp { flags, .. }
            | Op::FCmp { flags, .. }
            | Op::Cast { flags, .. }
            | Op::Select { flags, .. }
            | Op::Phi { flags, .. }
            | Op::GetElementPtr { flags, .. } => Some(flags),
            Op::Call(call) => Some($($borrow)+ call.flags),
            _ => None,
        }
    };
}

impl Op {
    /// The operands in the order of the fields. A call has its arguments, bundled operands, then its callee.
    pub fn operands(&self) -> SmallVec<[&Operand; 4]> {
        operands!(self, iter, &)
    }

    pub fn operands_mut(&mut self) -> SmallVec<[&mut Operand; 4]> {
        operands!(self, iter_mut, &mut)
    }

    /// The target of each outgoing edge, so a block may repeat. A switch has its default first.
    pub fn successors(&self) -> impl Iterator<Item = BlockId> {
        let targets: SmallVec<[&BlockId; 4]> = successors!(self, iter);
        targets.into_iter().copied()
    }

    pub fn successors_mut(&mut self) -> SmallVec<[&mut BlockId; 4]> {
        successors!(self, iter_mut)
    }

    pub fn flags(&self) -> Flags {
        flags!(self, &).copied().unwrap_or_default()
    }

    pub fn flags_mut(&mut self) -> Option<&mut Flags> {
        flags!(self, &mut)
    }

    /// The flags that this operation may carry when its result has type `ty`.
    pub fn allowed_flags(&self, ty: &Type) -> Flags {
        let fast_math = || if takes_fast_math(ty) { Flags::FAST } else { Flags::empty() };
        match self {
            Self::Binary { op: IntOp::Add | IntOp::Sub | IntOp::Mul | IntOp::Shl, .. }
            | Self::Cast { op: CastOp::Trunc, .. } => Flags::NUW | Flags::NSW,
            Self::Binary { op: IntOp::UDiv | IntOp::SDiv | IntOp::LShr | IntOp::AShr, .. } => Flags::EXACT,
            Self::Binary { op: IntOp::Or, .. } => Flags::DISJOINT,
            Self::Cast { op: CastOp::ZExt | CastOp::UiToFp, .. } => Flags::NNEG,
            Self::ICmp { .. } => Flags::SAMESIGN,
            Self::GetElementPtr { .. } => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
            Self::FloatBinary { .. }
            | Self::FNeg { .. }
            | Self::FCmp { .. }
            | Self::Cast { op: CastOp::FpTrunc | CastOp::FpExt, .. } => Flags::FAST,
            Self::Select { .. } => fast_math() | Flags::VILE,
            Self::Phi { .. } | Self::Call(_) => fast_math(),
            _ => Flags::empty(),
        }
    }

    /// The call that a `call`, `invoke` or `callbr` makes.
    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::Call(call) | Self::Invoke { call, .. } | Self::CallBr { call, .. } => Some(call),
            _ => None,
        }
    }

    pub fn call_mut(&mut self) -> Option<&mut Call> {
        match self {
            Self::Call(call) | Self::Invoke { call, .. } | Self::CallBr { call, .. } => Some(call),
            _ => None,
        }
    }

    pub fn is_terminator(&self) -> bool {
        matches!(
            self,
            Self::Ret { .. }
                | Self::Br { .. }
                | Self::CondBr { .. }
                | Self::Switch { .. }
                | Self::IndirectBr { .. }
                | Self::Invoke { .. }
                | Self::CallBr { .. }
                | Self::Resume { .. }
                | Self::CatchSwitch { .. }
                | Self::CatchRet { .. }
                | Self::CleanupRet { .. }
                | Self::Unreachable
        )
    }

    /// The keyword that starts the operation in the text.
    pub fn mnemonic(&self) -> &'static str {
        match self {
            Self::Binary { op, .. } => op.into(),
            Self::FloatBinary { op, .. } => op.into(),
            Self::Cast { op, .. } => op.into(),
            Self::FNeg { .. } => "fneg",
            Self::ICmp { .. } => "icmp",
            Self::FCmp { .. } => "fcmp",
            Self::Select { .. } => "select",
            Self::Freeze { .. } => "freeze",
            Self::Undef => "undef",
            Self::Phi { .. } => "phi",
            Self::ExtractElement { .. } => "extractelement",
            Self::InsertElement { .. } => "insertelement",
            Self::ShuffleVector { .. } => "shufflevector",
            Self::ExtractValue { .. } => "extractvalue",
            Self::InsertValue { .. } => "insertvalue",
            Self::Alloca { .. } => "alloca",
            Self::Load { .. } => "load",
            Self::Store { .. } => "store",
            Self::GetElementPtr { .. } => "getelementptr",
            Self::Fence { .. } => "fence",
            Self::CmpXchg(_) => "cmpxchg",
            Self::AtomicRmw { .. } => "atomicrmw",
            Self::Call(_) => "call",
            Self::VaArg { .. } => "va_arg",
            Self::LandingPad { .. } => "landingpad",
            Self::CatchPad { .. } => "catchpad",
            Self::CleanupPad { .. } => "cleanuppad",
            Self::Ret { .. } => "ret",
            Self::Br { .. } | Self::CondBr { .. } => "br",
            Self::Switch { .. } => "switch",
            Self::IndirectBr { .. } => "indirectbr",
            Self::Invoke { .. } => "invoke",
            Self::CallBr { .. } => "callbr",
            Self::Resume { .. } => "resume",
            Self::CatchSwitch { .. } => "catchswitch",
            Self::CatchRet { .. } => "catchret",
            Self::CleanupRet { .. } => "cleanupret",
            Self::Unreachable => "unreachable",
        }
    }
}

/// Whether `ty` is a float, a vector of floats, or an array or uniform literal struct of those.
pub(crate) fn takes_fast_math(ty: &Type) -> bool {
    match ty {
        Type::Array { element, .. } => !matches!(**element, Type::Struct(_)) && takes_fast_math(element),
        Type::Struct(layout) if layout.name.is_none() => layout.fields.first().is_some_and(|first| {
            first.scalar().is_float() && layout.fields.iter().all(|field| field == first)
        }),
        _ => ty.scalar().is_float(),
    }
}
