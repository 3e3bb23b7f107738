//! Objects, and the rules for using them.

mod access;
mod alias;
mod allocate;
mod atomic;
mod gep;
mod transfer;

use bezoar_ir::{BlockId, GlobalId, ValueId};
use bezoar_num::Domain;
use smallvec::SmallVec;

pub(crate) use access::{Reach, is_misaligned};
pub use alias::Mark;
pub(crate) use gep::replace_low;

use crate::{Lane, Provenance};

/// Something with a name and an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Global(GlobalId),
    Block(GlobalId, BlockId),
}

/// What never changes about an allocation. Object 0 has address 0 and no bytes.
pub struct Object<D: Domain> {
    pub base: D::Bits,
    pub size: D::Bits,
    pub writable: D::Bool,
    /// Whether it is a stack slot of the code being run.
    pub stack: D::Bool,
    /// Whether it may be freed.
    pub heap: D::Bool,
    /// One more than the number of allocations before it, or 0 if it was there from the start.
    pub birth: D::Bits,
}

impl<D: Domain<Bits: Copy>> Copy for Object<D> {}

impl<D: Domain<Bits: Copy>> Clone for Object<D> {
    fn clone(&self) -> Self {
        *self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    Stack,
    Heap,
}

/// A request for a new object.
pub struct Allocation<D: Domain> {
    pub storage: Storage,
    /// `None` for an object from unknown code, whose size and contents are inputs.
    pub size: Option<D::Bits>,
    pub align: u64,
    /// Under this condition the object has address 0 and no bytes.
    pub fails: D::Bool,
    /// Whether it may fail besides. That is up to the world, unless the target does without the object.
    pub may_fail: bool,
    /// Whether it starts alive.
    pub alive: bool,
    /// The parameter or instruction that makes it.
    pub maker: Option<ValueId>,
}

/// A well-defined pointer, about to be accessed.
pub struct Place<D: Domain> {
    pub address: D::Bits,
    pub provenance: Provenance<D>,
    /// A power of two that divides the address, unless there is UB.
    pub align: u64,
    /// What the access claims about others, each claim with its condition.
    pub marks: SmallVec<[(Mark, D::Bool); 2]>,
}

impl<D: Domain> Place<D> {
    pub fn plain(address: D::Bits, provenance: Provenance<D>) -> Self {
        Self { address, provenance, align: 1, marks: SmallVec::new() }
    }

    pub fn offset(&self, d: &D, bytes: u64) -> Self {
        Self {
            address: d.add(&self.address, &d.int(d.width(&self.address), bytes)),
            provenance: self.provenance.clone(),
            align: 1 << (self.align | bytes).trailing_zeros(),
            marks: self.marks.clone(),
        }
    }
}

/// What is written to memory.
pub enum Write<D: Domain> {
    /// Whole bytes, the first least significant. The first byte takes any provenance.
    Lane(Lane<D>),
    Fill {
        size: D::Bits,
        contents: Contents<D>,
    },
    /// The bytes that were at another place, each as it is.
    Copy {
        size: D::Bits,
        from: Place<D>,
    },
}

pub enum Contents<D: Domain> {
    /// What [`crate::Exec::undef`] gives, in each byte.
    Uninitialized,
    Byte(Lane<D>),
}
