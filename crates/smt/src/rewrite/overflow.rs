//! Overflow tests. One with a constant operand becomes a comparison.

use bezoar_num::Relation::{self, SAddOverflows, SMulOverflows, SSubOverflows, UAddOverflows, UMulOverflows};
use bezoar_num::{BinaryOp, Bits, Domain};

use crate::term::{Facts, Op, Term, Terms};

impl Terms {
    pub(crate) fn overflows(&self, relation: Relation, a: Term, b: Term) -> Term {
        if relation == UAddOverflows {
            return self.ult(&self.complement(a), &b);
        }
        let swap = relation != SSubOverflows && (self.is_constant(a), a) > (self.is_constant(b), b);
        let (a, b) = if swap { (b, a) } else { (a, b) };
        if relation == SSubOverflows && a == b || self.fits_by_bounds(relation, a, b) == Some(true) {
            return Term::FALSE;
        }
        self.overflows_with_constant(relation, a, b)
            .or_else(|| self.overflows_from_constant(relation, a, b))
            .unwrap_or_else(|| self.intern(Op::Relation(relation), 1, &[a, b]))
    }

    fn fits_by_bounds(&self, relation: Relation, a: Term, b: Term) -> Option<bool> {
        let width = self.width_of(a);
        if width > Facts::MAX_WIDTH {
            return Some(relation == UMulOverflows && self.leading_zeros(a) + self.leading_zeros(b) >= width);
        }
        let (a, b) = (self.facts(a), self.facts(b));
        let ((a_min, a_max), (b_min, b_max)) = (a.signed(), b.signed());
        let (min, max) = match relation {
            UMulOverflows => return Some(a.unsigned().1.checked_mul(b.unsigned().1)? <= a.mask()),
            SAddOverflows => (a_min.checked_add(b_min)?, a_max.checked_add(b_max)?),
            SSubOverflows => (a_min.checked_sub(b_max)?, a_max.checked_sub(b_min)?),
            _ => a.signed_products(&b)?,
        };
        Some(min >> (width - 1) >= -1 && max >> (width - 1) <= 0)
    }

    fn overflows_with_constant(&self, relation: Relation, a: Term, b: Term) -> Option<Term> {
        let value = self.value(b)?;
        let width = value.width();
        let limit = |bound: Bits, op| self.literal(&bound.binary(op, &value));
        let (min, max) = (Bits::signed_min(width), Bits::signed_max(width));
        let (below, above) = (|limit| self.slt(&a, &limit), |limit| self.slt(&limit, &a));
        Some(match (relation, value.is_negative()) {
            _ if value.is_zero() => Term::FALSE,
            (UMulOverflows, _) => self.ult(&limit(Bits::ones(width), BinaryOp::UDiv), &a),
            (SAddOverflows, false) => above(limit(max, BinaryOp::Sub)),
            (SAddOverflows, true) => below(limit(min, BinaryOp::Sub)),
            (SSubOverflows, false) => below(limit(min, BinaryOp::Add)),
            (SSubOverflows, true) => above(limit(max, BinaryOp::Add)),
            (SMulOverflows, true) if value.is_ones() => self.equal(a, self.literal(&min)),
            (_, false) => self.or(below(limit(min, BinaryOp::SDiv)), above(limit(max, BinaryOp::SDiv))),
            (_, true) => self.or(below(limit(max, BinaryOp::SDiv)), above(limit(min, BinaryOp::SDiv))),
        })
    }

    fn overflows_from_constant(&self, relation: Relation, a: Term, b: Term) -> Option<Term> {
        let value = self.value(a).filter(|_| relation == SSubOverflows)?;
        let limit = |bound: Bits| self.literal(&value.binary(BinaryOp::Sub, &bound));
        Some(match value.is_negative() {
            true => self.slt(&limit(Bits::signed_min(value.width())), &b),
            false => self.slt(&b, &limit(Bits::signed_max(value.width()))),
        })
    }
}
