//! The flags that say which steps of an optimizer to check, and the account of those steps.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use bezoar::pipeline::{Optimizer, Pipeline, StepReport};
use bezoar::{Answer, Diagnostic, Severity};

use crate::document::Document;
use crate::inputs::Selection;
use crate::output::{Format, Output, Status, json_line};
use crate::prover::Prover;

const VERDICTS: [Answer; 5] =
    [Answer::Valid, Answer::Invalid, Answer::Bounded, Answer::Unknown, Answer::Unsupported];

#[derive(clap::Args)]
pub(crate) struct Steps {
    /// Check only this step, and stop after it
    #[arg(long, value_name = "N")]
    step: Option<NonZeroUsize>,
    /// Write the module before and after each step that is not valid into this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    prover: Prover,
    /// How to print verdicts
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

/// What has been found so far in one module.
struct Account<'a> {
    flags: &'a Steps,
    colour: bool,
    by_pass: BTreeMap<String, BTreeMap<Answer, usize>>,
    /// For each function, the steps since its last fault that fast-math flags allowed, each with its diff.
    chains: BTreeMap<String, Vec<(String, String)>>,
    /// A sentence on the first invalid step.
    guilty: Option<String>,
}

impl Steps {
    pub(crate) fn pipeline(&self) -> Result<Pipeline, Diagnostic> {
        let Selection { functions, jobs } = self.selection.clone();
        Ok(Pipeline { options: self.prover.options()?, jobs, functions, passes: Vec::new(), step: self.step })
    }

    /// Checks the steps of `optimizer` on the module `name`, and passes what is to be shown to `print`.
    pub(crate) fn check(
        &self,
        pipeline: &Pipeline,
        (name, optimizer): (&str, Optimizer),
        (output, colour): (&mut Output, bool),
        mut print: impl FnMut(&mut Output, &str) + Send,
    ) -> usize {
        let colour = colour && self.format == Format::Text;
        let mut account =
            Account { flags: self, colour, by_pass: BTreeMap::new(), chains: BTreeMap::new(), guilty: None };
        let (progress, mut count) = (output.show_count(), 0);
        pipeline.run(name, optimizer, |result| {
            match result {
                Ok(step) => {
                    count += 1;
                    progress.step();
                    output.raise(step.report.verdict.into());
                    print(output, &account.add(&step));
                    self.save(&step).unwrap_or_else(|error| output.diagnose(&error));
                }
                Err(diagnostic) => output.diagnose(&diagnostic),
            }
            if output.is_closed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        output.hide_progress();
        if count > 0 && self.format != Format::Json {
            print(output, &account.summary(name));
        }
        count
    }

    /// Says why there was nothing to check, unless an error has.
    pub(crate) fn explain_silence(&self, name: &str, output: &mut Output) {
        if output.status() == Status::Error {
            return;
        }
        output.diagnose(&if self.step.is_some() || !self.selection.functions.is_empty() {
            Diagnostic::error(format!("{name}: `--step` and `--function` select no change"))
        } else {
            let message = format!("{name}: no pass changes a function; passes skip one that is `optnone`");
            Diagnostic::new(Severity::Note, message)
        });
    }

    fn save(&self, step: &StepReport) -> Result<(), Diagnostic> {
        let (Some(folder), Some(modules)) = (&self.save, &step.modules) else { return Ok(()) };
        bezoar::create_folder(folder)?;
        let stem = Path::new(&step.report.file).file_stem().unwrap_or_default().display();
        ["src", "tgt"].into_iter().zip(modules.iter()).try_for_each(|(side, text)| {
            let path = folder.join(format!("{stem}.{}.{side}.ll", step.step));
            std::fs::write(&path, &**text)
                .map_err(|error| Diagnostic::error(format!("cannot write {}: {error}", path.display())))
        })
    }

    /// This command line, narrowed to one step.
    fn command_for(&self, step: &StepReport) -> String {
        let mut words = Vec::from_iter(std::env::args_os().map(|word| word.to_string_lossy().into_owned()));
        if self.step.is_none() {
            words.splice(2..2, ["--step".to_owned(), step.step.to_string()]);
        }
        crate::output::command_line(&words)
    }
}

impl Account<'_> {
    /// Counts a step, and gives what is to be shown of it.
    fn add(&mut self, step: &StepReport) -> String {
        let StepReport { pass, report, .. } = step;
        *self.by_pass.entry(pass.clone()).or_default().entry(report.verdict).or_default() += 1;
        let title = format!("step {}, {pass}", step.step);
        if !report.fast_math.is_empty() {
            let link = format!("Before that, {title}, was valid by `{}`:", report.fast_math.join(" "));
            self.chains
                .entry(report.function.clone())
                .or_default()
                .extend(step.diff.clone().map(|diff| (link, diff)));
        }
        match (self.flags.format, report.verdict, &step.same_as) {
            (Format::Json, ..) => json_line(step),
            (_, Answer::Invalid, None) => self.failure(step, &title),
            (_, Answer::Valid, _) if report.warning.is_none() && report.fast_math.is_empty() => String::new(),
            (format, ..) => {
                let mut document = Document::new(format);
                let brief = bezoar::Report { counterexample: None, ..report.clone() };
                document.code("text", &format!("{title}: {}", brief.render(self.colour)));
                document.finish()
            }
        }
    }

    fn failure(&mut self, step: &StepReport, title: &str) -> String {
        let (function, mut document) = (&step.report.function, Document::new(self.flags.format));
        self.guilty.get_or_insert_with(|| {
            format!("The first guilty pass is {}, at step {}, on `@{function}`.", step.pass, step.step)
        });
        document.heading(&format!("{title}, breaks `@{function}`"));
        document.code("diff", step.diff.as_deref().unwrap_or_default());
        document.code("text", &step.report.render(self.colour));
        for (link, diff) in self.chains.remove(function).into_iter().flatten().rev() {
            document.paragraph(&link);
            document.code("diff", &diff);
        }
        document.paragraph("To reproduce:");
        document.code("sh", &self.flags.command_for(step));
        format!("\n{}\n", document.finish())
    }

    fn summary(&self, name: &str) -> String {
        let mut total = BTreeMap::new();
        for (&verdict, count) in self.by_pass.values().flatten() {
            *total.entry(verdict).or_default() += count;
        }
        let row = |(pass, tally): (&str, &BTreeMap<Answer, usize>)| {
            let counts = VERDICTS.iter().map(|verdict| tally.get(verdict).copied().unwrap_or(0));
            let numbers = [tally.values().sum()].into_iter().chain(counts).map(|count| count.to_string());
            Vec::from_iter([pass.to_owned()].into_iter().chain(numbers))
        };
        let verdicts = VERDICTS.map(|verdict| verdict.to_string());
        let headings = ["pass", "changes"].into_iter().chain(verdicts.iter().map(String::as_str));
        let passes = self.by_pass.iter().map(|(pass, tally)| (pass.as_str(), tally));
        let mut document = Document::new(self.flags.format);
        document.heading(name);
        document.table(&Vec::from_iter(headings), passes.chain([("all", &total)]).map(row));
        self.guilty.iter().for_each(|sentence| document.paragraph(sentence));
        document.finish()
    }
}
