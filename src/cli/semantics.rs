//! `bezoar semantics`, and the flags that choose rules.

use std::collections::BTreeMap;

use bezoar::semantics::Semantics;
use bezoar::{Diagnostic, Rule, Rules, Setting};
use serde_json::json;

use crate::document::Document;
use crate::output::{Format, Output, json_line};

#[derive(clap::Args)]
pub(crate) struct Choice {
    /// What poison and undef mean: a preset, a TOML file, or `all`; may be repeated, or list several
    #[arg(long, value_name = "PRESET|FILE", value_delimiter = ',')]
    semantics: Vec<String>,
    /// Set one rule, such as `undef=poison`; may be repeated
    #[arg(long = "rule", value_name = "NAME=VALUE")]
    pub settings: Vec<Setting>,
}

impl Choice {
    pub(crate) fn is_given(&self) -> bool {
        !self.semantics.is_empty() || !self.settings.is_empty()
    }

    /// One or more, in the order given.
    pub(crate) fn all(&self) -> Result<Vec<Semantics>, Diagnostic> {
        let mut all = Vec::from_iter(self.semantics.is_empty().then(|| Rules::default().into()));
        for name in &self.semantics {
            all.extend(if name == "all" { Semantics::presets() } else { vec![Semantics::find(name)?] });
        }
        let mut distinct = Vec::<Semantics>::new();
        for semantics in all.into_iter().map(|semantics| semantics.with(&self.settings)) {
            match distinct.iter().find(|earlier| earlier.name == semantics.name) {
                None => distinct.push(semantics),
                Some(earlier) if earlier.rules == semantics.rules => {}
                Some(_) => {
                    return Err(Diagnostic::error(format!("two semantics are named `{}`", semantics.name)));
                }
            }
        }
        Ok(distinct)
    }

    /// The one semantics that is to replace `old`. With only rules given, it is `old` with those.
    pub(crate) fn changing(&self, old: &Semantics) -> Result<Semantics, Diagnostic> {
        match &self.semantics[..] {
            [] if self.is_given() => Ok(old.clone().with(&self.settings)),
            [name] if name != "all" => Ok(Semantics::find(name)?.with(&self.settings)),
            _ => Err(Diagnostic::error("say what changes, with one `--semantics` or with `--rule`")),
        }
    }
}

#[derive(clap::Args)]
pub(crate) struct Describe {
    /// The preset or TOML file to explain [default: list the presets and the rules]
    #[arg(value_name = "PRESET|FILE")]
    name: Option<String>,
    /// Set one rule, such as `undef=poison`; may be repeated
    #[arg(long = "rule", value_name = "NAME=VALUE")]
    settings: Vec<Setting>,
    /// How to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

impl Describe {
    pub(crate) fn run(self, output: &mut Output) -> Result<(), Diagnostic> {
        let choice = Choice { semantics: Vec::from_iter(self.name), settings: self.settings };
        let all = if choice.is_given() { choice.all()? } else { Semantics::presets() };
        let document = Document::new(self.format);
        output.print(&match &all[..] {
            _ if self.format == Format::Json => all.iter().map(record).collect(),
            [one] => explain(document, one),
            _ => list(document, all),
        });
        Ok(())
    }
}

/// Each rule's value, by its name.
pub(crate) fn by_name(settings: impl IntoIterator<Item = Setting>) -> BTreeMap<String, &'static str> {
    settings.into_iter().map(|setting| (setting.rule().to_string(), setting.value())).collect()
}

/// Each item as code, with commas between them.
pub(crate) fn quoted(items: impl IntoIterator<Item: std::fmt::Display>) -> String {
    Vec::from_iter(items.into_iter().map(|item| format!("`{item}`"))).join(", ")
}

fn record(Semantics { name, idea, rules }: &Semantics) -> String {
    let changes = by_name(rules.changes_from(&Rules::default()));
    json_line(&json!({ "name": name, "idea": idea, "rules": by_name(rules.settings()), "changes": changes }))
}

fn list(mut document: Document, all: Vec<Semantics>) -> String {
    let preset = |Semantics { name, idea, rules }| {
        vec![quoted([name]), quoted(Rules::changes_from(&rules, &Rules::default())), idea.unwrap_or_default()]
    };
    document.table(&["preset", "differs from `llvm22` in", "idea"], all.into_iter().map(preset));
    let settings = Rule::ALL.iter().flat_map(|rule| rule.settings());
    document.table(
        &["rule", "meaning"],
        settings.map(|setting| vec![quoted([setting]), setting.meaning().into()]),
    );
    document.finish()
}

fn explain(mut document: Document, Semantics { name, idea, rules }: &Semantics) -> String {
    document.heading(name);
    idea.iter().for_each(|idea| document.paragraph(&format!("The idea: {idea}.")));
    let settings = Vec::from_iter(rules.settings().into_iter().zip(Rules::default().settings()));
    let (same, changed): (Vec<_>, Vec<_>) = settings.into_iter().partition(|(own, usual)| own == usual);
    if !changed.is_empty() {
        document.paragraph("It differs from `llvm22` in:");
        document.list(changed.iter().map(|(own, usual)| {
            format!("`{own}`: {}. In `llvm22`, with `{usual}`, {}.", own.meaning(), usual.meaning())
        }));
    }
    if !same.is_empty() {
        document.paragraph(if changed.is_empty() { "Its rules are the default:" } else { "As in `llvm22`:" });
        document.list(same.iter().map(|(own, _)| format!("`{own}`: {}.", own.meaning())));
    }
    document.finish()
}
