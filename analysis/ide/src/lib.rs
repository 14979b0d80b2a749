//! What an editor or a command shows of a document, as plain structs. Offsets count UTF-8 bytes.
//!
//! This crate is internal to `mir-lsp` and has no stable interface.
#![doc(hidden)]

mod assembly;
mod behaviour;
mod code_manual;
mod completion;
mod cost;
mod cse;
mod decoding;
mod diagnostics;
mod divergence;
mod domains;
mod explorer;
mod fallback;
mod feature;
mod flow_graph;
mod formatting;
mod generic;
mod header_keys;
mod highlights;
mod hint_families;
mod hint_line;
mod hint_query;
mod indentation;
mod invariants;
pub mod json;
mod loops;
mod markup;
mod name_hover;
mod opcode;
mod outline;
mod pressure;
mod queries;
mod registry;
mod renumber;
mod report;
mod severities;
mod signature;
mod source;
mod spills;
mod target_info;
mod test_files;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod waits;
pub mod wording;

use mir_db::{Action, ActionKind, Code, Diagnostic, Document, Fix, Severity, TextEdit, View};

pub use mir_passes::validate::TESTED_INPUTS;

pub use self::behaviour::{first_difference, short_path, validation};
pub use self::code_manual::{code_names, explain};
pub use self::completion::{Completion, Completions, completions};
pub use self::cost::{
    Lens, bottleneck, changes_since, diff, lenses, time_caption, timed_region, timeline, timelines, totals,
};
pub use self::diagnostics::{Wanted, diagnostics, diagnostics_of, prepare_diagnostics, prepare_text};
pub use self::explorer::{Side, dumped_functions, history, ir_diffs, ir_history, pass_view, prepare_history, trace};
pub use self::feature::Hint;
use self::feature::{Cursor, Feature, Rank, Spot};
pub use self::flow_graph::flow_graph;
pub use self::formatting::formatting;
pub use self::highlights::{Highlight, HighlightKind, highlights};
pub use self::hint_families::Hints;
pub use self::hint_query::{HintQuery, hints};
pub use self::indentation::{INDENTATION_TRIGGERS, indentation};
pub use self::markup::Hover;
use self::markup::{Links, code, link, more};
pub use self::outline::{Symbol, SymbolKind, outline};
pub use self::queries::{actions, fix_all_edits, fix_function, hint_hover, hover};
pub use self::report::report;
pub use self::severities::{parse_choice, switch_off};
pub use self::signature::{Signature, signature};
pub use self::source::{SourceFile, source_lines};
pub use self::target_info::target_info;
use self::wording::{cycles, list, number, percent, plural, signed, tilde};
