//! The pressure in each set at each instruction, from one backward pass over each block.
//!
//! An instruction needs room at two moments: as it starts, for what is live and for its early clobbers, and as it ends,
//! for what is live and for its results, dead or not. Its pressure is the greater, as in `GCNUpwardRPTracker`.

use std::ops::Range;

use mir_model::cancel::checkpoint;
use mir_model::dataflow::{Access, Accesses, Kind, Liveness, Set, SetId, SlotIndex, Var};
use mir_model::graph::CycleId;
use mir_model::ids::{Id, IdVec};
use mir_model::ir::{Function, InstrId};
use mir_model::lazy::Lazy;
use mir_model::target::LaneMask;

use crate::Facts;

pub struct Profile {
    pub sets: IdVec<SetId, Set>,
    /// Per set, the weight at each slot.
    weights: IdVec<SetId, Vec<u32>>,
    /// Per slot. A debug instruction has the pressure of what follows it, and is never the place of a peak.
    is_debug: Vec<bool>,
    /// The greatest weight of virtual registers between two instructions.
    most_virtual: IdVec<SetId, u32>,
    has_virtual: IdVec<SetId, bool>,
    /// For each call and set, the weight of the virtual registers that are live both before and after it, if any are.
    pub(super) across_calls: Vec<(InstrId, SetId, u32)>,
    /// Per set and loop, the slot of the peak.
    loop_peaks: Lazy<IdVec<SetId, IdVec<CycleId, Option<SlotIndex>>>>,
}

/// The most registers of one set that are live at once, in whole registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Peak {
    pub set: &'static str,
    pub registers: u32,
    pub limit: Option<u32>,
}

impl Profile {
    pub(super) fn new(function: &Function, liveness: &Liveness) -> Self {
        let accesses = &liveness.accesses;
        let sets = accesses.sets.sets.clone();
        let mut weights = IdVec::filled(sets.len(), vec![0; accesses.slots()]);
        let mut most_virtual = IdVec::filled(sets.len(), 0);
        let mut across_calls = Vec::new();
        let mut tracker = Tracker {
            accesses,
            live: IdVec::filled(accesses.vars(), 0),
            virtual_weight: vec![0; sets.len()],
            physical_weight: vec![0; sets.len()],
            has_virtual: IdVec::filled(sets.len(), false),
        };
        let is_allocated = !function.mentions_vregs();
        for block in function.blocks() {
            checkpoint();
            if is_allocated && function.slots(block).all(|slot| accesses.at(slot).is_empty()) {
                continue;
            }
            tracker.virtual_weight.copy_from_slice(liveness.leaving(block));
            tracker.physical_weight.fill(0);
            liveness.mentioned_live_outs(block).for_each(|(var, lanes)| tracker.live[var] = lanes);
            let instrs = function.instrs_of(block).map(Some).chain([None]);
            for (slot, instr) in function.slots(block).rev().zip(instrs.rev()) {
                let call = instr.filter(|&instr| function.is_call(instr));
                let across = |weights: &[u32]| {
                    let Some(call) = call else { return };
                    let filled = sets.ids().zip(weights).filter(|(_, weight)| **weight > 0);
                    across_calls.extend(filled.map(|(set, &weight)| (call, set, weight)));
                };
                let report = |set, weight: u32| {
                    let most = &mut weights[set][slot];
                    *most = weight.max(*most);
                };
                let has_clobbers = is_allocated && instr.is_some_and(|instr| lists_clobbers(function, instr));
                tracker.recede(accesses.at(slot), has_clobbers, report, across);
                for (most, &weight) in most_virtual.iter_mut().zip(&tracker.virtual_weight) {
                    *most = weight.max(*most);
                }
            }
            if tracker.physical_weight.iter().any(|&weight| weight > 0) {
                tracker.live.iter_mut().skip(function.vregs.len()).for_each(|lanes| *lanes = 0);
            }
        }
        share_within_groups(function, &mut weights);
        let mut is_debug = vec![false; accesses.slots()];
        function.instrs.ids().filter(|&it| function.is_debug(it)).for_each(|it| is_debug[function.slot(it)] = true);
        let mut profile = Self {
            sets,
            is_debug,
            weights,
            most_virtual,
            has_virtual: tracker.has_virtual,
            across_calls,
            loop_peaks: Lazy::default(),
        };
        if let Some(budget) = function.target().arch().budget(function) {
            let limits: Vec<_> = profile
                .sets
                .iter()
                .map(|set| Some(budget.limit(set.name, set.limit?, |name| profile.peak_of(name))))
                .collect();
            profile.sets.iter_mut().zip(limits).for_each(|(set, limit)| set.limit = limit);
        } else if function.keeps_frame_pointer() {
            let subtarget = &function.subtarget;
            for set in profile.sets.iter_mut() {
                let taken = set.members(subtarget).any(|reg| subtarget.is_frame_pointer(reg));
                set.limit = set.limit.map(|limit| limit - u32::from(taken));
            }
        }
        profile
    }

