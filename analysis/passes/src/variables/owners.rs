//! Which virtual register each spill slot was made for.
//!
//! The allocator gives a register and all that it splits from it one slot. So the instructions that compute what is
//! spilled there, and those that read what is reloaded, named that register before the allocator ran.

use itertools::Itertools;
use mir_model::dataflow::{Source, Tracer};
use mir_model::ir::{Role, Site, VReg};

use crate::Facts;
use crate::diff::InstrDiff;

/// `new` is the allocator's output, and `old` its input, whose registers these are. A slot is left out where they
/// disagree.
pub fn slot_owners(old: &Facts, new: &Facts, diff: &InstrDiff) -> Vec<(u32, VReg)> {
    let [before, now] = [&old.function, &new.function];
    let is_split = |site: Site| now.instrs[site.instr].role == Role::Copy && diff.instrs.to_old[site.instr].is_none();
    let mut tracer = Tracer::new(new.reaching_defs(), is_split);
    let is_gone = |&vreg: &VReg| {
        now.vreg_named(&before.vreg_name(vreg).to_string()).is_none_or(|it| now.sites(it).next().is_none())
    };
    let named_before = |site: Site| {
        let partner =
            diff.instrs.to_old[site.instr].filter(|&it| before.instrs[it].opcode == now.instrs[site.instr].opcode)?;
        before.operands(partner).get(site.index as usize)?.reg()?.vreg().filter(is_gone)
    };
    let mut votes = Vec::new();
    let mut origins = Vec::new();
    for (read, _) in now.instrs.ids().flat_map(|instr| now.reads(instr)).filter(|&(read, _)| !is_split(read)) {
        let stored = new.spill_at(read.instr).filter(|it| !it.is_folded && !it.loads);
        if tracer.trace([read], &mut origins).is_none() {
            break;
        }
        for def in origins.iter().filter_map(|it| if let Source::Def(def) = *it { Some(def) } else { None }) {
            let reloaded = new.spill_at(def.instr).filter(|it| !it.is_folded);
            votes.extend(reloaded.map(|it| it.slot).zip(named_before(read)));
            votes.extend(stored.map(|it| it.slot).zip(named_before(def)));
        }
    }
    for spill in new.spills() {
        let Some(partner) = diff.instrs.to_old[spill.instr] else { continue };
        let gone = before.regs(partner).filter_map(|(_, it)| it.vreg()).filter(is_gone).unique();
        votes.extend(gone.exactly_one().ok().map(|vreg| (spill.slot, vreg)));
    }
    let by_slot = votes.into_iter().sorted().chunk_by(|&(slot, _)| slot);
    let winners = by_slot.into_iter().filter_map(|(slot, votes)| {
        let counts = votes.dedup_with_count().collect_vec();
        let all: usize = counts.iter().map(|(count, _)| count).sum();
        counts.into_iter().find(|(count, _)| 2 * count > all).map(|(_, (_, vreg))| (slot, vreg))
    });
    winners.collect()
}
