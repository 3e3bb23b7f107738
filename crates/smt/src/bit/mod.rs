//! The bit level: terms become gates, which are decided by enumeration, a BDD or SAT.

mod bdd;
mod blast;
mod circuits;
mod enumerate;
mod gates;
mod order;
mod sat;

pub(crate) use bdd::Bdd;
pub(crate) use blast::{Blaster, NARROWED_FROM, Precision, cost, is_costly};
pub(crate) use enumerate::enumerate;
pub(crate) use gates::{Gate, Gates, Solution, Wire};
pub(crate) use order::input_order;
pub(crate) use sat::Sat;
