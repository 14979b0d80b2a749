//! Condition codes, whose values are ARM's.

use crate::arch::arm::conditions::VALUES;
use crate::arch::conditions::Conditions;
use crate::ir::Instruction;
use crate::target::{Opcode, Target};

pub(super) const CONDITIONS: Conditions = Conditions { values: &VALUES, operand, inverted_result };

fn operand(target: &Target, opcode: Opcode) -> Option<usize> {
    const SELECTS_AND_COMPARES: [&str; 9] =
        ["CSEL", "CSINC", "CSINV", "CSNEG", "FCSEL", "F128CSEL", "CCMP", "CCMN", "FCCMP"];
    match target.opcode_name(opcode) {
        "Bcc" | "BCcc" | "CBWPri" | "CBWPrr" | "CBXPri" | "CBXPrr" | "CBBAssertExt" | "CBHAssertExt" => Some(0),
        name => SELECTS_AND_COMPARES.iter().any(|family| name.starts_with(family)).then_some(3),
    }
}

/// `cset` and `csetm` select between two zero registers.
fn inverted_result(instr: &Instruction<'_>) -> Option<&'static str> {
    let value = match instr.name() {
        "CSINCWr" | "CSINCXr" => "1",
        "CSINVWr" | "CSINVXr" => "−1",
        _ => return None,
    };
    [1, 2].into_iter().all(|source| matches!(instr.text(source), "$wzr" | "$xzr")).then_some(value)
}
