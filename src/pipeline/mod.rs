//! Checks each step of LLVM's optimizer.
//!
//! An [`Optimizer`] streams the module after each pass, and a [`Pipeline`] checks the functions that
//! changed. Only the modules of the steps that are being checked are in memory.

mod clang;
mod context;
mod dumps;
mod snapshot;
mod steps;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use bezoar_prove::{Both, Options, Witness};
pub use clang::Compilation;
use context::Judgement;
pub use dumps::Optimizer;
use rustc_hash::FxHashMap;
use serde::Serialize;
use steps::{Step, Steps, Task};

use crate::{Answer, Diagnostic, Report, workers};

/// After this long, a diff is still right but may not be the shortest.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// Which steps to check, and how.
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    pub options: Options,
    pub jobs: Option<NonZeroUsize>,
    /// The functions to check. If empty, all are checked.
    pub functions: Vec<String>,
    /// The passes to check, as LLVM names their classes. If empty, all are checked.
    pub passes: Vec<String>,
    /// The only step to check.
    pub step: Option<NonZeroUsize>,
}

/// What one step does to one function.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Change {
    pub step: usize,
    pub function: String,
}

/// The verdict on a [`Change`].
#[derive(Clone, Debug, Serialize)]
pub struct StepReport {
    /// The runs of passes that change some function are counted from 1.
    pub step: usize,
    pub pass: String,
    #[serde(flatten)]
    pub report: Report,
    /// Whether the proof is only for the calls that the module makes of a local function.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_callers: bool,
    /// Where the same pair was checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_as: Option<Change>,
    /// Of the function, if the step is invalid or uses fast-math flags.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// The module before and after, unless the step is valid or a repeat.
    #[serde(skip)]
    pub modules: Option<Both<Arc<str>>>,
    #[serde(skip)]
    pub(crate) witness: Option<Box<Witness>>,
}

/// A task's result. The report of a repeat is looked up only once the earlier ones are all there.
enum Done {
    Checked(Change, Box<StepReport>),
    Repeat { change: Change, pass: String, earlier: Change },
}

impl Pipeline {
    /// Checks the steps in parallel, and passes each report or fault to `emit` in the order of the steps.
    /// It stops early if `emit` breaks. `name` is what reports call the optimizer's input.
    pub fn run(
        &self,
        name: &str,
        optimizer: Optimizer,
        mut emit: impl FnMut(Result<StepReport, Diagnostic>) -> ControlFlow<()> + Send,
    ) {
        let perform = |task| match task {
            Task::Check(step, pair) => step.check(pair, name),
            Task::Repeat { change, pass, earlier } => Ok(Done::Repeat { change, pass, earlier }),
            Task::Say(diagnostic) => Err(diagnostic),
        };
        let mut known = FxHashMap::default();
        workers::run(
            self.jobs,
            Steps::new(self, name, optimizer),
            |tasks| tasks,
            perform,
            |done| match done {
                Ok(Done::Checked(change, checked)) => {
                    known.insert(change, StepReport { modules: None, witness: None, ..*checked.clone() });
                    emit(Ok(*checked))
                }
                Ok(Done::Repeat { change, pass, earlier }) => match known.get(&earlier) {
                    Some(first) => emit(Ok(first.repeated(name, change, pass, earlier))),
                    // That check ended in an error, which has been given.
                    None => ControlFlow::Continue(()),
                },
                Err(diagnostic) => emit(Err(diagnostic)),
            },
        );
    }

    /// Each step has a folder of its own for queries.
    fn options_for(&self, step: usize) -> Result<Options, Diagnostic> {
        let mut options = self.options.clone();
        if let Some(folder) = &mut options.solver.emit {
            folder.push(format!("step-{step}"));
            crate::input::create_folder(folder)?;
        }
        Ok(options)
    }
}

impl Step {
    fn check(&self, changed: usize, name: &str) -> Result<Done, Diagnostic> {
        let (Judgement { pair, report, by_callers }, unit) = (self.judge(changed)?, self.checker.unit());
        let sides = unit.pair(changed);
        let function = crate::report::plain_name(&sides.source.module[sides.source.id].name);
        let code = Both::new(|side| sides[side].module.source.slice(sides[side].module[sides[side].id].span));
        let is_invalid = report.verdict == Answer::Invalid;
        let checked = StepReport {
            step: self.number,
            pass: self.pass.name.clone(),
            by_callers,
            same_as: None,
            diff: (is_invalid || !report.fast_math.is_empty()).then(|| diff(code)),
            modules: (report.verdict != Answer::Valid)
                .then(|| Both::new(|side| unit.files[side].module.source.text().clone())),
            witness: self.checker.witness(pair).filter(|_| is_invalid),
            report: Report { file: name.to_owned(), ..report },
        };
        Ok(Done::Checked(Change { step: self.number, function }, Box::new(checked)))
    }
}

impl StepReport {
    fn repeated(&self, name: &str, Change { step, function }: Change, pass: String, earlier: Change) -> Self {
        let (target_file, target_function) = (format!("{name} (after {pass})"), function.clone());
        let report = Report { function, target_function, target_file, ms: 0.0, ..self.report.clone() };
        Self { step, pass, report, same_as: Some(earlier), ..self.clone() }
    }
}

fn diff(code: Both<&str>) -> String {
    let Both { source, target } = Both::new(|side| format!("{}\n", code[side]));
    let lines = similar::TextDiff::configure().timeout(DIFF_TIME).diff_lines(&source, &target);
    lines.unified_diff().header("before", "after").to_string()
}
