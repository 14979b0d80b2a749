//! Compiler analyses of LLVM Machine IR, and their wording for an editor.
//!
//! Data flows one way: syntax → `ir` → facts (`passes`, `verify`) → findings (`ide`). The way in is [`Document`].
//!
//! This crate is internal to `mir-lsp` and has no stable interface.
#![doc(hidden)]

mod cancel;
mod graph;
mod ide;
mod ids;
mod ir;
mod options;
mod passes;
mod target;
mod verify;

pub use bytestring::ByteString;
pub use cancel::{Cancel, Interrupted};
pub use ide::*;
pub use mir_syntax::lines;
pub use options::{CseMode, Hints, Options};
pub use text_size::{TextRange, TextSize};
