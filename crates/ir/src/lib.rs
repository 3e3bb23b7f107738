//! A parser, verifier and printer for textual LLVM IR.
