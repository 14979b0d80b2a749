//! Rules on particular registers that the operands' classes do not express.

use super::constant_bus::is_sgpr;
use super::encoding::{IMAGE, SMRD};
use crate::arch::{Check, Violation, ViolationKind};
use crate::ir::{Function, Instruction, Reg, RegClass, Role};
use crate::target::InstrFlags;

pub(super) fn rule(function: &Function) -> Check<'_> {
    let has = |feature| !function.is_mode_guessed() && function.subtarget.has_feature(feature);
    let stores_through_m0 = has("gfx8-insts") && !has("gfx9-insts");
    let aligns_tuples = has("gfx90a-insts");
    Box::new(move |instr| match instr.role {
        Role::Copy => check_copy(instr),
        _ if stores_through_m0 && instr.desc.ts_flags & SMRD != 0 => check_scalar_store(instr),
        _ if aligns_tuples && instr.desc.ts_flags & IMAGE != 0 => check_image_address(instr),
        _ => None,
    })
}

fn check_copy(instr: &Instruction<'_>) -> Option<Violation> {
    let source = instr.function.target().register_name(instr.reg(1)?.physical()?);
    let is_illegal = is_sgpr(instr.function, Reg::Physical(instr.reg(0)?.physical()?))
        && !instr.text(0).starts_with("$vcc")
        && (source.starts_with("vgpr") || source.starts_with("agpr"));
    let reason = "an SGPR cannot be copied from a vector register; `V_READFIRSTLANE_B32` takes one lane";
    is_illegal.then(|| ViolationKind::IllegalCopy.at(1, reason))
}

fn check_scalar_store(instr: &Instruction<'_>) -> Option<Violation> {
    let is_wrong = instr.desc.flags.contains(InstrFlags::MAY_STORE) && instr.reg(2).is_some() && instr.text(2) != "$m0";
    is_wrong.then(|| ViolationKind::TargetRule.at(2, "the offset register of a scalar store is `$m0` on this CPU"))
}

/// A single register as the address counts as the first of a pair.
fn check_image_address(instr: &Instruction<'_>) -> Option<Violation> {
    let function = instr.function;
    let is_scalar = |index| instr.reg(index).is_some_and(|operand| is_sgpr(function, operand.reg));
    let index = (1..instr.explicit).find(|&index| is_scalar(index))? - 1;
    let operand = instr.reg(index)?;
    let is_aligned = match operand.reg {
        Reg::Physical(reg) => {
            let first = function.target().register_name(reg).split('_').next()?;
            first.strip_prefix("vgpr")?.parse::<u32>().ok()?.is_multiple_of(2)
        }
        Reg::Virtual(vreg) => {
            let RegClass::Class(class) = function.vregs[vreg].class else { return None };
            let offset = operand.subreg.and_then(|index| function.subtarget.subreg_offset(index)).unwrap_or(0);
            function.target().class_name(class).ends_with("_align2") && offset.is_multiple_of(64)
        }
        Reg::None | Reg::Unknown => return None,
    };
    (!is_aligned)
        .then(|| ViolationKind::TargetRule.at(index, "the address of an image starts at an even register on this CPU"))
}
