//! Each operation in terms of bit-vectors alone.

mod arithmetic;
mod conversion;
mod unpacked;

use crate::{Domain, FloatOp};

impl FloatOp {
    /// What [`FloatOp::apply`] gives, computed without [`Domain::float`].
    pub fn circuit<D: Domain>(self, d: &D, operands: &[&D::Bits]) -> D::Bits {
        let (f, a) = (self.format().on(d), operands[0]);
        let number = match self {
            Self::Add(_) => f.add(a, operands[1]),
            Self::Mul(_) => f.multiply(a, operands[1]),
            Self::Div(_) => f.divide(a, operands[1]),
            Self::Rem(_) => f.remainder(a, operands[1]),
            Self::Fma(_) => f.fused(a, operands[1], operands[2]),
            Self::Sqrt(_) => f.square_root(a),
            Self::Round(_, rounding) => f.round(a, rounding),
            Self::Scale(_) => f.scale(a, operands[1]),
            Self::Convert { from, .. } => f.convert(a, from),
            Self::FromInt { signed, .. } => f.convert_integer(a, signed),
            Self::WithNan(_) => {
                return d.ite(f.is_nan(a), &d.ite(f.is_nan(operands[1]), operands[1], &f.nan()), a);
            }
            Self::ToInt { width, signed, .. } => {
                return d.ite(f.is_nan(a), &d.int(width, 0), &f.integer_part(a, width, signed));
            }
        };
        d.ite(self.gives_nan(d, operands), &f.nan(), &number)
    }

    /// Whether the result is NaN, which the operands' signs and classes decide.
    pub fn gives_nan<D: Domain>(self, d: &D, operands: &[&D::Bits]) -> D::Bool {
        let Some(format) = self.operand_format() else { return d.truth(false) };
        let (f, a) = (format.on(d), operands[0]);
        let zero_times_infinity =
            |b| d.or(d.and(f.is_zero(a), f.is_infinite(b)), d.and(f.is_infinite(a), f.is_zero(b)));
        let both_infinite = |b| d.and(f.is_infinite(a), f.is_infinite(b));
        let undefined = match (self, operands) {
            (Self::ToInt { .. }, _) => return d.truth(false),
            (Self::WithNan(_), _) => return f.is_nan(a),
            (Self::Add(_), [_, b]) => d.and(both_infinite(b), d.xor(f.sign(a), f.sign(b))),
            (Self::Mul(_), [_, b]) => zero_times_infinity(b),
            (Self::Div(_), [_, b]) => d.or(both_infinite(b), f.are_zeros(a, b)),
            (Self::Rem(_), [_, b]) => d.or(f.is_infinite(a), f.is_zero(b)),
            (Self::Fma(_), [_, b, c]) => {
                let opposed = d.xor(d.xor(f.sign(a), f.sign(b)), f.sign(c));
                let cancels = d.all([d.or(f.is_infinite(a), f.is_infinite(b)), f.is_infinite(c), opposed]);
                d.or(zero_times_infinity(b), cancels)
            }
            (Self::Sqrt(_), _) => d.and(f.sign(a), d.not(f.is_zero(a))),
            _ => d.truth(false),
        };
        d.or(d.any(operands[..self.float_operands()].iter().map(|operand| f.is_nan(operand))), undefined)
    }
}
