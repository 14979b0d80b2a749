//! The role and the value of one operand.

use itertools::Itertools;
use mir_model::arch::{Decoded, OperandRole, roles};
use mir_model::ir::{Function, InstrId, Instruction, Operand, Site};
use mir_model::phrases::float;

use super::decoded;
use crate::{View, code};

pub(super) fn hover(view: &View<'_>, site: Site) -> Option<String> {
    let function = &view.function;
    let index = site.index as usize;
    if let Some(value) = hexadecimal_float(function, site.instr, index) {
        return Some(format!("**Float** {}", code(value)));
    }
    let instr = Instruction::new(function, site.instr)?;
    let roles = roles(&function.subtarget, instr.opcode);
    if index >= instr.explicit {
        return None;
    }
    let role = roles.get(index)?;
    match decoded(function, site.instr).find(|found| found.operands.contains(&index)) {
        Some(found) => Some(of_decoded(found, role)),
        None if function.target().is_target_independent(instr.opcode) => None,
        None => Some(of_role(view, &instr, index, role)),
    }
}

fn of_decoded(found: Decoded, role: &OperandRole) -> String {
    let mut text = format!("**{}** {}", found.kind, code(found.value));
    text.extend(found.meaning.map(|meaning| format!(": {meaning}")));
    if found.operands.len() > 1 {
        text += &format!(", of which this operand is the {}", role.name);
    }
    text
}

fn of_role(view: &View<'_>, instr: &Instruction<'_>, index: usize, role: &OperandRole) -> String {
    let title = match instr.reg(index) {
        Some(operand) if operand.is_def() => "Result",
        _ => "Operand",
    };
    let mut text = match role.name {
        OperandRole::UNNAMED => format!("**{title}** {index} of {}", code(instr.name())),
        _ => format!("**{title}** {}", code(role.label())),
    };
    if let Some(assembly) = instr.imm(index).and_then(|_| view.assembly_printer().print(instr.id)) {
        // An operand that picks the mnemonic may also reorder the others.
        let pieces = assembly.pieces(index).map(|(span, piece)| match piece.split_once(' ') {
            Some((mnemonic, _)) if span.range.start == 0 => code(mnemonic),
            _ => code(piece),
        });
        let pieces = pieces.unique().join(" ");
        text += &if pieces.is_empty() { ": not printed in assembly".into() } else { format!(": {pieces} in assembly") };
    }
    text.extend(role.meaning.map(|meaning| format!("\n\n{meaning}.")));
    text
}

pub(super) fn float_hint(function: &Function, instr: InstrId) -> Option<String> {
    (0..function.operands(instr).len()).find_map(|index| hexadecimal_float(function, instr, index))
}

/// LLVM writes the bits of a float whose digits would be many.
fn hexadecimal_float(function: &Function, instr: InstrId, index: usize) -> Option<String> {
    let operand = &function.operand_syntax(instr)[index];
    let Operand::Float { ty, double } = function.operands(instr)[index] else { return None };
    function.text[operand.range].contains("0x").then(|| float(f64::from_bits(double), ty.bits()))
}
