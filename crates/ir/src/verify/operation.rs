//! The types that each operation takes and gives.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Check, require};
use crate::{CastOp, Clause, Constant, DataLayout, Op, Operand, Ordering, RmwOp, Type};

/// The type of the result; `None` where the text states it, as for a cast or a load.
pub(crate) fn result_type(op: &Op) -> Check<Option<Type>> {
    Ok(Some(match op {
        Op::Binary { lhs: like, .. }
        | Op::FloatBinary { lhs: like, .. }
        | Op::FNeg { value: like, .. }
        | Op::Select { if_true: like, .. }
        | Op::Freeze { value: like }
        | Op::InsertElement { vector: like, .. }
        | Op::InsertValue { aggregate: like, .. }
        | Op::AtomicRmw { value: like, .. } => like.ty.clone(),
        Op::ICmp { lhs, .. } | Op::FCmp { lhs, .. } => lhs.ty.with_scalar(Type::BOOL),
        Op::ExtractElement { vector, .. } => vector.ty.scalar().clone(),
        Op::ShuffleVector { lhs, mask, .. } => {
            let element = Arc::new(lhs.ty.scalar().clone());
            Type::Vector { len: mask.len() as u32, scalable: lhs.ty.is_scalable(), element }
        }
        Op::ExtractValue { aggregate, indices } => member(&aggregate.ty, indices)?.clone(),
        Op::GetElementPtr { base, indices, .. } => {
            let vector = indices.iter().find(|index| index.ty.is_vector()).filter(|_| !base.ty.is_vector());
            vector.map_or_else(|| base.ty.clone(), |index| index.ty.with_scalar(base.ty.clone()))
        }
        Op::CmpXchg(swap) => Type::tuple(vec![swap.new.ty.clone(), Type::BOOL]),
        Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } => call.signature.result.clone(),
        Op::CatchSwitch { .. } | Op::CatchPad { .. } | Op::CleanupPad { .. } => Type::Token,
        Op::Cast { .. }
        | Op::Undef
        | Op::Phi { .. }
        | Op::Alloca { .. }
        | Op::Load { .. }
        | Op::VaArg { .. }
        | Op::LandingPad { .. } => return Ok(None),
        _ => Type::Void,
    }))
}

fn member<'a>(aggregate: &'a Type, indices: &[u32]) -> Check<&'a Type> {
    let step = |ty: &'a Type, &index: &u32| ty.member(index.into()).filter(|_| ty.is_aggregate());
    let found = indices.iter().try_fold(aggregate, step).filter(|_| !indices.is_empty());
    found.ok_or_else(|| format!("these indices name no member of `{aggregate}`"))
}

fn expect(operand: &Operand, what: &str, test: impl FnOnce(&Type) -> bool) -> Check {
    require(test(&operand.ty), || format!("expected {what}, found an operand of type `{}`", operand.ty))
}

fn same(first: &Type, second: &Type) -> Check {
    require(first == second, || format!("the types `{first}` and `{second}` must be the same"))
}

fn sized(ty: &Type) -> Check {
    require(ty.is_sized(), || format!("the type `{ty}` has no size"))
}

fn pointer(operand: &Operand) -> Check {
    expect(operand, "a pointer", Type::is_ptr)
}

fn floats(operand: &Operand) -> Check {
    expect(operand, "a float or a vector of them", |ty| ty.scalar().is_float())
}

/// Checks an instruction or constant expression whose result has type `ty`.
pub(super) fn check(layout: &DataLayout, op: &Op, ty: &Type) -> Check {
    match result_type(op)? {
        Some(result) => same(&result, ty)?,
        None => {
            let is_value =
                !matches!(ty, Type::Void | Type::Function(_) | Type::Label | Type::Metadata | Type::Token);
            require(is_value, || format!("`{}` cannot give a `{ty}`", op.mnemonic()))?;
        }
    }
    if !op.flags().is_empty() {
        let extra = op.flags() - op.allowed_flags(ty);
        require(extra.is_empty(), || format!("this `{}` cannot be `{extra}`", op.mnemonic()))?;
    }
    check_computation(layout, op, ty)?;
    check_memory(layout, op, ty)?;
    check_control(op)
}

