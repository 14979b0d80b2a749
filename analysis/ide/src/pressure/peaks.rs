//! The peaks of functions, loops and blocks, and `high-pressure`.

use std::fmt::Write;

use itertools::Itertools;
use mir_model::arch::{Limiter, Occupancy};
use mir_model::dataflow::{SetId, SlotIndex};
use mir_model::ids::{BlockId, InstrId};
use mir_passes::pressure::{Peak, Profile, Shortage};
use mir_syntax::TextRange;

use super::{occupants, slot_link};
use crate::{Code, Diagnostic, Hint, Links, Rank, Severity, View, code, list, plural};

pub(super) const HIGH_PRESSURE: Code = Code {
    name: "high-pressure",
    severity: Severity::Information,
    summary: "More registers of one kind are live than can be allocated, or cross a call than it preserves, so the \
              allocator is likely to spill. It marks the worst place in each loop nest, or else in the function.",
    example: "bb.0:\n  liveins: $xmm0\n  %0:fr32 = COPY $xmm0\n  \
              CALL64pcrel32 &g, csr_64, implicit $rsp, implicit $ssp\n  $xmm0 = COPY %0\n  RET 0, $xmm0\n",
};

pub(super) fn diagnostics(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    let function = &view.function;
    out.extend(view.shortages().iter().map(|shortage| {
        let range = match function.at_slot(shortage.slot) {
            (_, Some(instr)) => function.instr_syntax(instr).opcode,
            (block, None) => function.block_syntax(block).label,
        };
        Diagnostic::new(&HIGH_PRESSURE, range, shortage_words(shortage)).about(shortage.set)
    }));
}

fn shortage_words(&Shortage { set, needed, available, is_at_call, .. }: &Shortage) -> String {
    if !is_at_call {
        return format!("{set} pressure peaks at {needed}, {} over the limit of {available}", needed - available);
    }
    let values = if needed == 1 { "value crosses" } else { "values cross" };
    let preserved = if available == 0 { "none".to_owned() } else { available.to_string() };
    format!("{needed} {set} {values} this call, which preserves {preserved}")
}

/// What the finding on `instr` means.
pub(super) fn shortage_hover(view: &View<'_>, instr: InstrId) -> Option<String> {
    let shortage = view.shortages().iter().find(|shortage| shortage.slot == view.function.slot(instr))?;
    let profile = view.profile()?;
    let set = profile.sets.ids().find(|&set| profile.sets[set].label == shortage.set)?;
    let live = occupants::list(view, set, instr).unwrap_or_default();
    Some(format!("**Likely to spill**: {}. Constants and addresses are not counted.{live}", shortage_words(shortage)))
}

pub(super) fn unknown_hint(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    if let Some(name) = view.name_in(range) {
        out.extend(view.profile().is_none().then(|| Hint::new(name, "pressure unknown")));
    } else if view.function.mentions_vregs() && view.loops_in(range).next().is_some() {
        // `header_hints` will need it, and the request's other thread is coalescing for that meanwhile.
        view.profile();
    }
}

pub(super) fn header_hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let name = view.name_in(range);
    if name.is_none() && view.loops_in(range).next().is_none() {
        return;
    }
    let partial = name.is_none().then(|| view.profile_of_loops(view.loops_in(range).map(|it| it.0))).flatten();
    let Some(coalesced) = partial.as_ref().or_else(|| view.coalesced_profile()) else { return };
    let Some(profile) = partial.as_ref().or_else(|| view.profile()) else { return };
    let mut hint = |at, find: &dyn Fn(&Profile) -> Vec<(SetId, SlotIndex)>| {
        let peaks = find(profile);
        let later = find(coalesced);
        let is_short = later.iter().any(|&peak| is_over(coalesced, peak));
        let shown = peaks.into_iter().enumerate().filter(|&(rank, peak)| {
            (rank == 0 && !is_idle(view, profile.peak(peak.0, peak.1))) || is_over(profile, peak)
        });
        let words = |(_, peak): (usize, (SetId, SlotIndex))| {
            let before = profile.peak(peak.0, peak.1);
            let after = later.iter().map(|&(set, slot)| coalesced.peak(set, slot)).find(|it| it.set == before.set);
            let after = after.filter(|after| is_notable(before, *after));
            fraction(profile, peak) + &after.map_or(String::new(), |it| format!(" ({} coalesced)", it.registers))
        };
        let shown: Vec<_> = shown.map(words).collect();
        let rank = if is_short { Rank::Finding } else { Rank::Background };
        out.extend((!shown.is_empty()).then(|| Hint::new(at, format!("peak {}", shown.join(", "))).ranked(rank)));
    };
    if let Some(name) = name {
        hint(name, &|profile| profile.peaks(profile.slots()));
    }
    for (cycle, header) in view.loops_in(range) {
        hint(header, &|profile| profile.loop_peaks(view, cycle));
    }
}

/// A GPU has so many registers that a peak far below its limit matters only where it limits the occupancy.
fn is_idle(view: &View<'_>, peak: Peak) -> bool {
    let is_limiter = |(_, occupancy): (_, Occupancy)| matches!(occupancy.limiter, Limiter::Registers { .. });
    view.function.target().has_divergence()
        && !view.options.shows_idle
        && peak.limit.is_some_and(|limit| 2 * peak.registers < limit)
        && !view.occupancy().is_some_and(is_limiter)
}

/// Whether coalescing moves a peak across its limit, or by a tenth of that.
fn is_notable(before: Peak, after: Peak) -> bool {
    before.limit.is_some_and(|limit| {
        (before.registers > limit) != (after.registers > limit)
            || 10 * before.registers.abs_diff(after.registers) >= limit
    })
}

