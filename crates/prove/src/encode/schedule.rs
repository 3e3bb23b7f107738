//! The order in which to run a function's blocks, with its cycles nested.

use bezoar_ir::{BlockId, Body, Cfg, Op, SecondaryMap, ValueId};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

pub(crate) enum Element {
    Block(BlockId),
    /// Every edge within it goes forward, or to the head, which is its first block.
    Cycle {
        head: BlockId,
        body: Vec<Element>,
    },
}

impl Element {
    pub(crate) fn first_block(&self) -> BlockId {
        let (Self::Block(block) | Self::Cycle { head: block, .. }) = *self;
        block
    }
}

pub(crate) struct Schedule {
    pub elements: Vec<Element>,
    /// The values that may be used after a later trip has made them anew on another path.
    pub outlives: SecondaryMap<ValueId, bool>,
}

impl Schedule {
    pub(crate) fn new(body: &Body) -> Self {
        let mut schedule =
            Self { elements: vec![Element::Block(BlockId::ENTRY)], outlives: SecondaryMap::new() };
        if body.blocks.len() == 1 {
            return schedule;
        }
        let cfg = Cfg::new(body);
        let blocks = cfg.reverse_post_order();
        if !cfg.has_cycle() {
            schedule.elements = blocks.iter().copied().map(Element::Block).collect();
            return schedule;
        }
        schedule.elements = nest(&cfg, blocks, None);
        let mut homes = SecondaryMap::new();
        for &block in blocks {
            body.block_instructions(block)
                .filter_map(|(_, it)| it.result)
                .for_each(|value| homes[value] = Some(block));
        }
        let leaves = |home, user| match cfg.is_irreducible() {
            true => home != user,
            false => cfg.loops().innermost(home).is_some_and(|own| !cfg.loops().contains(own, user)),
        };
        for (block, (_, instruction)) in
            blocks.iter().flat_map(|&block| body.block_instructions(block).map(move |it| (block, it)))
        {
            let uses: Vec<_> = match &instruction.op {
                Op::Phi { incoming, .. } => incoming.iter().map(|(operand, from)| (operand, *from)).collect(),
                op => op.operands().into_iter().map(|operand| (operand, block)).collect(),
            };
            for (value, user) in
                uses.into_iter().filter_map(|(operand, user)| Some((operand.as_local()?, user)))
            {
                schedule.outlives[value] |= homes[value].is_some_and(|home| leaves(home, user));
            }
        }
        schedule
    }
}

/// Orders `blocks`, which are in reverse post-order, leaving out the edges to `head`.
fn nest(cfg: &Cfg, blocks: &[BlockId], head: Option<BlockId>) -> Vec<Element> {
    let mut graph = DiGraph::<BlockId, ()>::new();
    let nodes: rustc_hash::FxHashMap<_, _> =
        blocks.iter().map(|&block| (block, graph.add_node(block))).collect();
    for &block in blocks {
        for next in cfg
            .successors(block)
            .iter()
            .filter(|&&next| Some(next) != head)
            .filter_map(|next| nodes.get(next))
        {
            graph.add_edge(nodes[&block], *next, ());
        }
    }
    let element = |mut members: Vec<NodeIndex>| {
        members.sort_unstable();
        let first = members[0];
        if members.len() == 1 && !graph.contains_edge(first, first) {
            return Element::Block(graph[first]);
        }
        let blocks: Vec<_> = members.iter().map(|&member| graph[member]).collect();
        Element::Cycle { head: graph[first], body: nest(cfg, &blocks, Some(graph[first])) }
    };
    kosaraju_scc(&graph).into_iter().rev().map(element).collect()
}
