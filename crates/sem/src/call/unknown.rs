//! Calls of code that is known only by its attributes.

use std::fmt;
use std::sync::Arc;

use bezoar_ir::{
    self as ir, Access, Atomic, Attribute, AttributeSet, CallingConvention, CaptureParts, GlobalId,
    InlineAsm, Intrinsic, Location, MemoryEffects, Name, Text, Type,
};
use bezoar_num::Domain;

use super::{Returned, Site};
use crate::exec::Result;
use crate::frame::{Promise, may_keep, param_access};
use crate::{Allocation, Contents, Doubt, Exec, Lane, Shape, Storage, Ub, Value, Write};

/// The operand bundles that stand for code which runs with the call.
const BUNDLES_WITH_CODE: &[&str] = &["clang.arc.attachedcall", "ptrauth", "kcfi", "cfguardtarget"];

/// Unknown code, named in a way that holds across modules.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Named(Name),
    /// Whatever is at the address in the last argument.
    Indirect,
    Asm(Arc<InlineAsm>),
    /// The device behind a volatile access.
    Volatile,
    /// The other threads, at an atomic operation.
    Atomic(Text, Atomic),
    /// The part of an instruction that is up to the target, or of a library function that is left open.
    Builtin(&'static str),
    /// A write to a stream, with this format. Plain text is an array of bytes for a `%s`.
    Output(Text),
}

impl fmt::Display for Callee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => write!(f, "@{name}"),
            Self::Indirect => f.write_str("an indirect call"),
            Self::Asm(_) => f.write_str("inline assembly"),
            Self::Volatile => f.write_str("a volatile access"),
            Self::Atomic(..) => f.write_str("an atomic operation"),
            Self::Builtin(name) => write!(f, "`{name}`"),
            Self::Output(format) => write!(f, "a write of `{format}` to a stream"),
        }
    }
}

/// What two calls must share to be calls of the same code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub callee: Callee,
    /// The type of each argument, and any bytes that it passes by value.
    pub params: Vec<(Type, Option<u64>)>,
    pub result: Type,
    pub convention: CallingConvention,
    pub bundles: Vec<Text>,
}

/// What unknown code may do, besides what it does through its arguments.
#[derive(Clone, Copy, Debug)]
pub struct Effects {
    pub memory: MemoryEffects,
    /// Whether each call must be kept, and in order. Otherwise what it does follows from what it reads.
    pub ordered: bool,
    pub frees: bool,
    pub unwinds: bool,
    pub diverges: bool,
    /// Whether it may have UB that nothing else accounts for.
    pub undefined: bool,
}

impl Effects {
    /// An event that only takes its place in the order.
    pub(crate) const EVENT: Self = Self {
        memory: MemoryEffects::all(Access::None),
        ordered: true,
        frees: false,
        unwinds: false,
        diverges: false,
        undefined: false,
    };
}

pub struct Argument<D: Domain> {
    pub ty: Type,
    pub value: Value<D>,
    /// What the callee may do to the objects that it points to.
    pub access: Access,
    /// Whether the callee may keep it.
    pub kept: bool,
    /// Whether the callee may return it.
    pub returned: bool,
    /// The number of bytes that the callee gets a copy of, in place of the pointer.
    pub copied: Option<u64>,
}

impl<D: Domain> Argument<D> {
    /// The same argument with another value.
    fn with_value(&self, value: Value<D>) -> Self {
        Self { ty: self.ty.clone(), value, ..*self }
    }

    /// The last argument of an indirect call.
    pub fn address(d: &D, address: D::Bits) -> Self {
        Self::plain(&Type::Int(d.width(&address)), [Lane::defined(d, address)].into())
    }

    /// An argument that the callee only looks at.
    pub(crate) fn plain(ty: &Type, value: Value<D>) -> Self {
        Self { ty: ty.clone(), value, access: Access::None, kept: false, returned: false, copied: None }
    }

    pub fn pointers(&self) -> impl Iterator<Item = &Lane<D>> + Clone {
        self.value.iter().filter(|lane| lane.provenance.is_some())
    }
}

pub struct Call<D: Domain> {
    pub signature: Signature,
    pub args: Vec<Argument<D>>,
    pub effects: Effects,
}

impl<D: Domain> Clone for Call<D> {
    fn clone(&self) -> Self {
        self.map(Lane::clone)
    }
}

