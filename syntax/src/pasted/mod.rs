//! Finds Machine IR in text as it comes from a log, a mail or a bug report.
//!
//! What is not part of the code (colour codes, odd spaces, line prefixes, the removed lines of a diff) is overwritten with as many
//! bytes of line ends or blanks. The result reads like clean text, and each of its offsets is one of the original's.
//! Blocks and instructions with no function around them are then cut out of the text that is left.

mod excerpts;
mod gutter;
pub(crate) mod rewriter;

use crate::chunks::{ChunkKind, content_lines, has_function_key, split_at_markers};
use crate::lines::{line_at, lines};
use crate::{TextRange, TextSize, dump, span};

/// After `\r`, a `\n` would join it in one line end, and the next line would start inside the masked text.
const MASK: u8 = b'\r';
const ESCAPE: u8 = 0x1b;
/// In bytes. A shorter text does not repay a second thread.
const LEAST_HALF: usize = 2 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub range: TextRange,
    pub kind: ChunkKind,
    /// The text to read in place of the original, where they differ. They have the same length.
    pub masked: Option<String>,
    /// It was found together with the piece before it, so an edit to either must split both again.
    pub continues: bool,
}

/// Pieces that cover `text` in order.
pub fn split(text: &str) -> Vec<Piece> {
    // A banner starts a chunk whatever comes before it, so the halves of a large dump are split at once.
    let middle = text.floor_char_boundary(text.len() / 2);
    let banner = || memchr::memmem::find(&text.as_bytes()[middle..][..LEAST_HALF], b"\n# *** IR Dump ");
    let Some(start) = (middle > LEAST_HALF).then(banner).flatten().map(|at| middle + at + 1) else {
        return split_in_order(text);
    };
    std::thread::scope(|scope| {
        let later = scope.spawn(|| split_in_order(&text[start..]));
        let mut pieces = split_in_order(&text[..start]);
        let later = later.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause));
        pieces.extend(later.into_iter().map(|it| Piece { range: it.range + TextSize::new(start as u32), ..it }));
        pieces
    })
}

fn split_in_order(text: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for (range, kind) in split_at_markers(text) {
        let original = &text[range];
        let masked = mask(original, kind);
        let (clean, chunks) = match &masked {
            Some((masked, starts)) => (masked.as_str(), split_from_each(masked, starts)),
            None => (original, vec![(TextRange::up_to(range.len()), kind)]),
        };
        for (chunk, kind) in chunks {
            for (part, kind) in excerpts::cut(&clean[chunk], kind) {
                let part = part + chunk.start();
                let differs = masked.is_some() && clean[part] != original[part];
                let masked = differs.then(|| clean[part].to_owned());
                pieces.push(Piece { range: part + range.start(), kind, masked, continues: part.start() > 0.into() });
            }
        }
    }
    pieces
}

/// The masked text, and the offsets at which its prefix changes. `None` if there is nothing to mask.
fn mask(text: &str, kind: ChunkKind) -> Option<(String, Vec<usize>)> {
    let is_plain = match kind {
        ChunkKind::Module | ChunkKind::Separator => true,
        ChunkKind::Function => content_lines(text).next().is_some_and(has_function_key),
        _ => false,
    };
    if is_plain {
        return None;
    }
    let is_ir = kind == ChunkKind::Banner && is_ir_dump(text);
    if dump::is_whole_dump(text) && memchr::memchr3(ESCAPE, 0xc2, 0xe2, text.as_bytes()).is_none() {
        return None;
    }
    let visible = if is_ir || kind == ChunkKind::Blank { None } else { without_odd_spaces(text) };
    let plain = without_colours(visible.as_deref().unwrap_or(text)).or(visible);
    let is_log = matches!(kind, ChunkKind::Text | ChunkKind::Banner | ChunkKind::Blank);
    match is_log.then(|| rewriter::mask(plain.as_deref().unwrap_or(text))).flatten().or(plain) {
        Some(plain) => gutter::mask(&plain).or(Some((plain, Vec::new()))),
        None if dump::is_whole_dump(text) || is_ir => None,
        None => gutter::mask(text),
    }
}

/// Most of `-print-after-all` is LLVM IR, which is passed over without reading its lines.
fn is_ir_dump(banner: &str) -> bool {
    let below = &banner[line_at(banner, 0.into()).next..];
    !banner.starts_with('#') && !gutter::HEADINGS.is_match(below)
}

fn split_from_each(text: &str, starts: &[usize]) -> Vec<(TextRange, ChunkKind)> {
    let bounds = [&[0], starts, &[text.len()]].concat();
    let split = |at: &[usize]| {
        let start = TextSize::new(at[0] as u32);
        split_at_markers(&text[at[0]..at[1]]).into_iter().map(move |(range, kind)| (range + start, kind))
    };
    bounds.windows(2).flat_map(split).collect()
}

/// Masks the no-break and zero-width spaces that web pages and mail programs put in. `None` if there is none.
fn without_odd_spaces(text: &str) -> Option<String> {
    let starts = memchr::memchr2_iter(0xc2, 0xe2, text.as_bytes());
    let mut bytes = None;
    for (at, space) in starts.filter_map(|at| Some((at, text[at..].chars().next()?))) {
        let has_width = matches!(space, '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}');
        if has_width || matches!(space, '\u{200b}'..='\u{200f}' | '\u{2060}') {
            let bytes = bytes.get_or_insert_with(|| text.as_bytes().to_vec());
            let is_on_margin = bytes[..at].last().is_none_or(|last| b"\r\n".contains(last));
            bytes[at..at + space.len_utf8()].fill(if is_on_margin && !has_width { MASK } else { b' ' });
        }
    }
    String::from_utf8(bytes?).ok()
}

/// Masks a terminal's control sequences, such as `ESC [ 31 m`. `None` if there is none.
fn without_colours(text: &str) -> Option<String> {
    memchr::memchr(ESCAPE, text.as_bytes())?;
    let mut bytes = text.as_bytes().to_vec();
    for line in lines(text) {
        let mut margin = line.start;
        for start in memchr::memchr_iter(ESCAPE, line.text.as_bytes()) {
            let Some(rest) = line.text[start + 1..].strip_prefix('[') else { continue };
            let after = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
            if after.starts_with(|c: char| c.is_ascii_alphabetic()) {
                let code = span(line.start + start, "\x1b[m".len() + rest.len() - after.len());
                let is_on_margin = margin == line.start + start;
                bytes[std::ops::Range::from(code)].fill(if is_on_margin { MASK } else { b' ' });
                margin += if is_on_margin { code.len().into() } else { 0 };
            }
        }
    }
    String::from_utf8(bytes).ok()
}
