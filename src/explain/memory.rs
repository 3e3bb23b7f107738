//! The objects of a counterexample, and their bytes before and after.

use std::collections::{BTreeMap, BTreeSet};

use bezoar_interp::{Cell, Input, Location, ObjectId, Seen};
use bezoar_prove::{Both, Difference};
use bezoar_sem::{Program, Rules, Storage, VScale};
use serde::Serialize;

use super::View;
use super::value::{object_of, partly_undef};

/// An object of up to this size that is all zeros is shown whole.
const SMALL: u64 = 16;

/// An allocation that the counterexample mentions.
#[derive(Clone, Debug, Serialize)]
pub struct Object {
    pub name: String,
    pub kind: ObjectKind,
    pub address: u64,
    pub size: u64,
    pub writable: bool,
    /// At the start.
    pub alive: bool,
    /// The bytes that matter. Any others of an object that is there from the start are zero, or its
    /// constant initializer.
    pub bytes: Vec<Bytes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ObjectKind {
    Global,
    Heap,
    Stack,
    /// The caller's, and not known to be on the heap.
    Outside,
}

/// Adjacent bytes. Those after are as the runs leave them or, if the difference is at a call, as it finds them.
#[derive(Clone, Debug, Serialize)]
pub struct Bytes {
    pub offset: u64,
    /// `None` for an object that a run makes.
    pub before: Option<Vec<String>>,
    /// `None` if the run does not get that far, or these bytes were not watched.
    pub source: Option<Vec<String>>,
    pub target: Option<Vec<String>>,
}

pub(super) fn objects(views: &Both<View>) -> Vec<Object> {
    let witness = views.source.witness;
    let cells: BTreeMap<Location, usize> = witness.watched.iter().copied().zip(0..).collect();
    let mut objects = BTreeMap::<_, Object>::new();
    let mut listed = BTreeSet::new();
    views
        .target
        .mentioned
        .borrow_mut()
        .extend(cells.keys().chain(witness.world.bytes.keys()).map(|at| at.object));
    // Showing bytes can mention further objects.
    while let Some((view, id)) = views.iter().find_map(|view| {
        view.mentioned
            .borrow()
            .iter()
            .find(|&&id| !listed.contains(&(view.side as u8, id)))
            .map(|&id| (view, id))
    }) {
        listed.insert((view.side as u8, id));
        if let Some(object) = view.object(id) {
            let key = (id, object.name.clone(), object.address);
            objects.entry(key).or_insert_with(|| Object { bytes: bytes(views, id, &cells), ..object });
        }
    }
    objects.into_values().collect()
}

fn bytes(views: &Both<View>, object: ObjectId, cells: &BTreeMap<Location, usize>) -> Vec<Bytes> {
    let (view, given) = (&views.source, &views.source.witness.world.bytes);
    if view.is_constant(object) {
        return Vec::new();
    }
    let whole = Location { object, offset: 0 }..=Location { object, offset: u64::MAX };
    let is_observed = |cell: usize| {
        views.iter().any(|view| view.observed().get(cell).is_some_and(|byte| *byte != Cell::Unreachable))
    };
    let watched = cells.range(whole.clone()).filter(|&(_, &cell)| !object.is_local() || is_observed(cell));
    let watched = watched.map(|(&at, _)| at);
    let mut shown = Vec::from_iter(BTreeSet::from_iter(watched.chain(given.range(whole).map(|(&at, _)| at))));
    if shown.is_empty()
        && let Some(shared) = view
            .witness
            .world
            .objects
            .get(&object)
            .filter(|shared| shared.size <= SMALL && (shared.writable || !view.is_symbol(object)))
    {
        shown.extend((0..shared.size).map(|offset| Location { object, offset }));
    }
    let is_adjacent = |a: &Location, b: &Location| {
        a.offset + 1 == b.offset && cells.contains_key(a) == cells.contains_key(b)
    };
    let row = |run: &[Location]| {
        let after = |view: &View| {
            run.iter().map(|at| Some(view.byte(view.observed().get(*cells.get(at)?)?))).collect()
        };
        Bytes {
            offset: run[0].offset,
            before: (!object.is_local())
                .then(|| run.iter().map(|at| view.given_byte(given.get(at))).collect()),
            source: after(&views.source),
            target: after(&views.target),
        }
    };
    shown.chunk_by(is_adjacent).map(row).collect()
}

impl<'a> View<'a> {
    /// The watched bytes, at the time of the difference.
    pub(super) fn observed(&self) -> &'a [Cell] {
        match self.witness.difference {
            Difference::Memory { call: Some(call), .. } => &self.run.calls[call[self.side]].memory,
            _ => &self.run.memory,
        }
    }

