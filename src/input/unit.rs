//! Which function is checked against which.

use std::sync::Arc;

use bezoar_ir::{DataLayout, Definition, Global, GlobalId, Module};
use bezoar_prove::{Both, Pair, Side, Subject};

use crate::{Diagnostic, File, Severity};

const PREFIXES: Both<&str> = Both { source: "src", target: "tgt" };

/// The pairs of functions in one module or two, and what stood in the way of others.
#[derive(Debug)]
pub struct Unit {
    /// The same file twice, if sources and targets share one.
    pub files: Both<Arc<File>>,
    /// In the order of the source. Each has two sound bodies, and one signature unless it is local.
    pub pairs: Vec<Both<GlobalId>>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Unit {
    /// Pairs `@src` with `@tgt`, `@src1` with `@tgt1`, and so on.
    pub fn within(file: File) -> Self {
        let file = Arc::new(file);
        let mut unit = Self::empty(Both::new(|_| file.clone()));
        for id in definitions(&file.module) {
            let Some((side, suffix)) = role(&file.module[id]) else { continue };
            let partner = format!("{}{suffix}", PREFIXES[opposite(side)]);
            match file.module.lookup(&partner).filter(|&other| is_definition(&file.module[other])) {
                Some(target) if side == Side::Source => unit.add(Both { source: id, target }),
                // A name such as `@srcloc` is no sign of a pair.
                None if !suffix.starts_with(char::is_alphabetic) => {
                    let partner = bezoar_ir::Name::from(partner.as_str());
                    unit.remark(Severity::Error, side, id, &format!("has no `@{partner}` to be paired with"));
                }
                _ => {}
            }
        }
        unit
    }

    /// Pairs functions by name or, if each file defines only one, those two.
    pub fn between(source: File, target: File) -> Self {
        let defined = [&source, &target].map(|file| definitions(&file.module).take(2).collect::<Vec<_>>());
        if let [&[first], &[second]] = defined.each_ref().map(Vec::as_slice) {
            return Self::of_modules(source, target, |unit| unit.add(Both { source: first, target: second }));
        }
        let has_own_pair = |file: &File| PREFIXES.iter().all(|name| file.module.lookup(name).is_some());
        let is_ambiguous = has_own_pair(&source) && has_own_pair(&target);
        let mut unit = Self::by_name(source, target);
        if is_ambiguous {
            let message = "two files are a source and a target, so one's `@src` is checked against the \
                           other's `@src`; to check each file's own pair, give them one at a time";
            unit.diagnostics.push(Diagnostic::new(Severity::Warning, message));
        }
        unit
    }

    /// Pairs functions by name only.
    pub fn by_name(source: File, target: File) -> Self {
        Self::of_modules(source, target, |unit| {
            let files = unit.files.clone();
            for side in [Side::Source, Side::Target] {
                let (own, other) = (&files[side].module, &files[opposite(side)]);
                for id in definitions(own) {
                    let namesake = other.module.global_named(&own[id].name);
                    match namesake.filter(|&namesake| is_definition(&other.module[namesake])) {
                        Some(target) if side == Side::Source => unit.add(Both { source: id, target }),
                        Some(_) => {}
                        None => {
                            let remark = format!("is not defined in {}, so it is no pair", other.name);
                            unit.remark(Severity::Note, side, id, &remark);
                        }
                    }
                }
            }
        })
    }

    pub fn pair(&self, index: usize) -> Pair<'_> {
        Both::new(|side| Subject { module: &self.files[side].module, id: self.pairs[index][side] })
    }

    pub fn is_one_file(&self) -> bool {
        Arc::ptr_eq(&self.files.source, &self.files.target)
    }

    /// Keeps the pairs that have one of these names on either side, and of the diagnostics only errors.
    pub fn select(&mut self, names: &[String]) {
        let is_wanted = |global: &Global| is_among(&global.name, names);
        let Both { source, target } = &self.files;
        self.pairs
            .retain(|ids| is_wanted(&source.module[ids.source]) || is_wanted(&target.module[ids.target]));
        self.diagnostics.retain(|diagnostic| diagnostic.severity != Severity::Note);
    }

