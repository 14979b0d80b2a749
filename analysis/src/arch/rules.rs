//! A target's own verifier rules: the counterpart of `verifyInstruction`.

use std::ops::RangeInclusive;

use crate::ir::{Function, Instruction};

/// Looks up what it needs once for a function, and returns the check for each instruction.
pub(crate) type Rule = fn(&Function) -> Check<'_>;
pub(crate) type Check<'a> = Box<dyn Fn(&Instruction<'_>) -> Option<Violation> + 'a>;

pub(crate) struct Violation {
    pub(crate) kind: ViolationKind,
    pub(crate) operand: usize,
    pub(crate) reason: String,
}

/// Each has a diagnostic code.
pub(crate) enum ViolationKind {
    ImmediateRange,
    ConstantBus,
}

/// Checks that `operand`, if it is an immediate, lies in `range`. `what` names it.
pub(crate) fn check_range(
    instr: &Instruction<'_>,
    operand: usize,
    range: RangeInclusive<i64>,
    what: &str,
) -> Option<Violation> {
    let value = instr.imm(operand).filter(|value| !range.contains(value))?;
    let reason = match range.into_inner() {
        (low, i64::MAX) => format!("{what} is at least {low}, not {value}"),
        (low, high) => format!("{what} lies between {low} and {high}, and {value} does not"),
    };
    Some(Violation { kind: ViolationKind::ImmediateRange, operand, reason })
}
