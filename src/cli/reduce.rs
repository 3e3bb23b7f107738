//! `bezoar reduce`.

use bezoar::pipeline::Pipeline;
use bezoar::reduce::{self, GuiltyStep, Reduced};
use bezoar::{Diagnostic, File, Input, Loader, Tools};

use crate::inputs::Inputs;
use crate::output::{Output, command_line};
use crate::prover::Prover;

const COMMENT_WIDTH: usize = 98;

#[derive(clap::Args)]
pub(crate) struct Reduce {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    prover: Prover,
}

impl Reduce {
    pub(crate) fn run(self, output: &mut Output) -> Result<(), Diagnostic> {
        let (options, loader, input) =
            (self.prover.options()?, self.inputs.loader(), self.inputs.only_one()?);
        let Loader { tools, passes, functions } = &loader;
        let reduced = if let (Some(passes), Input::Named(path) | Input::Found(path)) = (passes, &input) {
            let file = File::read(path, tools)?;
            file.warnings().for_each(|warning| output.diagnose(&warning));
            let (jobs, functions) = (self.inputs.selection.jobs, functions.clone());
            reduce::input(
                &file,
                passes,
                tools,
                &Pipeline { options, jobs, functions, ..Pipeline::default() },
            )?
        } else {
            let unit = loader.load(&input)?;
            unit.diagnostics.iter().for_each(|diagnostic| output.diagnose(diagnostic));
            reduce::pair(unit, &options)?
        };
        output.print(&bug_report(&reduced, tools));
        Ok(())
    }
}

/// The module, and then in comments how it fails. It can be checked as it is.
fn bug_report(Reduced { text, report, step }: &Reduced, tools: &Tools) -> String {
    let mut notes = Vec::new();
    if let Some(GuiltyStep { passes, pass, diff }) = step {
        let command = command_line(&[&*tools.opt.to_string_lossy(), "-S", &format!("-passes={passes}")]);
        notes.extend([command, format!("{pass} makes this change:\n{}", diff.trim_end())]);
    }
    let inputs = report.counterexample.iter().flat_map(|example| &example.inputs);
    let inputs = Vec::from_iter(inputs.map(|input| format!("{} = {}", input.name, input.value)));
    let given = if inputs.is_empty() { "Here ".into() } else { format!("With {}, ", inputs.join(", ")) };
    notes.push(textwrap::fill(
        &format!("{given}{}.", report.reason.as_deref().unwrap_or_default()),
        COMMENT_WIDTH,
    ));
    format!("{text}\n{}\n", textwrap::indent(&notes.join("\n\n"), "; "))
}
