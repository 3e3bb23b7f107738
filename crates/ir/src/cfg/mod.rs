//! The control-flow graph of a function, and what is derived from it on demand.

mod dominators;
mod graph;
mod loops;

use std::sync::OnceLock;

pub use dominators::Dominators;
use graph::Graph;
pub use loops::{Loop, LoopId, Loops};

use crate::{BlockId, Body};

/// A snapshot of a body's edges: make a new one after changing a terminator.
#[derive(Clone, Debug)]
pub struct Cfg {
    forward: Graph,
    backward: OnceLock<Graph>,
    order: OnceLock<Vec<BlockId>>,
    dominators: OnceLock<Dominators>,
    post_dominators: OnceLock<Dominators>,
    loops: OnceLock<Loops>,
}

impl Cfg {
    pub fn new(body: &Body) -> Self {
        Self::of(Graph::new(body.blocks.keys().map(|block| body.terminator(block).op.successors())))
    }

    fn of(forward: Graph) -> Self {
        Self {
            forward,
            backward: OnceLock::new(),
            order: OnceLock::new(),
            dominators: OnceLock::new(),
            post_dominators: OnceLock::new(),
            loops: OnceLock::new(),
        }
    }

    /// The distinct successors, in the order of the terminator.
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.forward.targets(block)
    }

    /// The distinct predecessors, unreachable ones too, in the order of the text.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.backward().targets(block)
    }

    /// The reachable blocks, each before its successors except along an edge that closes a cycle.
    pub fn reverse_post_order(&self) -> &[BlockId] {
        self.order.get_or_init(|| self.forward.reverse_post_order(BlockId::ENTRY))
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.dominators().covers(block)
    }

    /// The tree covers the reachable blocks.
    pub fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::new(&self.forward, self.backward(), BlockId::ENTRY))
    }

    /// Dominance over the paths that end at a block with no successor, `unreachable` included. The
    /// tree does not cover a block from which there is no such path.
    pub fn post_dominators(&self) -> &Dominators {
        self.post_dominators.get_or_init(|| {
            let exits = self.forward.blocks().filter(|&block| self.successors(block).is_empty());
            let edges = self.forward.blocks().map(|block| self.predecessors(block).to_vec());
            let inverse = Graph::new(edges.chain([exits.collect()]));
            let end = BlockId::from_u32(self.forward.len() as u32);
            Dominators::new(&inverse, &inverse.reversed(), end).without_root(end)
        })
    }

    pub fn loops(&self) -> &Loops {
        self.loops.get_or_init(|| Loops::new(self))
    }

    /// Whether some reachable cycle can be entered at two blocks, and so is no natural loop.
    pub fn is_irreducible(&self) -> bool {
        self.retreating_edges().any(|(from, to)| !self.dominators().dominates(to, from))
    }

    /// Whether any cycle is reachable.
    pub fn has_cycle(&self) -> bool {
        let goes_back = |block| self.successors(block).iter().any(|&target| target <= block);
        self.forward.blocks().any(goes_back) && self.retreating_edges().next().is_some()
    }

    /// The edges that go against the reverse post-order. Every reachable cycle has one.
    pub fn retreating_edges(&self) -> impl Iterator<Item = (BlockId, BlockId)> {
        let order = self.reverse_post_order();
        let mut rank = crate::SecondaryMap::with_capacity(self.forward.len());
        order.iter().enumerate().for_each(|(index, &block)| rank[block] = index);
        let edges = order.iter().flat_map(|&from| self.successors(from).iter().map(move |&to| (from, to)));
        edges.filter(move |&(from, to)| rank[to] <= rank[from])
    }

    fn backward(&self) -> &Graph {
        self.backward.get_or_init(|| self.forward.reversed())
    }
}
