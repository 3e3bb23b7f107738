//! Gates to clauses, decided by a small solver that starts at once, and by CaDiCaL if they prove hard.

mod cadical;
mod quick;

use std::time::Instant;

use super::{Gate, Gates, Solution, Wire};
use crate::GaveUp;
use crate::solve::Outcome;
use cadical::Cadical;
use quick::Quick;

/// After so many conflicts, CaDiCaL's better search repays the time that it takes to load.
const QUICK_CONFLICTS: u64 = 2000;

enum Solver {
    Quick(Box<Quick>),
    Cadical(Cadical),
}

/// An incremental SAT solver that holds the gates asked about so far.
pub(crate) struct Sat {
    solver: Solver,
    is_loaded: Vec<bool>,
    /// All that was forbidden, for the change of solver.
    forbidden: Vec<Vec<Wire>>,
}

impl Default for Sat {
    fn default() -> Self {
        Self::with(Solver::Quick(Box::default()))
    }
}

impl Sat {
    /// One that skips the quick solver.
    pub(crate) fn cadical() -> Self {
        Self::with(Solver::Cadical(Cadical::default()))
    }

    fn with(solver: Solver) -> Self {
        Self { solver, is_loaded: Vec::new(), forbidden: Vec::new() }
    }

    fn add(&mut self, clause: &[Wire]) {
        match &mut self.solver {
            Solver::Quick(solver) => solver.add(clause),
            Solver::Cadical(solver) => solver.add(clause),
        }
    }

    /// Adds the clauses of all gates below `root`.
    fn load(&mut self, gates: &Gates, root: Wire, deadline: Instant) -> Result<(), GaveUp> {
        self.is_loaded.resize(gates.len(), false);
        let (mut stack, mut count) = (vec![root.gate()], 0);
        while let Some(&index) = stack.last() {
            let gate = gates.get(index);
            if let Some(missing) = gate.inputs().iter().find(|input| !self.is_loaded[input.gate()]) {
                stack.push(missing.gate());
                continue;
            }
            stack.pop();
            if !std::mem::replace(&mut self.is_loaded[index], true) {
                self.define(Wire::of_gate(index), gate);
                count += 1;
                if count % 1024 == 0 {
                    GaveUp::check(deadline)?;
                }
            }
        }
        Ok(())
    }

    fn define(&mut self, out: Wire, gate: Gate) {
        match &mut self.solver {
            Solver::Quick(solver) => solver.declare(out.gate(), gate),
            Solver::Cadical(solver) => solver.declare(out.gate()),
        }
        let clauses: &[&[Wire]] = match gate {
            Gate::False => &[&[!out]],
            Gate::Input => &[],
            Gate::And([a, b]) => &[&[!out, a], &[!out, b], &[out, !a, !b]],
            Gate::Xor([a, b]) => &[&[!out, a, b], &[!out, !a, !b], &[out, !a, b], &[out, a, !b]],
            Gate::Mux([a, b, c]) => {
                &[&[!out, !a, b], &[!out, a, c], &[out, !a, !b], &[out, a, !c], &[!out, b, c], &[out, !b, !c]]
            }
            Gate::Majority([a, b, c]) => {
                &[&[!out, a, b], &[!out, a, c], &[!out, b, c], &[out, !a, !b], &[out, !a, !c], &[out, !b, !c]]
            }
        };
        clauses.iter().for_each(|clause| self.add(clause));
    }

    /// Makes `wire` true from now on.
    pub(crate) fn assert(&mut self, gates: &Gates, wire: Wire, deadline: Instant) -> Result<(), GaveUp> {
        self.forbid(gates, &[!wire], deadline)
    }

    /// From now on, the wires are not all true.
    pub(crate) fn forbid(&mut self, gates: &Gates, wires: &[Wire], deadline: Instant) -> Result<(), GaveUp> {
        wires.iter().try_for_each(|&wire| self.load(gates, wire, deadline))?;
        self.add(&wires.iter().map(|&wire| !wire).collect::<Vec<_>>());
        self.forbidden.push(wires.to_vec());
        Ok(())
    }

    /// Hints at the values to try first.
    pub(crate) fn prefer(&mut self, solution: &Solution) {
        if let Solver::Quick(solver) = &mut self.solver {
            let loaded = (0..self.is_loaded.len()).filter(|&gate| self.is_loaded[gate]).map(Wire::of_gate);
            loaded.for_each(|wire| solver.prefer(wire.negated_if(!solution.holds(wire))));
        }
    }

    /// Searches for up to `conflicts` conflicts. An input that no clause mentions comes out false.
    pub(crate) fn search(
        &mut self,
        gates: &Gates,
        conflicts: u64,
        deadline: Instant,
    ) -> Result<Outcome<Solution>, GaveUp> {
        let solver = match &mut self.solver {
            Solver::Quick(solver) => solver,
            Solver::Cadical(solver) => return solver.search(gates, conflicts, deadline),
        };
        let left = QUICK_CONFLICTS.saturating_sub(solver.conflicts);
        let outcome = solver.search(gates, conflicts.min(left), deadline)?;
        if !outcome.is_open() || conflicts <= left {
            return Ok(outcome);
        }
        let old = std::mem::replace(self, Self::cadical());
        old.forbidden.iter().try_for_each(|wires| self.forbid(gates, wires, deadline))?;
        self.search(gates, conflicts - left, deadline)
    }

    /// After a refutation by the quick solver, whether each gate had a part in it.
    pub(crate) fn core(&self, gates: &Gates) -> Option<Vec<bool>> {
        let Solver::Quick(solver) = &self.solver else { return None };
        solver.core(gates.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::far_deadline;
    use crate::tests::random::scale;

    /// Random gates and clauses, added until they contradict each other.
    #[test]
    fn both_solvers_agree_as_clauses_are_added() {
        for seed in 0..60 * scale() {
            let (mut rng, mut gates) = (fastrand::Rng::with_seed(seed), Gates::default());
            let mut wires: Vec<Wire> = (0..5 + seed % 60 * 2).map(|_| gates.input()).collect();
            let mut solvers = [Sat::default(), Sat::cadical()];
            let mut forbidden = Vec::new();
            loop {
                for _ in 0..1 + seed % 20 {
                    let [a, b, c] = [(); 3].map(|()| wires[rng.usize(..wires.len())].negated_if(rng.bool()));
                    match rng.u8(..40) {
                        0 => wires.push(gates.and(a, b)),
                        1 => wires.push(gates.xor(a, b)),
                        2 => wires.push(gates.mux(a, b, c)),
                        3 => wires.push(gates.majority(a, b, c)),
                        _ => {
                            forbidden.push([a, b, c]);
                            for sat in &mut solvers {
                                sat.forbid(&gates, &[a, b, c], far_deadline()).unwrap();
                            }
                        }
                    }
                }
                match solvers.each_mut().map(|sat| sat.search(&gates, u64::MAX, far_deadline()).unwrap()) {
                    [Outcome::Unsat, Outcome::Unsat] => break,
                    [Outcome::Sat(a), Outcome::Sat(b)] => {
                        for solution in [a, b] {
                            assert!(forbidden.iter().all(|all| !all.iter().all(|&it| solution.holds(it))));
                        }
                    }
                    _ => panic!("seed {seed}"),
                }
            }
        }
    }
}
