//! Circuits that change a number's format or scale. Each is right wherever its operand is not NaN.

use super::unpacked::{Underflow, Unpacked, exponent_width, like};
use crate::{Bits, Domain, Floats, Format, Rounding};

impl<D: Domain> Floats<'_, D> {
    pub(super) fn convert(self, a: &D::Bits, from: Format) -> D::Bits {
        let (d, source) = (self.domain, from.on(self.domain));
        let can_underflow = from.least_exponent() < self.format.min_exponent();
        let underflow = if can_underflow { Underflow::Possible } else { Underflow::Impossible };
        let mut number = source.unpack(a);
        // A subnormal number that is too small to matter needs no normalizing: it becomes zero.
        if from.min_exponent() >= self.format.least_exponent() {
            number = number.normalized(d);
        }
        d.ite(source.is_infinite(a), &self.infinity(number.negative), &self.pack(&number, underflow))
    }

    pub(super) fn convert_integer(self, a: &D::Bits, signed: bool) -> D::Bits {
        let d = self.domain;
        let negative = if signed { d.is_negative(a) } else { d.truth(false) };
        let width = exponent_width(self.format).max(d.width(a).ilog2() + 3);
        let exponent = d.int(width, (d.width(a) - 1).into());
        let number = Unpacked { negative, exponent, significand: d.ite(negative, &d.neg(a), a) };
        self.pack(&number.normalized(d), Underflow::Impossible)
    }

    pub(super) fn integer_part(self, a: &D::Bits, width: u32, signed: bool) -> D::Bits {
        let d = self.domain;
        let Unpacked { negative, exponent, significand } = self.unpack(a);
        let (fraction_bits, zero) = (self.format.fraction_bits(), d.int(width, 0));
        let limit = ((width - u32::from(signed)) as i32).min(self.format.max_exponent() + 1);
        let amount = d.zext(&d.extract(&exponent, 0, (limit as u32 | 1).ilog2() + 1), fraction_bits + width);
        let shifted = d.shl(&d.zext(&significand, fraction_bits + width), &amount);
        let whole = d.ite(d.is_negative(&exponent), &zero, &d.extract(&shifted, fraction_bits, width));
        let fits = d.slt(&exponent, &like(d, &exponent, limit));
        if !signed {
            return d.ite(negative, &zero, &d.ite(fits, &whole, &d.ones(width)));
        }
        let extreme =
            d.ite(negative, &d.constant(&Bits::signed_min(width)), &d.constant(&Bits::signed_max(width)));
        d.ite(fits, &d.ite(negative, &d.neg(&whole), &whole), &extreme)
    }

    pub(super) fn scale(self, a: &D::Bits, power: &D::Bits) -> D::Bits {
        let d = self.domain;
        let mut number = self.unpack(a).normalized(d);
        // Any power that needs more bits than these takes every number out of range.
        let useful = (self.format.exponent_bits() + 2).min(d.width(power));
        let low = d.extract(power, 0, useful);
        let (least, most) = (d.constant(&Bits::signed_min(useful)), d.constant(&Bits::signed_max(useful)));
        let fits = d.eq(&d.sext(&low, d.width(power)), power);
        let clamped = d.ite(fits, &low, &d.ite(d.is_negative(power), &least, &most));
        number.exponent = d.add(&number.exponent, &d.sext(&clamped, exponent_width(self.format)));
        d.ite(self.is_infinite(a), a, &self.pack(&number, Underflow::Possible))
    }

    pub(super) fn round(self, a: &D::Bits, rounding: Rounding) -> D::Bits {
        let (d, format) = (self.domain, self.format);
        let Unpacked { negative, exponent, .. } = self.unpack(a);
        let fields = d.concat(&self.exponent(a), &self.fraction(a));
        let (width, zero) = (d.width(&fields), like(d, &fields, 0));
        let amount = d.resize(&exponent, width);
        let below_point = d.lshr(&d.zext(&d.ones(format.fraction_bits()), width), &amount);
        let below_half = d.lshr(&below_point, &like(d, &fields, 1));
        let half = format.power_of_two(-1).unwrap_or_else(|| format.one());
        let (half, magnitude) = (self.magnitude(&d.constant(&half)), self.magnitude(a));
        let outward = |when| (d.ite(when, &below_point, &zero), d.and(when, d.not(self.is_zero(a))));
        // What to add before the fraction is cut off, and whether a number below one becomes one.
        let (bias, reaches_one) = match rounding {
            Rounding::TowardZero => outward(d.truth(false)),
            Rounding::Down => outward(negative),
            Rounding::Up => outward(d.not(negative)),
            Rounding::NearestAway => (d.bit_xor(&below_point, &below_half), d.ule(&half, &magnitude)),
            Rounding::NearestEven => {
                let half_unit = d.bit_xor(&below_point, &below_half);
                let even = d.is_zero(&d.bit_and(&d.lshr(&fields, &like(d, &fields, 1)), &half_unit));
                (d.ite(even, &below_half, &half_unit), d.ult(&half, &magnitude))
            }
        };
        let large = self.assemble(negative, &d.bit_and(&d.add(&fields, &bias), &d.bit_not(&below_point)));
        let small = d.ite(reaches_one, &self.signed(&format.one(), negative), &self.zero(negative));
        d.ite(d.is_negative(&exponent), &small, &large)
    }
}
