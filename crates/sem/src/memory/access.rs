//! When memory may be accessed.

use bezoar_ir::{Attachments, Attribute, Location};
use bezoar_num::Domain;

use crate::exec::Result;
use crate::frame::{Promise, may_keep, param_access};
use crate::integer::loses_bits;
use crate::{Doubt, Exec, Lane, Object, Place, Shape, Ub, Unsupported, Use};

/// An access that is about to be made.
pub(crate) struct Reach<'r, D: Domain> {
    pub pointer: &'r Lane<D>,
    pub size: D::Bits,
    pub align: u64,
    pub writes: bool,
    pub metadata: &'r Attachments,
}

impl<D: Domain> Exec<'_, D> {
    /// A size as wide as an address.
    pub(crate) fn size(&self, bytes: u64) -> D::Bits {
        let width = self.program.address_width();
        if bytes.unbounded_shr(width) == 0 { self.d.int(width, bytes) } else { self.d.ones(width) }
    }

    /// An unsigned number as a size. One that is too large stays too large for any object.
    pub(crate) fn to_size(&self, bits: &D::Bits) -> D::Bits {
        let (d, width) = (self.d, self.program.address_width());
        d.ite(loses_bits(d, bits, width, false), &d.ones(width), &d.resize(bits, width))
    }

    pub(crate) fn address(&self, pointer: &Lane<D>) -> Result<D::Bits> {
        let width = self.program.address_width();
        if self.d.width(&pointer.bits) > width {
            return Err(Unsupported::WidePointer);
        }
        Ok(self.d.zext(&pointer.bits, width))
    }

    /// Checks an access for UB, and gives its place. Reading a dead stack slot is no UB.
    pub(crate) fn reach(&mut self, reach: Reach<D>) -> Result<Place<D>> {
        let d = self.d;
        let pointer = self.well_defined(reach.pointer, Use::Address);
        let id = &pointer.origin().object;
        let object = self.machine.object(id);
        let fits = object.holds(d, &self.address(&pointer)?, &reach.size);
        self.ub_if(d.not(fits), Ub::OutOfBounds);
        let dead = d.not(self.machine.is_alive(id));
        self.ub_if(if reach.writes { dead } else { d.and(dead, d.not(object.stack)) }, Ub::Dead);
        if reach.writes {
            self.ub_if(d.not(object.writable), Ub::ReadOnly);
        }
        self.place(Reach { pointer: &pointer, ..reach }, &object)
    }

    /// The place of a well-defined pointer, with the checks that do not concern its object's extent.
    pub(crate) fn place(&mut self, reach: Reach<D>, object: &Object<D>) -> Result<Place<D>> {
        let Reach { pointer, size, align, writes, metadata } = reach;
        self.ub_if(is_misaligned(self.d, &pointer.bits, align), Ub::Misaligned);
        self.check_promises(pointer, object, writes);
        let marks = self.marks(pointer, writes, metadata);
        let place =
            Place { address: self.address(pointer)?, provenance: pointer.origin().clone(), align, marks };
        self.machine.touch(self.guard, &place, &size, writes);
        Ok(place)
    }

    pub(crate) fn is_dereferenceable(
        &mut self,
        pointer: &Lane<D>,
        size: u64,
        writable: bool,
    ) -> Result<D::Bool> {
        let (d, id) = (self.d, &pointer.origin().object);
        let object = self.machine.object(id);
        let readable = d.or(object.stack, self.machine.is_alive(id));
        let permitted = if writable { d.and(readable, object.writable) } else { readable };
        Ok(d.and(object.holds(d, &self.address(pointer)?, &self.size(size)), permitted))
    }

    fn check_promises(&mut self, pointer: &Lane<D>, object: &Object<D>, writes: bool) {
        let d = self.d;
        if self.frame.promises.is_empty() {
            return;
        }
        if writes {
            let forbidden = self.is_based_on(pointer, |attributes| !param_access(attributes).writes());
            self.ub_if(forbidden, Ub::BrokenPromise("readonly"));
        } else {
            let forbidden = self.is_based_on(pointer, |attributes| attributes.has(&Attribute::ReadNone));
            self.ub_if(forbidden, Ub::BrokenPromise("readnone"));
            // Such a read gives poison unless a write came first.
            let write_first = |a: &Attribute| matches!(a, Attribute::WriteOnly | Attribute::Initializes(_));
            let early = self.is_based_on(pointer, |attributes| attributes.iter().any(write_first));
            self.doubt_if(early, Doubt::Promise("writeonly"));
        }
        for index in 0..self.frame.promises.len() {
            let Promise::Memory { effects, tags, birth } = self.frame.promises[index] else { continue };
            let argument =
                d.not(d.is_zero(&d.bit_and(&pointer.origin().tags, &d.int(Shape::TAGS_WIDTH, tags))));
            let by_location = |test: &dyn Fn(bezoar_ir::Access) -> bool| {
                let [then, otherwise] =
                    [Location::ArgMem, Location::Other].map(|at| d.truth(test(effects.get(at))));
                d.and(object.is_older(d, birth), d.ite_bool(argument, then, otherwise))
            };
            if writes {
                self.ub_if(by_location(&|access| !access.writes()), Ub::BrokenPromise("memory"));
            } else {
                let none = by_location(&|access| !access.reads() && !access.writes());
                self.ub_if(d.and(none, object.writable), Ub::BrokenPromise("memory"));
                self.doubt_if(
                    by_location(&|access| !access.reads() && access.writes()),
                    Doubt::Promise("memory"),
                );
            }
        }
    }

    /// Notes that storing `pointer` outside the stack may capture it against a promise.
    pub(crate) fn check_capture(&mut self, pointer: &Lane<D>, place: &Place<D>) {
        let promised = self.is_based_on(pointer, |attributes| !may_keep(attributes));
        if self.may_hold(promised) {
            let private = self.machine.object(&place.provenance.object).stack;
            self.doubt_if(self.d.and(promised, self.d.not(private)), Doubt::Promise("captures"));
        }
    }

    /// Notes a comparison of pointers whose result depends on where their objects lie.
    pub(crate) fn observe_comparison(&mut self, a: &Lane<D>, b: &Lane<D>) {
        let d = self.d;
        let same = d.eq(&a.origin().object, &b.origin().object);
        if self.may_hold(d.all([d.not(same), d.not(d.is_zero(&a.bits)), d.not(d.is_zero(&b.bits))])) {
            self.machine.observe_address(a);
            self.machine.observe_address(b);
        }
    }
}

