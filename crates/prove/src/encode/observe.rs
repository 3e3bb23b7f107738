//! What callees and the caller see.

use bezoar_num::Domain;
use bezoar_sem::{Call, Lane, Mark, Unsupported};
use bezoar_smt::{Term, Terms};

use super::Encoder;
use super::conflicts::Shield;
use super::control::{Edge, Exits};
use super::log::Spot;
use super::read::Query;
use super::state::{Register, State};
use crate::Side;
use crate::behaviour::{Aspect, Moment};
use crate::inputs::{COUNT_WIDTH, Watch};

type Result<T> = std::result::Result<T, Unsupported>;

/// An aspect of memory, when it can be seen, and its lanes.
type View = (Aspect, Term, Vec<Lane<Terms>>);

impl Encoder<'_, '_> {
    /// Adds all observations. There is no `shield` if neither side changes memory.
    pub(super) fn observe_all(&mut self, exits: Exits, shield: Option<Shield>) -> Result<()> {
        let ordered: Vec<_> =
            (0..self.calls.len()).filter(|&index| self.calls[index].call.effects.ordered).collect();
        for index in ordered {
            self.observe_call(index, shield)?;
        }
        for (moment, edge) in [(Moment::Return, exits.returned), (Moment::Unwind, exits.unwound)] {
            edge.map(|edge| self.observe_exit(moment, edge, shield)).transpose()?;
        }
        self.vary_unknowns()
    }

    fn observe_exit(&mut self, moment: Moment, edge: Edge, shield: Option<Shield>) -> Result<()> {
        let d = self.d;
        self.state = edge.state;
        let result: Vec<_> = edge.values.into_iter().flatten().collect();
        result
            .iter()
            .filter_map(|lane| lane.provenance.as_ref())
            .for_each(|provenance| self.publish(provenance));
        let (state, path) = (self.state.clone(), self.path());
        let count = Lane::defined(d, state.get(d, Register::OrderedCalls));
        self.behaviour.observe(d, (moment, Aspect::Protocol), path, vec![count]);
        self.behaviour.observe(d, (moment, Aspect::Value(0)), path, without_tags(d, &result));
        let Some(shield) = shield else { return Ok(()) };
        let ending = [true, false].into_iter().filter(|&on_return| on_return || moment == Moment::Unwind);
        let byte = self.inputs().watch();
        let dead = d.any(ending.map(|on_return| self.touched(Mark::Transient { on_return }, byte, true)));
        for (aspect, when, mut lanes) in self.public_memory(&state, shield.from_writes, true)? {
            if aspect == Aspect::SharedMemory {
                lanes[0] = lanes[0].clone().or_poison(d, dead);
            }
            self.behaviour.observe(d, (moment, aspect), d.and(path, when), lanes);
        }
        Ok(())
    }

    fn observe_call(&mut self, index: usize, shield: Option<Shield>) -> Result<()> {
        let d = self.d;
        let site = &self.calls[index];
        let (state, path, instance) = (site.state.clone(), site.path, site.instance);
        // A lane that is poison in the source leaves the target free.
        let permission =
            |allowed| Lane::new(d.truth(allowed), d.truth(!allowed && self.side == Side::Source));
        let count = Lane::defined(d, state.get(d, Register::OrderedCalls));
        let protocol = [count].into_iter().chain(site.call.permissions().into_iter().map(permission));
        let mut views: Vec<View> = vec![(Aspect::Protocol, d.truth(true), protocol.collect())];
        let args = site.call.args.iter().enumerate().filter(|(_, arg)| arg.copied.is_none());
        views.extend(
            args.map(|(index, arg)| (Aspect::Value(index), d.truth(true), without_tags(d, &arg.value))),
        );
        if shield.is_some() || site.call.args.iter().any(|arg| arg.copied.is_some()) {
            let call = site.pinned.clone();
            views.extend(self.readable(&call, &state, shield)?);
        }
        let (least, most) = d.unsigned_bounds(instance.key);
        let earlier =
            self.calls[..index].iter().filter(|site| site.instance.class == instance.class).count() as u64;
        for nth in least.to_u64().unwrap_or(0)..=most.to_u64().unwrap_or(earlier).min(earlier) {
            let now = d.and(path, d.eq(&instance.key, &d.int(COUNT_WIDTH, nth)));
            for (aspect, when, lanes) in &views {
                self.behaviour.observe(
                    d,
                    (Moment::Call(instance.class, nth as u32), *aspect),
                    d.and(now, *when),
                    lanes.clone(),
                );
            }
        }
        Ok(())
    }

