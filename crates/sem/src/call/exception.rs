//! Catching and rethrowing.

use bezoar_ir::{Access, BlockId, Clause, Constant, Location, Op, Operand, Type};
use bezoar_num::Domain;

use crate::control::jump;
use crate::exec::Result;
use crate::{Argument, Callee, Doubt, Effects, Exec, Next, Value};

impl<D: Domain> Exec<'_, D> {
    /// The exception in flight. A landing pad that only resumes does no more than a call that unwinds.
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
        self.ask_personality("landingpad", Vec::new(), ty)
    }

    /// A `catchpad`, which lets the runtime copy the exception to the slots that it names.
    pub(crate) fn catch_pad(&mut self, operands: &[Operand]) -> Result<Value<D>> {
        let values = self.uses(operands)?;
        let argument = |(operand, value): (&Operand, Value<D>)| Argument {
            access: Access::Write,
            ..Argument::plain(&operand.ty, value)
        };
        let args = operands.iter().zip(values).map(argument).collect();
        self.event(Callee::Builtin("catchpad"), args, &Type::Void, Effects::EVENT)
    }

    /// A `catchswitch`. Whether a handler takes the exception follows from the constants of its pad.
    pub(crate) fn dispatch(&mut self, handlers: &[BlockId], otherwise: Option<BlockId>) -> Result<Next<D>> {
        let (d, body) = (self.d, self.function().body().expect("it is running"));
        self.doubt_if(d.truth(true), Doubt::Implementation("which handler the personality picks"));
        let (mut edges, mut uncaught) = (Vec::new(), d.truth(true));
        for &handler in handlers {
            let pad = body.block_instructions(handler).find_map(|(_, instruction)| match &instruction.op {
                Op::CatchPad { args, .. } => Some(args),
                _ => None,
            });
            let constants = pad.into_iter().flatten().filter(|operand| operand.as_constant().is_some());
            let args = constants
                .map(|operand| Ok(Argument::plain(&operand.ty, self.operand(operand)?)))
                .collect::<Result<_>>()?;
            let takes = self.ask_personality("catchswitch", args, &Type::BOOL)?;
            let takes = d.bit(&self.machine.pin(&takes[0].bits).0, 0);
            edges.push((handler, d.and(uncaught, takes)));
            uncaught = d.and(uncaught, d.not(takes));
        }
        edges.extend(otherwise.map(|block| (block, uncaught)));
        Ok(match jump(d, edges) {
            Next::Jump(edges) if otherwise.is_none() => Next::UnwindOrJump(uncaught, edges),
            next => next,
        })
    }

    /// Something about the exception in flight, which follows from the events so far.
    fn ask_personality(
        &mut self,
        question: &'static str,
        args: Vec<Argument<D>>,
        answer: &Type,
    ) -> Result<Value<D>> {
        let memory = Effects::EVENT.memory.with(Location::InaccessibleMem, Access::Read);
        self.event(
            Callee::Builtin(question),
            args,
            answer,
            Effects { memory, ordered: false, ..Effects::EVENT },
        )
    }

    pub(crate) fn resume(&mut self, exception: &Operand) -> Result<()> {
        self.operand(exception).map(drop)
    }
}
