//! Metadata nodes, their attachment to instructions and globals, and debug records.

use cranelift_entity::entity_impl;
use smallvec::SmallVec;
use strum::{Display, EnumString};

use crate::{Operand, Text};

/// A node in [`Module::nodes`](crate::Module::nodes).
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(u32);
entity_impl!(NodeId, "node");

/// An operand of a node, or a `metadata` argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    Null,
    Node(NodeId),
    String(Text),
    Value(Box<Operand>),
    /// In a specialized node: a number, a keyword or a union of flags, as written.
    Literal(Text),
    /// `!DIArgList(...)`.
    ArgList(Vec<Operand>),
}

impl Metadata {
    pub fn as_node(&self) -> Option<NodeId> {
        match *self {
            Self::Node(id) => Some(id),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// The value of an integer constant, such as `i64 8`.
    pub fn as_int(&self) -> Option<&bezoar_num::Bits> {
        match self {
            Self::Value(operand) => operand.as_int(),
            _ => None,
        }
    }

    /// The value of an integer constant or of a literal number.
    pub fn as_u64(&self) -> Option<u64> {
        match self {
            Self::Literal(text) => text.parse().ok(),
            _ => self.as_int()?.to_u64(),
        }
    }
}

/// A tuple `!{...}`, or a specialized node such as `!DILocation(line: 1, ...)`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Node {
    pub distinct: bool,
    /// The name of a specialized node; `None` for a tuple.
    pub kind: Option<Text>,
    pub operands: Vec<Metadata>,
    /// The field name of each operand. Empty for a tuple and for `DIExpression`.
    pub labels: Vec<Text>,
}

impl Node {
    pub fn tuple(operands: Vec<Metadata>) -> Self {
        Self { operands, ..Self::default() }
    }

    /// A field of a specialized node.
    pub fn field(&self, label: &str) -> Option<&Metadata> {
        self.operands.get(self.labels.iter().position(|held| held == label)?)
    }

    /// The ranges of a node in the form of `!range`, which the verifier checks.
    pub fn ranges(&self) -> impl Iterator<Item = crate::IntRange> {
        self.operands.chunks_exact(2).filter_map(|pair| {
            Some(crate::IntRange { low: pair[0].as_int()?.clone(), high: pair[1].as_int()?.clone() })
        })
    }
}

/// The name under which a node is attached.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum MetadataKind {
    Dbg,
    Tbaa,
    #[strum(serialize = "tbaa.struct")]
    TbaaStruct,
    Prof,
    FpMath,
    Range,
    #[strum(serialize = "invariant.load")]
    InvariantLoad,
    #[strum(serialize = "invariant.group")]
    InvariantGroup,
    #[strum(serialize = "alias.scope")]
    AliasScope,
    NoAlias,
    #[strum(serialize = "noalias.addrspace")]
    NoAliasAddrSpace,
    NonTemporal,
    NonNull,
    NoUndef,
    NoFree,
    Captures,
    Dereferenceable,
    #[strum(serialize = "dereferenceable_or_null")]
    DereferenceableOrNull,
    Align,
    Unpredictable,
    #[strum(serialize = "llvm.loop")]
    Loop,
    #[strum(serialize = "llvm.access.group")]
    AccessGroup,
    #[strum(serialize = "llvm.mem.parallel_loop_access")]
    ParallelLoopAccess,
    #[strum(serialize = "irr_loop")]
    IrrLoop,
    Callees,
    Annotation,
    NoSanitize,
    SrcLoc,
    #[strum(serialize = "DIAssignID")]
    DiAssignId,
    /// The proposed ranges of a `freeze`.
    Constraint,
    #[strum(default)]
    Other(Text),
}

/// The nodes attached to an instruction or a global. Only a global may repeat a kind.
#[derive(Clone, Debug, Default)]
pub struct Attachments(pub Vec<(MetadataKind, NodeId)>);

impl Attachments {
    pub fn get(&self, kind: &MetadataKind) -> Option<NodeId> {
        self.iter().find(|(held, _)| held == kind).map(|&(_, node)| node)
    }

    pub fn iter(&self) -> std::slice::Iter<'_, (MetadataKind, NodeId)> {
        self.0.iter()
    }
}

/// `#dbg_value(...)` and its kin. It has no effect on what a function does.
#[derive(Clone, Debug)]
pub struct DebugRecord {
    pub kind: DebugRecordKind,
    pub operands: SmallVec<[Metadata; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum DebugRecordKind {
    DbgValue,
    DbgDeclare,
    DbgDeclareValue,
    DbgAssign,
    DbgLabel,
}
