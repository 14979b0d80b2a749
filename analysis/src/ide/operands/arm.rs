//! ARM's condition codes, which AArch64 shares, and its predicate operands.

use super::{Condition, Slot, condition};
use crate::target::{InstrDesc, InstrFlags};

pub(super) const ALWAYS: usize = 14;

/// By their encoding. The meanings are those after an integer comparison. Only AArch64 has the last.
pub(super) const CONDITIONS: [Condition; 16] = [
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

/// Makes an instruction unconditional by default, unless its condition is the point of it.
pub(super) fn default_predicate(desc: InstrDesc, slots: &mut [Slot]) {
    let Some(first) = desc.operands().position(|operand| operand.is_predicate) else { return };
    let is_branch = desc.flags.contains(InstrFlags::BRANCH) && !desc.flags.contains(InstrFlags::BARRIER);
    let is_conditional = is_branch || desc.flags.contains(InstrFlags::SELECT);
    if let [condition, flags, ..] = &mut slots[first..] {
        condition.neutral = (!is_conditional).then_some("14");
        (flags.name, flags.neutral) = ("flags", Some(if is_conditional { "$cpsr" } else { "$noreg" }));
    }
}

/// AArch64's `cset` and `csetm` select between two zero registers. They give this value where the condition fails.
pub(in super::super) fn value_set(opcode: &str, sources: [&str; 2]) -> Option<&'static str> {
    let value = match opcode {
        "CSINCWr" | "CSINCXr" => "1",
        "CSINVWr" | "CSINVXr" => "−1",
        _ => return None,
    };
    sources.iter().all(|&source| matches!(source, "$wzr" | "$xzr")).then_some(value)
}
