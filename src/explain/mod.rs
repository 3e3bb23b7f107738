//! Puts a witness in the user's terms: typed values, named objects, lines of code, and a story.

mod calls;
mod flow;
mod lanes;
mod listing;
mod memory;
mod phrases;
mod story;
mod value;
mod view;

use bezoar_prove::{Both, Witness};
pub use calls::{Call, CallOutcome, Write};
pub use listing::{Ending, Run, Step};
pub use memory::{Bytes, Object, ObjectKind};
use serde::Serialize;
use story::Story;
use view::View;

use crate::Unit;

/// An input on which the target does what the source cannot.
#[derive(Clone, Debug, Serialize)]
pub struct Counterexample {
    /// What differs, in a clause. A report has it as its reason.
    #[serde(skip)]
    pub summary: String,
    /// How that came about.
    pub story: String,
    /// The arguments, by the source's names.
    pub inputs: Vec<Binding>,
    /// Set if a run meets a scalable vector.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vscale: Option<u32>,
    pub memory: Vec<Object>,
    pub source: Run,
    pub target: Run,
}

/// A named value, as text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Binding {
    /// With its `%`.
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub value: String,
}

impl Counterexample {
    pub(crate) fn new(witness: &Witness, unit: &Unit, pair: usize) -> Self {
        let views = Both::new(|side| View::new(side, &unit.files[side], unit.pairs[pair][side], witness));
        let inputs = views.source.inputs();
        let story = Story::tell(&views);
        let Both { source, target } = Both::new(|side| Run::new(&views[side], &story.focus[side]));
        Self {
            summary: story.summary,
            story: story.text,
            inputs,
            vscale: views.iter().any(View::has_scalable_values).then_some(witness.vscale),
            // Last, as it lists the objects that the rest has mentioned.
            memory: memory::objects(&views),
            source,
            target,
        }
    }
}

/// `a`, `a and b`, or `a, b and c`.
pub(crate) fn listed(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}
