//! The shape of the metadata that changes what an instruction means.

use super::{Check, require};
use crate::{Instruction, Metadata, MetadataKind, Module, Node, Op, Type};

pub(super) fn check(module: &Module, inst: &Instruction) -> Check {
    for (kind, id) in inst.metadata.iter() {
        require(may_carry(inst, kind), || format!("this `{}` cannot carry `!{kind}`", inst.op.mnemonic()))?;
        let node = &module[*id];
        let holds = |holds, what: &str| require(holds, || format!("`!{kind}` must hold {what}"));
        let size = match node.operands.as_slice() {
            [only] => only.as_int().filter(|size| size.width() == 64).and_then(|size| size.to_u64()),
            _ => None,
        };
        match kind {
            MetadataKind::Range | MetadataKind::Constraint => {
                let what = format_args!("pairs of different `{}` constants", inst.ty.scalar());
                require(is_ranges(node, inst.ty.scalar()), || format!("`!{kind}` must hold {what}"))?;
            }
            MetadataKind::Align => holds(
                size.is_some_and(|align| align.is_power_of_two() && align <= 1 << 32),
                "one `i64` power of two",
            )?,
            MetadataKind::Dereferenceable | MetadataKind::DereferenceableOrNull => {
                holds(size.is_some(), "one `i64`")?
            }
            MetadataKind::NonNull => holds(node.operands.is_empty(), "nothing")?,
            MetadataKind::AliasScope | MetadataKind::NoAlias => {
                holds(is_scope_list(module, node), "scopes, each with a domain")?
            }
            _ => {}
        }
    }
    Ok(())
}

fn may_carry(inst: &Instruction, kind: &MetadataKind) -> bool {
    let is_load = matches!(inst.op, Op::Load { .. });
    match kind {
        MetadataKind::Range => is_load || inst.op.call().is_some(),
        MetadataKind::Constraint => matches!(inst.op, Op::Freeze { .. }),
        MetadataKind::NonNull | MetadataKind::Align => is_load && inst.ty.is_ptr(),
        MetadataKind::Dereferenceable | MetadataKind::DereferenceableOrNull => {
            inst.ty.is_ptr() && (is_load || matches!(inst.op, Op::Cast { op: crate::CastOp::IntToPtr, .. }))
        }
        _ => true,
    }
}

fn is_ranges(node: &Node, ty: &Type) -> bool {
    let is_bound = |bound: &Metadata| bound.as_int().is_some_and(|bits| Type::Int(bits.width()) == *ty);
    !node.operands.is_empty()
        && node.operands.len().is_multiple_of(2)
        && node.operands.iter().all(is_bound)
        && node.ranges().all(|range| range.low != range.high)
}

pub(super) fn is_scope_list(module: &Module, list: &Node) -> bool {
    let has_domain = |scope: &Node| scope.operands.get(1).and_then(Metadata::as_node).is_some();
    list.operands.iter().all(|scope| scope.as_node().is_some_and(|id| has_domain(&module[id])))
}
