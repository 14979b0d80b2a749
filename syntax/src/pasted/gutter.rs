//! The prefix that a tool or a mail puts before every line: `# | `, `> `, a timestamp, a line number, indentation, or
//! the sign of a diff.
//!
//! No prefix is known in advance. A line that is surely Machine IR shows one, in whatever stands before the code. It is
//! then masked on the lines above and below that have a prefix of the same shape, and the lines among them that lack it
//! are masked whole. Inside a printing such a line stays, since it may be an instruction that lost its prefix.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::MASK;
use crate::bad_code::REPORT_START;
use crate::dump::{BANNER_WORDS, FINAL_SCHEDULE, FUNCTION_END, FUNCTION_START, without_index};
use crate::lines::{Line, line_at, lines};
use crate::recognise::{is_label, is_statement, is_sure_instruction};
use crate::{TextSize, key_of};

/// Text that LLVM prints on the margin, so all that stands before it is prefix.
pub(super) static HEADINGS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let all = [FUNCTION_START, BANNER_WORDS, REPORT_START, FINAL_SCHEDULE, BODY];
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(all).expect("a few short patterns")
});
const BODY: &str = "body:";

/// A label or an instruction is looked for this far into a line.
const LONGEST_PREFIX: usize = 80;

#[derive(Clone, Copy, Default)]
struct Gutter<'a> {
    /// The prefix of one line, without the blanks that end it.
    sample: &'a str,
    /// How many blanks follow. A diff has its sign in place of the last.
    blanks: usize,
}

/// What a gutter leaves of a line.
#[derive(Clone, Copy)]
enum Rest<'a> {
    Kept(&'a str),
    /// By a diff.
    Removed,
}

/// The masked text, and the offsets at which its prefix changes. `None` if no line has a prefix.
pub(super) fn mask(text: &str) -> Option<(String, Vec<usize>)> {
    let gutters = gutters(text);
    if gutters.is_empty() {
        return None;
    }
    let mut bytes = text.as_bytes().to_vec();
    let mut starts = Vec::new();
    let mut upcoming = gutters.iter().peekable();
    let mut current = Gutter::default();
    let mut is_new = false;
    let mut printing_end = 0;
    for line in lines(text) {
        while let Some(&(_, next)) = upcoming.next_if(|(start, _)| *start <= line.start) {
            current = next;
            is_new = true;
        }
        let kept = match current.strip(line.text) {
            Some(Rest::Kept(rest)) => rest,
            None if line.start < printing_end => line.text,
            _ => "",
        };
        printing_end = end_of_printing(text, line, kept).unwrap_or(printing_end);
        let end = line.start + line.text.len() - kept.len();
        bytes[line.start..end].fill(MASK);
        if is_new && !kept.trim_ascii().is_empty() {
            starts.push(end);
            is_new = false;
        }
    }
    Some((String::from_utf8(bytes).ok()?, starts))
}

/// Each gutter, with the offset of the line from which it holds.
fn gutters(text: &str) -> Vec<(usize, Gutter<'_>)> {
    let mut found = Vec::new();
    let mut current = Gutter::default();
    // The lines before this offset are known to have their gutter.
    let mut settled = 0;
    let mut printing_end = 0;
    for line in lines(text) {
        let rest = match current.strip(line.text) {
            Some(Rest::Removed) => continue,
            Some(Rest::Kept(rest)) => Some(rest),
            None => None,
        };
        if is_comment(rest.unwrap_or(line.text)) {
            continue;
        }
        if let Some(at) = heading(line.text) {
            if rest.map(str::len) != Some(line.text.len() - at) {
                current = Gutter::before(&line.text[..at], usize::MAX);
                found.push((current.first_line(text, line, settled), current));
            }
            settled = line.next;
            printing_end = end_of_printing(text, line, &line.text[at..]).unwrap_or(printing_end);
        } else if line.start < printing_end {
            settled = line.next;
        } else if rest.is_some_and(|rest| is_statement(without_index(Line { text: rest, ..line }))) {
            settled = if current.is_empty() { settled } else { line.next };
        } else if let Some(at) = statement(line.text) {
            // Its own indentation is unknown, and does not matter to the reader of excerpts.
            current = Gutter::before(&line.text[..at], 1);
            found.push((current.first_line(text, line, settled), current));
            settled = line.next;
        }
    }
    found
}

/// If `rest`, the end of `line`, is the heading of a function that has an end, the offset of that.
fn end_of_printing(text: &str, line: Line<'_>, rest: &str) -> Option<usize> {
    rest.strip_prefix(FUNCTION_START)?;
    let below = &text.as_bytes()[line.next..];
    let own = &below[..memchr::memmem::find(below, FUNCTION_START.as_bytes()).unwrap_or(below.len())];
    Some(line.next + memchr::memmem::find(own, FUNCTION_END.as_bytes())?)
}

