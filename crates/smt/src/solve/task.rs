//! Breaking a goal into independent parts and into cases, and sharing effort fairly between them.

use std::time::Instant;

use bezoar_num::Domain;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Outcome;
use super::engines::{Effort, Engines};
use super::propagate::{Definitions, flatten, propagate};
use crate::term::{Cone, Op, Shape};
use crate::{GaveUp, Model, Term, Terms};

/// A goal with fewer gates than this is tried whole before it is split.
const SMALL: u64 = 600;
const MAX_DEPTH: u32 = 8;
/// The terms that all the cases of one query may have together.
const SPLIT_BUDGET: usize = 400_000;

/// What earlier queries have shown.
#[derive(Default)]
pub(super) struct Memory {
    refuted: FxHashSet<Shape>,
}

pub(super) struct Search<'t, 'm> {
    terms: &'t Terms,
    memory: &'m mut Memory,
    deadline: Instant,
    /// The goals that the present round has left open. Their twins need not try.
    tried: FxHashSet<Shape>,
    split_budget: usize,
}

/// A conjunction, as parts that share no variable or function.
struct Task<'t> {
    open: Vec<Part<'t>>,
    /// A model of the other parts.
    model: Model,
    definitions: Definitions,
}

struct Part<'t> {
    shape: Shape,
    engines: Engines<'t>,
    /// How many splits led here.
    depth: u32,
    /// The open cases, once the part is split.
    cases: Option<Vec<Task<'t>>>,
}

impl<'t, 'm> Search<'t, 'm> {
    pub(super) fn new(terms: &'t Terms, memory: &'m mut Memory, deadline: Instant) -> Self {
        Self { terms, memory, deadline, tried: FxHashSet::default(), split_budget: SPLIT_BUDGET }
    }

    pub(super) fn run(mut self, conjuncts: &[Term]) -> Result<Option<Model>, GaveUp> {
        let Some(mut task) = self.task(conjuncts, 0)? else { return Ok(None) };
        let mut effort = Effort::LEAST;
        loop {
            match self.advance(&mut task, effort)? {
                Outcome::Unsat => return Ok(None),
                Outcome::Sat(model) => return Ok(Some(model)),
                Outcome::Open => GaveUp::check(self.deadline)?,
            }
            effort.0 += 1;
            self.tried.clear();
        }
    }

