//! Finds the values whose register the calling convention chooses: arguments and the results of calls.

use crate::ids::{Id, IdVec, InstrId};
use crate::ir::{Function, Role, VReg};
use crate::target::InstrFlags;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// A copy of a physical register as the function received it.
    Argument,
    /// A call's own result, or a copy of a physical register as a call left it.
    CallResult,
    Other,
}

pub(super) fn origins(function: &Function) -> IdVec<VReg, Origin> {
    let target = function.target();
    let mut origins = IdVec::filled(function.vregs.len(), Origin::Other);
    let mut writers: Vec<Option<InstrId>> = vec![None; target.num_units()];
    let is_call = |instr: InstrId| function.instrs[instr].flags.contains(InstrFlags::CALL);
    for (id, instr) in function.instrs.entries() {
        let copied = function.operands(id).get(1).and_then(|source| source.reg()?.physical());
        let origin = match copied.filter(|&reg| instr.role == Role::Copy && !function.subtarget.is_reserved(reg)) {
            Some(reg) => match target.units(reg).filter_map(|unit| writers[unit.index()]).max() {
                Some(writer) if is_call(writer) => Origin::CallResult,
                None if instr.block.index() == 0 => Origin::Argument,
                _ => Origin::Other,
            },
            None if is_call(id) => Origin::CallResult,
            None => Origin::Other,
        };
        for (_, result) in function.regs(id).filter(|(_, operand)| operand.is_def()) {
            if let Some(vreg) = result.vreg() {
                origins[vreg] = origin;
            }
            let units = result.physical().into_iter().flat_map(|reg| target.units(reg));
            units.for_each(|unit| writers[unit.index()] = Some(id));
        }
    }
    origins
}
