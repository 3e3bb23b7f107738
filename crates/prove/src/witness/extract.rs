//! Reading the interpreter's inputs off a model.

use bezoar_interp::{Input, Location, ObjectId, Outcome, Placement, Response, Script, SharedObject, World};
use bezoar_num::{Bits, Domain};
use bezoar_smt::{Model, Term, Terms};
use rustc_hash::FxHashMap;

use crate::encode::{CallSite, Encoding};
use crate::inputs::{COUNT_WIDTH, Class, Inputs, Read, Scalar, Unknown};
use crate::{Both, Side};

struct Extractor<'a, 't> {
    d: &'t Terms,
    inputs: &'a mut Inputs<'t>,
    model: &'a Model,
    world: World,
    bases: FxHashMap<ObjectId, u64>,
    responses: FxHashMap<(Class, Bits), usize>,
}

/// The world that `models` share, and the script of each side under its own.
pub(super) fn extract(encoding: &mut Encoding, models: Both<&Model>) -> (World, Both<Script>) {
    let Encoding { inputs, sides, .. } = encoding;
    let (d, world) = (inputs.d, World::default());
    let mut it = Extractor {
        d,
        inputs,
        model: models.target,
        world,
        bases: FxHashMap::default(),
        responses: FxHashMap::default(),
    };
    for id in (1..=it.inputs.named.len() as u32).map(ObjectId) {
        it.add_object(id);
        it.world.symbols.insert(it.inputs.named[id.0 as usize - 1].name.clone(), id);
    }
    it.world.args = it
        .inputs
        .args
        .clone()
        .iter()
        .map(|lanes| lanes.iter().map(|lane| it.input(lane)).collect())
        .collect();
    let scripts = Both::new(|side: Side| {
        it.model = models[side];
        let mut script = Script::default();
        for local in sides[side].locals.iter().filter(|local| models[side].holds(d, local.path)) {
            let (object, base) = (ObjectId(local.slot.id), it.number(local.placed.base));
            it.bases.insert(object, base);
            script.placements.push(Placement {
                object,
                base,
                size: it.number(local.placed.size),
                fails: it.holds(local.unlucky),
            });
        }
        for site in sides[side].calls.iter().filter(|site| models[side].holds(d, site.path)) {
            it.add_call(site, &mut script);
        }
        script
    });
    for model in models.iter() {
        it.model = model;
        for id in it.inputs.unnamed.clone() {
            it.object(id);
        }
        it.inputs.reads.clone().iter().for_each(|read| it.add_read(read));
    }
    for site in sides.iter().flat_map(|side| &side.calls).filter(|site| site.call.effects.frees) {
        it.add_frees(site);
    }
    (it.world, scripts)
}

impl Extractor<'_, '_> {
    fn number(&self, term: Term) -> u64 {
        self.model.eval(self.d, term).to_u64().unwrap_or(u64::MAX)
    }

    fn holds(&self, condition: Term) -> bool {
        self.model.holds(self.d, condition)
    }

    fn death(&mut self, id: ObjectId) -> u64 {
        let death = self.inputs.apply(Unknown::Death, COUNT_WIDTH, &[self.inputs.object_id(id.0)]);
        self.number(death)
    }

    fn add_object(&mut self, id: ObjectId) {
        if id == ObjectId::NONE || id.is_local() || self.world.objects.contains_key(&id) {
            return;
        }
        let term = self.inputs.object_id(id.0);
        let object = self
            .inputs
            .named_object(term)
            .map(|named| named.object)
            .unwrap_or_else(|| self.inputs.unnamed_object(term));
        let (base, size, heap) =
            (self.number(object.base), self.number(object.size), self.holds(object.heap));
        let (writable, alive) = (self.holds(object.writable), !heap || self.death(id) > 0);
        self.bases.insert(id, base);
        self.world.objects.insert(id, SharedObject { base, size, writable, heap, alive });
    }

    fn object(&mut self, term: Term) -> ObjectId {
        let id = ObjectId(self.number(term) as u32);
        self.add_object(id);
        id
    }

    fn input(&mut self, scalar: &Scalar) -> Input {
        let object = scalar.object.map_or(ObjectId::NONE, |object| self.object(object));
        let [bits, undef, marks] =
            [scalar.bits, scalar.undef, scalar.poison].map(|term| self.model.eval(self.d, term));
        let poison = !marks.is_zero();
        Input { bits, undef, poison, poison_bits: (poison && !marks.is_ones()).then_some(marks), object }
    }

    fn add_call(&mut self, site: &CallSite, script: &mut Script) {
        let key = (site.instance.class, self.model.eval(self.d, site.instance.key));
        let index = self.responses.get(&key).copied().unwrap_or_else(|| {
            let outcomes = [
                (site.undefined, Outcome::Undefined),
                (site.diverges, Outcome::Diverges),
                (site.unwinds, Outcome::Unwinds),
            ];
            let outcome =
                outcomes.into_iter().find(|&(happens, _)| self.holds(happens)).map(|(_, outcome)| outcome);
            let value = site.result.iter().map(|scalar| self.input(scalar)).collect();
            self.world.responses.push(Response {
                outcome: outcome.unwrap_or_default(),
                value,
                ..Response::default()
            });
            self.world.responses.len() - 1
        });
        self.responses.insert(key, index);
        let signature = site.call.signature.clone();
        if site.call.effects.ordered {
            self.world.ordered.insert((signature, self.number(site.instance.key) as u32), index);
        } else {
            script.unordered.push((signature, index));
        }
    }

    fn add_frees(&mut self, site: &CallSite) {
        let key = (site.instance.class, self.model.eval(self.d, site.instance.key));
        let Some(&index) = self.responses.get(&key).filter(|_| self.holds(site.path)) else { return };
        let before = self.number(site.frees_before(self.d));
        let mut ids: Vec<_> = self.bases.keys().copied().collect();
        ids.sort_unstable();
        ids.retain(|&id| {
            self.death(id) <= before + u64::from(!id.is_local())
                && self.world.objects.get(&id).is_none_or(|object| object.heap)
        });
        self.world.responses[index].frees = ids;
    }

    fn add_read(&mut self, read: &Read) {
        let (object, value) = (self.object(read.object), self.input(&read.value));
        let Some(&base) = self.bases.get(&object) else { return };
        let start = self.d.sub(&read.address, &self.d.int(self.d.width(&read.address), base));
        let start = self.number(start);
        if self.world.objects.get(&object).is_some_and(|object| start >= object.size) {
            return;
        }
        let bytes = match read.after {
            None => &mut self.world.bytes,
            Some(instance) => {
                let Some(&index) =
                    self.responses.get(&(instance.class, self.model.eval(self.d, instance.key)))
                else {
                    return;
                };
                if read.written.is_some_and(|written| !self.holds(written)) {
                    return;
                }
                &mut self.world.responses[index].writes
            }
        };
        for index in 0..value.bits.width() / 8 {
            let [bits, undef] = [&value.bits, &value.undef].map(|whole| whole.extract(8 * index, 8));
            let poison_bits = value.poison_bits.as_ref().map(|marks| marks.extract(8 * index, 8));
            let poison = poison_bits.as_ref().map_or(value.poison, |marks| !marks.is_zero());
            let byte = Input { bits, undef, poison, poison_bits, object: ObjectId::NONE };
            let byte =
                bytes.entry(Location { object, offset: start.wrapping_add(index.into()) }).or_insert(byte);
            if index == 0 && read.value.object.is_some() {
                byte.object = value.object;
            }
        }
    }
}
