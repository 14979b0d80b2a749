//! Cuts a text into YAML documents, dumped functions and whatever lies between them.
//!
//! Whether a line starts a chunk depends on that line and the chunk before it alone, so an edit needs only the chunks
//! that it touches, and their neighbours, split again.

use crate::lines::{Line, lines, unindented_lines};
use crate::{TextRange, dump, range_of, span};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ChunkKind {
    /// The embedded LLVM IR module.
    Module,
    /// A YAML document with a `name` or a `body`.
    Function,
    /// A function as `llc -print-after` prints it.
    Dumped,
    /// A dump's banner and the text after it.
    Banner,
    /// Any other text: a log, or something that is not Machine IR.
    Text,
    /// Comments and blank lines.
    #[default]
    Blank,
}

/// Chunks that cover `text` in order.
pub fn split(text: &str) -> Vec<(TextRange, ChunkKind)> {
    let mut starts = vec![0];
    let mut in_module = false;
    for line in unindented_lines(text, 0) {
        // LLVM lets a function follow the module with no marker between them.
        let ends_module = in_module && line.text.starts_with("name:");
        if ends_module || is_marker(line.text, "---") || dump::starts_chunk(line.text) {
            starts.push(line.start);
            in_module = line.text.strip_prefix("---").is_some_and(|rest| rest.trim_ascii_start().starts_with('|'));
        } else if is_marker(line.text, "...") || line.text.starts_with(dump::FUNCTION_END) {
            starts.push(line.next);
            in_module = false;
        }
    }
    starts.push(text.len());
    starts.dedup();
    starts.windows(2).map(|at| (span(at[0], at[1] - at[0]), kind(&text[at[0]..at[1]]))).collect()
}

/// The name of the function in a chunk, found without parsing it.
pub fn function_name(text: &str, kind: ChunkKind) -> Option<(String, TextRange)> {
    match kind {
        ChunkKind::Dumped => dump::heading(text).map(|(name, _)| (name.to_owned(), range_of(text, name))),
        ChunkKind::Function => crate::envelope::name(text),
        _ => None,
    }
}

/// Whether `line` is the YAML document marker `marker`.
pub(crate) fn is_marker(line: &str, marker: &str) -> bool {
    line.strip_prefix(marker).is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t']))
}

/// The lines of a YAML document that hold more than markers, comments and directives.
pub(crate) fn content_lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    lines(text)
        .take_while(|line| !is_marker(line.text, "..."))
        .map(|line| match is_marker(line.text, "---") {
            true => {
                let rest = line.text[3..].trim_ascii_start();
                Line { start: line.start + line.text.len() - rest.len(), text: rest, ..line }
            }
            false => line,
        })
        .filter(|line| !line.is_blank_or_comment() && !line.text.starts_with("%YAML"))
}

fn kind(text: &str) -> ChunkKind {
    if text.starts_with(dump::FUNCTION_START) {
        return ChunkKind::Dumped;
    }
    if dump::starts_chunk(text) {
        return ChunkKind::Banner;
    }
    let mut content = content_lines(text).map(|line| line.content()).peekable();
    let is_key = |line: &str, key| line.strip_prefix(key).is_some_and(|rest| rest.trim_ascii_start().starts_with(':'));
    match content.peek().copied() {
        None => ChunkKind::Blank,
        Some(first) if first.starts_with(['|', '>']) => ChunkKind::Module,
        Some(_) if content.any(|line| is_key(line, "name") || is_key(line, "body")) => ChunkKind::Function,
        Some(_) => ChunkKind::Text,
    }
}
