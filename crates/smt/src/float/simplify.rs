//! Normal forms of float operations. Signs are kept outside wherever rounding is symmetric, so that
//! negation and absolute value reduce to Boolean logic.

use bezoar_num::{Bits, Concrete, Domain, FloatOp, Floats, Format, Rounding};

use super::nan::{canonical, up_to_nan, with_nan};
use super::{by_reference, special};
use crate::term::{Args, Op};
use crate::{Term, Terms};

/// The normal form of `op` of `operands`, which are not all constant.
pub(crate) fn simplify(terms: &Terms, op: FloatOp, operands: &[Term]) -> Option<Term> {
    let numbers = Numbers::new(terms, op.format());
    match op {
        FloatOp::WithNan(format) => Some(with_nan(terms, format, operands[0], operands[1])),
        FloatOp::FromInt { signed, .. } => Some(numbers.of_integer(operands[0], signed)),
        FloatOp::ToInt { from, width, signed } => {
            Some(numbers.to_integer(up_to_nan(terms, from, operands[0]), width, signed))
        }
        _ => {
            let mut operands = Args::from_slice(operands);
            for operand in &mut operands[..op.float_operands()] {
                *operand = up_to_nan(terms, op.operand_format()?, *operand);
            }
            let number = numbers.special(op, &operands).unwrap_or_else(|| numbers.arithmetic(op, &operands));
            Some(canonical(terms, op.format(), number))
        }
    }
}

/// Builds results of one format. They are right up to the bits of a NaN, and so are the operands.
#[derive(Clone, Copy)]
pub(super) struct Numbers<'t> {
    pub(super) terms: &'t Terms,
    pub(super) f: Floats<'t, Terms>,
    pub(super) format: Format,
}

impl<'t> Numbers<'t> {
    pub(super) fn new(terms: &'t Terms, format: Format) -> Self {
        Self { terms, f: format.on(terms), format }
    }

    /// The operation as given, folded if its operands are constants or one choice between constants.
    pub(super) fn node(self, op: FloatOp, operands: &[Term]) -> Term {
        let terms = self.terms;
        let mut open = operands.iter().filter(|&&operand| !terms.is_constant(operand));
        let Some(&first) = open.next() else { return terms.float(op, &by_reference(operands)) };
        match terms.as_ite(first) {
            Some([condition, a, b])
                if terms.is_constant(a) && terms.is_constant(b) && open.next().is_none() =>
            {
                let [a, b] = [a, b].map(|arm| {
                    let replaced =
                        operands.iter().map(|&operand| if operand == first { arm } else { operand });
                    self.node(op, &replaced.collect::<Args>())
                });
                terms.choose(condition, a, b)
            }
            _ => terms.intern(Op::Float(op), op.result_width(), operands),
        }
    }

    /// Another operation, in normal form.
    pub(super) fn again(self, op: FloatOp, operands: &[Term]) -> Term {
        up_to_nan(self.terms, op.format(), self.terms.float(op, &by_reference(operands)))
    }

    /// The result, if a constant zero, infinity or NaN decides it.
    fn special(self, op: FloatOp, operands: &[Term]) -> Option<Term> {
        let (terms, concrete) = (self.terms, op.operand_format()?.on(&Concrete));
        let is_special = |value: Bits| concrete.is_zero(&value) || !concrete.is_finite(&value);
        operands[..op.float_operands()]
            .iter()
            .filter_map(|&operand| terms.value(operand))
            .any(is_special)
            .then_some(())?;
        let nan = op.gives_nan(terms, &by_reference(operands));
        if nan == Term::TRUE {
            return Some(self.f.nan());
        }
        let (_, value) = special::cases(terms, op, operands).into_iter().find(|case| case.0 == Term::TRUE)?;
        // A result that is an operand again is NaN already when that operand is.
        let same_nan = operands.iter().any(|operand| {
            self.f.magnitude(operand) == self.f.magnitude(&value) && self.f.is_nan(operand) == nan
        });
        Some(if same_nan { value } else { terms.choose(nan, self.f.nan(), value) })
    }

    fn arithmetic(self, op: FloatOp, operands: &[Term]) -> Term {
        let f = self.f;
        let product_sign = |a, b| self.terms.xor(f.sign(a), f.sign(b));
        match (op, operands) {
            (FloatOp::Add(_), &[a, b]) => self.sum(a, b),
            (FloatOp::Mul(_), [a, b]) => {
                let size = self.integer_product(*a, *b).unwrap_or_else(|| self.product(f.abs(a), f.abs(b)));
                f.with_sign(&size, product_sign(a, b))
            }
            (FloatOp::Div(_), [a, b]) => f.with_sign(&self.quotient(f.abs(a), f.abs(b)), product_sign(a, b)),
            (FloatOp::Rem(_), [a, b]) => f.with_sign(&self.exact(op, &[f.abs(a), f.abs(b)]), f.sign(a)),
            (FloatOp::Fma(_), [a, b, c]) => self.fused(f.abs(a), f.abs(b), product_sign(a, b), *c),
            (FloatOp::Round(..), &[a]) if self.is_whole(a) => a,
            (FloatOp::Round(_, Rounding::Down | Rounding::Up), _) => self.exact(op, operands),
            (FloatOp::Round(..), [a]) => f.with_sign(&self.exact(op, &[f.abs(a)]), f.sign(a)),
            (FloatOp::Scale(_), &[a, power]) => self.scaled(a, power),
            (FloatOp::Convert { from, .. }, &[a]) => self.converted(a, from),
            _ => self.node(op, operands),
        }
    }

