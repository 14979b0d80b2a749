//! Register pressure, and the two ways to need fewer registers: reuse and sub-vector aliasing.

pub mod aliases;
mod forecast;
mod occupancy;
mod origins;
mod profile;
pub mod reuse;
#[cfg(test)]
mod tests;

use aliases::coalescer::Coalescing;
pub use forecast::Shortage;
use itertools::Itertools;
use mir_model::dataflow::{Liveness, LivenessOptions, Placement, SetId, SlotIndex};
use mir_model::graph::CycleId;
use mir_model::ids::{BlockId, Id, InstrId};
use mir_model::ir::VReg;
pub use profile::{Peak, Profile};

use super::Facts;

/// Lists of live-ins can be as large as blocks times registers. Past this many in all, there are none.
const LISTED_LIVE_INS: usize = 4_000_000;

/// The size of a live range in SSA form, and the function's peak in its pressure set.
pub struct Extent {
    pub instrs: usize,
    pub blocks: usize,
    pub peak: Option<Peak>,
}

impl Facts {
    /// `None` if it ran out of its step budget.
    pub fn liveness(&self) -> Option<&Liveness> {
        self.cache.liveness.get(|| Liveness::new(&self.function, LivenessOptions::default())).as_ref()
    }

    /// `None` if liveness ran out of its step budget. Most functions are asked for nothing else, so the liveness behind
    /// it, which is many times larger, is not kept.
    pub fn profile(&self) -> Option<&Profile> {
        self.cache.profile.get(|| self.profile_of(LivenessOptions::default()).map(|(profile, _)| profile)).as_ref()
    }

    /// A profile that is right within `loops` alone, where that is quicker to make. After allocation each block lists what
    /// is live into it, and on a CPU the limits do not depend on the rest of the function.
    pub fn profile_of_loops(&self, loops: impl Iterator<Item = CycleId>) -> Option<Profile> {
        let function = &self.function;
        if self.cache.profile.if_computed().is_some() || function.mentions_vregs() || function.target().has_divergence()
        {
            return None;
        }
        let mut skipped = vec![true; function.cfg.len()];
        let outermost = loops.sorted_by_key(|&cycle| self.cycles().depth(cycle));
        for cycle in outermost {
            if skipped[self.cycles().header(cycle).index()] {
                self.cycles().blocks(cycle).iter().for_each(|block| skipped[block.index()] = false);
            }
        }
        Some(self.profile_of(LivenessOptions { skipped: &skipped, ..Default::default() })?.0)
    }

    /// The virtual registers whose intervals LLVM has live into `block`; `None` if the lists are too large to make.
    pub fn live_in(&self, block: BlockId) -> Option<impl ExactSizeIterator<Item = VReg>> {
        let list = |liveness: &Liveness| liveness.live_ins(&self.function, LISTED_LIVE_INS);
        let lists =
            self.cache.live_ins.get(|| match self.function.target().arch().tracks_lanes(&self.function.subtarget) {
                true => list(&Liveness::new(
                    &self.function,
                    LivenessOptions { whole_registers: true, ..Default::default() },
                )?),
                false => list(self.liveness()?),
            });
        Some(lists.as_ref()?[block].iter().map(|&var| VReg::new(var.index())))
    }

    /// The peak over `instrs` of each set worth showing, the fullest first.
    pub fn peaks(&self, instrs: impl Iterator<Item = InstrId>) -> Vec<Peak> {
        let Some(profile) = self.profile() else { return Vec::new() };
        let slots: Vec<_> = instrs.map(|instr| self.function.slot(instr)).collect();
        profile.peaks(slots.iter().copied()).into_iter().map(|(set, slot)| profile.peak(set, slot)).collect()
    }

    /// The one peak that stands for the function: that of its fullest set, unless the values with no bank are more. On a
    /// GPU those count by their size, as they will in either bank.
    pub fn leading_peak(&self) -> Option<Peak> {
        let peaks_of = |profile: &Profile| -> Vec<_> {
            profile.peaks(profile.slots()).into_iter().map(|(set, slot)| profile.peak(set, slot)).collect()
        };
        let mut peaks = peaks_of(self.profile()?);
        if self.function.target().has_divergence() && peaks.iter().any(|peak| peak.limit.is_none()) {
            peaks = peaks_of(&self.profile_of(LivenessOptions { unassigned_bits: Some(32), ..Default::default() })?.0);
        }
        let fullest = *peaks.first()?;
        peaks.into_iter().find(|peak| peak.limit.is_none() && peak.registers > fullest.registers).or(Some(fullest))
    }

    /// Before and after `kept` takes over every use of `removed`. It analyses the whole function again.
    pub fn live_range_extension(&self, kept: VReg, removed: VReg) -> Option<[Extent; 2]> {
        let (profile, liveness) =
            self.profile_of(LivenessOptions { merge: Some((kept, removed)), ..Default::default() })?;
        let extent = |profile: &Profile, liveness: &Liveness| {
            let range = liveness.ranges(&self.function).of(kept);
            let set = liveness.accesses.footprint(kept.into()).set;
            let peak = set.and_then(|set| Some(profile.peak(set, profile.fullest(set, profile.slots())?)));
            Extent { instrs: range.instrs(&self.function).count(), blocks: 1 + range.live_in.len(), peak }
        };
        Some([extent(self.profile()?, self.liveness()?), extent(&profile, &liveness)])
    }

    /// Where each set worth showing peaks in `cycle` and the loops inside it, the fullest first.
    pub fn loop_peaks(&self, cycle: CycleId) -> Vec<(SetId, SlotIndex)> {
        self.profile().map_or_else(Vec::new, |profile| profile.loop_peaks(self, cycle))
    }

    /// `None` outside SSA form, where there is nothing to coalesce, and past the step budget.
    pub fn coalescing(&self) -> Option<&Coalescing> {
        self.cache.coalescing.get(|| aliases::coalescer::coalesce(self)).as_ref()
    }

    /// The pressure that the allocator will see.
    pub fn coalesced_profile(&self) -> Option<&Profile> {
        let coalesced = || self.coalescing().and_then(|_| self.coalesced_profile_without(&[]));
        self.cache.coalesced_profile.get(coalesced).as_ref().or_else(|| self.profile())
    }

    /// Where the allocator is likely to spill, in text order.
    pub fn shortages(&self) -> &[Shortage] {
        self.cache.forecast.get(|| forecast::find(self).unwrap_or_default())
    }

    /// A verdict for each virtual register that an instruction with a virtual result reads, in text order.
    pub fn reuse(&self) -> &[reuse::Reuse] {
        self.cache.reuse.get(|| reuse::decide(self).unwrap_or_default())
    }

    pub fn aliases(&self) -> &aliases::Aliases {
        self.cache.aliases.get(|| aliases::find(self))
    }

    fn coalesced_profile_without(&self, ignored: &[bool]) -> Option<Profile> {
        let placement = self.coalescing().map(|coalescing| coalescing as &dyn Placement);
        Some(self.profile_of(LivenessOptions { ignored, placement, ..Default::default() })?.0)
    }

    fn profile_of(&self, options: LivenessOptions<'_>) -> Option<(Profile, Liveness)> {
        let liveness = Liveness::new(&self.function, options)?;
        Some((Profile::new(&self.function, &liveness), liveness))
    }
}