fn check_computation(layout: &DataLayout, op: &Op, ty: &Type) -> Check {
    match op {
        Op::Binary { lhs, rhs, .. } => {
            expect(lhs, "an integer or a vector of them", |ty| ty.scalar().is_int())?;
            same(&lhs.ty, &rhs.ty)
        }
        Op::FloatBinary { lhs, rhs, .. } | Op::FCmp { lhs, rhs, .. } => {
            floats(lhs).and(same(&lhs.ty, &rhs.ty))
        }
        Op::FNeg { value, .. } => floats(value),
        Op::ICmp { lhs, rhs, .. } => {
            expect(lhs, "integers or pointers", |ty| ty.scalar().is_int() || ty.scalar().is_ptr())?;
            same(&lhs.ty, &rhs.ty)
        }
        Op::Cast { op, value, .. } => require(can_cast(layout, *op, &value.ty, ty), || {
            format!("`{op}` cannot convert `{}` to `{ty}`", value.ty)
        }),
        Op::Select { condition, if_true, if_false, .. } => {
            let fits = |test: &Type| {
                *test.scalar() == Type::BOOL && (!test.is_vector() || test.shape() == ty.shape())
            };
            expect(condition, "`i1`, or a vector of it as long as the arms", fits)?;
            require(*ty != Type::Token, || "a token cannot be selected")?;
            same(&if_true.ty, &if_false.ty)
        }
        Op::Phi { incoming, .. } => incoming.iter().try_for_each(|(value, _)| same(&value.ty, ty)),
        Op::ExtractElement { vector, index } | Op::InsertElement { vector, index, .. } => {
            expect(vector, "a vector", Type::is_vector)?;
            if let Op::InsertElement { element, .. } = op {
                same(vector.ty.scalar(), &element.ty)?;
            }
            expect(index, "an integer index", Type::is_int)
        }
        Op::ShuffleVector { lhs, rhs, mask } => {
            expect(lhs, "a vector", Type::is_vector)?;
            same(&lhs.ty, &rhs.ty)?;
            let lanes = if lhs.ty.is_scalable() { 1 } else { 2 * lhs.ty.member_count() };
            let in_range = mask.iter().flatten().all(|&lane| u64::from(lane) < lanes);
            require(in_range, || format!("the lanes of this shuffle mask must be below {lanes}"))
        }
        Op::InsertValue { aggregate, element, indices } => same(member(&aggregate.ty, indices)?, &element.ty),
        _ => Ok(()),
    }
}

fn can_cast(layout: &DataLayout, op: CastOp, from: &Type, to: &Type) -> bool {
    use Type::{Float, Int, Ptr};
    let lanewise = match (op, from.scalar(), to.scalar()) {
        (CastOp::BitCast, Ptr(from_space), Ptr(to_space)) => {
            let lanes = |ty: &Type| ty.shape().unwrap_or((1, false));
            return from_space == to_space && lanes(from) == lanes(to);
        }
        (CastOp::BitCast, Int(_) | Float(_) | Type::X86Amx, Int(_) | Float(_) | Type::X86Amx) => {
            return layout.width(from) == layout.width(to) && from.is_scalable() == to.is_scalable();
        }
        (CastOp::BitCast, Type::Target(_), _) => from == to,
        (CastOp::Trunc, Int(from), Int(to)) => from > to,
        (CastOp::ZExt | CastOp::SExt, Int(from), Int(to)) => from < to,
        (CastOp::FpTrunc, Float(from), Float(to)) => from.width() > to.width(),
        (CastOp::FpExt, Float(from), Float(to)) => from.width() < to.width(),
        (CastOp::FpToUi | CastOp::FpToSi, Float(_), Int(_))
        | (CastOp::UiToFp | CastOp::SiToFp, Int(_), Float(_))
        | (CastOp::PtrToInt, Ptr(_), Int(_))
        | (CastOp::IntToPtr, Int(_), Ptr(_)) => true,
        (CastOp::PtrToAddr, Ptr(space), Int(width)) => layout.index_width(*space) == *width,
        (CastOp::AddrSpaceCast, Ptr(from), Ptr(to)) => from != to,
        _ => false,
    };
    lanewise && from.shape() == to.shape()
}

