//! Deciding pairs that have loops: by induction, by unrolling, and by running them. See `docs/loops.md`.

mod claims;
mod endless;
mod induction;
mod nest;
mod pairing;
mod proof;
mod relate;
mod runs;
mod scheme;
#[cfg(test)]
mod tests;
mod worlds;

use std::time::{Duration, Instant};

use bezoar_ir::Cfg;
use bezoar_sem::{BranchRule, PoisonRule, Program, Rules, VScale};

pub(crate) use nest::{Cell, Nest};
use proof::{Attempt, Outcome};
use runs::Runner;
pub(crate) use scheme::{Handling, Loss, Pace, Relation, Scale, Scheme, Variable};

use crate::check::Checker;
use crate::{Both, Bound, Verdict};

/// The least time for a step that is unlikely to decide a pair.
const LONG_SHOT: Duration = Duration::from_millis(150);

pub(crate) fn check(checker: Checker, vscale: &VScale) -> Verdict {
    let Checker { pair, options, .. } = checker;
    if !pair.iter().any(|subject| subject.body().blocks.len() > 1 && Cfg::new(subject.body()).has_cycle()) {
        return checker.run(vscale, options.unroll);
    }
    let programs = Both::new(|side| Program { module: pair[side].module, rules: &options.rules, vscale });
    let nests = Both::new(|side| Nest::new(pair[side], programs[side]));
    let schemes = if has_cuts(&options.rules) { pairing::schemes(&nests) } else { Vec::new() };
    let mut search = Search { checker, vscale, hint: Vec::new(), bounded: None, tried: 0, too_hard: false };
    let mut schemes = schemes.into_iter().peekable();
    let likeliest = schemes.next_if(|scheme| scheme.loops.source.values().all(|it| it.pair.is_some()));
    let (mut runner, halfway) = (None, search.share(2));
    let verdict = (likeliest.and_then(|scheme| search.induct(scheme, halfway)))
        .or_else(|| search.unroll(options.unroll.min(1), halfway.max(search.long_shot())))
        .or_else(|| {
            runner = Runner::new(checker, programs, &nests, &search.hint);
            runner.as_mut()?.short_runs().err().map(Verdict::Invalid)
        })
        .or_else(|| search.induct(schemes.next()?, search.long_shot()))
        .or_else(|| search.deepen(2))
        .or_else(|| schemes.find_map(|scheme| search.induct(scheme, search.long_shot())))
        .or_else(|| search.deepen(options.unroll))
        .or_else(|| runner?.long_runs().err().map(Verdict::Invalid));
    verdict.or(search.bounded).expect("unrolling gives a verdict")
}

/// Whether a cut can hold all that these rules carry round a loop.
fn has_cuts(rules: &Rules) -> bool {
    rules.poison == PoisonRule::Value && rules.branch != BranchRule::Deferred
}

struct Search<'a> {
    checker: Checker<'a>,
    vscale: &'a VScale,
    /// The arguments in the first step of an induction that failed.
    hint: Vec<Vec<bezoar_num::Bits>>,
    /// The best verdict that decides nothing.
    bounded: Option<Verdict>,
    /// The last bound that was tried.
    tried: u32,
    /// Whether an induction has run out of time, as any other then would.
    too_hard: bool,
}

impl<'a> Search<'a> {
    /// The time at which one of so many parts of what is left has gone.
    fn share(&self, parts: u32) -> Instant {
        let now = Instant::now();
        now + self.checker.deadline.saturating_duration_since(now) / parts
    }

    fn long_shot(&self) -> Instant {
        self.share(2).min(self.share(10) + LONG_SHOT)
    }

    fn induct(&mut self, scheme: Scheme<'a>, deadline: Instant) -> Option<Verdict> {
        if self.too_hard {
            return None;
        }
        let outcome = Attempt::new(Checker { deadline, ..self.checker }, self.vscale, scheme).run();
        self.too_hard = Instant::now() > deadline;
        match outcome {
            Outcome::Decided(verdict) => return Some(verdict),
            Outcome::Failed(hint) if self.hint.is_empty() => self.hint = hint,
            Outcome::Failed(_) => {}
        }
        None
    }

    fn unroll(&mut self, bound: u32, deadline: Instant) -> Option<Verdict> {
        let verdict = Checker { deadline, ..self.checker }.run(self.vscale, bound);
        self.tried = bound;
        match verdict {
            Verdict::Bounded(_) => self.bounded = Some(verdict),
            Verdict::Unknown(_) => drop(self.bounded.get_or_insert(verdict)),
            _ => return Some(verdict),
        }
        None
    }

    /// Doubles the bound up to `limit`, for as long as each is reached.
    fn deepen(&mut self, limit: u32) -> Option<Verdict> {
        let limit = limit.min(self.checker.options.unroll);
        while self.tried < limit
            && matches!(self.bounded, Some(Verdict::Bounded(Bound::Iterations(it))) if it == self.tried)
        {
            if let Some(verdict) = self.unroll(self.tried.saturating_mul(2).min(limit), self.long_shot()) {
                return Some(verdict);
            }
        }
        None
    }
}
