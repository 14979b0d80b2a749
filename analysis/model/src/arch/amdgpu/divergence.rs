//! The sources of divergence that depend on an instruction's operands.

use crate::ir::{Function, InstrId, Reg, RegClass, Role, VReg};
use crate::target::{Divergence, InstrFlags, PhysReg};

/// The flat and the private address space, in which one address means another place to each thread.
const PER_THREAD: [u32; 2] = [0, 5];

pub(super) fn of_instr(function: &Function, instr: InstrId) -> Divergence {
    let target = function.target();
    let info = function.instrs[instr];
    // What is unknown may do anything.
    let Some(opcode) = info.opcode else { return Divergence::Always };
    let operands = function.operands(instr);
    match target.divergence(opcode) {
        Divergence::Inherited => {}
        Divergence::ByAddressSpace => {
            let mut accesses = function.memory(instr);
            let is_per_thread = accesses.len() == 0 || accesses.any(|it| PER_THREAD.contains(&it.address_space()));
            return if is_per_thread { Divergence::Always } else { Divergence::Inherited };
        }
        fixed => return fixed,
    }
    if info.role == Role::Copy || function.opcode_name(instr) == "WWM_COPY" {
        return match operands.get(1).and_then(|source| source.reg()?.physical()) {
            Some(reg) if is_vector(function, reg) => Divergence::Always,
            Some(_) => Divergence::Never,
            None => Divergence::Inherited,
        };
    }
    if info.flags.contains(InstrFlags::GENERIC) {
        return match function.intrinsic(instr) {
            Some((name, _)) if target.is_target_independent(opcode) => target.intrinsic_divergence(name),
            _ => Divergence::Inherited,
        };
    }
    // After selection, LLVM takes whatever is in a vector register to differ by thread.
    let reads_vector =
        function.regs(instr).filter(|(_, operand)| operand.reads()).any(|(_, operand)| match operand.reg {
            Reg::Physical(reg) => is_vector(function, reg),
            Reg::Virtual(vreg) => is_scalar(function, vreg) == Some(false),
            Reg::None | Reg::Unknown => false,
        });
    if reads_vector { Divergence::Always } else { Divergence::Inherited }
}

fn is_vector(function: &Function, reg: PhysReg) -> bool {
    let name = function.target().register_name(reg);
    name.starts_with("vgpr") || name.starts_with("agpr")
}

/// Whether `vreg` is in the bank of the SGPRs, where a lane mask is not. `None` if it has no bank yet.
pub(super) fn is_scalar(function: &Function, vreg: VReg) -> Option<bool> {
    let target = function.target();
    let info = function.vregs[vreg];
    match info.class {
        RegClass::Bank(bank) => Some(target.bank_name(bank) == "sgpr"),
        RegClass::Class(class) => {
            let is_mask = info.ty.is_some_and(|ty| ty.element == 1 && ty.lanes == 0 && !ty.is_pointer());
            let name = target.class_name(class);
            Some(!name.starts_with(['v', 'a']) && !is_mask && name != "sreg_1")
        }
        RegClass::Generic | RegClass::Unknown(_) | RegClass::Unstated => None,
    }
}
