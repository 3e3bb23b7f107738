//! Solving a goal with small values in its wide words, where most of each adder folds away.
//! Addresses and sizes rarely need more. A model is a true one. A refutation proves nothing, but shows
//! which part of the goal is worth refuting in full.

use std::time::Instant;

use bezoar_num::{Bits, UnaryOp};

use super::Outcome;
use super::refine::Refinement;
use crate::bit::{NARROWED_FROM, Precision};
use crate::term::{Cone, Op};
use crate::{GaveUp, Model, Term, Terms};

const CONFLICTS: u64 = 600;
const ROUNDS: u64 = 30;

pub(super) enum Narrowed {
    Model(Model),
    /// Conjuncts that are satisfiable if the goal is, and that probably are not.
    Core(Vec<Term>),
    Nothing,
}

/// The search starts from the values in `guide`.
pub(super) fn solve_narrowed(
    terms: &Terms,
    cone: &Cone,
    guide: &Model,
    deadline: Instant,
) -> Result<Narrowed, GaveUp> {
    let mut inputs = cone.entries.iter().filter(|entry| matches!(entry.op, Op::Variable | Op::Apply(_)));
    if inputs.all(|entry| entry.width < NARROWED_FROM) {
        return Ok(Narrowed::Nothing);
    }
    let mut refinement = Refinement::new(terms, cone, Precision::Narrow(free_bits(terms, cone)), deadline)?;
    refinement.start_from(cone, guide);
    Ok(match refinement.search(CONFLICTS, ROUNDS, 0)? {
        Outcome::Sat(model) => Narrowed::Model(model),
        Outcome::Unsat => refinement.core(cone).map_or(Narrowed::Nothing, Narrowed::Core),
        Outcome::Open => Narrowed::Nothing,
    })
}

/// Enough bits to pass the goal's offsets and sizes a few times over.
fn free_bits(terms: &Terms, cone: &Cone) -> u32 {
    const LONGEST_OFFSET: u32 = 20;
    let length = |value: Bits| value.significant_bits().min(value.unary(UnaryOp::Not).significant_bits());
    let wide = cone.entries.iter().filter(|entry| entry.width >= NARROWED_FROM);
    let lengths = wide.filter_map(|entry| terms.value(entry.term)).map(length);
    3 + lengths.filter(|&length| length <= LONGEST_OFFSET).fold(3, u32::max)
}

#[cfg(test)]
mod tests {
    use bezoar_num::Domain;

    use super::*;
    use crate::tests::far_deadline;

    #[test]
    fn finds_small_models_and_the_conjuncts_that_clash() {
        let t = Terms::default();
        let [p, q, base, size] = [(); 4].map(|()| t.variable(64));
        let past = |address, count| t.add(&address, &t.int(64, count));
        let inside = |address| t.ult(&t.sub(&address, &base), &size);
        let overlaps = |count| t.ult(&t.sub(&q, &past(p, 100)), &t.int(64, count));
        let solve = |goal: &[Term]| {
            solve_narrowed(&t, &Cone::new(&t, goal), &Model::default(), far_deadline()).unwrap()
        };

        let mut goal = vec![inside(past(p, 104)), t.not(inside(q)), overlaps(4)];
        let Narrowed::Model(model) = solve(&goal) else { panic!("no model") };
        assert!(goal.iter().all(|&conjunct| model.holds(&t, conjunct)));

        goal.push(t.not(overlaps(9)));
        let Narrowed::Core(core) = solve(&goal) else { panic!("no core") };
        assert!(core.len() == 2 && goal[2..].iter().all(|conjunct| core.contains(conjunct)));
    }
}
