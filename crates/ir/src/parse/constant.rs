//! Operands, constants and constant expressions.

use std::sync::Arc;

use bezoar_num::Bits;

use super::lexer::Kind;
use super::{Parser, Result, literal};
use crate::{BlockAddress, Constant, Error, GlobalId, Operand, Type, Value};

impl Parser<'_> {
    /// A type and a value.
    pub(super) fn operand(&mut self) -> Result<Operand> {
        let ty = self.ty()?;
        self.value(ty)
    }

    pub(super) fn value(&mut self, ty: Type) -> Result<Operand> {
        let value = match (&ty, self.token.kind) {
            (Type::Void | Type::Function(_) | Type::Label, _) => {
                return Err(self.error(format!("an operand cannot have type `{ty}`")));
            }
            (Type::Metadata, _) => Value::Metadata(Box::new(self.local_metadata()?)),
            (_, Kind::Local) => Value::Local(self.use_value(&ty)?),
            _ => Value::Constant(self.constant(&ty)?),
        };
        Ok(Operand { ty, value })
    }

    /// A type and a constant.
    pub(super) fn constant_operand(&mut self) -> Result<Operand> {
        let has_constants =
            |ty: &Type| !matches!(ty, Type::Void | Type::Function(_) | Type::Label | Type::Metadata);
        let ty = self.type_for("a constant", has_constants)?;
        let constant = self.constant(&ty)?;
        Ok(Operand::constant(ty, constant))
    }

    pub(super) fn constant(&mut self, ty: &Type) -> Result<Constant> {
        let constant = match (self.token.kind, self.word(), ty) {
            (Kind::Int, _, &Type::Int(width)) => return self.int(width).map(Constant::Int),
            (Kind::Float, _, &Type::Float(kind)) => Constant::Float(
                literal::float(self.current(), kind)
                    .ok_or_else(|| self.error(format!("this is not exactly a value of type `{ty}`")))?,
            ),
            (Kind::Global, _, Type::Ptr(_)) => return self.global().map(Constant::Global),
            (_, "undef", _) => Constant::Undef,
            (_, "poison", _) => Constant::Poison,
            (_, "zeroinitializer", _) | (_, "null", Type::Ptr(_)) | (_, "none", Type::Token) => {
                Constant::zero(ty)
            }
            (_, word @ ("true" | "false"), Type::Int(1)) => Constant::Int(Bits::from_bool(word == "true")),
            _ => return self.nested(|p| p.compound_constant(ty)),
        };
        self.bump();
        Ok(constant)
    }

    pub(super) fn int(&mut self, width: u32) -> Result<Bits> {
        let bits = match self.current() {
            word @ ("true" | "false") if width == 1 => Some(Bits::from_bool(word == "true")),
            token => literal::int(token, width),
        };
        bits.inspect(|_| _ = self.bump()).ok_or_else(|| self.expected("an integer"))
    }

    fn compound_constant(&mut self, ty: &Type) -> Result<Constant> {
        let first = self.token.span;
        Ok(match (self.token.kind, self.word(), ty) {
            (Kind::Mark(b'['), _, Type::Array { .. }) => self.aggregate(b"[]", ty)?,
            (Kind::Mark(b'<'), _, Type::Vector { scalable: false, .. }) => self.aggregate(b"<>", ty)?,
            (Kind::Mark(b'{'), _, Type::Struct(layout)) if !layout.packed => self.aggregate(b"{}", ty)?,
            (Kind::Mark(b'<'), _, Type::Struct(layout)) if layout.packed => {
                self.bump();
                let constant = self.aggregate(b"{}", ty)?;
                self.expect(b'>')?;
                constant
            }
            (_, "c", Type::Array { len, element }) if **element == Type::Int(8) => {
                self.bump();
                let bytes = literal::bytes(literal::unquote(self.expect_kind(Kind::String, "a string")?));
                if bytes.len() as u64 != *len {
                    let message = format!("this string has {} bytes, but its type is `{ty}`", bytes.len());
                    return Err(Error::new(self.since(first), message));
                }
                Constant::Bytes(bytes.into())
            }
            (_, "splat", Type::Vector { element, .. }) => {
                self.bump();
                Constant::Splat(Arc::new(self.parenthesized(|p| p.constant_of(element))?))
            }
            (_, "blockaddress" | "dso_local_equivalent" | "no_cfi" | "ptrauth", Type::Ptr(_)) => {
                self.address()?
            }
            (_, word, &Type::Int(width)) if word.get(1..3) == Some("0x") => Constant::Int(self.int(width)?),
            _ => {
                let expression = self.expression()?;
                let (op, found) =
                    expression.ok_or_else(|| self.expected(format_args!("a constant of type `{ty}`")))?;
                if found != *ty {
                    let message = format!("this expression has type `{found}`, but `{ty}` is expected");
                    return Err(Error::new(self.since(first), message));
                }
                Constant::Expr(Arc::new(op))
            }
        })
    }

    /// A constant with its type, which must be `ty`, written before it.
    pub(super) fn constant_of(&mut self, ty: &Type) -> Result<Constant> {
        self.expect_type(ty)?;
        self.constant(ty)
    }

    pub(super) fn expect_type(&mut self, expected: &Type) -> Result<()> {
        let first = self.token.span;
        match self.ty()? {
            found if found == *expected => Ok(()),
            found => {
                Err(Error::new(self.since(first), format!("expected type `{expected}`, found `{found}`")))
            }
        }
    }

    fn aggregate(&mut self, brackets: &[u8; 2], ty: &Type) -> Result<Constant> {
        let (first, count) = (self.token.span, ty.member_count());
        let miscount =
            |span| Error::new(span, format!("a constant of type `{ty}` must have {count} members"));
        let mut types = (0..count).map_while(|index| ty.member(index));
        let members =
            self.list(brackets, |p| p.constant_of(types.next().ok_or_else(|| miscount(p.token.span))?))?;
        if types.next().is_some() {
            return Err(miscount(self.since(first)));
        }
        Ok(Constant::Aggregate(members.into()))
    }

    /// One of the special ways to take an address.
    fn address(&mut self) -> Result<Constant> {
        Ok(match self.bump() {
            "dso_local_equivalent" => Constant::DsoLocalEquivalent(self.global()?),
            "no_cfi" => Constant::NoCfi(self.global()?),
            "ptrauth" => Constant::PtrAuth(self.list(b"()", Self::constant_operand)?.into()),
            _ => Constant::BlockAddress(Arc::new(self.parenthesized(|p| {
                Ok(BlockAddress { function: p.global()?, block: p.then(|p| p.name(Kind::Local, "a block"))? })
            })?)),
        })
    }

    /// A use of a global.
    pub(super) fn global(&mut self) -> Result<GlobalId> {
        let span = self.token.span;
        let name = self.name(Kind::Global, "a global")?;
        let Some(id) = self.module.global_named(&name) else {
            return Err(Error::new(
                span,
                format!("`@{name}` is missing: nothing in this file declares or defines it"),
            ));
        };
        match self.module.function(id).and_then(|function| function.error()) {
            Some(error) => Err(error.clone()),
            None => Ok(id),
        }
    }
}
