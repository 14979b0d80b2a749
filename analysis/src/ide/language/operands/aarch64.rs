//! Where AArch64 keeps its condition codes, which its tables declare as plain immediates.

pub(super) fn condition_operand(opcode: &str) -> Option<usize> {
    const SELECTS_AND_COMPARES: [&str; 9] =
        ["CSEL", "CSINC", "CSINV", "CSNEG", "FCSEL", "F128CSEL", "CCMP", "CCMN", "FCCMP"];
    match opcode {
        "Bcc" | "BCcc" | "CBWPri" | "CBWPrr" | "CBXPri" | "CBXPrr" | "CBBAssertExt" | "CBHAssertExt" => Some(0),
        _ => SELECTS_AND_COMPARES.iter().any(|family| opcode.starts_with(family)).then_some(3),
    }
}

/// `cset` and `csetm` are selects between two zero registers. They give this value where the condition does not hold.
pub(in super::super) fn value_set(opcode: &str, sources: [&str; 2]) -> Option<&'static str> {
    let value = match opcode {
        "CSINCWr" | "CSINCXr" => "1",
        "CSINVWr" | "CSINVXr" => "−1",
        _ => return None,
    };
    sources.iter().all(|&source| matches!(source, "$wzr" | "$xzr")).then_some(value)
}
