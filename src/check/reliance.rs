//! A proof may take the target's callees to refine the source's. This makes sure that they do.
//!
//! A global is sound if it is proved or unchanged, and all that it rests on is sound. Functions that
//! call each other may rest on each other.

use std::sync::{Mutex, OnceLock};

use bezoar_ir::Name;
use bezoar_prove::Verdict;
use rustc_hash::FxHashMap;

use super::{Checker, unchanged};
use crate::workers::lock;

#[derive(Default)]
pub(super) struct Reliance {
    /// The index of each pair whose sides share a name.
    pairs: OnceLock<FxHashMap<Name, usize>>,
    /// Whether a global is sound, once that can no longer change.
    sound: Mutex<FxHashMap<Name, bool>>,
}

/// Why a global is sound if these others are.
struct Ground {
    /// The pair whose proof this is; `None` if the global is unchanged.
    proof: Option<usize>,
    rests_on: Vec<Name>,
}

impl Checker {
    /// Checks a pair and the callees that it relies on, and checks again without those that fail, until
    /// the pair has no proof or one that rests only on sound globals.
    pub(super) fn settle(&self, pair: usize) {
        // In one module, a callee is the same function on both sides.
        if self.unit.is_one_file() {
            return;
        }
        while let Some(callees) = self.attempt(pair, &[]).relies_on().filter(|callees| !callees.is_empty()) {
            let own = Ground { proof: Some(pair), rests_on: callees.to_vec() };
            let grounds = self.grounds_below(&own);
            let mut stands = self.uphold(None, &own);
            for (name, ground) in &grounds {
                stands &= self.uphold(Some(name), ground);
            }
            if stands {
                lock(&self.reliance.sound).extend(grounds.into_keys().map(|name| (name, true)));
                return;
            }
        }
    }

    /// The grounds of all the unsettled globals that `top` rests on. One with no ground is settled as unsound.
    fn grounds_below(&self, top: &Ground) -> FxHashMap<Name, Ground> {
        let (mut grounds, mut pending) = (FxHashMap::default(), top.rests_on.clone());
        while let Some(name) = pending.pop() {
            if grounds.contains_key(&name) || lock(&self.reliance.sound).contains_key(&name) {
                continue;
            }
            if let Some(ground) = self.ground(&name) {
                pending.extend_from_slice(&ground.rests_on);
                grounds.insert(name, ground);
            } else {
                lock(&self.reliance.sound).insert(name, false);
            }
        }
        grounds
    }

    fn ground(&self, name: &Name) -> Option<Ground> {
        if let Some(&pair) = self.reliance.pairs.get_or_init(|| self.pairs_by_name()).get(name) {
            match &self.attempt(pair, &[]).verdict {
                Ok(Verdict::Valid(proof)) => {
                    return Some(Ground { proof: Some(pair), rests_on: proof.relies_on.clone() });
                }
                Ok(Verdict::Invalid(_)) => return None,
                _ => {}
            }
        }
        unchanged::references(&self.unit, name).map(|rests_on| Ground { proof: None, rests_on })
    }

    /// Whether nothing that `ground` rests on is known to be unsound. If something is, the ground is withdrawn.
    fn uphold(&self, name: Option<&Name>, ground: &Ground) -> bool {
        let mut unsound = ground.rests_on.clone();
        unsound.retain(|name| lock(&self.reliance.sound).get(name) == Some(&false));
        if unsound.is_empty() {
            return true;
        }
        match ground.proof {
            Some(pair) => drop(self.attempt(pair, &unsound)),
            None => lock(&self.reliance.sound).extend(name.map(|name| (name.clone(), false))),
        }
        false
    }

    fn pairs_by_name(&self) -> FxHashMap<Name, usize> {
        let shared_name = |index| {
            let pair = self.unit.pair(index);
            let [source, target] = [pair.source, pair.target].map(|side| &side.module[side.id].name);
            (source == target).then(|| (source.clone(), index))
        };
        (0..self.unit.pairs.len()).filter_map(shared_name).collect()
    }
}
