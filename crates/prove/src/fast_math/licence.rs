//! Whether fast-math flags allow one expression to become another.

use bezoar_ir::Flags;
use bezoar_num::{Concrete, Domain, FloatOp};
use bezoar_sem::Operation;
use bezoar_smt::Term;
use rustc_hash::FxHashMap;

use super::graph::{Graph, Node, Region};
use super::reading::{Reading, read};
use super::{REWRITING, zero};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ruling {
    /// No identity was found.
    Unrelated,
    /// An identity that needs a flag which the source lacks.
    Forbidden,
    /// An identity that the flags may or may not allow.
    Doubtful,
    Allowed(Flags),
}

/// A rewrite that the flags allow.
pub(super) struct Rewrite<'g> {
    pub(super) source: Region<'g>,
    pub(super) target: Region<'g>,
    pub(super) flags: Flags,
}

/// Which operations to take in, and the rule to judge them by.
type Attempt<'a> = (&'a dyn Fn(Term, &Node) -> bool, fn(&Region, &Region) -> Ruling);

/// Tries the ways in which the operation `root` may have become `target`, from the least daring.
/// `is_kept` tells the operations that the target has too.
pub(super) fn judge<'g>(
    graph: &'g Graph<'g>,
    root: Term,
    target: Term,
    is_kept: &dyn Fn(Term) -> bool,
) -> Result<Rewrite<'g>, Ruling> {
    let format = graph.nodes[&root].format;
    let has = |node: &Node, flag| node.flags.contains(flag);
    let attempts: [Attempt; 7] = [
        (&|_, node| has(node, Flags::CONTRACT) && !node.is_function(), by_fusing),
        (&|_, node| has(node, Flags::ARCP) && !node.is_function(), by_reciprocals),
        (&|term, node| term == root && node.is_function() && has(node, Flags::AFN), by_algebra),
        (&|term, node| has(node, Flags::REASSOC) && !is_kept(term), by_algebra),
        (&|_, node| has(node, Flags::REASSOC) && !node.is_function(), by_algebra),
        (&|_, node| has(node, Flags::REASSOC), by_algebra),
        (&|_, _| true, without_flags),
    ];
    let mut best = Ruling::Unrelated;
    for (inside, rule) in attempts {
        let source = graph.region(format, root, inside);
        let Some(target) = counterpart(&source, target) else { continue };
        match rule(&source, &target) {
            Ruling::Allowed(flags) => match gained_flags(&source, &target) {
                None => return Ok(Rewrite { source, target, flags }),
                Some(ruling) => best = best.or_better(ruling),
            },
            ruling => best = best.or_better(ruling),
        }
    }
    Err(best)
}

impl Ruling {
    pub(super) fn or_better(self, other: Self) -> Self {
        if self == Self::Unrelated || other == Self::Doubtful { other } else { self }
    }
}

/// The expression at `root` over the leaves of `source`, unless it needs others.
fn counterpart<'g>(source: &Region<'g>, root: Term) -> Option<Region<'g>> {
    source.arithmetic().next()?;
    let (graph, format) = (source.graph, source.format);
    let sizes: Vec<Term> = source.variables().map(|leaf| graph.size(format, leaf)).collect();
    let is_leaf = |term| sizes.contains(&graph.size(format, term));
    // Adding a zero or multiplying by one gives a leaf again, but is part of the expression.
    let repeats = |term, node: &Node| {
        node.operation != Operation::Fence
            && node.floats().iter().any(|&a| graph.size(format, a) == graph.size(format, term))
    };
    let target = graph.region(format, root, |term, node| !is_leaf(term) || repeats(term, node));
    let is_finite = |leaf| {
        graph.terms.known(&graph.key(format, leaf)).map(|value| format.on(&Concrete).is_finite(&value))
    };
    target.leaves.iter().all(|&leaf| is_finite(leaf).unwrap_or_else(|| is_leaf(leaf))).then_some(target)
}

/// The flags that the rewritten operations may carry.
pub(super) fn inherited_flags(source: &Region) -> Flags {
    let last = source.arithmetic().next_back().map_or(Flags::empty(), |node| node.flags);
    // A NaN anywhere reaches the last operation, and only that one's zeros can be seen.
    source.arithmetic().fold(Flags::FAST, |all, node| all & node.flags) | last & (Flags::NNAN | Flags::NSZ)
}

