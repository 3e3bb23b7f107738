//! `poison=dependence`: poison as unknown values.
//!
//! Between instructions no lane is marked as poison. Where a rule makes poison, an unknown takes its
//! place, and the machine finds what changes with the unknowns.

use bezoar_num::Domain;

use crate::exec::Result;
use crate::{Contents, Doubt, Exec, Lane, Place, Provenance, Signature, Value, Write};

/// The most bytes of a copy that are compared.
const MAX_COPY: u64 = 256;

impl<D: Domain> Exec<'_, D> {
    pub(crate) fn has_unknowns(&self) -> bool {
        self.program.rules.has_unknowns()
    }

    /// The value with an unknown in place of any poison.
    #[inline]
    pub(crate) fn with_unknowns(&mut self, mut value: Value<D>) -> Value<D> {
        if self.has_unknowns() {
            value.iter_mut().for_each(|lane| *lane = self.unknown_if_poison(lane));
        }
        value
    }

    /// The top bit of an unknown says whether to depart from the bits at hand. That adds no values, and
    /// makes an unknown of zero give what the instruction would without its flags.
    fn unknown_if_poison(&mut self, lane: &Lane<D>) -> Lane<D> {
        let (d, shape) = (self.d, lane.shape(self.d));
        if !self.may_hold(lane.poison) {
            return lane.clone();
        }
        let unknown = self.machine.unknown(shape.width + 1, &lane.bits);
        let other = Lane::shaped(d, shape, d.extract(&unknown, 0, shape.width));
        let kept = Lane { poison: d.truth(false), ..lane.clone() };
        Lane::ite(d, d.and(lane.poison, d.is_negative(&unknown)), &other, &kept)
    }

    /// Whether a lane is poison, in a place where all of it counts.
    pub(crate) fn is_poison(&mut self, lane: &Lane<D>) -> D::Bool {
        if self.has_unknowns() { self.d.or(lane.poison, self.machine.changes(lane)) } else { lane.poison }
    }

    /// A value that no longer depends on unknowns, and is marked as poison where it did.
    pub(crate) fn without_unknowns(&mut self, mut value: Value<D>) -> Result<Value<D>> {
        if self.has_unknowns() {
            for lane in &mut value {
                let (fixed, changes) = self.machine.fix(lane)?;
                *lane = fixed.or_poison(self.d, changes);
            }
        }
        Ok(value)
    }

    /// Shows `lanes` to others, so that they must not change with the unknowns.
    pub(crate) fn show<'l>(&mut self, call: Option<&Signature>, lanes: impl Iterator<Item = &'l Lane<D>>)
    where
        D: 'l,
    {
        if self.has_unknowns() {
            let lanes = self.with_unknowns(lanes.cloned().collect());
            self.machine.show(self.guard, call, &lanes);
        }
    }

    /// What others see of a write.
    pub(crate) fn written_lanes(&mut self, place: &Place<D>, write: &Write<D>) -> Result<Value<D>> {
        let d = self.d;
        let pointer = |place: &Place<D>| {
            Lane::pointer(d, place.address.clone(), Provenance::of(d, place.provenance.object.clone()))
        };
        let mut lanes = Value::from([pointer(place)]);
        match write {
            _ if !self.has_unknowns() => {}
            Write::Lane(lane) => lanes.push(lane.clone()),
            Write::Fill { size, contents } => {
                lanes.push(Lane::defined(d, size.clone()));
                lanes.extend(if let Contents::Byte(byte) = contents { Some(byte.clone()) } else { None });
            }
            Write::Copy { size, from } => match d.known(size).and_then(|size| size.to_u64()) {
                Some(size @ 1..=MAX_COPY) => lanes.push(self.machine.read(from, size, false)?),
                _ => self.doubt_if(d.truth(true), Doubt::Rule("whether a long copy moves poison")),
            },
        }
        Ok(lanes)
    }
}
