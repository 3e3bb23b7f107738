//! Normal forms of conversions: exact ones cancel, and work is done in the narrowest format.

use bezoar_num::{Bits, Domain, FloatOp, Format, Rounding};

use super::nan::{sign_through, without_sign};
use super::simplify::Numbers;
use crate::term::{Args, Op};
use crate::{Term, Terms};

/// Between formats.
impl Numbers<'_> {
    /// The operation of this format whose result, up to its sign, is `a`.
    fn origin(self, a: Term) -> Option<(FloatOp, Args)> {
        let origin = self.terms.as_float(without_sign(self.terms, self.format, a));
        origin.filter(|(op, _)| op.format() == self.format && !matches!(op, FloatOp::ToInt { .. }))
    }

    /// The narrower number that `a` was widened from.
    fn before_widening(self, a: Term) -> Option<(Format, Term)> {
        let (FloatOp::Convert { from, .. }, operands) = self.origin(a)? else { return None };
        self.format
            .contains(from)
            .then(|| (from, from.on(self.terms).with_sign(&operands[0], self.f.sign(&a))))
    }

    /// `a` in the format `narrow`, if it plainly fits.
    fn narrowed(self, a: Term, narrow: Format) -> Option<Term> {
        let (there, back) = (
            FloatOp::Convert { from: self.format, to: narrow },
            FloatOp::Convert { from: narrow, to: self.format },
        );
        let fits = match self.terms.value(a) {
            Some(value) => back.apply(&[&there.apply(&[&value])]) == value,
            None => {
                self.before_widening(a).is_some_and(|(from, _)| narrow.contains(from))
                    || self.integer_size(a).is_some_and(|size| holds_exactly(self.terms, narrow, size))
            }
        };
        fits.then(|| self.again(there, &[a]))
    }

    pub(super) fn converted(self, a: Term, from: Format) -> Term {
        let (source, to) = (Numbers::new(self.terms, from), self.format);
        if from == to {
            return a;
        }
        if let Some((first, a)) = source.before_widening(a) {
            return self.again(FloatOp::Convert { from: first, to }, &[a]);
        }
        let direct = source.integer_size(a).map(|(integer, signed)| self.of_integer(integer, signed));
        match direct.or_else(|| self.rounded_once(a, source)) {
            Some(twin) => {
                self.f.with_sign(&twin, sign_through(self.terms, a, without_sign(self.terms, from, a), twin))
            }
            None => {
                let size = self.node(FloatOp::Convert { from, to }, &[source.f.abs(&a)]);
                self.f.with_sign(&size, source.f.sign(&a))
            }
        }
    }

    /// Up to its sign, `a` narrowed to this format, if it was computed from numbers that fit. A second
    /// rounding does no harm to the basic operations where the first kept twice the bits and two more.
    fn rounded_once(self, a: Term, wide: Self) -> Option<Term> {
        let is_harmless =
            wide.format.contains(self.format) && wide.format.precision() >= 2 * self.format.precision() + 2;
        let (op, operands) = wide.origin(a).filter(|_| is_harmless)?;
        let narrow = match op {
            FloatOp::Add(_) => FloatOp::Add,
            FloatOp::Mul(_) => FloatOp::Mul,
            FloatOp::Div(_) => FloatOp::Div,
            FloatOp::Sqrt(_) => FloatOp::Sqrt,
            _ => return None,
        };
        let operands: Option<Args> = operands.iter().map(|&a| wide.narrowed(a, self.format)).collect();
        Some(self.again(narrow(self.format), &operands?))
    }

    /// A remainder or a rounding to an integer, whose result fits any format that its operands fit.
    pub(super) fn exact(self, op: FloatOp, operands: &[Term]) -> Term {
        let narrowed = || {
            let (from, _) = operands.iter().filter_map(|&a| self.before_widening(a)).max()?;
            let operands: Option<Args> = operands.iter().map(|&a| self.narrowed(a, from)).collect();
            let op = if let FloatOp::Round(_, mode) = op {
                FloatOp::Round(from, mode)
            } else {
                FloatOp::Rem(from)
            };
            Some(self.again(FloatOp::Convert { from, to: self.format }, &[self.again(op, &operands?)]))
        };
        narrowed().unwrap_or_else(|| self.node(op, operands))
    }
}

/// An integer term, and whether it is signed.
type Integer = (Term, bool);

fn holds_exactly(terms: &Terms, format: Format, (integer, signed): Integer) -> bool {
    terms.width_of(integer) - u32::from(signed) <= format.precision()
}

