//! Symbolic execution: from a function to its [`Behaviour`].

mod calls;
mod conflicts;
mod control;
mod cut;
mod dependence;
mod log;
mod merge;
mod objects;
mod observe;
mod path;
mod read;
mod schedule;
mod state;
mod undef;

use std::cell::{RefCell, RefMut};
use std::time::Instant;

use bezoar_ir::{EntityRef, Flags, GlobalId, Name, Ordering, Span, ValueId};
use bezoar_num::{Domain, Format};
use bezoar_sem::{
    Allocation, Arithmetic, Call, Choice, Doubt, Frame, Lane, Library, Machine, Object, Place, PoisonCause,
    Program, Provenance, Reply, Returned, Symbol, Ub, Unsupported, VScale, Value, Write,
};
use bezoar_smt::{GaveUp, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub(crate) use calls::CallSite;
pub(crate) use conflicts::Touch;
use cut::Cuts;
pub(crate) use cut::{Arrival, Carried, Cut};
use dependence::Unknowns;
use log::Log;
use merge::{Merger, Sinks};
use objects::Locals;
pub(crate) use objects::{Local, Slot};
use path::Paths;
use state::{Register, State};
use undef::Settled;
pub(crate) use undef::{Search, substitute};

use crate::behaviour::{Aspect, Behaviour, Hazard, Moment};
use crate::choices::Set;
use crate::fast_math::{self, Treatment};
use crate::inputs::{Inputs, Unknown};
use crate::loops::Scheme;
use crate::{Both, Options, Pair, Side, Verdict};

/// How exactly to encode. Whatever is left inexact keeps proofs sound.
#[derive(Clone)]
pub(crate) struct Plan<'n> {
    /// Whether the bytes of unknown memory are related across reads of different sizes and offsets.
    pub bytewise: bool,
    /// Whether a callee means its body even where both sides could call it alike.
    pub inline: bool,
    /// Whether the source's terms may stand in for the target's that refine them.
    pub merge: bool,
    pub arithmetic: Treatment,
    pub unroll: u32,
    /// The loops that are cut rather than unrolled.
    pub loops: Option<Scheme<'n>>,
    /// Where each allocation goes, in order. The rest get their own numbers.
    pub slots: Both<Vec<Slot>>,
    pub deadline: Instant,
}

/// One side, encoded.
#[derive(Default)]
pub(crate) struct Encoded {
    pub behaviour: Behaviour,
    pub locals: Vec<Local>,
    /// The indices of the locals that the outside may come to know of, in that order.
    pub shown: Vec<usize>,
    pub calls: Vec<CallSite>,
    pub touches: Vec<Touch>,
    pub cuts: Vec<Cut>,
    /// The address and value of each store.
    pub stored: Vec<(Term, Lane<Terms>)>,
    /// The path and address of each load and store that is not volatile.
    pub accessed: Vec<(Term, Term)>,
    /// The callees whose bodies were passed over.
    pub passed_over: Vec<Name>,
    /// The flags of the float arithmetic that allow rewrites.
    pub rewriting: Flags,
    /// Whether an address shows in a number or a comparison, or a number becomes an address.
    pub sees_addresses: bool,
}

/// A pair, encoded over the same inputs.
pub(crate) struct Encoding<'t> {
    pub inputs: Inputs<'t>,
    pub sides: Both<Encoded>,
    /// Whether a bytewise plan would know more.
    pub coarse: bool,
    /// Whether merging has made the target less defined.
    pub weakened: bool,
    pub deadline: Instant,
}

impl Encoding<'_> {
    pub(crate) fn is_overdue(&self) -> bool {
        Instant::now() > self.deadline
    }
    pub(crate) fn has_no_objects(&self) -> bool {
        self.inputs.named.is_empty()
            && self.inputs.unnamed.is_empty()
            && self.sides.iter().all(|side| side.locals.is_empty())
    }

    /// Whether no callee's body was passed over.
    pub(crate) fn is_whole(&self) -> bool {
        self.sides.iter().all(|side| side.passed_over.is_empty())
    }
}

