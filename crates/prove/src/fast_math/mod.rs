//! `reassoc`, `arcp`, `contract` and `afn`, as permissions to rewrite the source.
//!
//! The pair is encoded with its float arithmetic marked (`marks`). Each source operation that the
//! target does not keep is matched with a target expression (`matching`) that is the same real number
//! (`reading`) by a step that the flags allow (`licence`). It then gives what that expression gives,
//! and the ordinary exact proof does the rest.

mod estimate;
mod functions;
mod graph;
mod licence;
mod marks;
mod matching;
mod reading;
mod real;
mod witness;
mod zero;

use std::time::Instant;

use bezoar_ir::Flags;
use bezoar_num::Domain;
use bezoar_sem::{Arithmetic, Choice, Doubt, Operation, allows_same_environments};
use bezoar_smt::{Substitution, Term, Terms};

pub(crate) use marks::Marks;
use matching::{Match, Matching};
pub(crate) use witness::is_real;

use crate::behaviour::{Aspect, Moment};
use crate::choices::{Choices, Purpose};
use crate::encode::Encoding;
use crate::{Both, Pair, Side};

/// The flags that allow rewrites. The others change values, and the rules see to them.
pub(crate) const REWRITING: Flags =
    Flags::REASSOC.union(Flags::ARCP).union(Flags::CONTRACT).union(Flags::AFN);

/// How the encoder treats float arithmetic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Treatment {
    /// Exactly, until it is known whether the source may be rewritten.
    Untried,
    Exact,
    /// With marks, for [`rewrite_source`].
    Marked,
    /// Exactly, but a run in which rewritable arithmetic rounds is no witness.
    Unrounded,
}

/// Raised where arithmetic that is [`Treatment::Unrounded`] rounds.
pub(crate) const DOUBT: Doubt = Doubt::Implementation("which rewrites the fast-math flags allow");

#[derive(Clone, Copy)]
pub(crate) struct Rewrites {
    /// The flags that they needed.
    pub flags: Flags,
    /// How to look for a witness, should the rewritten source not be refined.
    pub fallback: Treatment,
}

/// The flags that allow `arithmetic` to be rewritten.
pub(crate) fn permissions(arithmetic: &Arithmetic<Terms>) -> Flags {
    let is_sign = matches!(arithmetic.operation, Operation::Negate | Operation::Abs);
    if is_sign { Flags::empty() } else { arithmetic.flags & REWRITING }
}

/// What the target may assume or do, and the source may not. No single run shows that.
pub(crate) fn added_permission(pair: Pair, encoding: &Encoding) -> Option<&'static str> {
    if !allows_same_environments(pair.source.function(), pair.target.function()) {
        return Some("denormal-fp-math");
    }
    let added = Some(encoding.sides.target.rewriting - encoding.sides.source.rewriting)
        .filter(|it| !it.is_empty())?;
    let instructions = pair.source.function().body().into_iter().flat_map(|body| body.all_instructions());
    let added = instructions.fold(added, |added, (_, instruction)| added - instruction.op.flags());
    let names = [
        (Flags::REASSOC, "reassoc"),
        (Flags::ARCP, "arcp"),
        (Flags::CONTRACT, "contract"),
        (Flags::AFN, "afn"),
    ];
    names.into_iter().find(|&(flag, _)| added.contains(flag)).map(|(_, name)| name)
}

/// Makes an encoding ready for a proof, and gives any rewrites made. Or gives the treatment with
/// which to encode again.
pub(crate) fn prepare(
    encoding: &mut Encoding,
    treatment: Treatment,
    deadline: Instant,
) -> Result<Option<Rewrites>, Treatment> {
    match treatment {
        Treatment::Untried if !encoding.sides.source.rewriting.is_empty() => Err(Treatment::Marked),
        Treatment::Marked => match rewrite_source(encoding, deadline) {
            Rewrites { flags, fallback } if flags.is_empty() => Err(fallback),
            // A rewrite made for only some values of poison would pass for a dependence on it.
            _ if encoding.inputs.choices.has_unknowns() => Err(Treatment::Unrounded),
            rewrites => Ok(Some(rewrites)),
        },
        _ => Ok(None),
    }
}

/// Takes the marks out of `encoding`, and rewrites its source toward its target as the flags allow.
fn rewrite_source(encoding: &mut Encoding, deadline: Instant) -> Rewrites {
    let d = encoding.inputs.d;
    let roots = Both::new(|side| encoding.sides[side].behaviour.terms(d));
    let results = Both::new(|side| {
        let result = encoding.sides[side].behaviour.observations.get(&(Moment::Return, Aspect::Value(0)));
        result.iter().flat_map(|result| &result.lanes).map(|lane| lane.bits).collect()
    });
    let choices = without_choices(d, &encoding.inputs.choices);
    let mut matching = Matching::new(d, &encoding.inputs.marks, &roots, choices);
    matching.search(deadline);
    let mut rewritten = rewritten(&matching);
    for side in [Side::Source, Side::Target] {
        encoding.sides[side].behaviour.map(d, |term| rewritten.apply(d, term));
        for (_, value) in &mut encoding.sides[side].stored {
            value.bits = rewritten.apply(d, value.bits);
        }
    }
    encoding.inputs.choices.map_purposes(|term| rewritten.apply(d, term));
    Rewrites {
        flags: matching.matches.values().fold(Flags::empty(), |flags, found| flags | found.flags),
        fallback: if witness::is_decisive(&matching, &results) {
            Treatment::Exact
        } else {
            Treatment::Unrounded
        },
    }
}

/// Gives each use of undef one value, and makes no choice that a float operation leaves open.
fn without_choices(d: &Terms, choices: &Choices) -> Substitution {
    let mut fixed = Substitution::default();
    for (variable, purpose) in choices.settled.iter().flatten() {
        if let Purpose::Rule { choice: Choice::Nan | Choice::ZeroSign | Choice::Open, width, .. } = purpose {
            fixed.insert(*variable, d.int(*width, 0));
        }
    }
    let mut all = fixed.clone();
    for (sample, pick) in choices.picks().into_iter().filter(|(_, pick)| pick.sample.is_some()) {
        all.insert(sample, fixed.apply(d, choices.base(pick.leaf)));
    }
    all
}

/// Replaces each mark by what it stands for, or by its match where the leaves agree.
fn rewritten(matching: &Matching) -> Substitution {
    let d = matching.graph.terms;
    let mut rewritten = Substitution::default();
    for &mark in &matching.order {
        let plain = rewritten.apply(d, matching.unmarked(mark));
        let value = matching.poisons.get(&mark).map_or(mark, |&(_, value)| value);
        let term: Term = match matching.matches.get(&value) {
            None => plain,
            Some(&Match { target, same_leaves, broken, .. }) => {
                let [target, same_leaves, broken] =
                    [target, same_leaves, broken].map(|term| rewritten.apply(d, term));
                if mark == value {
                    d.ite(same_leaves, &target, &plain)
                } else {
                    d.or(plain, d.and(same_leaves, broken))
                }
            }
        };
        rewritten.insert(mark, term);
    }
    rewritten
}
