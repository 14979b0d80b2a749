//! Describes the crossings between x86's vector units. They show on the instruction that reads the value.

use std::fmt::Write;

use itertools::Itertools;
use mir_model::ids::{InstrId, items_of};
use mir_passes::domains::{Crossing, Unit, Verdict};
use mir_syntax::TextRange;

use super::DOMAIN_CROSSING;
use super::wording::{chain_item, cost_item, delay, new_form};
use crate::{Diagnostic, Hint, Links, Severity, View, code, cycles, list, plural};

/// How many of the crossings into one instruction are described.
const SHOWN: usize = 4;

/// What LLVM misses can be mended. Any other crossing matters only where each iteration may come to wait for it.
pub(super) fn is_marked(view: &View<'_>, crossing: &Crossing) -> bool {
    let is_surely_removed = crossing.verdict == Verdict::Removed && is_exact(view);
    view.options.shows_idle
        || crossing.verdict == Verdict::Missed
        || (crossing.is_loop_carried != Some(false) && !is_surely_removed)
}

pub(super) fn diagnostics(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    if !view.has_crossings() {
        return;
    }
    let function = &view.function;
    let marked =
        view.crossings().found.chunk_by(|a, b| a.to == b.to).flat_map(worst_first).filter(|it| is_marked(view, it));
    // A value that crosses to many readers is one finding.
    let cause = |it: &Crossing| (it.from, it.verdict, it.is_loop_carried);
    let all = marked.sorted_by_key(|it| cause(it)).collect_vec();
    for same in all.chunk_by(|a, b| cause(a) == cause(b)).sorted_by_key(|same| same[0].to) {
        let crossing = same[0];
        let is_carried = crossing.is_loop_carried == Some(true);
        let chain = if is_carried { " on a loop-carried chain" } else { "" };
        let what = format!("{} crossing from {}", direction(crossing), view.function.instr_name(crossing.from));
        let message = format!("{what}, {}{chain}: {}", delay(view.bypass_delay()), label(view, crossing.verdict));
        let matters = crossing.verdict == Verdict::Missed || (is_carried && crossing.verdict != Verdict::Removed);
        let found = Diagnostic::new(&DOMAIN_CROSSING, function.instr_syntax(crossing.to).opcode, message).with_related(
            function.instr_syntax(crossing.from).opcode,
            format!("made in the {} unit", unit(crossing.leaves)),
        );
        let found = found
            .with_each_related(same[1..].iter().map(|it| function.instr_syntax(it.to).opcode), "it crosses here too");
        out.push(if matters { found } else { found.with_severity(Severity::Hint) });
    }
}

pub(super) fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    for instr in view.function.instrs_in(range).filter(|&instr| view.has_crossing_into(instr)) {
        let Some(worst) = worst_first(into(view, instr)).find(|it| is_marked(view, it)) else { continue };
        let note = match worst.verdict {
            Verdict::Removed if is_exact(view) => ", LLVM removes it",
            Verdict::Removed => ", LLVM may remove it",
            Verdict::Missed => ", avoidable",
            Verdict::Forced | Verdict::Undecided => "",
        };
        let chain = if worst.is_loop_carried == Some(true) { " per iteration" } else { "" };
        let label = format!("{} {}{chain}{note}", direction(worst), delay(view.bypass_delay()));
        out.push(Hint::new(view.function.instr_syntax(instr).opcode, label));
    }
}

pub(super) fn hover(view: &View<'_>, instr: InstrId) -> Option<String> {
    let mut parts: Vec<_> = worst_first(into(view, instr)).map(|crossing| describe(view, crossing)).collect();
    let readers: Vec<_> = view.crossings().found.iter().filter(|crossing| crossing.from == instr).collect();
    if let Some(first) = readers.first() {
        let links = list(readers.iter().map(|crossing| view.instr_link(crossing.to)));
        parts.push(format!("Its result **crosses** to the {} unit at {links}.", unit(first.leaves.other())));
    }
    (!parts.is_empty()).then(|| parts.join("\n\n"))
}