fn gained_flags(source: &Region, target: &Region) -> Option<Ruling> {
    let any = |region: &Region| region.nodes().fold(Flags::empty(), |any, (_, node)| any | node.flags);
    // A rewriting flag means nothing on a change of sign.
    let used = target.arithmetic().fold(any(target) - REWRITING, |used, node| used | node.flags);
    match (inherited_flags(source).contains(used), any(source).contains(used)) {
        (true, _) => None,
        (false, true) => Some(Ruling::Doubtful),
        (false, false) => Some(Ruling::Forbidden),
    }
}

fn by_fusing(source: &Region, target: &Region) -> Ruling {
    let fused = |region: &Region| region.arithmetic().filter(|node| node.is_fused()).count();
    match same_spelling(source, target, Flags::CONTRACT) {
        true if fused(target) >= fused(source) => Ruling::Allowed(Flags::CONTRACT),
        true => Ruling::Doubtful,
        false => Ruling::Unrelated,
    }
}

fn by_reciprocals(source: &Region, target: &Region) -> Ruling {
    let both = Flags::ARCP | Flags::CONTRACT;
    let available = [Flags::ARCP, both].into_iter().filter(|&flags| inherited_flags(source).contains(flags));
    available
        .into_iter()
        .find(|&flags| same_spelling(source, target, flags))
        .map_or(Ruling::Unrelated, Ruling::Allowed)
}

/// Whether the regions are one computation once fused operations are split, under `contract`, and
/// divisions are products with reciprocals, under `arcp`.
fn same_spelling(source: &Region, target: &Region, flags: Flags) -> bool {
    let mut names = FxHashMap::default();
    spell(source, flags, &mut names)
        .is_some_and(|spelling| Some(spelling) == spell(target, flags, &mut names))
}

/// Each leaf is spelled with variables from `names`, so that it cannot be taken for an operation.
fn spell(region: &Region, flags: Flags, names: &mut FxHashMap<Term, Term>) -> Option<Term> {
    let (graph, format, terms) = (region.graph, region.format, region.graph.terms);
    let (f, one) = (format.on(terms), terms.constant(&format.one()));
    let apply = |op: fn(_) -> FloatOp, a, b| terms.up_to_nan(format, &terms.float(op(format), &[&a, &b]));
    // Each value, with its reciprocal.
    let mut spelled = FxHashMap::<Term, [Term; 2]>::default();
    for &leaf in &region.leaves {
        let key = graph.key(format, leaf);
        let mut name = |part| *names.entry(part).or_insert_with(|| terms.variable(terms.width(&part)));
        let (sign, negated) = graph.sign(key);
        let sign = terms.xor(sign.map_or(terms.truth(false), &mut name), terms.truth(negated));
        let value =
            if region.is_constant(leaf) { key } else { terms.concat(&sign, &name(f.magnitude(&key))) };
        spelled.insert(leaf, [value, apply(FloatOp::Div, one, value)]);
    }
    for (term, node) in region.nodes() {
        let operands: Vec<[Term; 2]> = node.floats().iter().map(|operand| spelled[operand]).collect();
        let mut inverse = None;
        let value = match (node.operation, &operands[..]) {
            (Operation::Negate, [[a, _]]) => f.negate(a),
            (Operation::Abs, [[a, _]]) => f.abs(a),
            (Operation::Add, &[[a, _], [b, _]]) => apply(FloatOp::Add, a, b),
            (Operation::Sub, &[[a, _], [b, _]]) => apply(FloatOp::Add, a, f.negate(&b)),
            (Operation::Mul, &[[a, _], [b, _]]) => apply(FloatOp::Mul, a, b),
            (Operation::Div, &[[a, over_a], [b, over_b]]) if flags.contains(Flags::ARCP) => {
                inverse = Some(apply(FloatOp::Mul, b, over_a));
                apply(FloatOp::Mul, a, over_b)
            }
            (Operation::Div, &[[a, _], [b, _]]) => apply(FloatOp::Div, a, b),
            (_, &[[a, _], [b, _], [c, _]]) if flags.contains(Flags::CONTRACT) => {
                apply(FloatOp::Add, apply(FloatOp::Mul, a, b), c)
            }
            _ => return None,
        };
        spelled.insert(term, [value, inverse.unwrap_or_else(|| apply(FloatOp::Div, one, value))]);
    }
    Some(spelled[&region.root][0])
}

