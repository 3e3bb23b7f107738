//! Changes that make a function smaller. One that leaves it ill-formed is caught when it is read again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bezoar_ir::{
    Attribute, AttributeSet, BlockId, Body, Constant, Definition, EntityRef, Flags, Function, GlobalId,
    InstId, Linkage, MetadataKind, Module, Op, Operand, PrimaryMap, SecondaryMap, Type, ValueId,
};

/// Changes that stand or fall together.
pub(super) type Edit = Vec<(GlobalId, Change)>;

#[derive(Clone, Debug)]
pub(super) enum Change {
    /// Takes the body away.
    Declare,
    Remove(InstId),
    /// Makes a result a parameter, with these attributes.
    Abstract(ValueId, AttributeSet),
    /// Replaces each use of a value, and folds the branches that this decides.
    Replace(ValueId, Operand),
    /// Returns a value as soon as it is there.
    Return(ValueId),
    ReturnNothing,
    /// Joins a block to the one that it jumps to, if that has no other way in.
    Join(BlockId),
    DropParameter(ValueId),
    DropFlag(InstId, Flags),
    DropMetadata(InstId, MetadataKind),
    /// Of the function, or of one of its calls.
    DropAttribute(Option<InstId>, Place, Attribute),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Place {
    Function,
    Result,
    Parameter(usize),
}

/// Ids keep their meaning until all the edits are made.
pub(super) fn apply<'e>(original: &Module, edits: impl IntoIterator<Item = &'e Edit>) -> Module {
    let (mut module, mut changes) = (original.clone(), BTreeMap::<_, Vec<_>>::new());
    edits.into_iter().flatten().for_each(|(id, change)| changes.entry(*id).or_default().push(change));
    for (id, changes) in changes {
        let function = module[id].function_mut().expect("only functions are changed");
        let Definition::Defined(body) = std::mem::replace(&mut function.definition, Definition::Declared)
        else {
            changes.into_iter().for_each(|change| drop_attribute(function, None, change));
            continue;
        };
        if changes.iter().any(|change| matches!(change, Change::Declare)) {
            function.personality = None;
            module[id].linkage = Linkage::External;
            module[id].metadata.0.clear();
            continue;
        }
        let mut editor = Editor { params: body.params().collect(), added: BTreeMap::new(), function, body };
        changes.into_iter().for_each(|change| editor.make(change));
        editor.finish();
    }
    module
}

fn drop_attribute(function: &mut Function, body: Option<&mut Body>, change: &Change) {
    let Change::DropAttribute(call, place, attribute) = change else { return };
    let call = call.zip(body).and_then(|(id, body)| body[id].op.call_mut());
    let attributes = call.map_or(&mut function.attributes, |call| &mut call.attributes);
    let set = match *place {
        Place::Function => &mut attributes.function,
        Place::Result => &mut attributes.result,
        Place::Parameter(index) => &mut attributes.params[index],
    };
    set.retain(|held| held != attribute);
}

struct Editor<'a> {
    function: &'a mut Function,
    body: Body,
    params: Vec<ValueId>,
    /// The attributes of the new parameters.
    added: BTreeMap<ValueId, AttributeSet>,
}

