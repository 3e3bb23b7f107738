//! From a stream of modules to the pairs that are to be checked.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use bezoar_ir::{GlobalId, Name};
use bezoar_prove::Both;
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Callers;
use super::dumps::{Dump, Pass};
use super::snapshot::{Fingerprint, Snapshot};
use super::{Change, Optimizer, Pipeline};
use crate::workers::contain;
use crate::{Checker, Diagnostic, File, Unit};

/// One run of a pass that changed some function.
pub(super) struct Step {
    pub number: usize,
    pub pass: Pass,
    /// Its pairs are the changed functions, and then the callers that may have to vouch for them.
    pub checker: Checker,
    /// How many of the pairs are changed functions.
    pub changed: usize,
    pub callers: Callers,
}

pub(super) enum Task {
    /// A pair of the step.
    Check(Arc<Step>, usize),
    Repeat {
        change: Change,
        pass: String,
        earlier: Change,
    },
    Say(Diagnostic),
}

/// Gives the tasks of each step in turn. It holds one module, and a step holds two.
pub(super) struct Steps<'a> {
    pipeline: &'a Pipeline,
    name: &'a str,
    /// `None` once there is no more to read.
    optimizer: Option<Optimizer>,
    latest: Option<Snapshot>,
    count: usize,
    /// Where each pair was first met.
    seen: FxHashMap<[Fingerprint; 2], Change>,
    /// The functions whose errors have been given.
    broken: FxHashSet<Name>,
}

impl Iterator for Steps<'_> {
    type Item = Vec<Task>;

    fn next(&mut self) -> Option<Vec<Task>> {
        let name = self.name;
        let fault = |cause| Diagnostic::error(format!("{name}: {cause}"));
        let tasks = match self.optimizer.as_mut()?.next_dump() {
            Some(Ok(dump)) => contain(|| self.advance(dump)).map_err(fault).flatten(),
            Some(Err(cause)) => Err(fault(cause)),
            None => return None,
        };
        if tasks.is_err() || self.pipeline.step.is_some_and(|last| self.count >= last.get()) {
            self.optimizer = None;
        }
        Some(tasks.unwrap_or_else(|error| vec![Task::Say(error)]))
    }
}

impl<'a> Steps<'a> {
    pub(super) fn new(pipeline: &'a Pipeline, name: &'a str, optimizer: Optimizer) -> Self {
        let (seen, broken) = Default::default();
        Self { pipeline, name, optimizer: Some(optimizer), latest: None, count: 0, seen, broken }
    }

    fn advance(&mut self, Dump { pass, text }: Dump) -> Result<Vec<Task>, Diagnostic> {
        let moment =
            if self.latest.is_some() { format!("after {}", pass.name) } else { "at the start".into() };
        let new = Snapshot::new(File::parse(format!("{} ({moment})", self.name), text)?);
        let errors =
            new.module().errors().filter(|&(id, _)| self.broken.insert(new.module()[id].name.clone()));
        let mut tasks = Vec::from_iter(errors.map(|(_, error)| Task::Say(new.file.error(error))));
        if let Some(old) = self.latest.take() {
            tasks.extend(self.compare(Both { source: &old, target: &new }, pass)?);
        }
        self.latest = Some(new);
        Ok(tasks)
    }

    fn compare(&mut self, modules: Both<&Snapshot>, pass: Pass) -> Result<Vec<Task>, Diagnostic> {
        let Both { source: old, target: new } = modules;
        let pair = |source: GlobalId| {
            let target =
                old.successor(source, new).filter(|&id| !(pass.interprocedural && new.is_husk(id)))?;
            Some(Both { source, target })
        };
        let mut pairs = Vec::from_iter(old.module().globals.keys().filter_map(pair));
        pairs.retain(|ids| old.own(ids.source) != new.own(ids.target));
        self.count += usize::from(!pairs.is_empty());
        let (number, changed) = (self.count, pairs.len());
        let Pipeline { passes, step, .. } = self.pipeline;
        let is_chosen =
            passes.is_empty() || pass.name.split(" or ").any(|name| passes.iter().any(|it| it == name));
        if changed == 0 || !is_chosen || step.is_some_and(|wanted| wanted.get() != number) {
            return Ok(Vec::new());
        }
        let callers = if pass.interprocedural { Callers::of(old.module()) } else { Callers::default() };
        pairs.extend(callers.above(pairs.iter().map(|ids| ids.source)).into_iter().filter_map(pair));
        let files = Both::new(|side| modules[side].file.clone());
        let unit = Arc::new(Unit { files, pairs, diagnostics: Vec::new() });
        let checker = Checker::new(unit, self.pipeline.options_for(number)?);
        let step = Arc::new(Step { number, pass, checker, changed, callers });
        Ok((0..changed).filter_map(|pair| self.task(&step, pair, modules)).collect())
    }

    fn task(&mut self, step: &Arc<Step>, pair: usize, modules: Both<&Snapshot>) -> Option<Task> {
        let ids = step.checker.unit().pairs[pair];
        let (name, wanted) = (&modules.source.module()[ids.source].name, &self.pipeline.functions);
        if !wanted.is_empty() && !crate::input::is_among(name, wanted) {
            return None;
        }
        let fingerprint = if step.pass.interprocedural { Snapshot::in_context } else { Snapshot::meaning };
        let key = [fingerprint(modules.source, ids.source), fingerprint(modules.target, ids.target)];
        let change = Change { step: step.number, function: crate::report::plain_name(name) };
        Some(match self.seen.entry(key) {
            Entry::Occupied(first) => {
                Task::Repeat { change, pass: step.pass.name.clone(), earlier: first.get().clone() }
            }
            Entry::Vacant(entry) => {
                entry.insert(change);
                Task::Check(step.clone(), pair)
            }
        })
    }
}
