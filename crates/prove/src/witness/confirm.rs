//! What the target's run showed, as observations that the source's encoding can be asked to match.

use bezoar_interp::{Cell, Ending, Location, ObjectId, Seen};
use bezoar_num::{Concrete, Domain};
use bezoar_sem::Lane;
use bezoar_smt::Model;

use super::compare::as_byte;
use super::replay::Attempt;
use crate::behaviour::{Aspect, Moment, Observation};
use crate::encode::Encoding;
use crate::inputs::COUNT_WIDTH;

/// Observations of the source, each with what the target showed in its place. Leaving some out only
/// makes matching easier. `None` if the target had UB.
pub(super) fn shown(
    encoding: &mut Encoding,
    model: &Model,
    attempt: &Attempt,
) -> Option<Vec<(Observation, Observation)>> {
    let (d, run) = (encoding.inputs.d, &attempt.runs.target);
    if matches!(run.ending, Ending::Undefined(..)) {
        return None;
    }
    let watch = encoding.inputs.watch();
    let offset = d.sub(&watch.address, &encoding.inputs.object(watch.object).base);
    let [object, offset, within] =
        [watch.object, offset, watch.address].map(|term| model.eval(d, term).to_u64().unwrap_or(0));
    let byte = |memory: &'_ [Cell], object: u64, offset| {
        let index =
            attempt.watched.binary_search(&Location { object: ObjectId(object as u32), offset }).ok()?;
        as_byte(memory.get(index)?).cloned().map(|seen| vec![seen])
    };
    let ordered: Vec<_> = run.calls.iter().filter(|call| call.ordered).collect();
    let mut pairs = Vec::new();
    for (&(moment, aspect), source) in &encoding.sides.source.behaviour.observations {
        // The number of calls before the moment, the values shown, and memory.
        let happened: Option<(_, &[Vec<Seen>], &[_])> = match (moment, &run.ending) {
            (Moment::Return, Ending::Returned(lanes)) => {
                Some((ordered.len(), std::slice::from_ref(lanes), &run.memory))
            }
            (Moment::Unwind, Ending::Unwound) | (Moment::Diverge, Ending::Diverged(_)) => {
                Some((ordered.len(), &[], &run.memory))
            }
            (Moment::Call(class, nth), _) => {
                let mut own = ordered
                    .iter()
                    .enumerate()
                    .filter(|(_, call)| encoding.inputs.find_class(&call.signature, true) == Some(class));
                own.nth(nth as usize).map(|(before, call)| (before, &call.args[..], &call.memory[..]))
            }
            _ => None,
        };
        let Some((before, values, memory)) = happened else {
            pairs.push((source.clone(), Observation { when: d.truth(false), lanes: Vec::new() }));
            continue;
        };
        let seen = match aspect {
            Aspect::Protocol => {
                let lanes = vec![Lane::defined(d, d.int(COUNT_WIDTH, before as u64))];
                pairs.push((source.clone(), Observation { when: d.truth(true), lanes }));
                None
            }
            Aspect::Value(index) => values.get(index).cloned(),
            Aspect::SharedMemory => byte(memory, object, offset),
            Aspect::LocalMemory(id) => byte(memory, id.into(), within),
            Aspect::ArgumentMemory(..) => None,
        };
        for (seen, look) in seen.iter().flat_map(|seen| [(seen, 0), (seen, 1)]) {
            let lanes =
                seen.iter().map(|seen| seen.looks[look].map(&Concrete, d, |part| d.constant(part))).collect();
            pairs.push((source.clone(), Observation { when: d.truth(true), lanes }));
        }
    }
    Some(pairs)
}
