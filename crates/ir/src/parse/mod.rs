//! Reads text into a [`Module`], by recursive descent over the entities that the outline finds.

mod attribute;
mod body;
mod call;
mod constant;
mod cursor;
mod global;
mod instruction;
mod lexer;
mod literal;
mod metadata;
mod outline;
mod types;
mod upgrade;

use std::collections::hash_map::Entry;
use std::sync::Arc;

use lexer::{Kind, Token};
use outline::{Entity, Stage};
use rustc_hash::FxHashMap;

use crate::{
    AttributeSet, Definition, Error, FunctionType, Global, GlobalId, GlobalKind, Module, Name, Node, NodeId,
    Source, Span, Text, Variable, limits, verify,
};

type Result<T> = std::result::Result<T, Error>;

/// Reads and verifies a module. An error in a function is recorded in it, as
/// [`Definition::Broken`], and leaves the others usable; an error anywhere else is returned.
pub fn parse(text: impl Into<Arc<str>>) -> Result<Module> {
    let source = Source::new(text);
    let text = source.text();
    if text.len() > limits::FILE_SIZE {
        let message = format!("the file is larger than the limit of {} bytes", limits::FILE_SIZE);
        return Err(Error::new(Span::default(), message));
    }
    let mut parser = Parser::new(text);
    parser.module()?;
    let mut module = parser.module;
    module.source = source;
    for id in module.globals.keys() {
        if let Err(error) = verify(&module, id) {
            let Some(function) = module[id].function_mut() else { return Err(error) };
            function.definition = Definition::Broken(error);
        }
    }
    Ok(module)
}

