//! Terms to gates.

use std::time::Instant;

use bezoar_num::{BinaryOp, Relation};
use rustc_hash::FxHashMap;

use super::circuits::{Word, complement, constant, extended, sign};
use super::{Gates, Wire};
use crate::GaveUp;
use crate::term::{Op, Term, Terms};

/// The cap on memory: the SAT solver needs some 500 bytes for each gate.
const MAX_GATES: usize = 2_000_000;
/// The most gates for one operation, whose making the clock cannot interrupt.
const MAX_OPERATION: usize = 600_000;

/// The wires of the terms translated so far.
#[derive(Default)]
pub(crate) struct Blaster {
    pub(crate) gates: Gates,
    words: FxHashMap<Term, Word>,
    /// The operations that have free inputs in place of a circuit.
    pub(crate) abstracted: Vec<Term>,
}

impl Blaster {
    pub(crate) fn word(&self, term: Term) -> Option<&[Wire]> {
        self.words.get(&term).map(Vec::as_slice)
    }

    /// The wire of a Boolean term. Applications and float operations are abstracted.
    pub(crate) fn blast(&mut self, terms: &Terms, root: Term, deadline: Instant) -> Result<Wire, GaveUp> {
        let mut checked = self.gates.len();
        for term in terms.reachable_until(&[root], |term| self.words.contains_key(&term)) {
            let cost = cost(terms, term);
            if cost > MAX_OPERATION || self.gates.len() + cost > MAX_GATES {
                return Err(GaveUp::TooLarge);
            }
            if self.gates.len() + cost > checked + 10_000 {
                checked = self.gates.len();
                GaveUp::check(deadline)?;
            }
            if matches!(terms.op(term), Op::Apply(_) | Op::Float(_)) {
                self.abstracted.push(term);
            }
            let word = self.circuit(terms, term);
            self.words.insert(term, word);
        }
        Ok(self.words[&root][0])
    }

    fn circuit(&mut self, terms: &Terms, term: Term) -> Word {
        let (args, width) = (terms.children(term), terms.width_of(term) as usize);
        let Self { gates, words, .. } = self;
        let arg = |index: usize| &words[&args[index]][..];
        let mut fold = |step: fn(&mut Gates, &[Wire], &[Wire]) -> Word| {
            (1..args.len()).fold(arg(0).to_vec(), |all, index| step(gates, &all, arg(index)))
        };
        match terms.op(term) {
            Op::Constant => constant(&terms.value(term).expect("a constant has a value")),
            Op::Variable | Op::Apply(_) | Op::Float(_) => (0..width).map(|_| gates.input()).collect(),
            Op::Not => complement(arg(0)),
            Op::And => fold(|gates, a, b| gates.bitwise(Gates::and, a, b)),
            Op::Xor => fold(|gates, a, b| gates.bitwise(Gates::xor, a, b)),
            Op::Product => fold(Gates::multiply),
            Op::Sum => {
                let (linear, mut sum) = (terms.linear_as_written(term), vec![Wire::FALSE; width]);
                for (atom, coefficient) in &linear.summands {
                    gates.add_multiple(&mut sum, coefficient, &words[atom]);
                }
                gates.add_multiple(&mut sum, &bezoar_num::Bits::new(width as u32, 1), arg(0));
                sum
            }
            Op::Unary(op) => gates.unary(op, arg(0)),
            Op::Binary(op) => gates.binary(op, arg(0), arg(1)),
            Op::Relation(relation) => vec![gates.relates(relation, arg(0), arg(1))],
            Op::Extract(low) => arg(0)[low as usize..][..width].to_vec(),
            Op::Concat => (0..args.len()).flat_map(arg).copied().collect(),
            Op::SignExtend => extended(arg(0), width, sign(arg(0))),
            Op::Ite => gates.select(arg(0)[0], arg(1), arg(2)),
        }
    }
}

/// Roughly how many gates the term's own circuit takes.
fn cost(terms: &Terms, term: Term) -> usize {
    let args = terms.children(term);
    let width = args.last().map_or(0, |&arg| terms.width_of(arg)).max(terms.width_of(term)) as usize;
    let rows = match terms.op(term) {
        Op::Product => 2 * width * (args.len() - 1),
        Op::Sum => terms
            .linear_as_written(term)
            .summands
            .iter()
            .map(|(_, c)| 2 * c.magnitude().count_ones() as usize)
            .sum(),
        Op::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) | Op::Unary(_) => {
            width.ilog2() as usize + 1
        }
        Op::Binary(_) | Op::Relation(Relation::UMulOverflows | Relation::SMulOverflows) => 2 * width,
        Op::And | Op::Xor => args.len(),
        _ => 1,
    };
    rows * width
}
