//! Replacing terms by others.

use rustc_hash::FxHashMap;

use super::{Args, Term, Terms};

/// A simultaneous replacement of terms.
#[derive(Clone, Default)]
pub struct Substitution {
    given: FxHashMap<Term, Term>,
    derived: FxHashMap<Term, Term>,
    /// No older term can contain a replaced one.
    oldest: Option<Term>,
}

impl Terms {
    /// The operation of `term` on other operands, in normal form.
    pub fn with_children(&self, term: Term, children: &[Term]) -> Term {
        self.build(self.op(term), self.width_of(term), children)
    }
}

impl Substitution {
    pub fn insert(&mut self, from: Term, to: Term) {
        self.given.insert(from, to);
        self.oldest = Some(self.oldest.map_or(from, |oldest| oldest.min(from)));
        if !self.derived.is_empty() {
            self.derived = FxHashMap::default();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.given.is_empty()
    }

    /// The term with the replacements made, in normal form.
    pub fn apply(&mut self, terms: &Terms, root: Term) -> Term {
        if let Some(result) = self.lookup(root) {
            return result;
        }
        let mut result = root;
        for term in terms.reachable_until(&[root], |term| self.lookup(term).is_some()) {
            let old = terms.children(term);
            let new: Args = old.iter().map(|&child| self.lookup(child).unwrap_or(child)).collect();
            result = if new == old { term } else { terms.build(terms.op(term), terms.width_of(term), &new) };
            self.derived.insert(term, result);
        }
        result
    }

    fn lookup(&self, term: Term) -> Option<Term> {
        if self.oldest.is_none_or(|oldest| term < oldest) {
            return Some(term);
        }
        self.derived.get(&term).or_else(|| self.given.get(&term)).copied()
    }
}
