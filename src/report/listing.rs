//! A function's text, with a run's values beside its lines.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Snippet};
use bezoar_ir::GlobalId;

use super::counterexample::{bindings, shortened};
use crate::diagnostic::line_around;
use crate::explain::{Run, Step};

/// A function with no more lines of code than this is shown whole.
const WHOLE_LINES: usize = 24;
/// The most lines shown of a longer one, besides those with a remark.
const MOST_LINES: usize = 32;
/// The most callees that are shown.
const MOST_CALLEES: usize = 3;
/// Values start no further right than this, unless their line is longer.
const VALUE_COLUMN: usize = 64;
const CODE_LENGTH: usize = 120;

struct Line<'a> {
    /// Where it starts in the file.
    start: usize,
    /// Without its comment.
    code: String,
    steps: &'a [Step],
    shown: bool,
}

/// The function of a run, and then those callees that matter.
pub(super) fn snippets(run: &Run) -> impl Iterator<Item = Snippet<'_, Annotation<'_>>> {
    let of_callees = run.steps.iter().filter(|step| step.relevant && step.function != run.function);
    let mut callees: Vec<_> = of_callees.map(|step| step.function).collect();
    callees.dedup();
    callees.truncate(MOST_CALLEES);
    std::iter::once(run.function).chain(callees).map(|function| snippet(run, function))
}

fn snippet(run: &Run, function: GlobalId) -> Snippet<'_, Annotation<'_>> {
    let lines = lines(run, function);
    let widths = lines.iter().filter(|line| line.shown).map(|line| line.code.chars().count());
    let column = widths.filter(|&width| width <= VALUE_COLUMN).max().unwrap_or(0);
    let (mut text, mut annotations) = (String::new(), Vec::new());
    for line in &lines {
        let start = text.len();
        text += &match values(line.steps) {
            values if values.is_empty() => format!("{}\n", line.code),
            values => format!("{:column$}  ; {values}\n", line.code),
        };
        annotations.extend(line.shown.then(|| AnnotationKind::Visible.span(start..start + line.code.len())));
        for (step, remark) in line.steps.iter().filter_map(|step| Some((step, step.remark.as_ref()?))) {
            let Range { start: from, end: to } = step.span.range();
            let place = |offset: usize| start + line.code.floor_char_boundary(offset - line.start);
            annotations.push(AnnotationKind::Primary.span(place(from)..place(to)).label(shortened(remark)));
        }
    }
    let module = &run.file.module;
    let first = module.source.line(module[function].span) as usize;
    Snippet::source(text).path(&run.file.name).line_start(first).annotations(annotations)
}

fn lines(run: &Run, function: GlobalId) -> Vec<Line<'_>> {
    let (module, text) = (&run.file.module, run.file.module.source.text());
    let span = module[function].span.range();
    let mut start = line_around(text, span.start).start;
    let first = run.steps.partition_point(|step| (step.span.start as usize) < span.start);
    let (mut lines, mut later) = (Vec::new(), &run.steps[first..]);
    for whole in text[start..span.end].split_inclusive('\n') {
        let end = start + whole.len();
        let (steps, rest) = later.split_at(later.partition_point(|step| (step.span.start as usize) < end));
        let code = code_of(whole);
        lines.push(Line { start, shown: !code.is_empty(), code, steps });
        (start, later) = (end, rest);
    }
    if lines.iter().filter(|line| line.shown).count() > WHOLE_LINES {
        let mut room = MOST_LINES;
        for line in lines.iter_mut().skip(1).rev() {
            line.shown = room > 0 && line.steps.iter().any(|step| step.relevant);
            room -= usize::from(line.shown);
        }
    }
    lines
}

/// A line without its comment, and cut short if it is long.
fn code_of(line: &str) -> String {
    let mut quoted = false;
    let comment = line.find(|c| {
        quoted ^= c == '"';
        c == ';' && !quoted
    });
    let code = line[..comment.unwrap_or(line.len())].trim_end();
    match code.char_indices().nth(CODE_LENGTH) {
        Some((cut, _)) => format!("{}...", &code[..cut]),
        None => code.to_owned(),
    }
}

fn values(steps: &[Step]) -> String {
    let text = |step: &Step| {
        let values = match step.values.as_slice() {
            [result] if steps.len() == 1 && !step.code.starts_with('@') => shortened(&result.value),
            values => bindings(values),
        };
        match step.times {
            times if times > 1 && (!values.is_empty() || step.remark.is_some()) => {
                format!("{values} (time {} of {times})", step.shown).trim_start().to_owned()
            }
            _ => values,
        }
    };
    steps.iter().map(text).filter(|text| !text.is_empty()).collect::<Vec<_>>().join(", ")
}
