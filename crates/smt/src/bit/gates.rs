//! A graph of Boolean gates with structural hashing.

use std::hash::BuildHasher;
use std::ops::Not;

use bezoar_num::Bits;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// The output of a gate, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Wire(u32);

impl Wire {
    pub(crate) const FALSE: Self = Self(0);
    pub(crate) const TRUE: Self = Self(1);

    pub(crate) fn constant(value: bool) -> Self {
        Self(value.into())
    }

    pub(crate) fn of_gate(index: usize) -> Self {
        Self(2 * index as u32)
    }

    pub(crate) fn gate(self) -> usize {
        (self.0 / 2) as usize
    }

    /// A number below twice the count of gates.
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub(crate) fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }
}

impl Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Gate {
    False,
    Input,
    And([Wire; 2]),
    Xor([Wire; 2]),
    /// The condition, then the arms.
    Mux([Wire; 3]),
    Majority([Wire; 3]),
}

impl Gate {
    /// The gate's output in 64 cases at once. An input's is zero.
    #[inline]
    pub(crate) fn evaluate(self, value: impl Fn(Wire) -> u64) -> u64 {
        match self {
            Self::False | Self::Input => 0,
            Self::And([a, b]) => value(a) & value(b),
            Self::Xor([a, b]) => value(a) ^ value(b),
            Self::Mux([a, b, c]) => value(a) & value(b) | !value(a) & value(c),
            Self::Majority([a, b, c]) => value(a) & value(b) | (value(a) | value(b)) & value(c),
        }
    }

    pub(crate) fn inputs(&self) -> &[Wire] {
        match self {
            Self::False | Self::Input => &[],
            Self::And(inputs) | Self::Xor(inputs) => inputs,
            Self::Mux(inputs) | Self::Majority(inputs) => inputs,
        }
    }
}

/// A value for every gate.
pub(crate) struct Solution(Vec<bool>);

impl Solution {
    pub(crate) fn holds(&self, wire: Wire) -> bool {
        self.0[wire.gate()] != wire.is_negated()
    }

    pub(crate) fn read(&self, word: &[Wire]) -> Bits {
        let mut chunks = word.chunks(64);
        let pack =
            |chunk: &[Wire]| chunk.iter().rfold(0, |all, &wire| all << 1 | u64::from(self.holds(wire)));
        Bits::from_words(word.len() as u32, || chunks.next().map_or(0, pack))
    }
}

/// Gates in the order of their creation, so inputs come first.
pub(crate) struct Gates {
    gates: Vec<Gate>,
    table: HashTable<u32>,
}

impl Default for Gates {
    fn default() -> Self {
        const TYPICAL: usize = 448;
        let mut gates = Vec::with_capacity(TYPICAL);
        gates.push(Gate::False);
        Self { gates, table: HashTable::with_capacity(TYPICAL) }
    }
}

impl Gates {
    pub(crate) fn len(&self) -> usize {
        self.gates.len()
    }

    pub(crate) fn get(&self, index: usize) -> Gate {
        self.gates[index]
    }

    /// The indices of the gates below `roots`, in order.
    pub(crate) fn below(&self, roots: &[Wire]) -> Vec<usize> {
        let mut needed = vec![false; self.len()];
        roots.iter().for_each(|root| needed[root.gate()] = true);
        for index in (0..self.len()).rev() {
            if needed[index] {
                self.gates[index].inputs().iter().for_each(|input| needed[input.gate()] = true);
            }
        }
        (0..self.len()).filter(|&index| needed[index]).collect()
    }

    /// The value of every gate, given those of the inputs by their index.
    pub(crate) fn solution(&self, mut input: impl FnMut(usize) -> bool) -> Solution {
        let mut solution = Solution(Vec::with_capacity(self.len()));
        for (index, &gate) in self.gates.iter().enumerate() {
            let value = match gate {
                Gate::Input => input(index),
                _ => gate.evaluate(|wire| solution.holds(wire).into()) == 1,
            };
            solution.0.push(value);
        }
        solution
    }