pub(super) fn instruction_hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let Some(profile) = view.profile() else { return };
    let function = &view.function;
    for instr in function.instrs_in(range).filter(|&instr| !function.is_debug(instr)) {
        // A steady order reads better down a column than the fullest first.
        let sets = profile.peaks(std::iter::once(function.slot(instr))).into_iter().sorted();
        let label = sets.map(|peak| fraction(profile, peak)).join(", ");
        out.extend((!label.is_empty()).then(|| Hint::new(function.instr_syntax(instr).range, label)));
    }
}

pub(super) fn function_hover(view: &View<'_>) -> Option<String> {
    let Some(profile) = view.profile() else {
        let reason = "too many registers are live across too many blocks to follow within the work budget";
        return Some(format!("**Register pressure** is unknown: {reason}."));
    };
    let peaks = Some(profile.peaks(profile.slots())).filter(|peaks| !peaks.is_empty())?;
    let mut text = "**Peak register pressure**\n".to_owned();
    for peak @ (set, slot) in peaks {
        _ = write!(text, "\n- {} at {}", sentence(profile, peak), slot_link(view, slot));
        if profile.sets[set].limit.is_some() && profile.sets[set].name != profile.sets[set].label {
            _ = write!(text, " (LLVM's set {})", code(profile.sets[set].name));
        }
        let coalesced = view.coalesced_profile()?.peak_of(profile.sets[set].name);
        if coalesced != profile.at(set, slot) {
            _ = write!(text, "; likely {coalesced} after coalescing");
        }
    }
    let broken = view.function.syntax.instrs.iter().filter(|instr| instr.is_broken).count();
    if broken > 0 {
        _ = write!(text, "\n\nThis is an estimate, as {} did not parse.", plural(broken, "line"));
    }
    Some(text)
}

pub(super) fn block_hover(view: &View<'_>, block: BlockId) -> Option<String> {
    let profile = view.profile()?;
    let mut rows = String::new();
    let mut row = |title: &str, peaks: Vec<(SetId, SlotIndex)>| {
        let peaks = peaks.into_iter().map(|peak| format!("{} at {}", sentence(profile, peak), slot_link(view, peak.1)));
        if peaks.len() > 0 {
            _ = write!(rows, "\n- {title}: {}", peaks.format("; "));
        }
    };
    row("Peak of the block", profile.peaks(view.function.slots(block)));
    if let Some(cycle) = view.cycles().innermost(block).filter(|&cycle| view.cycles().blocks(cycle).len() > 1) {
        row("Peak of its loop", view.loop_peaks(cycle));
    }
    if let Some(live) = view.live_in(block).filter(|live| live.len() > 0) {
        _ = write!(rows, "\n- Live in: {}", list(live.map(|vreg| view.vreg_link(vreg))));
    }
    (!rows.is_empty()).then(|| format!("**Register pressure**\n{rows}"))
}

pub(super) fn instruction_hover(view: &View<'_>, instr: InstrId) -> Option<String> {
    let profile = view.profile()?;
    let slot = view.function.slot(instr);
    let sets = Some(profile.peaks(std::iter::once(slot))).filter(|sets| !sets.is_empty())?;
    let here: Vec<_> = sets.iter().map(|&peak| sentence(profile, peak)).collect();
    let mut text = format!("**Register pressure** here: {}", here.join(", "));
    let is_listed = |set: SetId| view.shortages().iter().any(|it| it.slot == slot && it.set == profile.sets[set].label);
    for &(set, _) in sets.iter().filter(|peak| !is_listed(peak.0)) {
        if let Some(scope) = peak_of(view, profile, set, instr) {
            _ = write!(text, "\n\nThis is the {} peak of {scope}.", profile.sets[set].label);
            text += &occupants::list(view, set, instr).unwrap_or_default();
        }
    }
    Some(text)
}

/// The widest region that peaks at `instr`.
fn peak_of(view: &View<'_>, profile: &Profile, set: SetId, instr: InstrId) -> Option<String> {
    let function = &view.function;
    let slot = function.slot(instr);
    let block = function.parent(instr);
    let is_peak = |peaks: Vec<(SetId, SlotIndex)>| peaks.contains(&(set, slot));
    if is_peak(profile.peaks(profile.slots())) {
        Some("the function".to_owned())
    } else if let Some(cycle) = view.cycles().innermost(block).filter(|&cycle| is_peak(view.loop_peaks(cycle))) {
        Some(format!("the loop at {}", view.block_link(view.cycles().header(cycle))))
    } else {
        is_peak(profile.peaks(function.slots(block))).then(|| view.block_link(block))
    }
}

fn is_over(profile: &Profile, (set, slot): (SetId, SlotIndex)) -> bool {
    profile.sets[set].limit.is_some_and(|limit| profile.at(set, slot) > limit)
}

/// `9/15 GPR`, or `4 unassigned` without a limit.
fn fraction(profile: &Profile, (set, slot): (SetId, SlotIndex)) -> String {
    let Peak { set, registers, limit } = profile.peak(set, slot);
    limit.map_or_else(|| format!("{registers} {set}"), |limit| format!("{registers}/{limit} {set}"))
}

/// `9 of 15 GPR`, or by how much it is over.
fn sentence(profile: &Profile, (set, slot): (SetId, SlotIndex)) -> String {
    let Peak { set, registers, limit } = profile.peak(set, slot);
    match limit {
        Some(limit) if registers > limit => {
            format!("{registers} {set} (**{} over** the limit of {limit})", registers - limit)
        }
        Some(limit) => format!("{registers} of {limit} {set}"),
        None => format!("{registers} {set}"),
    }
}
