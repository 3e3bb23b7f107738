//! Calls, and the instructions that handle exceptions.

use std::sync::Arc;

use super::lexer::Kind;
use super::types::can_be_result;
use super::{Parser, Result, upgrade};
use crate::{
    Attributes, BlockId, Bundle, Call, Constant, Error, Flags, Function, FunctionType, Global, GlobalId,
    GlobalKind, InlineAsm, Intrinsic, Name, Op, Operand, Span, TailCall, Text, Type, Value,
};

impl Parser<'_> {
    pub(super) fn call(&mut self, tail: Option<TailCall>) -> Result<Op> {
        let flags = self.flags();
        self.call_site(flags, tail).map(Op::Call)
    }

    /// The rest of an instruction that starts with `word`, which is none of the common ones.
    pub(super) fn call_or_unwinding(&mut self, word: &str, first: Span) -> Result<Op> {
        Ok(match word {
            _ if let Ok(tail) = word.parse() => {
                self.expect_word("call")?;
                self.call(Some(tail))?
            }
            "invoke" => Op::Invoke {
                call: self.call_site(Flags::empty(), None)?,
                normal: self.target_after("to")?,
                unwind: self.target_after("unwind")?,
            },
            "callbr" => Op::CallBr {
                call: self.call_site(Flags::empty(), None)?,
                fallthrough: self.target_after("to")?,
                indirect: self.targets()?,
            },
            "resume" => Op::Resume { value: self.operand()? },
            "catchswitch" => Op::CatchSwitch {
                parent: self.token_after("within")?,
                handlers: self.targets()?,
                unwind: self.unwind_target()?,
            },
            "catchpad" => {
                Op::CatchPad { parent: self.token_after("within")?, args: self.list(b"[]", Self::operand)? }
            }
            "cleanuppad" => {
                Op::CleanupPad { parent: self.token_after("within")?, args: self.list(b"[]", Self::operand)? }
            }
            "catchret" => Op::CatchRet { pad: self.token_after("from")?, target: self.target_after("to")? },
            "cleanupret" => Op::CleanupRet { pad: self.token_after("from")?, unwind: self.unwind_target()? },
            _ => return Err(self.detour(first.start, |p| p.expected("an instruction"))),
        })
    }

    fn target_after(&mut self, word: &str) -> Result<BlockId> {
        self.expect_word(word)?;
        self.target()
    }

    fn token_after(&mut self, word: &str) -> Result<Operand> {
        self.expect_word(word)?;
        self.value(Type::Token)
    }

    fn unwind_target(&mut self) -> Result<Option<BlockId>> {
        self.expect_word("unwind")?;
        if self.eat_word("to") { self.expect_word("caller").map(|()| None) } else { self.target().map(Some) }
    }

    pub(super) fn landingpad(&mut self) -> Result<(Op, Type)> {
        let (ty, cleanup) = (self.ty()?, self.eat_word("cleanup"));
        let mut clauses = Vec::new();
        while let Some(clause) = self.keyword() {
            clauses.push((clause, self.constant_operand()?));
        }
        Ok((Op::LandingPad { cleanup, clauses }, ty))
    }

    fn call_site(&mut self, flags: Flags, tail: Option<TailCall>) -> Result<Box<Call>> {
        let convention = self.calling_convention()?;
        let mut attributes = Attributes { result: self.attributes()?, ..Attributes::default() };
        let pointer = Type::Ptr(self.address_space()?.unwrap_or(self.module.layout.program_space));
        let written = self.type_for("a call", |ty| can_be_result(ty) || matches!(ty, Type::Function(_)))?;
        let callee_span = self.token.span;
        let intrinsic = self.intrinsic_name()?;
        let callee = match intrinsic {
            Some(_) => Operand::constant(pointer, Constant::Poison),
            None if self.eat_word("asm") => Operand { ty: pointer, value: Value::Asm(Arc::new(self.asm()?)) },
            None => self.value(pointer)?,
        };
        let (args, _forwards_variadics) = self.variadic_list(|p| {
            let ty = p.parameter_type()?;
            attributes.params.push(p.attributes()?);
            p.value(ty)
        })?;
        attributes.function = self.function_attributes()?;
        let bundles = if self.at(b'[') { self.list(b"[]", Self::bundle)? } else { Vec::new() };
        let signature = match written {
            Type::Function(signature) => signature,
            result => Arc::new(FunctionType {
                result,
                params: args.iter().map(|arg| arg.ty.clone()).collect(),
                variadic: false,
            }),
        };
        let mut call =
            Box::new(Call { callee, signature, args, attributes, bundles, flags, convention, tail });
        if let Some(name) = intrinsic {
            let id = self.intrinsic(name, &mut call, callee_span)?;
            call.callee.value = Value::Constant(Constant::Global(id));
        }
        Ok(call)
    }

    fn intrinsic_name(&mut self) -> Result<Option<Text>> {
        if !self.current().starts_with("@llvm.") && !self.current().starts_with("@\"llvm.") {
            return Ok(None);
        }
        Ok(match self.name(Kind::Global, "a function")? {
            Name::Text(name) => Some(name),
            Name::Number(_) => None,
        })
    }

    /// Upgrades a call to the intrinsic `name`, and finds or makes its declaration.
    fn intrinsic(&mut self, name: Text, call: &mut Call, span: Span) -> Result<GlobalId> {
        let found = self.module.lookup(&name);
        let function = found.and_then(|id| self.module.function(id));
        if let Some(error) = function.and_then(Function::error) {
            return Err(error.clone());
        }
        let intrinsic = function.map_or_else(|| Intrinsic::from_name(&name), |function| function.intrinsic);
        let intrinsic = intrinsic.unwrap_or(Intrinsic::Other);
        let upgraded = upgrade::call(intrinsic, call).map_err(|cause| Error::new(span, cause))?;
        if upgraded && matches!(intrinsic, Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) {
            call.attributes = Attributes { params: vec![Default::default()], ..Attributes::default() };
            self.scope()?.note_old_marker();
        }
        if let Some(written) = found.filter(|&id| self.module[id].span != Span::default()) {
            return Ok(written);
        }
        // One undeclared name may be called at several types, and each needs a declaration.
        Ok(*self.implicit.entry((name, call.signature.clone())).or_insert_with_key(|(name, signature)| {
            let numbered = (self.module.globals.len()..).map(|number| Text::from(format!("{name}.{number}")));
            let name =
                std::iter::once(name.clone()).chain(numbered).find(|name| self.module.lookup(name).is_none());
            let function = Function { intrinsic: Some(intrinsic), ..Function::declared(signature.clone()) };
            let global =
                Global::new(Name::Text(name.unwrap_or_default()), GlobalKind::Function(Box::new(function)));
            self.module.add_global(Global { address_space: self.module.layout.program_space, ..global })
        }))
    }

    fn asm(&mut self) -> Result<InlineAsm> {
        Ok(InlineAsm {
            side_effects: self.eat_word("sideeffect"),
            align_stack: self.eat_word("alignstack"),
            intel_dialect: self.eat_word("inteldialect"),
            unwinds: self.eat_word("unwind"),
            text: self.string()?,
            constraints: self.then(Self::string)?,
        })
    }

    fn bundle(&mut self) -> Result<Bundle> {
        Ok(Bundle { tag: self.string()?, operands: self.list(b"()", Self::operand)? })
    }
}
