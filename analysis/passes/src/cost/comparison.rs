//! What changed in each region between two versions of a function.
//!
//! This is the scoreboard of LLVM's SandboxIR regions. That one follows each edit; this one compares the two ends, so
//! an instruction that came and went leaves no trace. Within a region, instructions of one shape cancel wherever they
//! stand. They cost the same, so the cost added less the cost erased is the change in the region's total. Where only
//! some of one shape went, the instruction diff says which.

use std::cell::LazyCell;
use std::sync::Arc;

use mir_model::cancel::checkpoint;
use mir_model::graph::CycleId;
use mir_model::ids::{BlockId, Id, InstrId, id, ids};
use mir_model::lazy::Lazy;
use rustc_hash::FxHashMap;

use super::probabilities::carried_over;
use super::projection::Projection;
use super::time::difference;
use super::{Bound, CostSum, FunctionCosts, Region, Time};
use crate::Facts;
use crate::diff::{InstrDiff, Pairing, match_blocks, match_loops};

/// In cycles. A smaller change in time would be written as zero.
const LEAST_CHANGE: f64 = 0.005;

/// In cycles. Costs have single precision, so a smaller difference is none.
const NOISE: f64 = 5e-7;

/// Regions are those of `current`, which is the text on the screen.
pub struct Comparison {
    pub current: Arc<FunctionCosts>,
    pub baseline: Arc<FunctionCosts>,
    /// `baseline` is what a pass makes of `current`, and so the later of the two.
    pub looks_ahead: bool,
    /// Check lines do not say which definition a use above it reads, so chains and live ranges may be broken there.
    pub has_data_flow: bool,
    /// The two claim the same source and do different things, which voids every delta in time.
    pub behaves_otherwise: bool,
    blocks: Pairing<BlockId>,
    loops: Pairing<CycleId>,
    /// The baseline's side of each marked region.
    marked: Vec<(Vec<InstrId>, CostSum, Time)>,
    instrs: Lazy<InstrDiff>,
    /// The baseline with the probabilities of `current`, where those differ.
    reweighted: Lazy<Option<FunctionCosts>>,
}

/// A region's totals in the earlier and the later version.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub old: CostSum,
    pub new: CostSum,
    /// The old and the new, if both are known.
    pub times: Option<(Time, Time)>,
    /// The same with the probabilities of the text on the screen in both, where that makes a difference.
    pub times_of_code: Option<(Time, Time)>,
    /// See [`FunctionCosts::has_only_size`].
    pub has_only_size: bool,
    /// Both versions have the region.
    pub is_matched: bool,
    /// See [`Comparison::has_data_flow`].
    pub has_data_flow: bool,
    /// The two should be one program and are not, so their times cannot be compared.
    pub behaves_otherwise: bool,
    /// GlobalISel has given one of the two up, so that code never runs.
    pub is_fallback: bool,
}

/// Instructions of the earlier and of the later version that have no equal in the other.
pub struct Score {
    pub erased: Vec<InstrId>,
    pub added: Vec<InstrId>,
    pub before: CostSum,
    pub after: CostSum,
}

id! {
    /// A position among a region's members.
    Member
}

impl Comparison {
    pub fn new(current: Arc<FunctionCosts>, baseline: Arc<FunctionCosts>, looks_ahead: bool) -> Self {
        let blocks = match_blocks(&current.skeleton, &baseline.skeleton);
        let loops = match_loops(&current.skeleton, &baseline.skeleton, &blocks);
        let (marked, instrs) = Default::default();
        let mut comparison = Self {
            current,
            baseline,
            looks_ahead,
            has_data_flow: true,
            behaves_otherwise: false,
            blocks,
            loops,
            marked,
            instrs,
            reweighted: Lazy::default(),
        };
        comparison.marked = comparison.marked_counterparts();
        comparison
    }

    /// From the earlier version to the later.
    pub fn instrs(&self) -> &InstrDiff {
        self.instrs.get(|| {
            let (old, new) = self.in_order(&self.current, &self.baseline);
            InstrDiff::new(&old.facts(), &new.facts())
        })
    }

    /// Whether [`Self::instrs`] is known already.
    pub fn has_instrs(&self) -> bool {
        self.instrs.if_computed().is_some()
    }

    /// [`Self::instrs`], given the facts of the two.
    pub fn instrs_of(&self, current: &Facts, baseline: &Facts) -> &InstrDiff {
        let (old, new) = self.in_order(current, baseline);
        self.instrs.get(|| InstrDiff::new(old, new))
    }

