//! Deciding gates with a binary decision diagram.

use std::time::Instant;

use super::{Gate, Gates, Solution, Wire};
use crate::GaveUp;
use crate::solve::Outcome;

/// A node's index, doubled, plus one for its negation. Node 0 is false.
type Edge = u32;
const FALSE: Edge = 0;
const TRUE: Edge = 1;
const UNBUILT: Edge = Edge::MAX;

/// The recursion is as deep as there are inputs.
const MAX_INPUTS: usize = 6000;
const MAX_NODES: usize = 1 << 20;

/// The `low` edge is never negated.
#[derive(Clone, Copy)]
struct Node {
    level: u32,
    low: Edge,
    high: Edge,
    /// The next node in the same bucket, or zero.
    next: u32,
}

/// The diagram of a conjunction of wires, which can be built in instalments.
pub(crate) struct Bdd {
    nodes: Vec<Node>,
    buckets: Vec<u32>,
    /// Recent results of `ite`, after their operands. As long as `buckets`, a power of two.
    cache: Vec<[Edge; 4]>,
    steps_left: u64,
    /// The input gate that each level tests.
    inputs: Vec<usize>,
    of_gate: Vec<Edge>,
    pending: Vec<Wire>,
    conjunction: Edge,
}

fn slot(a: u32, b: u32, c: u32, slots: usize) -> usize {
    let mixed =
        (u64::from(a) << 32 | u64::from(b)).wrapping_add(u64::from(c).wrapping_mul(0x2545_f491_4f6c_dd1d));
    (mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - slots.trailing_zeros())) as usize
}

impl Bdd {
    /// `inputs` lists every input gate, from the top level down. The last conjunct is built first.
    pub(crate) fn new(gates: &Gates, inputs: Vec<usize>, conjuncts: &[Wire]) -> Option<Self> {
        (inputs.len() <= MAX_INPUTS).then_some(())?;
        let slots = (2 * gates.len()).next_power_of_two().clamp(256, 1 << 16);
        let mut bdd = Self {
            nodes: Vec::with_capacity(slots),
            buckets: vec![0; slots],
            cache: vec![[FALSE; 4]; slots],
            steps_left: 0,
            inputs,
            of_gate: vec![UNBUILT; gates.len()],
            pending: conjuncts.to_vec(),
            conjunction: TRUE,
        };
        bdd.nodes.push(Node { level: u32::MAX, low: FALSE, high: FALSE, next: 0 });
        for level in 0..bdd.inputs.len() {
            bdd.of_gate[bdd.inputs[level]] = bdd.node(level as u32, FALSE, TRUE);
        }
        Some(bdd)
    }

    pub(crate) fn is_full(&self) -> bool {
        self.nodes.len() >= MAX_NODES
    }

    /// Builds on for up to `steps` steps.
    pub(crate) fn search(
        &mut self,
        gates: &Gates,
        mut steps: u64,
        deadline: Instant,
    ) -> Result<Outcome<Solution>, GaveUp> {
        const BETWEEN_CHECKS: u64 = 1 << 15;
        loop {
            self.steps_left = steps.min(BETWEEN_CHECKS);
            steps -= self.steps_left;
            match self.build(gates) {
                Some(FALSE) => return Ok(Outcome::Unsat),
                Some(root) => return Ok(Outcome::Sat(self.solution(gates, root))),
                None if steps == 0 || self.is_full() => return Ok(Outcome::Open),
                None => GaveUp::check(deadline)?,
            }
        }
    }

    fn build(&mut self, gates: &Gates) -> Option<Edge> {
        while let Some(&wire) = self.pending.last().filter(|_| self.conjunction != FALSE) {
            self.build_gate(gates, wire.gate())?;
            self.conjunction = self.ite(self.edge(wire), self.conjunction, FALSE)?;
            self.pending.pop();
        }
        Some(self.conjunction)
    }

    fn edge(&self, wire: Wire) -> Edge {
        self.of_gate[wire.gate()] ^ Edge::from(wire.is_negated())
    }

