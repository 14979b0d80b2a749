//! Condition codes. LLVM's tables declare most of them as plain immediates.

use super::{Decoded, Decoder, OperandRole, Violation, check_range};
use crate::ir::Instruction;
use crate::target::{Opcode, Subtarget, Target};

/// The condition codes of one architecture.
pub(super) struct Conditions {
    /// By their encoding, whose lowest bit inverts a condition.
    pub(super) values: &'static [Condition],
    /// The position of an opcode's condition code.
    pub(super) operand: fn(&'static Target, Opcode) -> Option<usize>,
    /// The constant that an instruction yields where its condition fails, if it yields zero where that holds.
    pub(super) inverted_result: fn(&Instruction<'_>) -> Option<&'static str>,
}

/// One value of a condition code.
pub struct Condition {
    pub mnemonic: &'static str,
    /// It reads well after "if".
    pub meaning: &'static str,
    /// The test on the flags. It is empty for a condition that always holds.
    pub test: &'static str,
}

pub(super) const fn condition(mnemonic: &'static str, meaning: &'static str, test: &'static str) -> Condition {
    Condition { mnemonic, meaning, test }
}

impl Conditions {
    pub(super) fn check(&self, instr: &Instruction<'_>) -> Option<Violation> {
        // Looking for an immediate out of range is cheaper than finding the condition.
        instr.operands.iter().filter_map(|operand| operand.imm()).find(|value| !(0..=15).contains(value))?;
        check_range(instr, (self.operand)(instr.function.target(), instr.opcode)?, 0..=15, "a condition code")
    }
}

impl Decoder for Conditions {
    fn describe(&self, subtarget: &Subtarget, opcode: Opcode, roles: &mut [OperandRole]) {
        if let Some(role) = (self.operand)(subtarget.target(), opcode).and_then(|index| roles.get_mut(index)) {
            role.name = "cond";
            role.values = self.values;
        }
    }

    fn decode(&self, instr: &Instruction<'_>) -> Option<Decoded> {
        let index = (self.operand)(instr.function.target(), instr.opcode)?;
        let value = usize::try_from(instr.imm(index)?).ok()?;
        let Condition { mnemonic, meaning, test } = *self.values.get(value)?;
        let summary = (!test.is_empty()).then(|| match (self.inverted_result)(instr) {
            Some(result) => format!("{result} if {}", self.values[value ^ 1].meaning),
            None => format!("if {meaning}"),
        });
        let meaning = Some(if test.is_empty() { meaning.into() } else { format!("{meaning} ({test})") });
        Some(Decoded { operands: index..index + 1, kind: "Condition", value: mnemonic.into(), meaning, summary })
    }
}
