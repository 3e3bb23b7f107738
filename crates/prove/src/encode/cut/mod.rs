//! Running a loop for one arbitrary step.
//!
//! At a cut, the source forgets all that the loop may change, so that its symbols can stand for its
//! state after any number of steps. The target goes on from terms over those symbols, which its own
//! state must refine on entry and after the step. A path that comes back to the cut ends there.

mod link;
mod memory;
mod variables;

use bezoar_ir::{BlockId, EntityRef, InstId, LoopId, Op, ValueId};
use bezoar_num::Domain;
use bezoar_sem::{Lane, Unsupported, Value};
use bezoar_smt::{Term, Terms};

pub(super) use link::link;
use memory::{Border, InvariantLoad};

use super::Encoder;
use super::control::{Activation, Edge};
use super::path::Path;
use super::schedule::Element;
use super::state::State;
use crate::Side;
use crate::loops::{Handling, Loss, Nest, Pace, Relation, Variable};

type Result<T> = std::result::Result<T, Unsupported>;

/// One thing for each way to reach a cut. The loop may never come back.
#[derive(Clone)]
pub(crate) struct Arrivals<T> {
    pub entry: T,
    pub back: Option<T>,
}

/// The condition of reaching a point, and how many of the side's hazards and cuts come before it.
#[derive(Clone)]
pub(crate) struct Arrival {
    pub path: Term,
    /// The conjuncts of `path`, in the order taken.
    pub literals: Vec<Term>,
    pub hazards: usize,
    pub cuts: usize,
}

#[derive(Clone)]
pub(crate) struct Carried {
    pub variable: Variable,
    pub values: Arrivals<Value<Terms>>,
    /// What the step starts from.
    pub head: Value<Terms>,
    pub relation: Option<Relation>,
    /// The condition that some member breaks the relation.
    pub mismatch: Term,
}

/// A solver variable that a cut has made, and what it stands for on each arrival.
#[derive(Clone)]
pub(crate) struct Symbol {
    pub term: Term,
    pub values: Arrivals<Term>,
}

pub(crate) struct Cut {
    pub id: LoopId,
    /// For the target, the index of the source's cut.
    pub partner: Option<usize>,
    pub arrivals: Arrivals<Arrival>,
    pub carried: Vec<Carried>,
    pub symbols: Vec<Symbol>,
    /// The terms and the side's settled choices that there were before it.
    pub older_terms: usize,
    pub older_choices: usize,
    /// The operands of the step's comparisons, and the conditions on which it comes back.
    pub compared: Vec<[Term; 2]>,
    pub conditions: Vec<Term>,
    /// The values from before the loop that it uses.
    pub invariants: Vec<(ValueId, Term)>,
    /// What the scheme wrongly takes to stay the same. The encoding holds only if there is nothing.
    pub losses: Vec<Loss>,
    /// Whether the loop does something that no scheme can express.
    pub flawed: bool,
    /// The calls that stand for the loop's effects.
    sites: Arrivals<Option<usize>>,
    loads: Vec<InvariantLoad>,
}

/// The cuts of one side.
#[derive(Default)]
pub(super) struct Cuts {
    pub all: Vec<Cut>,
    /// The source's, while the target is encoded.
    pub partners: Vec<Cut>,
    /// Those whose step is being run, outermost first.
    open: Vec<(usize, Border)>,
    /// The instruction at hand.
    pub at: Option<InstId>,
}

impl<T> Arrivals<T> {
    pub(crate) fn get(&self, back: bool) -> Option<&T> {
        if back { self.back.as_ref() } else { Some(&self.entry) }
    }

    fn entered(entry: T) -> Self {
        Self { entry, back: None }
    }
}

impl Cut {
    pub(crate) fn find(&self, variable: Variable) -> Option<&Carried> {
        self.carried.iter().find(|carried| carried.variable == variable)
    }
}

