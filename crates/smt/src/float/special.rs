//! Results that need no arithmetic: those of zeros and infinities.

use bezoar_num::{Domain, FloatOp};
use smallvec::{SmallVec, smallvec};

/// Conditions, each with the result that it gives unless that is NaN.
pub(super) type Cases<D> = SmallVec<[(<D as Domain>::Bool, <D as Domain>::Bits); 4]>;

pub(super) fn cases<D: Domain>(d: &D, op: FloatOp, operands: &[D::Bits]) -> Cases<D> {
    let f = op.format().on(d);
    let either = |test: fn(_, &D::Bits) -> D::Bool, a, b| d.or(test(f, a), test(f, b));
    let any_infinite = |a, b| either(bezoar_num::Floats::is_infinite, a, b);
    let any_zero = |a, b| either(bezoar_num::Floats::is_zero, a, b);
    let product_sign = |a, b| d.xor(f.sign(a), f.sign(b));
    // Adding a zero changes at most the sign of another.
    let plus_zero = |a, negative| f.with_sign(a, d.and(f.sign(a), d.or(negative, d.not(f.is_zero(a)))));
    match (op, operands) {
        (FloatOp::Add(_), [a, b]) => smallvec![
            (f.is_zero(a), plus_zero(b, f.sign(a))),
            (f.is_zero(b), plus_zero(a, f.sign(b))),
            (f.is_infinite(a), a.clone()),
            (f.is_infinite(b), b.clone()),
        ],
        (FloatOp::Mul(_), [a, b]) => smallvec![
            (any_zero(a, b), f.zero(product_sign(a, b))),
            (any_infinite(a, b), f.infinity(product_sign(a, b))),
        ],
        (FloatOp::Div(_), [a, b]) => smallvec![
            (d.or(f.is_zero(a), f.is_infinite(b)), f.zero(product_sign(a, b))),
            (d.or(f.is_infinite(a), f.is_zero(b)), f.infinity(product_sign(a, b))),
        ],
        (FloatOp::Rem(_), [a, b]) => smallvec![
            (d.or(f.is_zero(a), f.is_infinite(b)), a.clone()),
            (d.ult(&f.magnitude(a), &f.magnitude(b)), a.clone()),
            (d.eq(&f.magnitude(a), &f.magnitude(b)), f.zero(f.sign(a))),
        ],
        (FloatOp::Fma(_), [a, b, c]) => smallvec![
            (any_zero(a, b), plus_zero(c, product_sign(a, b))),
            (any_infinite(a, b), f.infinity(product_sign(a, b))),
            (f.is_infinite(c), c.clone()),
        ],
        (FloatOp::Sqrt(_) | FloatOp::Round(..) | FloatOp::Scale(_), [a, ..]) => {
            smallvec![(d.or(f.is_zero(a), f.is_infinite(a)), a.clone())]
        }
        (FloatOp::Convert { from, .. }, [a]) => smallvec![
            (from.on(d).is_zero(a), f.zero(d.is_negative(a))),
            (from.on(d).is_infinite(a), f.infinity(d.is_negative(a))),
        ],
        _ => Cases::<D>::new(),
    }
}