    /// Returns the two as `(old, new)`.
    pub fn in_order<T>(&self, current: T, baseline: T) -> (T, T) {
        if self.looks_ahead { (current, baseline) } else { (baseline, current) }
    }

    /// The baseline's region for a function, loop or block.
    pub fn counterpart(&self, region: Region) -> Option<Region> {
        match region {
            Region::Function => Some(region),
            Region::Marked(_) => None,
            Region::Loop(cycle) => self.loops.to_old[cycle].map(Region::Loop),
            Region::Block(block) => self.blocks.to_old[block].map(Region::Block),
        }
    }

    /// The baseline's loops and blocks that `current` lacks.
    pub fn unmatched(&self) -> impl Iterator<Item = Region> {
        self.baseline.regions().filter(|&region| match region {
            Region::Loop(cycle) => self.loops.to_new[cycle].is_none(),
            Region::Block(block) => self.blocks.to_new[block].is_none(),
            _ => false,
        })
    }

    /// In constant time, after the first call.
    pub fn change(&self, region: Region) -> Change {
        let baseline = match region {
            Region::Marked(index) => {
                Some((self.marked[index].1, self.baseline.subtarget.cost_cpu().map(|_| self.marked[index].2)))
            }
            _ => self.counterpart(region).map(|partner| (self.baseline.total(partner), self.baseline.time(partner))),
        };
        let (sum, time) = baseline.unwrap_or((CostSum::default(), Some(Time::default())));
        let (old, new) = self.in_order(self.current.total(region), sum);
        let is_fallback = self.current.is_abandoned || self.baseline.is_abandoned;
        let times = if self.has_data_flow && !is_fallback { self.current.time(region).zip(time) } else { None };
        let reweighted = || {
            let find =
                || Some(self.baseline.with_probabilities(carried_over(&self.current, &self.baseline, &self.blocks)?));
            self.reweighted.get(find).as_ref()?.time(self.counterpart(region)?)
        };
        Change {
            old,
            new,
            times_of_code: times.and_then(|(own, _)| Some(self.in_order(own, reweighted()?))),
            times: times.map(|(own, other)| self.in_order(own, other)),
            has_only_size: self.current.has_only_size(),
            is_matched: baseline.is_some(),
            has_data_flow: self.has_data_flow,
            behaves_otherwise: self.behaves_otherwise,
            is_fallback,
        }
    }

    /// Whether the region's instructions or its time changed. A function also changes with how often they run; that
    /// would mark every block below an edited branch.
    pub fn has_changed(&self, region: Region) -> bool {
        let change = self.change(region);
        change.old.fingerprint != change.new.fingerprint
            || change.time_delta().is_some_and(|(delta, _)| delta.cycles.abs() >= LEAST_CHANGE)
            || (region == Region::Function && (change.weighted_delta() != 0.0 || self.occupancies().is_some()))
    }

    /// Whether a marked region or a loop is slower by more than `threshold`. The loops around a slower one are not, as
    /// they would only repeat its change.
    pub fn is_regression(&self, region: Region, threshold: f32) -> bool {
        let rise = |region| self.change(region).rise_above(threshold.into());
        let Some(own) = rise(region) else { return false };
        let explains = |&inner: &_| rise(Region::Loop(inner)).is_some_and(|inner| inner.weighted >= 0.9 * own.weighted);
        match region {
            Region::Loop(cycle) => !self.current.cycles().children(cycle).iter().any(explains),
            _ => matches!(region, Region::Marked(_)),
        }
    }

    /// The changed regions, without the blocks that only repeat their loop or function.
    pub fn changed_regions(&self) -> impl Iterator<Item = Region> {
        self.current.regions().filter(|&region| self.has_changed(region) && !self.current.is_duplicate(region))
    }

    /// Whether the function, a loop or a marked region has got faster.
    pub fn has_saving(&self) -> bool {
        let mut regions = self.current.regions().filter(|region| !matches!(region, Region::Block(_)));
        regions.any(|region| self.change(region).time_delta().is_some_and(|(delta, _)| delta.cycles <= -NOISE))
    }

    /// The old and the new occupancy, if they differ.
    pub fn occupancies(&self) -> Option<(u32, u32)> {
        Some(self.in_order(self.current.occupancy?, self.baseline.occupancy?)).filter(|(old, new)| old != new)
    }

    /// The baseline's instructions in `region`.
    pub fn baseline_members(&self, region: Region) -> Vec<InstrId> {
        match region {
            Region::Marked(index) => self.marked[index].0.clone(),
            _ => self.counterpart(region).map_or_else(Vec::new, |partner| self.baseline.members(partner)),
        }
    }

