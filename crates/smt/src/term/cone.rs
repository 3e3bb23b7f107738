//! A dense copy of the terms below some roots, for passes that visit them all.

use std::ops::Range;

use cranelift_entity::EntityRef;

use super::{Args, Op, Term, Terms};

pub(crate) struct Entry {
    pub(crate) term: Term,
    pub(crate) op: Op,
    pub(crate) width: u32,
    args: Range<u32>,
}

/// Terms, oldest first. They refer to each other by position.
pub(crate) struct Cone {
    pub(crate) entries: Vec<Entry>,
    /// Sorted by their size as trees. The largest is likeliest to be the one that cannot hold.
    pub(crate) roots: Vec<usize>,
    args: Vec<usize>,
}

/// The structure of a cone without the names of its variables. Equal shapes are equally satisfiable.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    nodes: Vec<(Op, u32, usize)>,
    operands: Vec<Operand>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Operand {
    Constant(Term),
    Node(u32),
}

impl Cone {
    pub(crate) fn new(terms: &Terms, roots: &[Term]) -> Self {
        let order = terms.reachable(roots);
        let (graph, positions) = (terms.graph.borrow(), &mut *terms.positions.borrow_mut());
        positions.resize(graph.nodes.len(), 0);
        let (mut args, mut sizes) = (Vec::with_capacity(2 * order.len()), Vec::with_capacity(order.len()));
        let entry = |(position, &term): (usize, &Term)| {
            let (node, start) = (&graph.nodes[term], args.len() as u32);
            positions[term.index()] = position as u32;
            args.extend(node.args.iter().map(|arg| positions[arg.index()] as usize));
            sizes.push(
                args[start as usize..]
                    .iter()
                    .fold(1u64, |size, &arg: &usize| size.saturating_add(sizes[arg])),
            );
            Entry { term, op: node.op, width: node.width, args: start..args.len() as u32 }
        };
        let entries = order.iter().enumerate().map(entry).collect();
        let mut roots: Vec<usize> = roots.iter().map(|root| positions[root.index()] as usize).collect();
        roots.sort_unstable_by_key(|&root| (sizes[root], root));
        Self { entries, roots, args }
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub(crate) fn args(&self, position: usize) -> &[usize] {
        let Range { start, end } = self.entries[position].args;
        &self.args[start as usize..end as usize]
    }

    pub(crate) fn position(&self, term: Term) -> Option<usize> {
        self.entries.binary_search_by_key(&term, |entry| entry.term).ok()
    }

    /// The term at `position`, with the `images` of its operands in their place.
    pub(crate) fn rebuild(&self, terms: &Terms, position: usize, images: &[Term]) -> Term {
        let (entry, args) = (&self.entries[position], self.args(position));
        if args.iter().all(|&arg| images[arg] == self.entries[arg].term) {
            return entry.term;
        }
        terms.build(entry.op, entry.width, &args.iter().map(|&arg| images[arg]).collect::<Args>())
    }

    pub(crate) fn root_terms(&self) -> Vec<Term> {
        self.roots.iter().map(|&root| self.entries[root].term).collect()
    }

    /// The largest root, and the others that have no variable or application of their own.
    pub(crate) fn core(&self) -> Vec<Term> {
        let mut inside = vec![false; self.len()];
        self.roots.last().into_iter().for_each(|&largest| inside[largest] = true);
        for position in (0..self.len()).rev() {
            if inside[position] {
                self.args(position).iter().for_each(|&arg| inside[arg] = true);
            }
        }
        for (position, entry) in self.entries.iter().enumerate() {
            let is_derived = !matches!(entry.op, Op::Variable | Op::Apply(_));
            inside[position] |= is_derived && self.args(position).iter().all(|&arg| inside[arg]);
        }
        self.roots.iter().filter(|&&root| inside[root]).map(|&root| self.entries[root].term).collect()
    }

    pub(crate) fn shape(&self) -> Shape {
        let mut shape =
            Shape { nodes: Vec::with_capacity(self.len()), operands: Vec::with_capacity(2 * self.len()) };
        let mut names = Vec::with_capacity(self.len());
        for (position, entry) in self.entries.iter().enumerate() {
            if entry.op == Op::Constant {
                names.push(Operand::Constant(entry.term));
                continue;
            }
            let start = shape.operands.len();
            shape.operands.extend(self.args(position).iter().map(|&arg| names[arg]));
            if entry.op.is_commutative() {
                shape.operands[start..].sort_unstable();
            }
            names.push(Operand::Node(shape.nodes.len() as u32));
            shape.nodes.push((entry.op, entry.width, shape.operands.len()));
        }
        shape.operands.extend(self.roots.iter().map(|&root| names[root]));
        shape
    }
}
