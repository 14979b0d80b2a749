//! An instruction's *shape*: the opcode, the types and the explicit operands, with every register, block and frame slot
//! made anonymous. Renumbering changes no shape.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use mir_syntax::ast::OperandKind;
use rustc_hash::FxHasher;

use crate::ir::{Function, InstrId, Operand, Reg, Role};
use crate::target::Cost;

/// `None` for a note that is no part of the program, such as a debug value.
pub(super) fn shape(function: &Function, id: InstrId, cost: Cost) -> Option<std::num::NonZeroU64> {
    let instr = function.instrs[id];
    let written = function.instr_syntax(id);
    if matches!(instr.role, Role::Debug | Role::Bundle | Role::PseudoProbe | Role::Label | Role::Cfi) {
        return None;
    }
    let mut hasher = FxHasher::default();
    // An idiom has a cost of its own.
    cost.rthroughput().map(f64::to_bits).hash(&mut hasher);
    (function.opcode_name(id), written.is_broken).hash(&mut hasher);
    for (operand, syntax) in function.operands(id).iter().zip(function.operand_syntax(id)) {
        if operand.reg().is_some_and(|reg| reg.is_implicit()) {
            continue;
        }
        discriminant(&syntax.kind).hash(&mut hasher);
        match (operand, &syntax.kind) {
            (Operand::Reg(reg), _) => {
                let ty = reg.vreg().and_then(|vreg| function.vregs[vreg].ty);
                (reg.reg == Reg::None, ty).hash(&mut hasher);
            }
            (Operand::Imm(value), _) => value.hash(&mut hasher),
            (_, OperandKind::Block(_) | OperandKind::Stack(_) | OperandKind::FixedStack(_)) => {}
            (_, OperandKind::Constant(_) | OperandKind::JumpTable(_) | OperandKind::Metadata) => {}
            _ => function.text[syntax.range].hash(&mut hasher),
        }
    }
    // Shapes are summed, and the hash is nearly linear: unmixed, two instructions could swap immediates unnoticed.
    let hash = u128::from(hasher.finish());
    let square = hash * (hash ^ 0x9e37_79b9_7f4a_7c15);
    Some(std::num::NonZeroU64::MIN | (square as u64 ^ (square >> 64) as u64))
}
