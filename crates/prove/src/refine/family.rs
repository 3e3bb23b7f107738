//! The instances of the source's choices.
//!
//! The source settles its choices before the target samples what it shows, and samples after that. So
//! each guess of the settled choices faces its own copy of the target's samples, which it cannot depend
//! on, and has its own instances of the source's samples, which can.

use bezoar_num::Domain;
use bezoar_smt::{Substitution, Term, Terms};
use rustc_hash::FxHashMap;

use super::{Obligation, Refinement};
use crate::behaviour::Observation;
use crate::choices::Pick;

/// The samples of a leaf, after its first, at which the source's UB is ruled out from the start.
const FURTHER_SAMPLES: usize = 2;

/// Variables with their replacements.
pub(super) type Assignment = Vec<(Term, Term)>;

pub(super) struct Family {
    /// For each of the source's settled variables.
    pub guesses: Assignment,
    /// This family's copy of each sample. The first family has the originals.
    copies: Option<FxHashMap<Term, Term>>,
    /// The target's side of each obligation, and its UB.
    pub targets: Vec<Observation>,
    pub target_hazards: Vec<Term>,
    /// For each obligation, that every instance so far fails it.
    pub failures: Vec<Term>,
    /// That the source goes past the bound.
    pub cutoff: Term,
}

/// One way for the target to fail.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Hazard(usize),
    Obligation(usize),
}

impl Family {
    pub(super) fn target_ub(&self, d: &Terms) -> Term {
        d.any(self.target_hazards.iter().copied())
    }

    pub(super) fn failure(&self, d: &Terms) -> Term {
        d.any(self.target_hazards.iter().chain(&self.failures).copied())
    }

    pub(super) fn next_part(&self, d: &Terms) -> Option<Part> {
        let open = |conditions: &[Term]| conditions.iter().position(|&it| d.known_truth(it) != Some(false));
        open(&self.target_hazards).map(Part::Hazard).or_else(|| open(&self.failures).map(Part::Obligation))
    }

    pub(super) fn part(&self, part: Part) -> Term {
        match part {
            Part::Hazard(index) => self.target_hazards[index],
            Part::Obligation(index) => self.failures[index],
        }
    }

    /// Drops a part that has been shown never to hold.
    pub(super) fn rule_out(&mut self, d: &Terms, part: Part) {
        match part {
            Part::Hazard(index) => self.target_hazards[index] = d.truth(false),
            Part::Obligation(index) => self.failures[index] = d.truth(false),
        }
    }
}

pub(super) fn substitution<'a>(assignment: impl IntoIterator<Item = &'a (Term, Term)>) -> Substitution {
    let mut substitution = Substitution::default();
    assignment
        .into_iter()
        .filter(|(from, to)| from != to)
        .for_each(|&(from, to)| substitution.insert(from, to));
    substitution
}

