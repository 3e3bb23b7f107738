//! Which edits are worth trying.
//!
//! In the input of a pass any edit will do, as the pass makes the target anew. In a pair, an edit of one
//! side would make a difference of its own, so both sides lose the same thing at once.

use std::collections::BTreeSet;

use bezoar_ir::{
    Attribute, AttributeSet, Attributes, Body, Constant, Flags, GlobalId, InstId, Instruction, Module, Op,
    Operand, ValueId,
};
use bezoar_num::Bits;
use bezoar_prove::Both;

use super::draft::defined;
use super::edit::{Change, Edit, Place};
use super::twins::Twins;
use crate::extract::mentioned;

/// The kinds of edit, in the order that they are tried: those that cut before those that generalize.
#[derive(Clone, Copy, PartialEq, Eq, strum::VariantArray)]
pub(super) enum Move {
    Declare,
    Decide,
    Effect,
    ReturnNothing,
    Return,
    Dead,
    Join,
    /// Makes one parameter of two values that are computed in different ways, once they are proved equal.
    AbstractEqual,
    /// Makes a result a `noundef` parameter.
    Abstract,
    AbstractLoosely,
    Forward,
    Zero,
    Parameter,
    Detail,
}

impl Move {
    /// Whether several such edits can be made at once.
    pub(super) fn is_batched(self) -> bool {
        !matches!(self, Self::Decide | Self::Return | Self::AbstractEqual | Self::Forward)
    }
}

/// Functions that are edited in step: a pair, or one function alone.
pub(super) struct Scope<'m> {
    module: &'m Module,
    functions: Vec<(GlobalId, &'m Body)>,
    /// Each has one instruction of each function.
    groups: Vec<Vec<InstId>>,
    twins: Option<Twins<'m>>,
}

impl<'m> Scope<'m> {
    pub(super) fn each_function(module: &'m Module) -> Vec<Self> {
        let alone = |(id, body): (GlobalId, &'m Body)| {
            let groups = body.all_instructions().map(|(id, _)| vec![id]).collect();
            Self { module, functions: vec![(id, body)], groups, twins: None }
        };
        defined(module).map(alone).collect()
    }

    pub(super) fn pair(module: &'m Module, ids: Both<GlobalId>) -> Option<Self> {
        let [source, target] = [ids.source, ids.target].map(|id| module.function(id)?.body());
        let bodies = Both { source: source?, target: target? };
        let (functions, twins) =
            (ids.iter().copied().zip(bodies.iter().copied()).collect(), Twins::new(bodies));
        Some(Self { module, functions, groups: twins.instructions(), twins: Some(twins) })
    }

    pub(super) fn edits(&self, kind: Move) -> Vec<Edit> {
        let is_called = || {
            let mut mentions = self.module.globals.keys().flat_map(|id| mentioned(self.module, id));
            mentions.any(|id| self.functions.iter().any(|&(own, _)| own == id))
        };
        let changes_signature = matches!(
            kind,
            Move::ReturnNothing
                | Move::Return
                | Move::Abstract
                | Move::AbstractEqual
                | Move::AbstractLoosely
                | Move::Parameter
        );
        if changes_signature && is_called() {
            return Vec::new();
        }
        let parameter = |attributes: &[Attribute]| {
            let attributes: AttributeSet = attributes.iter().cloned().collect();
            move |_: &Body, value| Change::Abstract(value, attributes.clone())
        };
        match (kind, &self.twins) {
            (Move::Declare, None) => vec![self.on_all(Change::Declare)],
            (Move::Declare, Some(_)) | (Move::AbstractEqual, None) => Vec::new(),
            (Move::Decide, _) => self.decisions(),
            (Move::Effect, _) => self.on_instructions(|_, id, it| {
                (!it.op.is_terminator() && it.result.is_none()).then_some(Change::Remove(id))
            }),
            (Move::ReturnNothing, _) => vec![self.on_all(Change::ReturnNothing)],
            (Move::Return, None) => self.on_values(&self.results(), |_, value| Change::Return(value)),
            (Move::Return, Some(twins)) => {
                self.on_values(&twins.differing_operands(), |_, value| Change::Return(value))
            }
            (Move::Dead, _) => self.on_each_side(|body| self.dead(body)),
            (Move::Join, _) => self.on_each_side(|body| body.blocks.keys().rev().map(Change::Join).collect()),
            (Move::Abstract, _) => self.on_values(&self.results(), parameter(&[Attribute::NoUndef])),
            (Move::AbstractEqual, Some(twins)) => {
                self.on_values(&twins.counterparts(), parameter(&[Attribute::NoUndef]))
            }
            (Move::AbstractLoosely, _) => self.on_values(&self.results(), parameter(&[])),
            (Move::Forward, _) => {
                (0..3).flat_map(|index| self.on_instructions(|_, _, it| forward(it, index))).collect()
            }
            (Move::Zero, _) => self.on_values(&self.results(), |body, value| {
                constant(body, value, Constant::zero(&body[value].ty))
            }),
            (Move::Parameter, _) => self.unused_parameters(),
            (Move::Detail, _) => self.details(),
        }
    }

