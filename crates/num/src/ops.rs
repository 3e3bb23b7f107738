//! The total operations on bit-vectors.

use strum::VariantArray;

/// An operation whose result is as wide as its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, VariantArray)]
pub enum UnaryOp {
    Not,
    Neg,
    CountOnes,
    /// The width, for zero.
    LeadingZeros,
    /// The width, for zero.
    TrailingZeros,
    ReverseBits,
}

/// An operation on two operands of one width. Division by zero and shifts past the width follow
/// SMT-LIB: `x / 0` is all ones, `x % 0` is `x`, and signed division works on magnitudes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, VariantArray)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
}

/// A test on two operands of one width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, VariantArray)]
pub enum Relation {
    Eq,
    Ult,
    Slt,
    UAddOverflows,
    SAddOverflows,
    SSubOverflows,
    UMulOverflows,
    SMulOverflows,
}
