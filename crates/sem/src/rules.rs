//! What poison and undef mean. The default of each rule is LLVM 22's.

use strum::{Display, EnumString, VariantArray};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rules {
    pub select: SelectRule,
    pub branch: BranchRule,
    pub overflow: OverflowRule,
    pub undef: UndefRule,
    pub fast_math: FastMathRule,
}

impl Rules {
    /// Whether arguments, memory and the results of calls may have undef bits.
    pub fn has_undef_inputs(&self) -> bool {
        self.undef == UndefRule::PerUse
    }
}

/// When a `select` is poison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum SelectRule {
    /// If the condition or the chosen arm is.
    #[default]
    Chosen,
    /// If any operand is.
    Any,
    /// If the chosen arm is; the condition is treated as `br` treats it.
    Branch,
}

/// What a branch does on poison, or on a value that undef can change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum BranchRule {
    #[default]
    Ub,
    Either,
}

/// What a too-wide shift or a broken integer flag gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum OverflowRule {
    #[default]
    Poison,
    Undef,
    Ub,
}

/// When undef chooses its value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum UndefRule {
    /// At every use, also of a value computed from it.
    #[default]
    PerUse,
    /// Never: it is poison.
    Poison,
}

/// What a broken `nnan` or `ninf` gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum FastMathRule {
    #[default]
    Poison,
    /// Any value but poison.
    Unspecified,
}
