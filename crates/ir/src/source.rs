//! Source text, places in it, and errors that point at them.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// A range of bytes in a [`Source`]. What was not parsed from text has the empty default span.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// The text that a module was parsed from.
#[derive(Clone, Debug, Default)]
pub struct Source {
    text: Arc<str>,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    pub fn new(text: impl Into<Arc<str>>) -> Self {
        Self { text: text.into(), line_starts: OnceLock::new() }
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.range()]
    }

    /// The line on which `span` starts, counted from 1.
    pub fn line(&self, span: Span) -> u32 {
        self.line_starts().partition_point(|&start| start <= span.start) as u32
    }

    /// Where `span` starts.
    pub fn position(&self, span: Span) -> Position {
        let line = self.line(span);
        let before = self.slice(Span { start: self.line_starts()[line as usize - 1], end: span.start });
        Position { line, column: before.chars().count() as u32 + 1 }
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let after_newlines = self.text.match_indices('\n').map(|(offset, _)| offset as u32 + 1);
            std::iter::once(0).chain(after_newlines).collect()
        })
    }
}

/// A fault in the input: where it is, and its cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub span: Span,
    pub message: Box<str>,
}

impl Error {
    #[cold]
    pub fn new(span: Span, message: impl Into<Box<str>>) -> Self {
        Self { span, message: message.into() }
    }
}
