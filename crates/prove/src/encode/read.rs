//! Reading memory: going back through the log to whatever wrote the bytes.

use bezoar_ir::{Access, GlobalId};
use bezoar_num::{Bits, Domain};
use bezoar_sem::{
    Contents, Frame, Lane, Machine, Mark, Place, Provenance, Shape, Symbol, Unsupported, Value, Write,
};
use bezoar_smt::{Term, Terms};
use smallvec::smallvec;

use super::log::{Entry, Spot, Store, Version};
use super::state::Register;
use super::{CallSite, Encoder};
use crate::inputs::{Read, Unknown};

type Result<T> = std::result::Result<T, Unsupported>;

/// A constant of more bytes than this is an input, where the offset into it is not plain.
const MAX_TABLE: u64 = 4096;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Query {
    pub spot: Spot,
    pub size: u64,
    /// Whether the provenance of the first byte is wanted.
    pub pointer: bool,
    /// Under this condition no callee may write the bytes.
    pub shielded: Term,
}

impl Query {
    fn part(&self, d: &Terms, offset: u64, size: u64) -> Self {
        let address = d.add(&self.spot.address, &d.int(d.width(&self.spot.address), offset));
        let spot = Spot { address, align: power_dividing(self.spot.align | offset), ..self.spot.clone() };
        Self { spot, size, pointer: self.pointer && offset == 0, shielded: self.shielded }
    }

    fn shape(&self) -> Shape {
        Shape { width: 8 * self.size as u32, pointer: self.pointer }
    }
}

fn power_dividing(value: u64) -> u64 {
    1 << value.trailing_zeros().min(32)
}

/// How a store bears on a read.
enum Overlap {
    None,
    /// It holds all of the bytes under this condition, and otherwise none.
    All(Term),
    /// The read must first be cut at these offsets.
    Cut(Vec<u64>),
}

impl Encoder<'_, '_> {
    pub(super) fn load(&mut self, place: &Place<Terms>, size: u64, pointer: bool) -> Result<Lane<Terms>> {
        let d = self.d;
        let query = Query { spot: Spot::of(d, place), size, pointer, shielded: d.truth(false) };
        let mut lane = self.read_at(self.state.memory, &query)?;
        if let Some(stored) = lane.provenance.clone() {
            let is_number = d.eq(&stored.object, &self.number_origin().object);
            if d.known_truth(is_number) != Some(false) {
                let resolved = self.provenance_at(self.program.stored_address(d, &lane.bits));
                lane.provenance = Some(Provenance::ite(d, is_number, &resolved, &stored));
            }
        }
        Ok(lane)
    }

    fn number_origin(&self) -> Provenance<Terms> {
        Provenance::of(self.d, self.inputs().object_id(Shape::ANY_OBJECT))
    }

    pub(super) fn read_at(&mut self, mut version: Version, query: &Query) -> Result<Lane<Terms>> {
        let d = self.d;
        let read_only = self
            .inputs()
            .named_object(query.spot.object)
            .is_some_and(|named| d.known_truth(named.object.writable) == Some(false));
        if read_only
            || query.spot.marks.contains(&Mark::Invariant)
                && d.known_truth(self.is_shared(query.spot.object)) == Some(true)
        {
            version = Version::INITIAL;
        }
        // Pass over what plainly does not matter, so that it leaves no trace.
        let (entry, overlap) = loop {
            let (before, overlap) = match self.log.last(version) {
                Some(Entry::Store(store)) => (store.before, self.overlap(store, query)),
                Some(&Entry::Call { before, site }) => (before, self.overlap_with_call(site, query)),
                other => break (other.cloned(), Overlap::None),
            };
            match overlap {
                Overlap::None => version = before,
                _ => break (self.log.last(version).cloned(), overlap),
            }
        };
        let key = (version, query.clone());
        if let Some(known) = self.log.known.get(&key) {
            return Ok(known.clone());
        }
        if !self.is_within_limits(self.log.known.len().is_multiple_of(32)) {
            // The encoding is dropped, so any value will do.
            return Ok(Lane::poison(d, query.shape()));
        }
        let lane = match (entry, overlap) {
            (None, _) => self.read_initial(query)?,
            (_, Overlap::Cut(cuts)) => {
                self.read_in_parts(query, &cuts, |this, part| this.read_at(version, part))?
            }
            (Some(Entry::Choice { condition, then, otherwise }), _) => {
                Lane::ite(d, condition, &self.read_at(then, query)?, &self.read_at(otherwise, query)?)
            }
            (Some(Entry::Store(store)), Overlap::All(hit)) => {
                let new = self.stored_bytes(&store, query)?;
                self.over(hit, new, store.before, query)?
            }
            (Some(Entry::Call { before, site }), Overlap::All(hit)) => {
                let new = self.read_input(Some(site), query)?;
                self.over(hit, new, before, query)?
            }
            (_, Overlap::None) => unreachable!("such entries were passed over"),
        };
        self.log.known.insert(key, lane.clone());
        Ok(lane)
    }

