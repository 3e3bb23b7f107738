//! Calls.

mod allocator;
mod exception;
mod implied;
mod library;
mod unknown;

use bezoar_ir::{self as ir, Attribute, AttributeSet, Function, GlobalId, Instruction, Type};
use bezoar_num::Domain;
use smallvec::SmallVec;

pub use unknown::{Argument, Call, Callee, Effects, Reply, Signature};

use crate::exec::Result;
use crate::{Exec, Lane, Ub, Unsupported, Use, Value};

/// How a call came back.
pub struct Returned<D: Domain> {
    /// Meaningless if it unwinds.
    pub value: Value<D>,
    pub unwinds: D::Bool,
}

/// A call, with what is known of its callee.
pub(crate) struct Site<'s> {
    pub instruction: &'s Instruction,
    pub call: &'s ir::Call,
    /// The function called, if it is known and has the type that the call uses.
    pub callee: Option<(GlobalId, &'s Function)>,
    /// The attributes of that function, with those that its name implies.
    declared: Option<&'s ir::Attributes>,
}

impl<'s> Site<'s> {
    /// The attributes at one position of the call, and of the callee.
    fn both(&self, position: impl Fn(&'s ir::Attributes) -> &'s AttributeSet) -> [&'s AttributeSet; 2] {
        [position(&self.call.attributes), self.declared.map_or(AttributeSet::EMPTY, position)]
    }

    pub(crate) fn param(&self, index: usize) -> [&'s AttributeSet; 2] {
        self.both(|attributes| attributes.param(index))
    }

    pub(crate) fn result(&self) -> [&'s AttributeSet; 2] {
        self.both(|attributes| &attributes.result)
    }

    pub(crate) fn attributes(&self) -> impl Iterator<Item = &'s Attribute> + use<'s> {
        self.both(|attributes| &attributes.function).into_iter().flatten()
    }

    pub(crate) fn has(&self, attribute: &Attribute) -> bool {
        self.attributes().any(|held| held == attribute)
    }

    /// The operand bundles, but for the one that only says which exception handler the call is in.
    fn bundles(&self) -> impl Iterator<Item = &'s ir::Bundle> + use<'s> {
        self.call.bundles.iter().filter(|bundle| bundle.tag != "funclet")
    }

    /// Whether the callee may not access the caller's stack.
    pub(crate) fn is_tail(&self) -> bool {
        matches!(self.call.tail, Some(ir::TailCall::Tail | ir::TailCall::MustTail))
    }

    pub(crate) fn ty(&self) -> &'s Type {
        &self.instruction.ty
    }

    fn has_bundle_operands(&self) -> bool {
        self.bundles().any(|bundle| !bundle.operands.is_empty())
    }

    /// The index of an argument that has `attribute`.
    fn argument_with(&self, attribute: &Attribute) -> Option<usize> {
        (0..self.call.args.len()).find(|&index| self.param(index).iter().any(|set| set.has(attribute)))
    }

    /// The index of the argument that the callee promises to return.
    fn returned_argument(&self) -> Option<usize> {
        self.argument_with(&Attribute::Returned).filter(|&index| self.call.args[index].ty == *self.ty())
    }

    /// The value of an argument that the verifier requires to be a constant.
    pub(crate) fn immediate(&self, index: usize) -> u64 {
        self.call.args[index].as_int().and_then(|bits| bits.to_u64()).unwrap_or(u64::MAX)
    }
}

