//! Cuts runs of blocks and instructions out of prose and log text.

use rustc_hash::FxHashSet;

use super::rewriter;
use crate::dump::{FINAL_SCHEDULE, without_index};
use crate::lexer::tokens;
use crate::lines::lines;
use crate::recognise::{is_label, is_statement, is_sure_instruction};
use crate::{ChunkKind, TextRange, span};

/// Lines of code, and the blank and indented lines among them.
#[derive(Default)]
struct Run {
    start: usize,
    /// The end of its last statement.
    end: usize,
    has_block: bool,
    labels: FxHashSet<u32>,
    has_instruction: bool,
    is_sure: bool,
}

/// Covers a chunk's `text` with its excerpts and what lies between them.
pub(super) fn cut(text: &str, kind: ChunkKind) -> Vec<(TextRange, ChunkKind)> {
    let is_searched = match kind {
        ChunkKind::Text => true,
        ChunkKind::Banner => !super::is_ir_dump(text),
        _ => false,
    };
    let mut pieces = Vec::new();
    let mut done = 0;
    let between = |start, end| {
        let kind = if start == 0 { kind } else { ChunkKind::Text };
        (start < end).then(|| (span(start, end - start), kind))
    };
    for run in if is_searched { runs(text) } else { Vec::new() } {
        pieces.extend(between(done, run.start));
        let kind = if run.has_block { ChunkKind::Blocks } else { ChunkKind::Instructions };
        pieces.push((span(run.start, run.end - run.start), kind));
        done = run.end;
    }
    pieces.extend(between(done, text.len()));
    pieces
}

fn runs(text: &str) -> Vec<Run> {
    let mut all = Vec::new();
    let mut open: Option<Run> = None;
    // The pipeliner lists its scheduling units a second time, in topological order.
    let mut units = FxHashSet::default();
    let mut named_start = None;
    let mut follows_rewriter = false;
    for line in lines(text).filter(|line| !line.content().is_empty()) {
        if follows_rewriter && line.content().starts_with(rewriter::FUNCTION_NAME) {
            named_start = Some(line.start);
        }
        follows_rewriter = rewriter::is_heading(line.content());
        let code = without_index(line);
        let label = if is_label(code.text) { tokens(code.text, 0).next().and_then(|it| it.number()) } else { None };
        let is_schedule = line.content().starts_with(FINAL_SCHEDULE);
        let is_comment = code.content().starts_with(';');
        let is_code = !is_comment && is_statement(code);
        let is_prose = !is_code && !is_comment && code.indent() == 0;
        let is_repeat = |run: &Run| label.is_some_and(|label| run.labels.contains(&label));
        all.extend(open.take_if(|run| is_prose || is_schedule || is_repeat(run)));
        if open.is_none() && (is_code || is_schedule) {
            open = Some(Run { start: named_start.take().unwrap_or(line.start), ..Run::default() });
        }
        let Some(run) = &mut open else { continue };
        if label.is_some() || is_schedule {
            run.has_block = true;
            run.labels.extend(label);
        }
        if is_code {
            run.end = line.next;
            let is_repeated_unit = line.content().starts_with("SU(") && !units.insert(line.content());
            run.has_instruction |= label.is_none() && (run.has_block || !is_repeated_unit);
            run.is_sure = run.is_sure || label.is_some() || is_sure_instruction(code.text);
        }
    }
    all.extend(open);
    all.retain(|run| run.is_sure && run.has_instruction);
    all
}
