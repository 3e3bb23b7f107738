//! Brings older forms of intrinsics up to LLVM 22, as LLVM does when it reads them.

use std::sync::Arc;

use bezoar_num::Bits;

use crate::{
    Attribute, AttributeSet, Attributes, Body, Call, CastOp, Constant, DebugRecord, DebugRecordKind,
    Function, FunctionType, InstId, Instruction, Intrinsic, Metadata, MetadataKind, Module, Op, Operand,
    Type,
};

/// How an old signature differs from the current one.
#[derive(Clone, Copy)]
enum Change {
    /// It lacks this many flags at the end, which are false.
    AddFlags(usize),
    /// It has one more parameter. If that is an alignment, it becomes an attribute of `aligned`.
    Remove { index: usize, aligned: &'static [usize] },
}

fn change(intrinsic: Intrinsic, parameters: usize) -> Option<Change> {
    use Intrinsic::*;
    Some(match (intrinsic, parameters) {
        (Ctlz | Cttz, 1) | (ObjectSize, 3) => Change::AddFlags(1),
        (ObjectSize, 2) => Change::AddFlags(2),
        (LifetimeStart | LifetimeEnd, 2) => Change::Remove { index: 0, aligned: &[] },
        (DbgValue, 4) => Change::Remove { index: 1, aligned: &[] },
        (MemCpy | MemMove, 5) => Change::Remove { index: 3, aligned: &[0, 1] },
        (MemSet, 5) => Change::Remove { index: 3, aligned: &[0] },
        (MaskedLoad | MaskedGather, 4) => Change::Remove { index: 1, aligned: &[0] },
        (MaskedStore | MaskedScatter, 4) => Change::Remove { index: 2, aligned: &[1] },
        _ => return None,
    })
}

impl Change {
    fn apply(self, signature: &mut Arc<FunctionType>, attributes: &mut Attributes) {
        let params = &mut Arc::make_mut(signature).params;
        match self {
            Self::AddFlags(count) => {
                params.resize(params.len() + count, Type::BOOL);
                attributes.params.resize(params.len(), AttributeSet::default());
            }
            Self::Remove { index, .. } => {
                params.remove(index);
                attributes.params.remove(index);
            }
        }
    }
}

pub(super) fn declaration(function: &mut Function) {
    if let Some(change) =
        function.intrinsic.and_then(|intrinsic| change(intrinsic, function.signature.params.len()))
    {
        change.apply(&mut function.signature, &mut function.attributes);
    }
}

/// Upgrades a call, and tells whether it was in an old form.
pub(super) fn call(intrinsic: Intrinsic, call: &mut Call) -> Result<bool, &'static str> {
    let change =
        change(intrinsic, call.args.len()).filter(|_| call.args.len() == call.signature.params.len());
    let Some(change) = change else { return Ok(false) };
    change.apply(&mut call.signature, &mut call.attributes);
    match change {
        Change::AddFlags(count) => {
            call.args.resize(call.args.len() + count, Operand::int(Bits::from_bool(false)))
        }
        Change::Remove { index, aligned } => {
            let removed = call.args.remove(index);
            for &pointer in aligned {
                match removed.as_int().and_then(Bits::to_u64) {
                    Some(0) => {}
                    Some(align) if align.is_power_of_two() && align <= 1 << 32 => {
                        call.attributes.params[pointer].insert(Attribute::Align(align));
                    }
                    _ => {
                        return Err(
                            "the alignment argument of this intrinsic must be a constant power of two",
                        );
                    }
                }
            }
        }
    }
    Ok(true)
}

/// If `instruction` calls a debug intrinsic: its record, unless a node that the record needs is missing.
pub(super) fn debug_call(module: &Module, instruction: &Instruction) -> Option<Option<DebugRecord>> {
    let Op::Call(call) = &instruction.op else { return None };
    let kind = match module.intrinsic(call)? {
        Intrinsic::DbgValue => DebugRecordKind::DbgValue,
        Intrinsic::DbgDeclare => DebugRecordKind::DbgDeclare,
        Intrinsic::DbgAssign => DebugRecordKind::DbgAssign,
        Intrinsic::DbgLabel => DebugRecordKind::DbgLabel,
        _ => return None,
    };
    let location = instruction.metadata.get(&MetadataKind::Dbg).map(Metadata::Node);
    let args = call.args.iter().map(|arg| arg.as_metadata().filter(|&arg| *arg != Metadata::Null).cloned());
    Some(args.chain([location]).collect::<Option<_>>().map(|operands| DebugRecord { kind, operands }))
}

/// A lifetime marker now takes an `alloca` itself. Points the old `markers` past any casts, and drops
/// those on other memory.
pub(super) fn lifetime_markers(body: &mut Body, markers: &[InstId]) {
    let mut dropped = Vec::new();
    for &marker in markers {
        let slot = body[marker].op.call().and_then(|call| alloca_behind(body, &call.args[0]));
        match (slot, &mut body[marker].op) {
            (Some(slot), Op::Call(call)) if slot.ty == call.args[0].ty => call.args[0] = slot,
            (None, Op::Call(call)) if call.signature.result == Type::Void => dropped.push(marker),
            _ => {}
        }
    }
    if !dropped.is_empty() {
        for block in body.blocks.values_mut() {
            block.instructions.retain(|id| dropped.binary_search(id).is_err());
        }
    }
}

fn alloca_behind<'a>(body: &'a Body, pointer: &'a Operand) -> Option<Operand> {
    let is_zero = |index: &Operand| index.as_constant() == Some(&Constant::zero(&index.ty));
    let mut pointer = pointer;
    // Casts can form a cycle in code that is never reached.
    for _ in 0..body.instructions.len() {
        pointer = match &body[body[pointer.as_local()?].instruction?].op {
            Op::Alloca { .. } => return Some(pointer.clone()),
            Op::Cast { op: CastOp::BitCast | CastOp::AddrSpaceCast, value, .. } => value,
            Op::GetElementPtr { base, indices, .. } if indices.iter().all(is_zero) => base,
            _ => return None,
        };
    }
    None
}
