//! What can be read off a bit pattern without arithmetic: sign, class and order.

use strum::VariantArray;

use crate::{Bits, Domain, Format};

/// The classes of `llvm.is.fpclass`, in the order of its mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Class {
    SignalingNan,
    QuietNan,
    NegativeInfinity,
    NegativeNormal,
    NegativeSubnormal,
    NegativeZero,
    PositiveZero,
    PositiveSubnormal,
    PositiveNormal,
    PositiveInfinity,
}

/// Reads the bit patterns of a domain as numbers of one format.
pub struct Floats<'d, D> {
    pub domain: &'d D,
    pub format: Format,
}

impl<D> Clone for Floats<'_, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D> Copy for Floats<'_, D> {}

impl Format {
    pub fn on<D: Domain>(self, domain: &D) -> Floats<'_, D> {
        Floats { domain, format: self }
    }
}

/// Signs.
impl<D: Domain> Floats<'_, D> {
    pub fn sign(self, a: &D::Bits) -> D::Bool {
        self.domain.is_negative(a)
    }

    /// All bits but the sign.
    pub fn magnitude(self, a: &D::Bits) -> D::Bits {
        self.domain.extract(a, 0, self.format.width() - 1)
    }

    pub fn with_sign(self, a: &D::Bits, negative: D::Bool) -> D::Bits {
        self.domain.concat(&self.domain.to_bit(negative), &self.magnitude(a))
    }

    pub fn negate(self, a: &D::Bits) -> D::Bits {
        self.with_sign(a, self.domain.not(self.sign(a)))
    }

    pub fn abs(self, a: &D::Bits) -> D::Bits {
        self.with_sign(a, self.domain.truth(false))
    }

    pub fn signed(self, value: &Bits, negative: D::Bool) -> D::Bits {
        self.domain.concat(&self.domain.to_bit(negative), &self.magnitude_of(value))
    }

    pub fn zero(self, negative: D::Bool) -> D::Bits {
        self.signed(&Bits::zero(self.format.width()), negative)
    }

    pub fn infinity(self, negative: D::Bool) -> D::Bits {
        self.signed(&self.format.infinity(), negative)
    }

    pub fn nan(self) -> D::Bits {
        self.domain.constant(&self.format.nan())
    }

    fn magnitude_of(self, value: &Bits) -> D::Bits {
        self.domain.constant(&value.extract(0, self.format.width() - 1))
    }
}

