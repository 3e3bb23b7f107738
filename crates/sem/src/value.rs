//! Run-time values, and when one refines another.

use std::fmt;

use bezoar_num::Domain;
use smallvec::SmallVec;

use crate::Rules;

/// A value of any type: its scalars in order, with vectors and aggregates flattened.
pub type Value<D> = SmallVec<[Lane<D>; 1]>;

/// One scalar. Where it depends on undef it stands for a set, which the [`crate::Machine`] keeps.
pub struct Lane<D: Domain> {
    /// An integer, a float's pattern or an address.
    pub bits: D::Bits,
    /// Whether any bit is.
    pub poison: D::Bool,
    /// Which bits are poison, where it may be only some. It is nonzero exactly if `poison` holds.
    pub poison_bits: Option<D::Bits>,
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
        Self { bits, poison, poison_bits: None, provenance: None }
    }

    /// A number whose poison is given by `marks`: one bit for all, or one for each.
    pub fn marked(d: &D, bits: D::Bits, marks: D::Bits) -> Self {
        if d.width(&marks) == 1 {
            return Self::new(bits, d.bit(&marks, 0));
        }
        Self { bits, poison: d.not(d.is_zero(&marks)), poison_bits: Some(marks), provenance: None }
    }

    /// The poison of this lane, as [`Self::marked`] takes it and as finely as `rules` tell.
    pub fn marks(&self, d: &D, rules: &Rules) -> D::Bits {
        if rules.poison_width(d.width(&self.bits)) == 1 { d.to_bit(self.poison) } else { self.poison_mask(d) }
    }

    /// The bits that are poison.
    pub fn poison_mask(&self, d: &D) -> D::Bits {
        self.poison_bits.clone().unwrap_or_else(|| d.sext(&d.to_bit(self.poison), d.width(&self.bits)))
    }

    /// A number that is not poison.
    pub fn defined(d: &D, bits: D::Bits) -> Self {
        Self::new(bits, d.truth(false))
    }

    /// A lane of these bits that is not poison and, if a pointer, points to no object.
    pub fn shaped(d: &D, shape: Shape, bits: D::Bits) -> Self {
        Self { provenance: shape.pointer.then(|| Provenance::none(d)), ..Self::defined(d, bits) }
    }

    pub fn zero(d: &D, shape: Shape) -> Self {
        Self::shaped(d, shape, d.int(shape.width, 0))
    }

    pub fn poison(d: &D, shape: Shape) -> Self {
        Self { poison: d.truth(true), ..Self::zero(d, shape) }
    }

    pub fn pointer(d: &D, address: D::Bits, provenance: Provenance<D>) -> Self {
        Self { provenance: Some(provenance), ..Self::defined(d, address) }
    }

    pub fn shape(&self, d: &D) -> Shape {
        Shape { width: d.width(&self.bits), pointer: self.provenance.is_some() }
    }

    /// The provenance of a pointer.
    pub fn origin(&self) -> &Provenance<D> {
        self.provenance.as_ref().expect("the verifier checks that the operand is a pointer")
    }

    /// Other bits, which are all poison if any of these is.
    pub fn with_bits(&self, bits: D::Bits) -> Self {
        Self { bits, poison: self.poison, poison_bits: None, provenance: self.provenance.clone() }
    }

    /// This lane, but wholly poison if any of it is.
    pub fn whole(self) -> Self {
        Self { poison_bits: None, ..self }
    }

    /// Some of these bits, picked by `pick`, each with its own poison.
    pub fn rearranged(&self, d: &D, pick: impl Fn(&D::Bits) -> D::Bits) -> Self {
        match &self.poison_bits {
            None => self.with_bits(pick(&self.bits)),
            Some(mask) => {
                Self { provenance: self.provenance.clone(), ..Self::marked(d, pick(&self.bits), pick(mask)) }
            }
        }
    }

    /// This lane, with the bits of `high` above its own.
    pub fn below(&self, d: &D, rules: &Rules, high: &Self) -> Self {
        let bits = d.concat(&high.bits, &self.bits);
        let poison_bits = (rules.poison_width(d.width(&bits)) > 1)
            .then(|| d.concat(&high.poison_mask(d), &self.poison_mask(d)));
        Self { poison: d.or(self.poison, high.poison), poison_bits, ..self.with_bits(bits) }
    }

    /// This lane, but wholly poison under `condition`.
    pub fn or_poison(mut self, d: &D, condition: D::Bool) -> Self {
        self.poison = d.or(self.poison, condition);
        self.poison_bits = self.poison_bits.map(|mask| d.ite(condition, &d.ones(d.width(&mask)), &mask));
        self
    }

    pub fn ite(d: &D, condition: D::Bool, then: &Self, otherwise: &Self) -> Self {
        let provenance = then.provenance.as_ref().zip(otherwise.provenance.as_ref());
        Self {
            bits: d.ite(condition, &then.bits, &otherwise.bits),
            poison: d.ite_bool(condition, then.poison, otherwise.poison),
            poison_bits: (then.poison_bits.is_some() || otherwise.poison_bits.is_some())
                .then(|| d.ite(condition, &then.poison_mask(d), &otherwise.poison_mask(d))),
            provenance: provenance.map(|(then, otherwise)| Provenance::ite(d, condition, then, otherwise)),
        }
    }

    /// Whether `target` may stand in for this lane. A pointer to no object may become any pointer
    /// with its address, as that only allows more; a byte that is a number leaves its object open.
    pub fn is_refined_by(&self, d: &D, target: &Self) -> D::Bool {
        let mut same_object = d.truth(true);
        if let (Some(source), Some(target)) = (&self.provenance, &target.provenance) {
            let any = d.int(Shape::OBJECT_WIDTH, Shape::ANY_OBJECT.into());
            let (source, target) = (&source.object, &target.object);
            same_object = d.any([d.eq(source, target), d.is_zero(source), d.eq(source, &any)]);
        }
        let Some(free) = &self.poison_bits else {
            let same = d.and(d.eq(&self.bits, &target.bits), same_object);
            return d.or(self.poison, d.and(d.not(target.poison), same));
        };
        let wrong = d.bit_or(&d.bit_xor(&self.bits, &target.bits), &target.poison_mask(d));
        d.and(d.is_zero(&d.bit_and(&wrong, &d.bit_not(free))), d.or(self.poison, same_object))
    }

    /// Whether the bits, or the objects pointed to, differ.
    pub fn differs_from(&self, d: &D, other: &Self) -> D::Bool {
        let origins = self.provenance.as_ref().zip(other.provenance.as_ref());
        d.or(
            d.ne(&self.bits, &other.bits),
            origins.map_or(d.truth(false), |(a, b)| d.ne(&a.object, &b.object)),
        )
    }

    /// The lane with each part converted, perhaps to another domain.
    pub fn map<E: Domain>(&self, d: &D, e: &E, mut convert: impl FnMut(&D::Bits) -> E::Bits) -> Lane<E> {
        Lane {
            bits: convert(&self.bits),
            poison: e.bit(&convert(&d.to_bit(self.poison)), 0),
            poison_bits: self.poison_bits.as_ref().map(&mut convert),
            provenance: (self.provenance.as_ref())
                .map(|old| Provenance { object: convert(&old.object), tags: convert(&old.tags) }),
        }
    }

    /// Every part, as bits.
    pub fn parts(&self, d: &D) -> impl Iterator<Item = D::Bits> + use<D> {
        let provenance = self.provenance.clone().into_iter().flat_map(|old| [old.object, old.tags]);
        [self.bits.clone(), d.to_bit(self.poison)]
            .into_iter()
            .chain(self.poison_bits.clone())
            .chain(provenance)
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
        Self { poison_bits: self.poison_bits.clone(), ..self.with_bits(self.bits.clone()) }
    }
}

impl<D: Domain<Bits: PartialEq>> PartialEq for Provenance<D> {
    fn eq(&self, other: &Self) -> bool {
        self.object == other.object && self.tags == other.tags
    }
}

impl<D: Domain<Bits: PartialEq, Bool: PartialEq>> PartialEq for Lane<D> {
    fn eq(&self, other: &Self) -> bool {
        self.bits == other.bits
            && self.poison == other.poison
            && self.poison_bits == other.poison_bits
            && self.provenance == other.provenance
    }
}

impl<D: Domain> fmt::Debug for Lane<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let object = self.provenance.as_ref().map(|provenance| &provenance.object);
        f.debug_tuple("Lane")
            .field(&self.bits)
            .field(&self.poison)
            .field(&self.poison_bits)
            .field(&object)
            .finish()
    }
}
