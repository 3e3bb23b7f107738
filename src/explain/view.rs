//! One side's run, with what is needed to find one's way in its trace.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use bezoar_interp::{Ending, ObjectId, Run, Seen, Site, TraceStep};
use bezoar_ir::{Body, EntityRef, GlobalId, Instruction, Module, Op, Operand, Span, ValueId};
use bezoar_prove::{Side, Witness};
use rustc_hash::FxHashMap;

use crate::File;

pub(super) struct View<'a> {
    pub side: Side,
    pub file: &'a Arc<File>,
    pub module: &'a Module,
    pub function: GlobalId,
    pub witness: &'a Witness,
    pub run: &'a Run,
    /// The steps that define each value, by call depth.
    definitions: FxHashMap<(usize, ValueId), Vec<usize>>,
    /// The objects that have been named so far.
    pub mentioned: RefCell<BTreeSet<ObjectId>>,
}

/// One execution of an instruction. The one that ends a run with UB has the index past the trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Moment {
    pub index: usize,
    pub site: Site,
    pub depth: usize,
}

impl<'a> View<'a> {
    pub(super) fn new(side: Side, file: &'a Arc<File>, function: GlobalId, witness: &'a Witness) -> Self {
        let run = &witness.runs[side];
        let mut definitions = FxHashMap::<_, Vec<_>>::default();
        for (index, step) in run.trace.iter().enumerate() {
            step.values
                .iter()
                .for_each(|(id, _)| definitions.entry((step.depth, *id)).or_default().push(index));
        }
        Self {
            side,
            file,
            module: &file.module,
            function,
            witness,
            run,
            definitions,
            mentioned: RefCell::default(),
        }
    }

