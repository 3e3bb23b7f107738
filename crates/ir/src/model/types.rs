//! Types. They are self-contained, so those of different modules can be compared.

use std::fmt;
use std::sync::Arc;

use bezoar_num::Format;
use strum::{EnumString, IntoStaticStr};

use crate::{Name, Quoted, Text, commas};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type {
    #[default]
    Void,
    /// An integer of this many bits.
    Int(u32),
    Float(FloatKind),
    /// A pointer into this address space.
    Ptr(u32),
    /// `len` lanes, times `vscale` if `scalable`.
    Vector {
        len: u32,
        scalable: bool,
        element: Arc<Type>,
    },
    Array {
        len: u64,
        element: Arc<Type>,
    },
    Struct(Arc<StructType>),
    Function(Arc<FunctionType>),
    Label,
    Token,
    Metadata,
    X86Amx,
    Target(Arc<TargetType>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
    #[strum(serialize = "x86_fp80")]
    X86Fp80,
    Fp128,
    #[strum(serialize = "ppc_fp128")]
    PpcFp128,
}

impl FloatKind {
    /// The format, for all but PowerPC's pair of doubles.
    pub fn format(self) -> Option<Format> {
        Some(match self {
            Self::Half => Format::Half,
            Self::BFloat => Format::BFloat,
            Self::Float => Format::Single,
            Self::Double => Format::Double,
            Self::X86Fp80 => Format::X87,
            Self::Fp128 => Format::Quad,
            Self::PpcFp128 => return None,
        })
    }

    pub fn width(self) -> u32 {
        self.format().map_or(128, Format::width)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct StructType {
    /// `None` for a literal struct.
    pub name: Option<Name>,
    pub fields: Vec<Type>,
    pub packed: bool,
    /// An opaque struct has no fields and no size.
    pub opaque: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Type,
    pub params: Vec<Type>,
    pub variadic: bool,
}

/// `target("name", types..., integers...)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetType {
    pub name: Text,
    pub types: Vec<Type>,
    pub integers: Vec<u32>,
}

impl Type {
    pub const BOOL: Self = Self::Int(1);
    pub const PTR: Self = Self::Ptr(0);

    /// A vector of fixed length.
    pub fn vector(len: u32, element: Self) -> Self {
        Self::Vector { len, scalable: false, element: Arc::new(element) }
    }

    /// A literal struct that is not packed.
    pub fn tuple(fields: Vec<Self>) -> Self {
        Self::Struct(Arc::new(StructType { fields, ..StructType::default() }))
    }

    /// The element of a vector, and any other type itself.
    pub fn scalar(&self) -> &Self {
        match self {
            Self::Vector { element, .. } => element,
            _ => self,
        }
    }

    /// A vector of this shape with `scalar` in its lanes, or `scalar` itself if this is no vector.
    pub fn with_scalar(&self, scalar: Self) -> Self {
        match *self {
            Self::Vector { len, scalable, .. } => Self::Vector { len, scalable, element: Arc::new(scalar) },
            _ => scalar,
        }
    }

    /// A vector's length and whether it is scalable.
    pub fn shape(&self) -> Option<(u32, bool)> {
        match *self {
            Self::Vector { len, scalable, .. } => Some((len, scalable)),
            _ => None,
        }
    }

    pub fn int_width(&self) -> Option<u32> {
        match *self {
            Self::Int(width) => Some(width),
            _ => None,
        }
    }

    pub fn is_int(&self) -> bool {
        matches!(self, Self::Int(_))
    }

    pub fn is_float(&self) -> bool {
        matches!(self, Self::Float(_))
    }

    pub fn is_ptr(&self) -> bool {
        matches!(self, Self::Ptr(_))
    }

    pub fn is_vector(&self) -> bool {
        matches!(self, Self::Vector { .. })
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array { .. } | Self::Struct(_))
    }

    /// The number of fields, elements or (at `vscale` 1) lanes; 0 for any other type.
    pub fn member_count(&self) -> u64 {
        match self {
            Self::Vector { len, .. } => (*len).into(),
            Self::Array { len, .. } => *len,
            Self::Struct(layout) => layout.fields.len() as u64,
            _ => 0,
        }
    }

    /// The type of a field, element or lane, if `index` is in bounds.
    pub fn member(&self, index: u64) -> Option<&Self> {
        match self {
            _ if index >= self.member_count() => None,
            Self::Vector { element, .. } | Self::Array { element, .. } => Some(element),
            Self::Struct(layout) => layout.fields.get(index as usize),
            _ => None,
        }
    }

    /// Whether this type, or a member of it at any depth, passes `test`.
    pub fn contains(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Vector { element, .. } | Self::Array { element, .. } => element.contains(test),
                Self::Struct(layout) => layout.fields.iter().any(|field| field.contains(test)),
                _ => false,
            }
    }

    /// Whether values of this type can be in memory.
    pub fn is_sized(&self) -> bool {
        !self.contains(&|ty| match ty {
            Self::Void | Self::Function(_) | Self::Label | Self::Token | Self::Metadata => true,
            Self::Struct(layout) => layout.opaque,
            _ => false,
        })
    }

    /// Whether the size is a multiple of `vscale`.
    pub fn is_scalable(&self) -> bool {
        self.contains(&|ty| matches!(ty, Self::Vector { scalable: true, .. }))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Int(width) => write!(f, "i{width}"),
            Self::Float(kind) => f.write_str(kind.into()),
            Self::Ptr(0) => f.write_str("ptr"),
            Self::Ptr(space) => write!(f, "ptr addrspace({space})"),
            Self::Vector { len, scalable: false, element } => write!(f, "<{len} x {element}>"),
            Self::Vector { len, scalable: true, element } => write!(f, "<vscale x {len} x {element}>"),
            Self::Array { len, element } => write!(f, "[{len} x {element}]"),
            Self::Struct(layout) => match &layout.name {
                Some(name) => write!(f, "%{name}"),
                None => layout.fmt(f),
            },
            Self::Function(signature) => signature.fmt(f),
            Self::Label => f.write_str("label"),
            Self::Token => f.write_str("token"),
            Self::Metadata => f.write_str("metadata"),
            Self::X86Amx => f.write_str("x86_amx"),
            Self::Target(target) => {
                write!(f, "target({}", Quoted(&target.name))?;
                target.types.iter().try_for_each(|ty| write!(f, ", {ty}"))?;
                target.integers.iter().try_for_each(|integer| write!(f, ", {integer}"))?;
                f.write_str(")")
            }
        }
    }
}

/// Shows the fields, also of a struct that has a name.
impl fmt::Display for StructType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, close) = if self.packed { ("<{", "}>") } else { ("{", "}") };
        match self.fields.as_slice() {
            _ if self.opaque => f.write_str("opaque"),
            [] => write!(f, "{open}{close}"),
            fields => write!(f, "{open} {} {close}", commas(fields)),
        }
    }
}

impl fmt::Display for FunctionType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}{})", self.result, commas(&self.params), self.ellipsis())
    }
}

impl FunctionType {
    /// What follows the last parameter in the text.
    pub(crate) fn ellipsis(&self) -> &'static str {
        match (self.variadic, self.params.is_empty()) {
            (false, _) => "",
            (true, true) => "...",
            (true, false) => ", ...",
        }
    }
}
