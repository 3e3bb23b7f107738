//! Types. A typed pointer such as `i32*` is read as `ptr`.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lexer::Kind;
use super::{Parser, Result};
use crate::{Error, FunctionType, Name, StructType, TargetType, Type, limits};

/// The definitions `%name = type ...`, each read when it is first needed.
#[derive(Default)]
pub(super) struct NamedTypes {
    definitions: FxHashMap<Name, Definition>,
    /// Counts the types read, with named ones spelled out.
    parts: u64,
    context: Context,
}

enum Definition {
    Unread { offset: u32 },
    Reading,
    Read { ty: Type, depth: u32, parts: u64, end: u32 },
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Context {
    #[default]
    Use,
    /// Inside a definition, where following a name behind a typed pointer could lead back to it.
    Definition,
    /// Finding out whether a type is a typed pointer, without following names.
    Probe,
}

impl NamedTypes {
    /// Notes where a type is defined, and tells whether its name is new.
    pub(super) fn announce(&mut self, name: Name, offset: u32) -> bool {
        self.definitions.insert(name, Definition::Unread { offset }).is_none()
    }
}

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Result<Type> {
        self.types.parts += 1;
        if self.types.context == Context::Definition {
            let start = self.token.span.start;
            let probed = self.in_context(Context::Probe, Self::ty)?;
            if probed.is_ptr() {
                return Ok(probed);
            }
            self.seek(start);
        }
        let base = self.base_type()?;
        self.type_suffixes(base)
    }