    /// `new` under `hit`, and otherwise what was there `before`.
    fn over(&mut self, hit: Term, new: Lane<Terms>, before: Version, query: &Query) -> Result<Lane<Terms>> {
        if self.d.known_truth(hit) == Some(true) {
            return Ok(new);
        }
        Ok(Lane::ite(self.d, hit, &new, &self.read_at(before, query)?))
    }

    fn read_in_parts(
        &mut self,
        query: &Query,
        cuts: &[u64],
        mut read: impl FnMut(&mut Self, &Query) -> Result<Lane<Terms>>,
    ) -> Result<Lane<Terms>> {
        let d = self.d;
        let mut parts: Vec<Value<Terms>> = Vec::new();
        for (&start, &end) in [0].iter().chain(cuts).zip(cuts.iter().chain([&query.size])) {
            parts.push(smallvec![read(self, &query.part(d, start, end - start))?]);
        }
        self.separate(&mut parts);
        let join = |low: Lane<Terms>, high: Lane<Terms>| low.below(d, self.program.rules, &high);
        Ok(parts.into_iter().flatten().reduce(join).expect("there is a part"))
    }

    /// Whether an entry of the log plainly writes none of the bytes of `query`.
    pub(super) fn leaves_alone(&self, entry: &Entry, query: &Query) -> bool {
        match entry {
            Entry::Store(store) => matches!(self.overlap(store, query), Overlap::None),
            Entry::Call { site, .. } => matches!(self.overlap_with_call(*site, query), Overlap::None),
            Entry::Choice { .. } => true,
        }
    }

    fn overlap(&self, store: &Store, query: &Query) -> Overlap {
        let (d, spot) = (self.d, &query.spot);
        let differ = d
            .constant_difference(spot.object, store.spot.object)
            .is_some_and(|difference| !difference.is_zero());
        let conflict =
            |mark: &Mark| store.spot.marks.iter().any(|&other| mark.conflicts(other, self.program.module));
        if differ || spot.marks.iter().any(conflict) {
            return Overlap::None;
        }
        let size = d.known(&store.size).and_then(|size| size.to_i64());
        let within = match (
            d.constant_difference(spot.address, store.spot.address).and_then(|delta| delta.to_i64()),
            size,
        ) {
            (Some(delta), Some(size)) => {
                let [start, end] =
                    [0, size].map(|edge| edge.saturating_sub(delta).clamp(0, query.size as i64) as u64);
                if start == end {
                    return Overlap::None;
                }
                let cuts: Vec<_> =
                    [start, end].into_iter().filter(|&cut| 0 < cut && cut < query.size).collect();
                if cuts.is_empty() { Ok(d.truth(true)) } else { Err(cuts) }
            }
            _ if self.covers_object(store) => Ok(d.truth(true)),
            _ => {
                // Pieces of this size lie wholly in the store or wholly outside it.
                let grain =
                    power_dividing(spot.align | store.spot.align | query.size | size.unwrap_or(1) as u64);
                match size {
                    _ if grain < query.size => Err((grain..query.size).step_by(grain as usize).collect()),
                    Some(size) if size as u64 == query.size => Ok(d.eq(&spot.address, &store.spot.address)),
                    _ => Ok(d.ult(&d.sub(&spot.address, &store.spot.address), &store.size)),
                }
            }
        };
        let hit = d.all([
            store.when,
            d.eq(&spot.object, &store.spot.object),
            *within.as_ref().unwrap_or(&d.truth(true)),
        ]);
        match within {
            _ if d.known_truth(hit) == Some(false) => Overlap::None,
            Ok(_) => Overlap::All(hit),
            Err(cuts) => Overlap::Cut(cuts),
        }
    }

    /// Whether a store fills a whole local, outside which no read matters.
    fn covers_object(&self, store: &Store) -> bool {
        let whole = |&(index, _): &(usize, Term)| {
            let object = &self.locals.all[index].object;
            (object.base, object.size) == (store.spot.address, store.size)
        };
        matches!(store.write, Write::Fill { .. })
            && matches!(&self.candidates(store.spot.object)[..], [only] if whole(only))
    }

