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
    pub fn is_blank_or_comment(&self) -> bool {
        matches!(self.text.trim_ascii_start().as_bytes().first(), None | Some(b'#'))
    }
}

pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    lines_from(text, 0)
}

/// The lines of `text` that touch `range`.
pub fn lines_touching(text: &str, range: TextRange) -> impl Iterator<Item = Line<'_>> {
    lines_from(text, line_at(text, range.start()).start).take_while(move |line| line.start <= range.end().into())
}

/// The lines from the offset `start` on.
pub fn lines_from(text: &str, mut start: usize) -> impl Iterator<Item = Line<'_>> + Clone {
    std::iter::from_fn(move || {
        let line = (start < text.len()).then(|| line_from(text, start))?;
        start = line.next;
        Some(line)
    })
}

/// The same without the lines that are empty or start with a space, which are most, and are passed over much faster.
pub(crate) fn unindented_lines(text: &str, start: usize) -> impl Iterator<Item = Line<'_>> {
    lines_starting(text, start, |first| first != b' ')
}

/// Only the lines whose first byte `is_wanted`. That must have no branches, to be fast.
pub(crate) fn lines_starting(
    text: &str,
    mut start: usize,
    is_wanted: impl Fn(u8) -> bool + Copy,
) -> impl Iterator<Item = Line<'_>> {
    std::iter::from_fn(move || {
        let line = line_from(text, start + next_starting(&text.as_bytes()[start..], is_wanted)?);
        start = line.next;
        Some(line)
    })
}

/// `bytes` starts a line.
fn next_starting(bytes: &[u8], is_wanted: impl Fn(u8) -> bool + Copy) -> Option<usize> {
    const STRIDE: usize = 64;
    let is_line_end = |byte: u8| (byte == b'\n') | (byte == b'\r');
    let is_start = |(&before, &first): (&u8, &u8)| is_line_end(before) & !is_line_end(first) & is_wanted(first);
    if is_start((&b'\n', bytes.first()?)) {
        return Some(0);
    }
    // Without an early exit, the test of a stride compiles to vector instructions.
    let strides = bytes.as_chunks::<STRIDE>().0.iter().zip(bytes[1..].as_chunks::<STRIDE>().0);
    let passed =
        STRIDE * strides.take_while(|(a, b)| !a.iter().zip(*b).fold(false, |any, pair| any | is_start(pair))).count();
    bytes[passed..].iter().zip(&bytes[passed + 1..]).position(is_start).map(|at| passed + at + 1)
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

/// From the start of the first line that `range` touches to the end of the last.
pub fn whole_lines(text: &str, range: TextRange) -> TextRange {
    line_at(text, range.start()).range().cover(line_at(text, range.end()).range()).cover(range)
}
