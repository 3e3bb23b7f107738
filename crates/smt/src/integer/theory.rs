//! Deciding a set of polynomial inequalities: first as linear ones, then with their products.

use std::collections::BTreeSet;

use dashu_int::IBig;
use rustc_hash::FxHashMap;

use super::linear::Linear;
use super::polynomial::{Monomial, Point, Polynomial, Unknown, product};
use super::simplex::{Budget, Feasibility, Limit, Reasons, Side, union};
use super::system::System;
use crate::bit::Wire;

const LEMMAS_PER_ROUND: usize = 24;

/// A polynomial that is not negative, and why.
type Fact = (Polynomial, Reasons);

/// Keeps one tableau from check to check, since most end in a short linear conflict.
#[derive(Default)]
pub(super) struct Theory {
    linear: Linear,
    /// For each atom's gate, the variable of its form.
    variables: FxHashMap<usize, usize>,
}

impl Theory {
    /// Refutes the literals, or finds a point that no known consequence of them excludes.
    pub(super) fn check(
        &mut self,
        system: &System,
        literals: &[Wire],
        budget: &mut Budget,
    ) -> Option<Feasibility<Point>> {
        budget.spend(100 + 2 * literals.len())?;
        let mut undo = Vec::with_capacity(literals.len());
        let assumed = literals.iter().try_for_each(|&literal| {
            let (form, least) = system.atom(literal).expect("a literal is an atom");
            let variable =
                *self.variables.entry(literal.gate()).or_insert_with(|| self.linear.variable(system, form));
            let (side, value) =
                if literal.is_negated() { (Side::High, least - 1) } else { (Side::Low, least.clone()) };
            undo.push((variable, side, self.linear.simplex.limit(variable, side).cloned()));
            self.linear.simplex.tighten(
                variable,
                side,
                Limit { value, reasons: Reasons::from_slice(&[literal]) },
            )
        });
        let result = match assumed.map(|()| self.linear.solve_plainly(budget)) {
            Err(reasons) | Ok(Some(Feasibility::Refuted(reasons))) => Some(Feasibility::Refuted(reasons)),
            Ok(Some(point)) if system.factors.is_empty() => Some(point),
            Ok(_) => {
                let variables: BTreeSet<usize> = undo.iter().map(|(variable, ..)| *variable).collect();
                let facts = variables.into_iter().flat_map(|variable| self.linear.inequalities(variable));
                check_thoroughly(
                    system,
                    facts.map(|(fact, reasons)| (fact, reasons.clone())).collect(),
                    budget,
                )
            }
        };
        for (variable, side, limit) in undo.into_iter().rev() {
            self.linear.simplex.replace_limit(variable, side, limit);
        }
        result
    }
}

/// The unknowns that have one value left.
#[derive(Default)]
struct Fixed(FxHashMap<Unknown, Limit>);

impl Fixed {
    /// Notes those that the limits of `linear` fix, and returns whether there were any.
    fn learn(&mut self, linear: &Linear) -> bool {
        let before = self.0.len();
        for (monomial, &variable) in &linear.of_monomial {
            if let ([unknown], [Some(low), Some(high)]) =
                (&monomial[..], Side::BOTH.map(|side| linear.simplex.limit(variable, side)))
                && low.value == high.value
            {
                self.0.insert(
                    *unknown,
                    Limit { value: low.value.clone(), reasons: union(&low.reasons, &high.reasons) },
                );
            }
        }
        self.0.len() > before
    }

    fn apply(&self, (polynomial, reasons): &Fact) -> Fact {
        let mut reasons = reasons.clone();
        let value = |unknown| {
            let limit = self.0.get(&unknown)?;
            reasons = union(&reasons, &limit.reasons);
            Some(&limit.value)
        };
        (polynomial.substituted(value), reasons)
    }
}

