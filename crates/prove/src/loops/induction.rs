//! Proving claims about the loops of one function, for every choice that it can make.
//!
//! A claim is a condition on the symbols of a cut. All claims are assumed at their cuts, and those that
//! do not hold again on arrival are dropped, until the rest support each other.

use std::time::Instant;

use bezoar_ir::EntityRef;
use bezoar_num::Domain;
use bezoar_smt::{Answer, GaveUp, Model, Solver, Substitution, Term, Terms};

use crate::Options;
use crate::assumptions::{Assumptions, NEAR, atoms};
use crate::behaviour::Hazard;
use crate::choices::Choices;
use crate::encode::{Arrival, Cut, Encoded};

/// The parts of the time left that go to a query, and to one claim once several together took too long.
const QUERY_SHARE: u32 = 4;
const CLAIM_SHARE: u32 = 24;
/// An assumption that brings more atoms than this to a query is left out.
const FAR: usize = 8;

pub(crate) struct Induction<'a, 't> {
    d: &'t Terms,
    function: &'a Encoded,
    choices: &'a Choices<'t>,
    solver: Solver<'t>,
    deadline: Instant,
    /// For each cut, the claims that hold whenever a run without UB is there.
    claims: Vec<Vec<Term>>,
}

impl<'a, 't> Induction<'a, 't> {
    /// Proves as many of each cut's `claims` as it can. All of a claim's atoms but the cut's symbols must be
    /// the same on every step: see [`is_invariant`].
    pub(crate) fn new(
        d: &'t Terms,
        (function, choices): (&'a Encoded, &'a Choices<'t>),
        claims: Vec<Vec<Term>>,
        options: &Options,
        deadline: Instant,
    ) -> Result<Self, GaveUp> {
        let mut this =
            Self { d, function, choices, solver: Solver::new(d, &options.solver), deadline, claims };
        let count = this.claims.len();
        // Stop once every cut has been checked since the last claim fell.
        let (mut index, mut quiet) = (0, 0);
        while quiet < count {
            let fell = this.weed(index, false)? | this.weed(index, true)?;
            quiet = if fell { 0 } else { quiet + 1 };
            index = (index + 1) % count;
        }
        Ok(this)
    }

    /// The proved claims, as conditions that never arise.
    pub(crate) fn impossibilities(&self) -> Vec<Hazard> {
        let cuts = self.function.cuts.iter().zip(&self.claims);
        let hazard = |cut: &Cut, claim| Hazard {
            path: cut.arrivals.entry.path,
            condition: self.d.not(claim),
            inherited: false,
        };
        cuts.flat_map(|(cut, claims)| claims.iter().map(move |&claim| hazard(cut, claim))).collect()
    }

    /// Drops the claims that an arrival may break, and says whether there were any.
    fn weed(&mut self, index: usize, back: bool) -> Result<bool, GaveUp> {
        let (d, cut, before) = (self.d, &self.function.cuts[index], self.claims[index].len());
        let Some(arrival) = cut.arrivals.get(back) else { return Ok(false) };
        let mut moved = on_arrival(cut, back);
        loop {
            let goals: Vec<_> = self.claims[index].iter().map(|&claim| moved.apply(d, claim)).collect();
            let keep: Vec<_> = match self.refute(arrival, &goals, QUERY_SHARE) {
                Ok(None) => return Ok(self.claims[index].len() < before),
                Ok(Some(model)) => goals.iter().map(|&goal| model.holds(d, goal)).collect(),
                Err(reason) if Instant::now() > self.deadline => return Err(reason),
                Err(_) => {
                    let holds = |&goal| matches!(self.refute(arrival, &[goal], CLAIM_SHARE), Ok(None));
                    let keep: Vec<_> = goals.iter().map(holds).collect();
                    if !keep.contains(&false) {
                        return Ok(self.claims[index].len() < before);
                    }
                    keep
                }
            };
            let mut keep = keep.into_iter();
            self.claims[index].retain(|_| keep.next() == Some(true));
        }
    }

    /// Whether no run without UB so far meets all `conditions` at `point`.
    pub(crate) fn rules_out(&mut self, point: &Arrival, conditions: &[Term]) -> bool {
        matches!(
            self.refute(point, &[self.d.not(self.d.all(conditions.iter().copied()))], QUERY_SHARE),
            Ok(None)
        )
    }

    /// Whether one of `measures`, as an unsigned number, falls on every step of a cut.
    pub(crate) fn terminates(&mut self, index: usize, measures: &[Term]) -> bool {
        let (d, cut) = (self.d, &self.function.cuts[index]);
        let (Some(arrival), mut moved) = (&cut.arrivals.back, on_arrival(cut, true)) else { return true };
        let stalls = measures.iter().map(|measure| d.ule(measure, &moved.apply(d, *measure)));
        stalls.chain([arrival.path]).any(|stalls| self.rules_out(arrival, &[stalls]))
    }

    /// A state that breaks one of `goals` at `point`, as far as the claims and the nearer hazards tell.
    fn refute(&mut self, point: &Arrival, goals: &[Term], share: u32) -> Result<Option<Model>, GaveUp> {
        let d = self.d;
        let fails = d.not(d.all(goals.iter().copied()));
        if d.known_truth(fails) == Some(false) {
            return Ok(None);
        }
        let (mut goal, mut assumptions) = (vec![fails], Assumptions::new(self.deadline));
        // What holds on the way to the point needs no guard, and so can be taken without the rest of the way.
        let mut passed = vec![d.truth(true)];
        for &literal in &point.literals {
            passed.push(d.and(passed[passed.len() - 1], literal));
            assumptions.add(d, literal, false);
        }
        let on =
            |path, condition| if passed.contains(&path) { condition } else { d.implies(path, condition) };
        // A cut that is entered later assumes what this point may have to establish.
        let used = atoms(d, goals);
        for (cut, claims) in self.function.cuts.iter().zip(&self.claims).take(point.cuts) {
            let involved = cut.symbols.iter().any(|symbol| used.contains(&symbol.term));
            let claims = claims.iter().map(|&claim| on(cut.arrivals.entry.path, claim));
            match involved && passed.contains(&cut.arrivals.entry.path) {
                true => goal.extend(claims),
                false => claims.for_each(|claim| _ = assumptions.add(d, claim, false)),
            }
        }
        for hazard in &self.function.behaviour.hazards[..point.hazards] {
            assumptions.add(d, on(hazard.path, d.not(hazard.condition)), false);
        }
        for (variable, pick) in self.choices.picks() {
            assumptions.add_member(d, variable, self.choices.set(pick.leaf));
        }
        let now = Instant::now();
        let deadline = now + self.deadline.saturating_duration_since(now) / share;
        let context = [&goal, goals].concat();
        loop {
            let query: Vec<_> = goal.iter().copied().chain(assumptions.active()).collect();
            match self.solver.solve(&query, deadline) {
                Answer::Unsat => return Ok(None),
                Answer::Sat(model)
                    if [NEAR, FAR]
                        .into_iter()
                        .any(|reach| assumptions.enforce(d, &context, &model, reach)) => {}
                Answer::Sat(model) => return Ok(Some(model)),
                Answer::Unknown(reason) => return Err(reason),
            }
        }
    }
}

/// Replaces the symbols of a cut by what they stand for on an arrival.
pub(super) fn on_arrival(cut: &Cut, back: bool) -> Substitution {
    let mut values = Substitution::default();
    for symbol in &cut.symbols {
        values.insert(symbol.term, *symbol.values.get(back).unwrap_or(&symbol.term));
    }
    values
}

/// Whether `term` is the same on every step of a cut, but for its symbols if those are `allowed`. A
/// sample counts as one member, whichever it is.
pub(crate) fn is_invariant(d: &Terms, choices: &Choices, cut: &Cut, term: Term, allowed: bool) -> bool {
    atoms(d, &[term]).into_iter().all(|atom| {
        let sample = choices.pick(atom).filter(|pick| pick.sample.is_some());
        let origin = sample.map_or(atom, |pick| choices.base(pick.leaf));
        origin.index() < cut.older_terms || allowed && cut.symbols.iter().any(|symbol| symbol.term == atom)
    })
}
