//! The start and end of objects' lives.

use bezoar_ir::Flags;
use bezoar_ir::{
    Attachments, Attribute, Body, CastOp, Instruction, IntOp, Intrinsic, Module, Op, Operand, Type, ValueId,
};
use bezoar_num::Domain;

use crate::exec::Result;
use crate::frame::Promise;
use crate::integer::breaks;
use crate::{Allocation, Contents, Exec, Lane, Place, Storage, Ub, Use, Write};

impl<D: Domain> Exec<'_, D> {
    pub(crate) fn alloca(
        &mut self,
        instruction: &Instruction,
        ty: &Type,
        count: &Operand,
        align: u64,
    ) -> Result<Lane<D>> {
        let count = self.well_defined_operand(count, Use::Size)?;
        let (size, too_large) =
            self.product(&self.to_size(&count.bits), &self.size(self.program.alloc_size(ty)));
        self.ub_if(too_large, Ub::HugeAllocation);
        let (module, body) = (self.program.module, self.function().body());
        let marked = self
            .frame
            .marked
            .get_or_insert_with(|| body.map(|body| marked_slots(module, body)).unwrap_or_default());
        let alive = instruction.result.is_none_or(|slot| marked.binary_search(&slot).is_err());
        self.stack_slot(size, align, alive, instruction.result, &instruction.ty)
    }

    /// A product of sizes, and whether it is too large for an object.
    pub(crate) fn product(&self, a: &D::Bits, b: &D::Bits) -> (D::Bits, D::Bool) {
        let d = self.d;
        let size = d.mul(a, b);
        let too_large = d.or(breaks(d, IntOp::Mul, Flags::NUW, a, b, &size), d.is_negative(&size));
        (size, too_large)
    }

    fn stack_slot(
        &mut self,
        size: D::Bits,
        align: u64,
        alive: bool,
        maker: Option<ValueId>,
        ty: &Type,
    ) -> Result<Lane<D>> {
        let fails = self.d.truth(false);
        let pointer = self.machine.allocate(Allocation {
            storage: Storage::Stack,
            size: Some(size),
            align,
            fails,
            may_fail: false,
            alive,
            maker,
        });
        self.frame.stack.push(pointer.origin().object.clone());
        Ok(pointer.with_bits(self.d.resize(&pointer.bits, self.program.shape(ty)?.width)))
    }

    /// A new stack slot that holds what a `byval` pointer of type `ty` points to.
    pub(crate) fn copy_by_value(
        &mut self,
        original: &Lane<D>,
        ty: &Type,
        copied: &Type,
        align: u64,
        parameter: ValueId,
    ) -> Result<Lane<D>> {
        let size = self.size(self.program.alloc_size(copied));
        let copy = self.stack_slot(size.clone(), align, true, Some(parameter), ty)?;
        let from = self.plain_place(original)?;
        self.machine.write(self.guard, &self.plain_place(&copy)?, Write::Copy { size, from })?;
        Ok(copy)
    }

    /// The place of a well-defined pointer, unchecked.
    pub(crate) fn plain_place(&self, pointer: &Lane<D>) -> Result<Place<D>> {
        Ok(Place::plain(self.address(pointer)?, pointer.origin().clone()))
    }

    /// `llvm.lifetime.start` or `llvm.lifetime.end`.
    pub(crate) fn lifetime(&mut self, pointer: &Lane<D>, alive: bool) -> Result<()> {
        let d = self.d;
        let (id, _) = self.machine.pin(&pointer.origin().object);
        let (poison, _) = self.machine.pin(&d.to_bit(pointer.poison));
        let object = self.machine.object(&id);
        let when = d.all([self.guard, object.stack, d.not(d.bit(&poison, 0))]);
        self.machine.set_alive(when, &id, alive);
        let place = Place::plain(object.base, crate::Provenance::of(d, id));
        let contents = match alive {
            true => Contents::Uninitialized,
            false => Contents::Byte(Lane::new(d.int(8, 0), d.truth(true))),
        };
        self.machine.write(when, &place, Write::Fill { size: object.size, contents })
    }

    /// A new heap object of `size` bytes, or null. It must be null if `impossible`.
    pub(crate) fn heap_object(
        &mut self,
        size: D::Bits,
        align: u64,
        impossible: D::Bool,
        may_fail: bool,
        maker: Option<ValueId>,
    ) -> Lane<D> {
        let d = self.d;
        self.ub_if(d.and(impossible, d.truth(!may_fail)), Ub::HugeAllocation);
        let (size, fails) = (Some(size), d.and(impossible, d.truth(may_fail)));
        self.machine.allocate(Allocation {
            storage: Storage::Heap,
            size,
            align,
            fails,
            may_fail,
            alive: true,
            maker,
        })
    }

    /// Checks that a well-defined `pointer` is null or may be freed, and gives the size of its object.
    pub(crate) fn check_free(&mut self, pointer: &Lane<D>) -> Result<D::Bits> {
        let (d, id) = (self.d, &pointer.origin().object);
        let object = self.machine.object(id);
        let valid =
            d.all([object.heap, self.machine.is_alive(id), d.eq(&self.address(pointer)?, &object.base)]);
        let null = d.is_zero(&pointer.bits);
        self.when(d.not(null), |s| {
            s.ub_if(d.not(valid), Ub::InvalidFree);
            let kept = s.frame.promises.iter().filter_map(|promise| match *promise {
                Promise::NoFree { birth } => Some(object.is_older(d, birth)),
                _ => None,
            });
            let kept =
                d.or(d.any(kept), s.is_based_on(pointer, |attributes| attributes.has(&Attribute::NoFree)));
            s.ub_if(kept, Ub::BrokenPromise("nofree"));
            let metadata = &Attachments::default();
            s.place(
                super::Reach { pointer, size: object.size.clone(), align: 1, writes: true, metadata },
                &object,
            )
        })?;
        Ok(d.ite(null, &self.size(0), &object.size))
    }

    /// Ends the life of what a checked `pointer` points to.
    pub(crate) fn release(&mut self, pointer: &Lane<D>) {
        let when = self.d.and(self.guard, self.d.not(self.d.is_zero(&pointer.bits)));
        self.when(when, |s| s.side_effect(None, [pointer].into_iter()));
        self.machine.set_alive(when, &pointer.origin().object, false);
    }
}

/// The values that some `llvm.lifetime.start` names, sorted.
fn marked_slots(module: &Module, body: &Body) -> Vec<ValueId> {
    // Older IR names a slot through casts.
    let uncast = |&value: &ValueId| match &body[body[value].instruction?].op {
        Op::Cast { op: CastOp::BitCast, value: base, .. } | Op::GetElementPtr { base, .. } => base.as_local(),
        _ => None,
    };
    let calls = body.all_instructions().filter_map(|(_, instruction)| instruction.op.call());
    let starts = calls.filter(|call| module.intrinsic(call) == Some(Intrinsic::LifetimeStart));
    let chain = |call: &bezoar_ir::Call| {
        std::iter::successors(call.args[0].as_local(), uncast).take(body.values.len())
    };
    let mut slots: Vec<_> = starts.flat_map(chain).collect();
    slots.sort_unstable();
    slots
}