    fn in_context<T>(&mut self, context: Context, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.types.context, context);
        let parts = self.types.parts;
        let result = read(self);
        self.types.context = outer;
        if context == Context::Probe {
            self.types.parts = parts;
        }
        result
    }

    fn type_suffixes(&mut self, mut ty: Type) -> Result<Type> {
        loop {
            if self.at(b'(') {
                ty = self.nested(|p| p.function_type(ty))?;
            } else if self.at(b'*') || self.word() == "addrspace" {
                ty = Type::Ptr(self.address_space()?.unwrap_or(0));
                self.expect(b'*')?;
            } else {
                return Ok(ty);
            }
        }
    }

    fn base_type(&mut self) -> Result<Type> {
        match self.token.kind {
            Kind::Word => self.keyword_type(),
            Kind::Local => self.named_type(),
            Kind::Mark(b'{' | b'[' | b'<') => self.nested(|p| p.bracketed_type(None)),
            _ => Err(self.expected("a type")),
        }
    }

    fn keyword_type(&mut self) -> Result<Type> {
        let word = self.current();
        let ty = match word.as_bytes() {
            [b'i', b'0'..=b'9', ..] => match word[1..].parse() {
                Ok(width @ 1..=limits::INT_WIDTH) => Type::Int(width),
                _ => return Err(self.error(format!("an integer type has 1 to {} bits", limits::INT_WIDTH))),
            },
            b"ptr" => {
                self.bump();
                return Ok(Type::Ptr(self.address_space()?.unwrap_or(0)));
            }
            b"target" => return self.nested(Self::target_type),
            b"void" => Type::Void,
            b"label" => Type::Label,
            b"token" => Type::Token,
            b"metadata" => Type::Metadata,
            b"x86_amx" => Type::X86Amx,
            b"x86_mmx" => Type::vector(1, Type::Int(64)),
            _ => Type::Float(word.parse().map_err(|_| self.expected("a type"))?),
        };
        self.bump();
        Ok(ty)
    }

    /// Whether the current token can start a type.
    pub(super) fn at_type(&mut self) -> bool {
        match self.token.kind {
            Kind::Word => {
                self.current().starts_with(|c: char| c.is_ascii_lowercase())
                    && self.detour(self.token.span.start, Self::keyword_type).is_ok()
            }
            kind => matches!(kind, Kind::Local | Kind::Mark(b'{' | b'[' | b'<')),
        }
    }

    /// A struct, which gets `name`; or an array or a vector.
    fn bracketed_type(&mut self, name: Option<Name>) -> Result<Type> {
        if self.eat(b'[') {
            let len = self.number()?;
            self.expect_word("x")?;
            let element = Arc::new(self.member_type()?);
            self.expect(b']')?;
            return Ok(Type::Array { len, element });
        }
        let packed = self.eat(b'<');
        let ty = if self.at(b'{') {
            let fields = self.list(b"{}", Self::member_type)?;
            Type::Struct(Arc::new(StructType { name, fields, packed, opaque: false }))
        } else {
            self.vector_contents()?
        };
        if packed {
            self.expect(b'>')?;
        }
        Ok(ty)
    }

    fn vector_contents(&mut self) -> Result<Type> {
        let scalable = self.after("vscale", |p| p.expect_word("x"))?.is_some();
        let span = self.token.span;
        let len @ 1..=limits::VECTOR_LEN = self.number()? else {
            return Err(Error::new(span, format!("a vector has 1 to {} lanes", limits::VECTOR_LEN)));
        };
        self.expect_word("x")?;
        let fits = |ty: &Type| matches!(ty, Type::Int(_) | Type::Float(_) | Type::Ptr(_) | Type::Target(_));
        Ok(Type::Vector { len, scalable, element: Arc::new(self.type_for("a vector's lane", fits)?) })
    }

    fn member_type(&mut self) -> Result<Type> {
        self.type_for("a member of an aggregate", |ty| {
            !matches!(ty, Type::Void | Type::Function(_) | Type::Label | Type::Metadata | Type::Token)
        })
    }

    pub(super) fn parameter_type(&mut self) -> Result<Type> {
        self.type_for("a parameter", |ty| !matches!(ty, Type::Void | Type::Function(_) | Type::Label))
    }

    /// Reads a type that must be fit for some `role`.
    pub(super) fn type_for(&mut self, role: &str, fits: impl FnOnce(&Type) -> bool) -> Result<Type> {
        let first = self.token.span;
        let ty = self.ty()?;
        if fits(&ty) {
            Ok(ty)
        } else {
            Err(Error::new(self.since(first), format!("{role} cannot have type `{ty}`")))
        }
    }

    fn function_type(&mut self, result: Type) -> Result<Type> {
        if !can_be_result(&result) {
            return Err(self.error(format!("a function cannot return `{result}`")));
        }
        let (params, variadic) = self.variadic_list(Self::parameter_type)?;
        Ok(Type::Function(Arc::new(FunctionType { result, params, variadic })))
    }

    /// Reads a parenthesized list, and tells whether it ends in `...`.
    pub(super) fn variadic_list<T>(
        &mut self,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<(Vec<T>, bool)> {
        let (mut items, mut variadic) = (Vec::new(), false);
        self.list(b"()", |p| {
            if variadic {
                return Err(p.error("nothing can follow `...`"));
            }
            variadic = p.eat_word("...");
            if !variadic {
                items.push(read(p)?);
            }
            Ok(())
        })?;
        Ok((items, variadic))
    }

    fn target_type(&mut self) -> Result<Type> {
        self.bump();
        self.parenthesized(|p| {
            let mut target = TargetType { name: p.string()?, types: Vec::new(), integers: Vec::new() };
            while p.eat(b',') {
                if p.token.kind == Kind::Int {
                    target.integers.push(p.number()?);
                } else {
                    target.types.push(p.ty()?);
                }
            }
            Ok(Type::Target(Arc::new(target)))
        })
    }

    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        self.after("addrspace", |p| {
            p.parenthesized(|p| {
                let layout = &p.module.layout;
                let space = match p.current() {
                    "\"A\"" => Some(layout.alloca_space),
                    "\"G\"" => Some(layout.global_space),
                    "\"P\"" => Some(layout.program_space),
                    number => number.parse().ok().filter(|&space| space < 1 << 24),
                };
                space.inspect(|_| _ = p.bump()).ok_or_else(|| p.expected("an address space"))
            })
        })
    }

    fn named_type(&mut self) -> Result<Type> {
        let span = self.token.span;
        let name = self.name(Kind::Local, "a type")?;
        if self.types.context == Context::Probe || self.at(b'*') {
            // It stands in for any type, and is fit for every role.
            return Ok(Type::BOOL);
        }
        if let Some(&Definition::Unread { offset }) = self.types.definitions.get(&name) {
            self.detour(offset, |p| p.in_context(Context::Definition, Self::read_definition))?;
        }
        match self.types.definitions.get(&name) {
            Some(&Definition::Read { ref ty, depth, parts, .. }) => {
                let ty = ty.clone();
                self.types.parts += parts;
                self.reach(depth).map(|()| ty)
            }
            Some(_) => Err(Error::new(span, format!("the type `%{name}` contains itself"))),
            None => Err(Error::new(span, format!("expected a type, but no type `%{name}` is defined"))),
        }
    }

    /// Reads `%name = type ...` and records it.
    fn read_definition(&mut self) -> Result<()> {
        let span = self.token.span;
        let name = self.name(Kind::Local, "a type")?;
        self.expect(b'=')?;
        self.expect_word("type")?;
        self.types.definitions.insert(name.clone(), Definition::Reading);
        let outer = (self.deepest, self.types.parts);
        (self.deepest, self.types.parts) = (self.depth, 0);
        let ty = self.nested(|p| {
            if p.eat_word("opaque") {
                let name = Some(name.clone());
                Ok(Type::Struct(Arc::new(StructType { name, opaque: true, ..StructType::default() })))
            } else if p.at(b'{') || p.at(b'<') {
                p.bracketed_type(Some(name.clone())).and_then(|ty| p.type_suffixes(ty))
            } else {
                p.ty()
            }
        })?;
        let (depth, parts) = (self.deepest - self.depth, self.types.parts);
        if parts > limits::TYPE_PARTS {
            let message =
                format!("spelled out, this type has more parts than the limit of {}", limits::TYPE_PARTS);
            return Err(Error::new(span, message));
        }
        (self.deepest, self.types.parts) = outer;
        self.types.definitions.insert(name, Definition::Read { ty, depth, parts, end: self.last_end });
        Ok(())
    }

    /// Steps over a definition at the top level, reading it if nothing has needed it yet.
    pub(super) fn type_definition(&mut self) -> Result<()> {
        let name = self.detour(self.token.span.start, |p| p.name(Kind::Local, "a type"))?;
        let ty = self.named_type()?;
        if matches!(&ty, Type::Struct(layout) if layout.name.as_ref() == Some(&name)) {
            self.module.types.push(ty);
        }
        if let Some(&Definition::Read { end, .. }) = self.types.definitions.get(&name) {
            self.seek(end);
        }
        Ok(())
    }
}

pub(super) fn can_be_result(ty: &Type) -> bool {
    !matches!(ty, Type::Function(_) | Type::Label | Type::Metadata)
}
