//! Bit-vector and floating-point arithmetic, and the [`Domain`] trait through which one piece of
//! logic computes on either numbers or formulas.

mod bits;
mod domain;
pub mod float;
mod ops;

pub use bits::Bits;
pub use domain::{Concrete, Domain};
pub use float::{FloatOp, Floats, Format, Rounding};
pub use ops::{BinaryOp, Relation, UnaryOp};