    /// The set with LLVM's name `name`, and where it peaks.
    pub fn fullest_of(&self, name: &str) -> Option<(SetId, SlotIndex)> {
        let set = self.sets.ids().find(|&set| self.sets[set].name == name)?;
        Some((set, self.fullest(set, self.slots())?))
    }

    /// The peak of the set `name`, in whole registers.
    pub fn peak_of(&self, name: &str) -> u32 {
        self.fullest_of(name).map_or(0, |(set, slot)| self.at(set, slot))
    }

    /// In whole registers.
    pub fn at(&self, set: SetId, slot: SlotIndex) -> u32 {
        self.sets[set].registers(self.weights[set][slot])
    }

    /// The first of `slots` with the most pressure.
    pub fn fullest(&self, set: SetId, slots: impl Iterator<Item = SlotIndex>) -> Option<SlotIndex> {
        slots.min_by_key(|&slot| (!self.weights[set][slot], self.is_debug[slot], slot))
    }

    pub fn peak(&self, set: SetId, slot: SlotIndex) -> Peak {
        Peak { set: self.sets[set].label, registers: self.at(set, slot), limit: self.sets[set].limit }
    }

    /// Where each set worth showing peaks among `slots`, the fullest first. Empty sets are left out.
    pub fn peaks(&self, slots: impl Iterator<Item = SlotIndex> + Clone) -> Vec<(SetId, SlotIndex)> {
        self.fullest_first(self.sets.ids().filter_map(|set| Some((set, self.fullest(set, slots.clone())?))))
    }

    /// The same for `cycle` and the loops inside it.
    pub fn loop_peaks(&self, facts: &Facts, cycle: CycleId) -> Vec<(SetId, SlotIndex)> {
        let all = self.loop_peaks.get(|| self.sets.ids().map(|set| self.loop_peaks_of(facts, set)).collect());
        self.fullest_first(all.entries().filter_map(|(set, peaks)| Some((set, peaks[cycle]?))))
    }

    fn loop_peaks_of(&self, facts: &Facts, set: SetId) -> IdVec<CycleId, Option<SlotIndex>> {
        let cycles = facts.cycles();
        let mut peaks = IdVec::filled(cycles.len(), None);
        for block in facts.function.blocks() {
            if let Some(cycle) = cycles.innermost(block) {
                peaks[cycle] = self.fullest(set, facts.function.slots(block).chain(peaks[cycle]));
            }
        }
        for cycle in cycles.ids().rev() {
            if let Some(parent) = cycles.parent(cycle) {
                peaks[parent] = self.fullest(set, peaks[parent].into_iter().chain(peaks[cycle]));
            }
        }
        peaks
    }

    /// Orders sets by how much of their limit they take at their slots, and then by label, since a profile of loops finds
    /// them in another order. Empty and minor sets are dropped.
    fn fullest_first(&self, peaks: impl Iterator<Item = (SetId, SlotIndex)>) -> Vec<(SetId, SlotIndex)> {
        let mut peaks: Vec<_> =
            peaks.filter(|&(set, slot)| self.at(set, slot) > 0 && self.sets[set].is_worth_showing()).collect();
        let fill = |&(set, slot): &(SetId, SlotIndex)| {
            self.sets[set].limit.map_or(0.0, |limit| f64::from(self.at(set, slot)) / f64::from(limit))
        };
        peaks.sort_by(|a, b| fill(b).total_cmp(&fill(a)).then_with(|| self.sets[a.0].label.cmp(self.sets[b.0].label)));
        peaks
    }

    pub fn slots(&self) -> Range<SlotIndex> {
        0..self.weights.first().map_or(0, Vec::len)
    }

