//! Deciding a set of polynomial inequalities. Each monomial is a linear unknown, and products of the
//! inequalities are added for as long as the point found violates some.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use rustc_hash::FxHashMap;

use super::lattice::{Slab, thin_directions};
use super::polynomial::{Bound, Monomial, Point, Polynomial, Unknown, product};
use super::simplex::{Budget, Feasibility, Limit, Limits, Reasons, Simplex};
use super::system::System;

/// Branches on single unknowns before better directions are sought.
const PLAIN_BRANCHES: u32 = 12;
/// Also bounds the depth of recursion.
const MAX_BRANCHES: u32 = 500;
const LEMMAS_PER_ROUND: usize = 24;

/// Limits on forms. Every monomial of a form is also a form of its own.
struct Problem<'s> {
    system: &'s System,
    /// The unknowns that have been replaced by their values.
    fixed: FxHashMap<Unknown, Limit>,
    forms: Vec<(Polynomial, Limits)>,
    positions: FxHashMap<Polynomial, usize>,
    /// The position of each monomial's own form.
    monomials: Vec<(Monomial, usize)>,
    columns: FxHashMap<Monomial, usize>,
}

/// Refutes the inequalities `p >= 0`, or finds a point that no known consequence of them excludes.
pub(super) fn check(
    system: &System,
    inequalities: &[Polynomial],
    budget: &mut Budget,
) -> Option<Feasibility<Point>> {
    budget.spend(40 * inequalities.len() + 100)?;
    let mut problem = Problem::new(system, FxHashMap::default());
    inequalities
        .iter()
        .enumerate()
        .for_each(|(index, inequality)| problem.assume(inequality, Reasons::of(index)));
    while let Some(simpler) = problem.without_fixed_unknowns() {
        problem = simpler;
    }
    let (given, monomials) = (problem.forms.len(), problem.monomials.len());
    loop {
        let point = match problem.solve(budget)? {
            Feasibility::Point(point) => point,
            refuted => return Some(refuted),
        };
        let lemmas = problem.violated_products(given, monomials, &point, budget)?;
        if lemmas.is_empty() {
            return Some(Feasibility::Point(problem.completed(point)));
        }
        lemmas.iter().for_each(|(lemma, reasons)| problem.assume(lemma, *reasons));
    }
}

impl<'s> Problem<'s> {
    fn new(system: &'s System, fixed: FxHashMap<Unknown, Limit>) -> Self {
        let (positions, columns) = Default::default();
        Self { system, fixed, forms: Vec::new(), positions, monomials: Vec::new(), columns }
    }

    /// The problem with constants for the unknowns that have one value left, if there are any.
    fn without_fixed_unknowns(&self) -> Option<Self> {
        let mut fixed = self.fixed.clone();
        for (monomial, position) in &self.monomials {
            if let ([unknown], [Some(low), Some(high)]) = (&monomial[..], &self.forms[*position].1)
                && low.value == high.value
            {
                fixed.insert(
                    *unknown,
                    Limit { value: low.value.clone(), reasons: low.reasons | high.reasons },
                );
            }
        }
        (fixed.len() > self.fixed.len()).then(|| {
            let mut simpler = Self::new(self.system, fixed);
            for (inequality, reasons) in
                (0..self.forms.len()).flat_map(|position| self.inequalities(position))
            {
                let (inequality, more) = simpler.substituted(&inequality);
                if !inequality.is_constant() || inequality.offset().is_negative() {
                    simpler.assume(&inequality, reasons | more);
                }
            }
            simpler
        })
    }

    fn substituted(&self, polynomial: &Polynomial) -> (Polynomial, Reasons) {
        let mut reasons = Reasons::default();
        let value = |unknown| {
            self.fixed
                .get(&unknown)
                .inspect(|limit| reasons = reasons | limit.reasons)
                .map(|limit| &limit.value)
        };
        (polynomial.substituted(value), reasons)
    }

    /// Adds the fixed unknowns to a point.
    fn completed(&self, mut point: Point) -> Point {
        point.extend(
            self.fixed
                .iter()
                .map(|(&unknown, limit)| (Monomial::from_slice(&[unknown]), limit.value.clone())),
        );
        point
    }

    fn assume(&mut self, inequality: &Polynomial, reasons: Reasons) {
        let (form, bound) = inequality.as_bound();
        for (monomial, _) in form.summands() {
            self.add_monomial(monomial);
            monomial.iter().for_each(|&unknown| self.add_monomial(&Monomial::from_slice(&[unknown])));
        }
        let position = self.position(form);
        match (bound, &mut self.forms[position].1) {
            (Bound::AtLeast(value), [low, _]) if low.as_ref().is_none_or(|low| low.value < value) => {
                *low = Some(Limit { value, reasons })
            }
            (Bound::AtMost(value), [_, high]) if high.as_ref().is_none_or(|high| high.value > value) => {
                *high = Some(Limit { value, reasons })
            }
            _ => {}
        }
    }

    fn position(&mut self, form: Polynomial) -> usize {
        *self.positions.entry(form).or_insert_with_key(|form| {
            self.forms.push((form.clone(), [None, None]));
            self.forms.len() - 1
        })
    }

