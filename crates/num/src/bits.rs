//! A bit-vector of any width.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::{One, ToPrimitive, Zero};

use crate::{BinaryOp, Relation, UnaryOp};

/// A fixed-width integer without a sign. Up to 128 bits it needs no allocation.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Bits(Repr);

/// The bits above the width are always zero.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Small { width: u32, low: u64, high: u64 },
    Wide { width: u32, value: Arc<BigUint> },
}

const SMALL: u32 = u128::BITS;

#[inline]
fn small_mask(width: u32) -> u128 {
    u128::MAX.unbounded_shr(SMALL - width)
}

#[inline]
fn small_signed(width: u32, value: u128) -> i128 {
    (value.unbounded_shl(SMALL - width) as i128).unbounded_shr(SMALL - width)
}

fn wide_mask(width: u32) -> BigUint {
    (BigUint::one() << width) - 1u8
}

/// Construction. Values that do not fit wrap.
impl Bits {
    #[inline]
    pub fn new(width: u32, value: u128) -> Self {
        if width > SMALL {
            return Self::from_unsigned(width, value.into());
        }
        let value = value & small_mask(width);
        Self(Repr::Small { width, low: value as u64, high: (value >> 64) as u64 })
    }

    #[inline]
    pub fn signed(width: u32, value: i128) -> Self {
        if width > SMALL { Self::from_signed(width, &value.into()) } else { Self::new(width, value as u128) }
    }

    pub fn from_unsigned(width: u32, value: BigUint) -> Self {
        let value = if value.bits() > width.into() { value & wide_mask(width) } else { value };
        match value.to_u128() {
            Some(small) if width <= SMALL => Self::new(width, small),
            _ => Self(Repr::Wide { width, value: Arc::new(value) }),
        }
    }

    pub fn from_signed(width: u32, value: &BigInt) -> Self {
        let magnitude = Self::from_unsigned(width, value.magnitude().clone());
        if value.sign() == Sign::Minus { magnitude.unary(UnaryOp::Neg) } else { magnitude }
    }

    /// Builds a value from 64-bit words, least significant first.
    pub fn from_words(width: u32, mut next: impl FnMut() -> u64) -> Self {
        match width {
            0..=64 => Self::new(width, next().into()),
            65..=SMALL => Self::new(width, u128::from(next()) | u128::from(next()) << 64),
            _ => {
                let bytes: Vec<u8> = (0..width.div_ceil(64)).flat_map(|_| next().to_le_bytes()).collect();
                Self::from_unsigned(width, BigUint::from_bytes_le(&bytes))
            }
        }
    }

    #[inline]
    pub fn from_bool(value: bool) -> Self {
        Self::new(1, value.into())
    }

    #[inline]
    pub fn zero(width: u32) -> Self {
        Self::new(width, 0)
    }

    #[inline]
    pub fn ones(width: u32) -> Self {
        Self::signed(width, -1)
    }

    pub fn power_of_two(width: u32, exponent: u32) -> Self {
        Self::new(width, 1).shl(exponent)
    }

    pub fn signed_min(width: u32) -> Self {
        Self::power_of_two(width, width - 1)
    }

    pub fn signed_max(width: u32) -> Self {
        Self::ones(width).lshr(1)
    }
}

/// Inspection.
impl Bits {
    #[inline]
    pub fn width(&self) -> u32 {
        let (Repr::Small { width, .. } | Repr::Wide { width, .. }) = self.0;
        width
    }

    #[inline]
    fn small(&self) -> Option<u128> {
        match self.0 {
            Repr::Small { low, high, .. } => Some(u128::from(low) | u128::from(high) << 64),
            Repr::Wide { .. } => None,
        }
    }