/// The paths on which each condition for UB has been met.
type Hazards = FxHashMap<Term, SmallVec<[Term; 1]>>;

pub(crate) struct Encoder<'e, 't> {
    d: &'t Terms,
    side: Side,
    program: Program<'t>,
    inputs: &'e RefCell<Inputs<'t>>,
    plan: &'e Plan<'e>,
    options: &'e Options,
    paths: Paths<'t>,
    state: State,
    log: Log,
    cuts: Cuts,
    settled: Vec<Settled>,
    unknowns: Unknowns,
    locals: Locals,
    behaviour: Behaviour,
    hazards: Hazards,
    /// Those of the source, for the target.
    inherited: Hazards,
    calls: Vec<CallSite>,
    touches: Vec<Touch>,
    /// The path, address and ordering of each load and store.
    accesses: Vec<(Term, Term, Option<Ordering>)>,
    sinks: Sinks,
    /// The conditions of the source's selects.
    selectors: FxHashSet<Term>,
    merger: Option<Merger<'t>>,
    passed_over: Vec<Name>,
    rewriting: Flags,
    /// The values of the innermost function.
    values: Vec<Value<Terms>>,
    /// The running functions, outermost first.
    stack: Vec<GlobalId>,
    /// What the rules run in when no function is.
    outside: GlobalId,
    tags: u32,
    /// The tags below this are those of the outermost function's parameters.
    own_tags: u32,
    span: Span,
    steps: u32,
    coarse: bool,
    gave_up: Option<GaveUp>,
}

pub(crate) fn encode<'t>(
    d: &'t Terms,
    pair: Pair<'t>,
    options: &'t Options,
    vscale: &'t VScale,
    plan: &Plan,
) -> Result<Encoding<'t>, Verdict> {
    let programs = Both::new(|side| Program { module: pair[side].module, rules: &options.rules, vscale });
    let inputs = RefCell::new(Inputs::new(d, pair, programs));
    let Both { mut source, mut target } =
        Both::new(|side| Encoder::new(&inputs, side, pair[side].id, plan, options));
    let args = source.attempt(|it| it.inputs().arguments(options))?;
    let source_exits = source.attempt(|it| it.activate(pair.source.id, &args, None))?;
    source.add_conflicts();
    target.merger = source.merger();
    target.selectors = std::mem::take(&mut source.selectors);
    target.cuts.partners = std::mem::take(&mut source.cuts.all);
    target.inherited = std::mem::take(&mut source.hazards);
    let target_exits = target.attempt(|it| it.activate(pair.target.id, &args, None))?;
    target.add_conflicts();
    cut::link(&mut source, &mut target);
    target.keep_atomicity(&source);
    let shield = (source.changes_memory() || target.changes_memory()).then(|| source.shield());
    source.attempt(|it| it.observe_all(source_exits, shield))?;
    target.attempt(|it| it.observe_all(target_exits, shield))?;
    let coarse = source.coarse || target.coarse;
    let weakened = target.merger.take().is_some_and(|merger| merger.weakened);
    let sides = Both { source: source.into_encoded(), target: target.into_encoded() };
    Ok(Encoding { inputs: inputs.into_inner(), sides, coarse, weakened, deadline: plan.deadline })
}

impl<'e, 't> Encoder<'e, 't> {
    fn new(
        inputs: &'e RefCell<Inputs<'t>>,
        side: Side,
        function: GlobalId,
        plan: &'e Plan<'e>,
        options: &'e Options,
    ) -> Self {
        let (d, program) = (inputs.borrow().d, inputs.borrow().programs[side]);
        Self {
            d,
            side,
            program,
            inputs,
            plan,
            options,
            paths: Paths::new(d),
            state: State::start(),
            log: Log::default(),
            cuts: Cuts::default(),
            settled: Vec::new(),
            unknowns: Unknowns::default(),
            locals: Locals::default(),
            behaviour: Behaviour::default(),
            hazards: Hazards::default(),
            inherited: Hazards::default(),
            calls: Vec::new(),
            touches: Vec::new(),
            accesses: Vec::new(),
            sinks: Sinks::default(),
            selectors: FxHashSet::default(),
            merger: None,
            passed_over: Vec::new(),
            rewriting: Flags::empty(),
            values: Vec::new(),
            stack: Vec::new(),
            outside: function,
            tags: 0,
            own_tags: 0,
            span: program.module[function].name_span,
            steps: 0,
            coarse: false,
            gave_up: None,
        }
    }

