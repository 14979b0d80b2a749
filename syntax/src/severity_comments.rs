//! The comments that change a diagnostic's severity: `; mir-lsp-line: CODE=LEVEL, …` and `; mir-lsp-function: …`.
//!
//! This is format 1. A later format gets other keywords.

use crate::lines::{line_at, lines_from};
use crate::{TextRange, TextSize, range_of};

pub const LINE: &str = "mir-lsp-line:";
pub const FUNCTION: &str = "mir-lsp-function:";

/// One `CODE=LEVEL`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub range: TextRange,
    /// What it applies to.
    pub scope: TextRange,
}

/// Those in the `text` of a chunk. A comment for a line stands at its end, or alone above it; then it also holds for the
/// comments in between, which may be check lines.
pub fn choices(text: &str) -> Vec<Choice> {
    let mut found = Vec::new();
    for at in memchr::memmem::find_iter(text.as_bytes(), "mir-lsp-") {
        let line = line_at(text, TextSize::new(at as u32));
        let (before, comment) = line.text.split_at(at - line.start);
        let Some(code) = before.trim_ascii_end().strip_suffix([';', '#']) else { continue };
        let (list, scope) = match (comment.strip_prefix(LINE), comment.strip_prefix(FUNCTION)) {
            (Some(list), _) if code.trim_ascii().is_empty() => {
                let is_code =
                    |below: &crate::Line<'_>| !below.content().is_empty() && !below.content().starts_with([';', '#']);
                let end = lines_from(text, line.next).find(is_code).map_or(TextSize::of(text), |it| it.range().end());
                (list, line.range().cover_offset(end))
            }
            (Some(list), _) => (list, line.range()),
            (_, Some(list)) => (list, TextRange::up_to(TextSize::of(text))),
            _ => continue,
        };
        let items = list.split([';', '#']).next().unwrap_or(list).split(',').map(str::trim_ascii);
        found.extend(items.filter(|item| !item.is_empty()).map(|item| Choice { range: range_of(text, item), scope }));
    }
    found
}
