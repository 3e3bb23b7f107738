//! `bezoar cc`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use bezoar::Diagnostic;
use bezoar::pipeline::{Compilation, Pipeline};

use crate::inputs::Patience;
use crate::output::Output;
use crate::steps::Steps;

/// `--help` is clang's, as a build may ask for it.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(crate) struct Cc {
    /// The compiler to run
    #[arg(long, value_name = "PATH", default_value = "clang")]
    clang: PathBuf,
    /// Add the report to this file [default: standard error]
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    patience: Patience,
    #[command(flatten)]
    steps: Steps,
    /// The arguments for clang: all, from the first that is none of the above
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

impl Cc {
    /// Gives clang's exit status. Once clang has run, nothing that the checks find changes that.
    pub(crate) fn run(self, output: &mut Output) -> Result<ExitCode, Diagnostic> {
        let pipeline = self.steps.pipeline()?;
        let status = (Command::new(&self.clang).args(&self.args).status())
            .map_err(|error| Diagnostic::error(bezoar::missing_program(&self.clang, "--clang", &error)))?;
        if status.success() {
            self.check(&pipeline, output).unwrap_or_else(|cause| output.diagnose(&Diagnostic::error(cause)));
        }
        Ok(status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)))
    }

    fn check(&self, pipeline: &Pipeline, output: &mut Output) -> Result<(), String> {
        let timeout = self.patience.opt_timeout;
        for compilation in Compilation::all(&self.clang, &self.args, timeout)? {
            let (name, mut report) = (&compilation.file, String::new());
            let optimizer = compilation.optimizer(timeout).map_err(|cause| format!("{name}: {cause}"))?;
            self.steps.check(pipeline, (name, optimizer), (output, false), |_, text| report += text);
            self.write(&report).map_err(|error| format!("cannot write the report on {name}: {error}"))?;
        }
        Ok(())
    }

    /// A report is written in one piece, so that those of a parallel build do not mix.
    fn write(&self, report: &str) -> io::Result<()> {
        match &self.report {
            Some(path) => {
                std::fs::File::options().append(true).create(true).open(path)?.write_all(report.as_bytes())
            }
            None => io::stderr().write_all(report.as_bytes()),
        }
    }
}
