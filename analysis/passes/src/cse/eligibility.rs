//! Whether one instruction, seen alone, is a function of its operands.

use mir_model::ir::{Function, InstrId, Operand, Reg, Role};
use mir_model::target::{InstrFlags, Intrinsic};
use mir_syntax::ast::{AttachmentKind, MemFlags, MemOperand, MiFlags, Ordering};

use super::Obstacle;

const ACTS: InstrFlags = InstrFlags::SIDE_EFFECTS.union(InstrFlags::MAY_STORE).union(InstrFlags::NOT_DUPLICABLE);

/// Whether `instr` yields a value and has to do with a virtual register. Allocated code is left out, because it relies
/// on state that no operand shows, such as the x87 stack, IT blocks and hazard distances.
pub(super) fn is_computation(function: &Function, instr: InstrId) -> bool {
    let info = function.instrs[instr];
    matches!(info.role, Role::Other | Role::RegSequence | Role::InsertSubreg | Role::ExtractSubreg)
        && !info.flags.intersects(InstrFlags::CALL | InstrFlags::TERMINATOR)
        && function.regs(instr).any(|(_, operand)| operand.is_def())
        && function.regs(instr).any(|(_, operand)| operand.vreg().is_some())
}

pub(crate) fn check(function: &Function, instr: InstrId) -> Result<(), Obstacle> {
    let info = function.instrs[instr];
    let written = function.instr_syntax(instr);
    if info.is_opaque {
        return Err(Obstacle::Unknown);
    }
    if info.flags.intersects(ACTS) {
        return Err(Obstacle::SideEffects);
    }
    let memory = function.memory(instr);
    if info.flags.contains(InstrFlags::MAY_LOAD) && memory.is_empty() {
        return Err(Obstacle::MutableLoad);
    }
    memory.iter().try_for_each(|access| check_access(function, access))?;
    if info.flags.contains(InstrFlags::MAY_RAISE_FP_EXCEPTION) && !written.flags.contains(MiFlags::NO_FP_EXCEPT) {
        return Err(Obstacle::FpException);
    }
    if function.is_bundled(instr) {
        return Err(Obstacle::Bundled);
    }
    // A stack guard that is kept in a register may be spilled where an overflow reaches it. Convergence tokens are tied
    // to their position, so two are never equal.
    let name = function.opcode_name(instr);
    if name == "LOAD_STACK_GUARD" || name.starts_with("CONVERGENCECTRL_") {
        return Err(Obstacle::SideEffects);
    }
    let has_extra_info = function.attachments(instr).iter().any(|it| it.kind == AttachmentKind::ExtraInfo);
    if written.flags.contains(MiFlags::NO_MERGE) || has_extra_info {
        return Err(Obstacle::Marked);
    }
    check_registers(function, instr)?;
    function.operands(instr).iter().try_for_each(|operand| match *operand {
        Operand::Intrinsic(Some(intrinsic)) => check_intrinsic(intrinsic),
        Operand::Intrinsic(None) | Operand::Anonymous => Err(Obstacle::Unknown),
        Operand::Mask(_) => Err(Obstacle::SideEffects),
        _ => Ok(()),
    })
}

fn check_access(function: &Function, access: &MemOperand) -> Result<(), Obstacle> {
    if access.flags.contains(MemFlags::STORE) {
        Err(Obstacle::SideEffects)
    } else if is_ordered(access) {
        Err(Obstacle::OrderedLoad)
    } else if function.is_constant_memory(access)
        || access.flags.contains(MemFlags::INVARIANT | MemFlags::DEREFERENCEABLE)
    {
        Ok(())
    } else if access.flags.contains(MemFlags::INVARIANT) {
        Err(Obstacle::UnsafeLoad)
    } else {
        Err(Obstacle::MutableLoad)
    }
}

/// Whether it is volatile, or an atomic that orders other accesses.
pub(crate) fn is_ordered(access: &MemOperand) -> bool {
    access.flags.contains(MemFlags::VOLATILE) || !matches!(access.ordering, None | Some(Ordering::Unordered))
}

fn check_registers(function: &Function, instr: InstrId) -> Result<(), Obstacle> {
    function.regs(instr).try_for_each(|(index, operand)| match operand.reg {
        Reg::Unknown => Err(Obstacle::Unknown),
        _ if operand.has_unknown_subreg => Err(Obstacle::Unknown),
        Reg::Virtual(vreg) if operand.is_def() && (operand.is_partial() || function.defs(vreg).len() > 1) => {
            Err(Obstacle::SharedResult(vreg))
        }
        Reg::Physical(reg) if operand.is_def() && !operand.is_implicit() => {
            let declared = function.desc(instr).and_then(|desc| desc.operand(index));
            let is_incidental = function.subtarget.is_constant(reg) || declared.is_some_and(|it| it.is_optional_def);
            if is_incidental { Ok(()) } else { Err(Obstacle::PhysicalResult(reg)) }
        }
        _ => Ok(()),
    })
}

fn check_intrinsic(intrinsic: Intrinsic) -> Result<(), Obstacle> {
    if intrinsic.intersects(Intrinsic::SIDE_EFFECTS | Intrinsic::WRITES_MEMORY) {
        Err(Obstacle::SideEffects)
    } else if intrinsic.contains(Intrinsic::READS_MEMORY) {
        Err(Obstacle::MutableLoad)
    } else {
        Ok(())
    }
}
