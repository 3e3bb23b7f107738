//! Finding the target's counterpart of each source operation that it does not keep.

use std::time::Instant;

use bezoar_ir::Flags;
use bezoar_num::{Bits, Domain};
use bezoar_smt::{Substitution, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use super::REWRITING;
use super::estimate::Estimates;
use super::graph::{Graph, Node, Region};
use super::licence::{Rewrite, Ruling, inherited_flags, judge};
use super::marks::{Mark, Marks};
use crate::{Both, Side};

/// A source operation's permission to give what a target expression gives.
pub(super) struct Match {
    pub(super) target: Term,
    /// The flags that allow it.
    pub(super) flags: Flags,
    /// Whether the two expressions have the same leaves. This is left for the solver.
    pub(super) same_leaves: Term,
    /// Whether the target's expression breaks a flag that it has inherited.
    pub(super) broken: Term,
}

pub(super) struct Matching<'t> {
    pub(super) graph: Graph<'t>,
    /// The marks of values, each after those that it contains.
    pub(super) marks: Both<Vec<Term>>,
    /// The marks of poison, with what each stands for and the mark of its value.
    pub(super) poisons: FxHashMap<Term, (Term, Term)>,
    /// All marks: the target's and then the source's, each after those that it contains.
    pub(super) order: Vec<Term>,
    pub(super) matches: FxHashMap<Term, Match>,
    /// What was found for the operations without a match.
    pub(super) rulings: FxHashMap<Term, Ruling>,
    constants: Vec<Term>,
    choices: Substitution,
}

impl<'t> Matching<'t> {
    /// `choices` gives one value to all that may differ between two runs on one input.
    pub(super) fn new(
        terms: &'t Terms,
        marks: &Marks,
        roots: &Both<Vec<Term>>,
        choices: Substitution,
    ) -> Self {
        let (mut nodes, mut poisons) = (FxHashMap::default(), FxHashMap::default());
        let (mut values, mut order) = (Both::<Vec<Term>>::default(), Vec::new());
        for side in [Side::Target, Side::Source] {
            for (term, mark) in marks.find(terms, &roots[side]) {
                let is_new = match mark {
                    Mark::Value(node) => {
                        values[side].push(term);
                        nodes.insert(term, node).is_none()
                    }
                    Mark::Poison { poison, of } => poisons.insert(term, (poison, of)).is_none(),
                };
                order.extend(is_new.then_some(term));
            }
        }
        let constants =
            terms.reachable(&roots.target).into_iter().filter(|term| terms.known(term).is_some()).collect();
        let graph = Graph { terms, nodes, identity: Default::default() };
        let (matches, rulings) = Default::default();
        Self { graph, marks: values, poisons, order, matches, rulings, constants, choices }
    }

    /// A match makes the values built on it equal on both sides, which can uncover more matches.
    pub(super) fn search(&mut self, deadline: Instant) {
        loop {
            self.identify();
            let found = self.round(deadline);
            if found.is_empty() {
                return;
            }
            self.matches.extend(found);
        }
    }

    fn identify(&mut self) {
        let (terms, mut identity) = (self.graph.terms, self.choices.clone());
        for &mark in &self.order {
            let result = self.matches.get(&mark).map_or_else(|| self.unmarked(mark), |found| found.target);
            let key = identity.apply(terms, result);
            identity.insert(mark, key);
        }
        self.graph.identity = identity.into();
    }

    /// What `mark` stands for. Other marks may be left in it.
    pub(super) fn unmarked(&self, mark: Term) -> Term {
        self.poisons.get(&mark).map_or_else(|| self.graph.nodes[&mark].result, |&(poison, _)| poison)
    }

    pub(super) fn size(&self, mark: Term) -> Term {
        self.graph.size(self.graph.nodes[&mark].format, mark)
    }

    /// The source operations that may be rewritten, and whose value the target does not compute.
    pub(super) fn changed(&self) -> Vec<Term> {
        let kept: FxHashSet<Term> = self.marks.target.iter().map(|&mark| self.size(mark)).collect();
        let mut changed = Vec::new();
        for &mark in &self.marks.source {
            let (node, size) = (&self.graph.nodes[&mark], self.size(mark));
            let under_signs = self.graph.region(node.format, mark, |_, _| false).leaves;
            let is_rewritable = (under_signs.iter().filter_map(|leaf| self.graph.nodes.get(leaf)))
                .any(|node| node.is_algebraic() && node.flags.intersects(REWRITING));
            // Such as a product with one, which the exact proof sees through.
            let is_trivial = node.floats().iter().any(|&operand| {
                self.graph.size(node.format, operand) == size && changed.binary_search(&operand).is_err()
            });
            changed.extend((is_rewritable && !is_trivial && !kept.contains(&size)).then_some(mark));
        }
        changed
    }

