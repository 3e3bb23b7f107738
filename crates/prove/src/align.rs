//! Telling which of the target's samples plays the part of each of the source's.
//!
//! Samples are numbered by position, so reordering operands renumbers them. But a subterm keeps its
//! canonical member, and by that it is found again.

use bezoar_num::Domain;
use bezoar_smt::{Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::behaviour::Observation;
use crate::choices::Choices;

struct Aligner<'a, 't> {
    d: &'t Terms,
    choices: &'a mut Choices<'t>,
    /// The target's operations on samples, by their canonical members.
    by_member: FxHashMap<Term, Vec<Term>>,
    taken: FxHashSet<Term>,
    visited: FxHashSet<Term>,
    pairs: FxHashMap<Term, Term>,
}

/// For samples of the source, the target's sample in the same place. It may be of another leaf.
pub(crate) fn align<'t>(
    d: &'t Terms,
    choices: &mut Choices<'t>,
    source: &Observation,
    target: &Observation,
) -> FxHashMap<Term, Term> {
    let mut by_member = FxHashMap::<_, Vec<_>>::default();
    for term in choices.varying(target.terms(d)).into_iter().filter(|&term| !d.is_variable(term)) {
        by_member.entry(choices.canonical(term)).or_default().push(term);
    }
    let (taken, visited, pairs) = Default::default();
    let mut aligner = Aligner { d, choices, by_member, taken, visited, pairs };
    source.terms(d).zip(target.terms(d)).for_each(|(own, theirs)| aligner.visit(own, Some(theirs)));
    aligner.pairs
}

impl Aligner<'_, '_> {
    fn visit(&mut self, own: Term, expected: Option<Term>) {
        let d = self.d;
        let expected = expected.filter(|&theirs| !self.choices.is_fixed(theirs));
        if self.choices.is_fixed(own) {
            return;
        }
        if d.is_variable(own) {
            if let Some(theirs) =
                expected.filter(|theirs| d.is_variable(*theirs) && d.width(theirs) == d.width(&own))
            {
                self.pairs.entry(own).or_insert(theirs);
            }
            return;
        }
        if !self.visited.insert(own) {
            return;
        }
        let member = self.choices.canonical(own);
        let alike =
            self.by_member.get(&member).filter(|_| d.known(&member).is_none()).map_or(&[][..], Vec::as_slice);
        let free = alike
            .iter()
            .copied()
            .filter(|theirs| !self.taken.contains(theirs))
            .min_by_key(|&theirs| theirs != own);
        let theirs =
            expected.filter(|theirs| alike.contains(theirs)).or(free).or(alike.first().copied()).or(expected);
        self.taken.extend(theirs);
        let mut others: Vec<_> = theirs.map(|theirs| d.children(theirs)).into_iter().flatten().collect();
        others.retain(|&other| !self.choices.is_fixed(other));
        let mut unmatched = Vec::new();
        for child in d.children(own) {
            let member = self.choices.canonical(child);
            let same = others.iter().position(|&other| other == child);
            match same.or_else(|| others.iter().position(|&other| self.choices.canonical(other) == member)) {
                _ if self.choices.is_fixed(child) => {}
                Some(at) => self.visit(child, Some(others.remove(at))),
                None => unmatched.push(child),
            }
        }
        let in_step = unmatched.len() == others.len();
        for (index, child) in unmatched.into_iter().enumerate() {
            self.visit(child, in_step.then(|| others[index]));
        }
    }
}
