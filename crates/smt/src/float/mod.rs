//! Rewrites, lemmas and circuits for floating-point operations.

mod convert;
mod lemmas;
mod nan;
mod relations;
mod simplify;
mod special;
#[cfg(test)]
mod tests;

use bezoar_num::FloatOp;
use smallvec::SmallVec;

pub(crate) use nan::up_to_nan;
pub(crate) use simplify::simplify;

use crate::{Term, Terms};

/// Each node is related to at most this many older ones, which keeps the lemmas linear in number.
const MAX_RELATED: usize = 6;

/// True facts about `node`, which is `op` of `operands`. `others` are the query's other float nodes.
pub(crate) fn lemmas(
    terms: &Terms,
    node: Term,
    op: FloatOp,
    operands: &[Term],
    others: &[Term],
) -> Vec<Term> {
    let mut facts = lemmas::of(terms, op, operands, &node);
    let related = others.iter().filter(|&&other| other < node).filter_map(|&other| {
        let (other_op, other_operands) = terms.as_float(other)?;
        relations::between(terms, (op, operands, node), (other_op, &other_operands, other))
    });
    facts.extend(related.take(MAX_RELATED));
    facts
}

/// The exact circuit of `op`.
pub(crate) fn lower(terms: &Terms, op: FloatOp, operands: &[Term]) -> Term {
    op.circuit(terms, &by_reference(operands))
}

fn by_reference(operands: &[Term]) -> SmallVec<[&Term; 3]> {
    operands.iter().collect()
}
