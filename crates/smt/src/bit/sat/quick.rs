//! Conflict-driven clause learning for easy problems, where loading the clauses is most of the work.
//! A clause costs no allocation of its own, and none is ever simplified or forgotten.

use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::GaveUp;
use crate::bit::{Gate, Gates, Solution, Wire};
use crate::solve::Outcome;

const RESTART_INTERVAL: u64 = 50;
/// The end of a list of clauses, and the reason of a decision.
const NO_CLAUSE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Clause {
    start: u32,
    end: u32,
    /// For each of its first two literals, the next clause that watches it.
    next: [u32; 2],
}

#[derive(Clone, Copy, Default)]
struct Variable {
    level: u32,
    reason: u32,
    /// One more than its place in the queue, or zero.
    rank: u32,
    /// Its latest value.
    phase: bool,
    is_seen: bool,
}

#[derive(Default)]
pub(super) struct Quick {
    clauses: Vec<Clause>,
    literals: Vec<Wire>,
    /// By gate.
    variables: Vec<Variable>,
    /// By wire: whether it is assigned and true, and the first clause that watches it.
    holds: Vec<bool>,
    watchers: Vec<u32>,
    trail: Vec<Wire>,
    propagated: usize,
    /// Where each decision is on the trail.
    decisions: Vec<usize>,
    /// The inputs, then the gates of each conflict. Only a gate's last entry counts, and the last is
    /// decided first. All from `undecided` on are assigned.
    queue: Vec<u32>,
    undecided: usize,
    /// The clauses that each learnt one follows from.
    premises: FxHashMap<u32, Vec<u32>>,
    /// A clause that is false without any decision.
    contradiction: Option<u32>,
    pub(super) conflicts: u64,
}

impl Quick {
    /// A gate starts with the value that its inputs suggest, so that decisions agree with each other.
    pub(super) fn declare(&mut self, index: usize, gate: Gate) {
        if index >= self.variables.len() {
            let count = (index + 1).next_multiple_of(256);
            self.variables.resize(count, Variable::default());
            self.holds.resize(2 * count, false);
            self.watchers.resize(2 * count, NO_CLAUSE);
        }
        let phase = |wire: Wire| u64::from(self.variables[wire.gate()].phase != wire.is_negated());
        self.variables[index].phase = gate.evaluate(phase) == 1;
        if gate == Gate::Input {
            self.promote(index);
        }
    }

    pub(super) fn prefer(&mut self, wire: Wire) {
        self.variables[wire.gate()].phase = !wire.is_negated();
    }

    pub(super) fn add(&mut self, clause: &[Wire]) {
        self.backtrack(0);
        if clause.iter().any(|wire| self.holds[wire.index()]) {
            return;
        }
        // The open literals come first. The false ones stay, for the sake of the core.
        let start = self.literals.len();
        for &wire in clause {
            if !self.holds[(!wire).index()] && !self.literals[start..].contains(&wire) {
                self.literals.push(wire);
            }
        }
        let open = self.literals.len() - start;
        if open < clause.len() {
            self.literals.extend(clause.iter().filter(|&&wire| self.holds[(!wire).index()]));
        }
        let id = self.close_clause(start, open > 1);
        match open {
            0 => self.contradiction = self.contradiction.or(Some(id)),
            1 => self.assign(self.literals[start], id),
            _ => {}
        }
    }

    /// Makes a clause of the literals from `start` on.
    fn close_clause(&mut self, start: usize, is_watched: bool) -> u32 {
        let (id, mut next) = (self.clauses.len() as u32, [NO_CLAUSE; 2]);
        if is_watched {
            next = [start, start + 1]
                .map(|at| std::mem::replace(&mut self.watchers[self.literals[at].index()], id));
        }
        self.clauses.push(Clause { start: start as u32, end: self.literals.len() as u32, next });
        id
    }

    fn clause(&self, id: u32) -> &[Wire] {
        let Clause { start, end, .. } = self.clauses[id as usize];
        &self.literals[start as usize..end as usize]
    }

    #[inline]
    fn assign(&mut self, wire: Wire, reason: u32) {
        let variable = &mut self.variables[wire.gate()];
        (variable.level, variable.reason) = (self.decisions.len() as u32, reason);
        variable.phase = !wire.is_negated();
        self.holds[wire.index()] = true;
        self.trail.push(wire);
    }

    #[inline]
    fn backtrack(&mut self, level: usize) {
        let Some(&kept) = self.decisions.get(level) else { return };
        for wire in self.trail.drain(kept..) {
            self.holds[wire.index()] = false;
            self.undecided = self.undecided.max(self.variables[wire.gate()].rank as usize);
        }
        self.decisions.truncate(level);
        self.propagated = kept;
    }

    fn promote(&mut self, gate: usize) {
        self.queue.push(gate as u32);
        self.variables[gate].rank = self.queue.len() as u32;
        self.undecided = self.queue.len();
    }

    /// Assigns all that the clauses force, or returns one that is false.
    fn propagate(&mut self) -> Option<u32> {
        while let Some(&wire) = self.trail.get(self.propagated) {
            self.propagated += 1;
            let (failed, mut previous) = (!wire, None::<(usize, usize)>);
            let mut current = self.watchers[failed.index()];
            while current != NO_CLAUSE {
                let (id, clause) = (current, &mut self.clauses[current as usize]);
                let literals = &mut self.literals[clause.start as usize..clause.end as usize];
                let side = usize::from(literals[1] == failed);
                let other = literals[1 - side];
                current = clause.next[side];
                if !self.holds[other.index()] {
                    if let Some(spare) = (2..literals.len()).find(|&at| !self.holds[(!literals[at]).index()])
                    {
                        literals.swap(side, spare);
                        clause.next[side] = std::mem::replace(&mut self.watchers[literals[side].index()], id);
                        match previous {
                            Some((clause, side)) => self.clauses[clause].next[side] = current,
                            None => self.watchers[failed.index()] = current,
                        }
                        continue;
                    }
                    if self.holds[(!other).index()] {
                        return Some(id);
                    }
                    self.assign(other, id);
                }
                previous = Some((id as usize, side));
            }
        }
        None
    }

