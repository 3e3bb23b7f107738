//! Side effects, and `branch=deferred`, under which they are UB until the paths of a branch rejoin.

use bezoar_ir::{BlockId, Cfg};
use bezoar_num::Domain;

use crate::exec::Result;
use crate::{BranchRule, Contents, Exec, Lane, Place, PoisonCause, Signature, Ub, Value, Write};

/// Where the paths of a branch meet again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Rejoin {
    /// The number of callers.
    depth: u32,
    /// `None` for the function's end.
    block: Option<BlockId>,
}

/// What one activation knows of its branches on poison.
pub(crate) struct Detours<D: Domain> {
    depth: u32,
    /// All that some path awaits, the callers' first.
    rejoins: Vec<Rejoin>,
    cfg: Option<Box<Cfg>>,
    block: BlockId,
    /// The condition that the phis of `block` are poison.
    pub rejoined: Option<D::Bool>,
}

impl<D: Domain> Detours<D> {
    pub(crate) fn new(caller: Option<&Self>) -> Self {
        let (depth, rejoins) = caller.map(|it| (it.depth + 1, it.rejoins.clone())).unwrap_or_default();
        Self { depth, rejoins, cfg: None, block: BlockId::ENTRY, rejoined: None }
    }
}

impl<D: Domain> Exec<'_, D> {
    /// Starts `block`, before its phis.
    pub fn arrive(&mut self, block: BlockId) {
        self.frame.detours.block = block;
        self.frame.detours.rejoined = self.rejoin(Some(block));
    }

    /// Ends the wait for `block`, and gives the condition that there was one.
    pub(crate) fn rejoin(&mut self, block: Option<BlockId>) -> Option<D::Bool> {
        let rejoin = Rejoin { depth: self.frame.detours.depth, block };
        self.frame.detours.rejoins.contains(&rejoin).then(|| {
            let awaited = self.machine.awaits(rejoin);
            self.machine.set_awaits(rejoin, self.d.truth(false));
            awaited
        })
    }

    /// A value at the end of a wait, which is poison if there was one.
    pub(crate) fn after_detour(&mut self, value: Value<D>, waited: Option<D::Bool>) -> Value<D> {
        let Some(waited) = waited else { return value };
        value.into_iter().map(|lane| self.poison_if(lane, waited, PoisonCause::DeferredBranch)).collect()
    }

    /// Notes that the terminator at hand branches on poison under `condition`.
    pub(crate) fn defer(&mut self, condition: D::Bool) {
        if self.program.rules.branch != BranchRule::Deferred || !self.may_hold(condition) {
            return;
        }
        let body = self.function().body().expect("a terminator is in a body");
        let Detours { depth, rejoins, cfg, block, .. } = &mut self.frame.detours;
        let cfg = cfg.get_or_insert_with(|| Box::new(Cfg::new(body)));
        let rejoin = Rejoin { depth: *depth, block: cfg.post_dominators().immediate(*block) };
        rejoins.extend((!rejoins.contains(&rejoin)).then_some(rejoin));
        let awaited = self.d.or(self.machine.awaits(rejoin), condition);
        self.machine.set_awaits(rejoin, awaited);
    }

    /// Whether the run has branched on poison, and the paths have not rejoined.
    fn is_astray(&self) -> D::Bool {
        self.d.any(self.frame.detours.rejoins.iter().map(|&rejoin| self.machine.awaits(rejoin)))
    }

    /// Notes something that others see under `condition`, and that is the same whenever it happens.
    pub(crate) fn forbid_astray(&mut self, condition: D::Bool) {
        if !self.frame.detours.rejoins.is_empty() {
            self.ub_if(self.d.and(condition, self.is_astray()), Ub::DeferredBranch);
        }
    }

    /// Under `condition`, the instruction at hand never finishes.
    pub(crate) fn diverge_if(&mut self, condition: D::Bool) {
        self.forbid_astray(condition);
        self.machine.diverge_if(condition);
    }

    /// Notes a side effect that shows `lanes` to others: a call, or else a change to memory.
    pub(crate) fn side_effect<'l>(
        &mut self,
        call: Option<&Signature>,
        lanes: impl Iterator<Item = &'l Lane<D>>,
    ) where
        D: 'l,
    {
        self.forbid_astray(self.d.truth(true));
        self.show(call, lanes);
    }

    /// Writes to memory, as a store does.
    pub(crate) fn write(&mut self, place: &Place<D>, mut write: Write<D>) -> Result<()> {
        let (d, id) = (self.d, &place.provenance.object);
        if self.program.rules.is_compositional() {
            return self.machine.write(self.guard, place, write);
        }
        let visible = d.or(d.not(self.machine.object(id).stack), self.machine.is_public(id));
        if self.may_hold(visible) {
            self.when(visible, |s| {
                let lanes = s.written_lanes(place, &write)?;
                s.side_effect(None, lanes.iter());
                Ok(())
            })?;
        }
        let astray = self.is_astray();
        match &mut write {
            Write::Lane(lane) | Write::Fill { contents: Contents::Byte(lane), .. } => {
                *lane = lane.clone().or_poison(d, astray);
            }
            Write::Fill { size, .. } | Write::Copy { size, .. } => {
                let contents = Contents::Byte(Lane::new(d.int(8, 0), d.truth(true)));
                let spoilt = Write::Fill { size: size.clone(), contents };
                self.machine.write(d.and(self.guard, astray), place, spoilt)?;
                return self.machine.write(d.and(self.guard, d.not(astray)), place, write);
            }
        }
        self.machine.write(self.guard, place, write)
    }
}
