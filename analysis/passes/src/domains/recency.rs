//! How long ago each tracked register was written, as LLVM's `ReachingDefInfo` counts it.
//!
//! `ExecutionDomainFix` asks only to break a tie: of open values that cannot all merge, the latest wins.

use mir_model::arch::Model;
use mir_model::ids::{BlockId, Id, IdVec, InstrId};

use super::order::Visit;
use super::predict::{bits, visited_instrs};
use super::values::TRACKED_REGS;

/// For each tracked register, the position of its last write. The block's first instruction is at 0.
pub(super) type Writes = [i32; TRACKED_REGS];

pub(super) const NEVER: Writes = [i32::MIN; TRACKED_REGS];

/// The nearest writes before each block, which are at negative positions.
pub(super) fn at_entries(model: Model<'_>, visits: &[Visit]) -> IdVec<BlockId, Writes> {
    let function = model.function;
    let mut entries = IdVec::<BlockId, _>::filled(function.cfg.len(), NEVER);
    let mut exits = entries.clone();
    for &Visit { block, .. } in visits {
        let mut writes = entries[block];
        if block.index() == 0 && function.cfg.predecessors(block).is_empty() {
            function.live_ins(block).flat_map(|(reg, _)| bits(model.table.tracked(reg))).for_each(|s| writes[s] = -1);
        }
        for &predecessor in function.cfg.predecessors(block) {
            writes.iter_mut().zip(exits[predecessor]).for_each(|(write, incoming)| *write = incoming.max(*write));
        }
        entries[block] = writes;
        let mut length = 0;
        for instr in visited_instrs(function, block) {
            note(model, instr, length, &mut writes);
            length += 1;
        }
        exits[block] = writes.map(|write| write.saturating_sub(length));
    }
    entries
}

pub(super) fn note(model: Model<'_>, instr: InstrId, position: i32, writes: &mut Writes) {
    for (_, operand) in model.function.regs(instr).filter(|(_, operand)| operand.is_def()) {
        bits(operand.physical().map_or(0, |reg| model.table.tracked(reg))).for_each(|index| writes[index] = position);
    }
}