    fn inputs(&self) -> RefMut<'e, Inputs<'t>> {
        self.inputs.borrow_mut()
    }

    /// Does `work`, or gives the verdict that its failure leaves.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Unsupported>) -> Result<T, Verdict> {
        let result =
            work(self).map_err(|what| Verdict::Unsupported { side: self.side, what, span: self.span })?;
        self.gave_up.take().map_or(Ok(result), |reason| Err(Verdict::Unknown(reason.into())))
    }

    fn changes_memory(&self) -> bool {
        !self.log.is_empty() || !self.locals.freed.is_empty() || self.locals.all.iter().any(Local::is_on_heap)
    }

    fn path(&self) -> Term {
        self.paths.condition(self.state.path)
    }

    /// Whether `condition` is among `hazards` on a path that this one extends.
    fn has_met(&self, hazards: &Hazards, condition: Term) -> bool {
        let paths = hazards.get(&condition);
        paths.is_some_and(|paths| self.paths.prefixes(self.state.path).any(|prefix| paths.contains(&prefix)))
    }

    fn into_encoded(self) -> Encoded {
        let Self { behaviour, locals, calls, touches, sinks, accesses, passed_over, rewriting, .. } = self;
        Encoded {
            behaviour,
            locals: locals.all,
            shown: locals.shown,
            calls,
            touches,
            cuts: self.cuts.all,
            stored: sinks.stored,
            accessed: accesses.into_iter().map(|(path, address, _)| (path, address)).collect(),
            passed_over,
            rewriting,
            sees_addresses: locals.addresses_seen,
        }
    }
}

impl Machine<Terms> for Encoder<'_, '_> {
    fn local(&self, id: ValueId) -> Value<Terms> {
        self.state.carried.get(&id).unwrap_or(&self.values[id.index()]).clone()
    }

    fn undef(&mut self, width: u32, lane: u32) -> Term {
        self.inputs().choices.any_of(Set::Any { width, lane })
    }

    fn separate(&mut self, uses: &mut [Value<Terms>]) {
        self.inputs().choices.separate(uses);
    }

    fn settle(&mut self, value: &Value<Terms>) -> Value<Terms> {
        self.inputs().choices.settle(self.side, value)
    }

    fn pin(&mut self, bits: &Term) -> (Term, Term) {
        let (member, varies) = self.inputs().choices.pin(*bits);
        (self.merge_pin(member), varies)
    }

    /// Where the source branches on the condition instead, it has only one member.
    fn selector(&mut self, condition: &Term) -> Term {
        if self.side == Side::Source {
            self.selectors.insert(*condition);
        } else if !self.selectors.contains(condition) {
            let (member, varies) = self.inputs().choices.pin(*condition);
            if self.has_met(&self.inherited, varies) {
                return member;
            }
        }
        *condition
    }

    fn choose(&mut self, choice: Choice, width: u32, given: &[&Term]) -> Term {
        self.inputs().choices.choose(self.side, choice, width, given)
    }

    fn library(&mut self, d: &Terms, function: Library, format: Format, operands: &[Term]) -> Term {
        let unknown = Unknown::Library(function, format, operands.last().map_or(0, |last| d.width(last)));
        self.inputs().apply(unknown, format.width(), operands)
    }

    fn computed(&mut self, arithmetic: Arithmetic<Terms>, result: Lane<Terms>) -> Lane<Terms> {
        let d = self.d;
        self.rewriting |= fast_math::permissions(&arithmetic);
        match self.plan.arithmetic {
            Treatment::Untried | Treatment::Exact => result,
            Treatment::Marked => self.inputs().marks.mark(d, arithmetic, result),
            Treatment::Unrounded => {
                self.doubt_if(
                    d.not(fast_math::is_real(d, self.side, &arithmetic, result.bits)),
                    fast_math::DOUBT,
                );
                result
            }
        }
    }

