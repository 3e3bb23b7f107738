//! Finding the first place in memory at which a string function stops.
//!
//! Characters are read one by one while they are plain, and for a few more. Where the scan may go on
//! after those, the place comes from a function of the memory that both sides share. All that is known
//! of it is that the scan would stop there.

use bezoar_ir::{Access, Location, MemoryEffects, Type};
use bezoar_num::Domain;
use smallvec::SmallVec;

use super::Request;
use crate::exec::Result;
use crate::memory::Reach;
use crate::{Argument, Callee, Doubt, Effects, Exec, Lane, Place, Ub, Use};

/// How many characters that are not plain are read from a string of unknown extent.
const FEW: u64 = 4;
/// All of a writable or read-only object of so many characters is read.
const SMALL_VARIABLE: u64 = 32;
const SMALL_CONSTANT: u64 = 256;
/// No more characters than this are read one by one.
pub(super) const LONGEST: u64 = 1 << 13;

const LONG_STRING: Doubt = Doubt::Implementation("a string beyond its first characters");

/// What a scan stops at, besides a character that is not well defined.
pub(super) enum Stop<D: Domain> {
    /// A zero of so many bytes.
    Zero(u64),
    Among(Vec<D::Bits>),
    Outside(Vec<D::Bits>),
    /// A difference between two blocks.
    Difference,
    /// A difference between two strings, or their end.
    DifferenceOrEnd,
}

impl<D: Domain> Stop<D> {
    fn holds(&self, d: &D, at: &[D::Bits]) -> D::Bool {
        let among = |set: &[D::Bits]| d.any(set.iter().map(|member| d.eq(&at[0], member)));
        match self {
            Self::Zero(_) => d.is_zero(&at[0]),
            Self::Among(set) => among(set),
            Self::Outside(set) => d.not(among(set)),
            Self::Difference => d.ne(&at[0], &at[1]),
            Self::DifferenceOrEnd => d.or(d.ne(&at[0], &at[1]), d.is_zero(&at[0])),
        }
    }

    fn unit(&self) -> u64 {
        if let Self::Zero(unit) = *self { unit } else { 1 }
    }

    /// The name and further arguments of the function that finds it.
    fn finder(&self) -> (&'static str, &[D::Bits]) {
        match self {
            Self::Zero(1) => ("strlen", &[]),
            Self::Zero(_) => ("wcslen", &[]),
            Self::Among(set) => ("strcspn", set),
            Self::Outside(set) => ("strspn", set),
            Self::Difference => ("memcmp", &[]),
            Self::DifferenceOrEnd => ("strcmp", &[]),
        }
    }
}

/// The characters at one index.
pub(super) struct Probe<D: Domain> {
    pub index: D::Bits,
    /// One member of each.
    pub characters: SmallVec<[D::Bits; 2]>,
    pub poison: D::Bool,
    pub undef: D::Bool,
}

impl<D: Domain> Probe<D> {
    fn ite(d: &D, condition: D::Bool, then: &Self, otherwise: &Self) -> Self {
        let pairs = then.characters.iter().zip(&otherwise.characters);
        Self {
            index: d.ite(condition, &then.index, &otherwise.index),
            characters: pairs.map(|(a, b)| d.ite(condition, a, b)).collect(),
            poison: d.ite_bool(condition, then.poison, otherwise.poison),
            undef: d.ite_bool(condition, then.undef, otherwise.undef),
        }
    }
}

/// Where a scan stopped.
pub(super) struct Found<D: Domain> {
    /// Whether that was before its limit.
    pub early: D::Bool,
    /// The limit, or else the index.
    pub length: D::Bits,
    /// Meaningless unless it was `early`.
    pub at: Probe<D>,
}

