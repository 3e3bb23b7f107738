//! Finding what changes with the unknowns.
//!
//! An unknown is a settled choice. To see whether a term changes, it is compared with a *variant* of
//! itself: the same term over other settled choices. Source and target share the variants that they make
//! for the same reason, so the first guess is that the source's poison is the target's.

use std::collections::BTreeSet;

use bezoar_num::{Bits, Domain};
use bezoar_sem::{Choice, Lane, Rejoin, Signature, Tracker, Unsupported};
use bezoar_smt::{Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Encoder;
use super::state::Register;
use crate::behaviour::{Aspect, Hazard, Moment, Observation};
use crate::choices::Set;
use crate::inputs::COUNT_WIDTH;

type Result<T> = std::result::Result<T, Unsupported>;

/// Values that most often show a dependence. Trying them adds no behaviour, but spares a search.
const EXTREMES: [fn(u32) -> Bits; 4] = [Bits::zero, Bits::ones, Bits::signed_min, Bits::signed_max];

#[derive(Default)]
pub(super) struct Unknowns {
    variables: BTreeSet<Term>,
    effects: Vec<Effect>,
    /// Whether a variant was needed of a set that is known only in outline.
    inexact: bool,
}

struct Effect {
    when: Term,
    /// How many came before it.
    position: Term,
    call: Option<Signature>,
    lanes: Vec<Lane<Terms>>,
}

/// What a variant is for.
#[derive(Clone, Copy)]
enum Reason {
    Effects,
    /// The lane with this index in an observation.
    Observed(usize),
    /// One of the two sides of a comparison on the way.
    Probe(bool),
}

struct Variant {
    /// `None` leaves the unknowns as they are.
    reason: Option<Reason>,
    done: FxHashMap<Term, Term>,
    /// Whether it has met a choice from a set that depends on the unknowns.
    moves_sets: bool,
}

impl Variant {
    fn new(reason: Reason) -> Self {
        Self { reason: Some(reason), done: FxHashMap::default(), moves_sets: false }
    }

    /// A variant with the [`EXTREMES`] in turn for `unknowns`, from the one with index `first`.
    fn with_extremes(d: &Terms, reason: Option<Reason>, unknowns: &[Term], first: usize) -> Self {
        let value = |(&unknown, extreme): (&Term, &fn(u32) -> Bits)| {
            (unknown, d.constant(&Bits::ones(1).concat(&extreme(d.width(&unknown) - 1))))
        };
        let done = unknowns.iter().zip(EXTREMES.iter().cycle().skip(first)).map(value).collect();
        Self { reason, done, moves_sets: false }
    }
}

impl Encoder<'_, '_> {
    fn vary(&mut self, variant: &mut Variant, term: Term) -> Term {
        if let Some(&known) = variant.done.get(&term) {
            return known;
        }
        let (d, old) = (self.d, self.d.children(term));
        let pick = self.inputs().choices.pick(term);
        let result = if let Some(reason) = variant.reason.filter(|_| self.unknowns.variables.contains(&term))
        {
            let reason = match reason {
                Reason::Effects => 0,
                Reason::Probe(second) => 1 + u64::from(second),
                Reason::Observed(lane) => 3 + lane as u64,
            };
            self.inputs().choices.choose(
                self.side,
                Choice::Unknown,
                d.width(&term),
                &[&term, &d.int(32, reason)],
            )
        } else if let Some(pick) = pick {
            // The choice stays as it is, as far as the other set allows.
            let set = self.inputs().choices.set(pick.leaf);
            let moved = set.map(|part| self.vary(variant, part));
            variant.moves_sets |= moved != set;
            self.unknowns.inexact |= moved != set && matches!(set, Set::Opaque { .. });
            if moved == set { term } else { moved.nearest(d, term) }
        } else {
            let new: Vec<_> = old.iter().map(|&child| self.vary(variant, child)).collect();
            if new[..] == old[..] { term } else { d.with_children(term, &new) }
        };
        variant.done.insert(term, result);
        result
    }

    fn vary_lane(&mut self, variant: &mut Variant, lane: &Lane<Terms>) -> Lane<Terms> {
        lane.map(self.d, self.d, |&part| self.vary(variant, part))
    }

    /// The variant for `reason` and, for the source, some with extremes for the poison that only it makes.
    fn variants(&self, reason: Reason) -> Vec<Variant> {
        let theirs = FxHashSet::from_iter(self.inputs().choices.settled.target.iter().map(|&(it, _)| it));
        let own = Vec::from_iter(self.unknowns.variables.iter().copied().filter(|it| !theirs.contains(it)));
        let starts = if own.is_empty() { 0..0 } else { 0..EXTREMES.len() };
        let extremes = starts.flat_map(|first| {
            [None, Some(reason)].map(|reason| Variant::with_extremes(self.d, reason, &own, first))
        });
        [Variant::new(reason)].into_iter().chain(extremes).collect()
    }

    /// Makes poison of each result that changes with the unknowns, and UB of each side effect that does.
    pub(super) fn vary_unknowns(&mut self) -> Result<()> {
        if self.unknowns.variables.is_empty() {
            return Ok(());
        }
        let d = self.d;
        let mut observations = std::mem::take(&mut self.behaviour.observations);
        let mut endings = Vec::new();
        for (&(moment, aspect), Observation { when, lanes }) in &mut observations {
            match (moment, aspect) {
                (Moment::Unwind | Moment::Diverge, Aspect::Protocol) => endings.push(*when),
                // These follow from the side effects.
                (Moment::Call(..), Aspect::Value(_)) | (_, Aspect::Protocol | Aspect::SharedMemory) => {}
                _ => {
                    for (index, lane) in lanes.iter_mut().enumerate() {
                        let changes =
                            self.variants(Reason::Observed(index)).into_iter().map(|mut variant| {
                                let differs = lane.differs_from(d, &self.vary_lane(&mut variant, lane));
                                d.and(differs, self.vary(&mut variant, *when))
                            });
                        *lane = lane.clone().or_poison(d, d.any(changes));
                    }
                }
            }
        }
        self.behaviour.observations = observations;
        let effects = std::mem::take(&mut self.unknowns.effects);
        for variant in &mut self.variants(Reason::Effects) {
            let mut changes = self.changed_effects(&effects, variant);
            changes.extend(endings.iter().map(|&when| d.and(when, d.not(self.vary(variant, when)))));
            changes.retain(|&change| d.known_truth(change) != Some(false));
            // Nothing is known of what a variant does past the bound.
            let path = d.not(self.vary(variant, d.any(self.behaviour.cutoffs.iter().copied())));
            let hazards = changes.into_iter().map(|condition| Hazard { path, condition, inherited: false });
            self.behaviour.hazards.extend(hazards);
        }
        match self.unknowns.inexact {
            true => {
                Err(Unsupported::UnderRule("a value with this many uses of undef, under `poison=dependence`"))
            }
            false => Ok(()),
        }
    }

    /// For each side effect, that it happens and the variant has none like it in its place.
    fn changed_effects(&mut self, effects: &[Effect], variant: &mut Variant) -> Vec<Term> {
        let d = self.d;
        let vary = |effect: &Effect| Effect {
            when: self.vary(variant, effect.when),
            position: self.vary(variant, effect.position),
            call: effect.call.clone(),
            lanes: effect.lanes.iter().map(|lane| self.vary_lane(variant, lane)).collect(),
        };
        let others: Vec<_> = effects.iter().map(vary).collect();
        let alike = |a: &Effect, b: &Effect| {
            let in_place = d.eq(&a.position, &b.position);
            let comparable = d.known_truth(in_place) != Some(false)
                && a.call == b.call
                && a.lanes.iter().map(|lane| lane.shape(d)).eq(b.lanes.iter().map(|lane| lane.shape(d)));
            let differences = a.lanes.iter().zip(&b.lanes).map(|(a, b)| a.differs_from(d, b));
            comparable.then(|| d.all([b.when, in_place, d.not(d.any(differences))]))
        };
        let changed =
            |own: &Effect| d.and(own.when, d.not(d.any(others.iter().filter_map(|it| alike(own, it)))));
        effects.iter().map(changed).collect()
    }
}

impl Tracker<Terms> for Encoder<'_, '_> {
    fn awaits(&self, rejoin: Rejoin) -> Term {
        self.state.get(self.d, Register::Awaits(rejoin))
    }

    fn set_awaits(&mut self, rejoin: Rejoin, awaits: Term) {
        self.state.update(self.d, Register::Awaits(rejoin), |_| awaits);
    }

    fn is_public(&mut self, id: &Term) -> Term {
        Encoder::is_public(self, &self.state, *id)
    }

    fn unknown(&mut self, width: u32, given: &Term) -> Term {
        let given = self.inputs().choices.canonical(*given);
        let unknown = self.inputs().choices.choose(self.side, Choice::Unknown, width, &[&given]);
        self.unknowns.variables.insert(unknown);
        unknown
    }

    fn changes(&mut self, lane: &Lane<Terms>) -> Term {
        let (d, all) = (self.d, Vec::from_iter(self.unknowns.variables.iter().copied()));
        let mut differ = |variants: [Variant; 2]| {
            let [(a, a_here), (b, b_here)] = variants.map(|mut variant| {
                (self.vary_lane(&mut variant, lane), self.vary(&mut variant, self.path()))
            });
            d.all([a_here, b_here, a.differs_from(d, &b)])
        };
        let chosen = differ([false, true].map(|second| Variant::new(Reason::Probe(second))));
        d.or(chosen, differ([0, 1].map(|first| Variant::with_extremes(d, None, &all, first))))
    }

    fn fix(&mut self, lane: &Lane<Terms>) -> Result<(Lane<Terms>, Term)> {
        let variant = &mut Variant::new(Reason::Probe(false));
        let fixed = self.vary_lane(variant, lane);
        if fixed != *lane && (variant.moves_sets || self.vary(variant, self.path()) != self.path()) {
            let what = "a `freeze` after a branch or load that poison may steer, under `poison=dependence`";
            return Err(Unsupported::UnderRule(what));
        }
        Ok((fixed, self.changes(lane)))
    }

    fn show(&mut self, when: Term, call: Option<&Signature>, lanes: &[Lane<Terms>]) {
        let (d, when) = (self.d, self.inputs().choices.canonical(when));
        let position = self.state.get(d, Register::Effects);
        self.state.update(d, Register::Effects, |count| d.add(&count, &d.zext(&when, COUNT_WIDTH)));
        let when = d.and(self.path(), when);
        self.unknowns.effects.push(Effect { when, position, call: call.cloned(), lanes: lanes.to_vec() });
    }

    fn search(&mut self, bits: &Term, wanted: Term, needed: Term) -> (Term, Term) {
        self.search_members(*bits, wanted, needed)
    }
}
