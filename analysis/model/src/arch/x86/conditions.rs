//! Condition codes.

use crate::arch::conditions::{Condition, Conditions, condition};
use crate::arch::type_like;
use crate::target::{Opcode, Target};

pub(super) const CONDITIONS: Conditions = Conditions { values: &VALUES, operand, inverted_result: |_| None };

const VALUES: [Condition; 16] = [
    condition("o", "overflow", "OF = 1"),
    condition("no", "no overflow", "OF = 0"),
    condition("b", "below", "CF = 1"),
    condition("ae", "above or equal", "CF = 0"),
    condition("e", "equal", "ZF = 1"),
    condition("ne", "not equal", "ZF = 0"),
    condition("be", "below or equal", "CF = 1 or ZF = 1"),
    condition("a", "above", "CF = 0 and ZF = 0"),
    condition("s", "negative", "SF = 1"),
    condition("ns", "not negative", "SF = 0"),
    condition("p", "parity even", "PF = 1"),
    condition("np", "parity odd", "PF = 0"),
    condition("l", "less", "SF ≠ OF"),
    condition("ge", "greater or equal", "SF = OF"),
    condition("le", "less or equal", "ZF = 1 or SF ≠ OF"),
    condition("g", "greater", "ZF = 0 and SF = OF"),
];

fn operand(target: &'static Target, opcode: Opcode) -> Option<usize> {
    match target.opcode_name(opcode) {
        "TCRETURNdicc" | "TCRETURNdi64cc" => Some(2),
        name if name.starts_with("CMOV_") => Some(3),
        _ => {
            let ty = type_like(target, "JCC_1", 1)?;
            target.desc(opcode).operands().position(|operand| operand.ty == ty)
        }
    }
}
