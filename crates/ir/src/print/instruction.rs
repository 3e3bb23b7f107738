//! Instructions and constant expressions.

use std::fmt::{self, Display, Formatter};

use super::{Printer, address_space, each, maybe, when};
use crate::{
    Atomic, BlockId, Bundle, Call, CallingConvention, Instruction, Op, Quoted, TailCall, Type, commas,
};

impl<'a> Printer<'a> {
    /// On one line, with its attachments but without its debug records.
    pub fn instruction(self, inst: &'a Instruction) -> impl Display {
        fmt::from_fn(move |f| {
            let tail = inst.op.call().and_then(|call| call.tail);
            write!(f, "{}{}", maybe("", inst.result.map(|id| self.local(id)), " = "), maybe("", tail, " "))?;
            write_head(f, &inst.op)?;
            if inst.op.is_terminator() {
                self.write_terminator(f, &inst.op)?;
            } else {
                self.write_operation(f, &inst.op, &inst.ty)?;
            }
            self.attachments(", ", &inst.metadata).fmt(f)
        })
    }

    pub(super) fn write_expression(self, f: &mut Formatter<'_>, op: &'a Op, ty: &'a Type) -> fmt::Result {
        write_head(f, op)?;
        if let Op::GetElementPtr { in_range: Some((low, high)), .. } = op {
            write!(f, " inrange({low}, {high})")?;
        }
        write!(f, " ({})", self.arguments(op, ty))
    }

    /// Every operand with its type, and whatever else the operation takes.
    fn arguments(self, op: &'a Op, ty: &'a Type) -> impl Display {
        fmt::from_fn(move |f| {
            let operands = self.operands(op.operands());
            match op {
                Op::Cast { .. } => write!(f, "{operands} to {ty}"),
                Op::GetElementPtr { source, .. } => write!(f, "{source}, {operands}"),
                Op::ExtractValue { indices, .. } | Op::InsertValue { indices, .. } => {
                    write!(f, "{operands}{}", each(", ", indices))
                }
                Op::ShuffleVector { mask, .. } => {
                    write!(f, "{operands}, {} ", ty.with_scalar(Type::Int(32)))?;
                    let lane =
                        |lane: &Option<u32>| lane.map_or("i32 poison".into(), |lane| format!("i32 {lane}"));
                    match mask {
                        _ if mask.iter().all(|&lane| lane == Some(0)) => f.write_str("zeroinitializer"),
                        _ if mask.iter().all(Option::is_none) => f.write_str("poison"),
                        _ => write!(f, "<{}>", commas(mask.iter().map(lane))),
                    }
                }
                _ => operands.fmt(f),
            }
        })
    }

    fn write_operation(self, f: &mut Formatter<'_>, op: &'a Op, ty: &'a Type) -> fmt::Result {
        match op {
            Op::Binary { lhs, rhs, .. }
            | Op::FloatBinary { lhs, rhs, .. }
            | Op::ICmp { lhs, rhs, .. }
            | Op::FCmp { lhs, rhs, .. } => {
                write!(f, " {}, {}", self.operand(lhs), self.value(rhs))
            }
            Op::Undef => write!(f, " {ty}"),
            Op::Phi { incoming, .. } => {
                let entries = incoming
                    .iter()
                    .map(|(value, block)| format!("[ {}, {} ]", self.value(value), self.block(*block)));
                write!(f, " {ty} {}", commas(entries))
            }
            Op::Alloca { allocated, count, align, inalloca, swifterror } => {
                let is_one = count.as_int() == Some(&bezoar_num::Bits::new(32, 1));
                write!(
                    f,
                    "{}{} {allocated}",
                    when(*inalloca, " inalloca"),
                    when(*swifterror, " swifterror")
                )?;
                write!(f, "{}, align {align}", maybe(", ", (!is_one).then(|| self.operand(count)), ""))?;
                if let Type::Ptr(space @ 1..) = ty { write!(f, ", addrspace({space})") } else { Ok(()) }
            }
            Op::Load { align, volatile, atomic, .. } | Op::Store { align, volatile, atomic, .. } => {
                write!(f, "{}{}", when(atomic.is_some(), " atomic"), when(*volatile, " volatile"))?;
                write!(
                    f,
                    "{} {}",
                    maybe(" ", (*ty != Type::Void).then_some(ty), ","),
                    self.arguments(op, ty)
                )?;
                write!(f, "{}, align {align}", maybe(" ", atomic.as_ref(), ""))
            }
            Op::Fence { atomic } => write!(f, " {atomic}"),
            Op::CmpXchg(swap) => {
                write!(
                    f,
                    "{}{} {}",
                    when(swap.weak, " weak"),
                    when(swap.volatile, " volatile"),
                    self.arguments(op, ty)
                )?;
                write!(f, " {} {}, align {}", swap.success, swap.failure, swap.align)
            }
            Op::AtomicRmw { op: update, align, volatile, atomic, .. } => {
                write!(
                    f,
                    "{} {update} {} {atomic}, align {align}",
                    when(*volatile, " volatile"),
                    self.arguments(op, ty)
                )
            }
            Op::Call(call) => self.write_call(f, call),
            Op::VaArg { list } => write!(f, " {}, {ty}", self.operand(list)),
            Op::LandingPad { cleanup, clauses } => {
                write!(f, " {ty}{}", when(*cleanup, " cleanup"))?;
                clauses.iter().try_for_each(|(clause, value)| write!(f, " {clause} {}", self.operand(value)))
            }
            Op::CatchPad { parent, args } | Op::CleanupPad { parent, args } => {
                write!(f, " within {} [{}]", self.value(parent), self.operands(args))
            }
            _ => write!(f, " {}", self.arguments(op, ty)),
        }
    }

