//! Immediates that have no encoding, which LLVM's verifier lets through.

use crate::arch::{Violation, ViolationKind};
use crate::ir::Instruction;

pub(super) fn check(instr: &Instruction<'_>) -> Option<Violation> {
    let name = instr.name();
    let (operation, width) = name
        .strip_suffix("ri")
        .or(name.strip_suffix('i'))?
        .rsplit_once(['W', 'X'])
        .map(|(operation, _)| (operation, if name.as_bytes()[operation.len()] == b'W' { 32 } else { 64 }))?;
    let (index, what, fits): (_, _, &dyn Fn(i64) -> bool) = match operation {
        "AND" | "ANDS" | "ORR" | "EOR" => (2, "an encoded bit mask", &|value| is_logical_immediate(value, width)),
        // Frame lowering splits an offset from a stack object.
        "ADD" | "ADDS" | "SUB" | "SUBS" if instr.reg(1).is_some() => {
            (2, "a 12-bit value", &|value| (0..1 << 12).contains(&value))
        }
        "MOVZ" | "MOVN" => (1, "a 16-bit value", &|value| (0..1 << 16).contains(&value)),
        "MOVK" => (2, "a 16-bit value", &|value| (0..1 << 16).contains(&value)),
        "UBFM" | "SBFM" => (2, "a bit position", &|value| (0..width.into()).contains(&value)),
        _ => return None,
    };
    let value = instr.imm(index).filter(|&value| !fits(value))?;
    Some(ViolationKind::Unencodable.at(index, format!("`{name}` takes {what}, and {value} is not one")))
}

/// The fields are `N:immr:imms`. `N` and the leading ones of `imms` give the size of an element, and the rest of `imms`
/// how many of its bits are set, which may not be all.
fn is_logical_immediate(value: i64, width: u32) -> bool {
    let imms = value & 0x3f;
    let size_marker = (value >> 12 & 1) << 6 | (!imms & 0x3f);
    let size = size_marker.checked_ilog2().map_or(0, |bits| 1 << bits);
    (0..1 << 13).contains(&value) && (2..=width).contains(&size) && imms as u32 % size != size - 1
}