/// Code in a comment, such as a check line, is no code. lit's `# | ` and Docker's `#12 ` are prefixes.
fn is_comment(line: &str) -> bool {
    let line = line.trim_ascii_start();
    match line.strip_prefix(['#', ';']) {
        _ if heading(line) == Some(0) => false,
        Some(rest) => !rest.starts_with(" |") && !rest.starts_with(|c: char| c.is_ascii_digit()),
        None => line.starts_with("//"),
    }
}

/// Where the heading on `line` starts.
fn heading(line: &str) -> Option<usize> {
    let found = HEADINGS.find(line)?;
    let (before, words) = line.split_at(found.start());
    match &line[found.range()] {
        BANNER_WORDS => Some(before.strip_suffix("# ").or(before.strip_suffix("; ")).unwrap_or(before).len()),
        BODY => {
            let is_word = !before.ends_with(char::is_alphabetic);
            (is_word && key_of(words)?.1.trim_ascii_end() == "|").then_some(before.len())
        }
        _ => Some(before.len()),
    }
}

/// Where a label or an instruction starts on `line`, with its index. A word before it makes the line a message about
/// the instruction, such as `Folding: %1 = …`.
fn statement(line: &str) -> Option<usize> {
    let bytes = &line.as_bytes()[..line.len().min(LONGEST_PREFIX)];
    let word = bytes.windows(2).position(|pair| pair.iter().all(u8::is_ascii_alphabetic));
    let last = word.unwrap_or(bytes.len().saturating_sub(1));
    let may_start = |&at: &usize| {
        let follows_gap = at == 0 || b" \t:+-|>".contains(&bytes[at - 1]);
        follows_gap && bytes.get(at).is_some_and(|first| first.is_ascii_alphanumeric() || b"%$".contains(first))
    };
    (0..=last).filter(may_start).find(|&at| {
        let code = without_index(Line { start: 0, text: &line[at..], next: 0 }).text;
        is_label(code) || is_sure_instruction(code)
    })
}

impl<'a> Gutter<'a> {
    /// The gutter of a line that has `prefix` before its code, with at most `most_blanks` of the blanks that end it.
    fn before(prefix: &'a str, most_blanks: usize) -> Self {
        let sample = prefix.trim_ascii_end();
        let unsigned = sample.strip_suffix(['+', '-']).filter(|rest| rest.is_empty() || rest.ends_with([' ', '\t']));
        match unsigned {
            Some(rest) => Self { sample: rest.trim_ascii_end(), blanks: sample.len() - rest.trim_ascii_end().len() },
            None if sample.is_empty() && most_blanks < usize::MAX => Self::default(),
            None => Self { sample, blanks: most_blanks.min(prefix.len() - sample.len()) },
        }
    }

    fn is_empty(self) -> bool {
        self.sample.is_empty() && self.blanks == 0
    }

    /// The start of the lines that have this gutter and lead up to `line`, but not before `limit`.
    fn first_line(self, text: &str, line: Line<'_>, limit: usize) -> usize {
        let mut start = line.start;
        while start > limit {
            let above = line_at(text, TextSize::new(start as u32 - 1 - u32::from(text[..start].ends_with("\r\n"))));
            if self.strip(above.text).is_none() {
                break;
            }
            start = above.start;
        }
        start
    }

    /// `None` if `line` has another prefix. Numbers may differ, and so may the blanks that align them.
    fn strip(self, line: &str) -> Option<Rest<'_>> {
        if line.trim_ascii().is_empty() {
            return Some(Rest::Kept(if self.is_empty() { line } else { "" }));
        }
        let is_digit = |c: char| c.is_ascii_digit();
        let mut sample = self.sample;
        let mut rest = line;
        while let Some(wanted) = sample.trim_ascii_start().chars().next() {
            (sample, rest) = (sample.trim_ascii_start(), rest.trim_ascii_start());
            (sample, rest) = match wanted {
                '0'..='9' => {
                    (sample.trim_start_matches(is_digit), rest.strip_prefix(is_digit)?.trim_start_matches(is_digit))
                }
                // grep writes `12:` before a match and `13-` before its context.
                ':' | '-' => (&sample[1..], rest.strip_prefix([':', '-'])?),
                _ => (&sample[wanted.len_utf8()..], rest.strip_prefix(wanted)?),
            };
        }
        let blanks = rest.bytes().take(self.blanks).take_while(|byte| b" \t".contains(byte)).count();
        match rest.as_bytes().get(blanks) {
            Some(b'-') if blanks + 1 == self.blanks => Some(Rest::Removed),
            Some(b'+') if blanks + 1 == self.blanks => Some(Rest::Kept(&rest[self.blanks..])),
            _ => (blanks == self.blanks || !self.sample.is_empty()).then(|| Rest::Kept(&rest[blanks..])),
        }
    }
}
