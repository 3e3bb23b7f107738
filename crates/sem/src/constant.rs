//! The values of constants.

use bezoar_ir::{Constant, GlobalId, GlobalKind, Type};
use bezoar_num::Domain;
use smallvec::smallvec;

use crate::exec::Result;
use crate::{Choice, Exec, Lane, Shape, Symbol, UndefRule, Unsupported, Value};

impl<D: Domain> Exec<'_, D> {
    pub fn constant(&mut self, constant: &Constant, ty: &Type) -> Result<Value<D>> {
        if let Constant::Int(bits) | Constant::Float(bits) = constant {
            return Ok(smallvec![Lane::defined(self.d, self.d.constant(bits))]);
        }
        if self.program.lane_count(ty) > crate::Program::MAX_LANES {
            return Err(Unsupported::TooManyLanes);
        }
        let mut lanes = Value::new();
        self.push_constant(constant, ty, &mut lanes)?;
        Ok(lanes)
    }

    fn push_constant(&mut self, constant: &Constant, ty: &Type, lanes: &mut Value<D>) -> Result<()> {
        let d = self.d;
        match constant {
            _ if self.program.lane_count(ty) == 0 => {}
            Constant::Expr(op) => lanes.extend(self.compute(op, ty)?),
            _ if ty.is_vector() || ty.is_aggregate() => {
                for index in 0..self.program.members(ty) {
                    // The lanes of a scalable constant are all the same.
                    let index = index % ty.member_count();
                    let member = constant.member(ty, index).ok_or_else(|| Unsupported::Type(ty.clone()))?;
                    self.push_constant(&member, ty.member(index).unwrap_or(ty), lanes)?;
                }
            }
            Constant::Int(bits) | Constant::Float(bits) => lanes.push(Lane::defined(d, d.constant(bits))),
            Constant::Poison => lanes.push(Lane::poison(d, self.program.shape(ty)?)),
            Constant::Undef => lanes.push(self.undef(self.program.shape(ty)?, lanes.len() as u32)),
            Constant::Null if self.null_is_valid(ty) => {
                lanes.push(self.pointer_at(d.int(self.program.shape(ty)?.width, 0)));
            }
            Constant::Null | Constant::Zero => lanes.push(Lane::zero(d, self.program.shape(ty)?)),
            Constant::Global(id) | Constant::NoCfi(id) => lanes.push(self.global(*id, ty)?),
            Constant::BlockAddress(address) => {
                let body =
                    self.program.module.function(address.function).and_then(|function| function.body());
                let block = body.and_then(|body| body.block_named(&address.block));
                let block = block.ok_or_else(|| Unsupported::construct("blockaddress"))?;
                lanes.push(self.symbol(Symbol::Block(address.function, block), ty)?);
            }
            Constant::DsoLocalEquivalent(_) => return Err(Unsupported::construct("dso_local_equivalent")),
            Constant::PtrAuth(_) => return Err(Unsupported::construct("ptrauth")),
            _ => return Err(Unsupported::Type(ty.clone())),
        }
        Ok(())
    }

    /// What `undef` written as lane number `lane` of a constant means.
    pub fn undef(&mut self, shape: Shape, lane: u32) -> Lane<D> {
        match self.program.rules.undef {
            UndefRule::PerUse => Lane::shaped(self.d, shape, self.machine.undef(shape.width, lane)),
            UndefRule::Once => self.settled_undef(shape, &self.d.int(shape.width, 0)),
            UndefRule::Poison => Lane::poison(self.d, shape),
        }
    }

    /// What an uninitialized byte reads as. Under [`crate::Rules::settles_memory`], ask only once.
    pub fn uninitialized_byte(&mut self, pointer: bool, address: &D::Bits) -> Lane<D> {
        let shape = Shape { width: 8, pointer };
        if self.program.rules.settles_memory() {
            self.settled_undef(shape, address)
        } else {
            self.undef(shape, 0)
        }
    }

    fn settled_undef(&mut self, shape: Shape, given: &D::Bits) -> Lane<D> {
        Lane::shaped(self.d, shape, self.machine.choose(Choice::Freeze, shape.width, &[given]))
    }

    fn global(&mut self, id: GlobalId, ty: &Type) -> Result<Lane<D>> {
        let global = &self.program.module[id];
        match &global.kind {
            GlobalKind::Alias { target, .. } if !global.linkage.is_interposable() => {
                Ok(self.operand(target)?.remove(0))
            }
            GlobalKind::Alias { .. } => Err(Unsupported::construct(format!("{} alias", global.linkage))),
            _ => self.symbol(Symbol::Global(id), ty),
        }
    }

    pub(crate) fn symbol(&mut self, symbol: Symbol, ty: &Type) -> Result<Lane<D>> {
        let pointer = self.machine.symbol(symbol)?;
        Ok(pointer.with_bits(self.d.resize(&pointer.bits, self.program.shape(ty)?.width)))
    }
}
