//! If-then-else.

use bezoar_num::{Domain, Relation};

use crate::term::{Op, Term, Terms};

impl Terms {
    pub(crate) fn choose(&self, condition: Term, then: Term, otherwise: Term) -> Term {
        debug_assert_eq!(self.width_of(then), self.width_of(otherwise));
        if let Some(holds) = self.known_truth(condition) {
            return if holds { then } else { otherwise };
        }
        if let (condition, true) = self.strip_not(condition) {
            return self.choose(condition, otherwise, then);
        }
        let (then, otherwise) =
            (self.assuming(condition, true, then), self.assuming(condition, false, otherwise));
        if then == otherwise {
            return then;
        }
        self.choose_boolean(condition, then, otherwise)
            .or_else(|| self.choose_between_equals(condition, then, otherwise))
            .or_else(|| self.choose_as_extension(condition, then, otherwise))
            .or_else(|| self.choose_under_negation(condition, then, otherwise))
            .or_else(|| self.choose_shared_arm(condition, then, otherwise))
            .or_else(|| self.choose_extremum(condition, then, otherwise))
            .unwrap_or_else(|| self.intern(Op::Ite, self.width_of(then), &[condition, then, otherwise]))
    }

    /// An arm that tests the same condition again knows the outcome.
    fn assuming(&self, condition: Term, holds: bool, arm: Term) -> Term {
        match (self.strip_not(arm), self.as_ite(arm)) {
            ((inner, negated), _) if inner == condition => self.truth(holds != negated),
            (_, Some([inner, then, otherwise])) if inner == condition => {
                if holds {
                    then
                } else {
                    otherwise
                }
            }
            _ => arm,
        }
    }

    fn choose_boolean(&self, condition: Term, then: Term, otherwise: Term) -> Option<Term> {
        Some(match (then, otherwise) {
            (Term::TRUE, _) => self.or(condition, otherwise),
            (Term::FALSE, _) => self.and(self.not(condition), otherwise),
            (_, Term::TRUE) => self.implies(condition, then),
            (_, Term::FALSE) => self.and(condition, then),
            _ if self.width_of(then) == 1 && self.strip_not(then).0 == self.strip_not(otherwise).0 => {
                self.xor(condition, otherwise)
            }
            _ => return None,
        })
    }

    /// `a == b ? a : b` is `b`.
    fn choose_between_equals(&self, condition: Term, then: Term, otherwise: Term) -> Option<Term> {
        (self.op(condition) == Op::Relation(Relation::Eq)).then_some(())?;
        let sides = self.children(condition);
        (sides.contains(&then) && sides.contains(&otherwise)).then_some(otherwise)
    }

    /// A choice between zero and one, or zero and all ones, extends the condition.
    fn choose_as_extension(&self, condition: Term, then: Term, otherwise: Term) -> Option<Term> {
        let (a, b) = (self.value(then)?, self.value(otherwise)?);
        let (negate, set) = if a.is_zero() { (true, b) } else { b.is_zero().then_some((false, a))? };
        if set.is_ones() {
            Some(self.sign_extend(self.complement_if(negate, condition), set.width()))
        } else {
            (set.significant_bits() == 1)
                .then(|| self.zext(&self.complement_if(negate, condition), set.width()))
        }
    }

    /// A negation of both arms moves outside.
    fn choose_under_negation(&self, condition: Term, then: Term, otherwise: Term) -> Option<Term> {
        let ((a, true), (b, true)) = (self.strip_not(then), self.strip_not(otherwise)) else { return None };
        self.recursively(|| self.complement(self.choose(condition, a, b)))
    }

    /// Nested choices with an arm in common are one choice.
    fn choose_shared_arm(&self, condition: Term, then: Term, otherwise: Term) -> Option<Term> {
        let merge = |outer_holds: bool, nested: Term, shared: Term| {
            let [inner, a, b] = self.as_ite(nested)?;
            (a == shared || b == shared).then_some(())?;
            self.recursively(|| {
                let differs = self
                    .and(self.complement_if(!outer_holds, condition), self.complement_if(a == shared, inner));
                self.choose(differs, if a == shared { b } else { a }, shared)
            })
        };
        merge(true, then, otherwise).or_else(|| merge(false, otherwise, then))
    }

    /// A minimum or maximum has one form, whichever way its comparison faces.
    fn choose_extremum(&self, condition: Term, then: Term, otherwise: Term) -> Option<Term> {
        let op @ Op::Relation(Relation::Ult | Relation::Slt) = self.op(condition) else { return None };
        let (a, b) = (self.child(condition, 0), self.child(condition, 1));
        (a > b && !self.is_constant(b) && [then.max(otherwise), then.min(otherwise)] == [a, b])
            .then(|| self.intern(Op::Ite, self.width_of(a), &[self.intern(op, 1, &[b, a]), otherwise, then]))
    }

    /// Applies `operation` to the arms of a choice between constants.
    pub(super) fn map_constant_arms(&self, a: Term, operation: impl Fn(Term) -> Term) -> Option<Term> {
        let [condition, then, otherwise] = self.as_ite(a)?;
        (self.is_constant(then) && self.is_constant(otherwise)).then_some(())?;
        self.recursively(|| self.choose(condition, operation(then), operation(otherwise)))
    }
}
