//! Memory at a cut.
//!
//! Arriving at a cut is an ordered call of code that can read and write all that the loop may write.
//! So the two sides' memories are compared there, and are the same unknown memory afterwards.

use std::rc::Rc;

use bezoar_ir::{Access, CallingConvention, InstId, Location, MemoryEffects, Op, Type, ValueId};
use bezoar_num::Domain;
use bezoar_sem::{
    Argument, Call, Callee, Contents, Effects, Lane, Place, Provenance, Shape, Signature, Write,
};
use bezoar_smt::{Term, Terms};

use super::{Arrivals, Carried, Encoder, Result};
use crate::Side;
use crate::encode::log::{Entry, Spot, Version};
use crate::encode::read::Query;
use crate::encode::state::{Register, State};
use crate::loops::{Cell, Loss, Relation, Variable};

/// Where the step of a cut starts.
pub(super) struct Border {
    /// Memory before anything was forgotten.
    entry: Version,
    pub head: State,
    /// The last entry of the log, on any path.
    newest: Version,
    locals: usize,
    freed: usize,
}

/// A load from the same address on every trip.
#[derive(Clone)]
pub(super) struct InvariantLoad {
    pub at: InstId,
    place: Rc<Place<Terms>>,
    size: u64,
    pointer: bool,
    /// Whether it was taken to give what memory held on entry.
    steady: bool,
    /// Whether every step makes it.
    certain: bool,
}

impl InvariantLoad {
    pub(super) fn spoil(&self, encoder: &mut Encoder) {
        let d = encoder.d;
        let size = d.int(d.width(&self.place.address), self.size);
        let contents = Contents::Byte(Lane::poison(d, Shape { width: 8, pointer: false }));
        let place = Place::plain(self.place.address, self.place.provenance.clone());
        encoder.store(d.truth(true), &place, Write::Fill { size, contents });
    }
}

impl Encoder<'_, '_> {
    pub(super) fn local_of(&self, slot: ValueId) -> Option<usize> {
        Some(self.candidates(self.value_of(slot).first()?.origin().object).first()?.0)
    }

    fn place_of(&self, cell: Cell) -> Place<Terms> {
        let local = self.local_of(cell.slot).expect("a cell is in a slot that has been made");
        let start =
            Place::plain(self.locals.all[local].object.base, Provenance::of(self.d, self.id_of(local)));
        start.offset(self.d, cell.offset)
    }

    pub(super) fn read_cell(&mut self, cell: Cell) -> Result<Lane<Terms>> {
        self.load(&self.place_of(cell), cell.size, cell.pointer)
    }

    pub(super) fn write_cell(&mut self, cell: Cell, value: Lane<Terms>) {
        self.store(self.d.truth(true), &self.place_of(cell), Write::Lane(value));
    }

    fn load_from(
        &mut self,
        memory: Version,
        place: &Place<Terms>,
        size: u64,
        pointer: bool,
    ) -> Result<Lane<Terms>> {
        let now = std::mem::replace(&mut self.state.memory, memory);
        let lane = self.load(place, size, pointer);
        self.state.memory = now;
        lane
    }

    /// A read by the instruction at hand, which may look past the loops that leave its bytes alone.
    pub(in crate::encode) fn load_in_loops(
        &mut self,
        place: &Place<Terms>,
        size: u64,
        pointer: bool,
    ) -> Result<Lane<Terms>> {
        let mut memory = self.state.memory;
        let at = self.cuts.at.filter(|_| self.stack.len() == 1 && !self.cuts.open.is_empty());
        let Some((at, Op::Load { pointer: address, volatile: false, atomic: None, .. })) =
            at.map(|at| (at, &self.nest().body[at].op))
        else {
            return self.load(place, size, pointer);
        };
        let mut steady = true;
        for &(index, ref border) in self.cuts.open.iter().rev() {
            let id = self.cuts.all[index].id;
            let handling = self.handling(id);
            let keeps = |load| handling.steady_loads && !handling.losses.contains(&Loss::Load(load));
            if !handling.steady_loads || !self.nest().is_invariant(id, address, &keeps) {
                break;
            }
            steady &= keeps(at);
            memory = if steady { border.entry } else { memory };
            let certain = self.state.path == border.head.path;
            let load =
                InvariantLoad { at, place: Rc::new(place.offset(self.d, 0)), size, pointer, steady, certain };
            let cut = &mut self.cuts.all[index];
            cut.losses.extend((keeps(at) && !steady).then_some(Loss::Load(at)));
            cut.loads.push(load);
        }
        self.load_from(memory, place, size, pointer)
    }

