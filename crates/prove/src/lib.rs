//! Proves or refutes that one LLVM IR function refines another.
//!
//! [`check`] encodes both functions over shared inputs (`encode`), searches for an input on which no
//! choice of the source's matches the target (`refine`), and has the interpreter confirm any that it
//! finds (`witness`).

mod align;
mod assumptions;
mod behaviour;
mod check;
mod choices;
mod encode;
mod facts;
mod fast_math;
mod globals;
mod inputs;
mod loops;
mod refine;
mod slots;
mod task;
mod verdict;
mod witness;

pub use check::check;
pub use task::{Both, Options, Pair, Side, Subject};
pub use verdict::{Bound, Difference, Proof, Reason, Vacuity, Verdict, Witness};
