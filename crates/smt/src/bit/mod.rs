//! The bit level: terms become gates, and gates become clauses.

mod blast;
mod circuits;
mod gates;
mod sat;

pub(crate) use blast::Blaster;
pub(crate) use gates::{Gate, Gates, Wire};
pub(crate) use sat::Sat;
