//! Conversions, and taking a float apart.

use bezoar_ir::Flags;
use bezoar_num::{Bits, Concrete, Domain, FloatOp, Format, Rounding, UnaryOp};

use super::Context;
use crate::{Choice, Exec, Lane, PoisonCause};

impl<D: Domain> Exec<'_, D> {
    pub(super) fn convert_float(&mut self, cx: Context, to: Format, a: &Lane<D>) -> Lane<D> {
        let op = FloatOp::Convert { from: cx.format, to };
        self.float_result(cx, to, &[a], 1, |s, numbers| s.d.float(op, &[&numbers[0]]))
    }

    pub(super) fn int_to_float(&mut self, to: Format, flags: Flags, a: &Lane<D>, signed: bool) -> Lane<D> {
        let d = self.d;
        let lane = a.with_bits(d.float(FloatOp::FromInt { to, signed }, &[&a.bits]));
        let broken = d.and(d.truth(flags.contains(Flags::NNEG)), d.is_negative(&a.bits));
        self.overflow_if(lane, broken, PoisonCause::Flag(Flags::NNEG))
    }

    pub(super) fn float_to_int(&mut self, from: Format, a: &Lane<D>, width: u32, signed: bool) -> Lane<D> {
        let fits = self.fits(from, &self.d.up_to_nan(from, &a.bits), width, signed);
        let lane = self.saturating_to_int(from, a, width, signed);
        self.poison_if(lane, self.d.not(fits), PoisonCause::DoesNotFit)
    }

    pub(super) fn saturating_to_int(&self, from: Format, a: &Lane<D>, width: u32, signed: bool) -> Lane<D> {
        a.with_bits(self.d.float(FloatOp::ToInt { from, width, signed }, &[&a.bits]))
    }

    /// `lround` and its like, which give any value for one that does not fit.
    pub(super) fn round_to_int(
        &mut self,
        cx: Context,
        rounding: Rounding,
        a: &Lane<D>,
        width: u32,
    ) -> Lane<D> {
        let (d, from) = (self.d, cx.format);
        let number = self.read_float(from, &a.bits);
        let whole = d.up_to_nan(from, &d.float(FloatOp::Round(from, rounding), &[&number]));
        let integer = d.float(FloatOp::ToInt { from, width, signed: true }, &[&whole]);
        let outside = d.not(self.fits(from, &whole, width, true));
        a.with_bits(self.choose_if(outside, Choice::Open, &integer, &[&a.bits]))
    }

    /// Whether the integer part of `number` is a value of `width` bits.
    fn fits(&self, format: Format, number: &D::Bits, width: u32, signed: bool) -> D::Bool {
        let (d, f) = (self.d, format.on(self.d));
        let size = |integer: &Bits| FloatOp::FromInt { to: format, signed: false }.apply(&[integer]);
        let above = size(&Bits::power_of_two(width + 1, width - u32::from(signed)));
        let below = |limit: &Bits| d.ult(&f.magnitude(number), &f.magnitude(&d.constant(limit)));
        let fits_if_negative = if signed {
            // One more than the least value's magnitude is a float only if the format is precise enough.
            let next = FloatOp::Add(format).apply(&[&above, &format.one()]);
            let is_finite = format.on(&Concrete).is_finite(&above);
            match width <= format.precision() {
                true => below(&next),
                false => d.or(below(&above), d.and(d.truth(is_finite), f.has_magnitude(number, &above))),
            }
        } else {
            below(&format.one())
        };
        d.and(d.not(f.is_nan(number)), d.ite_bool(f.sign(number), fits_if_negative, below(&above)))
    }

    pub(super) fn canonicalize(&mut self, cx: Context, a: &Lane<D>) -> Lane<D> {
        let (d, f) = (self.d, cx.format.on(self.d));
        let quiet = a.with_bits(d.float(FloatOp::WithNan(cx.format), &[&a.bits, &f.quieted(&a.bits)]));
        self.float_result(cx, cx.format, &[&quiet], 1, |s, numbers| {
            s.must_flush(cx.format, numbers[0].clone())
        })
    }

    /// `frexp`: a fraction from a half up to one, and the power of two that restores the number.
    pub(super) fn split_exponent(&mut self, cx: Context, a: &Lane<D>, width: u32) -> [Lane<D>; 2] {
        let (d, format, f) = (self.d, cx.format, cx.format.on(self.d));
        let number = self.read_float(format, &a.bits);
        let wide = format.exponent_bits() + 3;
        let zeros = d.resize(&d.unary(UnaryOp::LeadingZeros, &f.fraction(&number)), wide);
        let biased = d.ite(f.is_subnormal(&number), &d.neg(&zeros), &d.zext(&f.exponent(&number), wide));
        let exponent = d.sub(&biased, &d.int(wide, format.max_exponent() as u64 - 1));
        let exponent = d.ite(f.is_zero(&number), &d.int(wide, 0), &exponent);
        let fraction = self.float_result(cx, format, &[a], 1, |_, numbers| {
            d.float(FloatOp::Scale(format), &[&numbers[0], &d.neg(&exponent)])
        });
        let unspecified = d.not(f.is_finite(&number));
        let exponent =
            self.choose_if(unspecified, Choice::Open, &d.resize_signed(&exponent, width), &[&a.bits]);
        [fraction, a.with_bits(exponent)]
    }

    /// `modf`: the fraction and the integer part.
    pub(super) fn split_fraction(&mut self, cx: Context, a: &Lane<D>) -> [Lane<D>; 2] {
        let (d, format, f) = (self.d, cx.format, cx.format.on(self.d));
        let whole = |x: &D::Bits| d.float(FloatOp::Round(format, Rounding::TowardZero), &[x]);
        let fraction = self.float_result(cx, format, &[a], 1, |_, numbers| {
            let x = &numbers[0];
            let rest = d.float(FloatOp::Add(format), &[x, &f.negate(&whole(x))]);
            d.ite(f.is_infinite(x), &f.zero(f.sign(x)), &f.with_sign(&rest, f.sign(x)))
        });
        [fraction, self.float_result(cx, format, &[a], 1, |_, numbers| whole(&numbers[0]))]
    }
}
