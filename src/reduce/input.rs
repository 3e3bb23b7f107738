//! Reduces a module that a pass miscompiles.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use bezoar_ir::Module;
use strum::VariantArray;

use super::dialect::Dialect;
use super::moves::Scope;
use super::{GuiltyStep, Oracle, Reduced, Symptom, draft, impatient, on_large_stack, shrink};
use crate::pipeline::{Optimizer, Pipeline, StepReport};
use crate::{Diagnostic, File, Severity, Tools};

/// Reduces `file` and, where one pass fails alone, `passes` too. The same pass must still fail.
pub fn input(file: &File, passes: &str, tools: &Tools, pipeline: &Pipeline) -> Result<Reduced, Diagnostic> {
    let first = first_failure(pipeline, tools, (&file.name, file.module.source.text()), passes, |_| true)?;
    let nothing =
        || Diagnostic::error(format!("{}: no step is invalid, so there is nothing to reduce", file.name));
    let first = first.ok_or_else(nothing)?;
    let options = impatient(&pipeline.options, &first.report);
    let pipeline = Pipeline { options, jobs: Some(NonZeroUsize::MIN), step: None, ..pipeline.clone() };
    let lost = || format!("{}: the fault is gone once the module is cut up and printed again", file.name);
    on_large_stack(|| {
        let (oracle, module, failure) = SamePass::start(&first, file, passes, tools, &pipeline)
            .ok_or_else(|| Diagnostic::error(lost()))?;
        let (mut module, mut failure) = shrink(&oracle, module, failure);
        let mut untargeted = module.clone();
        (untargeted.layout, untargeted.triple) = Default::default();
        if let Some(found) = oracle.failure(&untargeted) {
            (module, failure) = (untargeted, found);
        }
        let StepReport { pass, diff, report, .. } = failure;
        let step = GuiltyStep { passes: oracle.passes, pass, diff: diff.unwrap_or_default() };
        Ok(Reduced { text: oracle.dialect.text(&module), report, step: Some(step) })
    })
}

struct SamePass<'a> {
    tools: &'a Tools,
    pipeline: &'a Pipeline,
    passes: String,
    dialect: Dialect,
    pass: &'a str,
    symptom: Symptom,
}

impl<'a> SamePass<'a> {
    /// Tries the guilty step's own input with each pass alone, and then the file with all of them.
    fn start(
        first: &'a StepReport,
        file: &File,
        passes: &str,
        tools: &'a Tools,
        pipeline: &'a Pipeline,
    ) -> Option<(Self, Module, StepReport)> {
        let symptom = Symptom::of(first.witness.as_ref()?);
        let before = bezoar_ir::parse(first.modules.as_ref()?.source.clone()).ok()?;
        let listing = tools.filter(
            &tools.opt,
            "--opt",
            &["-disable-output", "-print-pipeline-passes", &format!("-passes={passes}")],
            &[],
        );
        let singles = single_passes(listing.unwrap_or_default().trim());
        [(&before, singles), (&file.module, vec![passes.to_owned()])].into_iter().find_map(
            |(module, choices)| {
                let module = draft::parse(&draft::text(&draft::loosened(module)))?;
                let is_read = |dialect: &Dialect| tools.optimize(&dialect.text(&module), "verify").is_ok();
                let dialect = Dialect::VARIANTS.iter().copied().find(is_read)?;
                choices.into_iter().find_map(|passes| {
                    let oracle = Self { tools, pipeline, passes, dialect, pass: &first.pass, symptom };
                    let failure = oracle.failure(&module)?;
                    Some((oracle, module.clone(), failure))
                })
            },
        )
    }
}

impl Oracle for SamePass<'_> {
    type Failure = StepReport;

    fn scopes<'m>(&self, module: &'m Module) -> Vec<Scope<'m>> {
        Scope::each_function(module)
    }

    fn failure(&self, module: &Module) -> Option<StepReport> {
        let pipeline = Pipeline {
            passes: self.pass.split(" or ").map(str::to_owned).collect(),
            ..self.pipeline.clone()
        };
        let is_same =
            |step: &StepReport| step.witness.as_ref().is_some_and(|it| self.symptom.is_shown_by(it));
        let input = ("the reduced input", &*self.dialect.text(module));
        first_failure(&pipeline, self.tools, input, &self.passes, is_same).ok()?
    }
}

/// The first invalid step that is wanted. If there is none, the first error is given.
fn first_failure(
    pipeline: &Pipeline,
    tools: &Tools,
    (name, text): (&str, &str),
    passes: &str,
    is_wanted: impl Fn(&StepReport) -> bool + Sync,
) -> Result<Option<StepReport>, Diagnostic> {
    let (mut found, mut error) = (None, None);
    pipeline.run(name, Optimizer::opt(tools, text, passes).map_err(Diagnostic::error)?, |result| {
        match result {
            Ok(step) => found = Some(step).filter(|step| step.witness.is_some() && is_wanted(step)),
            Err(fault) if fault.severity == Severity::Error => _ = error.get_or_insert(fault),
            Err(_) => {}
        }
        if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    error.filter(|_| found.is_none()).map_or(Ok(found), Err)
}

/// Each distinct pass of a pipeline such as `a,function(b,loop(c))`, inside its own adaptors.
fn single_passes(pipeline: &str) -> Vec<String> {
    let (mut singles, mut adaptors, mut angles) = (Vec::new(), Vec::new(), 0);
    let ends_word = |c: char| {
        angles += i32::from(c == '<') - i32::from(c == '>');
        angles == 0 && "(),".contains(c)
    };
    for piece in pipeline.split_inclusive(ends_word) {
        if piece.ends_with('(') {
            adaptors.push(piece);
            continue;
        }
        let pass = piece.strip_suffix([',', ')']).unwrap_or(piece);
        let single = format!("{}{pass}{}", adaptors.concat(), ")".repeat(adaptors.len()));
        singles.extend((!pass.is_empty() && !singles.contains(&single)).then_some(single));
        if piece.ends_with(')') {
            adaptors.pop();
        }
    }
    singles
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pipeline_falls_into_its_passes() {
        assert_eq!(
            super::single_passes("a,function<x>(b<p,(q)>,loop(c),b<p,(q)>),d"),
            ["a", "function<x>(b<p,(q)>)", "function<x>(loop(c))", "d"]
        );
    }
}
