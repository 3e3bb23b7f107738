//! Circuits for the arithmetic operations. Each is right wherever its result is not NaN.

use super::unpacked::{Underflow, Unpacked, like, padded, shifted_sticky};
use crate::{BinaryOp, Domain, Floats};

impl<D: Domain> Floats<'_, D> {
    pub(super) fn add(self, a: &D::Bits, b: &D::Bits) -> D::Bits {
        let d = self.domain;
        let swap = d.ult(&self.magnitude(a), &self.magnitude(b));
        let (large, small) = (d.ite(swap, b, a), d.ite(swap, a, b));
        d.ite(self.is_infinite(&large), &large, &self.sum(&self.unpack(&large), &self.unpack(&small)))
    }

    /// The rounded sum of two numbers, of which the first is no smaller in magnitude.
    fn sum(self, large: &Unpacked<D>, small: &Unpacked<D>) -> D::Bits {
        let d = self.domain;
        let width = d.width(&large.significand) + 4;
        let distance = d.sub(&large.exponent, &small.exponent);
        let aligned = d.zext(&shifted_sticky(d, &padded(d, &small.significand, 3), &distance), width);
        let subtracts = d.to_bit(d.xor(large.negative, small.negative));
        let addend = d.add(&d.bit_xor(&aligned, &d.sext(&subtracts, width)), &d.zext(&subtracts, width));
        let significand = d.add(&d.zext(&padded(d, &large.significand, 3), width), &addend);
        let total = Unpacked {
            negative: d.and(large.negative, d.or(small.negative, d.not(d.is_zero(&significand)))),
            exponent: d.add(&large.exponent, &like(d, &distance, 1)),
            significand,
        };
        self.pack(&total.normalized(d), Underflow::Possible)
    }

    /// The exact product, normalized.
    fn product(self, a: &D::Bits, b: &D::Bits) -> Unpacked<D> {
        let d = self.domain;
        let (a, b, width) = (self.unpack(a), self.unpack(b), 2 * self.format.precision());
        let product = Unpacked {
            negative: d.xor(a.negative, b.negative),
            exponent: d.add(&d.add(&a.exponent, &b.exponent), &like(d, &a.exponent, 1)),
            significand: d.mul(&d.zext(&a.significand, width), &d.zext(&b.significand, width)),
        };
        product.normalized(d)
    }

    pub(super) fn multiply(self, a: &D::Bits, b: &D::Bits) -> D::Bits {
        let d = self.domain;
        let product = self.product(a, b);
        let infinite = d.or(self.is_infinite(a), self.is_infinite(b));
        d.ite(infinite, &self.infinity(product.negative), &self.pack(&product, Underflow::Possible))
    }

    pub(super) fn fused(self, a: &D::Bits, b: &D::Bits, c: &D::Bits) -> D::Bits {
        let d = self.domain;
        let product = self.product(a, b);
        let mut addend = self.unpack(c).normalized(d);
        addend.significand = padded(d, &addend.significand, self.format.precision());
        let key = |number: &Unpacked<D>| d.concat(&number.exponent, &number.significand);
        let product_is_zero = d.not(d.is_negative(&product.significand));
        let swap = d.and(d.not(self.is_zero(c)), d.or(product_is_zero, d.slt(&key(&product), &key(&addend))));
        let large = Unpacked::either(d, swap, &addend, &product);
        let finite = self.sum(&large, &Unpacked::either(d, swap, &product, &addend));
        let infinite = d.or(self.is_infinite(a), self.is_infinite(b));
        d.ite(infinite, &self.infinity(product.negative), &d.ite(self.is_infinite(c), c, &finite))
    }

    pub(super) fn divide(self, a: &D::Bits, b: &D::Bits) -> D::Bits {
        let d = self.domain;
        let (top, bottom) = (self.unpack(a).normalized(d), self.unpack(b).normalized(d));
        let precision = self.format.precision();
        let mut rest = d.zext(&top.significand, precision + 1);
        let mut digits = Vec::new();
        for _ in 0..precision + 2 {
            let (fits, left) = try_subtract(d, &rest, &bottom.significand);
            rest = padded(d, &d.extract(&left, 0, precision), 1);
            digits.push(fits);
        }
        let negative = d.xor(top.negative, bottom.negative);
        let quotient = Unpacked {
            negative,
            exponent: d.sub(&top.exponent, &bottom.exponent),
            significand: with_sticky(d, &digits, &rest),
        };
        let finite = self.pack(&quotient.normalized_within(d, 1), Underflow::Possible);
        let infinite = d.or(self.is_infinite(a), self.is_zero(b));
        d.ite(infinite, &self.infinity(negative), &d.ite(self.is_infinite(b), &self.zero(negative), &finite))
    }

    /// Exponents can be thousands apart, so the power of two between them is reduced by squaring.
    pub(super) fn remainder(self, a: &D::Bits, b: &D::Bits) -> D::Bits {
        let d = self.domain;
        let (top, bottom, precision) = (self.unpack(a), self.unpack(b), self.format.precision());
        let wide = |value: &D::Bits| d.zext(value, 2 * precision + 1);
        let reduce = |value: &D::Bits| {
            d.extract(&d.binary(BinaryOp::URem, value, &wide(&bottom.significand)), 0, precision)
        };
        let distance = d.sub(&top.exponent, &bottom.exponent);
        let power = (0..self.format.exponent_bits()).rev().fold(d.int(precision, 1), |power, index| {
            let square = d.mul(&wide(&power), &wide(&power));
            let doubled = padded(d, &d.extract(&square, 0, 2 * precision), 1);
            reduce(&d.ite(d.bit(&distance, index), &doubled, &square))
        });
        let significand = reduce(&d.mul(&wide(&top.significand), &wide(&power)));
        let rest = Unpacked { negative: top.negative, exponent: bottom.exponent.clone(), significand };
        let smaller = d.ult(&self.magnitude(a), &self.magnitude(b));
        d.ite(smaller, a, &self.pack(&rest.normalized(d), Underflow::Possible))
    }

    pub(super) fn square_root(self, a: &D::Bits) -> D::Bits {
        let d = self.domain;
        let (number, precision) = (self.unpack(a).normalized(d), self.format.precision());
        // An odd exponent gives its spare factor of two to the radicand.
        let doubled = padded(d, &number.significand, 1);
        let radicand =
            d.ite(d.bit(&number.exponent, 0), &doubled, &d.zext(&number.significand, precision + 1));
        let radicand = padded(d, &radicand, precision + 1);
        let (mut rest, mut root) = (d.int(1, 0), d.int(1, 0));
        let mut digits = Vec::new();
        for (done, pair) in (0..precision + 1).rev().enumerate() {
            let lowered = d.concat(&rest, &d.extract(&radicand, 2 * pair, 2));
            let (fits, left) = try_subtract(d, &lowered, &d.concat(&root, &d.int(2, 1)));
            rest = d.extract(&left, 0, done as u32 + 2);
            root = d.concat(&root, &d.to_bit(fits));
            digits.push(fits);
        }
        let root = Unpacked {
            negative: d.truth(false),
            exponent: d.ashr(&number.exponent, &like(d, &number.exponent, 1)),
            significand: with_sticky(d, &digits, &rest),
        };
        d.ite(d.or(self.is_zero(a), self.is_infinite(a)), a, &self.pack(&root, Underflow::Impossible))
    }
}

/// One step of long division: whether `b` fits in `a`, and what is then left.
fn try_subtract<D: Domain>(d: &D, a: &D::Bits, b: &D::Bits) -> (D::Bool, D::Bits) {
    let width = d.width(a);
    let difference = d.sub(&d.zext(a, width + 1), &d.zext(b, width + 1));
    let fits = d.not(d.is_negative(&difference));
    (fits, d.ite(fits, &d.extract(&difference, 0, width), a))
}

/// The digits, highest first, and then a bit for whether anything is left over.
fn with_sticky<D: Domain>(d: &D, digits: &[D::Bool], rest: &D::Bits) -> D::Bits {
    let sticky = d.to_bit(d.not(d.is_zero(rest)));
    digits.iter().rev().fold(sticky, |low, &digit| d.concat(&d.to_bit(digit), &low))
}
