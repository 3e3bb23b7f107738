//! Calls: of bodies, which run in place, and of unknown code, which is uninterpreted functions.

use bezoar_ir::{GlobalId, Location};
use bezoar_num::Domain;
use bezoar_sem::{Argument, Call, Callee, Frame, Lane, Reply, Returned, Shape, Unsupported, Value};
use bezoar_smt::{Term, Terms};

use super::Encoder;
use super::control::Edge;
use super::log::Entry;
use super::state::{Register, State};
use crate::inputs::{COUNT_WIDTH, Class, Instance, Part, Scalar, Unknown};

type Result<T> = std::result::Result<T, Unsupported>;

/// After this many instructions, a callee that may be passed over is.
const INLINE_STEPS: u32 = 20_000;
const KEY_WIDTH: u32 = 24;

/// A call of unknown code.
pub(crate) struct CallSite {
    pub call: Call<Terms>,
    /// The call with one member of each argument.
    pub(super) pinned: Call<Terms>,
    pub instance: Instance,
    /// For an unordered call, its key for each member of its arguments.
    pub varying_key: Term,
    /// For an unordered call, its arguments and the watched bytes that it can read.
    pub inputs: Vec<Term>,
    pub path: Term,
    /// The state that the callee finds.
    pub(super) state: State,
    /// The tags of the pointers that the callee may have, and how many tags there were.
    pub(super) tags: Term,
    pub(super) tags_issued: u32,
    pub result: Vec<Scalar>,
    pub unwinds: Term,
    pub diverges: Term,
    pub undefined: Term,
}

impl CallSite {
    pub(crate) fn frees_before(&self, d: &Terms) -> Term {
        self.state.get(d, Register::Frees)
    }
}

impl Encoder<'_, '_> {
    pub(super) fn inline(
        &mut self,
        function: GlobalId,
        args: &[Value<Terms>],
        caller: &Frame<Terms>,
    ) -> Result<Option<Returned<Terms>>> {
        let (d, module) = (self.d, self.program.module);
        let name = &module[function].name;
        let depth = self.stack.iter().filter(|&&running| running == function).count() as u32;
        let trusted = self.options.rules.is_compositional() && !self.options.distrusted.contains(name);
        if trusted && (!self.plan.inline || self.steps > INLINE_STEPS) {
            self.passed_over.extend((!self.passed_over.contains(name)).then(|| name.clone()));
            return Ok(None);
        }
        let result = &module.function(function).expect("it has a body").signature.result;
        let poison: Value<Terms> =
            self.program.shapes(result)?.iter().map(|&shape| Lane::poison(d, shape)).collect();
        let mut edges = Vec::new();
        let (span, mut stuck) = (self.span, self.state.clone());
        if depth > self.plan.unroll {
            self.behaviour.cutoffs.push(self.path());
        } else {
            let exits = self.activate(function, args, Some(caller))?;
            let flag = |unwinds| [Lane::defined(d, d.truth(unwinds))].into();
            edges.extend(exits.returned.map(|Edge { state, mut values }| Edge {
                state,
                values: vec![values.remove(0), flag(false)],
            }));
            edges.extend(
                exits
                    .unwound
                    .map(|Edge { state, .. }| Edge { state, values: vec![poison.clone(), flag(true)] }),
            );
        }
        self.span = span;
        let Some(Edge { state, mut values }) = self.join_edges(edges) else {
            stuck.path = self.paths.extend(stuck.path, d.truth(false));
            self.state = stuck;
            return Ok(Some(Returned { value: poison, unwinds: d.truth(false) }));
        };
        self.state = state;
        Ok(Some(Returned { unwinds: values[1][0].bits, value: values.swap_remove(0) }))
    }

    pub(super) fn call_unknown(&mut self, call: Call<Terms>) -> Result<Reply<Terms>> {
        let call = self.as_indirect(&call).unwrap_or(call);
        let (d, effects) = (self.d, call.effects);
        let class = self.inputs().class(&call.signature, effects.ordered);
        let pinned = call.map(|lane| lane.map(d, d, |&part| self.inputs().choices.canonical(part)));
        let tags = self.hand_over(&call, &pinned);
        let (varying_key, inputs) = match effects.ordered {
            true => (self.state.get(d, Register::Calls(class)), Vec::new()),
            false => self.unordered_key(class, &call, &pinned)?,
        };
        let instance = Instance { class, key: self.inputs().choices.canonical(varying_key) };
        let outcome = |unknown, possible| {
            if possible { self.inputs().apply(unknown, 1, &[instance.key]) } else { d.truth(false) }
        };
        let unwinds = outcome(Unknown::Unwinds(class), effects.unwinds);
        let diverges = outcome(Unknown::Diverges(class), effects.diverges);
        let undefined = outcome(Unknown::Undefined(class), effects.undefined);
        let (result, value) = self.result(&pinned, instance, varying_key, tags)?;
        let (path, state, tags_issued) = (self.path(), self.state.clone(), self.tags);
        if pinned.public_access().writes()
            || pinned.args.iter().any(|arg| arg.access.writes() && arg.pointers().next().is_some())
        {
            self.state.memory = self.log.push(Entry::Call { before: state.memory, site: self.calls.len() });
        }
        let counted = [
            (Register::OrderedCalls, effects.ordered),
            (Register::Calls(class), effects.ordered),
            (Register::Frees, effects.frees),
        ];
        for (register, _) in counted.into_iter().filter(|&(_, counts)| counts) {
            self.state.update(d, register, |count| d.add(&count, &d.int(COUNT_WIDTH, 1)));
        }
        self.calls.push(CallSite {
            call,
            pinned,
            instance,
            varying_key,
            inputs,
            path,
            state,
            tags,
            tags_issued,
            result,
            unwinds,
            diverges,
            undefined,
        });
        Ok(Reply { value, unwinds, diverges, undefined })
    }

