//! Attributes.

use std::fmt::{self, Display};

use strum::VariantArray;

use crate::{
    Access, Attribute, AttributeSet, CaptureParts, Captures, Location, MemoryEffects, Quoted, commas,
    keywords, separated,
};

impl Display for AttributeSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        separated(self, " ").fmt(f)
    }
}

impl Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keyword = self.keyword();
        let payload: &dyn Display = match self {
            Self::String { key, value } if value.is_empty() => return Quoted(key).fmt(f),
            Self::String { key, value } => return write!(f, "{}={}", Quoted(key), Quoted(value)),
            Self::Align(bytes) => return write!(f, "{keyword} {bytes}"),
            Self::AlignStack(bytes) | Self::Dereferenceable(bytes) | Self::DereferenceableOrNull(bytes) => {
                bytes
            }
            Self::ByRef(ty)
            | Self::ByVal(ty)
            | Self::ElementType(ty)
            | Self::InAlloca(ty)
            | Self::Preallocated(ty)
            | Self::SRet(ty) => ty,
            Self::Captures(captures) => captures,
            Self::Memory(effects) => effects,
            Self::Initializes(ranges) => &commas(ranges.iter().map(|(low, high)| format!("({low}, {high})"))),
            Self::NoFpClass(classes) => &keywords(classes).join(" "),
            Self::Range(range) => {
                &format!("i{} {}, {}", range.low.width(), range.low.to_signed(), range.high.to_signed())
            }
            Self::AllocKind(kind) => &format!("\"{}\"", keywords(kind).join(",")),
            Self::AllocSize { size, count } => &commas(std::iter::once(size).chain(count)),
            Self::UwTable { sync: true } => &"sync",
            Self::VScaleRange { min, max } => &commas([min, max]),
            _ => return f.write_str(keyword),
        };
        write!(f, "{keyword}({payload})")
    }
}

impl Display for CaptureParts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&if self.is_empty() { "none".into() } else { keywords(self).join(", ") })
    }
}

impl Display for Captures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { returned, other } if returned == other => other.fmt(f),
            Self { returned, other } if other.is_empty() => write!(f, "ret: {returned}"),
            Self { returned, other } => write!(f, "{other}, ret: {returned}"),
        }
    }
}

impl Display for MemoryEffects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let default = self.get(Location::Other);
        let first = (default != Access::None || self.anywhere() == Access::None).then(|| default.to_string());
        let exceptions = Location::VARIANTS.iter().filter(|&&location| self.get(location) != default);
        commas(
            first
                .into_iter()
                .chain(exceptions.map(|&location| format!("{location}: {}", self.get(location)))),
        )
        .fmt(f)
    }
}
