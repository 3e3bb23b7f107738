//! The operations that numbers and formulas have in common.

use std::fmt::Debug;

use crate::{BinaryOp, Bits, FloatOp, Format, Relation, UnaryOp};

/// Declares shorthands for [`Domain::binary`] or [`Domain::relates`].
macro_rules! shorthands {
    ($method:ident -> $result:ident: $($name:ident = $op:expr),* $(,)?) => {$(
        #[inline]
        fn $name(&self, a: &Self::Bits, b: &Self::Bits) -> Self::$result {
            self.$method($op, a, b)
        }
    )*};
}

/// Total operations on bit-vectors and Booleans. Code over a `Domain` cannot branch on a value, so
/// it means the same on numbers as on formulas.
pub trait Domain {
    type Bits: Clone + Debug;
    type Bool: Copy + Debug;

    fn constant(&self, value: &Bits) -> Self::Bits;
    fn width(&self, a: &Self::Bits) -> u32;
    fn unary(&self, op: UnaryOp, a: &Self::Bits) -> Self::Bits;
    fn binary(&self, op: BinaryOp, a: &Self::Bits, b: &Self::Bits) -> Self::Bits;
    fn relates(&self, relation: Relation, a: &Self::Bits, b: &Self::Bits) -> Self::Bool;
    fn float(&self, op: FloatOp, operands: &[&Self::Bits]) -> Self::Bits;
    /// The `width` bits from `low` up, which must all exist.
    fn extract(&self, a: &Self::Bits, low: u32, width: u32) -> Self::Bits;
    fn concat(&self, high: &Self::Bits, low: &Self::Bits) -> Self::Bits;
    /// Extends to `width`, which may be the present width.
    fn zext(&self, a: &Self::Bits, width: u32) -> Self::Bits;
    fn sext(&self, a: &Self::Bits, width: u32) -> Self::Bits;
    fn ite(&self, condition: Self::Bool, then: &Self::Bits, otherwise: &Self::Bits) -> Self::Bits;

    fn truth(&self, value: bool) -> Self::Bool;
    fn not(&self, a: Self::Bool) -> Self::Bool;
    fn and(&self, a: Self::Bool, b: Self::Bool) -> Self::Bool;
    /// The Boolean as one bit.
    fn to_bit(&self, a: Self::Bool) -> Self::Bits;
    fn bit(&self, a: &Self::Bits, index: u32) -> Self::Bool;

    /// The value, if it is plainly constant. This may save work, but must not change a meaning.
    fn known(&self, a: &Self::Bits) -> Option<Bits>;
    fn known_truth(&self, a: Self::Bool) -> Option<bool>;

    /// A number that `a`, of at most 64 bits, plainly does not exceed. This too may only save work.
    fn upper_bound(&self, a: &Self::Bits) -> u64 {
        self.known(a).and_then(|bits| bits.to_u64()).unwrap_or(u64::MAX)
    }

    /// A float that is `a` or, where `a` is NaN, any NaN. This too may only save work.
    #[inline]
    fn up_to_nan(&self, _format: Format, a: &Self::Bits) -> Self::Bits {
        a.clone()
    }

    shorthands! { binary -> Bits:
        add = BinaryOp::Add, sub = BinaryOp::Sub, mul = BinaryOp::Mul,
        bit_and = BinaryOp::And, bit_or = BinaryOp::Or, bit_xor = BinaryOp::Xor,
        shl = BinaryOp::Shl, lshr = BinaryOp::LShr, ashr = BinaryOp::AShr,
    }
    shorthands! { relates -> Bool: eq = Relation::Eq, ult = Relation::Ult, slt = Relation::Slt }

    #[inline]
    fn int(&self, width: u32, value: u64) -> Self::Bits {
        self.constant(&Bits::new(width, value.into()))
    }

    #[inline]
    fn ones(&self, width: u32) -> Self::Bits {
        self.constant(&Bits::ones(width))
    }

    #[inline]
    fn bit_not(&self, a: &Self::Bits) -> Self::Bits {
        self.unary(UnaryOp::Not, a)
    }

    #[inline]
    fn neg(&self, a: &Self::Bits) -> Self::Bits {
        self.unary(UnaryOp::Neg, a)
    }

    #[inline]
    fn ne(&self, a: &Self::Bits, b: &Self::Bits) -> Self::Bool {
        self.not(self.eq(a, b))
    }

