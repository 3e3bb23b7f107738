//! Modules and their globals.

use std::ops::{Index, IndexMut};

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use strum::{Display, EnumString};

use crate::{
    Attachments, AttributeSet, Call, Constant, DataLayout, Error, Function, Intrinsic, Name, Node, NodeId,
    Operand, Source, Span, Text, Type,
};

/// A function, variable, alias or ifunc. They are numbered in the order of the text.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

/// One file of IR. Index it with a [`GlobalId`] or a [`NodeId`].
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub source: Source,
    pub source_filename: Option<Text>,
    pub triple: Option<Text>,
    pub layout: DataLayout,
    /// The lines of `module asm`.
    pub asm: Vec<Text>,
    /// The named structs.
    pub types: Vec<Type>,
    pub comdats: Vec<(Text, ComdatKind)>,
    /// Add to these with [`Module::add_global`], which keeps lookup by name right.
    pub globals: PrimaryMap<GlobalId, Global>,
    pub nodes: PrimaryMap<NodeId, Node>,
    pub named_metadata: Vec<(Text, Vec<NodeId>)>,
    /// The entries `^0 = ...` of a summary index, as written.
    pub summary: Vec<Text>,
    /// What LLVM accepts in the text, but is likely a mistake.
    pub warnings: Vec<crate::Error>,
    pub(crate) by_name: FxHashMap<Name, GlobalId>,
}

impl Module {
    pub fn global_named(&self, name: &Name) -> Option<GlobalId> {
        self.by_name.get(name).copied()
    }

    /// The global `@name`.
    pub fn lookup(&self, name: &str) -> Option<GlobalId> {
        self.global_named(&name.into())
    }

    /// Adds a global, whose name must be new.
    pub fn add_global(&mut self, global: Global) -> GlobalId {
        self.by_name.insert(global.name.clone(), self.globals.next_key());
        self.globals.push(global)
    }

    pub fn function(&self, id: GlobalId) -> Option<&Function> {
        self[id].function()
    }

    /// Every function, whether declared, defined or broken.
    pub fn functions(&self) -> impl Iterator<Item = (GlobalId, &Function)> {
        self.globals.iter().filter_map(|(id, global)| Some((id, global.function()?)))
    }

    /// The error of each broken function.
    pub fn errors(&self) -> impl Iterator<Item = (GlobalId, &Error)> {
        self.functions().filter_map(|(id, function)| Some((id, function.error()?)))
    }

    /// The function that `call` names directly.
    pub fn callee(&self, call: &Call) -> Option<&Function> {
        self.function(call.callee.as_global()?)
    }

    pub fn intrinsic(&self, call: &Call) -> Option<Intrinsic> {
        self.callee(call)?.intrinsic
    }
}

impl Index<GlobalId> for Module {
    type Output = Global;

    fn index(&self, id: GlobalId) -> &Global {
        &self.globals[id]
    }
}

impl IndexMut<GlobalId> for Module {
    fn index_mut(&mut self, id: GlobalId) -> &mut Global {
        &mut self.globals[id]
    }
}

impl Index<NodeId> for Module {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

#[derive(Clone, Debug)]
pub struct Global {
    pub name: Name,
    pub kind: GlobalKind,
    pub linkage: Linkage,
    /// As written: local linkage and hidden visibility imply it too.
    pub dso_local: bool,
    pub visibility: Option<Visibility>,
    pub dll_storage: Option<DllStorage>,
    pub thread_local: Option<ThreadLocal>,
    pub unnamed_addr: Option<UnnamedAddr>,
    pub address_space: u32,
    pub align: Option<u64>,
    pub section: Option<Text>,
    pub partition: Option<Text>,
    pub comdat: Option<Text>,
    pub metadata: Attachments,
    /// The whole declaration or definition.
    pub span: Span,
    pub name_span: Span,
}

impl Global {
    /// An external global with no other properties.
    pub fn new(name: Name, kind: GlobalKind) -> Self {
        Self {
            name,
            kind,
            linkage: Linkage::External,
            dso_local: false,
            visibility: None,
            dll_storage: None,
            thread_local: None,
            unnamed_addr: None,
            address_space: 0,
            align: None,
            section: None,
            partition: None,
            comdat: None,
            metadata: Attachments::default(),
            span: Span::default(),
            name_span: Span::default(),
        }
    }

    pub fn function(&self) -> Option<&Function> {
        match &self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn function_mut(&mut self) -> Option<&mut Function> {
        match &mut self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn variable(&self) -> Option<&Variable> {
        match &self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Function(Box<Function>),
    Variable(Variable),
    Alias { ty: Type, target: Operand },
    IFunc { ty: Type, resolver: Operand },
}

#[derive(Clone, Debug, Default)]
pub struct Variable {
    pub ty: Type,
    /// `None` for a declaration.
    pub initializer: Option<Constant>,
    pub constant: bool,
    pub externally_initialized: bool,
    pub code_model: Option<Text>,
    pub sanitizers: Vec<Sanitizer>,
    pub attributes: AttributeSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Linkage {
    External,
    Private,
    Internal,
    AvailableExternally,
    Linkonce,
    LinkonceOdr,
    Weak,
    WeakOdr,
    Common,
    Appending,
    ExternWeak,
}

impl Linkage {
    /// Whether other modules cannot name the global.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }

    /// Whether the linker may put a definition with another meaning in its place.
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::Linkonce | Self::Weak | Self::Common | Self::ExternWeak)
    }

    /// Whether a definition is the very one that runs, and not just one compiled from the same source.
    pub fn is_exact(self) -> bool {
        matches!(self, Self::External | Self::Private | Self::Internal | Self::Appending)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Visibility {
    Hidden,
    Protected,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum DllStorage {
    DllImport,
    DllExport,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum ThreadLocal {
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

/// How widely the address of a global is insignificant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
pub enum UnnamedAddr {
    #[strum(serialize = "local_unnamed_addr")]
    Local,
    #[strum(serialize = "unnamed_addr")]
    Global,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Sanitizer {
    NoSanitizeAddress,
    NoSanitizeHwaddress,
    SanitizeMemtag,
    SanitizeAddressDyninit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum ComdatKind {
    Any,
    ExactMatch,
    Largest,
    NoDeduplicate,
    SameSize,
}
