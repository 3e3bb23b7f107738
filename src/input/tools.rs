//! The user's LLVM programs.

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

    pub(super) fn optimize(&self, text: &str, passes: &str) -> Result<String, String> {
        let text = text.trim_start_matches('\u{FEFF}');
        self.filter(&self.opt, "--opt", &["-S", &format!("-passes={passes}")], text.as_bytes())
    }

    pub(super) fn disassemble(&self, bitcode: &[u8]) -> Result<String, String> {
        self.filter(&self.llvm_dis, "--llvm-dis", &[], bitcode)
    }

    /// What `program` prints when it reads `input`. `flag` is how the user names another program.
    fn filter(&self, program: &Path, flag: &str, args: &[&str], input: &[u8]) -> Result<String, String> {
        let name = program.display();
        let (status, [stdout, stderr]) = run(Command::new(program).args(args), input, self.timeout)
            .map_err(|error| format!("cannot run `{name}`: {error}; give its path with {flag}"))?;
        let failure = match status {
            Some(status) if status.success() => {
                return String::from_utf8(stdout).map_err(|_| format!("the output of `{name}` is not text"));
            }
            Some(status) if status.code().is_some() => format!("failed with {status}"),
            Some(status) => format!("crashed with {status}"),
            None => {
                format!("seems to hang: it was stopped after {:?}; --opt-timeout allows more", self.timeout)
            }
        };
        let complaint = String::from_utf8_lossy(&stderr);
        let is_telling = |line: &&str| !BOILERPLATE.iter().any(|start| line.trim_start().starts_with(start));
        let lines = complaint.lines().filter(is_telling).take(COMPLAINT_LINES);
        Err(lines.fold(format!("`{name}` {failure}"), |message, line| message + "\n" + line))
    }
}

/// The exit status, unless the program had to be stopped, and its standard output and error.
fn run(
    command: &mut Command,
    input: &[u8],
    timeout: Duration,
) -> io::Result<(Option<ExitStatus>, [Vec<u8>; 2])> {
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input)?;
    stdin.rewind()?;
    let mut child = command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let status = child.wait_timeout(timeout)?;
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    let contents = |mut file: std::fs::File| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes)
    };
    Ok((status, [contents(stdout)?, contents(stderr)?]))
}
