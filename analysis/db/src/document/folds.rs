//! Folding ranges, from the look of the lines: nothing is parsed for them.

use mir_model::cancel::checkpoint;
use mir_syntax::{ChunkKind, TextRange, TextSize, line_at, lines, lines_touching};

use super::Document;
use crate::document::chunk::Chunk;

/// Editors keep a few thousand folds. Past this many, the rest of the file folds by function only.
const MAX_INNER_FOLDS: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    /// From somewhere on the first line to somewhere on the last.
    pub range: TextRange,
    pub is_comment: bool,
}

impl Document {
    pub fn folds(&self) -> Vec<Fold> {
        let mut all = Vec::new();
        let mut budget = MAX_INNER_FOLDS;
        for (start, chunk) in self.chunks() {
            checkpoint();
            let shifted = |fold: &Fold| Fold { range: fold.range + start, ..*fold };
            all.extend(whole(chunk).as_ref().map(shifted));
            if budget > 0 {
                let inner = chunk.caches.inner_folds.get_or_init(|| inner(chunk));
                all.extend(inner.iter().take(budget).map(shifted));
                budget = budget.saturating_sub(inner.len());
            }
        }
        all
    }
}

/// A function folds up to the line with its name, so that the name stays in sight.
fn whole(chunk: &Chunk) -> Option<Fold> {
    let text = &*chunk.text;
    let start = match chunk.kind {
        ChunkKind::Function => chunk.name().map_or(0.into(), |(_, name)| name.start()),
        ChunkKind::Module | ChunkKind::Dumped | ChunkKind::Banner => 0.into(),
        _ => return None,
    };
    fold(text, TextRange::empty(start).cover_offset(TextSize::of(text.trim_ascii_end())), false)
}

fn inner(chunk: &Chunk) -> Vec<Fold> {
    let mut all = Vec::new();
    match chunk.kind {
        ChunkKind::Function | ChunkKind::Dumped | ChunkKind::Blocks => {
            header(chunk, &mut all);
            blocks(chunk, &mut all);
        }
        ChunkKind::Module => {
            ir_functions(&chunk.text, &mut all);
            runs(&chunk.text, &['!'], &mut all);
        }
        _ => {}
    }
    if !matches!(chunk.kind, ChunkKind::Dumped | ChunkKind::Banner) {
        runs(&chunk.text, &[';', '#'], &mut all);
    }
    // An editor folds one range per first line, so the longest is kept.
    all.sort_by_key(|fold| (fold.range.start(), std::cmp::Reverse(fold.range.end())));
    all.dedup_by_key(|fold| fold.range.start());
    all
}

/// The keys between the name and the body as one fold, and each key that has lines below it.
fn header(chunk: &Chunk, out: &mut Vec<Fold>) {
    let text = &*chunk.text;
    let sections = &chunk.sections().all;
    let trimmed = |range: TextRange| TextRange::at(range.start(), TextSize::of(text[range].trim_ascii_end()));
    let keys = sections.iter().take_while(|section| text[section.key] != *"body");
    let header =
        keys.skip_while(|section| text[section.key] == *"name").map(|section| section.range).reduce(TextRange::cover);
    let entries = sections.iter().filter(|section| text[section.key] != *"name").map(|section| section.range);
    out.extend(header.into_iter().chain(entries).filter_map(|range| fold(text, trimmed(range), false)));
}

fn blocks(chunk: &Chunk, out: &mut Vec<Fold>) {
    let Some(body) = chunk.sections().body else { return };
    let code = lines_touching(&chunk.text, body).filter_map(|line| chunk.sections().code(line));
    let mut ranges: Vec<TextRange> = Vec::new();
    for line in code.filter(|line| !line.content().is_empty()) {
        if line.content().starts_with("bb.") {
            ranges.push(line.content_range());
        } else if let Some(block) = ranges.last_mut() {
            *block = block.cover(line.content_range());
        }
    }
    out.extend(ranges.into_iter().filter_map(|range| fold(&chunk.text, range, false)));
}

fn ir_functions(text: &str, out: &mut Vec<Fold>) {
    let mut open = None;
    for line in lines(text) {
        if line.content().starts_with("define ") {
            open = Some(line.content_range());
        } else if line.content() == "}" {
            out.extend(open.take().and_then(|first| fold(text, first.cover(line.content_range()), false)));
        }
    }
}

/// Runs of the lines that start with one of `marks`: metadata, or comments, which in a test are its check lines.
fn runs(text: &str, marks: &[char], out: &mut Vec<Fold>) {
    let mut run: Option<TextRange> = None;
    for line in lines(text) {
        if line.content().starts_with(marks) {
            run = Some(run.map_or(line.content_range(), |run| run.cover(line.content_range())));
        } else {
            out.extend(run.take().and_then(|run| fold(text, run, true)));
        }
    }
    out.extend(run.and_then(|run| fold(text, run, true)));
}

/// `None` if the range has only one line.
fn fold(text: &str, range: TextRange, is_comment: bool) -> Option<Fold> {
    (line_at(text, range.start()).range().end() < range.end()).then_some(Fold { range, is_comment })
}
