//! Polynomial inequalities as a linear problem, in which each monomial is a variable of its own.

use dashu_int::IBig;
use rustc_hash::FxHashMap;

use super::lattice::{Slab, thin_directions};
use super::polynomial::{Monomial, Point, Polynomial};
use super::simplex::{Budget, Feasibility, Limit, Reasons, Side, Simplex};
use super::system::System;

/// Branches on single monomials before better directions are sought.
const PLAIN_BRANCHES: u32 = 12;
/// Also bounds the depth of recursion.
const MAX_BRANCHES: u32 = 500;

/// A variable for each form, numbered as the simplex method does.
#[derive(Default)]
pub(super) struct Linear {
    pub(super) simplex: Simplex,
    pub(super) forms: Vec<Polynomial>,
    pub(super) of_form: FxHashMap<Polynomial, usize>,
    pub(super) of_monomial: FxHashMap<Monomial, usize>,
    /// The variables of the monomials, those that are best to branch on first.
    columns: Vec<((usize, IBig), usize)>,
}

impl Linear {
    /// The variable of a form, as [`Polynomial::as_bound`] gives them.
    pub(super) fn variable(&mut self, system: &System, form: &Polynomial) -> usize {
        if let Some(&variable) = self.of_form.get(form) {
            return variable;
        }
        let entries: Vec<_> =
            form.summands().iter().map(|(monomial, c)| (self.column(system, monomial), c.clone())).collect();
        if let [(column, _)] = entries[..] {
            return column;
        }
        self.forms.push(form.clone());
        *self.of_form.entry(form.clone()).or_insert(self.simplex.add_sum(entries))
    }

    fn column(&mut self, system: &System, monomial: &Monomial) -> usize {
        if let Some(&variable) = self.of_monomial.get(monomial) {
            return variable;
        }
        for &unknown in monomial.iter().filter(|_| monomial.len() > 1) {
            self.column(system, &Monomial::from_slice(&[unknown]));
        }
        let (variable, range) = (self.simplex.add_variable(), system.range(monomial));
        let form = Polynomial::from_iter([(monomial.clone(), IBig::ONE)]);
        self.of_form.insert(form.clone(), variable);
        self.of_monomial.insert(monomial.clone(), variable);
        self.forms.push(form);
        let rank = ((monomial.len(), &range.max - &range.min), variable);
        self.columns.insert(self.columns.partition_point(|other| *other < rank), rank);
        for (side, value) in [(Side::Low, range.min), (Side::High, range.max)] {
            self.simplex.replace_limit(variable, side, Some(Limit { value, reasons: Reasons::new() }));
        }
        variable
    }

    /// Assumes `inequality >= 0`, or says why that is impossible.
    pub(super) fn assume(
        &mut self,
        system: &System,
        inequality: &Polynomial,
        reasons: Reasons,
    ) -> Result<(), Reasons> {
        if inequality.is_constant() {
            return if inequality.offset() < IBig::ZERO { Err(reasons) } else { Ok(()) };
        }
        let (form, side, value) = inequality.as_bound();
        let variable = self.variable(system, &form);
        self.simplex.tighten(variable, side, Limit { value, reasons })
    }

    /// A variable's limits, each as a polynomial that is not negative.
    pub(super) fn inequalities(&self, variable: usize) -> impl Iterator<Item = (Polynomial, &Reasons)> {
        Side::BOTH.into_iter().filter_map(move |side| {
            let Limit { value, reasons } = self.simplex.limit(variable, side)?;
            let (form, value) = (&self.forms[variable], Polynomial::constant(value.clone()));
            Some((if side == Side::Low { form - &value } else { &value - form }, reasons))
        })
    }

    /// The length of the interval between a variable's limits.
    pub(super) fn thickness(&self, variable: usize) -> Option<IBig> {
        Some(
            &self.simplex.limit(variable, Side::High)?.value
                - &self.simplex.limit(variable, Side::Low)?.value,
        )
    }

    fn columns(&self) -> Vec<usize> {
        self.columns.iter().map(|(_, variable)| *variable).collect()
    }

    fn with_point(&self, simplex: &Simplex, result: Feasibility<()>) -> Feasibility<Point> {
        let values =
            self.of_monomial.iter().map(|(monomial, &variable)| (monomial.clone(), simplex.value(variable)));
        match result {
            Feasibility::Refuted(reasons) => Feasibility::Refuted(reasons),
            Feasibility::Point(()) => Feasibility::Point(values.collect()),
        }
    }

    /// Decides the problem if a few branches are enough.
    pub(super) fn solve_plainly(&mut self, budget: &mut Budget) -> Option<Feasibility<Point>> {
        let result = self.simplex.solve(&self.columns(), &mut { PLAIN_BRANCHES }, budget)?;
        Some(self.with_point(&self.simplex, result))
    }

    pub(super) fn solve(&mut self, budget: &mut Budget) -> Option<Feasibility<Point>> {
        self.solve_plainly(budget).or_else(|| {
            let columns = self.columns();
            budget.spend(columns.len() * self.forms.len())?;
            let slab = |(variable, form): (usize, &Polynomial)| {
                let coefficient = |&column: &usize| form.coefficient(&self.forms[column].summands()[0].0);
                Some(Slab {
                    thickness: self.thickness(variable)?,
                    form: columns.iter().map(coefficient).collect(),
                })
            };
            let slabs: Vec<Slab> = self.forms.iter().enumerate().filter_map(slab).collect();
            let mut simplex = self.simplex.clone();
            let add =
                |direction: Vec<IBig>| simplex.add_sum(columns.iter().copied().zip(direction).collect());
            let whole: Vec<usize> =
                thin_directions(&slabs, columns.len(), budget)?.into_iter().map(add).collect();
            let result = simplex.solve(&whole, &mut { MAX_BRANCHES }, budget)?;
            Some(self.with_point(&simplex, result))
        })
    }
}
