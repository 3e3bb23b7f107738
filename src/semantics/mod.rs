//! Rival meanings of poison and undef, and what each does to transformations.

mod impact;
mod laws;
mod search;

use std::path::Path;

use bezoar_ir::{Source, Span};
use bezoar_sem::UnknownName;
pub use impact::{Cause, Change, Comparer, Comparison};
pub use laws::{Law, verdicts};
pub use search::{Optimum, Search};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use crate::input::read_text;
use crate::{Diagnostic, Preset, Rule, Rules, Setting};

/// A set of rules, with a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Semantics {
    pub name: String,
    pub idea: Option<String>,
    pub rules: Rules,
}

impl From<&Preset> for Semantics {
    fn from(preset: &Preset) -> Self {
        Self { name: preset.name.into(), idea: Some(preset.idea.into()), rules: preset.rules() }
    }
}

impl From<Rules> for Semantics {
    /// The preset with these rules, or else the default with changes.
    fn from(rules: Rules) -> Self {
        match Preset::ALL.iter().find(|preset| preset.rules() == rules) {
            Some(preset) => preset.into(),
            None => Self::from(&Preset::ALL[0]).with(&rules.changes_from(&Rules::default())),
        }
    }
}

impl Semantics {
    pub fn presets() -> Vec<Self> {
        Preset::ALL.iter().map(Self::from).collect()
    }

    /// The preset of this name, or else the TOML file at this path.
    pub fn find(name: &str) -> Result<Self, Diagnostic> {
        let path = Path::new(name);
        match Preset::named(name) {
            Ok(preset) => Ok(Self::from(&preset)),
            Err(_) if path.is_file() || name.ends_with(".toml") => Self::parse(name, &read_text(path)?),
            Err(unknown) => Err(Diagnostic::error(format!("{unknown}, or a TOML file"))),
        }
    }

    /// Reads TOML: a value for any rule, and perhaps a `name`, an `idea` and a preset as the `base`.
    pub fn parse(file: &str, text: &str) -> Result<Self, Diagnostic> {
        let error = |(message, range): Fault| {
            let span = Span { start: range.start as u32, end: range.end as u32 };
            Diagnostic::error(message).in_text(file, &Source::new(text), span)
        };
        let table =
            DeTable::parse(text).map_err(|it| error((it.message().into(), it.span().unwrap_or(0..0))))?;
        let name = Path::new(file).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (mut semantics, mut settings) = (Self { name, idea: None, rules: Rules::default() }, Vec::new());
        for (key, value) in table.get_ref() {
            match (&**key.get_ref(), value.get_ref()) {
                ("rules", DeValue::Table(rules)) => settings.extend(rules),
                ("name", _) => semantics.name = string(value).map_err(error)?.into(),
                ("idea", _) => semantics.idea = Some(string(value).map_err(error)?.into()),
                ("base", _) => semantics.rules = base(value).map_err(error)?,
                _ => settings.push((key, value)),
            }
        }
        for (index, &(key, value)) in settings.iter().enumerate() {
            if settings[..index].iter().any(|(earlier, _)| earlier.get_ref() == key.get_ref()) {
                return Err(error((format!("`{}` is set twice", key.get_ref()), key.span())));
            }
            semantics.rules = semantics.rules.with(setting(key, value).map_err(error)?);
        }
        Ok(semantics)
    }

    /// These rules with more changes, which the name shows.
    pub fn with(mut self, settings: &[Setting]) -> Self {
        let rules = settings.iter().copied().fold(self.rules, Rules::with);
        for setting in rules.changes_from(&self.rules) {
            self.name += &format!("+{setting}");
            self.idea = None;
        }
        Self { rules, ..self }
    }
}

/// What is wrong with a file, and where.
type Fault = (String, std::ops::Range<usize>);

fn string<'v>(value: &'v Spanned<DeValue>) -> Result<&'v str, Fault> {
    value.get_ref().as_str().ok_or_else(|| ("expected a string".into(), value.span()))
}

fn base(value: &Spanned<DeValue>) -> Result<Rules, Fault> {
    Ok(Preset::named(string(value)?).map_err(|unknown| (unknown.to_string(), value.span()))?.rules())
}

fn setting(key: &Spanned<DeString>, value: &Spanned<DeValue>) -> Result<Setting, Fault> {
    if key.get_ref().parse::<Rule>().is_err() {
        let keys = Rule::ALL.iter().map(Rule::to_string).chain(["base", "name", "idea"].map(String::from));
        return Err((UnknownName::new("key", key.get_ref(), keys).to_string(), key.span()));
    }
    Setting::named(key.get_ref(), string(value)?).map_err(|unknown| (unknown.to_string(), value.span()))
}