    /// The watched bytes that a callee can read.
    pub(super) fn readable(
        &mut self,
        call: &Call<Terms>,
        state: &State,
        shield: Option<Shield>,
    ) -> Result<Vec<View>> {
        let d = self.d;
        let Shield { from_writes, from_reads } =
            shield.unwrap_or(Shield { from_writes: d.truth(false), from_reads: d.truth(false) });
        let public = call.public_access().reads();
        let mut views = if public { self.public_memory(state, from_writes, false)? } else { Vec::new() };
        for (_, when, _) in views.iter_mut().filter(|(aspect, ..)| *aspect == Aspect::SharedMemory) {
            *when = d.and(*when, d.not(from_reads));
        }
        for (index, arg) in call.args.iter().enumerate() {
            for (lane, pointer) in arg.pointers().enumerate() {
                let (object, offset) = (pointer.origin().object, self.inputs().watch().address);
                let aspect = Aspect::ArgumentMemory(index, lane);
                if let Some(size) = arg.copied {
                    let address = d.add(&d.resize(&pointer.bits, d.width(&offset)), &offset);
                    let byte = self.watched_byte(state, Watch { object, address }, d.truth(false))?;
                    views.push((aspect, d.ult(&offset, &d.int(d.width(&offset), size)), vec![byte]));
                } else if arg.access.reads()
                    && !(public && d.known_truth(self.is_public(state, object)) == Some(true))
                {
                    let address = d.add(&self.describe(object).base, &offset);
                    let (when, lanes) = self.view(state, Watch { object, address }, d.truth(false))?;
                    views.push((aspect, d.and(when, d.not(pointer.poison)), lanes));
                }
            }
        }
        Ok(views)
    }

    /// The watched bytes that any code can reach. At the `exit`, stack slots are gone.
    fn public_memory(&mut self, state: &State, shielded: Term, exit: bool) -> Result<Vec<View>> {
        let (d, watch) = (self.d, self.inputs().watch());
        let (when, lanes) = self.view(state, watch, shielded)?;
        let mut views = vec![(Aspect::SharedMemory, when, lanes)];
        for (index, public) in state.public_locals() {
            let local = &self.locals.all[index];
            if exit && !local.is_on_heap() {
                continue;
            }
            let (id, address) = (local.slot.id, d.add(&local.object.base, &watch.address));
            let (when, lanes) =
                self.view(state, Watch { object: self.id_of(index), address }, d.truth(false))?;
            // The target may keep an object from the outside only if the source gives it no pointer either.
            let public = if self.side == Side::Source { public } else { d.truth(true) };
            views.push((Aspect::LocalMemory(id), d.and(public, when), lanes));
        }
        Ok(views)
    }

    /// Whether a byte exists, its value, and whether its object has been freed.
    fn view(&mut self, state: &State, byte: Watch, shielded: Term) -> Result<(Term, Vec<Lane<Terms>>)> {
        let d = self.d;
        let object = self.describe(byte.object);
        let exists =
            d.and(object.writable, object.holds(d, &byte.address, &d.int(d.width(&byte.address), 1)));
        let dead = d.not(self.alive_in(state, byte.object));
        let value = self.watched_byte(state, byte, shielded)?.or_poison(d, dead);
        Ok((exists, vec![value, Lane::defined(d, d.and(dead, object.heap))]))
    }

    fn watched_byte(&mut self, state: &State, byte: Watch, shielded: Term) -> Result<Lane<Terms>> {
        let query = Query { spot: Spot::plain(byte.object, byte.address), size: 1, pointer: true, shielded };
        Ok(without_tags(self.d, &[self.read_at(state.memory, &query)?]).remove(0))
    }
}

/// Tags mean nothing outside the function.
fn without_tags(d: &Terms, lanes: &[Lane<Terms>]) -> Vec<Lane<Terms>> {
    let plain = |old: &bezoar_sem::Provenance<Terms>| bezoar_sem::Provenance::of(d, old.object);
    lanes.iter().map(|lane| Lane { provenance: lane.provenance.as_ref().map(plain), ..*lane }).collect()
}
