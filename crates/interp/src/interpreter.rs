//! Control flow, and the choices of a run.

use std::collections::{BTreeMap, BTreeSet};

use bezoar_ir::{BlockId, Body, EntityRef, GlobalId, InstId, Op, ValueId};
use bezoar_num::{BinaryOp, Bits, Concrete, Domain, UnaryOp};
use bezoar_sem::{
    Allocation, Call, Choice, Doubt, Exec, Frame, Lane, Machine, Next, Object, Place, PoisonCause, Program,
    Provenance, Reply, Returned, Shape, Symbol, Ub, Unsupported, Value, Write, endless_run,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::cycle::Cycle;
use crate::dependence::{self, Tracked};
use crate::lazy::{Lazy, Number, Truth};
use crate::memory::Memory;
use crate::oracle::Pattern;
use crate::{Ending, Input, Location, ObjectId, Oracle, Run, Script, Seen, Site, TraceStep, Uniform, World};

/// Past this weight a value that depends on undef is narrowed to one member.
const MAX_WEIGHT: u32 = 1 << 12;
/// How many times a run looks at a value for a member that gives UB.
const TRIES: usize = 6;
/// A long trace keeps so many of its first steps, and of its last.
const TRACE_EDGE: usize = 4_096;
const MAX_DEPTH: usize = 2_000;

/// How to run a function.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub program: Program<'a>,
    pub world: &'a World,
    pub script: &'a Script,
    /// The bytes to record at each call of unknown code, and at the end.
    pub watched: &'a [Location],
    pub max_steps: u64,
    pub trace: bool,
}

/// Calls `function`, which must have a body, with the world's arguments.
pub fn run(function: GlobalId, settings: Settings, oracle: &mut dyn Oracle) -> Run {
    dependence::run(oracle, |oracle, tracked| {
        let d = &Lazy::default();
        let mut interpreter = Interpreter { tracked, ..Interpreter::new(d, function, settings, oracle) };
        let ending =
            interpreter.start(function).unwrap_or_else(|what| Ending::Unsupported(what, interpreter.site));
        let broken = interpreter.changed_invariant();
        interpreter.run.doubts.extend(broken.then_some(Doubt::Invariant));
        (Run { ending: interpreter.stopped.unwrap_or(ending), ..interpreter.run }, interpreter.tracked)
    })
}

/// The `size` bytes at `offset` in a constant global, if they are plain numbers.
pub fn constant_bytes(program: Program, global: GlobalId, offset: u64, size: u64) -> Option<Bits> {
    let (_, ty) = program.constant_initializer(global)?;
    let (function, _) = program.module.functions().next()?;
    let (d, world, script, oracle) =
        (&Lazy::default(), &World::default(), &Script::default(), &mut Uniform(false));
    let settings = Settings { program, world, script, watched: &[], max_steps: u64::MAX, trace: false };
    let mut interpreter = Interpreter::new(d, function, settings, oracle);
    let object = interpreter.memory.symbol(&settings, Symbol::Global(global));
    let bytes = interpreter.bytes(Location { object, offset }, size).ok()?;
    let plain = offset.checked_add(size)? <= program.alloc_size(ty) && interpreter.memory.objects.len() == 1;
    let known = bytes
        .iter()
        .map(|byte| byte.bits.known().filter(|_| plain && byte.poison == d.truth(false)).cloned());
    known.collect::<Option<Vec<_>>>()?.into_iter().reduce(|low, high| high.concat(&low))
}

pub(crate) struct Interpreter<'a> {
    pub d: &'a Lazy,
    pub settings: Settings<'a>,
    pub oracle: &'a mut dyn Oracle,
    pub tracked: Tracked,
    pub memory: Memory,
    /// Those of the innermost function.
    locals: Vec<Value<Lazy>>,
    pub site: Site,
    depth: usize,
    /// The length at which the trace is next thinned.
    trace_limit: usize,
    tags: u32,
    poison: Option<PoisonCause>,
    /// Whether some function has promised anything about memory.
    pub restricted: bool,
    /// How often each unknown code has been called, in order and not.
    pub calls_made: FxHashMap<(bezoar_sem::Signature, bool), u32>,
    /// Why the run has ended. The rule at hand runs on, to no effect.
    pub stopped: Option<Ending>,
    pub run: Run,
}

type Result<T> = std::result::Result<T, Unsupported>;

