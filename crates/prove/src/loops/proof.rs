//! Trying one scheme, and mending it from what fails.

use std::time::{Duration, Instant};

use bezoar_ir::{Attribute, EntityRef, Flags};
use bezoar_num::Domain;
use bezoar_sem::{Mark, VScale};
use bezoar_smt::{Model, Term, Terms};

use super::claims::propose;
use super::induction::Induction;
use super::{Loss, Relation, Scheme, relate};
use crate::assumptions::atoms;
use crate::behaviour::Hazard;
use crate::check::Checker;
use crate::encode::{Cut, Encoding, Plan};
use crate::fast_math::Treatment;
use crate::refine::{Finding, Refinement, Wishes};
use crate::{Both, Side, Verdict, slots};

/// How many times a scheme is encoded, and how many times its relations are replaced.
const MAX_ROUNDS: u32 = 24;
const MAX_REPLACEMENTS: u32 = 4;
/// The time for a proof without merging, which most do not need.
const UNMERGED_TIME: Duration = Duration::from_millis(100);

pub(super) enum Outcome {
    Decided(Verdict),
    /// With the values of the arguments in a step that fails, if there is one.
    Failed(Vec<Vec<bezoar_num::Bits>>),
}

/// What to do after an encoding.
enum Turn {
    Again,
    Stop(Outcome),
}

pub(super) struct Attempt<'a> {
    checker: Checker<'a>,
    vscale: &'a VScale,
    plan: Plan<'a>,
    surveyed: bool,
    /// Whether merging has been tried.
    merged: bool,
    replacements: u32,
    /// Whether claims have been seen to be needed.
    aided: bool,
}

impl<'a> Attempt<'a> {
    pub(super) fn new(checker: Checker<'a>, vscale: &'a VScale, scheme: Scheme<'a>) -> Self {
        let plan = Plan {
            loops: Some(scheme),
            merge: false,
            arithmetic: Treatment::Exact,
            ..checker.first_plan(checker.options.unroll)
        };
        Self { checker, vscale, plan, surveyed: false, merged: false, replacements: 0, aided: false }
    }

    pub(super) fn run(mut self) -> Outcome {
        for _ in 0..MAX_ROUNDS {
            if let Turn::Stop(outcome) = self.round() {
                return outcome;
            }
        }
        Outcome::Failed(Vec::new())
    }