/// Replaces fixed unknowns, then adds products of the facts while the point found violates some.
fn check_thoroughly(
    system: &System,
    mut facts: Vec<Fact>,
    budget: &mut Budget,
) -> Option<Feasibility<Point>> {
    let (mut fixed, mut linear, mut given) = (Fixed::default(), Linear::default(), None);
    let mut factors = system.factors.clone();
    let degree = facts
        .iter()
        .flat_map(|(fact, _)| fact.summands())
        .map(|(monomial, _)| monomial.len())
        .max()
        .unwrap_or(0);
    loop {
        budget.spend(20 * facts.len())?;
        if let Err(reasons) =
            facts.iter().try_for_each(|(fact, reasons)| linear.assume(system, fact, reasons.clone()))
        {
            return Some(Feasibility::Refuted(reasons));
        }
        if given.is_none() && fixed.learn(&linear) {
            facts.iter_mut().for_each(|fact| *fact = fixed.apply(fact));
            factors = factors
                .into_iter()
                .map(|factor| fixed.apply(&(factor, Reasons::new())).0.as_bound().0)
                .collect();
            linear = Linear::default();
            continue;
        }
        let mut point = match linear.solve(budget)? {
            Feasibility::Point(point) => point,
            refuted => return Some(refuted),
        };
        let given = *given.get_or_insert(linear.forms.len());
        facts = violated_products(&linear, &factors, given, degree, &mut point, budget)?;
        if facts.is_empty() {
            point.extend(
                fixed.0.into_iter().map(|(unknown, limit)| (Monomial::from_slice(&[unknown]), limit.value)),
            );
            return Some(Feasibility::Point(point));
        }
    }
}

/// Products of a limit on a factor and one on another of the first `given` forms, which the point
/// violates. Each has at most `degree`, and a given monomial or no new one, and those that bring fewest new ones win.
fn violated_products(
    linear: &Linear,
    factors: &[Polynomial],
    given: usize,
    degree: usize,
    point: &mut Point,
    budget: &mut Budget,
) -> Option<Vec<Fact>> {
    let is_given =
        |monomial: &Monomial| linear.of_monomial.get(monomial).is_some_and(|&variable| variable < given);

    let factors: BTreeSet<usize> =
        factors.iter().filter_map(|factor| linear.of_form.get(factor).copied()).collect();
    let mut found = Vec::new();
    for (factor, other) in
        factors.range(..given).flat_map(|&factor| (0..given).map(move |other| (factor, other)))
    {
        let (left, right) = (linear.forms[factor].summands(), linear.forms[other].summands());
        let products: Vec<Monomial> =
            left.iter().flat_map(|(a, _)| right.iter().map(move |(b, _)| product(a, b))).collect();
        let is_present = |monomial: &Monomial| linear.of_monomial.contains_key(monomial);
        let is_useful = (products.iter().any(is_given) || products.iter().all(is_present))
            && products.iter().all(|monomial| monomial.len() <= degree);
        budget.spend(products.len() * if is_useful { 20 } else { 1 })?;
        if !is_useful {
            continue;
        }
        let new = products.iter().filter(|monomial| !is_present(monomial)).count();
        for monomial in products {
            let value = monomial.iter().map(|&unknown| &point[&[unknown][..]]).product();
            point.entry(monomial).or_insert(value);
        }
        for (a, reasons) in linear.inequalities(factor) {
            let lemmas = linear.inequalities(other).map(|(b, more)| (&a * &b, more));
            let violated = lemmas.filter(|(lemma, _)| lemma.evaluate(point) < IBig::ZERO);
            found.extend(violated.map(|(lemma, more)| (new, (lemma, union(reasons, more)))));
        }
    }
    found.sort_by_key(|(new, (lemma, _))| (*new, lemma.summands().len()));
    let fewest = found.first().map_or(0, |(new, _)| *new);
    Some(
        found
            .into_iter()
            .filter(|(new, _)| *new == fewest)
            .take(LEMMAS_PER_ROUND)
            .map(|(_, fact)| fact)
            .collect(),
    )
}
