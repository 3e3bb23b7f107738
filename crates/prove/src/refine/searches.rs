//! Holding the answers of searches to what a model's inputs allow.

use std::time::Instant;

use bezoar_num::Domain;
use bezoar_smt::{GaveUp, Model};

use super::Refinement;
use super::matching::{Effort, Wanted};
use crate::encode::substitute;

impl Refinement<'_> {
    /// Adds a fact for each search that misses a member in `model`, and says whether any does.
    pub(super) fn correct_searches(&mut self, model: &Model, deadline: Instant) -> Result<bool, GaveUp> {
        let (d, mut learnt) = (self.d, false);
        for search in self.encoding.inputs.searches.clone() {
            if model.holds(d, search.found) {
                continue;
            }
            let extremes = |width| vec![d.int(width, 0), d.ones(width)];
            let wanted = |&variable| Wanted { variable, candidates: extremes(d.width(&variable)) };
            let wanted: Vec<_> = search.variables.iter().map(wanted).collect();
            if let Some(member) =
                self.find_choices(model, &[search.wanted], &wanted, &[], &[], Effort::Complete(deadline))?
            {
                learnt |= self.assumptions.add(
                    d,
                    d.implies(substitute(d, &member, search.wanted), search.found),
                    true,
                );
            }
        }
        Ok(learnt)
    }
}