impl<'a> Interpreter<'a> {
    fn new(d: &'a Lazy, function: GlobalId, settings: Settings<'a>, oracle: &'a mut dyn Oracle) -> Self {
        let run = Run {
            ending: Ending::Exhausted,
            calls: Vec::new(),
            memory: Vec::new(),
            written: BTreeSet::new(),
            allocated: BTreeMap::new(),
            trace: Vec::new(),
            last_poison: None,
            chose: false,
            saw_address: false,
            doubts: Vec::new(),
            steps: 0,
        };
        Self {
            d,
            settings,
            oracle,
            tracked: Tracked::default(),
            memory: Memory::new(&settings),
            locals: Vec::new(),
            site: Site { function, instruction: None },
            depth: 0,
            trace_limit: 4 * TRACE_EDGE,
            tags: 0,
            poison: None,
            restricted: false,
            calls_made: FxHashMap::default(),
            stopped: None,
            run,
        }
    }

    fn start(&mut self, function: GlobalId) -> Result<Ending> {
        let Settings { program, world, .. } = self.settings;
        let params = program.module.function(function).map_or(&[][..], |function| &function.signature.params);
        let mut args = Vec::new();
        for (ty, inputs) in params.iter().zip(&world.args) {
            args.push(self.inputs(&program.shapes(ty)?, inputs));
        }
        let Returned { value, unwinds } = self.activate(function, &args, None)?;
        let unwinds = self.holds(unwinds);
        if self.stopped.is_none() {
            self.run.memory = self.final_memory(&value, unwinds)?;
        }
        Ok(if unwinds { Ending::Unwound } else { Ending::Returned(self.see(&value)) })
    }

    pub(crate) fn exec<'e>(&'e mut self, frame: &'e mut Frame<Lazy>) -> Exec<'e, Lazy> {
        let (d, program) = (self.d, self.settings.program);
        Exec::new(d, self, program, frame)
    }

    fn activate(
        &mut self,
        function: GlobalId,
        args: &[Value<Lazy>],
        caller: Option<&Frame<Lazy>>,
    ) -> Result<Returned<Lazy>> {
        let body = self.settings.program.module.function(function).and_then(|function| function.body());
        let body = body.expect("only a function with a body is run");
        let frame = &mut Frame::new(function, caller);
        let outer = std::mem::replace(&mut self.site, Site { function, instruction: None });
        let mut locals = self.exec(frame).enter(args)?;
        self.restricted |= frame.restricts_memory();
        locals.resize(body.values.len(), Value::new());
        let locals = std::mem::replace(&mut self.locals, locals);
        self.record(body.params());
        let returned = self.run_body(body, frame)?;
        (self.locals, self.site) = (locals, outer);
        Ok(returned)
    }

    fn run_body(&mut self, body: &'a Body, frame: &mut Frame<Lazy>) -> Result<Returned<Lazy>> {
        let d = self.d;
        let mut rest = &body[BlockId::ENTRY].instructions[..];
        let (mut block, mut cycle) = (BlockId::ENTRY, Cycle::default());
        while let (Some((&id, later)), None) = (rest.split_first(), &self.stopped) {
            let instruction = &body[id];
            (rest, self.site.instruction) = (later, Some(id));
            self.spend(1);
            let step = self.exec(frame).step(instruction)?;
            if matches!(step.next, Next::Return) {
                let value = self.exec(frame).leave(step.value)?;
                self.record(None);
                return Ok(Returned { value, unwinds: d.truth(false) });
            }
            if let Some(result) = instruction.result {
                self.locals[result.index()] = step.value;
            }
            self.record(instruction.result);
            match step.next {
                Next::UnwindIf(condition) | Next::UnwindOrJump(condition, _) if self.holds(condition) => {
                    self.exec(frame).unwind();
                    break;
                }
                Next::Jump(edges) | Next::UnwindOrJump(_, edges) => {
                    let Some(&(target, _)) = edges.iter().find(|&&(_, taken)| self.holds(taken)) else {
                        break;
                    };
                    rest = self.enter_block(body, frame, block, target)?;
                    block = target;
                    let changes =
                        self.memory.changes + (self.run.calls.len() + self.run.allocated.len()) as u64;
                    if let Some(blocks) = cycle.enter(block, &self.locals, changes) {
                        self.site.instruction = Some(id);
                        self.never_finish(frame, blocks);
                    }
                }
                _ => {}
            }
        }
        let result = &self
            .settings
            .program
            .module
            .function(self.site.function)
            .expect("it is running")
            .signature
            .result;
        let value =
            self.settings.program.shapes(result)?.iter().map(|&shape| Lane::poison(d, shape)).collect();
        Ok(Returned { value, unwinds: d.truth(true) })
    }

