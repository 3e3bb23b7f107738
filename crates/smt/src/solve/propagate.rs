//! Simplifying the conjuncts of a goal by each other.

use std::time::Instant;

use bezoar_num::Relation;
use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;

use super::rebase::rebase;
use crate::term::{Args, Cone, Op};
use crate::{GaveUp, Model, Substitution, Term, Terms};

const MAX_ROUNDS: usize = 10;

/// Variables that were replaced, each with its value, in the order of replacement.
#[derive(Default)]
pub(super) struct Definitions(Vec<Vec<(Term, Term)>>);

impl Definitions {
    /// Gives the replaced variables their values.
    pub(super) fn restore(&self, terms: &Terms, mut model: Model) -> Model {
        for round in self.0.iter().rev() {
            model.extend(terms, &round.iter().map(|&(_, value)| value).collect::<Vec<_>>(), |_| None);
            let values: Vec<_> =
                round.iter().map(|&(variable, value)| (variable, model.eval(terms, value))).collect();
            values.into_iter().for_each(|(variable, value)| model.set(variable, value));
        }
        model
    }

    /// The reverse: gives the variables made since there were `old_terms` values that suit the model.
    pub(super) fn carry_over(&self, terms: &Terms, old_terms: usize, model: &mut Model) {
        let mut done = FxHashSet::default();
        for &(variable, value) in self.0.iter().flatten() {
            for part in terms.children(value) {
                if part.index() >= old_terms
                    && terms.is_variable(part)
                    && done.insert(part)
                    && let Some(guess) = terms.invert(value, part, variable)
                {
                    model.set(part, model.eval(terms, guess));
                }
            }
        }
    }
}

/// The operands of nested `And`s, sorted, or `None` if one is false.
pub(super) fn flatten(terms: &Terms, conjuncts: &[Term]) -> Option<Vec<Term>> {
    let (mut flat, mut stack, mut opened) = (Vec::new(), conjuncts.to_vec(), FxHashSet::default());
    while let Some(conjunct) = stack.pop() {
        match conjunct {
            Term::FALSE => return None,
            Term::TRUE => {}
            _ if terms.op(conjunct) != Op::And => flat.push(conjunct),
            _ if opened.insert(conjunct) => stack.extend(terms.children(conjunct)),
            _ => {}
        }
    }
    flat.sort_unstable();
    flat.dedup();
    Some(flat)
}

/// A goal that is as satisfiable as the conjuncts, or `None` if they contradict each other.
pub(super) fn propagate(
    terms: &Terms,
    conjuncts: &[Term],
    deadline: Instant,
) -> Result<Option<(Cone, Definitions)>, GaveUp> {
    let (mut conjuncts, mut definitions) = (flatten(terms, conjuncts), Definitions::default());
    for round in 0.. {
        let Some(old) = conjuncts else { break };
        let cone = Cone::new(terms, &old);
        if round == MAX_ROUNDS {
            return Ok(Some((cone, definitions)));
        }
        let mut new = apply_facts(terms, &cone, deadline)?;
        if new == cone.root_terms() {
            let mut solved = solve_for_variables(terms, &cone);
            if solved.is_empty() {
                solved.extend(rebase(terms, &cone));
            }
            if solved.is_empty() {
                return Ok(Some((cone, definitions)));
            }
            let mut substitution = Substitution::default();
            solved.iter().for_each(|&(variable, value)| substitution.insert(variable, value));
            new.iter_mut().for_each(|conjunct| *conjunct = substitution.apply(terms, *conjunct));
            definitions.0.push(solved);
        }
        conjuncts = flatten(terms, &new);
    }
    Ok(None)
}

/// A root says that the term at the first position equals a constant, or the older term at the second.
fn equation(cone: &Cone, root: usize) -> (usize, Result<usize, Term>) {
    match (cone.entries[root].op, cone.args(root)) {
        (Op::Not, &[atom]) => (atom, Err(Term::FALSE)),
        (Op::Relation(Relation::Eq), &[a, b]) if cone.entries[b].op == Op::Constant => {
            (a, Err(cone.entries[b].term))
        }
        (Op::Relation(Relation::Eq), &[a, b]) => (b, Ok(a)),
        _ => (root, Err(Term::TRUE)),
    }
}

/// Rewrites each conjunct with what the others say of its subterms.
fn apply_facts(terms: &Terms, cone: &Cone, deadline: Instant) -> Result<Vec<Term>, GaveUp> {
    let mut facts = vec![None; cone.len()];
    let mut is_source = vec![false; cone.len()];
    for &root in &cone.roots {
        let (subject, value) = equation(cone, root);
        is_source[root] = facts[subject].is_none();
        facts[subject].get_or_insert(value);
    }
    // What a term becomes from its children alone, and what its parents see.
    let (mut rebuilt, mut seen) = (Vec::with_capacity(cone.len()), Vec::<Term>::with_capacity(cone.len()));
    for position in 0..cone.len() {
        let restates_a_fact = is_source[position] && equation(cone, position).0 != position;
        let term = if restates_a_fact { Term::TRUE } else { cone.rebuild(terms, position, &seen) };
        rebuilt.push(term);
        seen.push(
            facts[position].map_or(term, |fact| fact.map_or_else(|constant| constant, |older| seen[older])),
        );
        if position % 2048 == 2047 {
            GaveUp::check(deadline)?;
        }
    }
    let restate = |&root: &usize| match equation(cone, root) {
        _ if !is_source[root] => rebuilt[root],
        (subject, value)
            if rebuilt[subject] == cone.entries[subject].term
                && value.ok().is_none_or(|older| seen[older] == cone.entries[older].term) =>
        {
            cone.entries[root].term
        }
        (subject, _) => terms.equal(rebuilt[subject], seen[subject]),
    };
    Ok(cone.roots.iter().map(restate).collect())
}

/// Values that the conjuncts force on variables. No value contains one of these variables.
fn solve_for_variables(terms: &Terms, cone: &Cone) -> Vec<(Term, Term)> {
    let (mut solved, mut defined, mut used) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    for &root in &cone.roots {
        let (subject, value) = equation(cone, root);
        let (a, b) = (
            cone.entries[subject].term,
            value.map_or_else(|constant| constant, |older| cone.entries[older].term),
        );
        let Some((variable, value)) = isolate(terms, a, b).or_else(|| isolate(terms, b, a)) else { continue };
        if defined.contains(&variable) || used.contains(&variable) {
            continue;
        }
        let below = terms.reachable_until(&[value], |term| used.contains(&term));
        if below.iter().all(|term| *term != variable && !defined.contains(term)) {
            used.extend(below);
            defined.insert(variable);
            solved.push((variable, value));
        }
    }
    solved
}

/// Solves `side == value` for a variable, of which `side` is the whole or a constant slice.
fn isolate(terms: &Terms, side: Term, value: Term) -> Option<(Term, Term)> {
    let (variable, low) = terms.as_slice(side);
    (terms.is_variable(variable) && (variable == side || terms.is_constant(value))).then(|| {
        let (width, end) = (terms.width_of(variable), low + terms.width_of(side));
        let fresh = |low, width| {
            (width > 0).then(|| {
                let part = terms.variable(width);
                terms.preferred(variable).inspect(|value| terms.prefer(part, value.extract(low, width)));
                part
            })
        };
        let parts: Args =
            [fresh(0, low), Some(value), fresh(end, width - end)].into_iter().flatten().collect();
        (variable, terms.join(&parts))
    })
}
