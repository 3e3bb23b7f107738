//! With the inputs fixed by a model: finding choices that meet some goals, as general terms.

use std::time::Instant;

use bezoar_num::{Bits, Domain};
use bezoar_smt::{GaveUp, Model, Term, Terms};
use rustc_hash::FxHashMap;

use super::Refinement;
use super::family::Assignment;

/// The most combinations of candidates that are all tried.
const MAX_COMBINATIONS: usize = 256;

/// How hard to look for choices, and until when.
#[derive(Clone, Copy)]
pub(super) enum Effort {
    /// Among the candidates.
    Candidates(Instant),
    /// So that finding none shows that there are none.
    Complete(Instant),
}

/// A choice to be made.
pub(super) struct Wanted {
    pub variable: Term,
    /// Terms for it, the likeliest first.
    pub candidates: Vec<Term>,
}

/// Goals in which all but the wanted variables are constants.
struct Trial<'a> {
    d: &'a Terms,
    model: Model,
    goals: Vec<Term>,
    /// For each wanted variable, its candidates of distinct values.
    options: Vec<(Term, Vec<(Term, Bits)>)>,
}

impl Trial<'_> {
    fn set(&mut self, index: usize, option: usize) {
        let (variable, options) = &self.options[index];
        self.model.set(*variable, options[option].1.clone());
    }

    fn misses(&self) -> usize {
        self.goals.iter().filter(|&&goal| !self.model.holds(self.d, goal)).count()
    }

    fn meets(&mut self, picks: &[usize]) -> bool {
        picks.iter().enumerate().for_each(|(index, &option)| self.set(index, option));
        self.misses() == 0
    }

    /// A candidate for each variable, so that all goals hold.
    fn search(&mut self, deadline: Instant) -> Option<Vec<usize>> {
        let sizes: Vec<_> = self.options.iter().map(|(_, options)| options.len()).collect();
        let combinations = sizes.iter().fold(1usize, |count, &size| count.saturating_mul(size));
        if combinations <= MAX_COMBINATIONS {
            let digits = |mut number: usize| {
                sizes.iter().map(|size| (number % size, number /= size).0).collect::<Vec<_>>()
            };
            let mut all: Vec<_> = (0..combinations).map(digits).collect();
            all.sort_by_key(|picks| picks.iter().sum::<usize>());
            return all.into_iter().find(|picks| self.meets(picks));
        }
        let mut picks = vec![0; sizes.len()];
        self.meets(&picks);
        let mut best = self.misses();
        for (index, option) in
            sizes.iter().enumerate().flat_map(|(index, &size)| (1..size).map(move |option| (index, option)))
        {
            if best == 0 || Instant::now() > deadline {
                break;
            }
            self.set(index, option);
            match self.misses() {
                misses if misses < best => (best, picks[index]) = (misses, option),
                _ => self.set(index, picks[index]),
            }
        }
        (best == 0).then_some(picks)
    }
}

impl Refinement<'_> {
    /// Terms for the `wanted` variables that meet all `goals` in `model`, given some values of the `free`
    /// ones. `equations` are pairs of terms that meeting the goals likely makes equal.
    pub(super) fn find_choices(
        &mut self,
        model: &Model,
        goals: &[Term],
        wanted: &[Wanted],
        free: &[Term],
        equations: &[(Term, Term)],
        effort: Effort,
    ) -> Result<Option<Assignment>, GaveUp> {
        let (d, Effort::Candidates(deadline) | Effort::Complete(deadline)) = (self.d, effort);
        let variables: Vec<_> =
            wanted.iter().map(|wanted| wanted.variable).chain(free.iter().copied()).collect();
        let (goals, tables) = fix_inputs(d, model, goals, &variables);
        if goals.iter().any(|&goal| d.known_truth(goal) == Some(false)) {
            return Ok(None);
        }
        let options = wanted.iter().map(|wanted| {
            let mut options: Vec<(Term, Bits)> = Vec::new();
            for (candidate, value) in
                wanted.candidates.iter().map(|&candidate| (candidate, model.eval(d, candidate)))
            {
                options
                    .extend(options.iter().all(|(_, known)| *known != value).then_some((candidate, value)));
            }
            (wanted.variable, options)
        });
        let mut trial = Trial { d, model: model.clone(), goals, options: options.collect() };
        if free.is_empty()
            && let Some(picks) = trial.search(deadline)
        {
            return Ok(Some(
                trial
                    .options
                    .iter()
                    .zip(picks)
                    .map(|((variable, options), pick)| (*variable, options[pick].0))
                    .collect(),
            ));
        }
        if matches!(effort, Effort::Candidates(_)) {
            return Ok(None);
        }
        let Some(found) = self.ask(&[&trial.goals[..], &tables].concat(), deadline)? else { return Ok(None) };
        trial.model = found;
        Ok(Some(self.generalize(model, trial, equations)))
    }

    /// Replaces the values in the trial's model by terms, wherever the goals still hold.
    fn generalize(&self, model: &Model, mut trial: Trial, equations: &[(Term, Term)]) -> Assignment {
        let d = self.d;
        let mut chosen: Assignment = (trial.options.iter())
            .map(|&(variable, _)| (variable, d.constant(&trial.model.eval(d, variable))))
            .collect();
        for index in 0..chosen.len() {
            let (variable, constant) = chosen[index];
            let candidates = trial.options[index].1.iter().map(|&(candidate, _)| candidate);
            let candidates: Vec<_> =
                candidates.chain(self.solve_for(variable, &chosen, equations)).chain([constant]).collect();
            let works = |&candidate: &Term| {
                trial.model.set(variable, model.eval(d, candidate));
                trial.misses() == 0
            };
            chosen[index].1 = candidates.into_iter().find(works).unwrap_or(constant);
        }
        chosen
    }
}

/// The goals with all that does not depend on `variables` as it is in `model`, and what the model says
/// of the functions that are applied to something that does.
fn fix_inputs(d: &Terms, model: &Model, goals: &[Term], variables: &[Term]) -> (Vec<Term>, Vec<Term>) {
    let mut open: FxHashMap<Term, Term> = variables.iter().map(|&variable| (variable, variable)).collect();
    let fixed = |open: &FxHashMap<Term, Term>, term| {
        open.get(&term).copied().unwrap_or_else(|| d.constant(&model.eval(d, term)))
    };
    let mut functions = Vec::new();
    for term in d.reachable(goals) {
        let children = d.children(term);
        if children.iter().any(|child| open.contains_key(child)) {
            let children: Vec<_> = children.iter().map(|&child| fixed(&open, child)).collect();
            functions.extend(
                d.as_application(term)
                    .map(|(function, _)| function)
                    .filter(|function| !functions.contains(function)),
            );
            open.insert(term, d.with_children(term, &children));
        }
    }
    let point = |function, (args, result): (&[Bits], &Bits)| {
        d.eq(
            &d.apply(function, &args.iter().map(|arg| d.constant(arg)).collect::<Vec<_>>()),
            &d.constant(result),
        )
    };
    let tables =
        functions.iter().flat_map(|&function| model.table(function).map(move |entry| point(function, entry)));
    (goals.iter().map(|&goal| fixed(&open, goal)).collect(), tables.collect())
}
