//! The term graph: hash-consed, and normalized as it is built.

mod cone;
mod display;
mod domain;
mod facts;
mod invert;
mod op;
mod substitute;

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;

use bezoar_num::{Bits, FloatOp};
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub(crate) use cone::{Cone, Shape};
pub(crate) use facts::Facts;
pub(crate) use op::Op;
pub use substitute::Substitution;

/// A bit-vector formula. A Boolean is a term of one bit. Children are older than their parents.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);
entity_impl!(Term, "t");

/// An uninterpreted function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Function(u32);
entity_impl!(Function, "f");

pub(crate) type Args = SmallVec<[Term; 4]>;

struct Node {
    op: Op,
    width: u32,
    args: Args,
    facts: Facts,
}

struct Signature {
    width: u32,
    preferred: Option<Bits>,
}

#[derive(Default)]
struct Graph {
    nodes: PrimaryMap<Term, Node>,
    /// Every operation with its hash.
    operations: HashTable<(u32, Term)>,
    constants: FxHashMap<Bits, Term>,
    /// The constants that are too wide for their facts to hold them.
    wide_constants: FxHashMap<Term, Bits>,
    functions: PrimaryMap<Function, Signature>,
    preferred: FxHashMap<Term, Bits>,
}

/// A graph of terms, in which equal structure is the same [`Term`].
pub struct Terms {
    graph: RefCell<Graph>,
    /// What the low bits of a sum or product were rewritten to.
    pub(crate) truncations: RefCell<FxHashMap<(Term, u32), Term>>,
    /// Scratch space: where each term is in the cone that is being made.
    positions: RefCell<Vec<u32>>,
    /// The steps left to the recursive rewrite under way, if there is one.
    fuel: Cell<Option<u32>>,
}

impl Term {
    pub(crate) const FALSE: Self = Self(0);
    pub(crate) const TRUE: Self = Self(1);
}

impl Default for Terms {
    fn default() -> Self {
        const TYPICAL: usize = 100;
        let graph = Graph {
            nodes: PrimaryMap::with_capacity(TYPICAL),
            operations: HashTable::with_capacity(TYPICAL),
            constants: FxHashMap::with_capacity_and_hasher(TYPICAL / 4, FxBuildHasher),
            ..Graph::default()
        };
        let terms = Self {
            graph: graph.into(),
            truncations: RefCell::default(),
            positions: RefCell::default(),
            fuel: Cell::new(None),
        };
        terms.literal(&Bits::from_bool(false));
        terms.literal(&Bits::from_bool(true));
        terms
    }
}

/// Construction. The operations are those of [`bezoar_num::Domain`].
impl Terms {
    /// A fresh variable.
    pub fn variable(&self, width: u32) -> Term {
        let node = Node { op: Op::Variable, width, args: Args::new(), facts: Facts::unknown(width) };
        self.graph.borrow_mut().nodes.push(node)
    }

    /// A fresh function. All its applications must agree in the number and widths of arguments.
    pub fn function(&self, result_width: u32) -> Function {
        self.graph.borrow_mut().functions.push(Signature { width: result_width, preferred: None })
    }

    pub fn apply(&self, function: Function, args: &[Term]) -> Term {
        let width = self.graph.borrow().functions[function].width;
        self.intern(Op::Apply(function), width, args)
    }

    /// Hints at the value to try first, and to take in a model that leaves the term free.
    pub fn prefer(&self, variable_or_application: Term, value: Bits) {
        self.graph.borrow_mut().preferred.insert(variable_or_application, value);
    }

    /// Like [`Self::prefer`], for every application of `function`.
    pub fn prefer_result(&self, function: Function, value: Bits) {
        self.graph.borrow_mut().functions[function].preferred = Some(value);
    }

    pub(crate) fn literal(&self, value: &Bits) -> Term {
        let Graph { nodes, constants, wide_constants, .. } = &mut *self.graph.borrow_mut();
        if let Some(&term) = constants.get(value) {
            return term;
        }
        let (width, facts) = (value.width(), Facts::of_constant(value));
        let term = nodes.push(Node { op: Op::Constant, width, args: Args::new(), facts });
        constants.insert(value.clone(), term);
        if width > Facts::MAX_WIDTH {
            wide_constants.insert(term, value.clone());
        }
        term
    }

    /// The node as given, or a constant if its facts leave it one value.
    pub(crate) fn intern(&self, op: Op, width: u32, args: &[Term]) -> Term {
        let spread = |hash: u32| u64::from(hash) * 0x1_0000_0001;
        let hash = FxBuildHasher.hash_one((op, width, args)) as u32;
        let mut graph = self.graph.borrow_mut();
        let Graph { nodes, operations, .. } = &mut *graph;
        let same = |node: &Node| node.op == op && node.width == width && node.args[..] == *args;
        if let Some(&(_, term)) = operations.find(spread(hash), |&(h, term)| h == hash && same(&nodes[term]))
        {
            return term;
        }
        let facts = Facts::of(op, width, args, |arg| &nodes[arg].facts);
        if let Some(value) = facts.value() {
            drop(graph);
            return self.literal(&value);
        }
        let term = nodes.push(Node { op, width, args: Args::from_slice(args), facts });
        operations.insert_unique(spread(hash), (hash, term), |&(hash, _)| spread(hash));
        term
    }

    /// Runs a rewrite that recurses into operands, unless the outermost such rewrite has used up its
    /// steps. This keeps the cost of building one term constant.
    pub(crate) fn recursively<T>(&self, rewrite: impl FnOnce() -> T) -> Option<T> {
        const STEPS: u32 = 48;
        let outer = self.fuel.get();
        self.fuel.set(Some(outer.unwrap_or(STEPS).checked_sub(1)?));
        let result = rewrite();
        if outer.is_none() {
            self.fuel.set(None);
        }
        Some(result)
    }
}