    fn add_monomial(&mut self, monomial: &Monomial) {
        if !self.columns.contains_key(monomial) {
            let (position, range) = (
                self.position(Polynomial::from_iter([(monomial.clone(), 1.into())])),
                self.system.range(monomial),
            );
            self.forms[position].1 =
                [range.min, range.max].map(|value| Some(Limit { value, reasons: Reasons::default() }));
            self.columns.insert(monomial.clone(), self.monomials.len());
            self.monomials.push((monomial.clone(), position));
        }
    }

    fn coefficients(&self, form: &Polynomial) -> Vec<BigInt> {
        let mut dense = vec![BigInt::zero(); self.monomials.len()];
        form.summands()
            .iter()
            .for_each(|(monomial, coefficient)| dense[self.columns[monomial]].clone_from(coefficient));
        dense
    }

    fn solve(&self, budget: &mut Budget) -> Option<Feasibility<Point>> {
        for (_, limits) in &self.forms {
            if let [Some(low), Some(high)] = limits
                && low.value > high.value
            {
                return Some(Feasibility::Refuted(low.reasons | high.reasons));
            }
        }
        let thickness = |[low, high]: &Limits| Some(&high.as_ref()?.value - &low.as_ref()?.value);
        let dense: Vec<_> = self.forms.iter().map(|(form, _)| self.coefficients(form)).collect();
        let mut simplex = Simplex::new(
            self.monomials.iter().map(|(_, position)| self.forms[*position].1.clone()).collect(),
        );
        for ((_, limits), row) in
            self.forms.iter().zip(&dense).filter(|((form, _), _)| form.summands().len() != 1)
        {
            simplex.add(row, limits.clone());
        }
        let mut whole: Vec<usize> = (0..self.monomials.len()).collect();
        whole.sort_by_cached_key(|&column| {
            (self.monomials[column].0.len(), thickness(&self.forms[self.monomials[column].1].1))
        });
        let result = simplex.solve(&whole, &mut { PLAIN_BRANCHES }, budget).or_else(|| {
            let slabs: Vec<Slab> = self
                .forms
                .iter()
                .zip(&dense)
                .filter_map(|((_, limits), form)| Some(Slab { form, thickness: thickness(limits)? }))
                .collect();
            let directions = thin_directions(&slabs, whole.len(), budget)?;
            let whole: Vec<usize> =
                directions.iter().map(|direction| simplex.add(direction, [None, None])).collect();
            simplex.solve(&whole, &mut { MAX_BRANCHES }, budget)
        });
        Some(match result? {
            Feasibility::Refuted(reasons) => Feasibility::Refuted(reasons),
            Feasibility::Point(values) => Feasibility::Point(
                self.monomials.iter().map(|(monomial, _)| monomial.clone()).zip(values).collect(),
            ),
        })
    }

    /// A form's limits, each as a polynomial that is not negative.
    fn inequalities(&self, position: usize) -> impl Iterator<Item = (Polynomial, Reasons)> {
        let (form, limits) = &self.forms[position];
        limits.iter().enumerate().filter_map(move |(side, limit)| {
            let Limit { value, reasons } = limit.as_ref()?;
            let value = Polynomial::constant(value.clone());
            Some((if side == 0 { form - &value } else { &value - form }, *reasons))
        })
    }

    /// Products of a limit on a factor and one on another of the first `forms` forms, which the point
    /// violates. Each has one of the first `monomials` monomials, and those with fewest new ones win.
    fn violated_products(
        &self,
        forms: usize,
        monomials: usize,
        point: &Point,
        budget: &mut Budget,
    ) -> Option<Vec<(Polynomial, Reasons)>> {
        let mut point = point.clone();
        let degree =
            self.monomials[..monomials].iter().map(|(monomial, _)| monomial.len()).max().unwrap_or(0);
        let mut found = Vec::new();
        let factors = self.system.factors.iter().map(|factor| self.substituted(factor).0.as_bound().0);
        let factors: BTreeSet<usize> =
            factors.filter_map(|factor| self.positions.get(&factor).copied()).collect();
        for &factor in factors.range(..forms) {
            budget.spend(forms)?;
            for other in 0..forms {
                let (left, right) = (self.forms[factor].0.summands(), self.forms[other].0.summands());
                let products: Vec<Monomial> =
                    left.iter().flat_map(|(a, _)| right.iter().map(move |(b, _)| product(a, b))).collect();
                let is_given = |monomial: &Monomial| {
                    self.columns.get(monomial).is_some_and(|&column| column < monomials)
                };
                if !products.iter().any(is_given) || products.iter().any(|monomial| monomial.len() > degree) {
                    continue;
                }
                budget.spend(20 * products.len())?;
                let new = products.iter().filter(|monomial| !self.columns.contains_key(*monomial)).count();
                for monomial in products {
                    let value = monomial.iter().map(|&unknown| &point[&[unknown][..]]).product();
                    point.entry(monomial).or_insert(value);
                }
                for (a, reasons) in self.inequalities(factor) {
                    let lemmas = self.inequalities(other).map(|(b, more)| (new, &a * &b, reasons | more));
                    found.extend(lemmas.filter(|(_, lemma, _)| lemma.evaluate(&point).is_negative()));
                }
            }
        }
        found.sort_by_key(|(new, lemma, _)| (*new, lemma.summands().len()));
        let fewest = found.first().map_or(0, |(new, ..)| *new);
        Some(
            found
                .into_iter()
                .filter(|(new, ..)| *new == fewest)
                .take(LEMMAS_PER_ROUND)
                .map(|(_, lemma, reasons)| (lemma, reasons))
                .collect(),
        )
    }
}
