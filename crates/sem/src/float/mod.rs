//! Floating point. `docs/floating-point.md` gives the reasons for each reading of the LangRef.

mod arithmetic;
mod convert;
mod denormal;
mod flags;
mod intrinsic;
mod libm;
mod library;
mod nan;
mod order;

use bezoar_ir::{CastOp, Constant, Flags, FloatBinaryOp, FloatClasses, Metadata, NodeId, Op, RmwOp, Type};
use bezoar_num::{Domain, Format};

pub use arithmetic::{Arithmetic, Operation};
pub use denormal::allows_same_environments;
pub use library::Library;
use order::Extremum;

use crate::exec::Result;
use crate::{Doubt, Exec, Lane, Unsupported, Value};

/// The format of the floats that `ty` is made of.
fn format_of(mut ty: &Type) -> Result<Format> {
    loop {
        ty = match ty {
            Type::Float(kind) => return kind.format().ok_or_else(|| Unsupported::Type(ty.clone())),
            Type::Vector { element, .. } | Type::Array { element, .. } => element,
            Type::Struct(layout) if !layout.fields.is_empty() => &layout.fields[0],
            _ => return Err(Unsupported::Type(ty.clone())),
        }
    }
}

/// What qualifies one float operation.
#[derive(Clone, Copy)]
struct Context {
    /// That of the operands, or of the result where they are integers.
    format: Format,
    flags: Flags,
}

impl Context {
    fn new(ty: &Type, flags: Flags) -> Result<Self> {
        Ok(Self { format: format_of(ty)?, flags: flags & Flags::FAST })
    }
}

impl<D: Domain> Exec<'_, D> {
    /// Float arithmetic, a comparison, or a cast that rounds.
    pub(crate) fn float_instruction(&mut self, op: &Op, ty: &Type, uses: &[Value<D>]) -> Result<Value<D>> {
        Ok(match op {
            Op::FloatBinary { op, flags, .. } => {
                let operation = match op {
                    FloatBinaryOp::FAdd => Operation::Add,
                    FloatBinaryOp::FSub => Operation::Sub,
                    FloatBinaryOp::FMul => Operation::Mul,
                    FloatBinaryOp::FDiv => Operation::Div,
                    FloatBinaryOp::FRem => Operation::Rem,
                };
                let cx = Context::new(ty, *flags)?;
                self.lanewise::<2>(uses, |s, lanes| s.arithmetic(cx, operation, &lanes))
            }
            Op::FNeg { flags, .. } => {
                let cx = Context::new(ty, *flags)?;
                self.lanewise(uses, |s, [a]| s.arithmetic(cx, Operation::Negate, &[a]))
            }
            Op::FCmp { predicate, flags, lhs, .. } => {
                let cx = Context::new(&lhs.ty, *flags)?;
                self.lanewise(uses, |s, [a, b]| s.compare_floats(cx, *predicate, a, b))
            }
            Op::Cast { op: CastOp::FpTrunc | CastOp::FpExt, flags, value } => {
                let (cx, to) = (Context::new(&value.ty, *flags)?, format_of(ty)?);
                self.lanewise(uses, |s, [a]| s.convert_float(cx, to, a))
            }
            Op::Cast { op: op @ (CastOp::FpToUi | CastOp::FpToSi), value, .. } => {
                let (from, width) = (format_of(&value.ty)?, self.program.shape(ty)?.width);
                self.lanewise(uses, |s, [a]| s.float_to_int(from, a, width, *op == CastOp::FpToSi))
            }
            Op::Cast { op, flags, .. } => {
                let to = format_of(ty)?;
                self.lanewise(uses, |s, [a]| s.int_to_float(to, *flags, a, *op == CastOp::SiToFp))
            }
            _ => return Err(Unsupported::construct(op.mnemonic())),
        })
    }

    /// What a float `atomicrmw` stores, given the old value and its operand.
    pub(crate) fn float_modify(
        &mut self,
        op: RmwOp,
        ty: &Type,
        operands: &[Value<D>; 2],
    ) -> Result<Value<D>> {
        let cx = Context::new(ty, Flags::empty())?;
        let rule: fn(&mut Self, Context, [&Lane<D>; 2]) -> Lane<D> = match op {
            RmwOp::Xchg => |_, _, [_, b]| b.clone(),
            RmwOp::FAdd => |s, cx, lanes| s.arithmetic(cx, Operation::Add, &lanes),
            RmwOp::FSub => |s, cx, lanes| s.arithmetic(cx, Operation::Sub, &lanes),
            RmwOp::FMax => |s, cx, lanes| s.extremum(cx, Extremum::MAXNUM, lanes),
            RmwOp::FMin => |s, cx, lanes| s.extremum(cx, Extremum::MINNUM, lanes),
            RmwOp::FMaximum => |s, cx, lanes| s.extremum(cx, Extremum::MAXIMUM, lanes),
            RmwOp::FMinimum => |s, cx, lanes| s.extremum(cx, Extremum::MINIMUM, lanes),
            _ => return Err(Unsupported::construct(op)),
        };
        Ok(self.lanewise(operands, |s, lanes| rule(s, cx, lanes)))
    }

    /// Applies any fast-math flags of a `select`, a `phi` or a call to its result.
    pub(crate) fn apply_float_flags(&mut self, flags: Flags, ty: &Type, value: Value<D>) -> Result<Value<D>> {
        if !flags.intersects(Flags::NNAN | Flags::NINF | Flags::NSZ) {
            return Ok(value);
        }
        let cx = Context::new(ty, flags)?;
        Ok(value.iter().map(|lane| self.set_sign(cx, &[lane], self.d.is_negative(&lane.bits))).collect())
    }

    /// `!fpmath` allows an error of some units in the last place, which is not modelled.
    pub(crate) fn doubt_accuracy(&mut self, node: NodeId) {
        let units = self.program.module[node].operands.iter().find_map(|operand| match operand {
            Metadata::Value(value) => match value.as_constant()? {
                Constant::Float(bits) => bits.to_u64().map(|bits| f32::from_bits(bits as u32)),
                _ => None,
            },
            _ => None,
        });
        let name = format!("fpmath {}", units.unwrap_or(f32::INFINITY));
        self.doubt_if(self.d.truth(true), Doubt::Metadata(name.into()));
    }

    /// Whether a lane of a value of type `ty` is in one of `classes`.
    pub(crate) fn is_in_classes(&self, bits: &D::Bits, ty: &Type, classes: FloatClasses) -> Result<D::Bool> {
        Ok(self.has_class(format_of(ty)?, bits, classes.bits().into()))
    }
}
