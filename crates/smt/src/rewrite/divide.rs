//! Division and remainder.

use bezoar_num::BinaryOp::{self, SDiv, SRem, UDiv, URem};
use bezoar_num::{Bits, Domain};

use crate::term::{Op, Term, Terms};

impl Terms {
    pub(crate) fn divide(&self, op: BinaryOp, a: Term, b: Term) -> Term {
        self.divide_by_constant(op, a, b)
            .or_else(|| self.divide_trivially(op, a, b))
            .or_else(|| self.divide_by_power(op, a, b))
            .or_else(|| self.divide_naturals(op, a, b))
            .or_else(|| self.divide_narrowly(op, a, b))
            .or_else(|| self.map_constant_arms(b, |arm| self.binary(op, &a, &arm)))
            .unwrap_or_else(|| self.intern(Op::Binary(op), self.width_of(a), &[a, b]))
    }

    fn by_zero(&self, op: BinaryOp, a: Term) -> Term {
        let width = self.width_of(a);
        match op {
            UDiv => self.ones(width),
            SDiv => self.choose(self.is_negative(&a), self.int(width, 1), self.ones(width)),
            _ => a,
        }
    }

    fn divide_by_constant(&self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        let divisor = self.value(b)?;
        let (width, shift) = (divisor.width(), divisor.trailing_zeros());
        let amount = || self.int(width, shift.into());
        let low_bits = || self.literal(&Bits::ones(width).lshr(width - shift));
        let is_power = divisor.count_ones() == 1;
        Some(match op {
            _ if divisor.is_zero() => self.by_zero(op, a),
            UDiv if is_power => self.lshr(&a, &amount()),
            URem if is_power => self.bit_and(&a, &low_bits()),
            UDiv if divisor.is_negative() => self.zext(&self.ule(&b, &a), width),
            URem if divisor.is_negative() => self.choose(self.ult(&a, &b), a, self.sub(&a, &b)),
            SDiv if is_power && divisor.is_negative() => self.zext(&self.equal(a, b), width),
            SRem if is_power && divisor.is_negative() => self.choose(self.equal(a, b), self.int(width, 0), a),
            SDiv if divisor.is_negative() => self.neg(&self.binary(op, &a, &self.neg(&b))),
            SRem if divisor.is_negative() => self.binary(op, &a, &self.neg(&b)),
            SDiv if is_power && shift == 0 => a,
            SRem if is_power && shift == 0 => self.int(width, 0),
            _ => return self.map_constant_arms(a, |arm| self.binary(op, &arm, &b)),
        })
    }

    /// `x / x`, `0 / x`, `x % y % y`, and a dividend known to be below its divisor.
    fn divide_trivially(&self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        let (width, is_quotient) = (self.width_of(a), matches!(op, UDiv | SDiv));
        let unless_by_zero = |value| self.choose(self.is_zero(&b), self.ones(width), self.int(width, value));
        let (max, min) = (self.unsigned_bounds(a).1, self.unsigned_bounds(b).0);
        if a == b || max.is_zero() {
            Some(if is_quotient { unless_by_zero((a == b).into()) } else { self.int(width, 0) })
        } else if matches!(op, UDiv | URem) && max.cmp_unsigned(&min).is_lt() {
            Some(if is_quotient { self.int(width, 0) } else { a })
        } else {
            (!is_quotient && self.op(a) == Op::Binary(op) && self.child(a, 1) == b).then_some(a)
        }
    }

    /// An unsigned division by `2^k << s` is a shift or a mask.
    fn divide_by_power(&self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        (matches!(op, UDiv | URem) && self.op(b) == Op::Binary(BinaryOp::Shl)).then_some(())?;
        let (power, width) =
            (self.value(self.child(b, 0)).filter(|power| power.count_ones() == 1)?, self.width_of(a));
        if op == URem {
            return Some(self.bit_and(&a, &self.sub(&b, &self.int(width, 1))));
        }
        let quotient =
            self.lshr(&self.lshr(&a, &self.int(width, power.trailing_zeros().into())), &self.child(b, 1));
        Some(self.choose(self.is_zero(&b), self.ones(width), quotient))
    }

    /// Without negative operands, signed division is unsigned.
    fn divide_naturals(&self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        (matches!(op, SDiv | SRem) && self.leading_zeros(a) > 0 && self.leading_zeros(b) > 0)
            .then(|| self.binary(if op == SDiv { UDiv } else { URem }, &a, &b))
    }

    /// Zero-extended operands are divided before they are extended.
    fn divide_narrowly(&self, op: BinaryOp, a: Term, b: Term) -> Option<Term> {
        let (width, spare) = (self.width_of(a), self.zero_padding(a).min(self.zero_padding(b)));
        (matches!(op, UDiv | URem) && spare > 0).then(|| {
            let [x, y] = [a, b].map(|operand| self.slice(operand, 0, width - spare));
            let narrow = self.zext(&self.binary(op, &x, &y), width);
            if op == URem { narrow } else { self.choose(self.is_zero(&y), self.ones(width), narrow) }
        })
    }

    /// How many leading zeros the term spells out, so that cutting them off costs nothing.
    pub(super) fn zero_padding(&self, a: Term) -> u32 {
        match self.op(a) {
            Op::Constant => self.leading_zeros(a),
            Op::Concat => self.children(a).last().map_or(0, |&top| self.zero_padding(top)),
            _ => 0,
        }
    }
}
