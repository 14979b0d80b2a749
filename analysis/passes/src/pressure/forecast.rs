//! Where will the allocator have to spill? Where more values are live than there are registers, or cross a call than
//! it preserves. Constants and addresses do not count, as it makes them again.

use std::collections::BTreeMap;

use mir_model::dataflow::{Set, SlotIndex};
use mir_model::graph::CycleId;
use mir_model::ids::{BlockId, Id};
use mir_model::ir::{Effect, Function, InstrId, Mask, RegClass, VReg};
use rustc_hash::FxHashMap;

use super::Profile;
use crate::Facts;

/// From this many virtual registers on, the forecast does not first look at the pressure as written.
const MANY_REGISTERS: usize = 150;

/// The worst shortage of one kind of register in a loop nest, or else in the function.
#[derive(Clone, Copy, Debug)]
pub struct Shortage {
    pub slot: SlotIndex,
    /// The set's label.
    pub set: &'static str,
    pub needed: u32,
    pub available: u32,
    /// The values cross a call, and `available` is what that preserves.
    pub is_at_call: bool,
}

/// `None` if liveness ran out of its step budget.
pub(super) fn find(facts: &Facts) -> Option<Vec<Shortage>> {
    let function = &facts.function;
    if function.vregs.is_empty() {
        return None;
    }
    let arch = function.target().arch();
    // Coalescing whole registers raises no pressure. So the code as written can only save the coalescer's work, and in a
    // large function it seldom does.
    let skips_written = function.vregs.len() >= MANY_REGISTERS && !arch.tracks_lanes(&function.subtarget);
    let without_constants;
    let profile = if !skips_written && shortages(function, facts.profile()?).is_empty() {
        facts.profile()?
    } else if arch.budget(function).is_some() {
        // The scheduler has a GPU's constants where it wants them.
        facts.coalesced_profile()?
    } else {
        let constants: Vec<_> = function.vregs.ids().map(|vreg| is_constant(function, vreg)).collect();
        without_constants = facts.coalesced_profile_without(&constants)?;
        &without_constants
    };
    let mut all = shortages(function, profile);
    all.extend(vectors_across_calls(facts, profile)?);
    Some(worst(facts, all))
}

fn is_constant(function: &Function, vreg: VReg) -> bool {
    function.single_def(vreg).is_some_and(|def| function.is_rematerialisable(def.instr))
}

/// A call may preserve the low half of a vector register, which is of no use to a whole vector. Only the calls with the
/// mask of one of them are looked at.
fn vectors_across_calls(facts: &Facts, of_all: &Profile) -> Option<Vec<Shortage>> {
    let function = &facts.function;
    let preserves_some = |&(call, mask): &(InstrId, Mask)| {
        of_all.sets.iter().any(|set| set.holds_vectors && preserved(function, set, call, mask) > 0)
    };
    let first = of_all.across_calls.iter().find_map(|it| Some((it.0, mask(function, it.0)?)));
    let Some((_, usual)) = first.filter(preserves_some) else { return Some(Vec::new()) };
    let mut known = FxHashMap::default();
    let survives =
        |class| function.target().class_members(class).any(|it| function.preserves(usual, it) != Some(false));
    let ignored = function.vregs.entries().map(|(vreg, info)| match info.class {
        RegClass::Class(class) => *known.entry(class).or_insert_with(|| survives(class)) || is_constant(function, vreg),
        _ => true,
    });
    let ignored: Vec<_> = ignored.collect();
    if !ignored.contains(&false) {
        return Some(Vec::new());
    }
    let profile = facts.coalesced_profile_without(&ignored)?;
    let crossings = profile.across_calls.iter().filter(|it| mask(function, it.0) == Some(usual));
    Some(crossings.filter_map(|&(call, set, weight)| at_call(function, call, &profile.sets[set], weight, 0)).collect())
}

fn shortages(function: &Function, profile: &Profile) -> Vec<Shortage> {
    let mut all = Vec::new();
    for (id, set) in profile.sets.entries().filter(|&(id, set)| set.is_worth_showing() && !profile.is_allocated(id)) {
        let Some(available) = set.limit else { continue };
        let shortage = |(slot, needed)| Shortage { slot, set: set.label, needed, available, is_at_call: false };
        all.extend(profile.excesses(id).map(shortage));
    }
    let mut known = BTreeMap::new();
    all.extend(profile.across_calls.iter().filter_map(|&(call, id, weight)| {
        let set = &profile.sets[id];
        let mask = mask(function, call)?;
        at_call(
            function,
            call,
            set,
            weight,
            *known.entry((id, mask)).or_insert_with(|| preserved(function, set, call, mask)),
        )
    }));
    all
}

fn at_call(function: &Function, call: InstrId, set: &Set, weight: u32, available: u32) -> Option<Shortage> {
    let needed = set.registers(weight);
    let is_known = set.limit.is_some() && set.is_worth_showing() && set.members(&function.subtarget).next().is_some();
    (needed > available && is_known).then(|| Shortage {
        slot: function.slot(call),
        set: set.label,
        needed,
        available,
        is_at_call: true,
    })
}

fn mask(function: &Function, call: InstrId) -> Option<Mask> {
    function.effects(call).find_map(|(_, effect)| if let Effect::Clobber(mask) = effect { Some(mask) } else { None })
}

/// The registers of `set` that the allocator can keep a value in across a call.
fn preserved(function: &Function, set: &Set, call: InstrId, mask: Mask) -> u32 {
    let subtarget = &function.subtarget;
    // A mask lists the link register, which the call itself writes.
    let written = || function.writes(call).filter_map(|(_, def)| def.physical());
    let is_taken = |reg| {
        (subtarget.is_frame_pointer(reg) && function.keeps_frame_pointer())
            || written().any(|other| function.target().overlap(other, reg))
    };
    set.members(subtarget).filter(|&reg| function.preserves(mask, reg) == Some(true) && !is_taken(reg)).count() as u32
}

/// One for each outermost loop, or one for a function whose loops have none.
fn worst(facts: &Facts, all: Vec<Shortage>) -> Vec<Shortage> {
    let cycles = facts.cycles();
    let nests: Vec<_> = cycles.ids().filter(|&cycle| cycles.parent(cycle).is_none()).collect();
    let mut by_nest = BTreeMap::<Option<CycleId>, (f64, Shortage)>::new();
    let mut block = BlockId::new(0);
    for shortage in all {
        // Most follow another in the same block.
        if !facts.function.slots(block).contains(&shortage.slot) {
            block = facts.function.at_slot(shortage.slot).0;
        }
        let weight = f64::from(shortage.needed - shortage.available) * facts.frequency(block);
        // Loops are numbered in preorder.
        let nest = cycles.innermost(block).map(|inner| nests[nests.partition_point(|&it| it <= inner) - 1]);
        let best = by_nest.entry(nest).or_insert((weight, shortage));
        if weight > best.0 {
            *best = (weight, shortage);
        }
    }
    if by_nest.len() > 1 {
        by_nest.remove(&None);
    }
    let mut kept: Vec<_> = by_nest.into_values().map(|(_, shortage)| shortage).collect();
    kept.sort_by_key(|shortage| shortage.slot);
    kept
}
