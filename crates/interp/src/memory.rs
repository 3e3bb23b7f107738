//! Objects and their bytes.

use bezoar_ir::GlobalId;
use bezoar_num::Domain;
use bezoar_sem::{
    Allocation, Contents, Frame, Lane, Machine, Mark, Object, Place, Provenance, Shape, Storage, Symbol, Ub,
    Unsupported, Write,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::interpreter::Interpreter;
use crate::lazy::{Lazy, Number};
use crate::{Location, ObjectId, ObjectRecord, Placement, Settings, SymbolName};

type Result<T> = std::result::Result<T, Unsupported>;

/// Eight bits, with a provenance.
pub(crate) type Byte = Lane<Lazy>;

/// What an object holds where nothing has been written.
#[derive(Clone, Default)]
enum Background {
    /// The world's bytes.
    #[default]
    Inputs,
    Uninitialized,
    Filled(Byte),
    Constant(GlobalId),
}

#[derive(Default)]
pub(crate) struct Allocated {
    pub base: u64,
    pub size: u64,
    pub writable: bool,
    pub alive: bool,
    pub stack: bool,
    pub heap: bool,
    /// Whether any code can reach it.
    pub public: bool,
    pub function: Option<GlobalId>,
    birth: u32,
    background: Background,
    pub bytes: FxHashMap<u64, Byte>,
    /// The marks of the accesses to each byte, and whether they wrote.
    pub marks: FxHashMap<u64, SmallVec<[(Mark, bool); 2]>>,
}

pub(crate) struct Memory {
    pub objects: FxHashMap<ObjectId, Allocated>,
    symbols: FxHashMap<Symbol, ObjectId>,
    /// How many times a byte or a life has changed.
    pub changes: u64,
    /// The pointers that were turned into integers.
    pub exposed: FxHashMap<u64, Provenance<Lazy>>,
}

impl Memory {
    pub(crate) fn new(settings: &Settings) -> Self {
        let shared = settings.world.objects.iter().map(|(&id, object)| {
            let crate::SharedObject { base, size, writable, heap, alive } = *object;
            (id, Allocated { base, size, writable, heap, alive, public: true, ..Allocated::default() })
        });
        let mut memory = Self {
            objects: shared.collect(),
            symbols: FxHashMap::default(),
            changes: 0,
            exposed: FxHashMap::default(),
        };
        let globals = settings.world.symbols.keys().filter(|name| name.block.is_none());
        for id in globals.filter_map(|name| settings.program.module.global_named(&name.global)) {
            memory.symbol(settings, Symbol::Global(id));
        }
        memory
    }

    pub(crate) fn get(&self, id: ObjectId) -> Option<&Allocated> {
        self.objects.get(&id)
    }

    /// The object of a symbol. One that the world lacks is made on first use.
    pub(crate) fn symbol(&mut self, settings: &Settings, symbol: Symbol) -> ObjectId {
        if let Some(&id) = self.symbols.get(&symbol) {
            return id;
        }
        let program = settings.program;
        let global = if let Symbol::Global(id) = symbol { Some(id) } else { None };
        let variable = global.and_then(|id| program.module[id].variable());
        let id = settings.world.symbols.get(&SymbolName::of(program.module, symbol)).copied().unwrap_or_else(
            || {
                let id = ObjectId(
                    self.objects.keys().filter(|id| !id.is_local()).map(|id| id.0).max().unwrap_or(0) + 1,
                );
                let size = variable
                    .filter(|v| v.ty.is_sized())
                    .map_or(1, |variable| program.alloc_size(&variable.ty));
                let base = self.free_address(global.and_then(|id| program.module[id].align).unwrap_or(1));
                let writable = variable.is_some_and(|variable| !variable.constant);
                self.objects.insert(
                    id,
                    Allocated { base, size, writable, alive: true, public: true, ..Allocated::default() },
                );
                id
            },
        );
        if let (Some(global), Some(object)) = (global, self.objects.get_mut(&id)) {
            object.function = program.module.function(global).map(|_| global);
            if program.constant_initializer(global).is_some() {
                object.background = Background::Constant(global);
            }
        }
        self.symbols.insert(symbol, id);
        id
    }

    /// An address past every object.
    fn free_address(&self, align: u64) -> u64 {
        let end =
            self.objects.values().map(|object| object.base.saturating_add(object.size)).max().unwrap_or(0);
        end.saturating_add(16).checked_next_multiple_of(align.max(16)).unwrap_or(0)
    }

    pub(crate) fn object_at(&self, address: u64) -> ObjectId {
        let holders =
            self.objects.iter().filter(|(_, object)| address.wrapping_sub(object.base) < object.size);
        holders.max_by_key(|(id, object)| (object.alive, **id)).map_or(ObjectId::NONE, |(&id, _)| id)
    }

    pub(crate) fn escape(&mut self, id: ObjectId) {
        self.objects.entry(id).and_modify(|object| object.public = true);
    }
}

impl Interpreter<'_> {
    fn address(&self, value: u64) -> Number {
        self.d.int(self.settings.program.address_width(), value)
    }

    pub(crate) fn pointer_to(&self, id: ObjectId) -> Lane<Lazy> {
        Lane::pointer(
            self.d,
            self.address(self.memory.get(id).map_or(0, |object| object.base)),
            self.provenance(id),
        )
    }

    pub(crate) fn new_object(&mut self, allocation: Allocation<Lazy>) -> Lane<Lazy> {
        let Allocation { storage, size, align, fails, may_fail, alive, maker } = allocation;
        let count = self.run.allocated.len();
        let placement = self.settings.script.placements.get(count).copied().unwrap_or_else(|| Placement {
            object: ObjectId(2 * ObjectId::FIRST_LOCAL.0 + count as u32),
            base: self.memory.free_address(align),
            size: 0,
            fails: false,
        });
        let background = if size.is_some() { Background::Uninitialized } else { Background::Inputs };
        let size = size.map_or(placement.size, |size| self.value(&size));
        let (base, size) =
            if self.holds(fails) || may_fail && placement.fails { (0, 0) } else { (placement.base, size) };
        let (stack, birth) = (storage == Storage::Stack, count as u32 + 1);
        let object = Allocated {
            base,
            size,
            writable: true,
            alive,
            stack,
            heap: !stack,
            birth,
            background,
            ..Allocated::default()
        };
        self.memory.objects.insert(placement.object, object);
        self.run.allocated.insert(
            placement.object,
            ObjectRecord {
                base,
                size,
                unlucky: may_fail && placement.fails,
                storage,
                function: self.site.function,
                maker,
            },
        );
        self.pointer_to(placement.object)
    }

    pub(crate) fn describe(&mut self, id: &Number) -> Object<Lazy> {
        let (d, id, none) = (self.d, self.id(id), Allocated::default());
        let object = self.memory.get(id).unwrap_or(&none);
        Object {
            base: self.address(object.base),
            size: self.address(object.size),
            writable: d.truth(object.writable),
            stack: d.truth(object.stack),
            heap: d.truth(object.heap),
            birth: d.int(Shape::OBJECT_WIDTH, object.birth.into()),
        }
    }

    pub(crate) fn change_life(&mut self, id: ObjectId, alive: bool) {
        let Some(object) = self.memory.objects.get_mut(&id) else { return };
        object.alive = alive;
        self.memory.changes += 1;
        if object.heap {
            self.run.written.insert(Location { object: id, offset: 0 });
        }
    }

    pub(crate) fn locate(&mut self, place: &Place<Lazy>) -> Location {
        let object = self.id(&place.provenance.object);
        let base = self.memory.get(object).map_or(0, |object| object.base);
        Location { object, offset: self.value(&self.d.sub(&place.address, &self.address(base))) }
    }

    pub(crate) fn mark_bytes(&mut self, place: &Place<Lazy>, size: &Number, writes: bool) {
        let (start, size) = (self.locate(place), self.value(size));
        let marks: SmallVec<[Mark; 2]> =
            place.marks.iter().filter(|(_, holds)| self.holds(*holds)).map(|&(mark, _)| mark).collect();
        if !self.spend(size / 8) {
            return;
        }
        let Some(object) = self.memory.objects.get_mut(&start.object) else { return };
        let module = self.settings.program.module;
        let mut conflict = false;
        for offset in (0..size).map(|index| start.offset.wrapping_add(index)) {
            let earlier = object.marks.entry(offset).or_default();
            for &mark in &marks {
                conflict |=
                    earlier.iter().any(|&(other, wrote)| (writes || wrote) && mark.conflicts(other, module));
            }
            let new: SmallVec<[_; 2]> =
                marks.iter().map(|&mark| (mark, writes)).filter(|new| !earlier.contains(new)).collect();
            earlier.extend(new);
        }
        self.ub_if(self.d.truth(conflict), Ub::Aliasing);
    }

    /// Whether a byte was both written and loaded as invariant.
    pub(crate) fn changed_invariant(&self) -> bool {
        let marks = |at: &Location| self.memory.get(at.object)?.marks.get(&at.offset);
        self.run.written.iter().filter_map(marks).flatten().any(|&(mark, _)| mark == Mark::Invariant)
    }

    /// A byte that is part of a number.
    fn data_byte(&self, lane: Lane<Lazy>) -> Byte {
        Lane { provenance: Some(self.provenance(ObjectId(Shape::ANY_OBJECT))), ..lane }
    }

    fn nth_byte(&self, lane: &Lane<Lazy>, index: u64) -> Byte {
        let byte = lane.rearranged(self.d, |bits| self.d.extract(bits, 8 * index as u32, 8));
        if index == 0 && lane.provenance.is_some() { byte } else { self.data_byte(byte) }
    }

    pub(crate) fn byte(&mut self, at: Location) -> Result<Byte> {
        let (d, program) = (self.d, self.settings.program);
        let shape = Shape { width: 8, pointer: true };
        let Some(object) = self.memory.get(at.object) else { return Ok(Lane::poison(d, shape)) };
        if let Some(byte) = object.bytes.get(&at.offset) {
            return Ok(byte.clone());
        }
        let frame = &mut Frame::new(self.site.function, None);
        Ok(match object.background.clone() {
            Background::Inputs => self
                .settings
                .world
                .bytes
                .get(&at)
                .map_or(Lane::zero(d, shape), |input| self.input(input, true)),
            Background::Uninitialized => {
                let byte = self.uninitialized(at);
                if program.rules.settles_memory() {
                    self.memory
                        .objects
                        .entry(at.object)
                        .and_modify(|it| drop(it.bytes.insert(at.offset, byte.clone())));
                }
                byte
            }
            Background::Filled(byte) => byte,
            Background::Constant(global) => {
                let (constant, ty) = program.constant_initializer(global).expect("it is a constant");
                match self
                    .exec(frame)
                    .initial_bytes(constant, ty, at.offset..at.offset.saturating_add(1))?
                    .iter()
                    .rfind(|(start, _)| *start <= at.offset)
                {
                    Some((start, lane)) if at.offset - start < u64::from(d.width(&lane.bits) / 8) => {
                        self.nth_byte(lane, at.offset - start)
                    }
                    _ => self.data_byte(Lane::defined(d, d.int(8, 0))),
                }
            }
        })
    }

    fn uninitialized(&mut self, at: Location) -> Byte {
        let base = self.memory.get(at.object).map_or(0, |object| object.base);
        let address = self.address(base.wrapping_add(at.offset));
        self.exec(&mut Frame::new(self.site.function, None)).uninitialized_byte(true, &address)
    }

    pub(crate) fn bytes(&mut self, start: Location, size: u64) -> Result<Vec<Byte>> {
        (0..size)
            .map(|index| self.byte(Location { offset: start.offset.wrapping_add(index), ..start }))
            .collect()
    }

    pub(crate) fn read_bytes(&mut self, place: &Place<Lazy>, size: u64, pointer: bool) -> Result<Lane<Lazy>> {
        let d = self.d;
        let start = self.locate(place);
        let bytes = self.bytes(start, size)?;
        let rules = self.settings.program.rules;
        let lane = bytes[1..].iter().fold(bytes[0].clone(), |low, byte| low.below(d, rules, byte));
        let provenance = pointer.then(|| match self.id(&bytes[0].origin().object).0 {
            Shape::ANY_OBJECT => self.resolve(&self.settings.program.stored_address(d, &lane.bits)),
            _ => bytes[0].origin().clone(),
        });
        Ok(Lane { provenance, ..lane })
    }

    pub(crate) fn write_bytes(&mut self, place: &Place<Lazy>, write: Write<Lazy>) -> Result<()> {
        let start = self.locate(place);
        let bytes = match write {
            Write::Lane(lane) => (0..u64::from(self.d.width(&lane.bits) / 8))
                .map(|index| self.nth_byte(&lane, index))
                .collect(),
            Write::Copy { size, from } => {
                let (from, size) = (self.locate(&from), self.value(&size));
                if self.spend(size) { self.bytes(from, size)? } else { Vec::new() }
            }
            Write::Fill { size, contents } => {
                let size = self.value(&size);
                let background = match contents {
                    Contents::Uninitialized => Background::Uninitialized,
                    Contents::Byte(byte) => Background::Filled(self.data_byte(byte)),
                };
                self.memory.changes += 1;
                self.fill(start, size, background)
            }
        };
        for (index, byte) in (0..).zip(bytes) {
            self.set_byte(Location { offset: start.offset.wrapping_add(index), ..start }, byte);
        }
        Ok(())
    }

    /// The bytes to write for a fill. A large object is filled whole here, in constant time.
    fn fill(&mut self, start: Location, size: u64, background: Background) -> Vec<Byte> {
        let object = self.memory.objects.get_mut(&start.object);
        let size = size.min(object.as_ref().map_or(0, |object| object.size));
        if let Some(slot) =
            object.filter(|object| object.size == size && size > if object.stack { 64 } else { 1 << 16 })
        {
            (slot.background, slot.bytes) = (background, FxHashMap::default());
            self.run.written.insert(start);
            return Vec::new();
        }
        let count = if self.spend(size) { size } else { 0 };
        let byte = |index| match &background {
            Background::Filled(byte) => byte.clone(),
            _ => self.uninitialized(Location { offset: start.offset.wrapping_add(index), ..start }),
        };
        (0..count).map(byte).collect()
    }

    pub(crate) fn set_byte(&mut self, at: Location, byte: Byte) {
        if let Some(object) = self.memory.objects.get_mut(&at.object) {
            self.memory.changes += u64::from(object.bytes.insert(at.offset, byte.clone()) != Some(byte));
            self.run.written.insert(at);
        }
    }
}
