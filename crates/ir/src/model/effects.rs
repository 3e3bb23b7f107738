//! The payloads of `memory`, `captures`, `nofpclass` and `allockind`.

use strum::{Display, EnumString, VariantArray};

/// What may be done to some memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Access {
    None,
    Read,
    Write,
    #[default]
    ReadWrite,
}

impl Access {
    pub fn new(reads: bool, writes: bool) -> Self {
        match (reads, writes) {
            (false, false) => Self::None,
            (true, false) => Self::Read,
            (false, true) => Self::Write,
            (true, true) => Self::ReadWrite,
        }
    }

    pub fn reads(self) -> bool {
        matches!(self, Self::Read | Self::ReadWrite)
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::ReadWrite)
    }

    /// What both allow.
    pub fn intersect(self, other: Self) -> Self {
        Self::new(self.reads() && other.reads(), self.writes() && other.writes())
    }
}

/// A kind of memory that `memory(...)` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Location {
    ArgMem,
    InaccessibleMem,
    ErrnoMem,
    #[strum(serialize = "target_mem0")]
    TargetMem0,
    #[strum(serialize = "target_mem1")]
    TargetMem1,
    /// All the rest. It has no keyword.
    Other,
}

/// `memory(...)`: what may be done to each kind of memory. The default allows everything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MemoryEffects([Access; Location::VARIANTS.len()]);

impl MemoryEffects {
    /// The same access to every location.
    pub const fn all(access: Access) -> Self {
        Self([access; _])
    }

    pub fn get(self, location: Location) -> Access {
        self.0[location as usize]
    }

    pub fn with(mut self, location: Location, access: Access) -> Self {
        self.0[location as usize] = access;
        self
    }

    /// What both allow.
    pub fn intersect(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index].intersect(other.0[index])))
    }

    /// What may be done to any memory at all.
    pub fn anywhere(self) -> Access {
        Access::new(self.0.iter().any(|access| access.reads()), self.0.iter().any(|access| access.writes()))
    }
}

bitflags::bitflags! {
    /// The parts of a pointer that may be captured. Each constant is named after its keyword.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct CaptureParts: u8 {
        const ADDRESS = 0b11;
        const ADDRESS_IS_NULL = 0b1;
        const PROVENANCE = 0b1100;
        const READ_PROVENANCE = 0b100;
    }

    /// Classes of floats, with the bits that `llvm.is.fpclass` uses. Each is named after its keyword.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FloatClasses: u16 {
        const ALL = 0x3FF;
        const NAN = 0b11;
        const SNAN = 1;
        const QNAN = 1 << 1;
        const INF = 1 << 2 | 1 << 9;
        const NINF = 1 << 2;
        const PINF = 1 << 9;
        const ZERO = 1 << 5 | 1 << 6;
        const NZERO = 1 << 5;
        const PZERO = 1 << 6;
        const SUB = 1 << 4 | 1 << 7;
        const NSUB = 1 << 4;
        const PSUB = 1 << 7;
        const NORM = 1 << 3 | 1 << 8;
        const NNORM = 1 << 3;
        const PNORM = 1 << 8;
    }

    /// What an allocator function does. Each constant is named after its keyword.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct AllocKind: u8 {
        const ALLOC = 1;
        const REALLOC = 1 << 1;
        const FREE = 1 << 2;
        const UNINITIALIZED = 1 << 3;
        const ZEROED = 1 << 4;
        const ALIGNED = 1 << 5;
    }
}

/// `captures(...)`: what may be captured through the return value, and in any other way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Captures {
    pub returned: CaptureParts,
    pub other: CaptureParts,
}

impl Captures {
    pub const NONE: Self = Self { returned: CaptureParts::empty(), other: CaptureParts::empty() };
    pub const ALL: Self = Self { returned: CaptureParts::all(), other: CaptureParts::all() };
}
