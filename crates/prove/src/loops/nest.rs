//! What the text of a function says about its loops.

use std::ops::Range;

use bezoar_ir::{
    Attribute, BlockId, Body, Cfg, InstId, Intrinsic, Loop, LoopId, Module, Op, Operand, SecondaryMap, Type,
    ValueId,
};
use bezoar_sem::{Program, loop_must_progress};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Subject;

/// A scalar in a stack slot that is only ever accessed as such scalars.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Cell {
    pub slot: ValueId,
    pub offset: u64,
    pub size: u64,
    pub pointer: bool,
}

pub(crate) struct Nest<'m> {
    pub subject: Subject<'m>,
    pub body: &'m Body,
    pub cfg: Cfg,
    homes: SecondaryMap<ValueId, Option<BlockId>>,
    /// The cells that each store or lifetime marker writes.
    written: FxHashMap<InstId, Vec<Cell>>,
}

impl Cell {
    fn bytes(self) -> Range<u64> {
        self.offset..self.offset.saturating_add(self.size)
    }

    fn clashes(self, other: Self) -> bool {
        self != other && self.bytes().start < other.bytes().end && other.bytes().start < self.bytes().end
    }
}

impl<'m> Nest<'m> {
    pub(crate) fn new(subject: Subject<'m>, program: Program) -> Self {
        let body = subject.body();
        let mut homes = SecondaryMap::new();
        for block in body.blocks.keys() {
            let results = body.block_instructions(block).filter_map(|(_, it)| it.result);
            results.for_each(|value| homes[value] = Some(block));
        }
        let cfg = Cfg::new(body);
        let written = cell_writes(program, body, &cfg);
        Self { subject, body, cfg, homes, written }
    }

    pub(crate) fn get(&self, id: LoopId) -> &Loop {
        &self.cfg.loops()[id]
    }

    /// The outermost loops in `parent` that may go round, in the order of the text.
    pub(crate) fn children(&self, parent: Option<LoopId>) -> Vec<LoopId> {
        let own = self.cfg.loops().iter().filter(|(_, it)| it.parent == parent);
        let own =
            own.flat_map(|(id, _)| if self.goes_round(id) { vec![id] } else { self.children(Some(id)) });
        let mut children: Vec<_> = own.collect();
        children.sort_by_key(|&id| self.get(id).header);
        children
    }

    /// Whether the branches on constants leave a way from the header back to it.
    pub(crate) fn goes_round(&self, id: LoopId) -> bool {
        let header = self.get(id).header;
        let (mut pending, mut seen) = (vec![header], FxHashSet::default());
        while let Some(block) = pending.pop() {
            let only = match &self.body.terminator(block).op {
                Op::CondBr { condition, if_true, if_false } => {
                    condition.as_int().map(|it| if it.is_zero() { if_false } else { if_true })
                }
                _ => None,
            };
            let next = self.cfg.successors(block).iter().filter(|&next| only.is_none_or(|only| only == next));
            pending.extend(next.filter(|&&next| self.cfg.loops().contains(id, next) && seen.insert(next)));
        }
        seen.contains(&header)
    }

    pub(crate) fn ops(&self, id: LoopId) -> impl Iterator<Item = (InstId, &'m Op)> {
        let instructions = self.get(id).blocks.iter().flat_map(|&block| self.body.block_instructions(block));
        instructions.map(|(id, it)| (id, &it.op))
    }

    pub(crate) fn count(&self, id: LoopId, test: impl Fn(&Op) -> bool) -> usize {
        self.ops(id).filter(|(_, op)| test(op)).count()
    }

    pub(crate) fn defines(&self, id: LoopId, value: ValueId) -> bool {
        self.homes[value].is_some_and(|home| self.cfg.loops().contains(id, home))
    }

    pub(crate) fn cells(&self, id: LoopId) -> Vec<Cell> {
        let mut cells: Vec<_> =
            self.ops(id).filter_map(|(at, _)| self.written.get(&at)).flatten().copied().collect();
        cells.sort_unstable();
        cells.dedup();
        cells
    }

    /// A guess at whether the loop writes memory that others can reach.
    pub(crate) fn writes_outside(&self, id: LoopId) -> bool {
        let definition = |pointer: &Operand| Some(&self.body[self.body[pointer.as_local()?].instruction?].op);
        let base =
            |op: &&'m Op| if let Op::GetElementPtr { base, .. } = op { definition(base) } else { None };
        self.ops(id).any(|(_, op)| match op {
            Op::Store { pointer, .. } => {
                !std::iter::successors(definition(pointer), base).any(|op| matches!(op, Op::Alloca { .. }))
            }
            _ => false,
        })
    }

    pub(crate) fn exits_from(&self, id: LoopId, block: BlockId) -> bool {
        self.get(id).exits.iter().any(|&(from, _)| from == block)
    }

    /// Whether the header may leave the loop, and otherwise goes on to one other block.
    pub(crate) fn can_rotate(&self, id: LoopId) -> bool {
        let header = self.get(id).header;
        let mut inside =
            self.cfg.successors(header).iter().filter(|&&next| self.cfg.loops().contains(id, next));
        self.exits_from(id, header)
            && inside.next().is_some_and(|&next| next != header)
            && inside.next().is_none()
    }

