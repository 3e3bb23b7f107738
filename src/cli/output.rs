//! Standard output, standard error, the progress bar and the exit status.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use bezoar::{Answer, Diagnostic, Severity};
use indicatif::{ProgressBar, ProgressStyle};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// For people
    Text,
    /// One object a line
    Json,
    /// To paste into a document
    Markdown,
}

pub(crate) fn json_line(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("a report has only strings as keys") + "\n"
}

/// The words as a shell would have to be given them.
pub(crate) fn command_line(words: &[impl AsRef<str>]) -> String {
    shlex::try_join(words.iter().map(AsRef::as_ref)).expect("an argument holds no NUL")
}

/// How a run went, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Valid,
    Undecided,
    Invalid,
    Error,
}

impl From<Answer> for Status {
    fn from(answer: Answer) -> Self {
        match answer {
            Answer::Valid => Self::Valid,
            Answer::Invalid => Self::Invalid,
            Answer::Bounded | Answer::Unknown | Answer::Unsupported => Self::Undecided,
        }
    }
}

/// Results go to standard output, and diagnostics to standard error.
pub(crate) struct Output {
    status: Status,
    closed: bool,
    progress: Progress,
}

/// A bar, if standard error is a terminal.
#[derive(Clone, Default)]
pub(crate) struct Progress(Option<ProgressBar>);

impl Output {
    pub(crate) fn new() -> Self {
        Self { status: Status::Valid, closed: false, progress: Progress::default() }
    }

    /// Whether results should be in colour.
    pub(crate) fn colour(&self) -> bool {
        AutoStream::choice(&io::stdout()) != ColorChoice::Never
    }

    /// Writes whole lines, at once.
    pub(crate) fn print(&mut self, text: &str) {
        if self.closed {
            return;
        }
        let Err(error) = self.progress.suspend(|| io::stdout().write_all(text.as_bytes())) else { return };
        self.closed = true;
        // The rest of the run is lost, so it cannot count as all valid.
        self.raise(Status::Undecided);
        if error.kind() != io::ErrorKind::BrokenPipe {
            self.diagnose(&Diagnostic::error(format!("cannot write the results: {error}")));
        }
    }

    pub(crate) fn diagnose(&mut self, diagnostic: &Diagnostic) {
        if diagnostic.severity == Severity::Error {
            self.raise(Status::Error);
        }
        let text = diagnostic.render(AutoStream::choice(&io::stderr()) != ColorChoice::Never);
        // There is nowhere left to report a failure.
        _ = self.progress.suspend(|| io::stderr().write_all(text.as_bytes()));
    }

    /// Whether no more results can be written.
    pub(crate) fn is_closed(&self) -> bool {
        self.closed
    }

    pub(crate) fn status(&self) -> Status {
        self.status
    }

    pub(crate) fn raise(&mut self, status: Status) {
        self.status = self.status.max(status);
    }

    pub(crate) fn show_progress(&mut self, steps: usize) -> Progress {
        self.show(steps, "{wide_bar} {pos}/{len}")
    }

    /// Progress whose end is not known.
    pub(crate) fn show_count(&mut self) -> Progress {
        self.show(0, "{spinner} {pos} checked")
    }

    fn show(&mut self, steps: usize, template: &str) -> Progress {
        self.progress = Progress(io::stderr().is_terminal().then(|| {
            let style = ProgressStyle::with_template(template).expect("the template is sound");
            ProgressBar::new(steps as u64).with_style(style)
        }));
        self.progress.clone()
    }

    pub(crate) fn hide_progress(&mut self) {
        self.progress.0.take().inspect(|bar| bar.finish_and_clear());
    }

    pub(crate) fn finish(self) -> ExitCode {
        ExitCode::from(match self.status {
            Status::Valid => 0,
            Status::Invalid => 1,
            Status::Error => 2,
            Status::Undecided => 3,
        })
    }
}

impl Progress {
    pub(crate) fn step(&self) {
        self.0.iter().for_each(|bar| bar.inc(1));
    }

    /// Counts `steps` in place of one, once it is known what that one is made of.
    pub(crate) fn replace_step(&self, steps: usize) {
        if let Some(bar) = &self.0 {
            bar.inc_length(steps as u64);
            bar.dec_length(1);
        }
    }

    fn suspend<T>(&self, write: impl FnOnce() -> T) -> T {
        match &self.0 {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }
}
