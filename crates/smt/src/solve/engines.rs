//! The engines that work on one goal, each in turn and with growing effort.

use std::time::Instant;

use super::Outcome;
use super::refine::Refinement;
use super::simulate::Simulation;
use crate::bit::{self, Bdd, Blaster, Precision, Solution, Wire};
use crate::integer::Arithmetic;
use crate::term::{Cone, Op};
use crate::{GaveUp, Model, Terms};

/// A round of work. Each allows four times as much as the last. Work is counted in steps, not in
/// time, so that answers and models are the same on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Effort(pub(super) u32);

impl Effort {
    pub(super) const LEAST: Self = Self(0);
    pub(super) const UNLIMITED: Self = Self(u32::MAX);

    fn scale(self, steps: u64) -> u64 {
        steps << (2 * self.0.min(20))
    }
}

/// An engine that is set up when first needed, and dropped when it can do no more.
#[derive(Default)]
enum Slot<T> {
    #[default]
    Unused,
    Ready(Box<T>),
    Retired,
}

impl<T> Slot<T> {
    /// Runs the engine. One that cannot start, or outgrows its memory, retires.
    fn run(
        &mut self,
        start: impl FnOnce() -> Result<Option<T>, GaveUp>,
        search: impl FnOnce(&mut T) -> Result<Outcome, GaveUp>,
    ) -> Result<Outcome, GaveUp> {
        let attempt = || {
            if let Self::Unused = self {
                *self = start()?.map_or(Self::Retired, |engine| Self::Ready(engine.into()));
            }
            if let Self::Ready(engine) = self { search(engine) } else { Ok(Outcome::Open) }
        };
        let result = attempt();
        if let Err(GaveUp::TooLarge) = result {
            *self = Self::Retired;
            return Ok(Outcome::Open);
        }
        result
    }
}

/// The goal as gates, for the engines that take them all at once.
struct Circuit<'t> {
    blaster: Blaster<'t>,
    conjuncts: Vec<Wire>,
    bdd: Option<Bdd>,
}

type Step<'t> = fn(&mut Engines<'t>, Effort) -> Result<Outcome, GaveUp>;

pub(super) struct Engines<'t> {
    terms: &'t Terms,
    deadline: Instant,
    pub(super) cone: Cone,
    /// Roughly how many gates the goal has without its costly operations, and with them.
    pub(super) cheap_gates: u64,
    all_gates: u64,
    input_bits: u64,
    pub(super) is_nonlinear: bool,
    /// Whether there are applications or float operations, which suit SAT best.
    pub(super) has_functions: bool,
    simulation: Slot<Simulation>,
    abstracted: Slot<Circuit<'t>>,
    exact: Slot<Circuit<'t>>,
    arithmetic: Slot<Arithmetic<'t>>,
    refinement: Slot<Refinement<'t>>,
}

impl<'t> Engines<'t> {
    pub(super) fn new(terms: &'t Terms, cone: Cone, deadline: Instant) -> Self {
        let (mut cheap_gates, mut all_gates, mut input_bits) = (0, 0, 0);
        for entry in &cone.entries {
            let cost = bit::cost(terms, entry.term) as u64;
            all_gates += cost;
            cheap_gates += if bit::is_costly(terms, entry.term) { 0 } else { cost };
            input_bits += if matches!(entry.op, Op::Variable | Op::Apply(_)) { cost } else { 0 };
        }
        Self {
            is_nonlinear: cone.entries.iter().any(|entry| entry.op.is_nonlinear()),
            has_functions: cone.entries.iter().any(|entry| matches!(entry.op, Op::Apply(_) | Op::Float(_))),
            terms,
            deadline,
            cone,
            cheap_gates,
            all_gates,
            input_bits,
            simulation: Slot::Unused,
            abstracted: Slot::Unused,
            exact: Slot::Unused,
            arithmetic: Slot::Unused,
            refinement: Slot::Unused,
        }
    }

    pub(super) fn has_costly_operations(&self) -> bool {
        self.all_gates > self.cheap_gates
    }

    /// Whether the goal has applications and only cheap operations, as one about addresses does.
    pub(super) fn is_like_memory(&self) -> bool {
        self.has_functions && !self.has_costly_operations()
    }

