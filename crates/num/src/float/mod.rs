//! Floating-point formats, and the operations on their bit patterns.

use strum::VariantArray;

use crate::Bits;

/// A binary floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, VariantArray)]
pub enum Format {
    /// Eight bits, small enough to test exhaustively.
    Tiny,
    Half,
    BFloat,
    Single,
    Double,
    X87,
    Quad,
}

impl Format {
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
}

/// A direction of rounding to an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, VariantArray)]
pub enum Rounding {
    NearestEven,
    NearestAway,
    Down,
    Up,
    TowardZero,
}

/// An IEEE 754 operation on bit patterns. It rounds to nearest even, and every NaN that it gives is
/// the positive quiet one without a payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FloatOp {
    Add(Format),
    Mul(Format),
    Div(Format),
    /// The remainder of truncating division, as C's `fmod`.
    Rem(Format),
    Fma(Format),
    Sqrt(Format),
    Round(Format, Rounding),
    /// The first operand times two to the second, a signed integer.
    Scale(Format),
    Convert {
        from: Format,
        to: Format,
    },
    FromInt {
        to: Format,
        signed: bool,
    },
    /// Rounds toward zero and saturates. NaN gives zero.
    ToInt {
        from: Format,
        width: u32,
        signed: bool,
    },
}

impl FloatOp {
    pub fn result_width(self) -> u32 {
        match self {
            Self::Add(to)
            | Self::Mul(to)
            | Self::Div(to)
            | Self::Rem(to)
            | Self::Fma(to)
            | Self::Sqrt(to)
            | Self::Round(to, _)
            | Self::Scale(to)
            | Self::Convert { to, .. }
            | Self::FromInt { to, .. } => to.width(),
            Self::ToInt { width, .. } => width,
        }
    }

    pub fn apply(self, operands: &[&Bits]) -> Bits {
        unimplemented!("{self:?} of {operands:?}")
    }
}
