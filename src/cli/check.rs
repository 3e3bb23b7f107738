//! `bezoar check`.

use std::collections::BTreeMap;
use std::sync::Arc;

use bezoar::semantics::Semantics;
use bezoar::{Answer, Checker, Diagnostic, Report};

use crate::document::Document;
use crate::inputs::Inputs;
use crate::output::{Format, Output, json_line};
use crate::prover::Prover;
use crate::semantics::quoted;

#[derive(clap::Args)]
pub(crate) struct Check {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    prover: Prover,
    /// How to print verdicts
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

impl Check {
    pub(crate) fn run(self, output: &mut Output) -> Result<(), Diagnostic> {
        let all = self.prover.choice.all()?;
        let (options, colour) = (self.prover.options_under(&all)?, output.colour());
        let (mut tallies, mut rows) = (vec![Tally::new(); all.len()], Vec::new());
        self.inputs.for_each_pair(
            output,
            |unit| {
                let unit = Arc::new(unit);
                Vec::from_iter(options.iter().map(|options| Checker::new(unit.clone(), options.clone())))
            },
            |checkers, pair| {
                let report = |(checker, semantics): (&Checker, &Semantics)| {
                    let name = self.prover.choice.is_given().then(|| semantics.name.clone());
                    Ok(Report { semantics: name, ..checker.report(pair)? })
                };
                let reports =
                    checkers.iter().zip(&all).map(report).collect::<Result<Vec<_>, Diagnostic>>()?;
                Ok((Vec::from_iter(reports.iter().map(|report| report.verdict)), self.show(&reports, colour)))
            },
            |output, (verdicts, shown)| {
                for (tally, verdict) in tallies.iter_mut().zip(verdicts) {
                    *tally.entry(verdict).or_default() += 1;
                    output.raise(verdict.into());
                }
                match shown {
                    Shown::Now(text) => output.print(&text),
                    Shown::Row(row) => rows.push(row),
                }
            },
        )?;
        let total: usize = tallies[0].values().sum();
        if !rows.is_empty() {
            let names = all.iter().map(|semantics| semantics.name.as_str());
            let reason = (all.len() == 1).then_some("reason");
            let mut document = Document::new(self.format);
            document.table(&Vec::from_iter(["pair"].into_iter().chain(names).chain(reason)), rows);
            output.print(&document.finish());
        } else if self.format == Format::Text && total > 1 {
            for (tally, semantics) in tallies.iter().zip(&all) {
                let counts: Vec<_> =
                    tally.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
                let under = if all.len() > 1 { format!(" under {}", semantics.name) } else { String::new() };
                output.print(&format!("{total} pairs{under}: {}\n", counts.join(", ")));
            }
        }
        Ok(())
    }

    /// The reports on one pair, under each semantics.
    fn show(&self, reports: &[Report], colour: bool) -> Shown {
        let reason = |report: &Report| report.reason.clone().or(report.warning.clone()).unwrap_or_default();
        match (self.format, reports) {
            (Format::Json, _) => Shown::Now(reports.iter().map(json_line).collect()),
            (Format::Text, [report]) => Shown::Now(report.render(colour)),
            (Format::Text, _) => {
                let row = |it: &Report| {
                    vec![it.semantics.clone().unwrap_or_default(), it.verdict.to_string(), reason(it)]
                };
                let mut document = Document::new(self.format);
                document.heading(&reports[0].subject());
                document.table(&["semantics", "verdict", "reason"], reports.iter().map(row));
                Shown::Now(document.finish() + "\n")
            }
            (Format::Markdown, _) => {
                let verdicts = reports.iter().map(|report| report.verdict.to_string());
                let reason = (reports.len() == 1).then(|| reason(&reports[0]));
                Shown::Row(
                    [quoted([reports[0].subject()])].into_iter().chain(verdicts).chain(reason).collect(),
                )
            }
        }
    }
}

type Tally = BTreeMap<Answer, usize>;

enum Shown {
    Now(String),
    /// Of a table that is printed at the end.
    Row(Vec<String>),
}