impl Refinement<'_> {
    pub(super) fn add_family(&mut self, guesses: Assignment) {
        let (d, index) = (self.d, self.families.len());
        let alike = guesses.iter().all(|(variable, guess)| variable == guess);
        let cutoff = d.any(self.encoding.sides.source.behaviour.cutoffs.iter().copied());
        let cutoff = substitution(&guesses).apply(d, cutoff);
        let hazards =
            self.encoding.sides.target.behaviour.hazards.iter().filter(|hazard| !(alike && hazard.inherited));
        let mut hazards: Vec<_> = hazards.map(|hazard| d.and(hazard.path, hazard.condition)).collect();
        let mut targets: Vec<_> =
            self.obligations.iter().map(|obligation| obligation.target.clone()).collect();
        let copies = (index > 0).then(FxHashMap::default);
        self.families.push(Family {
            guesses,
            copies,
            targets: Vec::new(),
            target_hazards: Vec::new(),
            failures: Vec::new(),
            cutoff,
        });
        if index > 0 {
            let samples = self
                .choices()
                .samples(targets.iter().flat_map(|target| target.terms(d)).chain(hazards.iter().copied()));
            let copies: Assignment =
                samples.into_iter().map(|sample| (sample, self.copy(index, sample))).collect();
            let mut copies = substitution(&copies);
            targets = targets.iter().map(|target| target.map(d, |term| copies.apply(d, term))).collect();
            hazards = hazards.into_iter().map(|hazard| copies.apply(d, hazard)).collect();
        }
        let family = &mut self.families[index];
        (family.failures, family.targets, family.target_hazards) =
            (vec![d.truth(true); targets.len()], targets, hazards);
        let guesses = family.guesses.clone();
        for obligation in 0..self.obligations.len() {
            let Obligation { source, target, .. } = &self.obligations[obligation];
            if alike && source == target {
                self.families[index].failures[obligation] = d.truth(false);
            } else if let Ok(samples) = self.guess_samples(index, &guesses, obligation) {
                self.add_instance(index, obligation, &samples);
            }
        }
        if self.prepared {
            self.assume_safe(index, self.encoding.has_no_objects());
        }
    }

    /// The family's copy of a sample.
    pub(super) fn copy(&mut self, family: usize, sample: Term) -> Term {
        if let Some(known) =
            self.families[family].copies.as_ref().map_or(Some(&sample), |copies| copies.get(&sample))
        {
            return *known;
        }
        let leaf = self.leaf_of(sample);
        let copy = self.choices().variable(Pick { leaf, sample: None });
        let member = self.choices().set(leaf).contains(self.d, copy);
        self.assumptions.add(self.d, member, true);
        self.families[family].copies.get_or_insert_default().insert(sample, copy);
        copy
    }

    pub(super) fn leaf_of(&self, variable: Term) -> crate::choices::Leaf {
        self.encoding.inputs.choices.pick(variable).expect("it is a choice").leaf
    }

    /// Whether the source, choosing by `guesses` and `samples`, meets an obligation to a family's target.
    pub(super) fn meets(
        &self,
        family: usize,
        obligation: usize,
        guesses: &Assignment,
        samples: &Assignment,
    ) -> Term {
        let d = self.d;
        let mut instance = substitution(guesses.iter().chain(samples));
        let source = self.obligations[obligation].source.map(d, |term| instance.apply(d, term));
        source.is_refined_by(d, &self.families[family].targets[obligation])
    }

    pub(super) fn add_instance(&mut self, family: usize, obligation: usize, samples: &Assignment) {
        let fails = self.d.not(self.meets(family, obligation, &self.families[family].guesses, samples));
        let failure = &mut self.families[family].failures[obligation];
        *failure = self.d.and(*failure, fails);
    }

    /// Assumes that the source has no UB when it samples as the target most likely does.
    pub(super) fn assume_safe(&mut self, family: usize, active: bool) {
        let (guesses, excuses) = (self.families[family].guesses.clone(), self.excuses.clone());
        let samples = self.choices().samples(excuses);
        let mut instances = vec![Assignment::new(); 2 + FURTHER_SAMPLES];
        for sample in samples {
            if self.encoding.is_overdue() {
                return;
            }
            let (leaf, usual) = (self.leaf_of(sample), self.opaque_member(family, &guesses, sample));
            let further =
                (1..=FURTHER_SAMPLES).map(|index| self.encoding.inputs.choices.existing_sample(leaf, index));
            let further: Vec<_> = [Some(sample)].into_iter().chain(further).collect();
            instances[0].push((sample, usual));
            for (instance, other) in instances[1..].iter_mut().zip(further) {
                let member = other
                    .map(|other| self.copy(family, other))
                    .map_or(usual, |copy| self.member(&guesses, sample, copy));
                instance.push((sample, member));
            }
        }
        instances.dedup();
        instances.iter().for_each(|samples| self.assume_safe_with(family, samples, |_| active));
    }

    /// Assumes that the source has no UB with these samples. The parts that pass `active` are so at once.
    pub(super) fn assume_safe_with(
        &mut self,
        family: usize,
        samples: &Assignment,
        active: impl Fn(Term) -> bool,
    ) {
        let mut instance = substitution(self.families[family].guesses.iter().chain(samples));
        for index in 0..self.excuses.len() {
            if self.encoding.is_overdue() {
                return;
            }
            let safe = self.d.not(instance.apply(self.d, self.excuses[index]));
            self.assumptions.add(self.d, safe, active(safe));
        }
    }
}
