//! The meaning of LLVM IR, under any [`Rules`].
//!
//! Each instruction's rule is a method of [`Exec`], written over a [`bezoar_num::Domain`]. A
//! [`Machine`] supplies what differs between an interpreter and a prover: control flow, storage, and
//! the source of choices.

mod attribute;
mod bearing;
mod bitwise;
mod call;
mod cast;
mod cause;
mod constant;
mod control;
mod dependence;
mod effect;
mod exec;
mod float;
mod frame;
mod integer;
mod intrinsic;
mod machine;
mod memory;
mod preset;
mod program;
mod progress;
mod promise;
mod rules;
mod value;
mod vector;

pub use call::{Argument, Call, Callee, Effects, Reply, Returned, Signature};
pub use cause::{Doubt, PoisonCause, Ub, Unsupported, Use};
pub use effect::Rejoin;
pub use exec::{Exec, Next, Step};
pub use float::{Arithmetic, Library, Operation, allows_same_environments};
pub use frame::Frame;
pub use machine::{Choice, Machine, Tracker};
pub use memory::{Allocation, Contents, Mark, Object, Place, Storage, Symbol, Write};
pub use preset::Preset;
pub use program::{Program, VScale};
pub use progress::{endless_run, loop_must_progress};
pub use promise::unchecked_promises;
pub use rules::{
    BranchRule, FastMathRule, OverflowRule, PoisonRule, Rule, Rules, SelectRule, Setting, UndefRule,
    UnknownName,
};
pub use value::{Lane, Provenance, Shape, Value};
