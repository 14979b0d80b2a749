//! Targets, and one function resolved against a target: its operands, its effects and its data flow.
//!
//! This crate is internal to `mir-lsp` and has no stable interface.
#![doc(hidden)]

pub mod arch;
pub mod cancel;
pub mod dataflow;
pub mod graph;
pub mod ids;
pub mod ir;
pub mod lazy;
pub mod meaning;
pub mod phrases;
pub mod sequence;
pub mod target;

/// The name and the text of each of the extractor's files.
pub const EXTRACTOR: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/extractor.rs"));