impl<D: Domain> Call<D> {
    /// The call with each lane of its arguments converted.
    pub fn map(&self, mut convert: impl FnMut(&Lane<D>) -> Lane<D>) -> Self {
        let args = self.args.iter().map(|arg| arg.with_value(arg.value.iter().map(&mut convert).collect()));
        Self { signature: self.signature.clone(), args: args.collect(), effects: self.effects }
    }

    /// What may be done to memory that any code can reach.
    pub fn public_access(&self) -> Access {
        self.effects.memory.get(Location::Other)
    }

    /// Whether the callee may do what passes `kind` to `object`, which any code can reach if `public`.
    pub fn reaches(&self, d: &D, object: &D::Bits, public: D::Bool, kind: fn(Access) -> bool) -> D::Bool {
        let given = self.args.iter().filter(|arg| kind(arg.access)).flat_map(Argument::pointers);
        let given = d.any(given.map(|pointer| d.eq(&pointer.origin().object, object)));
        d.or(given, d.and(public, d.truth(kind(self.public_access()))))
    }

    /// A bit for each thing that the attributes allow. A target may allow more than its source, not less.
    pub fn permissions(&self) -> Vec<bool> {
        let locations = [Location::Other, Location::InaccessibleMem].map(|at| self.effects.memory.get(at));
        let accesses = locations.into_iter().flat_map(|access| [access.reads(), access.writes()]);
        let pointers = self.args.iter().filter(|arg| arg.pointers().next().is_some());
        let per_argument =
            pointers.flat_map(|arg| [arg.access.reads(), arg.access.writes(), arg.kept, arg.returned]);
        accesses.chain([self.effects.frees]).chain(per_argument).collect()
    }
}

/// What unknown code did. If several conditions hold, the last one counts.
pub struct Reply<D: Domain> {
    pub value: Value<D>,
    pub unwinds: D::Bool,
    pub diverges: D::Bool,
    pub undefined: D::Bool,
}