    fn build_gate(&mut self, gates: &Gates, root: usize) -> Option<()> {
        let mut stack = Vec::with_capacity(64);
        stack.extend(Some(root).filter(|&root| self.of_gate[root] == UNBUILT));
        while let Some(&index) = stack.last() {
            let gate = gates.get(index);
            if let Some(missing) = gate.inputs().iter().find(|input| self.of_gate[input.gate()] == UNBUILT) {
                stack.push(missing.gate());
                continue;
            }
            self.of_gate[index] = match gate {
                Gate::False => FALSE,
                Gate::Input => unreachable!("every input has a level"),
                Gate::And([a, b]) => self.ite(self.edge(a), self.edge(b), FALSE)?,
                Gate::Xor([a, b]) => self.ite(self.edge(a), self.edge(!b), self.edge(b))?,
                Gate::Mux([a, b, c]) => self.ite(self.edge(a), self.edge(b), self.edge(c))?,
                Gate::Majority([a, b, c]) => {
                    let differ = self.ite(self.edge(a), self.edge(!b), self.edge(b))?;
                    self.ite(differ, self.edge(c), self.edge(a))?
                }
            };
            stack.pop();
        }
        Some(())
    }

    /// If `f` then `g` else `h`, unless the steps run out.
    #[inline]
    fn ite(&mut self, f: Edge, g: Edge, h: Edge) -> Option<Edge> {
        if f <= TRUE {
            return Some(if f == TRUE { g } else { h });
        }
        let g = if g >> 1 == f >> 1 { g ^ f ^ TRUE } else { g };
        let h = if h >> 1 == f >> 1 { h ^ f } else { h };
        match (g, h) {
            _ if g == h => Some(g),
            (TRUE, FALSE) | (FALSE, TRUE) => Some(f ^ h),
            _ => self.expand(f, g, h),
        }
    }

    fn expand(&mut self, f: Edge, g: Edge, h: Edge) -> Option<Edge> {
        let (f, g, h) = if f & 1 == 1 { (f ^ 1, h, g) } else { (f, g, h) };
        let negate = h & 1;
        let (g, h) = (g ^ negate, h ^ negate);
        let [x, y, z, cached] = self.cache[slot(f, g, h, self.cache.len())];
        if (x, y, z) == (f, g, h) {
            return Some(cached ^ negate);
        }
        self.steps_left = self.steps_left.checked_sub(1)?;
        let [a, b, c] = [f, g, h].map(|edge| self.nodes[edge as usize / 2]);
        let level = a.level.min(b.level).min(c.level);
        let halves = |edge: Edge, node: Node| match node.level == level {
            true => (node.low ^ edge & 1, node.high ^ edge & 1),
            false => (edge, edge),
        };
        let (a, b, c) = (halves(f, a), halves(g, b), halves(h, c));
        let (low, high) = (self.ite(a.0, b.0, c.0)?, self.ite(a.1, b.1, c.1)?);
        let result = self.node(level, low, high);
        let slot = slot(f, g, h, self.cache.len());
        self.cache[slot] = [f, g, h, result];
        Some(result ^ negate)
    }

    fn node(&mut self, level: u32, low: Edge, high: Edge) -> Edge {
        if low == high {
            return low;
        }
        let negate = low & 1;
        let (low, high) = (low ^ negate, high ^ negate);
        let bucket = slot(level, low, high, self.buckets.len());
        let mut index = self.buckets[bucket];
        while index != 0 {
            let node = self.nodes[index as usize];
            if (node.level, node.low, node.high) == (level, low, high) {
                return 2 * index + negate;
            }
            index = node.next;
        }
        let index = self.nodes.len() as u32;
        self.nodes.push(Node { level, low, high, next: std::mem::replace(&mut self.buckets[bucket], index) });
        if self.nodes.len() > self.buckets.len() && self.buckets.len() < MAX_NODES / 2 {
            self.grow();
        }
        2 * index + negate
    }

    #[cold]
    fn grow(&mut self) {
        let slots = 4 * self.buckets.len();
        self.buckets = vec![0; slots];
        for (index, node) in self.nodes.iter_mut().enumerate().skip(1) {
            node.next = std::mem::replace(
                &mut self.buckets[slot(node.level, node.low, node.high, slots)],
                index as u32,
            );
        }
        for entry @ [f, g, h, _] in std::mem::replace(&mut self.cache, vec![[FALSE; 4]; slots]) {
            self.cache[slot(f, g, h, slots)] = entry;
        }
    }

    /// The solution that sets the upper inputs to false wherever it can.
    fn solution(&self, gates: &Gates, mut edge: Edge) -> Solution {
        let mut is_set = vec![false; gates.len()];
        while edge != TRUE {
            let node = self.nodes[edge as usize / 2];
            let must_set = node.low ^ edge & 1 == FALSE;
            is_set[self.inputs[node.level as usize]] = must_set;
            edge = if must_set { node.high } else { node.low } ^ edge & 1;
        }
        gates.solution(|input| is_set[input])
    }
}
