//! Which differences between rewritable computations are beyond what any flag allows.

use bezoar_ir::Flags;
use bezoar_num::{Concrete, Domain, FloatOp};
use bezoar_sem::{Arithmetic, Operation};
use bezoar_smt::{Term, Terms};
use rustc_hash::FxHashSet;

use super::REWRITING;
use super::graph::Node;
use super::licence::{Ruling, identity};
use super::matching::Matching;
use super::reading::read;
use crate::{Both, Side};

/// Whether any difference between the runs refutes the pair. That is so where the algebra has the
/// whole picture. Elsewhere it may have missed an identity.
pub(super) fn is_decisive(matching: &Matching, results: &Both<Vec<Term>>) -> bool {
    let has = |ruling| matching.rulings.values().any(|&found| found == ruling);
    let is_unchanged = matching.matches.is_empty() && matching.rulings.is_empty();
    is_unchanged || !has(Ruling::Doubtful) && (has(Ruling::Forbidden) || is_plain_algebra(matching, results))
}

/// Whether floats behave as reals do in this operation, so that no identity explains a difference.
/// An infinity that the target takes in, or a NaN, is its own fault.
pub(crate) fn is_real(terms: &Terms, side: Side, arithmetic: &Arithmetic<Terms>, result: Term) -> Term {
    let Arithmetic { operation, format, flags, operands } = *arithmetic;
    let operands = operands.iter().map(|lane| lane.bits).collect();
    let node = Node { operation, format, flags, result, operands };
    let numbers: Vec<Term> = node.floats().iter().map(|operand| terms.up_to_nan(format, operand)).collect();
    let finite = terms.all(numbers.iter().map(|number| format.on(terms).is_finite(number)));
    // The result may then be any value as it is, so no rewrite has one to add.
    let infinite = terms.any(numbers.iter().map(|number| format.on(terms).is_infinite(number)));
    let breaks_ninf = terms.and(terms.truth(flags.contains(Flags::NINF)), infinite);
    let number = terms.up_to_nan(format, &result);
    let exact = || is_exact(terms, &node, &numbers, number);
    match side {
        _ if node.is_sign() || !node.is_algebraic() => terms.truth(true),
        Side::Source if !flags.intersects(REWRITING) => terms.truth(true),
        Side::Source => terms.or(breaks_ninf, terms.and(finite, exact())),
        Side::Target => {
            terms.implies(terms.and(finite, terms.not(format.on(terms).is_nan(&number))), exact())
        }
    }
}

/// Whether all that changed is in results that are rational functions of the inputs.
fn is_plain_algebra(matching: &Matching, results: &Both<Vec<Term>>) -> bool {
    let (graph, terms) = (&matching.graph, matching.graph.terms);
    let mut unexplained: FxHashSet<Term> = matching.rulings.keys().copied().collect();
    for (&source, &target) in results.source.iter().zip(&results.target) {
        let Some(format) = graph.nodes.get(&source).map(|node| node.format) else { continue };
        let [source, target] =
            [source, target].map(|root| graph.region(format, root, |_, node| !node.is_function()));
        let keys = source.leaves.iter().chain(&target.leaves).map(|&leaf| graph.key(format, leaf));
        let (mut overflows, mut are_inputs) = (false, true);
        for key in keys {
            overflows |= terms.known(&key).is_some_and(|value| !format.on(&Concrete).is_finite(&value));
            are_inputs &= terms.known(&key).is_some() || terms.is_variable(key);
        }
        let is_read = read(&source, 0).is_some() && (overflows || read(&target, 0).is_some());
        if are_inputs && is_read && identity(&source, &target, source.constants().saturating_sub(1)).is_none()
        {
            unexplained.retain(|&changed| source.nodes().all(|(mark, _)| mark != changed));
        }
    }
    matching.matches.is_empty() && unexplained.is_empty()
}

/// Whether `result` is finite and was not rounded. A library function is exact where it is specified,
/// which the rules see to.
fn is_exact(terms: &Terms, node: &Node, operands: &[Term], result: Term) -> Term {
    let (format, f) = (node.format, node.format.on(terms));
    let sums_to = |a: Term, b: Term, sum: Term| {
        let leaves =
            |part, rest| f.equal(&terms.float(FloatOp::Add(format), &[&sum, &f.negate(&part)]), &rest);
        terms.and(leaves(a, b), leaves(b, a))
    };
    let multiplies_to = |a: Term, b: Term, product: Term| {
        let error = terms.float(FloatOp::Fma(format), &[&a, &b, &f.negate(&product)]);
        // The error of a tiny product is too small to show.
        let margin =
            format.power_of_two(format.min_exponent() + format.precision() as i32).unwrap_or(format.one());
        let is_large = terms.ule(&f.magnitude(&terms.constant(&margin)), &f.magnitude(&product));
        terms.and(f.is_zero(&error), terms.any([is_large, f.is_zero(&a), f.is_zero(&b)]))
    };
    let exact = match (node.operation, operands) {
        (Operation::Add, &[a, b]) => sums_to(a, b, result),
        (Operation::Sub, &[a, b]) => sums_to(a, f.negate(&b), result),
        (Operation::Mul, &[a, b]) => multiplies_to(a, b, result),
        (Operation::Div, &[a, b]) => multiplies_to(result, b, a),
        (Operation::Sqrt, &[a]) => multiplies_to(result, result, a),
        (_, &[a, b, c]) => {
            let product = terms.float(FloatOp::Mul(format), &[&a, &b]);
            terms.and(multiplies_to(a, b, product), sums_to(product, c, result))
        }
        // Squares and reciprocals are specified, but round.
        (Operation::Library(_), [a, ..]) => terms.or(f.is_zero(a), terms.is_zero(&f.fraction(a))),
        _ => terms.truth(true),
    };
    terms.and(f.is_finite(&result), exact)
}
