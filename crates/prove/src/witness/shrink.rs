//! Making a witness simpler by running it on simpler inputs.

use std::mem::discriminant;

use bezoar_interp::{Input, ObjectId, World};
use bezoar_num::Bits;

use super::replay::{Attempt, Replay};

/// The interpreter's steps that may go into one witness.
const STEPS: u64 = 4_000;

struct Shrinker<'a, 't> {
    replay: &'a mut Replay<'t>,
    seed: u64,
    kind: std::mem::Discriminant<crate::Difference>,
    steps: u64,
}

impl Shrinker<'_, '_> {
    /// Puts `value` in `place`, and keeps it if the same kind of difference is still certain.
    fn replace<T: PartialEq>(&mut self, place: impl Fn(&mut World) -> &mut T, value: T) -> bool {
        if self.steps > STEPS || *place(&mut self.replay.world) == value {
            return true;
        }
        let old = std::mem::replace(place(&mut self.replay.world), value);
        let attempt = self.replay.attempt(self.seed, false).ok();
        self.steps += attempt
            .as_ref()
            .map_or(STEPS, |attempt| 40 + attempt.runs.source.steps + attempt.runs.target.steps);
        let difference =
            attempt.filter(|attempt| attempt.doubt.is_none()).and_then(|attempt| attempt.difference);
        let holds =
            difference.is_some_and(|(difference, certain)| certain && discriminant(&difference) == self.kind);
        if !holds {
            *place(&mut self.replay.world) = old;
        }
        holds
    }

    fn simplify(&mut self, place: impl Fn(&mut World) -> &mut Input) {
        let input = place(&mut self.replay.world).clone();
        let width = input.bits.width();
        if input.object != ObjectId::NONE {
            return;
        }
        let small = [0, 1, -1, 2].map(|value| Bits::signed(width, value));
        let plain =
            small.into_iter().chain([Bits::signed_min(width), Bits::signed_max(width)]).map(Input::defined);
        let undef = [Bits::ones(width), Bits::new(width, 1)]
            .map(|undef| Input { undef, ..Input::defined(Bits::zero(width)) });
        let undef = undef.into_iter().filter(|_| !input.undef.is_zero());
        let _ = plain.chain(undef).any(|simpler| self.replace(&place, simpler));
    }
}

pub(super) fn shrink(replay: &mut Replay, seed: u64) {
    let Ok(Attempt { difference: Some((difference, _)), runs, .. }) = replay.attempt(seed, false) else {
        return;
    };
    // A smaller input may make a loop run far longer.
    replay.max_steps = STEPS + runs.source.steps.max(runs.target.steps);
    let world = replay.world.clone();
    let mut shrinker = Shrinker { replay, seed, kind: discriminant(&difference), steps: 0 };
    for index in 0..world.responses.len() {
        shrinker.replace(|world| &mut world.responses[index].writes, Default::default());
        shrinker.replace(|world| &mut world.responses[index].frees, Vec::new());
    }
    shrinker.replace(|world| &mut world.bytes, Default::default());
    for (arg, lanes) in world.args.iter().enumerate() {
        (0..lanes.len()).for_each(|lane| shrinker.simplify(|world| &mut world.args[arg][lane]));
    }
    for (index, response) in world.responses.iter().enumerate() {
        (0..response.value.len())
            .for_each(|lane| shrinker.simplify(|world| &mut world.responses[index].value[lane]));
    }
    for at in shrinker.replay.world.bytes.keys().copied().collect::<Vec<_>>() {
        shrinker
            .replace(|world| world.bytes.get_mut(&at).expect("it is a key"), Input::defined(Bits::zero(8)));
    }
}