    pub(super) fn body(&self, function: GlobalId) -> &'a Body {
        self.module.function(function).and_then(|function| function.body()).expect("it was run")
    }

    pub(super) fn instruction(&self, site: Site) -> Option<&'a Instruction> {
        Some(&self.body(site.function)[site.instruction?])
    }

    pub(super) fn op(&self, site: Site) -> Option<&'a Op> {
        self.instruction(site).map(|instruction| &instruction.op)
    }

    /// The instruction, or else the function's name.
    pub(super) fn span(&self, site: Site) -> Span {
        self.instruction(site).map_or(self.module[site.function].name_span, |instruction| instruction.span)
    }

    pub(super) fn line(&self, site: Site) -> u32 {
        self.module.source.line(self.span(site))
    }

    pub(super) fn step(&self, moment: Moment) -> Option<&'a TraceStep> {
        self.run.trace.get(moment.index)
    }

    pub(super) fn moment(&self, index: usize) -> Moment {
        let TraceStep { site, depth, .. } = self.run.trace[index];
        Moment { index, site, depth }
    }

    /// The moments before `index`, the latest first.
    pub(super) fn before(&self, index: usize) -> impl Iterator<Item = Moment> {
        (0..index).rev().map(|index| self.moment(index))
    }

    /// Where the run ended.
    pub(super) fn end(&self) -> Moment {
        let index = self.run.trace.len();
        let site = match self.run.ending {
            Ending::Diverged(site) | Ending::Undefined(_, site) | Ending::Unsupported(_, site) => site,
            _ if index > 0 => return self.moment(index - 1),
            _ => Site { function: self.function, instruction: None },
        };
        let is_running = |at: &Moment| !matches!(self.op(at.site), Some(Op::Ret { .. }));
        let depth = self.before(index).filter(is_running).find_map(|at| match site.instruction {
            Some(_) => (at.site.function == site.function).then_some(at.depth),
            None => Some(at.depth + 1),
        });
        Moment { index, site, depth: depth.unwrap_or(0) }
    }

    /// When a call of unknown code was made, by its index in [`Run::calls`].
    pub(super) fn call_moment(&self, call: usize) -> Moment {
        let site = self.run.calls[call].site;
        let earlier = self.run.calls[..call].iter().filter(|other| other.site == site).count();
        let mut made = (0..self.run.trace.len()).map(|index| self.moment(index)).filter(|at| at.site == site);
        made.nth(earlier).unwrap_or_else(|| Moment { site, ..self.end() })
    }

    /// The step that gave `operand` the value that it has at `moment`, and that value.
    pub(super) fn definition(&self, moment: Moment, operand: &Operand) -> Option<(Moment, &'a [Seen])> {
        let id = operand.as_local()?;
        // The phis of a block all read what was there before any of them.
        let now = match self.op(moment.site) {
            Some(Op::Phi { .. }) => self.jump_before(moment)?.index + 1,
            _ => moment.index,
        };
        let steps = self.definitions.get(&(moment.depth, id))?;
        let index = *steps[..steps.partition_point(|&index| index < now)].last()?;
        let (_, lanes) = self.run.trace[index].values.iter().find(|(defined, _)| *defined == id)?;
        Some((self.moment(index), lanes))
    }

    /// The operands that were used: of a phi, only the one for the edge that was taken.
    pub(super) fn operands(&self, moment: Moment) -> Vec<&'a Operand> {
        match self.op(moment.site) {
            Some(Op::Phi { incoming, .. }) => {
                let (body, jump) = (self.body(moment.site.function), self.jump_before(moment));
                let jump = jump.and_then(|jump| jump.site.instruction);
                let taken =
                    incoming.iter().find(|(_, from)| body[*from].instructions.last().copied() == jump);
                taken.map(|(operand, _)| operand).into_iter().collect()
            }
            op => op.into_iter().flat_map(Op::operands).collect(),
        }
    }

    fn jump_before(&self, phi: Moment) -> Option<Moment> {
        self.before(phi.index).find(|at| !matches!(self.op(at.site), Some(Op::Phi { .. })))
    }

    /// The `ret` that gave a call its value, if the callee's body was run.
    pub(super) fn return_to(&self, call: Moment) -> Option<Moment> {
        self.before(call.index).next().filter(|last| last.depth > call.depth)
    }

    /// The call whose callee takes its arguments at `entry`. A call is traced only once it is over, so
    /// this finds it in the code.
    pub(super) fn caller(&self, entry: Moment) -> Option<Moment> {
        let last = self.before(entry.index).find(|at| at.depth < entry.depth)?;
        let body = self.body(last.site.function);
        let next = match (last.site.instruction, self.op(last.site)) {
            (Some(_), Some(op)) if op.is_terminator() => {
                op.successors().filter_map(|block| body[block].instructions.first().copied()).collect()
            }
            (Some(id), _) => Vec::from_iter(
                body.all_instructions().map(|(id, _)| id).skip_while(|&other| other != id).nth(1),
            ),
            (None, _) => Vec::from_iter(body.all_instructions().map(|(id, _)| id).next()),
        };
        let is_the_call = |id: &_| {
            let callee = body.instructions[*id].op.call().map(|call| call.callee.as_global());
            callee.is_some_and(|callee| callee.is_none_or(|callee| callee == entry.site.function))
        };
        match next.into_iter().filter(is_the_call).collect::<Vec<_>>()[..] {
            [id] => {
                Some(Moment { index: entry.index, site: Site { instruction: Some(id), ..last.site }, ..last })
            }
            _ => None,
        }
    }

    /// The argument that a call passes for a parameter.
    pub(super) fn argument(&self, call: Moment, parameter: ValueId) -> Option<&'a Operand> {
        self.op(call.site)?.call()?.args.get(parameter.index())
    }

    pub(super) fn has_scalable_values(&self) -> bool {
        let is_scalable = |step: &TraceStep| {
            step.values.iter().any(|&(id, _)| self.body(step.site.function)[id].ty.is_scalable())
        };
        self.witness.vscale > 1 || self.run.trace.iter().any(is_scalable)
    }
}
