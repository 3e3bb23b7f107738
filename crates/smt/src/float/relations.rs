//! What is true of two operations' results together.

use bezoar_num::{Domain, FloatOp, Floats};

/// An operation, its operands and its result.
pub(super) type Node<'a, D> = (FloatOp, &'a [<D as Domain>::Bits], <D as Domain>::Bits);

/// A fact that ties the two results to each other, if the operations are of a kind.
pub(super) fn between<D: Domain>(d: &D, first: Node<'_, D>, second: Node<'_, D>) -> Option<D::Bool> {
    let ((op, xs, r), (other, ys, s)) = (first, second);
    if let (FloatOp::FromInt { to, signed }, FloatOp::FromInt { to: other_to, signed: other_signed }) =
        (op, other)
    {
        let width = d.width(&xs[0]).max(d.width(&ys[0])) + 1;
        let wide = |a, signed| if signed { d.sext(a, width) } else { d.zext(a, width) };
        let (x, y) = (wide(&xs[0], signed), wide(&ys[0], other_signed));
        let exact = width - 1 - u32::from(signed && other_signed) <= to.precision();
        return (to == other_to)
            .then(|| monotonic(to.on(d), [d.slt(&x, &y), d.slt(&y, &x)], [&r, &s], exact));
    }
    (op == other).then_some(())?;
    let f = op.format().on(d);
    let same_size = |a, b| d.eq(&f.magnitude(a), &f.magnitude(b));
    let commuted = |same: &dyn Fn(usize, usize) -> D::Bool| {
        d.or(d.and(same(0, 0), same(1, 1)), d.and(same(0, 1), same(1, 0)))
    };
    let fact = match op {
        FloatOp::Add(_) => {
            let opposite = commuted(&|i, j| d.eq(&xs[i], &f.negate(&ys[j])));
            let equal = d.implies(commuted(&|i, j| d.eq(&xs[i], &ys[j])), d.eq(&r, &s));
            d.and(equal, d.implies(opposite, same_size(&r, &s)))
        }
        FloatOp::Mul(_) => d.implies(commuted(&|i, j| same_size(&xs[i], &ys[j])), same_size(&r, &s)),
        FloatOp::Div(_) | FloatOp::Rem(_) => {
            d.implies(d.and(same_size(&xs[0], &ys[0]), same_size(&xs[1], &ys[1])), same_size(&r, &s))
        }
        FloatOp::Fma(_) => {
            let product_sign = |factors: &[D::Bits]| d.xor(f.sign(&factors[0]), f.sign(&factors[1]));
            let flipped = d.xor(product_sign(xs), product_sign(ys));
            let sizes = d.and(commuted(&|i, j| same_size(&xs[i], &ys[j])), same_size(&xs[2], &ys[2]));
            let addend_follows = d.not(d.xor(flipped, d.xor(f.sign(&xs[2]), f.sign(&ys[2]))));
            let zero_sign_kept = d.or(flipped, d.not(d.xor(f.sign(&r), f.sign(&s))));
            let sign_follows = d.or(f.is_zero(&r), d.not(d.xor(flipped, d.xor(f.sign(&r), f.sign(&s)))));
            d.implies(d.and(sizes, addend_follows), d.all([same_size(&r, &s), zero_sign_kept, sign_follows]))
        }
        FloatOp::Sqrt(_) | FloatOp::Round(..) | FloatOp::Convert { .. } => {
            let from = op.operand_format()?;
            let order = [from.on(d).precedes(&xs[0], &ys[0]), from.on(d).precedes(&ys[0], &xs[0])];
            monotonic(f, order, [&r, &s], from != f.format && f.format.contains(from))
        }
        _ => return None,
    };
    Some(d.or(f.is_unordered(&r, &s), fact))
}

/// Results keep the order of their operands, given as whether each is before the other.
fn monotonic<D: Domain>(
    f: Floats<'_, D>,
    order: [D::Bool; 2],
    [r, s]: [&D::Bits; 2],
    strict: bool,
) -> D::Bool {
    let d = f.domain;
    let follows = |before, after| if strict { d.not(d.xor(before, after)) } else { d.implies(after, before) };
    let equal = d.implies(d.not(d.any(order)), d.eq(r, s));
    d.all([equal, follows(order[0], f.precedes(r, s)), follows(order[1], f.precedes(s, r))])
}
