//! Breaking a goal into independent parts and into cases, and sharing effort fairly between them.

mod cases;

use std::ops::Range;
use std::time::Instant;

use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Outcome;
use super::engines::{Effort, Engines};
use super::merge::merge_equal_terms;
use super::narrow::{Narrowed, solve_narrowed};
use super::propagate::{Definitions, propagate};
use crate::term::{Cone, Op, Shape};
use crate::{GaveUp, Model, Term, Terms};

/// A goal with fewer terms than this is not searched for equal ones, unless it has costly operations.
const WORTH_MERGING: usize = 40;
const MAX_MERGING: usize = 50_000;
/// The gates of a goal that is first tried with small values.
const WORTH_NARROWING: Range<u64> = 1000..200_000;
/// The terms that all the cases of one query may have together.
const SPLIT_BUDGET: usize = 400_000;

/// What earlier queries have shown.
#[derive(Default)]
pub(super) struct Memory {
    refuted: FxHashSet<Shape>,
    /// The last model. The next query often only adds a conjunct.
    pub(super) latest: Option<Model>,
}

pub(super) struct Search<'t, 'm> {
    terms: &'t Terms,
    memory: &'m mut Memory,
    deadline: Instant,
    /// The goals that the present round has left open. Their twins need not try.
    tried: FxHashSet<Shape>,
    /// Models of parts, by their conjuncts. The same side conditions come up in case after case.
    satisfied: FxHashMap<Vec<Term>, Model>,
    split_budget: usize,
    /// Whether this search only serves another.
    is_nested: bool,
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
    /// The part may be split if it has fewer terms than this. Splits go on only while they pay.
    split_below: usize,
    /// The open cases, once the part is split.
    cases: Option<Vec<Task<'t>>>,
}

impl<'t, 'm> Search<'t, 'm> {
    pub(super) fn new(terms: &'t Terms, memory: &'m mut Memory, deadline: Instant) -> Self {
        Self {
            terms,
            memory,
            deadline,
            tried: FxHashSet::default(),
            satisfied: FxHashMap::default(),
            split_budget: SPLIT_BUDGET,
            is_nested: false,
        }
    }

    /// Decides the conjuncts, unless that takes more than the `most` effort.
    pub(super) fn run(mut self, conjuncts: &[Term], most: Effort) -> Result<Outcome, GaveUp> {
        let old_terms = self.terms.len();
        let Some(mut task) = self.task(conjuncts, usize::MAX)? else { return Ok(Outcome::Unsat) };
        if let Some(latest) = self.memory.latest.as_mut().filter(|_| !self.is_nested) {
            task.definitions.carry_over(self.terms, old_terms, latest);
        }
        for effort in 0..=most.0 {
            match self.advance(&mut task, Effort(effort))? {
                Outcome::Open => GaveUp::check(self.deadline)?,
                decided => return Ok(decided),
            }
            self.tried.clear();
        }
        Ok(Outcome::Open)
    }

