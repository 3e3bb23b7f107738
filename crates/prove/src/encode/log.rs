//! Memory as the history of what was written to it.

use std::rc::Rc;

use bezoar_num::Domain;
use bezoar_sem::{Lane, Mark, Place, Write};
use bezoar_smt::{Term, Terms};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Encoder;
use super::read::Query;

/// A state of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Version(u32);

impl Version {
    pub(crate) const INITIAL: Self = Self(0);
}

/// Where an access is, with the marks that it surely has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Spot {
    pub object: Term,
    pub address: Term,
    pub align: u64,
    pub marks: SmallVec<[Mark; 2]>,
}

impl Spot {
    pub(super) fn of(d: &Terms, place: &Place<Terms>) -> Self {
        let sure = place.marks.iter().filter(|&&(_, holds)| d.known_truth(holds) == Some(true));
        let marks = sure.map(|&(mark, _)| mark).collect();
        Self { object: place.provenance.object, address: place.address, align: place.align, marks }
    }

    pub(super) fn plain(object: Term, address: Term) -> Self {
        Self { object, address, align: 1, marks: SmallVec::new() }
    }
}

pub(super) struct Store {
    pub before: Version,
    pub when: Term,
    pub spot: Spot,
    pub size: Term,
    pub write: Write<Terms>,
}

#[derive(Clone)]
pub(super) enum Entry {
    Store(Rc<Store>),
    /// The call with this index, which may write.
    Call {
        before: Version,
        site: usize,
    },
    Choice {
        condition: Term,
        then: Version,
        otherwise: Version,
    },
}

#[derive(Default)]
pub(super) struct Log {
    entries: Vec<Entry>,
    /// Answers to reads.
    pub known: FxHashMap<(Version, Query), Lane<Terms>>,
}

impl Log {
    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The last thing that happened, unless nothing has.
    pub(super) fn last(&self, version: Version) -> Option<&Entry> {
        self.entries.get((version.0 as usize).checked_sub(1)?)
    }

    pub(super) fn newest(&self) -> Version {
        Version(self.entries.len() as u32)
    }

    /// All that was logged after `version`, on any path.
    pub(super) fn since(&self, version: Version) -> impl Iterator<Item = &Entry> {
        self.entries[version.0 as usize..].iter()
    }

    pub(super) fn push(&mut self, entry: Entry) -> Version {
        self.entries.push(entry);
        Version(self.entries.len() as u32)
    }

    pub(super) fn choose(&mut self, condition: Term, then: Version, otherwise: Version) -> Version {
        if then == otherwise { then } else { self.push(Entry::Choice { condition, then, otherwise }) }
    }
}

impl Encoder<'_, '_> {
    pub(super) fn store(&mut self, when: Term, place: &Place<Terms>, write: Write<Terms>) {
        let d = self.d;
        if d.known_truth(when) == Some(false) {
            return;
        }
        let spot = Spot::of(d, place);
        let write = match write {
            Write::Lane(lane) => Write::Lane(self.merge_store(when, spot.address, lane)),
            other => other,
        };
        let (size, pointers) = match &write {
            Write::Lane(lane) => {
                let size = d.int(self.program.address_width(), (d.width(&lane.bits) / 8).into());
                (size, lane.provenance.iter().cloned().collect())
            }
            Write::Fill { size, .. } => (*size, Vec::new()),
            Write::Copy { size, from } => (*size, self.held_by(from.provenance.object)),
        };
        pointers.iter().for_each(|pointer| self.deposit(spot.object, pointer));
        self.state.memory = self.log.push(Entry::Store(Rc::new(Store {
            before: self.state.memory,
            when,
            spot,
            size,
            write,
        })));
    }
}
