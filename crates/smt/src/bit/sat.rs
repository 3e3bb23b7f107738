//! Gates to clauses, decided by CaDiCaL.

use std::time::Instant;

use cadical_sys::{CaDiCal, Status, Terminator};

use super::{Gate, Gates, Wire};
use crate::GaveUp;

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
        for (option, value) in [("quiet", 1), ("factor", 0), ("lucky", 0), ("phase", 0)] {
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
        let literal = self.load(gates, wire, deadline)?;
        self.solver.clause1(literal);
        Ok(())
    }

    pub(crate) fn is_satisfiable(&mut self, deadline: Instant) -> Result<bool, GaveUp> {
        self.solver.connect_terminator(Deadline(deadline));
        match self.solver.solve() {
            Status::SATISFIABLE => Ok(true),
            Status::UNSATISFIABLE => Ok(false),
            Status::UNKNOWN => Err(GaveUp::Timeout),
        }
    }

    /// The value of every gate in the last solution. An input that no clause mentions is false.
    pub(crate) fn solution(&mut self, gates: &Gates) -> Vec<bool> {
        let mut values = Vec::with_capacity(gates.len());
        for index in 0..gates.len() {
            let value = |wire: Wire| values[wire.gate()] != wire.is_negated();
            values.push(match gates.get(index) {
                Gate::False => false,
                Gate::Input => self.variables.get(index).is_some_and(|&v| v != 0 && self.solver.val(v) > 0),
                Gate::And([a, b]) => value(a) && value(b),
                Gate::Xor([a, b]) => value(a) != value(b),
                Gate::Mux([a, b, c]) => value(if value(a) { b } else { c }),
                Gate::Majority([a, b, c]) => value(if value(a) == value(b) { a } else { c }),
            });
        }
        values
    }
}