struct Parser<'a> {
    text: &'a str,
    token: Token,
    /// Where the last token that was read ends.
    last_end: u32,
    depth: u32,
    /// The greatest `depth` so far, counting that inside named types.
    deepest: u32,
    module: Module,
    types: types::NamedTypes,
    groups: FxHashMap<Name, Result<AttributeSet>>,
    numbered_nodes: FxHashMap<Name, NodeId>,
    unique_nodes: FxHashMap<Node, NodeId>,
    /// The intrinsics that were called with no declaration.
    implicit: FxHashMap<(Text, Arc<FunctionType>), GlobalId>,
    /// The function whose body is being read.
    scope: Option<body::Scope>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        let start = text.len() - text.trim_start_matches('\u{FEFF}').len();
        Self {
            text,
            token: lexer::token_at(text, start as u32),
            last_end: 0,
            depth: 0,
            deepest: 0,
            module: Module::default(),
            types: types::NamedTypes::default(),
            groups: FxHashMap::default(),
            numbered_nodes: FxHashMap::default(),
            unique_nodes: FxHashMap::default(),
            implicit: FxHashMap::default(),
            scope: None,
        }
    }

    fn module(&mut self) -> Result<()> {
        let mut entities = outline::outline(self.text, self.token.span.start);
        self.finish_at(entities.first().map_or(self.text.len() as u32, |first| first.start))?;
        entities.iter().try_for_each(|entity| self.announce(entity))?;
        entities.sort_by_key(|entity| entity.stage);
        let mut bodies = Vec::new();
        for stage in entities.chunk_by(|first, second| first.stage == second.stage) {
            for entity in stage {
                self.seek(entity.start);
                bodies.extend(self.entity(entity)?);
            }
            if stage[0].stage == Stage::Node {
                self.merge_equal_nodes();
            }
        }
        // Bodies are stored only at the end: until then, a broken function is one with a bad header.
        let bodies: Vec<_> = bodies.into_iter().map(|header| (header.id, self.body(header))).collect();
        for (id, body) in bodies {
            if let Some(function) = self.module[id].function_mut() {
                function.definition = body.map_or_else(Definition::Broken, Definition::Defined);
            }
        }
        Ok(())
    }

    /// Makes an entity's name known, so that it can be used before the entity is read.
    fn announce(&mut self, entity: &Entity) -> Result<()> {
        let Token { kind, span } = entity.name;
        let spelling = &self.text[span.range()];
        let name = || literal::name(&spelling[1..], span);
        let is_new = match kind {
            Kind::Local => self.types.announce(name()?, span.start),
            Kind::MetadataNumber => {
                self.numbered_nodes.insert(name()?, self.module.nodes.push(Node::default())).is_none()
            }
            Kind::Global => {
                let global = Global::new(name()?, GlobalKind::Variable(Variable::default()));
                self.module.add_global(global);
                self.module.by_name.len() == self.module.globals.len()
            }
            _ => true,
        };
        if is_new { Ok(()) } else { Err(Error::new(span, format!("`{spelling}` is defined twice"))) }
    }

    /// Reads an entity. Of a function definition it reads just the header, and returns that.
    fn entity(&mut self, entity: &Entity) -> Result<Option<global::Header>> {
        match entity.stage {
            Stage::Property => self.property()?,
            Stage::Type => self.type_definition()?,
            Stage::Group => return self.group(entity).map(|()| None),
            Stage::Node => self.node_definition()?,
            Stage::NamedMetadata => self.named_metadata()?,
            Stage::Function => return self.function(entity),
            Stage::Variable => self.variable()?,
        }
        self.finish_at(entity.end).map(|()| None)
    }

    /// Reads `attributes #0 = { ... }`. An error inside is kept for the functions that use the group.
    fn group(&mut self, entity: &Entity) -> Result<()> {
        self.bump();
        let name = self.name(Kind::Group, "an attribute group such as `#0`")?;
        let group = self.group_contents().and_then(|group| self.finish_at(entity.end).map(|()| group));
        match self.groups.entry(name) {
            Entry::Vacant(entry) => _ = entry.insert(group),
            Entry::Occupied(mut entry) => {
                let both = |first: AttributeSet| Ok(first.iter().chain(&group?).cloned().collect());
                *entry.get_mut() = entry.get().clone().and_then(both);
            }
        }
        Ok(())
    }

    fn property(&mut self) -> Result<()> {
        let first = self.token;
        if first.kind == Kind::Comdat {
            let name = self.comdat_name()?;
            self.expect(b'=')?;
            self.expect_word("comdat")?;
            let kind = self.expect_keyword("a comdat selection kind")?;
            self.module.comdats.push((name, kind));
        } else if first.kind == Kind::Summary {
            self.summary_entry()?;
        } else if self.eat_word("module") {
            self.expect_word("asm")?;
            let line = self.string()?;
            self.module.asm.push(line);
        } else if self.bump() == "source_filename" {
            self.module.source_filename = Some(self.assigned_string()?);
        } else if self.eat_word("triple") {
            self.module.triple = Some(self.assigned_string()?);
        } else {
            self.expect_word("datalayout")?;
            let layout = self.assigned_string()?.parse();
            self.module.layout = layout.map_err(|cause: String| Error::new(self.since(first.span), cause))?;
        }
        Ok(())
    }

    fn assigned_string(&mut self) -> Result<Text> {
        self.expect(b'=')?;
        self.string()
    }

    /// Keeps `^0 = tag: (...)` as text: a summary says nothing about what the code does.
    fn summary_entry(&mut self) -> Result<()> {
        let first = self.token.span;
        self.bump();
        self.expect(b'=')?;
        self.expect_kind(Kind::Label, "a summary tag such as `gv:`")?;
        let mut open = 0_u32;
        loop {
            match self.token.kind {
                Kind::Mark(b'(') => open += 1,
                Kind::Mark(b')') => open = open.saturating_sub(1),
                Kind::End => return Err(self.expected("`)`")),
                _ => {}
            }
            self.bump();
            if open == 0 {
                self.module.summary.push(self.text[self.since(first).range()].into());
                return Ok(());
            }
        }
    }

    /// Checks that only use-list orders stand between here and the next entity, at `end`.
    fn finish_at(&mut self, end: u32) -> Result<()> {
        self.use_list_orders()?;
        if self.token.span.start == end {
            Ok(())
        } else {
            Err(self.expected("a top-level entity such as `define`"))
        }
    }

    /// Reads and drops `uselistorder` directives: the order of uses has no meaning.
    fn use_list_orders(&mut self) -> Result<()> {
        loop {
            if self.eat_word("uselistorder_bb") {
                self.name(Kind::Global, "a function")?;
                self.then(|p| p.name(Kind::Local, "a block"))?;
            } else if !self.eat_word("uselistorder") {
                return Ok(());
            } else if self.eat_word("label") {
                self.name(Kind::Local, "a block")?;
            } else {
                self.operand()?;
            }
            self.then(|p| p.list(b"{}", Self::number::<u32>))?;
        }
    }
}
