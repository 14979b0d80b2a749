//! Tests of llvm_fix.
