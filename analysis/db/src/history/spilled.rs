//! What a spill in a dump was before register allocation.

use std::sync::Arc;

use itertools::Itertools;
use mir_model::ids::InstrId;
use mir_passes::diff::Fate;
use mir_passes::variables::slot_owners;
use mir_syntax::TextRange;
use rustc_hash::FxHashMap;

use crate::Document;
use crate::behaviour::ChunkId;

/// For each slot, a register's name and where its function first mentions it.
pub(crate) type SlotOwners = FxHashMap<u32, (String, TextRange)>;

pub struct Spilled {
    /// Such as `%12`.
    pub register: String,
    /// Where the allocator's input defines it, in the document.
    pub definition: TextRange,
    /// The last printing that has its debug instructions.
    pub printing: Option<usize>,
}

impl Document {
    /// Follows each of `spills` back to the pass that made it.
    pub fn spilled(&self, printing: usize, spills: &[InstrId]) -> Vec<Option<Spilled>> {
        let mut found = spills.iter().map(|_| None).collect_vec();
        let mut pending = spills.iter().copied().enumerate().collect_vec();
        let mut printing = printing;
        while !pending.is_empty()
            && self.before_allocation(printing).is_some_and(|it| it < printing)
            && let Some(previous) = self.previous(printing)
        {
            if let Some(step) = self.step(printing) {
                let [before, now] = [previous, printing].map(|it| self.view(it));
                let diff = step.instrs();
                pending.retain_mut(|(position, instr)| {
                    let earlier = if let Fate::Expanded(whole) = diff.fates[*instr] {
                        Some(whole)
                    } else {
                        diff.instrs.to_old[*instr]
                    };
                    if let Some(earlier) = earlier.filter(|&it| before.spill_at(it).is_some()) {
                        *instr = earlier;
                        return true;
                    }
                    let key = (self.setup(printing), ChunkId::of(before.chunk));
                    let owners = now.chunk.caches.slot_owners.get(key, || {
                        let function = &before.function;
                        let owners = slot_owners(&before, &now, diff).into_iter().filter_map(|(slot, vreg)| {
                            Some((
                                slot,
                                (
                                    function.vreg_name(vreg).to_string(),
                                    function.name_range(function.sites(vreg).next()?),
                                ),
                            ))
                        });
                        Arc::new(owners.collect())
                    });
                    found[*position] =
                        now.spill_at(*instr).and_then(|it| owners.get(&it.slot)).map(|(register, range)| Spilled {
                            register: register.clone(),
                            definition: range + before.start,
                            printing: self.before_allocation(previous),
                        });
                    false
                });
            }
            printing = previous;
        }
        found
    }
}