    pub(super) fn advance(&mut self, effort: Effort) -> Result<Outcome, GaveUp> {
        let steps: &[Step<'t>] = match effort {
            Effort::LEAST => &[Self::simulate, Self::enumerate, Self::abstract_diagram],
            _ if self.is_nonlinear => &[
                Self::simulate,
                Self::enumerate,
                Self::abstract_diagram,
                Self::arithmetic,
                Self::exact_diagram,
                Self::sat,
            ],
            Effort(1 | 2) if self.is_like_memory() => {
                &[Self::simulate, Self::enumerate, Self::sat, Self::arithmetic, Self::abstract_diagram]
            }
            Effort(1) => {
                &[Self::simulate, Self::enumerate, Self::abstract_diagram, Self::arithmetic, Self::sat]
            }
            _ => &[Self::simulate, Self::enumerate, Self::arithmetic, Self::sat, Self::abstract_diagram],
        };
        for step in steps {
            let outcome = step(self, effort)?;
            if !outcome.is_open() {
                return Ok(outcome);
            }
        }
        match (&self.refinement, &self.arithmetic) {
            (Slot::Retired, Slot::Retired) => Err(GaveUp::TooLarge),
            _ => GaveUp::check(self.deadline).map(|()| Outcome::Open),
        }
    }

    pub(super) fn simulate(&mut self, effort: Effort) -> Result<Outcome, GaveUp> {
        let Self { terms, ref cone, deadline, .. } = *self;
        let least = 3 + cone.roots.len().min(8000 / (1 + cone.len())) as u64;
        let runs = if effort == Effort::LEAST {
            least
        } else {
            effort.scale(least.max(1000 / (1 + cone.len() as u64))) >> (effort.0 / 2)
        };
        self.simulation.run(
            || Ok(Some(Simulation::new(terms, cone))),
            |simulation| {
                Ok(simulation.search(terms, cone, runs, deadline)?.map_or(Outcome::Open, Outcome::Sat))
            },
        )
    }

    fn enumerate(&mut self, effort: Effort) -> Result<Outcome, GaveUp> {
        let Self { terms, ref cone, deadline, .. } = *self;
        let budget = effort.scale(if effort == Effort::LEAST { 4000 } else { 40_000 });
        if 2u64
            .saturating_pow(self.input_bits.saturating_sub(9).min(64) as u32)
            .saturating_mul(self.all_gates)
            > budget
        {
            return Ok(Outcome::Open);
        }
        self.exact.run(
            || Circuit::new(terms, cone, Precision::Exact, deadline).map(Some),
            |circuit| {
                let outcome =
                    bit::enumerate(&circuit.blaster.gates, &circuit.conjuncts, 4 * budget, deadline)?;
                circuit.confirm(terms, cone, outcome)
            },
        )
    }

    fn abstract_diagram(&mut self, effort: Effort) -> Result<Outcome, GaveUp> {
        let Self { terms, ref cone, deadline, .. } = *self;
        let steps =
            effort.scale(6000) >> effort.0.saturating_sub(1).min(if self.has_functions { 3 } else { 1 });
        if self.cheap_gates > if self.has_functions { steps / 4 } else { steps } {
            return Ok(Outcome::Open);
        }
        self.abstracted.run(
            || Circuit::new(terms, cone, Precision::Abstract, deadline).map(Some),
            |circuit| circuit.build_diagram(terms, cone, steps, deadline),
        )
    }

    /// Only a division by a constant, or a narrow operation, has a small diagram.
    fn exact_diagram(&mut self, effort: Effort) -> Result<Outcome, GaveUp> {
        let Self { terms, ref cone, deadline, .. } = *self;
        let steps = effort.scale(4000) >> effort.0.saturating_sub(1).min(3);
        let is_float = |op| matches!(op, Op::Float(_));
        if !self.has_costly_operations()
            || self.all_gates > steps
            || cone.entries.iter().any(|entry| is_float(entry.op))
        {
            return Ok(Outcome::Open);
        }
        self.exact.run(
            || Circuit::new(terms, cone, Precision::Exact, deadline).map(Some),
            |circuit| circuit.build_diagram(terms, cone, steps, deadline),
        )
    }

    fn arithmetic(&mut self, effort: Effort) -> Result<Outcome, GaveUp> {
        let Self { terms, ref cone, deadline, .. } = *self;
        if cone.len() as u64 > effort.scale(120) {
            return Ok(Outcome::Open);
        }
        let steps = effort.scale(if self.has_functions && !self.is_nonlinear { 6000 } else { 20_000 });
        self.arithmetic.run(|| Arithmetic::new(terms, cone, deadline), |arithmetic| arithmetic.search(steps))
    }

    fn sat(&mut self, effort: Effort) -> Result<Outcome, GaveUp> {
        let Self { terms, ref cone, deadline, .. } = *self;
        // A circuit for a product waits while arithmetic may still do without it.
        let gates = effort.scale(if self.is_nonlinear { 250 } else { 1000 });
        self.refinement.run(
            || Refinement::new(terms, cone, Precision::Abstract, deadline).map(Some),
            |refinement| refinement.search(effort.scale(50), effort.scale(8), gates),
        )
    }
}

