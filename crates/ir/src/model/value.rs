//! Operands and constants.

use std::sync::Arc;

use bezoar_num::Bits;

use crate::{GlobalId, Metadata, Name, Op, Text, Type, ValueId};

/// A use of a value, with its type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    pub ty: Type,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// A parameter, or the result of an instruction.
    Local(ValueId),
    Constant(Constant),
    /// Only as an argument of an intrinsic, or in an operand bundle.
    Metadata(Box<Metadata>),
    /// Only as a callee.
    Asm(Arc<InlineAsm>),
}

/// A constant. Its type is that of the operand, global or enclosing aggregate that holds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Int(Bits),
    /// The bit pattern of a float.
    Float(Bits),
    /// The null pointer.
    Null,
    /// The token `none`.
    NoneToken,
    Undef,
    Poison,
    /// `zeroinitializer` of a vector, array, struct or target type. A scalar's is `Int`, `Float` or `Null`.
    Zero,
    /// Every member of a fixed vector, an array or a struct.
    Aggregate(Arc<[Constant]>),
    /// An array of `i8`.
    Bytes(Arc<[u8]>),
    /// A vector with this in every lane.
    Splat(Arc<Constant>),
    /// The address of a global.
    Global(GlobalId),
    BlockAddress(Arc<BlockAddress>),
    DsoLocalEquivalent(GlobalId),
    NoCfi(GlobalId),
    /// A signed pointer: the pointer, the key, and any discriminators.
    PtrAuth(Arc<[Operand]>),
    /// An operation whose operands are all constants.
    Expr(Arc<Op>),
}

/// `blockaddress(@function, %block)`. [`Body::block_named`](crate::Body::block_named) finds the block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BlockAddress {
    pub function: GlobalId,
    pub block: Name,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub text: Text,
    pub constraints: Text,
    pub side_effects: bool,
    pub align_stack: bool,
    pub intel_dialect: bool,
    pub unwinds: bool,
}

impl Operand {
    pub fn local(ty: Type, id: ValueId) -> Self {
        Self { ty, value: Value::Local(id) }
    }

    pub fn constant(ty: Type, constant: Constant) -> Self {
        Self { ty, value: Value::Constant(constant) }
    }

    pub fn int(bits: Bits) -> Self {
        Self::constant(Type::Int(bits.width()), Constant::Int(bits))
    }

    pub fn as_local(&self) -> Option<ValueId> {
        match self.value {
            Value::Local(id) => Some(id),
            _ => None,
        }
    }

    pub fn as_constant(&self) -> Option<&Constant> {
        match &self.value {
            Value::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// The value of a scalar integer constant.
    pub fn as_int(&self) -> Option<&Bits> {
        self.as_constant()?.as_int()
    }

    pub fn as_global(&self) -> Option<GlobalId> {
        match *self.as_constant()? {
            Constant::Global(id) => Some(id),
            _ => None,
        }
    }

    pub fn as_metadata(&self) -> Option<&Metadata> {
        match &self.value {
            Value::Metadata(metadata) => Some(metadata),
            _ => None,
        }
    }
}

impl Constant {
    /// What `zeroinitializer` means at `ty`.
    pub fn zero(ty: &Type) -> Self {
        match ty {
            Type::Int(width) => Self::Int(Bits::zero(*width)),
            Type::Float(kind) => Self::Float(Bits::zero(kind.width())),
            Type::Ptr(_) => Self::Null,
            Type::Token => Self::NoneToken,
            _ => Self::Zero,
        }
    }

    pub fn as_int(&self) -> Option<&Bits> {
        match self {
            Self::Int(bits) => Some(bits),
            _ => None,
        }
    }

    /// A field, element or lane of this constant of type `ty`, however it is written. `None` for an
    /// expression, or an index out of bounds.
    pub fn member(&self, ty: &Type, index: u64) -> Option<Self> {
        let member = ty.member(index)?;
        match self {
            Self::Undef | Self::Poison => Some(self.clone()),
            Self::Zero => Some(Self::zero(member)),
            Self::Aggregate(members) => members.get(index as usize).cloned(),
            Self::Bytes(bytes) => bytes.get(index as usize).map(|&byte| Self::Int(Bits::new(8, byte.into()))),
            Self::Splat(lane) => Some(Self::clone(lane)),
            _ => None,
        }
    }

    /// Calls `visit` on this constant and on every constant inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        let mut enter = |operand: &'a Operand| operand.as_constant().into_iter().for_each(|c| c.walk(visit));
        match self {
            Self::PtrAuth(operands) => operands.iter().for_each(enter),
            Self::Expr(op) => op.operands().into_iter().for_each(&mut enter),
            Self::Aggregate(members) => members.iter().for_each(|member| member.walk(visit)),
            Self::Splat(lane) => lane.walk(visit),
            _ => {}
        }
    }
}

/// The integers from `low` up to but not including `high`, wrapping around. Empty if they are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IntRange {
    pub low: Bits,
    pub high: Bits,
}

impl Default for IntRange {
    fn default() -> Self {
        Self { low: Bits::zero(1), high: Bits::zero(1) }
    }
}
