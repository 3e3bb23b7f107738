//! What a run did.

use std::collections::{BTreeMap, BTreeSet};

use bezoar_ir::{GlobalId, InstId, ValueId};
use bezoar_num::Concrete;
use bezoar_sem::{Doubt, Lane, PoisonCause, Signature, Storage, Ub, Unsupported};

use crate::{Location, ObjectId};

/// A scalar as an observer sees it, looking twice.
#[derive(Clone, Debug, PartialEq)]
pub struct Seen {
    pub looks: [Lane<Concrete>; 2],
    /// Whether it depends on undef, so that other looks may differ from both.
    pub depends_on_undef: bool,
}

/// A byte of memory, as code outside the function sees it.
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "nearly every cell is a byte")]
pub enum Cell {
    Unreachable,
    Freed,
    Byte(Seen),
}

/// A place in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub function: GlobalId,
    /// `None` while the function takes its arguments.
    pub instruction: Option<InstId>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Returned(Vec<Seen>),
    Unwound,
    /// It never finishes.
    Diverged(Site),
    Undefined(Ub, Site),
    Unsupported(Unsupported, Site),
    /// It passed a limit of steps, call depth or memory.
    Exhausted,
}

/// A call of unknown code.
#[derive(Clone, Debug)]
pub struct CallRecord {
    pub site: Site,
    pub signature: Signature,
    pub ordered: bool,
    /// See [`bezoar_sem::Call::permissions`].
    pub permissions: Vec<bool>,
    /// The lanes of each argument, or the bytes of one that is passed by value.
    pub args: Vec<Vec<Seen>>,
    /// Whether the callee may keep each argument.
    pub kept: Vec<bool>,
    /// What the callee can read of each watched byte.
    pub memory: Vec<Cell>,
    /// Its index in [`crate::World::responses`].
    pub response: Option<usize>,
    /// The bytes that it did write.
    pub wrote: Vec<Location>,
}

/// One instruction's run, or the taking of arguments.
#[derive(Clone, Debug)]
pub struct TraceStep {
    pub site: Site,
    /// The number of callers.
    pub depth: usize,
    /// The result, or the value of each parameter.
    pub values: Vec<(ValueId, Vec<Seen>)>,
    /// Why it made poison, if it did.
    pub poison: Option<PoisonCause>,
}

/// An object that the run made.
#[derive(Clone, Debug)]
pub struct ObjectRecord {
    pub base: u64,
    pub size: u64,
    /// Whether the world made the allocation fail.
    pub unlucky: bool,
    pub storage: Storage,
    pub function: GlobalId,
    pub maker: Option<ValueId>,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub ending: Ending,
    pub calls: Vec<CallRecord>,
    /// Each watched byte, once the function has returned or unwound.
    pub memory: Vec<Cell>,
    /// The bytes that were written or freed.
    pub written: BTreeSet<Location>,
    pub allocated: BTreeMap<ObjectId, ObjectRecord>,
    /// Empty unless asked for.
    pub trace: Vec<TraceStep>,
    /// Why the instruction that stopped the run made poison, if it did. It has no step in the trace.
    pub last_poison: Option<PoisonCause>,
    /// Whether another oracle could have led to another run.
    pub chose: bool,
    /// Whether the address of an object that the run made could have led to another run.
    pub saw_address: bool,
    pub doubts: Vec<Doubt>,
    pub steps: u64,
}