    fn on_all(&self, change: Change) -> Edit {
        self.functions.iter().map(|&(id, _)| (id, change.clone())).collect()
    }

    /// Changes that keep the meaning, and so need no twin.
    fn on_each_side(&self, changes: impl Fn(&Body) -> Vec<Change>) -> Vec<Edit> {
        let edits =
            |&(id, body): &(GlobalId, &Body)| changes(body).into_iter().map(move |change| vec![(id, change)]);
        self.functions.iter().flat_map(edits).collect()
    }

    fn on_instructions(&self, change: impl Fn(&Body, InstId, &Instruction) -> Option<Change>) -> Vec<Edit> {
        let edit = |group: &Vec<InstId>| {
            let members = self.functions.iter().zip(group);
            members.map(|(&(function, body), &id)| Some((function, change(body, id, &body[id])?))).collect()
        };
        self.groups.iter().filter_map(edit).collect()
    }

    fn on_values(&self, groups: &[Vec<ValueId>], change: impl Fn(&Body, ValueId) -> Change) -> Vec<Edit> {
        let edit = |group: &Vec<ValueId>| {
            self.functions.iter().zip(group).map(|(&(id, body), &value)| (id, change(body, value))).collect()
        };
        groups.iter().map(edit).collect()
    }

    /// The last come first: without them, what they need is dead.
    fn results(&self) -> Vec<Vec<ValueId>> {
        let results = |group: &Vec<InstId>| {
            let members = self.functions.iter().zip(group).map(|(&(_, body), &id)| &body[id]);
            members.map(|it| it.result.filter(|_| !it.op.is_terminator())).collect()
        };
        self.groups.iter().rev().filter_map(results).collect()
    }

    /// Each value that is branched on, as each constant that a branch tells apart.
    fn decisions(&self) -> Vec<Edit> {
        let (_, body) = self.functions[0];
        let mut values = self.results();
        values.extend(body.params().map(|param| vec![param; self.functions.len()]));
        let mut edits = Vec::new();
        for block in body.blocks.keys() {
            let (value, cases) = match &body.terminator(block).op {
                Op::CondBr { condition, .. } => (condition, [true, false].map(Bits::from_bool).into()),
                Op::Switch { value, cases, .. } => {
                    (value, Vec::from_iter(cases.iter().map(|(case, _)| case.clone())))
                }
                _ => continue,
            };
            let group =
                Vec::from_iter(values.iter().find(|group| value.as_local() == Some(group[0])).cloned());
            for case in cases {
                edits.extend(
                    self.on_values(&group, |body, value| constant(body, value, Constant::Int(case.clone()))),
                );
            }
        }
        edits
    }

