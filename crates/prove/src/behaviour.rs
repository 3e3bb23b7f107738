//! All that one function can do, as terms.

use std::collections::BTreeMap;

use bezoar_num::Domain;
use bezoar_sem::{Doubt, Lane};
use bezoar_smt::{Term, Terms};

use crate::inputs::Class;

/// A moment at which code outside the function looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Moment {
    Return,
    Unwind,
    /// A call never finishes.
    Diverge,
    /// An ordered call, after so many of its class.
    Call(Class, u32),
    /// The target's cut with this index is reached, for the first time or again.
    Cut {
        index: usize,
        back: bool,
    },
}

/// What it looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Aspect {
    /// The number of ordered calls so far, and what a callee may do.
    Protocol,
    /// The result, or this argument.
    Value(usize),
    /// The watched byte of the objects that were there from the start.
    SharedMemory,
    /// The watched byte of the object that the function made with this number.
    LocalMemory(u32),
    /// The watched byte of the object that this lane of this argument points to.
    ArgumentMemory(usize, usize),
}

impl Aspect {
    pub(crate) fn is_memory(self) -> bool {
        matches!(self, Self::SharedMemory | Self::LocalMemory(_) | Self::ArgumentMemory(..))
    }
}

pub(crate) type Key = (Moment, Aspect);

/// Where the source makes an observation, the target must make it too, with lanes that refine.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Observation {
    /// It has no samples.
    pub when: Term,
    pub lanes: Vec<Lane<Terms>>,
}

/// A condition for UB.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hazard {
    pub path: Term,
    pub condition: Term,
    /// Whether it is the target's, and the source plainly has it too if it makes the same choices.
    pub inherited: bool,
}

#[derive(Default)]
pub(crate) struct Behaviour {
    pub hazards: Vec<Hazard>,
    pub observations: BTreeMap<Key, Observation>,
    pub doubts: Vec<(Doubt, Term)>,
    /// The paths that go past the bound on loops and recursion.
    pub cutoffs: Vec<Term>,
}

impl Behaviour {
    /// Adds an observation, on paths where no other under `key` is made.
    pub(crate) fn observe(&mut self, d: &Terms, key: Key, when: Term, lanes: Vec<Lane<Terms>>) {
        if d.known_truth(when) == Some(false) {
            return;
        }
        let new = match self.observations.get(&key) {
            None => Observation { when, lanes },
            Some(old) => Observation {
                when: d.or(old.when, when),
                lanes: lanes.iter().zip(&old.lanes).map(|(new, old)| Lane::ite(d, when, new, old)).collect(),
            },
        };
        self.observations.insert(key, new);
    }

    pub(crate) fn terms(&self, d: &Terms) -> Vec<Term> {
        let hazards = self.hazards.iter().flat_map(|hazard| [hazard.path, hazard.condition]);
        let observations = self.observations.values().flat_map(|observation| observation.terms(d));
        let doubts = self.doubts.iter().map(|&(_, when)| when);
        hazards.chain(observations).chain(doubts).chain(self.cutoffs.iter().copied()).collect()
    }

    pub(crate) fn map(&mut self, d: &Terms, mut convert: impl FnMut(Term) -> Term) {
        let hazards = self.hazards.iter_mut().flat_map(|hazard| [&mut hazard.path, &mut hazard.condition]);
        let doubts = self.doubts.iter_mut().map(|(_, when)| when);
        hazards.chain(doubts).chain(&mut self.cutoffs).for_each(|term| *term = convert(*term));
        self.observations
            .values_mut()
            .for_each(|observation| *observation = observation.map(d, &mut convert));
    }

    pub(crate) fn doubt(&self, d: &Terms, doubt: &Doubt) -> Term {
        d.any(self.doubts.iter().filter(|(kind, _)| kind == doubt).map(|&(_, when)| when))
    }
}

impl Observation {
    pub(crate) fn terms(&self, d: &Terms) -> impl Iterator<Item = Term> {
        self.lanes.iter().flat_map(|lane| lane.parts(d)).chain([self.when])
    }

    pub(crate) fn map(&self, d: &Terms, mut convert: impl FnMut(Term) -> Term) -> Self {
        Self {
            when: convert(self.when),
            lanes: self.lanes.iter().map(|lane| lane.map(d, d, |&part| convert(part))).collect(),
        }
    }

    pub(crate) fn is_refined_by(&self, d: &Terms, target: &Self) -> Term {
        let lanes = self.lanes.iter().zip(&target.lanes).filter(|(source, target)| source != target);
        let lanes = d.all(lanes.map(|(source, target)| source.is_refined_by(d, target)));
        d.implies(self.when, d.and(target.when, lanes))
    }
}
