//! Immediates that fit their 32 bits only without a sign, where the processor extends the sign.

use crate::arch::{Violation, ViolationKind};
use crate::ir::Instruction;

pub(super) fn check(instr: &Instruction<'_>) -> Option<Violation> {
    let index = instr.explicit.checked_sub(1)?;
    let value = instr.imm(index).filter(|&value| i32::try_from(value).is_err())?;
    let name = instr.name();
    let is_sign_extended = name.contains("64") && (name.ends_with("ri32") || name.ends_with("mi32"));
    let reason = || format!("`{name}` encodes 32 bits with a sign, which cannot give {value}");
    is_sign_extended.then(|| ViolationKind::Unencodable.at(index, reason()))
}
