//! An instruction's *shape*: the opcode, the types and the explicit operands, with every register, block and frame slot
//! made anonymous. Renumbering changes no shape.

use std::hash::{BuildHasher, Hash, Hasher};
use std::mem::discriminant;

use mir_model::ir::{Function, InstrId, Operand, Reg};
use rustc_hash::{FxBuildHasher, FxHasher};

use super::renaming::Name;

pub(super) fn shape(function: &Function, id: InstrId) -> u64 {
    let mut hasher = FxHasher::default();
    (function.opcode_name(id), function.instr_syntax(id).is_broken).hash(&mut hasher);
    for (operand, syntax) in function.operands(id).iter().zip(function.operand_syntax(id)) {
        if operand.reg().is_some_and(|reg| reg.is_implicit()) {
            continue;
        }
        discriminant(operand).hash(&mut hasher);
        match operand {
            Operand::Reg(reg) => {
                let ty = reg.vreg().and_then(|vreg| function.vregs[vreg].ty);
                (reg.reg == Reg::None, ty).hash(&mut hasher);
            }
            Operand::Imm(value) => value.hash(&mut hasher),
            Operand::Block(_) | Operand::Metadata(_) => {}
            _ if let Some(object) = Name::of_object(function, operand) => discriminant(&object).hash(&mut hasher),
            _ => function.text[syntax.range].hash(&mut hasher),
        }
    }
    mix(hasher.finish())
}

/// A hash that can be summed. Unmixed it is nearly linear, so two instructions could swap immediates unnoticed.
pub fn mix(value: impl Hash) -> u64 {
    let hash = u128::from(FxBuildHasher.hash_one(value));
    let square = hash * (hash ^ 0x9e37_79b9_7f4a_7c15);
    square as u64 ^ (square >> 64) as u64
}
