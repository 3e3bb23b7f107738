//! Integer linear feasibility, by an exact, sparse and incremental simplex method with branching.

use std::time::Instant;

use dashu_int::IBig;
use dashu_int::ops::BitTest;
use num_integer::Integer;
use num_traits::Signed;
use smallvec::SmallVec;

use crate::bit::Wire;

/// The literals that something follows from. One may be listed twice.
pub(super) type Reasons = SmallVec<[Wire; 4]>;

pub(super) fn union(a: &Reasons, b: &Reasons) -> Reasons {
    let mut both: Reasons = a.iter().chain(b).copied().collect();
    both.sort_unstable();
    both.dedup();
    both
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Low,
    High,
}

impl Side {
    pub(super) const BOTH: [Self; 2] = [Self::Low, Self::High];

    pub(super) fn opposite(self) -> Self {
        if self == Self::Low { Self::High } else { Self::Low }
    }

    /// Whether `value` is past a limit on this side.
    fn excludes(self, limit: &IBig, value: &IBig) -> bool {
        if self == Self::Low { value < limit } else { value > limit }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Limit {
    pub(super) value: IBig,
    pub(super) reasons: Reasons,
}

/// `denominator` times the row's variable is a sum of multiples of free variables.
#[derive(Clone, Default)]
struct Row {
    variable: usize,
    /// Sorted, without zeros.
    entries: Vec<(usize, IBig)>,
    /// One bit for each entry's variable, modulo 128, to rule out most lookups.
    signature: u128,
    denominator: IBig,
}

#[derive(Clone, Default)]
struct Variable {
    limits: [Option<Limit>; 2],
    /// A variable without a row is free: its value is a whole number within its limits.
    row: Option<usize>,
    /// The value, times the row's denominator.
    numerator: IBig,
}

#[derive(Clone, Default)]
pub(super) struct Simplex {
    variables: Vec<Variable>,
    rows: Vec<Row>,
}

impl Row {
    fn position(&self, variable: usize) -> Option<usize> {
        (self.signature >> (variable % 128) & 1 == 1).then_some(())?;
        self.entries.binary_search_by_key(&variable, |(variable, _)| *variable).ok()
    }

    /// Replaces the variable of `other`, if this row has it, by what `other` says it is.
    fn eliminate(&mut self, other: &Self) -> bool {
        let Some(position) = self.position(other.variable) else { return false };
        let (_, factor) = self.entries.remove(position);
        if !other.denominator.is_one() {
            self.entries.iter_mut().for_each(|(_, entry)| *entry *= &other.denominator);
            self.denominator *= &other.denominator;
        }
        for (variable, entry) in &other.entries {
            match self.entries.binary_search_by_key(variable, |(variable, _)| *variable) {
                Ok(index) => self.entries[index].1 += &factor * entry,
                Err(index) => self.entries.insert(index, (*variable, &factor * entry)),
            }
        }
        self.normalize();
        true
    }

    fn normalize(&mut self) {
        self.entries.retain(|(_, entry)| !entry.is_zero());
        self.signature = self.entries.iter().fold(0, |all, (variable, _)| all | 1 << (variable % 128));
        let reduce = |gcd: IBig, (_, entry): &(_, IBig)| if gcd.is_one() { gcd } else { gcd.gcd(entry) };
        let gcd = self.entries.iter().fold(self.denominator.abs(), reduce) * self.denominator.signum();
        if !gcd.is_one() {
            self.entries.iter_mut().for_each(|(_, entry)| *entry /= &gcd);
            self.denominator /= gcd;
        }
    }

    fn numerator(&self, variables: &[Variable]) -> IBig {
        self.entries.iter().map(|(variable, entry)| entry * &variables[*variable].numerator).sum()
    }
}

impl Simplex {
    pub(super) fn add_variable(&mut self) -> usize {
        self.variables.push(Variable::default());
        self.variables.len() - 1
    }

    /// Adds a variable for a sum of multiples of distinct others.
    pub(super) fn add_sum(&mut self, mut entries: Vec<(usize, IBig)>) -> usize {
        entries.sort_unstable_by_key(|(variable, _)| *variable);
        let defined: Vec<usize> =
            entries.iter().filter_map(|(variable, _)| self.variables[*variable].row).collect();
        let mut row = Row { variable: self.variables.len(), entries, signature: 0, denominator: IBig::ONE };
        row.normalize();
        for other in defined {
            row.eliminate(&self.rows[other]);
        }
        let numerator = row.numerator(&self.variables);
        self.variables.push(Variable { limits: [None, None], row: Some(self.rows.len()), numerator });
        self.rows.push(row);
        self.variables.len() - 1
    }

    pub(super) fn limit(&self, variable: usize, side: Side) -> Option<&Limit> {
        self.variables[variable].limits[side as usize].as_ref()
    }

    /// Sets a limit that does not cross the opposite one, and returns the old one.
    pub(super) fn replace_limit(
        &mut self,
        variable: usize,
        side: Side,
        limit: Option<Limit>,
    ) -> Option<Limit> {
        let Variable { row, numerator, .. } = &self.variables[variable];
        if let (None, Some(limit)) = (row, &limit)
            && side.excludes(&limit.value, numerator)
        {
            self.shift(variable, &limit.value - numerator);
        }
        std::mem::replace(&mut self.variables[variable].limits[side as usize], limit)
    }

    /// Sets a limit if it is tighter than the present one, or says why it is impossible.
    pub(super) fn tighten(&mut self, variable: usize, side: Side, limit: Limit) -> Result<(), Reasons> {
        if let Some(other) = self.limit(variable, side.opposite())
            && side.excludes(&limit.value, &other.value)
        {
            return Err(union(&limit.reasons, &other.reasons));
        }
        if self.limit(variable, side).is_none_or(|old| side.excludes(&limit.value, &old.value)) {
            self.replace_limit(variable, side, Some(limit));
        }
        Ok(())
    }

    fn shift(&mut self, free: usize, by: IBig) {
        for row in &self.rows {
            if let Some(position) = row.position(free) {
                self.variables[row.variable].numerator += &row.entries[position].1 * &by;
            }
        }
        self.variables[free].numerator += by;
    }

    /// The value rounded down, and whether it is whole or else nearer to the next number.
    fn rounded(&self, variable: usize) -> (IBig, Option<bool>) {
        let Variable { row, numerator, .. } = &self.variables[variable];
        let Some(Row { denominator, .. }) = row.map(|row| &self.rows[row]) else {
            return (numerator.clone(), None);
        };
        let (floor, excess) = numerator.div_mod_floor(denominator);
        (floor, (!excess.is_zero()).then(|| 2 * excess > *denominator))
    }

    pub(super) fn value(&self, variable: usize) -> IBig {
        self.rounded(variable).0
    }

    /// The row of the first variable that is past a limit, and which limit.
    fn violation(&self) -> Option<(usize, Side)> {
        self.variables.iter().find_map(|Variable { limits, row, numerator }| {
            let denominator = &self.rows[(*row)?].denominator;
            let is_violated = |&side: &Side| match &limits[side as usize] {
                Some(limit) if denominator.is_one() => side.excludes(&limit.value, numerator),
                Some(limit) => side.excludes(&(&limit.value * denominator), numerator),
                None => false,
            };
            row.zip(Side::BOTH.into_iter().find(is_violated))
        })
    }

    /// Finds a rational point. Bland's rule of taking the first candidates rules out cycles.
    fn relax(&mut self, budget: &mut Budget) -> Option<Feasibility<()>> {
        while let Some((row, side)) = self.violation() {
            let Limit { value: target, mut reasons } = self.limit(self.rows[row].variable, side)?.clone();
            let can_help = |(variable, entry): &(usize, IBig)| {
                let toward = if entry.is_positive() { side.opposite() } else { side };
                let blocking = self
                    .limit(*variable, toward)
                    .filter(|limit| limit.value == self.variables[*variable].numerator);
                blocking.inspect(|limit| reasons.extend_from_slice(&limit.reasons)).is_none()
            };
            let Some(position) = self.rows[row].entries.iter().position(can_help) else {
                return Some(Feasibility::Refuted(reasons));
            };
            let work = self.pivot(row, position, target, budget)?;
            budget.spend(work + self.rows.len() / 8)?;
        }
        Some(Feasibility::Point(()))
    }

    /// Frees a row's variable at `value`, and solves the row for the entry at `position`. Returns
    /// roughly how much work that was. Only the deadline stops it halfway, and nothing runs after that.
    fn pivot(&mut self, index: usize, position: usize, value: IBig, budget: &mut Budget) -> Option<usize> {
        let Row { variable: leaving, mut entries, denominator, .. } = std::mem::take(&mut self.rows[index]);
        let (entering, coefficient) = std::mem::replace(&mut entries[position], (leaving, -denominator));
        entries.sort_by_key(|(variable, _)| *variable);
        let mut solved = Row { variable: entering, entries, signature: 0, denominator: -coefficient };
        solved.normalize();
        (self.variables[leaving].row, self.variables[leaving].numerator) = (None, value);
        (self.variables[entering].row, self.variables[entering].numerator) =
            (Some(index), solved.numerator(&self.variables));
        let mut work = solved.entries.len();
        for row in &mut self.rows {
            if row.eliminate(&solved) {
                self.variables[row.variable].numerator = row.numerator(&self.variables);
                work += row.entries.len() * (1 + row.denominator.bit_len() / 128).pow(2);
                if work > 10_000 {
                    budget.spend(0)?;
                }
            }
        }
        self.rows[index] = solved;
        Some(work)
    }

    /// Moves to a point at which the `whole` variables are integers, branching on the first that is
    /// not. It gives up after `branches` branches.
    pub(super) fn solve(
        &mut self,
        whole: &[usize],
        branches: &mut u32,
        budget: &mut Budget,
    ) -> Option<Feasibility<()>> {
        if let refuted @ Feasibility::Refuted(_) = self.relax(budget)? {
            return Some(refuted);
        }
        let fraction = |&variable: &usize| {
            let (floor, is_nearer_next) = self.rounded(variable);
            Some((variable, floor, is_nearer_next?))
        };
        let Some((variable, floor, is_nearer_next)) = whole.iter().find_map(fraction) else {
            return Some(Feasibility::Point(()));
        };
        *branches = branches.checked_sub(1)?;
        let mut sides = [(Side::High, floor.clone()), (Side::Low, floor + 1)];
        sides.rotate_left(is_nearer_next.into());
        let mut reasons = Reasons::new();
        for (side, value) in sides {
            let outer = self.replace_limit(variable, side, Some(Limit { value, reasons: Reasons::new() }));
            let result = self.solve(whole, branches, budget);
            self.replace_limit(variable, side, outer);
            match result? {
                Feasibility::Refuted(more) => reasons = union(&reasons, &more),
                point => return Some(point),
            }
        }
        Some(Feasibility::Refuted(reasons))
    }
}
