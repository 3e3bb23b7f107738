//! Sets of rules that have been proposed.

use crate::{
    BranchRule, FastMathRule, OverflowRule, PoisonRule, Rules, SelectRule, Setting, UndefRule, UnknownName,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    pub name: &'static str,
    /// How it differs from the default.
    pub changes: &'static [Setting],
    /// What it is after, and whose it was on llvm-dev.
    pub idea: &'static str,
}

impl Preset {
    /// The default first.
    pub const ALL: &[Self] = &[
        Self { name: "llvm22", changes: &[], idea: "the LangRef of LLVM 22" },
        Self {
            name: "langref-2014",
            changes: &[Setting::Select(SelectRule::Any), Setting::Branch(BranchRule::Deferred)],
            idea: "the text against which John Regehr showed a UB-free C program returning poison",
        },
        Self {
            name: "select-as-branch",
            changes: &[Setting::Select(SelectRule::Branch)],
            idea: "a select is exactly a branch and a phi (Dan Gohman's requirement)",
        },
        Self {
            name: "branch-either-way",
            changes: &[Setting::Branch(BranchRule::Either)],
            idea: "branching on poison is not UB",
        },
        Self {
            name: "overflow-undef",
            changes: &[Setting::Overflow(OverflowRule::Undef)],
            idea: "remove poison (David Majnemer)",
        },
        Self { name: "overflow-ub", changes: &[Setting::Overflow(OverflowRule::Ub)], idea: "no deferred UB" },
        Self {
            name: "bitwise-poison",
            changes: &[Setting::Poison(PoisonRule::Bitwise)],
            idea: "poison spreads as undef bits do (Reid Kleckner, after Majnemer)",
        },
        Self {
            name: "dynamic-dependence",
            changes: &[Setting::Branch(BranchRule::Either), Setting::Poison(PoisonRule::Dependence)],
            idea: "only observing poison is UB (Gohman; worked out, and found wanting, by Sanjoy Das)",
        },
        Self {
            name: "undef-once",
            changes: &[Setting::Undef(UndefRule::Once)],
            idea: "the reading under which Das showed that inlining changes meaning",
        },
        Self {
            name: "no-undef",
            changes: &[Setting::Undef(UndefRule::Poison)],
            idea: "remove undef, keep poison and `freeze` (Nuno Lopes and others)",
        },
        Self {
            name: "unspecified-fast-math",
            changes: &[Setting::FastMath(FastMathRule::Unspecified)],
            idea: "`nnan` and `ninf` never poison (Eli Friedman, Andrew Kaylor)",
        },
    ];

    pub fn named(name: &str) -> Result<Self, UnknownName> {
        let found = Self::ALL.iter().copied().find(|preset| preset.name == name);
        found.ok_or_else(|| UnknownName::new("preset", name, Self::ALL.iter().map(|preset| preset.name)))
    }

    pub fn rules(&self) -> Rules {
        self.changes.iter().copied().fold(Rules::default(), Rules::with)
    }
}
