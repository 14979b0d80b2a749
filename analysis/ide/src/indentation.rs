//! Indents as the user types: a label like the function's first, its instructions below it, and YAML's markers not at all.

use mir_db::document::chunk::Chunk;
use mir_syntax::{ChunkKind, Line, TextSize, TokenKind, line_at, lines, span, tokens};

use super::{Document, TextEdit};

/// What ends a label or a marker, or starts a line.
pub const INDENTATION_TRIGGERS: [&str; 4] = [":", ".", "-", "\n"];

/// The edits after `typed`, one of [`INDENTATION_TRIGGERS`], has brought the cursor to `offset`.
pub fn indentation(document: &Document, offset: TextSize, typed: &str) -> Vec<TextEdit> {
    let Some(function) = document.function_at(offset) else { return Vec::new() };
    let (start, chunk) = document.function_chunk(function);
    let line = line_at(&chunk.text, offset - start);
    let above = line
        .start
        .checked_sub(1)
        .map(|end| line_at(&chunk.text, span(chunk.text[..end].trim_end_matches('\r').len(), 0).start()));
    let own = |line: Line<'_>| match line.content() {
        "..." | "---" => chunk.code_at(line.range().end()).map(|_| indent(line, "")),
        _ if is_label(line) && line.content().ends_with(':') => label_indentation(chunk, line),
        _ => None,
    };
    let mut edits = Vec::from_iter(own(line));
    if typed == "\n"
        && let Some(above) = above
        && let Some(edit) = own(above)
    {
        let below = if is_label(above) { format!("{}  ", edit.text) } else { String::new() };
        edits = vec![edit, edits.pop().unwrap_or_else(|| indent(line, &below))];
    }
    edits.retain(|edit| chunk.text[edit.range] != edit.text && chunk.kind == ChunkKind::Function && !chunk.is_masked());
    edits.into_iter().map(|edit| TextEdit { range: edit.range + start, ..edit }).collect()
}

/// Gives a line of the body the indentation of a label. The first line keeps its own, since it sets YAML's margin.
pub(super) fn label_indentation(chunk: &Chunk, line: Line<'_>) -> Option<TextEdit> {
    let body = chunk.sections().body.filter(|body| body.contains_inclusive(line.range().end()))?;
    let first = lines(&chunk.text[body]).find(|line| !line.content().is_empty())?;
    Some(indent(line, &first.text[..first.indent()]))
}

pub(super) fn indent(line: Line<'_>, blanks: &str) -> TextEdit {
    TextEdit::replace(span(line.start, line.indent()), blanks)
}

pub(super) fn is_label(line: Line<'_>) -> bool {
    tokens(line.text, 0).next().is_some_and(|first| first.kind == TokenKind::Label)
}