impl<D: Domain> Exec<'_, D> {
    /// The place of a pointer that must be well defined.
    pub(super) fn start_of(&mut self, pointer: &Lane<D>) -> Result<Place<D>> {
        let pointer = self.well_defined(pointer, Use::Address);
        self.plain_place(&pointer)
    }

    pub(super) fn probe(&mut self, places: &[Place<D>], index: D::Bits, unit: u64) -> Result<Probe<D>> {
        let d = self.d;
        let offset = d.mul(&index, &self.size(unit));
        let mut probe =
            Probe { index, characters: SmallVec::new(), poison: d.truth(false), undef: d.truth(false) };
        for place in places {
            let place = Place::plain(d.add(&place.address, &offset), place.provenance.clone());
            let lane = self.machine.read(&place, unit, false)?;
            let (character, varies) = self.machine.pin(&lane.bits);
            let (poison, may_be_poison) = self.machine.pin(&d.to_bit(lane.poison));
            probe.characters.push(character);
            probe.poison = d.any([probe.poison, d.bit(&poison, 0), may_be_poison]);
            probe.undef = d.or(probe.undef, varies);
        }
        Ok(probe)
    }

    /// An upper bound on the characters that lie at `place` and below `limit`, and whether they are few
    /// enough to read them all.
    pub(super) fn extent(&mut self, place: &Place<D>, limit: Option<&D::Bits>, unit: u64) -> (u64, bool) {
        let d = self.d;
        let object = self.machine.object(&place.provenance.object);
        let offset = d.known(&d.sub(&place.address, &object.base)).and_then(|offset| offset.to_u64());
        let left = d.upper_bound(&object.size).saturating_sub(offset.unwrap_or(0)) / unit;
        let most = limit.map_or(left, |limit| left.min(d.upper_bound(limit)));
        (most, most <= if self.may_hold(object.writable) { SMALL_VARIABLE } else { SMALL_CONSTANT })
    }

    /// Scans in step from each of `pointers`. It checks neither their extent nor the last characters.
    pub(super) fn scan_unchecked(
        &mut self,
        pointers: &[&Lane<D>],
        limit: Option<&D::Bits>,
        stop: &Stop<D>,
    ) -> Result<Found<D>> {
        let (d, unit) = (self.d, stop.unit());
        let below = |index: &D::Bits| limit.map_or(d.truth(true), |limit| d.ult(index, limit));
        let places = self.when(below(&self.size(0)), |s| {
            pointers.iter().map(|pointer| s.start_of(pointer)).collect::<Result<Vec<_>>>()
        })?;
        let extents: SmallVec<[_; 2]> = places.iter().map(|place| self.extent(place, limit, unit)).collect();
        let most = extents.iter().map(|&(most, _)| most).min().unwrap_or(0);
        let mut patience = if extents.iter().any(|&(_, small)| small) { u64::MAX } else { FEW };
        let stops = |at: &Probe<D>| d.any([stop.holds(d, &at.characters), at.poison, at.undef]);
        let (mut passed, mut goes_on, mut next) = (Vec::new(), self.guard, 0);
        let last = loop {
            if next == most || !self.may_hold(goes_on) {
                let characters = places.iter().map(|_| d.int(8 * unit as u32, 0)).collect();
                let never = d.truth(false);
                break Probe { index: self.size(next), characters, poison: never, undef: never };
            }
            if patience == 0 || next == LONGEST {
                let open = d.and(goes_on, below(&self.size(next)));
                let index = self.when(open, |s| s.far_index(&places, stop))?;
                let at = self.probe(&places, index, unit)?;
                // No real run has this UB. It rules out the functions that could not be the finder.
                let possible = d.and(d.ule(&self.size(next), &at.index), stops(&at));
                self.ub_if(d.all([open, below(&at.index), d.not(possible)]), Ub::InCallee);
                let index = d.ite(d.ult(&at.index, &self.size(next)), &self.size(next), &at.index);
                break Probe { index, ..at };
            }
            let at = self.probe(&places, self.size(next), unit)?;
            let here = stops(&at);
            match d.known_truth(here) {
                Some(true) => break at,
                Some(false) => {}
                None => {
                    (patience, goes_on) = (patience - 1, d.and(goes_on, d.not(here)));
                    passed.push((here, at));
                }
            }
            next += 1;
        };
        let at = passed.iter().rfold(last, |later, (here, at)| Probe::ite(d, *here, at, &later));
        let early = below(&at.index);
        let length = limit.map_or(at.index.clone(), |limit| d.ite(early, &at.index, limit));
        Ok(Found { early, length, at })
    }

    /// The first index at which the scan stops or leaves an object, as an unknown function of memory.
    fn far_index(&mut self, places: &[Place<D>], stop: &Stop<D>) -> Result<D::Bits> {
        let d = self.d;
        self.doubt_if(d.truth(true), LONG_STRING);
        let (name, set) = stop.finder();
        let pointers = places.iter().map(|place| {
            let pointer = Lane::pointer(d, place.address.clone(), place.provenance.clone());
            Argument { access: Access::Read, ..Argument::plain(&Type::PTR, [pointer].into()) }
        });
        let set =
            set.iter().map(|byte| Argument::plain(&Type::Int(8), [Lane::defined(d, byte.clone())].into()));
        let memory = MemoryEffects::all(Access::None).with(Location::ArgMem, Access::Read);
        let effects = Effects { memory, ordered: false, ..Effects::EVENT };
        let size = Type::Int(self.program.address_width());
        let index = self.event(Callee::Builtin(name), pointers.chain(set).collect(), &size, effects)?;
        Ok(self.machine.pin(&index[0].bits).0)
    }

    /// Scans as a string function does: all that it comes to must be readable and well defined.
    pub(super) fn scan(
        &mut self,
        request: &Request<D>,
        pointers: &[&Lane<D>],
        limit: Option<&D::Bits>,
        stop: &Stop<D>,
    ) -> Result<Found<D>> {
        let d = self.d;
        let found = self.scan_unchecked(pointers, limit, stop)?;
        let read = d.ite(found.early, &self.successor(&found.length), &found.length);
        let (read, too_large) = self.product(&read, &self.size(stop.unit()));
        self.ub_if(d.or(too_large, d.is_negative(&found.length)), Ub::OutOfBounds);
        pointers.iter().try_for_each(|pointer| self.check_read(request, pointer, &read))?;
        self.when(found.early, |s| s.check_defined(&found.at));
        Ok(found)
    }

    pub(super) fn check_defined(&mut self, at: &Probe<D>) {
        self.ub_if(at.poison, Ub::Poison(Use::Condition));
        self.ub_if(at.undef, Ub::Undef(Use::Condition));
    }

    /// Checks that `size` bytes may be read at `pointer`.
    pub(super) fn check_read(
        &mut self,
        request: &Request<D>,
        pointer: &Lane<D>,
        size: &D::Bits,
    ) -> Result<()> {
        let metadata = &request.site.instruction.metadata;
        let reach = Reach { pointer, size: size.clone(), align: 1, writes: false, metadata };
        self.when(self.d.not(self.d.is_zero(size)), |s| {
            let id = s.reach(reach)?.provenance.object;
            let alive = s.machine.is_alive(&id);
            s.ub_if(s.d.not(alive), Ub::Dead);
            Ok(())
        })
    }

    /// `strlen`, or `strnlen`.
    pub(super) fn length(
        &mut self,
        request: &Request<D>,
        string: &Lane<D>,
        limit: Option<&D::Bits>,
    ) -> Result<D::Bits> {
        Ok(self.scan(request, &[string], limit, &Stop::Zero(1))?.length)
    }

    /// The characters of a string, if they are all plain.
    pub(super) fn text(&mut self, request: &Request<D>, string: &Lane<D>) -> Result<Option<Vec<u8>>> {
        let d = self.d;
        let place = [self.start_of(string)?];
        let (most, _) = self.extent(&place[0], None, 1);
        let mut text = Vec::new();
        for index in 0..most {
            let at = self.probe(&place, self.size(index), 1)?;
            let plain = index < LONGEST && !self.may_hold(d.or(at.poison, at.undef));
            match d.known(&at.characters[0]).and_then(|byte| byte.to_u64()).filter(|_| plain) {
                Some(0) => break,
                Some(byte) => text.push(byte as u8),
                None => return self.check_read(request, string, &self.size(index + 1)).map(|()| None),
            }
        }
        self.check_read(request, string, &self.size(text.len() as u64 + 1))?;
        Ok(Some(text))
    }
}