impl<'t> Circuit<'t> {
    fn new(terms: &'t Terms, cone: &Cone, precision: Precision, deadline: Instant) -> Result<Self, GaveUp> {
        let mut blaster = Blaster::new(terms, precision, deadline);
        let conjuncts =
            cone.root_terms().into_iter().map(|root| blaster.blast(root)).collect::<Result<_, _>>()?;
        Ok(Self { blaster, conjuncts, bdd: None })
    }

    fn build_diagram(
        &mut self,
        terms: &Terms,
        cone: &Cone,
        steps: u64,
        deadline: Instant,
    ) -> Result<Outcome, GaveUp> {
        if self.conjuncts.contains(&Wire::FALSE) {
            return Ok(Outcome::Unsat);
        }
        if self.bdd.is_none() {
            self.bdd = Bdd::new(&self.blaster.gates, bit::input_order(cone, &self.blaster), &self.conjuncts);
        }
        let bdd = self.bdd.as_mut().filter(|bdd| !bdd.is_full()).ok_or(GaveUp::TooLarge)?;
        let outcome = bdd.search(&self.blaster.gates, steps, deadline)?;
        self.confirm(terms, cone, outcome)
    }

    /// A solution that only the abstraction allows ends the circuit's use.
    fn confirm(&self, terms: &Terms, cone: &Cone, outcome: Outcome<Solution>) -> Result<Outcome, GaveUp> {
        let Outcome::Sat(solution) = outcome else { return Ok(outcome.unless_sat()) };
        let model =
            Model::satisfying(terms, &cone.root_terms(), |term| Some(solution.read(self.blaster.word(term))));
        model.map(Outcome::Sat).ok_or(GaveUp::TooLarge)
    }
}

#[cfg(test)]
mod tests {
    use bezoar_num::Domain;

    use super::*;
    use crate::tests::far_deadline;
    use crate::tests::random::{queries, scale};

    /// Runs one engine alone on random queries, and returns the percentage that it decides.
    fn decided_by(step: impl for<'t> Fn(&mut Engines<'t>, Effort) -> Result<Outcome, GaveUp>) -> u64 {
        let (mut asked, mut decided) = (0, 0);
        for seed in 0..200 * scale() {
            let terms = Terms::default();
            for (conjuncts, expected) in queries(&terms, seed) {
                let mut engines = Engines::new(&terms, Cone::new(&terms, &conjuncts), far_deadline());
                let outcome = step(&mut engines, Effort(3)).unwrap();
                let is_sat = matches!(&outcome, Outcome::Sat(model) if conjuncts.iter().all(|&c| model.holds(&terms, c)));
                assert!(outcome.is_open() || is_sat == expected, "seed {seed}");
                (asked, decided) = (asked + 1, decided + u64::from(!outcome.is_open()));
            }
        }
        100 * decided / asked
    }

    #[test]
    fn simulation_finds_most_models() {
        let percentage = decided_by(|engines, effort| engines.simulate(effort));
        assert!(percentage >= 50, "{percentage}");
    }

    #[test]
    fn enumeration_agrees_with_brute_force() {
        assert_eq!(decided_by(|engines, effort| engines.enumerate(effort)), 100);
    }

    #[test]
    fn diagrams_agree_with_brute_force() {
        assert!(decided_by(|engines, effort| engines.abstract_diagram(effort)) >= 85);
    }

    #[test]
    fn integer_arithmetic_agrees_with_brute_force() {
        assert!(decided_by(|engines, effort| engines.arithmetic(effort)) >= 50);
    }

    #[test]
    fn sat_and_arithmetic_apply_congruence() {
        let t = Terms::default();
        let (f, x, y) = (t.function(1), t.variable(32), t.variable(32));
        let goal = [t.xor(t.apply(f, &[x]), t.apply(f, &[y])), t.ule(&x, &y), t.ule(&y, &x)];
        for step in [Engines::sat, Engines::arithmetic] {
            let outcome =
                |goal| step(&mut Engines::new(&t, Cone::new(&t, goal), far_deadline()), Effort(2)).unwrap();
            assert!(matches!((outcome(&goal[..2]), outcome(&goal)), (Outcome::Sat(_), Outcome::Unsat)));
        }
    }

    #[test]
    fn sat_agrees_with_brute_force() {
        assert_eq!(decided_by(|engines, effort| engines.sat(effort)), 100);
    }
}