    /// The task, unless it is plainly unsatisfiable.
    fn task(&mut self, conjuncts: &[Term], depth: u32) -> Result<Option<Task<'t>>, GaveUp> {
        let Some((cone, definitions)) = propagate(self.terms, conjuncts, self.deadline)? else {
            return Ok(None);
        };
        let parts: Vec<_> =
            independent_parts(self.terms, cone).into_iter().map(|cone| (cone.shape(), cone)).collect();
        if parts.iter().any(|(shape, _)| self.memory.refuted.contains(shape)) {
            return Ok(None);
        }
        let part = |(shape, cone)| Part {
            shape,
            engines: Engines::new(self.terms, cone, self.deadline),
            depth,
            cases: None,
        };
        Ok(Some(Task { open: parts.into_iter().map(part).collect(), model: Model::default(), definitions }))
    }

    fn advance(&mut self, task: &mut Task<'t>, effort: Effort) -> Result<Outcome, GaveUp> {
        for index in (0..task.open.len()).rev() {
            let part = &mut task.open[index];
            let outcome = match () {
                () if self.memory.refuted.contains(&part.shape) => Outcome::Unsat,
                () if self.tried.contains(&part.shape) => continue,
                () => self.advance_part(part, effort)?,
            };
            match outcome {
                Outcome::Unsat => {
                    self.memory.refuted.insert(task.open.swap_remove(index).shape);
                    return Ok(Outcome::Unsat);
                }
                Outcome::Sat(model) => {
                    task.model.absorb(model);
                    task.open.remove(index);
                }
                Outcome::Open => drop(self.tried.insert(part.shape.clone())),
            }
        }
        Ok(match task.open.is_empty() {
            true => Outcome::Sat(task.definitions.restore(self.terms, std::mem::take(&mut task.model))),
            false => Outcome::Open,
        })
    }

    fn advance_part(&mut self, part: &mut Part<'t>, effort: Effort) -> Result<Outcome, GaveUp> {
        if let Some(cases) = &mut part.cases {
            for index in (0..cases.len()).rev() {
                match self.advance(&mut cases[index], effort)? {
                    Outcome::Unsat => drop(cases.remove(index)),
                    Outcome::Open => {}
                    sat => return Ok(sat),
                }
            }
            return Ok(if cases.is_empty() { Outcome::Unsat } else { Outcome::Open });
        }
        let Some((context, cases)) = (effort == Effort::LEAST).then(|| self.choose_cases(part)).flatten()
        else {
            return part.engines.advance(effort);
        };
        let whole = match part.engines.cheap_gates < SMALL {
            true => part.engines.advance(effort)?,
            false => part.engines.simulate(effort)?,
        };
        if whole.is_open() { self.split(part, context, &cases) } else { Ok(whole) }
    }

    /// The disjuncts of the newest disjunction, after the other conjuncts.
    fn choose_cases(&self, part: &Part) -> Option<(Vec<Term>, Vec<Term>)> {
        let (terms, mut context) = (self.terms, part.engines.cone.root_terms());
        let index = context.iter().rposition(|&conjunct| terms.as_negated_and(conjunct).is_some())?;
        let denials = flatten(terms, &[terms.not(context.remove(index))])?;
        let affordable =
            part.depth < MAX_DEPTH && denials.len() * part.engines.cone.len() <= self.split_budget;
        affordable.then(|| (context, denials.into_iter().map(|denial| terms.not(denial)).collect()))
    }

    /// Gives each case the least effort. The open ones stay apart unless that repeats too much work.
    fn split(
        &mut self,
        part: &mut Part<'t>,
        mut context: Vec<Term>,
        cases: &[Term],
    ) -> Result<Outcome, GaveUp> {
        self.split_budget -= cases.len() * part.engines.cone.len();
        let (mut tasks, mut open) = (Vec::new(), Vec::new());
        for &case in cases {
            GaveUp::check(self.deadline)?;
            let Some(mut task) = self.task(&[&context[..], &[case]].concat(), part.depth + 1)? else {
                continue;
            };
            match self.advance(&mut task, Effort::LEAST)? {
                Outcome::Unsat => continue,
                Outcome::Open => tasks.push(task),
                sat => return Ok(sat),
            }
            open.push(case);
        }
        let mut distinct = FxHashSet::default();
        let work: u64 = tasks.iter().map(|task| task.work(&mut distinct)).sum();
        if work <= if part.engines.has_costly_operations() { 8 } else { 3 } * part.engines.cheap_gates {
            let outcome = if tasks.is_empty() { Outcome::Unsat } else { Outcome::Open };
            part.cases = Some(tasks);
            return Ok(outcome);
        }
        if open.len() < cases.len() {
            context.push(self.terms.any(open));
            part.engines = Engines::new(self.terms, Cone::new(self.terms, &context), self.deadline);
        }
        self.tried.clear();
        Ok(Outcome::Open)
    }
}

impl Task<'_> {
    /// The gates of the open goals whose shape is not yet in `seen`.
    fn work<'a>(&'a self, seen: &mut FxHashSet<&'a Shape>) -> u64 {
        let work_of = |part: &'a Part| match &part.cases {
            _ if !seen.insert(&part.shape) => 0,
            Some(cases) => cases.iter().map(|case| case.work(seen)).sum(),
            None => part.engines.cheap_gates,
        };
        self.open.iter().map(work_of).sum()
    }
}

/// Groups the roots that share a variable or a function. The group of the newest root comes last.
fn independent_parts(terms: &Terms, cone: Cone) -> Vec<Cone> {
    if cone.roots.len() == 1 {
        return vec![cone];
    }
    let (mut groups, mut applications) = (UnionFind::new(cone.len()), FxHashMap::default());
    for (position, entry) in cone.entries.iter().enumerate() {
        let twin = if let Op::Apply(function) = entry.op {
            *applications.entry(function).or_insert(position)
        } else {
            position
        };
        for &other in
            cone.args(position).iter().chain([&twin]).filter(|&&arg| cone.entries[arg].op != Op::Constant)
        {
            groups.union(position, other);
        }
    }
    let mut roots: Vec<_> =
        cone.roots.iter().map(|&root| (groups.find_mut(root), cone.entries[root].term)).collect();
    roots.sort_unstable();
    let mut parts: Vec<Vec<Term>> =
        roots.chunk_by(|a, b| a.0 == b.0).map(|part| part.iter().map(|root| root.1).collect()).collect();
    parts.sort_unstable_by_key(|part| part.last().copied());
    if parts.len() == 1 { vec![cone] } else { parts.iter().map(|part| Cone::new(terms, part)).collect() }
}
