//! Whether a global of one name is the same thing in both modules.

use bezoar_ir::{Constant, GlobalId, Op};
use bezoar_sem::Program;

use crate::Both;

/// Whether one object can stand for both: the same size, the same right to write, and any constant
/// contents the same. The first contents of a variable are an input, so its initializer is of no concern.
pub(crate) fn agree(programs: Both<Program>, ids: Both<GlobalId>) -> bool {
    if std::ptr::eq(programs.source.module, programs.target.module) {
        return true;
    }
    let variables = Both::new(|side| programs[side].module[ids[side]].variable());
    let (Some(source), Some(target)) = (variables.source, variables.target) else {
        return variables.source.is_none() && variables.target.is_none();
    };
    let size = |ty: &bezoar_ir::Type| ty.is_sized().then(|| programs.source.alloc_size(ty));
    let contents = Both::new(|side| programs[side].constant_initializer(ids[side]));
    source.constant == target.constant
        && size(&source.ty) == size(&target.ty)
        && match (contents.source, contents.target) {
            (Some((a, a_type)), Some((b, b_type))) => a_type == b_type && same_constant(programs, a, b),
            (a, b) => a.is_none() && b.is_none(),
        }
}

fn same_constant(programs: Both<Program>, source: &Constant, target: &Constant) -> bool {
    let same_name =
        |a: GlobalId, b: GlobalId| programs.source.module[a].name == programs.target.module[b].name;
    match (source, target) {
        (Constant::Global(a), Constant::Global(b)) => same_name(*a, *b),
        (Constant::BlockAddress(a), Constant::BlockAddress(b)) => {
            same_name(a.function, b.function) && a.block == b.block
        }
        (Constant::Bytes(bytes), Constant::Zero) | (Constant::Zero, Constant::Bytes(bytes)) => {
            bytes.iter().all(|&byte| byte == 0)
        }
        (Constant::Splat(a), Constant::Splat(b)) => same_constant(programs, a, b),
        (Constant::Aggregate(a), Constant::Aggregate(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| same_constant(programs, a, b))
        }
        (Constant::Expr(a), Constant::Expr(b)) => {
            let same_operand = |(a, b): (&bezoar_ir::Operand, &bezoar_ir::Operand)| {
                a.as_constant().zip(b.as_constant()).is_some_and(|(a, b)| same_constant(programs, a, b))
            };
            without_operands(a) == without_operands(b)
                && a.operands().into_iter().zip(b.operands()).all(same_operand)
        }
        _ => source == target,
    }
}

fn without_operands(op: &Op) -> Op {
    let mut op = op.clone();
    op.operands_mut()
        .into_iter()
        .for_each(|operand| operand.value = bezoar_ir::Value::Constant(Constant::Poison));
    op
}
