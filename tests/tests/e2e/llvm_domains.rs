//! Tests of llvm_domains.
