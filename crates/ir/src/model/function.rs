//! Functions and their bodies.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use crate::{
    Attributes, CallingConvention, DebugRecord, Error, FunctionType, Instruction, Intrinsic, Name, Op,
    Operand, Span, Text, Type,
};

/// A parameter or the result of an instruction. Parameter `n` has index `n`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueId(u32);
entity_impl!(ValueId, "value");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstId(u32);
entity_impl!(InstId, "inst");

/// A basic block. They are numbered in the order of the text.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(u32);
entity_impl!(BlockId, "block");

impl BlockId {
    pub const ENTRY: Self = Self(0);
}

#[derive(Clone, Debug)]
pub struct Function {
    pub signature: Arc<FunctionType>,
    pub attributes: Attributes,
    pub convention: CallingConvention,
    /// Set if the name starts with `llvm.`.
    pub intrinsic: Option<Intrinsic>,
    pub gc: Option<Text>,
    pub prefix: Option<Operand>,
    pub prologue: Option<Operand>,
    pub personality: Option<Operand>,
    pub definition: Definition,
}

#[derive(Clone, Debug)]
pub enum Definition {
    /// A `declare`.
    Declared,
    /// A body that passed the verifier when it was read.
    Defined(Body),
    /// A function with a syntax or verifier error. If that is in its header, its signature is a
    /// placeholder, and every function that uses it is broken too.
    Broken(Error),
}

impl Function {
    /// A declaration with no attributes.
    pub fn declared(signature: Arc<FunctionType>) -> Self {
        let params = vec![Default::default(); signature.params.len()];
        Self {
            signature,
            attributes: Attributes { params, ..Attributes::default() },
            convention: CallingConvention::C,
            intrinsic: None,
            gc: None,
            prefix: None,
            prologue: None,
            personality: None,
            definition: Definition::Declared,
        }
    }

    pub fn body(&self) -> Option<&Body> {
        match &self.definition {
            Definition::Defined(body) => Some(body),
            _ => None,
        }
    }

    pub fn body_mut(&mut self) -> Option<&mut Body> {
        match &mut self.definition {
            Definition::Defined(body) => Some(body),
            _ => None,
        }
    }

    pub fn error(&self) -> Option<&Error> {
        match &self.definition {
            Definition::Broken(error) => Some(error),
            _ => None,
        }
    }
}

/// The code of a function. Index it with any of its ids.
#[derive(Clone, Debug, Default)]
pub struct Body {
    pub values: PrimaryMap<ValueId, Local>,
    /// An instruction that no block lists is no part of the function.
    pub instructions: PrimaryMap<InstId, Instruction>,
    pub blocks: PrimaryMap<BlockId, Block>,
    /// The records that stand before each instruction.
    pub debug_records: SecondaryMap<InstId, Vec<DebugRecord>>,
}

#[derive(Clone, Debug)]
pub struct Local {
    pub name: Name,
    pub ty: Type,
    /// The instruction that computes it; `None` for a parameter.
    pub instruction: Option<InstId>,
    /// A parameter with its type and attributes, or the name before `=`.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub name: Name,
    /// The phis first, and the terminator last.
    pub instructions: Vec<InstId>,
    /// The label; empty, at the first instruction, if there is none.
    pub span: Span,
}

impl Body {
    pub fn params(&self) -> impl Iterator<Item = ValueId> {
        self.values.iter().take_while(|(_, local)| local.instruction.is_none()).map(|(id, _)| id)
    }

    /// The instructions of one block, in order.
    pub fn block_instructions(
        &self,
        block: BlockId,
    ) -> impl DoubleEndedIterator<Item = (InstId, &Instruction)> {
        self[block].instructions.iter().map(|&id| (id, &self[id]))
    }

    /// The instructions of every block, in the order of the text.
    pub fn all_instructions(&self) -> impl Iterator<Item = (InstId, &Instruction)> {
        self.blocks.keys().flat_map(|block| self.block_instructions(block))
    }

    pub fn terminator(&self, block: BlockId) -> &Instruction {
        &self[*self[block].instructions.last().expect("a block ends in a terminator")]
    }

    pub fn block_named(&self, name: &Name) -> Option<BlockId> {
        self.blocks.iter().find(|(_, block)| block.name == *name).map(|(id, _)| id)
    }

    /// A use of `value`.
    pub fn operand(&self, value: ValueId) -> Operand {
        Operand::local(self[value].ty.clone(), value)
    }

    /// Puts a new instruction at `position` in `block`. Unless `ty` is void its result is called
    /// `name`, which must be new to the function.
    pub fn insert(&mut self, block: BlockId, position: usize, name: Name, ty: Type, op: Op) -> InstId {
        let (id, span) = (self.instructions.next_key(), Span::default());
        let local = Local { name, ty: ty.clone(), instruction: Some(id), span };
        let result = (ty != Type::Void).then(|| self.values.push(local));
        self.blocks[block].instructions.insert(position, id);
        self.instructions.push(Instruction { result, ty, op, metadata: Default::default(), span })
    }
}

macro_rules! index_by {
    ($id:ty => $field:ident: $output:ty) => {
        impl Index<$id> for Body {
            type Output = $output;

            fn index(&self, id: $id) -> &$output {
                &self.$field[id]
            }
        }

        impl IndexMut<$id> for Body {
            fn index_mut(&mut self, id: $id) -> &mut $output {
                &mut self.$field[id]
            }
        }
    };
}

index_by!(ValueId => values: Local);
index_by!(InstId => instructions: Instruction);
index_by!(BlockId => blocks: Block);