fn check_memory(layout: &DataLayout, op: &Op, ty: &Type) -> Check {
    use Ordering::{AcqRel, Acquire, Monotonic, Release, Unordered};
    let ordered = |ordering: Ordering, barred: &[Ordering]| {
        require(!barred.contains(&ordering), || format!("this `{}` cannot be `{ordering}`", op.mnemonic()))
    };
    let atomic_access = |ty: &Type, ordering, barred| {
        let width = layout.width(ty);
        let fits = !ty.is_aggregate() && !ty.is_scalable() && width >= 8 && width.is_power_of_two();
        require(fits, || format!("a `{ty}` cannot be accessed atomically")).and(ordered(ordering, barred))
    };
    match op {
        Op::Alloca { allocated, count, .. } => {
            require(ty.is_ptr(), || "`alloca` gives a pointer")?;
            sized(allocated).and(expect(count, "an integer count", Type::is_int))
        }
        Op::Load { pointer: address, atomic, .. } => {
            pointer(address).and(sized(ty))?;
            atomic.iter().try_for_each(|atomic| atomic_access(ty, atomic.ordering, &[Release, AcqRel]))
        }
        Op::Store { value, pointer: address, atomic, .. } => {
            pointer(address).and(sized(&value.ty))?;
            atomic.iter().try_for_each(|atomic| atomic_access(&value.ty, atomic.ordering, &[Acquire, AcqRel]))
        }
        Op::GetElementPtr { source, base, indices, .. } => getelementptr(source, base, indices, ty),
        Op::Fence { atomic } => ordered(atomic.ordering, &[Unordered, Monotonic]),
        Op::CmpXchg(swap) => {
            pointer(&swap.pointer).and(same(&swap.expected.ty, &swap.new.ty))?;
            expect(&swap.new, "an integer or a pointer", |ty| ty.is_int() || ty.is_ptr())?;
            atomic_access(&swap.new.ty, swap.success.ordering, &[Unordered])?;
            ordered(swap.failure, &[Unordered, Release, AcqRel])
        }
        Op::AtomicRmw { op, pointer: address, value, atomic, .. } => {
            use RmwOp::{FAdd, FMax, FMaximum, FMin, FMinimum, FSub, Xchg};
            match op {
                Xchg => expect(value, "a scalar", |ty| ty.is_int() || ty.is_float() || ty.is_ptr())?,
                FAdd | FSub | FMax | FMin | FMaximum | FMinimum => floats(value)?,
                _ => expect(value, "an integer", Type::is_int)?,
            }
            pointer(address).and(atomic_access(ty, atomic.ordering, &[Unordered]))
        }
        Op::VaArg { list } => pointer(list),
        _ => Ok(()),
    }
}

fn getelementptr(source: &Type, base: &Operand, indices: &[Operand], ty: &Type) -> Check {
    expect(base, "a pointer or a vector of them", |ty| ty.scalar().is_ptr())?;
    sized(source)?;
    let mut current = source;
    for (position, index) in indices.iter().enumerate() {
        let fits =
            |index: &Type| index.scalar().is_int() && (!index.is_vector() || index.shape() == ty.shape());
        expect(index, "an integer index, or a vector of them as long as the others", fits)?;
        current = match current {
            _ if position == 0 => current,
            Type::Array { element, .. } | Type::Vector { element, .. } => element,
            Type::Struct(_) => {
                field_index(index).and_then(|field| current.member(field)).ok_or_else(|| {
                    format!("an index into `{current}` must be an `i32` constant that names a field")
                })?
            }
            _ => return Err(format!("a `{current}` cannot be indexed")),
        };
    }
    Ok(())
}

/// The value of an `i32` constant, or of a vector with the same one in every lane.
fn field_index(index: &Operand) -> Option<u64> {
    let constant = index.as_constant().filter(|_| *index.ty.scalar() == Type::Int(32))?;
    if let Constant::Aggregate(lanes) = constant
        && lanes.iter().any(|lane| *lane != lanes[0])
    {
        return None;
    }
    constant.member(&index.ty, 0).as_ref().unwrap_or(constant).as_int()?.to_u64()
}

fn check_control(op: &Op) -> Check {
    match op {
        Op::CondBr { condition, .. } => expect(condition, "`i1`", |ty| *ty == Type::BOOL),
        Op::Switch { value, cases, .. } => {
            expect(value, "an integer", Type::is_int)?;
            let mut seen = FxHashSet::default();
            cases.iter().try_for_each(|(case, _)| {
                same(&Type::Int(case.width()), &value.ty)?;
                require(seen.insert(case), || format!("this switch has the case {case} twice"))
            })
        }
        Op::IndirectBr { address, .. } => pointer(address),
        Op::LandingPad { cleanup, clauses } => {
            require(*cleanup || !clauses.is_empty(), || "a landing pad needs `cleanup` or a clause")?;
            clauses.iter().try_for_each(|(clause, value)| match clause {
                Clause::Catch => pointer(value),
                Clause::Filter => expect(value, "an array", |ty| matches!(ty, Type::Array { .. })),
            })
        }
        _ => Ok(()),
    }
}
