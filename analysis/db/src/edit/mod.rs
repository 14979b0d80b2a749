//! Changes to a text.

pub mod text;

pub use text::{TextEdit, apply_edits};
