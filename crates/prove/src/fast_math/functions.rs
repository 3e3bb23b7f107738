//! Roots, exponentials and logarithms of [`Real`]s, and where an expression is defined.

use std::collections::BTreeSet;

use num_rational::BigRational;
use num_traits::{One, Signed};

use super::real::{Atom, Coefficient, Monomial, Real, rational};

impl Real {
    /// The magnitude as one product, in which a constant other than one is a group.
    fn size(&self) -> Option<Monomial> {
        let (monomial, Coefficient { centre, .. }) = self.factored()?;
        let size = Monomial { signs: BTreeSet::new(), sizes: monomial.sizes };
        let constant = Monomial::size(Atom::Group(centre.abs().into()), BigRational::one());
        Some(if centre.abs().is_one() { size } else { size.times(&constant) })
    }

    pub(super) fn abs(&self) -> Option<Self> {
        let (monomial, Coefficient { centre, slack }) = self.factored()?;
        Some(Self::single(
            Monomial { signs: BTreeSet::new(), ..monomial },
            Coefficient { centre: centre.abs(), slack },
        ))
    }

    /// The logarithm of the magnitude.
    pub(super) fn log(&self) -> Option<Self> {
        Some(self.size()?.sizes.into_iter().fold(Self::default(), |sum, (atom, exponent)| {
            let log = if let Atom::Exp(power) = atom { power } else { Monomial::of(Atom::Log(atom.into())) };
            sum.plus(&Self::exact(log, exponent))
        }))
    }

    pub(super) fn exp(&self) -> Self {
        let factors = self.0.iter().map(|(monomial, coefficient)| {
            let atom = match monomial.signs.first() {
                Some(log @ Atom::Log(inner)) if *monomial == Monomial::of(log.clone()) => (**inner).clone(),
                _ => Atom::Exp(monomial.clone()),
            };
            Monomial::size(atom, coefficient.centre.clone())
        });
        factors.fold(Monomial::default(), |product, factor| product.times(&factor)).into()
    }

    /// The magnitude to the power `exponent`.
    pub(super) fn size_to(&self, exponent: &Self) -> Option<Self> {
        Some(self.log()?.times(exponent)?.exp())
    }

    /// The part that is constant, and the rest.
    pub(super) fn split_constant(mut self) -> (BigRational, Self) {
        (self.0.remove(&Monomial::default()).unwrap_or_default().centre, self)
    }

    /// The natural logarithm of a whole number.
    pub(super) fn log_of(radix: i32) -> Self {
        Monomial::of(Atom::Log(Atom::Group(rational(radix, 1).into()).into())).into()
    }
}

/// What must hold for an expression to have a real value.
#[derive(Default)]
pub(super) struct Conditions {
    pub(super) divisors: Vec<Real>,
    /// The operands of roots and logarithms.
    pub(super) positive: Vec<Real>,
}

/// A product of signs, negated or not.
type Sign = (BTreeSet<Atom>, bool);

/// The signs that a source's conditions make positive, in echelon form.
pub(super) struct KnownSigns(Vec<Sign>);

impl KnownSigns {
    fn reduce(&self, sign: Sign) -> Sign {
        self.0.iter().fold(sign, |(atoms, negative), (known, known_negative)| {
            match known.first().is_some_and(|pivot| atoms.contains(pivot)) {
                true => (&atoms ^ known, negative != *known_negative),
                false => (atoms, negative),
            }
        })
    }

    fn sign_of(&self, real: &Real) -> Option<Sign> {
        real.factored()
            .map(|(monomial, coefficient)| self.reduce((monomial.signs, coefficient.centre.is_negative())))
    }

    pub(super) fn simplify(&self, real: Real) -> Real {
        real.0.into_iter().fold(Real::default(), |sum, (Monomial { signs, sizes }, coefficient)| {
            let (signs, negative) = self.reduce((signs, false));
            let summand = Real::single(Monomial { signs, sizes }, coefficient);
            sum.plus(&if negative { summand.negated() } else { summand })
        })
    }
}

impl Conditions {
    pub(super) fn known_signs(&self) -> KnownSigns {
        self.positive.iter().fold(KnownSigns(Vec::new()), |mut known, real| {
            known.0.extend(known.sign_of(real));
            known
        })
    }

    /// The factors of the divisors that can be zero.
    pub(super) fn poles(&self) -> BTreeSet<Atom> {
        let factors = self
            .divisors
            .iter()
            .filter_map(Real::factored)
            .flat_map(|(monomial, _)| monomial.sizes.into_keys());
        factors.filter(|atom| !matches!(atom, Atom::Exp(_))).collect()
    }

    /// Whether `other` plainly holds wherever these do.
    pub(super) fn imply(&self, other: &Self) -> bool {
        let known = self.known_signs();
        let is_positive =
            |real| known.sign_of(real).is_some_and(|(atoms, negative)| atoms.is_empty() && !negative);
        other.positive.iter().all(is_positive) && other.poles().is_subset(&self.poles())
    }
}
