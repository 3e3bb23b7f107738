//! Keeping a local change local.
//!
//! Where the target stores, branches on or accesses something that the source computes in another way,
//! a small query shows that it refines the source's, which then takes its place. All that follows
//! cancels again. In a long function, so it is with any integer that it computes. The target only gets less defined, so proofs hold.

use std::time::{Duration, Instant};

use bezoar_ir::EntityRef;
use bezoar_num::Domain;
use bezoar_sem::{Lane, Value};
use bezoar_smt::{Answer, Model, Solver, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Encoder;
use crate::align::align;
use crate::assumptions::{Assumptions, NEAR, atoms};
use crate::behaviour::Observation;
use crate::choices::Choices;

/// How many of the source's next pins are looked at, and how many counterparts are tried.
const WINDOW: usize = 12;
/// The number of integers that a source must compute for the target's to be merged with them.
const MANY_VALUES: usize = 256;
const TRIES: usize = 2;
const ROUNDS: usize = 6;
const QUERY_TIME: Duration = Duration::from_millis(150);
/// After this much time in queries that failed, no more are made.
const PATIENCE: Duration = Duration::from_millis(300);

/// What one side has pinned, stored and computed, in order.
#[derive(Clone, Default)]
pub(super) struct Sinks {
    pub pinned: Vec<Term>,
    pub stored: Vec<(Term, Lane<Terms>)>,
    computed: Vec<Lane<Terms>>,
}

pub(super) struct Merger<'t> {
    solver: Solver<'t>,
    source: Sinks,
    /// The position of each of the source's pins, and the one after that last met.
    positions: FxHashMap<Term, usize>,
    cursor: usize,
    /// The same for the bits that it computed, if there are many.
    value_positions: FxHashMap<Term, usize>,
    value_cursor: usize,
    /// Scattered inputs, on which values that differ most likely show it.
    probe: Model,
    stores_at: FxHashMap<Term, Vec<usize>>,
    claimed_stores: FxHashSet<usize>,
    /// The number of terms that there were when the source was done.
    source_terms: usize,
    excuses: Vec<Term>,
    assumptions: Option<Assumptions>,
    wasted: Duration,
    /// Whether the target has been made less defined.
    pub weakened: bool,
}

impl<'t> Encoder<'_, 't> {
    /// What the target merges with, unless this source is small enough to do without.
    pub(super) fn merger(&self) -> Option<Merger<'t>> {
        let d = self.d;
        let long = self.sinks.computed.len() >= MANY_VALUES;
        if !self.plan.merge || self.log.is_empty() && !long {
            return None;
        }
        let mut stores_at = FxHashMap::<_, Vec<_>>::default();
        self.sinks
            .stored
            .iter()
            .enumerate()
            .for_each(|(index, (address, _))| stores_at.entry(*address).or_default().push(index));
        Some(Merger {
            solver: Solver::new(d, &self.options.solver),
            source: self.sinks.clone(),
            positions: self
                .sinks
                .pinned
                .iter()
                .enumerate()
                .rev()
                .map(|(index, &term)| (term, index))
                .collect(),
            cursor: 0,
            value_positions: self
                .sinks
                .computed
                .iter()
                .filter(|_| long)
                .map(|lane| lane.bits)
                .zip(0..)
                .collect(),
            value_cursor: 0,
            probe: Model::default(),
            stores_at,
            claimed_stores: FxHashSet::default(),
            source_terms: d.len(),
            excuses: self
                .behaviour
                .hazards
                .iter()
                .map(|hazard| d.and(hazard.path, hazard.condition))
                .collect(),
            assumptions: None,
            wasted: Duration::ZERO,
            weakened: false,
        })
    }

    /// A member that has been pinned, or the source's that equals it on this path.
    pub(super) fn merge_pin(&mut self, member: Term) -> Term {
        let (d, path) = (self.d, self.path());
        if d.known(&member).is_some() {
            return member;
        }
        let Some(merger) = &mut self.merger else {
            self.sinks.pinned.push(member);
            return member;
        };
        let choices = &mut self.inputs.borrow_mut().choices;
        let mut merged = member;
        for candidate in merger.pin_candidates(d, member) {
            let [own, theirs] = [candidate, member].map(|bits| Lane::defined(d, bits));
            if merger.refines(d, choices, path, &own, &theirs, self.plan.deadline) {
                merged = candidate;
                break;
            }
        }
        let position = merger.positions.get(&merged).or_else(|| merger.positions.get(&d.bit_not(&merged)));
        merger.cursor =
            position.filter(|&&at| at + WINDOW >= merger.cursor).map_or(merger.cursor, |at| at + 1);
        merged
    }

    /// An integer that has been computed, or one of the source's next that it refines.
    pub(super) fn merge_value(&mut self, mut value: Value<Terms>) -> Value<Terms> {
        let (d, path) = (self.d, self.path());
        let [lane] = &mut value[..] else { return value };
        if lane.provenance.is_some() || d.width(&lane.bits) == 1 || d.known(&lane.bits).is_some() {
            return value;
        }
        let Some(merger) = &mut self.merger else {
            self.sinks.computed.push(lane.clone());
            return value;
        };
        if let Some(&at) = merger.value_positions.get(&lane.bits) {
            merger.value_cursor = merger.value_cursor.max(at + 1).min(at + WINDOW);
        } else if !merger.value_positions.is_empty() && merger.wasted < PATIENCE / 4 {
            let choices = &mut self.inputs.borrow_mut().choices;
            for at in merger.value_candidates(d, choices, lane.bits) {
                let own = merger.source.computed[at].clone();
                if merger.refines(d, choices, path, &own, lane, self.plan.deadline) {
                    (*lane, merger.value_cursor, merger.weakened) = (own, at + 1, true);
                    break;
                }
            }
        }
        value
    }

    /// A value that is being stored, or one that the source stores there and that it refines.
    pub(super) fn merge_store(&mut self, when: Term, address: Term, value: Lane<Terms>) -> Lane<Terms> {
        let (d, path) = (self.d, self.d.and(self.path(), when));
        self.sinks.stored.push((address, value.clone()));
        let Some(merger) = &mut self.merger else { return value };
        let fits = |&&index: &&usize| merger.source.stored[index].1.shape(d) == value.shape(d);
        let mut there: Vec<_> =
            merger.stores_at.get(&address).into_iter().flatten().filter(fits).copied().collect();
        if let Some(&same) = there.iter().find(|&&index| merger.source.stored[index].1 == value) {
            merger.claimed_stores.insert(same);
            return value;
        }
        there.retain(|index| !merger.claimed_stores.contains(index));
        let choices = &mut self.inputs.borrow_mut().choices;
        for index in there.into_iter().take(TRIES) {
            let own = merger.source.stored[index].1.clone();
            let tags = |lane: &Lane<Terms>| lane.provenance.as_ref().map(|provenance| provenance.tags);
            let plain = d.known(&own.bits).is_none() || d.known_truth(own.poison) == Some(false);
            if plain
                && tags(&own) == tags(&value)
                && merger.refines(d, choices, path, &own, &value, self.plan.deadline)
            {
                merger.claimed_stores.insert(index);
                merger.weakened = true;
                return own;
            }
        }
        value
    }
}

