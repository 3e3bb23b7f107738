//! The functions that no standard rounds exactly. They are known by their special values, their
//! symmetries, their ranges and the results that need no rounding.

use bezoar_num::{Bits, Domain, FloatOp, Floats, Format, Rounding};

/// A function of the C maths library whose results depend on the implementation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Library {
    Sin,
    Cos,
    Tan,
    SinPi,
    CosPi,
    ASin,
    ACos,
    ATan,
    ATan2,
    SinH,
    CosH,
    TanH,
    Exp,
    Exp2,
    Exp10,
    Log,
    Log2,
    Log10,
    Pow,
    /// Its second operand is a signed integer.
    PowI,
    /// No function, but the setting of the environment that `dynamic` denormal handling follows.
    DenormalMode,
}

impl Library {
    /// What the library of the computer that runs this gives, by way of `double`.
    pub fn on_host(self, format: Format, operands: &[Bits]) -> Bits {
        let double = |index: usize| {
            let widen = match (self, index) {
                (Self::PowI, 1) => FloatOp::FromInt { to: Format::Double, signed: true },
                _ => FloatOp::Convert { from: format, to: Format::Double },
            };
            operands
                .get(index)
                .and_then(|operand| widen.apply(&[operand]).to_u64())
                .map_or(0.0, f64::from_bits)
        };
        let result = Bits::new(64, self.of_doubles(double(0), double(1)).to_bits().into());
        FloatOp::Convert { from: Format::Double, to: format }.apply(&[&result])
    }

    fn of_doubles(self, x: f64, y: f64) -> f64 {
        use std::f64::consts::PI;
        match self {
            Self::Sin => x.sin(),
            Self::Cos => x.cos(),
            Self::Tan => x.tan(),
            Self::SinPi => (x % 2.0 * PI).sin(),
            Self::CosPi => (x % 2.0 * PI).cos(),
            Self::ASin => x.asin(),
            Self::ACos => x.acos(),
            Self::ATan => x.atan(),
            Self::ATan2 => x.atan2(y),
            Self::SinH => x.sinh(),
            Self::CosH => x.cosh(),
            Self::TanH => x.tanh(),
            Self::Exp => x.exp(),
            Self::Exp2 => x.exp2(),
            Self::Exp10 => 10f64.powf(x),
            Self::Log => x.ln(),
            Self::Log2 => x.log2(),
            Self::Log10 => x.log10(),
            Self::Pow | Self::PowI => x.powf(y),
            Self::DenormalMode => 0.0,
        }
    }
}

/// A result, up to the bits of a NaN, and whether every implementation gives it.
pub(super) struct Estimate<D: Domain> {
    pub(super) value: D::Bits,
    pub(super) specified: D::Bool,
}

/// Applies the implementation's own version of a function, about which nothing is assumed.
pub(super) type Implementation<'a, D> = &'a dyn Fn(Library, &[<D as Domain>::Bits]) -> <D as Domain>::Bits;

pub(super) struct Specification<'a, D: Domain> {
    pub(super) f: Floats<'a, D>,
    pub(super) implementation: Implementation<'a, D>,
}

