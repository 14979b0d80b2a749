//! How many waves of a GPU function run at once.

use mir_model::arch::{Budget, Occupancy, Usage};

use crate::Facts;

impl Facts {
    /// `None` for other processors; where a callee's registers count too; and where values have no register file yet.
    pub fn occupancy(&self) -> Option<(Budget, Occupancy)> {
        let function = &self.function;
        let budget = function.target().arch().budget(function)?;
        let profile = self.profile()?;
        let has_unassigned = profile.sets.entries().any(|(id, set)| set.limit.is_none() && !profile.is_allocated(id));
        if has_unassigned || function.syntax.is_excerpt || function.instrs.ids().any(|id| function.is_call(id)) {
            return None;
        }
        let profile = self.coalesced_profile()?;
        let usage = Usage::new(function, |set| profile.peak_of(set));
        Some((budget, budget.occupancy(usage, !function.mentions_vregs())))
    }
}
