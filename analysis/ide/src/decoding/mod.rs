//! Spells out what Machine IR writes as bare numbers. A hint is given only where the line is hard to read without it;
//! a hover decodes the rest too.

mod immediates;
mod inline_asm;
mod masks;
mod operands;
mod probabilities;

use itertools::Itertools;
use mir_model::arch::Decoded;
use mir_model::ir::{Function, InstrId, Instruction, Operand, Site};
use mir_syntax::TextRange;
use mir_syntax::ast::OperandKind;

pub(super) use self::immediates::hidden_immediates;
use super::{Cursor, Feature, Hint, Hints, Spot, View};

/// A longer summary, as of an address with a symbol in it, is left to the hover. That of a shuffle cannot be read
/// off its line, and always shows.
const LONGEST_SUMMARY: usize = 48;

pub(super) const FEATURE: Feature = Feature {
    hints: &[(Hints::DECODING, hints)],
    hover: |view, cursor, out| out.extend(hover(view, cursor)),
    ..Feature::EMPTY
};

fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let function = &view.function;
    if !function.syntax.is_dump {
        probabilities::list_hints(function, range, out);
    }
    for instr in function.instrs_in(range).filter(|&instr| !function.instrs[instr].is_opaque) {
        let shown = decoded(function, instr).filter(|found| !is_explained(function, instr, found.operands.start));
        let summaries = shown
            .filter_map(|found| found.summary.filter(|it| it.len() <= LONGEST_SUMMARY || found.kind == Decoded::LANES));
        let summaries = summaries.chain(operands::float_hint(function, instr));
        let labels = summaries.chain(probabilities::branch_hint(view, instr)).chain(inline_asm::hint(function, instr));
        out.extend(labels.map(|label| Hint::new(function.instr_syntax(instr).range, label)));
    }
}

fn hover(view: &View<'_>, Cursor { offset, spot }: Cursor) -> Option<String> {
    let function = &view.function;
    match spot {
        Spot::Operand(site) => match *function.operand(site) {
            Operand::Mask(mask) => Some(masks::hover(function, mask)),
            _ if function.instrs[site.instr].is_opaque => None,
            Operand::Block(Some(to)) => probabilities::branch_hover(function, site.instr, to),
            _ => operands::hover(view, site).or_else(|| inline_asm::hover(function, site)),
        },
        Spot::Elsewhere => probabilities::list_hover(view, offset),
        _ => None,
    }
}

/// The hovers on the operands of `instr` that a hint may speak of.
pub(super) fn hint_sections(view: &View<'_>, instr: InstrId) -> Vec<String> {
    let function = &view.function;
    let assembly = view.assembly_printer().print(instr);
    let hidden = assembly.iter().flat_map(|assembly| hidden_immediates(function, instr, assembly));
    let blocks = function.operands(instr).iter().positions(|operand| matches!(operand, Operand::Block(_)));
    let summarised = decoded(function, instr).filter(|found| found.summary.is_some()).map(|found| found.operands.start);
    let section = |index: usize| {
        let offset = function.operand_syntax(instr)[index].range.start();
        hover(view, Cursor { offset, spot: Spot::Operand(Site::new(instr, index)) })
    };
    summarised.chain(hidden).chain(blocks).filter_map(section).collect()
}

pub(super) fn decoded(function: &Function, instr: InstrId) -> impl Iterator<Item = Decoded> {
    let instr = Instruction::new(function, instr);
    function.target().arch_tables().decoders.iter().filter_map(move |decoder| decoder.decode(instr.as_ref()?))
}

/// Whether the operand has a comment after it, as in the `0 /* CC::eq */` that `llc` writes, or is in words.
pub(super) fn is_explained(function: &Function, instr: InstrId, index: usize) -> bool {
    matches!(function.operand_syntax(instr)[index].kind, OperandKind::AsmWords | OperandKind::Opaque)
        || function.operand_comment(instr, index).is_some()
}
