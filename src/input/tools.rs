//! The user's LLVM programs.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use wait_timeout::ChildExt;

/// The most lines of a program's complaint that are passed on.
const COMPLAINT_LINES: usize = 4;

/// How the lines of a crash report start that say nothing about the input.
const BOILERPLATE: [&str; 4] = ["PLEASE submit", "Stack dump", "0.\tProgram arguments", "#"];

/// Where to find LLVM's programs. A bare name is looked up on `PATH`.
#[derive(Clone, Debug)]
pub struct Tools {
    pub opt: PathBuf,
    pub llvm_dis: PathBuf,
    /// How long one of them may take, before it counts as hanging.
    pub timeout: Duration,
}

impl Default for Tools {
    fn default() -> Self {
        Self::beside("opt".into())
    }
}

impl Tools {
    /// The programs that come with this `opt`: `bin/opt-22` goes with `bin/llvm-dis-22`.
    pub fn beside(opt: PathBuf) -> Self {
        let version = opt.file_name().and_then(|name| name.to_str()?.strip_prefix("opt"));
        let llvm_dis =
            version.map_or("llvm-dis".into(), |version| opt.with_file_name(format!("llvm-dis{version}")));
        Self { opt, llvm_dis, timeout: Duration::from_secs(60) }
    }

    pub(crate) fn optimize(&self, text: &str, passes: &str) -> Result<String, String> {
        let text = text.trim_start_matches('\u{FEFF}');
        self.filter(&self.opt, "--opt", &["-S", &format!("-passes={passes}")], text.as_bytes())
    }

    pub(super) fn disassemble(&self, bitcode: &[u8]) -> Result<String, String> {
        self.filter(&self.llvm_dis, "--llvm-dis", &[], bitcode)
    }

    /// What `program` prints when it reads `input`.
    pub(crate) fn filter(
        &self,
        program: &Path,
        flag: &str,
        args: &[&str],
        input: &[u8],
    ) -> Result<String, String> {
        let [stdout, _] = run(Command::new(program).args(args), flag, input, self.timeout)?;
        String::from_utf8(stdout).map_err(|_| format!("the output of `{}` is not text", program.display()))
    }
}

/// The standard output and error of a command that succeeds. `flag` is how the user names another program.
pub(crate) fn run(
    command: &mut Command,
    flag: &str,
    input: &[u8],
    timeout: Duration,
) -> Result<[Vec<u8>; 2], String> {
    let program = PathBuf::from(command.get_program());
    match capture(command, input, timeout).map_err(|error| missing_program(&program, flag, &error))? {
        (Some(status), streams) if status.success() => Ok(streams),
        (status, [_, stderr]) => Err(failure(&program, status, timeout, &String::from_utf8_lossy(&stderr))),
    }
}

/// Says that a program could not be started, and that `flag` names another.
pub fn missing_program(program: &Path, flag: &str, error: &io::Error) -> String {
    format!("cannot run `{}`: {error}; give its path with {flag}", program.display())
}

/// Says how a program failed. It has no status if it had to be stopped.
pub(crate) fn failure(
    program: &Path,
    status: Option<ExitStatus>,
    timeout: Duration,
    complaint: &str,
) -> String {
    let how = match status {
        Some(status) if status.code().is_some() => format!("failed with {status}"),
        Some(status) => format!("crashed with {status}"),
        None => format!("seems to hang: it was stopped after {timeout:?}; --opt-timeout allows more"),
    };
    let is_telling = |line: &&str| !BOILERPLATE.iter().any(|start| line.trim_start().starts_with(start));
    let lines = complaint.lines().filter(is_telling).take(COMPLAINT_LINES);
    lines.fold(format!("`{}` {how}", program.display()), |message, line| message + "\n" + line)
}

fn capture(
    command: &mut Command,
    input: &[u8],
    timeout: Duration,
) -> io::Result<(Option<ExitStatus>, [Vec<u8>; 2])> {
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(file_of(input)?).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let mut child = command.spawn()?;
    let status = child.wait_timeout(timeout)?;
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    Ok((status, [contents(stdout)?, contents(stderr)?]))
}

/// A temporary file, ready to be read.
pub(crate) fn file_of(bytes: &[u8]) -> io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes)?;
    file.rewind().map(|()| file)
}

pub(crate) fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes).map(|_| bytes)
}
