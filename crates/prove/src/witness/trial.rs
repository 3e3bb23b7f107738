//! Running both functions on inputs that come from no model.

use bezoar_interp::{Ending, Run, World};
use bezoar_sem::Program;

use super::replay::Replay;
use crate::check::Checker;
use crate::{Both, Difference, Witness};

pub(crate) enum Trial {
    Refuted(Box<Witness>),
    Inconclusive(Box<Both<Run>>),
    OutOfTime,
}

/// Runs the pair for at most `max_steps`. A side that is known never to finish gets the `endless` ending.
pub(crate) fn try_world(
    checker: Checker,
    programs: Both<Program>,
    world: World,
    max_steps: u64,
    endless: Both<Option<Ending>>,
) -> Trial {
    let replay = Replay::unguided(checker, programs, world, max_steps, endless);
    let Ok(attempt) = replay.attempt(0, false) else { return Trial::OutOfTime };
    // Nothing has paired the objects that the two sides make.
    let places = Both::new(|side| attempt.runs[side].allocated.values().map(|it| (it.base, it.size)));
    let paired = places.source.eq(places.target);
    let counts =
        |difference| paired || !matches!(difference, Difference::Memory { .. } | Difference::Argument { .. });
    match attempt.difference {
        Some((difference, true)) if attempt.doubt.is_none() && counts(difference) => {
            replay.into_witness(0, checker.vscale).map_or(Trial::OutOfTime, |it| Trial::Refuted(Box::new(it)))
        }
        _ => Trial::Inconclusive(Box::new(attempt.runs)),
    }
}
