//! Signed and unsigned less-than.

use bezoar_num::Relation::{self, Slt, Ult};
use bezoar_num::{BinaryOp, Bits, Domain};

use crate::term::{Facts, Op, Term, Terms};

impl Terms {
    pub(crate) fn less(&self, order: Relation, a: Term, b: Term) -> Term {
        if self.width_of(a) == 1 {
            return if order == Ult { self.and(self.not(a), b) } else { self.and(a, self.not(b)) };
        }
        self.less_by_bounds(order, a, b)
            .or_else(|| self.less_without_sign(order, a, b))
            .or_else(|| self.constant_on_the_right(order, a, b))
            .or_else(|| self.less_of_complements(order, a, b))
            .or_else(|| self.less_narrowly(order, a, b))
            .or_else(|| self.less_than_constant(order, a, b))
            .or_else(|| self.less_as_carry(order, a, b))
            .unwrap_or_else(|| self.intern(Op::Relation(order), 1, &[a, b]))
    }

    fn less_by_bounds(&self, order: Relation, a: Term, b: Term) -> Option<Term> {
        fn decide<T: Ord>((a_min, a_max): (T, T), (b_min, b_max): (T, T)) -> Option<bool> {
            if a_max < b_min { Some(true) } else { (a_min >= b_max).then_some(false) }
        }
        let (of_a, of_b) = (self.facts(a), self.facts(b));
        let outcome = match order {
            _ if a == b => Some(false),
            _ if self.width_of(a) > Facts::MAX_WIDTH => None,
            Ult => decide(of_a.unsigned(), of_b.unsigned()),
            _ => decide(of_a.signed(), of_b.signed()),
        };
        outcome.map(|outcome| self.truth(outcome))
    }

    fn less_without_sign(&self, order: Relation, a: Term, b: Term) -> Option<Term> {
        (order == Slt && self.leading_zeros(a) > 0 && self.leading_zeros(b) > 0).then(|| self.ult(&a, &b))
    }

    /// `c < x` is `!(x < c + 1)`.
    fn constant_on_the_right(&self, order: Relation, a: Term, b: Term) -> Option<Term> {
        let value = self.value(a)?;
        let next = value.binary(BinaryOp::Add, &Bits::new(value.width(), 1));
        Some(match value.relates(order, &next) {
            true => self.not(self.relates(order, &b, &self.literal(&next))),
            false => Term::FALSE,
        })
    }

    /// `!a < !b` is `b < a`. Of the two forms, the one is kept whose older operand is plain.
    fn less_of_complements(&self, order: Relation, a: Term, b: Term) -> Option<Term> {
        let (left, right) = (self.strip_not(a), self.strip_not(b));
        let (_, negated) = if self.is_constant(b) { left } else { left.min(right) };
        negated.then_some(())?;
        self.recursively(|| self.relates(order, &self.complement(b), &self.complement(a)))
    }

    /// Extended operands are compared before they are extended.
    fn less_narrowly(&self, order: Relation, a: Term, b: Term) -> Option<Term> {
        let width = self.width_of(a);
        let sign_padding = |side: Term| match (self.value(side), self.strip_not(side).0) {
            (Some(value), _) if value.is_negative() => self.leading_zeros(self.complement(side)) - 1,
            (_, inner) if self.op(inner) == Op::SignExtend => width - self.width_of(self.child(inner, 0)),
            _ => self.zero_padding(side).saturating_sub(1),
        };
        let (order, spare) = match self.zero_padding(a).min(self.zero_padding(b)) {
            0 => (order, sign_padding(a).min(sign_padding(b))),
            zeros => (Ult, zeros),
        };
        (spare > 0)
            .then(|| self.relates(order, &self.slice(a, 0, width - spare), &self.slice(b, 0, width - spare)))
    }

    fn less_than_constant(&self, order: Relation, a: Term, b: Term) -> Option<Term> {
        let limit = self.value(b)?;
        let width = limit.width();
        let least = if order == Ult { Bits::zero(width) } else { Bits::signed_min(width) };
        let below = limit.binary(BinaryOp::Sub, &least);
        let shift = limit.trailing_zeros();
        Some(match order {
            _ if below.is_zero() => Term::FALSE,
            _ if below.significant_bits() == 1 => self.equal(a, self.literal(&least)),
            _ if below.is_ones() => self.ne(&a, &b),
            Slt if limit.is_zero() => self.is_negative(&a),
            Ult if shift == width - 1 => self.not(self.is_negative(&a)),
            Ult if limit.count_ones() == 1 => self.is_zero(&self.slice(a, shift, width - shift)),
            _ => return self.map_constant_arms(a, |arm| self.relates(order, &arm, &b)),
        })
    }

    /// `x + y < x` says that the sum wraps, which is `!x < y`.
    fn less_as_carry(&self, order: Relation, a: Term, b: Term) -> Option<Term> {
        (order == Ult && !self.is_constant(b)).then_some(())?;
        let carry = |sum: Term, x: Term| {
            (self.op(self.strip_not(sum).0) == Op::Sum).then_some(())?;
            let (whole, part, y) = (self.linear(sum), self.linear(x), self.combine(sum, -1, x));
            (y.summands.len() + part.summands.len() == whole.summands.len()).then_some(())?;
            self.recursively(|| self.ult(&self.complement(x), &self.sum(y)))
        };
        carry(a, b).or_else(|| {
            (self.op(self.strip_not(b).0) == Op::Sum).then_some(())?;
            carry(self.complement(b), self.complement(a))
        })
    }
}
