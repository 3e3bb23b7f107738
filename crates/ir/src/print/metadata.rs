//! Metadata and debug records. A node's number is its id.

use std::fmt::{self, Display, Formatter};

use super::{Printer, each, when};
use crate::{Attachments, DebugRecord, Metadata, Node, NodeId, Quoted, commas, is_name_byte};

impl<'a> Printer<'a> {
    pub fn metadata(self, metadata: &'a Metadata) -> impl Display {
        fmt::from_fn(move |f| self.write_metadata(f, metadata))
    }

    pub(super) fn write_metadata(self, f: &mut Formatter<'_>, metadata: &'a Metadata) -> fmt::Result {
        match metadata {
            Metadata::Null => f.write_str("null"),
            Metadata::Node(id) if is_inline(&self.module[*id]) => self.node(*id).fmt(f),
            Metadata::Node(id) => write!(f, "!{}", id.as_u32()),
            Metadata::String(text) => write!(f, "!{}", Quoted(text)),
            Metadata::Value(operand) => self.operand(operand).fmt(f),
            Metadata::Literal(text) => f.write_str(text),
            Metadata::ArgList(operands) => write!(f, "!DIArgList({})", self.operands(operands)),
        }
    }

    /// The contents of a node: `!{i8 0, i8 2}`.
    pub fn node(self, id: NodeId) -> impl Display {
        fmt::from_fn(move |f| {
            let node = &self.module[id];
            f.write_str(when(node.distinct, "distinct "))?;
            match &node.kind {
                None => write!(f, "!{{{}}}", self.metadata_list(&node.operands)),
                Some(kind) if node.labels.is_empty() => {
                    write!(f, "!{kind}({})", self.metadata_list(&node.operands))
                }
                Some(kind) => {
                    let fields =
                        node.labels.iter().zip(&node.operands).map(|(label, value)| self.field(label, value));
                    write!(f, "!{kind}({})", commas(fields))
                }
            }
        })
    }

    fn field(self, label: &'a str, value: &'a Metadata) -> impl Display {
        fmt::from_fn(move |f| match value {
            Metadata::String(text) => write!(f, "{label}: {}", Quoted(text)),
            Metadata::Node(id) if label == "operands" => {
                write!(f, "{label}: {{{}}}", self.metadata_list(&self.module[*id].operands))
            }
            _ => write!(f, "{label}: {}", self.metadata(value)),
        })
    }

    fn metadata_list(self, list: &'a [Metadata]) -> impl Display {
        commas(list.iter().map(move |metadata| self.metadata(metadata)))
    }

    pub(super) fn attachments(self, before: &'static str, attachments: &'a Attachments) -> impl Display {
        each(
            before,
            attachments
                .iter()
                .map(|(kind, id)| format!("!{} !{}", metadata_name(&kind.to_string()), id.as_u32())),
        )
    }

    pub(super) fn debug_record(self, record: &'a DebugRecord) -> impl Display {
        fmt::from_fn(move |f| write!(f, "#{}({})", record.kind, self.metadata_list(&record.operands)))
    }
}

/// LLVM reads these only where they are used, not by number.
fn is_inline(node: &Node) -> bool {
    node.kind.as_deref() == Some("DIExpression")
}

/// A name after `!`, which has escapes but no quotes.
pub(super) fn metadata_name(name: &str) -> String {
    let escape = |(index, byte): (usize, u8)| match is_name_byte(byte) || byte == b'\\' {
        true if index > 0 || !byte.is_ascii_digit() => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    name.bytes().enumerate().map(escape).collect()
}
