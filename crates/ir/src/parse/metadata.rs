//! Metadata nodes, attachments and debug records. Debug information may be missing; nothing else may.

use cranelift_entity::SecondaryMap;

use super::lexer::Kind;
use super::{Parser, Result, literal};
use crate::{Attachments, DebugRecord, Error, Metadata, MetadataKind, Node, NodeId, Text, Type};

impl Parser<'_> {
    /// `!0 = ...`
    pub(super) fn node_definition(&mut self) -> Result<()> {
        let id = self.node_reference()?;
        self.expect(b'=')?;
        self.module.nodes[id] = self.node_contents()?;
        Ok(())
    }

    /// `!name = !{...}`
    pub(super) fn named_metadata(&mut self) -> Result<()> {
        let name = self.metadata_name();
        self.expect(b'=')?;
        self.expect(b'!')?;
        let nodes = self.list(b"{}", Self::optional_node)?;
        self.module.named_metadata.push((name, nodes.into_iter().flatten().collect()));
        Ok(())
    }

    fn metadata_name(&mut self) -> Text {
        literal::text(&self.bump()[1..])
    }

    /// Reads `!kind !0` into `attachments`.
    pub(super) fn attachment(&mut self, attachments: &mut Attachments) -> Result<()> {
        if self.token.kind != Kind::MetadataName {
            return Err(self.expected("metadata such as `!range !0`"));
        }
        let name = self.metadata_name();
        let kind = name.parse().unwrap_or(MetadataKind::Other(name));
        let node = match kind {
            MetadataKind::Dbg | MetadataKind::DiAssignId | MetadataKind::SrcLoc => self.optional_node()?,
            _ => Some(self.node()?),
        };
        attachments.0.extend(node.map(|node| (kind, node)));
        Ok(())
    }

    /// `#dbg_value(...)`; `None` if a node that it needs is missing.
    pub(super) fn debug_record(&mut self) -> Result<Option<DebugRecord>> {
        let kind = self.current()[1..].parse().map_err(|_| self.expected("a debug record"))?;
        self.bump();
        let operands = self.list(b"()", Self::local_metadata)?;
        Ok((!operands.contains(&Metadata::Null)).then(|| DebugRecord { kind, operands: operands.into() }))
    }

    /// Metadata that may name local values. A missing node is `Null`, which the verifier refuses in a call.
    pub(super) fn local_metadata(&mut self) -> Result<Metadata> {
        if self.current() == "!DIArgList" {
            self.bump();
            return self.nested(|p| p.list(b"()", Self::operand)).map(Metadata::ArgList);
        }
        if self.at_type() {
            let ty = self.type_for("a value in metadata", |ty| *ty != Type::Metadata)?;
            return Ok(Metadata::Value(Box::new(self.value(ty)?)));
        }
        self.optional_metadata()
    }

    fn optional_metadata(&mut self) -> Result<Metadata> {
        if self.token.kind == Kind::MetadataNumber {
            return Ok(self.optional_node()?.map_or(Metadata::Null, Metadata::Node));
        }
        self.metadata()
    }

    fn metadata(&mut self) -> Result<Metadata> {
        let kind = self.token.kind;
        match kind {
            Kind::Mark(b'!') if self.lookahead().kind == Kind::String => {
                self.bump();
                self.string().map(Metadata::String)
            }
            Kind::Mark(b'!') | Kind::MetadataNumber | Kind::MetadataName => self.node().map(Metadata::Node),
            _ if self.eat_word("null") => Ok(Metadata::Null),
            _ => Ok(Metadata::Value(Box::new(self.constant_operand()?))),
        }
    }

    fn optional_node(&mut self) -> Result<Option<NodeId>> {
        if self.token.kind != Kind::MetadataNumber {
            return self.node().map(Some);
        }
        let name = self.name(Kind::MetadataNumber, "a metadata node")?;
        Ok(self.numbered_nodes.get(&name).copied())
    }

    fn node_reference(&mut self) -> Result<NodeId> {
        let (span, name) = (self.token.span, self.current());
        self.optional_node()?
            .ok_or_else(|| Error::new(span, format!("`{name}` is missing: add its line `{name} = !{{...}}`")))
    }

    /// A reference to a node, or one written in place.
    fn node(&mut self) -> Result<NodeId> {
        if self.token.kind == Kind::MetadataNumber {
            return self.node_reference();
        }
        let node = self.nested(Self::node_contents)?;
        Ok(self.intern(node))
    }

    fn intern(&mut self, node: Node) -> NodeId {
        if node.distinct {
            return self.module.nodes.push(node);
        }
        *self.unique_nodes.entry(node).or_insert_with_key(|node| self.module.nodes.push(node.clone()))
    }

    fn node_contents(&mut self) -> Result<Node> {
        let mut node = Node { distinct: self.eat_word("distinct"), ..Node::default() };
        if self.token.kind != Kind::MetadataName {
            self.expect_kind(Kind::Mark(b'!'), "a metadata node")?;
            node.operands = self.list(b"{}", Self::metadata)?;
            return Ok(node);
        }
        let kind = node.kind.insert(self.metadata_name());
        if kind == "DIExpression" {
            node.operands = self.list(b"()", Self::literal_field)?;
        } else {
            node.operands = self.list(b"()", |p| {
                let label = p.expect_kind(Kind::Label, "a field such as `line:`")?;
                node.labels.push(label[..label.len() - 1].into());
                p.field()
            })?;
        }
        Ok(node)
    }

    fn field(&mut self) -> Result<Metadata> {
        let (first, kind) = (self.token.span, self.token.kind);
        match kind {
            Kind::String => self.string().map(Metadata::String),
            // The operands of a `GenericDINode`.
            Kind::Mark(b'{') if !self.at_struct_type() => {
                let operands = self.nested(|p| p.list(b"{}", Self::optional_metadata))?;
                Ok(Metadata::Node(self.intern(Node::tuple(operands))))
            }
            Kind::Int | Kind::Word if self.word() != "null" && !self.at_type() => self.literal_field(),
            _ => Ok(match self.optional_metadata()? {
                // A field takes either `"text"` or `!"text"`, so the spelling has to be kept.
                Metadata::String(_) => Metadata::Literal(self.text[self.since(first).range()].into()),
                other => other,
            }),
        }
    }

    /// Whether braces here hold the type of a constant, which then follows them.
    fn at_struct_type(&mut self) -> bool {
        self.detour(self.token.span.start, |p| p.ty().is_ok() && !p.at(b')') && !p.at(b','))
    }

    /// A number, a keyword, or some of them joined by `|`.
    fn literal_field(&mut self) -> Result<Metadata> {
        let first = self.token.span;
        while matches!(self.token.kind, Kind::Int | Kind::Word) {
            self.bump();
            if !self.eat(b'|') {
                return Ok(Metadata::Literal(self.text[self.since(first).range()].into()));
            }
        }
        Err(self.expected("a number or a keyword"))
    }

    /// Makes equal tuples one node, as they are in LLVM unless `distinct`: `!tbaa` and alias scopes
    /// rely on identity. Operands come before the nodes that hold them, except around a cycle.
    pub(super) fn merge_equal_nodes(&mut self) {
        self.unique_nodes.clear();
        let mut merged = SecondaryMap::<NodeId, Option<NodeId>>::new();
        let mut pending: Vec<_> = self.module.nodes.keys().rev().map(|id| (id, false)).collect();
        while let Some((id, operands_done)) = pending.pop() {
            let node = &mut self.module.nodes[id];
            if operands_done {
                redirect(node, &merged);
                if !node.distinct && node.labels.is_empty() && !node.operands.contains(&Metadata::Node(id)) {
                    merged[id] = Some(*self.unique_nodes.entry(node.clone()).or_insert(id));
                }
            } else if merged[id].is_none() {
                merged[id] = Some(id);
                pending.push((id, true));
                pending.extend(
                    node.operands.iter().filter_map(Metadata::as_node).map(|operand| (operand, false)),
                );
            }
        }
        self.module.nodes.values_mut().for_each(|node| redirect(node, &merged));
        self.numbered_nodes.values_mut().for_each(|id| *id = merged[*id].unwrap_or(*id));
    }
}

fn redirect(node: &mut Node, merged: &SecondaryMap<NodeId, Option<NodeId>>) {
    for operand in &mut node.operands {
        if let Metadata::Node(id) = operand {
            *id = merged[*id].unwrap_or(*id);
        }
    }
}
