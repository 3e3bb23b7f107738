//! The flags that say which pairs to take, and the loop over those pairs.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use bezoar::{Diagnostic, Loader, Tools, Unit, workers};

use crate::output::{Output, Status};

#[derive(clap::Args)]
pub(crate) struct Inputs {
    /// A file with `@src` and `@tgt`; a source and a target file; or folders. `-` is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run `opt -passes=PIPELINE` on each file, and check its output against the file
    #[arg(long, value_name = "PIPELINE")]
    passes: Option<String>,
    /// The `opt` to run
    #[arg(long, value_name = "PATH", default_value = "opt")]
    opt: PathBuf,
    /// How long `opt` may take, before it counts as hanging
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = crate::prover::seconds)]
    opt_timeout: std::time::Duration,
    /// The `llvm-dis` that reads bitcode [default: the one that goes with --opt]
    #[arg(long, value_name = "PATH")]
    llvm_dis: Option<PathBuf>,
    /// Take only the pair with this source or target; may be repeated
    #[arg(long = "function", value_name = "NAME")]
    functions: Vec<String>,
    /// How many pairs to work on at once [default: all cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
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
        workers::run(self.jobs, inputs, split, perform, |result| {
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

    fn loader(&self) -> Loader {
        let mut tools = Tools { timeout: self.opt_timeout, ..Tools::beside(self.opt.clone()) };
        tools.llvm_dis = self.llvm_dis.clone().unwrap_or(tools.llvm_dis);
        Loader { tools, passes: self.passes.clone(), functions: self.functions.clone() }
    }

    fn nothing_found(&self) -> Diagnostic {
        Diagnostic::error(match self.functions.as_slice() {
            [] => "there is no pair of functions to check".to_owned(),
            names => format!("no pair has a function named `{}`", names.join("` or `")),
        })
    }
}