    fn write_terminator(self, f: &mut Formatter<'_>, op: &'a Op) -> fmt::Result {
        let label = |block: &BlockId| format!("label {}", self.block(*block));
        let labels = |blocks: &[BlockId]| format!("[{}]", commas(blocks.iter().map(label)));
        let unwind_to = |block: &Option<BlockId>| block.as_ref().map_or("to caller".into(), label);
        match op {
            Op::Ret { value: None } => f.write_str(" void"),
            Op::Ret { value: Some(value) } | Op::Resume { value } => write!(f, " {}", self.operand(value)),
            Op::Br { target } => write!(f, " {}", label(target)),
            Op::CondBr { condition, if_true, if_false } => {
                write!(f, " {}, {}, {}", self.operand(condition), label(if_true), label(if_false))
            }
            Op::Switch { value, default, cases } => {
                write!(f, " {}, {} [", self.operand(value), label(default))?;
                cases
                    .iter()
                    .try_for_each(|(case, target)| write!(f, " {} {case}, {}", value.ty, label(target)))?;
                f.write_str(" ]")
            }
            Op::IndirectBr { address, targets } => {
                write!(f, " {}, {}", self.operand(address), labels(targets))
            }
            Op::Invoke { call, normal, unwind } => {
                self.write_call(f, call)?;
                write!(f, " to {} unwind {}", label(normal), label(unwind))
            }
            Op::CallBr { call, fallthrough, indirect } => {
                self.write_call(f, call)?;
                write!(f, " to {} {}", label(fallthrough), labels(indirect))
            }
            Op::CatchSwitch { parent, handlers, unwind } => {
                write!(f, " within {} {} unwind {}", self.value(parent), labels(handlers), unwind_to(unwind))
            }
            Op::CatchRet { pad, target } => write!(f, " from {} to {}", self.value(pad), label(target)),
            Op::CleanupRet { pad, unwind } => {
                write!(f, " from {} unwind {}", self.value(pad), unwind_to(unwind))
            }
            _ => Ok(()),
        }
    }

    fn write_call(self, f: &mut Formatter<'_>, call: &'a Call) -> fmt::Result {
        let Call { callee, signature, attributes, convention, .. } = call;
        write!(f, "{}", maybe(" ", (*convention != CallingConvention::C).then_some(convention), ""))?;
        write!(f, "{}", each(" ", &attributes.result))?;
        if let Type::Ptr(space) = callee.ty {
            address_space(space, self.module.layout.program_space).fmt(f)?;
        }
        let ty: &dyn Display = if signature.variadic { signature } else { &signature.result };
        let args = call.args.iter().enumerate().map(|(index, arg)| {
            fmt::from_fn(move |f| {
                write!(f, "{}{} {}", arg.ty, each(" ", attributes.param(index)), self.value(arg))
            })
        });
        let forwards = call.tail == Some(TailCall::MustTail)
            && self.function.is_some_and(|caller| caller.signature.variadic);
        write!(f, " {ty} {}({}{})", self.value(callee), commas(args), when(forwards, signature.ellipsis()))?;
        let bundle =
            |bundle: &'a Bundle| format!("{}({})", Quoted(&bundle.tag), self.operands(&bundle.operands));
        let bundles = (!call.bundles.is_empty()).then(|| commas(call.bundles.iter().map(bundle)));
        write!(f, "{}{}", each(" ", &attributes.function), maybe(" [ ", bundles, " ]"))
    }
}

/// The mnemonic, the flags and any predicate.
fn write_head(f: &mut Formatter<'_>, op: &Op) -> fmt::Result {
    write!(f, "{}{}", op.mnemonic(), maybe(" ", Some(op.flags()).filter(|flags| !flags.is_empty()), ""))?;
    match op {
        Op::ICmp { predicate, .. } => write!(f, " {predicate}"),
        Op::FCmp { predicate, .. } => write!(f, " {predicate}"),
        _ => Ok(()),
    }
}

impl Display for Atomic {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", maybe("syncscope(", self.scope.as_deref().map(Quoted), ") "), self.ordering)
    }
}
