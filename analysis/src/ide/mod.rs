//! What an editor or a command shows, as plain structs. Offsets count UTF-8 bytes.

use self::feature::{Cursor, Feature, Rank, Spot};
use self::markup::{code, link, more};
use crate::diagnostic::{Action, ActionKind, Code, Diagnostic, Fix, Severity, TextEdit};
use crate::document::{Document, View};
use crate::options::Hints;
use crate::wording::{cycles, list, number, percent, plural, signed, tilde};

mod assembly;
mod code_manual;
mod completion;
mod cost;
mod cse;
mod decoding;
mod divergence;
mod domains;
mod feature;
mod file_diagnostics;
mod fix;
mod flow_graph;
mod folds;
mod highlights;
mod hint_line;
mod invariants;
mod loops;
mod markup;
mod names;
mod navigation;
mod opcode;
mod outline;
mod pressure;
mod queries;
mod rename;
mod renumber;
mod report;
mod severities;
mod signature;
mod spills;
mod target_info;
#[cfg(test)]
mod tests;
mod verdicts;
mod verifier;
mod versions;

pub use code_manual::{code_names, explain};
pub use completion::{Completion, Completions};
pub use cost::Lens;
pub use feature::Hint;
pub use fix::{Fixed, Shortfall};
pub use folds::Fold;
pub use highlights::{Highlight, HighlightKind};
pub use markup::Hover;
pub use names::Occurrence;
pub use outline::{Symbol, SymbolKind};
pub use severities::parse_choice;
pub use signature::Signature;
