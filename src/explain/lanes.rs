//! Where the scalars of a value are: in its list of lanes, and in memory.

use std::ops::Range;

use bezoar_ir::{DataLayout, Type};

/// How many scalars a value of fixed size has.
fn scalar_count(ty: &Type) -> usize {
    match ty {
        Type::Struct(layout) => layout.fields.iter().map(scalar_count).sum(),
        Type::Array { element, .. } | Type::Vector { element, .. } => {
            scalar_count(element).saturating_mul(ty.member_count() as usize)
        }
        _ => 1,
    }
}

/// Where a member of an aggregate is among its scalars.
pub(super) fn lanes_of(ty: &Type, indices: &[u32]) -> Range<usize> {
    let Some((&index, inner)) = indices.split_first() else { return 0..scalar_count(ty) };
    let start: usize = (0..index.into()).filter_map(|earlier| ty.member(earlier)).map(scalar_count).sum();
    let within = ty.member(index.into()).map_or(0..0, |member| lanes_of(member, inner));
    start + within.start..start + within.end
}

/// The bytes of each scalar of a value that is stored at `start`. Lanes that are not whole bytes, or of
/// a scalable vector, are not told apart.
pub(super) fn scalar_bytes(layout: &DataLayout, ty: &Type, start: u64) -> Vec<Range<u64>> {
    let at = |member, offset: u64| scalar_bytes(layout, member, start.saturating_add(offset));
    let spaced =
        |element, stride: u64| (0..ty.member_count()).flat_map(|index| at(element, index * stride)).collect();
    match ty {
        _ if scalar_count(ty) == 0 => Vec::new(),
        Type::Struct(fields) => {
            let offsets = layout.struct_layout(fields).offsets;
            fields.fields.iter().zip(offsets).flat_map(|(field, offset)| at(field, offset)).collect()
        }
        Type::Array { element, .. } => spaced(element, layout.alloc_size(element)),
        Type::Vector { element, scalable: false, .. } if layout.width(element).is_multiple_of(8) => {
            spaced(element, layout.store_size(element))
        }
        _ => std::iter::repeat_n(start..start.saturating_add(layout.store_size(ty)), scalar_count(ty))
            .collect(),
    }
}
