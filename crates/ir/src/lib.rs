//! A parser, verifier and printer for textual LLVM IR.
//!
//! A [`Module`] is plain data. [`Type`]s and [`Constant`]s need no context, so those of two modules
//! can be compared; everything else is a typed index into an arena of the module or of a [`Body`].

mod cfg;
mod layout;
pub mod limits;
mod model;
mod parse;
mod print;
mod source;
mod verify;

pub use cfg::{Cfg, Dominators, Loop, LoopId, Loops};
pub use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
pub use layout::{DataLayout, PointerLayout, StructLayout};
pub use model::*;
pub use parse::parse;
pub use print::Printer;
pub use source::{Error, Position, Source, Span};
pub use verify::verify;
