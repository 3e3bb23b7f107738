//! `bezoar check`.

use std::collections::BTreeMap;
use std::sync::Arc;

use bezoar::{Answer, Checker, Diagnostic};

use crate::inputs::Inputs;
use crate::output::{Format, Output};
use crate::prover::Prover;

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
        let (options, colour) = (self.prover.options()?, output.colour());
        let mut tally = BTreeMap::<Answer, usize>::new();
        self.inputs.for_each_pair(
            output,
            |unit| Checker::new(Arc::new(unit), options.clone()),
            |checker, pair| {
                let report = checker.report(pair)?;
                let text = match self.format {
                    Format::Text => report.render(colour),
                    Format::Json => crate::output::json_line(&report),
                };
                Ok((report.verdict, text))
            },
            |output, (verdict, text)| {
                *tally.entry(verdict).or_default() += 1;
                output.raise(verdict.into());
                output.print(&text);
            },
        )?;
        let total: usize = tally.values().sum();
        if self.format == Format::Text && total > 1 {
            let counts: Vec<_> = tally.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
            output.print(&format!("{total} pairs: {}\n", counts.join(", ")));
        }
        Ok(())
    }
}
