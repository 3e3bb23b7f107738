//! The memory instructions, with their volatile and atomic forms.
//!
//! Such an access is also an event of its thread. It is shown to the machine as a call of unknown
//! code, which for a synchronizing access stands for what other threads read and write.

use bezoar_ir::{
    Access, Atomic, CmpXchg, Flags, Instruction, IntOp, IntPredicate, MemoryEffects, Op, Operand, Ordering,
    RmwOp, Type,
};
use bezoar_num::Domain;
use smallvec::smallvec;

use super::Reach;
use crate::exec::Result;
use crate::integer::{compare, extremum};
use crate::{Argument, Callee, Choice, Doubt, Effects, Exec, Lane, Unsupported, Use, Value};

impl<D: Domain> Exec<'_, D> {
    pub(crate) fn memory_instruction(&mut self, instruction: &Instruction) -> Result<Value<D>> {
        let (ty, metadata) = (&instruction.ty, &instruction.metadata);
        let uses = self.uses(instruction.op.operands())?;
        if let Op::Load { atomic, volatile: false, .. } | Op::Store { atomic, volatile: false, .. } =
            &instruction.op
        {
            let pointer = &uses[uses.len() - 1][0];
            self.machine.note_atomicity(pointer, atomic.as_ref().map(|atomic| atomic.ordering));
        }
        match &instruction.op {
            Op::Load { align, volatile, atomic, .. } => {
                self.synchronize(instruction, atomic.as_ref(), &uses)?;
                let value = match volatile {
                    true => self.volatile(instruction, &uses[0][0], ty, None, *align)?,
                    false => self.load(&uses[0][0], ty, *align, metadata)?,
                };
                self.with_metadata(value, instruction)
            }
            Op::Store { value, align, volatile, atomic, .. } => {
                self.synchronize(instruction, atomic.as_ref(), &uses)?;
                match volatile {
                    true => self.volatile(instruction, &uses[1][0], &value.ty, Some(&uses[0]), *align),
                    false => {
                        self.store(&uses[1][0], &value.ty, &uses[0], *align, metadata).map(|()| Value::new())
                    }
                }
            }
            Op::Fence { atomic } => self.synchronize(instruction, Some(atomic), &uses).map(|()| Value::new()),
            Op::AtomicRmw { op, align, atomic, .. } => {
                self.synchronize(instruction, Some(atomic), &uses)?;
                let old = self.load(&uses[0][0], ty, *align, metadata)?;
                let mut operands = [old.clone(), uses[1].clone()];
                self.machine.separate(&mut operands);
                let new = self.modify(*op, ty, &operands)?;
                self.store(&uses[0][0], ty, &new, *align, metadata)?;
                Ok(old)
            }
            Op::CmpXchg(swap) => self.compare_exchange(instruction, swap, &uses),
            op => Err(Unsupported::construct(op.mnemonic())),
        }
    }

    fn synchronize(
        &mut self,
        instruction: &Instruction,
        atomic: Option<&Atomic>,
        uses: &[Value<D>],
    ) -> Result<()> {
        let Some(atomic) = atomic.filter(|atomic| atomic.ordering != Ordering::Unordered) else {
            return Ok(());
        };
        // Other threads read what a release publishes, and an acquire shows what they wrote.
        let releases = matches!(atomic.ordering, Ordering::Release | Ordering::AcqRel | Ordering::SeqCst);
        let acquires = matches!(atomic.ordering, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst);
        let may_fail = matches!(&instruction.op, Op::CmpXchg(swap) if swap.failure != Ordering::Monotonic);
        let memory = MemoryEffects::all(Access::new(releases, acquires || may_fail));
        let detail = match &instruction.op {
            Op::AtomicRmw { op, volatile, .. } => format!("{op} {volatile}"),
            Op::CmpXchg(swap) => format!("{} {}", swap.failure, swap.volatile),
            _ => String::new(),
        };
        let name = format!("{} {detail}", instruction.op.mnemonic()).into();
        let operands = instruction.op.operands();
        let args =
            operands.iter().zip(uses).map(|(operand, value)| Argument::plain(&operand.ty, value.clone()));
        let callee = Callee::Atomic(name, atomic.clone());
        self.event(callee, args.collect(), &Type::Void, Effects { memory, ..Effects::EVENT }).map(drop)
    }

    /// A volatile load or store. It may reach a device where there is no object, and what it reads may
    /// come from one anywhere.
    fn volatile(
        &mut self,
        instruction: &Instruction,
        pointer: &Lane<D>,
        ty: &Type,
        stored: Option<&Value<D>>,
        align: u64,
    ) -> Result<Value<D>> {
        let d = self.d;
        let pointer = &self.well_defined(pointer, Use::Address);
        let (bytes, writes) = (self.program.store_size(ty), stored.is_some());
        let in_memory = self.is_dereferenceable(pointer, bytes, writes)?;
        let object = self.machine.object(&pointer.origin().object);
        let reach = Reach { pointer, size: self.size(bytes), align, writes, metadata: &instruction.metadata };
        let place = self.place(reach, &object)?;
        let mut args = vec![Argument::plain(&Type::Int(d.width(&pointer.bits)), smallvec![pointer.clone()])];
        if let Some(value) = stored {
            args.push(Argument::plain(ty, value.clone()));
            self.event(Callee::Volatile, args, &Type::Void, Effects { diverges: true, ..Effects::EVENT })?;
            return self.when(in_memory, |s| s.write_value(&place, ty, value)).map(|()| Value::new());
        }
        let reply = Type::tuple(vec![Type::BOOL, ty.clone()]);
        let reply = self.event(Callee::Volatile, args, &reply, Effects::EVENT)?;
        let (changed, _) = self.machine.pin(&reply[0].bits);
        let changed = d.and(d.bit(&changed, 0), in_memory);
        // The LangRef lets the device change the memory, but LLVM does not expect it to.
        self.doubt_if(changed, Doubt::Opaque("volatile".into()));
        let writable = d.and(changed, object.writable);
        self.when(writable, |s| s.write_value(&place, ty, &reply[1..]))?;
        let held = self.read_value(&place, ty)?;
        Ok(reply[1..].iter().zip(&held).map(|(device, held)| Lane::ite(d, in_memory, held, device)).collect())
    }

    fn compare_exchange(
        &mut self,
        instruction: &Instruction,
        swap: &CmpXchg,
        uses: &[Value<D>],
    ) -> Result<Value<D>> {
        let d = self.d;
        let (pointer, ty, metadata) = (&uses[0][0], &swap.new.ty, &instruction.metadata);
        self.synchronize(instruction, Some(&swap.success), uses)?;
        let mut result = self.load(pointer, ty, swap.align, metadata)?;
        let equal = self.icmp(IntPredicate::Eq, Flags::empty(), &result[0], &uses[1][0]);
        let equal = self.frozen(&smallvec![equal], Choice::Freeze).remove(0).bits;
        let swaps = d.bit_and(&equal, &self.choose_if(d.truth(swap.weak), Choice::Failure, &d.ones(1), &[]));
        let size = self.size(self.program.store_size(ty));
        let place = self.reach(Reach { pointer, size, align: swap.align, writes: true, metadata })?;
        self.when(d.bit(&swaps, 0), |s| s.write_value(&place, ty, &uses[2]))?;
        result.push(Lane::defined(d, swaps));
        Ok(result)
    }

    /// What `atomicrmw` stores, given the old value and its operand.
    fn modify(&mut self, op: RmwOp, ty: &Type, operands: &[Value<D>; 2]) -> Result<Value<D>> {
        let d = self.d;
        if op == RmwOp::Xchg {
            return Ok(operands[1].clone());
        }
        if ty.scalar().is_float() {
            return self.float_modify(op, ty, operands);
        }
        Ok(self.lanewise(operands, |s, [old, operand]| {
            let (a, b) = (&old.bits, &operand.bits);
            let (zero, one) = (d.int(d.width(a), 0), d.int(d.width(a), 1));
            let mut plain = |op| s.binary(op, Flags::empty(), old, operand).bits;
            let at_least = compare(d, IntPredicate::Uge, a, b);
            let bits = match op {
                RmwOp::Add => plain(IntOp::Add),
                RmwOp::Sub => plain(IntOp::Sub),
                RmwOp::And => plain(IntOp::And),
                RmwOp::Nand => d.bit_not(&plain(IntOp::And)),
                RmwOp::Or => plain(IntOp::Or),
                RmwOp::Xor => plain(IntOp::Xor),
                RmwOp::Max => extremum(d, IntPredicate::Sgt, a, b),
                RmwOp::Min => extremum(d, IntPredicate::Slt, a, b),
                RmwOp::UMax => extremum(d, IntPredicate::Ugt, a, b),
                RmwOp::UMin => extremum(d, IntPredicate::Ult, a, b),
                RmwOp::UIncWrap => d.ite(at_least, &zero, &d.add(a, &one)),
                RmwOp::UDecWrap => d.ite(d.or(d.is_zero(a), d.ult(b, a)), b, &d.sub(a, &one)),
                RmwOp::USubCond => d.ite(at_least, &d.sub(a, b), a),
                RmwOp::USubSat => d.ite(at_least, &d.sub(a, b), &zero),
                _ => unreachable!("the verifier refuses `{op}` on integers"),
            };
            Lane::new(bits, d.or(old.poison, operand.poison))
        }))
    }

    /// `va_arg`, which moves through a list whose layout is up to the target.
    pub(crate) fn va_arg(&mut self, list: &Operand, ty: &Type) -> Result<Value<D>> {
        let value = self.operand(list)?;
        self.doubt_if(self.d.truth(true), Doubt::Opaque("va_arg".into()));
        let arg = Argument { access: Access::ReadWrite, ..Argument::plain(&list.ty, value) };
        let memory = MemoryEffects::all(Access::Read);
        self.event(Callee::Builtin("va_arg"), vec![arg], ty, Effects { memory, ..Effects::EVENT })
    }
}