/// The readings of the regions, if they are equal wherever both are defined. The target's constants
/// may have been through so many `roundings`.
pub(super) fn identity(source: &Region, target: &Region, roundings: usize) -> Option<[Reading; 2]> {
    let [before, after] = [read(source, 0)?, read(target, roundings)?];
    let difference = after.value.clone().negated().plus(&before.value).cleared()?;
    before.conditions.known_signs().simplify(difference).may_be_zero().then_some([before, after])
}

fn by_algebra(source: &Region, target: &Region) -> Ruling {
    let folds = source.constants().saturating_sub(target.constants()).max(1);
    let Some([before, after]) = identity(source, target, folds) else {
        return identity(source, target, source.constants().saturating_sub(1))
            .map_or(Ruling::Unrelated, |_| Ruling::Doubtful);
    };
    let all_have = |flag, concerned: fn(&Node) -> bool| {
        source.arithmetic().filter(|node| concerned(node)).all(|node| node.flags.contains(flag))
    };
    let mut flags = Flags::empty();
    flags.set(Flags::AFN, source.arithmetic().chain(target.arithmetic()).any(Node::is_function));
    flags.set(Flags::REASSOC, source.arithmetic().count() > 1 || !flags.contains(Flags::AFN));
    flags.set(Flags::NSZ, !zero::keeps_sign(source, target));
    flags.set(Flags::ARCP, takes_reciprocals(source, target, [&before, &after]));
    let fused = |region: &Region| region.arithmetic().filter(|node| node.is_fused()).count();
    flags.set(Flags::CONTRACT, fused(target) > fused(source));
    let has_functions = source.arithmetic().any(Node::is_function);
    if flags.contains(Flags::ARCP) && !all_have(Flags::ARCP, |node| node.operation == Operation::Div) {
        return Ruling::Forbidden;
    }
    let is_allowed = inherited_flags(source).contains(flags & (Flags::NSZ | Flags::CONTRACT))
        && all_have(flags & Flags::AFN, if has_functions { Node::is_function } else { |_| true })
        && before.conditions.imply(&after.conditions);
    if is_allowed { Ruling::Allowed(flags) } else { Ruling::Doubtful }
}

/// Whether the target does more with the source's divisions than move or cancel them.
fn takes_reciprocals(source: &Region, target: &Region, [before, after]: [&Reading; 2]) -> bool {
    let (graph, format) = (source.graph, source.format);
    let divisions = |region: &Region| -> Vec<[Term; 2]> {
        let divisions = region.arithmetic().filter(|node| node.operation == Operation::Div);
        divisions.map(|node| [0, 1].map(|index| graph.key(format, node.operands[index]))).collect()
    };
    let (old, new) = (divisions(source), divisions(target));
    let one = graph.terms.constant(&format.one());
    let inverts = |divisions: &[[Term; 2]]| divisions.iter().any(|[top, _]| *top == one);
    let is_constant = |term: &Term| graph.terms.known(term).is_some();
    let shape = |divisor: &super::real::Real| divisor.factored().map(|(monomial, _)| monomial.sizes);
    let known: Vec<_> = before.conditions.divisors.iter().map(shape).collect();
    let is_new =
        |divisor| shape(divisor).is_some_and(|sizes| !sizes.is_empty() && !known.contains(&Some(sizes)));
    let inverts_constant = source.constants() == 1
        && target.constants() > 0
        && new.is_empty()
        && old.iter().any(|[_, by]| is_constant(by));
    !old.is_empty()
        && (inverts(&new) && !inverts(&old)
            || inverts_constant
            || after.conditions.divisors.iter().any(is_new))
}

/// For regions that take in operations without `reassoc`.
fn without_flags(source: &Region, target: &Region) -> Ruling {
    let lacks_flag = source.arithmetic().any(|node| !node.flags.contains(Flags::REASSOC));
    match identity(source, target, source.constants()) {
        Some(_) if source.arithmetic().any(Node::is_function) => Ruling::Doubtful,
        Some(_) if lacks_flag => Ruling::Forbidden,
        _ => Ruling::Unrelated,
    }
}
