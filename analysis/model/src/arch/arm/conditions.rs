//! Condition codes, which AArch64 shares, and predicate operands.

use crate::arch::conditions::{Condition, Conditions, condition};
use crate::arch::{Decoder, OperandRole};
use crate::target::{InstrFlags, Opcode, Subtarget, Target};

pub(super) const CONDITIONS: Conditions =
    Conditions { values: VALUES.split_at(ALWAYS + 1).0, operand, inverted_result: |_| None };

/// `ARMCC::AL`.
pub(super) const ALWAYS: usize = 14;

/// The meanings are those after an integer comparison. Only AArch64 has the last.
pub(in crate::arch) const VALUES: [Condition; 16] = [
    condition("eq", "equal", "Z = 1"),
    condition("ne", "not equal", "Z = 0"),
    condition("hs", "higher or same", "C = 1"),
    condition("lo", "lower", "C = 0"),
    condition("mi", "negative", "N = 1"),
    condition("pl", "not negative", "N = 0"),
    condition("vs", "overflow", "V = 1"),
    condition("vc", "no overflow", "V = 0"),
    condition("hi", "higher", "C = 1 and Z = 0"),
    condition("ls", "lower or same", "C = 0 or Z = 1"),
    condition("ge", "greater or equal", "N = V"),
    condition("lt", "less", "N ≠ V"),
    condition("gt", "greater", "Z = 0 and N = V"),
    condition("le", "less or equal", "Z = 1 or N ≠ V"),
    condition("al", "always", ""),
    condition("nv", "always", ""),
];

/// Two operands: the condition, then `$cpsr` or `$noreg`.
pub(super) struct Predicate;

impl Decoder for Predicate {
    /// Makes an instruction unconditional by default, unless its condition is the point of it.
    fn describe(&self, subtarget: &Subtarget, opcode: Opcode, roles: &mut [OperandRole]) {
        let desc = subtarget.target().desc(opcode);
        let Some(first) = desc.operands().position(|operand| operand.is_predicate) else { return };
        let is_branch = desc.flags.contains(InstrFlags::BRANCH) && !desc.flags.contains(InstrFlags::BARRIER);
        let is_conditional = is_branch || desc.flags.contains(InstrFlags::SELECT);
        if let [condition, flags, ..] = &mut roles[first..] {
            condition.neutral = (!is_conditional).then_some("14");
            (flags.name, flags.neutral) = ("flags", Some(if is_conditional { "$cpsr" } else { "$noreg" }));
        }
    }
}

fn operand(target: &'static Target, opcode: Opcode) -> Option<usize> {
    match target.opcode_name(opcode) {
        "t2IT" => Some(0),
        "t2CSEL" | "t2CSINC" | "t2CSINV" | "t2CSNEG" => Some(3),
        _ => target.desc(opcode).operands().position(|operand| operand.is_predicate),
    }
}
