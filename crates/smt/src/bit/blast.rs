//! Terms to gates.

use std::time::Instant;

use bezoar_num::{BinaryOp, Bits, FloatOp, Relation, UnaryOp};
use rustc_hash::FxHashMap;

use super::circuits::{Word, complement, constant, extended, sign};
use super::{Gates, Wire};
use crate::rewrite::Linear;
use crate::term::{Op, Term, Terms};
use crate::{GaveUp, float};

/// The cap on memory: the SAT solver needs some 500 bytes for each gate.
const MAX_GATES: usize = 2_000_000;
/// The most gates for one operation, whose making the clock cannot interrupt.
const MAX_OPERATION: usize = 600_000;
/// The least width that [`Precision::Narrow`] restricts.
pub(crate) const NARROWED_FROM: u32 = 28;

/// Which operations get free inputs in place of a circuit. Applications always do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Precision {
    /// Float operations, and wide multiplication and division.
    Abstract,
    /// Like `Abstract`, but a wide input has only so many free bits, and the last of them repeats up to a
    /// free sign. This loses models.
    Narrow(u32),
    Exact,
}

/// The wires of the terms translated so far.
pub(crate) struct Blaster<'t> {
    terms: &'t Terms,
    precision: Precision,
    deadline: Instant,
    pub(crate) gates: Gates,
    words: FxHashMap<Term, Word>,
}

impl<'t> Blaster<'t> {
    pub(crate) fn new(terms: &'t Terms, precision: Precision, deadline: Instant) -> Self {
        Self { terms, precision, deadline, gates: Gates::default(), words: FxHashMap::default() }
    }

    /// The wires of a term that has been translated.
    pub(crate) fn word(&self, term: Term) -> &[Wire] {
        &self.words[&term]
    }

    /// Whether the term gets inputs of its own.
    pub(crate) fn is_free(&self, term: Term) -> bool {
        matches!(self.terms.op(term), Op::Variable | Op::Apply(_))
            || self.precision != Precision::Exact && is_costly(self.terms, term)
    }

    /// Translates `root`, and returns its lowest bit.
    pub(crate) fn blast(&mut self, root: Term) -> Result<Wire, GaveUp> {
        let (terms, mut checked) = (self.terms, self.gates.len());
        let order = terms.reachable_until(&[root], |term| self.words.contains_key(&term));
        self.words.reserve(order.len());
        for term in order {
            if self.gates.len() > checked + 10_000 {
                checked = self.gates.len();
                GaveUp::check(self.deadline)?;
            }
            if !self.words.contains_key(&term) {
                let word = if self.is_free(term) { self.inputs(term) } else { self.exactly(term)? };
                self.words.insert(term, word);
            }
        }
        Ok(self.words[&root][0])
    }

    /// A wire that says that an abstracted integer operation has its true value.
    pub(crate) fn definition(&mut self, term: Term) -> Result<Wire, GaveUp> {
        let exact = self.exactly(term)?;
        Ok(self.gates.relates(Relation::Eq, &exact, &self.words[&term]))
    }

    /// Free inputs for the bits that are not known.
    fn inputs(&mut self, term: Term) -> Word {
        let (facts, width) = (self.terms.facts(term), self.terms.width_of(term));
        if let Precision::Narrow(free) = self.precision
            && width >= NARROWED_FROM
            && facts.known() == 0
        {
            let low: Word = (0..free).map(|_| self.gates.input()).collect();
            return [extended(&low, width as usize - 1, sign(&low)), vec![self.gates.input()]].concat();
        }
        let bit =
            |index| match (facts.known().unbounded_shr(index) & 1, facts.ones().unbounded_shr(index) & 1) {
                (0, _) => self.gates.input(),
                (_, value) => Wire::constant(value == 1),
            };
        (0..width).map(bit).collect()
    }

    fn exactly(&mut self, term: Term) -> Result<Word, GaveUp> {
        let cost = cost(self.terms, term);
        match self.terms.op(term) {
            Op::Float(op) => {
                let circuit = float::lower(self.terms, op, &self.terms.children(term));
                self.blast(circuit)?;
                Ok(self.words[&circuit].clone())
            }
            _ if cost > MAX_OPERATION || self.gates.len() + cost > MAX_GATES => Err(GaveUp::TooLarge),
            _ => Ok(self.circuit(term)),
        }
    }

    fn circuit(&mut self, term: Term) -> Word {
        let terms = self.terms;
        let (args, width) = (terms.children(term), terms.width_of(term) as usize);
        let Self { gates, words, .. } = self;
        let arg = |index: usize| &words[&args[index]][..];
        let mut fold = |step: fn(&mut Gates, &[Wire], &[Wire]) -> Word| {
            (1..args.len()).fold(arg(0).to_vec(), |all, index| step(gates, &all, arg(index)))
        };
        match terms.op(term) {
            Op::Constant => constant(&terms.value(term).expect("a constant has a value")),
            Op::Variable | Op::Apply(_) | Op::Float(_) => unreachable!("{term} has no circuit of its own"),
            Op::Not => complement(arg(0)),
            Op::And => fold(|gates, a, b| gates.bitwise(Gates::and, a, b)),
            Op::Xor => fold(|gates, a, b| gates.bitwise(Gates::xor, a, b)),
            Op::Product => fold(Gates::multiply),
            Op::Sum => {
                let mut sum = summands(gates, words, &terms.linear_as_written(term));
                gates.add_multiple(&mut sum, &Bits::new(width as u32, 1), arg(0));
                sum
            }
            Op::Relation(Relation::Eq) => vec![match offset_difference(terms, args[0], args[1]) {
                Some(difference) => {
                    let distance = summands(gates, words, &difference);
                    gates.equals_constant(&distance, &difference.constant.unary(UnaryOp::Neg))
                }
                None => gates.relates(Relation::Eq, arg(0), arg(1)),
            }],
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

/// The sum without its constant.
fn summands(gates: &mut Gates, words: &FxHashMap<Term, Word>, linear: &Linear) -> Word {
    let mut sum = vec![Wire::FALSE; linear.constant.width() as usize];
    linear
        .summands
        .iter()
        .for_each(|(atom, coefficient)| gates.add_multiple(&mut sum, coefficient, &words[atom]));
    sum
}

/// The difference, if the test is `x == y + k`. The tests for all `k` then share one subtraction.
fn offset_difference(terms: &Terms, a: Term, b: Term) -> Option<Linear> {
    let is_sum = |side| terms.op(terms.strip_not(side).0) == Op::Sum;
    (!terms.is_constant(a) && !terms.is_constant(b) && (is_sum(a) || is_sum(b))).then_some(())?;
    let difference = terms.difference_as_written(a, b);
    (!difference.constant.is_zero())
        .then(|| if difference.leads_negatively() { difference.negated() } else { difference })
}

/// Whether [`Precision::Abstract`] leaves out the term's circuit.
pub(crate) fn is_costly(terms: &Terms, term: Term) -> bool {
    const NARROW: u32 = 8;
    let op = terms.op(term);
    matches!(op, Op::Float(op) if !matches!(op, FloatOp::WithNan(_)))
        || op.is_nonlinear() && terms.width_of(terms.child(term, 0)) > NARROW
}

/// Roughly how many gates the term's own circuit takes.
pub(crate) fn cost(terms: &Terms, term: Term) -> usize {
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
        Op::And | Op::Xor => args.len() - 1,
        Op::Float(op) => float::rows(op, width),
        Op::Constant | Op::Not | Op::Extract(_) | Op::Concat | Op::SignExtend => 0,
        _ => 1,
    };
    rows * width
}
