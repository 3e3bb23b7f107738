//! CaDiCaL, with wires for literals.

use std::time::Instant;

use cadical_sys::{CaDiCal, Status, Terminator};

use crate::GaveUp;
use crate::bit::{Gates, Solution, Wire};
use crate::solve::Outcome;

pub(super) struct Cadical {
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

impl Default for Cadical {
    fn default() -> Self {
        let mut solver = CaDiCal::new();
        for (option, value) in [("lucky", 0), ("ilb", 2), ("phase", 0)] {
            solver.set(option, value);
        }
        Self { solver, variables: Vec::new(), declared: 0 }
    }
}

impl Cadical {
    pub(super) fn declare(&mut self, gate: usize) {
        self.variables.resize(self.variables.len().max(gate + 1), 0);
        self.declared += 1;
        self.variables[gate] = self.declared;
    }

    pub(super) fn add(&mut self, clause: &[Wire]) {
        for wire in clause {
            let variable = self.variables[wire.gate()];
            self.solver.add(if wire.is_negated() { -variable } else { variable });
        }
        self.solver.add(0);
    }

    pub(super) fn search(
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
