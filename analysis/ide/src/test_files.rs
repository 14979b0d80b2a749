//! The hovers on what a test has around its code: the keys of a header, and the passes in a `RUN:` line.

use mir_db::verify::run_lines::pass_at;
use mir_syntax::{TextRange, TextSize};

use super::{Document, Feature, code, header_keys};

pub(super) const FEATURE: Feature = Feature {
    line_hover: |view, offset| {
        let of_pass = || pass_hover(view.document, view.start + offset).map(|(range, text)| (range - view.start, text));
        header_keys::hover(view, offset).or_else(of_pass)
    },
    file_hover: pass_hover,
    ..Feature::EMPTY
};

fn pass_hover(document: &Document, offset: TextSize) -> Option<(TextRange, String)> {
    pass_at(document, offset).map(|(range, title)| (range, format!("**Pass** {}", code(title))))
}