impl Editor<'_> {
    fn make(&mut self, change: &Change) {
        match change {
            Change::Declare => {}
            Change::Remove(id) => self.remove(Some(*id)),
            Change::Abstract(value, attributes) => {
                self.remove(self.body[*value].instruction);
                self.params.push(*value);
                self.added.insert(*value, attributes.clone());
            }
            Change::Replace(value, by) => self.replace(*value, by),
            Change::Return(value) => self.return_early(*value),
            Change::ReturnNothing => self.set_result(Type::Void),
            Change::Join(block) => self.join(*block),
            Change::DropParameter(value) => self.params.retain(|param| param != value),
            Change::DropFlag(id, flag) => {
                self.body[*id].op.flags_mut().into_iter().for_each(|it| it.remove(*flag))
            }
            Change::DropMetadata(id, kind) => self.body[*id].metadata.0.retain(|(held, _)| held != kind),
            Change::DropAttribute(..) => drop_attribute(self.function, Some(&mut self.body), change),
        }
    }

    fn remove(&mut self, id: Option<InstId>) {
        self.body.blocks.values_mut().for_each(|block| block.instructions.retain(|&other| Some(other) != id));
    }

    fn replace(&mut self, value: ValueId, by: &Operand) {
        self.remove(self.body[value].instruction);
        for op in self.body.instructions.values_mut().map(|instruction| &mut instruction.op) {
            for operand in op.operands_mut().into_iter().filter(|operand| operand.as_local() == Some(value)) {
                *operand = by.clone();
            }
            if let Some(target) = decided_target(op) {
                *op = Op::Br { target };
            }
        }
    }

    /// Each `ret` then gives zero, or nothing.
    fn set_result(&mut self, ty: Type) {
        for instruction in self.body.instructions.values_mut() {
            if let Op::Ret { value } = &mut instruction.op {
                *value = (ty != Type::Void).then(|| Operand::constant(ty.clone(), Constant::zero(&ty)));
            }
        }
        self.function.attributes.result = AttributeSet::default();
        Arc::make_mut(&mut self.function.signature).result = ty;
    }

    fn return_early(&mut self, value: ValueId) {
        let holds = |block: &BlockId| {
            self.body[*block].instructions.iter().any(|&id| self.body[id].result == Some(value))
        };
        let Some(block) = self.body.blocks.keys().find(holds) else { return };
        self.set_result(self.body[value].ty.clone());
        let body = &mut self.body;
        let is_kept = |&id: &InstId| body[id].result == Some(value) || matches!(body[id].op, Op::Phi { .. });
        let end = body[block].instructions.iter().rposition(is_kept).map_or(0, |last| last + 1);
        body[block].instructions.truncate(end);
        body.insert(block, end, "".into(), Type::Void, Op::Ret { value: Some(body.operand(value)) });
    }

    fn join(&mut self, block: BlockId) {
        let Some(&jump) = self.body[block].instructions.last() else { return };
        let Op::Br { target } = self.body[jump].op else { return };
        let edges = self.body.all_instructions().flat_map(|(_, instruction)| instruction.op.successors());
        if target == block || edges.filter(|&to| to == target).count() > 1 {
            return;
        }
        for id in self.body[target].instructions.clone() {
            if let (Op::Phi { incoming, .. }, Some(result)) = (self.body[id].op.clone(), self.body[id].result)
            {
                self.replace(result, &incoming[0].0);
            }
        }
        let moved = std::mem::take(&mut self.body[target].instructions);
        self.body[block].instructions.pop();
        self.body[block].instructions.extend(moved);
        for instruction in self.body.instructions.values_mut() {
            if let Op::Phi { incoming, .. } = &mut instruction.op {
                incoming.iter_mut().filter(|(_, from)| *from == target).for_each(|(_, from)| *from = block);
            }
        }
    }

    /// Puts the body back, with the parameters as its first values.
    fn finish(mut self) {
        prune(&mut self.body);
        let Self { function, mut body, params, added } = self;
        let given = |id: &ValueId| added.get(id).unwrap_or(function.attributes.param(id.index())).clone();
        function.attributes.params = params.iter().map(given).collect();
        Arc::make_mut(&mut function.signature).params =
            params.iter().map(|&id| body[id].ty.clone()).collect();
        let (mut values, mut ids) = (PrimaryMap::new(), BTreeMap::new());
        for id in params.iter().copied().chain(body.values.keys()) {
            ids.entry(id).or_insert_with(|| values.push(body[id].clone()));
        }
        body.values = values;
        for instruction in body.instructions.values_mut() {
            instruction.result = instruction.result.map(|id| ids[&id]);
            for operand in instruction.op.operands_mut() {
                if let bezoar_ir::Value::Local(id) = &mut operand.value {
                    *id = ids[id];
                }
            }
        }
        function.definition = Definition::Defined(body);
    }
}

fn decided_target(op: &Op) -> Option<BlockId> {
    match op {
        Op::CondBr { condition, if_true, if_false } => {
            Some(if condition.as_int()?.is_zero() { *if_false } else { *if_true })
        }
        Op::Switch { value, default, cases } => {
            let value = value.as_int()?;
            Some(cases.iter().find(|(case, _)| case == value).map_or(*default, |&(_, target)| target))
        }
        _ => None,
    }
}

/// Drops the blocks that cannot be reached, and what phis say of edges that are gone.
fn prune(body: &mut Body) {
    let (mut reached, mut edges) =
        (BTreeSet::from([BlockId::ENTRY]), SecondaryMap::<BlockId, Vec<BlockId>>::new());
    let mut pending = vec![BlockId::ENTRY];
    while let Some(block) = pending.pop() {
        for next in body.terminator(block).op.successors() {
            edges[next].push(block);
            pending.extend(reached.insert(next).then_some(next));
        }
    }
    let ids = BTreeMap::from_iter(reached.iter().enumerate().map(|(index, &old)| (old, BlockId::new(index))));
    for &block in &reached {
        for id in body[block].instructions.clone() {
            body[id].op.successors_mut().into_iter().for_each(|next| *next = ids[next]);
            if let Op::Phi { incoming, .. } = &mut body[id].op {
                let mut left = edges[block].clone();
                incoming.retain(|(_, from)| {
                    left.iter().position(|it| it == from).map(|at| left.remove(at)).is_some()
                });
                incoming.iter_mut().for_each(|(_, from)| *from = ids[from]);
            }
        }
    }
    body.blocks = reached.iter().map(|&block| body[block].clone()).collect();
}