    #[inline]
    pub fn to_u128(&self) -> Option<u128> {
        self.small().or_else(|| self.to_unsigned().to_u128())
    }

    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        self.to_u128()?.try_into().ok()
    }

    /// The value read as two's complement, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.small() {
            Some(value) => small_signed(self.width(), value).try_into().ok(),
            None => self.to_signed().to_i64(),
        }
    }

    pub fn to_unsigned(&self) -> Cow<'_, BigUint> {
        match &self.0 {
            Repr::Wide { value, .. } => Cow::Borrowed(value),
            Repr::Small { .. } => Cow::Owned(self.small().unwrap_or_default().into()),
        }
    }

    pub fn to_signed(&self) -> BigInt {
        let sign = if self.is_negative() { Sign::Minus } else { Sign::Plus };
        BigInt::from_biguint(sign, self.magnitude().to_unsigned().into_owned())
    }

    #[inline]
    pub fn bit(&self, index: u32) -> bool {
        match self.small() {
            Some(value) => value.unbounded_shr(index) & 1 == 1,
            None => self.to_unsigned().bit(index.into()),
        }
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.to_u128() == Some(0)
    }

    #[inline]
    pub fn is_ones(&self) -> bool {
        self.count_ones() == self.width()
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        self.bit(self.width().wrapping_sub(1))
    }

    #[inline]
    pub fn count_ones(&self) -> u32 {
        self.small().map_or_else(|| self.to_unsigned().count_ones() as u32, u128::count_ones)
    }

    /// The position just above the highest set bit.
    #[inline]
    pub fn significant_bits(&self) -> u32 {
        self.small().map_or_else(|| self.to_unsigned().bits() as u32, |value| SMALL - value.leading_zeros())
    }

    #[inline]
    pub fn trailing_zeros(&self) -> u32 {
        let wide = || self.to_unsigned().trailing_zeros().map_or(u32::MAX, |count| count as u32);
        self.small().map_or_else(wide, u128::trailing_zeros).min(self.width())
    }

    #[inline]
    pub fn cmp_unsigned(&self, other: &Self) -> Ordering {
        match (self.small(), other.small()) {
            (Some(a), Some(b)) => a.cmp(&b),
            _ => self.to_unsigned().cmp(&other.to_unsigned()),
        }
    }

    #[inline]
    pub fn cmp_signed(&self, other: &Self) -> Ordering {
        other.is_negative().cmp(&self.is_negative()).then_with(|| self.cmp_unsigned(other))
    }
}

/// Arithmetic.
impl Bits {
    #[inline]
    pub fn unary(&self, op: UnaryOp) -> Self {
        let width = self.width();
        match op {
            UnaryOp::Not => self.binary(BinaryOp::Xor, &Self::ones(width)),
            UnaryOp::Neg => Self::zero(width).binary(BinaryOp::Sub, self),
            UnaryOp::CountOnes => Self::new(width, self.count_ones().into()),
            UnaryOp::LeadingZeros => Self::new(width, (width - self.significant_bits()).into()),
            UnaryOp::TrailingZeros => Self::new(width, self.trailing_zeros().into()),
            UnaryOp::ReverseBits => self.reverse_bits(),
        }
    }

    fn reverse_bits(&self) -> Self {
        let width = self.width();
        if let Some(value) = self.small() {
            return Self::new(width, value.reverse_bits().unbounded_shr(SMALL - width));
        }
        let mut reversed = BigUint::zero();
        (0..width).for_each(|index| reversed.set_bit(index.into(), self.bit(width - 1 - index)));
        Self::from_unsigned(width, reversed)
    }

    #[inline]
    pub fn binary(&self, op: BinaryOp, other: &Self) -> Self {
        debug_assert_eq!(self.width(), other.width());
        let (Some(a), Some(b)) = (self.small(), other.small()) else { return self.binary_slowly(op, other) };
        let width = self.width();
        let amount = b.min(SMALL.into()) as u32;
        let value = match op {
            BinaryOp::Add => a.wrapping_add(b),
            BinaryOp::Sub => a.wrapping_sub(b),
            BinaryOp::Mul => a.wrapping_mul(b),
            BinaryOp::UDiv => a.checked_div(b).unwrap_or(u128::MAX),
            BinaryOp::URem => a.checked_rem(b).unwrap_or(a),
            BinaryOp::And => a & b,
            BinaryOp::Or => a | b,
            BinaryOp::Xor => a ^ b,
            BinaryOp::Shl => a.unbounded_shl(amount),
            BinaryOp::LShr => a.unbounded_shr(amount),
            BinaryOp::AShr => small_signed(width, a).unbounded_shr(amount) as u128,
            BinaryOp::SDiv | BinaryOp::SRem => return self.binary_slowly(op, other),
        };
        Self::new(width, value)
    }

