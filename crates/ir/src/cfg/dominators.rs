//! Dominator trees, by Lengauer and Tarjan's algorithm with path compression.

use cranelift_entity::SecondaryMap;

use super::graph::{Graph, Visit};
use crate::BlockId;

/// A tree of dominators or post-dominators.
#[derive(Clone, Debug)]
pub struct Dominators(SecondaryMap<BlockId, Place>);

/// A block's subtree is the interval `first..first + size` of a pre-order of the tree.
#[derive(Clone, Copy, Debug, Default)]
struct Place {
    parent: Option<BlockId>,
    first: u32,
    size: u32,
}

impl Dominators {
    /// The nearest strict dominator. `None` for a root, and for a block outside the tree.
    pub fn immediate(&self, block: BlockId) -> Option<BlockId> {
        self.0[block].parent
    }

    /// Whether `above` dominates `below`, or is it. False if either is outside the tree.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.covers(below) && self.0[below].first.wrapping_sub(self.0[above].first) < self.0[above].size
    }

    pub fn covers(&self, block: BlockId) -> bool {
        self.0[block].size > 0
    }

    pub(super) fn new(forward: &Graph, backward: &Graph, root: BlockId) -> Self {
        let (blocks, parents) = immediate_dominators(forward, backward, root);
        let mut places = SecondaryMap::<BlockId, Place>::with_capacity(forward.len());
        blocks.iter().for_each(|&block| places[block].size = 1);
        for index in (1..blocks.len()).rev() {
            places[blocks[parents[index]]].size += places[blocks[index]].size;
        }
        let mut next_free = vec![1; blocks.len()];
        for (index, &block) in blocks.iter().enumerate().skip(1) {
            let (parent, size) = (parents[index], places[block].size);
            places[block] = Place { parent: Some(blocks[parent]), first: next_free[parent], size };
            next_free[index] = next_free[parent] + 1;
            next_free[parent] += size;
        }
        Self(places)
    }

    /// Hides a root that is no block of the function.
    pub(super) fn without_root(mut self, root: BlockId) -> Self {
        self.0.values_mut().for_each(|place| place.parent = place.parent.filter(|&parent| parent != root));
        self
    }
}

/// The reachable blocks in depth-first pre-order, and the position there of each one's dominator.
fn immediate_dominators(forward: &Graph, backward: &Graph, root: BlockId) -> (Vec<BlockId>, Vec<usize>) {
    let mut number = SecondaryMap::with_capacity(forward.len());
    let (mut blocks, mut parents) = (Vec::with_capacity(forward.len()), Vec::with_capacity(forward.len()));
    forward.depth_first(root, |visit| {
        if let Visit::Enter { block, parent } = visit {
            number[block] = Some(blocks.len());
            blocks.push(block);
            parents.push(number[parent].unwrap_or(0));
        }
    });
    let mut forest = Forest::new(&parents);
    let mut dominators = vec![0; blocks.len()];
    // The blocks that wait for each semidominator, as linked lists that end in 0.
    let (mut waiting, mut next_waiting) = (vec![0; blocks.len()], vec![0; blocks.len()]);
    for index in (0..blocks.len()).rev() {
        let mut waiter = waiting[index];
        while waiter != 0 {
            let least = forest.least(waiter, index);
            dominators[waiter] = if forest.nodes[least].semi < index { least } else { waiter };
            waiter = next_waiting[waiter];
        }
        for source in backward.targets(blocks[index]).iter().filter_map(|&source| number[source]) {
            let least = forest.least(source, index);
            forest.nodes[index].semi = forest.nodes[index].semi.min(forest.nodes[least].semi);
        }
        next_waiting[index] = std::mem::replace(&mut waiting[forest.nodes[index].semi], index);
    }
    // So far each entry names a block with the same dominator, or itself if that is its semidominator.
    for index in 1..blocks.len() {
        let like = dominators[index];
        dominators[index] = if like == index { forest.nodes[index].semi } else { dominators[like] };
    }
    (blocks, dominators)
}

/// The search tree, with shortcuts over the part that has been processed.
struct Forest {
    nodes: Vec<ForestNode>,
    path: Vec<usize>,
}

#[derive(Clone, Copy)]
struct ForestNode {
    semi: usize,
    ancestor: usize,
    /// The node with the least semidominator from here up to, but without, `ancestor`.
    least: usize,
}

impl Forest {
    fn new(parents: &[usize]) -> Self {
        let node = |(index, &ancestor)| ForestNode { semi: index, ancestor, least: index };
        Self { nodes: parents.iter().enumerate().map(node).collect(), path: Vec::new() }
    }

    /// Of `node` and its ancestors numbered above `current`, the one with the least semidominator.
    fn least(&mut self, node: usize, current: usize) -> usize {
        let mut top = node;
        while self.nodes[top].ancestor > current {
            self.path.push(top);
            top = self.nodes[top].ancestor;
        }
        while let Some(below) = self.path.pop() {
            let above = self.nodes[self.nodes[below].ancestor];
            if self.nodes[above.least].semi < self.nodes[self.nodes[below].least].semi {
                self.nodes[below].least = above.least;
            }
            self.nodes[below].ancestor = above.ancestor;
        }
        self.nodes[node].least
    }
}
