//! Shrinks an invalid pair, or an input that a pass miscompiles, while it fails in the same way.

mod dialect;
mod draft;
mod edit;
mod input;
mod moves;
mod pair;
mod twins;

use std::mem::Discriminant;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::time::Duration;

use bezoar_interp::Ending;
use bezoar_ir::Module;
use bezoar_prove::{Difference, Options, Witness};
use bezoar_sem::Ub;
use edit::Edit;
pub use input::input;
use moves::{Move, Scope};
pub use pair::pair;
use strum::VariantArray;

use crate::{Report, workers};

/// A candidate may take this many times as long to refute as the original did, and at least this long.
const SLOWDOWN: f64 = 5.0;
const LEAST_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Debug)]
pub struct Reduced {
    /// A module: the pair, or the input of the pass.
    pub text: String,
    /// How that fails.
    pub report: Report,
    pub step: Option<GuiltyStep>,
}

#[derive(Clone, Debug)]
pub struct GuiltyStep {
    /// What to give `opt -passes=`.
    pub passes: String,
    pub pass: String,
    pub diff: String,
}

/// What a smaller failure must share with the first.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Symptom {
    difference: Discriminant<Difference>,
    ub: Option<Ub>,
    returns_poison: bool,
    needs_undef: bool,
}

impl Symptom {
    fn of(Witness { difference, runs, world, .. }: &Witness) -> Self {
        let returns_poison = match (difference, &runs.target.ending) {
            (Difference::Result { lane }, Ending::Returned(lanes)) => {
                lanes[*lane].looks.iter().any(|it| it.poison)
            }
            _ => false,
        };
        Self {
            difference: std::mem::discriminant(difference),
            ub: if let Ending::Undefined(ub, _) = runs.target.ending { Some(ub) } else { None },
            returns_poison,
            needs_undef: world
                .args
                .iter()
                .flatten()
                .chain(world.bytes.values())
                .any(|it| !it.undef.is_zero()),
        }
    }

    /// A failure may lose its need of undef, but not gain one: LLVM has many faults that only undef shows.
    fn is_shown_by(self, witness: &Witness) -> bool {
        let new = Self::of(witness);
        Self { needs_undef: self.needs_undef || new.needs_undef, ..new } == self
    }
}

/// Says what may be edited, and whether the result still fails.
trait Oracle {
    type Failure;

    fn scopes<'m>(&self, module: &'m Module) -> Vec<Scope<'m>>;

    fn failure(&self, module: &Module) -> Option<Self::Failure>;

    /// Whether the values that an edit makes one parameter are proved equal.
    fn are_equal(&self, _module: &Module, _edit: &Edit) -> bool {
        false
    }
}

/// Tries each kind of edit in batches of falling size, until none makes the module smaller.
fn shrink<O: Oracle>(oracle: &O, mut module: Module, mut failure: O::Failure) -> (Module, O::Failure) {
    let edits_of =
        |module: &Module, kind| Vec::from_iter(oracle.scopes(module).iter().flat_map(|it| it.edits(kind)));
    let mut refused = rustc_hash::FxHashSet::default();
    loop {
        let before = draft::size(&module);
        for &kind in Move::VARIANTS {
            let mut edits = edits_of(&module, kind);
            let (mut batch, mut next) = (if kind.is_batched() { edits.len() } else { 1 }, 0);
            while next < edits.len() {
                let chosen = &edits[next..edits.len().min(next + batch)];
                let text = draft::text(&edit::apply(&module, chosen));
                let key = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, &text);
                let smaller = draft::parse(&text)
                    .filter(|candidate| draft::size(candidate) < draft::size(&module) && refused.insert(key))
                    .filter(|_| kind != Move::AbstractEqual || oracle.are_equal(&module, &chosen[0]));
                match smaller.and_then(|smaller| Some((oracle.failure(&smaller)?, smaller))) {
                    Some(found) => {
                        (failure, module) = found;
                        edits = edits_of(&module, kind);
                    }
                    None => next += batch,
                }
                if next >= edits.len() && batch > 1 {
                    (batch, next) = (batch.min(edits.len()).div_ceil(2), 0);
                }
            }
        }
        if draft::size(&module) == before {
            return (module, failure);
        }
    }
}

/// Most candidates do not fail, and a proof of that is of no use.
fn impatient(options: &Options, first: &Report) -> Options {
    let enough = Duration::from_secs_f64(first.ms / 1000.0 * SLOWDOWN).max(LEAST_TIME);
    Options { timeout: options.timeout.min(enough), ..options.clone() }
}

fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let mut result = None;
    workers::run(
        Some(NonZeroUsize::MIN),
        [work],
        |work| vec![work],
        |work| work(),
        |found| {
            result = Some(found);
            ControlFlow::Continue(())
        },
    );
    result.expect("the one task was performed")
}