    pub(crate) fn input(&mut self) -> Wire {
        self.gates.push(Gate::Input);
        Wire::of_gate(self.gates.len() - 1)
    }

    fn intern(&mut self, gate: Gate) -> Wire {
        let Self { gates, table } = self;
        let rehash = |&index: &u32| FxBuildHasher.hash_one(gates[index as usize]);
        let entry = table.entry(FxBuildHasher.hash_one(gate), |&index| gates[index as usize] == gate, rehash);
        let index = *entry.or_insert(gates.len() as u32).get() as usize;
        if index == gates.len() {
            gates.push(gate);
        }
        Wire::of_gate(index)
    }

    pub(crate) fn and(&mut self, a: Wire, b: Wire) -> Wire {
        let (a, b) = (a.min(b), a.max(b));
        match self.gates[b.gate()] {
            _ if a == Wire::FALSE || a == !b => Wire::FALSE,
            _ if a == Wire::TRUE || a == b => b,
            Gate::And(inner) if inner.contains(&!a) => {
                if b.is_negated() {
                    a
                } else {
                    Wire::FALSE
                }
            }
            Gate::And(inner) if inner.contains(&a) && !b.is_negated() => b,
            _ => self.intern(Gate::And([a, b])),
        }
    }

    pub(crate) fn or(&mut self, a: Wire, b: Wire) -> Wire {
        !self.and(!a, !b)
    }

    pub(crate) fn xor(&mut self, a: Wire, b: Wire) -> Wire {
        let negate = a.is_negated() != b.is_negated();
        let (a, b) = (Wire::of_gate(a.min(b).gate()), Wire::of_gate(a.max(b).gate()));
        let result = match self.gates[b.gate()] {
            _ if a == b => Wire::FALSE,
            _ if a == Wire::FALSE => b,
            Gate::Xor([same, other] | [other, same]) if same == a => other,
            _ => self.intern(Gate::Xor([a, b])),
        };
        result.negated_if(negate)
    }

    pub(crate) fn mux(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire {
        match condition {
            Wire::TRUE => then,
            Wire::FALSE => otherwise,
            _ if then == otherwise => then,
            _ if then == !otherwise => self.xor(condition, otherwise),
            _ if then == Wire::TRUE || then == condition => self.or(condition, otherwise),
            _ if then == Wire::FALSE || then == !condition => self.and(!condition, otherwise),
            _ if otherwise == Wire::TRUE || otherwise == !condition => self.or(!condition, then),
            _ if otherwise == Wire::FALSE || otherwise == condition => self.and(condition, then),
            _ if condition.is_negated() => self.mux(!condition, otherwise, then),
            _ if then.is_negated() => !self.intern(Gate::Mux([condition, !then, !otherwise])),
            _ => self.intern(Gate::Mux([condition, then, otherwise])),
        }
    }

    pub(crate) fn majority(&mut self, a: Wire, b: Wire, c: Wire) -> Wire {
        let mut inputs = [a, b, c];
        inputs.sort_unstable();
        match inputs {
            [Wire::FALSE, b, c] => self.and(b, c),
            [Wire::TRUE, b, c] => self.or(b, c),
            [a, b, c] | [c, b, a] if a.gate() == b.gate() => {
                if a == b {
                    a
                } else {
                    c
                }
            }
            // A carry stays the same through a run of equal columns, as in sign extensions.
            [a, b, c]
                if matches!(self.gates[c.gate()], Gate::Majority(inner)
                    if [a, b].iter().all(|wire| inner.contains(&wire.negated_if(c.is_negated())))) =>
            {
                c
            }
            [a, b, c] if a.is_negated() => !self.intern(Gate::Majority([!a, !b, !c])),
            _ => self.intern(Gate::Majority(inputs)),
        }
    }
}