    fn scheme(&mut self) -> &mut Scheme<'a> {
        self.plan.loops.as_mut().expect("an attempt has a scheme")
    }

    fn round(&mut self) -> Turn {
        let (d, failed) = (&Terms::default(), Turn::Stop(Outcome::Failed(Vec::new())));
        let Checker { pair, options, .. } = self.checker;
        let Ok(mut encoding) = crate::encode::encode(d, pair, options, self.vscale, &self.plan) else {
            return failed;
        };
        if std::mem::take(&mut self.scheme().survey) {
            let paced = relate::match_strides(&mut encoding, self.scheme());
            self.scheme().survey = paced;
            relate::relate(&mut encoding, self.scheme());
            return Turn::Again;
        }
        let cuts = || encoding.sides.iter().flat_map(|side| &side.cuts);
        if encoding.sides.source.cuts.iter().any(|cut| cut.flawed) {
            return failed;
        }
        let flawed = cuts().any(|cut| cut.flawed);
        let slots = slots::pair(&encoding.sides).map(|slots| self.plan.slots = slots);
        if self.widen(&encoding, Side::Source) {
            return Turn::Again;
        }
        if !self.surveyed && !relate::are_plausible(&mut encoding) {
            return self.survey();
        }
        if self.widen(&encoding, Side::Target) || slots.is_some() {
            return Turn::Again;
        }
        // Memory that has settled on one trip stays so on the next.
        if flawed
            || options.rules.settles_memory() && !encoding.sides.source.locals.is_empty()
            || !self.keeps_scopes(&encoding)
        {
            return failed;
        }
        self.solve(encoding).unwrap_or(failed)
    }

    /// Goes on with the bodies of callees, whose allocations change the indices of all.
    fn inline(&mut self) -> bool {
        (self.plan.inline, self.plan.slots) = (true, Both::default());
        let Both { source, target } = &mut self.scheme().loops;
        source.values_mut().chain(target.values_mut()).for_each(|handling| handling.losses.clear());
        true
    }

    fn survey(&mut self) -> Turn {
        (self.surveyed, self.scheme().survey) = (true, true);
        Turn::Again
    }

    /// Adds what one side's loops were seen to lose, and says whether there was anything.
    fn widen(&mut self, encoding: &Encoding, side: Side) -> bool {
        let Both { source, target } = &mut self.scheme().loops;
        let mut grew = false;
        for cut in &encoding.sides[side].cuts {
            let own = if side == Side::Source { source.get_mut(&cut.id) } else { target.get_mut(&cut.id) };
            let Some(own) = own else { continue };
            own.losses.extend(&cut.losses);
            let pair = own.pair;
            let common = cut
                .losses
                .iter()
                .filter(|loss| matches!(loss, Loss::PublicMemory | Loss::Lives | Loss::PrivateTags));
            for other in source
                .values_mut()
                .chain(target.values_mut())
                .filter(|other| pair.is_some() && other.pair == pair)
            {
                other.losses.extend(common.clone());
            }
            grew |= !cut.losses.is_empty();
        }
        grew
    }

    /// Whether the target's alias scopes start anew in the loops in which the source's do.
    fn keeps_scopes(&mut self, encoding: &Encoding) -> bool {
        let Both { source, target } = &encoding.sides;
        let nests = self.scheme().nests;
        let keeps = |cut: &Cut| {
            cut.partner.is_some_and(|at| {
                nests.target.scope_declarations(cut.id) >= nests.source.scope_declarations(source.cuts[at].id)
            })
        };
        !target.touches.iter().any(|touch| matches!(touch.mark, Mark::Scoped { .. }))
            || target.cuts.iter().all(keeps)
    }

    /// The source's cuts that must be shown to end: those that the target lacks, or promises more of.
    fn must_end(&mut self, encoding: &Encoding) -> Vec<usize> {
        let Both { source, target } = &encoding.sides;
        let Scheme { nests, loops, .. } = self.scheme();
        let promises = nests.target.has(&Attribute::WillReturn) && !nests.source.has(&Attribute::WillReturn);
        let must_end = |&index: &usize| {
            let id = source.cuts[index].id;
            let mut partners = target.cuts.iter().filter(|cut| cut.partner == Some(index));
            let paired = loops.source[&id].pair.is_some();
            let stricter = !paired || partners.any(|cut| nests.target.must_progress(cut.id));
            paired && promises || stricter && !nests.source.must_progress(id)
        };
        (0..source.cuts.len()).filter(must_end).collect()
    }

    fn solve(&mut self, mut encoding: Encoding) -> Option<Turn> {
        let (options, deadline) = (self.checker.options, self.checker.deadline);
        let must_end = self.must_end(&encoding);
        let alone: Vec<_> = encoding
            .sides
            .source
            .cuts
            .iter()
            .filter(|cut| self.scheme().loops.source[&cut.id].pair.is_none())
            .filter_map(|cut| Some(cut.arrivals.back.as_ref()?.path))
            .collect();
        self.aided |= !must_end.is_empty() || !alone.is_empty();
        if self.aided {
            self.add_claims(&mut encoding, &must_end)?;
        }
        // Only the last step of a loop that ends and has no side effect is of any concern.
        let always = encoding.inputs.d.truth(true);
        let last = alone.iter().map(|&path| Hazard { path, condition: always, inherited: false });
        encoding.sides.source.behaviour.hazards.extend(last);
        let Encoding { coarse, weakened, .. } = encoding;
        let mut refinement = Refinement::new(encoding, options);
        let may_merge = !self.merged && !self.aided && !refinement.encoding.sides.source.stored.is_empty();
        let soon = if may_merge { deadline.min(Instant::now() + UNMERGED_TIME) } else { deadline };
        let found = refinement.search(Wishes::default(), soon);
        match found {
            Ok(Finding::Nothing) => {
                chooses_in_time(&refinement).then_some(())?;
                let verdict = self.checker.conclude(&mut refinement, &self.plan, Flags::empty());
                Some(verdict.unwrap_or_else(Verdict::Unknown))
                    .filter(|it| !matches!(it, Verdict::Bounded(_)))
                    .map(|it| Turn::Stop(Outcome::Decided(it)))
            }
            Err(_) if soon < deadline => {
                (self.plan.merge, self.merged) = (true, true);
                Some(Turn::Again)
            }
            Err(_) => None,
            Ok(_) if !std::mem::replace(&mut self.aided, true) => Some(Turn::Again),
            Ok(_) if weakened && std::mem::take(&mut self.plan.merge) => Some(Turn::Again),
            Ok(_)
                if !self.surveyed
                    && refinement.encoding.sides.target.cuts.iter().any(|cut| !cut.carried.is_empty()) =>
            {
                Some(self.survey())
            }
            Ok(Finding::Counterexample(model) | Finding::Candidate(model)) => {
                let modular = !refinement.encoding.is_whole() && !self.plan.inline;
                if self.replace_relations(&refinement, &model)
                    || modular && self.inline()
                    || coarse && !std::mem::replace(&mut self.plan.bytewise, true)
                {
                    return Some(Turn::Again);
                }
                let (d, args) = (refinement.encoding.inputs.d, &refinement.encoding.inputs.args);
                let values =
                    args.iter().map(|lanes| lanes.iter().map(|lane| model.eval(d, lane.bits)).collect());
                Some(Turn::Stop(Outcome::Failed(values.collect())))
            }
        }
    }

    /// Adds what can be proved of the source's loops, unless one that must end cannot be shown to.
    fn add_claims(&self, encoding: &mut Encoding, must_end: &[usize]) -> Option<()> {
        let conjectures: Vec<_> =
            (0..encoding.sides.source.cuts.len()).map(|index| propose(encoding, index)).collect();
        let claims: Vec<_> = conjectures.iter().map(|it| it.claims.clone()).collect();
        let Encoding { inputs, sides, .. } = encoding;
        let mut induction = Induction::new(
            inputs.d,
            (&sides.source, &inputs.choices),
            claims,
            self.checker.options,
            self.checker.deadline,
        )
        .ok()?;
        let proved = induction.impossibilities();
        must_end
            .iter()
            .all(|&index| induction.terminates(index, &conjectures[index].measures))
            .then_some(())?;
        sides.source.behaviour.hazards.extend(proved);
        Some(())
    }

    /// Moves on from the relations that `model` breaks, or else from those that say less than they could.
    fn replace_relations(&mut self, refinement: &Refinement, model: &Model) -> bool {
        let d = refinement.encoding.inputs.d;
        let cuts = &refinement.encoding.sides.target.cuts;
        let carried = || cuts.iter().flat_map(|cut| cut.carried.iter().map(move |it| (cut.id, it)));
        let mut suspects: Vec<_> = carried().filter(|(_, it)| model.holds(d, it.mismatch)).collect();
        let broken = !suspects.is_empty();
        if !broken {
            suspects.extend(
                carried().filter(|(_, it)| model.holds(d, d.any(it.head.iter().map(|lane| lane.poison)))),
            );
        }
        let mut changed = false;
        for (id, carried) in suspects {
            let list = self
                .scheme()
                .loops
                .target
                .get_mut(&id)
                .and_then(|it| it.relations.get_mut(&carried.variable));
            let worthwhile = |list: &&mut Vec<Relation>| {
                list.len() > if broken { 1 } else { 2 } && Some(&list[0]) == carried.relation.as_ref()
            };
            changed |= list.filter(worthwhile).map(|list| list.remove(0)).is_some();
        }
        self.replacements += 1;
        changed && self.replacements <= MAX_REPLACEMENTS
    }
}

/// Whether no choice of the source's was guessed from what comes after the next cut, which differs from
/// step to step while the choice stays.
fn chooses_in_time(refinement: &Refinement) -> bool {
    let Encoding { inputs, sides, .. } = &refinement.encoding;
    let Some(guesses) = refinement.only_guesses() else { return false };
    let position =
        |side: Side, variable: Term| inputs.choices.settled[side].iter().position(|&(it, _)| it == variable);
    guesses.iter().all(|&(variable, guess)| {
        let Some(made) = position(Side::Source, variable) else { return false };
        // The observations at cuts hold terms of both sides.
        if guess != variable && position(Side::Target, variable).is_some() {
            return false;
        }
        let Some(next) = sides.source.cuts.iter().position(|cut| cut.older_choices > made) else {
            return true;
        };
        let later = sides.target.cuts.iter().find(|cut| cut.partner >= Some(next));
        atoms(inputs.d, &[guess]).into_iter().all(|atom| match position(Side::Target, atom) {
            Some(at) => later.is_none_or(|cut| at < cut.older_choices),
            None => atom.index() < sides.source.cuts[next].older_terms,
        })
    })
}
