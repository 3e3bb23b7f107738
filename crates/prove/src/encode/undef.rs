//! What undef needs besides samples: memory that settles, and the search of a whole set.

use bezoar_num::Domain;
use bezoar_sem::{Doubt, Frame, Lane, Machine};
use bezoar_smt::{Substitution, Term, Terms};

use super::Encoder;
use super::log::Version;
use crate::choices::Set;

/// An uninitialized byte that has been read.
pub(super) struct Settled {
    /// The state of memory before the write that left it so, if one did.
    cleared: Option<Version>,
    object: Term,
    address: Term,
    value: Term,
}

/// A search for a member that is wanted. Its answer is an input, which is right only given that
/// `wanted` implies `found` for every value of the `variables`.
#[derive(Clone)]
pub(crate) struct Search {
    pub variables: Vec<Term>,
    pub wanted: Term,
    pub found: Term,
    /// The condition on samples that was asked about, and the answer for each sample.
    question: Term,
    answers: Vec<(Term, Term)>,
}

impl Encoder<'_, '_> {
    /// An uninitialized byte, which is the same as any that was read at its place.
    pub(super) fn settled_byte(
        &mut self,
        cleared: Option<Version>,
        [object, address]: [Term; 2],
        pointer: bool,
    ) -> Lane<Terms> {
        let d = self.d;
        let fresh = self.exec(&mut Frame::new(self.outside, None)).uninitialized_byte(pointer, &address);
        let earlier = self.settled.iter().filter(|byte| byte.cleared == cleared);
        let bits = earlier.rev().fold(fresh.bits, |later, byte| {
            d.ite(d.and(d.eq(&byte.object, &object), d.eq(&byte.address, &address)), &byte.value, &later)
        });
        self.settled.push(Settled { cleared, object, address, value: fresh.bits });
        fresh.with_bits(bits)
    }

    /// See [`bezoar_sem::Tracker::search`].
    pub(super) fn search_members(&mut self, bits: Term, wanted: Term, needed: Term) -> (Term, Term) {
        let d = self.d;
        let samples = self.inputs().choices.samples([bits, wanted]);
        if !self.is_searchable(&samples, wanted) {
            let [bits, wanted] = [bits, wanted].map(|term| self.inputs().choices.canonical(term));
            self.doubt_if(d.and(needed, d.not(wanted)), Doubt::Metadata("constraint".into()));
            return (bits, wanted);
        }
        let mut inputs = self.inputs();
        let known = inputs.searches.iter().position(|search| {
            search.question == wanted && search.answers.iter().map(|(sample, _)| sample).eq(&samples)
        });
        let index = known.unwrap_or_else(|| {
            let members = || {
                let variables: Vec<_> = samples.iter().map(|sample| d.variable(d.width(sample))).collect();
                let member = |(&sample, &variable)| {
                    let leaf = inputs.choices.pick(sample).expect("it is a sample").leaf;
                    (sample, inputs.choices.set(leaf).nearest(d, variable))
                };
                (samples.iter().zip(&variables).map(member).collect::<Vec<_>>(), variables)
            };
            let ((answers, _), (any, variables)) = (members(), members());
            let [found, any] = [&answers, &any].map(|members| substitute(d, members, wanted));
            inputs.searches.push(Search { variables, wanted: any, found, question: wanted, answers });
            inputs.searches.len() - 1
        });
        let search = &inputs.searches[index];
        (substitute(d, &search.answers, bits), search.found)
    }

    /// Whether the members of the set are known, and follow from the inputs alone.
    fn is_searchable(&self, samples: &[Term], wanted: Term) -> bool {
        let choices = &self.inputs().choices;
        let sets =
            samples.iter().filter_map(|&sample| choices.pick(sample)).map(|pick| choices.set(pick.leaf));
        let mut parts = vec![wanted];
        for set in sets {
            match set {
                Set::Any { .. } => {}
                Set::Cube { base, mask } => parts.extend([base, mask]),
                Set::Opaque { .. } => return false,
            }
        }
        let is_settled = |term| choices.pick(term).is_some_and(|pick| pick.sample.is_none());
        samples.is_empty() || !self.d.reachable(&parts).into_iter().any(is_settled)
    }
}

pub(crate) fn substitute(d: &Terms, replacements: &[(Term, Term)], term: Term) -> Term {
    let mut substitution = Substitution::default();
    replacements.iter().for_each(|&(from, to)| substitution.insert(from, to));
    substitution.apply(d, term)
}
