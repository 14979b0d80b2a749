//! Puts each "Bad machine code" report of a log on the code that it names.

use mir_model::cancel::checkpoint;
use mir_model::ir::{Function, InstrId, Role};
use mir_syntax::bad_code::{self, Report};
use mir_syntax::{ChunkKind, TextRange, TextSize};

use super::printed::named_instrs;
use super::{BAD_MACHINE_CODE, Message};
use crate::{Diagnostic, Document};

/// Where a report may belong. Ranges are relative to the function.
pub(super) struct Place {
    pub(super) range: TextRange,
    /// A diagnostic of ours in `range`, or else in one of these, is taken for the same one.
    around: Vec<TextRange>,
}

pub(super) fn messages(document: &Document) -> Vec<Message> {
    let logs = document.chunks().filter(|(_, chunk)| !matches!(chunk.kind, ChunkKind::Module | ChunkKind::Function));
    let of_each = logs.flat_map(|(start, chunk)| {
        let reports = chunk.caches.bad_code_reports.get_or_init(|| bad_code::reports(&chunk.text));
        reports.iter().map(move |report| message(document, report, report.range + start))
    });
    of_each.collect()
}

/// The report stands at `written`.
fn message(document: &Document, report: &Report, written: TextRange) -> Message {
    checkpoint();
    let mut words = format!("Bad machine code: {}", report.message);
    words.extend(report.detail.as_ref().map(|detail| format!(". {}", detail.trim_end_matches('.'))));
    let Some(view) = printing(document, report, written.start()).map(|function| document.view(function)) else {
        return Message::new(Diagnostic::new(&BAD_MACHINE_CODE, written, words), None);
    };
    let places = places(&view.function, report);
    let range = places.first().map_or(written, |place| place.range + view.start);
    let around = places.iter().flat_map(|place| [&place.range].into_iter().chain(&place.around));
    Message {
        diagnostic: Diagnostic::new(&BAD_MACHINE_CODE, range, words).with_related(written, "LLVM's report"),
        around: around.map(|range| range + view.start).collect(),
        other_places: places.len().saturating_sub(1),
    }
}

/// LLVM prints the function just before its first report.
fn printing(document: &Document, report: &Report, offset: TextSize) -> Option<usize> {
    let mut above = (0..document.functions_in(TextRange::up_to(offset)).end).rev();
    let last = above.find(|&function| !document.is_excerpt(function))?;
    let is_dumped = document.function_chunk(last).1.kind == ChunkKind::Dumped;
    (is_dumped && document.function_name(last)?.0 == report.function).then_some(last)
}

/// There are several where the report has no slot index, and its block has the same instruction more than once.
pub(super) fn places(function: &Function, report: &Report) -> Vec<Place> {
    let block = report.block.and_then(|number| function.block_numbered(number));
    let named = block.zip(report.instruction.as_deref());
    let named = named.and_then(|(block, printed)| {
        named_instrs(function, function.instrs_of(block), printed, report.slot.as_deref())
    });
    let instrs = named.map_or(Vec::new(), |(_, instrs)| instrs);
    let of_instr = |&instr: &InstrId| {
        let written = function.instr_syntax(instr);
        // A dump leaves out one of the operands of inline assembly.
        let index = if function.instrs[instr].role == Role::InlineAsm { None } else { report.operand };
        let operand = index.and_then(|index| function.operand_syntax(instr).get(index));
        Place { range: operand.map_or(written.opcode, |operand| operand.range), around: vec![written.range] }
    };
    if !instrs.is_empty() {
        return instrs.iter().map(of_instr).collect();
    }
    let vreg = report.register.as_deref().and_then(|name| function.vreg_named(name));
    let mut around: Vec<_> =
        vreg.iter().flat_map(|&vreg| function.sites(vreg)).map(|it| function.name_range(it)).collect();
    let block = block.map(|block| function.block_syntax(block));
    let range = block.map(|block| block.label).or(around.first().copied()).or(function.syntax.name_range);
    around.extend(block.map(|block| block.range));
    Vec::from_iter(range.map(|range| Place { range, around }))
}
