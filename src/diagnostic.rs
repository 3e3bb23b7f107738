//! Messages about the input.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use bezoar_ir::Span;

use crate::File;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    Note,
}

/// A fault or a remark, with its place if it has one. `Display` shows it without colour.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    excerpt: Option<Box<Excerpt>>,
}

/// One line of a file, with a part of it marked.
#[derive(Clone, Debug)]
struct Excerpt {
    file: String,
    line: u32,
    text: String,
    marked: Range<usize>,
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self { severity, message: message.into(), excerpt: None }
    }

    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    /// Points the message at a place in `file`.
    pub fn at(self, file: &File, span: Span) -> Self {
        self.in_text(&file.name, &file.module.source, span)
    }

    pub(crate) fn in_text(self, name: &str, source: &bezoar_ir::Source, span: Span) -> Self {
        let line = line_around(source.text(), span.start as usize);
        let within = |offset: u32| (offset as usize).clamp(line.start, line.end) - line.start;
        let excerpt = Excerpt {
            file: name.to_owned(),
            line: source.line(span),
            marked: within(span.start)..within(span.end),
            text: source.text()[line].to_owned(),
        };
        Self { excerpt: Some(Box::new(excerpt)), ..self }
    }

    /// The message as a compiler shows one, ending in a newline.
    pub fn render(&self, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let snippet = self.excerpt.as_ref().map(|excerpt| {
            Snippet::source(&excerpt.text)
                .path(&excerpt.file)
                .line_start(excerpt.line as usize)
                .annotation(AnnotationKind::Primary.span(excerpt.marked.clone()))
        });
        let group = Group::with_title(level.primary_title(&self.message)).elements(snippet);
        renderer(colour).render(&[group]) + "\n"
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.render(false).trim_end())
    }
}

impl std::error::Error for Diagnostic {}

pub(crate) fn renderer(colour: bool) -> Renderer {
    if colour { Renderer::styled() } else { Renderer::plain() }
}

/// The line that holds `offset`, without its ending or a byte-order mark.
pub(crate) fn line_around(text: &str, offset: usize) -> Range<usize> {
    let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    let end = start + line.len();
    end - line.trim_start_matches('\u{FEFF}').len()..end
}
