//! What attributes and metadata say of a value.

use bezoar_ir::{Attribute, AttributeSet, Instruction, IntRange, MetadataKind, Type};
use bezoar_num::Domain;
use smallvec::SmallVec;

use crate::exec::Result;
use crate::integer::in_range;
use crate::memory::is_misaligned;
use crate::{Exec, Lane, PoisonCause, Ub, Use, Value};

impl<D: Domain> Exec<'_, D> {
    /// Passes an argument or a result through the attributes of all `sets`.
    pub(crate) fn annotated(
        &mut self,
        value: Value<D>,
        ty: &Type,
        sets: &[&AttributeSet],
    ) -> Result<Value<D>> {
        self.apply_attributes(value, ty, sets.iter().copied().flatten())
    }

    /// Passes the result of a load or a call through the instruction's metadata.
    pub(crate) fn with_metadata(
        &mut self,
        mut value: Value<D>,
        instruction: &Instruction,
    ) -> Result<Value<D>> {
        let mut attributes = SmallVec::<[Attribute; 2]>::new();
        for (kind, node) in instruction.metadata.iter() {
            let node = &self.program.module[*node];
            let number = || node.operands.first().and_then(|first| first.as_u64()).unwrap_or(0);
            match kind {
                MetadataKind::Range => {
                    let ranges: SmallVec<[_; 1]> = node.ranges().collect();
                    value = value.into_iter().map(|lane| self.within(lane, &ranges)).collect();
                }
                MetadataKind::NonNull => attributes.push(Attribute::NonNull),
                MetadataKind::NoUndef => attributes.push(Attribute::NoUndef),
                MetadataKind::Align => attributes.push(Attribute::Align(number())),
                MetadataKind::Dereferenceable => attributes.push(Attribute::Dereferenceable(number())),
                MetadataKind::DereferenceableOrNull => {
                    attributes.push(Attribute::DereferenceableOrNull(number()))
                }
                _ => {}
            }
        }
        self.apply_attributes(value, &instruction.ty, attributes.iter())
    }

    pub(crate) fn apply_attributes<'t>(
        &mut self,
        mut value: Value<D>,
        ty: &Type,
        attributes: impl Iterator<Item = &'t Attribute> + Clone,
    ) -> Result<Value<D>> {
        let d = self.d;
        for attribute in attributes.clone() {
            let cause = PoisonCause::Attribute(attribute.keyword());
            for lane in &mut value {
                let broken = match attribute {
                    Attribute::NonNull => d.is_zero(&lane.bits),
                    Attribute::Align(align) => is_misaligned(d, &lane.bits, *align),
                    Attribute::Range(range) => d.not(in_range(d, &lane.bits, range)),
                    Attribute::NoFpClass(classes) => self.is_in_classes(&lane.bits, ty, *classes)?,
                    _ => break,
                };
                *lane = self.poison_if(lane.clone().whole(), broken, cause);
            }
        }
        let extents =
            attributes.clone().filter_map(|attribute| Some((attribute, self.program.extent(attribute)?)));
        let extents: SmallVec<[_; 1]> = extents.collect();
        if !extents.is_empty() || attributes.clone().any(|attribute| *attribute == Attribute::NoUndef) {
            value = value.iter().map(|lane| self.well_defined(lane, Use::NoUndef)).collect();
        }
        let writable = attributes.clone().any(|attribute| *attribute == Attribute::Writable);
        for (attribute, size) in extents {
            let mut broken = d.not(self.is_dereferenceable(&value[0], size, writable)?);
            if matches!(attribute, Attribute::DereferenceableOrNull(_)) {
                broken = d.and(broken, d.not(d.is_zero(&value[0].bits)));
            }
            self.ub_if(broken, Ub::BrokenPromise(attribute.keyword()));
        }
        Ok(self.with_unknowns(value))
    }

    fn within(&mut self, lane: Lane<D>, ranges: &[IntRange]) -> Lane<D> {
        let inside = self.d.any(ranges.iter().map(|range| in_range(self.d, &lane.bits, range)));
        self.poison_if(lane.whole(), self.d.not(inside), PoisonCause::Attribute("!range"))
    }
}

impl crate::Program<'_> {
    /// The number of bytes that an attribute makes dereferenceable.
    pub fn extent(&self, attribute: &Attribute) -> Option<u64> {
        match attribute {
            Attribute::Dereferenceable(size) | Attribute::DereferenceableOrNull(size) => Some(*size),
            Attribute::ByRef(ty) | Attribute::ByVal(ty) | Attribute::SRet(ty) => Some(self.store_size(ty)),
            _ => None,
        }
        .filter(|&size| size > 0)
    }
}
