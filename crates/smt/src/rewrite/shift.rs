//! Shifts. One by a constant becomes a product or slices.

use bezoar_num::{BinaryOp, Bits, Domain};

use crate::term::{Op, Term, Terms};

impl Terms {
    pub(crate) fn shift(&self, op: BinaryOp, a: Term, amount: Term) -> Term {
        let width = self.width_of(a);
        let least =
            self.unsigned_bounds(amount).0.to_u64().map_or(width, |least| least.min(width.into()) as u32);
        if least == width || self.is_constant(amount) {
            return self.shift_by(op, a, least);
        }
        match (op, self.value(a)) {
            (_, Some(value)) if value.is_zero() => a,
            (BinaryOp::AShr, Some(value)) if value.is_ones() => a,
            (BinaryOp::AShr, _) if self.leading_zeros(a) > 0 => self.lshr(&a, &amount),
            (BinaryOp::AShr, _) if self.op(a) == Op::Not => {
                self.complement(self.ashr(&self.child(a, 0), &amount))
            }
            _ => self
                .map_constant_arms(amount, |arm| self.binary(op, &a, &arm))
                .unwrap_or_else(|| self.intern(Op::Binary(op), width, &[a, amount])),
        }
    }

    fn shift_by(&self, op: BinaryOp, a: Term, amount: u32) -> Term {
        let width = self.width_of(a);
        let top = |low| self.slice(a, low, width - low);
        match op {
            _ if amount == 0 => a,
            BinaryOp::AShr => self.sign_extend(top(amount.min(width - 1)), width),
            _ if amount == width => self.int(width, 0),
            BinaryOp::LShr => self.zext(&top(amount), width),
            _ if matches!(self.op(self.strip_not(a).0), Op::Sum | Op::Product) => {
                self.mul(&a, &self.literal(&Bits::power_of_two(width, amount)))
            }
            _ => self.join(&[self.int(amount, 0), self.slice(a, 0, width - amount)]),
        }
    }
}