    /// Ends a run that goes round `blocks` for ever.
    fn never_finish(&mut self, frame: &Frame<Lazy>, blocks: &[BlockId]) {
        let module = self.settings.program.module;
        let own =
            module.function(self.site.function).and_then(|function| endless_run(module, function, blocks));
        let ub = own.or(frame.must_return().then_some(Ub::BrokenPromise("willreturn")));
        self.stop(ub.map_or(Ending::Diverged(self.site), |ub| Ending::Undefined(ub, self.site)));
    }

    /// Runs the phis of `block`, and gives its other instructions.
    fn enter_block(
        &mut self,
        body: &'a Body,
        frame: &mut Frame<Lazy>,
        from: BlockId,
        block: BlockId,
    ) -> Result<&'a [InstId]> {
        let mut values = SmallVec::<[_; 4]>::new();
        for (id, instruction) in body.block_instructions(block) {
            let Op::Phi { incoming, .. } = &instruction.op else { break };
            let (operand, _) =
                incoming.iter().find(|(_, edge)| *edge == from).expect("the verifier checks phis");
            values.push((id, self.exec(frame).operand(operand)?));
        }
        self.exec(frame).arrive(block);
        let rest = &body[block].instructions[values.len()..];
        for (id, value) in values {
            self.site.instruction = Some(id);
            let value = self.exec(frame).phi(&body[id], value)?;
            body[id].result.into_iter().for_each(|result| self.locals[result.index()] = value.clone());
            self.record(body[id].result);
        }
        Ok(rest)
    }

    pub(crate) fn stop(&mut self, ending: Ending) {
        if self.stopped.is_none() {
            (self.stopped, self.run.last_poison) = (Some(ending), self.poison);
        }
    }

    /// Counts `steps` of work, and says whether the run may go on.
    pub(crate) fn spend(&mut self, steps: u64) -> bool {
        self.run.steps = self.run.steps.saturating_add(steps);
        if self.run.steps > self.settings.max_steps {
            self.stop(Ending::Exhausted);
        }
        self.stopped.is_none()
    }

    /// Adds the instruction at hand to the trace. Looking at its values is no choice of the run's.
    fn record(&mut self, values: impl IntoIterator<Item = ValueId>) {
        let poison = self.poison.take();
        if !self.settings.trace || self.stopped.is_some() {
            return;
        }
        let see = |lane: &Lane<Lazy>| {
            let mut looks = Pattern::ALL.into_iter().map(|mut pattern| self.d.look(&mut pattern).lane(lane));
            let depends_on_undef = self.d.varies(lane);
            let first = looks.next().expect("there are patterns");
            let others = looks.take_while(|_| depends_on_undef).filter(|look| *look != first);
            let second = others.min_by_key(|look| !look.poison).unwrap_or_else(|| first.clone());
            Seen { looks: [first, second], depends_on_undef }
        };
        let values =
            values.into_iter().map(|id| (id, self.locals[id.index()].iter().map(see).collect())).collect();
        self.run.trace.push(TraceStep { site: self.site, depth: self.depth, values, poison });
        if self.run.trace.len() > self.trace_limit {
            self.thin_trace();
        }
    }

    /// Drops the middle of the trace, but for the calls and the last run there of each instruction.
    fn thin_trace(&mut self) {
        let Run { trace, calls, .. } = &mut self.run;
        let key = |site: Site| (site.function, site.instruction);
        let calls: FxHashSet<_> = calls.iter().map(|call| key(call.site)).collect();
        let (end, mut seen) = (trace.split_off(trace.len() - TRACE_EDGE), FxHashSet::default());
        let middle = trace.split_off(TRACE_EDGE).into_iter().rev();
        let kept: Vec<_> =
            middle.filter(|step| calls.contains(&key(step.site)) || seen.insert(key(step.site))).collect();
        trace.extend(kept.into_iter().rev().chain(end));
        self.trace_limit = trace.len() * 2;
    }

    pub(crate) fn see(&mut self, lanes: &[Lane<Lazy>]) -> Vec<Seen> {
        let [first, second] = [(); 2].map(|()| self.sample(lanes));
        let seen =
            |((lane, first), second)| Seen { looks: [first, second], depends_on_undef: self.d.varies(lane) };
        lanes.iter().zip(first).zip(second).map(seen).collect()
    }

    pub(crate) fn sample(&mut self, lanes: &[Lane<Lazy>]) -> Vec<Lane<Concrete>> {
        let mut look = self.d.look(self.oracle);
        lanes.iter().map(|lane| look.lane(lane)).collect()
    }

    /// Several members of a set, first the one in which all undef is zero.
    fn members(&mut self, number: &Number) -> Vec<Bits> {
        self.run.chose = true;
        let extremes = [false, true].map(|bit| self.d.look(&mut Uniform(bit)).number(number));
        extremes.into_iter().chain((0..TRIES).map(|_| self.d.look(self.oracle).number(number))).collect()
    }

    /// Whether `condition` holds, for some member if it depends on undef.
    pub(crate) fn holds(&mut self, condition: Truth) -> bool {
        match condition {
            Truth::Known(value) => value,
            Truth::Varying(id) => self.members(&Number::Varying(id)).iter().any(|bit| !bit.is_zero()),
        }
    }

    /// The value of a number that the rules have pinned, or else one member.
    pub(crate) fn value(&mut self, number: &Number) -> u64 {
        let bits = number.known().cloned().unwrap_or_else(|| self.members(number).remove(0));
        bits.to_u64().unwrap_or(u64::MAX)
    }

    pub(crate) fn id(&mut self, object: &Number) -> ObjectId {
        ObjectId(self.value(object) as u32)
    }

    pub(crate) fn inputs(&mut self, shapes: &[Shape], inputs: &[Input]) -> Value<Lazy> {
        let lane = |(index, &shape): (usize, &Shape)| match inputs.get(index) {
            Some(input) => self.input(input, shape.pointer),
            None => Lane::zero(self.d, shape),
        };
        shapes.iter().enumerate().map(lane).collect()
    }

    /// An input, with any undef and poison as the rules have them.
    pub(crate) fn input(&self, input: &Input, pointer: bool) -> Lane<Lazy> {
        let (d, rules, width) = (self.d, self.settings.program.rules, input.bits.width());
        let mut lane = match &input.poison_bits {
            Some(mask) if input.poison && rules.poison_width(width) > 1 => {
                Lane::marked(d, d.constant(&input.bits), d.constant(mask))
            }
            _ => Lane::new(d.constant(&input.bits), d.truth(input.poison)),
        };
        if !input.undef.is_zero() && rules.has_undef_inputs() {
            let fixed = input.bits.binary(BinaryOp::And, &input.undef.unary(UnaryOp::Not));
            lane.bits = d.bit_or(&d.constant(&fixed), &d.bit_and(&d.undef(width), &d.constant(&input.undef)));
        } else if !input.undef.is_zero() && !rules.settles_memory() {
            lane = lane.or_poison(d, d.truth(true));
        }
        Lane { provenance: pointer.then(|| self.provenance(input.object)), ..lane }
    }

    pub(crate) fn provenance(&self, object: ObjectId) -> Provenance<Lazy> {
        Provenance::of(self.d, self.d.int(Shape::OBJECT_WIDTH, object.0.into()))
    }
}

