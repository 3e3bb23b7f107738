//! From a model to a witness that the interpreter has confirmed.

mod compare;
mod confirm;
mod extract;
mod guide;
mod replay;
mod shrink;
mod trial;
mod wishes;

use std::time::{Duration, Instant};

use bezoar_num::Domain;
use bezoar_smt::Model;

use replay::Replay;
pub(crate) use trial::{Trial, try_world};

use crate::refine::{Finding, Refinement, Wishes};
use crate::{Reason, Witness, fast_math};

/// The least time given to the search for a simpler witness of each kind.
const SIMPLIFYING_TIME: Duration = Duration::from_millis(100);

/// A witness, as simple as can quickly be found, given that `model` shows a difference. `None` if it
/// turns out that there is no difference.
pub(crate) fn find(
    refinement: &mut Refinement,
    model: Model,
    vscale: u32,
    started: Instant,
    deadline: Instant,
) -> Result<Option<Witness>, Reason> {
    let d = refinement.encoding.inputs.d;
    let mut reason = None;
    for conditions in wishes::tiers(&mut refinement.encoding) {
        let last = conditions.is_empty();
        let soon = if last {
            deadline
        } else {
            deadline.min(Instant::now() + SIMPLIFYING_TIME.max(started.elapsed() / 2))
        };
        let ready = refinement.encoding.has_no_objects()
            && conditions.iter().all(|&condition| model.holds(d, condition));
        let found = match ready {
            true => Ok(Finding::Counterexample(model.clone())),
            false => refinement.search(Wishes { conditions: &conditions, placed: true }, soon),
        };
        match found {
            Ok(Finding::Counterexample(model) | Finding::Candidate(model)) => {
                match confirm(refinement, &model, vscale, deadline) {
                    Ok(witness) => return Ok(Some(witness)),
                    Err(why) => reason = reason.filter(|known| *known != Reason::Unconfirmed).or(Some(why)),
                }
            }
            Ok(Finding::Nothing) if last => return reason.map_or(Ok(None), Err),
            Err(why) if last => reason = reason.or(Some(why.into())),
            Ok(Finding::Nothing) | Err(_) => {}
        }
    }
    Err(reason.unwrap_or(Reason::Unconfirmed))
}

fn confirm(
    refinement: &mut Refinement,
    model: &Model,
    vscale: u32,
    deadline: Instant,
) -> Result<Witness, Reason> {
    let source_model = refinement.source_model(model);
    let models = crate::Both { source: &source_model, target: model };
    // The interpreter knows every doubt but this one.
    let d = refinement.encoding.inputs.d;
    let rounds =
        crate::Both::new(|side| refinement.encoding.sides[side].behaviour.doubt(d, &fast_math::DOUBT));
    if source_model.holds(d, rounds.source) || model.holds(d, rounds.target) {
        return Err(Reason::Doubt(fast_math::DOUBT));
    }
    let may_shrink = rounds.iter().all(|&rounds| d.known_truth(rounds) == Some(false));
    let mut replay = Replay::new(&mut refinement.encoding, models, deadline);
    let mut reason = Reason::Unconfirmed;
    let mut refuted = Vec::new();
    for seed in 0..replay::SEEDS {
        let attempt = replay.attempt(seed, false)?;
        let certain = attempt.difference.is_some_and(|(_, certain)| certain);
        if let Some(doubt) =
            attempt.doubt.clone().filter(|_| attempt.difference.is_some() || reason == Reason::Unconfirmed)
        {
            reason = doubt;
        } else if certain {
            if may_shrink {
                shrink::shrink(&mut replay, seed);
            }
            return replay.into_witness(seed, vscale);
        } else if attempt.difference.is_some() {
            let shown = confirm::shown(&mut refinement.encoding, model, &attempt);
            if !refuted.contains(&shown)
                && refinement.encoding.is_whole()
                && !refinement.source_can(model, shown.as_deref(), deadline)?
            {
                return replay.into_witness(seed, vscale);
            }
            refuted.push(shown);
        }
        if !attempt.target_chose {
            break;
        }
    }
    Err(reason)
}
