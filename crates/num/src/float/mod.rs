//! Floating-point formats, and the operations on their bit patterns.

mod apply;
mod circuit;
mod format;
mod layout;

use strum::VariantArray;

pub use format::Format;
pub use layout::{Class, Floats};

/// A direction of rounding to an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, VariantArray)]
pub enum Rounding {
    NearestEven,
    NearestAway,
    Down,
    Up,
    TowardZero,
}

/// An IEEE 754 operation on bit patterns. It rounds to nearest even, and every NaN that arithmetic
/// gives is the positive quiet one without a payload.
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
    /// The first operand, but if that is NaN it takes the bits of the second, provided they are a
    /// NaN's. It marks where a NaN gets its bits, so that later arithmetic can look past them.
    WithNan(Format),
}

impl FloatOp {
    /// The format of the result or, where that is an integer, of the operand.
    pub fn format(self) -> Format {
        match self {
            Self::Add(format)
            | Self::Mul(format)
            | Self::Div(format)
            | Self::Rem(format)
            | Self::Fma(format)
            | Self::Sqrt(format)
            | Self::Round(format, _)
            | Self::Scale(format)
            | Self::WithNan(format)
            | Self::Convert { to: format, .. }
            | Self::FromInt { to: format, .. }
            | Self::ToInt { from: format, .. } => format,
        }
    }

    pub fn result_width(self) -> u32 {
        match self {
            Self::ToInt { width, .. } => width,
            _ => self.format().width(),
        }
    }

    /// The format of the operands that are floats.
    pub fn operand_format(self) -> Option<Format> {
        match self {
            Self::FromInt { .. } => None,
            Self::Convert { from, .. } => Some(from),
            _ => Some(self.format()),
        }
    }

    /// How many operands are floats. They come first.
    pub fn float_operands(self) -> usize {
        match self {
            Self::FromInt { .. } => 0,
            Self::Add(_) | Self::Mul(_) | Self::Div(_) | Self::Rem(_) | Self::WithNan(_) => 2,
            Self::Fma(_) => 3,
            _ => 1,
        }
    }
}
