//! Not, and, xor: on words and on Booleans alike.

use bezoar_num::{BinaryOp, Bits, Domain, UnaryOp};
use smallvec::SmallVec;

use crate::term::{Args, Facts, Op, Term, Terms};

/// A nested operation is flattened into its parent if it has at most this many operands.
const FLATTEN: usize = 24;
/// A mask is turned into slices if that makes at most this many.
const MAX_RUNS: usize = 5;

type Operands = SmallVec<[Term; 16]>;

impl Terms {
    pub(crate) fn complement(&self, a: Term) -> Term {
        match self.op(a) {
            Op::Not => self.child(a, 0),
            Op::Concat => {
                self.join(&self.children(a).iter().map(|&part| self.complement(part)).collect::<Args>())
            }
            _ => match self.value(a) {
                Some(value) => self.literal(&value.unary(UnaryOp::Not)),
                None => self.intern(Op::Not, self.width_of(a), &[a]),
            },
        }
    }

    pub(crate) fn complement_if(&self, negate: bool, a: Term) -> Term {
        if negate { self.complement(a) } else { a }
    }

    /// The term under a negation, and whether there was one.
    #[inline]
    pub(crate) fn strip_not(&self, a: Term) -> (Term, bool) {
        if self.op(a) == Op::Not { (self.child(a, 0), true) } else { (a, false) }
    }

    /// The operands of the `And` that `a` negates.
    pub(crate) fn as_negated_and(&self, a: Term) -> Option<Args> {
        let (inner, negated) = self.strip_not(a);
        (negated && self.op(inner) == Op::And).then(|| self.children(inner))
    }

    /// Sorts out the operands of an associative operation, and folds its constants into `constant`.
    fn flatten(&self, op: Op, fold: BinaryOp, args: &[Term], constant: &mut Bits) -> Operands {
        let mut operands = Operands::new();
        for &arg in args {
            match (self.op(arg) == op).then(|| self.children(arg)) {
                Some(nested) if nested.len() <= FLATTEN => operands.extend_from_slice(&nested),
                _ => operands.push(arg),
            }
        }
        operands.retain(|operand| {
            self.value(*operand).map(|value| *constant = constant.binary(fold, &value)).is_none()
        });
        operands.sort_unstable();
        operands
    }

    pub(crate) fn conjunction(&self, args: &[Term]) -> Term {
        let width = self.width_of(args[0]);
        let mut mask = Bits::ones(width);
        let mut operands = self.flatten(Op::And, BinaryOp::And, args, &mut mask);
        operands.dedup();
        if mask.is_zero() || self.has_complementary_pair(&operands) {
            return self.int(width, 0);
        }
        let rest = match operands[..] {
            [] => return self.literal(&mask),
            [only] => only,
            _ => self
                .resolve_units(&operands)
                .or_else(|| self.merge_complementary_cases(&operands))
                .or_else(|| self.and_by_known_bits(&operands))
                .unwrap_or_else(|| self.intern(Op::And, width, &operands)),
        };
        if mask.is_ones() { rest } else { self.masked(rest, self.literal(&mask)) }
    }

    fn masked(&self, a: Term, mask: Term) -> Term {
        self.and_by_known_bits(&[a, mask])
            .or_else(|| self.map_constant_arms(a, |arm| self.bit_and(&arm, &mask)))
            .unwrap_or_else(|| self.intern(Op::And, self.width_of(a), &[a.min(mask), a.max(mask)]))
    }

    /// `a & !a` is zero.
    fn has_complementary_pair(&self, sorted: &[Term]) -> bool {
        sorted.iter().any(|&a| self.op(a) == Op::Not && sorted.binary_search(&self.child(a, 0)).is_ok())
    }

    /// `a & !(a & b)` is `a & !b`, and `a & !(!a & b)` is `a`.
    fn resolve_units(&self, sorted: &[Term]) -> Option<Term> {
        let holds = |a: Term| sorted.binary_search(&a).is_ok();
        let mut denied = Operands::new();
        denied.extend(sorted.iter().filter(|&&a| self.op(a) == Op::Not).map(|&a| self.child(a, 0)));
        denied.sort_unstable();
        let fails =
            |a: Term| denied.binary_search(&a).is_ok() || self.op(a) == Op::Not && holds(self.child(a, 0));
        let touched =
            |a: Term| self.as_negated_and(a).filter(|inner| inner.iter().any(|&b| holds(b) || fails(b)));
        sorted.iter().find_map(|&a| touched(a))?;
        let ones = self.ones(self.width_of(sorted[0]));
        let resolve = |&a: &Term| match touched(a) {
            None => a,
            Some(inner) if inner.iter().any(|&b| fails(b)) => ones,
            Some(inner) => {
                let open: Args = inner.iter().map(|&b| if holds(b) { ones } else { b }).collect();
                self.complement(self.conjunction(&open))
            }
        };
        self.recursively(|| self.conjunction(&sorted.iter().map(resolve).collect::<Operands>()))
    }