    fn overlap_with_call(&self, index: usize, query: &Query) -> Overlap {
        let (d, site, spot) = (self.d, &self.calls[index], &query.spot);
        let public = self.is_public(&site.state, spot.object);
        let withheld = spot.marks.iter().map(|mark| match *mark {
            Mark::Exclusive(tag) if tag < site.tags_issued => d.not(d.bit(&site.tags, tag)),
            _ => d.truth(*mark == Mark::Invariant),
        });
        let reached = site.pinned.reaches(d, &spot.object, public, Access::writes);
        let hit = d.all([reached, d.not(query.shielded), d.not(d.any(withheld))]);
        if d.known_truth(hit) == Some(false) {
            return Overlap::None;
        }
        match self.written(site, query) {
            None => Overlap::All(hit),
            Some(_) if query.size > 1 => Overlap::Cut((1..query.size).collect()),
            Some(written) => Overlap::All(d.and(hit, written)),
        }
    }

    /// Whether the callee writes the first byte, if that matters. What it can read is checked at the
    /// call, so it may as well write all of that.
    fn written(&self, site: &CallSite, query: &Query) -> Option<Term> {
        let (d, Spot { object, address, .. }) = (self.d, &query.spot);
        let reaches = |kind| site.pinned.reaches(d, object, self.is_public(&site.state, *object), kind);
        (d.known_truth(d.implies(reaches(Access::writes), reaches(Access::reads))) != Some(true)).then(|| {
            self.inputs().apply(
                Unknown::Written(site.instance.class),
                1,
                &[site.instance.key, *object, *address],
            )
        })
    }

    /// The bytes of `query`, given that they all lie in `store`.
    fn stored_bytes(&mut self, store: &Store, query: &Query) -> Result<Lane<Terms>> {
        let d = self.d;
        let delta = d.sub(&query.spot.address, &store.spot.address);
        match &store.write {
            Write::Lane(lane) => Ok(self.slice(lane, delta, query)),
            Write::Fill { contents: Contents::Uninitialized, .. } => {
                self.uninitialized(Some(store.before), query)
            }
            Write::Fill { contents: Contents::Byte(byte), .. } => {
                let lane =
                    byte.rearranged(d, |bits| (1..query.size).fold(*bits, |low, _| d.concat(bits, &low)));
                Ok(Lane { provenance: query.pointer.then(|| self.number_origin()), ..lane })
            }
            Write::Copy { from, .. } => {
                let offset = d
                    .known(&delta)
                    .and_then(|delta| delta.to_u64())
                    .unwrap_or(query.spot.align | store.spot.align);
                let spot = Spot {
                    address: d.add(&from.address, &delta),
                    align: power_dividing(from.align | offset),
                    ..Spot::of(d, from)
                };
                self.read_at(store.before, &Query { spot, shielded: d.truth(false), ..*query })
            }
        }
    }

    /// The bytes of `query`, which start `delta` bytes into `lane`.
    fn slice(&self, lane: &Lane<Terms>, delta: Term, query: &Query) -> Lane<Terms> {
        let (d, width) = (self.d, self.d.width(&lane.bits));
        let size = u64::from(width / 8);
        let offset_width = (size.next_power_of_two().ilog2()).max(1);
        let delta = if size == query.size { d.int(offset_width, 0) } else { d.resize(&delta, offset_width) };
        let shift = d.resize(&d.concat(&delta, &d.int(3, 0)), width);
        let provenance = query.pointer.then(|| match &lane.provenance {
            Some(own) => Provenance::ite(d, d.is_zero(&delta), own, &self.number_origin()),
            None => self.number_origin(),
        });
        Lane {
            provenance,
            ..lane.rearranged(d, |bits| d.extract(&d.lshr(bits, &shift), 0, query.shape().width))
        }
    }

    /// Bytes that were never written, or that a write `cleared` after that state of memory.
    fn uninitialized(&mut self, cleared: Option<Version>, query: &Query) -> Result<Lane<Terms>> {
        if !self.program.rules.settles_memory() {
            return Ok(self.exec(&mut Frame::new(self.outside, None)).undef(query.shape(), 0));
        }
        self.read_in_parts(query, &Vec::from_iter(1..query.size), |this, byte| {
            Ok(this.settled_byte(cleared, [byte.spot.object, byte.spot.address], byte.pointer))
        })
    }

