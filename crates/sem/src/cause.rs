//! Why something is UB, is poison, is modelled inexactly, or is not modelled.

use bezoar_ir::{Flags, Text, Type};

/// A kind of immediate undefined behaviour. It prints as what the instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Ub {
    #[error("reaches `unreachable`")]
    Unreachable,
    #[error("divides by zero")]
    DivisionByZero,
    #[error("divides by poison")]
    DivisionByPoison,
    #[error("divides the least value, or poison, by -1")]
    DivisionOverflow,
    #[error("{0}")]
    Overflow(PoisonCause),
    #[error("overflows its fixed-point type")]
    FixedPointOverflow,
    #[error("uses poison as {0}")]
    Poison(Use),
    #[error("uses a value that undef can change as {0}")]
    Undef(Use),
    #[error("assumes something false")]
    FalseAssumption,
    #[error("jumps to a block that it does not list")]
    UnlistedTarget,
    #[error("accesses memory outside the object that the pointer is based on")]
    OutOfBounds,
    #[error("accesses an object whose lifetime has ended")]
    Dead,
    #[error("accesses memory at a misaligned address")]
    Misaligned,
    #[error("writes to read-only memory")]
    ReadOnly,
    #[error("copies between overlapping ranges")]
    OverlappingCopy,
    #[error("allocates more than half the address space")]
    HugeAllocation,
    #[error("frees something that is not a live heap allocation")]
    InvalidFree,
    #[error("accesses modified memory against `noalias` or alias metadata")]
    Aliasing,
    #[error("breaks the promise of `{0}`")]
    BrokenPromise(&'static str),
    #[error("calls something that is not a function, or with the wrong calling convention")]
    BadCallee,
    #[error("calls a function that has undefined behaviour on these arguments")]
    InCallee,
    #[error("has a side effect after a branch on poison, before the paths rejoin")]
    DeferredBranch,
    #[error("has a side effect that changes with the value of poison")]
    Dependence,
    #[error("has no value to choose within its `!constraint`")]
    Constraint,
}

/// A place where a value must be well defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Use {
    #[error("a branch condition")]
    Condition,
    #[error("an address")]
    Address,
    #[error("a size")]
    Size,
    #[error("a mask")]
    Mask,
    #[error("a `noundef` value")]
    NoUndef,
}

/// Why an instruction makes poison from operands that are not. It prints as what the instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum PoisonCause {
    #[error("breaks its `{0}` flag")]
    Flag(Flags),
    #[error("breaks its `{0}`")]
    Attribute(&'static str),
    #[error("shifts by the width or more")]
    ShiftTooWide,
    #[error("uses a lane that does not exist")]
    NoSuchLane,
    #[error("has the one operand that its flag argument excludes")]
    ExcludedOperand,
    #[error("has a result that does not fit its type")]
    DoesNotFit,
    #[error("reads a stack slot outside its lifetime")]
    DeadSlot,
    #[error("depends on which way a branch on poison went")]
    DeferredBranch,
}

/// Something whose meaning is modelled only in part. A run that meets one is no witness, and a proof
/// holds only if the target meets it where the source does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Doubt {
    #[error("the meaning of `{0}`")]
    Opaque(Text),
    #[error("whether a `switch` may take undef bits that cannot change where it goes")]
    IdleUndef,
    #[error("whether a pointer in memory survives a store of the same bits as a number")]
    StrippedPointer,
    #[error("whether a callee keeps to its caller's `memory` attribute")]
    CalleeAccess,
    #[error("memory that changes although it is loaded as invariant")]
    Invariant,
    #[error("other threads")]
    Threads,
    #[error("what `{0}` promises")]
    Promise(&'static str),
    #[error("the meaning of `!{0}`")]
    Metadata(Text),
    /// Something that a rule other than the default asks.
    #[error("{0}")]
    Rule(&'static str),
    /// Something that is up to the implementation, and modelled as any function. It hinders no proof.
    #[error("{0}")]
    Implementation(&'static str),
}

/// Something that has no meaning here.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unsupported {
    #[error("`{0}`")]
    Construct(Text),
    #[error("the type `{0}`")]
    Type(Type),
    #[error("a value of more than {} scalars", crate::Program::MAX_LANES)]
    TooManyLanes,
    #[error("memory accessed through a pointer wider than those of address space 0")]
    WidePointer,
    #[error("the global `@{0}`, which the two modules define differently")]
    ChangedGlobal(Text),
    #[error("{0}")]
    UnderRule(&'static str),
}

impl Unsupported {
    pub(crate) fn construct(name: impl ToString) -> Self {
        Self::Construct(name.to_string().into())
    }
}
