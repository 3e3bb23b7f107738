//! The operations on plain numbers: in hardware where it has the format, otherwise in software.

use rustc_apfloat::ieee::{self, IeeeFloat, Semantics};
use rustc_apfloat::{Float, FloatConvert, Round};

use crate::{Bits, Concrete, FloatOp, Format, Rounding, UnaryOp};

struct TinySemantics;

impl Semantics for TinySemantics {
    const BITS: usize = 8;
    const EXP_BITS: usize = 4;
}

/// Calls a function that is generic over the software type of a format.
macro_rules! in_format {
    ($format:expr, $function:ident($($argument:expr),*)) => {
        match $format {
            Format::Tiny => $function::<TinySemantics>($($argument),*),
            Format::Half => $function::<ieee::HalfS>($($argument),*),
            Format::BFloat => $function::<ieee::BFloatS>($($argument),*),
            Format::Single => $function::<ieee::SingleS>($($argument),*),
            Format::Double => $function::<ieee::DoubleS>($($argument),*),
            Format::X87 => $function::<ieee::X87DoubleExtendedS>($($argument),*),
            Format::Quad => $function::<ieee::QuadS>($($argument),*),
        }
    };
}

impl FloatOp {
    pub fn apply(self, operands: &[&Bits]) -> Bits {
        let has_nan = self.operand_format().is_some_and(|format| {
            operands[..self.float_operands()].iter().any(|operand| format.on(&Concrete).is_nan(operand))
        });
        let format = match self {
            Self::WithNan(_) => return self.circuit(&Concrete, operands),
            Self::ToInt { width, .. } if has_nan => return Bits::zero(width),
            Self::ToInt { from, width, signed } => return to_int(from, operands[0], width, signed),
            _ => self.format(),
        };
        if has_nan {
            return format.nan();
        }
        let raw =
            in_hardware(self, operands).unwrap_or_else(|| in_format!(format, in_software(self, operands)));
        let result = Bits::new(format.width(), raw);
        if format.on(&Concrete).is_nan(&result) { format.nan() } else { result }
    }
}

fn raw(value: &Bits) -> u128 {
    value.to_u128().unwrap_or_default()
}

fn in_hardware(op: FloatOp, operands: &[&Bits]) -> Option<u128> {
    let single = |index: usize| f32::from_bits(raw(operands[index]) as u32);
    let double = |index: usize| f64::from_bits(raw(operands[index]) as u64);
    Some(match op {
        FloatOp::Add(Format::Single) => (single(0) + single(1)).to_bits().into(),
        FloatOp::Mul(Format::Single) => (single(0) * single(1)).to_bits().into(),
        FloatOp::Div(Format::Single) => (single(0) / single(1)).to_bits().into(),
        FloatOp::Rem(Format::Single) => (single(0) % single(1)).to_bits().into(),
        FloatOp::Sqrt(Format::Single) => single(0).sqrt().to_bits().into(),
        FloatOp::Add(Format::Double) => (double(0) + double(1)).to_bits().into(),
        FloatOp::Mul(Format::Double) => (double(0) * double(1)).to_bits().into(),
        FloatOp::Div(Format::Double) => (double(0) / double(1)).to_bits().into(),
        FloatOp::Rem(Format::Double) => (double(0) % double(1)).to_bits().into(),
        FloatOp::Sqrt(Format::Double) => double(0).sqrt().to_bits().into(),
        _ => return None,
    })
}