/// To and from integers.
impl Numbers<'_> {
    pub(super) fn narrowest_signed(self, a: Term) -> Term {
        let (terms, width) = (self.terms, self.terms.width_of(a));
        let inner = terms.strip_not(a).0;
        let needed = match terms.op(inner) {
            Op::SignExtend => terms.width_of(terms.child(inner, 0)),
            _ => width + 1 - terms.leading_zeros(inner).max(1),
        };
        terms.slice(a, 0, needed)
    }

    pub(super) fn of_integer(self, a: Term, signed: bool) -> Term {
        let (terms, zeros) = (self.terms, self.terms.leading_zeros(a));
        let signed = signed && zeros == 0;
        let a = if signed {
            self.narrowest_signed(a)
        } else {
            terms.slice(a, 0, (terms.width_of(a) - zeros).max(1))
        };
        self.node(FloatOp::FromInt { to: self.format, signed }, &[a])
    }

    /// An integer that has exactly the magnitude of `a`.
    fn integer_size(self, a: Term) -> Option<Integer> {
        let (FloatOp::FromInt { signed, .. }, operands) = self.origin(a)? else { return None };
        Some((operands[0], signed)).filter(|&integer| holds_exactly(self.terms, self.format, integer))
    }

    /// A signed integer whose conversion is exactly `a`.
    fn integer_value(self, a: Term) -> Option<Term> {
        let Self { terms, format, .. } = self;
        if let Some(value) = terms.value(a) {
            let width = format.precision() + 1;
            let integer = FloatOp::ToInt { from: format, width, signed: true }.apply(&[&value]);
            let fits = FloatOp::FromInt { to: format, signed: true }.apply(&[&integer]) == value;
            let needed = (integer.magnitude().significant_bits() + 1).min(width);
            return fits.then(|| terms.literal(&integer.extract(0, needed)));
        }
        let (integer, signed) = self.integer_size(a).filter(|_| self.is_integer_node(a))?;
        Some(terms.zext(&integer, terms.width_of(integer) + u32::from(!signed)))
    }

    fn is_integer_node(self, a: Term) -> bool {
        matches!(self.terms.op(a), Op::Float(FloatOp::FromInt { to, .. }) if to == self.format)
    }

    pub(super) fn is_whole(self, a: Term) -> bool {
        match self.origin(a) {
            Some((FloatOp::Round(..) | FloatOp::FromInt { .. }, _)) => true,
            _ => self.before_widening(a).is_some_and(|(from, a)| Numbers::new(self.terms, from).is_whole(a)),
        }
    }

    /// The sum of exact conversions is the conversion of the sum.
    pub(super) fn integer_sum(self, a: Term, b: Term) -> Option<Term> {
        let (a, b) = self.integer_pair(a, b)?;
        let width = self.terms.width_of(a).max(self.terms.width_of(b)) + 1;
        Some(self.of_integer(self.terms.add(&self.terms.sext(&a, width), &self.terms.sext(&b, width)), true))
    }

    /// Likewise the product, up to its sign.
    pub(super) fn integer_product(self, a: Term, b: Term) -> Option<Term> {
        let (a, b) = self.integer_pair(a, b)?;
        let width = self.terms.width_of(a) + self.terms.width_of(b);
        Some(self.of_integer(self.terms.mul(&self.terms.sext(&a, width), &self.terms.sext(&b, width)), true))
    }

    fn integer_pair(self, a: Term, b: Term) -> Option<(Term, Term)> {
        (self.is_integer_node(a) || self.is_integer_node(b)).then_some(())?;
        self.integer_value(a).zip(self.integer_value(b))
    }

    pub(super) fn to_integer(self, a: Term, width: u32, signed: bool) -> Term {
        let Self { terms, f, format } = self;
        if let Some((from, a)) = self.before_widening(a) {
            return terms.float(FloatOp::ToInt { from, width, signed }, &[&a]);
        }
        if let Some(integer) = self.integer_value(a) {
            return saturated(terms, integer, width, signed);
        }
        let a = match self.origin(a) {
            Some((FloatOp::Round(_, Rounding::TowardZero), inner)) => f.with_sign(&inner[0], f.sign(&a)),
            _ => a,
        };
        self.node(FloatOp::ToInt { from: format, width, signed }, &[a])
    }
}

/// The value of `width` bits that is nearest to the signed `integer`.
fn saturated(terms: &Terms, integer: Term, width: u32, signed: bool) -> Term {
    let wide = terms.width_of(integer).max(width + 1);
    let (least, most) = match signed {
        true => (Bits::signed_min(width).sext(wide), Bits::signed_max(width).zext(wide)),
        false => (Bits::zero(wide), Bits::ones(width).zext(wide)),
    };
    let (value, least, most) = (terms.sext(&integer, wide), terms.literal(&least), terms.literal(&most));
    let low = |term| terms.slice(term, 0, width);
    let capped = terms.choose(terms.slt(&most, &value), low(most), low(value));
    terms.choose(terms.slt(&value, &least), low(least), capped)
}
