//! Compact adjacency lists over blocks.

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::BlockId;

#[derive(Clone, Debug)]
pub(super) struct Graph {
    /// Where each block's targets start, and then where the last ones end.
    starts: Vec<u32>,
    targets: Vec<BlockId>,
}

/// A step of a depth-first search.
pub(super) enum Visit {
    Enter { block: BlockId, parent: BlockId },
    Leave(BlockId),
}

impl Graph {
    /// Takes the targets of each block in turn, and drops repeats.
    pub(super) fn new(edges: impl Iterator<Item: IntoIterator<Item = BlockId>>) -> Self {
        let mut graph = Self { starts: Vec::with_capacity(edges.size_hint().0 + 1), targets: Vec::new() };
        let mut last_source = SecondaryMap::with_default(usize::MAX);
        graph.starts.push(0);
        for (source, targets) in edges.enumerate() {
            let fresh = |&target: &BlockId| std::mem::replace(&mut last_source[target], source) != source;
            graph.targets.extend(targets.into_iter().filter(fresh));
            graph.starts.push(graph.targets.len() as u32);
        }
        graph
    }

    pub(super) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.len()).map(BlockId::new)
    }

    pub(super) fn targets(&self, block: BlockId) -> &[BlockId] {
        &self.targets[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }

    pub(super) fn reversed(&self) -> Self {
        let mut starts = vec![0; self.starts.len()];
        self.targets.iter().for_each(|target| starts[target.index()] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut targets = self.targets.clone();
        for source in self.blocks().rev() {
            for target in self.targets(source) {
                starts[target.index()] -= 1;
                targets[starts[target.index()] as usize] = source;
            }
        }
        Self { starts, targets }
    }

    /// Searches from `root`, which counts as its own parent, taking the last target first.
    pub(super) fn depth_first(&self, root: BlockId, mut visit: impl FnMut(Visit)) {
        let mut seen = vec![false; self.len()];
        let mut path = vec![(root, self.targets(root).iter())];
        seen[root.index()] = true;
        visit(Visit::Enter { block: root, parent: root });
        while let Some(&mut (parent, ref mut targets)) = path.last_mut() {
            if let Some(&block) = targets.rfind(|target| !seen[target.index()]) {
                seen[block.index()] = true;
                visit(Visit::Enter { block, parent });
                path.push((block, self.targets(block).iter()));
            } else {
                visit(Visit::Leave(parent));
                path.pop();
            }
        }
    }

    pub(super) fn reverse_post_order(&self, root: BlockId) -> Vec<BlockId> {
        let mut order = Vec::with_capacity(self.len());
        self.depth_first(root, |visit| {
            if let Visit::Leave(block) = visit {
                order.push(block);
            }
        });
        order.reverse();
        order
    }
}
