//! Sums with constant coefficients.

use bezoar_num::{BinaryOp, Bits, Domain, UnaryOp};
use smallvec::{SmallVec, smallvec};

use crate::term::{Op, Term, Terms};

/// A sum is flattened into another if it has at most this many summands.
const FLATTEN: usize = 96;

/// `constant + Σ coefficient * atom`, with sorted atoms and no zero coefficient.
#[derive(Clone, Debug)]
pub(crate) struct Linear {
    pub(crate) constant: Bits,
    pub(crate) summands: SmallVec<[(Term, Bits); 3]>,
}

impl Linear {
    pub(crate) fn constant(constant: Bits) -> Self {
        Self { constant, summands: SmallVec::new() }
    }

    pub(crate) fn atom(atom: Term, width: u32) -> Self {
        Self { constant: Bits::zero(width), summands: smallvec![(atom, Bits::new(width, 1))] }
    }

    /// Adds `scale * other`.
    pub(crate) fn add(&mut self, scale: &Bits, other: &Self) {
        let scaled = |value: &Bits| value.binary(BinaryOp::Mul, scale);
        self.constant = self.constant.binary(BinaryOp::Add, &scaled(&other.constant));
        for (atom, coefficient) in &other.summands {
            match self.summands.binary_search_by_key(atom, |(atom, _)| *atom) {
                Ok(index) => {
                    self.summands[index].1 =
                        self.summands[index].1.binary(BinaryOp::Add, &scaled(coefficient))
                }
                Err(index) => self.summands.insert(index, (*atom, scaled(coefficient))),
            }
        }
        self.summands.retain(|(_, coefficient)| !coefficient.is_zero());
    }

    pub(crate) fn negated(mut self) -> Self {
        self.constant = self.constant.unary(UnaryOp::Neg);
        self.summands.iter_mut().for_each(|(_, coefficient)| *coefficient = coefficient.unary(UnaryOp::Neg));
        self
    }

    /// `!x` is `-x - 1`.
    pub(crate) fn complemented(self) -> Self {
        Self { constant: self.constant.unary(UnaryOp::Not), ..self.negated() }
    }

    /// Whether the sum is written in terms of its negation, which then does not lead negatively.
    pub(crate) fn leads_negatively(&self) -> bool {
        let mut signed = self.summands.iter().map(|(_, c)| c).filter(|c| c.trailing_zeros() + 1 < c.width());
        signed.next().is_some_and(Bits::is_negative)
    }
}

/// The multiplicative inverse of an odd number, by Newton's iteration.
pub(crate) fn odd_inverse(odd: &Bits) -> Bits {
    if odd.significant_bits() == 1 || odd.is_ones() {
        return odd.clone();
    }
    let two = Bits::new(odd.width(), 2);
    (0..odd.width().ilog2()).fold(odd.clone(), |inverse, _| {
        inverse.binary(BinaryOp::Mul, &two.binary(BinaryOp::Sub, &odd.binary(BinaryOp::Mul, &inverse)))
    })
}

impl Terms {
    /// `a - b`, if it is plainly constant. Builds nothing.
    pub fn constant_difference(&self, a: Term, b: Term) -> Option<Bits> {
        let (a, b) = (self.linear_as_written(a), self.linear_as_written(b));
        (a.summands == b.summands).then(|| a.constant.binary(BinaryOp::Sub, &b.constant))
    }

    pub(crate) fn difference_as_written(&self, a: Term, b: Term) -> Linear {
        let mut difference = self.linear_as_written(a);
        difference.add(&Bits::ones(self.width_of(a)), &self.linear_as_written(b));
        difference
    }

    /// The summands that the node itself lists.
    pub(crate) fn linear_as_written(&self, a: Term) -> Linear {
        match self.op(a) {
            Op::Not => self.linear_as_written(self.child(a, 0)).complemented(),
            Op::Sum => {
                let args = self.children(a);
                let value = |term| self.value(term).expect("a coefficient is constant");
                let summands = args[1..].chunks(2).map(|pair| (pair[1], value(pair[0]))).collect();
                Linear { constant: value(args[0]), summands }
            }
            _ => self.value(a).map_or_else(|| Linear::atom(a, self.width_of(a)), Linear::constant),
        }
    }

    /// The term as a sum, seeing through shifts and extensions.
    pub(crate) fn linear(&self, a: Term) -> Linear {
        let width = self.width_of(a);
        let sum = match self.op(a) {
            Op::Not => Some(self.linear(self.child(a, 0)).complemented()),
            Op::Concat => self.linear_of_parts(a),
            Op::SignExtend if self.width_of(self.child(a, 0)) == 1 => {
                Some(Linear::atom(self.zext(&self.child(a, 0), width), width).negated())
            }
            _ => Some(self.linear_as_written(a)),
        };
        sum.filter(|sum| sum.summands.len() <= FLATTEN).unwrap_or_else(|| Linear::atom(a, width))
    }

    /// `a + scale * b`, as a sum.
    pub(crate) fn combine(&self, a: Term, scale: i128, b: Term) -> Linear {
        let mut sum = self.linear(a);
        sum.add(&Bits::signed(self.width_of(a), scale), &self.linear(b));
        sum
    }

    pub(crate) fn add_multiple(&self, a: Term, scale: i128, b: Term) -> Term {
        if self.value(b).is_some_and(|value| value.is_zero()) {
            a
        } else {
            self.sum(self.combine(a, scale, b))
        }
    }

    /// The sum with the operands of an [`Op::Sum`], which need not be in normal form.
    pub(crate) fn rebuild_sum(&self, args: &[Term]) -> Term {
        let mut sum = self.linear(args[0]);
        for pair in args[1..].chunks(2) {
            sum.add(&self.linear(pair[0]).constant, &self.linear(pair[1]));
        }
        self.sum(sum)
    }

    pub(crate) fn sum(&self, sum: Linear) -> Term {
        let width = sum.constant.width();
        if sum.summands.is_empty() {
            return self.literal(&sum.constant);
        }
        if sum.leads_negatively() {
            return self.complement(self.sum(sum.complemented()));
        }
        let mut args = SmallVec::<[Term; 8]>::new();
        if width == 1 {
            args.extend(sum.summands.iter().map(|(atom, _)| *atom));
            return self.complement_if(sum.constant.bit(0), self.parity(&args));
        }
        self.single_summand(&sum).unwrap_or_else(|| {
            args.push(self.literal(&sum.constant));
            args.extend(
                sum.summands.iter().flat_map(|(atom, coefficient)| [self.literal(coefficient), *atom]),
            );
            self.intern(Op::Sum, width, &args)
        })
    }

    fn single_summand(&self, sum: &Linear) -> Option<Term> {
        let [(atom, coefficient)] = &sum.summands[..] else { return None };
        let (width, shift) = (coefficient.width(), coefficient.trailing_zeros());
        let is_shift = coefficient.count_ones() == 1 && sum.constant.significant_bits() <= shift;
        if is_shift && shift == 0 {
            return Some(*atom);
        }
        if is_shift && !matches!(self.op(*atom), Op::Product | Op::Sum) {
            return Some(self.join(&[
                self.literal(&sum.constant.extract(0, shift)),
                self.slice(*atom, 0, width - shift),
            ]));
        }
        self.map_constant_arms(*atom, |arm| {
            self.add(&self.mul(&arm, &self.literal(coefficient)), &self.literal(&sum.constant))
        })
    }
}
