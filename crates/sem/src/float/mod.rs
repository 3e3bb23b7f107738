//! Floating point.

use bezoar_ir::{Flags, FloatClasses, Intrinsic, Op, RmwOp, Type};
use bezoar_num::Domain;

use crate::call::Site;
use crate::exec::Result;
use crate::{Exec, Unsupported, Value};

impl<D: Domain> Exec<'_, D> {
    /// Float arithmetic, a comparison, or a cast that rounds.
    pub(crate) fn float_instruction(&mut self, op: &Op, _ty: &Type, _uses: &[Value<D>]) -> Result<Value<D>> {
        Err(Unsupported::construct(op.mnemonic()))
    }

    /// The result of a float intrinsic, or `None` for any other.
    pub(crate) fn float_intrinsic(
        &mut self,
        _: Intrinsic,
        _: &Site,
        _: &[Value<D>],
    ) -> Result<Option<Value<D>>> {
        Ok(None)
    }

    /// The result of the C library's maths function `name`, or `None` for any other.
    pub(crate) fn float_library(
        &mut self,
        _name: &str,
        _: &Site,
        _: &[Value<D>],
    ) -> Result<Option<Value<D>>> {
        Ok(None)
    }

    /// What a float `atomicrmw` stores, given the old value and its operand.
    pub(crate) fn float_modify(
        &mut self,
        op: RmwOp,
        _ty: &Type,
        _operands: &[Value<D>; 2],
    ) -> Result<Value<D>> {
        Err(Unsupported::construct(op))
    }

    /// Applies any fast-math flags of a `select`, a `phi` or a call to its result.
    pub(crate) fn apply_float_flags(
        &mut self,
        flags: Flags,
        _ty: &Type,
        value: Value<D>,
    ) -> Result<Value<D>> {
        if flags.intersects(Flags::FAST) { Err(Unsupported::construct(flags)) } else { Ok(value) }
    }

    /// Whether a lane of a value of type `ty` is in one of `classes`.
    pub(crate) fn is_in_classes(
        &mut self,
        _bits: &D::Bits,
        _ty: &Type,
        _classes: FloatClasses,
    ) -> Result<D::Bool> {
        Err(Unsupported::construct("nofpclass"))
    }
}
