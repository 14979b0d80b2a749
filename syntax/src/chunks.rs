//! Cuts a text at the markers on its margin into YAML documents, dumped functions and whatever lies between them.
//!
//! Whether a line starts a chunk depends on that line and the chunk before it alone, so an edit needs only the chunks
//! that it touches, and their neighbours, split again.

use crate::lines::{Line, lines, lines_starting};
use crate::{TextRange, dump, key_of, range_of, schema, span};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ChunkKind {
    /// The embedded LLVM IR module.
    Module,
    /// A YAML document with a `name` or a `body`.
    Function,
    /// A function as `llc -print-after` prints it.
    Dumped,
    /// Blocks with no function around them, or the scheduler's final schedule.
    Blocks,
    /// Instructions with no block around them.
    Instructions,
    /// A Markdown code fence, or the line that starts a part for `split-file`.
    Separator,
    /// A dump's banner and the text after it.
    Banner,
    /// Any other text: a log, or something that is not Machine IR.
    Text,
    /// Comments and blank lines.
    #[default]
    Blank,
}

impl ChunkKind {
    pub fn is_excerpt(self) -> bool {
        matches!(self, Self::Blocks | Self::Instructions)
    }

    /// Whether it is read by [`parse_dumped`](crate::parse_dumped).
    pub fn is_dumped(self) -> bool {
        self == Self::Dumped || self.is_excerpt()
    }
}

/// Chunks that cover `text` in order.
pub(crate) fn split_at_markers(text: &str) -> Vec<(TextRange, ChunkKind)> {
    let mut starts = vec![0];
    let mut in_module = false;
    // Most lines are indented, or start with a slot index or a label.
    for line in lines_starting(text, 0, |first| (first > b' ') & !first.is_ascii_digit() & (first != b'b')) {
        // LLVM lets a function follow the module with no marker between them.
        let ends_module = in_module && line.text.starts_with("name:");
        if ends_module || is_marker(line.text, "---") || dump::starts_chunk(line.text) {
            starts.push(line.start);
            in_module = line.text.strip_prefix("---").is_some_and(|rest| rest.trim_ascii_start().starts_with('|'));
        } else if is_marker(line.text, "...") || line.text.starts_with(dump::FUNCTION_END) {
            starts.push(line.next);
            in_module = false;
        } else if is_separator(line.text) {
            starts.extend([line.start, line.next]);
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
        ChunkKind::Blocks | ChunkKind::Instructions => Some(dump::excerpt_name(text)),
        _ => None,
    }
}

/// The `a.mir` of `#--- a.mir`.
pub fn part_name(line: &str) -> Option<&str> {
    let name = ["#", ";", "//"].into_iter().find_map(|comment| line.strip_prefix(comment)?.strip_prefix("--- "))?;
    let name = name.trim_ascii();
    (name.contains(char::is_alphanumeric) && !name.contains([' ', '\t', '|'])).then_some(name)
}

fn is_separator(line: &str) -> bool {
    line.starts_with("```") || line.starts_with("~~~") || part_name(line).is_some()
}

/// Whether `line` starts one of the top-level entries of a function's YAML.
pub fn has_function_key(line: Line<'_>) -> bool {
    key_of(line.content()).is_some_and(|(key, _)| schema::FUNCTION.iter().any(|known| known.name == key))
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
    if lines(text).next().is_some_and(|first| is_separator(first.text)) {
        return ChunkKind::Separator;
    }
    let has_marker = lines(text).next().is_some_and(|first| is_marker(first.text, "---"));
    let content = || content_lines(text).map(|line| line.content());
    let is_key = |line: &str, key| line.strip_prefix(key).is_some_and(|rest| rest.trim_ascii_start().starts_with(':'));
    let has_key = |key| content().any(|line| is_key(line, key));
    let is_function = |first| match has_marker {
        true => content().any(|line| is_key(line, "name") || is_key(line, "body")),
        // Other text may have a `name:` too, and a `body:` alone is an excerpt.
        false => has_key("name") && (key_of(first).is_some() || has_key("body")),
    };
    match content().next() {
        None => ChunkKind::Blank,
        Some(first) if first == "|" || has_marker && (first.starts_with('|') || first == ">") => ChunkKind::Module,
        Some(first) if is_function(first) => ChunkKind::Function,
        Some(_) => ChunkKind::Text,
    }
}