impl<D: Domain> Specification<'_, D> {
    pub(super) fn call(&self, function: Library, operands: &[D::Bits]) -> Estimate<D> {
        let (f, x) = (self.f, &operands[0]);
        let estimate = match function {
            Library::Pow => return self.power(x, &operands[1]),
            Library::PowI => return self.integer_power(x, &operands[1]),
            Library::ATan2 => self.angle(x, &operands[1]),
            Library::Exp | Library::Exp2 | Library::Exp10 => self.exponential(function, x),
            Library::Log | Library::Log2 | Library::Log10 => self.logarithm(function, x),
            Library::ACos => {
                let inside = self.unknown(function, std::slice::from_ref(x), &f.format.largest());
                let inside = self.unless(f.domain.eq(x, &self.one()), || self.number(0), inside);
                self.unless(self.exceeds_one(x), || f.nan(), inside)
            }
            Library::Cos | Library::CosPi | Library::CosH => self.even(function, &f.abs(x)),
            _ => self.signed(self.odd(function, &f.abs(x)), f.sign(x)),
        };
        self.unless(f.domain.any(operands.iter().map(|operand| f.is_nan(operand))), || f.nan(), estimate)
    }

    /// An odd function of a magnitude.
    fn odd(&self, function: Library, x: &D::Bits) -> Estimate<D> {
        let (f, format, operands) = (self.f, self.f.format, [x.clone()]);
        let (inside, at_infinity) = match function {
            Library::Sin | Library::SinPi => (self.unknown_sign(function, &operands, &format.one()), f.nan()),
            Library::Tan => (self.unknown_sign(function, &operands, &format.infinity()), f.nan()),
            Library::SinH => (self.unknown(function, &operands, &format.infinity()), x.clone()),
            Library::TanH => (self.unknown(function, &operands, &format.one()), self.one()),
            _ => (self.unknown(function, &operands, &format.largest()), f.nan()),
        };
        let nonzero = match function {
            Library::ATan => inside,
            Library::ASin => self.unless(self.exceeds_one(x), || at_infinity, inside),
            _ => self.unless(f.is_infinite(x), || at_infinity, inside),
        };
        self.unless(f.is_zero(x), || x.clone(), nonzero)
    }

    /// An even function of a magnitude.
    fn even(&self, function: Library, x: &D::Bits) -> Estimate<D> {
        let (f, operands) = (self.f, [x.clone()]);
        let (inside, at_infinity) = if function == Library::CosH {
            let mut inside = self.unknown(function, &operands, &f.format.infinity());
            inside.value = f.domain.ite(self.exceeds_one(&inside.value), &inside.value, &self.one());
            (inside, x.clone())
        } else {
            (self.unknown_sign(function, &operands, &f.format.one()), f.nan())
        };
        self.unless(f.is_zero(x), || self.one(), self.unless(f.is_infinite(x), || at_infinity, inside))
    }

    fn angle(&self, y: &D::Bits, x: &D::Bits) -> Estimate<D> {
        let (f, d) = (self.f, self.f.domain);
        let size = self.unknown(Library::ATan2, &[f.abs(y), x.clone()], &f.format.largest());
        let flat = d.and(d.not(f.sign(x)), d.or(f.is_zero(y), d.and(f.is_infinite(x), f.is_finite(y))));
        self.signed(self.unless(flat, || self.number(0), size), f.sign(y))
    }

    fn exponential(&self, function: Library, x: &D::Bits) -> Estimate<D> {
        let (f, d, format) = (self.f, self.f.domain, self.f.format);
        let mut estimate = self.unknown(function, std::slice::from_ref(x), &format.infinity());
        if function != Library::Exp {
            // As for `pow` with this base.
            let radix = self.number(if function == Library::Exp2 { 2 } else { 10 });
            estimate =
                self.unless(d.eq(x, &self.half()), || d.float(FloatOp::Sqrt(format), &[&radix]), estimate);
            let inverse = || d.float(FloatOp::Div(format), &[&self.one(), &radix]);
            estimate = self.unless(d.eq(x, &self.number(-1)), inverse, estimate);
        }
        if function == Library::Exp2 {
            let power = || d.float(FloatOp::ToInt { from: format, width: 32, signed: true }, &[x]);
            let scaled = || d.float(FloatOp::Scale(format), &[&self.one(), &power()]);
            estimate = self.unless(self.is_whole(x), scaled, estimate);
        } else if function == Library::Exp10 {
            for (exponent, power) in self.powers_of_ten() {
                estimate = self.unless(d.eq(x, &exponent), || power, estimate);
            }
        }
        let estimate = self.unless(f.is_infinite(x), || d.ite(f.sign(x), &self.number(0), x), estimate);
        self.unless(f.is_zero(x), || self.one(), estimate)
    }

    fn logarithm(&self, function: Library, x: &D::Bits) -> Estimate<D> {
        let (f, d, format) = (self.f, self.f.domain, self.f.format);
        let size = self.unknown(function, std::slice::from_ref(x), &format.largest());
        let mut estimate = self.signed(size, f.less(x, &self.one()));
        // No logarithm but that of one is small enough to round to zero.
        estimate.value = d.ite(f.is_zero(&estimate.value), &self.one(), &estimate.value);
        if function == Library::Log2 {
            let width = format.exponent_bits() + 1;
            let exponent = d.sub(&d.zext(&f.exponent(x), width), &d.int(width, format.max_exponent() as u64));
            let exact = || d.float(FloatOp::FromInt { to: format, signed: true }, &[&exponent]);
            estimate = self.unless(d.is_zero(&f.fraction(x)), exact, estimate);
        } else if function == Library::Log10 {
            for (exponent, power) in self.powers_of_ten() {
                estimate = self.unless(d.eq(x, &power), || exponent, estimate);
            }
        }
        let estimate = self.unless(d.eq(x, &self.one()), || self.number(0), estimate);
        let estimate =
            self.unless(f.sign(x), || f.nan(), self.unless(f.is_infinite(x), || x.clone(), estimate));
        self.unless(f.is_zero(x), || f.infinity(d.truth(true)), estimate)
    }

    fn power(&self, x: &D::Bits, y: &D::Bits) -> Estimate<D> {
        let (f, d, format) = (self.f, self.f.domain, self.f.format);
        let (base, half) = (f.abs(x), self.half());
        let mut size = self.unknown(Library::Pow, &[base.clone(), y.clone()], &format.infinity());
        for (radix, function) in [(2, Library::Exp2), (10, Library::Exp10)] {
            let matches = d.eq(&base, &self.number(radix));
            if d.known_truth(matches) != Some(false) {
                let Estimate { value, specified } = self.exponential(function, y);
                size.value = d.ite(matches, &value, &size.value);
                size.specified = d.ite_bool(matches, specified, size.specified);
            }
        }
        let size = self.unless(d.eq(y, &half), || d.float(FloatOp::Sqrt(format), &[&base]), size);
        let size = self.simple_powers(&base, |n| d.eq(y, &self.number(n)), f.sign(y), f.is_infinite(y), size);
        let is_odd =
            d.and(self.is_whole(y), d.not(self.is_whole(&d.float(FloatOp::Mul(format), &[y, &half]))));
        let complex = d.all([f.sign(x), f.is_finite(x), d.not(f.is_zero(x)), d.not(self.is_whole(y))]);
        let number = self.signed(size, d.and(f.sign(x), is_odd));
        let estimate = self.unless(d.or(f.is_unordered(x, y), complex), || f.nan(), number);
        self.unless(d.or(f.is_zero(y), d.eq(x, &self.one())), || self.one(), estimate)
    }

    fn integer_power(&self, x: &D::Bits, n: &D::Bits) -> Estimate<D> {
        let (f, d) = (self.f, self.f.domain);
        let (base, wide) = (f.abs(x), d.sext(n, d.width(n).max(32)));
        let size = self.unknown(Library::PowI, &[base.clone(), wide.clone()], &f.format.infinity());
        let is = |value: i128| d.eq(&wide, &d.constant(&Bits::signed(d.width(&wide), value)));
        let size = self.simple_powers(&base, is, d.is_negative(n), d.truth(false), size);
        let estimate = self.unless(f.is_nan(x), || f.nan(), self.signed(size, d.and(f.sign(x), d.bit(n, 0))));
        self.unless(d.is_zero(n), || self.one(), estimate)
    }

    /// The powers of a magnitude that are one basic operation, or at the ends of the range. The
    /// exponent is not zero, and is described by tests on it.
    fn simple_powers(
        &self,
        base: &D::Bits,
        is: impl Fn(i128) -> D::Bool,
        negative: D::Bool,
        infinite: D::Bool,
        otherwise: Estimate<D>,
    ) -> Estimate<D> {
        let (f, d, format) = (self.f, self.f.domain, self.f.format);
        let extreme =
            || d.ite(d.xor(self.exceeds_one(base), negative), &f.infinity(d.truth(false)), &self.number(0));
        let size = self.unless(d.any([infinite, f.is_zero(base), f.is_infinite(base)]), extreme, otherwise);
        let size = self.unless(d.eq(base, &self.one()), || self.one(), size);
        let size = self.unless(is(-1), || d.float(FloatOp::Div(format), &[&self.one(), base]), size);
        let size = self.unless(is(2), || d.float(FloatOp::Mul(format), &[base, base]), size);
        self.unless(is(1), || base.clone(), size)
    }
}

