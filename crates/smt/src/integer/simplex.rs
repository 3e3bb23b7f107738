//! Integer linear feasibility, by an exact simplex method with branching.

use std::ops::BitOr;
use std::time::Instant;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

/// A set of the given inequalities, by index. The last bit stands for all the later ones too.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reasons(u128);

impl Reasons {
    pub(super) fn of(index: usize) -> Self {
        Self(1 << index.min(u128::BITS as usize - 1))
    }

    pub(super) fn select<T: Copy>(self, items: &[T]) -> Vec<T> {
        items
            .iter()
            .enumerate()
            .filter(|&(index, _)| self.0 & Self::of(index).0 != 0)
            .map(|(_, &item)| item)
            .collect()
    }
}

impl BitOr for Reasons {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

pub(super) enum Feasibility<P> {
    Refuted(Reasons),
    Point(P),
}

/// What a search may still spend. One that runs out returns `None`.
pub(super) struct Budget {
    pub(super) steps: u64,
    pub(super) deadline: Instant,
}

impl Budget {
    pub(super) fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps = self.steps.checked_sub(steps as u64)?;
        (Instant::now() < self.deadline).then_some(())
    }
}

/// A bound, and the inequalities that it follows from.
#[derive(Clone, Debug)]
pub(super) struct Limit {
    pub(super) value: BigInt,
    pub(super) reasons: Reasons,
}

/// The lower and the upper limit.
pub(super) type Limits = [Option<Limit>; 2];

#[derive(Clone, Copy)]
enum Place {
    Row(usize),
    Column(usize),
}

/// A tableau over integers: each row's variable is the row times the columns' variables, divided by
/// `denominator`. Every entry is a determinant of the original rows, so pivoting divides exactly.
#[derive(Clone)]
pub(super) struct Simplex {
    limits: Vec<Limits>,
    places: Vec<Place>,
    rows: Vec<(usize, Vec<BigInt>)>,
    /// A column's variable has a whole value within its limits.
    columns: Vec<(usize, BigInt)>,
    denominator: BigInt,
}

impl Simplex {
    /// A tableau whose first variables have these limits, which must not cross.
    pub(super) fn new(limits: Vec<Limits>) -> Self {
        let start = |[low, high]: &Limits| {
            let value = low.iter().fold(BigInt::zero(), |value, low| value.max(low.value.clone()));
            high.iter().fold(value, |value, high| value.min(high.value.clone()))
        };
        let (places, columns) =
            ((0..limits.len()).map(Place::Column).collect(), limits.iter().map(start).enumerate().collect());
        Self { limits, places, rows: Vec::new(), columns, denominator: BigInt::one() }
    }

    /// Adds a variable for a sum of multiples of the first ones.
    pub(super) fn add(&mut self, coefficients: &[BigInt], limits: Limits) -> usize {
        let mut row = vec![BigInt::zero(); self.columns.len()];
        for (coefficient, place) in coefficients.iter().zip(&self.places).filter(|(c, _)| !c.is_zero()) {
            match *place {
                Place::Column(column) => row[column] += coefficient * &self.denominator,
                Place::Row(other) => {
                    row.iter_mut().zip(&self.rows[other].1).for_each(|(entry, x)| *entry += coefficient * x)
                }
            }
        }
        self.places.push(Place::Row(self.rows.len()));
        self.rows.push((self.limits.len(), row));
        self.limits.push(limits);
        self.limits.len() - 1
    }

    /// The variable's value, times the denominator.
    fn numerator(&self, variable: usize) -> BigInt {
        match self.places[variable] {
            Place::Column(column) => &self.columns[column].1 * &self.denominator,
            Place::Row(row) => {
                let pairs = self.rows[row].1.iter().zip(&self.columns);
                pairs
                    .filter(|(entry, (_, value))| !entry.is_zero() && !value.is_zero())
                    .map(|(entry, (_, value))| entry * value)
                    .sum()
            }
        }
    }

    /// The first variable that is past a limit: its row, and which limit.
    fn violation(&self) -> Option<(usize, usize)> {
        self.places.iter().zip(&self.limits).enumerate().find_map(|(variable, (place, limits))| {
            let (&Place::Row(row), [Some(_), _] | [_, Some(_)]) = (place, limits) else { return None };
            let value = self.numerator(variable);
            let scaled = |side: usize| limits[side].as_ref().map(|limit| &limit.value * &self.denominator);
            let is_low = scaled(0).is_some_and(|low| value < low);
            (is_low || scaled(1).is_some_and(|high| value > high)).then_some((row, usize::from(!is_low)))
        })
    }