    /// A direct call as one through the callee's address, if that is taken and only such calls have been
    /// made. So a target may test a pointer and call directly.
    fn as_indirect(&self, call: &Call<Terms>) -> Option<Call<Terms>> {
        let (inputs, Callee::Named(name)) = (self.inputs(), &call.signature.callee) else { return None };
        let named =
            inputs.named.iter().find(|named| named.name.global == *name && named.name.block.is_none())?;
        let (mut indirect, address) = (call.clone(), Argument::address(self.d, named.object.base));
        indirect.signature.callee = Callee::Indirect;
        indirect.signature.params.push((address.ty.clone(), None));
        indirect.args.push(address);
        let is_known =
            |call: &Call<Terms>| inputs.find_class(&call.signature, call.effects.ordered).is_some();
        (is_known(&indirect) && !is_known(call)).then_some(indirect)
    }

    /// Publishes what the callee can keep or find, and gives the tags of the pointers that it may have.
    fn hand_over(&mut self, call: &Call<Terms>, pinned: &Call<Terms>) -> Term {
        let d = self.d;
        for (arg, pointer) in
            call.args.iter().flat_map(|arg| arg.pointers().map(move |pointer| (arg, pointer)))
        {
            for (index, _) in self.candidates(pointer.origin().object) {
                if arg.copied.is_none() {
                    self.show(index);
                }
                if arg.access.reads() || arg.copied.is_some() {
                    self.publish_contents(index);
                }
            }
            if arg.kept {
                self.publish(pointer.origin());
            }
        }
        let given = pinned.args.iter().filter(|arg| arg.copied.is_none()).flat_map(Argument::pointers);
        given.fold(self.state.get(d, Register::PublicTags), |tags, pointer| {
            d.bit_or(&tags, &pointer.origin().tags)
        })
    }

    /// A key that is the same where the arguments are, and plainly all that the callee can read.
    fn unordered_key(
        &mut self,
        class: Class,
        call: &Call<Terms>,
        pinned: &Call<Terms>,
    ) -> Result<(Term, Vec<Term>)> {
        let (d, rules, state) = (self.d, self.program.rules, self.state.clone());
        let visible = |lane: &Lane<Terms>| {
            let object = lane.provenance.as_ref().map(|provenance| provenance.object);
            let clean = match lane.poison_bits {
                Some(mask) => d.bit_and(&lane.bits, &d.bit_not(&mask)),
                None => d.ite(lane.poison, &d.int(d.width(&lane.bits), 0), &lane.bits),
            };
            [clean, lane.marks(d, rules)].into_iter().chain(object)
        };
        let mut args: Vec<_> = call
            .args
            .iter()
            .filter(|arg| arg.copied.is_none())
            .flat_map(|arg| &arg.value)
            .flat_map(visible)
            .collect();
        let sees_events = call.effects.memory.get(Location::InaccessibleMem).reads();
        args.push(if sees_events { state.get(d, Register::OrderedCalls) } else { d.int(COUNT_WIDTH, 0) });
        let mut memory = Vec::new();
        for (_, when, lanes) in self.readable(pinned, &state, None)? {
            memory.extend(
                lanes.iter().flat_map(visible).map(|part| d.ite(when, &part, &d.int(d.width(&part), 0))),
            );
        }
        let mut inputs = self.inputs();
        let fresh = inputs.states.len() as u32;
        let version = *inputs.states.entry(memory.clone()).or_insert(fresh);
        let key = inputs.apply(Unknown::Key(class, version), KEY_WIDTH, &args);
        Ok((key, [args, memory].concat()))
    }

    fn result(
        &mut self,
        call: &Call<Terms>,
        instance: Instance,
        varying_key: Term,
        tags: Term,
    ) -> Result<(Vec<Scalar>, Value<Terms>)> {
        let (d, class) = (self.d, instance.class);
        let given = call.args.iter().filter(|arg| arg.returned).flat_map(Argument::pointers);
        let locals: Vec<_> = given
            .flat_map(|pointer| self.candidates(pointer.origin().object))
            .chain(self.state.public_locals())
            .collect();
        let (mut scalars, mut value) = (Vec::new(), Value::new());
        for (index, &shape) in self.program.shapes(&call.signature.result)?.iter().enumerate() {
            let unknown = |part: Part| Unknown::Result(class, index, part);
            let mut scalar = self.inputs().scalar(unknown, shape, &[instance.key]);
            scalar.object = scalar.object.map(|code| self.admit(code, locals.iter().copied()));
            let mut lane = self.inputs().lane(scalar);
            if varying_key != instance.key {
                // The result follows the members of the arguments, and may have undef bits besides.
                let varying = self.inputs().scalar(unknown, shape, &[varying_key]);
                let noise = self.inputs().lane(Scalar { bits: d.int(shape.width, 0), ..scalar });
                let bits = d.bit_xor(&varying.bits, &noise.bits);
                lane = Lane { provenance: lane.provenance, ..Lane::marked(d, bits, varying.poison) };
            }
            if let Some(provenance) = &mut lane.provenance {
                let any = self.inputs().apply(
                    Unknown::Tags(Some(class), index),
                    Shape::TAGS_WIDTH,
                    &[instance.key],
                );
                provenance.tags = d.bit_and(&any, &tags);
            }
            scalars.push(scalar);
            value.push(lane);
        }
        Ok((scalars, value))
    }
}
