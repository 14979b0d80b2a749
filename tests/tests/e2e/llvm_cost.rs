//! Tests of llvm_cost.