    fn binary_slowly(&self, op: BinaryOp, other: &Self) -> Self {
        let width = self.width();
        let on_values = |f: &dyn Fn(&BigUint, &BigUint) -> BigUint| {
            Self::from_unsigned(width, f(&self.to_unsigned(), &other.to_unsigned()))
        };
        let on_magnitudes = |op, negative| {
            let result = self.magnitude().binary(op, &other.magnitude());
            if negative { result.unary(UnaryOp::Neg) } else { result }
        };
        let amount = other.to_u64().map_or(width, |amount| amount.min(width.into()) as u32);
        match op {
            BinaryOp::Add => on_values(&|a, b| a + b),
            BinaryOp::Sub => on_values(&|a, b| (BigUint::one() << width) + a - b),
            BinaryOp::Mul => on_values(&|a, b| a * b),
            BinaryOp::UDiv if other.is_zero() => Self::ones(width),
            BinaryOp::UDiv => on_values(&|a, b| a / b),
            BinaryOp::URem if other.is_zero() => self.clone(),
            BinaryOp::URem => on_values(&|a, b| a % b),
            BinaryOp::SDiv => on_magnitudes(BinaryOp::UDiv, self.is_negative() != other.is_negative()),
            BinaryOp::SRem => on_magnitudes(BinaryOp::URem, self.is_negative()),
            BinaryOp::And => on_values(&|a, b| a & b),
            BinaryOp::Or => on_values(&|a, b| a | b),
            BinaryOp::Xor => on_values(&|a, b| a ^ b),
            BinaryOp::Shl => self.shl(amount),
            BinaryOp::LShr => self.lshr(amount),
            BinaryOp::AShr => Self::from_signed(width, &(self.to_signed() >> amount)),
        }
    }

    #[inline]
    pub fn relates(&self, relation: Relation, other: &Self) -> bool {
        let sign_changes = |op| self.binary(op, other).is_negative() != self.is_negative();
        let product = |extend: fn(&Self, u32) -> Self| {
            let double = 2 * self.width();
            let exact = extend(self, double).binary(BinaryOp::Mul, &extend(other, double));
            extend(&exact.extract(0, self.width()), double) != exact
        };
        match relation {
            Relation::Eq => self == other,
            Relation::Ult => self.cmp_unsigned(other).is_lt(),
            Relation::Slt => self.cmp_signed(other).is_lt(),
            Relation::UAddOverflows => self.binary(BinaryOp::Add, other).cmp_unsigned(self).is_lt(),
            Relation::SAddOverflows => {
                self.is_negative() == other.is_negative() && sign_changes(BinaryOp::Add)
            }
            Relation::SSubOverflows => {
                self.is_negative() != other.is_negative() && sign_changes(BinaryOp::Sub)
            }
            Relation::UMulOverflows => product(Self::zext),
            Relation::SMulOverflows => product(Self::sext),
        }
    }

    /// The absolute value, to be read as unsigned.
    pub fn magnitude(&self) -> Self {
        if self.is_negative() { self.unary(UnaryOp::Neg) } else { self.clone() }
    }

    #[inline]
    pub fn shl(&self, amount: u32) -> Self {
        match self.small() {
            Some(value) => Self::new(self.width(), value.unbounded_shl(amount)),
            None => Self::from_unsigned(self.width(), &*self.to_unsigned() << amount.min(self.width())),
        }
    }

    #[inline]
    pub fn lshr(&self, amount: u32) -> Self {
        self.extract(amount, self.width())
    }

    /// The `width` bits from `low` up. Bits past the end read as zero.
    #[inline]
    pub fn extract(&self, low: u32, width: u32) -> Self {
        match self.small() {
            Some(value) => Self::new(width, value.unbounded_shr(low)),
            None => Self::from_unsigned(width, &*self.to_unsigned() >> low),
        }
    }

    /// These bits above those of `low`.
    #[inline]
    pub fn concat(&self, low: &Self) -> Self {
        let width = self.width() + low.width();
        self.zext(width).shl(low.width()).binary(BinaryOp::Or, &low.zext(width))
    }

    #[inline]
    pub fn zext(&self, width: u32) -> Self {
        self.extract(0, width)
    }

    #[inline]
    pub fn sext(&self, width: u32) -> Self {
        match self.small() {
            Some(value) => Self::signed(width, small_signed(self.width(), value)),
            None => Self::from_signed(width, &self.to_signed()),
        }
    }
}

/// Prints the value as LLVM does: signed, or `true` and `false` for one bit.
impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.width() == 1 { self.bit(0).fmt(f) } else { self.to_signed().fmt(f) }
    }
}

impl fmt::Debug for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}:{}", *self.to_unsigned(), self.width())
    }
}

#[cfg(test)]
mod tests;
