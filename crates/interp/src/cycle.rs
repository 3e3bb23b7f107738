//! Noticing that a run has come back to a state that it was in, and so can go on for ever.

use bezoar_ir::BlockId;
use bezoar_sem::Value;

use crate::lazy::Lazy;

/// No state is kept before so many jumps.
const FIRST_JUMPS: u64 = 32;

/// Compares each state of one activation with an earlier one, which is renewed ever more rarely.
#[derive(Default)]
pub(crate) struct Cycle {
    earlier: Option<State>,
    /// The blocks that were entered since then.
    blocks: Vec<BlockId>,
    jumps: u64,
}

struct State {
    block: BlockId,
    locals: Vec<Value<Lazy>>,
    changes: u64,
}

impl Cycle {
    /// The blocks of the cycle that entering `block` closes, if it does. `changes` counts all that has
    /// happened outside the locals.
    pub(crate) fn enter(
        &mut self,
        block: BlockId,
        locals: &[Value<Lazy>],
        changes: u64,
    ) -> Option<&[BlockId]> {
        self.jumps += 1;
        if let Some(earlier) = self.earlier.as_ref().filter(|earlier| earlier.changes == changes) {
            if let Err(at) = self.blocks.binary_search(&block) {
                self.blocks.insert(at, block);
            }
            if earlier.block == block && earlier.locals == locals {
                return Some(&self.blocks);
            }
        }
        if self.jumps >= FIRST_JUMPS && self.jumps.is_power_of_two() {
            self.earlier = Some(State { block, locals: locals.to_vec(), changes });
            self.blocks.clear();
        }
        None
    }
}
