//! The five operands of an address: their roles, their decoding and their limits.

use itertools::Itertools;

use crate::arch::{Decoded, Decoder, OperandRole, Violation, ViolationKind, check_range};
use crate::ir::{Instruction, Reg};
use crate::target::{Opcode, Subtarget};

pub(super) struct Address;

/// The operands of an address, each with what to write for its absence.
const PARTS: [(&str, Option<&str>); 5] = [
    ("base", None),
    ("scale", Some("1")),
    ("index", Some("$noreg")),
    ("displacement", Some("0")),
    ("segment", Some("$noreg")),
];

impl Decoder for Address {
    fn describe(&self, subtarget: &Subtarget, opcode: Opcode, roles: &mut [OperandRole]) {
        let Some(base) = base_operand(subtarget, opcode) else { return };
        for (role, part) in roles[base..].iter_mut().zip(PARTS) {
            (role.name, role.neutral) = part;
        }
    }

    fn decode(&self, instr: &Instruction<'_>) -> Option<Decoded> {
        let base = base_operand(&instr.function.subtarget, instr.opcode)?;
        let [_, scale, index, displacement, segment] = instr.operands[..instr.explicit].get(base..)?.first_chunk()?;
        if scale.imm().is_none() || index.reg().is_none() || displacement.reg().is_some() || segment.reg().is_none() {
            return None;
        }
        let parts @ [_, _, index, _, segment] =
            std::array::from_fn(|part| instr.function.operand_text(instr.id, base + part));
        let value = text(parts);
        // Most addresses are a base and an offset, which read well enough as they are.
        let summary = (!index.is_empty() || !segment.is_empty()).then(|| value.clone());
        Some(Decoded { operands: base..base + PARTS.len(), kind: "Address", value, meaning: None, summary })
    }
}

pub(super) fn check(instr: &Instruction<'_>) -> Option<Violation> {
    let base = base_operand(&instr.function.subtarget, instr.opcode)?;
    let scale = instr.imm(base + 1)?;
    if !matches!(scale, 1 | 2 | 4 | 8) && instr.reg(base + 2)?.reg != Reg::None {
        let reason = format!("the scale of an address is 1, 2, 4 or 8, not {scale}");
        return Some(Violation { kind: ViolationKind::ImmediateRange, operand: base + 1, reason });
    }
    check_range(instr, base + 3, i32::MIN.into()..=i32::MAX.into(), "a displacement")
}

/// The operand types cannot tell, since `LEA` does not mark its address as memory.
pub(super) fn base_operand(subtarget: &Subtarget, opcode: Opcode) -> Option<usize> {
    let class = |index| subtarget.operand_class(opcode, index);
    (0..subtarget.target().desc(opcode).operands().len().saturating_sub(4)).find(|&base| {
        class(base + 1).or(class(base + 3)).is_none()
            && class(base + 2).is_some()
            && class(base + 4).is_some_and(|class| subtarget.target().class_name(class) == "segment_reg")
    })
}

/// `$fs:[base + index*4 + 16]`, from the parts as written. An absent register is empty.
fn text([base, scale, index, displacement, segment]: [&str; 5]) -> String {
    let scaled = if scale == "1" || index.is_empty() { index.to_owned() } else { format!("{index}*{scale}") };
    let mut sum = [base, &scaled].into_iter().filter(|term| !term.is_empty()).join(" + ");
    match displacement.strip_prefix('-') {
        _ if sum.is_empty() => sum += displacement,
        Some(size) => sum.extend([" - ", size]),
        None if displacement == "0" => {}
        None => sum.extend([" + ", displacement]),
    }
    format!("{segment}{}[{sum}]", if segment.is_empty() { "" } else { ":" })
}
