//! The instructions that extract or insert a field take its position and then its size.

use crate::arch::{Violation, check_range};
use crate::ir::Instruction;

pub(super) fn check(instr: &Instruction<'_>) -> Option<Violation> {
    let (positions, sizes, ends) = match instr.name() {
        "EXT" | "EXT_MM" | "INS" | "INS_MM" | "DINS" => (0..=31, 1..=32, 1..=32),
        "DEXT" => (0..=31, 1..=32, 1..=63),
        "DEXTM" => (0..=31, 33..=64, 33..=64),
        "DINSM" => (0..=31, 2..=64, 33..=64),
        "DEXTU" | "DINSU" => (32..=63, 1..=32, 33..=64),
        _ => return None,
    };
    let position = instr.imm(2)?;
    check_range(instr, 2, positions, "the position of this field").or_else(|| {
        let least = (ends.start() - position).max(*sizes.start());
        let most = (ends.end() - position).min(*sizes.end());
        check_range(instr, 3, least..=most, "at this position, the size of the field")
    })
}
