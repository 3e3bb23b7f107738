//! True conditions that enter a query only as far as it needs them. Most concern the bounds of other
//! objects, and would only make it hard.

use std::time::Instant;

use bezoar_num::Domain;
use bezoar_smt::{Model, Term, Terms};
use rustc_hash::FxHashMap;

use crate::choices::Set;

/// The most assumptions that enter a query before a model asks for them.
const FEW: usize = 24;
/// An assumption that brings no more atoms than this to a query is cheap to add.
pub(crate) const NEAR: usize = 2;

struct Assumption {
    condition: Term,
    active: bool,
    /// The variable that it says is a member of a set.
    member: Option<Term>,
    /// Its variables and applications, once they have been needed.
    atoms: Option<Vec<Term>>,
}

pub(crate) struct Assumptions {
    all: Vec<Assumption>,
    index: FxHashMap<Term, usize>,
    /// When to stop looking at how near each is.
    deadline: Instant,
}

/// The variables and applications in `roots`, oldest first.
pub(crate) fn atoms(d: &Terms, roots: &[Term]) -> Vec<Term> {
    let mut atoms = d.reachable(roots);
    atoms.retain(|&term| d.is_variable(term) || d.as_application(term).is_some());
    atoms
}

impl Assumptions {
    pub(crate) fn new(deadline: Instant) -> Self {
        Self { all: Vec::new(), index: FxHashMap::default(), deadline }
    }
    /// Adds an assumption, and says whether that makes it newly `active`.
    pub(crate) fn add(&mut self, d: &Terms, condition: Term, active: bool) -> bool {
        if d.known_truth(condition) == Some(true) {
            return false;
        }
        let index = *self.index.entry(condition).or_insert_with(|| {
            self.all.push(Assumption { condition, active: false, member: None, atoms: None });
            self.all.len() - 1
        });
        active && !std::mem::replace(&mut self.all[index].active, true)
    }

    /// Adds that `variable` is in its set, which comes in with all others of its kind once a model breaks one.
    pub(crate) fn add_member(&mut self, d: &Terms, variable: Term, set: Set) {
        let condition = set.contains(d, variable);
        self.add(d, condition, false);
        self.index.get(&condition).into_iter().for_each(|&index| self.all[index].member = Some(variable));
    }

    pub(crate) fn active(&self) -> impl Iterator<Item = Term> {
        self.all.iter().filter(|it| it.active).map(|it| it.condition)
    }

    pub(crate) fn set_all(&mut self, active: bool) {
        self.all.iter_mut().for_each(|it| it.active = active);
    }

    /// The inactive assumptions that pass `test`, each with the number of atoms that it would bring to
    /// the query, fewest first.
    fn ranked(&mut self, d: &Terms, goal: &[Term], test: impl Fn(Term) -> bool) -> Vec<(usize, usize)> {
        let present = atoms(d, &goal.iter().copied().chain(self.active()).collect::<Vec<_>>());
        let candidates = self.all.iter_mut().enumerate().filter(|(_, it)| !it.active && test(it.condition));
        let rank = |(index, it): (usize, &mut Assumption)| {
            if it.atoms.is_none() && Instant::now() > self.deadline {
                return (usize::MAX, index);
            }
            let own = it.atoms.get_or_insert_with(|| atoms(d, &[it.condition]));
            let new = own.iter().filter(|atom| present.binary_search(atom).is_err()).count();
            (if new == own.len() && new > 0 { usize::MAX } else { new }, index)
        };
        let mut ranked: Vec<_> = candidates.map(rank).collect();
        ranked.sort_unstable();
        ranked
    }

    /// Starts a query with a few assumptions that speak of little but the goal's atoms.
    pub(crate) fn focus(&mut self, d: &Terms, goal: &[Term], new_atoms: usize) {
        self.set_all(false);
        let ranked = self.ranked(d, goal, |_| true);
        let near = ranked.iter().take_while(|&&(new, _)| new <= new_atoms).take(FEW);
        near.for_each(|&(_, index)| self.all[index].active = true);
    }

    /// Activates the assumptions that `model` breaks and that bring at most `new_atoms`, and says whether
    /// there were any.
    pub(crate) fn enforce(&mut self, d: &Terms, goal: &[Term], model: &Model, new_atoms: usize) -> bool {
        let ranked = self.ranked(d, goal, |condition| !model.holds(d, condition));
        let near: Vec<_> = ranked.iter().take_while(|&&(new, _)| new <= new_atoms).collect();
        near.iter().for_each(|&&(_, index)| self.all[index].active = true);
        if near.iter().any(|&&(_, index)| self.all[index].member.is_some()) {
            let present = atoms(d, &goal.iter().copied().chain(self.active()).collect::<Vec<_>>());
            self.all.iter_mut().for_each(|it| {
                it.active |= it.member.is_some_and(|member| present.binary_search(&member).is_ok())
            });
        }
        !near.is_empty()
    }
}
