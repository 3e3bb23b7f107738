//! The `bezoar` command. Each subcommand is a module, built from the shared flags in [`inputs`] and
//! [`prover`], and writing through [`output`].

mod cc;
mod check;
mod document;
mod impact;
mod inputs;
mod laws;
mod output;
mod pipeline;
mod prover;
mod reduce;
mod semantics;
mod steps;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use output::Output;

/// Proves or refutes LLVM IR transformations.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 all valid, 1 any invalid, 2 bad input or usage, 3 some undecided."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Checks that each target function may stand in for its source
    Check(check::Check),
    /// Checks each step of an `opt` pipeline, and names the pass that is wrong
    Pipeline(pipeline::Pipeline),
    /// Stands in for clang in a build, and checks each step of its optimizer
    Cc(cc::Cc),
    /// Shrinks an invalid pair, or an input that a pass miscompiles, for a bug report
    Reduce(reduce::Reduce),
    /// Lists the meanings that poison and undef can be given, or explains one
    Semantics(semantics::Describe),
    /// Shows which wished-for transformations each semantics allows
    Laws(laws::Laws),
    /// Reports the transformations that a change of semantics breaks, and those that it allows
    Impact(impact::Impact),
}

/// A batch of small pairs takes about a tenth less time than with the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let Cli { command } = Cli::parse();
    let mut output = Output::new();
    let outcome = match command {
        Command::Check(check) => check.run(&mut output),
        Command::Pipeline(pipeline) => pipeline.run(&mut output),
        Command::Cc(cc) => match cc.run(&mut output) {
            Ok(status) => return status,
            Err(error) => Err(error),
        },
        Command::Reduce(reduce) => reduce.run(&mut output),
        Command::Semantics(describe) => describe.run(&mut output),
        Command::Laws(laws) => laws.run(&mut output),
        Command::Impact(impact) => impact.run(&mut output),
    };
    if let Err(error) = outcome {
        output.diagnose(&error);
    }
    output.finish()
}