    /// Says that there is no pair, if that is so and no error says why.
    pub(crate) fn require_pairs(&mut self, severity: Severity) {
        if self.pairs.is_empty() && self.diagnostics.iter().all(|found| found.severity != Severity::Error) {
            let Both { source, target } = &self.files;
            let message = if self.is_one_file() {
                format!("{} has no pair: it defines no `@src` and `@tgt`", source.name)
            } else {
                format!("{} and {} have no pair: no function is defined in both", source.name, target.name)
            };
            self.diagnostics.push(Diagnostic::new(severity, message));
        }
    }

    /// A unit with no pairs yet, and with the error of each broken function and the parser's warnings.
    fn empty(files: Both<Arc<File>>) -> Self {
        let mut unit = Self { files, pairs: Vec::new(), diagnostics: Vec::new() };
        for file in unit.files.iter().take(if unit.is_one_file() { 1 } else { 2 }) {
            let errors = file.module.errors().map(|(_, error)| file.error(error));
            unit.diagnostics.extend(errors.chain(file.warnings()));
        }
        unit
    }

    fn of_modules(source: File, target: File, find_pairs: impl FnOnce(&mut Self)) -> Self {
        let mut unit = Self::empty(Both { source: Arc::new(source), target: Arc::new(target) });
        let Both { source, target } = &unit.files;
        if mean_the_same(&source.module.layout, &target.module.layout) {
            find_pairs(&mut unit);
        } else {
            let [first, second] =
                [source, target].map(|file| format!("{} has {:?}", file.name, file.module.layout.text));
            let error = Diagnostic::error(format!("the data layouts differ: {first}, but {second}"));
            unit.diagnostics.push(error);
        }
        unit
    }

    fn add(&mut self, ids: Both<GlobalId>) {
        let modules = Both::new(|side| &self.files[side].module);
        let Both { source, target } =
            Both::new(|side| Subject { module: modules[side], id: ids[side] }.function());
        if source.body().is_none() || target.body().is_none() {
            return;
        }
        // A pass may give a local function another signature, so that is no fault in the input.
        let may_change = !self.is_one_file() && modules.source[ids.source].linkage.is_local();
        if source.signature == target.signature || may_change {
            self.pairs.push(ids);
        } else {
            let remark = format!(
                "has the signature `{}`, but its source has `{}`",
                target.signature, source.signature
            );
            self.remark(Severity::Error, Side::Target, ids.target, &remark);
        }
    }

    fn remark(&mut self, severity: Severity, side: Side, id: GlobalId, remark: &str) {
        let (file, global) = (&self.files[side], &self.files[side].module[id]);
        let message = format!("`@{}` {remark}", global.name);
        self.diagnostics.push(Diagnostic::new(severity, message).at(file, global.name_span));
    }
}

/// Whether the user's `names` include this one, with or without its `@` and its quotes.
pub(crate) fn is_among(name: &bezoar_ir::Name, names: &[String]) -> bool {
    let (quoted, bare) = (name.to_string(), name.as_str());
    let mut names = names.iter().map(|name| name.strip_prefix('@').unwrap_or(name));
    names.any(|name| name == quoted || Some(name) == bare)
}

fn opposite(side: Side) -> Side {
    if side == Side::Source { Side::Target } else { Side::Source }
}

/// Whether it is a function that was meant to have a body. A broken one counts, as it has its own error.
fn is_definition(global: &Global) -> bool {
    global.function().is_some_and(|function| !matches!(function.definition, Definition::Declared))
}

fn definitions(module: &Module) -> impl Iterator<Item = GlobalId> {
    module.globals.keys().filter(|&id| is_definition(&module[id]))
}

/// The side that a name such as `@src1` puts a function on, and what follows the prefix.
fn role(global: &Global) -> Option<(Side, &str)> {
    let name = global.name.as_str()?;
    [Side::Source, Side::Target].into_iter().find_map(|side| Some((side, name.strip_prefix(PREFIXES[side])?)))
}

fn mean_the_same(first: &DataLayout, second: &DataLayout) -> bool {
    let mut respelled = second.clone();
    respelled.text = first.text.clone();
    *first == respelled
}
