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
        either_way(Self::quotient_times_divisor)
            .or_else(|| either_way(Self::times_choice))
            .or_else(|| either_way(Self::times_shift))
            .unwrap_or_else(|| self.expand(a, b))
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

    /// A factor that is one of two constants makes the product a choice.
    fn times_choice(&self, a: Term, factor: Term) -> Option<Term> {
        (!self.is_constant(a) && !self.is_constant(factor)).then_some(())?;
        let (width, sum) = (self.width_of(a), self.linear(factor));
        match &sum.summands[..] {
            [(atom, step)] if self.zero_padding(*atom) + 1 == width => self.recursively(|| {
                let times = |value: &Bits| self.mul(&a, &self.literal(value));
                self.choose(
                    self.slice(*atom, 0, 1),
                    times(&sum.constant.binary(BinaryOp::Add, step)),
                    times(&sum.constant),
                )
            }),
            _ => self.map_constant_arms(factor, |arm| self.mul(&a, &arm)),
        }
    }

    /// `a * (b << s)` is `(a * b) << s`.
    fn times_shift(&self, a: Term, shifted: Term) -> Option<Term> {
        (self.op(shifted) == Op::Binary(BinaryOp::Shl)).then_some(())?;
        self.recursively(|| self.shl(&self.mul(&a, &self.child(shifted, 0)), &self.child(shifted, 1)))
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