    /// The task, unless it is plainly unsatisfiable.
    fn task(&mut self, conjuncts: &[Term], split_below: usize) -> Result<Option<Task<'t>>, GaveUp> {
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
            split_below,
            cases: None,
        };
        Ok(Some(Task { open: parts.into_iter().map(part).collect(), model: Model::default(), definitions }))
    }

    fn advance(&mut self, task: &mut Task<'t>, effort: Effort) -> Result<Outcome, GaveUp> {
        for index in (0..task.open.len()).rev() {
            let part = &mut task.open[index];
            let conjuncts = part.engines.cone.root_terms();
            let outcome = match self.satisfied.get(&conjuncts) {
                Some(model) => Outcome::Sat(model.clone()),
                None if self.memory.refuted.contains(&part.shape) => Outcome::Unsat,
                None if self.tried.contains(&part.shape) => continue,
                None => self.advance_part(part, effort)?,
            };
            match outcome {
                Outcome::Unsat => {
                    self.memory.refuted.insert(task.open.swap_remove(index).shape);
                    return Ok(Outcome::Unsat);
                }
                Outcome::Sat(model) => {
                    if part.split_below < usize::MAX {
                        self.satisfied.entry(conjuncts).or_insert_with(|| model.clone());
                    }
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
        if let decided @ (Outcome::Sat(_) | Outcome::Unsat) = self.narrow(part, effort)? {
            return Ok(decided);
        }
        let outcome = match effort {
            Effort::LEAST => match self.split_choice(part)? {
                Outcome::Open if part.cases.is_none() => return self.split_disjunction(part),
                outcome => return Ok(outcome),
            },
            _ if self.is_nested => Outcome::Open,
            _ if effort <= Effort(2) && self.refutes_core(part, effort)? => Outcome::Unsat,
            _ if effort == Effort(3) || effort == Effort(1 + u32::from(part.engines.has_functions)) => {
                self.merge(part, effort)?
            }
            _ => Outcome::Open,
        };
        let outcome = match outcome {
            Outcome::Open if part.cases.is_none() => self.split_shift(part, effort)?,
            _ => outcome,
        };
        match outcome {
            Outcome::Open if part.cases.is_some() => self.advance_part(part, effort),
            Outcome::Open => part.engines.advance(effort),
            _ => Ok(outcome),
        }
    }

    fn replace(&mut self, part: &mut Part<'t>, cases: Vec<Task<'t>>) -> Outcome {
        self.tried.clear();
        if part.cases.insert(cases).is_empty() { Outcome::Unsat } else { Outcome::Open }
    }

    /// Whether a search with less than `effort` refutes the conjuncts.
    fn refutes(&mut self, conjuncts: &[Term], effort: Effort) -> Result<bool, GaveUp> {
        let search = Search { is_nested: true, ..Search::new(self.terms, self.memory, self.deadline) };
        match search.run(conjuncts, Effort(effort.0 - 1)) {
            Err(GaveUp::TooLarge) => Ok(false),
            outcome => Ok(matches!(outcome?, Outcome::Unsat)),
        }
    }

    /// Looks for a model with small values, and failing that refutes what stood in its way.
    fn narrow(&mut self, part: &mut Part<'t>, effort: Effort) -> Result<Outcome, GaveUp> {
        let engines = &mut part.engines;
        let is_first_try = effort == Effort::LEAST && part.split_below == usize::MAX && !self.is_nested;
        if !is_first_try || !engines.is_like_memory() || !WORTH_NARROWING.contains(&engines.cheap_gates) {
            return Ok(Outcome::Open);
        }
        if let sat @ Outcome::Sat(_) = engines.simulate(Effort::LEAST)? {
            return Ok(sat);
        }
        let blank = Model::default();
        let guide = self.memory.latest.as_ref().unwrap_or(&blank);
        Ok(match solve_narrowed(self.terms, &engines.cone, guide, self.deadline)? {
            Narrowed::Model(model) => Outcome::Sat(model),
            Narrowed::Core(core) if self.refutes(&core, Effort(3))? => Outcome::Unsat,
            _ => Outcome::Open,
        })
    }

    /// Tries the part without its side conditions, if they are a good share of it.
    fn refutes_core(&mut self, part: &Part, effort: Effort) -> Result<bool, GaveUp> {
        let core = part.engines.cone.core();
        Ok(3 * self.terms.reachable(&core).len() < 2 * part.engines.cone.len()
            && self.refutes(&core, effort)?)
    }

    /// Replaces the part by one in which equal terms are merged, if there are any.
    fn merge(&mut self, part: &mut Part<'t>, effort: Effort) -> Result<Outcome, GaveUp> {
        let Self { terms, deadline, .. } = *self;
        let cone = &part.engines.cone;
        let is_worthwhile =
            cone.len() >= WORTH_MERGING || part.engines.has_costly_operations() && effort > Effort(1);
        if !is_worthwhile || cone.len() > MAX_MERGING {
            return Ok(Outcome::Open);
        }
        let refutes = |query: &[Term]| self.refutes(query, effort);
        let Some(merged) = merge_equal_terms(terms, cone, 8 * effort.0, deadline, refutes)? else {
            return Ok(Outcome::Open);
        };
        let size = cone.len();
        let Some(mut task) = self.task(&merged, part.split_below)? else { return Ok(Outcome::Unsat) };
        if task.open.iter().any(|smaller| smaller.engines.cone.len() >= size) {
            return Ok(Outcome::Open);
        }
        let outcome = self.advance(&mut task, Effort::LEAST)?;
        Ok(if outcome.is_open() { self.replace(part, vec![task]) } else { outcome })
    }
}

/// Groups the roots that share a variable or a function. The group of the largest root comes last.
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
        cone.roots.iter().enumerate().map(|(rank, &root)| (groups.find_mut(root), rank)).collect();
    roots.sort_unstable();
    let mut parts: Vec<_> = roots.chunk_by(|a, b| a.0 == b.0).collect();
    parts.sort_unstable_by_key(|part| part[part.len() - 1].1);
    let terms_of = |part: &[(usize, usize)]| {
        part.iter().map(|&(_, rank)| cone.entries[cone.roots[rank]].term).collect::<Vec<_>>()
    };
    if parts.len() == 1 {
        vec![cone]
    } else {
        parts.iter().map(|part| Cone::new(terms, &terms_of(part))).collect()
    }
}
