//! The immediates that assembly prints as something other than their numbers.

use mir_model::arch::roles;
use mir_model::ir::{Function, InstrId, Instruction};
use mir_model::target::{Assembly, Span};

use super::{decoded, is_explained};

/// The immediates that are printed as something other than their numbers, where nothing else on the line says what.
pub(crate) fn hidden_immediates(function: &Function, id: InstrId, assembly: &Assembly) -> Vec<usize> {
    let Some(instr) = Instruction::new(function, id) else { return Vec::new() };
    let is_hidden = |&index: &usize| {
        let Some(value) = instr.imm(index) else { return false };
        // A zero that only picks an alias, or leaves a source unmodified, hides nothing.
        let is_idle = |span: &Span| span.encloses && span.field == Some(0);
        let is_neutral = || roles(&function.subtarget, instr.opcode).get(index)?.neutral?.parse().ok();
        assembly.pieces(index).any(|(span, piece)| !is_idle(span) && !has_number(piece, value))
            // Its sign and its digits may be pieces of their own.
            && (value >= 0 || !has_number(&assembly.text, value))
            && !is_explained(function, id, index)
            && !decoded(function, id).any(|found| found.operands.contains(&index))
            && (value == 0 || is_neutral() != Some(value))
    };
    (0..instr.explicit).filter(is_hidden).collect()
}

/// Whether `value` stands in `text`, with a sign or without, in decimal or hexadecimal.
fn has_number(text: &str, value: i64) -> bool {
    let forms = [value.cast_unsigned(), u64::from(value as u32), u64::from(value as u16), u64::from(value as u8)];
    let forms = if value < 0 { &forms[..] } else { &forms[..1] };
    text.split(|c: char| !c.is_ascii_alphanumeric() && !"-._".contains(c)).any(|word| {
        let (digits, radix) = word.trim_start_matches('-').strip_prefix("0x").map_or((word, 10), |digits| (digits, 16));
        let Ok(number) = i128::from_str_radix(digits, radix) else { return false };
        let number = if radix == 16 && word.starts_with('-') { -number } else { number };
        forms.contains(&(number as u64)) || (number < 0 && i64::from(number as u32) == value)
    })
}
