//! The objects that a function makes: where they lie, whether they live, and who can reach them.

use std::collections::BTreeSet;

use bezoar_interp::ObjectId;
use bezoar_ir::Name;
use bezoar_num::Domain;
use bezoar_sem::{Allocation, Lane, Object, Provenance, Shape, Storage};
use bezoar_smt::{Term, Terms};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Encoder;
use super::state::{Register, State};
use crate::inputs::{COUNT_WIDTH, Unknown};

/// The number of a local object and its least alignment. Those of one number share an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    pub id: u32,
    pub align: u64,
    /// Whether the world may make the allocation fail.
    pub may_fail: bool,
}

pub(crate) struct Local {
    pub slot: Slot,
    pub object: Object<Terms>,
    pub storage: Storage,
    /// Whether its size and contents are inputs.
    pub foreign: bool,
    /// The object that there is if the allocation succeeds.
    pub placed: Object<Terms>,
    /// Whether the world makes the allocation fail.
    pub unlucky: Term,
    /// The paths on which a life of it starts, each with the state there.
    births: Vec<(Term, State)>,
    /// The path on which it is made.
    pub path: Term,
    pub name: Option<Name>,
    pub address_seen: bool,
    /// The pointers that may have been stored in it, as their objects and tags.
    holds: BTreeSet<(Term, Term)>,
}

impl Local {
    pub(crate) fn is_on_heap(&self) -> bool {
        self.storage == Storage::Heap
    }

    /// Whether a life of this object starts while the local with index `other` is alive.
    pub(crate) fn starts_during(&self, d: &Terms, other: usize) -> Term {
        d.any(self.births.iter().map(|(path, state)| d.and(*path, state.get(d, Register::Alive(other)))))
    }
}

#[derive(Default)]
pub(crate) struct Locals {
    pub all: Vec<Local>,
    pub shown: Vec<usize>,
    pub addresses_seen: bool,
    /// The shared objects that were freed, each with its condition.
    pub freed: Vec<(Term, Term)>,
    by_id: FxHashMap<Term, usize>,
    described: FxHashMap<Term, Object<Terms>>,
    /// The pointers whose addresses became integers.
    integers: FxHashMap<Term, Provenance<Terms>>,
}

impl Encoder<'_, '_> {
    pub(super) fn new_local(&mut self, allocation: Allocation<Terms>) -> Lane<Terms> {
        let Allocation { storage, size, align, mut fails, may_fail, alive, maker } = allocation;
        let (d, width, index) = (self.d, self.program.address_width(), self.locals.all.len());
        let own = Slot { id: ObjectId::FIRST_LOCAL.0 + index as u32, align, may_fail };
        let slot = self.plan.slots[self.side]
            .get(index)
            .map_or(own, |slot| Slot { align: slot.align.max(align), ..*slot });
        let id = self.inputs().object_id(slot.id);
        let unlucky = if may_fail && slot.may_fail {
            self.inputs().apply(Unknown::Fails, 1, &[id])
        } else {
            d.truth(false)
        };
        fails = d.or(fails, unlucky);
        let foreign = size.is_none();
        let size = size.unwrap_or_else(|| self.inputs().apply(Unknown::Size, width, &[id]));
        let base = d.bit_and(&self.inputs().local_base(slot.id), &d.int(width, slot.align.wrapping_neg()));
        let [stack, heap] = [Storage::Stack, Storage::Heap].map(|kind| d.truth(storage == kind));
        let birth = d.int(Shape::OBJECT_WIDTH, index as u64 + 1);
        let placed = Object { base, size, writable: d.truth(true), stack, heap, birth };
        let [base, size] = [base, size].map(|made| d.ite(fails, &d.int(width, 0), &made));
        let object = Object { base, size, ..placed };
        let body = self.stack.last().and_then(|&function| self.program.module.function(function)?.body());
        let name = body.zip(maker).map(|(body, maker)| body[maker].name.clone());
        let (path, holds) = (self.path(), BTreeSet::new());
        self.locals.all.push(Local {
            slot,
            object,
            storage,
            foreign,
            placed,
            unlucky,
            births: Vec::new(),
            path,
            name,
            address_seen: false,
            holds,
        });
        self.locals.by_id.insert(id, index);
        self.change_life(d.truth(true), id, alive);
        if foreign {
            self.show(index);
        }
        Lane::pointer(d, base, Provenance::of(d, id))
    }

