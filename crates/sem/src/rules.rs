//! What poison and undef mean. The default of each rule is LLVM 22's.
//!
//! The comment on each value of a rule is also what users are shown as its meaning.

use std::fmt;
use std::str::FromStr;

use strum::{Display, EnumMessage, EnumString, IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rules {
    pub select: SelectRule,
    pub branch: BranchRule,
    pub poison: PoisonRule,
    pub overflow: OverflowRule,
    pub undef: UndefRule,
    pub fast_math: FastMathRule,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum SelectRule {
    /// a select is poison if its condition or the chosen arm is
    #[default]
    Chosen,
    /// a select is poison if any operand is
    Any,
    /// a select treats its condition as `br` does, and ignores the other arm
    Branch,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum BranchRule {
    /// a branch on poison, or on a value that undef can change, is UB
    #[default]
    Ub,
    /// a branch on poison or undef goes either way
    Either,
    /// a branch on poison goes either way; a side effect before the paths rejoin is UB, and the phis there are poison
    Deferred,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum PoisonRule {
    /// poison covers a whole scalar or lane
    #[default]
    Value,
    /// a bit is poison only if the poison bits of the operands can change it
    Bitwise,
    /// poison is a fixed, unknown value; a result that changes with it is poison, and a side effect that does is UB
    Dependence,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum OverflowRule {
    /// a too-wide shift or a broken integer flag gives poison
    #[default]
    Poison,
    /// a too-wide shift or a broken integer flag gives undef
    Undef,
    /// a too-wide shift or a broken integer flag is UB
    Ub,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum UndefRule {
    /// every use of undef, or of a value computed from it, chooses afresh
    #[default]
    PerUse,
    /// each `undef` in the text chooses when it is reached; values and memory then stay fixed
    Once,
    /// undef and uninitialized memory read as poison
    Poison,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum FastMathRule {
    /// a broken `nnan` or `ninf` gives poison
    #[default]
    Poison,
    /// a broken `nnan` or `ninf` gives any value but poison
    Unspecified,
}

/// The name of a field of [`Rules`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Display, EnumString, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Rule {
    Select,
    Branch,
    Poison,
    Overflow,
    Undef,
    FastMath,
}

/// One value of one rule. It prints and parses as `NAME=VALUE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    Select(SelectRule),
    Branch(BranchRule),
    Poison(PoisonRule),
    Overflow(OverflowRule),
    Undef(UndefRule),
    FastMath(FastMathRule),
}

/// A name that means nothing, with those that do.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no {kind} `{}`; the choices are {}", name.escape_debug(), known.join(", "))]
pub struct UnknownName {
    kind: String,
    name: String,
    known: Vec<String>,
}

impl UnknownName {
    pub fn new(kind: impl Into<String>, name: &str, known: impl IntoIterator<Item: ToString>) -> Self {
        Self {
            kind: kind.into(),
            name: name.into(),
            known: known.into_iter().map(|it| it.to_string()).collect(),
        }
    }
}

impl Rule {
    pub const ALL: &[Self] = Self::VARIANTS;

    /// Its values, the default first.
    pub fn settings(self) -> Vec<Setting> {
        fn each<T: VariantArray + Copy>(setting: fn(T) -> Setting) -> Vec<Setting> {
            T::VARIANTS.iter().copied().map(setting).collect()
        }
        match self {
            Self::Select => each(Setting::Select),
            Self::Branch => each(Setting::Branch),
            Self::Poison => each(Setting::Poison),
            Self::Overflow => each(Setting::Overflow),
            Self::Undef => each(Setting::Undef),
            Self::FastMath => each(Setting::FastMath),
        }
    }
}

impl Setting {
    pub fn named(rule: &str, value: &str) -> Result<Self, UnknownName> {
        let settings =
            rule.parse::<Rule>().map_err(|_| UnknownName::new("rule", rule, Rule::ALL))?.settings();
        let found = settings.iter().copied().find(|setting| setting.value() == value);
        found.ok_or_else(|| {
            UnknownName::new(format!("`{rule}` value"), value, settings.iter().map(|it| it.value()))
        })
    }

    pub fn rule(self) -> Rule {
        self.parts().0
    }

    pub fn value(self) -> &'static str {
        self.parts().1
    }

    pub fn meaning(self) -> &'static str {
        self.parts().2.expect("each value has a comment")
    }

    fn parts(self) -> (Rule, &'static str, Option<&'static str>) {
        match self {
            Self::Select(it) => (Rule::Select, it.into(), it.get_documentation()),
            Self::Branch(it) => (Rule::Branch, it.into(), it.get_documentation()),
            Self::Poison(it) => (Rule::Poison, it.into(), it.get_documentation()),
            Self::Overflow(it) => (Rule::Overflow, it.into(), it.get_documentation()),
            Self::Undef(it) => (Rule::Undef, it.into(), it.get_documentation()),
            Self::FastMath(it) => (Rule::FastMath, it.into(), it.get_documentation()),
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.rule(), self.value())
    }
}

impl FromStr for Setting {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        let (rule, value) = text.split_once('=').unwrap_or((text, ""));
        Self::named(rule.trim(), value.trim())
    }
}

impl Rules {
    /// Every combination, the default first.
    pub fn all() -> Vec<Self> {
        Rule::ALL.iter().fold(vec![Self::default()], |all, rule| {
            let settings = rule.settings();
            all.iter().flat_map(|rules| settings.iter().map(|&setting| rules.with(setting))).collect()
        })
    }

    /// In the order of [`Rule::ALL`].
    pub fn settings(&self) -> [Setting; 6] {
        [
            Setting::Select(self.select),
            Setting::Branch(self.branch),
            Setting::Poison(self.poison),
            Setting::Overflow(self.overflow),
            Setting::Undef(self.undef),
            Setting::FastMath(self.fast_math),
        ]
    }

    pub fn with(mut self, setting: Setting) -> Self {
        match setting {
            Setting::Select(it) => self.select = it,
            Setting::Branch(it) => self.branch = it,
            Setting::Poison(it) => self.poison = it,
            Setting::Overflow(it) => self.overflow = it,
            Setting::Undef(it) => self.undef = it,
            Setting::FastMath(it) => self.fast_math = it,
        }
        self
    }

    /// The settings that `other` does not share.
    pub fn changes_from(&self, other: &Self) -> Vec<Setting> {
        let pairs = self.settings().into_iter().zip(other.settings());
        pairs.filter(|(own, theirs)| own != theirs).map(|(own, _)| own).collect()
    }

    /// Whether arguments, memory and the results of calls may have undef bits.
    pub fn has_undef_inputs(&self) -> bool {
        self.undef == UndefRule::PerUse
    }

    /// Whether reading an uninitialized byte is a choice that later reads must repeat.
    pub fn settles_memory(&self) -> bool {
        self.undef == UndefRule::Once
    }

    /// The width of what says which of `width` bits are poison. See [`crate::Lane::marked`].
    pub fn poison_width(&self, width: u32) -> u32 {
        if self.poison == PoisonRule::Bitwise { width } else { 1 }
    }

    /// Whether poison is an unknown value, and not a mark on a value.
    pub fn has_unknowns(&self) -> bool {
        self.poison == PoisonRule::Dependence
    }

    /// Whether what a part of a run does follows from the values and memory that it starts with. If not,
    /// a callee or a trip of a loop cannot be checked apart from the rest.
    pub fn is_compositional(&self) -> bool {
        !self.has_unknowns() && self.branch != BranchRule::Deferred
    }
}
