//! The LLVM IR that a dump prints before its machine code. It is found and compared as text, and not parsed.

use std::borrow::Cow;

use memchr::memmem;

use crate::module::unquote;
use crate::{Line, TextRange, TextSize, line_at, lines, lines_touching, range_of, span};

/// Each function that `text` defines, from `define` to its closing brace.
pub fn definitions(text: &str) -> Vec<(String, TextRange)> {
    let definition = |at: usize| {
        let line = line_at(text, TextSize::new(at as u32));
        let name = defined_name(line.text).filter(|_| line.start == at && line.content().ends_with('{'))?;
        let end = lines_touching(text, span(line.next, text.len() - line.next))
            .find(|line| line.text.starts_with('}') || line.text.starts_with("define "))
            .filter(|line| line.text.starts_with('}'))?;
        Some((unquote(name).into_owned(), line.range().cover(end.content_range())))
    };
    memmem::find_iter(text.as_bytes(), "define ").filter_map(definition).collect()
}

/// The part of one of the [`definitions`] that follows its name.
pub fn from_parameters(text: &str, definition: TextRange) -> Option<TextRange> {
    Some(TextRange::new(range_of(text, defined_name(&text[definition])?).end(), definition.end()))
}

fn defined_name(definition: &str) -> Option<&str> {
    let rest = definition.split_once('@')?.1;
    let length = match rest.strip_prefix('"') {
        Some(quoted) => quoted.find('"')? + 2,
        None => rest.find('(')?,
    };
    Some(&rest[..length])
}

/// Whether `text`, which starts with a banner, has only the blocks of a loop.
pub fn is_of_loop(text: &str) -> bool {
    let first = lines(text).skip(1).find(|line| !line.content().is_empty());
    first.is_some_and(|line| matches!(line.content(), "; Preheader:" | "; Loop:"))
}

/// The lines that are code, each without its comment, its metadata and its groups of attributes. Those are numbered anew
/// in each printing.
pub fn code_lines(text: &str) -> impl Iterator<Item = (Line<'_>, Cow<'_, str>)> {
    lines(text).filter_map(|line| {
        let content = line.content();
        let is_note = content.is_empty() || content.starts_with([';', '#', '*']) || content.contains(" @llvm.dbg.");
        (!is_note).then(|| (line, without_notes(content)))
    })
}

fn without_notes(code: &str) -> Cow<'_, str> {
    // A string is a name or inline assembly, and comes before what is left out.
    let (head, tail) = code.split_at(code.rfind('"').map_or(0, |at| at + 1));
    let end = memchr::memchr3_iter(b';', b'!', b'#', tail.as_bytes()).find_map(|at| {
        let before = tail[..at].strip_suffix(' ')?;
        match tail.as_bytes()[at] {
            b'!' => before.strip_suffix(',').or(code.ends_with('{').then_some(before)),
            _ => Some(before),
        }
    });
    let kept = code[..head.len() + end.unwrap_or(tail).len()].trim_ascii_end();
    if code.ends_with('{') && !kept.ends_with('{') { format!("{kept} {{").into() } else { kept.into() }
}
