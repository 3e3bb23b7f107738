//! What is true of one operation's result, and much cheaper than its circuit.

use bezoar_num::{Bits, Domain, FloatOp, Floats, Format, Rounding};

use super::special;

/// Facts about `result`, which is `op` of `operands`.
pub(super) fn of<D: Domain>(d: &D, op: FloatOp, operands: &[D::Bits], result: &D::Bits) -> Vec<D::Bool> {
    let references: Vec<&D::Bits> = operands.iter().collect();
    let lemmas = Lemmas { d, f: op.format().on(d), r: result };
    let mut facts = match (op, operands) {
        (FloatOp::WithNan(_), _) => return vec![d.eq(result, &op.circuit(d, &references))],
        (FloatOp::Add(_), [a, b]) => lemmas.sum(a, b),
        (FloatOp::Mul(_), [a, b]) => lemmas.product(a, b),
        (FloatOp::Div(_), [a, b]) => lemmas.quotient(a, b),
        (FloatOp::Rem(_), [a, b]) => {
            vec![lemmas.keeps_sign(a), lemmas.at_most(result, a), lemmas.below(result, b)]
        }
        (FloatOp::Fma(_), [a, b, c]) => lemmas.fused(a, b, c),
        (FloatOp::Sqrt(_), [a]) => lemmas.root(a),
        (FloatOp::Round(_, rounding), [a]) => lemmas.rounded(a, rounding),
        (FloatOp::Scale(_), [a, power]) => lemmas.scaled(a, power),
        (FloatOp::Convert { from, .. }, [a]) => lemmas.converted(a, from),
        (FloatOp::FromInt { signed, .. }, [a]) => lemmas.of_integer(a, signed),
        _ => return Vec::new(),
    };
    let cases = special::cases(d, op, operands).into_iter();
    facts.extend(cases.map(|(condition, value)| d.implies(condition, d.eq(result, &value))));
    facts.push(d.not(lemmas.f.is_nan(result)));
    vec![d.ite_bool(op.gives_nan(d, &references), d.eq(result, &lemmas.f.nan()), d.all(facts))]
}

/// Each method lists what holds of the result `r` when it is not NaN.
struct Lemmas<'a, D: Domain> {
    d: &'a D,
    f: Floats<'a, D>,
    r: &'a D::Bits,
}

/// Comparisons of magnitudes.
impl<D: Domain> Lemmas<'_, D> {
    fn below(&self, a: &D::Bits, b: &D::Bits) -> D::Bool {
        self.d.ult(&self.f.magnitude(a), &self.f.magnitude(b))
    }

    fn at_most(&self, a: &D::Bits, b: &D::Bits) -> D::Bool {
        self.d.not(self.below(b, a))
    }

    fn iff(&self, a: D::Bool, b: D::Bool) -> D::Bool {
        self.d.not(self.d.xor(a, b))
    }

    fn keeps_sign(&self, a: &D::Bits) -> D::Bool {
        self.iff(self.f.sign(self.r), self.d.is_negative(a))
    }

    fn one(&self) -> D::Bits {
        self.d.constant(&self.f.format.one())
    }

    /// The result is no smaller than `a` if it `grows`, and no larger if it `shrinks`.
    fn moves(&self, a: &D::Bits, grows: D::Bool, shrinks: D::Bool) -> D::Bool {
        let d = self.d;
        d.and(d.implies(grows, self.at_most(a, self.r)), d.implies(shrinks, self.at_most(self.r, a)))
    }

    /// The unbiased exponent field, wide enough for sums.
    fn exponent(&self, a: &D::Bits) -> D::Bits {
        let wide = self.d.zext(&self.f.exponent(a), self.f.format.exponent_bits() + 3);
        self.plus(&wide, -self.f.format.max_exponent())
    }

    fn plus(&self, a: &D::Bits, offset: i32) -> D::Bits {
        self.d.add(a, &self.d.constant(&Bits::signed(self.d.width(a), offset.into())))
    }

    /// The result's exponent is at most `limit`, or as low as can be.
    fn exponent_at_most(&self, limit: &D::Bits) -> D::Bool {
        self.d.or(self.d.sle(&self.exponent(self.r), limit), self.d.is_zero(&self.f.exponent(self.r)))
    }

    /// The result's exponent is at least `limit`, or as high as can be.
    fn exponent_at_least(&self, limit: &D::Bits) -> D::Bool {
        self.d.or(self.d.sle(limit, &self.exponent(self.r)), self.f.is_infinite(self.r))
    }
}

