//! Ranges, wording and fixes: what an editor or a command shows, as plain structs. Offsets count UTF-8 bytes.

mod chunk;
#[cfg(test)]
mod code_manual;
mod cost;
mod cse;
mod detect;
pub(crate) mod diagnostic;
mod document;
mod domains;
pub(crate) mod feature;
mod file_notices;
mod fix;
mod flow_graph;
mod language;
mod loops;
pub(crate) mod markup;
mod pressure;
mod queries;
mod report;
mod syntax_errors;
mod target_info;
#[cfg(test)]
pub(crate) mod testing;
pub(crate) mod view;

pub use cost::*;
pub use diagnostic::{Action, ActionKind, Diagnostic, Fix, Related, Severity, TextEdit, apply_edits};
pub use document::Document;
pub use feature::Hint;
pub use fix::*;
pub use flow_graph::*;
pub use language::*;
pub use markup::{Hover, percent};
pub use report::FunctionReport;
pub use target_info::TargetInfo;
