//! Nondeterminism as variables.
//!
//! A value that depends on undef is a term over *samples*: variables that each stand for a member of
//! a *leaf* set. The samples of a leaf are numbered from 0 within each term, and operands are shifted
//! apart when they meet. So code that uses each value once needs no renaming, and equal code in source
//! and target gives equal terms. A *settled* variable is a member picked once for the whole run.

use std::rc::Rc;

use bezoar_ir::EntityRef;
use bezoar_num::Domain;
use bezoar_sem::{Choice, Lane, Value};
use bezoar_smt::{Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::{Both, Side};

/// A lane with more repeated samples than this is not copied, but made an opaque leaf.
const MAX_REPEATS: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Leaf(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Set {
    /// Every value. Those of different lanes are different leaves.
    Any { width: u32, lane: u32 },
    /// `base`, with any value in the bits of `mask`.
    Cube { base: Term, mask: Term },
    /// The values of `of`, of which only `base` is known, and that there is no other unless it `varies`.
    /// A target gets too many, and a source only those that the target took, so proofs hold.
    Opaque { of: Term, base: Term, varies: Term },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pick {
    pub leaf: Leaf,
    /// The number of a sample, or `None` for a settled variable.
    pub sample: Option<u32>,
}

/// What a settled variable is for. Source and target share those that are for the same thing.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    Member { sample: Term, of: Term },
    Rule { choice: Choice, width: u32, given: SmallVec<[Term; 2]> },
}

/// For each leaf in order, one more than its highest sample.
type Counts = Rc<[(Leaf, u32)]>;

pub(crate) struct Choices<'t> {
    d: &'t Terms,
    leaves: Vec<(Set, Vec<Term>)>,
    by_set: FxHashMap<Set, Leaf>,
    picks: FxHashMap<Term, Pick>,
    by_purpose: FxHashMap<Purpose, (Vec<Term>, Both<usize>)>,
    /// The settled variables of each side, oldest first.
    pub settled: Both<Vec<(Term, Purpose)>>,
    /// For each term so far, an index into `distinct`, where 0 is no samples.
    counts: Vec<u32>,
    distinct: Vec<Counts>,
    unions: FxHashMap<(u32, u32), u32>,
    canonical: FxHashMap<Term, Term>,
}

impl<'t> Choices<'t> {
    pub(crate) fn new(d: &'t Terms) -> Self {
        Self {
            d,
            leaves: Vec::new(),
            by_set: FxHashMap::default(),
            picks: FxHashMap::default(),
            by_purpose: FxHashMap::default(),
            settled: Both::default(),
            counts: Vec::new(),
            distinct: vec![Rc::new([])],
            unions: FxHashMap::default(),
            canonical: FxHashMap::default(),
        }
    }

    pub(crate) fn set(&self, leaf: Leaf) -> Set {
        self.leaves[leaf.0 as usize].0
    }

    pub(crate) fn pick(&self, variable: Term) -> Option<Pick> {
        self.picks.get(&variable).copied()
    }

    /// Whether the source has an unknown that stands for poison.
    pub(crate) fn has_unknowns(&self) -> bool {
        self.settled
            .source
            .iter()
            .any(|(_, purpose)| matches!(purpose, Purpose::Rule { choice: Choice::Unknown, .. }))
    }

    /// Every sample and settled variable.
    pub(crate) fn picks(&self) -> Vec<(Term, Pick)> {
        let mut picks: Vec<_> = self.picks.iter().map(|(&variable, &pick)| (variable, pick)).collect();
        picks.sort_unstable_by_key(|&(variable, _)| variable);
        picks
    }

    fn leaf(&mut self, set: Set) -> Leaf {
        *self.by_set.entry(set).or_insert_with(|| {
            self.leaves.push((set, Vec::new()));
            Leaf(self.leaves.len() as u32 - 1)
        })
    }

    /// A term for the set.
    pub(crate) fn any_of(&mut self, set: Set) -> Term {
        match set {
            Set::Cube { base, mask } if self.d.known(&mask).is_some_and(|mask| mask.is_zero()) => base,
            _ => {
                let leaf = self.leaf(set);
                self.sample(leaf, 0)
            }
        }
    }

    pub(crate) fn sample(&mut self, leaf: Leaf, index: u32) -> Term {
        while self.leaves[leaf.0 as usize].1.len() <= index as usize {
            let sample = self.leaves[leaf.0 as usize].1.len() as u32;
            let variable = self.variable(Pick { leaf, sample: Some(sample) });
            self.leaves[leaf.0 as usize].1.push(variable);
        }
        self.leaves[leaf.0 as usize].1[index as usize]
    }

    pub(crate) fn existing_sample(&self, leaf: Leaf, index: usize) -> Option<Term> {
        self.leaves[leaf.0 as usize].1.get(index).copied()
    }

    /// A new variable for a member.
    pub(crate) fn variable(&mut self, pick: Pick) -> Term {
        let variable = self.d.variable(self.d.width(&self.base(pick.leaf)));
        self.picks.insert(variable, pick);
        variable
    }

    /// The member that stands for the set where it must have only one.
    pub(crate) fn base(&self, leaf: Leaf) -> Term {
        match self.set(leaf) {
            Set::Any { width, .. } => self.d.int(width, 0),
            Set::Cube { base, .. } | Set::Opaque { base, .. } => base,
        }
    }

    pub(crate) fn varies(&self, leaf: Leaf) -> Term {
        self.set(leaf).varies(self.d)
    }

    /// A condition without which none of `terms` has several members.
    pub(crate) fn may_vary(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        let leaves: Vec<_> = terms.into_iter().flat_map(|term| self.counts(term).to_vec()).collect();
        self.d.any(leaves.iter().map(|&(leaf, _)| self.varies(leaf)))
    }

    /// The number of samples of each leaf that `term` has room for.
    pub(crate) fn counts(&mut self, term: Term) -> Counts {
        let id = self.count_id(term);
        self.distinct[id as usize].clone()
    }

    pub(crate) fn is_fixed(&mut self, term: Term) -> bool {
        self.count_id(term) == 0
    }

    fn count_id(&mut self, term: Term) -> u32 {
        if self.leaves.is_empty() {
            return 0;
        }
        for next in (self.counts.len()..=term.index()).map(Term::new) {
            let children = self.d.children(next);
            let id = match children.is_empty().then(|| self.pick(next)).flatten() {
                Some(Pick { leaf, sample: Some(index) }) => self.intern(Rc::new([(leaf, index + 1)])),
                _ => children.iter().fold(0, |all, child| self.union(all, self.counts[child.index()])),
            };
            self.counts.push(id);
        }
        self.counts[term.index()]
    }

    fn intern(&mut self, counts: Counts) -> u32 {
        self.distinct.push(counts);
        self.distinct.len() as u32 - 1
    }

    fn union(&mut self, a: u32, b: u32) -> u32 {
        let (a, b) = (a.min(b), a.max(b));
        if a == 0 || a == b {
            return b;
        }
        if let Some(&known) = self.unions.get(&(a, b)) {
            return known;
        }
        let mut all = [&self.distinct[a as usize][..], &self.distinct[b as usize][..]].concat();
        all.sort_by_key(|&(leaf, count)| (leaf, std::cmp::Reverse(count)));
        all.dedup_by_key(|&mut (leaf, _)| leaf);
        let id = [a, b]
            .into_iter()
            .find(|&id| *self.distinct[id as usize] == *all)
            .unwrap_or_else(|| self.intern(all.into()));
        self.unions.insert((a, b), id);
        id
    }

    fn count_id_of(&mut self, lanes: &[Lane<Terms>]) -> u32 {
        let d = self.d;
        lanes.iter().flat_map(|lane| lane.parts(d)).fold(0, |all, part| {
            let id = self.count_id(part);
            self.union(all, id)
        })
    }

    /// The samples in `roots`, oldest first.
    pub(crate) fn samples(&mut self, roots: impl IntoIterator<Item = Term>) -> Vec<Term> {
        self.varying(roots).into_iter().filter(|&term| self.d.is_variable(term)).collect()
    }

    /// The terms in `roots` that have samples, oldest first.
    pub(crate) fn varying(&mut self, roots: impl IntoIterator<Item = Term>) -> Vec<Term> {
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        let mut pending: Vec<_> = roots.into_iter().collect();
        while let Some(term) = pending.pop() {
            if !self.is_fixed(term) && seen.insert(term) {
                found.push(term);
                pending.extend(self.d.children(term));
            }
        }
        found.sort_unstable();
        found
    }

    /// `term` with each sample replaced. `done` holds what is known of this replacement.
    pub(crate) fn replace(
        &mut self,
        term: Term,
        done: &mut FxHashMap<Term, Term>,
        replacement: &mut impl FnMut(&mut Self, Term, Leaf, u32) -> Term,
    ) -> Term {
        if self.is_fixed(term) {
            return term;
        }
        if let Some(&result) = done.get(&term) {
            return result;
        }
        let old = self.d.children(term);
        let result = match old.is_empty().then(|| self.pick(term)).flatten() {
            Some(Pick { leaf, sample: Some(index) }) => replacement(self, term, leaf, index),
            _ => {
                let new: SmallVec<[_; 4]> =
                    old.iter().map(|&child| self.replace(child, done, replacement)).collect();
                if new == old { term } else { self.d.with_children(term, &new) }
            }
        };
        done.insert(term, result);
        result
    }

    fn replace_lanes(
        &mut self,
        lanes: &mut [Lane<Terms>],
        mut replacement: impl FnMut(&mut Self, Term, Leaf, u32) -> Term,
    ) {
        let (d, done) = (self.d, &mut FxHashMap::default());
        for lane in lanes {
            *lane = lane.map(d, d, |&part| self.replace(part, done, &mut replacement));
        }
    }

    /// A member of `term`. Each sample becomes the first of its `candidates` that is of its leaf, or else
    /// the leaf's first sample.
    pub(crate) fn resample(&mut self, term: Term, candidates: impl Fn(Term) -> Vec<Term> + Copy) -> Term {
        self.replace(term, &mut FxHashMap::default(), &mut |choices, sample, leaf, _| {
            let kin = candidates(sample)
                .into_iter()
                .find(|&other| choices.pick(other).is_some_and(|pick| pick.leaf == leaf));
            kin.unwrap_or_else(|| choices.sample(leaf, 0))
        })
    }

    /// The member of `term` that has the base of every leaf.
    pub(crate) fn canonical(&mut self, term: Term) -> Term {
        let mut done = std::mem::take(&mut self.canonical);
        let result = self.replace(term, &mut done, &mut |choices, _, leaf, _| choices.base(leaf));
        self.canonical = done;
        result
    }

    /// See [`bezoar_sem::Machine::pin`].
    pub(crate) fn pin(&mut self, term: Term) -> (Term, Term) {
        let d = self.d;
        if self.is_fixed(term) {
            return (term, d.truth(false));
        }
        let member = self.canonical(term);
        let differs = d.ne(&term, &member);
        // Where that only compares whole samples with their bases, no sample is needed to tell.
        let leaves = self.counts(term);
        let exact =
            |&(leaf, count): &(Leaf, u32)| count == 1 && !matches!(self.set(leaf), Set::Opaque { .. });
        if leaves.len() <= 16 && leaves.iter().all(exact) {
            let joined =
                |parts: &mut dyn Iterator<Item = Term>| parts.reduce(|low, high| d.concat(&high, &low));
            let samples = joined(&mut leaves.iter().map(|&(leaf, _)| self.leaves[leaf.0 as usize].1[0]));
            let bases = joined(&mut leaves.iter().map(|&(leaf, _)| self.base(leaf)));
            if samples.zip(bases).is_some_and(|(samples, bases)| d.ne(&samples, &bases) == differs) {
                return (member, d.any(leaves.iter().map(|&(leaf, _)| self.varies(leaf))));
            }
        }
        (member, differs)
    }

    /// See [`bezoar_sem::Machine::separate`].
    pub(crate) fn separate(&mut self, uses: &mut [Value<Terms>]) {
        let (mut taken, last) = (0, uses.len().saturating_sub(1));
        for (index, value) in uses.iter_mut().enumerate().filter(|_| last > 0) {
            let own = self.count_id_of(value);
            let earlier = self.distinct[taken as usize].clone();
            let used =
                |leaf| earlier.binary_search_by_key(&leaf, |&(leaf, _)| leaf).map_or(0, |at| earlier[at].1);
            if taken != 0 && self.distinct[own as usize].iter().any(|&(leaf, _)| used(leaf) > 0) {
                value.iter_mut().for_each(|lane| self.summarize_if_large(lane));
                self.replace_lanes(value, |choices, _, leaf, index| choices.sample(leaf, index + used(leaf)));
            }
            if index < last {
                let own = self.count_id_of(value);
                taken = self.union(taken, own);
            }
        }
    }

    fn summarize_if_large(&mut self, lane: &mut Lane<Terms>) {
        let d = self.d;
        let id = self.count_id_of(std::slice::from_ref(lane));
        let leaves = self.distinct[id as usize].clone();
        if leaves.iter().map(|(_, count)| count - 1).sum::<u32>() <= MAX_REPEATS {
            return;
        }
        let varying = lane.parts(d).filter(|&part| !self.is_fixed(part));
        let Some(of) = varying.reduce(|low, high| d.concat(&high, &low)) else { return };
        let (base, varies) = (self.canonical(of), d.any(leaves.iter().map(|&(leaf, _)| self.varies(leaf))));
        let (sample, mut low) = (self.any_of(Set::Opaque { of, base, varies }), 0);
        *lane = lane.map(d, d, |&part| {
            if self.is_fixed(part) {
                return part;
            }
            low += d.width(&part);
            d.extract(&sample, low - d.width(&part), d.width(&part))
        });
    }

    /// The next settled variable of `side` for `purpose`.
    fn settled_variable(&mut self, side: Side, leaf: Leaf, purpose: Purpose) -> Term {
        let (mut variables, mut used) = self.by_purpose.remove(&purpose).unwrap_or_default();
        if used[side] == variables.len() {
            variables.push(self.variable(Pick { leaf, sample: None }));
        }
        let variable = variables[used[side]];
        used[side] += 1;
        self.by_purpose.insert(purpose.clone(), (variables, used));
        self.settled[side].push((variable, purpose));
        variable
    }

    /// Converts the operands by which choices are told apart.
    pub(crate) fn map_purposes(&mut self, mut convert: impl FnMut(Term) -> Term) {
        for (_, purpose) in self.settled.source.iter_mut().chain(&mut self.settled.target) {
            if let Purpose::Rule { given, .. } = purpose {
                given.iter_mut().for_each(|operand| *operand = convert(*operand));
            }
        }
    }

    /// See [`bezoar_sem::Machine::settle`].
    pub(crate) fn settle(&mut self, side: Side, value: &Value<Terms>) -> Value<Terms> {
        let mut settled = value.clone();
        let Some(of) = value.first().map(|lane| lane.bits) else { return settled };
        self.replace_lanes(&mut settled, |choices, sample, leaf, _| {
            choices.settled_variable(side, leaf, Purpose::Member { sample, of })
        });
        settled
    }

    /// See [`bezoar_sem::Machine::choose`].
    pub(crate) fn choose(&mut self, side: Side, choice: Choice, width: u32, given: &[&Term]) -> Term {
        let d = self.d;
        let leaves: Vec<_> = given.iter().flat_map(|&&operand| self.counts(operand).to_vec()).collect();
        let given = given.iter().map(|&&operand| self.canonical(operand)).collect();
        let any = self.leaf(Set::Any { width, lane: 0 });
        let base = self.settled_variable(side, any, Purpose::Rule { choice, width, given });
        let varies = d.any(leaves.iter().map(|&(leaf, _)| self.varies(leaf)));
        self.any_of(Set::Cube { base, mask: d.sext(&varies, width) })
    }
}

impl Set {
    /// Whether it has several members, or for an opaque set may have.
    pub(crate) fn varies(self, d: &Terms) -> Term {
        match self {
            Self::Any { .. } => d.truth(true),
            Self::Cube { mask, .. } => d.not(d.is_zero(&mask)),
            Self::Opaque { varies, .. } => varies,
        }
    }

    /// Whether `value` is a member, or for an opaque set may be.
    pub(crate) fn contains(self, d: &Terms, value: Term) -> Term {
        match self {
            Self::Any { .. } => d.truth(true),
            Self::Cube { base, mask } => {
                let fixed = d.bit_not(&mask);
                d.eq(&d.bit_and(&value, &fixed), &d.bit_and(&base, &fixed))
            }
            Self::Opaque { base, varies, .. } => d.or(varies, d.eq(&value, &base)),
        }
    }

    /// A sure member, which is `wanted` if that is sure to be one.
    pub(crate) fn nearest(self, d: &Terms, wanted: Term) -> Term {
        match self {
            Self::Any { .. } => wanted,
            Self::Cube { base, .. } if wanted == base => base,
            Self::Cube { base, mask } => match d.bit(&mask, 0) {
                all if d.sext(&all, d.width(&mask)) == mask => d.ite(all, &wanted, &base),
                _ => d.bit_or(&d.bit_and(&base, &d.bit_not(&mask)), &d.bit_and(&wanted, &mask)),
            },
            Self::Opaque { base, .. } => base,
        }
    }

    pub(crate) fn map(self, mut convert: impl FnMut(Term) -> Term) -> Self {
        match self {
            Self::Any { .. } => self,
            Self::Cube { base, mask } => Self::Cube { base: convert(base), mask: convert(mask) },
            Self::Opaque { of, base, varies } => {
                Self::Opaque { of: convert(of), base: convert(base), varies: convert(varies) }
            }
        }
    }
}