/// Inspection.
impl Terms {
    /// The number of terms, which is above every term's index.
    #[expect(clippy::len_without_is_empty, reason = "true and false always exist")]
    pub fn len(&self) -> usize {
        self.graph.borrow().nodes.len()
    }

    #[inline]
    pub fn children(&self, term: Term) -> SmallVec<[Term; 4]> {
        Args::from_slice(&self.graph.borrow().nodes[term].args)
    }

    pub fn is_variable(&self, term: Term) -> bool {
        self.op(term) == Op::Variable
    }

    pub fn as_application(&self, term: Term) -> Option<(Function, SmallVec<[Term; 4]>)> {
        let Op::Apply(function) = self.op(term) else { return None };
        Some((function, self.children(term)))
    }

    pub fn as_float(&self, term: Term) -> Option<(FloatOp, SmallVec<[Term; 4]>)> {
        let Op::Float(op) = self.op(term) else { return None };
        Some((op, self.children(term)))
    }

    /// The condition and the two arms of a choice.
    pub fn as_ite(&self, term: Term) -> Option<[Term; 3]> {
        (self.op(term) == Op::Ite).then(|| [0, 1, 2].map(|index| self.child(term, index)))
    }

    /// The roots and all below them, oldest first, so children come before parents.
    pub fn reachable(&self, roots: &[Term]) -> Vec<Term> {
        self.reachable_until(roots, |_| false)
    }

    /// Like [`Self::reachable`], but neither lists nor enters a term that is `done`.
    pub(crate) fn reachable_until(&self, roots: &[Term], done: impl Fn(Term) -> bool) -> Vec<Term> {
        /// Up to this size of graph, clearing a mark for each term is cheaper than hashing.
        const DENSE: usize = 1 << 14;
        let graph = self.graph.borrow();
        let end = roots.iter().max().map_or(0, |newest| newest.index() + 1);
        let (mut marks, mut seen) = (vec![false; end.min(DENSE)], FxHashSet::default());
        let mut is_new = |term: Term| match marks.get_mut(term.index()) {
            Some(mark) => !std::mem::replace(mark, true),
            None => seen.insert(term),
        };
        let mut found = Vec::with_capacity(end.min(64));
        found.extend(roots.iter().filter(|&&root| is_new(root) && !done(root)));
        let mut next = 0;
        while let Some(&term) = found.get(next) {
            found.extend(graph.nodes[term].args.iter().filter(|&&arg| is_new(arg) && !done(arg)));
            next += 1;
        }
        found.sort_unstable();
        found
    }

    /// A least and a greatest value that the term cannot pass.
    pub fn unsigned_bounds(&self, term: Term) -> (Bits, Bits) {
        let width = self.width_of(term);
        if let Some(value) = self.value(term) {
            (value.clone(), value)
        } else if width > Facts::MAX_WIDTH {
            (Bits::zero(width), Bits::ones(width).lshr(self.leading_zeros(term)))
        } else {
            let (min, max) = self.facts(term).unsigned();
            (Bits::new(width, min), Bits::new(width, max))
        }
    }

    /// How many of the highest bits are known to be zero.
    pub(crate) fn leading_zeros(&self, term: Term) -> u32 {
        let width = self.width_of(term);
        match self.op(term) {
            _ if width <= Facts::MAX_WIDTH => {
                self.facts(term).unsigned().1.leading_zeros() + width - u128::BITS
            }
            Op::Concat => self.children(term).last().map_or(0, |&top| self.leading_zeros(top)),
            _ => self.value(term).map_or(0, |value| width - value.significant_bits()),
        }
    }

    #[inline]
    pub(crate) fn op(&self, term: Term) -> Op {
        self.graph.borrow().nodes[term].op
    }

    #[inline]
    pub(crate) fn width_of(&self, term: Term) -> u32 {
        self.graph.borrow().nodes[term].width
    }

    #[inline]
    pub(crate) fn child(&self, term: Term, index: usize) -> Term {
        self.graph.borrow().nodes[term].args[index]
    }

    #[inline]
    pub(crate) fn facts(&self, term: Term) -> Facts {
        self.graph.borrow().nodes[term].facts
    }

    #[inline]
    pub(crate) fn is_constant(&self, term: Term) -> bool {
        self.op(term) == Op::Constant
    }

    #[inline]
    pub(crate) fn value(&self, term: Term) -> Option<Bits> {
        let graph = self.graph.borrow();
        let node = &graph.nodes[term];
        (node.op == Op::Constant)
            .then(|| node.facts.value().unwrap_or_else(|| graph.wide_constants[&term].clone()))
    }

    /// The hinted value of a variable or application.
    pub(crate) fn preferred(&self, term: Term) -> Option<Bits> {
        let graph = self.graph.borrow();
        graph.preferred.get(&term).cloned().or_else(|| match graph.nodes[term].op {
            Op::Apply(function) => graph.functions[function].preferred.clone(),
            _ => None,
        })
    }

    /// The applications that have a hint of their own.
    pub(crate) fn hinted_applications(&self) -> Vec<Term> {
        let graph = self.graph.borrow();
        graph.preferred.keys().copied().filter(|&term| matches!(graph.nodes[term].op, Op::Apply(_))).collect()
    }

    /// The result of `function` wherever a model does not fix it.
    pub(crate) fn default_result(&self, function: Function) -> Bits {
        let Signature { width, preferred } = &self.graph.borrow().functions[function];
        preferred.clone().unwrap_or_else(|| Bits::zero(*width))
    }
}