    /// Resolves the conflict until one literal of the present level is left. Returns that literal and
    /// the older ones, and notes the clauses used and the gates seen.
    fn resolve(&mut self, premises: &mut Vec<u32>, seen: &mut Vec<usize>) -> (Wire, Vec<Wire>) {
        let (mut older, mut open, mut position) = (Vec::new(), 0, self.trail.len());
        loop {
            let Clause { start, end, .. } = self.clauses[premises[premises.len() - 1] as usize];
            for &wire in &self.literals[start as usize..end as usize] {
                let variable = &mut self.variables[wire.gate()];
                if variable.level > 0 && !std::mem::replace(&mut variable.is_seen, true) {
                    seen.push(wire.gate());
                    match variable.level as usize == self.decisions.len() {
                        true => open += 1,
                        false => older.push(wire),
                    }
                }
            }
            let is_seen = |wire: &Wire| self.variables[wire.gate()].is_seen;
            position = self.trail[..position].iter().rposition(is_seen).expect("a literal is open");
            open -= 1;
            if open == 0 {
                return (!self.trail[position], older);
            }
            premises.push(self.variables[self.trail[position].gate()].reason);
        }
    }

    /// Learns a clause from the conflict, and goes back to where it forces a literal.
    fn learn(&mut self, conflict: u32) {
        let (mut premises, mut seen) = (vec![conflict], Vec::new());
        let (forced, mut older) = self.resolve(&mut premises, &mut seen);
        let variable = |wire: &Wire| self.variables[wire.gate()];
        older.retain(|wire| {
            let reason = variable(wire).reason;
            let is_implied = reason != NO_CLAUSE
                && self.clause(reason).iter().map(variable).all(|it| it.is_seen || it.level == 0);
            premises.extend(is_implied.then_some(reason));
            !is_implied
        });
        older.sort_unstable_by_key(|wire| std::cmp::Reverse(variable(wire).level));
        self.backtrack(older.first().map_or(0, |wire| variable(wire).level as usize));
        seen.sort_unstable_by_key(|&gate| self.variables[gate].rank);
        for gate in seen {
            self.variables[gate].is_seen = false;
            self.promote(gate);
        }
        let start = self.literals.len();
        self.literals.extend([forced].iter().chain(&older));
        let id = self.close_clause(start, !older.is_empty());
        self.premises.insert(id, premises);
        self.assign(forced, id);
    }

    /// Undoes all decisions, and drops the queue's outdated entries.
    fn restart(&mut self) {
        self.backtrack(0);
        for (gate, rank) in std::mem::take(&mut self.queue).into_iter().zip(1..) {
            if self.variables[gate as usize].rank == rank {
                self.promote(gate as usize);
            }
        }
    }

    fn next_decision(&mut self) -> Option<Wire> {
        while let Some(place) = self.undecided.checked_sub(1) {
            let wire = Wire::of_gate(self.queue[place] as usize);
            if !self.holds[wire.index()] && !self.holds[(!wire).index()] {
                return Some(wire.negated_if(!self.variables[wire.gate()].phase));
            }
            self.undecided = place;
        }
        None
    }

    pub(super) fn search(
        &mut self,
        gates: &Gates,
        conflicts: u64,
        deadline: Instant,
    ) -> Result<Outcome<Solution>, GaveUp> {
        let limit = self.conflicts + conflicts;
        while self.contradiction.is_none() {
            match self.propagate() {
                Some(conflict) if self.decisions.is_empty() => self.contradiction = Some(conflict),
                Some(conflict) => {
                    self.learn(conflict);
                    self.conflicts += 1;
                    GaveUp::check(deadline)?;
                    if self.conflicts.is_multiple_of(RESTART_INTERVAL) {
                        self.restart();
                    }
                    if self.conflicts >= limit {
                        return Ok(Outcome::Open);
                    }
                }
                None => {
                    let Some(wire) = self.next_decision() else {
                        let value = |input| self.holds.get(Wire::of_gate(input).index()) == Some(&true);
                        return Ok(Outcome::Sat(gates.solution(value)));
                    };
                    self.decisions.push(self.trail.len());
                    self.assign(wire, NO_CLAUSE);
                }
            }
        }
        Ok(Outcome::Unsat)
    }

    /// For each of `count` gates, whether it is in a clause that the contradiction follows from.
    pub(super) fn core(&self, count: usize) -> Option<Vec<bool>> {
        let (mut stack, mut visited) = (vec![self.contradiction?], FxHashSet::default());
        let mut is_used = vec![false; count];
        while let Some(id) = stack.pop() {
            if !visited.insert(id) {
                continue;
            }
            stack.extend(self.premises.get(&id).into_iter().flatten());
            for &wire in self.clause(id) {
                is_used[wire.gate()] = true;
                let Variable { level, reason, .. } = self.variables[wire.gate()];
                stack.extend((level == 0 && self.holds[(!wire).index()]).then_some(reason));
            }
        }
        Some(is_used)
    }
}
