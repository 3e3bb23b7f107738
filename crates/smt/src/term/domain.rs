//! The operations on terms. Each folds constants, then hands over to its rewrites.

use bezoar_num::{BinaryOp, Bits, Domain, FloatOp, Format, Relation, UnaryOp};
use smallvec::SmallVec;

use super::{Args, Op, Term, Terms};
use crate::float;

impl Terms {
    /// The normal form of `op` on `args`.
    pub(crate) fn build(&self, op: Op, width: u32, args: &[Term]) -> Term {
        match op {
            Op::Constant | Op::Variable => unreachable!("a leaf has no operands"),
            Op::Apply(function) => self.apply(function, args),
            Op::Not => self.complement(args[0]),
            Op::And => self.conjunction(args),
            Op::Xor => self.parity(args),
            Op::Product => args[1..].iter().fold(args[0], |product, factor| self.mul(&product, factor)),
            Op::Sum => self.rebuild_sum(args),
            Op::Unary(op) => self.unary(op, &args[0]),
            Op::Binary(op) => self.binary(op, &args[0], &args[1]),
            Op::Relation(relation) => self.relates(relation, &args[0], &args[1]),
            Op::Extract(low) => self.slice(args[0], low, width),
            Op::Concat => self.join(args),
            Op::SignExtend => self.sign_extend(args[0], width),
            Op::Ite => self.choose(args[0], args[1], args[2]),
            Op::Float(op) => self.float_operation(op, args),
        }
    }

    fn float_operation(&self, op: FloatOp, args: &[Term]) -> Term {
        let width = op.result_width();
        if let Some(values) = args.iter().map(|&arg| self.value(arg)).collect::<Option<SmallVec<[_; 3]>>>() {
            return self.literal(&Op::Float(op).evaluate(width, args.len(), |index| &values[index]));
        }
        float::simplify(self, op, args).unwrap_or_else(|| self.intern(Op::Float(op), width, args))
    }
}

impl Domain for Terms {
    type Bits = Term;
    type Bool = Term;

    fn constant(&self, value: &Bits) -> Term {
        self.literal(value)
    }

    fn upper_bound(&self, a: &Term) -> u64 {
        self.unsigned_bounds(*a).1.to_u64().unwrap_or(u64::MAX)
    }

    #[inline]
    fn width(&self, a: &Term) -> u32 {
        self.width_of(*a)
    }

    fn unary(&self, op: UnaryOp, &a: &Term) -> Term {
        match op {
            UnaryOp::Not => self.complement(a),
            UnaryOp::Neg => self.sub(&self.int(self.width_of(a), 0), &a),
            _ => self.count_or_reverse(op, a),
        }
    }

    fn binary(&self, op: BinaryOp, &a: &Term, &b: &Term) -> Term {
        debug_assert_eq!(self.width_of(a), self.width_of(b));
        if let Some((a, b)) = self.value(a).zip(self.value(b)) {
            return self.literal(&a.binary(op, &b));
        }
        match op {
            BinaryOp::And => self.conjunction(&[a, b]),
            BinaryOp::Or => self.or(a, b),
            BinaryOp::Xor => self.parity(&[a, b]),
            BinaryOp::Add => self.add_multiple(a, 1, b),
            BinaryOp::Sub => self.add_multiple(a, -1, b),
            BinaryOp::Mul => self.multiply(a, b),
            BinaryOp::UDiv | BinaryOp::URem | BinaryOp::SDiv | BinaryOp::SRem => self.divide(op, a, b),
            BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr => self.shift(op, a, b),
        }
    }

    fn relates(&self, relation: Relation, &a: &Term, &b: &Term) -> Term {
        debug_assert_eq!(self.width_of(a), self.width_of(b));
        if let Some((a, b)) = self.value(a).zip(self.value(b)) {
            return self.truth(a.relates(relation, &b));
        }
        match relation {
            Relation::Eq => self.equal(a, b),
            Relation::Ult | Relation::Slt => self.less(relation, a, b),
            _ => self.overflows(relation, a, b),
        }
    }

    fn float(&self, op: FloatOp, operands: &[&Term]) -> Term {
        self.float_operation(op, &operands.iter().map(|&&operand| operand).collect::<Args>())
    }

    fn up_to_nan(&self, format: Format, a: &Term) -> Term {
        float::up_to_nan(self, format, *a)
    }

    fn extract(&self, a: &Term, low: u32, width: u32) -> Term {
        self.slice(*a, low, width)
    }

    fn concat(&self, high: &Term, low: &Term) -> Term {
        self.join(&[*low, *high])
    }

    fn zext(&self, a: &Term, width: u32) -> Term {
        match width - self.width_of(*a) {
            0 => *a,
            extra => self.join(&[*a, self.int(extra, 0)]),
        }
    }

    fn sext(&self, a: &Term, width: u32) -> Term {
        self.sign_extend(*a, width)
    }

    fn ite(&self, condition: Term, then: &Term, otherwise: &Term) -> Term {
        self.choose(condition, *then, *otherwise)
    }

    #[inline]
    fn truth(&self, value: bool) -> Term {
        if value { Term::TRUE } else { Term::FALSE }
    }

    #[inline]
    fn not(&self, a: Term) -> Term {
        self.known_truth(a).map_or_else(|| self.complement(a), |value| self.truth(!value))
    }

    #[inline]
    fn and(&self, a: Term, b: Term) -> Term {
        match (a, b) {
            (Term::FALSE, _) | (_, Term::FALSE) => Term::FALSE,
            (Term::TRUE, other) | (other, Term::TRUE) => other,
            _ => self.conjunction(&[a, b]),
        }
    }

    #[inline]
    fn or(&self, a: Term, b: Term) -> Term {
        match (a, b) {
            (Term::TRUE, _) | (_, Term::TRUE) => Term::TRUE,
            (Term::FALSE, other) | (other, Term::FALSE) => other,
            _ => self.complement(self.conjunction(&[self.complement(a), self.complement(b)])),
        }
    }

    fn xor(&self, a: Term, b: Term) -> Term {
        self.parity(&[a, b])
    }

    fn ite_bool(&self, condition: Term, then: Term, otherwise: Term) -> Term {
        self.choose(condition, then, otherwise)
    }

    fn all(&self, conditions: impl IntoIterator<Item = Term>) -> Term {
        match &conditions.into_iter().filter(|&condition| condition != Term::TRUE).collect::<Args>()[..] {
            [] => Term::TRUE,
            [only] => *only,
            several => self.conjunction(several),
        }
    }

    #[inline]
    fn to_bit(&self, a: Term) -> Term {
        a
    }

    fn bit(&self, a: &Term, index: u32) -> Term {
        self.slice(*a, index, 1)
    }

    #[inline]
    fn known(&self, a: &Term) -> Option<Bits> {
        self.value(*a)
    }

    #[inline]
    fn known_truth(&self, a: Term) -> Option<bool> {
        (a <= Term::TRUE).then_some(a == Term::TRUE)
    }
}
