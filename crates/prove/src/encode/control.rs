//! Running a function along all its paths at once.

use std::rc::Rc;
use std::time::Instant;

use bezoar_ir::{BlockId, Body, EntityRef, GlobalId, Op, SecondaryMap, Type, ValueId};
use bezoar_num::Domain;
use bezoar_sem::{Exec, Frame, Next, Unsupported, Value};
use bezoar_smt::{GaveUp, Term, Terms};

use super::Encoder;
use super::schedule::{Element, Schedule};
use super::state::{State, choose_value};

/// For each trip of the bound, so many more may be made while a count that is known keeps the loop going.
const FREE_TRIPS: u32 = 40;
/// Free trips in which some branch was open end after this many instructions for each trip of the bound.
const FREE_STEPS: u32 = 400;
const MAX_TERMS: usize = 4_000_000;

type Result<T> = std::result::Result<T, Unsupported>;

/// A state on its way somewhere, with the values of the phis there or of the result.
#[derive(Clone)]
pub(crate) struct Edge {
    pub state: State,
    pub values: Vec<Value<Terms>>,
}

/// How a function was left.
pub(crate) struct Exits {
    pub returned: Option<Edge>,
    pub unwound: Option<Edge>,
}

pub(super) struct Activation<'a> {
    body: &'a Body,
    pub frame: Frame<Terms>,
    outlives: &'a SecondaryMap<ValueId, bool>,
    pub pending: Vec<Vec<Edge>>,
    /// For each block, whether its branch last went one way on a value that is no constant of the text.
    decided: Vec<bool>,
    returns: Vec<Edge>,
    unwinds: Vec<Edge>,
}

