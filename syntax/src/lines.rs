//! Lines, ended as YAML, LLVM and LSP all end them: by `\n`, `\r\n` or `\r`.

use crate::{TextRange, TextSize, range_of, span};

/// One line, without its line end.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub start: usize,
    pub text: &'a str,
    /// Where the next line starts.
    pub next: usize,
}

impl<'a> Line<'a> {
    pub fn range(&self) -> TextRange {
        span(self.start, self.text.len())
    }

    /// The line and its line end.
    pub fn full_range(&self) -> TextRange {
        span(self.start, self.next - self.start)
    }

    /// The line without the blanks around it.
    pub fn content(&self) -> &'a str {
        self.text.trim_ascii()
    }

    pub fn content_range(&self) -> TextRange {
        range_of(self.text, self.content()) + TextSize::new(self.start as u32)
    }

    pub fn indent(&self) -> usize {
        self.text.len() - self.text.trim_ascii_start().len()
    }

    /// Whether YAML passes over this line.
    pub(crate) fn is_blank_or_comment(&self) -> bool {
        matches!(self.text.trim_ascii_start().as_bytes().first(), None | Some(b'#'))
    }
}

pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    lines_from(text, 0)
}

/// The lines from the offset `start` on.
pub(crate) fn lines_from(text: &str, mut start: usize) -> impl Iterator<Item = Line<'_>> + Clone {
    std::iter::from_fn(move || {
        let line = (start < text.len()).then(|| line_from(text, start))?;
        start = line.next;
        Some(line)
    })
}

/// The line that holds `offset`.
pub fn line_at(text: &str, offset: TextSize) -> Line<'_> {
    let before = &text.as_bytes()[..usize::from(offset).min(text.len())];
    line_from(text, memchr::memrchr2(b'\n', b'\r', before).map_or(0, |end| end + 1))
}

fn line_from(text: &str, start: usize) -> Line<'_> {
    let rest = &text[start..];
    let len = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
    let line_end = if rest[len..].starts_with("\r\n") { 2 } else { usize::from(len < rest.len()) };
    Line { start, text: &rest[..len], next: start + len + line_end }
}
