//! The user's LLVM programs.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// The most lines of a program's complaint that are passed on. A crash prints a long stack trace.
const COMPLAINT_LINES: usize = 4;

/// Where to find LLVM's programs. A bare name is looked up on `PATH`.
#[derive(Clone, Debug)]
pub struct Tools {
    pub opt: PathBuf,
    pub llvm_dis: PathBuf,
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
        Self { opt, llvm_dis }
    }

    pub(super) fn optimize(&self, text: &str, passes: &str) -> Result<String, String> {
        let text = text.trim_start_matches('\u{FEFF}');
        filter(&self.opt, "--opt", &["-S", &format!("-passes={passes}")], text.as_bytes())
    }

    pub(super) fn disassemble(&self, bitcode: &[u8]) -> Result<String, String> {
        filter(&self.llvm_dis, "--llvm-dis", &[], bitcode)
    }
}

/// What `program` prints when it reads `input`. `flag` is how the user names another program.
fn filter(program: &Path, flag: &str, args: &[&str], input: &[u8]) -> Result<String, String> {
    let name = program.display();
    let Output { status, stdout, stderr } = run(program, args, input)
        .map_err(|error| format!("cannot run `{name}`: {error}; give its path with {flag}"))?;
    if !status.success() {
        let complaint = String::from_utf8_lossy(&stderr);
        let lines: String = complaint.lines().take(COMPLAINT_LINES).flat_map(|line| ["\n", line]).collect();
        return Err(format!("`{name}` failed with {status}{lines}"));
    }
    String::from_utf8(stdout).map_err(|_| format!("the output of `{name}` is not text"))
}

fn run(program: &Path, args: &[&str], input: &[u8]) -> io::Result<Output> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    Command::new(program).args(args).stdin(file).output()
}
