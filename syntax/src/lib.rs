//! The syntax of LLVM Machine IR.
