//! Bit-vector arithmetic as arithmetic on integers, for what defeats reasoning on bits: products,
//! quotients, long sums and chains of comparisons.
//!
//! The goal becomes a Boolean combination of polynomial inequalities. SAT proposes a set of them, and
//! an exact procedure refutes it or finds a point. The translation may forget facts, which preserves
//! refutations; a point counts only if evaluation confirms it.

mod encode;
mod lattice;
mod linear;
mod polynomial;
mod simplex;
mod system;
mod theory;

use std::time::Instant;

use bezoar_num::{Bits, Relation};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bit::{Gate, Sat, Solution, Wire};
use crate::solve::{Outcome, congruence};
use crate::term::{Cone, Op};
use crate::{GaveUp, Model, Term, Terms};
use encode::Encoder;
use polynomial::{Point, to_bits};
use simplex::{Budget, Feasibility};
use theory::Theory;

const MAX_TERMS: usize = 5000;
/// After so many points that evaluation rejects, the translation is taken to have forgotten too much.
const MAX_FALSE_POINTS: u32 = 4;

pub(crate) struct Arithmetic<'t> {
    terms: &'t Terms,
    deadline: Instant,
    goal: Vec<Term>,
    /// The applications and float operations.
    uninterpreted: Vec<Term>,
    /// The goal and the lemmas, with the wire of each.
    facts: FxHashSet<Term>,
    wires: Vec<Wire>,
    encoder: Encoder<'t>,
    sat: Sat,
    theory: Theory,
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
        let uninterpreted =
            cone.entries.iter().filter(|entry| matches!(entry.op, Op::Apply(_) | Op::Float(_)));
        // With products, the time goes to the theory, and CaDiCaL proposes cases in an order that suits it.
        let is_nonlinear = cone.entries.iter().any(|entry| entry.op.is_nonlinear());
        let mut this = Self {
            terms,
            deadline,
            goal: cone.root_terms(),
            uninterpreted: uninterpreted.map(|entry| entry.term).collect(),
            facts: FxHashSet::default(),
            wires: Vec::new(),
            encoder: Encoder::new(terms, cone, deadline)?,
            sat: if is_nonlinear { Sat::cadical() } else { Sat::default() },
            theory: Theory::default(),
            false_points: 0,
            splits_on_cofactors: false,
        };
        this.assert(&cone.root_terms())?;
        Ok(Some(this))
    }

    /// Adds facts, along with all that the system has come to need.
    fn assert(&mut self, facts: &[Term]) -> Result<(), GaveUp> {
        let old = self.wires.len();
        self.wires.extend(
            facts.iter().filter(|&&fact| self.facts.insert(fact)).map(|&fact| self.encoder.truth(fact)),
        );
        let system = &mut self.encoder.system;
        let mut wires = self.wires[old..].iter().copied().chain(system.take_axioms());
        wires.try_for_each(|wire| self.sat.assert(&system.gates, wire, self.deadline))
    }

    /// Works for about `steps` operations on coefficients.
    pub(crate) fn search(&mut self, steps: u64) -> Result<Outcome, GaveUp> {
        let budget = &mut Budget { steps, deadline: self.deadline };
        loop {
            let solution = match self.sat.search(&self.encoder.system.gates, steps / 100, self.deadline)? {
                Outcome::Sat(solution) => solution,
                Outcome::Unsat if self.false_points > 0 => return Err(GaveUp::TooLarge),
                other => return Ok(other.unless_sat()),
            };
            let literals = self.needed_literals(&solution);
            match self.theory.check(&self.encoder.system, &literals, budget) {
                None => return Ok(Outcome::Open),
                Some(Feasibility::Refuted(reasons)) => {
                    self.sat.forbid(&self.encoder.system.gates, &reasons, self.deadline)?
                }
                Some(Feasibility::Point(point)) => {
                    match Model::satisfying(self.terms, &self.goal, |term| {
                        self.value(&solution, &point, term)
                    }) {
                        Some(model) => return Ok(Outcome::Sat(model)),
                        None => self.reject(&solution, &point, &literals)?,
                    }
                }
            }
        }
    }

    /// Keeps a false point from coming back: by congruence, by finer cases, or as a last resort by
    /// forbidding its literals, after which only a model can still be found.
    fn reject(&mut self, solution: &Solution, point: &Point, literals: &[Wire]) -> Result<(), GaveUp> {
        let (value, mut firsts) = (|term| self.value(solution, point, term), FxHashMap::default());
        let violated = |&term: &Term| {
            let operands: Vec<_> = self.terms.children(term).into_iter().map(value).collect();
            let first = *firsts.entry((self.terms.op(term), operands)).or_insert(term);
            (value(first) != value(term)).then(|| congruence(self.terms, first, term))
        };
        let lemmas: Vec<Term> = self
            .uninterpreted
            .iter()
            .filter_map(violated)
            .filter(|lemma| !self.facts.contains(lemma))
            .collect();
        if !lemmas.is_empty() {
            return self.assert(&lemmas);
        }
        if !std::mem::replace(&mut self.splits_on_cofactors, true) && !self.encoder.system.factors.is_empty()
        {
            self.encoder.system.split_on_cofactors();
            return self.assert(&[]);
        }
        self.false_points += 1;

        match self.false_points {
            MAX_FALSE_POINTS => Err(GaveUp::TooLarge),
            _ => self.sat.forbid(&self.encoder.system.gates, literals, self.deadline),
        }
    }

    fn value(&self, solution: &Solution, point: &Point, term: Term) -> Option<Bits> {
        match self.terms.width_of(term) {
            1 => Some(Bits::from_bool(solution.holds(self.encoder.known_truth(term)?))),
            width => Some(to_bits(width, &self.encoder.known_residue(term)?.evaluate(point))),
        }
    }

    /// Enough of the solution's inequalities to make the facts true and to define their unknowns.
    fn needed_literals(&self, solution: &Solution) -> Vec<Wire> {
        let system = &self.encoder.system;
        let (mut stack, mut seen, mut literals) =
            (self.wires.clone(), vec![false; system.gates.len()], Vec::new());
        let mut unknowns = FxHashSet::default();
        while let Some(wire) = stack.pop() {
            if std::mem::replace(&mut seen[wire.gate()], true) {
                continue;
            }
            let literal = wire.negated_if(!solution.holds(wire));
            match system.gates.get(wire.gate()) {
                Gate::And(inputs) if literal.is_negated() => {
                    let failing = inputs.into_iter().filter(|&input| !solution.holds(input));
                    stack.extend(failing.min_by_key(|input| !seen[input.gate()]));
                }
                Gate::Mux([condition, then, otherwise]) => {
                    stack.extend([condition, if solution.holds(condition) { then } else { otherwise }]);
                }
                gate => stack.extend(gate.inputs()),
            }
            if let Some((form, _)) = system.atom(wire) {
                let new = form.unknowns().filter(|&unknown| unknowns.insert(unknown));
                stack.extend(new.flat_map(|unknown| system.companions(unknown)));
                literals.push(literal);
            }
        }
        literals
    }
}
