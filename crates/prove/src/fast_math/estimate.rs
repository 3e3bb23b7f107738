//! Approximate values at one arbitrary point, which rule out most pairs before any algebra is done.

use std::hash::BuildHasher;

use bezoar_num::{Domain, FloatOp, Format};
use bezoar_sem::Operation;
use bezoar_smt::Term;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::graph::{Graph, Node};

#[derive(Clone, Copy)]
struct Estimate {
    value: f64,
    /// How far the value moves, roughly, if each constant moves by its own size.
    scale: f64,
}

pub(super) struct Estimates<'g> {
    graph: &'g Graph<'g>,
    of_nodes: FxHashMap<Term, Estimate>,
}

impl<'g> Estimates<'g> {
    /// `marks` has operands before their users.
    pub(super) fn new(graph: &'g Graph<'g>, marks: impl Iterator<Item = Term>) -> Self {
        let mut this = Self { graph, of_nodes: FxHashMap::default() };
        for mark in marks {
            if let Some(estimate) = this.of_node(&graph.nodes[&mark]) {
                this.of_nodes.insert(mark, estimate);
            }
        }
        this
    }

    pub(super) fn may_be_equal(&self, format: Format, a: Term, b: Term) -> bool {
        let (a, b) = (self.of(format, a), self.of(format, b));
        let tolerance = (a.scale + b.scale) * 0.5f64.powi(format.precision().min(40) as i32 - 4);
        (a.value - b.value).abs().partial_cmp(&tolerance).is_none_or(|order| order.is_le())
    }

    fn of(&self, format: Format, term: Term) -> Estimate {
        self.of_nodes.get(&term).copied().unwrap_or_else(|| {
            let key = self.graph.key(format, term);
            let double =
                |bits| FloatOp::Convert { from: format, to: Format::Double }.apply(&[&bits]).to_u64();
            let size = match self.graph.terms.known(&key).and_then(double) {
                Some(bits) => f64::from_bits(bits).abs(),
                None => {
                    1.0 + f64::from(FxBuildHasher.hash_one(self.graph.size(format, term)) as u16) / 65536.0
                }
            };
            Estimate { value: if self.graph.sign(key).1 { -size } else { size }, scale: size }
        })
    }

    fn of_node(&self, node: &Node) -> Option<Estimate> {
        let operands: Vec<Estimate> =
            node.floats().iter().map(|&operand| self.of(node.format, operand)).collect();
        let (value, scale) = match (node.operation, &operands[..]) {
            _ if !node.is_algebraic() => return None,
            (Operation::Negate, [a]) => (-a.value, a.scale),
            (Operation::Fence, [a]) => (a.value, a.scale),
            (Operation::Abs, [a]) => (a.value.abs(), a.scale),
            (Operation::Add, [a, b]) => (a.value + b.value, a.scale + b.scale),
            (Operation::Sub, [a, b]) => (a.value - b.value, a.scale + b.scale),
            (Operation::Mul, [a, b]) => (a.value * b.value, a.scale * b.scale),
            (Operation::Div, [a, b]) => (a.value / b.value, a.scale * b.scale / b.value.powi(2)),
            (_, [a, b, c]) => (a.value * b.value + c.value, a.scale * b.scale + c.scale),
            (Operation::Sqrt, [a]) => (a.value.sqrt(), a.scale / a.value.sqrt()),
            // Anything may equal a library function.
            _ => (f64::NAN, f64::NAN),
        };
        Some(Estimate { value, scale })
    }
}