    /// The most virtual registers of `set` that are live between two instructions.
    pub fn most_virtual(&self, set: SetId) -> u32 {
        self.sets[set].registers(self.most_virtual[set])
    }

    /// Whether no instruction writes a virtual register of `set`.
    pub(crate) fn is_allocated(&self, set: SetId) -> bool {
        !self.has_virtual[set]
    }

    /// The slots at which `set` is over its limit, each with the registers that are live.
    pub(super) fn excesses(&self, set: SetId) -> impl Iterator<Item = (SlotIndex, u32)> {
        let capacity = self.sets[set].capacity().unwrap_or(u32::MAX);
        self.slots()
            .filter(move |&slot| self.weights[set][slot] > capacity && !self.is_debug[slot])
            .map(move |slot| (slot, self.at(set, slot)))
    }
}

/// Whether the opcode's implicit defs are too many to be results, as those of `VZEROUPPER` are.
fn lists_clobbers(function: &Function, instr: InstrId) -> bool {
    function.desc(instr).is_some_and(|desc| desc.implicit_defs().len() >= 8)
}

/// The members of a bundle act at once, and so do the PHIs of a block.
fn share_within_groups(function: &Function, weights: &mut [Vec<u32>]) {
    for block in function.blocks() {
        let first = function.slots(block).start;
        let instrs = function.instrs_of(block);
        let phis = instrs.clone().take_while(|&instr| function.is_phi(instr)).count();
        for weights in weights.iter_mut() {
            let most = weights[first..first + phis].iter().copied().max().unwrap_or_default();
            weights[first..first + phis].fill(most);
        }
        for (slot, instr) in (first..).zip(instrs).skip(1) {
            if function.is_inside_bundle(instr) {
                weights.iter_mut().for_each(|weights| weights[slot] = weights[slot - 1]);
            }
        }
    }
}

/// The live lanes of the registers that the present block mentions, and the weight of all that are live.
struct Tracker<'a> {
    accesses: &'a Accesses,
    live: IdVec<Var, LaneMask>,
    virtual_weight: Vec<u32>,
    physical_weight: Vec<u32>,
    has_virtual: IdVec<SetId, bool>,
}

impl Tracker<'_> {
    /// Moves from after a slot to before it, and reports each set's weight at the slot's two moments. `across`
    /// gets the weights of the virtual registers that pass it by. With `has_clobbers`, dead results need no room.
    fn recede(
        &mut self,
        accesses: &[Access],
        has_clobbers: bool,
        mut report: impl FnMut(SetId, u32),
        across: impl FnOnce(&[u32]),
    ) {
        let (reads, writes) = accesses.split_at(accesses.iter().take_while(|access| access.kind == Kind::Read).count());
        if !has_clobbers {
            writes.iter().for_each(|write| self.set(write.var, self.live[write.var] | write.lanes));
        }
        self.report(&mut report);
        writes.iter().for_each(|write| self.set(write.var, self.live[write.var] & !write.killed()));
        across(&self.virtual_weight);
        reads.iter().for_each(|read| self.set(read.var, self.live[read.var] | read.lanes));
        let mut before = Vec::new();
        for write in writes.iter().filter(|write| write.is_early_clobber) {
            before.push((write.var, self.live[write.var]));
            self.set(write.var, self.live[write.var] | write.lanes);
        }
        self.report(&mut report);
        before.into_iter().rev().for_each(|(var, lanes)| self.set(var, lanes));
    }

    #[inline]
    fn report(&self, report: &mut impl FnMut(SetId, u32)) {
        for (set, (of_virtual, of_physical)) in self.virtual_weight.iter().zip(&self.physical_weight).enumerate() {
            report(SetId::new(set), of_virtual.wrapping_add(*of_physical));
        }
    }

    #[inline]
    fn set(&mut self, var: Var, lanes: LaneMask) {
        let old = std::mem::replace(&mut self.live[var], lanes);
        if old == lanes {
            return;
        }
        let footprint = self.accesses.footprint(var);
        if let Some(set) = footprint.set {
            let is_virtual = self.accesses.is_virtual(var);
            self.has_virtual[set] |= is_virtual;
            let totals = if is_virtual { &mut self.virtual_weight } else { &mut self.physical_weight };
            let total = &mut totals[set.index()];
            *total = total.wrapping_add(footprint.weight_of(lanes)).wrapping_sub(footprint.weight_of(old));
        }
    }
}
