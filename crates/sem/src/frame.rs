//! Entering and leaving a function, and the promises that hold in between.

use bezoar_ir::{
    Access, Attribute, AttributeSet, CaptureParts, EntityRef, Function, GlobalId, Location, MemoryEffects,
    NodeId, Type, ValueId,
};
use bezoar_num::Domain;

use crate::effect::Detours;
use crate::exec::Result;
use crate::{Doubt, Exec, Lane, Shape, Ub, Unsupported, Value};

/// One activation of a function.
pub struct Frame<D: Domain> {
    pub(crate) function: GlobalId,
    /// Those of the callers too.
    pub(crate) promises: Vec<Promise>,
    /// How many of the promises are the callers'.
    inherited: usize,
    outermost: bool,
    args: Vec<Value<D>>,
    /// The objects that die when the function is left.
    pub(crate) stack: Vec<D::Bits>,
    /// The allocas that have lifetime markers, once they have been looked for.
    pub(crate) marked: Option<Vec<ValueId>>,
    /// The alias scopes declared so far, and a number for their present instance.
    pub(crate) scopes: (Vec<NodeId>, Option<u32>),
    pub(crate) detours: Detours<D>,
}

/// What the attributes of a running function promise.
#[derive(Clone)]
pub(crate) enum Promise {
    /// Something about the pointers that carry `tag`.
    Param {
        tag: u32,
        attributes: AttributeSet,
    },
    /// Only these effects, on objects older than `birth`. The pointer arguments carry `tags`.
    Memory {
        effects: MemoryEffects,
        tags: u64,
        birth: u32,
    },
    NoFree {
        birth: u32,
    },
    WillReturn,
}

impl<D: Domain> Frame<D> {
    pub fn new(function: GlobalId, caller: Option<&Self>) -> Self {
        let promises = caller.map(|caller| caller.promises.clone()).unwrap_or_default();
        let inherited = promises.len();
        let outermost = caller.is_none();
        Self {
            function,
            promises,
            inherited,
            outermost,
            args: vec![],
            stack: vec![],
            marked: None,
            scopes: (vec![], None),
            detours: Detours::new(caller.map(|caller| &caller.detours)),
        }
    }

    pub(crate) fn is_outermost(&self) -> bool {
        self.outermost
    }

    /// Whether a function on the stack restricts what may be done to memory.
    pub fn restricts_memory(&self) -> bool {
        self.promises.iter().any(|promise| !matches!(promise, Promise::WillReturn))
    }

    /// Whether never finishing would be UB.
    pub fn must_return(&self) -> bool {
        self.promises.iter().any(|promise| matches!(promise, Promise::WillReturn))
    }
}