/// Computes an operation that gives a float, from operands that are not NaN.
fn in_software<S: Semantics>(op: FloatOp, operands: &[&Bits]) -> u128 {
    let operand = |index: usize| IeeeFloat::<S>::from_bits(raw(operands[index]));
    let result = match op {
        FloatOp::Add(_) => (operand(0) + operand(1)).value,
        FloatOp::Mul(_) => (operand(0) * operand(1)).value,
        FloatOp::Div(_) => (operand(0) / operand(1)).value,
        FloatOp::Rem(_) => operand(0).c_fmod(operand(1)).value,
        FloatOp::Fma(_) => operand(0).mul_add(operand(1), operand(2)).value,
        FloatOp::Sqrt(format) => sqrt(operand(0), format.decompose(operands[0])),
        FloatOp::Round(_, rounding) => operand(0).round_to_integral(direction(rounding)).value,
        FloatOp::Scale(_) => {
            let extreme = if operands[1].is_negative() { i64::MIN } else { i64::MAX };
            operand(0).scalbn(operands[1].to_i64().unwrap_or(extreme).clamp(-1 << 20, 1 << 20) as i32)
        }
        FloatOp::Convert { from, .. } => in_format!(from, to_quad(operands[0])).convert(&mut false).value,
        FloatOp::FromInt { signed: true, .. } if operands[0].is_negative() => {
            -from_unsigned::<S>(&operands[0].magnitude())
        }
        FloatOp::FromInt { .. } => from_unsigned(operands[0]),
        FloatOp::ToInt { .. } | FloatOp::WithNan(_) => unreachable!("{op:?} rounds to no float"),
    };
    result.to_bits()
}

fn direction(rounding: Rounding) -> Round {
    match rounding {
        Rounding::NearestEven => Round::NearestTiesToEven,
        Rounding::NearestAway => Round::NearestTiesToAway,
        Rounding::Down => Round::TowardNegative,
        Rounding::Up => Round::TowardPositive,
        Rounding::TowardZero => Round::TowardZero,
    }
}

/// Exact, as the widest format contains all others.
fn to_quad<S: Semantics>(value: &Bits) -> ieee::Quad {
    IeeeFloat::<S>::from_bits(raw(value)).convert(&mut false).value
}

/// Bits too low to keep are gathered in the lowest kept one, so that the value is rounded once.
fn from_unsigned<S: Semantics>(value: &Bits) -> IeeeFloat<S> {
    let dropped = value.significant_bits().saturating_sub(u128::BITS);
    let kept = raw(&value.extract(dropped, u128::BITS)) | u128::from(value.trailing_zeros() < dropped);
    IeeeFloat::<S>::from_u128(kept).value.scalbn(dropped as i32)
}

fn sqrt<S: Semantics>(value: IeeeFloat<S>, (significand, exponent): (u128, i32)) -> IeeeFloat<S> {
    if value.is_zero() || value.is_pos_infinity() {
        return value;
    }
    if value.is_negative() {
        return IeeeFloat::NAN;
    }
    // The root gets two bits more than the format keeps, and the exponent becomes even.
    let shift = 2 * (S::PRECISION as i32 + 2) - (significand.ilog2() as i32 + 1);
    let shift = shift + ((exponent - shift) & 1);
    let square = num_bigint::BigUint::from(significand) << shift;
    let root = square.sqrt();
    let inexact = &root * &root != square;
    let root = raw(&Bits::from_unsigned(u128::BITS, root)) | u128::from(inexact);
    IeeeFloat::<S>::from_u128(root).value.scalbn((exponent - shift) / 2)
}

fn to_int(format: Format, value: &Bits, width: u32, signed: bool) -> Bits {
    let negative = value.is_negative();
    let limit = match (signed, negative) {
        (true, true) => Bits::signed_min(width),
        (true, false) => Bits::signed_max(width),
        (false, true) => return Bits::zero(width),
        (false, false) => Bits::ones(width),
    };
    let (significand, exponent) = format.decompose(value);
    let whole = significand.unbounded_shr((-exponent).max(0) as u32);
    let shift = exponent.max(0) as u32;
    let length = whole.checked_ilog2().map_or(0, |log| log + 1 + shift);
    if format.on(&Concrete).is_infinite(value) || length > width - u32::from(signed) {
        return limit;
    }
    let magnitude = Bits::new(width, whole).shl(shift);
    if negative { magnitude.unary(UnaryOp::Neg) } else { magnitude }
}
