//! Numbers with their fields apart, and the one place where they are rounded back into a format.

use crate::{Bits, Domain, Floats, Format};

/// A finite number. The exponent is unbiased, signed, and that of the significand's top bit.
pub(super) struct Unpacked<D: Domain> {
    pub(super) negative: D::Bool,
    pub(super) exponent: D::Bits,
    pub(super) significand: D::Bits,
}

/// Whether a result can be below the normal range. Where it cannot, a shifter is saved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Underflow {
    Possible,
    Impossible,
}

/// A signed width that holds the exponent of any exact product or quotient.
pub(super) fn exponent_width(format: Format) -> u32 {
    format.exponent_bits() + 3
}

/// A constant as wide as `model`.
pub(super) fn like<D: Domain>(d: &D, model: &D::Bits, value: i32) -> D::Bits {
    d.constant(&Bits::signed(d.width(model), value.into()))
}

/// Appends `count` zeros.
pub(super) fn padded<D: Domain>(d: &D, a: &D::Bits, count: u32) -> D::Bits {
    if count == 0 { a.clone() } else { d.concat(a, &d.int(count, 0)) }
}

/// The top `width` bits, of which the lowest also tells whether any below it was set.
fn narrowed_sticky<D: Domain>(d: &D, a: &D::Bits, width: u32) -> D::Bits {
    let Some(dropped) = d.width(a).checked_sub(width) else { return padded(d, a, width - d.width(a)) };
    let sticky = d.to_bit(d.not(d.is_zero(&d.extract(a, 0, dropped + 1))));
    if width == 1 { sticky } else { d.concat(&d.extract(a, dropped + 1, width - 1), &sticky) }
}

/// Shifts right by an unsigned amount, gathering lost bits in the lowest.
pub(super) fn shifted_sticky<D: Domain>(d: &D, a: &D::Bits, amount: &D::Bits) -> D::Bits {
    let width = d.width(a);
    let by = |a: &D::Bits, step: u32| d.zext(&narrowed_sticky(d, a, width - step), width);
    let stages = (width - 1).ilog2() + 1;
    let shifted =
        (0..stages).fold(a.clone(), |a, stage| d.ite(d.bit(amount, stage), &by(&a, 1 << stage), &a));
    let near = d.is_zero(&d.extract(amount, stages, d.width(amount) - stages));
    d.ite(near, &shifted, &by(a, width - 1))
}

impl<D: Domain> Unpacked<D> {
    /// Shifts the top set bit to the top, if it is at most `limit` places below.
    pub(super) fn normalized_within(self, d: &D, limit: u32) -> Self {
        let width = d.width(&self.significand);
        let mut significand = self.significand;
        let mut count = d.int(1, 0);
        for step in (0..limit.checked_ilog2().map_or(0, |log| log + 1)).rev().map(|stage| 1 << stage) {
            let empty = d.is_zero(&d.extract(&significand, width - step, step));
            significand =
                d.ite(empty, &padded(d, &d.extract(&significand, 0, width - step), step), &significand);
            count = d.concat(&count, &d.to_bit(empty));
        }
        let exponent = d.sub(&self.exponent, &d.resize(&count, d.width(&self.exponent)));
        Self { negative: self.negative, exponent, significand }
    }

    pub(super) fn normalized(self, d: &D) -> Self {
        let limit = d.width(&self.significand) - 1;
        self.normalized_within(d, limit)
    }

    pub(super) fn either(d: &D, condition: D::Bool, then: &Self, otherwise: &Self) -> Self {
        Self {
            negative: d.ite_bool(condition, then.negative, otherwise.negative),
            exponent: d.ite(condition, &then.exponent, &otherwise.exponent),
            significand: d.ite(condition, &then.significand, &otherwise.significand),
        }
    }
}

impl<D: Domain> Floats<'_, D> {
    /// The fields of a finite number. A subnormal one is not normalized.
    pub(super) fn unpack(self, a: &D::Bits) -> Unpacked<D> {
        let d = self.domain;
        let biased = self.exponent(a);
        let subnormal = d.is_zero(&biased);
        let high = d.extract(&biased, 1, self.format.exponent_bits() - 1);
        let at_least_one = d.concat(&high, &d.to_bit(d.or(subnormal, d.bit(&biased, 0))));
        let wide = d.zext(&at_least_one, exponent_width(self.format));
        Unpacked {
            negative: self.sign(a),
            exponent: d.sub(&wide, &like(d, &wide, self.format.max_exponent())),
            significand: d.concat(&d.to_bit(d.not(subnormal)), &self.fraction(a)),
        }
    }

    /// Rounds a normalized number or a zero to nearest even. The lowest bit may be a sticky one if
    /// there are two more than the format keeps.
    pub(super) fn pack(self, number: &Unpacked<D>, underflow: Underflow) -> D::Bits {
        let (d, format) = (self.domain, self.format);
        let exponent = d.sext(&number.exponent, d.width(&number.exponent).max(exponent_width(format)));
        let nonzero = d.is_negative(&number.significand);
        let mut significand = narrowed_sticky(d, &number.significand, format.precision() + 2);
        if underflow == Underflow::Possible {
            let deficit = d.sub(&like(d, &exponent, format.min_exponent()), &exponent);
            let amount = d.ite(d.is_negative(&deficit), &like(d, &deficit, 0), &deficit);
            significand = shifted_sticky(d, &significand, &amount);
        }
        let biased = d.add(&exponent, &like(d, &exponent, format.max_exponent()));
        let biased = d.extract(&biased, 0, format.exponent_bits());
        let field = d.ite(d.is_negative(&significand), &biased, &like(d, &biased, 0));
        let truncated = d.concat(&field, &d.extract(&significand, 2, format.fraction_bits()));
        let up = d.and(d.bit(&significand, 1), d.or(d.bit(&significand, 0), d.bit(&significand, 2)));
        // A carry out of the fraction raises the exponent, as far as infinity.
        let rounded = d.add(&truncated, &d.zext(&d.to_bit(up), d.width(&truncated)));
        let overflows = d.and(nonzero, d.slt(&like(d, &exponent, format.max_exponent()), &exponent));
        d.ite(overflows, &self.infinity(number.negative), &self.assemble(number.negative, &rounded))
    }

    /// The number with the given exponent and fraction fields, side by side.
    pub(super) fn assemble(self, negative: D::Bool, fields: &D::Bits) -> D::Bits {
        let (d, format) = (self.domain, self.format);
        if format != Format::X87 {
            return d.concat(&d.to_bit(negative), fields);
        }
        let exponent = d.extract(fields, format.fraction_bits(), format.exponent_bits());
        let significand = d.concat(&d.to_bit(d.not(d.is_zero(&exponent))), &self.fraction(fields));
        d.concat(&d.to_bit(negative), &d.concat(&exponent, &significand))
    }
}