impl<D: Domain> Lemmas<'_, D> {
    fn sum(&self, a: &D::Bits, b: &D::Bits) -> Vec<D::Bool> {
        let Self { d, f, r } = *self;
        let swap = self.below(a, b);
        let (large, opposed) = (d.ite(swap, b, a), d.xor(f.sign(a), f.sign(b)));
        let cancels = d.and(opposed, d.eq(&f.magnitude(a), &f.magnitude(b)));
        vec![
            self.iff(f.is_zero(r), d.or(cancels, f.are_zeros(a, b))),
            d.ite_bool(cancels, d.not(f.sign(r)), self.keeps_sign(&large)),
            self.moves(a, d.not(opposed), d.and(opposed, d.not(swap))),
            self.moves(b, d.not(opposed), d.and(opposed, swap)),
            self.exponent_at_most(&self.plus(&self.exponent(&large), 1)),
        ]
    }

    fn product(&self, a: &D::Bits, b: &D::Bits) -> Vec<D::Bool> {
        let Self { d, f, r } = *self;
        let (one, exponent) = (self.one(), d.add(&self.exponent(a), &self.exponent(b)));
        let scaled = |a, by| self.moves(a, self.at_most(&one, by), self.at_most(by, &one));
        vec![
            self.iff(f.sign(r), d.xor(f.sign(a), f.sign(b))),
            scaled(a, b),
            scaled(b, a),
            d.implies(d.and(f.is_finite(a), f.is_finite(b)), self.exponent_at_most(&self.plus(&exponent, 1))),
            d.implies(d.and(f.is_normal(a), f.is_normal(b)), self.exponent_at_least(&exponent)),
        ]
    }

    fn quotient(&self, a: &D::Bits, b: &D::Bits) -> Vec<D::Bool> {
        let Self { d, f, r } = *self;
        let (one, exponent) = (self.one(), d.sub(&self.exponent(a), &self.exponent(b)));
        vec![
            self.iff(f.sign(r), d.xor(f.sign(a), f.sign(b))),
            self.moves(a, self.at_most(b, &one), self.at_most(&one, b)),
            self.moves(&one, self.at_most(b, a), self.at_most(a, b)),
            d.implies(d.and(f.is_finite(a), f.is_normal(b)), self.exponent_at_most(&self.plus(&exponent, 1))),
            d.implies(
                d.and(f.is_normal(a), f.is_finite(b)),
                self.exponent_at_least(&self.plus(&exponent, -1)),
            ),
        ]
    }

    fn fused(&self, a: &D::Bits, b: &D::Bits, c: &D::Bits) -> Vec<D::Bool> {
        let Self { d, f, r } = *self;
        let opposed = d.xor(d.xor(f.sign(a), f.sign(b)), f.sign(c));
        let outward = d.and(self.keeps_sign(c), self.at_most(c, r));
        let inward = d.implies(self.keeps_sign(c), self.at_most(r, c));
        vec![d.ite_bool(opposed, inward, outward)]
    }

    fn root(&self, a: &D::Bits) -> Vec<D::Bool> {
        let Self { d, f, r } = *self;
        let one = self.one();
        let (small, large) = (self.at_most(a, &one), self.at_most(&one, a));
        let half = d.ashr(&self.exponent(a), &d.int(f.format.exponent_bits() + 3, 1));
        vec![
            self.keeps_sign(a),
            self.moves(a, small, large),
            self.moves(&one, large, small),
            self.iff(f.is_infinite(r), f.is_infinite(a)),
            d.not(f.is_subnormal(r)),
            d.implies(f.is_normal(a), d.eq(&self.exponent(r), &half)),
        ]
    }

    fn rounded(&self, a: &D::Bits, rounding: Rounding) -> Vec<D::Bool> {
        let Self { d, f, r } = *self;
        let (grows, shrinks) = match rounding {
            Rounding::Down => (f.sign(a), d.not(f.sign(a))),
            Rounding::Up => (d.not(f.sign(a)), f.sign(a)),
            Rounding::TowardZero => (d.truth(false), d.truth(true)),
            Rounding::NearestEven | Rounding::NearestAway => (d.truth(false), d.truth(false)),
        };
        vec![
            self.keeps_sign(a),
            self.moves(a, grows, shrinks),
            self.iff(f.is_infinite(r), f.is_infinite(a)),
            d.or(f.is_zero(r), self.at_most(&self.one(), r)),
        ]
    }

    fn scaled(&self, a: &D::Bits, power: &D::Bits) -> Vec<D::Bool> {
        let d = self.d;
        let negative = d.is_negative(power);
        vec![self.keeps_sign(a), self.moves(a, d.not(negative), d.or(negative, d.is_zero(power)))]
    }

    fn converted(&self, a: &D::Bits, from: Format) -> Vec<D::Bool> {
        let Self { d, f, r } = *self;
        let source = from.on(d);
        let mut facts = vec![self.keeps_sign(a)];
        if f.format.contains(from) {
            let largest = FloatOp::Convert { from, to: f.format }.apply(&[&from.largest()]);
            facts.push(self.iff(f.is_zero(r), source.is_zero(a)));
            facts.push(d.or(source.is_infinite(a), self.at_most(r, &d.constant(&largest))));
        }
        facts
    }

    fn of_integer(&self, a: &D::Bits, signed: bool) -> Vec<D::Bool> {
        let Self { d, f, r } = *self;
        let extreme = if signed { Bits::signed_min(d.width(a)) } else { Bits::ones(d.width(a)) };
        let extreme = FloatOp::FromInt { to: f.format, signed }.apply(&[&extreme]);
        vec![
            if signed { self.keeps_sign(a) } else { d.not(f.sign(r)) },
            d.ite_bool(d.is_zero(a), f.is_zero(r), self.at_most(&self.one(), r)),
            self.at_most(r, &d.constant(&extreme)),
        ]
    }
}