impl<D: Domain> Exec<'_, D> {
    /// Makes an event that is part of an instruction, and gives its result.
    pub(crate) fn event(
        &mut self,
        callee: Callee,
        args: Vec<Argument<D>>,
        result: &Type,
        effects: Effects,
    ) -> Result<Value<D>> {
        let signature = signature(callee, &args, result);
        Ok(self.perform(Call { signature, args, effects }, false)?.value)
    }

    pub(super) fn perform(&mut self, call: Call<D>, must_return: bool) -> Result<Returned<D>> {
        if call.effects.ordered {
            self.side_effect(Some(&call.signature), call.args.iter().flat_map(|arg| &arg.value));
        }
        let reply = self.machine.call(call)?;
        self.ub_if(reply.undefined, Ub::InCallee);
        if must_return || self.frame.must_return() {
            self.ub_if(reply.diverges, Ub::BrokenPromise("willreturn"));
        } else {
            self.diverge_if(reply.diverges);
        }
        Ok(Returned { value: reply.value, unwinds: reply.unwinds })
    }

    pub(super) fn unknown_call(
        &mut self,
        site: &Site,
        known: Option<GlobalId>,
        pointer: Option<Lane<D>>,
        values: &[Value<D>],
    ) -> Result<Returned<D>> {
        let (d, call) = (self.d, site.call);
        let callee = match (&call.callee.value, known) {
            (ir::Value::Asm(asm), _) => Callee::Asm(asm.clone()),
            (_, Some(id)) => Callee::Named(self.program.module[id].name.clone()),
            _ => Callee::Indirect,
        };
        if let Some(doubt) = self.callee_doubt(site, &callee) {
            self.doubt_if(d.truth(true), doubt);
        }
        for bundle in call.bundles.iter().filter(|bundle| BUNDLES_WITH_CODE.contains(&bundle.tag.as_str())) {
            self.doubt_if(d.truth(true), Doubt::Opaque(bundle.tag.clone()));
        }
        let effects = self.effects(site);
        let mut args: Vec<_> = values
            .iter()
            .enumerate()
            .map(|(index, value)| self.argument(site, index, value, effects))
            .collect();
        self.check_arguments(site, &args, effects)?;
        let callee = self.plain_form(site, &mut args).map_or(callee, Callee::Named);
        for operand in site.bundles().flat_map(|bundle| &bundle.operands) {
            args.push(Argument {
                access: Access::Read,
                ..Argument::plain(&operand.ty, self.operand(operand)?)
            });
        }
        args.extend(pointer.map(|pointer| Argument::address(d, pointer.bits)));
        let bundles = site.bundles().map(|bundle| bundle.tag.clone()).collect();
        let signature =
            Signature { convention: call.convention, bundles, ..signature(callee, &args, site.ty()) };
        let never_loops = site.has(&Attribute::MustProgress) && !effects.memory.anywhere().writes();
        let mut returned =
            self.perform(Call { signature, args, effects }, never_loops || site.has(&Attribute::WillReturn))?;
        if site.callee.is_some_and(|(_, function)| function.intrinsic == Some(Intrinsic::Guard)) {
            // Where its condition fails, the function goes on elsewhere.
            let holds = self.well_defined(&values[0][0], crate::Use::Condition);
            self.diverge_if(d.is_zero(&holds.bits));
        }
        if let Some(index) = site.returned_argument() {
            returned.value = values[index].clone();
        } else if site.result().iter().any(|set| set.has(&Attribute::NoAlias)) && site.ty().is_ptr() {
            returned.value[0] = self.fresh_result(site, &returned.value[0]);
        }
        if let [result] = &returned.value[..] {
            self.when(d.not(returned.unwinds), |s| s.check_allocated_size(site, values, result))?;
        }
        self.with_float_flags(site, returned)
    }

    /// What is missed by taking the callee for unknown code.
    fn callee_doubt(&self, site: &Site, callee: &Callee) -> Option<Doubt> {
        use Intrinsic as I;
        let is_opaque = match site.callee {
            Some((_, function)) => match function.intrinsic {
                Some(intrinsic) => {
                    !matches!(intrinsic, I::Trap | I::UbsanTrap | I::DebugTrap | I::SideEffect)
                }
                None => self.starts_variable_arguments(function),
            },
            // A function that is named is called with another type than its own.
            None => *callee != Callee::Indirect,
        };
        if is_opaque { Some(Doubt::Opaque(callee.to_string().into())) } else { self.library_doubt(site) }
    }

    fn effects(&self, site: &Site) -> Effects {
        let sets = site.both(|attributes| &attributes.function);
        let [at_call, mut declared] = sets.map(|set| set.memory().unwrap_or_default());
        if site.bundles().next().is_some() {
            declared = MemoryEffects::default();
        }
        let memory = at_call.intersect(declared);
        let writes = memory.with(Location::ArgMem, Access::None).anywhere().writes();
        // A body may freeze, so two runs of it on the same inputs need not agree.
        let has_body =
            site.callee.is_some_and(|(_, function)| !matches!(function.definition, ir::Definition::Declared));
        let volatile = matches!(&site.call.callee.value, ir::Value::Asm(asm) if asm.side_effects);
        let ordered = writes || has_body || volatile || site.has(&Attribute::Convergent);
        let frees = writes && !site.has(&Attribute::NoFree);
        // Other attributes make these outcomes UB, so that a target may drop them.
        let fallible = ordered || !site.has(&Attribute::Speculatable);
        Effects {
            memory,
            ordered,
            frees,
            unwinds: fallible,
            diverges: fallible,
            undefined: fallible && !ordered,
        }
    }

    fn argument(&self, site: &Site, index: usize, value: &Value<D>, effects: Effects) -> Argument<D> {
        let sets = site.param(index);
        let plain = Argument::plain(&site.call.args[index].ty, value.clone());
        if let Some(ty) = sets.iter().find_map(|set| set.byval()) {
            return Argument { copied: Some(self.program.alloc_size(ty)), ..plain };
        }
        let may_return = |set: &&AttributeSet| {
            set.captures().is_none_or(|c| c.returned.intersects(CaptureParts::PROVENANCE))
        };
        // Code that cannot write or unwind has nowhere to keep a pointer.
        let can_keep = effects.memory.anywhere().writes() || !site.has(&Attribute::NoUnwind);
        Argument {
            access: sets.iter().fold(effects.memory.get(Location::ArgMem), |access, set| {
                access.intersect(param_access(set))
            }),
            kept: can_keep && sets.iter().all(|set| may_keep(set)),
            returned: sets.iter().all(may_return),
            ..plain
        }
    }

    /// Doubts a tail call that may access the caller's stack through `pointers`.
    pub(super) fn check_tail<'p>(&mut self, site: &Site, pointers: impl Iterator<Item = &'p Lane<D>>)
    where
        D: 'p,
    {
        for pointer in pointers.filter(|_| site.is_tail()) {
            self.doubt_if(self.is_own_slot(pointer), Doubt::Promise("tail"));
        }
    }

    /// Doubts a call that may do more to memory than the running functions promise.
    pub(super) fn check_effects(&mut self, args: &[Argument<D>], effects: Effects) {
        let d = self.d;
        for index in 0..self.frame.promises.len() {
            let Promise::Memory { effects: promised, birth, tags } = self.frame.promises[index] else {
                continue;
            };
            let own = effects.memory.with(Location::ArgMem, Access::None);
            let mut exceeds = d.truth(own.intersect(promised) != own);
            for (arg, pointer) in
                args.iter().flat_map(|arg| arg.pointers().map(move |pointer| (arg, pointer)))
            {
                let object = self.machine.object(&pointer.origin().object);
                let [as_argument, as_other] = [Location::ArgMem, Location::Other]
                    .map(|at| d.truth(arg.access.intersect(promised.get(at)) != arg.access));
                let is_other = d.is_zero(&d.bit_and(&pointer.origin().tags, &d.int(Shape::TAGS_WIDTH, tags)));
                exceeds = d.or(
                    exceeds,
                    d.all([
                        object.is_older(d, birth),
                        object.writable,
                        d.ite_bool(is_other, as_other, as_argument),
                    ]),
                );
            }
            self.doubt_if(exceeds, Doubt::CalleeAccess);
        }
    }

    fn check_arguments(&mut self, site: &Site, args: &[Argument<D>], effects: Effects) -> Result<()> {
        let d = self.d;
        self.check_tail(site, accessed(args));
        self.check_effects(args, effects);
        // What the callee initializes is dead, if it has no other way to read it.
        let only_way = !effects.memory.get(Location::Other).reads() && accessed(args).count() == 1;
        for (index, arg) in args.iter().enumerate().filter(|(_, arg)| arg.access.writes()) {
            for attribute in site.param(index).into_iter().flatten() {
                let Attribute::Initializes(ranges) = attribute else { continue };
                if !only_way || !site.has(&Attribute::NoUnwind) {
                    self.doubt_if(d.truth(true), Doubt::Promise("initializes"));
                    continue;
                }
                let pointer = self.well_defined(&arg.value[0], crate::Use::Address);
                for &(low, high) in ranges {
                    let place = self.plain_place(&pointer)?.offset(d, low as u64);
                    let fill = Write::Fill {
                        size: self.size(high.abs_diff(low)),
                        contents: Contents::Uninitialized,
                    };
                    self.machine.write(self.guard, &place, fill)?;
                }
            }
        }
        Ok(())
    }

    /// A `noalias` result: null, or an object that nothing else can reach.
    fn fresh_result(&mut self, site: &Site, result: &Lane<D>) -> Lane<D> {
        let d = self.d;
        let (address, _) = self.machine.pin(&result.bits);
        let align = site.result().iter().filter_map(|set| set.align()).max().unwrap_or(1);
        let (fails, maker) = (d.is_zero(&address), site.instruction.result);
        let fresh = self.machine.allocate(Allocation {
            storage: Storage::Heap,
            size: None,
            align,
            fails,
            may_fail: false,
            alive: true,
            maker,
        });
        fresh.with_bits(d.resize(&fresh.bits, d.width(&address))).or_poison(d, result.poison)
    }
}

/// The pointers through which a callee may access memory.
fn accessed<D: Domain>(args: &[Argument<D>]) -> impl Iterator<Item = &Lane<D>> {
    args.iter().filter(|arg| arg.access != Access::None).flat_map(Argument::pointers)
}

pub(super) fn signature<D: Domain>(callee: Callee, args: &[Argument<D>], result: &Type) -> Signature {
    let params = args.iter().map(|arg| (arg.ty.clone(), arg.copied)).collect();
    Signature {
        callee,
        params,
        result: result.clone(),
        convention: CallingConvention::C,
        bundles: Vec::new(),
    }
}
