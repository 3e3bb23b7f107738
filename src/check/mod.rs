//! Checks the pairs of a unit.

mod reliance;
mod unchanged;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bezoar_ir::Name;
use bezoar_prove::{Both, Options, Reason, Verdict, Witness};
use bezoar_smt::{Answer, Backend, GaveUp, Solver, Terms};
use reliance::Reliance;

use crate::workers::{contain, lock};
use crate::{Diagnostic, Report, Unit};

/// The longest name that a file of queries takes from a file or a function.
const NAME_LENGTH: usize = 80;

/// Checks the pairs of one [`Unit`], from any number of threads. A check needs the large stack that
/// [`workers::run`](crate::workers::run) provides.
pub struct Checker {
    unit: Arc<Unit>,
    options: Options,
    /// The latest check of each pair.
    attempts: Vec<Mutex<Option<Arc<Attempt>>>>,
    reliance: Reliance,
}

/// One call of the prover.
struct Attempt {
    /// An error says why the prover gave none.
    verdict: Result<Verdict, String>,
    distrusted: Vec<Name>,
    /// With that of earlier attempts at the pair.
    time: Duration,
}

impl Checker {
    /// If `options.solver.emit` is set, it is a folder, in which each pair gets files of its own.
    pub fn new(unit: Arc<Unit>, options: Options) -> Self {
        let attempts = unit.pairs.iter().map(|_| Mutex::default()).collect();
        Self { unit, options, attempts, reliance: Reliance::default() }
    }

    pub fn unit(&self) -> &Unit {
        &self.unit
    }

    /// The verdict on a pair, by its index in [`Unit::pairs`]. It is an error if an external solver fails.
    pub fn report(&self, pair: usize) -> Result<Report, Diagnostic> {
        self.settle(pair);
        let attempt = self.attempt(pair, &[]);
        let blank = Report::blank(&self.unit, pair, &self.options, attempt.time);
        let report = match &attempt.verdict {
            Ok(Verdict::Unknown(Reason::Solver(GaveUp::External(cause)))) => {
                return Err(Diagnostic::error(format!("{}: {cause}", blank.subject())));
            }
            Ok(verdict) => contain(|| blank.clone().with(verdict, &self.unit, pair)),
            Err(cause) => Err(cause.clone()),
        };
        Ok(report.unwrap_or_else(|cause| Report { reason: Some(cause), ..blank }))
    }

    /// What refutes a pair, if its report says that it is invalid.
    pub(crate) fn witness(&self, pair: usize) -> Option<Box<Witness>> {
        if let Ok(Verdict::Invalid(witness)) = &self.attempt(pair, &[]).verdict {
            Some(witness.clone())
        } else {
            None
        }
    }

    /// The latest check of a pair. It is made anew if there is none, or if it trusted any of `doubted`.
    fn attempt(&self, pair: usize, doubted: &[Name]) -> Arc<Attempt> {
        let mut latest = lock(&self.attempts[pair]);
        let (mut distrusted, mut spent) = (self.options.distrusted.clone(), Duration::ZERO);
        if let Some(attempt) = &*latest {
            if !attempt.relies_on().is_some_and(|callees| callees.iter().any(|name| doubted.contains(name))) {
                return attempt.clone();
            }
            (distrusted, spent) = (attempt.distrusted.clone(), attempt.time);
        }
        distrusted.extend_from_slice(doubted);
        let mut options = Options {
            distrusted,
            timeout: self.options.timeout.saturating_sub(spent),
            ..self.options.clone()
        };
        if let Some(folder) = &mut options.solver.emit {
            folder.push(self.query_prefix(pair));
        }
        let start = Instant::now();
        let verdict = self.prove(pair, &options);
        let attempt = Attempt { verdict, distrusted: options.distrusted, time: spent + start.elapsed() };
        latest.insert(Arc::new(attempt)).clone()
    }

    fn prove(&self, pair: usize, options: &Options) -> Result<Verdict, String> {
        let pair = self.unit.pair(pair);
        let Both { source, target } = Both::new(|side| &pair[side].function().signature);
        if source != target {
            return Err(format!("the signature changes from `{source}` to `{target}`"));
        }
        match contain(|| bezoar_prove::check(pair, options))? {
            Verdict::Valid(proof) if proof.relies_on.iter().any(|name| options.distrusted.contains(name)) => {
                Err("internal error: the proof relies on a distrusted function".into())
            }
            verdict => Ok(verdict),
        }
    }

    /// `FILE.FUNCTION`, in characters that are safe in a file name.
    fn query_prefix(&self, pair: usize) -> String {
        let (file, source) =
            (std::path::Path::new(&self.unit.files.source.name), self.unit.pair(pair).source);
        let safe = |name: &str| -> String {
            let keep = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
            name.chars().take(NAME_LENGTH).map(keep).collect()
        };
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        format!("{}.{}", safe(&stem), safe(&source.module[source.id].name.to_string()))
    }
}

impl Attempt {
    /// The callees that the proof relies on, if there is a proof.
    fn relies_on(&self) -> Option<&[Name]> {
        match &self.verdict {
            Ok(Verdict::Valid(proof)) => Some(&proof.relies_on),
            _ => None,
        }
    }
}

/// Has a solver answer the empty query, to find out before any pair needs it whether it works.
pub fn probe_solver(backend: Backend) -> Result<(), Diagnostic> {
    let (terms, options) = (Terms::default(), bezoar_smt::Options { backend, emit: None });
    match Solver::new(&terms, &options).solve(&[], Instant::now() + Options::default().timeout) {
        Answer::Sat(_) => Ok(()),
        Answer::Unknown(GaveUp::External(cause)) => Err(Diagnostic::error(cause)),
        _ => Err(Diagnostic::error("the solver does not answer `sat` to an empty query")),
    }
}
