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
            SelectRule::Branch => conditions.iter().map(|lane| self.branch_on(lane)).collect(),
            _ => conditions.clone(),
        };
        let choose = |(condition, (a, b)): (&Lane<D>, (&Lane<D>, &Lane<D>))| {
            let chosen = Lane::ite(d, d.bit(&condition.bits, 0), a, b).or_poison(d, condition.poison);
            if rule == SelectRule::Any { chosen.or_poison(d, d.or(a.poison, b.poison)) } else { chosen }
        };
        conditions.iter().cycle().zip(a.iter().zip(b)).map(choose).collect()
    }

    pub(crate) fn freeze(&mut self, instruction: &Instruction, operand: &Operand) -> Result<Value<D>> {
        let value = self.operand(operand)?;
        let frozen = self.frozen(&value, Choice::Freeze);
        let Some(node) = instruction.metadata.get(&MetadataKind::Constraint) else { return Ok(frozen) };
        let ranges: Vec<_> = self.program.module[node].ranges().collect();
        Ok(value.iter().zip(frozen).map(|(lane, frozen)| self.constrain(lane, frozen, &ranges)).collect())
    }

    /// One member of `value`, with any value for poison.
    pub(crate) fn frozen(&mut self, value: &Value<D>, choice: Choice) -> Value<D> {
        let d = self.d;
        let settled = self.machine.settle(value);
        let clean = |lane: &Lane<D>| Lane {
            bits: self.choose_if(lane.poison, choice, &lane.bits, &[&lane.bits]),
            poison: d.truth(false),
            provenance: (lane.provenance.as_ref())
                .map(|old| Provenance::ite(d, lane.poison, &Provenance::none(d), old)),
        };
        settled.iter().map(clean).collect()
    }

    /// Applies `!constraint` to the `frozen` form of `lane`. Poison can become any allowed value. Whether
    /// undef can is a question about its whole set, so a member that is not allowed raises a doubt.
    fn constrain(&mut self, lane: &Lane<D>, frozen: Lane<D>, ranges: &[IntRange]) -> Lane<D> {
        let d = self.d;
        let allowed = |bits| d.any(ranges.iter().map(|range| in_range(d, bits, range)));
        let Some(first) = ranges.first() else { return frozen };
        let (poison, _) = self.machine.pin(&d.to_bit(lane.poison));
        let (poison, (_, varies)) = (d.bit(&poison, 0), self.machine.pin(&lane.bits));
        let refused = d.not(allowed(&frozen.bits));
        self.doubt_if(d.all([refused, varies, d.not(poison)]), Doubt::Metadata("constraint".into()));
        frozen.with_bits(d.ite(d.and(refused, poison), &d.constant(&first.low), &frozen.bits))
    }

    /// The proposed `undef` instruction.
    pub(crate) fn arbitrary(&mut self, ty: &Type) -> Result<Value<D>> {
        let poison = self.program.shapes(ty)?.iter().map(|&shape| Lane::poison(self.d, shape)).collect();
        Ok(self.frozen(&poison, Choice::Freeze))
    }

    /// The one value on which a branch decides.
    fn branch_on(&mut self, lane: &Lane<D>) -> Lane<D> {
        match self.program.rules.branch {
            BranchRule::Ub => self.well_defined(lane, Use::Condition),
            BranchRule::Either => self.frozen(&smallvec![lane.clone()], Choice::Branch).remove(0),
        }
    }

    fn branch_on_operand(&mut self, operand: &Operand) -> Result<D::Bits> {
        let value = self.operand(operand)?;
        Ok(self.branch_on(&value[0]).bits)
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
            Op::Br { target } => Next::Jump(smallvec![(*target, d.truth(true))]),
            Op::CondBr { condition, if_true, if_false } => {
                let taken = d.bit(&self.branch_on_operand(condition)?, 0);
                jump(d, [(*if_true, taken), (*if_false, d.not(taken))])
            }
            Op::Switch { value, default, cases } => {
                let value = self.branch_on_operand(value)?;
                switch(d, &value, *default, cases)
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

    fn indirect_branch(&mut self, operand: &Operand, targets: &[BlockId]) -> Result<Next<D>> {
        let d = self.d;
        let address = self.branch_on_operand(operand)?;
        let mut edges = Vec::new();
        let mut unlisted = d.truth(true);
        let named = self.program.address_taken_blocks(self.frame.function);
        for &target in targets.iter().filter(|target| named.contains(target)) {
            let label = self.symbol(Symbol::Block(self.frame.function, target), &operand.ty)?;
            let taken = d.and(unlisted, d.eq(&address, &label.bits));
            unlisted = d.and(unlisted, d.not(taken));
            edges.push((target, taken));
        }
        self.ub_if(unlisted, Ub::UnlistedTarget);
        Ok(jump(d, edges))
    }
}

fn switch<D: Domain>(d: &D, value: &D::Bits, default: BlockId, cases: &[(Bits, BlockId)]) -> Next<D> {
    let mut edges: Vec<_> =
        cases.iter().map(|(case, target)| (*target, d.eq(value, &d.constant(case)))).collect();
    edges.push((default, d.not(d.any(edges.iter().map(|&(_, taken)| taken)))));
    jump(d, edges)
}

/// The edges that may be taken, one for each block.
fn jump<D: Domain>(d: &D, edges: impl IntoIterator<Item = (BlockId, D::Bool)>) -> Next<D> {
    let mut distinct = SmallVec::<[(BlockId, D::Bool); 2]>::new();
    for (target, taken) in edges.into_iter().filter(|&(_, taken)| d.known_truth(taken) != Some(false)) {
        match distinct.iter_mut().find(|(known, _)| *known == target) {
            Some((_, earlier)) => *earlier = d.or(*earlier, taken),
            None => distinct.push((target, taken)),
        }
    }
    Next::Jump(distinct)
}
