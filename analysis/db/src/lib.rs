//! Texts of Machine IR, and all that is known of them or done to them apart from its wording. The way in is [`Document`].
//!
//! This crate is internal to `mir-lsp` and has no stable interface.
#![doc(hidden)]

mod authoring;
pub mod baseline;
pub mod behaviour;
mod diagnostic;
pub mod document;
pub mod edit;
mod gather;
pub mod history;
pub mod legality;
pub mod line_diff;
mod llvm_results;
pub mod names;
pub mod rewrite;
mod source;
pub mod verify;

pub use authoring::{LlcTarget, PassUnderTest, TestCommands, Trim};
pub use baseline::Baseline;
pub use bytestring::ByteString;
pub use diagnostic::{Action, ActionKind, Code, Diagnostic, Fix, Related, Severity};
pub use document::{Document, Sweep, View};
pub use edit::{FunctionEditor, TextEdit, apply_edits};
pub use gather::{Check, Found};
pub use llvm_results::{LlcExit, LlcInput, LlcResult};
pub use mir_model::EXTRACTOR;
pub use mir_model::cancel::{Cancel, Interrupted, checkpoint, contain_panics};
pub use mir_passes::options::{CseMode, Options};
pub use rewrite::{Fixed, Shortfall, StaleChecks};
