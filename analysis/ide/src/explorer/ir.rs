//! The passes on LLVM IR that come before a function's machine code, each with a diff of the text.

use mir_db::history::{IrLine, IrStep, readable_name};
use mir_model::cancel::checkpoint;
use mir_passes::diff;
use mir_syntax::{TextSize, ir_printing};

use super::Side;
use crate::Document;
use crate::json::{BlockDiff, CodeDiff, CodeLine, Counts, IrPoint, PassView, Row, RowStatus};

/// The first printing of the IR, and each that a pass changed. It is empty if none did.
pub fn ir_history(side: Side<'_>) -> Vec<IrPoint> {
    let point = |step: IrStep| IrPoint {
        line: (side.line_of)(step.range.start()),
        size: ir_printing::code_lines(side.document.text_at(step.range)).count(),
        // Only the caption is wanted, and not the numbers of the lines.
        caption: step_diff(Side { line_of: &|_| 0, ..side }, &step).map_or("LLVM IR".to_owned(), |diff| diff.caption),
        pass: step.pass,
    };
    let steps = side.document.ir_steps(side.function);
    if steps.len() > 1 { steps.into_iter().map(point).collect() } else { Vec::new() }
}

/// What each run of the pass `wanted` did. Case does not count, nor does the `Pass` at the end of a class's name.
pub fn ir_diffs(side: Side<'_>, wanted: &str) -> Vec<CodeDiff> {
    let bare = |name: &str| name.to_lowercase().replace('-', "").trim_end_matches("pass").to_owned();
    let steps = side.document.ir_steps(side.function);
    let named = steps.iter().filter(|step| step.pass.split(", ").any(|name| bare(name) == bare(wanted)));
    named.filter_map(|step| step_diff(side, step)).collect()
}

/// The last pass up to `offset` that changed the IR there.
pub(super) fn pass_at(document: &Document, offset: TextSize, line_of: &dyn Fn(TextSize) -> u32) -> Option<PassView> {
    let function = document.function_of_ir(offset)?;
    let steps = document.ir_steps(function);
    let own = steps.iter().rposition(|step| document.chunk_at(step.range.start()).0 <= offset)?;
    let is_on_it = document.chunk_at(offset).0 <= steps[own].range.start();
    let line = |position: usize| steps.get(position).map(|step| line_of(step.range.start()));
    Some(PassView {
        diff: step_diff(Side { document, function, line_of }, &steps[own]),
        previous: own.checked_sub(usize::from(is_on_it)).and_then(line),
        next: line(own + 1).or(Some(line_of(document.function_range(function).start()))),
        output: false,
    })
}

fn step_diff(Side { document, function, line_of }: Side<'_>, step: &IrStep) -> Option<CodeDiff> {
    checkpoint();
    let mut counts = diff::Counts::default();
    let mut blocks: Vec<BlockDiff> = Vec::new();
    for lines in document.ir_diff(step.previous?, step.range) {
        let is_label = lines.iter().flatten().any(|line| line.text.ends_with(':'));
        let status = match lines {
            [None, _] => RowStatus::Added,
            [_, None] => RowStatus::Erased,
            _ => RowStatus::Unchanged,
        };
        counts.added += u32::from(status == RowStatus::Added);
        counts.erased += u32::from(status == RowStatus::Erased);
        let shown = |line: IrLine<'_>| CodeLine {
            line: line_of(line.range.start()),
            block: String::new(),
            text: line.text.into(),
        };
        let [old, new] = lines.map(|line| line.map(shown));
        let row = Row { status, minor: false, old, new, changes: Vec::new() };
        match blocks.last_mut() {
            Some(block) if !is_label => block.rows.push(row),
            _ => blocks.push(BlockDiff { label: row, effect: 0.0, rows: Vec::new() }),
        }
    }
    let counts = Counts::from(counts);
    Some(CodeDiff {
        function: readable_name(&document.function_label(function)),
        pass: Some(step.pass.clone()),
        run: None,
        shared: false,
        line: line_of(step.range.start()),
        delta: None,
        caption: if counts.is_idle { "LLVM IR: renumbered".to_owned() } else { format!("LLVM IR: {counts}") },
        counts,
        renamed: Vec::new(),
        blocks,
    })
}
