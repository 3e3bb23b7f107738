//! `bezoar pipeline`.

use std::path::PathBuf;

use bezoar::pipeline::Optimizer;
use bezoar::{Diagnostic, File};

use crate::inputs::Programs;
use crate::output::Output;
use crate::steps::Steps;

#[derive(clap::Args)]
pub(crate) struct Pipeline {
    /// The module to optimize, as text or bitcode. `-` is standard input
    file: PathBuf,
    /// What `opt -passes=` is to run
    #[arg(long, value_name = "PIPELINE", default_value = "default<O2>")]
    passes: String,
    #[command(flatten)]
    programs: Programs,
    #[command(flatten)]
    steps: Steps,
}

impl Pipeline {
    pub(crate) fn run(self, output: &mut Output) -> Result<(), Diagnostic> {
        let (pipeline, tools, colour) = (self.steps.pipeline()?, self.programs.tools(), output.colour());
        let (name, optimizer) = {
            let file = File::read(&self.file, &tools)?;
            file.warnings().for_each(|warning| output.diagnose(&warning));
            let optimizer = Optimizer::opt(&tools, file.module.source.text(), &self.passes);
            (file.name, optimizer.map_err(Diagnostic::error)?)
        };
        if self.steps.check(&pipeline, (&name, optimizer), (output, colour), Output::print) == 0 {
            self.steps.explain_silence(&name, output);
        }
        Ok(())
    }
}
