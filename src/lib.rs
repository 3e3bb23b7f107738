//! Proves or refutes LLVM IR transformations.
