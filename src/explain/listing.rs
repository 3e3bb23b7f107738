//! A run, as values beside lines of code.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use bezoar_interp::{Seen, Site};
use bezoar_ir::{GlobalId, Span, ValueId};
use serde::Serialize;

use super::story::Focus;
use super::view::{Moment, View};
use super::{Binding, Call};
use crate::File;

/// How many steps count as relevant, besides those that the story is about.
const CONTEXT: usize = 12;

/// What one side does on the input.
#[derive(Clone, Debug, Serialize)]
pub struct Run {
    pub ending: Ending,
    /// The value that it returns, if any.
    pub result: Option<String>,
    /// Whether this is one of several runs, as with undef, `freeze` or a NaN.
    pub has_choices: bool,
    /// Each instruction that ran, and each entry to a function, in the order of the text.
    pub steps: Vec<Step>,
    /// The calls of unknown code, in order.
    pub calls: Vec<Call>,
    /// The ending, in words.
    #[serde(skip)]
    pub(crate) outcome: String,
    #[serde(skip)]
    pub(crate) file: Arc<File>,
    #[serde(skip)]
    pub(crate) function: GlobalId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    Returns,
    Unwinds,
    Diverges,
    Undefined,
    /// The run was followed only until past the difference.
    Unfinished,
}

/// An instruction, or the taking of arguments.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    pub line: u32,
    pub code: String,
    /// How often it ran.
    pub times: usize,
    /// Which of those times `values` are from, counted from 1: the one in the story, or else the last.
    pub shown: usize,
    pub values: Vec<Binding>,
    /// Its part in the story.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remark: Option<String>,
    /// Whether it is in the story, or near it in the flow of values.
    pub relevant: bool,
    #[serde(skip)]
    pub(crate) span: Span,
    #[serde(skip)]
    pub(crate) function: GlobalId,
}

impl Run {
    pub(super) fn new(view: &View, focus: &Focus) -> Self {
        let relevant = view.neighbourhood(focus);
        let step = |moments: Vec<Moment>| {
            let site = moments[0].site;
            let chosen = relevant
                .get(&key(site))
                .and_then(|at| moments.binary_search_by_key(&at.index, |other| other.index).ok());
            let shown = chosen.unwrap_or(moments.len() - 1);
            let remarks: Vec<_> = focus
                .remarks
                .iter()
                .filter(|(at, _)| at.site == site)
                .map(|(_, text)| text.as_str())
                .collect();
            Step {
                line: view.line(site),
                code: view.module.source.slice(view.span(site)).to_owned(),
                times: moments.len(),
                shown: shown + 1,
                values: view.values(moments[shown]),
                remark: (!remarks.is_empty()).then(|| remarks.join("; ")),
                relevant: relevant.contains_key(&key(site)),
                span: view.span(site),
                function: site.function,
            }
        };
        let mut steps: Vec<_> = view.moments_by_site().into_values().map(step).collect();
        steps.sort_by_key(|step| step.span);
        let ending = match view.run.ending {
            bezoar_interp::Ending::Returned(_) => Ending::Returns,
            bezoar_interp::Ending::Unwound => Ending::Unwinds,
            bezoar_interp::Ending::Diverged(_) => Ending::Diverges,
            bezoar_interp::Ending::Undefined(..) => Ending::Undefined,
            bezoar_interp::Ending::Unsupported(..) | bezoar_interp::Ending::Exhausted => Ending::Unfinished,
        };
        Self {
            ending,
            result: view.result(),
            has_choices: view.run.chose,
            steps,
            calls: view.calls(),
            outcome: view.outcome(),
            file: view.file.clone(),
            function: view.function,
        }
    }
}

type Key = (GlobalId, Option<bezoar_ir::InstId>);

fn key(site: Site) -> Key {
    (site.function, site.instruction)
}

impl View<'_> {
    pub(super) fn result(&self) -> Option<String> {
        let bezoar_interp::Ending::Returned(lanes) = &self.run.ending else { return None };
        let ty = &self.module.function(self.function)?.signature.result;
        (!lanes.is_empty()).then(|| self.seen(ty, lanes))
    }

    /// A value that a moment defines. An argument that is still as it was given is shown as it was given.
    pub(super) fn value_at(&self, at: Moment, id: ValueId, lanes: &[Seen]) -> Binding {
        let is_poison = |lane: &Seen| lane.looks.iter().any(|look| look.poison);
        if at.index == 0 && lanes.iter().any(|lane| lane.depends_on_undef) && !lanes.iter().any(is_poison) {
            return self.input_binding(id);
        }
        self.binding(at.site.function, id, |ty| self.seen(ty, lanes))
    }

    fn values(&self, at: Moment) -> Vec<Binding> {
        let values = self.step(at).into_iter().flat_map(|step| &step.values);
        values.map(|(id, lanes)| self.value_at(at, *id, lanes)).collect()
    }

    /// The results of the outermost function's instructions that ran once, in the order that they ran.
    pub(super) fn single_values(&self) -> Vec<(Moment, Binding)> {
        let once = self.moments_by_site().into_values().filter(|moments| moments.len() == 1).flatten();
        // The numbers of unnamed values say nothing about what corresponds.
        let is_named = |at: &Moment| {
            let result = self.instruction(at.site).and_then(|instruction| instruction.result);
            at.depth == 0 && result.is_some_and(|id| self.body(self.function)[id].name.as_str().is_some())
        };
        let mut values: Vec<_> =
            once.filter(is_named).filter_map(|at| Some((at, self.values(at).pop()?))).collect();
        values.sort_by_key(|(at, _)| at.index);
        values
    }

    fn moments_by_site(&self) -> BTreeMap<Key, Vec<Moment>> {
        let traced = (0..self.run.trace.len()).map(|index| self.moment(index));
        let untraced = Some(self.end()).filter(|&end| self.step(end).is_none());
        let mut sites = BTreeMap::<_, Vec<_>>::new();
        traced.chain(untraced).for_each(|at| sites.entry(key(at.site)).or_default().push(at));
        sites
    }

    /// The moments in focus, and the nearest of those that they depend on, one for each place in the code.
    fn neighbourhood(&self, focus: &Focus) -> BTreeMap<Key, Moment> {
        let remarked = focus.remarks.iter().map(|(at, _)| at);
        let mut pending: VecDeque<_> = remarked.chain(&focus.moments).copied().collect();
        let (mut in_focus, mut context, mut found) = (pending.len(), 0, BTreeMap::new());
        while let Some(at) = pending.pop_front().filter(|_| context < CONTEXT) {
            if let Entry::Vacant(entry) = found.entry(key(at.site)) {
                entry.insert(at);
                context += usize::from(in_focus == 0);
                let operands = self.operands(at).into_iter();
                pending.extend(operands.filter_map(|operand| Some(self.definition(at, operand)?.0)));
                pending.extend(self.return_to(at));
            }
            in_focus = in_focus.saturating_sub(1);
        }
        found
    }
}
