//! Exact real algebra: sums of products of powers, with coefficients that may have been rounded.

use std::collections::{BTreeMap, BTreeSet};

use bezoar_num::{Bits, Format};
use bezoar_smt::Term;
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

/// Multiplying out gives up past this many products.
const MAX_PRODUCTS: usize = 4096;
/// The largest power that is multiplied out.
const MAX_POWER: u32 = 1024;

pub(super) fn rational(numerator: i32, denominator: i32) -> BigRational {
    BigRational::new(numerator.into(), denominator.into())
}

/// A real number that is within `slack` of `centre`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Coefficient {
    pub(super) centre: BigRational,
    pub(super) slack: BigRational,
}

impl Coefficient {
    /// The reals that become the finite `value` in at most `roundings` steps.
    pub(super) fn rounded_to(format: Format, value: &Bits, roundings: usize) -> Self {
        let (significand, exponent) = format.decompose(value);
        let unit = rational(2, 1).pow(exponent);
        let size = &unit * BigInt::from(significand);
        // The last rounding moves a number by half a unit. An earlier one, scaled since, by a whole.
        let halves = if significand == 0 { 0 } else { (2 * roundings).saturating_sub(1) };
        let slack = unit * BigRational::new(halves.into(), 2.into());
        Self { centre: if value.is_negative() { -size } else { size }, slack }
    }

    fn times(&self, other: &Self) -> Self {
        let slack = self.centre.abs() * &other.slack + (other.centre.abs() + &other.slack) * &self.slack;
        Self { centre: &self.centre * &other.centre, slack }
    }

    fn may_be_zero(&self) -> bool {
        self.centre.abs() <= self.slack
    }

    fn inverse(&self) -> Option<Self> {
        let size = Some(self.centre.abs()).filter(|_| !self.may_be_zero())?;
        Some(Self { centre: self.centre.recip(), slack: &self.slack / (&size * (&size - &self.slack)) })
    }
}

/// A real number that algebra treats as one factor.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Atom {
    /// A float that is not rewritten.
    Leaf(Term),
    /// A sum or a constant that has been divided by, or raised to a fraction.
    Group(Real),
    Exp(Monomial),
    /// The natural logarithm of a magnitude.
    Log(Box<Atom>),
    Sin(Real),
    Cos(Real),
    Pow(Real, Real),
}

/// The signs of some atoms, times powers of the magnitudes of some.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Monomial {
    pub(super) signs: BTreeSet<Atom>,
    pub(super) sizes: BTreeMap<Atom, BigRational>,
}

impl Monomial {
    pub(super) fn of(atom: Atom) -> Self {
        Self { signs: [atom.clone()].into(), sizes: [(atom, BigRational::one())].into() }
    }

    pub(super) fn size(atom: Atom, exponent: BigRational) -> Self {
        Self::default().times(&Self { signs: BTreeSet::new(), sizes: [(atom, exponent)].into() })
    }

    pub(super) fn times(&self, other: &Self) -> Self {
        let mut sizes = self.sizes.clone();
        for (atom, exponent) in &other.sizes {
            *sizes.entry(atom.clone()).or_default() += exponent;
        }
        sizes.retain(|_, exponent| !exponent.is_zero());
        Self { signs: &self.signs ^ &other.signs, sizes }
    }

    fn inverse(&self) -> Self {
        let sizes = self.sizes.iter().map(|(atom, exponent)| (atom.clone(), -exponent)).collect();
        Self { signs: self.signs.clone(), sizes }
    }
}

/// A sum of monomials.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Real(pub(super) BTreeMap<Monomial, Coefficient>);

impl From<Monomial> for Real {
    fn from(monomial: Monomial) -> Self {
        Self::exact(monomial, BigRational::one())
    }
}

impl From<BigRational> for Real {
    fn from(value: BigRational) -> Self {
        Self::exact(Monomial::default(), value)
    }
}

