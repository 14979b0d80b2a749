//! Analyses of LLVM Machine IR.

mod graph;
mod ids;
mod target;
