//! Proves or refutes that one LLVM IR function refines another.

mod task;
mod verdict;

pub use task::{Both, Options, Pair, Side, Subject};
pub use verdict::{Bound, Difference, Proof, Reason, Vacuity, Verdict, Witness};
