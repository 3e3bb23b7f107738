//! The forest of natural loops.

use std::ops::Index;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use crate::{BlockId, Cfg};

/// A loop comes after the loops that contain it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LoopId(u32);
entity_impl!(LoopId, "loop");

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: BlockId,
    /// The blocks with an edge back to the header.
    pub latches: Vec<BlockId>,
    /// All its blocks, those of inner loops too, in reverse post-order: the header is first.
    pub blocks: Vec<BlockId>,
    /// The edges that leave it.
    pub exits: Vec<(BlockId, BlockId)>,
    pub parent: Option<LoopId>,
    pub children: Vec<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
}

/// The natural loops among the reachable blocks. Index it with a [`LoopId`].
#[derive(Clone, Debug, Default)]
pub struct Loops {
    loops: PrimaryMap<LoopId, Loop>,
    innermost: SecondaryMap<BlockId, Option<LoopId>>,
}

impl Loops {
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (LoopId, &Loop)> {
        self.loops.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// The innermost loop around `block`.
    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block]
    }

    /// The loop whose header is `block`.
    pub fn headed_by(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block].filter(|&id| self[id].header == block)
    }

    /// The loops around `block`, innermost first.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost[block], |&id| self[id].parent)
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.around(block).any(|around| around == id)
    }

    pub(super) fn new(cfg: &Cfg) -> Self {
        let mut forest = Self::default();
        if !cfg.has_cycle() {
            return forest;
        }
        let mut rank = SecondaryMap::new();
        cfg.reverse_post_order().iter().enumerate().for_each(|(index, &block)| rank[block] = index);
        for &header in cfg.reverse_post_order() {
            let closes = |&source: &BlockId| cfg.dominators().dominates(header, source);
            let latches: Vec<_> = cfg.predecessors(header).iter().copied().filter(closes).collect();
            if !latches.is_empty() {
                forest.add(cfg, header, latches, &rank);
            }
        }
        forest
    }

    /// Adds a loop whose outer loops are all known, and claims its blocks from them.
    fn add(
        &mut self,
        cfg: &Cfg,
        header: BlockId,
        latches: Vec<BlockId>,
        rank: &SecondaryMap<BlockId, usize>,
    ) {
        let id = self.loops.next_key();
        let parent = self.innermost[header].replace(id);
        let (mut blocks, mut pending) = (vec![header], latches.clone());
        while let Some(block) = pending.pop() {
            if cfg.is_reachable(block) && self.innermost[block].replace(id) != Some(id) {
                blocks.push(block);
                pending.extend(cfg.predecessors(block));
            }
        }
        blocks.sort_unstable_by_key(|&block| rank[block]);
        let edges = blocks.iter().flat_map(|&from| cfg.successors(from).iter().map(move |&to| (from, to)));
        let exits = edges.filter(|&(_, to)| self.innermost[to] != Some(id)).collect();
        let depth = parent.map_or(1, |parent| self[parent].depth + 1);
        self.loops.push(Loop { header, latches, blocks, exits, parent, children: Vec::new(), depth });
        if let Some(parent) = parent {
            self.loops[parent].children.push(id);
        }
    }
}

impl Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id]
    }
}