impl Real {
    pub(super) fn exact(monomial: Monomial, centre: BigRational) -> Self {
        Self::single(monomial, Coefficient { centre, slack: BigRational::zero() })
    }

    pub(super) fn single(monomial: Monomial, coefficient: Coefficient) -> Self {
        Self::default().plus(&Self([(monomial, coefficient)].into()))
    }

    pub(super) fn plus(mut self, other: &Self) -> Self {
        for (monomial, coefficient) in &other.0 {
            let sum = self.0.entry(monomial.clone()).or_default();
            sum.centre += &coefficient.centre;
            sum.slack += &coefficient.slack;
            if *sum == Coefficient::default() {
                self.0.remove(monomial);
            }
        }
        self
    }

    pub(super) fn negated(mut self) -> Self {
        self.0.values_mut().for_each(|coefficient| coefficient.centre = -&coefficient.centre);
        self
    }

    pub(super) fn times(&self, other: &Self) -> Option<Self> {
        (self.0.len() * other.0.len() <= MAX_PRODUCTS).then_some(())?;
        let products =
            self.0.iter().flat_map(|(a, x)| other.0.iter().map(move |(b, y)| (a.times(b), x.times(y))));
        Some(products.fold(Self::default(), |sum, product| sum.plus(&Self([product].into()))))
    }

    /// The same number as one product, unless it is zero. A sum is scaled to start with one.
    pub(super) fn factored(&self) -> Option<(Monomial, Coefficient)> {
        let (first, coefficient) = self.0.first_key_value()?;
        if self.0.len() == 1 {
            return Some((first.clone(), coefficient.clone()));
        }
        let scale = Some(coefficient.centre.clone()).filter(|scale| !scale.is_zero())?;
        let group = Atom::Group(self.times(&scale.recip().into())?);
        Some((Monomial::of(group), Coefficient { centre: scale, slack: BigRational::zero() }))
    }

    pub(super) fn inverse(&self) -> Option<Self> {
        let (monomial, coefficient) = self.factored()?;
        Some(Self::single(monomial.inverse(), coefficient.inverse()?))
    }

    pub(super) fn power(&self, exponent: &BigInt) -> Option<Self> {
        let base = if exponent.is_negative() { self.inverse()? } else { self.clone() };
        let count = exponent.magnitude().to_u32().filter(|&count| count <= MAX_POWER)?;
        (0..count).try_fold(Self::from(BigRational::one()), |product, _| product.times(&base))
    }

    /// Multiplied by the groups that it divides by, and with whole powers of groups multiplied out.
    /// Wherever the number is defined, this is zero just when it is.
    pub(super) fn cleared(mut self) -> Option<Self> {
        let is_open = |atom: &Atom, exponent: &BigRational| {
            matches!(atom, Atom::Group(_)) && !exponent.floor().is_zero()
        };
        while let Some((atom @ Atom::Group(sum), _)) = self
            .0
            .keys()
            .flat_map(|monomial| &monomial.sizes)
            .find(|(atom, exponent)| is_open(atom, exponent))
        {
            let whole = |monomial: &Monomial| {
                monomial.sizes.get(atom).map(|e| e.floor().to_integer()).unwrap_or_default()
            };
            let least = self.0.keys().map(whole).min()?.min(BigInt::zero());
            let is_constant = sum.0.keys().all(|monomial| *monomial == Monomial::default());
            let mut result = Self::default();
            for (monomial, coefficient) in &self.0 {
                let count = whole(monomial) - &least;
                let mut rest = monomial.times(&Monomial::size(atom.clone(), (-whole(monomial)).into()));
                if count.bit(0) && !is_constant {
                    rest.signs = &rest.signs ^ &[atom.clone()].into();
                }
                result = result.plus(&Self::single(rest, coefficient.clone()).times(&sum.power(&count)?)?);
            }
            self = result;
        }
        Some(self)
    }

    pub(super) fn may_be_zero(&self) -> bool {
        self.0.values().all(Coefficient::may_be_zero)
    }
}
