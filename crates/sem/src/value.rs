//! Run-time values, and when one refines another.

use std::fmt;

use bezoar_num::Domain;
use smallvec::SmallVec;

/// A value of any type: its scalars in order, with vectors and aggregates flattened.
pub type Value<D> = SmallVec<[Lane<D>; 1]>;

/// One scalar. Where it depends on undef it stands for a set, which the [`crate::Machine`] keeps.
pub struct Lane<D: Domain> {
    /// An integer, a float's pattern or an address.
    pub bits: D::Bits,
    pub poison: D::Bool,
    /// Present exactly for pointers.
    pub provenance: Option<Provenance<D>>,
}

/// What a pointer may access.
pub struct Provenance<D: Domain> {
    /// The number of an allocation, or 0 for none.
    pub object: D::Bits,
    /// One bit for each parameter with access attributes that the pointer is based on.
    pub tags: D::Bits,
}

/// The type of a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub width: u32,
    pub pointer: bool,
}

impl Shape {
    pub const OBJECT_WIDTH: u32 = 32;
    pub const TAGS_WIDTH: u32 = 64;
    /// The object of a byte that was stored as a number. Loaded as a pointer, it is resolved anew.
    pub const ANY_OBJECT: u32 = u32::MAX;
}

impl<D: Domain> Provenance<D> {
    pub fn of(d: &D, object: D::Bits) -> Self {
        Self { object, tags: d.int(Shape::TAGS_WIDTH, 0) }
    }

    pub fn none(d: &D) -> Self {
        Self::of(d, d.int(Shape::OBJECT_WIDTH, 0))
    }

    pub fn ite(d: &D, condition: D::Bool, then: &Self, otherwise: &Self) -> Self {
        Self {
            object: d.ite(condition, &then.object, &otherwise.object),
            tags: d.ite(condition, &then.tags, &otherwise.tags),
        }
    }
}

impl<D: Domain> Lane<D> {
    pub fn new(bits: D::Bits, poison: D::Bool) -> Self {
        Self { bits, poison, provenance: None }
    }

    /// A number that is not poison.
    pub fn defined(d: &D, bits: D::Bits) -> Self {
        Self::new(bits, d.truth(false))
    }

    /// A lane of these bits that is not poison and, if a pointer, points to no object.
    pub fn shaped(d: &D, shape: Shape, bits: D::Bits) -> Self {
        Self { bits, poison: d.truth(false), provenance: shape.pointer.then(|| Provenance::none(d)) }
    }

    pub fn zero(d: &D, shape: Shape) -> Self {
        Self::shaped(d, shape, d.int(shape.width, 0))
    }

    pub fn poison(d: &D, shape: Shape) -> Self {
        Self { poison: d.truth(true), ..Self::zero(d, shape) }
    }

    pub fn pointer(d: &D, address: D::Bits, provenance: Provenance<D>) -> Self {
        Self { bits: address, poison: d.truth(false), provenance: Some(provenance) }
    }

    pub fn shape(&self, d: &D) -> Shape {
        Shape { width: d.width(&self.bits), pointer: self.provenance.is_some() }
    }

    /// The provenance of a pointer.
    pub fn origin(&self) -> &Provenance<D> {
        self.provenance.as_ref().expect("the verifier checks that the operand is a pointer")
    }

    pub fn with_bits(&self, bits: D::Bits) -> Self {
        Self { bits, poison: self.poison, provenance: self.provenance.clone() }
    }

    /// This lane, but also poison under `condition`.
    pub fn or_poison(mut self, d: &D, condition: D::Bool) -> Self {
        self.poison = d.or(self.poison, condition);
        self
    }

    pub fn ite(d: &D, condition: D::Bool, then: &Self, otherwise: &Self) -> Self {
        let provenance = then.provenance.as_ref().zip(otherwise.provenance.as_ref());
        Self {
            bits: d.ite(condition, &then.bits, &otherwise.bits),
            poison: d.ite_bool(condition, then.poison, otherwise.poison),
            provenance: provenance.map(|(then, otherwise)| Provenance::ite(d, condition, then, otherwise)),
        }
    }

    /// Whether `target` may stand in for this lane. A pointer to no object may become any pointer
    /// with its address, as that only allows more; so may a byte that is a number.
    pub fn is_refined_by(&self, d: &D, target: &Self) -> D::Bool {
        let mut same = d.eq(&self.bits, &target.bits);
        if let (Some(source), Some(target)) = (&self.provenance, &target.provenance) {
            let any = d.int(Shape::OBJECT_WIDTH, Shape::ANY_OBJECT.into());
            let (source, target) = (&source.object, &target.object);
            same = d.and(same, d.any([d.eq(source, target), d.is_zero(source), d.eq(source, &any)]));
        }
        d.or(self.poison, d.and(d.not(target.poison), same))
    }

    /// The lane with each part converted, perhaps to another domain.
    pub fn map<E: Domain>(&self, d: &D, e: &E, mut convert: impl FnMut(&D::Bits) -> E::Bits) -> Lane<E> {
        Lane {
            bits: convert(&self.bits),
            poison: e.bit(&convert(&d.to_bit(self.poison)), 0),
            provenance: (self.provenance.as_ref())
                .map(|old| Provenance { object: convert(&old.object), tags: convert(&old.tags) }),
        }
    }

    /// Every part, as bits.
    pub fn parts(&self, d: &D) -> impl Iterator<Item = D::Bits> + use<D> {
        let provenance = self.provenance.clone().into_iter().flat_map(|old| [old.object, old.tags]);
        [self.bits.clone(), d.to_bit(self.poison)].into_iter().chain(provenance)
    }
}

// Deriving these would ask the domain itself to have the traits.
impl<D: Domain> Clone for Provenance<D> {
    fn clone(&self) -> Self {
        Self { object: self.object.clone(), tags: self.tags.clone() }
    }
}

impl<D: Domain> Clone for Lane<D> {
    fn clone(&self) -> Self {
        self.with_bits(self.bits.clone())
    }
}

impl<D: Domain<Bits: PartialEq>> PartialEq for Provenance<D> {
    fn eq(&self, other: &Self) -> bool {
        self.object == other.object && self.tags == other.tags
    }
}

impl<D: Domain<Bits: PartialEq, Bool: PartialEq>> PartialEq for Lane<D> {
    fn eq(&self, other: &Self) -> bool {
        self.bits == other.bits && self.poison == other.poison && self.provenance == other.provenance
    }
}

impl<D: Domain> fmt::Debug for Lane<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let object = self.provenance.as_ref().map(|provenance| &provenance.object);
        f.debug_tuple("Lane").field(&self.bits).field(&self.poison).field(&object).finish()
    }
}
