//! Which operand of an opcode is a condition code. LLVM's tables declare most of them as plain immediates.

use super::{Opcode, OperandType, Target};

/// LLVM's `X86::OPERAND_COND_CODE`.
const X86_CONDITION: OperandType = OperandType::Target(1);
const AARCH64_SELECTS_AND_COMPARES: [&str; 9] =
    ["CSEL", "CSINC", "CSINV", "CSNEG", "FCSEL", "F128CSEL", "CCMP", "CCMN", "FCCMP"];

impl Target {
    /// The position of the condition code, on x86, AArch64 and ARM.
    pub(crate) fn condition_operand(&'static self, opcode: Opcode) -> Option<usize> {
        let mut operands = self.desc(opcode).operands();
        match (self.arch(), self.opcode_name(opcode)) {
            ("x86", "TCRETURNdicc" | "TCRETURNdi64cc") => Some(2),
            ("x86", name) if name.starts_with("CMOV_") => Some(3),
            ("x86", _) => operands.position(|operand| operand.ty == X86_CONDITION),
            (
                "aarch64",
                "Bcc" | "BCcc" | "CBWPri" | "CBWPrr" | "CBXPri" | "CBXPrr" | "CBBAssertExt" | "CBHAssertExt",
            ) => Some(0),
            ("aarch64", name) => {
                AARCH64_SELECTS_AND_COMPARES.iter().any(|family| name.starts_with(family)).then_some(3)
            }
            ("arm", "t2IT") => Some(0),
            ("arm", "t2CSEL" | "t2CSINC" | "t2CSINV" | "t2CSNEG") => Some(3),
            // A predicate is two operands: the condition, then `$cpsr` or `$noreg`.
            ("arm", _) => operands.position(|operand| operand.is_predicate),
            _ => None,
        }
    }
}
