//! The blocks of a function, and the names that are local to it.

use std::collections::hash_map::Entry;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::global::Header;
use super::lexer::Kind;
use super::{Parser, Result, literal, upgrade};
use crate::{
    Attachments, Block, BlockId, Body, Error, InstId, Instruction, Local, Name, Op, Span, Type, ValueId,
};

/// A body under construction.
#[derive(Default)]
pub(super) struct Scope {
    body: Body,
    /// Values and blocks share their names, and their numbering.
    names: FxHashMap<Name, Symbol>,
    next_number: u32,
    /// How many names have been used but not yet defined.
    undefined: usize,
    /// Until the end, instructions refer to blocks in order of first mention; this gives the real ids.
    mentioned: PrimaryMap<BlockId, BlockId>,
    /// The lifetime markers that were written with a size.
    old_markers: Vec<InstId>,
}

struct Symbol {
    meaning: Meaning,
    /// The first use, until the definition is reached.
    awaited: Option<Span>,
}

#[derive(Clone, Copy)]
enum Meaning {
    Value(ValueId),
    Block(BlockId),
}

impl Scope {
    /// The name that a definition gets: its own, or the next number.
    fn name_or_number(&mut self, name: Option<Name>, span: Span) -> Result<Name> {
        let name = name.unwrap_or(Name::Number(self.next_number));
        if let Name::Number(number) = name {
            if number < self.next_number {
                let message =
                    format!("numbers must increase, so this must be `%{}` or higher", self.next_number);
                return Err(Error::new(span, message));
            }
            self.next_number = number + 1;
        }
        Ok(name)
    }

    /// Finds what `name` means, making it a value of type `ty`, or a block for `label`, if it is new.
    fn resolve(&mut self, name: &Name, ty: &Type, span: Span, defines: bool) -> Result<Meaning> {
        let symbol = match self.names.entry(name.clone()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let meaning = if *ty == Type::Label {
                    Meaning::Block(self.mentioned.push(BlockId::ENTRY))
                } else {
                    let local = Local { name: name.clone(), ty: ty.clone(), instruction: None, span };
                    Meaning::Value(self.body.values.push(local))
                };
                self.undefined += usize::from(!defines);
                return Ok(entry.insert(Symbol { meaning, awaited: (!defines).then_some(span) }).meaning);
            }
        };
        if defines && symbol.awaited.take().is_none() {
            return Err(Error::new(span, format!("`%{name}` is defined twice")));
        }
        self.undefined -= usize::from(defines);
        let known = match symbol.meaning {
            Meaning::Value(id) => &self.body[id].ty,
            Meaning::Block(_) => &Type::Label,
        };
        if known != ty {
            return Err(Error::new(span, format!("`%{name}` has type `{ty}` here, but `{known}` earlier")));
        }
        Ok(symbol.meaning)
    }

    fn value(&mut self, name: &Name, ty: &Type, span: Span, defines: bool) -> Result<ValueId> {
        match self.resolve(name, ty, span, defines)? {
            Meaning::Value(id) => Ok(id),
            Meaning::Block(_) => Err(Error::new(span, "a value cannot have type `label`")),
        }
    }

    fn block(&mut self, name: &Name, span: Span, defines: bool) -> Result<BlockId> {
        match self.resolve(name, &Type::Label, span, defines)? {
            Meaning::Block(id) => Ok(id),
            Meaning::Value(_) => unreachable!("no value has type `label`"),
        }
    }

    fn define_value(&mut self, name: Option<Name>, ty: &Type, span: Span) -> Result<ValueId> {
        let name = self.name_or_number(name, span)?;
        self.value(&name, ty, span, true)
    }

    /// Notes that the instruction being read is a lifetime marker in the old form.
    pub(super) fn note_old_marker(&mut self) {
        self.old_markers.push(self.body.instructions.next_key());
    }

    fn finish(mut self) -> Result<Body> {
        if self.undefined > 0 {
            let awaited = self.names.iter().filter_map(|(name, symbol)| Some((symbol.awaited?, name)));
            if let Some((span, name)) = awaited.min() {
                return Err(Error::new(span, format!("`%{name}` is not defined in this function")));
            }
        }
        for instruction in self.body.instructions.values_mut() {
            let renumber = |block: &mut BlockId| *block = self.mentioned[*block];
            match &mut instruction.op {
                Op::Phi { incoming, .. } => incoming.iter_mut().map(|(_, block)| block).for_each(renumber),
                op => op.successors_mut().into_iter().for_each(renumber),
            }
        }
        upgrade::lifetime_markers(&mut self.body, &self.old_markers);
        Ok(self.body)
    }
}

