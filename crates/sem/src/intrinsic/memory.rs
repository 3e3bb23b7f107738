//! The intrinsics that access memory.

use bezoar_ir::{Access, Intrinsic, MemoryEffects, Ordering, Type};
use bezoar_num::Domain;
use smallvec::smallvec;

use crate::call::Site;
use crate::exec::Result;
use crate::memory::{Reach, is_misaligned, replace_low};
use crate::{Allocation, Argument, Callee, Contents, Effects, Exec, Lane, Storage, Ub, Use, Value, Write};

const MAX_PATTERN_STORES: u64 = 256;

/// Where the lanes of a masked access lie.
#[derive(Clone, Copy, PartialEq)]
enum Spread {
    /// As in a vector.
    Contiguous,
    /// Only the active ones, next to each other.
    Packed,
    /// Each at its own pointer.
    Scattered,
}

impl<D: Domain> Exec<'_, D> {
    pub(super) fn memory_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        site: &Site,
        args: &[Value<D>],
    ) -> Result<Option<Value<D>>> {
        use Intrinsic as I;
        let d = self.d;
        let nothing = |()| Value::new();
        Ok(Some(match intrinsic {
            I::MemCpy | I::MemCpyInline | I::MemMove | I::MemSet | I::MemSetInline => {
                if site.immediate(3) != 0 {
                    self.volatile_block(site, args)?;
                }
                let (to, from, size) = (&args[0][0], &args[1][0], &args[2][0]);
                for pointer in
                    [to, from].into_iter().filter(|lane| site.is_tail() && lane.provenance.is_some())
                {
                    self.ub_if(
                        d.and(self.is_own_slot(pointer), d.not(d.is_zero(&size.bits))),
                        Ub::BrokenPromise("tail"),
                    );
                }
                match intrinsic {
                    I::MemSet | I::MemSetInline => self.fill(site, to, from, size).map(nothing)?,
                    _ => self.copy(site, to, from, size, intrinsic == I::MemMove).map(nothing)?,
                }
            }
            I::MemCpyAtomic | I::MemMoveAtomic | I::MemSetAtomic => {
                self.atomic_block(intrinsic, site, args).map(nothing)?
            }
            I::MemSetPattern => return self.fill_pattern(site, args),
            I::StackSave => smallvec![self.save_stack(site)?],
            I::StackRestore => return Ok(self.restore_stack(&args[0][0]).map(nothing)),
            I::LifetimeStart | I::LifetimeEnd => {
                self.lifetime(&args[0][0], intrinsic == I::LifetimeStart).map(nothing)?
            }
            I::MaskedLoad => self.masked_load(site, args, Spread::Contiguous)?,
            I::MaskedExpandLoad => self.masked_load(site, args, Spread::Packed)?,
            I::MaskedGather => self.masked_load(site, args, Spread::Scattered)?,
            I::MaskedStore => self.masked_store(site, args, Spread::Contiguous).map(nothing)?,
            I::MaskedCompressStore => self.masked_store(site, args, Spread::Packed).map(nothing)?,
            I::MaskedScatter => self.masked_store(site, args, Spread::Scattered).map(nothing)?,
            I::PtrMask => self.lanewise(args, |_, [pointer, mask]| {
                let low = d.bit_and(&d.resize(&pointer.bits, d.width(&mask.bits)), &mask.bits);
                pointer.with_bits(replace_low(d, &pointer.bits, &low)).or_poison(d, mask.poison)
            }),
            _ => return Ok(None),
        }))
    }

    fn volatile_block(&mut self, site: &Site, args: &[Value<D>]) -> Result<()> {
        let args = site
            .call
            .args
            .iter()
            .zip(args)
            .map(|(operand, value)| Argument::plain(&operand.ty, value.clone()));
        let effects = Effects { memory: MemoryEffects::all(Access::None), ..Effects::EVENT };
        self.event(Callee::Volatile, args.collect(), &Type::Void, effects).map(drop)
    }

    /// A copy or a fill in unordered atomic elements.
    fn atomic_block(&mut self, intrinsic: Intrinsic, site: &Site, args: &[Value<D>]) -> Result<()> {
        let (d, to, from, size) = (self.d, &args[0][0], &args[1][0], &args[2][0]);
        self.ub_if(is_misaligned(d, &size.bits, site.immediate(3)), Ub::Misaligned);
        if self.may_hold(d.not(d.is_zero(&size.bits))) {
            for pointer in [to, from].into_iter().filter(|lane| lane.provenance.is_some()) {
                self.machine.note_atomicity(pointer, Some(Ordering::Unordered));
            }
        }
        match intrinsic {
            Intrinsic::MemSetAtomic => self.fill(site, to, from, size),
            _ => self.copy(site, to, from, size, intrinsic == Intrinsic::MemMoveAtomic),
        }
    }

    /// `llvm.experimental.memset.pattern`, if it repeats one byte or plainly makes few stores.
    fn fill_pattern(&mut self, site: &Site, args: &[Value<D>]) -> Result<Option<Value<D>>> {
        let (d, pointer, pattern, ty) = (self.d, &args[0][0], &args[1], &site.call.args[1].ty);
        if site.immediate(3) != 0 {
            return Ok(None);
        }
        let (count, stride) = (self.well_defined(&args[2][0], Use::Size), self.program.alloc_size(ty));
        let count = self.to_size(&count.bits);
        if ty.int_width().is_some_and(|width| u64::from(width) == 8 * stride) {
            let byte = pattern[0].with_bits(d.extract(&pattern[0].bits, 0, 8));
            let repeated = (1..stride).fold(byte.bits.clone(), |low, _| d.concat(&byte.bits, &low));
            if d.known_truth(d.eq(&repeated, &pattern[0].bits)) == Some(true) {
                let (size, too_large) = self.product(&count, &self.size(stride));
                self.ub_if(too_large, Ub::OutOfBounds);
                return self.fill(site, pointer, &byte, &Lane::defined(d, size)).map(|()| Some(Value::new()));
            }
        }
        let most = d.upper_bound(&count);
        if most > MAX_PATTERN_STORES {
            return Ok(None);
        }
        for index in 0..most {
            let offset = d.int(d.width(&pointer.bits), index.wrapping_mul(stride));
            let (at, reached) =
                (pointer.with_bits(d.add(&pointer.bits, &offset)), d.ult(&self.size(index), &count));
            self.when(reached, |s| s.store(&at, ty, pattern, 1, &site.instruction.metadata))?;
        }
        Ok(Some(Value::new()))
    }

    /// An empty stack slot, which marks a moment among the allocations.
    fn save_stack(&mut self, site: &Site) -> Result<Lane<D>> {
        let (d, maker) = (self.d, site.instruction.result);
        let (size, fails) = (Some(self.size(0)), d.truth(false));
        let mark = Allocation {
            storage: Storage::Stack,
            size,
            align: 1,
            fails,
            may_fail: false,
            alive: true,
            maker,
        };
        let mark = self.machine.allocate(mark);
        Ok(mark.with_bits(d.resize(&mark.bits, self.program.shape(site.ty())?.width)))
    }

    /// Ends the slots made since `mark`, if that is plainly a mark.
    fn restore_stack(&mut self, mark: &Lane<D>) -> Option<()> {
        let d = self.d;
        let mark = self.well_defined(mark, Use::Address);
        let mark = self.machine.object(&mark.origin().object);
        d.known_truth(d.and(mark.stack, d.is_zero(&mark.size)))?.then_some(())?;
        for slot in &self.frame.stack {
            let later = d.ult(&mark.birth, &self.machine.object(slot).birth);
            self.machine.set_alive(d.and(self.guard, later), slot, false);
        }
        Some(())
    }

    /// Runs `access` with a well-defined size, unless that is zero.
    fn unless_empty(
        &mut self,
        size: &Lane<D>,
        access: impl FnOnce(&mut Self, D::Bits) -> Result<()>,
    ) -> Result<()> {
        let size = self.well_defined(size, Use::Size);
        let size = self.to_size(&size.bits);
        let some = self.d.not(self.d.is_zero(&size));
        if self.may_hold(some) { self.when(some, |s| access(s, size)) } else { Ok(()) }
    }

    /// `memset`.
    pub(crate) fn fill(
        &mut self,
        site: &Site,
        pointer: &Lane<D>,
        byte: &Lane<D>,
        size: &Lane<D>,
    ) -> Result<()> {
        self.unless_empty(size, |s, size| {
            let metadata = &site.instruction.metadata;
            let place = s.reach(Reach { pointer, size: size.clone(), align: 1, writes: true, metadata })?;
            s.write(&place, Write::Fill { size, contents: Contents::Byte(byte.clone()) })
        })
    }

    /// `memmove`, or `memcpy` unless the ranges `may_overlap`.
    pub(crate) fn copy(
        &mut self,
        site: &Site,
        to: &Lane<D>,
        from: &Lane<D>,
        size: &Lane<D>,
        may_overlap: bool,
    ) -> Result<()> {
        let d = self.d;
        self.unless_empty(size, |s, size| {
            let metadata = &site.instruction.metadata;
            let mut reach =
                |pointer, writes| s.reach(Reach { pointer, size: size.clone(), align: 1, writes, metadata });
            let (from, to) = (reach(from, false)?, reach(to, true)?);
            if !may_overlap {
                let (a, b) = (&to.address, &from.address);
                let near = d.or(d.ult(&d.sub(a, b), &size), d.ult(&d.sub(b, a), &size));
                s.ub_if(
                    d.all([d.eq(&to.provenance.object, &from.provenance.object), near, d.ne(a, b)]),
                    Ub::OverlappingCopy,
                );
            }
            s.write(&to, Write::Copy { size, from })
        })
    }

    fn masked_load(&mut self, site: &Site, args: &[Value<D>], spread: Spread) -> Result<Value<D>> {
        let (d, element) = (self.d, site.ty().scalar());
        let lanes = self.masked_lanes(&args[0], &args[1], element, spread)?;
        let load = |((pointer, active), passed): ((Lane<D>, D::Bool), &Lane<D>)| {
            if !self.may_hold(active) {
                return Ok(passed.clone());
            }
            let loaded = self.when(active, |s| s.load(&pointer, element, 1, &site.instruction.metadata))?;
            Ok(Lane::ite(d, active, &loaded[0], passed))
        };
        lanes.into_iter().zip(&args[2]).map(load).collect()
    }

    fn masked_store(&mut self, site: &Site, args: &[Value<D>], spread: Spread) -> Result<()> {
        let element = site.call.args[0].ty.scalar();
        for ((pointer, active), lane) in
            self.masked_lanes(&args[1], &args[2], element, spread)?.into_iter().zip(&args[0])
        {
            if self.may_hold(active) {
                let value: Value<D> = smallvec![lane.clone()];
                self.when(active, |s| s.store(&pointer, element, &value, 1, &site.instruction.metadata))?;
            }
        }
        Ok(())
    }

    /// The pointer to each lane of a masked access, and whether that lane is accessed.
    fn masked_lanes(
        &mut self,
        pointers: &Value<D>,
        mask: &Value<D>,
        element: &Type,
        spread: Spread,
    ) -> Result<Vec<(Lane<D>, D::Bool)>> {
        let d = self.d;
        if self.program.shape(element)?.width % 8 != 0 && spread != Spread::Scattered {
            return Err(crate::Unsupported::Type(element.clone()));
        }
        let width = d.width(&pointers[0].bits);
        let (stride, zero) = (d.int(width, self.program.store_size(element)), d.int(width, 0));
        let mut next = pointers[0].clone();
        let mask = self.settled_mask(mask);
        let lane = |(index, active): (usize, D::Bool)| {
            let pointer = if spread == Spread::Scattered { pointers[index].clone() } else { next.clone() };
            let step = if spread == Spread::Packed { d.ite(active, &stride, &zero) } else { stride.clone() };
            next.bits = d.add(&next.bits, &step);
            (pointer, active)
        };
        Ok(mask.into_iter().enumerate().map(lane).collect())
    }

    /// An undef lane of a mask goes either way, and a poison one is UB.
    fn settled_mask(&mut self, mask: &Value<D>) -> Vec<D::Bool> {
        mask.iter().for_each(|lane| self.ub_if(lane.poison, Ub::Poison(Use::Mask)));
        self.machine.settle(mask).iter().map(|lane| self.d.bit(&lane.bits, 0)).collect()
    }
}
