//! Choosing: `select`, `freeze` and the terminators.

use bezoar_ir::{BlockId, Flags, Instruction, IntRange, MetadataKind, Op, Operand, Type};
use bezoar_num::{Bits, Domain};
use smallvec::{SmallVec, smallvec};

use crate::exec::Result;
use crate::integer::in_range;
use crate::{
    BranchRule, Choice, Doubt, Exec, Lane, Next, Provenance, SelectRule, Step, Symbol, Ub, Unsupported, Use,
    Value,
};

impl<D: Domain> Exec<'_, D> {
    /// A `select`, whose `conditions` are one for all lanes or one for each.
    pub(crate) fn select(
        &mut self,
        flags: Flags,
        conditions: &Value<D>,
        a: &Value<D>,
        b: &Value<D>,
    ) -> Value<D> {
        let d = self.d;
        let rule = if flags.contains(Flags::VILE) { SelectRule::Any } else { self.program.rules.select };
        let conditions = match rule {
            SelectRule::Branch => conditions.iter().map(|lane| self.branch_on_bit(lane)).collect(),
            _ => conditions.clone(),
        };
        let choose = |(condition, (a, b)): (&Lane<D>, (&Lane<D>, &Lane<D>))| {
            if rule == SelectRule::Chosen && self.is_bitwise([condition]) {
                return self.bitwise_select(condition, a, b);
            }
            let poison = match rule {
                SelectRule::Any => d.any([condition, a, b].map(|lane| self.is_poison(lane))),
                _ => condition.poison,
            };
            Lane::ite(d, d.bit(&condition.bits, 0), a, b).or_poison(d, poison)
        };
        conditions.iter().cycle().zip(a.iter().zip(b)).map(choose).collect()
    }

    pub(crate) fn freeze(&mut self, instruction: &Instruction, operand: &Operand) -> Result<Value<D>> {
        let value = self.operand(operand)?;
        let value = self.without_unknowns(value)?;
        let settled = self.machine.settle(&value);
        let node = instruction.metadata.get(&MetadataKind::Constraint);
        let ranges: Vec<_> = node.into_iter().flat_map(|node| self.program.module[node].ranges()).collect();
        let freeze = |(lane, member)| match &ranges[..] {
            [] => self.filled(member, Choice::Freeze),
            _ => self.constrained(lane, member, &ranges),
        };
        Ok(value.iter().zip(&settled).map(freeze).collect())
    }

    /// One member of `value`, with any value for poison.
    pub(crate) fn frozen(&mut self, value: &Value<D>, choice: Choice) -> Value<D> {
        self.machine.settle(value).iter().map(|lane| self.filled(lane, choice)).collect()
    }

    /// A settled lane, with any value in its poison bits.
    fn filled(&mut self, lane: &Lane<D>, choice: Choice) -> Lane<D> {
        let d = self.d;
        let mut bits = self.choose_if(lane.poison, choice, &lane.bits, &[&lane.bits]);
        if let Some(mask) = &lane.poison_bits {
            bits = d.bit_or(&d.bit_and(&bits, mask), &d.bit_and(&lane.bits, &d.bit_not(mask)));
        }
        let origin = |old| Provenance::ite(d, lane.poison, &Provenance::none(d), old);
        Lane { provenance: lane.provenance.as_ref().map(origin), ..Lane::defined(d, bits) }
    }

    /// A `freeze` of `lane` with `!constraint`. It gives the settled `member` if that is allowed, and
    /// otherwise looks for another.
    fn constrained(&mut self, lane: &Lane<D>, member: &Lane<D>, ranges: &[IntRange]) -> Lane<D> {
        let d = self.d;
        let allowed = |bits: &D::Bits| d.any(ranges.iter().map(|range| in_range(d, bits, range)));
        let frozen = self.filled(member, Choice::Freeze);
        let refused = d.not(allowed(&frozen.bits));
        // Whole poison can become any allowed value, which spares the search.
        let free = d.eq(&member.poison_mask(d), &d.ones(d.width(&lane.bits)));
        let needed = d.all([self.guard, refused, d.not(free)]);
        let mask = lane.poison_mask(d);
        let any = self.machine.undef(d.width(&mask), u32::MAX);
        let filling = match self.may_hold(lane.poison) {
            true => d.bit_or(&d.bit_and(&any, &mask), &d.bit_and(&lane.bits, &d.bit_not(&mask))),
            false => lane.bits.clone(),
        };
        let (other, exists) = self.machine.search(&filling, allowed(&filling), needed);
        let (usual, _) = self.machine.pin(&filling);
        let stuck = d.and(needed, d.not(exists));
        self.ub_if(d.and(stuck, d.ne(&filling, &usual)), Ub::Constraint);
        let other = d.ite(free, &d.constant(&ranges[0].low), &d.ite(exists, &other, &frozen.bits));
        frozen.with_bits(d.ite(refused, &other, &frozen.bits))
    }

    /// The proposed `undef` instruction.
    pub(crate) fn arbitrary(&mut self, ty: &Type) -> Result<Value<D>> {
        let poison = self.program.shapes(ty)?.iter().map(|&shape| Lane::poison(self.d, shape)).collect();
        Ok(self.frozen(&poison, Choice::Freeze))
    }

    /// The one value on which a branch decides. Where it is poison, the branch may go any way.
    fn branch_on(&mut self, lane: &Lane<D>) -> Lane<D> {
        match self.program.rules.branch {
            BranchRule::Ub => self.well_defined(lane, Use::Condition),
            BranchRule::Either | BranchRule::Deferred => {
                self.machine.settle(&smallvec![lane.clone()]).remove(0)
            }
        }
    }

    /// The way that a branch on one bit goes. It is poison where what depends on the way must be.
    fn branch_on_bit(&mut self, lane: &Lane<D>) -> Lane<D> {
        let condition = self.branch_on(lane);
        let deferred = self.d.truth(self.program.rules.branch == BranchRule::Deferred);
        self.filled(&condition, Choice::Branch).or_poison(self.d, self.d.and(deferred, condition.poison))
    }

    /// Takes one of `edges`: the one whose condition holds or, where `subject` is poison, any.
    fn any_edge(&mut self, subject: &Lane<D>, mut edges: Vec<(BlockId, D::Bool)>) -> Next<D> {
        let d = self.d;
        self.defer(subject.poison);
        if self.may_hold(subject.poison) && !edges.is_empty() {
            let last = edges.len() as u64 - 1;
            let width = last.max(1).ilog2() + 1;
            let way = self.choose_if(subject.poison, Choice::Branch, &d.int(width, 0), &[&subject.bits]);
            for (index, (_, taken)) in (0..).zip(edges.iter_mut().rev()) {
                let number = d.int(width, index);
                let chosen = if index == last { d.ule(&number, &way) } else { d.eq(&way, &number) };
                *taken = d.ite_bool(subject.poison, chosen, *taken);
            }
        }
        jump(d, edges)
    }

    pub(crate) fn terminator(&mut self, instruction: &Instruction) -> Result<Step<D>> {
        let d = self.d;
        let mut value = Value::new();
        let next = match &instruction.op {
            Op::Ret { value: returned } => {
                value =
                    returned.as_ref().map(|returned| self.operand(returned)).transpose()?.unwrap_or_default();
                Next::Return
            }
            Op::CatchSwitch { handlers, unwind, .. } => self.dispatch(handlers, *unwind)?,
            Op::CleanupRet { unwind: None, .. } => Next::UnwindIf(d.truth(true)),
            Op::Br { target } | Op::CatchRet { target, .. } | Op::CleanupRet { unwind: Some(target), .. } => {
                Next::Jump(smallvec![(*target, d.truth(true))])
            }
            Op::CondBr { condition, if_true, if_false } => {
                let condition = self.operand(condition)?;
                let way = self.branch_on_bit(&condition[0]);
                self.defer(way.poison);
                let taken = d.bit(&way.bits, 0);
                jump(d, [(*if_true, taken), (*if_false, d.not(taken))])
            }
            Op::Switch { value, default, cases } => {
                self.doubt_idle_undef(value, cases)?;
                let value = self.operand(value)?;
                let value = self.branch_on(&value[0]);
                self.any_edge(&value, switch(d, &value.bits, *default, cases))
            }
            Op::IndirectBr { address, targets } => self.indirect_branch(address, targets)?,
            Op::Invoke { call, normal, unwind } => {
                let returned = self.call(instruction, call)?;
                value = returned.value;
                jump(d, [(*normal, d.not(returned.unwinds)), (*unwind, returned.unwinds)])
            }
            Op::Resume { value } => {
                self.resume(value)?;
                Next::UnwindIf(d.truth(true))
            }
            Op::Unreachable => {
                self.ub_if(d.truth(true), Ub::Unreachable);
                Next::Jump(SmallVec::new())
            }
            op => return Err(Unsupported::construct(op.mnemonic())),
        };
        Ok(Step { value, next })
    }

    /// The LangRef makes a `switch` UB on any undef bits, but LLVM turns comparisons into switches as if
    /// only those counted that can change its case. A run that hangs on the difference is no witness.
    fn doubt_idle_undef(&mut self, operand: &Operand, cases: &[(Bits, BlockId)]) -> Result<()> {
        let (d, lane) = (self.d, self.operand(operand)?.remove(0));
        let (_, varies) = self.machine.pin(&lane.bits);
        if self.program.rules.branch == BranchRule::Ub && self.may_hold(varies) {
            let edge = cases.iter().fold(d.int(u32::BITS, 0), |others, (case, target)| {
                d.ite(
                    d.eq(&lane.bits, &d.constant(case)),
                    &d.int(u32::BITS, u64::from(target.as_u32()) + 1),
                    &others,
                )
            });
            let (_, turns) = self.machine.pin(&edge);
            self.doubt_if(d.all([varies, d.not(turns), d.not(lane.poison)]), Doubt::IdleUndef);
        }
        Ok(())
    }

    fn indirect_branch(&mut self, operand: &Operand, targets: &[BlockId]) -> Result<Next<D>> {
        let d = self.d;
        let address = self.operand(operand)?;
        let address = self.branch_on(&address[0]);
        let mut edges = Vec::new();
        let mut unlisted = d.truth(true);
        let named = self.program.address_taken_blocks(self.frame.function);
        for &target in targets.iter().filter(|target| named.contains(target)) {
            let label = self.symbol(Symbol::Block(self.frame.function, target), &operand.ty)?;
            let taken = d.and(unlisted, d.eq(&address.bits, &label.bits));
            unlisted = d.and(unlisted, d.not(taken));
            edges.push((target, taken));
        }
        let excused = d.and(address.poison, d.truth(!targets.is_empty()));
        self.ub_if(d.and(unlisted, d.not(excused)), Ub::UnlistedTarget);
        Ok(self.any_edge(&address, edges))
    }
}

fn switch<D: Domain>(
    d: &D,
    value: &D::Bits,
    default: BlockId,
    cases: &[(Bits, BlockId)],
) -> Vec<(BlockId, D::Bool)> {
    let mut edges: Vec<_> =
        cases.iter().map(|(case, target)| (*target, d.eq(value, &d.constant(case)))).collect();
    edges.push((default, d.not(d.any(edges.iter().map(|&(_, taken)| taken)))));
    edges
}

/// The edges that may be taken, one for each block.
pub(crate) fn jump<D: Domain>(d: &D, edges: impl IntoIterator<Item = (BlockId, D::Bool)>) -> Next<D> {
    let mut distinct = SmallVec::<[(BlockId, D::Bool); 2]>::new();
    for (target, taken) in edges.into_iter().filter(|&(_, taken)| d.known_truth(taken) != Some(false)) {
        match distinct.iter_mut().find(|(known, _)| *known == target) {
            Some((_, earlier)) => *earlier = d.or(*earlier, taken),
            None => distinct.push((target, taken)),
        }
    }
    Next::Jump(distinct)
}
