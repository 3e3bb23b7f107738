//! The inputs of a run.

use std::collections::BTreeMap;

use bezoar_ir::{Module, Name};
use bezoar_num::Bits;
use bezoar_sem::{Signature, Symbol};
use rustc_hash::FxHashMap;

/// The number of an allocation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(pub u32);

impl ObjectId {
    pub const NONE: Self = Self(0);
    /// Objects from here up are made by the code being run. Those below are there from the start.
    pub const FIRST_LOCAL: Self = Self(1 << 16);

    pub fn is_local(self) -> bool {
        self >= Self::FIRST_LOCAL
    }

    pub fn from_bits(bits: &Bits) -> Self {
        Self(bits.to_u64().unwrap_or(0) as u32)
    }
}

/// One byte of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    pub object: ObjectId,
    /// From the start of the object.
    pub offset: u64,
}

/// A scalar or a byte that comes from outside.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    pub bits: Bits,
    /// The bits that are undef.
    pub undef: Bits,
    pub poison: bool,
    /// Where `poison` holds, the bits that it covers, if not all.
    pub poison_bits: Option<Bits>,
    /// What it points to, where it is used as a pointer.
    pub object: ObjectId,
}

impl Input {
    pub fn defined(bits: Bits) -> Self {
        Self {
            undef: Bits::zero(bits.width()),
            bits,
            poison: false,
            poison_bits: None,
            object: ObjectId::NONE,
        }
    }
}

/// An object that is there from the start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SharedObject {
    pub base: u64,
    pub size: u64,
    pub writable: bool,
    pub heap: bool,
    pub alive: bool,
}

/// A [`Symbol`] in a form that holds across modules.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SymbolName {
    pub global: Name,
    pub block: Option<Name>,
}

impl SymbolName {
    pub fn of(module: &Module, symbol: Symbol) -> Self {
        let (Symbol::Global(id) | Symbol::Block(id, _)) = symbol;
        let block = match symbol {
            Symbol::Block(_, block) => {
                module.function(id).and_then(|f| f.body()).map(|body| body[block].name.clone())
            }
            Symbol::Global(_) => None,
        };
        Self { global: module[id].name.clone(), block }
    }
}

/// How a call of unknown code ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    #[default]
    Returns,
    Unwinds,
    Diverges,
    Undefined,
}

/// What one call of unknown code does. It does only as much of this as its attributes allow.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Response {
    pub outcome: Outcome,
    /// Lanes that are missing are zero.
    pub value: Vec<Input>,
    pub writes: BTreeMap<Location, Input>,
    pub frees: Vec<ObjectId>,
}

/// What is the same for a source and its target.
#[derive(Clone, Debug, Default)]
pub struct World {
    /// The lanes of each argument.
    pub args: Vec<Vec<Input>>,
    pub objects: BTreeMap<ObjectId, SharedObject>,
    pub symbols: BTreeMap<SymbolName, ObjectId>,
    /// The first contents of memory, but for constants. Bytes that are missing are zero.
    pub bytes: BTreeMap<Location, Input>,
    pub responses: Vec<Response>,
    /// The response to each call that must stay in order, by how many calls of that code came before
    /// it. A call that has none returns zero and does nothing.
    pub ordered: FxHashMap<(Signature, u32), usize>,
}

/// Where an allocation goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    pub object: ObjectId,
    pub base: u64,
    /// Used where unknown code decides the size.
    pub size: u64,
    /// Whether it fails, if it may.
    pub fails: bool,
}

/// What is particular to one function's run.
#[derive(Clone, Debug, Default)]
pub struct Script {
    /// One for each allocation, in order. Any further ones go to free addresses.
    pub placements: Vec<Placement>,
    /// The responses to the calls that need not stay in order, in the order of each code's calls.
    pub unordered: Vec<(Signature, usize)>,
}