pub(super) fn summary(view: &View<'_>) -> Option<String> {
    let crossings = view.crossings();
    let totals = crossings.totals;
    if crossings.found.is_empty() && totals.after_llvm == 0.0 {
        return None;
    }
    let mut text = format!("**{}**\n", plural(crossings.found.len(), "domain crossing"));
    for verdict in [Verdict::Missed, Verdict::Forced, Verdict::Undecided, Verdict::Removed] {
        let places: Vec<_> = crossings.found.iter().filter(|crossing| crossing.verdict == verdict).collect();
        if !places.is_empty() {
            let links = list(places.iter().map(|crossing| view.instr_link(crossing.to)));
            _ = write!(text, "\n- {} {}: {links}", places.len(), label(view, verdict));
        }
    }
    let [written, after_llvm, best] = [totals.written, totals.after_llvm, totals.best].map(cycles);
    let about = if view.domain_prediction().is_exact { "" } else { "about " };
    _ = write!(text, "\n\nPer call: {written} as written, {about}{after_llvm} after LLVM's pass, {best} at best.");
    Some(text)
}

/// The crossings whose consumer is `instr`.
pub(super) fn into<'a>(view: &'a View<'_>, instr: InstrId) -> &'a [Crossing] {
    items_of(&view.crossings().found, instr, |crossing| crossing.to)
}

fn worst_first(crossings: &[Crossing]) -> impl Iterator<Item = &Crossing> {
    crossings.iter().sorted_by_key(|it| std::cmp::Reverse((it.verdict, it.is_loop_carried))).take(SHOWN)
}

fn describe(view: &View<'_>, crossing: &Crossing) -> String {
    let [from, to] = [crossing.leaves, crossing.leaves.other()].map(unit);
    let source = view.instr_link(crossing.from);
    let mut text =
        format!("**Domain crossing**, {}, {}: {source}", delay(view.bypass_delay()), label(view, crossing.verdict));
    _ = writeln!(text, " makes its result in the {from} unit, and this reads it in the {to} unit.");
    if let Some(group) = crossing.group.map(|group| &view.crossings().groups[group]) {
        let changes = group.rewrites.iter().map(|&rewrite| {
            format!("{} to {}", view.instr_link(rewrite.instr), new_form(view, rewrite, |name| code(name)))
        });
        _ = write!(text, "\n- To remove it, change {}", list(changes));
    }
    text += match crossing.verdict {
        Verdict::Forced => "\n- No choice of equivalent opcodes removes it without adding as much elsewhere",
        Verdict::Missed if view.function.origin.is_optnone => "\n- LLVM's pass skips `optnone` functions",
        Verdict::Missed => "\n- LLVM's pass chooses greedily, and may undo the change if it runs afterwards",
        Verdict::Undecided => "\n- Too many flexible instructions depend on each other to solve within the work budget",
        Verdict::Removed => "",
    };
    text + chain_item(crossing.is_loop_carried) + &cost_item(view, view.bypass_delay(), crossing.frequency)
}

/// Before allocation, what LLVM's pass will do is an estimate.
fn is_exact(view: &View<'_>) -> bool {
    view.domain_prediction().is_exact || view.function.origin.is_optnone
}

fn label(view: &View<'_>, verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Forced => "forced",
        Verdict::Undecided => "undecided",
        Verdict::Removed if is_exact(view) => "removed by LLVM's pass",
        Verdict::Removed => "probably removed by LLVM's pass",
        Verdict::Missed if is_exact(view) => "avoidable but missed by LLVM",
        Verdict::Missed => "avoidable but probably missed by LLVM",
    }
}

fn direction(crossing: &Crossing) -> &'static str {
    if crossing.leaves == Unit::Float { "fp→int" } else { "int→fp" }
}

fn unit(unit: Unit) -> &'static str {
    if unit == Unit::Float { "floating-point" } else { "integer" }
}
