//! Polynomials and intervals over the integers.

use std::ops::{Add, Mul, Sub};

use bezoar_num::{Bits, UnaryOp};
use dashu_int::IBig;
use dashu_int::ops::UnsignedAbs;
use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::Signed;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::simplex::Side;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Unknown(pub(super) u32);

/// A sorted product of unknowns. The empty one is 1.
pub(super) type Monomial = SmallVec<[Unknown; 4]>;

/// A value for each monomial, which need not be the product of its unknowns' values. The rest are 0.
pub(super) type Point = FxHashMap<Monomial, IBig>;

/// Sorted monomials, each with a coefficient other than zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Polynomial(Vec<(Monomial, IBig)>);

pub(super) fn power_of_two(exponent: u32) -> IBig {
    IBig::ONE << exponent as usize
}

pub(super) fn from_bits(value: &Bits) -> IBig {
    value.to_i64().map_or_else(|| IBig::from_le_bytes(&value.to_signed().to_signed_bytes_le()), IBig::from)
}

pub(super) fn to_bits(width: u32, value: &IBig) -> Bits {
    let magnitude = Bits::from_unsigned(width, BigUint::from_bytes_le(&value.unsigned_abs().to_le_bytes()));
    if value.is_negative() { magnitude.unary(UnaryOp::Neg) } else { magnitude }
}

pub(super) fn product(a: &Monomial, b: &Monomial) -> Monomial {
    let mut product: Monomial = a.iter().chain(b).copied().collect();
    product.sort_unstable();
    product
}

impl Polynomial {
    pub(super) fn constant(value: impl Into<IBig>) -> Self {
        Self::from_iter([(Monomial::new(), value.into())])
    }

    pub(super) fn unknown(unknown: Unknown) -> Self {
        Self(vec![(smallvec![unknown], IBig::ONE)])
    }

    /// The summands other than the constant.
    pub(super) fn summands(&self) -> &[(Monomial, IBig)] {
        &self.0[usize::from(self.0.first().is_some_and(|(monomial, _)| monomial.is_empty()))..]
    }

    pub(super) fn offset(&self) -> IBig {
        self.coefficient(&Monomial::new())
    }

    pub(super) fn is_constant(&self) -> bool {
        self.summands().is_empty()
    }

    pub(super) fn unknowns(&self) -> impl Iterator<Item = Unknown> {
        self.0.iter().flat_map(|(monomial, _)| monomial.iter().copied())
    }

    pub(super) fn coefficient(&self, monomial: &Monomial) -> IBig {
        self.0
            .binary_search_by(|(other, _)| other.cmp(monomial))
            .map_or(IBig::ZERO, |index| self.0[index].1.clone())
    }

    pub(super) fn evaluate(&self, point: &Point) -> IBig {
        let values = self
            .summands()
            .iter()
            .filter_map(|(monomial, coefficient)| Some(point.get(monomial)? * coefficient));
        values.fold(self.offset(), IBig::add)
    }

    /// The quotient by `factor`, if that is one monomial. What it does not divide is left out.
    pub(super) fn cofactor(&self, factor: &Self) -> Option<Self> {
        let [(divisor, _)] = &factor.0[..] else { return None };
        let divide = |(monomial, coefficient): &(Monomial, IBig)| {
            let mut rest = monomial.clone();
            for unknown in divisor {
                rest.remove(rest.binary_search(unknown).ok()?);
            }
            Some((rest, coefficient.clone()))
        };
        Some(self.0.iter().filter_map(divide).collect())
    }

