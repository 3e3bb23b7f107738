//! The boundary with unknown code: what it sees, and what it does.

use bezoar_ir::Access;
use bezoar_num::Domain;
use bezoar_sem::{Argument, Call, Callee, Doubt, Machine, Mark, Place, Reply, Unsupported, Value};

use crate::interpreter::Interpreter;
use crate::lazy::Lazy;
use crate::{CallRecord, Cell, Input, Location, ObjectId, Outcome, Response, Seen};

type Result<T> = std::result::Result<T, Unsupported>;

impl Interpreter<'_> {
    pub(crate) fn call_unknown(&mut self, call: Call<Lazy>) -> Result<Reply<Lazy>> {
        let (d, settings) = (self.d, self.settings);
        let index = self.response(&call);
        let nothing = Response::default();
        let response = index.map_or(&nothing, |index| &settings.world.responses[index]);
        let args = call.args.iter().map(|arg| self.see_argument(arg)).collect::<Result<_>>()?;
        let returnable = self.hand_over(&call);
        let memory = settings.watched.iter().map(|&at| {
            let readable = self.reaches(&call, at, Access::reads);
            self.cell(at, readable)
        });
        let memory = memory.collect::<Result<_>>()?;
        // A run is of one thread.
        let alone = matches!(call.signature.callee, Callee::Atomic(..));
        let wrote = if alone { Vec::new() } else { self.apply_effects(&call, response) };
        let inputs: Vec<_> = response.value.iter().map(|input| self.admit(input, &returnable)).collect();
        let value = self.inputs(&settings.program.shapes(&call.signature.result)?, &inputs);
        let reply = |outcome, allowed: bool| d.truth(allowed && response.outcome == outcome);
        let reply = Reply {
            value,
            unwinds: reply(Outcome::Unwinds, call.effects.unwinds),
            diverges: reply(Outcome::Diverges, call.effects.diverges),
            undefined: reply(Outcome::Undefined, call.effects.undefined),
        };
        if self.spend(1) {
            let (site, ordered, permissions) = (self.site, call.effects.ordered, call.permissions());
            let (kept, signature) = (call.args.iter().map(|arg| arg.kept).collect(), call.signature);
            self.run.calls.push(CallRecord {
                site,
                signature,
                ordered,
                permissions,
                args,
                kept,
                memory,
                response: index,
                wrote,
            });
        }
        Ok(reply)
    }

    fn response(&mut self, call: &Call<Lazy>) -> Option<usize> {
        let made = self.calls_made.entry((call.signature.clone(), call.effects.ordered)).or_default();
        let earlier = std::mem::replace(made, *made + 1);
        if call.effects.ordered {
            return self.settings.world.ordered.get(&(call.signature.clone(), earlier)).copied();
        }
        let mut own =
            self.settings.script.unordered.iter().filter(|(signature, _)| *signature == call.signature);
        own.nth(earlier as usize).map(|&(_, index)| index)
    }

    fn see_argument(&mut self, arg: &Argument<Lazy>) -> Result<Vec<Seen>> {
        let Some(size) = arg.copied else { return Ok(self.see(&arg.value)) };
        let start = self.locate(&Place::plain(arg.value[0].bits.clone(), arg.value[0].origin().clone()));
        let bytes = if self.spend(size) { self.bytes(start, size)? } else { Vec::new() };
        Ok(self.see(&bytes))
    }

    /// Makes public what the callee can keep or find, and gives the objects that it may return besides.
    fn hand_over(&mut self, call: &Call<Lazy>) -> Vec<ObjectId> {
        let (mut returnable, mut opened) = (Vec::new(), Vec::new());
        for arg in &call.args {
            for pointer in arg.pointers() {
                let id = self.id(&pointer.origin().object);
                if arg.kept {
                    self.memory.escape(id);
                }
                returnable.extend(arg.returned.then_some(id));
                opened.extend((arg.access.reads() || arg.copied.is_some()).then_some(id));
            }
        }
        self.spread_escapes(opened);
        returnable
    }

    /// Makes public all that is pointed to from public objects, or from the `opened` ones.
    pub(crate) fn spread_escapes(&mut self, mut opened: Vec<ObjectId>) {
        if self.run.allocated.is_empty() {
            return;
        }
        opened.extend(self.memory.objects.iter().filter(|(_, object)| object.public).map(|(&id, _)| id));
        while let Some(id) = opened.pop() {
            let bytes = self.memory.get(id).into_iter().flat_map(|object| object.bytes.values());
            let held = bytes.filter_map(|byte| byte.origin().object.known()).map(ObjectId::from_bits);
            let new: Vec<_> =
                held.filter(|&held| self.memory.get(held).is_some_and(|object| !object.public)).collect();
            new.iter().for_each(|&held| self.memory.escape(held));
            opened.extend(new);
        }
    }

    /// The input, but pointing to no object if unknown code cannot have such a pointer.
    fn admit(&self, input: &Input, returnable: &[ObjectId]) -> Input {
        let known = returnable.contains(&input.object)
            || self.memory.get(input.object).is_some_and(|object| object.public);
        Input { object: if known { input.object } else { ObjectId::NONE }, ..input.clone() }
    }

    fn reaches(&mut self, call: &Call<Lazy>, at: Location, kind: fn(Access) -> bool) -> bool {
        let public = self.d.truth(self.memory.get(at.object).is_some_and(|object| object.public));
        self.holds(call.reaches(self.d, &self.provenance(at.object).object, public, kind))
    }

    fn apply_effects(&mut self, call: &Call<Lazy>, response: &Response) -> Vec<Location> {
        let mut wrote = Vec::new();
        for (&at, input) in &response.writes {
            let object = self.memory.get(at.object);
            if object.is_some_and(|object| object.alive && object.writable && at.offset < object.size)
                && self.reaches(call, at, Access::writes)
            {
                self.set_byte(at, self.input(&self.admit(input, &[]), true));
                wrote.push(at);
            }
        }
        let mut changed = wrote.iter().any(|at| !at.object.is_local());
        for &id in response.frees.iter().filter(|_| call.effects.frees) {
            if self.memory.get(id).is_some_and(|object| object.heap && object.public && object.alive) {
                self.change_life(id, false);
                changed = true;
            }
        }
        // The callee is bound by its callers' promises too.
        self.doubt_if(self.d.truth(changed && self.restricted), Doubt::Promise("the caller's attributes"));
        wrote
    }

    fn cell(&mut self, at: Location, reachable: bool) -> Result<Cell> {
        Ok(match self.memory.get(at.object).filter(|object| reachable && at.offset < object.size.max(1)) {
            Some(object) if object.alive => {
                let byte = self.byte(at)?;
                Cell::Byte(self.see(&[byte]).remove(0))
            }
            Some(object) if object.heap => Cell::Freed,
            _ => Cell::Unreachable,
        })
    }

    /// The watched bytes, as the caller finds them after the function gives `result` or `unwinds`.
    pub(crate) fn final_memory(&mut self, result: &Value<Lazy>, unwinds: bool) -> Result<Vec<Cell>> {
        for provenance in result.iter().filter_map(|lane| lane.provenance.as_ref()) {
            let id = self.id(&provenance.object);
            self.memory.escape(id);
        }
        self.spread_escapes(Vec::new());
        let ends =
            |&(mark, _): &(Mark, bool)| matches!(mark, Mark::Transient { on_return } if on_return || unwinds);
        let watched = self.settings.watched;
        let cell = |&at: &Location| {
            let object = self.memory.get(at.object);
            let public = object.is_some_and(|object| object.public);
            if object
                .and_then(|object| object.marks.get(&at.offset))
                .is_some_and(|marks| marks.iter().any(ends))
            {
                let byte = self.byte(at)?;
                self.set_byte(at, byte.or_poison(self.d, self.d.truth(true)));
            }
            self.cell(at, public)
        };
        watched.iter().map(cell).collect()
    }
}
