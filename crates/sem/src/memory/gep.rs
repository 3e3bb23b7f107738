//! Address arithmetic.

use bezoar_ir::{Flags, IntOp, Operand, Type};
use bezoar_num::{Domain, Relation};
use smallvec::SmallVec;

use crate::exec::Result;
use crate::integer::{breaks, loses_bits};
use crate::{Exec, Lane, Object, PoisonCause, Program, Value};

/// What one index adds to the address.
enum Stride {
    /// The index times this size.
    Element(u64),
    /// This offset.
    Field(u64),
}

impl<D: Domain> Exec<'_, D> {
    /// A `getelementptr`, whose `uses` are its base and then its indices.
    pub(crate) fn gep(
        &mut self,
        flags: Flags,
        source: &Type,
        base: &Type,
        indices: &[Operand],
        uses: &[Value<D>],
    ) -> Result<Value<D>> {
        let strides = self.program.strides(source, indices);
        let width = self.index_width(base);
        let count = uses.iter().map(Value::len).max().unwrap_or(0);
        let lane = |index: usize| {
            let mut operands = uses.iter().map(|value| &value[index % value.len()]);
            let base = operands.next().expect("a base");
            self.offset_pointer(flags, width, base, strides.iter().zip(operands))
        };
        Ok((0..count).map(lane).collect())
    }

    pub(crate) fn index_width(&self, pointer: &Type) -> u32 {
        let Type::Ptr(space) = *pointer.scalar() else { unreachable!("the verifier wants a pointer") };
        self.program.module.layout.index_width(space)
    }

    fn offset_pointer<'l>(
        &mut self,
        flags: Flags,
        width: u32,
        base: &Lane<D>,
        steps: impl Iterator<Item = (&'l Stride, &'l Lane<D>)>,
    ) -> Lane<D>
    where
        D: 'l,
    {
        let d = self.d;
        let [inbounds, nusw, nuw] =
            [Flags::INBOUNDS, Flags::NUSW, Flags::NUW].map(|flag| flags.contains(flag));
        let object = inbounds.then(|| self.machine.object(&base.origin().object));
        let address_width = self.program.address_width();
        // Only an object that fits the space of a narrow pointer can be its own.
        let misfit = |object: &Object<D>| {
            let end = d.add(&object.base, &object.size);
            d.and(
                d.truth(width < address_width),
                d.or(loses_bits(d, &object.size, width - 1, false), loses_bits(d, &end, width, false)),
            )
        };
        let outside = |address: &D::Bits| match &object {
            Some(object) => d.or(misfit(object), d.not(object.bounds(d, &d.resize(address, address_width)))),
            None => d.truth(false),
        };
        let start = d.resize(&base.bits, width);
        let (mut address, mut total) = (start.clone(), d.int(width, 0));
        let [mut signed_wrap, mut unsigned_wrap, mut leaves, mut moves] = [d.truth(false); 4];
        let mut poison = base.poison;
        for (stride, index) in steps {
            poison = d.or(poison, index.poison);
            moves = d.or(moves, d.not(d.is_zero(&index.bits)));
            let (count, size) = match *stride {
                Stride::Element(size) => (index.bits.clone(), d.int(width, size)),
                Stride::Field(offset) => (d.int(width, offset), d.int(width, 1)),
            };
            let factor = d.resize_signed(&count, width);
            let offset = d.mul(&factor, &size);
            let next = d.add(&address, &offset);
            let scaling_breaks = |flag| {
                d.or(
                    loses_bits(d, &count, width, flag == Flags::NSW),
                    breaks(d, IntOp::Mul, flag, &factor, &size, &offset),
                )
            };
            // Between two addresses of one object, nothing wraps but by a negative offset read as unsigned.
            if nusw {
                signed_wrap = d.or(signed_wrap, scaling_breaks(Flags::NSW));
                if !inbounds {
                    let backwards = d.xor(d.ult(&next, &address), d.is_negative(&offset));
                    signed_wrap =
                        d.any([signed_wrap, backwards, d.relates(Relation::SAddOverflows, &total, &offset)]);
                }
            }
            if nuw && inbounds {
                unsigned_wrap = d.any([unsigned_wrap, scaling_breaks(Flags::NUW), d.is_negative(&offset)]);
            } else if nuw {
                let carries = d.relates(Relation::UAddOverflows, &address, &offset);
                unsigned_wrap = d.any([unsigned_wrap, scaling_breaks(Flags::NUW), carries]);
            }
            if self.may_hold(d.not(d.is_zero(&offset))) {
                leaves = d.or(leaves, outside(&next));
            }
            (address, total) = (next, d.add(&total, &offset));
        }
        leaves = d.and(moves, d.or(outside(&start), leaves));
        let signed = if inbounds { Flags::INBOUNDS } else { Flags::NUSW };
        let result = Lane { poison, ..base.with_bits(replace_low(d, &base.bits, &address)) };
        let result = self.poison_if(result, d.or(signed_wrap, leaves), PoisonCause::Flag(signed));
        self.poison_if(result, unsigned_wrap, PoisonCause::Flag(Flags::NUW))
    }
}

/// `bits`, with `low` in place of its lowest bits.
pub(crate) fn replace_low<D: Domain>(d: &D, bits: &D::Bits, low: &D::Bits) -> D::Bits {
    match (d.width(low), d.width(bits)) {
        (width, full) if width < full => d.concat(&d.extract(bits, width, full - width), low),
        _ => low.clone(),
    }
}

impl Program<'_> {
    fn strides(&self, source: &Type, indices: &[Operand]) -> SmallVec<[Stride; 4]> {
        let mut ty = source;
        let stride = |(position, index): (usize, &Operand)| match ty {
            _ if position == 0 => Stride::Element(self.alloc_size(ty)),
            Type::Array { element, .. } | Type::Vector { element, .. } => {
                let size = self.member(ty, 1).1;
                ty = element;
                Stride::Element(size)
            }
            _ => {
                let first_lane = index.as_constant().and_then(|constant| constant.member(&index.ty, 0));
                let field = index.as_int().or(first_lane.as_ref().and_then(|lane| lane.as_int()));
                let (member, offset) = self.member(ty, field.and_then(|bits| bits.to_u64()).unwrap_or(0));
                ty = member;
                Stride::Field(offset)
            }
        };
        indices.iter().enumerate().map(stride).collect()
    }

    /// The bytes that a `getelementptr` adds, if its indices are small constants that are not negative.
    pub fn constant_offset(&self, source: &Type, indices: &[Operand]) -> Option<u64> {
        self.strides(source, indices).iter().zip(indices).try_fold(0u64, |sum, (stride, index)| {
            let index = u16::try_from(index.as_int()?.to_i64()?).ok()?;
            sum.checked_add(match *stride {
                Stride::Element(size) => size.checked_mul(index.into())?,
                Stride::Field(offset) => offset,
            })
        })
    }
}
