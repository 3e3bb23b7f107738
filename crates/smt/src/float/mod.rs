//! Rewrites, lemmas and circuits for floating-point operations.

use bezoar_num::FloatOp;

use crate::{Term, Terms};

/// A simpler term equal to `op` of `operands`.
pub(crate) fn simplify(_terms: &Terms, _op: FloatOp, _operands: &[Term]) -> Option<Term> {
    None
}

/// True facts about `node`, which is `op` of `operands`. `others` are the query's other float nodes.
pub(crate) fn lemmas(
    _terms: &Terms,
    _node: Term,
    _op: FloatOp,
    _operands: &[Term],
    _others: &[Term],
) -> Vec<Term> {
    Vec::new()
}

/// The exact circuit of `op`.
pub(crate) fn lower(_terms: &Terms, op: FloatOp, _operands: &[Term]) -> Term {
    unimplemented!("the circuit of {op:?}")
}