    fn round(&mut self, deadline: Instant) -> Vec<(Term, Match)> {
        let changed = self.changed();
        let graph = &self.graph;
        let estimates = Estimates::new(graph, self.marks.source.iter().chain(&self.marks.target).copied());
        let is_kept = |mark| changed.binary_search(&mark).is_err() && !self.matches.contains_key(&mark);
        let (mut found, mut rulings) = (Vec::new(), FxHashMap::default());
        // Where undef has made copies of an operation, each takes another copy of its counterpart.
        let mut taken = FxHashSet::default();
        for &mark in changed.iter().filter(|mark| !self.matches.contains_key(mark)) {
            let format = graph.nodes[&mark].format;
            let mut candidates = self.candidates(mark);
            candidates.retain(|&candidate| estimates.may_be_equal(format, mark, candidate));
            candidates.sort_by_key(|candidate| taken.contains(candidate));
            let mut best = Ruling::Unrelated;
            let rewrite =
                candidates.into_iter().take_while(|_| Instant::now() < deadline).find_map(|candidate| {
                    judge(graph, mark, candidate, &is_kept)
                        .map_err(|ruling| best = best.or_better(ruling))
                        .ok()
                });
            let ruling = if Instant::now() < deadline { best } else { Ruling::Doubtful };
            match rewrite {
                Some(rewrite) => {
                    taken.insert(rewrite.target.root);
                    found.push((mark, Match::of(&rewrite)));
                }
                None => drop(rulings.insert(mark, ruling)),
            }
        }
        self.rulings = rulings;
        found
    }

    /// The target's operations, outermost first, and what is left if operations cancel.
    fn candidates(&self, mark: Term) -> Vec<Term> {
        let (graph, terms) = (&self.graph, self.graph.terms);
        let format = graph.nodes[&mark].format;
        let operations = self.marks.target.iter().rev().filter(|mark| graph.nodes[mark].format == format);
        let inner = graph.region(format, mark, |_, node: &Node| node.flags.intersects(REWRITING));
        let parts = inner.variables().chain(inner.nodes().map(|(term, _)| term).filter(|&term| term != mark));
        let constants = self.constants.iter().filter(|constant| terms.width(constant) == format.width());
        let simple = [Bits::zero(format.width()), format.one()].map(|value| terms.constant(&value));
        operations.copied().chain(parts).chain(simple).chain(constants.copied()).collect()
    }
}

impl Match {
    fn of(rewrite: &Rewrite) -> Self {
        let Rewrite { source, target, flags } = rewrite;
        let (graph, format, terms) = (source.graph, source.format, source.graph.terms);
        let f = format.on(terms);
        // Each use of a leaf counts as the same number, so it is enough that one pair of uses agrees.
        let agrees = |leaf: Term| {
            let uses = |region: &Region| -> Vec<Term> {
                region
                    .variables()
                    .filter(|&other| graph.size(format, other) == graph.size(format, leaf))
                    .collect()
            };
            let (ours, theirs) = (uses(source), uses(target));
            terms.any(ours.iter().flat_map(|a| theirs.iter().map(move |b| (a, b))).map(|(a, b)| {
                let same_key = graph.key(format, *a) == graph.key(format, *b);
                terms.eq(a, &if same_key { *b } else { f.negate(b) })
            }))
        };
        let breaks = |mark: Term, node: &Node| {
            let flags = node.flags & inherited_flags(source);
            terms.any(node.floats().iter().chain([&mark]).map(|value| {
                let nan = terms.and(terms.truth(flags.contains(Flags::NNAN)), f.is_nan(value));
                terms.or(nan, terms.and(terms.truth(flags.contains(Flags::NINF)), f.is_infinite(value)))
            }))
        };
        Self {
            target: target.root,
            flags: *flags,
            same_leaves: terms.all(target.variables().map(agrees)),
            broken: terms.any(target.nodes().map(|(mark, node)| breaks(mark, node))),
        }
    }
}
