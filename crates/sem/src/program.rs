//! What stays fixed while code runs, and how types flatten to lanes.

use std::cell::Cell;

use bezoar_ir::{BlockId, Constant, GlobalId, Module, Type};
use bezoar_num::Domain;
use smallvec::SmallVec;

use crate::{Rules, Shape, Unsupported};

/// A module, with all that gives it a meaning.
#[derive(Clone, Copy)]
pub struct Program<'m> {
    pub module: &'m Module,
    pub rules: &'m Rules,
    pub vscale: &'m VScale,
}

/// The factor in the length of a scalable vector.
pub struct VScale {
    value: u32,
    used: Cell<bool>,
}

impl VScale {
    pub fn new(value: u32) -> Self {
        Self { value, used: Cell::new(false) }
    }

    pub(crate) fn get(&self) -> u32 {
        self.used.set(true);
        self.value
    }

    /// Whether anything has depended on it.
    pub fn was_used(&self) -> bool {
        self.used.get()
    }
}

impl<'m> Program<'m> {
    pub const MAX_LANES: u64 = 1 << 16;

    /// The width of the addresses at which objects lie.
    pub fn address_width(&self) -> u32 {
        self.module.layout.pointer_width(0)
    }

    /// The address that the bytes of a pointer spell, the first least significant.
    pub fn stored_address<D: Domain>(&self, d: &D, bytes: &D::Bits) -> D::Bits {
        d.resize(&self.in_memory_order(d, bytes), self.address_width())
    }

    /// Converts between a number and its bytes with the first least significant.
    pub(crate) fn in_memory_order<D: Domain>(&self, d: &D, bits: &D::Bits) -> D::Bits {
        if self.module.layout.big_endian { crate::integer::swap_bytes(d, bits) } else { bits.clone() }
    }

    /// What a global holds, if that never changes and no other module can replace it.
    pub fn constant_initializer(&self, id: GlobalId) -> Option<(&'m Constant, &'m Type)> {
        let global = &self.module[id];
        let variable =
            global.variable().filter(|variable| variable.constant && !variable.externally_initialized)?;
        Some((variable.initializer.as_ref().filter(|_| !global.linkage.is_interposable())?, &variable.ty))
    }

    /// The blocks of `function` that some `blockaddress` names.
    pub(crate) fn address_taken_blocks(&self, function: GlobalId) -> Vec<BlockId> {
        let module = self.module;
        let initializers =
            module.globals.values().filter_map(|global| global.variable()?.initializer.as_ref());
        let code =
            module.functions().filter_map(|(_, it)| it.body()).flat_map(|body| body.all_instructions());
        let operands =
            code.flat_map(|(_, instruction)| instruction.op.operands()).filter_map(|it| it.as_constant());
        let (body, mut blocks) = (module.function(function).and_then(|it| it.body()), Vec::new());
        for constant in initializers.chain(operands) {
            constant.walk(&mut |part| match part {
                Constant::BlockAddress(address) if address.function == function => {
                    blocks.extend(body.and_then(|body| body.block_named(&address.block)));
                }
                _ => {}
            });
        }
        blocks
    }

    pub fn shapes(&self, ty: &Type) -> Result<SmallVec<[Shape; 4]>, Unsupported> {
        let mut shapes = SmallVec::new();
        self.each_scalar(ty, &mut |scalar, _| self.shape(scalar).map(|shape| shapes.push(shape)))?;
        Ok(shapes)
    }

    /// The shape of a scalar, or of a vector's lanes.
    pub(crate) fn shape(&self, ty: &Type) -> Result<Shape, Unsupported> {
        match *ty.scalar() {
            Type::Int(width) => Ok(Shape { width, pointer: false }),
            Type::Float(kind) => Ok(Shape { width: kind.width(), pointer: false }),
            Type::Ptr(space) => Ok(Shape { width: self.module.layout.pointer_width(space), pointer: true }),
            _ => Err(Unsupported::Type(ty.clone())),
        }
    }

    /// The number of fields, elements or lanes.
    pub(crate) fn members(&self, ty: &Type) -> u64 {
        ty.member_count()
            * if matches!(ty, Type::Vector { scalable: true, .. }) { self.vscale.get().into() } else { 1 }
    }

    pub(crate) fn lane_count(&self, ty: &Type) -> u64 {
        match ty {
            Type::Void | Type::Token | Type::Metadata | Type::Label => 0,
            Type::Vector { element, .. } | Type::Array { element, .. } => {
                self.members(ty).saturating_mul(self.lane_count(element))
            }
            Type::Struct(layout) => {
                layout.fields.iter().fold(0, |count, field| count.saturating_add(self.lane_count(field)))
            }
            _ => 1,
        }
    }

    fn scale(&self, ty: &Type) -> u64 {
        if ty.is_scalable() { self.vscale.get().into() } else { 1 }
    }

    pub fn store_size(&self, ty: &Type) -> u64 {
        self.module.layout.store_size(ty).saturating_mul(self.scale(ty))
    }

    pub fn alloc_size(&self, ty: &Type) -> u64 {
        self.module.layout.alloc_size(ty).saturating_mul(self.scale(ty))
    }

    /// The type and byte offset of a member. A vector's lanes must be whole bytes for this offset to hold.
    pub(crate) fn member<'t>(&self, ty: &'t Type, index: u64) -> (&'t Type, u64) {
        match ty {
            Type::Struct(layout) => {
                let offset = self.module.layout.struct_layout(layout).offsets[index as usize];
                (&layout.fields[index as usize], offset * self.scale(ty))
            }
            Type::Array { element, .. } => (element, index.wrapping_mul(self.alloc_size(element))),
            _ => (ty.scalar(), index * self.store_size(ty.scalar())),
        }
    }

    /// Visits each scalar of `ty` in order, with its byte offset.
    pub(crate) fn each_scalar(
        &self,
        ty: &Type,
        visit: &mut impl FnMut(&Type, u64) -> Result<(), Unsupported>,
    ) -> Result<(), Unsupported> {
        self.each_part(ty, 0, &|part| !part.is_vector() && !part.is_aggregate(), visit)
    }

    /// Visits the outermost members of `ty` that are `whole`, with their byte offsets from `start`.
    pub(crate) fn each_part(
        &self,
        ty: &Type,
        start: u64,
        whole: &impl Fn(&Type) -> bool,
        visit: &mut impl FnMut(&Type, u64) -> Result<(), Unsupported>,
    ) -> Result<(), Unsupported> {
        match self.lane_count(ty) {
            0 => Ok(()),
            count if count > Self::MAX_LANES => Err(Unsupported::TooManyLanes),
            _ if whole(ty) => visit(ty, start),
            _ => (0..self.members(ty)).try_for_each(|index| {
                let (member, offset) = self.member(ty, index);
                self.each_part(member, start + offset, whole, visit)
            }),
        }
    }
}
