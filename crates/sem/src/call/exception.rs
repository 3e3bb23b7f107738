//! Catching and rethrowing.

use bezoar_ir::{Clause, Constant, Operand, Type};
use bezoar_num::Domain;

use crate::exec::Result;
use crate::{Callee, Doubt, Effects, Exec, Value};

impl<D: Domain> Exec<'_, D> {
    /// The exception in flight. It follows from the events so far, so a landing pad that only resumes
    /// does no more than a call that unwinds.
    pub(crate) fn landing_pad(&mut self, ty: &Type, clauses: &[(Clause, Operand)]) -> Result<Value<D>> {
        // Which exceptions a clause takes is up to the personality, unless it takes all.
        for (kind, operand) in
            clauses.iter().filter(|(_, operand)| operand.as_constant() != Some(&Constant::Null))
        {
            let name = operand
                .as_global()
                .map(|id| format!(" @{}", self.program.module[id].name))
                .unwrap_or_default();
            self.doubt_if(self.d.truth(true), Doubt::Opaque(format!("{kind} {}{name}", operand.ty).into()));
        }
        let memory =
            Effects::EVENT.memory.with(bezoar_ir::Location::InaccessibleMem, bezoar_ir::Access::Read);
        self.event(
            Callee::Builtin("landingpad"),
            vec![],
            ty,
            Effects { memory, ordered: false, ..Effects::EVENT },
        )
    }

    pub(crate) fn resume(&mut self, exception: &Operand) -> Result<()> {
        self.operand(exception).map(drop)
    }
}
