//! The ways to split a part into cases.

use std::collections::BTreeSet;

use bezoar_num::{Domain, Relation};
use rustc_hash::FxHashSet;

use super::{Part, Search, Task};
use crate::solve::Outcome;
use crate::solve::engines::{Effort, Engines};
use crate::solve::propagate::flatten;
use crate::term::{Cone, Op, Shape};
use crate::{GaveUp, Term};

/// A goal with fewer gates than this is tried whole before it is split.
const SMALL: u64 = 600;

impl<'t> Search<'t, '_> {
    /// In a small part, makes cases of a comparison that chooses between words, as in a maximum. Left
    /// whole, it would enter the diagram of every bit. Among products any choice is split, which lets
    /// them take their normal form.
    pub(super) fn split_choice(&mut self, part: &mut Part<'t>) -> Result<Outcome, GaveUp> {
        const MAX_TERMS: usize = 40;
        const MAX_CHOICES: usize = 4;
        let cone = &part.engines.cone;
        let is_comparison = |position: usize| {
            matches!(cone.entries[position].op, Op::Relation(Relation::Ult | Relation::Slt))
        };
        let choices = (0..cone.len())
            .filter(|&position| cone.entries[position].op == Op::Ite && cone.entries[position].width > 8);
        let mut conditions = choices
            .map(|choice| cone.args(choice)[0])
            .filter(|&condition| is_comparison(condition) || part.engines.is_nonlinear);
        let first = conditions
            .next()
            .filter(|_| cone.len() <= MAX_TERMS.min(self.split_budget) && conditions.count() < MAX_CHOICES);
        let Some(condition) = first.map(|position| cone.entries[position].term) else {
            return Ok(Outcome::Open);
        };
        let context = cone.root_terms();
        self.split(part, &context, &mut vec![self.terms.not(condition), condition], 8)
    }

    /// Makes a case of each disjunct of the largest disjunction. Those that the least effort refutes are
    /// dropped even if the rest do not stay apart.
    pub(super) fn split_disjunction(&mut self, part: &mut Part<'t>) -> Result<Outcome, GaveUp> {
        let (terms, size, mut context) =
            (self.terms, part.engines.cone.len(), part.engines.cone.root_terms());
        let largest = context.iter().rposition(|&conjunct| terms.as_negated_and(conjunct).is_some());
        let denials = largest
            .filter(|_| size < part.split_below)
            .and_then(|index| flatten(terms, &[terms.not(context.remove(index))]));
        let Some(denials) = denials.filter(|denials| denials.len() * size <= self.split_budget) else {
            return part.engines.advance(Effort::LEAST);
        };
        let whole = match part.engines.cheap_gates < SMALL {
            true => part.engines.advance(Effort::LEAST)?,
            false if part.split_below < usize::MAX => Outcome::Open,
            false => part.engines.simulate(Effort(u32::from(size < 200)))?,
        };
        if !whole.is_open() {
            return Ok(whole);
        }
        let mut cases: Vec<Term> = denials.iter().map(|&denial| terms.not(denial)).collect();
        let copies = if part.engines.has_costly_operations() { 8 } else { 3 };
        let outcome = self.split(part, &context, &mut cases, copies)?;
        if outcome.is_open() && part.cases.is_none() && cases.len() < denials.len() {
            context.push(terms.any(cases));
            part.engines = Engines::new(terms, Cone::new(terms, &context), self.deadline);
        }
        Ok(outcome)
    }

    /// Makes a case of each value of the oldest shift amount, which turns its shifts into wiring.
    pub(super) fn split_shift(&mut self, part: &mut Part<'t>, effort: Effort) -> Result<Outcome, GaveUp> {
        let (terms, cone) = (self.terms, &part.engines.cone);
        let shifts = (0..cone.len()).filter(|&position| cone.entries[position].op.is_shift());
        let amounts: BTreeSet<usize> = shifts.map(|position| cone.args(position)[1]).collect();
        let (due, copies) = match (part.engines.has_costly_operations(), amounts.len()) {
            (true, ..=2) => (Effort(3), 200),
            (false, 1) => (Effort(1), 3),
            _ => (Effort(2), 3),
        };
        let oldest = amounts.first().map(|&amount| &cone.entries[amount]).filter(|_| effort == due);
        let Some(amount) =
            oldest.filter(|amount| amount.width as usize * cone.len() <= self.split_budget / 20)
        else {
            return Ok(Outcome::Open);
        };
        let (number, width) = (|value: u32| terms.int(amount.width, value.into()), amount.width);
        let mut cases: Vec<Term> =
            (0..width).rev().map(|value| terms.equal(amount.term, number(value))).collect();
        cases.rotate_left(width as usize / 2);
        cases.push(terms.ule(&number(width), &amount.term));
        let context = cone.root_terms();
        if cases.iter().any(|case| context.contains(case)) {
            return Ok(Outcome::Open);
        }
        self.split(part, &context, &mut cases, copies)
    }

    /// Gives the cases the least effort, and removes those that this refutes. The open ones become the
    /// part's cases, unless they are more work than so many `copies` of it.
    fn split(
        &mut self,
        part: &mut Part<'t>,
        context: &[Term],
        cases: &mut Vec<Term>,
        copies: u64,
    ) -> Result<Outcome, GaveUp> {
        let size = part.engines.cone.len();
        let allowance = copies * part.engines.cheap_gates;
        let split_below = if part.split_below == usize::MAX && size < 100 {
            size + 8
        } else {
            size - size / if size < 100 { 10 } else { 3 }
        };
        let (mut tasks, mut distinct, mut work) = (Vec::new(), FxHashSet::default(), 0);
        while let Some(&case) = cases.get(tasks.len()) {
            GaveUp::check(self.deadline)?;
            self.split_budget = self.split_budget.saturating_sub(size);
            let mut task = self.task(&[context, &[case]].concat(), split_below)?;
            match task.as_mut().map_or(Ok(Outcome::Unsat), |task| self.advance(task, Effort::LEAST))? {
                Outcome::Unsat => drop(cases.remove(tasks.len())),
                Outcome::Open => {
                    work += task.iter().map(|task| task.work(&mut distinct)).sum::<u64>();
                    tasks.extend(task);
                }
                sat => return Ok(sat),
            }
            if work > allowance {
                self.tried.clear();
                return Ok(Outcome::Open);
            }
        }
        Ok(self.replace(part, tasks))
    }
}

impl Task<'_> {
    /// The gates of the open goals whose shape is not yet in `seen`.
    fn work(&self, seen: &mut FxHashSet<Shape>) -> u64 {
        let work_of = |part: &Part| match &part.cases {
            _ if !seen.insert(part.shape.clone()) => 0,
            Some(cases) => cases.iter().map(|case| case.work(seen)).sum(),
            None => part.engines.cheap_gates,
        };
        self.open.iter().map(work_of).sum()
    }
}