    /// In time linear in the size of the region.
    pub fn score(&self, region: Region) -> Score {
        checkpoint();
        let (old_costs, new_costs) = self.in_order(&*self.current, &*self.baseline);
        let (old, new) = self.in_order(self.current.members(region), self.baseline_members(region));
        let mut pairs = Pairing::<Member>::new(new.len(), old.len());
        let change = self.change(region);
        if change.old.fingerprint != change.new.fingerprint {
            let to_old = &self.instrs().instrs.to_old;
            for (member, &instr) in new.iter().enumerate() {
                let partner = to_old[instr].filter(|&partner| old_costs.shape(partner) == new_costs.shape(instr));
                if let Some(partner) = partner.and_then(|partner| old.binary_search(&partner).ok()) {
                    pairs.pair(Member::new(member), Member::new(partner));
                }
            }
        }
        pairs.pair_in_order(shapes(new_costs, &new), shapes(old_costs, &old));
        let single = |members: Vec<InstrId>, partners: &[Option<Member>]| -> Vec<_> {
            members.into_iter().zip(partners).filter(|pair| pair.1.is_none()).map(|pair| pair.0).collect()
        };
        let (erased, added) = (single(old, &pairs.to_new), single(new, &pairs.to_old));
        let (before, after) = (old_costs.sum(erased.iter().copied()), new_costs.sum(added.iter().copied()));
        Score { erased, added, before, after }
    }

    /// Marking a region changes no cost, so one that the baseline lacks is compared with the code that stood in its place.
    fn marked_counterparts(&self) -> Vec<(Vec<InstrId>, CostSum, Time)> {
        let Self { current, baseline, .. } = self;
        let by_name: FxHashMap<_, _> = baseline.marked.iter().map(|region| (&region.name, region)).collect();
        let projection = LazyCell::new(|| {
            let pairs = self.instrs().instrs.clone();
            let pairs = if self.looks_ahead { pairs.reversed() } else { pairs };
            (Projection::new(current, baseline, &pairs), baseline.facts())
        });
        let counterparts = current.marked.iter().map(|region| {
            let (members, time) = match by_name.get(&region.name) {
                Some(same) => (same.members.clone(), same.time),
                None => {
                    let members = projection.0.apply(&region.members);
                    let time = Time::of_members(&projection.1, &members);
                    (members, time)
                }
            };
            let sum = baseline.sum(members.iter().copied());
            (members, sum, time)
        });
        counterparts.collect()
    }
}

fn shapes<'a>(costs: &'a FunctionCosts, members: &'a [InstrId]) -> impl DoubleEndedIterator<Item = (Member, u64)> {
    ids(0..members.len()).zip(members.iter().map(|&instr| costs.shape(instr)))
}

impl Change {
    pub fn delta(&self) -> f64 {
        difference(self.old.cost, self.new.cost)
    }

    /// Each version is weighted by its own frequencies.
    pub fn weighted_delta(&self) -> f64 {
        difference(self.old.weighted, self.new.weighted)
    }

    pub fn size_delta(&self) -> i64 {
        i64::from(self.new.instructions) - i64::from(self.old.instructions)
    }

    /// Whether instructions of unknown cost came or went, so that the deltas tell only a part.
    pub fn is_partial(&self) -> bool {
        self.old.unknown_fingerprint != self.new.unknown_fingerprint
    }

    /// What the branches' probabilities did to the time. It is no saving, and no part of [`Self::time_delta`].
    pub fn by_probabilities(&self) -> Time {
        let delta = |(old, new): (Time, Time)| new.since(old);
        self.times.zip(self.times_of_code).map_or_else(Time::default, |(all, code)| delta(all).since(delta(code)))
    }

    /// What the code did to the time.
    pub fn time_delta(&self) -> Option<(Time, Bound)> {
        let (old, new) = self.times_of_code.or(self.times)?;
        let delta = new.since(old);
        Some((delta, if self.behaves_otherwise { Bound::Unknown } else { Bound::of(self, delta.cycles) }))
    }

    /// Whether both times are known, and are not surely the same.
    pub fn may_differ_in_time(&self) -> bool {
        self.time_delta().is_some_and(|(delta, bound)| bound != Bound::Exact || delta.cycles.abs() >= NOISE)
    }

    /// The rise in time, if that is surely above `threshold`.
    pub(crate) fn rise_above(&self, threshold: f64) -> Option<Time> {
        let (delta, bound) = self.time_delta()?;
        (self.is_matched && delta.cycles > threshold + 1e-6 && bound != Bound::Unknown).then_some(delta)
    }
}
