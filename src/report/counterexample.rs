//! A counterexample, as the parts of a compiler's diagnostic.

use annotate_snippets::{Group, Level, Message, Title};

use super::listing;
use crate::explain::{Binding, Bytes, Call, CallOutcome, Counterexample, Object, ObjectKind, Run, listed};

/// The most characters of a value, and the most calls, objects and rows of bytes, that are shown.
const VALUE_LENGTH: usize = 100;
const MOST_ITEMS: usize = 10;
const ROW_LENGTH: usize = 8;
const STORY_WIDTH: usize = 95;

pub(super) fn groups<'a>(title: Title<'a>, example: &'a Counterexample) -> Vec<Group<'a>> {
    let vscale = example.vscale.map(|vscale| format!("vscale = {vscale}"));
    let inputs = Some(bindings(&example.inputs)).filter(|text| !text.is_empty());
    let inputs = Vec::from_iter(inputs.into_iter().chain(vscale));
    let memory =
        (!example.memory.is_empty()).then(|| labelled("memory", some_of(example.memory.iter().map(object))));
    let head = Group::with_title(title)
        .elements((!inputs.is_empty()).then(|| labelled("input", inputs.join(", "))))
        .elements(memory);
    let choices =
        "the source has choices here; this is one of its runs, and none of them matches the target's";
    let source = run("source", &example.source)
        .elements(example.source.has_choices.then(|| Level::NOTE.message(choices)));
    let why = Group::with_title(
        Level::HELP.with_name("why").primary_title(textwrap::fill(&example.story, STORY_WIDTH)),
    );
    let adds_to_title = !example.story.trim_end_matches('.').eq_ignore_ascii_case(&example.summary);
    [head, source, run("target", &example.target)].into_iter().chain(adds_to_title.then_some(why)).collect()
}

fn run<'a>(side: &'static str, run: &'a Run) -> Group<'a> {
    let calls = (!run.calls.is_empty()).then(|| labelled("calls", some_of(run.calls.iter().map(call))));
    let title = Level::INFO.with_name(side).primary_title(shortened(&run.outcome));
    Group::with_title(title).elements(listing::snippets(run)).elements(calls)
}

/// A message is printed as it is, so control characters from the input are taken out.
fn labelled(label: &'static str, text: String) -> Message<'static> {
    Level::NOTE.with_name(label).message(text.replace(|c: char| c.is_control() && c != '\n', "?"))
}

pub(super) fn bindings(values: &[Binding]) -> String {
    let values = values.iter().map(|Binding { name, value, .. }| format!("{name} = {}", shortened(value)));
    values.collect::<Vec<_>>().join(", ")
}

pub(super) fn shortened(text: &str) -> String {
    text.char_indices()
        .nth(VALUE_LENGTH)
        .map_or_else(|| text.to_owned(), |(cut, _)| format!("{}...", &text[..cut]))
}

/// The first few items, each on its own lines.
fn some_of(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = (items.len() > MOST_ITEMS).then(|| format!("and {} more", items.len() - MOST_ITEMS));
    items.take(MOST_ITEMS).chain(more).collect::<Vec<_>>().join("\n")
}

fn call(call: &Call) -> String {
    let writes = call
        .writes
        .iter()
        .map(|write| format!("writes {} to {}", shortened(&write.bytes.join(" ")), write.at));
    let frees = call.frees.iter().map(|object| format!("frees {object}"));
    let end = match (&call.result, call.outcome) {
        (Some(result), CallOutcome::Returns) => format!("returns {}", shortened(result)),
        (_, outcome) => outcome.to_string(),
    };
    let deeds: Vec<_> = writes.take(MOST_ITEMS).chain(frees).chain([end]).collect();
    let args: Vec<_> = call.args.iter().map(|arg| shortened(arg)).collect();
    if !call.callee.starts_with('@') && deeds == ["returns"] {
        return format!("line {}: {} ({})", call.line, call.callee, args.join(", "));
    }
    let gap = if call.callee.starts_with('@') { "" } else { " " };
    format!("line {}: {}{gap}({}) {}", call.line, call.callee, args.join(", "), listed(&deeds))
}

fn object(object: &Object) -> String {
    let Object { name, address, size, .. } = object;
    let traits = [
        (object.kind == ObjectKind::Heap && name.starts_with("obj")).then_some(", on the heap"),
        (!object.writable).then_some(", read-only"),
        (!object.alive).then_some(", already dead"),
    ];
    let traits: String = traits.into_iter().flatten().collect();
    let mut text =
        format!("{name}: {size} byte{} at {address:#x}{traits}", if *size == 1 { "" } else { "s" });
    let rows: Vec<_> = object.bytes.iter().flat_map(rows).collect();
    if !rows.is_empty() {
        text += &format!("\n{}", some_of(rows.into_iter()));
    }
    text
}

/// Bytes in columns, with a line for each of their states.
fn rows(bytes: &Bytes) -> Vec<String> {
    let states = [("before", &bytes.before), ("source", &bytes.source), ("target", &bytes.target)];
    let states: Vec<_> =
        states.into_iter().filter_map(|(label, state)| Some((label, state.as_ref()?))).collect();
    let length = states.first().map_or(0, |(_, state)| state.len());
    let row = |start: usize| {
        let columns = start..length.min(start + ROW_LENGTH);
        let width = |column: usize| states.iter().map(|(_, state)| state[column].len()).max().unwrap_or(0);
        let offset = format!("+{}", bytes.offset + start as u64);
        let line = |(index, (label, state)): (usize, &(&str, &Vec<String>))| {
            let cells: String =
                columns.clone().map(|column| format!(" {:1$}", state[column], width(column))).collect();
            format!(
                "  {:2$} {label}{}",
                if index == 0 { &offset } else { "" },
                cells.trim_end(),
                offset.len().max(3)
            )
        };
        states.iter().enumerate().map(line).collect::<Vec<_>>().join("\n")
    };
    (0..length).step_by(ROW_LENGTH).map(row).collect()
}