/// Parts of specifications.
impl<D: Domain> Specification<'_, D> {
    /// Whatever the implementation gives, between +0 and `most`.
    fn unknown(&self, function: Library, operands: &[D::Bits], most: &Bits) -> Estimate<D> {
        let Estimate { value, specified } = self.unknown_sign(function, operands, most);
        Estimate { value: self.f.abs(&value), specified }
    }

    /// Whatever the implementation gives, with a magnitude up to `most`.
    fn unknown_sign(&self, function: Library, operands: &[D::Bits], most: &Bits) -> Estimate<D> {
        let (f, d) = (self.f, self.f.domain);
        let (raw, most) = ((self.implementation)(function, operands), d.constant(most));
        let outside = d.or(f.is_nan(&raw), d.ult(&f.magnitude(&most), &f.magnitude(&raw)));
        Estimate { value: d.ite(outside, &most, &raw), specified: d.truth(false) }
    }

    /// A specified value where `condition` holds.
    fn unless(
        &self,
        condition: D::Bool,
        value: impl FnOnce() -> D::Bits,
        otherwise: Estimate<D>,
    ) -> Estimate<D> {
        let d = self.f.domain;
        if d.known_truth(condition) == Some(false) {
            return otherwise;
        }
        let value = d.ite(condition, &d.up_to_nan(self.f.format, &value()), &otherwise.value);
        Estimate { value, specified: d.or(condition, otherwise.specified) }
    }

    fn signed(&self, Estimate { value, specified }: Estimate<D>, negate: D::Bool) -> Estimate<D> {
        Estimate {
            value: self.f.with_sign(&value, self.f.domain.xor(self.f.sign(&value), negate)),
            specified,
        }
    }

    fn number(&self, value: i128) -> D::Bits {
        let convert = FloatOp::FromInt { to: self.f.format, signed: true };
        self.f.domain.constant(&convert.apply(&[&Bits::signed(128, value)]))
    }

    fn one(&self) -> D::Bits {
        self.f.domain.constant(&self.f.format.one())
    }

    fn half(&self) -> D::Bits {
        self.f.domain.float(FloatOp::Div(self.f.format), &[&self.one(), &self.number(2)])
    }

    fn exceeds_one(&self, x: &D::Bits) -> D::Bool {
        self.f.domain.ult(&self.f.magnitude(&self.one()), &self.f.magnitude(x))
    }

    /// Infinities count as whole.
    fn is_whole(&self, x: &D::Bits) -> D::Bool {
        let (d, format) = (self.f.domain, self.f.format);
        d.eq(&d.up_to_nan(format, &d.float(FloatOp::Round(format, Rounding::TowardZero), &[x])), x)
    }

    /// Exponents, with the powers of ten that the format holds exactly.
    fn powers_of_ten(&self) -> impl Iterator<Item = (D::Bits, D::Bits)> {
        let fits = |&exponent: &u32| 5u128.pow(exponent).ilog2() < self.f.format.precision();
        (1..=38)
            .take_while(fits)
            .map(|exponent| (self.number(exponent.into()), self.number(10i128.pow(exponent))))
    }
}

