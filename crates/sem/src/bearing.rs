//! Which rules can bear on a module at all.

use bezoar_ir::{Constant, Flags, Instruction, IntOp, Module, Op};

use crate::{Rule, Rules};

impl Rules {
    /// Rules that give `modules` the same meaning as these, with the default for each that they cannot meet.
    pub fn as_met_in(self, modules: &[&Module]) -> Self {
        let unmet = Rule::ALL.iter().filter(|&&rule| !modules.iter().any(|module| may_meet(module, rule)));
        unmet.map(|rule| rule.settings()[0]).fold(self, Self::with)
    }
}

fn may_meet(module: &Module, rule: Rule) -> bool {
    module.globals.values().any(|global| match global.function() {
        Some(function) => {
            let mut instructions = function.body().into_iter().flat_map(|body| body.all_instructions());
            instructions.any(|(_, instruction)| asks(instruction, rule))
        }
        None => true,
    })
}

fn asks(instruction: &Instruction, rule: Rule) -> bool {
    let (op, mut computes) = (&instruction.op, false);
    for constant in op.operands().into_iter().filter_map(|operand| operand.as_constant()) {
        constant.walk(&mut |part| computes |= matches!(part, Constant::Expr(_)));
    }
    let is_select = matches!(op, Op::Select { .. });
    computes
        || op.call().is_some()
        || match rule {
            Rule::Poison | Rule::Undef => true,
            Rule::Select => is_select,
            Rule::Branch => {
                is_select || matches!(op, Op::CondBr { .. } | Op::Switch { .. } | Op::IndirectBr { .. })
            }
            Rule::Overflow => {
                op.flags().intersects(!(Flags::FAST | Flags::VILE))
                    || matches!(op, Op::Binary { op: IntOp::Shl | IntOp::LShr | IntOp::AShr, .. })
            }
            Rule::FastMath => op.flags().intersects(Flags::NNAN | Flags::NINF),
        }
}
