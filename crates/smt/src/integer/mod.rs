//! Bit-vector arithmetic as arithmetic on integers, for what defeats reasoning on bits: products,
//! quotients and long sums.
//!
//! The goal becomes a Boolean combination of polynomial inequalities. SAT proposes a set of them, and
//! an exact procedure refutes it or finds a point. The translation may forget facts, which preserves
//! refutations; a point counts only if evaluation confirms it.

mod encode;
mod lattice;
mod polynomial;
mod simplex;
mod system;
mod theory;

use std::time::Instant;

use bezoar_num::{Bits, Relation};
use rustc_hash::FxHashSet;

use crate::bit::{Gate, Sat, Solution, Wire};
use crate::solve::Outcome;
use crate::term::{Cone, Op};
use crate::{GaveUp, Model, Term, Terms};
use encode::Encoder;
use polynomial::{Point, Polynomial};
use simplex::{Budget, Feasibility};

const MAX_TERMS: usize = 1500;
/// After so many points that evaluation rejects, the translation is taken to have forgotten too much.
const MAX_FALSE_POINTS: u32 = 6;

pub(crate) struct Arithmetic<'t> {
    terms: &'t Terms,
    deadline: Instant,
    goal: Vec<Term>,
    wires: Vec<Wire>,
    encoder: Encoder<'t>,
    sat: Sat,
    /// While there are none, every set of inequalities that SAT must avoid has been refuted.
    false_points: u32,
    splits_on_cofactors: bool,
}

impl<'t> Arithmetic<'t> {
    /// The engine, if the goal has arithmetic for it to work on.
    pub(crate) fn new(terms: &'t Terms, cone: &Cone, deadline: Instant) -> Result<Option<Self>, GaveUp> {
        let is_arithmetic =
            |op: Op| op.is_nonlinear() || matches!(op, Op::Sum | Op::Relation(Relation::Ult | Relation::Slt));
        if cone.len() > MAX_TERMS || !cone.entries.iter().any(|entry| is_arithmetic(entry.op)) {
            return Ok(None);
        }
        let (mut encoder, goal) = (Encoder::new(terms, cone, deadline)?, cone.root_terms());
        let wires: Vec<Wire> = goal.iter().map(|&conjunct| encoder.truth(conjunct)).collect();
        let mut this = Self {
            terms,
            deadline,
            goal,
            wires,
            encoder,
            sat: Sat::default(),
            false_points: 0,
            splits_on_cofactors: false,
        };
        this.assert_all()?;
        Ok(Some(this))
    }

    fn assert_all(&mut self) -> Result<(), GaveUp> {
        let system = &mut self.encoder.system;
        self.wires
            .iter()
            .copied()
            .chain(system.axioms())
            .try_for_each(|wire| self.sat.assert(&system.gates, wire, self.deadline))
    }

    /// Works for about `steps` operations on coefficients.
    pub(crate) fn search(&mut self, steps: u64) -> Result<Outcome, GaveUp> {
        let budget = &mut Budget { steps, deadline: self.deadline };
        loop {
            let solution = match self.sat.search(&self.encoder.system.gates, steps / 100, self.deadline)? {
                Outcome::Sat(solution) => solution,
                Outcome::Unsat if self.false_points > 0 => return Err(GaveUp::TooLarge),
                other => return Ok(other.and_then(|_| None)),
            };
            let (literals, inequalities) = self.needed_inequalities(&solution);
            let to_avoid = match theory::check(&self.encoder.system, &inequalities, budget) {
                None => return Ok(Outcome::Open),
                Some(Feasibility::Refuted(reasons)) => reasons.select(&literals),
                Some(Feasibility::Point(point)) => match self.model(&solution, &point) {
                    Some(model) => return Ok(Outcome::Sat(model)),
                    None if !self.splits_on_cofactors => {
                        self.splits_on_cofactors = true;
                        self.encoder.system.split_on_cofactors();
                        self.assert_all()?;
                        continue;
                    }
                    None if self.false_points == MAX_FALSE_POINTS => return Err(GaveUp::TooLarge),
                    None => {
                        self.false_points += 1;
                        literals
                    }
                },
            };
            self.sat.forbid(&self.encoder.system.gates, &to_avoid, self.deadline)?;
        }
    }

    fn model(&self, solution: &Solution, point: &Point) -> Option<Model> {
        Model::satisfying(self.terms, &self.goal, |term| match self.terms.width_of(term) {
            1 => Some(Bits::from_bool(solution.holds(self.encoder.known_truth(term)?))),
            width => Some(Bits::from_signed(width, &self.encoder.known_residue(term)?.evaluate(point))),
        })
    }

    /// Enough of the solution's literals to make the goal true and define their unknowns, each with
    /// a polynomial that it says is not negative.
    fn needed_inequalities(&self, solution: &Solution) -> (Vec<Wire>, Vec<Polynomial>) {
        let system = &self.encoder.system;
        let (mut stack, mut seen) = (self.wires.clone(), FxHashSet::default());
        let (mut literals, mut inequalities) = (Vec::new(), Vec::new());
        while let Some(wire) = stack.pop() {
            if !seen.insert(wire.gate()) {
                continue;
            }
            let holds = solution.holds(Wire::of_gate(wire.gate()));
            match system.gates.get(wire.gate()) {
                Gate::And(inputs) if !holds => {
                    stack.extend(
                        inputs
                            .iter()
                            .filter(|&&input| !solution.holds(input))
                            .min_by_key(|input| !seen.contains(&input.gate())),
                    );
                }
                Gate::Mux([condition, then, otherwise]) => {
                    stack.extend([condition, if solution.holds(condition) { then } else { otherwise }]);
                }
                gate => stack.extend(gate.inputs()),
            }
            if let Some(atom) = system.atom(wire) {
                stack.extend(atom.unknowns().flat_map(|unknown| system.companions(unknown)));
                literals.push(Wire::of_gate(wire.gate()).negated_if(!holds));
                inequalities.push(if holds { atom.clone() } else { atom.complement() });
            }
        }
        (literals, inequalities)
    }
}
