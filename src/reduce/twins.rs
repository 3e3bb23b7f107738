//! What the two sides of a pair have in common.

use std::hash::BuildHasher;

use bezoar_ir::{
    BlockId, Body, Constant, EntityRef, InstId, Instruction, Op, Operand, SecondaryMap, Value, ValueId,
};
use bezoar_prove::Both;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::draft;

/// How often keys are computed, each time with what the last found for the values that come later.
const ROUNDS: usize = 3;

/// Twins are computed in the same way from the same parameters, whatever their names.
pub(super) struct Twins<'m> {
    bodies: Both<&'m Body>,
    keys: Both<SecondaryMap<InstId, u64>>,
}

impl<'m> Twins<'m> {
    pub(super) fn new(bodies: Both<&'m Body>) -> Self {
        let keys = Both::new(|side| {
            let (body, mut keys) = (bodies[side], SecondaryMap::new());
            for (id, instruction) in (0..ROUNDS).flat_map(|_| body.all_instructions()) {
                let operands =
                    Vec::from_iter(instruction.op.operands().iter().map(|it| key(body, &keys, it)));
                let kinds = Vec::from_iter(instruction.metadata.iter().map(|(kind, _)| kind));
                keys[id] = FxBuildHasher.hash_one((shape(instruction), operands, kinds));
            }
            keys
        });
        Self { bodies, keys }
    }

    /// The first instruction with a key goes with the other side's first, and so on.
    pub(super) fn instructions(&self) -> Vec<Vec<InstId>> {
        let mut waiting = FxHashMap::<_, std::collections::VecDeque<_>>::default();
        for (id, _) in self.bodies.target.all_instructions() {
            waiting.entry(self.keys.target[id]).or_default().push_back(id);
        }
        let twins = |(id, _)| Some(vec![id, waiting.get_mut(&self.keys.source[id])?.pop_front()?]);
        self.bodies.source.all_instructions().filter_map(twins).collect()
    }

    /// Where the results differ, from the deepest up: while one operation is applied to operands of which
    /// only one differs, the fault is in that one.
    pub(super) fn differing_operands(&self) -> Vec<Vec<ValueId>> {
        let only = |pair: &Vec<ValueId>| {
            <[_; 1]>::try_from(self.operands_that_differ(pair)).ok().and_then(|[it]| it)
        };
        let limit = self.bodies.source.values.len();
        let mut chain = Vec::from_iter(std::iter::successors(self.results(), only).skip(1).take(limit));
        chain.reverse();
        chain
    }

    /// Results that are no twins, but may be equal: they have one name, or one place in the result.
    pub(super) fn counterparts(&self) -> Vec<Vec<ValueId>> {
        let Both { source, target } = self.bodies;
        let results = |body: &'m Body| body.all_instructions().filter_map(|(_, it)| it.result);
        let named: FxHashMap<_, _> = results(target).map(|id| (&target[id].name, id)).collect();
        let mut found = Vec::from_iter(self.results());
        found.extend(results(source).filter_map(|id| Some(vec![id, *named.get(&source[id].name)?])));
        let mut next = 0;
        while let Some(pair) = found.get(next) {
            for operands in self.operands_that_differ(pair).into_iter().flatten() {
                found.extend((!found.contains(&operands)).then_some(operands));
            }
            next += 1;
        }
        found.retain(|pair| {
            let (old, new) = (source.operand(pair[0]), target.operand(pair[1]));
            old.ty == new.ty && key(source, &self.keys.source, &old) != key(target, &self.keys.target, &new)
        });
        found
    }

    fn results(&self) -> Option<Vec<ValueId>> {
        let result = |body: &&Body| draft::result(body).filter(|&id| body[id].instruction.is_some());
        self.bodies.iter().map(result).collect()
    }

    /// Of two values that one operation makes. `None` stands for operands that are not both results.
    fn operands_that_differ(&self, pair: &[ValueId]) -> Vec<Option<Vec<ValueId>>> {
        let Both { source, target } = self.bodies;
        let Some((old, new)) = source[pair[0]].instruction.zip(target[pair[1]].instruction) else {
            return Vec::new();
        };
        if shape(&source[old]) != shape(&target[new]) {
            return Vec::new();
        }
        let result =
            |body: &Body, operand: &Operand| operand.as_local().filter(|&id| body[id].instruction.is_some());
        (source[old].op.operands().into_iter().zip(target[new].op.operands()))
            .filter(|(old, new)| key(source, &self.keys.source, old) != key(target, &self.keys.target, new))
            .map(|(old, new)| Some(vec![result(source, old)?, result(target, new)?]))
            .collect()
    }
}

fn key(body: &Body, keys: &SecondaryMap<InstId, u64>, operand: &Operand) -> u64 {
    match operand.as_local().and_then(|id| body[id].instruction) {
        Some(id) => keys[id],
        None => FxBuildHasher.hash_one(operand),
    }
}

/// An instruction without its operands and its blocks.
fn shape(instruction: &Instruction) -> (Op, &bezoar_ir::Type) {
    let mut op = instruction.op.clone();
    op.operands_mut().into_iter().for_each(|operand| operand.value = Value::Constant(Constant::Poison));
    op.successors_mut().into_iter().for_each(|block| *block = BlockId::new(0));
    if let Op::Phi { incoming, .. } = &mut op {
        incoming.iter_mut().for_each(|(_, block)| *block = BlockId::new(0));
    }
    (op, &instruction.ty)
}
