//! Deciding a conjunction of terms.

mod refine;

use std::path::PathBuf;
use std::time::Instant;

use bezoar_num::Domain;

use crate::{Model, Term, Terms};

#[derive(Clone, Debug)]
pub enum Answer {
    Unsat,
    /// With a model, which evaluation has confirmed.
    Sat(Model),
    Unknown(GaveUp),
}

/// Why a query was left undecided.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GaveUp {
    #[error("timeout")]
    Timeout,
    #[error("the formula is too large")]
    TooLarge,
    /// An external solver is missing or failed, or a query could not be written.
    #[error("{0}")]
    External(String),
    #[error("internal error: the solver's model does not satisfy the query")]
    WrongModel,
}

impl GaveUp {
    pub(crate) fn check(deadline: Instant) -> Result<(), Self> {
        if Instant::now() < deadline { Ok(()) } else { Err(Self::Timeout) }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    #[default]
    BuiltIn,
    /// A program that reads SMT-LIB: `z3`, `bitwuzla`, `cvc5` or a path.
    External(PathBuf),
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub backend: Backend,
    /// A file-name prefix, under which each query is written as SMT-LIB.
    pub emit: Option<PathBuf>,
}

/// Decides queries over one graph of terms.
pub struct Solver<'t> {
    terms: &'t Terms,
}

impl<'t> Solver<'t> {
    pub fn new(terms: &'t Terms, _options: &Options) -> Self {
        Self { terms }
    }

    /// Whether the conjuncts can all hold.
    pub fn solve(&mut self, conjuncts: &[Term], deadline: Instant) -> Answer {
        let goal = self.terms.all(conjuncts.iter().copied());
        if goal == Term::FALSE {
            return Answer::Unsat;
        }
        match refine::solve(self.terms, goal, deadline) {
            Ok(None) => Answer::Unsat,
            Ok(Some(mut model)) => {
                model.extend(self.terms, conjuncts, |_| None);
                model.extend(self.terms, &self.terms.hinted_applications(), |_| None);
                match conjuncts.iter().all(|&conjunct| model.holds(self.terms, conjunct)) {
                    true => Answer::Sat(model),
                    false => Answer::Unknown(GaveUp::WrongModel),
                }
            }
            Err(reason) => Answer::Unknown(reason),
        }
    }
}