    /// What was logged since `border`, but for the calls of cuts.
    fn writes_since(&self, border: &Border) -> impl Iterator<Item = &Entry> {
        let of_cut = |site| {
            self.cuts
                .all
                .iter()
                .any(|cut| cut.sites.entry == Some(site) || cut.sites.back == Some(Some(site)))
        };
        let all = self.log.since(border.newest);
        all.filter(move |entry| !matches!(entry, Entry::Call { site, .. } if of_cut(*site)))
    }

    pub(super) fn check_steady_loads(&mut self, index: usize, border: &Border) {
        let d = self.d;
        let disturbed = |&&InvariantLoad { ref place, size, pointer, steady, .. }: &&InvariantLoad| {
            let query = Query { spot: Spot::of(d, place), size, pointer, shielded: d.truth(false) };
            steady && !self.writes_since(border).all(|entry| self.leaves_alone(entry, &query))
        };
        let lost: Vec<_> =
            self.cuts.all[index].loads.iter().filter(disturbed).map(|load| Loss::Load(load.at)).collect();
        self.cuts.all[index].losses.extend(lost);
    }

    /// Makes the bytes of the source's invariant loads variables, which the target may hold in phis.
    pub(super) fn add_loaded(&mut self, index: usize, border: &Border, back: Option<&State>) -> Result<()> {
        let d = self.d;
        let loads =
            self.cuts.all[index].loads.iter().filter(|load| !load.steady && self.side == Side::Source);
        for InvariantLoad { at, place, size, pointer, certain, .. } in loads.cloned().collect::<Vec<_>>() {
            // What a load claims of its address holds only if it is made.
            let place =
                if certain { place } else { Rc::new(Place::plain(place.address, place.provenance.clone())) };
            let mut read = |memory| self.load_from(memory, &place, size, pointer).map(|lane| [lane].into());
            let values = Arrivals {
                entry: read(border.entry)?,
                back: back.map(|state| read(state.memory)).transpose()?,
            };
            let (variable, head) = (Variable::Loaded(at), read(border.head.memory)?);
            self.cuts.all[index].carried.push(Carried {
                variable,
                values,
                head,
                relation: None,
                mismatch: d.truth(false),
            });
        }
        Ok(())
    }

    /// The source's load whose bytes a variable of the target holds in place of memory.
    pub(super) fn promoted(&self, index: usize, carried: &Carried) -> Option<InvariantLoad> {
        let Some(Relation::Promoted(at)) = carried.relation else { return None };
        self.cuts.partners[self.cuts.all[index].partner?].loads.iter().find(|load| load.at == at).cloned()
    }

    pub(super) fn spoil_promoted(&mut self, index: usize, carried: &Carried) {
        self.promoted(index, carried).inspect(|load| load.spoil(self));
    }

    fn has_lost(&self, index: usize, loss: Loss) -> bool {
        self.handling(self.cuts.all[index].id).losses.contains(&loss)
    }

    pub(super) fn forget_memory(&mut self, index: usize) -> Result<Border> {
        let (d, entry, locals) = (self.d, self.state.memory, self.locals.all.len());
        for local in
            (0..locals).filter(|&local| self.has_lost(index, Loss::Privacy(local))).collect::<Vec<_>>()
        {
            self.publish(&Provenance::of(d, self.id_of(local)));
        }
        if self.has_lost(index, Loss::PrivateTags) {
            self.state.update(d, Register::PublicTags, |_| d.ones(Shape::TAGS_WIDTH));
        }
        self.cuts.all[index].sites.entry = self.call_cut(index, locals, "entering a loop")?;
        Ok(Border {
            entry,
            newest: self.log.newest(),
            head: self.state.clone(),
            locals,
            freed: self.locals.freed.len(),
        })
    }