#[cfg(test)]
mod tests {
    use bezoar_num::Concrete;

    use super::*;

    /// A specification must leave a real library's results as they are, but for the last bit of a
    /// square, a reciprocal or a root, which it takes to be correctly rounded.
    #[test]
    fn the_host_library_meets_each_specification() {
        use Library::*;
        let (format, f) = (Format::Double, Format::Double.on(&Concrete));
        let implementation = |function: Library, operands: &[Bits]| function.on_host(format, operands);
        let specification = Specification { f, implementation: &implementation };
        let check = |function: Library, operands: &[Bits]| {
            let (specified, host) =
                (specification.call(function, operands).value, implementation(function, operands));
            let distance = specified.to_u128().unwrap().abs_diff(host.to_u128().unwrap());
            let is_rounded_power = matches!(function, Pow | PowI) && f.is_normal(&host);
            let agrees = distance <= is_rounded_power.into() || f.is_nan(&specified) && f.is_nan(&host);
            assert!(agrees, "{function:?} of {operands:?}");
        };
        let extra = [4.0, 10.0, 1000.0, -7.0, 0.25f64].map(|value| Bits::new(64, value.to_bits().into()));
        let values: Vec<Bits> = format.edge_values().into_iter().chain(extra).collect();
        for x in &values {
            for function in
                [Sin, Cos, Tan, ASin, ACos, ATan, SinH, CosH, TanH, Exp, Exp2, Exp10, Log, Log2, Log10]
            {
                check(function, std::slice::from_ref(x));
            }
            (-4..5).for_each(|n| check(PowI, &[x.clone(), Bits::signed(32, n)]));
            for y in &values {
                [Pow, ATan2].into_iter().for_each(|function| check(function, &[x.clone(), y.clone()]));
            }
        }
    }
}
