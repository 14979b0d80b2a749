//! What the moves of constants do. Any other instruction is known only by LLVM's tables.

use super::encoding::{HIGH_RESULT, VOP3P, is, position};
use crate::meaning::{Builder, Semantics};

impl Semantics for super::Amdgpu {
    fn describe(&self, m: &Builder<'_>) -> Option<()> {
        let bits = match m.name() {
            "S_MOV_B32" | "S_MOVK_I32" | "V_MOV_B32_e32" | "AV_MOV_B32_IMM_PSEUDO" => 32,
            // A literal of 32 bits is extended in other ways.
            "S_MOV_B64" if (-16..=64).contains(&m.imm(1)?) => 64,
            "S_MOV_B64_IMM_PSEUDO" | "V_MOV_B64_PSEUDO" | "AV_MOV_B64_IMM_PSEUDO" => 64,
            _ => return None,
        };
        let value = m.imm(1)?;
        m.set(0, m.constant(if m.name() == "S_MOVK_I32" { (value as i16).into() } else { value }, bits));
        Some(())
    }

    fn modified_source(&self, m: &Builder<'_>, index: usize) -> Option<usize> {
        let (function, instr) = (m.function(), m.instr.id);
        let name = function.target().operand_name(m.instr.opcode, index)?;
        let source = name.strip_suffix("_modifiers").or_else(|| name.strip_suffix("_sel"))?;
        let is_for_result = name == "src0_modifiers" && m.imm(index)? & HIGH_RESULT != 0 && !is(function, instr, VOP3P);
        (source.starts_with("src") && !is_for_result).then(|| position(function, instr, source))?
    }
}