    /// Makes the call that stands for an arrival, unless the loop is in no pair, and gives its index.
    fn call_cut(&mut self, index: usize, locals: usize, what: &'static str) -> Result<Option<usize>> {
        let (d, width) = (self.d, self.program.address_width());
        let Some(pair) = self.handling(self.cuts.all[index].id).pair else { return Ok(None) };
        let argument = |lane, access| Argument {
            ty: Type::PTR,
            value: [lane].into(),
            access,
            kept: false,
            returned: false,
            copied: None,
        };
        // The loop may write through any `noalias` parameter.
        let tagged = Provenance { tags: d.ones(Shape::TAGS_WIDTH), ..Provenance::none(d) };
        let mut args = vec![argument(Lane::pointer(d, d.int(width, 0), tagged), Access::None)];
        let mut written: Vec<_> =
            (0..locals).filter(|&local| self.has_lost(index, Loss::Contents(local))).collect();
        written.sort_by_key(|&local| self.locals.all[local].slot.id);
        let pointer = |local: usize| {
            Lane::pointer(d, self.locals.all[local].object.base, Provenance::of(d, self.id_of(local)))
        };
        args.extend(written.into_iter().map(|local| argument(pointer(local), Access::new(true, true))));
        let frees = self.has_lost(index, Loss::Lives);
        let public = frees || self.has_lost(index, Loss::PublicMemory);
        let memory = MemoryEffects::all(Access::None).with(Location::Other, Access::new(public, public));
        let signature = Signature {
            callee: Callee::Builtin(what),
            params: vec![(Type::PTR, None); args.len()],
            result: Type::Void,
            convention: CallingConvention::C,
            bundles: vec![pair.to_string().into()],
        };
        let effects =
            Effects { memory, ordered: true, frees, unwinds: false, diverges: false, undefined: false };
        self.call_unknown(Call { signature, args, effects })?;
        Ok(Some(self.calls.len() - 1))
    }

    /// Notes all that the step, which has just come back, changes and the cut does not forget.
    pub(super) fn check_memory(&mut self, index: usize, border: &Border) -> Result<()> {
        let (d, id) = (self.d, self.cuts.all[index].id);
        let changed = |this: &Self, register| this.state.get(d, register) != border.head.get(d, register);
        let calls = changed(self, Register::OrderedCalls);
        let freed = self.locals.freed.len() > border.freed;
        let mut losses = self.written_by_step(index, border);
        losses.extend((freed || changed(self, Register::Frees)).then_some(Loss::Lives));
        let site = self.call_cut(index, border.locals, "repeating a loop")?;
        let (old, made) = (0..border.locals, border.locals..self.locals.all.len());
        losses.extend(old.clone().filter(|&local| changed(self, Register::Public(local))).map(Loss::Privacy));
        losses.extend(changed(self, Register::PublicTags).then_some(Loss::PrivateTags));
        // Callees are taken not to free what is `dereferenceable`.
        let params = &self.nest().subject.function().attributes.params;
        let lasting = params.iter().flat_map(|set| set.iter()).any(|it| self.program.extent(it).is_some());
        let flawed = old.into_iter().any(|local| changed(self, Register::Alive(local)))
            || made.into_iter().any(|local| changed(self, Register::Public(local)))
            || freed && lasting
            || site.is_none() && (calls || !losses.is_empty());
        losses.retain(|loss| !self.handling(id).losses.contains(loss));
        let cut = &mut self.cuts.all[index];
        cut.losses.extend(losses);
        (cut.flawed, cut.sites.back) = (cut.flawed || flawed, Some(site));
        Ok(())
    }

    /// What the step writes, besides cells and slots that are dead at the cut.
    fn written_by_step(&self, index: usize, border: &Border) -> Vec<Loss> {
        let d = self.d;
        let (mut objects, mut losses) = (Vec::<Term>::new(), Vec::new());
        for entry in self.writes_since(border) {
            match entry {
                Entry::Store(store) => objects.push(store.spot.object),
                Entry::Call { site, .. } => {
                    let call = &self.calls[*site].call;
                    losses.extend(call.public_access().writes().then_some(Loss::PublicMemory));
                    let pointers =
                        call.args.iter().filter(|arg| arg.access.writes()).flat_map(Argument::pointers);
                    objects.extend(pointers.map(|pointer| pointer.origin().object));
                }
                Entry::Choice { .. } => {}
            }
        }
        objects.sort_unstable();
        objects.dedup();
        let cells = self.nest().cells(self.cuts.all[index].id);
        let slots: Vec<_> = cells.iter().filter_map(|cell| self.local_of(cell.slot)).collect();
        let never = |condition| d.known_truth(condition) == Some(false);
        for object in objects {
            losses.extend((!never(self.is_shared(object))).then_some(Loss::PublicMemory));
            for (local, _) in self.candidates(object) {
                if local >= border.locals || slots.contains(&local) || never(border.head.is_alive(d, local)) {
                    continue;
                }
                match d.known_truth(self.state.get(d, Register::Public(local))) {
                    Some(false) => losses.push(Loss::Contents(local)),
                    Some(true) => losses.push(Loss::PublicMemory),
                    None => losses.extend([Loss::PublicMemory, Loss::Privacy(local)]),
                }
            }
        }
        losses
    }
}