    pub(super) fn id_of(&self, index: usize) -> Term {
        self.inputs().object_id(self.locals.all[index].slot.id)
    }

    pub(super) fn is_shared(&self, object: Term) -> Term {
        self.d.ult(&object, &self.inputs().object_id(ObjectId::FIRST_LOCAL.0))
    }

    /// The locals that `object` may be, each with its condition.
    pub(super) fn candidates(&self, object: Term) -> SmallVec<[(usize, Term); 2]> {
        let d = self.d;
        let mut indices = SmallVec::<[usize; 2]>::new();
        let (mut pending, mut seen) =
            (SmallVec::<[Term; 4]>::from_elem(object, 1), SmallVec::<[Term; 8]>::new());
        while let Some(term) = pending.pop() {
            if let Some(&index) = self.locals.by_id.get(&term) {
                indices.push(index);
            } else if d.known(&term).is_none()
                && !seen.contains(&term)
                && d.known_truth(self.is_shared(term)) != Some(true)
            {
                seen.push(term);
                match d.as_ite(term) {
                    Some([_, then, otherwise]) => pending.extend([then, otherwise]),
                    None => indices.extend(0..self.locals.all.len()),
                }
            }
        }
        indices.sort_unstable();
        indices.dedup();
        let conditions = indices.into_iter().map(|index| (index, d.eq(&object, &self.id_of(index))));
        conditions.filter(|&(_, is)| d.known_truth(is) != Some(false)).collect()
    }

    pub(super) fn describe(&mut self, id: Term) -> Object<Terms> {
        let d = self.d;
        let id = self.inputs().choices.canonical(id);
        if let Some(&index) = self.locals.by_id.get(&id) {
            return self.locals.all[index].object;
        }
        if let Some(&known) = self.locals.described.get(&id) {
            return known;
        }
        let object = match d.as_ite(id) {
            Some([condition, then, otherwise]) => {
                Object::ite(d, condition, &self.describe(then), &self.describe(otherwise))
            }
            None => {
                let shared = self.inputs().object(id);
                let locals = self.candidates(id).into_iter();
                locals.fold(shared, |others, (index, is)| {
                    Object::ite(d, is, &self.locals.all[index].object, &others)
                })
            }
        };
        self.locals.described.insert(id, object);
        object
    }

    /// Whether any code can reach `object` in `state`.
    pub(super) fn is_public(&self, state: &State, object: Term) -> Term {
        let d = self.d;
        let local = self
            .candidates(object)
            .into_iter()
            .map(|(index, is)| d.and(is, state.get(d, Register::Public(index))));
        d.or(self.is_shared(object), d.any(local))
    }

    pub(super) fn alive_in(&mut self, state: &State, id: Term) -> Term {
        let d = self.d;
        let ended = self
            .candidates(id)
            .into_iter()
            .map(|(index, is)| d.and(is, d.not(state.get(d, Register::Alive(index)))));
        let ended = d.any(ended);
        let exposed = d.and(self.describe(id).heap, self.is_public(state, id));
        if d.known_truth(exposed) == Some(false) {
            return d.not(ended);
        }
        let death = self.inputs().apply(Unknown::Death, COUNT_WIDTH, &[id]);
        // Only a shared object can be dead before any call.
        let frees = state.get(d, Register::Frees);
        let by_others = d.ite_bool(self.is_shared(id), d.ule(&death, &frees), d.ult(&death, &frees));
        let freed = d.any(self.locals.freed.iter().map(|(when, object)| d.and(*when, d.eq(object, &id))));
        d.not(d.or(ended, d.and(exposed, d.or(by_others, freed))))
    }

    pub(super) fn change_life(&mut self, when: Term, id: Term, alive: bool) {
        let d = self.d;
        for (index, is) in self.candidates(id) {
            if alive {
                let birth = (d.all([self.path(), when, is]), self.state.clone());
                self.locals.all[index].births.push(birth);
            }
            self.state.update(d, Register::Alive(index), |old| d.ite(d.and(when, is), &d.truth(alive), &old));
        }
        let shared = d.all([self.path(), when, self.is_shared(id)]);
        if !alive && d.known_truth(shared) != Some(false) {
            self.locals.freed.push((shared, id));
        }
    }