impl<'a, D: Domain> Exec<'a, D> {
    pub(crate) fn function(&self) -> &'a Function {
        self.program.module.function(self.frame.function).expect("a frame belongs to a function")
    }

    pub(crate) fn null_is_valid(&self, pointer: &Type) -> bool {
        *pointer.scalar() != Type::PTR
            || self.function().attributes.function.has(&Attribute::NullPointerIsValid)
    }

    /// Starts the function, and gives the values of its parameters.
    pub fn enter(&mut self, args: &[Value<D>]) -> Result<Vec<Value<D>>> {
        let function = self.function();
        let effects = function.attributes.function.memory();
        let by_argument =
            effects.is_some_and(|effects| effects.get(Location::ArgMem) != effects.get(Location::Other));
        let mut tags = 0;
        for (index, (arg, ty)) in args.iter().zip(&function.signature.params).enumerate() {
            let attributes = function.attributes.param(index);
            let mut value = self.parameter(arg, ty, attributes, ValueId::new(index))?;
            if ty.scalar().is_ptr() && (by_argument || attributes.iter().any(restricts_access)) {
                tags |= self.tag(&mut value, attributes);
            }
            self.frame.args.push(value);
        }
        // The copies of `byval` arguments count as the caller's.
        let birth = self.machine.allocations();
        let has = |attribute| function.attributes.function.has(&attribute);
        let promises = &mut self.frame.promises;
        promises.extend(effects.map(|effects| Promise::Memory { effects, tags, birth }));
        promises.extend(has(Attribute::NoFree).then_some(Promise::NoFree { birth }));
        promises.extend(has(Attribute::WillReturn).then_some(Promise::WillReturn));
        Ok(self.frame.args.clone())
    }

    fn parameter(
        &mut self,
        arg: &Value<D>,
        ty: &Type,
        attributes: &AttributeSet,
        id: ValueId,
    ) -> Result<Value<D>> {
        let in_place =
            |attribute: &&Attribute| matches!(attribute, Attribute::InAlloca(_) | Attribute::Preallocated(_));
        if let Some(attribute) = attributes.iter().find(in_place) {
            return Err(Unsupported::construct(attribute.keyword()));
        }
        let arg = self.with_unknowns(arg.clone());
        let Some(copied) = attributes.byval() else { return self.annotated(arg, ty, &[attributes]) };
        // The alignment is that of the copy.
        let original =
            self.apply_attributes(arg, ty, attributes.iter().filter(|a| !matches!(a, Attribute::Align(_))))?;
        let align = attributes.align().unwrap_or_else(|| self.program.module.layout.abi_align(copied));
        Ok([self.copy_by_value(&original[0], ty, copied, align, id)?].into())
    }

    /// Marks pointers as based on a parameter with `attributes`, and gives the mark.
    fn tag(&mut self, pointers: &mut Value<D>, attributes: &AttributeSet) -> u64 {
        let d = self.d;
        let tag = self.machine.fresh_tag();
        if tag >= Shape::TAGS_WIDTH {
            self.doubt_if(d.truth(true), Doubt::Promise("noalias"));
            return 0;
        }
        for provenance in pointers.iter_mut().filter_map(|lane| lane.provenance.as_mut()) {
            provenance.tags = d.bit_or(&provenance.tags, &d.int(Shape::TAGS_WIDTH, 1 << tag));
        }
        self.frame.promises.push(Promise::Param { tag, attributes: attributes.clone() });
        1 << tag
    }

    /// Returns `value` from the function.
    pub fn leave(&mut self, value: Value<D>) -> Result<Value<D>> {
        let (d, function) = (self.d, self.function());
        let attributes = &function.attributes;
        self.ub_if(d.truth(attributes.function.has(&Attribute::NoReturn)), Ub::BrokenPromise("noreturn"));
        let waited = self.rejoin(None);
        let value = self.after_detour(value, waited);
        let value = self.annotated(value, &function.signature.result, &[&attributes.result])?;
        if let Some(attribute) =
            attributes.result.iter().find(|attribute| self.program.extent(attribute).is_some())
        {
            self.ub_if(self.is_own_slot(&value[0]), Ub::BrokenPromise(attribute.keyword()));
        }
        if let Some(index) = attributes.params.iter().position(|param| param.has(&Attribute::Returned)) {
            let argument = self.frame.args[index].clone();
            self.check_returned(&argument, &value);
        }
        value
            .iter()
            .filter(|lane| lane.provenance.is_some())
            .for_each(|lane| self.check_return_capture(lane));
        self.release_stack();
        Ok(value)
    }

    /// Leaves the function by unwinding.
    pub fn unwind(&mut self) {
        self.forbid_astray(self.d.truth(true));
        let promised = self.function().attributes.function.has(&Attribute::NoUnwind);
        self.ub_if(self.d.truth(promised), Ub::BrokenPromise("nounwind"));
        self.release_stack();
    }

    /// Whether `pointer` points to a stack slot of this function.
    pub(crate) fn is_own_slot(&self, pointer: &Lane<D>) -> D::Bool {
        self.d.any(self.frame.stack.iter().map(|slot| self.d.eq(slot, &pointer.origin().object)))
    }

    fn release_stack(&mut self) {
        for object in &self.frame.stack {
            self.machine.set_alive(self.guard, object, false);
        }
    }

    fn check_returned(&mut self, argument: &Value<D>, result: &Value<D>) {
        let d = self.d;
        for (argument, result) in argument.iter().zip(result).filter(|(a, b)| a.shape(d) == b.shape(d)) {
            self.ub_if(d.not(argument.is_refined_by(d, result)), Ub::BrokenPromise("returned"));
        }
    }

    fn check_return_capture(&mut self, pointer: &Lane<D>) {
        let d = self.d;
        let kept = self.frame.promises[self.frame.inherited..].iter().filter_map(|promise| match promise {
            Promise::Param { tag, attributes } if attributes.captures()?.returned.is_empty() => Some(*tag),
            _ => None,
        });
        let captured = d.any(kept.map(|tag| d.bit(&pointer.origin().tags, tag)));
        self.ub_if(d.and(captured, d.not(pointer.poison)), Ub::BrokenPromise("captures"));
    }

    /// Whether `pointer` is based on a parameter whose attributes pass `test`.
    pub(crate) fn is_based_on(&self, pointer: &Lane<D>, test: impl Fn(&AttributeSet) -> bool) -> D::Bool {
        self.d.any(self.frame.promises.iter().filter_map(|promise| match promise {
            Promise::Param { tag, attributes } if test(attributes) => {
                Some(self.d.bit(&pointer.origin().tags, *tag))
            }
            _ => None,
        }))
    }
}

fn restricts_access(attribute: &Attribute) -> bool {
    use Attribute as A;
    matches!(attribute, A::NoAlias | A::ReadNone | A::ReadOnly | A::WriteOnly | A::NoFree | A::Captures(_))
        || matches!(attribute, A::Initializes(_) | A::DeadOnReturn | A::DeadOnUnwind)
}

/// What may be done through a pointer with these attributes.
pub(crate) fn param_access(attributes: &AttributeSet) -> Access {
    let none = attributes.has(&Attribute::ReadNone);
    Access::new(
        !none && !attributes.has(&Attribute::WriteOnly),
        !none && !attributes.has(&Attribute::ReadOnly),
    )
}

/// Whether a pointer with these attributes may be kept for use after the call.
pub(crate) fn may_keep(attributes: &AttributeSet) -> bool {
    attributes.captures().is_none_or(|captures| captures.other.intersects(CaptureParts::PROVENANCE))
}
