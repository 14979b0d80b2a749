//! Whether one instruction, seen alone, can be replaced by another.

use mir_model::ir::{Function, InstrId, Reg, Role};
use mir_model::target::InstrFlags;
use mir_syntax::ast::{AttachmentKind, MiFlags};

use super::Obstacle;

/// Whether `instr` yields a value and has to do with a virtual register. Allocated code is left out, because it relies
/// on state that no operand shows, such as the x87 stack, IT blocks and hazard distances.
pub(super) fn is_computation(function: &Function, instr: InstrId) -> bool {
    let info = function.instrs[instr];
    matches!(info.role, Role::Other | Role::RegSequence | Role::InsertSubreg | Role::ExtractSubreg)
        && !info.flags.intersects(InstrFlags::CALL | InstrFlags::TERMINATOR)
        && function.regs(instr).any(|(_, operand)| operand.is_def())
        && function.regs(instr).any(|(_, operand)| operand.vreg().is_some())
}

pub(super) fn check(function: &Function, instr: InstrId) -> Result<(), Obstacle> {
    function.impurity(instr).map_or_else(|| check_identity(function, instr), |it| Err(Obstacle::Impure(it)))
}

/// Whether `instr` can go or move, with nothing but its own results to follow.
pub(crate) fn check_identity(function: &Function, instr: InstrId) -> Result<(), Obstacle> {
    if function.is_bundled(instr) {
        return Err(Obstacle::Bundled);
    }
    let has_extra_info = function.attachments(instr).iter().any(|it| it.kind == AttachmentKind::ExtraInfo);
    if function.instr_syntax(instr).flags.contains(MiFlags::NO_MERGE) || has_extra_info {
        return Err(Obstacle::Marked);
    }
    check_registers(function, instr)
}

fn check_registers(function: &Function, instr: InstrId) -> Result<(), Obstacle> {
    function.regs(instr).try_for_each(|(index, operand)| match operand.reg {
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
