//! What a check finds.

use bezoar_interp::{Location, Run, World};
use bezoar_ir::{Flags, Name, Span};
use bezoar_sem::{Doubt, Unsupported};
use bezoar_smt::GaveUp;

use crate::{Both, Side};

#[derive(Clone, Debug)]
pub enum Verdict {
    Valid(Proof),
    Invalid(Box<Witness>),
    /// There is no difference within the bound.
    Bounded(Bound),
    Unknown(Reason),
    Unsupported {
        side: Side,
        what: Unsupported,
        span: Span,
    },
}

/// What a proof for all inputs rests on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Proof {
    /// The flags whose permission to rewrite it uses.
    pub fast_math: Flags,
    /// The callees whose bodies in the target's module it takes to refine those in the source's.
    pub relies_on: Vec<Name>,
    pub vacuous: Option<Vacuity>,
}

/// Why any target would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Vacuity {
    #[error("the source always has undefined behaviour")]
    AlwaysUndefined,
    #[error("the source always returns poison")]
    AlwaysPoison,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// Of each loop, and of recursion.
    Iterations(u32),
    /// The largest `vscale` checked.
    VScale(u32),
}

/// Why there is neither a proof nor a witness.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    #[error(transparent)]
    Solver(#[from] GaveUp),
    #[error("the answer depends on {0}")]
    Doubt(Doubt),
    #[error("the target adds `{0}`, which cannot be checked")]
    AddedPromise(&'static str),
    #[error("the answer depends on where objects are placed in memory")]
    Placement,

    #[error("no proof was found, and no candidate counterexample held up when run")]
    Unconfirmed,
}

/// An input, and runs of the interpreter on it. No run of the source matches the target's.
#[derive(Clone, Debug)]
pub struct Witness {
    pub world: World,
    pub vscale: u32,
    /// Both are traced. Where the source has choices, its run is one of many.
    pub runs: Both<Run>,
    /// The bytes that the runs record.
    pub watched: Vec<Location>,
    pub difference: Difference,
}

/// The first way in which the target's run fails to refine the source's. A `call` is a pair of indices
/// into [`Run::calls`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    /// The target has UB.
    Undefined,
    /// One returns, unwinds or never finishes, and the other does not.
    Ending,
    Result {
        lane: usize,
    },
    /// After the same calls, the two call different code, or only one makes a call.
    Callee {
        call: Both<Option<usize>>,
    },
    Argument {
        call: Both<usize>,
        argument: usize,
        lane: usize,
    },
    /// The target's call forbids the callee something that the source's allows.
    Permissions {
        call: Both<usize>,
    },
    /// A watched byte, as a callee finds it or else at the end.
    Memory {
        call: Option<Both<usize>>,
        cell: usize,
    },
}