    /// The polynomial with constants in place of some unknowns.
    pub(super) fn substituted<'a>(&self, mut value: impl FnMut(Unknown) -> Option<&'a IBig>) -> Self {
        let summand = |(monomial, coefficient): &(Monomial, IBig)| {
            let (mut rest, mut coefficient) = (monomial.clone(), coefficient.clone());
            rest.retain(|unknown| value(*unknown).map(|value| coefficient *= value).is_none());
            (rest, coefficient)
        };
        self.0.iter().map(summand).collect()
    }

    /// Restates `self >= 0` as a bound on a form that has no constant, no common factor and a
    /// positive first coefficient. The form is zero for a constant.
    pub(super) fn as_bound(&self) -> (Self, Side, IBig) {
        let Some((_, first)) = self.summands().first() else {
            return (Self::default(), Side::Low, -self.offset());
        };
        let reduce = |gcd: IBig, (_, c): &(_, IBig)| if gcd.is_one() { gcd } else { gcd.gcd(c) };
        let gcd = self.summands().iter().fold(first.abs(), reduce);
        let (limit, divisor) = (self.offset().div_floor(&gcd), gcd * first.signum());
        let form =
            Self(self.summands().iter().map(|(monomial, c)| (monomial.clone(), c / &divisor)).collect());
        if first.is_negative() { (form, Side::High, limit) } else { (form, Side::Low, -limit) }
    }
}

impl FromIterator<(Monomial, IBig)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Monomial, IBig)>>(summands: I) -> Self {
        let mut sum = Vec::from_iter(summands);
        sum.sort_by(|a, b| a.0.cmp(&b.0));
        sum.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1 += &next.1).is_some());
        sum.retain(|(_, coefficient)| !coefficient.is_zero());
        Self(sum)
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: Self) -> Polynomial {
        self.0.iter().chain(&other.0).cloned().collect()
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: Self) -> Polynomial {
        self.0.iter().cloned().chain(other.0.iter().map(|(monomial, c)| (monomial.clone(), -c))).collect()
    }
}

impl Mul for &Polynomial {
    type Output = Polynomial;

    fn mul(self, other: Self) -> Polynomial {
        self.0.iter().flat_map(|(a, c)| other.0.iter().map(move |(b, d)| (product(a, b), c * d))).collect()
    }
}

/// The integers from `min` to `max`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub(super) min: IBig,
    pub(super) max: IBig,
}

impl Interval {
    pub(super) fn new(min: impl Into<IBig>, max: impl Into<IBig>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    pub(super) fn hull(&self, other: &Self) -> Self {
        Self::new((&self.min).min(&other.min).clone(), (&self.max).max(&other.max).clone())
    }

    pub(super) fn meet(&self, other: &Self) -> Self {
        Self::new((&self.min).max(&other.min).clone(), (&self.max).min(&other.max).clone())
    }

    pub(super) fn times(&self, other: &Self) -> Self {
        let mut corners =
            [&self.min * &other.min, &self.min * &other.max, &self.max * &other.min, &self.max * &other.max];
        corners.sort_unstable();
        let [min, _, _, max] = corners;
        Self { min, max }
    }
}

/// A polynomial, with an interval that its value is known to lie in.
#[derive(Clone, Debug)]
pub(super) struct Value {
    pub(super) polynomial: Polynomial,
    pub(super) range: Interval,
}

impl Value {
    pub(super) fn constant(value: impl Into<IBig>) -> Self {
        let value = value.into();
        Self { polynomial: Polynomial::constant(value.clone()), range: Interval::new(value.clone(), value) }
    }

    pub(super) fn power_of_two(exponent: u32) -> Self {
        Self::constant(power_of_two(exponent))
    }

    pub(super) fn within(self, range: &Interval) -> Self {
        Self { range: self.range.meet(range), ..self }
    }
}

impl Add for &Value {
    type Output = Value;

    fn add(self, other: Self) -> Value {
        let range = Interval::new(&self.range.min + &other.range.min, &self.range.max + &other.range.max);
        Value { polynomial: &self.polynomial + &other.polynomial, range }
    }
}

impl Sub for &Value {
    type Output = Value;

    fn sub(self, other: Self) -> Value {
        let range = Interval::new(&self.range.min - &other.range.max, &self.range.max - &other.range.min);
        Value { polynomial: &self.polynomial - &other.polynomial, range }
    }
}

impl Mul for &Value {
    type Output = Value;

    fn mul(self, other: Self) -> Value {
        Value { polynomial: &self.polynomial * &other.polynomial, range: self.range.times(&other.range) }
    }
}