    /// `(p & c) | (p & !c)` is `p`, as where two branches meet.
    fn merge_complementary_cases(&self, operands: &[Term]) -> Option<Term> {
        const MAX_OPERANDS: usize = 6;
        if operands.len() > MAX_OPERANDS {
            return None;
        }
        let cases: SmallVec<[_; MAX_OPERANDS]> =
            operands.iter().filter_map(|&a| Some((a, self.as_negated_and(a)?))).collect();
        let sole_extra = |a: &Args, b: &Args| {
            let mut extra = a.iter().filter(|term| b.binary_search(term).is_err());
            extra.next().copied().filter(|_| extra.next().is_none())
        };
        let pairs = cases.iter().enumerate().flat_map(|(i, a)| cases[..i].iter().map(move |b| (a, b)));
        pairs.filter(|((_, a), (_, b))| a.len() == b.len()).find_map(|((first, a), (second, b))| {
            let (c, d) = (sole_extra(a, b)?, sole_extra(b, a)?);
            (self.strip_not(c).0 == self.strip_not(d).0).then_some(())?;
            self.recursively(|| {
                let shared: Args = a.iter().copied().filter(|&term| term != c).collect();
                let mut rest: Args =
                    operands.iter().copied().filter(|term| term != first && term != second).collect();
                rest.push(self.complement(self.conjunction(&shared)));
                self.conjunction(&rest)
            })
        })
    }

    /// Where each bit is known in one of two operands, the result is made of slices.
    fn and_by_known_bits(&self, operands: &[Term]) -> Option<Term> {
        let &[a, b] = operands else { return None };
        let width = self.width_of(a);
        if width == 1 || width > Facts::MAX_WIDTH {
            return None;
        }
        let (of_a, of_b) = (self.facts(a), self.facts(b));
        let (keeps_a, keeps_b) = (of_b.ones() | of_a.zeros(), of_a.ones() | of_b.zeros());
        (keeps_a | keeps_b == of_a.mask()).then_some(())?;
        let mut runs = SmallVec::<[_; MAX_RUNS]>::new();
        let mut low = 0;
        while low < width {
            let (from_a, from_b) = ((keeps_a >> low).trailing_ones(), (keeps_b >> low).trailing_ones());
            (runs.len() < MAX_RUNS).then_some(())?;
            runs.push((if from_a >= from_b { a } else { b }, low, from_a.max(from_b)));
            low += from_a.max(from_b);
        }
        self.recursively(|| {
            self.join(
                &runs.iter().map(|&(source, low, width)| self.slice(source, low, width)).collect::<Args>(),
            )
        })
    }

    /// The xor of the operands. Negations move outside, and equal operands cancel.
    pub(crate) fn parity(&self, args: &[Term]) -> Term {
        let width = self.width_of(args[0]);
        let negated = args.iter().filter(|&&arg| self.op(arg) == Op::Not).count() % 2 == 1;
        let mut constant = if negated { Bits::ones(width) } else { Bits::zero(width) };
        let stripped: Args = args.iter().map(|&arg| self.strip_not(arg).0).collect();
        let sorted = self.flatten(Op::Xor, BinaryOp::Xor, &stripped, &mut constant);
        let mut operands: Args =
            sorted.chunk_by(Term::eq).filter(|run| run.len() % 2 == 1).map(|run| run[0]).collect();
        let negate = constant.bit(0);
        if negate {
            constant = constant.unary(UnaryOp::Not);
        }
        if !constant.is_zero() || operands.is_empty() {
            operands.push(self.literal(&constant));
            operands.sort_unstable();
        }
        let result = match operands[..] {
            [only] => only,
            _ => self.xor_of_disjoint(&operands).unwrap_or_else(|| self.intern(Op::Xor, width, &operands)),
        };
        self.complement_if(negate, result)
    }

    /// Operands that share no set bit combine as by "or".
    fn xor_of_disjoint(&self, operands: &[Term]) -> Option<Term> {
        let &[a, b] = operands else { return None };
        let (of_a, of_b) = (self.facts(a), self.facts(b));
        (of_a.zeros() | of_b.zeros() == of_a.mask()).then(|| self.or(a, b))
    }

    pub(crate) fn count_or_reverse(&self, op: UnaryOp, a: Term) -> Term {
        if let Some(value) = self.value(a) {
            return self.literal(&value.unary(op));
        }
        match (op, self.op(a), self.width_of(a)) {
            (UnaryOp::CountOnes | UnaryOp::ReverseBits, _, 1) => a,
            (_, _, 1) => self.complement(a),
            (UnaryOp::ReverseBits, Op::Unary(UnaryOp::ReverseBits), _) => self.child(a, 0),
            (UnaryOp::CountOnes, Op::Unary(UnaryOp::ReverseBits), _) => self.unary(op, &self.child(a, 0)),
            (UnaryOp::CountOnes, Op::Not, width) => {
                self.sub(&self.int(width, width.into()), &self.unary(op, &self.child(a, 0)))
            }
            (_, _, width) => self.intern(Op::Unary(op), width, &[a]),
        }
    }
}
