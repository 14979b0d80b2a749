//! Writing a test: extracting a function from a dump, trimming a file, and checking its `RUN:` and check lines.

mod check_lines;
mod extract;
mod header_keys;
mod ir_references;
mod llc_target;
mod run_lines;
mod simplify;
#[cfg(test)]
mod tests;

pub use llc_target::LlcTarget;
pub(super) use run_lines::expects_pass;
pub use run_lines::{PassUnderTest, TestCommands};

use super::Feature;

pub(super) const FEATURE: Feature = Feature {
    codes: || [check_lines::CODES, run_lines::CODES].concat(),
    file_diagnostics: |document| [check_lines::diagnostics(document), run_lines::diagnostics(document)].concat(),
    line_hover: |view, offset| {
        let of_pass =
            || run_lines::hover(view.document, view.start + offset).map(|(range, text)| (range - view.start, text));
        header_keys::hover(view, offset).or_else(of_pass)
    },
    file_hover: run_lines::hover,
    ..Feature::EMPTY
};