impl Machine<Lazy> for Interpreter<'_> {
    fn local(&self, id: ValueId) -> Value<Lazy> {
        self.locals[id.index()].clone()
    }

    fn undef(&mut self, width: u32, _lane: u32) -> Number {
        self.d.undef(width)
    }

    fn separate(&mut self, uses: &mut [Value<Lazy>]) {
        for value in uses {
            if value.iter().any(|lane| {
                self.d.weight(&lane.bits).max(self.d.weight(&self.d.to_bit(lane.poison))) > MAX_WEIGHT
            }) {
                *value = self.settle(value);
            }
            self.d.reuse(value);
        }
    }

    fn settle(&mut self, value: &Value<Lazy>) -> Value<Lazy> {
        let d = self.d;
        self.run.chose |= value.iter().any(|lane| d.varies(lane));
        self.sample(value).iter().map(|lane| lane.map(&Concrete, d, |part| d.constant(part))).collect()
    }

    fn pin(&mut self, bits: &Number) -> (Number, Truth) {
        if bits.known().is_some() {
            return (bits.clone(), Truth::Known(false));
        }
        let members = self.members(bits);
        (self.d.constant(&members[0]), Truth::Known(members.iter().any(|member| *member != members[0])))
    }

    fn choose(&mut self, choice: Choice, width: u32, given: &[&Number]) -> Number {
        self.run.chose = true;
        let given =
            given.iter().map(|operand| operand.known().cloned()).collect::<Option<SmallVec<[_; 3]>>>();
        if let Some(shared) = &mut self.tracked.shared {
            let choose = || self.oracle.choose(choice, width, &given.unwrap_or_default());
            return self.d.constant(shared.choices.entry((self.site, choice, width)).or_insert_with(choose));
        }
        match given {
            Some(given) => Number::Known(self.oracle.choose(choice, width, &given)),
            None => self.d.undef(width),
        }
    }

    fn ub_if(&mut self, condition: Truth, ub: Ub) {
        if self.holds(condition) {
            self.stop(Ending::Undefined(ub, self.site));
        }
    }

    fn poisons_if(&mut self, condition: Truth, cause: PoisonCause) {
        if self.settings.trace && self.poison.is_none() {
            let bit = self.d.to_bit(condition);
            let happens =
                Pattern::ALL.into_iter().any(|mut pattern| !self.d.look(&mut pattern).number(&bit).is_zero());
            self.poison = happens.then_some(cause);
        }
    }

    fn doubt_if(&mut self, condition: Truth, doubt: Doubt) {
        // The marks of the bytes tell whether an invariant load is in doubt.
        if self.stopped.is_none()
            && doubt != Doubt::Invariant
            && self.holds(condition)
            && !self.run.doubts.contains(&doubt)
        {
            self.run.doubts.push(doubt);
        }
    }

    fn diverge_if(&mut self, condition: Truth) {
        if self.holds(condition) {
            self.stop(Ending::Diverged(self.site));
        }
    }

    fn fresh_tag(&mut self) -> u32 {
        self.tags += 1;
        self.tags - 1
    }

    fn symbol(&mut self, symbol: Symbol) -> Result<Lane<Lazy>> {
        let id = self.memory.symbol(&self.settings, symbol);
        Ok(self.pointer_to(id))
    }

    fn function_at(&self, pointer: &Lane<Lazy>) -> Option<GlobalId> {
        let address = pointer.bits.known()?.to_u64()?;
        self.memory
            .objects
            .values()
            .filter(|object| object.base == address)
            .find_map(|object| object.function)
    }

    fn allocate(&mut self, allocation: Allocation<Lazy>) -> Lane<Lazy> {
        self.new_object(allocation)
    }

    fn allocations(&self) -> u32 {
        self.run.allocated.len() as u32
    }

    fn object(&mut self, id: &Number) -> Object<Lazy> {
        self.describe(id)
    }

    fn is_alive(&mut self, id: &Number) -> Truth {
        let id = self.id(id);
        Truth::Known(self.memory.get(id).is_some_and(|object| object.alive))
    }

    fn set_alive(&mut self, when: Truth, id: &Number, alive: bool) {
        if self.holds(when) {
            let id = self.id(id);
            self.change_life(id, alive);
        }
    }

    fn observe_address(&mut self, pointer: &Lane<Lazy>) {
        self.run.saw_address |= self.id(&pointer.origin().object).is_local();
    }

    fn expose(&mut self, pointer: &Lane<Lazy>) {
        let id = self.id(&pointer.origin().object);
        self.memory.escape(id);
        if let Some(address) = pointer.bits.known().and_then(Bits::to_u64) {
            self.memory.exposed.insert(address, pointer.origin().clone());
        }
    }

    fn resolve(&mut self, address: &Number) -> Provenance<Lazy> {
        let address = self.value(address);
        self.memory
            .exposed
            .get(&address)
            .cloned()
            .unwrap_or_else(|| self.provenance(self.memory.object_at(address)))
    }

    fn touch(&mut self, when: Truth, place: &Place<Lazy>, size: &Number, writes: bool) {
        if !place.marks.is_empty() && self.holds(when) {
            self.mark_bytes(place, size, writes);
        }
    }

    fn read(&mut self, place: &Place<Lazy>, size: u64, pointer: bool) -> Result<Lane<Lazy>> {
        self.read_bytes(place, size, pointer)
    }

    fn write(&mut self, when: Truth, place: &Place<Lazy>, write: Write<Lazy>) -> Result<()> {
        if self.stopped.is_none() && self.holds(when) { self.write_bytes(place, write) } else { Ok(()) }
    }

    fn enter(
        &mut self,
        function: GlobalId,
        args: &[Value<Lazy>],
        caller: &Frame<Lazy>,
    ) -> Result<Option<Returned<Lazy>>> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            self.stop(Ending::Exhausted);
        }
        let returned = self.activate(function, args, Some(caller))?;
        self.depth -= 1;
        Ok(Some(returned))
    }

    fn call(&mut self, call: Call<Lazy>) -> Result<Reply<Lazy>> {
        self.call_unknown(call)
    }
}