    /// Finds a rational point. Bland's rule of taking the first candidates rules out cycles.
    fn relax(&mut self, budget: &mut Budget) -> Option<Feasibility<()>> {
        while let Some((row, side)) = self.violation() {
            budget.spend(
                self.rows.len() * (4 + self.columns.len() / 2) * (1 + self.denominator.bits() as usize / 512),
            )?;
            let (variable, entries) = &self.rows[row];
            let Limit { value: target, mut reasons } = self.limits[*variable][side].clone()?;
            let mut entering: Option<(usize, usize)> = None;
            for (column, (entry, (other, value))) in
                entries.iter().zip(&self.columns).enumerate().filter(|(_, (entry, _))| !entry.is_zero())
            {
                match &self.limits[*other][usize::from(entry.is_positive() == (side == 0))] {
                    Some(limit) if limit.value == *value => reasons = reasons | limit.reasons,
                    _ => entering = entering.into_iter().chain([(*other, column)]).min(),
                }
            }
            match entering {
                Some((_, column)) => self.pivot(row, column, target),
                None => return Some(Feasibility::Refuted(reasons)),
            }
        }
        Some(Feasibility::Point(()))
    }

    /// Swaps a row's variable, which takes `value`, with a column's.
    fn pivot(&mut self, row: usize, column: usize, value: BigInt) {
        let (leaving, mut solved) = std::mem::take(&mut self.rows[row]);
        let pivot = std::mem::replace(&mut solved[column], -&self.denominator);
        if pivot.is_positive() {
            solved.iter_mut().for_each(|entry| *entry = -std::mem::take(entry));
        }
        let denominator = pivot.abs();
        let same_scale = denominator == self.denominator;
        for (_, entries) in self.rows.iter_mut().filter(|(_, entries)| !entries.is_empty()) {
            let factor = std::mem::take(&mut entries[column]);
            for (entry, other) in entries.iter_mut().zip(&solved) {
                if !factor.is_zero() && !other.is_zero() {
                    *entry = (&*entry * &denominator + &factor * other) / &self.denominator;
                } else if !same_scale && !entry.is_zero() {
                    *entry = &*entry * &denominator / &self.denominator;
                }
            }
        }
        let (entering, _) = std::mem::replace(&mut self.columns[column], (leaving, value));
        (self.rows[row], self.denominator) = ((entering, solved), denominator);
        (self.places[entering], self.places[leaving]) = (Place::Row(row), Place::Column(column));
    }

    /// Finds a point at which the `whole` variables are integers, branching on the first that is not,
    /// and returns the first variables' values. It gives up after `branches` branches.
    pub(super) fn solve(
        &mut self,
        whole: &[usize],
        branches: &mut u32,
        budget: &mut Budget,
    ) -> Option<Feasibility<Vec<BigInt>>> {
        if let Feasibility::Refuted(reasons) = self.relax(budget)? {
            return Some(Feasibility::Refuted(reasons));
        }
        let split = |variable: usize| self.numerator(variable).div_mod_floor(&self.denominator);
        let Some((variable, (floor, excess))) =
            whole.iter().map(|&v| (v, split(v))).find(|(_, (_, excess))| !excess.is_zero())
        else {
            return Some(Feasibility::Point(
                (0..self.columns.len()).map(|variable| split(variable).0).collect(),
            ));
        };
        *branches = branches.checked_sub(1)?;
        let mut sides = [(1, floor.clone()), (0, floor + 1)];
        if 2 * excess > self.denominator {
            sides.reverse();
        }
        let mut reasons = Reasons::default();
        for (side, value) in sides {
            if let Place::Column(column) = self.places[variable] {
                let now = &mut self.columns[column].1;
                *now =
                    if side == 0 { value.clone().max(now.clone()) } else { value.clone().min(now.clone()) };
            }
            let outer = self.limits[variable][side].replace(Limit { value, reasons: Reasons::default() });
            let result = self.solve(whole, branches, budget);
            self.limits[variable][side] = outer;
            match result? {
                Feasibility::Refuted(more) => reasons = reasons | more,
                point => return Some(point),
            }
        }
        Some(Feasibility::Refuted(reasons))
    }
}
