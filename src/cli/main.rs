//! The `bezoar` command. Each subcommand is a module, built from the shared flags in [`inputs`] and
//! [`prover`], and writing through [`output`].

mod check;
mod inputs;
mod output;
mod prover;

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
}

/// A batch of small pairs takes about a tenth less time than with the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let Cli { command } = Cli::parse();
    let mut output = Output::new();
    let outcome = match command {
        Command::Check(check) => check.run(&mut output),
    };
    if let Err(error) = outcome {
        output.diagnose(&error);
    }
    output.finish()
}