    fn object(&self, id: ObjectId) -> Option<Object> {
        let world = &self.witness.world;
        let (kind, size, writable, alive) = match (self.run.allocated.get(&id), world.objects.get(&id)) {
            (Some(made), _) if made.storage == Storage::Stack => (ObjectKind::Stack, made.size, true, true),
            (Some(made), _) => (ObjectKind::Heap, made.size, true, true),
            (None, shared) => {
                let shared = shared?;
                let unnamed = if shared.heap { ObjectKind::Heap } else { ObjectKind::Outside };
                let kind = if self.is_symbol(id) { ObjectKind::Global } else { unnamed };
                (kind, shared.size, shared.writable, shared.alive)
            }
        };
        Some(Object {
            address: self.base(id)?,
            name: self.object_name(id),
            kind,
            size,
            writable,
            alive,
            bytes: Vec::new(),
        })
    }

    pub(super) fn is_symbol(&self, object: ObjectId) -> bool {
        self.witness.world.symbols.values().any(|&named| named == object)
    }

    fn is_constant(&self, object: ObjectId) -> bool {
        let program = Program {
            module: self.module,
            rules: &Rules::default(),
            vscale: &VScale::new(self.witness.vscale),
        };
        let names = self.witness.world.symbols.iter().filter(|&(_, &named)| named == object);
        names
            .filter_map(|(name, _)| self.module.global_named(&name.global))
            .any(|id| program.constant_initializer(id).is_some())
    }

    fn byte(&self, cell: &Cell) -> String {
        match cell {
            Cell::Unreachable => "hidden".into(),
            Cell::Freed => "freed".into(),
            Cell::Byte(seen) => self.seen_byte(seen),
        }
    }

    pub(super) fn byte_in_words(&self, cell: &Cell) -> String {
        match cell {
            Cell::Unreachable => "out of reach".into(),
            Cell::Byte(seen) if super::flow::Taint::of(seen).is_none() => format!("0x{}", self.byte(cell)),
            _ => self.byte(cell),
        }
    }

    pub(super) fn seen_byte(&self, seen: &Seen) -> String {
        match super::flow::Taint::of(seen) {
            Some(taint) => taint.to_string(),
            None => self.data_byte(&seen.looks[0].bits, object_of(&seen.looks[0])),
        }
    }

    /// A byte from outside, which is zero if missing.
    pub(super) fn given_byte(&self, byte: Option<&Input>) -> String {
        match byte {
            None => "00".into(),
            Some(byte) if byte.poison => "poison".into(),
            Some(byte) if byte.undef.is_ones() => "undef".into(),
            Some(byte) if !byte.undef.is_zero() => partly_undef(byte),
            Some(byte) => self.data_byte(&byte.bits, byte.object),
        }
    }

    /// Two hexadecimal digits and, for a part of a pointer, its object.
    fn data_byte(&self, bits: &bezoar_num::Bits, object: ObjectId) -> String {
        let digits = format!("{:02x}", bits.to_u64().unwrap_or_default());
        if self.base(object).is_some() { format!("{digits}:{}", self.object_name(object)) } else { digits }
    }
}