    fn read_initial(&mut self, query: &Query) -> Result<Lane<Terms>> {
        let (d, object) = (self.d, query.spot.object);
        let with_object = |object| Query { spot: Spot { object, ..query.spot.clone() }, ..*query };
        if let Some([condition, then, otherwise]) = d.as_ite(object) {
            let [then, otherwise] =
                [then, otherwise].map(|object| self.read_at(Version::INITIAL, &with_object(object)));
            return Ok(Lane::ite(d, condition, &then?, &otherwise?));
        }
        let symbol = self.inputs().named_object(object).and_then(|named| named.symbol[self.side]);
        if let Some(Symbol::Global(global)) = symbol
            && let Some(lane) = self.read_constant(global, query)?
        {
            return Ok(lane);
        }
        let own = self.candidates(object).into_iter().filter(|&(index, _)| !self.locals.all[index].foreign);
        let own = d.any(own.map(|(_, is)| is));
        match d.known_truth(own) {
            Some(true) => self.uninitialized(None, query),
            Some(false) => self.read_input(None, query),
            None => Ok(Lane::ite(d, own, &self.uninitialized(None, query)?, &self.read_input(None, query)?)),
        }
    }

    /// The bytes as the caller left them, or the call with index `after`.
    fn read_input(&mut self, after: Option<usize>, query: &Query) -> Result<Lane<Terms>> {
        if query.size > 1 && self.plan.bytewise {
            return self.read_in_parts(query, &(1..query.size).collect::<Vec<_>>(), |this, part| {
                this.read_input(after, part)
            });
        }
        self.coarse |= query.size > 1;
        let (d, Spot { object, address, .. }) = (self.d, query.spot.clone());
        let site = after.map(|index| &self.calls[index]);
        let after = site.map(|site| site.instance);
        let args: Vec<_> = after.iter().map(|instance| instance.key).chain([object, address]).collect();
        let class = after.map(|instance| instance.class);
        // The object is that of the first byte, whatever the size.
        let unknown = |part| {
            Unknown::Bytes(class, if part == crate::inputs::Part::Object { 1 } else { query.size }, part)
        };
        let mut value = self.inputs().scalar(unknown, query.shape(), &args);
        value.object = value
            .object
            .map(|code| self.admit(code, site.iter().flat_map(|site| site.state.public_locals())));
        let written = site.and_then(|site| self.written(site, query));
        self.inputs().note_read(Read { after, object, address, value, written });
        let mut lane = self.inputs().lane(value);
        if let (Some(provenance), Some(site)) = (&mut lane.provenance, site) {
            let tags = self.inputs().apply(Unknown::Tags(class, usize::MAX), Shape::TAGS_WIDTH, &args);
            provenance.tags = d.bit_and(&tags, &site.state.get(d, Register::PublicTags));
        }
        Ok(lane)
    }

    /// The bytes of a constant global, unless it is none or too large to search.
    fn read_constant(&mut self, global: GlobalId, query: &Query) -> Result<Option<Lane<Terms>>> {
        let d = self.d;
        let Some((_, ty)) = self.program.constant_initializer(global) else { return Ok(None) };
        let size = self.program.alloc_size(ty);
        let offset = d.sub(&query.spot.address, &self.describe(query.spot.object).base);
        let (low, high) = d.unsigned_bounds(offset);
        let [low, high] =
            [low, high].map(|bound| bound.to_u64().unwrap_or(u64::MAX).min(size.saturating_sub(query.size)));
        let step = self.program.module[global].align.map_or(1, |align| align.min(query.spot.align));
        if high - low > MAX_TABLE {
            return Ok(None);
        }
        let mut offsets = (low.next_multiple_of(step).min(high)..=high).step_by(step as usize);
        let mut lane = self.constant_bytes(global, offsets.next().unwrap_or(low), query)?;
        for at in offsets {
            let here = d.eq(&offset, &d.constant(&Bits::new(d.width(&offset), at.into())));
            lane = Lane::ite(d, here, &self.constant_bytes(global, at, query)?, &lane);
        }
        Ok(Some(lane))
    }

    fn constant_bytes(&mut self, global: GlobalId, start: u64, query: &Query) -> Result<Lane<Terms>> {
        let d = self.d;
        let (constant, ty) = self.program.constant_initializer(global).expect("it is a constant");
        let parts = self.exec(&mut Frame::new(self.outside, None)).initial_bytes(
            constant,
            ty,
            start..start + query.size,
        )?;
        let end_of = |(offset, lane): &(u64, Lane<Terms>)| offset + u64::from(d.width(&lane.bits) / 8);
        let mut cuts: Vec<_> = parts
            .iter()
            .flat_map(|part| [part.0, end_of(part)])
            .filter(|&cut| start < cut && cut < start + query.size)
            .map(|cut| cut - start)
            .collect();
        cuts.dedup();
        let mut at = start;
        self.read_in_parts(query, &cuts, |this, piece| {
            let from = std::mem::replace(&mut at, 0);
            at = from + piece.size;
            Ok(match parts.iter().find(|part| part.0 <= from && from < end_of(part)) {
                Some((offset, lane)) => this.slice(lane, d.int(u64::BITS, from - offset), piece),
                None => Lane::zero(d, piece.shape()),
            })
        })
    }
}
