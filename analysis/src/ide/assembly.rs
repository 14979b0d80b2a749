//! Each instruction as the assembly that it becomes.

use mir_syntax::{TextRange, TextSize};

use super::decoding::{decoded, is_explained};
use super::queries::QUICK_HOVER_BYTES;
use super::{Feature, Hint, Hints, Spot, View, code};
use crate::arch::{AssemblyPrinter, roles};
use crate::ir::{Function, InstrId, Instruction};
use crate::json::FunctionReport;
use crate::target::{Assembly, Span};

pub(super) const FEATURE: Feature = Feature {
    hints: &[
        (Hints::ASSEMBLY, |view, range, out| hints(view, range, out, tells_more)),
        (Hints::ALL_ASSEMBLY, |view, range, out| hints(view, range, out, |_, _, _| true)),
    ],
    line_hover,
    report,
    ..Feature::EMPTY
};

impl View<'_> {
    pub(super) fn assembly_printer(&self) -> AssemblyPrinter<'_> {
        AssemblyPrinter::new(&self.function, self.document.options.is_intel_syntax)
    }
}

fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>, is_shown: fn(&Function, InstrId, &Assembly) -> bool) {
    let function = &view.function;
    let printer = view.assembly_printer();
    for instr in function.instrs_in(range) {
        let assembly = printer.print(instr).filter(|assembly| is_shown(function, instr, assembly));
        out.extend(assembly.map(|assembly| Hint::new(function.instr_syntax(instr).range, assembly.text)));
    }
}

fn tells_more(function: &Function, id: InstrId, assembly: &Assembly) -> bool {
    !hidden_immediates(function, id, assembly).is_empty()
}

/// The immediates that are printed as something other than their numbers, where nothing else on the line says what.
pub(super) fn hidden_immediates(function: &Function, id: InstrId, assembly: &Assembly) -> Vec<usize> {
    let Some(instr) = Instruction::new(function, id) else { return Vec::new() };
    let is_hidden = |&index: &usize| {
        let Some(value) = instr.imm(index) else { return false };
        // A zero that only picks an alias, or leaves a source unmodified, hides nothing.
        let is_idle = |span: &Span| span.encloses && span.field == Some(0);
        let is_neutral = || roles(&function.subtarget, instr.opcode).get(index)?.neutral?.parse().ok();
        assembly.pieces(index).any(|(span, piece)| !is_idle(span) && !has_number(piece, value))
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

/// It is a line's hover so that it leads, but it needs the function, and so gives way in a very large one.
fn line_hover(view: &View<'_>, offset: TextSize) -> Option<(TextRange, String)> {
    let (Spot::Instr(instr), range) = (view.text().len() <= QUICK_HOVER_BYTES).then(|| Spot::at(view, offset))? else {
        return None;
    };
    let printer = view.assembly_printer();
    let text = match printer.print(instr) {
        _ if range != view.function.instr_syntax(instr).opcode => return None,
        Some(assembly) => format!("**Assembly** {}", code(assembly.text)),
        None if printer.is_pseudo(instr) => "**Pseudo**: a later pass replaces it, or this CPU lacks it".into(),
        None => return None,
    };
    Some((range, text))
}

fn report(view: &View<'_>, report: &mut FunctionReport) {
    let printer = view.assembly_printer();
    for (instr, row) in view.function.instrs.ids().zip(&mut report.instructions) {
        row.assembly = printer.print(instr).map(|assembly| assembly.text);
    }
}
