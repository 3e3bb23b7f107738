//! The module after each pass that changes it, as a running `opt` or `clang` prints it.

use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use wait_timeout::ChildExt;

use crate::input::tools::{self, Tools};
use crate::workers::lock;

/// They make LLVM print the whole module before and after each change.
pub(super) const PRINT_FLAGS: [&str; 3] = ["-print-changed", "-print-before-changed", "-print-module-scope"];

/// How many modules the optimizer may be ahead of the checks.
const READ_AHEAD: usize = 4;
/// The most lines that are kept of what else it says.
const KEPT_LINES: usize = 32;

/// How the lines of a printed module start, outside a function's body.
const TOP_LEVEL: [&str; 13] = [
    "\n",
    ";",
    "@",
    "%",
    "$",
    "!",
    "^",
    "define ",
    "declare ",
    "attributes ",
    "target ",
    "source_filename ",
    "module asm ",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Pass {
    /// As LLVM names its class.
    pub name: String,
    /// Whether it runs on a module or a group of functions, so that it can see a function's callers.
    pub interprocedural: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Dump {
    /// What made it from the dump before.
    pub pass: Pass,
    pub text: Arc<str>,
}

/// A run of LLVM's optimizer. Dropping it stops the program.
pub struct Optimizer {
    program: PathBuf,
    child: Child,
    /// Where the final module goes; `None` once the run is over.
    output: Option<std::fs::File>,
    dumps: Receiver<Dump>,
    activity: Arc<Mutex<Activity>>,
    timeout: Duration,
}

/// What the optimizer has said between dumps.
#[derive(Default)]
struct Activity {
    /// How many passes have started.
    started: u64,
    has_dumped: bool,
    running: Option<Pass>,
    /// The passes since the last dump that deleted their loop or group of functions. They get no dump.
    undumped: Vec<Pass>,
    /// Other lines, since the last pass started.
    remarks: Vec<String>,
}

impl Optimizer {
    /// Starts `opt -passes=PASSES` on a module.
    pub fn opt(tools: &Tools, text: &str, passes: &str) -> Result<Self, String> {
        let mut command = Command::new(&tools.opt);
        command.args(["-S", &format!("-passes={passes}"), "-debug-pass-manager"]).args(PRINT_FLAGS);
        tools::file_of(text.trim_start_matches('\u{FEFF}').as_bytes())
            .and_then(|input| Self::start(command.stdin(input), tools.timeout))
            .map_err(|error| tools::missing_program(&tools.opt, "--opt", &error))
    }

    /// The command must print dumps and the passes that it runs, and write the final module as its output.
    pub(super) fn start(command: &mut Command, timeout: Duration) -> io::Result<Self> {
        let output = tempfile::tempfile()?;
        let mut child = command.stdout(output.try_clone()?).stderr(Stdio::piped()).spawn()?;
        let stream = BufReader::with_capacity(1 << 16, child.stderr.take().expect("it is piped"));
        let ((sender, dumps), activity) = (mpsc::sync_channel(READ_AHEAD), Arc::<Mutex<_>>::default());
        let shared = activity.clone();
        let program = command.get_program().into();
        let optimizer = Self { program, child, output: Some(output), dumps, activity, timeout };
        std::thread::Builder::new().spawn(move || read(stream, &shared, &sender))?;
        Ok(optimizer)
    }

    /// The first dump is the input, as LLVM reads it, and the last is the result.
    pub(super) fn next_dump(&mut self) -> Option<Result<Dump, String>> {
        self.output.as_ref()?;
        let patience = loop {
            let started = lock(&self.activity).started;
            match self.dumps.recv_timeout(self.timeout) {
                Ok(dump) => return Some(Ok(dump)),
                Err(RecvTimeoutError::Disconnected) => break self.timeout,
                Err(RecvTimeoutError::Timeout) if lock(&self.activity).started == started => {
                    break Duration::ZERO;
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        };
        let output = self.output.take()?;
        Some(self.finish(output, patience))
    }

    fn finish(&mut self, output: std::fs::File, patience: Duration) -> Result<Dump, String> {
        let lost = |error| format!("cannot read the output of `{}`: {error}", self.program.display());
        let status = self.child.wait_timeout(patience).map_err(lost)?;
        let mut activity = lock(&self.activity);
        if status.is_some_and(|status| status.success()) {
            if !activity.has_dumped {
                return Err(format!(
                    "`{}` does not print its passes as LLVM 16 to 22 do",
                    self.program.display()
                ));
            }
            let text = String::from_utf8_lossy(&tools::contents(output).map_err(lost)?).into();
            return Ok(Dump { pass: activity.take_undumped(), text });
        }
        let during = activity.running.as_ref().map(|pass| format!("in {}, ", pass.name)).unwrap_or_default();
        Err(during + &tools::failure(&self.program, status, self.timeout, &activity.remarks.join("\n")))
    }
}

impl Drop for Optimizer {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Pass {
    /// Reads `PASS on UNIT ...`.
    fn new(heading: &str) -> Self {
        let (name, unit) = heading.split_once(" on ").unwrap_or((heading, "[module]"));
        Self { name: name.to_owned(), interprocedural: unit.starts_with(['[', '(']) }
    }
}

impl Activity {
    /// Takes in a line that is no part of a module. If a module follows, this gives the pass that made it.
    fn hear(&mut self, line: &str) -> Option<Pass> {
        let Some(banner) = line.strip_prefix("*** IR ").and_then(|line| line.strip_suffix(" ***")) else {
            if let Some(heading) = line.trim_start().strip_prefix("Running pass: ") {
                (self.started, self.running) = (self.started + 1, Some(Pass::new(heading)));
                self.remarks.clear();
            } else if self.remarks.len() < KEPT_LINES && !is_bookkeeping(line) {
                self.remarks.push(line.to_owned());
            }
            return None;
        };
        if let Some(name) = banner.strip_prefix("Pass ").and_then(|rest| rest.strip_suffix(" invalidated")) {
            let pass = self.running.clone().filter(|pass| pass.name == name && !self.undumped.contains(pass));
            self.undumped.extend(pass);
        }
        self.has_dumped = true;
        match banner.strip_prefix("Dump After ") {
            Some(heading) if heading.ends_with(" omitted because no change") => None,
            Some(heading) => Some(Pass::new(heading)),
            None => banner.starts_with("Dump ").then(|| self.take_undumped()),
        }
    }

    /// What is to blame for a change that has no dump of its own.
    fn take_undumped(&mut self) -> Pass {
        let passes = std::mem::take(&mut self.undumped);
        if passes.is_empty() {
            return Pass::new("an unnamed pass");
        }
        let names = Vec::from_iter(passes.iter().map(|pass| pass.name.as_str()));
        Pass { name: names.join(" or "), interprocedural: passes.iter().any(|pass| pass.interprocedural) }
    }
}

fn is_bookkeeping(line: &str) -> bool {
    let starts = ["Running analysis", "Invalidating analysis", "Clearing all analysis", "Skipping pass"];
    starts.iter().any(|start| line.trim_start().starts_with(start))
}

/// Sends each module in `stream` that differs from the one before, until nobody listens.
fn read(mut stream: impl BufRead, activity: &Mutex<Activity>, dumps: &SyncSender<Dump>) -> Option<()> {
    let (mut bytes, mut text, mut latest) = (Vec::new(), String::new(), Arc::<str>::from(""));
    let (mut pass, mut in_body) = (None, false);
    loop {
        bytes.clear();
        let is_over = stream.read_until(b'\n', &mut bytes).ok()? == 0;
        let line = String::from_utf8_lossy(&bytes);
        if pass.is_some() && !is_over && (in_body || TOP_LEVEL.iter().any(|start| line.starts_with(start))) {
            in_body = if in_body { !line.starts_with('}') } else { line.starts_with("define ") };
            text.push_str(&line);
            continue;
        }
        if let Some(pass) = pass.filter(|_| !in_body && text != *latest) {
            latest = text.as_str().into();
            dumps.send(Dump { pass, text: latest.clone() }).ok()?;
        }
        if is_over {
            return Some(());
        }
        text.clear();
        pass = lock(activity).hear(line.trim_end());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_change_goes_to_the_pass_that_made_it() {
        let stream = "*** IR Dump At Start ***\ndefine 0 {\nlabel:\n}\n\
            Running pass: Idle on f (1 instruction)\n\
            *** IR Dump After Idle on f omitted because no change ***\n\
            Running pass: Delete on loop %l in function f\n\
            *** IR Pass Delete invalidated ***\n\
            *** IR Pass PassManager<Loop> invalidated ***\n\
            Running pass: Inline on (f) (1 node)\n\
            *** IR Dump Before Inline on (f) ***\n@1\n\
            *** IR Dump After Inline on (f) ***\n@2\nwarning: no part of it\n\
            *** IR Dump Before Fold on f ***\n@2\n\
            *** IR Dump After Fold on f ***\n@3\n";
        let (sender, dumps) = mpsc::sync_channel(9);
        read(stream.as_bytes(), &Mutex::default(), &sender);
        let show = |Dump { pass, text }| format!("{} {} {text}", pass.name, pass.interprocedural);
        assert_eq!(
            Vec::from_iter(dumps.try_iter().map(show)),
            [
                "an unnamed pass true define 0 {\nlabel:\n}\n",
                "Delete false @1\n",
                "Inline true @2\n",
                "Fold false @3\n"
            ]
        );
    }
}
