//! Finds mistakes. `names` checks what LLVM's parser checks, and `machine` what its machine verifier checks.
//!
//! A check is its own wording, so these return diagnostics and not facts.

pub(crate) mod machine;
pub(crate) mod names;
