//! Looking past the bits of a NaN, which no arithmetic depends on.

use bezoar_num::{Domain, FloatOp, Format};

use crate::term::Op;
use crate::{Term, Terms};

/// A term that is `a` or, where `a` is NaN, any NaN.
pub(crate) fn up_to_nan(terms: &Terms, format: Format, a: Term) -> Term {
    let simpler = match terms.op(a) {
        Op::Float(op) if op == FloatOp::WithNan(format) => Some(terms.child(a, 0)),
        Op::Ite => terms.recursively(|| {
            let [then, otherwise] = [1, 2].map(|arm| up_to_nan(terms, format, terms.child(a, arm)));
            terms.choose(terms.child(a, 0), then, otherwise)
        }),
        Op::Concat => through_sign(terms, format, a),
        _ => None,
    };
    simpler.unwrap_or(a)
}

fn through_sign(terms: &Terms, format: Format, a: Term) -> Option<Term> {
    let f = format.on(terms);
    let inner = Some(without_sign(terms, format, a)).filter(|&inner| inner != a)?;
    let number = terms.recursively(|| up_to_nan(terms, format, inner))?;
    let sign = sign_through(terms, a, inner, number);
    Some(if sign == f.sign(&number) { number } else { f.with_sign(&number, sign) })
}

/// The sign of `a`, read from `twin` where it was read from `inner`. The two must agree in sign.
pub(super) fn sign_through(terms: &Terms, a: Term, inner: Term, twin: Term) -> Term {
    match terms.strip_not(terms.is_negative(&a)) {
        (sign, negated) if sign == terms.is_negative(&inner) => {
            terms.complement_if(negated, terms.is_negative(&twin))
        }
        _ => terms.is_negative(&a),
    }
}

/// The float whose magnitude `a` has taken, or `a` itself.
pub(super) fn without_sign(terms: &Terms, format: Format, a: Term) -> Term {
    match terms.as_slice(format.on(terms).magnitude(&a)) {
        (whole, 0) if terms.width_of(whole) == format.width() => whole,
        _ => a,
    }
}

/// `number`, with the NaN that arithmetic gives in place of any other. An operation in normal form
/// stays as it is, so that building a term again changes nothing.
pub(super) fn canonical(terms: &Terms, format: Format, number: Term) -> Term {
    let number = up_to_nan(terms, format, number);
    match terms.op(number) {
        Op::Float(op) if op.format() == format && !matches!(op, FloatOp::ToInt { .. }) => number,
        _ => terms.float(FloatOp::WithNan(format), &[&number, &format.on(terms).nan()]),
    }
}

/// The normal form of [`FloatOp::WithNan`].
pub(super) fn with_nan(terms: &Terms, format: Format, number: Term, nan: Term) -> Term {
    let (f, op, number) = (format.on(terms), FloatOp::WithNan(format), up_to_nan(terms, format, number));
    let is_integer = matches!(terms.op(number), Op::Float(FloatOp::FromInt { to, .. }) if to == format);
    match terms.known_truth(f.is_nan(&number)) {
        _ if is_integer => number,
        Some(false) => number,
        Some(true) => terms.intern(Op::Float(op), format.width(), &[f.nan(), nan]),
        None => terms.intern(Op::Float(op), format.width(), &[number, nan]),
    }
}
