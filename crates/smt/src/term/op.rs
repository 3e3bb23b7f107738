//! The kinds of node, and what each computes.

use bezoar_num::{BinaryOp, Bits, FloatOp, Relation, UnaryOp};
use smallvec::SmallVec;

use crate::Function;

/// The operator of a node in normal form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Constant,
    Variable,
    Apply(Function),
    Not,
    /// Of two or more sorted operands, as are `Xor` and `Product`. An "or" is a negated `And`.
    And,
    Xor,
    Product,
    /// `k + c1 * t1 + c2 * t2 ...`, with the operands in that order and `k` and each `c` constant.
    Sum,
    /// A count or a reversal of bits.
    Unary(UnaryOp),
    /// A division, a remainder, or a shift by a variable amount.
    Binary(BinaryOp),
    Relation(Relation),
    /// The bits from this position up.
    Extract(u32),
    /// Of two or more operands, least significant first.
    Concat,
    SignExtend,
    Ite,
    Float(FloatOp),
}

impl Op {
    /// Whether this multiplies or divides integers.
    pub(crate) fn is_nonlinear(self) -> bool {
        matches!(
            self,
            Self::Product
                | Self::Binary(BinaryOp::UDiv | BinaryOp::URem | BinaryOp::SDiv | BinaryOp::SRem)
                | Self::Relation(Relation::UMulOverflows | Relation::SMulOverflows)
        )
    }

    pub(crate) fn is_commutative(self) -> bool {
        use Relation::{Eq, SAddOverflows, SMulOverflows, UMulOverflows};
        matches!(
            self,
            Self::And
                | Self::Xor
                | Self::Product
                | Self::Relation(Eq | SAddOverflows | UMulOverflows | SMulOverflows)
        )
    }

    pub(crate) fn is_shift(self) -> bool {
        matches!(self, Self::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr))
    }

    /// The value of an interpreted operation on `count` operands.
    #[inline]
    pub(crate) fn evaluate<'a>(self, width: u32, count: usize, arg: impl Fn(usize) -> &'a Bits) -> Bits {
        let fold = |op| (2..count).fold(arg(0).binary(op, arg(1)), |all, index| all.binary(op, arg(index)));
        match self {
            Self::Constant | Self::Variable | Self::Apply(_) => unreachable!("{self:?} is not an operation"),
            Self::Not => arg(0).unary(UnaryOp::Not),
            Self::And => fold(BinaryOp::And),
            Self::Xor => fold(BinaryOp::Xor),
            Self::Product => fold(BinaryOp::Mul),
            Self::Sum => (1..count).step_by(2).fold(arg(0).clone(), |sum, index| {
                sum.binary(BinaryOp::Add, &arg(index).binary(BinaryOp::Mul, arg(index + 1)))
            }),
            Self::Unary(op) => arg(0).unary(op),
            Self::Binary(op) => fold(op),
            Self::Relation(relation) => Bits::from_bool(arg(0).relates(relation, arg(1))),
            Self::Extract(low) => arg(0).extract(low, width),
            Self::Concat => (1..count).fold(arg(0).clone(), |low, index| arg(index).concat(&low)),
            Self::SignExtend => arg(0).sext(width),
            Self::Ite => arg(if arg(0).is_zero() { 2 } else { 1 }).clone(),
            Self::Float(op) => op.apply(&(0..count).map(arg).collect::<SmallVec<[_; 3]>>()),
        }
    }
}