    fn ub_if(&mut self, condition: Term, _: Ub) {
        if self.d.known_truth(condition) != Some(false) && !self.has_met(&self.hazards, condition) {
            let (path, inherited) = (self.path(), self.has_met(&self.inherited, condition));
            self.behaviour.hazards.push(Hazard { path, condition, inherited });
            self.hazards.entry(condition).or_default().push(path);
        }
    }

    fn poisons_if(&mut self, _: Term, _: PoisonCause) {}

    fn doubt_if(&mut self, condition: Term, doubt: Doubt) {
        let condition = self.inputs().choices.canonical(condition);
        self.behaviour.doubts.push((doubt, self.d.and(self.path(), condition)));
    }

    fn diverge_if(&mut self, condition: Term) {
        let d = self.d;
        let count = Lane::defined(d, self.state.get(d, Register::OrderedCalls));
        self.behaviour.observe(
            d,
            (Moment::Diverge, Aspect::Protocol),
            d.and(self.path(), condition),
            vec![count],
        );
        self.state.path = self.paths.extend(self.state.path, d.not(condition));
    }

    fn fresh_tag(&mut self) -> u32 {
        self.tags += 1;
        self.tags - 1
    }

    fn symbol(&mut self, symbol: Symbol) -> Result<Lane<Terms>, Unsupported> {
        let id = self.inputs().symbol(self.program, symbol)?;
        Ok(Lane::pointer(self.d, self.inputs().object(id).base, Provenance::of(self.d, id)))
    }

    fn function_at(&self, pointer: &Lane<Terms>) -> Option<GlobalId> {
        let inputs = self.inputs();
        let named =
            inputs.named_object(pointer.origin().object).filter(|named| named.object.base == pointer.bits)?;
        let Symbol::Global(id) = named.symbol[self.side]? else { return None };
        self.program.module.function(id).map(|_| id)
    }

    fn allocate(&mut self, allocation: Allocation<Terms>) -> Lane<Terms> {
        self.new_local(allocation)
    }

    fn allocations(&self) -> u32 {
        self.locals.all.len() as u32
    }

    fn object(&mut self, id: &Term) -> Object<Terms> {
        self.describe(*id)
    }

    fn is_alive(&mut self, id: &Term) -> Term {
        self.alive_in(&self.state.clone(), *id)
    }

    fn set_alive(&mut self, when: Term, id: &Term, alive: bool) {
        self.change_life(when, *id, alive);
    }

    fn observe_address(&mut self, pointer: &Lane<Terms>) {
        self.locals.addresses_seen = true;
        for (index, _) in self.candidates(pointer.origin().object) {
            self.locals.all[index].address_seen = true;
        }
    }

    fn expose(&mut self, pointer: &Lane<Terms>) {
        self.publish(pointer.origin());
        self.note_integer(pointer);
    }

    fn resolve(&mut self, address: &Term) -> Provenance<Terms> {
        self.provenance_at(*address)
    }

    fn touch(&mut self, when: Term, place: &Place<Terms>, size: &Term, writes: bool) {
        self.note_touch(when, place, *size, writes);
    }

    fn note_atomicity(&mut self, pointer: &Lane<Terms>, ordering: Option<Ordering>) {
        self.accesses.push((self.path(), pointer.bits, ordering));
    }

    fn read(&mut self, place: &Place<Terms>, size: u64, pointer: bool) -> Result<Lane<Terms>, Unsupported> {
        self.load_in_loops(place, size, pointer)
    }

    fn write(&mut self, when: Term, place: &Place<Terms>, write: Write<Terms>) -> Result<(), Unsupported> {
        self.store(when, place, write);
        Ok(())
    }

    fn enter(
        &mut self,
        function: GlobalId,
        args: &[Value<Terms>],
        caller: &Frame<Terms>,
    ) -> Result<Option<Returned<Terms>>, Unsupported> {
        self.inline(function, args, caller)
    }

    fn call(&mut self, call: Call<Terms>) -> Result<Reply<Terms>, Unsupported> {
        self.call_unknown(call)
    }
}
