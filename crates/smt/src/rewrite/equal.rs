//! Equality.

use bezoar_num::{BinaryOp, Bits, Domain, Relation, UnaryOp};

use smallvec::SmallVec;

use super::{Linear, odd_inverse};
use crate::term::{Args, Op, Term, Terms};

impl Terms {
    pub(crate) fn equal(&self, a: Term, b: Term) -> Term {
        if a == b {
            return Term::TRUE;
        }
        if self.width_of(a) == 1 {
            return self.not(self.xor(a, b));
        }
        self.equal_by_structure(a, b).unwrap_or_else(|| self.equal_by_difference(a, b))
    }

    fn equal_by_structure(&self, a: Term, b: Term) -> Option<Term> {
        if self.facts(a).excludes(&self.facts(b)) {
            return Some(Term::FALSE);
        }
        match (self.value(a), self.value(b)) {
            (Some(a), Some(b)) => Some(self.truth(a == b)),
            (Some(value), _) => self.equals_constant(b, &value),
            (_, Some(value)) => self.equals_constant(a, &value),
            _ => self
                .equal_choices(a, b)
                .or_else(|| self.equal_choices(b, a))
                .or_else(|| self.equal_xors(a, b))
                .or_else(|| self.equal_extensions(a, b))
                .or_else(|| self.equal_parts(a, b)),
        }
    }

    fn equals_constant(&self, a: Term, value: &Bits) -> Option<Term> {
        let (constant, args) = (self.literal(value), self.children(a));
        let width = value.width();
        match self.op(a) {
            Op::Concat => self.equal_parts(a, constant),
            Op::Ite => self.equal_choices(a, constant),
            Op::SignExtend => {
                let narrow = value.extract(0, self.width_of(args[0]));
                Some(if narrow.sext(width) == *value {
                    self.equal(args[0], self.literal(&narrow))
                } else {
                    Term::FALSE
                })
            }
            Op::Xor
                if args.len() == 2 && (value.is_zero() || args.iter().any(|&arg| self.is_constant(arg))) =>
            {
                let (x, y) = if self.is_constant(args[0]) { (args[1], args[0]) } else { (args[0], args[1]) };
                self.recursively(|| self.equal(x, self.bit_xor(&y, &constant)))
            }
            Op::Unary(UnaryOp::ReverseBits) => {
                Some(self.equal(args[0], self.unary(UnaryOp::ReverseBits, &constant)))
            }
            Op::Unary(UnaryOp::CountOnes) if value.is_zero() => Some(self.is_zero(&args[0])),
            Op::Unary(op) if value.to_u64() == Some(width.into()) => {
                Some(self.is_zero(&self.complement_if(op == UnaryOp::CountOnes, args[0])))
            }
            Op::Binary(BinaryOp::UDiv) if value.is_zero() => {
                self.recursively(|| self.ult(&args[0], &args[1]))
            }
            _ => None,
        }
    }

    /// The test moves into a choice if that settles an arm, or if both sides choose alike.
    fn equal_choices(&self, a: Term, b: Term) -> Option<Term> {
        let [condition, then, otherwise] = self.as_ite(a)?;
        let (b_then, b_otherwise) = match self.as_ite(b) {
            Some([other, then, otherwise]) if other == condition => (then, otherwise),
            _ => {
                let settles = |arm| arm == b || self.is_constant(arm) && self.is_constant(b);
                (settles(then) || settles(otherwise)).then_some((b, b))?
            }
        };
        self.recursively(|| {
            self.choose(condition, self.equal(then, b_then), self.equal(otherwise, b_otherwise))
        })
    }

    /// Operands that two xors share cancel.
    fn equal_xors(&self, a: Term, b: Term) -> Option<Term> {
        let operands = |side: Term| {
            let side = self.strip_not(side).0;
            if self.op(side) == Op::Xor { self.children(side) } else { Args::from_slice(&[side]) }
        };
        let (left, right) = (operands(a), operands(b));
        left.iter().any(|operand| right.binary_search(operand).is_ok()).then_some(())?;
        self.recursively(|| self.is_zero(&self.bit_xor(&a, &b)))
    }

    fn equal_extensions(&self, a: Term, b: Term) -> Option<Term> {
        (self.op(a) == Op::SignExtend && self.op(b) == Op::SignExtend).then(|| {
            let width = self.width_of(self.child(a, 0)).max(self.width_of(self.child(b, 0)));
            self.equal(self.slice(a, 0, width), self.slice(b, 0, width))
        })
    }

    /// Concatenations are compared piece by piece, between the boundaries that they share.
    fn equal_parts(&self, a: Term, b: Term) -> Option<Term> {
        (self.op(a) == Op::Concat && matches!(self.op(b), Op::Concat | Op::Constant)).then_some(())?;
        let ends = |side| {
            self.children(side).into_iter().scan(0, |end, part| {
                *end += self.width_of(part);
                Some(*end)
            })
        };
        let others: Vec<u32> = ends(b).collect();
        let cuts: Vec<u32> =
            ends(a).filter(|end| others.is_empty() || others.binary_search(end).is_ok()).collect();
        (cuts.len() > 1).then_some(())?;
        self.recursively(|| {
            let pieces = std::iter::once(&0).chain(&cuts).zip(&cuts);
            self.all(
                pieces.map(|(&low, &end)| {
                    self.equal(self.slice(a, low, end - low), self.slice(b, low, end - low))
                }),
            )
        })
    }

    /// Cancels shared summands, then puts the positive ones on the left and the rest on the right.
    /// Of just two summands, each gets a side.
    fn equal_by_difference(&self, a: Term, b: Term) -> Term {
        let width = self.width_of(a);
        let mut difference = self.combine(a, -1, b);
        if difference.leads_negatively() {
            difference = difference.negated();
        }
        let solved = match &difference.summands[..] {
            [] => Some(self.truth(difference.constant.is_zero())),
            [(atom, coefficient)] => {
                self.solve_multiple(coefficient, *atom, &difference.constant.unary(UnaryOp::Neg))
            }
            _ => None,
        };
        solved.unwrap_or_else(|| {
            let (mut negative, mut positive): (SmallVec<_>, SmallVec<_>) =
                difference.summands.into_iter().partition(|(_, c)| c.is_negative());
            if negative.is_empty() && positive.len() == 2 {
                negative.extend(positive.pop());
            }
            let left = self.sum(Linear { constant: Bits::zero(width), summands: positive });
            let right = self.sum(Linear { constant: difference.constant, summands: negative }.negated());
            let is_new = [left, right] != [a, b] && [right, left] != [a, b];
            let by_structure = is_new.then(|| self.recursively(|| self.equal_by_structure(left, right)));
            by_structure.flatten().flatten().unwrap_or_else(|| match left == right {
                true => Term::TRUE,
                false => self.intern(Op::Relation(Relation::Eq), 1, &[left.min(right), left.max(right)]),
            })
        })
    }

    /// `coefficient * atom == value` fixes the low bits of the atom.
    fn solve_multiple(&self, coefficient: &Bits, atom: Term, value: &Bits) -> Option<Term> {
        let shift = coefficient.trailing_zeros();
        if value.trailing_zeros() < shift {
            return Some(Term::FALSE);
        }
        (coefficient.significant_bits() > 1).then_some(())?;
        let width = value.width() - shift;
        let solution = value
            .extract(shift, width)
            .binary(BinaryOp::Mul, &odd_inverse(&coefficient.extract(shift, width)));
        self.recursively(|| self.equal(self.slice(atom, 0, width), self.literal(&solution)))
    }
}
