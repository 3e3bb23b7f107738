//! Values as bytes: loading, storing, and the contents of globals.

use std::ops::Range;

use bezoar_ir::{Attachments, Constant, Type};
use bezoar_num::Domain;
use smallvec::smallvec;

use super::Reach;
use crate::exec::Result;
use crate::{Contents, Exec, Lane, Place, PoisonCause, Shape, Unsupported, Value, Write};

/// Whether a type goes to memory as one number: a scalar, or a vector whose lanes are not whole bytes.
fn is_one_number(ty: &Type) -> bool {
    match ty {
        Type::Vector { element, .. } => element.int_width().is_some_and(|width| width % 8 != 0),
        _ => !ty.is_aggregate(),
    }
}

impl<D: Domain> Exec<'_, D> {
    pub(crate) fn load(
        &mut self,
        pointer: &Lane<D>,
        ty: &Type,
        align: u64,
        metadata: &Attachments,
    ) -> Result<Value<D>> {
        let size = self.size(self.program.store_size(ty));
        let place = self.reach(Reach { pointer, size, align, writes: false, metadata })?;
        let dead = self.d.not(self.machine.is_alive(&place.provenance.object));
        let stack = self.machine.object(&place.provenance.object).stack;
        let dead = self.d.and(dead, stack);
        let value = self.read_value(&place, ty)?;
        Ok(value.into_iter().map(|lane| self.poison_if(lane, dead, PoisonCause::DeadSlot)).collect())
    }

    pub(crate) fn store(
        &mut self,
        pointer: &Lane<D>,
        ty: &Type,
        value: &[Lane<D>],
        align: u64,
        metadata: &Attachments,
    ) -> Result<()> {
        let size = self.size(self.program.store_size(ty));
        let place = self.reach(Reach { pointer, size, align, writes: true, metadata })?;
        self.write_value(&place, ty, value)
    }

    pub(crate) fn read_value(&mut self, place: &Place<D>, ty: &Type) -> Result<Value<D>> {
        let (d, program) = (self.d, self.program);
        let mut value = Value::new();
        program.each_part(ty, 0, &is_one_number, &mut |part, offset| {
            let shape = program.shape(part)?;
            let bytes =
                self.machine.read(&place.offset(d, offset), program.store_size(part), shape.pointer)?;
            let width = shape.width * program.lane_count(part) as u32;
            let number =
                self.without_spare_bits(bytes.rearranged(d, |bits| program.in_memory_order(d, bits)), width);
            value.extend(if part.is_vector() {
                self.regroup(&[number], shape.width)
            } else {
                smallvec![number]
            });
            Ok(())
        })?;
        Ok(value)
    }

    /// The low `width` bits of some bytes. They are undef unless a store of that width wrote them, which
    /// it cannot have if a spare bit is surely set.
    fn without_spare_bits(&mut self, bytes: Lane<D>, width: u32) -> Lane<D> {
        let d = self.d;
        let spare = d.width(&bytes.bits) - width;
        if spare == 0 {
            return bytes;
        }
        let spare = bytes.rearranged(d, |bits| d.extract(bits, width, spare));
        let number = bytes.rearranged(d, |bits| d.extract(bits, 0, width)).or_poison(d, spare.poison);
        let (spare, _) = self.machine.pin(&spare.bits);
        let undef = self.undef(number.shape(d), 0).or_poison(d, number.poison);
        Lane::ite(d, d.is_zero(&spare), &number, &undef)
    }

    pub(crate) fn write_value(&mut self, place: &Place<D>, ty: &Type, mut lanes: &[Lane<D>]) -> Result<()> {
        let (d, program) = (self.d, self.program);
        let mut end = 0;
        program.each_part(ty, 0, &is_one_number, &mut |part, offset| {
            self.write_padding(place, end..offset)?;
            end = offset + program.store_size(part);
            let (own, rest) = lanes.split_at(program.lane_count(part) as usize);
            lanes = rest;
            let bytes = self.pack_bytes(own, part);
            if bytes.provenance.is_some() {
                self.check_capture(&bytes, place);
            }
            self.write(&place.offset(d, offset), Write::Lane(bytes))
        })?;
        self.write_padding(place, end..program.store_size(ty))
    }

    fn write_padding(&mut self, place: &Place<D>, bytes: Range<u64>) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let fill =
            Write::Fill { size: self.size(bytes.end - bytes.start), contents: Contents::Uninitialized };
        self.machine.write(self.guard, &place.offset(self.d, bytes.start), fill)
    }

    /// The bytes that hold one number of type `ty`. The bits that it does not fill are undef, or zero
    /// where memory cannot hold that.
    fn pack_bytes(&mut self, lanes: &[Lane<D>], ty: &Type) -> Lane<D> {
        let d = self.d;
        let width = d.width(&lanes[0].bits) * lanes.len() as u32;
        let mut number = if ty.is_vector() { self.regroup(lanes, width).remove(0) } else { lanes[0].clone() };
        let spare = 8 * self.program.store_size(ty) as u32 - width;
        if spare > 0 && !self.program.rules.has_undef_inputs() {
            number = number.below(d, self.program.rules, &Lane::defined(d, d.int(spare, 0)));
        } else if spare > 0 {
            let mut uses =
                [smallvec![number], smallvec![self.undef(Shape { width: spare, pointer: false }, 0)]];
            self.machine.separate(&mut uses);
            number = uses[0][0].below(d, self.program.rules, &Lane::defined(d, uses[1][0].bits.clone()));
        }
        number.rearranged(d, |bits| self.program.in_memory_order(d, bits))
    }

    /// The parts of an initializer that overlap the `wanted` bytes, each as for [`Write::Lane`] and with
    /// its offset. The bytes in between are padding, which is zero.
    pub fn initial_bytes(
        &mut self,
        constant: &Constant,
        ty: &Type,
        wanted: Range<u64>,
    ) -> Result<Vec<(u64, Lane<D>)>> {
        let mut parts = Vec::new();
        self.push_initial_bytes(constant, ty, 0, &wanted, &mut parts)?;
        Ok(parts)
    }

    fn push_initial_bytes(
        &mut self,
        constant: &Constant,
        ty: &Type,
        start: u64,
        wanted: &Range<u64>,
        parts: &mut Vec<(u64, Lane<D>)>,
    ) -> Result<()> {
        let program = self.program;
        if *constant == Constant::Zero
            || start >= wanted.end
            || start + program.store_size(ty) <= wanted.start
        {
            return Ok(());
        }
        if *constant == Constant::Undef && program.rules.settles_memory() {
            return Err(Unsupported::UnderRule("`undef` in a constant global, under `undef=once`"));
        }
        if is_one_number(ty) || matches!(constant, Constant::Expr(_)) {
            let mut lanes = &self.constant(constant, ty)?[..];
            return program.each_part(ty, start, &is_one_number, &mut |part, offset| {
                let (own, rest) = lanes.split_at(program.lane_count(part) as usize);
                lanes = rest;
                parts.push((offset, self.pack_bytes(own, part)));
                Ok(())
            });
        }
        let mut members = 0..ty.member_count();
        if let Type::Array { element, .. } = ty {
            let stride = program.alloc_size(element).max(1);
            members = wanted.start.saturating_sub(start) / stride
                ..members.end.min((wanted.end - start).div_ceil(stride));
        }
        for index in members {
            let (member_type, offset) = program.member(ty, index);
            let member = constant.member(ty, index).expect("an aggregate has its members");
            self.push_initial_bytes(&member, member_type, start + offset, wanted, parts)?;
        }
        Ok(())
    }
}
