//! How much longer the original's result lives once it serves the repeat's uses too.

use crate::ids::{BlockId, Id, IdVec, InstrId, ids};
use crate::ir::{Function, Role, VReg};

/// The size of a live range. Debug instructions do not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extent {
    pub(crate) instrs: usize,
    pub(crate) blocks: usize,
}

/// The live range of `kept`, which `original` defines, before and after it replaces `removed`.
pub(crate) fn stretch(function: &Function, original: InstrId, kept: VReg, removed: VReg) -> (Extent, Extent) {
    (extent(function, original, &[kept]), extent(function, original, &[kept, removed]))
}

/// Walks up from each use of `vregs` to `def`.
fn extent(function: &Function, def: InstrId, vregs: &[VReg]) -> Extent {
    let home = function.instrs[def].block;
    let end_of = |block| function.span(block).end;
    let mut pending = Vec::new();
    for &site in vregs.iter().flat_map(|&vreg| function.uses(vreg)).filter(|&&site| function.reg_at(site).reads()) {
        let at_use = (function.instrs[site.instr].block, site.instr.index() + 1);
        pending.push(function.phi_source(site).map_or(at_use, |from| (from, end_of(from))));
    }
    let mut live_until = IdVec::<BlockId, Option<usize>>::filled(function.cfg.len(), None);
    while let Some((block, end)) = pending.pop() {
        if live_until[block].is_none() && block != home {
            pending.extend(function.cfg.predecessors(block).iter().map(|&before| (before, end_of(before))));
        }
        live_until[block] = live_until[block].max(Some(end));
    }
    let spans = live_until.entries().filter_map(|(block, &end)| {
        Some(if block == home { def.index() + 1 } else { function.span(block).start }..end?)
    });
    let instrs = spans.flat_map(ids::<InstrId>).filter(|&instr| function.instrs[instr].role != Role::Debug).count();
    Extent { instrs, blocks: live_until.iter().flatten().count().max(1) }
}