impl<'t> Merger<'t> {
    /// The source's next pins that are made of the same things as a new one of the target's.
    fn pin_candidates(&self, d: &Terms, member: Term) -> Vec<Term> {
        if member.index() < self.source_terms
            || self.wasted > PATIENCE
            || self.positions.contains_key(&d.bit_not(&member))
        {
            return Vec::new();
        }
        let own = atoms(d, &[member]);
        let next = self.source.pinned.iter().enumerate().skip(self.cursor);
        let next =
            next.filter(|&(index, pin)| self.positions[pin] == index).map(|(_, &pin)| pin).take(WINDOW);
        let mut alike: Vec<_> =
            next.filter(|pin| d.width(pin) == d.width(&member)).map(|pin| (pin, atoms(d, &[pin]))).collect();
        alike.retain(|(_, theirs)| own.iter().all(|atom| theirs.binary_search(atom).is_ok()));
        alike.sort_by_key(|(_, theirs)| theirs.len());
        let senses = |(pin, _)| [pin].into_iter().chain((d.width(&pin) == 1).then(|| d.not(pin)));
        alike.into_iter().take(TRIES).flat_map(senses).collect()
    }

    /// The positions of the source's next values that agree with `bits` on the probe.
    fn value_candidates(&mut self, d: &Terms, choices: &mut Choices, bits: Term) -> Vec<usize> {
        let mut look = |bits| self.probe.eval_scattered(d, choices.canonical(bits));
        let wanted = look(bits);
        let next = self.source.computed.iter().enumerate().skip(self.value_cursor).take(WINDOW);
        let alike =
            next.filter(|(_, lane)| d.width(&lane.bits) == wanted.width() && look(lane.bits) == wanted);
        alike.map(|(at, _)| at).take(TRIES).collect()
    }

    /// Whether it is quickly shown that on `path`, unless the source has UB, `theirs` refines `own`.
    fn refines(
        &mut self,
        d: &'t Terms,
        choices: &mut Choices<'t>,
        path: Term,
        own: &Lane<Terms>,
        theirs: &Lane<Terms>,
        deadline: Instant,
    ) -> bool {
        let [own, theirs] = [own, theirs].map(|lane| Observation { when: path, lanes: vec![lane.clone()] });
        let (aligned, available) = (align(d, choices, &own, &theirs), choices.samples(theirs.terms(d)));
        let own = own.map(d, |term| {
            choices.resample(term, |sample| {
                aligned.get(&sample).into_iter().chain(&available).copied().collect()
            })
        });
        let mut goal = vec![d.not(own.is_refined_by(d, &theirs))];
        if d.known_truth(goal[0]) == Some(false) || self.wasted > PATIENCE {
            return d.known_truth(goal[0]) == Some(false);
        }
        let assumptions = self.assumptions.get_or_insert_with(|| {
            let mut assumptions = Assumptions::new(deadline);
            for &excuse in &self.excuses {
                for instance in [excuse, choices.resample(excuse, |_| Vec::new())] {
                    assumptions.add(d, d.not(instance), false);
                }
            }
            assumptions
        });
        for (variable, pick) in
            d.reachable(&goal).into_iter().filter_map(|term| Some((term, choices.pick(term)?)))
        {
            assumptions.add_member(d, variable, choices.set(pick.leaf));
        }
        assumptions.set_all(false);
        let started = Instant::now();
        let deadline = deadline.min(started + QUERY_TIME);
        for _ in 0..ROUNDS {
            goal.truncate(1);
            goal.extend(assumptions.active());
            match self.solver.solve(&goal, deadline) {
                Answer::Unsat => return true,
                Answer::Sat(model) if assumptions.enforce(d, &goal, &model, NEAR) => {}
                _ => break,
            }
        }
        self.wasted += started.elapsed();
        false
    }
}
