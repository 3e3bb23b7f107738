//! Deciding pairs that have loops: by induction, by unrolling, and by running them. See `docs/loops.md`.

mod claims;
mod induction;
mod nest;
mod pairing;
mod proof;
mod relate;
mod scheme;

use std::time::{Duration, Instant};

use bezoar_ir::Cfg;
use bezoar_sem::{BranchRule, PoisonRule, Program, VScale};

pub(crate) use nest::{Cell, Nest};
use proof::{Attempt, Outcome};
pub(crate) use scheme::{Handling, Loss, Pace, Relation, Scale, Scheme, Variable};

use crate::check::Checker;
use crate::{Both, Verdict};

/// The least time for a step that is unlikely to decide a pair.
const LONG_SHOT: Duration = Duration::from_millis(150);

pub(crate) fn check(checker: Checker, vscale: &VScale) -> Verdict {
    let Checker { pair, options, .. } = checker;
    if !pair.iter().any(|subject| subject.body().blocks.len() > 1 && Cfg::new(subject.body()).has_cycle()) {
        return checker.run(vscale, options.unroll);
    }
    let programs = Both::new(|side| Program { module: pair[side].module, rules: &options.rules, vscale });
    let nests = Both::new(|side| Nest::new(pair[side], programs[side]));
    // These rules carry more round a loop than a cut can hold.
    let inductive = options.rules.poison == PoisonRule::Value && options.rules.branch != BranchRule::Deferred;
    let schemes = if inductive { pairing::schemes(&nests) } else { Vec::new() };
    let mut search = Search { checker, vscale, hint: Vec::new(), bounded: None };
    let mut schemes = schemes.into_iter().peekable();
    let likeliest = schemes.next_if(|scheme| scheme.loops.source.values().all(|it| it.pair.is_some()));
    let verdict = (likeliest.and_then(|scheme| search.induct(scheme, search.share(2))))
        .or_else(|| search.unroll(options.unroll.min(1), search.share(2)))
        .or_else(|| schemes.find_map(|scheme| search.induct(scheme, search.long_shot())))
        .or_else(|| search.deepen());
    verdict.or(search.bounded).expect("unrolling gives a verdict")
}

struct Search<'a> {
    checker: Checker<'a>,
    vscale: &'a VScale,
    /// The arguments in the first step of an induction that failed.
    hint: Vec<Vec<bezoar_num::Bits>>,
    /// The best verdict that decides nothing.
    bounded: Option<Verdict>,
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
        match Attempt::new(Checker { deadline, ..self.checker }, self.vscale, scheme).run() {
            Outcome::Decided(verdict) => return Some(verdict),
            Outcome::Failed(hint) if self.hint.is_empty() => self.hint = hint,
            Outcome::Failed(_) => {}
        }
        None
    }

    fn unroll(&mut self, bound: u32, deadline: Instant) -> Option<Verdict> {
        let verdict = Checker { deadline, ..self.checker }.run(self.vscale, bound);
        match verdict {
            Verdict::Bounded(_) => self.bounded = Some(verdict),
            Verdict::Unknown(_) => drop(self.bounded.get_or_insert(verdict)),
            _ => return Some(verdict),
        }
        None
    }

    /// Doubles the bound for as long as each is reached.
    fn deepen(&mut self) -> Option<Verdict> {
        let limit = self.checker.options.unroll;
        let mut bound = limit.min(1);
        while bound < limit
            && matches!(self.bounded, Some(Verdict::Bounded(crate::Bound::Iterations(it))) if it == bound)
        {
            bound = bound.saturating_mul(2).min(limit);
            if let Some(verdict) = self.unroll(bound, self.long_shot()) {
                return Some(verdict);
            }
        }
        None
    }
}
