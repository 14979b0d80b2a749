//! The life of one value in a physical register, inside its block. It also covers registers that are in no pressure
//! set, such as flags.

use crate::ids::{BlockId, InstrId};
use crate::ir::{Function, Operand, Site};
use crate::target::{PhysReg, RegUnit};

#[derive(Debug)]
pub(crate) struct PhysicalRange {
    /// `None` if the value comes from before the block.
    pub(crate) written: Option<InstrId>,
    pub(crate) last_read: Option<InstrId>,
    /// The successors that list what is left of it as live-in.
    pub(crate) live_into: Vec<BlockId>,
}

/// The range of the value that the operand at `site`, which names `reg`, reads or writes.
pub(crate) fn physical_range(function: &Function, site: Site, reg: PhysReg) -> PhysicalRange {
    let (target, block) = (function.target(), function.instrs[site.instr].block);
    let is_def = function.reg_at(site).is_def();
    let mut units: Vec<RegUnit> = target.units(reg).collect();
    let holds = |units: &[RegUnit], other| target.units(other).any(|unit| units.contains(&unit));
    let named = |instr| function.regs(instr).filter_map(|(_, operand)| Some((operand, operand.physical()?)));
    let clobbers = |instr| {
        let mut operands = function.operands(instr).iter();
        operands.any(|operand| matches!(operand, Operand::Mask(mask) if function.preserves(*mask, reg) == Some(false)))
    };
    let writes =
        |instr| clobbers(instr) || named(instr).any(|(operand, other)| operand.is_def() && holds(&units, other));
    let mut earlier = function.instrs_of(block).rev().skip_while(|&instr| instr >= site.instr);
    let written = if is_def { Some(site.instr) } else { earlier.find(|&instr| writes(instr)) };
    let mut last_read = None;
    for instr in function.instrs_of(block).skip_while(|&instr| instr < site.instr).skip(is_def.into()) {
        if named(instr).any(|(operand, other)| operand.reads() && holds(&units, other)) {
            last_read = Some(instr);
        }
        for (_, other) in named(instr).filter(|(operand, _)| operand.is_def()) {
            units.retain(|&unit| target.units(other).all(|overwritten| overwritten != unit));
        }
        if units.is_empty() || clobbers(instr) {
            return PhysicalRange { written, last_read, live_into: Vec::new() };
        }
    }
    let successors = function.cfg.successors(block).iter().copied();
    let live_into = successors.filter(|&next| function.live_ins(next).any(|(other, _)| holds(&units, other))).collect();
    PhysicalRange { written, last_read, live_into }
}
