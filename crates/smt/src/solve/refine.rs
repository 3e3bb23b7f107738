//! SAT solving in which applications and costly operations are free until a candidate abuses them.

use std::time::Instant;

use bezoar_num::{Bits, Domain};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Outcome;
use crate::bit::{Blaster, Precision, Sat, Solution, Wire, cost, is_costly};
use crate::term::{Args, Cone, Op};
use crate::{GaveUp, Model, Substitution, Term, Terms, float};

/// An operation that gets its circuit is also tied by congruence to this many others of its kind.
const PEERS: usize = 6;

pub(super) struct Refinement<'t> {
    terms: &'t Terms,
    deadline: Instant,
    goal: Vec<Term>,
    blaster: Blaster<'t>,
    sat: Sat,
    costly: Vec<Term>,
    /// By their arguments.
    applications: FxHashMap<Args, Vec<Term>>,
    /// The operations whose circuit has been added, each with the term that now defines it.
    exact: FxHashMap<Term, Term>,
}

/// Two nodes of one operation are equal if their operands are.
pub(crate) fn congruence(terms: &Terms, a: Term, b: Term) -> Term {
    let (left, right) = (terms.children(a), terms.children(b));
    let mut same = terms.all(left.iter().zip(&right).map(|(x, y)| terms.eq(x, y)));
    if terms.op(a).is_commutative() {
        same = terms.or(same, terms.all(left.iter().zip(right.iter().rev()).map(|(x, y)| terms.eq(x, y))));
    }
    terms.implies(same, terms.equal(a, b))
}

/// True facts about the float operations of a cone.
pub(super) fn float_lemmas(terms: &Terms, cone: &Cone) -> Vec<Term> {
    const NEIGHBOURS: usize = 32;
    let floats: Vec<Term> = cone
        .entries
        .iter()
        .filter(|entry| matches!(entry.op, Op::Float(_)))
        .map(|entry| entry.term)
        .collect();
    let lemmas_of = |(index, &node): (usize, &Term)| {
        let nearby = floats[index.saturating_sub(NEIGHBOURS)..].iter().take(2 * NEIGHBOURS);
        let others: Vec<Term> = nearby.copied().filter(|&other| other != node).collect();
        terms.as_float(node).map(|(op, operands)| float::lemmas(terms, node, op, &operands, &others))
    };
    floats.iter().enumerate().filter_map(lemmas_of).flatten().collect()
}

impl<'t> Refinement<'t> {
    pub(super) fn new(
        terms: &'t Terms,
        cone: &Cone,
        precision: Precision,
        deadline: Instant,
    ) -> Result<Self, GaveUp> {
        let mut this = Self {
            terms,
            deadline,
            goal: cone.root_terms(),
            blaster: Blaster::new(terms, precision, deadline),
            sat: Sat::default(),
            costly: cone
                .entries
                .iter()
                .map(|entry| entry.term)
                .filter(|&term| is_costly(terms, term))
                .collect(),
            applications: FxHashMap::default(),
            exact: FxHashMap::default(),
        };
        for entry in cone.entries.iter().filter(|entry| matches!(entry.op, Op::Apply(_))) {
            this.applications.entry(terms.children(entry.term)).or_default().push(entry.term);
        }
        cone.root_terms()
            .into_iter()
            .chain(float_lemmas(terms, cone))
            .try_for_each(|fact| this.assert(fact))?;
        Ok(this)
    }

    /// Makes the search try the model's values first. Of the bits that share an input, the lowest counts.
    pub(super) fn start_from(&mut self, cone: &Cone, model: &Model) {
        let mut inputs = vec![false; self.blaster.gates.len()];
        for entry in cone.entries.iter().filter(|entry| self.blaster.is_free(entry.term)) {
            let (value, word) = (model.eval(self.terms, entry.term), self.blaster.word(entry.term));
            (0..entry.width).rev().for_each(|bit| inputs[word[bit as usize].gate()] = value.bit(bit));
        }
        self.sat.prefer(&self.blaster.gates.solution(|input| inputs[input]));
    }

    fn assert(&mut self, fact: Term) -> Result<(), GaveUp> {
        let wire = self.blaster.blast(fact)?;
        self.sat.assert(&self.blaster.gates, wire, self.deadline)
    }

    /// Refines until one call of the SAT solver needs more than `conflicts`, for up to `rounds` calls,
    /// and while no circuit of more than `gates` gates is needed.
    pub(super) fn search(&mut self, conflicts: u64, rounds: u64, gates: u64) -> Result<Outcome, GaveUp> {
        for _ in 0..rounds {
            let solution = match self.sat.search(&self.blaster.gates, conflicts, self.deadline)? {
                Outcome::Sat(solution) => solution,
                other => return Ok(other.unless_sat()),
            };
            let relied_on = self.relied_on(&solution);
            let model = self.model(&solution, &relied_on);
            if self.goal.iter().all(|&conjunct| model.holds(self.terms, conjunct)) {
                return Ok(Outcome::Sat(model));
            }
            if !self.refine(&solution, &relied_on, gates)? {
                break;
            }
            GaveUp::check(self.deadline)?;
        }
        Ok(Outcome::Open)
    }

