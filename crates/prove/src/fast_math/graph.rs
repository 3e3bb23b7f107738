//! The float arithmetic of a pair of functions, recovered from marks in their terms.

use std::cell::RefCell;
use std::collections::BTreeSet;

use bezoar_ir::Flags;
use bezoar_num::{Domain, Format};
use bezoar_sem::Operation;
use bezoar_smt::{Substitution, Term, Terms};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// One run of an operation on one lane.
pub(super) struct Node {
    pub(super) operation: Operation,
    pub(super) format: Format,
    pub(super) flags: Flags,
    /// The bits of the result, as the rules give them.
    pub(super) result: Term,
    pub(super) operands: SmallVec<[Term; 3]>,
}

impl Node {
    pub(super) fn floats(&self) -> &[Term] {
        &self.operands[..self.operands.len() - usize::from(self.operation.takes_integer())]
    }

    /// Whether it changes only a sign. Any rewrite may pass through such an operation.
    pub(super) fn is_sign(&self) -> bool {
        matches!(self.operation, Operation::Negate | Operation::Abs)
    }

    pub(super) fn is_function(&self) -> bool {
        matches!(self.operation, Operation::Sqrt | Operation::Library(_))
    }

    pub(super) fn is_fused(&self) -> bool {
        matches!(self.operation, Operation::Fma | Operation::MulAdd)
    }

    /// Whether real algebra has anything to say about it.
    pub(super) fn is_algebraic(&self) -> bool {
        !matches!(self.operation, Operation::Rem | Operation::Round(_) | Operation::Scale)
    }
}

pub(super) struct Graph<'t> {
    pub(super) terms: &'t Terms,
    /// By the mark that stands for each.
    pub(super) nodes: FxHashMap<Term, Node>,
    /// Removes marks and choices, so that what is one value on both sides becomes one term.
    pub(super) identity: RefCell<Substitution>,
}

impl Graph<'_> {
    /// A term that `term` shares with what is probably the same float. Nothing is proved from that.
    pub(super) fn key(&self, format: Format, term: Term) -> Term {
        self.terms.up_to_nan(format, &self.identity.borrow_mut().apply(self.terms, term))
    }

    /// Like [`Self::key`], but without the sign.
    pub(super) fn size(&self, format: Format, term: Term) -> Term {
        format.on(self.terms).magnitude(&self.key(format, term))
    }

    /// The sign of `key`, as a term that its negation shares, if any, and whether that is negated.
    pub(super) fn sign(&self, key: Term) -> (Option<Term>, bool) {
        let sign = self.terms.is_negative(&key);
        match self.terms.known_truth(sign) {
            Some(negative) => (None, negative),
            None => {
                let plain = sign.min(self.terms.not(sign));
                (Some(plain), plain != sign)
            }
        }
    }

    /// The operations from `root` down, as far as they are `inside`.
    pub(super) fn region(
        &self,
        format: Format,
        root: Term,
        inside: impl Fn(Term, &Node) -> bool,
    ) -> Region<'_> {
        let mut region =
            Region { graph: self, format, root, marks: BTreeSet::new(), leaves: BTreeSet::new() };
        let mut pending = vec![root];
        while let Some(term) = pending.pop() {
            let node = self.nodes.get(&term).filter(|node| node.format == format && node.is_algebraic());
            match node.filter(|node| node.is_sign() || inside(term, node)) {
                Some(node) if region.marks.insert(term) => pending.extend(node.floats()),
                Some(_) => {}
                None => drop(region.leaves.insert(term)),
            }
        }
        region
    }
}

/// An expression: some connected operations, and the floats that go into them.
pub(super) struct Region<'g> {
    pub(super) graph: &'g Graph<'g>,
    pub(super) format: Format,
    pub(super) root: Term,
    marks: BTreeSet<Term>,
    pub(super) leaves: BTreeSet<Term>,
}

impl Region<'_> {
    /// Operands come before their users.
    pub(super) fn nodes(&self) -> impl DoubleEndedIterator<Item = (Term, &Node)> + Clone {
        self.marks.iter().map(|&term| (term, &self.graph.nodes[&term]))
    }

    /// The operations that round.
    pub(super) fn arithmetic(&self) -> impl DoubleEndedIterator<Item = &Node> + Clone {
        self.nodes().map(|(_, node)| node).filter(|node| !node.is_sign())
    }

    pub(super) fn is_constant(&self, leaf: Term) -> bool {
        self.graph.terms.known(&self.graph.key(self.format, leaf)).is_some()
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = Term> {
        self.leaves.iter().copied().filter(|&leaf| !self.is_constant(leaf))
    }

    /// How many operands are constants.
    pub(super) fn constants(&self) -> usize {
        let operands = self.arithmetic().flat_map(Node::floats);
        operands.filter(|operand| self.leaves.contains(operand) && self.is_constant(**operand)).count()
    }
}
