//! Merging terms that are equal though built differently, from the leaves up. This keeps a small
//! change in a large function small: above the change, both sides become the same terms.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::time::Instant;

use bezoar_num::{BinaryOp, Bits, Domain, Relation, UnaryOp};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::simulate::Simulation;
use crate::rewrite::Linear;
use crate::term::{Args, Cone, Op};
use crate::{GaveUp, Substitution, Term, Terms};

/// A series of values, as an `offset` plus or minus a series that is known by its hash.
#[derive(Clone)]
struct Signature {
    hash: u64,
    is_negated: bool,
    offset: Bits,
}

impl Signature {
    /// The signature, unless the values hardly vary.
    fn of<'a>(mut values: impl Iterator<Item = &'a Bits>) -> Option<Self> {
        let offset = values.next()?.clone();
        let steps: Vec<Bits> = values.map(|value| value.binary(BinaryOp::Sub, &offset)).collect();
        let changes = steps.iter().filter(|step| !step.is_zero()).count();
        (changes > 1 && (changes < steps.len() || offset.width() > 1)).then_some(())?;
        let is_negated =
            steps.iter().find(|step| step.trailing_zeros() + 1 < step.width()).is_some_and(Bits::is_negative);
        let mut hasher = FxHasher::default();
        steps
            .into_iter()
            .for_each(|step| if is_negated { step.unary(UnaryOp::Neg) } else { step }.hash(&mut hasher));
        Some(Self { hash: hasher.finish(), is_negated, offset })
    }
}

/// An equivalent goal with fewer terms, if one is found before `failures` attempts at a proof fail.
/// `refutes` says whether it can show that some conjuncts contradict each other.
pub(super) fn merge_equal_terms(
    terms: &Terms,
    cone: &Cone,
    mut failures: u32,
    deadline: Instant,
    mut refutes: impl FnMut(&[Term]) -> Result<bool, GaveUp>,
) -> Result<Option<Vec<Term>>, GaveUp> {
    let samples = Simulation::new(terms, cone).samples(cone, deadline)?;
    let (mut images, mut classes) = (Vec::<Term>::with_capacity(cone.len()), FxHashMap::default());
    // The premises that a proof may have used must stay as they were.
    let (mut kept, mut has_merged) = (Vec::new(), false);
    for (position, entry) in cone.entries.iter().enumerate() {
        GaveUp::check(deadline)?;
        let (image, mut values) =
            (cone.rebuild(terms, position, &images), samples.iter().map(|run| &run[position]));
        let twin = match Signature::of(values.clone()) {
            Some(signature) => {
                let (first, own) =
                    classes.entry((entry.width, signature.hash)).or_insert((image, signature.clone()));
                aligned(terms, *first, own, &signature)
            }
            None if entry.op == Op::Relation(Relation::Eq) && values.all(Bits::is_ones) => Term::TRUE,
            None => image,
        };
        images.push(image);
        if twin == image
            || failures == 0
            || matches!(entry.op, Op::Not | Op::Variable)
            || terms.is_constant(image)
        {
            continue;
        }
        let others =
            cone.roots.iter().map(|&root| images.get(root).copied().unwrap_or(cone.entries[root].term));
        let (premises, query) = local_query(terms, twin, image, others);
        if refutes(&query)? {
            kept.extend(premises);
            (images[position], has_merged) = (twin, true);
        } else {
            failures -= 1;
        }
    }
    kept.extend(cone.roots.iter().map(|&root| images[root]));
    Ok(has_merged.then_some(kept))
}

/// What has the `wanted` signature, given a term whose own has the same hash.
fn aligned(terms: &Terms, term: Term, own: &Signature, wanted: &Signature) -> Term {
    if (own.is_negated, &own.offset) == (wanted.is_negated, &wanted.offset) {
        return term;
    }
    let (width, sign) = (own.offset.width(), if own.is_negated == wanted.is_negated { 1 } else { -1 });
    let mut steps = terms.linear(term);
    steps.constant = steps.constant.binary(BinaryOp::Sub, &own.offset);
    let mut sum = Linear::constant(wanted.offset.clone());
    sum.add(&Bits::signed(width, sign), &steps);
    terms.sum(sum)
}

