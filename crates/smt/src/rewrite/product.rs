//! Products, expanded into sums of monomials while they stay small.

use bezoar_num::{BinaryOp, Bits, Domain};

use super::Linear;
use crate::term::{Args, Op, Term, Terms};

/// A product of sums is expanded if that takes at most this many monomials.
const MAX_MONOMIALS: usize = 16;
/// A product is flattened into another if it has at most this many factors.
const MAX_DEGREE: usize = 8;

impl Terms {
    pub(crate) fn multiply(&self, a: Term, b: Term) -> Term {
        if self.width_of(a) == 1 {
            return self.and(a, b);
        }
        let either_way =
            |rule: fn(&Self, Term, Term) -> Option<Term>| rule(self, a, b).or_else(|| rule(self, b, a));
        either_way(Self::quotient_times_divisor).unwrap_or_else(|| self.expand(a, b))
    }

    /// `x / y * y` is `x - x % y`.
    fn quotient_times_divisor(&self, quotient: Term, divisor: Term) -> Option<Term> {
        let remainder = match self.op(quotient) {
            Op::Binary(BinaryOp::UDiv) => BinaryOp::URem,
            Op::Binary(BinaryOp::SDiv) => BinaryOp::SRem,
            _ => return None,
        };
        let dividend = self.child(quotient, 0);
        (self.child(quotient, 1) == divisor)
            .then(|| self.sub(&dividend, &self.binary(remainder, &dividend, &divisor)))
    }

    fn expand(&self, a: Term, b: Term) -> Term {
        let width = self.width_of(a);
        let (left, right) = (self.linear(a), self.linear(b));
        if left.summands.len() * right.summands.len() > MAX_MONOMIALS {
            return self.monomial(a, b);
        }
        let mut sum = Linear::constant(Bits::zero(width));
        sum.add(&left.constant, &right);
        sum.add(&right.constant, &Linear { constant: Bits::zero(width), summands: left.summands.clone() });
        for (x, c) in &left.summands {
            for (y, d) in &right.summands {
                sum.add(&c.binary(BinaryOp::Mul, d), &self.linear(self.monomial(*x, *y)));
            }
        }
        self.sum(sum)
    }

    fn monomial(&self, a: Term, b: Term) -> Term {
        let mut factors = Args::new();
        for factor in [a, b] {
            match (self.op(factor) == Op::Product).then(|| self.children(factor)) {
                Some(nested) if nested.len() <= MAX_DEGREE => factors.extend_from_slice(&nested),
                _ => factors.push(factor),
            }
        }
        factors.sort_unstable();
        self.intern(Op::Product, self.width_of(a), &factors)
    }
}
