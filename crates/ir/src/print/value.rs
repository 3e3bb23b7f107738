//! Operands and constants.

use std::fmt::{self, Display, Formatter, Write};

use bezoar_num::Bits;

use super::{Printer, when};
use crate::{
    BlockId, Constant, FloatKind, Function, GlobalId, InlineAsm, Operand, Quoted, Type, Value, ValueId,
    commas,
};

impl<'a> Printer<'a> {
    /// With its type: `i32 %x`.
    pub fn operand(self, operand: &'a Operand) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{} {}", operand.ty, self.value(operand)))
    }

    /// Without its type: `%x`.
    pub fn value(self, operand: &'a Operand) -> impl Display {
        fmt::from_fn(move |f| match &operand.value {
            Value::Local(id) => self.local(*id).fmt(f),
            Value::Constant(constant) => self.write_constant(f, constant, &operand.ty),
            Value::Metadata(metadata) => self.write_metadata(f, metadata),
            Value::Asm(asm) => asm.fmt(f),
        })
    }

    /// A constant of type `ty`, without that type.
    pub fn constant(self, constant: &'a Constant, ty: &'a Type) -> impl Display {
        fmt::from_fn(move |f| self.write_constant(f, constant, ty))
    }

    pub fn local(self, id: ValueId) -> impl Display {
        fmt::from_fn(move |f| match self.function.and_then(Function::body) {
            Some(body) => write!(f, "%{}", body[id].name),
            None => write!(f, "%{id}"),
        })
    }

    pub fn block(self, id: BlockId) -> impl Display {
        fmt::from_fn(move |f| match self.function.and_then(Function::body) {
            Some(body) => write!(f, "%{}", body[id].name),
            None => write!(f, "%{id}"),
        })
    }

    pub(super) fn operands(
        self,
        operands: impl IntoIterator<Item = &'a Operand, IntoIter: Clone>,
    ) -> impl Display {
        commas(operands.into_iter().map(move |operand| self.operand(operand)))
    }

    fn write_constant(self, f: &mut Formatter<'_>, constant: &'a Constant, ty: &'a Type) -> fmt::Result {
        let name = |id: GlobalId| &self.module[id].name;
        match constant {
            Constant::Int(bits) => bits.fmt(f),
            Constant::Float(bits) => write_float(f, bits, ty),
            Constant::Null => f.write_str("null"),
            Constant::NoneToken => f.write_str("none"),
            Constant::Undef => f.write_str("undef"),
            Constant::Poison => f.write_str("poison"),
            Constant::Zero => f.write_str("zeroinitializer"),
            Constant::Aggregate(members) => {
                let (open, close) = match ty {
                    Type::Struct(layout) if layout.packed => ("<{ ", " }>"),
                    Type::Struct(_) => ("{ ", " }"),
                    Type::Vector { .. } => ("<", ">"),
                    _ => ("[", "]"),
                };
                let typed = members.iter().zip((0..).map_while(|index| ty.member(index)));
                write!(
                    f,
                    "{open}{}{close}",
                    commas(typed.map(|(member, ty)| self.typed_constant(member, ty)))
                )
            }
            Constant::Bytes(bytes) => {
                f.write_str("c\"")?;
                bytes.iter().try_for_each(|&byte| match byte {
                    b' '..=b'~' if byte != b'"' && byte != b'\\' => f.write_char(byte.into()),
                    _ => write!(f, "\\{byte:02X}"),
                })?;
                f.write_char('"')
            }
            Constant::Splat(lane) => write!(f, "splat ({})", self.typed_constant(lane, ty.scalar())),
            Constant::Global(id) => write!(f, "@{}", name(*id)),
            Constant::BlockAddress(at) => write!(f, "blockaddress(@{}, %{})", name(at.function), at.block),
            Constant::DsoLocalEquivalent(id) => write!(f, "dso_local_equivalent @{}", name(*id)),
            Constant::NoCfi(id) => write!(f, "no_cfi @{}", name(*id)),
            Constant::PtrAuth(parts) => write!(f, "ptrauth ({})", self.operands(parts.iter())),
            Constant::Expr(op) => self.write_expression(f, op, ty),
        }
    }

    fn typed_constant(self, constant: &'a Constant, ty: &'a Type) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{ty} {}", self.constant(constant, ty)))
    }
}

fn write_float(f: &mut Formatter<'_>, bits: &Bits, ty: &Type) -> fmt::Result {
    let bits = bits.to_u128().unwrap_or_default();
    let (high, low) = ((bits >> 64) as u64, bits as u64);
    let double = match ty {
        Type::Float(FloatKind::Half) => return write!(f, "0xH{low:04X}"),
        Type::Float(FloatKind::BFloat) => return write!(f, "0xR{low:04X}"),
        Type::Float(FloatKind::X86Fp80) => return write!(f, "0xK{bits:020X}"),
        Type::Float(FloatKind::Fp128) => return write!(f, "0xL{low:016X}{high:016X}"),
        Type::Float(FloatKind::PpcFp128) => return write!(f, "0xM{low:016X}{high:016X}"),
        Type::Float(FloatKind::Float) => match f32::from_bits(low as u32) {
            // A conversion could change the payload.
            nan if nan.is_nan() => low >> 31 << 63 | 0x7FF << 52 | (low & 0x7F_FFFF) << 29,
            number => f64::from(number).to_bits(),
        },
        _ => low,
    };
    let decimal = format!("{:.6e}", f64::from_bits(double));
    let is_exact = decimal.parse().map(f64::to_bits) == Ok(double);
    match decimal.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)))
    {
        Some((digits, exponent)) if is_exact => write!(f, "{digits}e{exponent:+03}"),
        _ => write!(f, "0x{double:016X}"),
    }
}

impl Display for InlineAsm {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "asm {}{}", when(self.side_effects, "sideeffect "), when(self.align_stack, "alignstack "))?;
        write!(f, "{}{}", when(self.intel_dialect, "inteldialect "), when(self.unwinds, "unwind "))?;
        write!(f, "{}, {}", Quoted(&self.text), Quoted(&self.constraints))
    }
}