/// The conjuncts that bear on `a` and `b` alone, and the query that says they hold and the two differ.
/// In it, the nearest terms that both are made of are free.
fn local_query(
    terms: &Terms,
    a: Term,
    b: Term,
    conjuncts: impl Iterator<Item = Term>,
) -> (Vec<Term>, Vec<Term>) {
    /// How far a premise may reach beyond the terms in question.
    const PREMISE_TERMS: usize = 8;
    let summands = |side: Term| terms.linear_as_written(side).summands.into_iter().map(|(atom, _)| atom);
    let sides: Args = match terms.op(b) {
        Op::Relation(Relation::Eq) if a == Term::TRUE => {
            terms.children(b).into_iter().flat_map(summands).collect()
        }
        _ => Args::from_slice(&[a, b]),
    };
    let (region, cuts) = region(terms, &sides);
    let is_local = |&conjunct: &Term| {
        let (mut stack, mut outside) = (Args::from_slice(&[conjunct]), 0);
        while let Some(term) = stack.pop() {
            if !region.contains(&term) && !terms.is_constant(term) {
                outside += 1;
                if outside > PREMISE_TERMS || terms.is_variable(term) {
                    return false;
                }
                stack.extend(terms.children(term));
            }
        }
        true
    };
    let premises: Vec<Term> = conjuncts.filter(is_local).collect();
    let mut freed = Substitution::default();
    cuts.into_iter().for_each(|cut| freed.insert(cut, terms.variable(terms.width_of(cut))));
    let differ = terms.ne(&a, &b);
    let query = premises.iter().chain([&differ]).map(|&conjunct| freed.apply(terms, conjunct)).collect();
    (premises, query)
}

/// The terms below the sides, down to the first operations that are below them all, and those operations.
fn region(terms: &Terms, sides: &[Term]) -> (FxHashSet<Term>, Vec<Term>) {
    let marks = || (0..sides.len()).map(|index| 1u64 << (index % 64));
    let (mut frontier, all) =
        (BTreeMap::from_iter(sides.iter().copied().zip(marks())), marks().fold(0, |all, mark| all | mark));
    let (mut region, mut cuts) = (FxHashSet::default(), Vec::new());
    while let Some((term, above)) = frontier.pop_last() {
        region.insert(term);
        let is_wiring = matches!(
            terms.op(term),
            Op::Constant | Op::Variable | Op::Not | Op::Extract(_) | Op::Concat | Op::SignExtend
        );
        if above == all && !is_wiring && !sides.contains(&term) {
            cuts.push(term);
        } else {
            terms.children(term).into_iter().for_each(|child| *frontier.entry(child).or_default() |= above);
        }
    }
    (region, cuts)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::random::{queries, scale};
    use crate::tests::{far_deadline, is_satisfiable};

    #[test]
    fn merging_keeps_the_goal_equivalent() {
        let mut merged_goals = 0;
        for seed in 0..150 * scale() {
            let terms = Terms::default();
            for (goal, _) in queries(&terms, seed) {
                let refutes = |query: &[Term]| Ok(!is_satisfiable(&terms, query));
                let merged =
                    merge_equal_terms(&terms, &Cone::new(&terms, &goal), 100, far_deadline(), refutes);
                if let Some(merged) = merged.unwrap() {
                    assert!(
                        !is_satisfiable(&terms, &[terms.xor(terms.all(goal), terms.all(merged))]),
                        "seed {seed}"
                    );
                    merged_goals += 1;
                }
            }
        }
        assert!(merged_goals > 50, "{merged_goals}");
    }
}