    /// The instructions that no effect or terminator needs.
    fn dead(&self, body: &Body) -> Vec<Change> {
        let has_effect = |it: &Instruction| match &it.op {
            Op::Call(call) if self.twins.is_some() && self.module.intrinsic(call).is_none() => true,
            Op::AtomicRmw { .. } | Op::CmpXchg(_) | Op::Load { volatile: true, .. } => self.twins.is_some(),
            op => it.result.is_none() || op.is_terminator(),
        };
        let mut pending =
            Vec::from_iter(body.all_instructions().filter(|(_, it)| has_effect(it)).map(|(id, _)| id));
        let mut live = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if live.insert(id) {
                pending
                    .extend(body[id].op.operands().iter().filter_map(|it| body[it.as_local()?].instruction));
            }
        }
        let dead = Vec::from_iter(body.all_instructions().map(|(id, _)| id).filter(|id| !live.contains(id)));
        dead.into_iter().rev().map(Change::Remove).collect()
    }

    fn unused_parameters(&self) -> Vec<Edit> {
        let instructions = self.functions.iter().flat_map(|(_, body)| body.all_instructions());
        let used = BTreeSet::from_iter(
            instructions.flat_map(|(_, it)| it.op.operands()).filter_map(Operand::as_local),
        );
        let unused = self.functions[0].1.params().filter(|param| !used.contains(param));
        unused.map(|param| self.on_all(Change::DropParameter(param))).collect()
    }

    /// Attributes, flags and metadata.
    fn details(&self) -> Vec<Edit> {
        let of = |id| &self.module.function(id).expect("it is a function").attributes;
        let (first, body) = self.functions[0];
        let mut edits = Vec::from_iter(attribute_drops(None, of(first)).map(|change| self.on_all(change)));
        for (id, function) in self.module.functions().filter(|(_, function)| function.body().is_none()) {
            edits.extend(attribute_drops(None, &function.attributes).map(|change| vec![(id, change)]));
        }
        for group in &self.groups {
            let mut changes = self
                .functions
                .iter()
                .zip(group)
                .map(|(&(function, _), &id)| {
                    let it = &body[group[0]];
                    let flags = Flags::all().iter().filter(|&flag| it.op.flags().contains(flag));
                    let calls = it
                        .op
                        .call()
                        .into_iter()
                        .flat_map(move |call| attribute_drops(Some(id), &call.attributes));
                    (flags.map(move |flag| Change::DropFlag(id, flag)))
                        .chain(
                            it.metadata.iter().map(move |(kind, _)| Change::DropMetadata(id, kind.clone())),
                        )
                        .chain(calls)
                        .map(move |change| (function, change))
                })
                .collect::<Vec<_>>();
            edits.extend(std::iter::from_fn(|| {
                changes.iter_mut().map(Iterator::next).collect::<Option<Edit>>()
            }));
        }
        edits
    }
}

fn attribute_drops(call: Option<InstId>, attributes: &Attributes) -> impl Iterator<Item = Change> {
    let params = attributes.params.iter().enumerate().map(|(index, set)| (Place::Parameter(index), set));
    let sets = [(Place::Function, &attributes.function), (Place::Result, &attributes.result)]
        .into_iter()
        .chain(params);
    sets.flat_map(move |(place, set)| {
        set.iter().map(move |it| Change::DropAttribute(call, place, it.clone()))
    })
}

pub(super) fn constant(body: &Body, value: ValueId, constant: Constant) -> Change {
    Change::Replace(value, Operand::constant(body[value].ty.clone(), constant))
}

/// Puts an operand in place of the result.
fn forward(instruction: &Instruction, index: usize) -> Option<Change> {
    let operand = *instruction.op.operands().get(index)?;
    let fits = operand.ty == instruction.ty && !instruction.op.is_terminator();
    Some(Change::Replace(instruction.result.filter(|_| fits)?, operand.clone()))
}