impl Parser<'_> {
    pub(super) fn body(&mut self, header: Header) -> Result<Body> {
        let mut scope = Scope::default();
        // A guess from the length of the text, which saves growing the tables step by step.
        let instructions = (header.end.saturating_sub(header.start) as usize / 28).min(1 << 12) + 1;
        scope.body.instructions.reserve(instructions);
        scope.body.values.reserve(instructions + header.params.len());
        scope.names.reserve(instructions + header.params.len());
        for param in header.params {
            scope.define_value(param.name, &param.ty, param.span)?;
        }
        self.seek(header.start);
        self.scope = Some(scope);
        let blocks = self.blocks();
        let scope = self.scope.take().unwrap_or_default();
        blocks?;
        self.module[header.id].span.end = self.last_end;
        self.finish_at(header.end)?;
        scope.finish()
    }

    pub(super) fn scope(&mut self) -> Result<&mut Scope> {
        let span = Span { start: self.last_end, end: self.last_end };
        self.scope.as_mut().ok_or_else(|| Error::new(span, "a local name cannot be used outside a function"))
    }

    pub(super) fn use_value(&mut self, ty: &Type) -> Result<ValueId> {
        let span = self.token.span;
        let name = self.name(Kind::Local, "a value")?;
        self.scope()?.value(&name, ty, span, false)
    }

    pub(super) fn use_block(&mut self) -> Result<BlockId> {
        let span = self.token.span;
        let name = self.name(Kind::Local, "a block such as `%next`")?;
        self.scope()?.block(&name, span, false)
    }

    /// `label %block`
    pub(super) fn target(&mut self) -> Result<BlockId> {
        self.expect_word("label")?;
        self.use_block()
    }

    fn blocks(&mut self) -> Result<()> {
        self.expect_kind(Kind::Mark(b'{'), "a known attribute or `{`")?;
        loop {
            self.block()?;
            self.use_list_orders()?;
            if self.eat(b'}') {
                return Ok(());
            }
            if self.token.kind == Kind::End || matches!(self.word(), "define" | "declare" | "attributes") {
                return Err(self.expected("the `}` that closes the function"));
            }
        }
    }

    fn block(&mut self) -> Result<()> {
        let mut span = self.token.span;
        let label = if self.token.kind == Kind::Label {
            Some(literal::name(&self.bump()[..span.range().len() - 1], span)?)
        } else {
            span.end = span.start;
            None
        };
        let scope = self.scope()?;
        let name = scope.name_or_number(label, span)?;
        let mention = scope.block(&name, span, true)?;
        let mut instructions = Vec::with_capacity(8);
        loop {
            let id = self.instruction()?;
            instructions.push(id);
            let scope = self.scope()?;
            if scope.body[id].op.is_terminator() {
                scope.mentioned[mention] = scope.body.blocks.push(Block { name, instructions, span });
                return Ok(());
            }
        }
    }

    /// Reads an instruction, and the debug records before it.
    fn instruction(&mut self) -> Result<InstId> {
        let mut records = Vec::new();
        loop {
            if self.token.kind == Kind::Record {
                records.extend(self.debug_record()?);
                continue;
            }
            let first = self.token.span;
            let name = (self.token.kind == Kind::Local).then(|| self.assigned_name()).transpose()?;
            let (op, ty) = self.operation()?;
            let span = self.since(first);
            let mut instruction = Instruction { result: None, ty, op, metadata: self.attachments()?, span };
            if let Some(record) = upgrade::debug_call(&self.module, &instruction) {
                records.extend(record);
                continue;
            }
            let scope = self.scope()?;
            let id = scope.body.instructions.next_key();
            if instruction.ty != Type::Void {
                let result = scope.define_value(name, &instruction.ty, first)?;
                (scope.body[result].instruction, scope.body[result].span) = (Some(id), first);
                instruction.result = Some(result);
            } else if name.is_some() {
                return Err(Error::new(first, "this instruction has no result to name"));
            }
            if !records.is_empty() {
                scope.body.debug_records[id] = records;
            }
            return Ok(scope.body.instructions.push(instruction));
        }
    }

    fn assigned_name(&mut self) -> Result<Name> {
        let name = self.name(Kind::Local, "a name")?;
        self.expect(b'=').map(|()| name)
    }

    /// Of two attachments of one kind, the later wins.
    fn attachments(&mut self) -> Result<Attachments> {
        let mut attachments = Attachments::default();
        while self.eat(b',') {
            self.attachment(&mut attachments)?;
            if let Some(((last, _), earlier)) = attachments.0.split_last()
                && let Some(repeated) = earlier.iter().position(|(kind, _)| kind == last)
            {
                attachments.0.remove(repeated);
            }
        }
        Ok(attachments)
    }
}
