//! The flags that say how to check a pair.

use std::path::PathBuf;
use std::time::Duration;

use bezoar::semantics::Semantics;
use bezoar::{Backend, Diagnostic, Options};

use crate::semantics::Choice;

/// A longer timeout is as good as none, and could overflow a deadline.
const LONGEST: Duration = Duration::from_secs(1 << 30);

#[derive(clap::Args)]
pub(crate) struct Prover {
    #[command(flatten)]
    pub choice: Choice,
    /// The total time for one pair
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// Leave out arguments that are undef, wholly or in part
    #[arg(long)]
    assume_no_undef_args: bool,
    /// Leave out arguments that are poison
    #[arg(long)]
    assume_no_poison_args: bool,
    /// The iterations to explore, of a loop that has no proof for all
    #[arg(long, value_name = "N", default_value_t = Options::default().unroll)]
    unroll: u32,
    /// Decide queries with `z3`, `bitwuzla`, `cvc5` or another program that reads SMT-LIB
    #[arg(long, value_name = "PROGRAM")]
    solver: Option<PathBuf>,
    /// Write each query into this folder as SMT-LIB
    #[arg(long, value_name = "DIR")]
    emit_smt: Option<PathBuf>,
}

impl Prover {
    /// The options, for a command that works under one semantics.
    pub(crate) fn options(&self) -> Result<Options, Diagnostic> {
        match self.choice.all()?.as_slice() {
            one @ [_] => Ok(self.options_under(one)?.remove(0)),
            _ => Err(Diagnostic::error("this command works under one semantics at a time")),
        }
    }

    /// The options under each of `all`, once the solver is known to work and the folder for queries exists.
    pub(crate) fn options_under(&self, all: &[Semantics]) -> Result<Vec<Options>, Diagnostic> {
        if self.emit_smt.is_some() && all.len() > 1 {
            return Err(Diagnostic::error("`--emit-smt` writes the queries of only one semantics at a time"));
        }
        let mut options = Options {
            timeout: self.timeout,
            assume_no_undef_args: self.assume_no_undef_args,
            assume_no_poison_args: self.assume_no_poison_args,
            unroll: self.unroll,
            ..Options::default()
        };
        if let Some(program) = &self.solver {
            options.solver.backend = Backend::External(program.clone());
            bezoar::probe_solver(options.solver.backend.clone())?;
        }
        if let Some(folder) = &self.emit_smt {
            bezoar::create_folder(folder)?;
            options.solver.emit = Some(folder.clone());
        }
        Ok(all.iter().map(|semantics| Options { rules: semantics.rules, ..options.clone() }).collect())
    }
}

pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse::<f64>().ok().filter(|&seconds| seconds > 0.0);
    let seconds = seconds.ok_or("expected a positive number of seconds")?;
    Ok(Duration::from_secs_f64(seconds.min(LONGEST.as_secs_f64())))
}
