//! The rules on control flow: the order within blocks, phis, exception pads and dominance.

use std::cell::OnceCell;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::{Check, require};
use crate::{BlockId, Body, Cfg, Error, InstId, Op, Operand};

/// A point in a body: before the instruction at `index` in `block`.
#[derive(Clone, Copy)]
struct Point {
    block: BlockId,
    index: u32,
}

struct Flow<'a> {
    body: &'a Body,
    points: SecondaryMap<InstId, Option<Point>>,
    /// Every edge as its target and source, sorted.
    edges: Vec<(BlockId, BlockId)>,
    cfg: OnceCell<Cfg>,
}

pub(super) fn check(body: &Body) -> Result<(), Error> {
    let points = SecondaryMap::with_capacity(body.instructions.len());
    let mut flow = Flow { body, points, edges: Vec::new(), cfg: OnceCell::new() };
    for (block, contents) in &body.blocks {
        let Some(&last) = contents.instructions.last().filter(|&&last| body[last].op.is_terminator()) else {
            return Err(Error::new(contents.span, "this block has no terminator"));
        };
        flow.edges.extend(body[last].op.successors().map(|target| (target, block)));
        for (index, &id) in (0..).zip(&contents.instructions) {
            flow.points[id] = Some(Point { block, index });
        }
    }
    flow.edges.sort_unstable();
    for (block, contents) in &body.blocks {
        let phis =
            contents.instructions.iter().take_while(|&&id| matches!(body[id].op, Op::Phi { .. })).count();
        for (index, &id) in (0..).zip(&contents.instructions) {
            let checked = flow.instruction(&body[id].op, Point { block, index }, phis as u32);
            checked.map_err(|cause| Error::new(body[id].span, cause))?;
        }
    }
    Ok(())
}

fn is_pad(op: &Op) -> bool {
    matches!(op, Op::LandingPad { .. } | Op::CatchSwitch { .. } | Op::CatchPad { .. } | Op::CleanupPad { .. })
}

impl Flow<'_> {
    fn cfg(&self) -> &Cfg {
        self.cfg.get_or_init(|| Cfg::new(self.body))
    }

    fn edges_into(&self, block: BlockId) -> &[(BlockId, BlockId)] {
        let from_here = &self.edges[self.edges.partition_point(|edge| edge.0 < block)..];
        &from_here[..from_here.partition_point(|edge| edge.0 == block)]
    }

    /// Checks the instruction at `point`, in a block that starts with this many `phis`.
    fn instruction(&self, op: &Op, point: Point, phis: u32) -> Check {
        if let Op::Phi { incoming, .. } = op {
            require(point.index < phis, || "phis must come first in their block")?;
            return self.phi(incoming, point.block);
        }
        if is_pad(op) {
            require(point.index == phis, || "an exception pad must come first in its block, after any phis")?;
            require(point.block != BlockId::ENTRY, || "the entry block cannot be an exception pad")?;
        }
        if op.is_terminator() {
            let is_last = point.index as usize + 1 == self.body[point.block].instructions.len();
            require(is_last, || "a terminator must come last in its block")?;
            self.targets(op)?;
        }
        op.operands().into_iter().try_for_each(|operand| self.available(operand, point, None))
    }

    /// Checks that unwinding leads to exception pads, and that nothing else does.
    fn targets(&self, op: &Op) -> Check {
        for (position, target) in op.successors().enumerate() {
            let name = &self.body[target].name;
            require(target != BlockId::ENTRY, || "the entry block cannot be branched to")?;
            let mut ops = self.body.block_instructions(target).map(|(_, inst)| &inst.op);
            let pad = ops.find(|op| !matches!(op, Op::Phi { .. })).filter(|op| is_pad(op));
            let unwinds = match op {
                Op::Invoke { .. } => position == 1,
                _ => matches!(op, Op::CatchSwitch { .. } | Op::CleanupRet { .. }),
            };
            require(pad.is_some() || !unwinds, || format!("`%{name}` must start with an exception pad"))?;
            require(pad.is_none() || unwinds, || {
                format!("the exception pad `%{name}` can only be unwound to")
            })?;
        }
        Ok(())
    }

    fn phi(&self, incoming: &[(Operand, BlockId)], block: BlockId) -> Check {
        let mut entries: SmallVec<[_; 8]> = incoming.iter().collect();
        entries.sort_unstable_by_key(|entry| entry.1);
        let edges = self.edges_into(block);
        let name = |block: BlockId| &self.body[block].name;
        for index in 0..entries.len().max(edges.len()) {
            match (entries.get(index).map(|entry| entry.1), edges.get(index).map(|edge| edge.1)) {
                (listed, Some(source)) if listed.is_none_or(|listed| listed > source) => {
                    return Err(format!("this phi has no value for an edge from `%{}`", name(source)));
                }
                (Some(listed), source) if source != Some(listed) => {
                    return Err(format!("this phi has a value for `%{}` that matches no edge", name(listed)));
                }
                _ => {}
            }
        }
        for pair in entries.windows(2).filter(|pair| pair[0].1 == pair[1].1) {
            require(pair[0].0 == pair[1].0, || {
                format!("this phi has two values for `%{}`", name(pair[0].1))
            })?;
        }
        let end = |block| Point { block, index: u32::MAX };
        incoming.iter().try_for_each(|(value, source)| self.available(value, end(*source), Some(block)))
    }

    /// Checks that `operand` is computed on every path to `point`, and on along an edge `toward` a phi.
    fn available(&self, operand: &Operand, point: Point, toward: Option<BlockId>) -> Check {
        let Some(local) = operand.as_local().map(|id| &self.body[id]) else { return Ok(()) };
        let Some(definition) = local.instruction else { return Ok(()) };
        let Some(defined) = self.points[definition] else {
            return Err(format!("`%{}` is not defined in this function", local.name));
        };
        let dominates = match self.body[definition].op {
            Op::Invoke { normal, .. } if defined.block == point.block => toward == Some(normal),
            Op::Invoke { normal, .. } => self.edge_dominates(defined.block, normal, point.block),
            _ if defined.block == point.block => defined.index < point.index,
            _ => {
                defined.block == BlockId::ENTRY
                    || self.cfg().dominators().dominates(defined.block, point.block)
            }
        };
        require(dominates || !self.cfg().is_reachable(point.block), || {
            format!("`%{}` is not defined on every path to this use", local.name)
        })
    }

    fn edge_dominates(&self, source: BlockId, target: BlockId, block: BlockId) -> bool {
        let (cfg, tree) = (self.cfg(), self.cfg().dominators());
        let comes_later =
            |&other: &BlockId| other == source || tree.dominates(target, other) || !cfg.is_reachable(other);
        tree.dominates(target, block) && cfg.predecessors(target).iter().all(comes_later)
    }
}
