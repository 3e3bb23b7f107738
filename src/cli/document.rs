//! Paragraphs, tables and code, as plain text or as Markdown.

use crate::output::Format;

const WIDTH: usize = 100;
/// A table wider than this has its headings on lines of their own, in plain text.
const TABLE_WIDTH: usize = 140;

/// In any text, backticks mark code and nothing else has a meaning.
pub(crate) struct Document {
    markdown: bool,
    blocks: Vec<String>,
}

impl Document {
    pub(crate) fn new(format: Format) -> Self {
        Self { markdown: format == Format::Markdown, blocks: Vec::new() }
    }

    pub(crate) fn heading(&mut self, text: &str) {
        let text = self.inline(text);
        self.blocks.push(match self.markdown {
            true => format!("### {text}"),
            false => format!("{text}\n{}", "-".repeat(width(&text).min(WIDTH))),
        });
    }

    pub(crate) fn paragraph(&mut self, text: &str) {
        let text = self.inline(text);
        self.blocks.push(if self.markdown { text } else { wrap(&text, "", "") });
    }

    pub(crate) fn list(&mut self, items: impl IntoIterator<Item = String>) {
        let item = |text: String| match self.markdown {
            true => format!("- {}", self.inline(&text)),
            false => wrap(&self.inline(&text), "- ", "  "),
        };
        let items = Vec::from_iter(items.into_iter().map(item));
        self.blocks.extend((!items.is_empty()).then(|| items.join("\n")));
    }

    /// Lines to be shown as they are.
    pub(crate) fn code(&mut self, language: &str, code: &str) {
        let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let (fence, code) = ("`".repeat(longest.max(2) + 1), code.trim_end());
        self.blocks.push(if self.markdown {
            format!("{fence}{language}\n{code}\n{fence}")
        } else {
            code.into()
        });
    }

    pub(crate) fn table(&mut self, headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        let cell = |text: &str| match self.markdown {
            true => self.inline(text).replace('|', "\\|"),
            false => self.inline(text).replace('`', ""),
        };
        let headings = Vec::from_iter(headings.iter().map(|text| cell(text)));
        let rows =
            Vec::from_iter(rows.into_iter().map(|row| Vec::from_iter(row.iter().map(|text| cell(text)))));
        let lines = if self.markdown {
            let rule = vec!["---".to_owned(); headings.len()];
            [&headings, &rule]
                .into_iter()
                .chain(&rows)
                .map(|row| format!("| {} |", row.join(" | ")))
                .collect()
        } else {
            columns(&headings, &rows)
        };
        self.blocks.push(lines.join("\n"));
    }

    pub(crate) fn finish(self) -> String {
        self.blocks.join("\n\n") + "\n"
    }

    fn inline(&self, text: &str) -> String {
        let text = text.replace(char::is_control, "?");
        if !self.markdown {
            return text;
        }
        let parts = Vec::from_iter(text.split('`'));
        let inner = parts.get(1..parts.len() - 1).unwrap_or_default();
        if parts.len() % 2 == 0 || inner.contains(&"") {
            return escape(&text);
        }
        let part =
            |(index, part): (usize, &&str)| if index % 2 == 0 { escape(part) } else { format!("`{part}`") };
        parts.iter().enumerate().map(part).collect()
    }
}

fn escape(text: &str) -> String {
    text.chars().flat_map(|c| "\\`*_[]<>&#~@".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

fn width(text: &str) -> usize {
    textwrap::core::display_width(text)
}

fn wrap(text: &str, first: &str, rest: &str) -> String {
    let options =
        textwrap::Options::new(WIDTH).initial_indent(first).subsequent_indent(rest).break_words(false);
    textwrap::fill(text, options.word_splitter(textwrap::WordSplitter::NoHyphenation))
}

/// Aligned lines. Where the headings would make those too long, the later ones form a staircase.
fn columns(headings: &[String], rows: &[Vec<String>]) -> Vec<String> {
    let of_cells = Vec::from_iter(
        (0..headings.len()).map(|at| rows.iter().map(|row| width(&row[at])).max().unwrap_or(0)),
    );
    let of_all =
        Vec::from_iter(of_cells.iter().zip(headings).map(|(&cells, heading)| cells.max(width(heading))));
    let total = |widths: &[usize]| widths.iter().map(|width| width + 2).sum::<usize>();
    let stairs = total(&of_all) > TABLE_WIDTH && total(&of_cells) < total(&of_all) * 2 / 3;
    let widths = if stairs { &of_cells } else { &of_all };
    let line = |cells: &[String]| {
        let padded = cells
            .iter()
            .zip(widths)
            .map(|(cell, room)| cell.clone() + &" ".repeat(room.saturating_sub(width(cell)) + 2));
        padded.collect::<String>().trim_end().to_owned()
    };
    let first = (0..headings.len()).find(|&at| width(&headings[at]) > widths[at]).unwrap_or(headings.len());
    let step = |at: usize| {
        let before = (0..at).map(|earlier| if earlier < first { String::new() } else { "|".into() });
        line(&Vec::from_iter(before.chain([headings[at].clone()])))
    };
    let last = (0..headings.len()).map(|at| if at < first { headings[at].clone() } else { "|".into() });
    let head = (first..headings.len()).map(step).chain([line(&Vec::from_iter(last))]);
    head.chain(rows.iter().map(|row| line(row))).collect()
}
