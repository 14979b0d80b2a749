//! LLVM's own verdict: each "Bad machine code" report in a log, shown on the code that it names.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use mir_syntax::bad_code::{self, Report};
use mir_syntax::statement::{Statement, lex};
use mir_syntax::{ChunkKind, Line, TextRange, TextSize, line_at};

use super::diagnostics::Found;
use super::{Code, Diagnostic, Document, Feature, Severity};
use crate::cancel::checkpoint;
use crate::diagnostic::Related;
use crate::ir::{Function, InstrId, Role};
use crate::verify::machine;

const BAD_MACHINE_CODE: Code = Code {
    name: "bad-machine-code",
    severity: Severity::Error,
    summary: "LLVM's machine verifier reported this in the log. Where one of the other checks agrees, the two are one \
              diagnostic with that check's code.",
    example: "*** Bad machine code: Missing frame setup ***\n- function:    f\n",
};

pub(super) const FEATURE: Feature = Feature { codes: || vec![&BAD_MACHINE_CODE], ..Feature::EMPTY };

/// Where a report may belong. Ranges are relative to the function.
pub(super) struct Place {
    pub(super) range: TextRange,
    /// A diagnostic of ours in `range`, or else in one of these, is taken for the same one.
    around: Vec<TextRange>,
}

/// Adds the reports to `all`, or joins them to the diagnostics there that say the same.
pub(super) fn merge(document: &Document, all: &mut Vec<Found<'_>>) {
    let logs = document.chunks().filter(|(_, chunk)| !matches!(chunk.kind, ChunkKind::Module | ChunkKind::Function));
    let mut unmatched = None;
    for (start, chunk) in logs {
        for report in chunk.cached((), || Arc::<[Report]>::from(bad_code::reports(&chunk.text))).iter() {
            checkpoint();
            let unmatched = unmatched.get_or_insert_with(|| verifier_diagnostics(all));
            add(document, report, report.range + start, all, unmatched);
        }
    }
}

/// The positions in `all` of the machine verifier's diagnostics, by their offsets in the document.
fn verifier_diagnostics(all: &[Found<'_>]) -> BTreeSet<(TextSize, usize)> {
    let is_verifiers =
        |(_, (_, found)): &(usize, &Found<'_>)| machine::CODES.iter().any(|code| code.name == found.code);
    all.iter()
        .enumerate()
        .filter(is_verifiers)
        .map(|(index, (start, found))| (found.range.start() + start, index))
        .collect()
}

fn add(
    document: &Document,
    report: &Report,
    written: TextRange,
    all: &mut Vec<Found<'_>>,
    unmatched: &mut BTreeSet<(TextSize, usize)>,
) {
    let mut message = format!("Bad machine code: {}", report.message);
    message.extend(report.detail.as_ref().map(|detail| format!(". {}", detail.trim_end_matches('.'))));
    let Some(view) = printing(document, report, written.start()).map(|function| document.view(function)) else {
        return all.push((0.into(), Cow::Owned(Diagnostic::new(&BAD_MACHINE_CODE, written, message))));
    };
    let places = places(&view.function, report);
    let first_in = |range: TextRange| {
        unmatched.range((range.start() + view.start, 0)..(range.end() + view.start, 0)).next().copied()
    };
    let ours = places
        .iter()
        .find_map(|place| first_in(place.range).or_else(|| place.around.iter().copied().find_map(first_in)));
    let related = Related { range: written, message: "LLVM's report".into() };
    match ours {
        Some((offset, index)) => {
            unmatched.remove(&(offset, index));
            let (start, found) = &mut all[index];
            let mut merged = found.clone().into_owned().shifted(std::mem::take(start));
            merged.message = format!("{message} ({})", merged.message);
            merged.related.push(related);
            *found = Cow::Owned(Diagnostic { severity: Severity::Error, mismatch: None, ..merged });
        }
        None => {
            if places.len() > 1 {
                message += &format!(" (here, or at one of the {} like it below)", places.len() - 1);
            }
            let range = places.first().map_or(written, |place| place.range + view.start);
            let found = Diagnostic { related: vec![related], ..Diagnostic::new(&BAD_MACHINE_CODE, range, message) };
            all.push((0.into(), Cow::Owned(found)));
        }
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
    let instrs = block.map_or(Vec::new(), |block| named_instrs(function, function.instrs_of(block), report));
    let of_instr = |&instr: &InstrId| {
        let written = function.instr_syntax(instr);
        // A dump leaves out one of the operands of inline assembly.
        let index = report.operand.filter(|_| function.instrs[instr].role != Role::InlineAsm);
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

/// By slot index, or else by text, or else by opcode.
fn named_instrs(function: &Function, instrs: impl Iterator<Item = InstrId> + Clone, report: &Report) -> Vec<InstrId> {
    let Some(printed) = report.instruction.as_deref() else { return Vec::new() };
    let tokens = lex(Line { start: 0, text: printed, next: 0 });
    let opcode = Statement(&tokens).opcode().map(|index| tokens[index].text);
    let line = |instr| line_at(&function.text, function.instr_syntax(instr).range.start());
    let slot = |instr| line(instr).text.split_ascii_whitespace().next();
    let tests: [&dyn Fn(InstrId) -> bool; 3] = [
        &|instr| report.slot.is_some() && slot(instr) == report.slot.as_deref(),
        &|instr| mir_syntax::without_index(line(instr)).content().trim_end_matches([' ', '{']) == printed,
        &|_| true,
    ];
    let alike = instrs.filter(|&instr| Some(function.opcode_name(instr)) == opcode);
    let mut matches = tests.iter().map(|test| alike.clone().filter(|&instr| test(instr)).collect::<Vec<_>>());
    matches.find(|found| !found.is_empty()).unwrap_or_default()
}
