//! Polynomials and intervals over the integers.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Sub};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Unknown(pub(super) u32);

/// A sorted product of unknowns. The empty one is 1.
pub(super) type Monomial = SmallVec<[Unknown; 4]>;

/// A value for each monomial, which need not be the product of its unknowns' values. The rest are 0.
pub(super) type Point = FxHashMap<Monomial, BigInt>;

/// Sorted monomials, each with a coefficient other than zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Polynomial(Vec<(Monomial, BigInt)>);

pub(super) fn product(a: &Monomial, b: &Monomial) -> Monomial {
    let mut product: Monomial = a.iter().chain(b).copied().collect();
    product.sort_unstable();
    product
}

impl Polynomial {
    pub(super) fn constant(value: impl Into<BigInt>) -> Self {
        Self::from_iter([(Monomial::new(), value.into())])
    }

    pub(super) fn unknown(unknown: Unknown) -> Self {
        Self(vec![(smallvec![unknown], BigInt::one())])
    }

    /// The summands other than the constant.
    pub(super) fn summands(&self) -> &[(Monomial, BigInt)] {
        &self.0[usize::from(self.0.first().is_some_and(|(monomial, _)| monomial.is_empty()))..]
    }

    pub(super) fn offset(&self) -> BigInt {
        self.0
            .first()
            .filter(|(monomial, _)| monomial.is_empty())
            .map_or_else(BigInt::zero, |(_, value)| value.clone())
    }

    pub(super) fn is_constant(&self) -> bool {
        self.summands().is_empty()
    }

    pub(super) fn unknowns(&self) -> impl Iterator<Item = Unknown> {
        self.0.iter().flat_map(|(monomial, _)| monomial.iter().copied())
    }

    /// `-self - 1`, which is negative exactly where `self` is not.
    pub(super) fn complement(&self) -> Self {
        &Self::constant(-1) - self
    }

    pub(super) fn evaluate(&self, point: &Point) -> BigInt {
        let values = self
            .summands()
            .iter()
            .filter_map(|(monomial, coefficient)| Some(point.get(monomial)? * coefficient));
        values.fold(self.offset(), BigInt::add)
    }

    /// The quotient by `factor`, if that is one monomial. What it does not divide is left out.
    pub(super) fn cofactor(&self, factor: &Self) -> Option<Self> {
        let [(divisor, _)] = &factor.0[..] else { return None };
        let divide = |(monomial, coefficient): &(Monomial, BigInt)| {
            let mut rest = monomial.clone();
            for unknown in divisor {
                rest.remove(rest.binary_search(unknown).ok()?);
            }
            Some((rest, coefficient.clone()))
        };
        Some(self.0.iter().filter_map(divide).collect())
    }

    /// The polynomial with constants in place of some unknowns.
    pub(super) fn substituted<'a>(&self, mut value: impl FnMut(Unknown) -> Option<&'a BigInt>) -> Self {
        let summand = |(monomial, coefficient): &(Monomial, BigInt)| {
            let (mut rest, mut coefficient) = (monomial.clone(), coefficient.clone());
            rest.retain(|unknown| value(*unknown).map(|value| coefficient *= value).is_none());
            (rest, coefficient)
        };
        self.0.iter().map(summand).collect()
    }

    /// Restates `self >= 0` as a bound on a form that has no constant, no common factor and a
    /// positive first coefficient. The form is zero for a constant.
    pub(super) fn as_bound(&self) -> (Self, Bound) {
        let smallest = self.summands().iter().map(|(_, coefficient)| coefficient).min_by_key(|c| c.bits());
        let reduce =
            |gcd: BigInt, (_, c): &(_, BigInt)| if gcd.is_one() { gcd } else { (c % &gcd).gcd(&gcd) };
        let gcd = self.summands().iter().fold(smallest.map_or_else(BigInt::one, BigInt::abs), reduce);
        let limit = self.offset().div_floor(&gcd);
        let is_upper = self.summands().first().is_some_and(|(_, coefficient)| coefficient.is_negative());
        let divisor = if is_upper { -gcd } else { gcd };
        let form =
            Self(self.summands().iter().map(|(monomial, c)| (monomial.clone(), c / &divisor)).collect());
        (form, if is_upper { Bound::AtMost(limit) } else { Bound::AtLeast(-limit) })
    }
}

pub(super) enum Bound {
    AtLeast(BigInt),
    AtMost(BigInt),
}

impl FromIterator<(Monomial, BigInt)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Monomial, BigInt)>>(summands: I) -> Self {
        let mut sum = BTreeMap::<Monomial, BigInt>::new();
        summands
            .into_iter()
            .for_each(|(monomial, coefficient)| *sum.entry(monomial).or_default() += coefficient);
        Self(sum.into_iter().filter(|(_, coefficient)| !coefficient.is_zero()).collect())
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
    pub(super) min: BigInt,
    pub(super) max: BigInt,
}

impl Interval {
    pub(super) fn new(min: impl Into<BigInt>, max: impl Into<BigInt>) -> Self {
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
    pub(super) fn constant(value: impl Into<BigInt>) -> Self {
        let value = value.into();
        Self { polynomial: Polynomial::constant(value.clone()), range: Interval::new(value.clone(), value) }
    }

    pub(super) fn power_of_two(exponent: u32) -> Self {
        Self::constant(BigInt::one() << exponent)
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