impl<D: Domain> Exec<'_, D> {
    pub(crate) fn call(&mut self, instruction: &Instruction, call: &ir::Call) -> Result<Returned<D>> {
        let (d, module) = (self.d, self.program.module);
        let (known, pointer) = self.callee(call)?;
        let callee = known.and_then(|id| Some((id, module.function(id)?)));
        if let Some((_, function)) = callee {
            self.ub_if(d.truth(function.convention != call.convention), Ub::BadCallee);
        }
        let callee = callee.filter(|(_, known)| known.signature == call.signature);
        let site = Site { instruction, call, callee, declared: callee.map(|(_, known)| &known.attributes) };
        let completed = self.completed_attributes(&site);
        let site = Site { declared: completed.as_ref().or(site.declared), ..site };
        let mut args = self.uses(&call.args)?;
        for (index, (arg, operand)) in args.iter_mut().zip(&call.args).enumerate() {
            *arg = self.pass(std::mem::take(arg), &operand.ty, site.param(index))?;
        }
        let Returned { value, mut unwinds } = match self.known_call(&site, &args)? {
            Some(returned) => returned,
            None => self.unknown_call(&site, known, pointer, &args)?,
        };
        if site.has(&Attribute::NoUnwind) {
            self.ub_if(unwinds, Ub::BrokenPromise("nounwind"));
            unwinds = d.truth(false);
        }
        let value = self.when(d.not(unwinds), |s| {
            s.ub_if(d.truth(site.has(&Attribute::NoReturn)), Ub::BrokenPromise("noreturn"));
            let value = s.with_metadata(value, instruction)?;
            s.annotated(value, site.ty(), &site.result())
        })?;
        Ok(Returned { value, unwinds })
    }

    /// The global that is called if that is plain, or else any pointer that is.
    fn callee(&mut self, call: &ir::Call) -> Result<(Option<GlobalId>, Option<Lane<D>>)> {
        let named = call.callee.as_global().filter(|&id| self.program.module.function(id).is_some());
        if named.is_some() || matches!(call.callee.value, ir::Value::Asm(_)) {
            return Ok((named, None));
        }
        let pointer = self.well_defined_operand(&call.callee, Use::Address)?;
        if !self.null_is_valid(&call.callee.ty) {
            self.ub_if(self.d.is_zero(&pointer.bits), Ub::BadCallee);
        }
        let known = self.machine.function_at(&pointer);
        Ok((known, known.is_none().then_some(pointer)))
    }

    fn pass(&mut self, value: Value<D>, ty: &Type, sets: [&AttributeSet; 2]) -> Result<Value<D>> {
        let attributes = sets.into_iter().flatten();
        let in_place = |a: &&Attribute| matches!(a, Attribute::InAlloca(_) | Attribute::Preallocated(_));
        if let Some(attribute) = attributes.clone().find(in_place) {
            return Err(Unsupported::construct(attribute.keyword()));
        }
        // The alignment of a `byval` argument is that of the copy.
        let copied = sets.iter().any(|set| set.byval().is_some());
        self.apply_attributes(value, ty, attributes.filter(|a| !(copied && matches!(a, Attribute::Align(_)))))
    }

    /// Runs a callee whose meaning is known: an intrinsic, a library function or a body.
    fn known_call(&mut self, site: &Site, args: &[Value<D>]) -> Result<Option<Returned<D>>> {
        let Some((id, function)) = site.callee else { return Ok(None) };
        let value = match function.intrinsic {
            Some(intrinsic) => self.intrinsic(intrinsic, site, args)?,
            None if site.has_bundle_operands() => None,
            None if function.body().is_some() && site.bundles().next().is_some() => None,
            // A body gets only its named arguments.
            None if self.starts_variable_arguments(function) => None,
            None if function.body().is_some() && !self.program.module[id].linkage.is_interposable() => {
                let args: SmallVec<[_; 4]> =
                    args.iter().take(function.signature.params.len()).cloned().collect();
                let returned = self.machine.enter(id, &args, self.frame)?;
                return returned.map(|returned| self.with_float_flags(site, returned)).transpose();
            }
            None => self.library_call(site, args)?,
        };
        Ok(value.map(|value| Returned { value, unwinds: self.d.truth(false) }))
    }

    fn starts_variable_arguments(&self, function: &Function) -> bool {
        let body = function.body().filter(|_| function.signature.variadic);
        let mut calls =
            body.into_iter().flat_map(|body| body.all_instructions()).filter_map(|(_, it)| it.op.call());
        calls.any(|call| self.program.module.intrinsic(call) == Some(ir::Intrinsic::VaStart))
    }

    fn with_float_flags(&mut self, site: &Site, returned: Returned<D>) -> Result<Returned<D>> {
        Ok(Returned {
            value: self.apply_float_flags(site.call.flags, site.ty(), returned.value)?,
            ..returned
        })
    }

    fn library_call(&mut self, site: &Site, args: &[Value<D>]) -> Result<Option<Value<D>>> {
        let Some(name) = self.library_name(site) else { return Ok(None) };
        if let Some(value) = self.standard_call(site, args)? {
            return Ok(Some(value));
        }
        match self.allocator(name, site, args)? {
            Some(value) => Ok(Some(value)),
            None => self.float_library(name, site, args),
        }
    }
}

impl<'a, D: Domain> Exec<'a, D> {
    /// The name of the callee, if it may be taken for the library function of that name.
    pub(crate) fn library_name(&self, site: &Site) -> Option<&'a str> {
        let global = &self.program.module[site.callee?.0];
        let name = global.name.as_str()?;
        let caller = &self.function().attributes.function;
        let disabled = |attribute: &Attribute| match attribute {
            Attribute::String { key, .. } => {
                key == "no-builtins" || key.strip_prefix("no-builtin-") == Some(name)
            }
            _ => false,
        };
        let refused = site.has(&Attribute::NoBuiltin) && !site.has(&Attribute::Builtin);
        (!refused && !global.linkage.is_local() && !caller.iter().any(disabled)).then_some(name)
    }
}
