//! Compiler analyses of LLVM Machine IR, and their wording for an editor.
//!
//! The way in is [`Document`]. `docs/architecture.md` gives the layers, and `tests/layers.rs` holds the code to them.
//!
//! This crate is internal to `mir-lsp` and has no stable interface.
#![doc(hidden)]

mod arch;
mod cancel;
mod dataflow;
mod diagnostic;
mod document;
mod graph;
mod ide;
mod ids;
mod ir;
pub mod json;
mod lazy;
mod options;
mod passes;
mod sorting;
mod target;
#[cfg(test)]
mod testing;
mod verify;
pub mod wording;

pub use bytestring::ByteString;
pub use cancel::{Cancel, Interrupted, checkpoint};
pub use diagnostic::{Action, ActionKind, Diagnostic, Fix, Related, Severity, TextEdit, apply_edits};
pub use document::{Baseline, Document, Judgement};
pub use ide::*;
pub use mir_syntax::{LineIndex, Place, TextRange, TextSize, line_at, lines};
pub use options::{CseMode, Hints, Options};

/// The name and the text of each of the extractor's files.
pub const EXTRACTOR: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/extractor.rs"));
