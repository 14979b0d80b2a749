//! Puts each "Bad machine code" report of a log on the code that it names.

use mir_model::cancel::checkpoint;
use mir_model::ir::{Function, InstrId, Role};
use mir_syntax::bad_code::{self, Report};
use mir_syntax::{ChunkKind, TextRange, TextSize};
use rustc_hash::FxHashMap;

use super::printed::{Index, named_instrs};
use super::{BAD_MACHINE_CODE, Message};
use crate::document::chunk::Chunk;
use crate::{Diagnostic, Document};

/// How many places are searched for a diagnostic of ours that says the same as a report.
const MOST_PLACES: usize = 64;

/// How often each report has come before: by its printing, block, message, instruction and operand.
type Seen<'a> = FxHashMap<(usize, Option<u32>, &'a String, Option<&'a String>, Option<usize>), usize>;

/// Where a report may belong. Ranges are relative to the function.
pub(super) struct Place {
    pub(super) range: TextRange,
    /// A diagnostic of ours in `range`, or else in one of these, is taken for the same one.
    around: Vec<TextRange>,
}

pub(super) fn messages(document: &Document) -> Vec<Message> {
    let mut seen = Seen::default();
    let all = logs(document).flat_map(|(start, reports)| reports.iter().map(move |report| (start, report)));
    all.map(|(start, report)| message(document, &mut seen, report, report.range + start)).collect()
}

/// The reports of each chunk, with its offset.
pub(super) fn logs(document: &Document) -> impl Iterator<Item = (TextSize, &[Report])> {
    let logs = document.chunks().filter(|(_, chunk)| !matches!(chunk.kind, ChunkKind::Module | ChunkKind::Function));
    logs.map(|(start, chunk)| (start, reports(chunk)))
}

impl Document {
    /// Whether LLVM's verifier reports on the printing `function`.
    pub(crate) fn has_verifier_reports(&self, function: usize) -> bool {
        let (start, chunk) = self.function_chunk(function);
        let end = TextRange::empty(start + TextSize::of(&*chunk.text));
        self.chunks_in(end).any(|(_, next)| !next.kind.is_dumped() && !reports(next).is_empty())
    }
}

fn reports(chunk: &Chunk) -> &[Report] {
    chunk.caches.bad_code_reports.get_or_init(|| bad_code::reports(&chunk.text))
}

/// The report stands at `written`.
fn message<'a>(document: &Document, seen: &mut Seen<'a>, report: &'a Report, written: TextRange) -> Message {
    checkpoint();
    let mut words = format!("Bad machine code: {}", report.message);
    words.extend(report.detail.as_ref().map(|detail| format!(". {}", detail.trim_end_matches('.'))));
    let Some(view) = printing(document, report, written.start()).map(|function| document.view(function)) else {
        return Message::new(Diagnostic::new(&BAD_MACHINE_CODE, written, words), None);
    };
    let key = (view.index, report.block, &report.message, report.instruction.as_ref(), report.operand);
    let earlier = seen.entry(key).and_modify(|count| *count += 1).or_default();
    let (places, other_places) = places(&view.function, Index::of(&view), report, *earlier);
    let range = places.first().map_or(written, |place| place.range + view.start);
    let around = places.iter().flat_map(|place| [&place.range].into_iter().chain(&place.around));
    Message {
        diagnostic: Diagnostic::new(&BAD_MACHINE_CODE, range, words).with_related(written, "LLVM's report"),
        around: around.map(|range| range + view.start).collect(),
        other_places,
    }
}

/// LLVM prints the function just before its first report.
fn printing(document: &Document, report: &Report, offset: TextSize) -> Option<usize> {
    let mut above = (0..document.functions_in(TextRange::up_to(offset)).end).rev();
    let last = above.find(|&function| !document.is_excerpt(function))?;
    let is_dumped = document.function_chunk(last).1.kind == ChunkKind::Dumped;
    (is_dumped && document.function_name(last)?.0 == report.function).then_some(last)
}

/// There are several where the report has no slot index, and its block has the same instruction more than once. The
/// `earlier` reports that read the same have then had the first ones. Returns the first few, and how many follow the first.
pub(super) fn places(function: &Function, index: &Index, report: &Report, earlier: usize) -> (Vec<Place>, usize) {
    let block = report.block.and_then(|number| function.block_numbered(number));
    let named = block.zip(report.instruction.as_deref());
    let named =
        named.and_then(|(block, printed)| named_instrs(function, index, Some(block), printed, report.slot.as_deref()));
    let of_instr = |&instr: &InstrId| {
        let written = function.instr_syntax(instr);
        // A dump leaves out one of the operands of inline assembly.
        let index = if function.instrs[instr].role == Role::InlineAsm { None } else { report.operand };
        let operand = index.and_then(|index| function.operand_syntax(instr).get(index));
        Place { range: operand.map_or(written.opcode, |operand| operand.range), around: vec![written.range] }
    };
    if let Some((_, instrs)) = named {
        let left = &instrs[earlier.min(instrs.len() - 1)..];
        return (left.iter().take(MOST_PLACES).map(of_instr).collect(), left.len() - 1);
    }
    let vreg = report.register.as_deref().and_then(|name| function.vreg_named(name));
    let mut around: Vec<_> = vreg
        .iter()
        .flat_map(|&vreg| function.sites(vreg))
        .take(MOST_PLACES)
        .map(|it| function.name_range(it))
        .collect();
    let block = block.map(|block| function.block_syntax(block));
    let range = block.map(|block| block.label).or(around.first().copied()).or(function.syntax.name_range);
    around.extend(block.map(|block| block.range));
    (Vec::from_iter(range.map(|range| Place { range, around })), 0)
}
