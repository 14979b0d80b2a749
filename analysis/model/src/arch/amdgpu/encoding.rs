//! The bits of `TSFlags`, as LLVM's `SIInstrFlags` has them.

use crate::ir::{Function, InstrId, Operand};

pub(super) const VALU: u64 = 1 << 1;
/// `SOP2` and `SOPC`.
pub(super) const SCALAR: u64 = 0b11 << 3;
/// `VOP1`, `VOP2`, `VOPC`, `VOP3` and `SDWA`.
pub(super) const VECTOR: u64 = 0b1111 << 7 | SDWA;
pub(super) const VOP3: u64 = 1 << 10;
pub(super) const VOP3P: u64 = 1 << 12;
pub(super) const SDWA: u64 = 1 << 14;
pub(super) const DPP: u64 = 1 << 15;
pub(super) const TRANS: u64 = 1 << 16;
pub(super) const BUFFER: u64 = 0b11 << 17;
pub(super) const SMRD: u64 = 1 << 19;
pub(super) const IMAGE: u64 = 0b111 << 20;
pub(super) const EXPORT: u64 = 1 << 23;
pub(super) const FLAT: u64 = 1 << 24;
pub(super) const DS: u64 = 1 << 25;
pub(super) const VMEM: u64 = BUFFER | IMAGE | FLAT;
pub(super) const LGKM_COUNT: u64 = 1 << 34;
pub(super) const GLOBAL_OR_SCRATCH: u64 = 1 << 51 | 1 << 56;
pub(super) const MAI: u64 = 1 << 54;
pub(super) const DOT: u64 = 1 << 55;
pub(super) const ATOMIC_WITHOUT_RESULT: u64 = 1 << 57;
pub(super) const WMMA: u64 = 1 << 59 | 1 << 63;

/// The bit of `src0_modifiers` that writes the high half of the result, unless the instruction is packed.
pub(super) const HIGH_RESULT: i64 = 8;

/// Whether `instr` has any of `flags`.
pub(super) fn is(function: &Function, instr: InstrId, flags: u64) -> bool {
    function.desc(instr).is_some_and(|desc| desc.ts_flags & flags != 0)
}

/// The position of the operand that LLVM calls `name`.
pub(super) fn position(function: &Function, instr: InstrId, name: &str) -> Option<usize> {
    let (opcode, desc) = function.instrs[instr].opcode.zip(function.desc(instr))?;
    (0..desc.operands().len()).find(|&index| function.target().operand_name(opcode, index) == Some(name))
}

pub(super) fn operand<'a>(function: &'a Function, instr: InstrId, name: &str) -> Option<&'a Operand> {
    function.operands(instr).get(position(function, instr, name)?)
}