impl<'t> Encoder<'_, 't> {
    pub(crate) fn exec<'e>(&'e mut self, frame: &'e mut Frame<Terms>) -> Exec<'e, Terms> {
        let (d, program) = (self.d, self.program);
        Exec::new(d, self, program, frame)
    }

    pub(crate) fn activate(
        &mut self,
        function: GlobalId,
        args: &[Value<Terms>],
        caller: Option<&Frame<Terms>>,
    ) -> Result<Exits> {
        let module = self.program.module;
        let body =
            module.function(function).and_then(|function| function.body()).expect("only a body is run");
        let schedule = Schedule::new(body);
        let mut frame = Frame::new(function, caller);
        self.span = module[function].name_span;
        self.stack.push(function);
        let mut values = self.exec(&mut frame).enter(args)?;
        if caller.is_none() {
            self.own_tags = self.tags;
        }
        values.resize(body.values.len(), Value::new());
        let outer = (std::mem::replace(&mut self.values, values), std::mem::take(&mut self.state.carried));
        let mut pending = vec![Vec::new(); body.blocks.len()];
        pending[BlockId::ENTRY.index()].push(Edge { state: self.state.clone(), values: Vec::new() });
        let mut activation = Activation {
            body,
            frame,
            outlives: &schedule.outlives,
            pending,
            decided: vec![false; body.blocks.len()],
            returns: Vec::new(),
            unwinds: Vec::new(),
        };
        self.run(&mut activation, &schedule.elements)?;
        self.stack.pop();
        self.values = outer.0;
        let mut exit = |mut edges: Vec<Edge>| {
            edges.iter_mut().for_each(|edge| edge.state.carried = outer.1.clone());
            self.join_edges(edges)
        };
        Ok(Exits { returned: exit(activation.returns), unwound: exit(activation.unwinds) })
    }

    pub(crate) fn join_edges(&mut self, mut edges: Vec<Edge>) -> Option<Edge> {
        if edges.len() <= 1 {
            return edges.pop();
        }
        let (state, decision) = self.join(&edges.iter().map(|edge| &edge.state).collect::<Vec<_>>());
        let value = |index| choose_value(self.d, &decision, |arm| &edges[arm].values[index]);
        Some(Edge { state, values: (0..edges[0].values.len()).map(value).collect() })
    }

    /// The edges that have come to `block`, as one.
    pub(super) fn arrive_at(&mut self, activation: &mut Activation, block: BlockId) -> Option<Edge> {
        self.join_edges(std::mem::take(&mut activation.pending[block.index()]))
    }

    pub(super) fn run(&mut self, activation: &mut Activation, elements: &[Element]) -> Result<()> {
        for element in elements {
            match element {
                Element::Block(block) => self.run_block(activation, *block)?,
                Element::Cycle { head, body } => match self.loop_to_cut(*head) {
                    Some(id) => self.run_cut(activation, id, body)?,
                    None => self.run_cycle(activation, *head, body)?,
                },
            }
        }
        Ok(())
    }

    fn run_cycle(&mut self, activation: &mut Activation, head: BlockId, body: &[Element]) -> Result<()> {
        let (mut open_trips, mut free_trips) = (0, 0);
        let (mut previous, unroll) = (None, self.plan.unroll);
        loop {
            body.iter().for_each(|element| activation.decided[element.first_block().index()] = false);
            self.run(activation, body)?;
            let Some(edge) = self.arrive_at(activation, head) else {
                return Ok(());
            };
            let path = self.paths.condition(edge.state.path);
            let inside = |block| body.iter().any(|element| element.first_block() == block);
            let tests = |&block: &BlockId| {
                activation.decided[block.index()]
                    && !activation.body.terminator(block).op.successors().into_iter().all(inside)
            };
            let counted = self.steps < FREE_STEPS.saturating_mul(unroll)
                && body.iter().map(Element::first_block).any(|block| tests(&block));
            if (previous.replace(path) == Some(path) || counted)
                && free_trips < FREE_TRIPS.saturating_mul(unroll)
            {
                free_trips += 1;
            } else if open_trips == self.plan.unroll {
                self.behaviour.cutoffs.push(path);
                return Ok(());
            } else {
                open_trips += 1;
            }
            activation.pending[head.index()].push(edge);
        }
    }

    fn run_block(&mut self, activation: &mut Activation, block: BlockId) -> Result<()> {
        let Some(edge) = self.arrive_at(activation, block) else {
            return Ok(());
        };
        self.state = edge.state;
        self.exec(&mut activation.frame).arrive(block);
        let mut incoming = edge.values.into_iter();
        for (id, instruction) in activation.body.block_instructions(block) {
            if self.paths.is_dead(self.state.path) || !self.may_go_on() {
                break;
            }
            (self.span, self.cuts.at) = (instruction.span, Some(id).filter(|_| self.stack.len() == 1));
            if let Some(value) = incoming.next() {
                let value = self.exec(&mut activation.frame).phi(instruction, value)?;
                self.define(activation, instruction.result, value);
                continue;
            }
            self.note_comparison(activation, &instruction.op)?;
            let step = self.exec(&mut activation.frame).step(instruction)?;
            if matches!(step.next, Next::Return) {
                let value = self.exec(&mut activation.frame).leave(step.value)?;
                activation.returns.push(Edge { state: self.state.clone(), values: vec![value] });
                break;
            }
            let value = if matches!(instruction.ty, Type::Int(_)) {
                self.merge_value(step.value)
            } else {
                step.value
            };
            self.define(activation, instruction.result, value);
            if let Next::UnwindIf(condition) | Next::UnwindOrJump(condition, _) = step.next {
                self.unwind_if(activation, condition);
            }
            match step.next {
                Next::Jump(edges) | Next::UnwindOrJump(_, edges) => {
                    activation.decided[block.index()] = edges.len() == 1
                        && matches!(&instruction.op, Op::CondBr { condition, .. } if condition.as_local().is_some());
                    edges.into_iter().try_for_each(|(to, taken)| self.jump(activation, block, to, taken))?
                }
                Next::Continue | Next::UnwindIf(_) | Next::Return => {}
            }
        }
        Ok(())
    }

    fn may_go_on(&mut self) -> bool {
        self.steps += 1;
        self.is_within_limits(self.steps.is_multiple_of(32))
    }

    /// Whether no limit has been found to be passed, after looking again if `look`.
    pub(super) fn is_within_limits(&mut self, look: bool) -> bool {
        if look {
            if Instant::now() > self.plan.deadline {
                self.gave_up = Some(GaveUp::Timeout);
            } else if self.d.len() > MAX_TERMS {
                self.gave_up = Some(GaveUp::TooLarge);
            }
        }
        self.gave_up.is_none()
    }

    pub(super) fn define(&mut self, activation: &Activation, result: Option<ValueId>, value: Value<Terms>) {
        match result {
            Some(id) if activation.outlives[id] => {
                drop(Rc::make_mut(&mut self.state.carried).insert(id, value))
            }
            Some(id) => self.values[id.index()] = value,
            None => {}
        }
    }

    fn unwind_if(&mut self, activation: &mut Activation, condition: Term) {
        if self.d.known_truth(condition) == Some(false) {
            return;
        }
        let mut rest = self.state.clone();
        rest.path = self.paths.extend(rest.path, self.d.not(condition));
        self.state.path = self.paths.extend(self.state.path, condition);
        self.exec(&mut activation.frame).unwind();
        let state = std::mem::replace(&mut self.state, rest);
        if !self.paths.is_dead(state.path) {
            activation.unwinds.push(Edge { state, values: Vec::new() });
        }
    }

    fn jump(&mut self, activation: &mut Activation, from: BlockId, to: BlockId, taken: Term) -> Result<()> {
        let path = self.paths.extend(self.state.path, taken);
        if self.paths.is_dead(path) {
            return Ok(());
        }
        let mut values = Vec::new();
        for (_, instruction) in activation.body.block_instructions(to) {
            let Op::Phi { incoming, .. } = &instruction.op else { break };
            let (operand, _) =
                incoming.iter().find(|(_, edge)| *edge == from).expect("the verifier checks phis");
            values.push(self.exec(&mut activation.frame).operand(operand)?);
        }
        activation.pending[to.index()].push(Edge { state: State { path, ..self.state.clone() }, values });
        Ok(())
    }
}
