//! Deciding a conjunction of terms.

mod engines;
mod merge;
mod narrow;
mod propagate;
mod rebase;
mod refine;
mod simulate;
mod task;

use std::path::PathBuf;
use std::time::Instant;

use crate::term::Cone;
use crate::{Model, Term, Terms, smtlib};
use engines::Effort;
pub(crate) use refine::congruence;
use simulate::Simulation;
use task::{Memory, Search};

/// The result of a search of limited effort.
pub(crate) enum Outcome<T = Model> {
    Unsat,
    Sat(T),
    Open,
}

impl<T> Outcome<T> {
    pub(crate) fn is_open(&self) -> bool {
        matches!(self, Self::Open)
    }

    /// The outcome without its solution, which leaves the search open.
    pub(crate) fn unless_sat<U>(self) -> Outcome<U> {
        if let Self::Unsat = self { Outcome::Unsat } else { Outcome::Open }
    }
}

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
    options: Options,
    memory: Memory,
}

impl<'t> Solver<'t> {
    pub fn new(terms: &'t Terms, options: &Options) -> Self {
        Self { terms, options: options.clone(), memory: Memory::default() }
    }

    /// Whether the conjuncts can all hold.
    pub fn solve(&mut self, conjuncts: &[Term], deadline: Instant) -> Answer {
        match self.find_model(conjuncts, deadline) {
            Ok(model) => model.map_or(Answer::Unsat, Answer::Sat),
            Err(reason) => Answer::Unknown(reason),
        }
    }

    fn find_model(&mut self, conjuncts: &[Term], deadline: Instant) -> Result<Option<Model>, GaveUp> {
        let terms = self.terms;
        if let Some(prefix) = &self.options.emit {
            smtlib::emit(terms, conjuncts, prefix)?;
        }
        let found = match &self.options.backend {
            Backend::BuiltIn => self.search(conjuncts, deadline)?,
            Backend::External(program) => smtlib::ask(terms, conjuncts, program, deadline)?,
        };
        let Some(mut model) = found else { return Ok(None) };
        model.extend(terms, conjuncts, |_| None);
        model.extend(terms, &terms.hinted_applications(), |_| None);
        let is_right = conjuncts.iter().all(|&conjunct| model.holds(terms, conjunct));
        self.memory.latest = Some(model.clone());
        if is_right { Ok(Some(model)) } else { Err(GaveUp::WrongModel) }
    }

    fn search(&mut self, conjuncts: &[Term], deadline: Instant) -> Result<Option<Model>, GaveUp> {
        let terms = self.terms;
        if let Some(latest) = &self.memory.latest
            && let Some(model) = Simulation::adapt(terms, &Cone::new(terms, conjuncts), latest, deadline)?
        {
            return Ok(Some(model));
        }
        match Search::new(terms, &mut self.memory, deadline).run(conjuncts, Effort::UNLIMITED)? {
            Outcome::Unsat => Ok(None),
            Outcome::Sat(model) => Ok(Some(model)),
            Outcome::Open => Err(GaveUp::Timeout),
        }
    }
}
