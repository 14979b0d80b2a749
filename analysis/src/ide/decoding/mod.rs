//! Spells out what Machine IR writes as bare numbers. A hint is given only where the line is hard to read without it;
//! a hover decodes the rest too.

mod inline_asm;
mod masks;
mod probabilities;

use mir_syntax::ast::{OperandKind, RegisterKind};
use text_size::TextRange;

use super::operands::{Condition, arm, condition_operand, x86};
use crate::document::View;
use crate::ide::feature::{Cursor, Feature, Hint, Spot};
use crate::ide::markup::code;
use crate::ids::InstrId;
use crate::ir::{Function, Operand, Site};
use crate::options::Hints;

/// An address with a longer symbol in it is left to the hover.
const LONGEST_ADDRESS_HINT: usize = 48;

pub(super) const FEATURE: Feature = Feature {
    hints: &[(Hints::DECODING, hints)],
    hover: |view, cursor, out| out.extend(hover(view, cursor)),
    ..Feature::EMPTY
};

fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let function = view.function();
    probabilities::list_hints(function, range, out);
    for instr in function.instrs_in(range).filter(|&instr| !function.instrs[instr].is_opaque) {
        let labels = [
            condition_hint(function, instr),
            address_hint(function, instr),
            probabilities::branch_hint(view.facts(), instr),
            inline_asm::hint(function, instr),
        ];
        out.extend(labels.into_iter().flatten().map(|label| Hint::new(function.instr_syntax(instr).range, label)));
    }
}

fn hover(view: &View<'_>, Cursor { offset, spot }: Cursor) -> Option<String> {
    let function = view.function();
    match spot {
        Spot::Operand(site) => match function.operands(site.instr)[site.index as usize] {
            Operand::Mask(mask) => Some(masks::hover(function, mask)),
            _ if function.instrs[site.instr].is_opaque => None,
            Operand::Block(Some(to)) => probabilities::branch_hover(function, site.instr, to),
            _ => (condition_hover(function, site))
                .or_else(|| address_hover(function, site))
                .or_else(|| inline_asm::hover(function, site)),
        },
        Spot::Elsewhere => probabilities::list_hover(view, offset),
        _ => None,
    }
}

/// The position of the instruction's condition code, its value, and all the conditions of the target.
fn condition(function: &Function, instr: InstrId) -> Option<(usize, usize, &'static [Condition])> {
    let (index, all) = condition_operand(&function.subtarget, function.instrs[instr].opcode?)?;
    let value = usize::try_from(function.operands(instr).get(index)?.imm()?).ok()?;
    (value < all.len()).then_some((index, value, all))
}

fn condition_hint(function: &Function, instr: InstrId) -> Option<String> {
    let (index, value, all) = condition(function, instr)?;
    if all[value].test.is_empty() || is_explained(function, instr, index) {
        return None;
    }
    let sources = [1, 2].map(|source| operand_text(function, instr, source));
    Some(match arm::value_set(function.opcode_name(instr), sources) {
        // The lowest bit of a condition inverts it.
        Some(set) => format!("{set} if {}", all[value ^ 1].meaning),
        None => format!("if {}", all[value].meaning),
    })
}

fn condition_hover(function: &Function, site: Site) -> Option<String> {
    let (_, value, all) = condition(function, site.instr).filter(|found| found.0 == site.index as usize)?;
    let Condition { mnemonic, meaning, test } = all[value];
    let test = if test.is_empty() { String::new() } else { format!(" ({test})") };
    Some(format!("**Condition** {value} is `{mnemonic}`: {meaning}{test}"))
}

/// The position of the instruction's x86 address, and its parts.
fn address(function: &Function, instr: InstrId) -> Option<(usize, [&str; 5])> {
    let base = x86::address_operand(&function.subtarget, function.instrs[instr].opcode?)?;
    let written = function.operands(instr).get(base..base + 5)?;
    let is_whole = written[1].imm().is_some() && written[2].reg().is_some() && written[3].reg().is_none();
    let has_segment = written[4].reg().is_some_and(|segment| !segment.is_implicit());
    (is_whole && has_segment).then(|| (base, std::array::from_fn(|part| operand_text(function, instr, base + part))))
}

/// Most addresses are a base and an offset, which read well enough as they are.
fn address_hint(function: &Function, instr: InstrId) -> Option<String> {
    let (_, parts @ [_, _, index, _, segment]) = address(function, instr)?;
    let text = (!index.is_empty() || !segment.is_empty()).then(|| x86::address(parts))?;
    (text.len() <= LONGEST_ADDRESS_HINT).then_some(text)
}

fn address_hover(function: &Function, site: Site) -> Option<String> {
    let (base, parts) = address(function, site.instr)?;
    let part = x86::ADDRESS_PARTS.get((site.index as usize).checked_sub(base)?)?;
    Some(format!("**Address** {}, of which this operand is the {}", code(x86::address(parts)), part.0))
}

/// An operand without its flags and class; empty for `$noreg`, or if there is no such operand.
fn operand_text(function: &Function, instr: InstrId, index: usize) -> &str {
    let Some(operand) = function.operand_syntax(instr).get(index) else { return "" };
    let text = &function.text[operand.range];
    match operand.kind {
        OperandKind::Register(register) if register.kind == RegisterKind::None => "",
        OperandKind::Register(register) => {
            &function.text[register.name.cover(register.subreg.unwrap_or(register.name))]
        }
        _ => text
            .strip_prefix("target-flags")
            .and_then(|rest| rest.split_once(')'))
            .map_or(text, |(_, rest)| rest.trim()),
    }
}

/// Whether the operand has a comment after it, as in the `0 /* CC::eq */` that `llc` writes.
fn is_explained(function: &Function, instr: InstrId, index: usize) -> bool {
    let end = function.operand_syntax(instr)[index].range.end();
    function.text[end.into()..].trim_start_matches(' ').starts_with("/*")
}
