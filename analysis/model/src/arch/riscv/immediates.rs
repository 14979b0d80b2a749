//! The ranges of immediates.

use crate::arch::{Check, check_range, type_like};
use crate::ir::Function;

pub(super) fn rule(function: &Function) -> Check<'_> {
    let target = function.target();
    let is_32_bit = !function.is_mode_guessed() && function.subtarget.triple().starts_with("riscv32");
    let examples = [
        ("ADDI", 2, -2048..=2047, "a 12-bit immediate"),
        ("LUI", 1, 0..=0xf_ffff, "a 20-bit immediate"),
        ("SLLIW", 2, 0..=31, "a 5-bit immediate"),
        ("SLLI", 2, 0..=if is_32_bit { 31 } else { 63 }, "a shift amount"),
    ];
    let limits = examples.map(|(opcode, index, range, what)| Some((type_like(target, opcode, index)?, range, what)));
    Box::new(move |instr| {
        instr.described().find_map(|(index, _, info)| {
            let (_, range, what) = limits.iter().flatten().find(|(ty, ..)| *ty == info.ty)?;
            check_range(instr, index, range.clone(), what)
        })
    })
}
