//! First guesses of the source's choices, from the target's. Any member is a sound guess.

use bezoar_num::Domain;
use bezoar_sem::{Choice, Lane};
use bezoar_smt::{GaveUp, Term};
use rustc_hash::FxHashSet;

use super::Refinement;

use super::family::{Assignment, substitution};
use crate::align::align;
use crate::choices::{Purpose, Set};

/// The most leaves of the target's that one of the source's is compared with.
const MAX_ALIASES: usize = 6;

impl Refinement<'_> {
    /// The set from which the source picks `variable`, once it has settled its choices by `guesses`.
    pub(super) fn source_set(&self, guesses: &Assignment, variable: Term) -> Set {
        let mut guesses = substitution(guesses);
        self.encoding.inputs.choices.set(self.leaf_of(variable)).map(|term| guesses.apply(self.d, term))
    }

    /// `wanted`, or if it is not sure to be in the source's set for `variable` then the nearest member.
    pub(super) fn member(&self, guesses: &Assignment, variable: Term, wanted: Term) -> Term {
        let (choices, leaf) = (&self.encoding.inputs.choices, self.leaf_of(variable));
        let set = self.source_set(guesses, variable);
        let sure = set == choices.set(leaf) && choices.pick(wanted).is_some_and(|pick| pick.leaf == leaf);
        if sure { wanted } else { set.nearest(self.d, wanted) }
    }

    /// The one member of a sample's set that the target most likely uses.
    pub(super) fn usual_member(&mut self, family: usize, guesses: &Assignment, sample: Term) -> Term {
        let leaf = self.leaf_of(sample);
        if let Set::Opaque { of, .. } = self.choices().set(leaf) {
            let inner = self.choices().samples([of]);
            let inner: Assignment = inner
                .into_iter()
                .map(|sample| (sample, self.opaque_member(family, guesses, sample)))
                .collect();
            return substitution(guesses.iter().chain(&inner)).apply(self.d, of);
        }
        let settled = self.choices().settled.target.clone().into_iter();
        let settled = settled
            .filter(|(_, purpose)| matches!(purpose, Purpose::Member { .. }))
            .map(|(variable, _)| variable);
        let wanted =
            settled.into_iter().find(|&variable| self.leaf_of(variable) == leaf).unwrap_or_else(|| {
                let first = self.choices().sample(leaf, 0);
                self.copy(family, first)
            });
        self.member(guesses, sample, wanted)
    }

    /// [`Self::usual_member`], remembered, since opaque sets nest.
    pub(super) fn opaque_member(&mut self, family: usize, guesses: &Assignment, sample: Term) -> Term {
        let key = (self.leaf_of(sample), family, guesses.clone());
        let member = self
            .usual_members
            .get(&key)
            .copied()
            .unwrap_or_else(|| self.usual_member(family, guesses, sample));
        *self.usual_members.entry(key).or_insert(member)
    }

    /// The value of `variable` that gives one of `equations` its right side, as far as inverting tells.
    pub(super) fn solve_for(
        &self,
        variable: Term,
        others: &Assignment,
        equations: &[(Term, Term)],
    ) -> Option<Term> {
        let d = self.d;
        let mut others = substitution(others.iter().filter(|&&(other, _)| other != variable));
        // The right side may hold the target's variable of the same name.
        let own = d.variable(d.width(&variable));
        others.insert(variable, own);
        let mut holding = equations
            .iter()
            .filter(|(left, _)| *left >= variable && d.reachable(&[*left]).binary_search(&variable).is_ok());
        holding.find_map(|&(left, right)| d.invert(others.apply(d, left), own, right))
    }

    /// The bits of the source's lanes with those of the target's, where neither has samples or depends
    /// on the watched byte.
    pub(super) fn settled_equations(&mut self) -> Vec<(Term, Term)> {
        let lanes = self
            .obligations
            .iter()
            .filter(|obligation| !obligation.watched)
            .flat_map(|obligation| obligation.source.lanes.iter().zip(&obligation.target.lanes));
        let mut equations: Vec<_> = lanes.map(|(source, target)| (source.bits, target.bits)).collect();
        let (d, sides) = (self.d, &self.encoding.sides);
        for (address, Lane { bits: own, .. }) in &sides.source.stored {
            let theirs = sides
                .target
                .stored
                .iter()
                .rfind(|(other, value)| other == address && d.width(&value.bits) == d.width(own));
            equations.extend(theirs.map(|(_, theirs)| (*own, theirs.bits)));
        }
        equations
            .into_iter()
            .map(|(left, right)| (self.choices().canonical(left), self.choices().canonical(right)))
            .collect()
    }

    pub(super) fn guess_settled(&mut self) -> Assignment {
        let crate::Both { source, target } = self.choices().settled.clone();
        let is_in = |side: &[(Term, Purpose)], variable| side.iter().any(|&(other, _)| other == variable);
        let mut spare: Vec<_> = target.iter().filter(|(variable, _)| !is_in(&source, *variable)).collect();
        let (mut guesses, mut open) = (Assignment::new(), Vec::new());
        for (variable, purpose) in &source {
            let leaf = self.leaf_of(*variable);
            let kind = |purpose: &Purpose| match purpose {
                Purpose::Member { .. } => None,
                Purpose::Rule { choice, .. } => Some(*choice),
            };
            let twin = spare
                .iter()
                .position(|(other, theirs)| self.leaf_of(*other) == leaf && kind(theirs) == kind(purpose));
            let (wanted, sure) = match twin {
                _ if is_in(&target, *variable) => (*variable, true),
                _ if kind(purpose) == Some(Choice::Unknown) => (self.choices().base(leaf), true),
                Some(at) => (spare.remove(at).0, matches!(kind(purpose), None | Some(Choice::Failure))),
                None => (self.choices().base(leaf), kind(purpose) == Some(Choice::Failure)),
            };
            open.extend((!sure && kind(purpose) != Some(Choice::Nan)).then_some(guesses.len()));
            guesses.push((*variable, self.member(&guesses, *variable, wanted)));
        }
        let equations = if open.is_empty() { Vec::new() } else { self.settled_equations() };
        // The last choice is nearest the result, and can most often make up for the others.
        for &index in open.iter().rev() {
            if let Some(wanted) = self.solve_for(guesses[index].0, &guesses, &equations) {
                guesses[index].1 = wanted;
            }
        }
        if self.chooses_nans() && self.obligations.iter().any(|it| it.source != it.target) {
            let equations = self.settled_equations();
            for (wish, wanted) in self.nan_wishes(&equations, &guesses) {
                guesses
                    .iter_mut()
                    .filter(|(variable, _)| *variable == wish)
                    .for_each(|(_, guess)| *guess = wanted);
            }
        }
        self.as_members(guesses)
    }

    /// The guesses of settled variables, each made a member given those before it.
    pub(super) fn as_members(&self, wanted: Assignment) -> Assignment {
        let mut guesses = Assignment::new();
        for (variable, wanted) in wanted {
            guesses.push((variable, self.member(&guesses, variable, wanted)));
        }
        guesses
    }

    /// The bits of an obligation's lanes in the source, with those in a family's target.
    pub(super) fn equations(&self, family: usize, obligation: usize) -> Vec<(Term, Term)> {
        let lanes = self.obligations[obligation]
            .source
            .lanes
            .iter()
            .zip(&self.families[family].targets[obligation].lanes);
        lanes.map(|(source, target)| (source.bits, target.bits)).collect()
    }

    pub(super) fn guess_samples(
        &mut self,
        family: usize,
        guesses: &Assignment,
        obligation: usize,
    ) -> Result<Assignment, GaveUp> {
        let (d, super::Obligation { source, target, .. }) = (self.d, self.obligations[obligation].clone());
        let (own, theirs) =
            (self.choices().samples(source.terms(d)), self.choices().samples(target.terms(d)));
        let aligned = if own.len() > 1 || own != theirs {
            align(d, self.choices(), &source, &target)
        } else {
            Default::default()
        };
        let (mut samples, mut open) = (Assignment::new(), Vec::new());
        let mut taken: FxHashSet<_> = aligned.values().copied().collect();
        for &sample in &own {
            if self.encoding.is_overdue() {
                return Err(GaveUp::Timeout);
            }
            let (leaf, placed) = (self.leaf_of(sample), aligned.get(&sample));
            let kin = theirs.iter().filter(|&&other| self.leaf_of(other) == leaf);
            let twin =
                kin.min_by_key(|&other| (Some(other) != placed, taken.contains(other), *other != sample));
            taken.extend(twin);
            let guess = match (twin, self.choices().set(leaf)) {
                (Some(&twin), _) => {
                    let copy = self.copy(family, twin);
                    self.member(guesses, sample, copy)
                }
                (None, Set::Cube { base, .. }) if d.as_application(base).is_some() => {
                    let distance = |other: Term| {
                        own.partition_point(|&it| it < sample)
                            .abs_diff(theirs.partition_point(|&it| it < other))
                    };
                    let mut aliases = theirs.clone();
                    aliases.sort_by_cached_key(|&other| {
                        (Some(&other) != placed, own.binary_search(&other).is_ok(), distance(other))
                    });
                    self.guess_alias(family, guesses, sample, &aliases)
                }
                (None, Set::Cube { base, .. }) if self.choices().pick(base).is_none() => {
                    self.usual_member(family, guesses, sample)
                }
                (None, Set::Opaque { .. }) => self.opaque_member(family, guesses, sample),
                (None, _) => {
                    open.push(samples.len());
                    let base = self.choices().base(leaf);
                    let base = substitution(guesses).apply(d, base);
                    self.member(guesses, sample, base)
                }
            };
            samples.push((sample, guess));
        }
        let equations = if open.is_empty() { Vec::new() } else { self.equations(family, obligation) };
        for &index in open.iter().rev() {
            if let Some(wanted) =
                self.solve_for(samples[index].0, &[&guesses[..], &samples].concat(), &equations)
            {
                samples[index].1 = self.member(guesses, samples[index].0, wanted);
            }
        }
        if !self.chooses_nans() {
            return Ok(samples);
        }
        let equations = self.equations(family, obligation);
        for (wish, wanted) in self.nan_wishes(&equations, &[&guesses[..], &samples].concat()) {
            if let Some(index) = samples.iter().position(|&(sample, _)| sample == wish) {
                samples[index].1 = self.wished_member(guesses, wish, wanted);
            }
        }
        Ok(samples)
    }

    /// For bytes from outside that the target may read under another name: its sample where it does.
    fn guess_alias(&mut self, family: usize, guesses: &Assignment, sample: Term, theirs: &[Term]) -> Term {
        let d = self.d;
        let mut guess = self.usual_member(family, guesses, sample);
        let Set::Cube { base, mask } = self.source_set(guesses, sample) else { return guess };
        let function = |term: Term| d.as_application(term).map(|(function, _)| function);
        let alias = |&other: &Term| match self.encoding.inputs.choices.set(self.leaf_of(other)) {
            Set::Cube { base: theirs, mask }
                if d.width(&theirs) == d.width(&base) && function(theirs).is_some() =>
            {
                Some((other, theirs, mask))
            }
            _ => None,
        };
        let plainly_apart = |&(_, theirs, _): &(Term, Term, Term)| {
            let mut args = d.children(base).into_iter().zip(d.children(theirs));
            function(base) == function(theirs)
                && args.any(|(a, b)| d.constant_difference(a, b).is_some_and(|it| !it.is_zero()))
        };
        let aliases: Vec<_> = theirs.iter().filter_map(alias).filter(|it| !plainly_apart(it)).collect();
        for &(other, their_base, their_mask) in aliases.iter().take(MAX_ALIASES).rev() {
            let (own_args, their_args) = (d.children(base), d.children(their_base));
            let same = match function(base) == function(their_base) {
                true => d.all(own_args.iter().zip(&their_args).map(|(a, b)| d.eq(a, b))),
                false => d.and(d.eq(&base, &their_base), d.eq(&mask, &their_mask)),
            };
            guess = d.ite(same, &self.copy(family, other), &guess);
        }
        guess
    }
}
