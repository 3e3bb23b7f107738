//! Tests that span the crate's parts.

mod arithmetic;
mod circuits;
pub(crate) mod random;
mod rewrites;
mod solver;

use std::time::{Duration, Instant};

use bezoar_num::Domain;

use crate::{Answer, Options, Solver, Term, Terms};

pub(crate) fn far_deadline() -> Instant {
    Instant::now() + Duration::from_secs(10)
}

#[track_caller]
fn is_satisfiable_by(options: &Options, terms: &Terms, conjuncts: &[Term]) -> bool {
    match Solver::new(terms, options).solve(conjuncts, far_deadline()) {
        Answer::Sat(_) => true,
        Answer::Unsat => false,
        Answer::Unknown(reason) => {
            panic!("{reason}:\n{}", terms.display(terms.all(conjuncts.iter().copied())))
        }
    }
}

#[track_caller]
pub(crate) fn is_satisfiable(terms: &Terms, conjuncts: &[Term]) -> bool {
    is_satisfiable_by(&Options::default(), terms, conjuncts)
}