    /// After a refutation, the goal without the conjuncts that had no part in it, and with a variable
    /// for each such comparison.
    pub(super) fn core(&self, cone: &Cone) -> Option<Vec<Term>> {
        let in_core = self.sat.core(&self.blaster.gates)?;
        let is_used = |term: Term| {
            let gate = self.blaster.word(term)[0].gate();
            in_core[gate] || gate == Wire::FALSE.gate()
        };
        let mut freed = Substitution::default();
        for entry in &cone.entries {
            if matches!(entry.op, Op::Relation(_)) && !is_used(entry.term) {
                freed.insert(entry.term, self.terms.variable(1));
            }
        }
        let used = self.goal.iter().filter(|&&conjunct| is_used(conjunct));
        Some(used.map(|&conjunct| freed.apply(self.terms, conjunct)).collect())
    }

    fn value(&self, solution: &Solution, term: Term) -> Bits {
        solution.read(self.blaster.word(term))
    }

    fn operand_values(&self, solution: &Solution, term: Term) -> Vec<Bits> {
        self.terms.children(term).iter().map(|&arg| self.value(solution, arg)).collect()
    }

    /// The free operations that the goal's truth in the solution rests on, oldest first.
    fn relied_on(&self, solution: &Solution) -> Vec<Term> {
        let holds = |term: Term| solution.holds(self.blaster.word(term)[0]);
        let (mut stack, mut seen, mut found) = (self.goal.clone(), FxHashSet::default(), Vec::new());
        while let Some(term) = stack.pop() {
            if !seen.insert(term) {
                continue;
            }
            let args = self.terms.children(term);
            match self.terms.op(term) {
                Op::Ite => stack.extend([args[0], args[if holds(args[0]) { 1 } else { 2 }]]),
                Op::And if self.terms.width_of(term) == 1 && !holds(term) => {
                    stack.extend(
                        args.iter().filter(|&&arg| !holds(arg)).min_by_key(|arg| !seen.contains(arg)),
                    );
                }
                _ => stack.extend(args.iter().chain(self.exact.get(&term))),
            }
            found.extend((!self.terms.is_variable(term) && self.blaster.is_free(term)).then_some(term));
        }
        found.sort_unstable();
        found
    }

    fn model(&self, solution: &Solution, relied_on: &[Term]) -> Model {
        let mut model = Model::default();
        for &term in relied_on {
            if let Op::Apply(function) = self.terms.op(term) {
                model.set_result(function, &self.operand_values(solution, term), self.value(solution, term));
            }
        }
        model.extend(self.terms, &self.goal, |term| {
            self.terms.is_variable(term).then(|| self.value(solution, term))
        });
        model
    }

    /// Rules out the solution: by congruence if that is enough, otherwise by circuits of up to
    /// `gates` gates. Returns whether it did.
    fn refine(&mut self, solution: &Solution, relied_on: &[Term], gates: u64) -> Result<bool, GaveUp> {
        let (mut points, mut lemmas, mut wrong) = (FxHashMap::default(), Vec::new(), Vec::new());
        for &term in relied_on {
            let (op, operands, result) =
                (self.terms.op(term), self.operand_values(solution, term), self.value(solution, term));
            let is_open = !matches!(op, Op::Apply(_)) && !self.exact.contains_key(&term);
            if is_open && op.evaluate(result.width(), operands.len(), |index| &operands[index]) != result {
                wrong.push(term);
            }
            let (first, expected) = points.entry((op, operands)).or_insert((term, result.clone()));
            if *expected != result {
                lemmas.extend(self.congruences(*first, term));
            }
        }
        if !lemmas.is_empty() {
            return lemmas.into_iter().try_for_each(|lemma| self.assert(lemma)).map(|()| true);
        }
        if wrong.is_empty() {
            return Err(GaveUp::WrongModel);
        }
        wrong.retain(|&term| cost(self.terms, term) as u64 <= gates);
        wrong.iter().try_for_each(|&term| self.make_exact(term)).map(|()| !wrong.is_empty())
    }

    /// The congruence of two nodes, and of all other pairs with their operands, which come cheap.
    fn congruences(&self, a: Term, b: Term) -> Vec<Term> {
        let terms = self.terms;
        let siblings = |term| self.applications.get(&terms.children(term)).into_iter().flatten().copied();
        let pairs = siblings(a)
            .filter(|&x| x != a)
            .filter_map(|x| Some((x, siblings(b).find(|&y| terms.op(x) == terms.op(y))?)));
        pairs.chain([(a, b)]).map(|(x, y)| congruence(terms, x, y)).collect()
    }

    fn make_exact(&mut self, term: Term) -> Result<(), GaveUp> {
        let terms = self.terms;
        let kind = |term| {
            (terms.op(term), terms.children(term).iter().map(|&arg| terms.width_of(arg)).collect::<Vec<_>>())
        };
        let peers = self.costly.iter().filter(|&&other| {
            other != term && terms.op(other) == terms.op(term) && kind(other) == kind(term)
        });
        let lemmas: Vec<Term> = peers.take(PEERS).map(|&peer| congruence(self.terms, peer, term)).collect();
        lemmas.into_iter().try_for_each(|lemma| self.assert(lemma))?;
        if let Some((op, operands)) = terms.as_float(term) {
            let circuit = float::lower(terms, op, &operands);
            self.exact.insert(term, circuit);
            self.blaster.blast(circuit)?;
            return self.assert(terms.equal(term, circuit));
        }
        self.exact.insert(term, term);
        let definition = self.blaster.definition(term)?;
        self.sat.assert(&self.blaster.gates, definition, self.deadline)
    }
}
