//! A target's own verifier rules: the counterpart of `verifyInstruction`.

use std::ops::RangeInclusive;

use crate::ir::{Function, Instruction};

/// Looks up what it needs once for a function, and returns the check for each instruction.
pub type Rule = fn(&Function) -> Check<'_>;
pub type Check<'a> = Box<dyn Fn(&Instruction<'_>) -> Option<Violation> + 'a>;

pub struct Violation {
    pub kind: ViolationKind,
    pub operand: usize,
    pub reason: String,
}

/// Each has a diagnostic code.
pub enum ViolationKind {
    ImmediateRange,
    /// The same, where the limit is the described LLVM's.
    DescribedRange,
    OperandKind,
    ConstantBus,
    TargetRule,
    // LLVM's verifier accepts the rest.
    UnavailableOpcode,
    Unencodable,
    IllegalCopy,
    WrongMode,
    StaleComment,
}

impl ViolationKind {
    pub(super) fn at(self, operand: usize, reason: impl Into<String>) -> Violation {
        Violation { kind: self, operand, reason: reason.into() }
    }
}

impl Violation {
    /// In place of an operand's position.
    pub(super) const OPCODE: usize = usize::MAX;
}

/// Checks that the comment after `operand` is the `right` one, if it is one that `llc` might have written.
pub(super) fn check_comment(
    instr: &Instruction<'_>,
    operand: usize,
    is_generated: impl Fn(&str) -> bool,
    right: impl Fn(i64) -> Option<String>,
) -> Option<Violation> {
    let written = instr.function.operand_comment(instr.id, operand).filter(|comment| is_generated(comment))?;
    let value = instr.imm(operand)?;
    let right = right(value).filter(|right| right != written)?;
    Some(ViolationKind::StaleComment.at(operand, format!("{value} means `{right}`, but its comment says `{written}`")))
}

/// Checks that `operand`, if it is an immediate, lies in `range`. `what` names it.
pub fn check_range(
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
