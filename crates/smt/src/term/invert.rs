//! Guessing the value of a variable that gives a term a wanted value.

use bezoar_num::{BinaryOp, Bits, Domain, Relation, UnaryOp};
use rustc_hash::FxHashSet;

use super::{Args, Op, Substitution, Term, Terms};
use crate::rewrite::odd_inverse;

impl Terms {
    /// A guess, free of `variable`, at a value of it that makes `term` equal `wanted` whenever any
    /// does. It undoes the operations along one path, and may be wrong.
    pub fn invert(&self, mut term: Term, variable: Term, wanted: Term) -> Option<Term> {
        let mut dependent = FxHashSet::from_iter([variable]);
        for above in self.reachable_until(&[term], |below| below <= variable) {
            if self.children(above).iter().any(|child| dependent.contains(child)) {
                dependent.insert(above);
            }
        }
        let mut erase = Substitution::default();
        erase.insert(variable, self.int(self.width_of(variable), 0));
        let mut wanted = erase.apply(self, wanted);
        while term != variable {
            let (op, children) = (self.op(term), self.children(term));
            let mut paths = (0..children.len()).filter(|&index| dependent.contains(&children[index]));
            let index = if op == Op::Ite { paths.next_back() } else { paths.next() }?;
            if op == Op::Concat
                && let Some(guess) = self.invert_pieces(&children, variable, wanted)
            {
                return Some(guess);
            }
            let others: Args = children.iter().map(|&child| erase.apply(self, child)).collect();
            wanted = self.undo(op, &others, index, wanted)?;
            term = children[index];
        }
        Some(wanted)
    }

    /// Puts back together a variable whose slices were rearranged.
    fn invert_pieces(&self, parts: &[Term], variable: Term, wanted: Term) -> Option<Term> {
        let (mut offset, mut guess) = (0, None);
        for &part in parts {
            let (inner, negated) = self.strip_not(part);
            let ((source, low), width) = (self.as_slice(inner), self.width_of(part));
            if source == variable {
                let piece = self.complement_if(negated, self.slice(wanted, offset, width));
                let placed = self.undo(Op::Extract(low), &[variable], 0, piece)?;
                guess = Some(guess.map_or(placed, |guess| self.bit_or(&guess, &placed)));
            }
            offset += width;
        }
        guess
    }

    /// A value for operand `index` that makes the operation give `wanted`.
    fn undo(&self, op: Op, args: &[Term], index: usize, wanted: Term) -> Option<Term> {
        let width = self.width_of(args[index]);
        let rest = |neutral: u64| {
            let mut args = Args::from_slice(args);
            args[index] = self.int(width, neutral);
            self.build(op, width, &args)
        };
        Some(match op {
            Op::Not => self.complement(wanted),
            Op::And => wanted,
            Op::Xor => self.bit_xor(&wanted, &rest(0)),
            Op::Sum => self.undo_product(args[index - 1], self.sub(&wanted, &rest(0))),
            Op::Product => self.undo_product(rest(1), wanted),
            Op::Unary(op) => self.undo_unary(op, wanted),
            Op::Binary(op) => self.undo_binary(op, args[1 - index], index == 0, wanted),
            Op::Relation(relation) => self.undo_relation(relation, args[1 - index], index == 0, wanted),
            Op::Extract(low) => self.shl(&self.zext(&wanted, width), &self.int(width, low.into())),
            Op::Concat => {
                self.slice(wanted, args[..index].iter().map(|&part| self.width_of(part)).sum(), width)
            }
            Op::SignExtend => self.slice(wanted, 0, width),
            Op::Ite if index == 0 => self.equal(args[1], wanted),
            Op::Ite => wanted,
            Op::Float(op) => crate::float::invert(self, op, args, index, wanted)?,
            Op::Constant | Op::Variable | Op::Apply(_) => return None,
        })
    }

    fn undo_product(&self, factor: Term, wanted: Term) -> Term {
        let Some(factor) = self.value(factor).filter(|factor| !factor.is_zero()) else {
            return self.binary(BinaryOp::UDiv, &wanted, &factor);
        };
        let zeros = factor.trailing_zeros();
        let shifted = self.lshr(&wanted, &self.int(factor.width(), zeros.into()));
        self.mul(&shifted, &self.literal(&odd_inverse(&factor.lshr(zeros))))
    }

    fn undo_unary(&self, op: UnaryOp, wanted: Term) -> Term {
        let width = self.width_of(wanted);
        match op {
            UnaryOp::CountOnes => self.complement(self.shl(&self.ones(width), &wanted)),
            UnaryOp::LeadingZeros => self.lshr(&self.ones(width), &wanted),
            UnaryOp::TrailingZeros => self.shl(&self.ones(width), &wanted),
            UnaryOp::Not | UnaryOp::Neg | UnaryOp::ReverseBits => self.unary(op, &wanted),
        }
    }

    fn undo_binary(&self, op: BinaryOp, other: Term, is_left: bool, wanted: Term) -> Term {
        let gain = |count| self.sub(&self.unary(count, &wanted), &self.unary(count, &other));
        match (op, is_left) {
            (BinaryOp::Shl, true) => self.lshr(&wanted, &other),
            (BinaryOp::LShr | BinaryOp::AShr, true) => self.shl(&wanted, &other),
            (BinaryOp::Shl, false) => gain(UnaryOp::TrailingZeros),
            (BinaryOp::LShr | BinaryOp::AShr, false) => gain(UnaryOp::LeadingZeros),
            (BinaryOp::UDiv | BinaryOp::SDiv, true) => self.mul(&wanted, &other),
            (BinaryOp::UDiv | BinaryOp::SDiv, false) => self.binary(op, &other, &wanted),
            (_, true) => wanted,
            (_, false) => self.sub(&other, &wanted),
        }
    }

    fn undo_relation(&self, relation: Relation, other: Term, is_left: bool, wanted: Term) -> Term {
        let width = self.width_of(other);
        let (min, max) = match relation {
            Relation::Eq => return self.choose(wanted, other, self.complement(other)),
            Relation::Slt => (Bits::signed_min(width), Bits::signed_max(width)),
            _ => (Bits::zero(width), Bits::ones(width)),
        };
        let is_lesser = is_left && matches!(relation, Relation::Ult | Relation::Slt);
        self.choose(self.complement_if(is_lesser, wanted), self.literal(&max), self.literal(&min))
    }
}
