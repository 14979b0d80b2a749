//! Immediates that are wider than their encoding, which cuts them short without a word.

use crate::arch::{Violation, ViolationKind};
use crate::ir::Instruction;

pub(super) fn check(instr: &Instruction<'_>) -> Option<Violation> {
    let index = instr.explicit.checked_sub(1)?;
    let value = instr.imm(index).filter(|&value| i32::try_from(value).is_err())?;
    let name = instr.name();
    let is_sign_extended = name.contains("64") && (name.ends_with("ri32") || name.ends_with("mi32"));
    let is_too_wide = (name.ends_with("32ri") || name.ends_with("32mi")) && u32::try_from(value).is_err();
    let reason = || {
        format!("`{name}` encodes 32 bits{}, which cannot give {value}", if is_too_wide { "" } else { " with a sign" })
    };
    (is_sign_extended || is_too_wide).then(|| ViolationKind::Unencodable.at(index, reason()))
}
