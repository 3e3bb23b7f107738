//! An interpreter for LLVM IR with exact poison, undef and undefined behaviour.
//!
//! [`run`] calls one function in a [`World`], which holds its inputs and all that unknown code does.
//! An [`Oracle`] makes the choices that the rules leave open.

mod calls;
mod cycle;
mod dependence;
mod interpreter;
mod lazy;
mod memory;
mod oracle;
mod record;
mod search;
mod world;

pub use interpreter::{Settings, constant_bytes, run};
pub use oracle::{Oracle, Uniform};
pub use record::{CallRecord, Cell, Ending, ObjectRecord, Run, Seen, Site, TraceStep};
pub use world::{
    Input, Location, ObjectId, Outcome, Placement, Response, Script, SharedObject, SymbolName, World,
};
