//! What is said of a pair. As JSON, a [`Report`] is the contract with other programs.

mod counterexample;
mod listing;
mod text;

use std::time::Duration;

use bezoar_ir::Name;
use bezoar_prove::{Both, Options, Verdict};
use serde::Serialize;

use crate::explain::Counterexample;
use crate::semantics::Semantics;
use crate::{Rules, Unit};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Answer {
    /// Proved for all inputs.
    Valid,
    /// Refuted by a counterexample that was run.
    Invalid,
    /// There is no difference within a [`Bound`].
    Bounded,
    Unknown,
    Unsupported,
}

impl Answer {
    /// Whether there is a proof or a counterexample.
    pub fn is_decided(self) -> bool {
        matches!(self, Self::Valid | Self::Invalid)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Bound {
    /// Of each loop, and of recursion.
    Iterations(u32),
    VScale(u32),
}

/// Inputs that were left out at the user's request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Assumption {
    #[strum(serialize = "no undef arguments")]
    NoUndefArgs,
    #[strum(serialize = "no poison arguments")]
    NoPoisonArgs,
}

/// The verdict on one pair.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The source's file.
    pub file: String,
    /// The source's name, without `@`.
    pub function: String,
    pub target_file: String,
    pub target_function: String,
    /// The name of the rules, unless they are the default and none were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub semantics: Option<String>,
    pub verdict: Answer,
    /// `None` exactly for a proof.
    pub reason: Option<String>,
    /// The time of the check, in milliseconds.
    pub ms: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Box<Counterexample>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound: Option<Bound>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assumptions: Vec<Assumption>,
    /// The flags whose permission to rewrite the proof uses.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fast_math: Vec<String>,
    /// Why the proof is empty, if it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

impl Report {
    /// A report that has no verdict yet.
    pub(crate) fn blank(unit: &Unit, pair: usize, options: &Options, time: Duration) -> Self {
        let pair = unit.pair(pair);
        let names = Both::new(|side| plain_name(&pair[side].module[pair[side].id].name));
        let assumptions = [
            options.assume_no_undef_args.then_some(Assumption::NoUndefArgs),
            options.assume_no_poison_args.then_some(Assumption::NoPoisonArgs),
        ];
        Self {
            file: unit.files.source.name.clone(),
            function: names.source,
            target_file: unit.files.target.name.clone(),
            target_function: names.target,
            semantics: (options.rules != Rules::default()).then(|| Semantics::from(options.rules).name),
            verdict: Answer::Unknown,
            reason: None,
            ms: time.as_micros() as f64 / 1000.0,
            counterexample: None,
            bound: None,
            assumptions: assumptions.into_iter().flatten().collect(),
            fast_math: Vec::new(),
            warning: None,
        }
    }

    pub(crate) fn with(self, verdict: &Verdict, unit: &Unit, pair: usize) -> Self {
        match verdict {
            Verdict::Valid(proof) => Self {
                verdict: Answer::Valid,
                fast_math: proof.fast_math.to_string().split_whitespace().map(str::to_owned).collect(),
                warning: proof.vacuous.map(|why| format!("{why}, so the proof is empty")),
                ..self
            },
            Verdict::Invalid(witness) => {
                let example = Counterexample::new(witness, unit, pair);
                Self {
                    verdict: Answer::Invalid,
                    reason: Some(example.summary.clone()),
                    counterexample: Some(Box::new(example)),
                    ..self
                }
            }
            Verdict::Bounded(bound) => {
                let (bound, reason) = match *bound {
                    bezoar_prove::Bound::Iterations(count) => (
                        Bound::Iterations(count),
                        format!("no difference within {count} iterations of each loop"),
                    ),
                    bezoar_prove::Bound::VScale(most) => {
                        (Bound::VScale(most), format!("no difference for `vscale` up to {most}"))
                    }
                };
                Self { verdict: Answer::Bounded, bound: Some(bound), reason: Some(reason), ..self }
            }
            Verdict::Unknown(reason) => Self { reason: Some(reason.to_string()), ..self },
            Verdict::Unsupported { side, what, span } => {
                let file = &unit.files[*side];
                let reason = format!("{what}, at line {} of {}", file.module.source.line(*span), file.name);
                Self { verdict: Answer::Unsupported, reason: Some(reason), ..self }
            }
        }
    }
}

/// A function's name without `@` or quotes.
pub(crate) fn plain_name(name: &Name) -> String {
    name.as_str().map_or_else(|| name.to_string(), str::to_owned)
}