    fn is(self, a: Term, value: &Bits) -> bool {
        self.terms.value(a).as_ref() == Some(value)
    }

    fn power_of_two(self, exponent: i64) -> Option<Term> {
        Some(self.terms.literal(&self.format.power_of_two(exponent.try_into().ok()?)?))
    }

    fn sum(self, a: Term, b: Term) -> Term {
        let Self { terms, f, format } = self;
        let (same_size, opposed) = (f.magnitude(&a) == f.magnitude(&b), terms.xor(f.sign(&a), f.sign(&b)));
        match (same_size, terms.known_truth(opposed), self.power_of_two(1)) {
            (true, Some(false), Some(two)) => self.again(FloatOp::Mul(format), &[a, two]),
            (true, Some(true), _) => terms.choose(f.is_finite(&a), f.zero(Term::FALSE), f.nan()),
            _ => {
                self.integer_sum(a, b).unwrap_or_else(|| self.node(FloatOp::Add(format), &self.ordered(a, b)))
            }
        }
    }

    /// An order that the signs play no part in, unless nothing else differs.
    fn ordered(self, a: Term, b: Term) -> [Term; 2] {
        if (self.f.magnitude(&a), a) <= (self.f.magnitude(&b), b) { [a, b] } else { [b, a] }
    }

    /// Of magnitudes, as is `quotient`.
    fn product(self, a: Term, b: Term) -> Term {
        match self.ordered(a, b) {
            [one, other] | [other, one] if self.is(one, &self.format.one()) => other,
            factors => self.node(FloatOp::Mul(self.format), &factors),
        }
    }

    fn quotient(self, a: Term, b: Term) -> Term {
        let Self { terms, f, format } = self;
        if a == b {
            let defined = terms.and(f.is_finite(&a), terms.not(f.is_zero(&a)));
            return terms.choose(defined, terms.literal(&format.one()), f.nan());
        }
        let divisor = terms.value(b).filter(|value| format.on(&Concrete).is_finite(value));
        let inverse = divisor.map(|value| format.decompose(&value)).and_then(|(significand, exponent)| {
            significand.is_power_of_two().then_some(())?;
            self.power_of_two(-i64::from(exponent) - i64::from(significand.ilog2()))
        });
        match inverse {
            Some(inverse) => self.again(FloatOp::Mul(format), &[a, inverse]),
            None => self.node(FloatOp::Div(format), &[a, b]),
        }
    }

    /// The product is of the magnitudes `a` and `b`, and is `negative` or not.
    fn fused(self, a: Term, b: Term, negative: Term, c: Term) -> Term {
        let Self { terms, f, format } = self;
        let is_exact = self.is(a, &format.one())
            || self.is(b, &format.one())
            || terms.value(a).zip(terms.value(b)).is_some_and(|(a, b)| multiplies_exactly(format, &a, &b));
        let product = || f.with_sign(&self.again(FloatOp::Mul(format), &[a, b]), negative);
        if is_exact {
            self.again(FloatOp::Add(format), &[product(), c])
        } else if self.is(c, &Bits::signed_min(format.width())) {
            product()
        } else {
            let [a, b] = self.ordered(a, b);
            self.node(FloatOp::Fma(format), &[f.with_sign(&a, negative), b, c])
        }
    }

    fn scaled(self, a: Term, power: Term) -> Term {
        let Self { terms, f, format } = self;
        match terms.value(power).and_then(|power| self.power_of_two(power.to_i64()?)) {
            Some(factor) => self.again(FloatOp::Mul(format), &[a, factor]),
            None => {
                let operands = [f.abs(&a), self.narrowest_signed(power)];
                f.with_sign(&self.node(FloatOp::Scale(format), &operands), f.sign(&a))
            }
        }
    }
}

fn multiplies_exactly(format: Format, a: &Bits, b: &Bits) -> bool {
    let (f, product) = (format.on(&Concrete), FloatOp::Mul(format).apply(&[a, b]));
    let lowest_bit = |value| {
        let (significand, exponent) = format.decompose(value);
        exponent + significand.trailing_zeros() as i32
    };
    // Rounding would have cleared the lowest bit.
    f.is_finite(&product) && !f.is_zero(&product) && lowest_bit(&product) == lowest_bit(a) + lowest_bit(b)
}
