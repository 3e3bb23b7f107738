//! A solver for bit-vectors and uninterpreted functions, built for many small queries.
//!
//! Build formulas in [`Terms`] through [`bezoar_num::Domain`], and pass them to a [`Solver`].

mod bit;
mod float;
mod integer;
mod model;
mod rewrite;
mod smtlib;
mod solve;
mod term;

pub use model::Model;
pub use solve::{Answer, Backend, GaveUp, Options, Solver};
pub use term::{Function, Substitution, Term, Terms};

#[cfg(test)]
mod tests;
