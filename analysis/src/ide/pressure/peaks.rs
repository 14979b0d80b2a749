//! The peaks of functions, loops and blocks, and `high-pressure`.

use std::fmt::Write;

use itertools::Itertools;
use mir_syntax::TextRange;

use super::{occupants, slot_link, vreg_link};
use crate::dataflow::{SetId, SlotIndex};
use crate::ide::{Code, Diagnostic, Hint, Severity, View, code, list, plural};
use crate::ids::{BlockId, InstrId};
use crate::passes::pressure::{Peak, Profile};

pub(super) const HIGH_PRESSURE: Code = Code {
    name: "high-pressure",
    severity: Severity::Information,
    summary: "More registers of one kind are live than the target has, so the allocator must spill or rematerialise \
              some. It marks the peak of each range above the limit; hover there to see what is live.",
    example: "bb.0:\n  %0:vr64 = MMX_SET0\n  %1:vr64 = MMX_SET0\n  %2:vr64 = MMX_SET0\n  %3:vr64 = MMX_SET0\n  \
              %4:vr64 = MMX_SET0\n  %5:vr64 = MMX_SET0\n  %6:vr64 = MMX_SET0\n  %7:vr64 = MMX_SET0\n  \
              %8:vr64 = MMX_SET0\n  RET 0, implicit %0, implicit %1, implicit %2, implicit %3, implicit %4, \
              implicit %5, implicit %6, implicit %7, implicit %8\n",
};

/// How many sets the hint on a function names. That on a loop names one. Both add any that is over its limit.
const FUNCTION_SETS: usize = 2;

pub(super) fn diagnostics(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    let function = &view.function;
    if function.vregs.is_empty() {
        return;
    }
    let Some(profile) = view.profile() else { return };
    let range = |slot| match function.at_slot(slot) {
        (_, Some(instr)) => function.instr_syntax(instr).opcode,
        (block, None) => function.block_syntax(block).label,
    };
    for (id, set) in profile.sets.entries().filter(|&(id, set)| set.is_worth_showing() && !profile.is_allocated(id)) {
        let Some(limit) = set.limit else { continue };
        for excess in profile.excesses(id) {
            let live = profile.at(id, excess.peak);
            let message = format!("{} pressure peaks at {live}, {} over the limit of {limit}", set.label, live - limit);
            let mut found = Diagnostic::new(&HIGH_PRESSURE, range(excess.peak), message);
            let last = excess.slots.clone().rev().take(2).find(|&slot| function.at_slot(slot).1.is_some());
            if excess.slots.len() > 2 {
                found = found.with_related(range(excess.slots.start), "over the limit from here");
                found = found.with_each_related(last.map(range), "to here");
            }
            out.push(found);
        }
    }
}

pub(super) fn header_hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let Some(profile) = view.profile() else {
        out.extend(view.name_in(range).map(|name| Hint::new(name, "pressure unknown")));
        return;
    };
    let mut hint = |at, peaks: Vec<(SetId, SlotIndex)>, most| {
        let shown = peaks.into_iter().enumerate().filter(|&(rank, peak)| rank < most || is_over(profile, peak));
        let shown: Vec<_> = shown.map(|(_, peak)| fraction(profile, peak)).collect();
        out.extend((!shown.is_empty()).then(|| Hint::new(at, format!("peak {}", shown.join(", ")))));
    };
    if let Some(name) = view.name_in(range) {
        hint(name, profile.peaks(profile.slots()), FUNCTION_SETS);
    }
    for block in view.function.headers_in(range) {
        if let Some(cycle) = view.cycles().headed_by(block) {
            hint(view.function.block_syntax(block).header, view.loop_peaks(cycle), 1);
        }
    }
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
        _ = write!(rows, "\n- Live in: {}", list(live.map(|vreg| vreg_link(view, vreg))));
    }
    (!rows.is_empty()).then(|| format!("**Register pressure**\n{rows}"))
}

pub(super) fn instruction_hover(view: &View<'_>, instr: InstrId) -> Option<String> {
    let profile = view.profile()?;
    let slot = view.function.slot(instr);
    let sets = Some(profile.peaks(std::iter::once(slot))).filter(|sets| !sets.is_empty())?;
    let here: Vec<_> = sets.iter().map(|&peak| sentence(profile, peak)).collect();
    let mut text = format!("**Register pressure** here: {}", here.join(", "));
    for &(set, _) in &sets {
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
    } else if profile.excesses(set).iter().any(|excess| excess.peak == slot) {
        Some("a range over the limit".to_owned())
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
