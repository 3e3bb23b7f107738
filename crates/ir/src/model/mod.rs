//! The data that a module is made of.

mod attribute;
mod convention;
mod effects;
mod function;
mod instruction;
mod intrinsic;
mod metadata;
mod module;
mod name;
mod opcode;
mod types;
mod value;

pub use attribute::*;
pub use convention::*;
pub use effects::*;
pub use function::*;
pub use instruction::*;
pub use intrinsic::*;
pub use metadata::*;
pub use module::*;
pub use name::*;
pub use opcode::*;
pub use types::*;
pub use value::*;