/// Classes.
impl<D: Domain> Floats<'_, D> {
    /// The biased exponent.
    pub fn exponent(self, a: &D::Bits) -> D::Bits {
        self.domain.extract(a, self.format.exponent_start(), self.format.exponent_bits())
    }

    pub fn fraction(self, a: &D::Bits) -> D::Bits {
        self.domain.extract(a, 0, self.format.fraction_bits())
    }

    pub fn is_nan(self, a: &D::Bits) -> D::Bool {
        let d = self.domain;
        let above_infinity = d.ult(&self.magnitude_of(&self.format.infinity()), &self.magnitude(a));
        if self.format != Format::X87 {
            return above_infinity;
        }
        let leading = d.bit(a, self.format.fraction_bits());
        d.or(above_infinity, d.xor(leading, d.not(d.is_zero(&self.exponent(a)))))
    }

    pub fn is_quiet_nan(self, a: &D::Bits) -> D::Bool {
        self.domain.ule(&self.magnitude_of(&self.format.nan()), &self.magnitude(a))
    }

    pub fn is_signaling_nan(self, a: &D::Bits) -> D::Bool {
        self.domain.and(self.is_nan(a), self.domain.not(self.is_quiet_nan(a)))
    }

    pub fn has_magnitude(self, a: &D::Bits, value: &Bits) -> D::Bool {
        self.domain.eq(&self.magnitude(a), &self.magnitude_of(value))
    }

    pub fn is_infinite(self, a: &D::Bits) -> D::Bool {
        self.has_magnitude(a, &self.format.infinity())
    }

    pub fn is_zero(self, a: &D::Bits) -> D::Bool {
        self.domain.is_zero(&self.magnitude(a))
    }

    pub fn is_finite(self, a: &D::Bits) -> D::Bool {
        self.domain.not(self.domain.or(self.is_nan(a), self.is_infinite(a)))
    }

    pub fn is_subnormal(self, a: &D::Bits) -> D::Bool {
        let d = self.domain;
        let limit = Bits::power_of_two(self.format.width(), self.format.fraction_bits());
        d.and(d.ult(&self.magnitude(a), &self.magnitude_of(&limit)), d.not(self.is_zero(a)))
    }

    pub fn is_normal(self, a: &D::Bits) -> D::Bool {
        let d = self.domain;
        d.and(self.is_finite(a), d.not(d.or(self.is_zero(a), self.is_subnormal(a))))
    }

    /// Whether the class of `a` is in `mask`, which has one bit for each [`Class`].
    pub fn is_in_classes(self, a: &D::Bits, mask: u32) -> D::Bool {
        type Test<'d, D> = fn(Floats<'d, D>, &<D as Domain>::Bits) -> <D as Domain>::Bool;
        let d = self.domain;
        let has = |class: Class| mask >> class as u32 & 1 == 1;
        let nan = match (has(Class::SignalingNan), has(Class::QuietNan)) {
            (true, true) => self.is_nan(a),
            (true, false) => self.is_signaling_nan(a),
            (false, true) => self.is_quiet_nan(a),
            (false, false) => d.truth(false),
        };
        let numbers: [(Class, Class, Test<'_, D>); 4] = [
            (Class::NegativeInfinity, Class::PositiveInfinity, Self::is_infinite),
            (Class::NegativeNormal, Class::PositiveNormal, Self::is_normal),
            (Class::NegativeSubnormal, Class::PositiveSubnormal, Self::is_subnormal),
            (Class::NegativeZero, Class::PositiveZero, Self::is_zero),
        ];
        numbers.into_iter().fold(nan, |found, (negative, positive, test)| {
            match (has(negative), has(positive)) {
                (true, true) => d.or(found, test(self, a)),
                (true, false) => d.or(found, d.and(test(self, a), self.sign(a))),
                (false, true) => d.or(found, d.and(test(self, a), d.not(self.sign(a)))),
                (false, false) => found,
            }
        })
    }

    /// The NaN `a` of another format, with its quiet bit and payload at the top of this one's fraction.
    pub fn nan_from(self, from: Format, a: &D::Bits) -> D::Bits {
        let (d, to) = (self.domain, self.format);
        if from == to {
            return a.clone();
        }
        let (old, new) = (from.fraction_bits(), to.fraction_bits());
        let fraction = match old.checked_sub(new) {
            Some(dropped) => d.extract(a, dropped, new),
            None => d.concat(&from.on(d).fraction(a), &d.int(new - old, 0)),
        };
        let exponent = d.constant(&to.infinity().extract(new, to.width() - 1 - new));
        d.concat(&d.to_bit(d.is_negative(a)), &d.concat(&exponent, &fraction))
    }

    /// Makes a NaN quiet, and keeps its sign and payload.
    pub fn quieted(self, a: &D::Bits) -> D::Bits {
        self.domain.bit_or(a, &self.nan())
    }
}

/// Order.
impl<D: Domain> Floats<'_, D> {
    pub fn is_unordered(self, a: &D::Bits, b: &D::Bits) -> D::Bool {
        self.domain.or(self.is_nan(a), self.is_nan(b))
    }

    /// Whether `a` comes before `b` when -0 is below +0. It means nothing for a NaN.
    pub fn precedes(self, a: &D::Bits, b: &D::Bits) -> D::Bool {
        let d = self.domain;
        let (x, y) = (self.magnitude(a), self.magnitude(b));
        let (a_negative, b_positive) = (self.sign(a), d.not(self.sign(b)));
        d.ite_bool(a_negative, d.or(b_positive, d.ult(&y, &x)), d.and(b_positive, d.ult(&x, &y)))
    }

    pub fn are_zeros(self, a: &D::Bits, b: &D::Bits) -> D::Bool {
        self.domain.and(self.is_zero(a), self.is_zero(b))
    }

    /// Ordered and less.
    pub fn less(self, a: &D::Bits, b: &D::Bits) -> D::Bool {
        let d = self.domain;
        d.and(d.not(d.or(self.is_unordered(a, b), self.are_zeros(a, b))), self.precedes(a, b))
    }

    /// Ordered and equal.
    pub fn equal(self, a: &D::Bits, b: &D::Bits) -> D::Bool {
        let d = self.domain;
        d.and(d.not(self.is_unordered(a, b)), d.or(d.eq(a, b), self.are_zeros(a, b)))
    }
}
