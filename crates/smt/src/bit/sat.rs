//! Gates to clauses, decided by CaDiCaL.

use std::time::Instant;

use cadical_sys::{CaDiCal, Status, Terminator};

use super::{Gate, Gates, Solution, Wire};
use crate::GaveUp;
use crate::solve::Outcome;

/// An incremental SAT solver that holds the gates asked about so far.
pub(crate) struct Sat {
    solver: CaDiCal,
    /// The variable of each gate, or zero.
    variables: Vec<i32>,
    declared: i32,
}

struct Deadline(Instant);

impl Terminator for Deadline {
    fn terminated(&mut self) -> bool {
        Instant::now() >= self.0
    }
}

impl Default for Sat {
    fn default() -> Self {
        let mut solver = CaDiCal::new();
        for (option, value) in [("lucky", 0), ("ilb", 2), ("phase", 0)] {
            solver.set(option, value);
        }
        Self { solver, variables: Vec::new(), declared: 0 }
    }
}

impl Sat {
    fn literal(&self, wire: Wire) -> i32 {
        let variable = self.variables[wire.gate()];
        if wire.is_negated() { -variable } else { variable }
    }

    /// Adds the clauses of all gates below `root`.
    fn load(&mut self, gates: &Gates, root: Wire, deadline: Instant) -> Result<i32, GaveUp> {
        self.variables.resize(gates.len(), 0);
        let mut stack = vec![root.gate()];
        while let Some(&index) = stack.last() {
            let gate = gates.get(index);
            if let Some(missing) = gate.inputs().iter().find(|input| self.variables[input.gate()] == 0) {
                stack.push(missing.gate());
                continue;
            }
            stack.pop();
            if self.variables[index] == 0 {
                self.declared += 1;
                self.variables[index] = self.declared;
                self.define(self.declared, gate);
                if self.declared % 1024 == 0 {
                    GaveUp::check(deadline)?;
                }
            }
        }
        Ok(self.literal(root))
    }

    fn define(&mut self, out: i32, gate: Gate) {
        let [a, b, c] =
            [0, 1, 2].map(|index| gate.inputs().get(index).map_or(0, |&input| self.literal(input)));
        let clauses: &[&[i32]] = match gate {
            Gate::False => &[&[-out]],
            Gate::Input => &[],
            Gate::And(_) => &[&[-out, a], &[-out, b], &[out, -a, -b]],
            Gate::Xor(_) => &[&[-out, a, b], &[-out, -a, -b], &[out, -a, b], &[out, a, -b]],
            Gate::Mux(_) => {
                &[&[-out, -a, b], &[-out, a, c], &[out, -a, -b], &[out, a, -c], &[-out, b, c], &[out, -b, -c]]
            }
            Gate::Majority(_) => {
                &[&[-out, a, b], &[-out, a, c], &[-out, b, c], &[out, -a, -b], &[out, -a, -c], &[out, -b, -c]]
            }
        };
        for clause in clauses {
            clause.iter().for_each(|&literal| self.solver.add(literal));
            self.solver.add(0);
        }
    }

    /// Makes `wire` true from now on.
    pub(crate) fn assert(&mut self, gates: &Gates, wire: Wire, deadline: Instant) -> Result<(), GaveUp> {
        self.forbid(gates, &[!wire], deadline)
    }

    /// From now on, the wires are not all true.
    pub(crate) fn forbid(&mut self, gates: &Gates, wires: &[Wire], deadline: Instant) -> Result<(), GaveUp> {
        let clause =
            wires.iter().map(|&wire| self.load(gates, !wire, deadline)).collect::<Result<Vec<_>, _>>()?;
        clause.into_iter().chain([0]).for_each(|literal| self.solver.add(literal));
        Ok(())
    }

    /// Searches for up to `conflicts` conflicts. An input that no clause mentions comes out false.
    pub(crate) fn search(
        &mut self,
        gates: &Gates,
        conflicts: u64,
        deadline: Instant,
    ) -> Result<Outcome<Solution>, GaveUp> {
        self.solver.connect_terminator(Deadline(deadline));
        self.solver.limit("conflicts", conflicts.try_into().unwrap_or(i32::MAX));
        match self.solver.solve() {
            Status::SATISFIABLE => Ok(Outcome::Sat(gates.solution(|input| {
                self.variables
                    .get(input)
                    .is_some_and(|&variable| variable != 0 && self.solver.val(variable) > 0)
            }))),
            Status::UNSATISFIABLE => Ok(Outcome::Unsat),
            Status::UNKNOWN => GaveUp::check(deadline).map(|()| Outcome::Open),
        }
    }
}