    #[inline]
    fn ule(&self, a: &Self::Bits, b: &Self::Bits) -> Self::Bool {
        self.not(self.ult(b, a))
    }

    #[inline]
    fn sle(&self, a: &Self::Bits, b: &Self::Bits) -> Self::Bool {
        self.not(self.slt(b, a))
    }

    #[inline]
    fn is_zero(&self, a: &Self::Bits) -> Self::Bool {
        self.eq(a, &self.int(self.width(a), 0))
    }

    #[inline]
    fn is_negative(&self, a: &Self::Bits) -> Self::Bool {
        self.bit(a, self.width(a) - 1)
    }

    /// Truncates or zero-extends to `width`.
    #[inline]
    fn resize(&self, a: &Self::Bits, width: u32) -> Self::Bits {
        if width < self.width(a) { self.extract(a, 0, width) } else { self.zext(a, width) }
    }

    /// Truncates or sign-extends to `width`.
    #[inline]
    fn resize_signed(&self, a: &Self::Bits, width: u32) -> Self::Bits {
        if width < self.width(a) { self.extract(a, 0, width) } else { self.sext(a, width) }
    }

    #[inline]
    fn or(&self, a: Self::Bool, b: Self::Bool) -> Self::Bool {
        self.not(self.and(self.not(a), self.not(b)))
    }

    #[inline]
    fn xor(&self, a: Self::Bool, b: Self::Bool) -> Self::Bool {
        self.ne(&self.to_bit(a), &self.to_bit(b))
    }

    #[inline]
    fn implies(&self, a: Self::Bool, b: Self::Bool) -> Self::Bool {
        self.or(self.not(a), b)
    }

    #[inline]
    fn ite_bool(&self, condition: Self::Bool, then: Self::Bool, otherwise: Self::Bool) -> Self::Bool {
        self.bit(&self.ite(condition, &self.to_bit(then), &self.to_bit(otherwise)), 0)
    }

    fn all(&self, conditions: impl IntoIterator<Item = Self::Bool>) -> Self::Bool {
        conditions.into_iter().fold(self.truth(true), |a, b| self.and(a, b))
    }

    fn any(&self, conditions: impl IntoIterator<Item = Self::Bool>) -> Self::Bool {
        self.not(self.all(conditions.into_iter().map(|condition| self.not(condition))))
    }
}

/// The domain of plain numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Concrete;

impl Domain for Concrete {
    type Bits = Bits;
    type Bool = bool;

    fn constant(&self, value: &Bits) -> Bits {
        value.clone()
    }

    fn width(&self, a: &Bits) -> u32 {
        a.width()
    }

    fn unary(&self, op: UnaryOp, a: &Bits) -> Bits {
        a.unary(op)
    }

    fn binary(&self, op: BinaryOp, a: &Bits, b: &Bits) -> Bits {
        a.binary(op, b)
    }

    fn relates(&self, relation: Relation, a: &Bits, b: &Bits) -> bool {
        a.relates(relation, b)
    }

    fn float(&self, op: FloatOp, operands: &[&Bits]) -> Bits {
        op.apply(operands)
    }

    fn extract(&self, a: &Bits, low: u32, width: u32) -> Bits {
        a.extract(low, width)
    }

    fn concat(&self, high: &Bits, low: &Bits) -> Bits {
        high.concat(low)
    }

    fn zext(&self, a: &Bits, width: u32) -> Bits {
        a.zext(width)
    }

    fn sext(&self, a: &Bits, width: u32) -> Bits {
        a.sext(width)
    }

    fn ite(&self, condition: bool, then: &Bits, otherwise: &Bits) -> Bits {
        if condition { then.clone() } else { otherwise.clone() }
    }

    fn truth(&self, value: bool) -> bool {
        value
    }

    fn not(&self, a: bool) -> bool {
        !a
    }

    fn and(&self, a: bool, b: bool) -> bool {
        a && b
    }

    fn to_bit(&self, a: bool) -> Bits {
        Bits::from_bool(a)
    }

    fn bit(&self, a: &Bits, index: u32) -> bool {
        a.bit(index)
    }

    fn known(&self, a: &Bits) -> Option<Bits> {
        Some(a.clone())
    }

    fn known_truth(&self, a: bool) -> Option<bool> {
        Some(a)
    }
}
