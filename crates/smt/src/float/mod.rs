//! Rewrites, lemmas and circuits for floating-point operations.

mod convert;
mod lemmas;
mod nan;
mod relations;
mod simplify;
mod special;
#[cfg(test)]
mod tests;

use bezoar_num::{BinaryOp, Bits, Domain, FloatOp, Format};
use fastrand::Rng;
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

/// Whether the result's sign bit is clear, given which operands' is.
pub(crate) fn is_positive(op: FloatOp, operand_is: impl Fn(usize) -> bool) -> bool {
    match op {
        FloatOp::FromInt { signed, .. } => !signed,
        FloatOp::ToInt { .. } => false,
        _ => (0..op.float_operands()).all(operand_is),
    }
}

/// Roughly how many gates the circuit of `op` has for each of `width` bits.
pub(crate) fn rows(op: FloatOp, width: usize) -> usize {
    match op {
        FloatOp::WithNan(_) => 4,
        FloatOp::Convert { .. } | FloatOp::Round(..) | FloatOp::FromInt { .. } | FloatOp::ToInt { .. } => 12,
        FloatOp::Add(_) | FloatOp::Scale(_) => 40,
        FloatOp::Mul(_) | FloatOp::Div(_) | FloatOp::Sqrt(_) | FloatOp::Fma(_) => 4 * width,
        FloatOp::Rem(_) => 50 * width,
    }
}

/// A guess at the value of operand `index` that makes `op` give `wanted`. It is right for a NaN.
pub(crate) fn invert(
    terms: &Terms,
    op: FloatOp,
    operands: &[Term],
    index: usize,
    wanted: Term,
) -> Option<Term> {
    let inverse = match op {
        FloatOp::Convert { from, to } => FloatOp::Convert { from: to, to: from },
        FloatOp::ToInt { from, signed, .. } => FloatOp::FromInt { to: from, signed },
        FloatOp::FromInt { to, signed } => {
            FloatOp::ToInt { from: to, width: terms.width_of(operands[0]), signed }
        }
        _ => return (index < op.float_operands()).then_some(wanted),
    };
    Some(terms.float(inverse, &[&wanted]))
}

/// A float that is likely to tell computations apart: a special one, a small integer, one that makes
/// ties, or a simple fraction.
pub(crate) fn edge_value(format: Format, rng: &mut Rng) -> Bits {
    let integer =
        |value: i128| FloatOp::FromInt { to: format, signed: true }.apply(&[&Bits::signed(32, value)]);
    match rng.u8(..6) {
        0 | 1 => rng.choice(format.edge_values()).unwrap_or_else(|| format.one()),
        2 => integer(rng.i128(-4..=8)),
        3 => {
            let precision = format.precision() as i32;
            let exponent = if rng.bool() { 0 } else { -rng.i32(precision - 2..=precision + 2) };
            let power = format.power_of_two(exponent).unwrap_or_else(|| format.one());
            let bit = |_| Bits::power_of_two(format.width(), rng.u32(..format.fraction_bits()));
            (0..2).map(bit).fold(power, |value, bit| value.binary(BinaryOp::Or, &bit))
        }
        _ => FloatOp::Div(format).apply(&[&integer(rng.i128(-200..200)), &integer(rng.i128(1..100))]),
    }
}

fn by_reference(operands: &[Term]) -> SmallVec<[&Term; 3]> {
    operands.iter().collect()
}
