//! The flags that say which pairs to take, and the loop over those pairs.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use bezoar::{Diagnostic, Input, Loader, Tools, Unit, workers};

use crate::output::{Output, Status};

#[derive(clap::Args)]
pub(crate) struct Inputs {
    /// A file with `@src` and `@tgt`; a source and a target file; or folders. `-` is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run `opt -passes=PIPELINE` on each file, and check its output against the file
    #[arg(long, value_name = "PIPELINE")]
    passes: Option<String>,
    #[command(flatten)]
    programs: Programs,
    #[command(flatten)]
    pub selection: Selection,
}

#[derive(clap::Args)]
pub(crate) struct Programs {
    /// The `opt` to run
    #[arg(long, value_name = "PATH", default_value = "opt")]
    opt: PathBuf,
    #[command(flatten)]
    patience: Patience,
    /// The `llvm-dis` that reads bitcode [default: the one that goes with --opt]
    #[arg(long, value_name = "PATH")]
    llvm_dis: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct Patience {
    /// How long the optimizer may be silent, before it counts as hanging
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = crate::prover::seconds)]
    pub opt_timeout: std::time::Duration,
}

#[derive(Clone, clap::Args)]
pub(crate) struct Selection {
    /// Take only the pair with this source or target; may be repeated
    #[arg(long = "function", value_name = "NAME")]
    pub functions: Vec<String>,
    /// How many pairs to work on at once [default: all cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

impl Programs {
    pub(crate) fn tools(&self) -> Tools {
        let beside = Tools::beside(self.opt.clone());
        let llvm_dis = self.llvm_dis.clone().unwrap_or(beside.llvm_dis);
        Tools { llvm_dis, timeout: self.patience.opt_timeout, ..beside }
    }
}

/// A pair or its result, or something to say about the input.
type Item<T> = Result<T, Diagnostic>;

impl Inputs {
    /// Calls `prepare` on each unit and `work` on each of its pairs, in parallel, and then `emit` on each
    /// result, in input order. Faults in the input go to `output` in their turn.
    pub(crate) fn for_each_pair<S: Send + Sync, R: Send>(
        &self,
        output: &mut Output,
        prepare: impl Fn(Unit) -> S + Sync,
        work: impl Fn(&S, usize) -> Item<R> + Sync,
        mut emit: impl FnMut(&mut Output, R) + Send,
    ) -> Result<(), Diagnostic> {
        let loader = self.loader();
        let inputs = loader.inputs(&self.paths);
        let progress = output.show_progress(inputs.len());
        let split = |input: Item<_>| {
            let tasks = match input.and_then(|input| loader.load(&input)) {
                Ok(mut unit) => {
                    let (diagnostics, pairs) = (std::mem::take(&mut unit.diagnostics), 0..unit.pairs.len());
                    let shared = Arc::new(prepare(unit));
                    diagnostics
                        .into_iter()
                        .map(Err)
                        .chain(pairs.map(|pair| Ok((shared.clone(), pair))))
                        .collect()
                }
                Err(error) => vec![Err(error)],
            };
            progress.replace_step(tasks.len());
            tasks
        };
        let perform = |task: Item<(Arc<S>, usize)>| {
            let result = task.and_then(|(shared, pair)| work(&shared, pair));
            progress.step();
            result
        };
        let mut found = false;
        workers::run(self.selection.jobs, inputs, split, perform, |result| {
            found |= result.is_ok();
            match result {
                Ok(result) => emit(output, result),
                Err(diagnostic) => output.diagnose(&diagnostic),
            }
            if output.is_closed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        output.hide_progress();
        if found || output.status() == Status::Error { Ok(()) } else { Err(self.nothing_found()) }
    }

    /// The input, for a command that takes no more.
    pub(crate) fn only_one(&self) -> Result<Input, Diagnostic> {
        let error = |_| Diagnostic::error("give one file, or a source and a target without `--passes`");
        let [input] = self.loader().inputs(&self.paths).try_into().map_err(error)?;
        input
    }

    pub(crate) fn loader(&self) -> Loader {
        let tools = self.programs.tools();
        Loader { tools, passes: self.passes.clone(), functions: self.selection.functions.clone() }
    }

    fn nothing_found(&self) -> Diagnostic {
        Diagnostic::error(match self.selection.functions.as_slice() {
            [] => "there is no pair of functions to check".to_owned(),
            names => format!("no pair has a function named `{}`", names.join("` or `")),
        })
    }
}
