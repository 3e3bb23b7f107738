//! The compilations in a `clang` command, run again to watch their passes.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::Optimizer;
use super::dumps::PRINT_FLAGS;
use crate::input::tools;

/// The actions of `clang -cc1` that run the optimizer.
const ACTIONS: [&str; 4] = ["-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"];

/// The options whose next argument is a file to write.
const OUTPUTS: [&str; 7] = [
    "-o",
    "-dependency-file",
    "-diagnostic-log-file",
    "-header-include-file",
    "-opt-record-file",
    "-serialize-diagnostic-file",
    "-split-dwarf-output",
];

/// The options that have such a file joined to them.
const JOINED_OUTPUTS: [&str; 4] =
    ["-coverage-notes-file=", "-fthin-link-bitcode=", "-ftime-trace=", "-stats-file="];

/// One source file's way through the compiler.
#[derive(Debug, PartialEq, Eq)]
pub struct Compilation {
    /// The source's path; `-` is standard input.
    pub file: String,
    program: String,
    /// Without the action, and without any file to write.
    args: Vec<String>,
}

impl Compilation {
    /// Those that `clang ARGS` makes. A command that only preprocesses, assembles or links has none.
    pub fn all(clang: &Path, args: &[OsString], timeout: Duration) -> Result<Vec<Self>, String> {
        let [_, jobs] = tools::run(Command::new(clang).arg("-###").args(args), "--clang", &[], timeout)?;
        Ok(String::from_utf8_lossy(&jobs).lines().filter_map(Self::of_job).collect())
    }

    fn of_job(line: &str) -> Option<Self> {
        let words = shlex::split(line)?;
        let [program, mode, .., file] = words.as_slice() else { return None };
        if mode != "-cc1" || !words.iter().any(|word| ACTIONS.contains(&word.as_str())) {
            return None;
        }
        let (mut args, mut rest) = (Vec::new(), words[1..].iter().map(String::as_str));
        while let Some(word) = rest.next() {
            if OUTPUTS.contains(&word) {
                rest.next();
            } else if !ACTIONS.contains(&word) && !JOINED_OUTPUTS.iter().any(|start| word.starts_with(start))
            {
                args.push(word.to_owned());
            }
        }
        Some(Self { file: file.clone(), program: program.clone(), args })
    }

    /// Compiles the file to IR, and writes nothing.
    pub fn optimizer(&self, timeout: Duration) -> Result<Optimizer, String> {
        if self.file == "-" {
            return Err("standard input cannot be read twice".into());
        }
        let mut command = Command::new(&self.program);
        command.args(&self.args).args(["-emit-llvm", "-o", "-", "-w", "-fdebug-pass-manager"]);
        command.args(PRINT_FLAGS.iter().flat_map(|flag| ["-mllvm", flag])).stdin(Stdio::null());
        Optimizer::start(&mut command, timeout)
            .map_err(|error| tools::missing_program(Path::new(&self.program), "--clang", &error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_keeps_its_arguments_and_loses_its_outputs() {
        let job =
            r#" "/bin/cc" "-cc1" "-emit-obj" "-D" "A=\"\$\"" "-dependency-file" "a.d" "-o" "a.o" "a b.c""#;
        let found = Compilation::of_job(job).unwrap();
        assert_eq!(found.args, ["-cc1", "-D", "A=\"$\"", "a b.c"]);
        assert_eq!(found.file, "a b.c");
        assert_eq!(Compilation::of_job(&job.replace("-emit-obj", "-E")), None);
        assert_eq!(Compilation::of_job(&job.replace("-cc1", "-cc1as")), None);
    }
}