    /// The values of the header that are used after it.
    pub(crate) fn header_results(&self, id: LoopId) -> Vec<ValueId> {
        let header = self.get(id).header;
        let users = self.body.blocks.keys().flat_map(|block| {
            let all = self.body.block_instructions(block).map(|(_, it)| &it.op);
            all.filter(move |op| block != header || matches!(op, Op::Phi { .. }))
        });
        let mut used: Vec<_> = users.flat_map(|op| op.operands()).filter_map(Operand::as_local).collect();
        used.retain(|&value| self.homes[value] == Some(header));
        used.sort_unstable();
        used.dedup();
        used
    }

    /// Whether an operand is the same on every trip, given that the loads that pass `steady` are so
    /// if their addresses are.
    pub(crate) fn is_invariant(
        &self,
        id: LoopId,
        operand: &Operand,
        steady: &dyn Fn(InstId) -> bool,
    ) -> bool {
        let (mut pending, mut seen) = (vec![operand], FxHashSet::default());
        while let Some(operand) = pending.pop() {
            let inner = operand.as_local().filter(|&value| self.defines(id, value) && seen.insert(value));
            let Some(at) = inner.and_then(|value| self.body[value].instruction) else { continue };
            match &self.body[at].op {
                op @ (Op::Binary { .. } | Op::GetElementPtr { .. }) => pending.extend(op.operands()),
                Op::Cast { value, .. }
                    if matches!(
                        (&value.ty, &self.body[at].ty),
                        (Type::Int(_), Type::Int(_)) | (Type::Ptr(_), Type::Ptr(_))
                    ) =>
                {
                    pending.push(value)
                }
                Op::Load { pointer, volatile: false, atomic: None, .. } if steady(at) => {
                    pending.push(pointer)
                }
                _ => return false,
            }
        }
        true
    }

    pub(crate) fn has(&self, attribute: &Attribute) -> bool {
        self.subject.function().attributes.function.has(attribute)
    }

    /// Whether it is UB to stay in the loop for ever with no side effect.
    pub(crate) fn must_progress(&self, id: LoopId) -> bool {
        let marked = |id| loop_must_progress(self.subject.module, self.body, self.get(id));
        self.has(&Attribute::MustProgress)
            || self.has(&Attribute::WillReturn)
            || self.cfg.loops().around(self.get(id).header).any(marked)
    }

    pub(crate) fn scope_declarations(&self, id: LoopId) -> usize {
        self.count(id, |op| intrinsic(self.subject.module, op) == Some(Intrinsic::NoAliasScopeDecl))
    }
}

fn intrinsic(module: &Module, op: &Op) -> Option<Intrinsic> {
    module.intrinsic(op.call()?)
}

/// For the slots of the entry block whose every use is plain, the cells that each instruction writes.
fn cell_writes(program: Program, body: &Body, cfg: &Cfg) -> FxHashMap<InstId, Vec<Cell>> {
    let slots = body.block_instructions(BlockId::ENTRY).filter(|(_, it)| matches!(it.op, Op::Alloca { .. }));
    let mut places: FxHashMap<_, _> =
        slots.filter_map(|(_, it)| it.result).map(|slot| (slot, (slot, 0))).collect();
    let (mut cells, mut spoilt, mut writes) =
        (FxHashMap::<_, Vec<Cell>>::default(), FxHashSet::default(), vec![]);
    let blocks = cfg.reverse_post_order().iter().filter(|_| !places.is_empty()).copied().collect::<Vec<_>>();
    let instructions = || blocks.iter().flat_map(|&block| body.block_instructions(block));
    for (_, instruction) in instructions() {
        if let Op::GetElementPtr { source, base, indices, .. } = &instruction.op
            && let Some(&(slot, start)) = base.as_local().and_then(|base| places.get(&base))
            && let Some((result, offset)) = instruction.result.zip(program.constant_offset(source, indices))
        {
            places.insert(result, (slot, offset.wrapping_add(start)));
        }
    }
    let place = |operand: &Operand| places.get(&operand.as_local()?).copied();
    for (id, instruction) in instructions() {
        let (pointer, ty, stored) = match &instruction.op {
            Op::Load { pointer, volatile: false, atomic: None, .. } => (pointer, &instruction.ty, None),
            Op::Store { pointer, value, volatile: false, atomic: None, .. } => {
                (pointer, &value.ty, Some(value))
            }
            Op::GetElementPtr { .. } if instruction.result.is_some_and(|it| places.contains_key(&it)) => {
                continue;
            }
            op => {
                let slots = op.operands().into_iter().filter_map(place).map(|(slot, _)| slot);
                match intrinsic(program.module, op) {
                    Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => {
                        writes.extend(slots.map(|slot| (id, slot, None)))
                    }
                    _ => spoilt.extend(slots),
                }
                continue;
            }
        };
        spoilt.extend(stored.and_then(place).map(|(slot, _)| slot));
        let Some((slot, offset)) = place(pointer) else { continue };
        let cell = Cell { slot, offset, size: program.store_size(ty), pointer: ty.is_ptr() };
        let known = cells.entry(slot).or_default();
        if !matches!(ty, Type::Int(_) | Type::Float(_) | Type::Ptr(0))
            || known.iter().any(|it| it.clashes(cell))
        {
            spoilt.insert(slot);
        } else if !known.contains(&cell) {
            known.push(cell);
        }
        writes.extend(stored.map(|_| (id, slot, Some(cell))));
    }
    let all = |slot| cells.get(&slot).cloned().unwrap_or_default();
    let plain = writes.into_iter().filter(|(_, slot, _)| !spoilt.contains(slot));
    plain.map(|(id, slot, cell)| (id, cell.map_or_else(|| all(slot), |cell| vec![cell]))).collect()
}
