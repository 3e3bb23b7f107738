//! Checks the rules of well-formed IR that its meaning relies on.

mod attribute;
mod flow;
mod intrinsic;
mod metadata;
mod operation;

pub(crate) use attribute::header;
pub(crate) use operation::result_type;

use crate::{
    Body, Call, Constant, Error, Function, GlobalId, GlobalKind, Instruction, Intrinsic, Linkage, Metadata,
    Module, Op, Operand, Type, Value,
};

/// A failure is its cause; the caller knows the place.
type Check<T = ()> = Result<T, String>;

#[inline]
fn require<M: Into<String>>(holds: bool, cause: impl FnOnce() -> M) -> Check {
    if holds { Ok(()) } else { Err(cause().into()) }
}

/// Verifies one global. [`parse`](crate::parse) has done so; do it again after changing one.
pub fn verify(module: &Module, id: GlobalId) -> Result<(), Error> {
    let global = &module[id];
    let at_name = |cause| Error::new(global.name_span, cause);
    match &global.kind {
        GlobalKind::Variable(variable) => variable.initializer.as_ref().map_or(Ok(()), |initializer| {
            let fixed_size = variable.ty.is_sized() && !variable.ty.is_scalable();
            require(fixed_size, || format!("a global of type `{}` has no fixed size", variable.ty))
                .and_then(|()| constant(module, initializer, &variable.ty))
                .map_err(at_name)
        }),
        GlobalKind::Alias { target, .. } => {
            operand(module, target).and_then(|()| alias(module, id)).map_err(at_name)
        }
        GlobalKind::IFunc { resolver, .. } => operand(module, resolver).map_err(at_name),
        GlobalKind::Function(function) => {
            let Some(body) = function.body() else { return Ok(()) };
            let definable =
                !matches!(global.linkage, Linkage::ExternWeak | Linkage::Common | Linkage::Appending);
            require(definable, || format!("a function definition cannot be `{}`", global.linkage))
                .map_err(at_name)?;
            let mut extras =
                [&function.prefix, &function.prologue, &function.personality].into_iter().flatten();
            extras.try_for_each(|extra| operand(module, extra)).map_err(at_name)?;
            for (_, inst) in body.all_instructions() {
                instruction(module, function, body, inst).map_err(|cause| Error::new(inst.span, cause))?;
            }
            flow::check(body)
        }
    }
}

/// Checks that following an alias comes to an end.
fn alias(module: &Module, id: GlobalId) -> Check {
    let mut level = vec![id];
    for _ in 0..crate::limits::NESTING {
        for id in std::mem::take(&mut level) {
            if let GlobalKind::Alias { target: Operand { value: Value::Constant(target), .. }, .. } =
                &module[id].kind
            {
                target.walk(&mut |part| {
                    if let Constant::Global(next) = *part {
                        level.push(next);
                    }
                });
            }
        }
        level.sort_unstable();
        level.dedup();
    }
    require(level.is_empty(), || "this alias leads into a cycle of aliases, or too long a chain")
}

fn instruction(module: &Module, function: &Function, body: &Body, inst: &Instruction) -> Check {
    let is_call = inst.op.call().is_some();
    for used in inst.op.operands() {
        operand(module, used)?;
        match &used.value {
            Value::Local(id) => {
                require(body[*id].ty == used.ty, || format!("`%{}` is not a `{}`", body[*id].name, used.ty))?
            }
            Value::Metadata(_) => require(is_call, || "only a call can take metadata")?,
            _ => {}
        }
    }
    operation::check(&module.layout, &inst.op, &inst.ty)?;
    match &inst.op {
        Op::Ret { value } => {
            let (found, expected) =
                (value.as_ref().map_or(&Type::Void, |value| &value.ty), &function.signature.result);
            require(found == expected, || {
                format!("this returns `{found}`, but the function returns `{expected}`")
            })?;
        }
        Op::LandingPad { .. }
        | Op::Resume { .. }
        | Op::CatchSwitch { .. }
        | Op::CatchPad { .. }
        | Op::CleanupPad { .. } => {
            require(
                function.personality.is_some(),
                || "a function that handles exceptions needs a `personality`",
            )?;
        }
        Op::Call(site) | Op::Invoke { call: site, .. } | Op::CallBr { call: site, .. } => {
            call(module, body, site)?
        }
        _ => {}
    }
    if let Op::Invoke { call, .. } | Op::CallBr { call, .. } = &inst.op {
        let may_branch = |intrinsic| matches!(intrinsic, Intrinsic::DoNothing | Intrinsic::Other);
        require(
            module.intrinsic(call).is_none_or(may_branch),
            || "this intrinsic can only be used in a `call`",
        )?;
    }
    metadata::check(module, inst)
}

fn call(module: &Module, body: &Body, call: &Call) -> Check {
    let signature = &call.signature;
    let (given, fixed) = (call.args.len(), signature.params.len());
    let fits = (given == fixed || given > fixed && signature.variadic)
        && call.args.iter().zip(&signature.params).all(|(arg, param)| arg.ty == *param);
    require(fits, || format!("the arguments do not match the type `{signature}`"))?;
    attribute::check(&call.attributes, &signature.result, call.args.iter().map(|arg| &arg.ty))?;
    match module.callee(call).and_then(|callee| Some((callee, callee.intrinsic?))) {
        Some((callee, id)) => intrinsic::check(module, body, id, callee, call),
        None => require(
            call.args.iter().all(|arg| arg.ty != Type::Metadata),
            || "only an intrinsic can take metadata",
        ),
    }
}

fn operand(module: &Module, operand: &Operand) -> Check {
    match &operand.value {
        Value::Constant(value) => constant(module, value, &operand.ty),
        Value::Metadata(metadata) => require(
            **metadata != Metadata::Null,
            || "a metadata node that this call takes is missing: add its line",
        ),
        Value::Local(_) | Value::Asm(_) => Ok(()),
    }
}

/// Checks what the parser cannot know when it reads a constant.
fn constant(module: &Module, value: &Constant, ty: &Type) -> Check {
    let address_of = |id: GlobalId| {
        let (name, pointer) = (&module[id].name, Type::Ptr(module[id].address_space));
        require(pointer == *ty, || format!("`@{name}` has type `{pointer}`, not `{ty}`"))
    };
    match value {
        Constant::Global(id) | Constant::DsoLocalEquivalent(id) | Constant::NoCfi(id) => address_of(*id),
        Constant::BlockAddress(address) => {
            let has_block = |function: &Function| match function.body() {
                Some(body) => body.block_named(&address.block).is_some(),
                None => function.error().is_some(),
            };
            let (function, block) = (&module[address.function], &address.block);
            require(function.function().is_some_and(has_block), || {
                format!("`@{}` has no block `%{block}`", function.name)
            })?;
            address_of(address.function)
        }
        Constant::Aggregate(members) => (0..)
            .map_while(|index| ty.member(index))
            .zip(members.iter())
            .try_for_each(|(ty, member)| constant(module, member, ty)),
        Constant::Splat(lane) => constant(module, lane, ty.scalar()),
        Constant::PtrAuth(parts) => {
            require(
                parts.len() >= 2 && parts[0].ty == *ty,
                || "`ptrauth` takes a pointer of its own type, and a key",
            )?;
            parts.iter().try_for_each(|part| operand(module, part))
        }
        Constant::Expr(op) => {
            op.operands().into_iter().try_for_each(|part| operand(module, part))?;
            operation::check(&module.layout, op, ty)
        }
        _ => Ok(()),
    }
}
