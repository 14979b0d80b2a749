//! Bit masks that mean nothing, which LLVM's verifier and encoder let through.

use crate::arch::{Violation, ViolationKind};
use crate::ir::Instruction;

pub(super) fn check(instr: &Instruction<'_>) -> Option<Violation> {
    let name = instr.name();
    let (operation, width) = name
        .strip_suffix("ri")?
        .rsplit_once(['W', 'X'])
        .map(|(operation, _)| (operation, if name.as_bytes()[operation.len()] == b'W' { 32 } else { 64 }))?;
    let is_logical = matches!(operation, "AND" | "ANDS" | "ORR" | "EOR");
    let value = instr.imm(2).filter(|&value| is_logical && !is_logical_immediate(value, width))?;
    Some(ViolationKind::Unencodable.at(2, format!("`{name}` takes an encoded bit mask, and {value} is not one")))
}

/// The fields are `N:immr:imms`. `N` and the leading ones of `imms` give the size of an element, and the rest of `imms`
/// how many of its bits are set, which may not be all.
fn is_logical_immediate(value: i64, width: u32) -> bool {
    let imms = value & 0x3f;
    let size_marker = (value >> 12 & 1) << 6 | (!imms & 0x3f);
    let size = size_marker.checked_ilog2().map_or(0, |bits| 1 << bits);
    (0..1 << 13).contains(&value) && (2..=width).contains(&size) && imms as u32 % size != size - 1
}