impl<'e> Encoder<'e, '_> {
    fn nest(&self) -> &'e Nest<'e> {
        &self.plan.loops.as_ref().expect("there is a cut").nests[self.side]
    }

    fn handling(&self, id: LoopId) -> &'e Handling {
        &self.plan.loops.as_ref().expect("there is a cut").loops[self.side][&id]
    }

    /// The loop with this header, if it is to be cut.
    pub(super) fn loop_to_cut(&self, header: BlockId) -> Option<LoopId> {
        let scheme = self.plan.loops.as_ref().filter(|_| self.stack.len() == 1)?;
        scheme.nests[self.side]
            .cfg
            .loops()
            .headed_by(header)
            .filter(|id| scheme.loops[self.side].contains_key(id))
    }

    pub(super) fn run_cut(
        &mut self,
        activation: &mut Activation,
        id: LoopId,
        body: &[Element],
    ) -> Result<()> {
        let Pace { peel, stride, rotated } = self.handling(id).pace;
        let (before, after) = body.split_at(rotated.into());
        let point = after[0].first_block();
        (0..peel).try_for_each(|_| self.run(activation, body))?;
        self.run(activation, before)?;
        let Some(entry) = self.arrive_at(activation, point) else { return Ok(()) };
        let (index, head) = self.open_cut(activation, id, point, entry)?;
        activation.pending[point.index()].push(head);
        for _ in 0..stride {
            self.run(activation, after)?;
            self.run(activation, before)?;
        }
        let back = self.arrive_at(activation, point);
        self.close_cut(index, back)
    }

    fn arrival(&self) -> Arrival {
        Arrival {
            path: self.path(),
            literals: self.paths.literals(Path::START, self.state.path),
            hazards: self.behaviour.hazards.len(),
            cuts: self.cuts.all.len(),
        }
    }

    fn open_cut(
        &mut self,
        activation: &Activation,
        id: LoopId,
        point: BlockId,
        entry: Edge,
    ) -> Result<(usize, Edge)> {
        let (nest, index) = (self.nest(), self.cuts.all.len());
        let Edge { state, values: mut phis } = entry;
        self.state = state;
        let pair = self.handling(id).pair.filter(|_| self.side == Side::Target);
        let earlier = self.cuts.all.iter().filter(|cut| cut.id == id).count();
        let mut partners =
            (0..self.cuts.partners.len()).filter(|&at| Some(self.cuts.partners[at].id) == pair);
        let partner = partners.nth(earlier);
        let used = nest.ops(id).flat_map(|(_, op)| op.operands()).filter_map(|operand| operand.as_local());
        let used = used.filter(|&value| self.side == Side::Target && !nest.defines(id, value));
        let invariants = used.filter_map(|value| Some((value, self.value_of(value).first()?.bits))).collect();
        let older_choices = self.inputs().choices.settled[self.side].len();
        self.cuts.all.push(Cut {
            id,
            partner,
            arrivals: Arrivals::entered(self.arrival()),
            carried: Vec::new(),
            symbols: Vec::new(),
            older_terms: 0,
            older_choices,
            compared: Vec::new(),
            conditions: Vec::new(),
            invariants,
            losses: Vec::new(),
            flawed: pair.is_some() && partner.is_none(),
            sites: Arrivals::entered(None),
            loads: Vec::new(),
        });
        let variables = self.variables(id, point);
        let entries = self.read_variables(&variables, &phis, true)?;
        self.cuts.all[index].older_terms = self.d.len();
        let border = self.forget_memory(index)?;
        for (position, (&variable, entry)) in variables.iter().zip(entries).enumerate() {
            let head = self.carry(index, variable, entry);
            match variable {
                _ if position < phis.len() => phis[position] = head,
                Variable::Value(value) => self.define(activation, Some(value), head),
                Variable::Cell(cell) => self.write_cell(cell, head[0].clone()),
                _ => {}
            }
        }
        self.cuts.open.push((index, border));
        Ok((index, Edge { state: self.state.clone(), values: phis }))
    }

    fn close_cut(&mut self, index: usize, back: Option<Edge>) -> Result<()> {
        let (_, border) = self.cuts.open.pop().expect("it is open");
        self.check_steady_loads(index, &border);
        let Some(Edge { state, values: phis }) = back else { return self.add_loaded(index, &border, None) };
        self.state = state;
        let variables: Vec<_> = self.cuts.all[index].carried.iter().map(|it| it.variable).collect();
        for (position, value) in self.read_variables(&variables, &phis, false)?.into_iter().enumerate() {
            self.come_back(index, position, value);
        }
        let (arrival, conditions) = (self.arrival(), self.paths.literals(border.head.path, self.state.path));
        let cut = &mut self.cuts.all[index];
        (cut.arrivals.back, cut.conditions) = (Some(arrival), conditions);
        self.add_loaded(index, &border, Some(&self.state.clone()))?;
        self.check_memory(index, &border)
    }

    /// The phis at the cut, and then the rest.
    fn variables(&self, id: LoopId, point: BlockId) -> Vec<Variable> {
        let (d, nest) = (self.d, self.nest());
        let phis = nest.body.block_instructions(point).take_while(|(_, it)| matches!(it.op, Op::Phi { .. }));
        let mut values: Vec<_> = phis.filter_map(|(_, it)| it.result).collect();
        if self.handling(id).pace.rotated {
            let changes = |&value: &ValueId| !nest.is_invariant(id, &nest.body.operand(value), &|_| false);
            values.extend(nest.header_results(id).into_iter().filter(changes));
        }
        let alive = |slot| {
            self.local_of(slot)
                .is_some_and(|local| d.known_truth(self.state.is_alive(d, local)) != Some(false))
        };
        let cells = nest.cells(id).into_iter().filter(|cell| alive(cell.slot)).map(Variable::Cell);
        let ghosts = [Variable::Steps, Variable::First].into_iter().filter(|_| self.side == Side::Source);
        values.into_iter().map(Variable::Value).chain(cells).chain(ghosts).collect()
    }

    /// The values of `variables` now, on arrival at the newest cut that has them.
    fn read_variables(
        &mut self,
        variables: &[Variable],
        phis: &[Value<Terms>],
        first: bool,
    ) -> Result<Vec<Value<Terms>>> {
        let d = self.d;
        let mut values = phis.to_vec();
        for &variable in &variables[phis.len()..] {
            values.push(match variable {
                Variable::Value(value) => self.value_of(value).clone(),
                Variable::Cell(cell) => [self.read_cell(cell)?].into(),
                Variable::First => [Lane::defined(d, d.truth(first))].into(),
                // Coming back adds to this.
                Variable::Steps => [Lane::defined(d, d.int(u64::BITS, 0))].into(),
                Variable::Loaded(_) => unreachable!("these are added last"),
            });
        }
        Ok(values)
    }

    fn value_of(&self, id: ValueId) -> &Value<Terms> {
        self.state.carried.get(&id).unwrap_or(&self.values[id.index()])
    }

    /// Notes the operands of a comparison that is about to be made.
    pub(super) fn note_comparison(&mut self, activation: &mut Activation, op: &Op) -> Result<()> {
        if let (Op::ICmp { lhs, rhs, .. }, Some(&(index, _))) = (op, self.cuts.open.last())
            && !lhs.ty.is_vector()
        {
            let mut exec = self.exec(&mut activation.frame);
            let operands = [exec.operand(lhs)?[0].bits, exec.operand(rhs)?[0].bits];
            self.cuts.all[index].compared.push(operands);
        }
        Ok(())
    }
}

impl State {
    fn is_alive(&self, d: &Terms, local: usize) -> Term {
        self.get(d, super::state::Register::Alive(local))
    }
}
