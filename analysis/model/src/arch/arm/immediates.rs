//! Modified immediates that have no encoding, which LLVM's verifier lets through.

use crate::arch::{Violation, ViolationKind};
use crate::ir::Instruction;

pub(super) fn check(instr: &Instruction<'_>) -> Option<Violation> {
    let name = instr.name();
    let is_thumb = name.starts_with("t2");
    let index = match name.trim_start_matches("t2") {
        "MOVi" | "MVNi" | "CMPri" | "CMNri" | "TSTri" | "TEQri" => 1,
        "ADCri" | "ADDri" | "ANDri" | "BICri" | "EORri" | "ORNri" | "ORRri" | "RSBri" | "RSCri" | "SBCri" | "SUBri" => {
            2
        }
        _ => return None,
    };
    // Frame lowering splits an offset from a stack object.
    instr.reg(index - 1)?;
    let value = instr.imm(index)?;
    let bits = value as u32;
    let is_rotated_byte = (0..32).step_by(if is_thumb { 1 } else { 2 }).any(|by| bits.rotate_left(by) < 256);
    let is_repeated_byte =
        || [0x0001_0001, 0x0100_0100, 0x0101_0101].iter().any(|&ones| bits.is_multiple_of(ones) && bits / ones < 256);
    let fits = is_rotated_byte || (is_thumb && is_repeated_byte());
    (!fits)
        .then(|| ViolationKind::Unencodable.at(index, format!("`{name}` takes a rotated byte, and {value} is not one")))
}
