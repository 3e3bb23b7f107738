//! The layouts of the formats, and their notable values.

use strum::VariantArray;

use crate::{BinaryOp, Bits};

/// A binary floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, VariantArray)]
pub enum Format {
    /// Eight bits, small enough to test exhaustively.
    Tiny,
    Half,
    BFloat,
    Single,
    Double,
    /// Stores its leading significand bit. A pattern in which that bit is wrong counts as a NaN.
    X87,
    Quad,
}

/// Layout.
impl Format {
    #[inline]
    pub fn width(self) -> u32 {
        match self {
            Self::Tiny => 8,
            Self::Half | Self::BFloat => 16,
            Self::Single => 32,
            Self::Double => 64,
            Self::X87 => 80,
            Self::Quad => 128,
        }
    }

    #[inline]
    pub fn exponent_bits(self) -> u32 {
        match self {
            Self::Tiny => 4,
            Self::Half => 5,
            Self::BFloat | Self::Single => 8,
            Self::Double => 11,
            Self::X87 | Self::Quad => 15,
        }
    }

    /// The position of the lowest exponent bit.
    #[inline]
    pub fn exponent_start(self) -> u32 {
        self.width() - 1 - self.exponent_bits()
    }

    /// The significand bits below the leading one.
    #[inline]
    pub fn fraction_bits(self) -> u32 {
        self.exponent_start() - u32::from(self == Self::X87)
    }

    #[inline]
    pub fn precision(self) -> u32 {
        self.fraction_bits() + 1
    }

    /// The exponent of the largest finite number, which is also the bias.
    #[inline]
    pub fn max_exponent(self) -> i32 {
        (1 << (self.exponent_bits() - 1)) - 1
    }

    /// The exponent of the smallest normal number.
    #[inline]
    pub fn min_exponent(self) -> i32 {
        1 - self.max_exponent()
    }

    /// The exponent of the smallest subnormal number.
    #[inline]
    pub fn least_exponent(self) -> i32 {
        self.min_exponent() - self.fraction_bits() as i32
    }

    /// Whether every number of `other` is one of this format.
    pub fn contains(self, other: Self) -> bool {
        self.precision() >= other.precision() && self.exponent_bits() >= other.exponent_bits()
    }
}

/// Values. All are positive.
impl Format {
    #[inline]
    fn pattern(self, biased_exponent: i32, fraction: u128) -> Bits {
        let leading = u128::from(self == Self::X87 && biased_exponent != 0) << self.fraction_bits();
        Bits::new(self.width(), (biased_exponent as u128) << self.exponent_start() | leading | fraction)
    }

    #[inline]
    pub fn infinity(self) -> Bits {
        self.pattern(2 * self.max_exponent() + 1, 0)
    }

    /// The quiet NaN without a payload.
    #[inline]
    pub fn nan(self) -> Bits {
        self.pattern(2 * self.max_exponent() + 1, 1 << (self.fraction_bits() - 1))
    }

    pub fn one(self) -> Bits {
        self.pattern(self.max_exponent(), 0)
    }

    pub fn largest(self) -> Bits {
        self.pattern(2 * self.max_exponent(), (1 << self.fraction_bits()) - 1)
    }

    #[inline]
    pub fn smallest_normal(self) -> Bits {
        self.pattern(1, 0)
    }

    /// Two to the `exponent`, if the format has that number.
    pub fn power_of_two(self, exponent: i32) -> Option<Bits> {
        match exponent {
            _ if exponent > self.max_exponent() || exponent < self.least_exponent() => None,
            _ if exponent < self.min_exponent() => {
                Some(self.pattern(0, 1 << (exponent - self.least_exponent())))
            }
            _ => Some(self.pattern(exponent + self.max_exponent(), 0)),
        }
    }

    /// Values at which arithmetic changes its behaviour, with both signs.
    pub fn edge_values(self) -> Vec<Bits> {
        let (bias, full) = (self.max_exponent(), (1 << self.fraction_bits()) - 1);
        let half = 1 << (self.fraction_bits() - 1);
        let whole = bias + self.fraction_bits() as i32;
        let numbers = [(0, 0), (bias, 0), (2 * bias + 1, 0), (2 * bias + 1, half), (2 * bias, full), (0, 1)];
        let rarer = [(bias + 1, half), (bias - 1, 0), (bias, 1), (bias - 1, full), (1, 0), (0, full)];
        let rarest = [(bias + 1, 0), (bias, half), (whole, 1), (whole + 1, 0), (2 * bias + 1, 1)];
        let sign = Bits::signed_min(self.width());
        (numbers.into_iter().chain(rarer).chain(rarest))
            .map(|(exponent, fraction)| self.pattern(exponent, fraction))
            .flat_map(|value| [value.clone(), value.binary(BinaryOp::Or, &sign)])
            .collect()
    }

    /// The magnitude of a finite number, as an integer and the power of two that multiplies it.
    pub fn decompose(self, value: &Bits) -> (u128, i32) {
        let field = |low, width| value.extract(low, width).to_u128().unwrap_or_default();
        let biased = field(self.exponent_start(), self.exponent_bits()) as i32;
        let significand = u128::from(biased != 0) << self.fraction_bits() | field(0, self.fraction_bits());
        (significand, self.least_exponent() + biased.max(1) - 1)
    }
}
