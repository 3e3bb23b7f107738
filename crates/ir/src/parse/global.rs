//! Global variables, aliases, ifuncs and the headers of functions.

use std::sync::Arc;

use super::lexer::Kind;
use super::outline::Entity;
use super::types::can_be_result;
use super::{Parser, Result, literal, upgrade};
use crate::{
    Attribute, Attributes, Definition, Error, Function, FunctionType, Global, GlobalId, GlobalKind,
    Intrinsic, Linkage, Name, Span, Text, ThreadLocal, Type, Variable, verify,
};

/// What is needed to read a function's body later.
pub(super) struct Header {
    pub id: GlobalId,
    pub params: Vec<Parameter>,
    /// Where the body starts.
    pub start: u32,
    /// Where the next entity starts.
    pub end: u32,
}

pub(super) struct Parameter {
    pub ty: Type,
    pub name: Option<Name>,
    pub span: Span,
}

impl Parser<'_> {
    /// A blank global for the name at `name_span`, and the place that the outline made for it.
    fn blank_global(&self, name_span: Span) -> Result<(GlobalId, Global)> {
        let name = literal::name(&self.text[name_span.range()][1..], name_span)?;
        let id = self.module.global_named(&name).expect("the outline announces every global");
        Ok((id, Global { name_span, ..Global::new(name, GlobalKind::Variable(Variable::default())) }))
    }

    /// Reads the linkage and its kin, and tells whether they say that the definition is elsewhere.
    fn linkage(&mut self, global: &mut Global) -> bool {
        let linkage = self.keyword();
        global.linkage = linkage.unwrap_or(Linkage::External);
        global.dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        global.visibility = if self.eat_word("default") { None } else { self.keyword() };
        global.dll_storage = self.keyword();
        matches!(linkage, Some(Linkage::External | Linkage::ExternWeak))
    }

    /// Reads a property that variables and functions share, if one is next.
    fn placement(&mut self, global: &mut Global) -> Result<bool> {
        if self.eat_word("section") {
            global.section = Some(self.string()?);
        } else if self.eat_word("partition") {
            global.partition = Some(self.string()?);
        } else if self.eat_word("align") {
            global.align = Some(self.alignment()?);
        } else if self.eat_word("comdat") {
            let own = || Ok(global.name.as_str().unwrap_or_default().into());
            global.comdat = Some(if self.at(b'(') { self.parenthesized(Self::comdat_name) } else { own() }?);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub(super) fn comdat_name(&mut self) -> Result<Text> {
        Ok(match self.name(Kind::Comdat, "a comdat")? {
            Name::Text(text) => text,
            Name::Number(number) => number.to_string().into(),
        })
    }

    /// `@name = ...`
    pub(super) fn variable(&mut self) -> Result<()> {
        let (id, mut global) = self.blank_global(self.token.span)?;
        self.bump();
        self.expect(b'=')?;
        let declared = self.linkage(&mut global);
        global.thread_local = self.after("thread_local", |p| match p.at(b'(') {
            true => p.parenthesized(|p| p.expect_keyword("a thread-local model")),
            false => Ok(ThreadLocal::GeneralDynamic),
        })?;
        global.unnamed_addr = self.keyword();
        global.address_space = self.address_space()?.unwrap_or(0);
        global.kind = match self.word() {
            "alias" | "ifunc" => self.indirection(&mut global)?,
            _ => GlobalKind::Variable(self.storage(declared)?),
        };
        while self.eat(b',') {
            self.variable_property(&mut global)?;
        }
        if let GlobalKind::Variable(variable) = &mut global.kind {
            variable.attributes = self.function_attributes()?;
        }
        global.span = self.since(global.name_span);
        self.module[id] = global;
        Ok(())
    }

    fn indirection(&mut self, global: &mut Global) -> Result<GlobalKind> {
        let is_alias = self.bump() == "alias";
        let ty = self.ty()?;
        self.expect(b',')?;
        // An expression may stand here without its type.
        let target = match self.expression()? {
            Some((op, ty)) => crate::Operand::constant(ty, crate::Constant::Expr(Arc::new(op))),
            None => self.constant_operand()?,
        };
        let Type::Ptr(space) = target.ty else {
            return Err(Error::new(global.name_span, "an alias or ifunc must stand for a pointer"));
        };
        global.address_space = space;
        Ok(if is_alias {
            GlobalKind::Alias { ty, target }
        } else {
            GlobalKind::IFunc { ty, resolver: target }
        })
    }

    fn storage(&mut self, declared: bool) -> Result<Variable> {
        let externally_initialized = self.eat_word("externally_initialized");
        let constant = self.eat_word("constant");
        if !constant && !self.eat_word("global") {
            return Err(self.expected("`global` or `constant`"));
        }
        let ty = self.type_for("a global variable", |ty| {
            can_be_result(ty) && !matches!(ty, Type::Void | Type::Token)
        })?;
        let initializer = if declared { None } else { Some(self.constant(&ty)?) };
        Ok(Variable { ty, initializer, constant, externally_initialized, ..Variable::default() })
    }

    fn variable_property(&mut self, global: &mut Global) -> Result<()> {
        if self.placement(global)? {
            return Ok(());
        }
        match &mut global.kind {
            GlobalKind::Variable(variable) if self.token.kind == Kind::Word => {
                match self.after("code_model", Self::string)? {
                    Some(model) => variable.code_model = Some(model),
                    None => variable.sanitizers.push(self.expect_keyword("a property such as `align`")?),
                }
                Ok(())
            }
            _ => self.attachment(&mut global.metadata),
        }
    }

    /// Reads a `declare`, or a `define` up to its body. After an error the function is broken, and
    /// so is every function that uses it, since what a call to it means is then unknown.
    pub(super) fn function(&mut self, entity: &Entity) -> Result<Option<Header>> {
        if entity.name.kind != Kind::Global {
            return Err(self.error("this function has no name such as `@f`"));
        }
        let (id, mut global) = self.blank_global(entity.name.span)?;
        global.span = Span { start: entity.start, end: entity.name.span.end };
        let defined = self.bump() == "define";
        let header = self.header(&mut global, defined).and_then(|(function, params)| {
            global.span = self.since(global.span);
            verify::header(&function, defined).map_err(|cause| Error::new(global.span, cause))?;
            if !defined {
                self.finish_at(entity.end)?;
            }
            Ok((function, params))
        });
        let (function, params) = match header {
            Ok((function, params)) => (function, defined.then_some(params)),
            Err(error) => {
                let unknown = FunctionType { result: Type::Void, params: Vec::new(), variadic: true };
                (
                    Function {
                        definition: Definition::Broken(error),
                        ..Function::declared(Arc::new(unknown))
                    },
                    None,
                )
            }
        };
        global.kind = GlobalKind::Function(Box::new(function));
        self.module[id] = global;
        Ok(params.map(|params| Header { id, params, start: self.token.span.start, end: entity.end }))
    }

    fn header(&mut self, global: &mut Global, defined: bool) -> Result<(Function, Vec<Parameter>)> {
        while !defined && self.token.kind == Kind::MetadataName {
            self.attachment(&mut global.metadata)?;
        }
        self.linkage(global);
        let convention = self.calling_convention()?;
        let mut attributes = Attributes { result: self.attributes()?, ..Attributes::default() };
        let result = self.type_for("a result", can_be_result)?;
        self.expect_kind(Kind::Global, "the function's name")?;
        let (params, variadic) = self.variadic_list(|p| p.parameter(&mut attributes))?;
        global.unnamed_addr = self.keyword();
        global.address_space = self.address_space()?.unwrap_or(self.module.layout.program_space);
        attributes.function = self.function_attributes()?;
        if let Some(align) = attributes.function.align() {
            global.align = Some(align);
            attributes.function.retain(|attribute| !matches!(attribute, Attribute::Align(_)));
        }
        while self.placement(global)? {}
        let types = params.iter().map(|param| param.ty.clone()).collect();
        let mut function = Function {
            signature: Arc::new(FunctionType { result, params: types, variadic }),
            attributes,
            convention,
            intrinsic: global.name.as_str().and_then(Intrinsic::from_name),
            gc: self.after("gc", Self::string)?,
            prefix: self.after("prefix", Self::constant_operand)?,
            prologue: self.after("prologue", Self::constant_operand)?,
            personality: self.after("personality", Self::constant_operand)?,
            definition: Definition::Declared,
        };
        while defined && self.token.kind == Kind::MetadataName {
            self.attachment(&mut global.metadata)?;
        }
        upgrade::declaration(&mut function);
        Ok((function, params))
    }

    fn parameter(&mut self, attributes: &mut Attributes) -> Result<Parameter> {
        let first = self.token.span;
        let ty = self.parameter_type()?;
        attributes.params.push(self.attributes()?);
        let name = (self.token.kind == Kind::Local).then(|| self.name(Kind::Local, "a name")).transpose()?;
        Ok(Parameter { ty, name, span: self.since(first) })
    }
}