    /// Notes that the outside may learn of a local, which must then have a counterpart on the other side.
    pub(super) fn show(&mut self, index: usize) {
        if !self.locals.shown.contains(&index) {
            self.locals.shown.push(index);
        }
    }

    /// Lets any code reach what a pointer points to, and all that is stored there.
    pub(super) fn publish(&mut self, provenance: &Provenance<Terms>) {
        let d = self.d;
        let [object, tags] =
            [provenance.object, provenance.tags].map(|part| self.inputs().choices.canonical(part));
        self.state.update(d, Register::PublicTags, |old| d.bit_or(&old, &tags));
        // A choice among pointers that undef makes publishes them all.
        let exact = object == provenance.object;
        for (index, is) in self.candidates(provenance.object) {
            let before = self.state.get(d, Register::Public(index));
            self.state.update(
                d,
                Register::Public(index),
                |old| if exact { d.or(old, is) } else { d.truth(true) },
            );
            self.show(index);
            if d.known_truth(before) != Some(true) {
                self.publish_contents(index);
            }
        }
    }

    /// Publishes every pointer that may be stored in a local. Too many only give callees more power.
    pub(super) fn publish_contents(&mut self, index: usize) {
        let held = std::mem::take(&mut self.locals.all[index].holds);
        held.iter().for_each(|&(object, tags)| self.publish(&Provenance { object, tags }));
        self.locals.all[index].holds = held;
    }

    /// The pointers that may be stored in `object`, unless they are public.
    pub(super) fn held_by(&self, object: Term) -> Vec<Provenance<Terms>> {
        let held =
            self.candidates(object).into_iter().flat_map(|(index, _)| self.locals.all[index].holds.clone());
        held.map(|(object, tags)| Provenance { object, tags }).collect()
    }

    /// Notes that a pointer is stored in `holder`.
    pub(super) fn deposit(&mut self, holder: Term, pointer: &Provenance<Terms>) {
        if self.d.known_truth(self.is_public(&self.state, holder)) != Some(false) {
            self.publish(pointer);
        }
        for (index, _) in self.candidates(holder) {
            self.locals.all[index].holds.insert((pointer.object, pointer.tags));
        }
    }

    /// The object of a pointer from unknown code, which may be any shared one, or one of `locals`.
    pub(super) fn admit(&self, code: Term, locals: impl Iterator<Item = (usize, Term)>) -> Term {
        let d = self.d;
        locals.fold(d.zext(&code, Shape::OBJECT_WIDTH), |others, (index, allowed)| {
            // The codes from the top stand for the locals. Where one is not allowed, it is a shared object.
            let own = d.int(COUNT_WIDTH, u64::from(!self.locals.all[index].slot.id));
            d.ite(d.and(allowed, d.eq(&code, &own)), &self.id_of(index), &others)
        })
    }

    pub(super) fn note_integer(&mut self, pointer: &Lane<Terms>) {
        let pointer = pointer.map(self.d, self.d, |&part| self.inputs().choices.canonical(part));
        self.locals
            .integers
            .insert(self.d.resize(&pointer.bits, self.program.address_width()), pointer.origin().clone());
    }

    /// The provenance of the pointer that an integer came from, or else that of the object at its address.
    pub(super) fn provenance_at(&mut self, address: Term) -> Provenance<Terms> {
        let d = self.d;
        let address = self.inputs().choices.canonical(address);
        if let Some(known) = self.locals.integers.get(&address) {
            return known.clone();
        }
        self.locals.addresses_seen = true;
        let code = self.inputs().apply(Unknown::Owner, COUNT_WIDTH, &[address]);
        self.inputs().resolved.push(address);
        let one = d.int(self.program.address_width(), 1);
        let object = (0..self.locals.all.len()).fold(d.zext(&code, Shape::OBJECT_WIDTH), |others, index| {
            let local = &self.locals.all[index];
            let known = d.truth(local.address_seen || local.is_on_heap());
            let known = d.or(known, self.state.get(d, Register::Public(index)));
            d.ite(d.and(known, local.object.holds(d, &address, &one)), &self.id_of(index), &others)
        });
        let tags = self.inputs().apply(Unknown::Tags(None, 0), Shape::TAGS_WIDTH, &[address]);
        Provenance { object, tags: d.bit_and(&tags, &self.state.get(d, Register::PublicTags)) }
    }
}