impl<D: Domain> Object<D> {
    pub fn ite(d: &D, condition: D::Bool, then: &Self, otherwise: &Self) -> Self {
        Self {
            base: d.ite(condition, &then.base, &otherwise.base),
            size: d.ite(condition, &then.size, &otherwise.size),
            writable: d.ite_bool(condition, then.writable, otherwise.writable),
            stack: d.ite_bool(condition, then.stack, otherwise.stack),
            heap: d.ite_bool(condition, then.heap, otherwise.heap),
            birth: d.ite(condition, &then.birth, &otherwise.birth),
        }
    }

    /// Whether the `size` bytes at `address` all lie in the object.
    pub fn holds(&self, d: &D, address: &D::Bits, size: &D::Bits) -> D::Bool {
        d.and(d.ule(size, &self.size), d.ule(&d.sub(address, &self.base), &d.sub(&self.size, size)))
    }

    /// Whether `address` lies in the object or just past it.
    pub(crate) fn bounds(&self, d: &D, address: &D::Bits) -> D::Bool {
        d.ule(&d.sub(address, &self.base), &self.size)
    }

    /// Whether it is among the first `allocations` objects, or older still.
    pub(crate) fn is_older(&self, d: &D, allocations: u32) -> D::Bool {
        d.ule(&self.birth, &d.int(Shape::OBJECT_WIDTH, allocations.into()))
    }
}

pub(crate) fn is_misaligned<D: Domain>(d: &D, address: &D::Bits, align: u64) -> D::Bool {
    match align.trailing_zeros().min(d.width(address)) {
        0 => d.truth(false),
        low => d.not(d.is_zero(&d.extract(address, 0, low))),
    }
}
