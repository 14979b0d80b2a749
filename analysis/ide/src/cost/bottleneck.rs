//! Where the cycles of a loop go: its bounds, and the lines that make the largest.

use std::fmt::Write;

use itertools::Itertools;
use mir_model::graph::CycleId;
use mir_model::ids::InstrId;
use mir_passes::cost::{Bottleneck, Cause, Correction, Explanation, Iteration, Stall};
use mir_syntax::{TextRange, TextSize};

use super::wording;
use crate::json::{Mark, MarkKind};
use crate::{Document, Hint, Links, View, code, cycles, list, number, plural};

/// The lines of a hover on the head of `cycle`.
pub(super) fn bounds(view: &View<'_>, cycle: CycleId) -> Option<String> {
    let (found, why) = view.iteration(cycle).zip(view.explanation(cycle))?;
    let shares = |all: &[(InstrId, f64)]| {
        list(
            all.iter()
                .filter(|it| it.1 != 0.0)
                .collect_vec()
                .into_iter()
                .map(|&(instr, cycles)| format!("{} ({})", view.instr_link(instr), number(cycles))),
        )
    };
    let mut text = format!("\n- The bottleneck: {}", wording::bottleneck(found));
    text.extend(next_bound(found, why).map(|next| format!("; {next}")));
    _ = write!(text, "\n- Loop-carried latency chain: {}", number(found.latency));
    if found.penalties > 0.0 {
        _ = write!(text, ", of which {} for crossing domains", number(found.penalties));
    }
    if found.latency > 0.0 {
        _ = write!(text, ", through {}", shares(&why.links));
    }
    let resource = found.resource.map_or_else(|| "the instructions that no model has".to_owned(), code);
    if found.port > 0.0 {
        _ = write!(text, "\n- Port pressure: {} on {resource}", number(found.port));
    }
    if !why.loaders.is_empty() {
        _ = write!(text, ", from {}", shares(&why.loaders));
    }
    let width = plural(view.function.subtarget.issue_width(), "micro-op");
    _ = write!(text, "\n- Issue width: {} at {width} a cycle", number(found.issue));
    if let Some(cycles) = found.in_order {
        _ = write!(text, "\n- With every stall, as this core issues in order: {}", number(cycles));
    }
    if let Some(uncorrected) = view.uncorrected_cycles(cycle) {
        _ = write!(text, "\n- LLVM's model alone gives {}", cycles(uncorrected));
        text.extend(why.corrections.iter().map(|&(it, source)| format!("\n  - but {}, by {source}", correction(it))));
    }
    Some(text)
}

fn correction(correction: Correction) -> &'static str {
    match correction {
        Correction::SplitLoads => "a folded load does not wait for the other operands",
        Correction::Fusion => "a branch fuses with the instruction before it",
        Correction::FreeMoves => "a move between registers is eliminated",
        Correction::Forwarding => "a load waits for the store to its address",
        Correction::TakenBranch => "a taken branch ends the fetch",
    }
}

/// `without this chain, 7 cycles`, unless another bound is as large.
pub(super) fn next_bound(found: &Iteration, why: &Explanation) -> Option<String> {
    let (what, next) = match found.bottleneck() {
        Bottleneck::Latency => ("this chain", why.without_chain),
        Bottleneck::Port => ("that limit", found.latency.max(found.issue).max(found.branches)),
        Bottleneck::Stalls => ("the stalls", found.latency.max(found.port).max(found.issue)),
        Bottleneck::Issue | Bottleneck::Branches => return None,
    };
    (number(next) != number(found.cycles())).then(|| format!("without {what}, {}", cycles(next)))
}

/// `line 12`, or `U74PipeB, which line 12 holds`.
pub(super) fn cause(cause: Cause, name: impl Fn(InstrId) -> String, quote: impl Fn(&str) -> String) -> String {
    match cause {
        Cause::Result(instr) => name(instr),
        Cause::Unit(instr, unit) => format!("{}, which {} holds", quote(unit), name(instr)),
        Cause::Order(instr) => format!("{} to finish first", name(instr)),
    }
}

/// A wait's own hint tells of its stall.
fn stall_at(view: &View<'_>, instr: InstrId) -> Option<Stall> {
    view.stall(instr).filter(|_| view.accesses().ended_by(instr).next().is_none())
}

/// The instructions that make the bottleneck of `cycle`, and those that stall, in text order.
fn marks(view: &View<'_>, cycle: CycleId) -> Vec<(InstrId, MarkKind, String)> {
    let Some((found, why)) = view.iteration(cycle).zip(view.explanation(cycle)) else { return Vec::new() };
    let (kind, name, shares) = match found.bottleneck() {
        Bottleneck::Latency => (MarkKind::Chain, "chain", &why.links[..]),
        Bottleneck::Port => (MarkKind::Unit, found.resource.unwrap_or_default(), &why.loaders[..]),
        _ => (MarkKind::Stall, "", &[][..]),
    };
    let shares = shares
        .iter()
        .filter(|it| it.1 > 0.0)
        .map(|&(instr, cycles)| (instr, kind, format!("{name} +{}", number(cycles))));
    let instrs = view.cycles().blocks(cycle).iter().flat_map(|&block| view.function.instrs_of(block));
    let stalls = instrs.filter_map(|instr| Some((instr, MarkKind::Stall, stall_label(view, stall_at(view, instr)?))));
    shares.chain(stalls).sorted_by_key(|it| it.0).collect()
}

fn stall_label(view: &View<'_>, stall: Stall) -> String {
    format!("waits {} for {}", cycles(stall.cycles), cause(stall.cause, |it| view.line_name(it), str::to_owned))
}

pub(super) fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let function = &view.function;
    let line = |instr| function.instr_syntax(instr).range;
    let timed_loop = |instr| view.timed_loop(function.parent(instr));
    for cycle in function.instrs_in(range).filter_map(timed_loop).unique() {
        let shown = marks(view, cycle).into_iter().filter(|mark| line(mark.0).intersect(range).is_some());
        out.extend(shown.map(|(instr, _, label)| Hint::new(line(instr), label)));
    }
    let stalls = function.instrs_in(range).filter(|&it| timed_loop(it).is_none()).filter_map(|it| stall_at(view, it));
    out.extend(stalls.map(|stall| Hint::new(line(stall.instr), stall_label(view, stall))));
    for (cycle, header) in view.loops_in(range) {
        let next = view.iteration(cycle).and_then(|iteration| next_bound(iteration, view.explanation(cycle)?));
        out.extend(next.map(|next| Hint::new(header, next)));
    }
}

/// What `instr` has to do with the time of its loop or its block.
pub(super) fn hover(view: &View<'_>, instr: InstrId) -> Option<String> {
    let mut parts = Vec::new();
    if let Some(cycle) = view.timed_loop(view.function.parent(instr))
        && let Some((found, why)) = view.iteration(cycle).zip(view.explanation(cycle))
    {
        let share = |all: &[(InstrId, f64)]| Some(number(all.iter().find(|it| it.0 == instr && it.1 > 0.0)?.1));
        let whole = cycles(found.cycles());
        parts.extend(match found.bottleneck() {
            Bottleneck::Latency => {
                share(&why.links).map(|own| format!("**On the chain** that holds its loop up: {own} of {whole}"))
            }
            Bottleneck::Port => share(&why.loaders)
                .zip(found.resource)
                .map(|(own, unit)| format!("**On the busiest unit** of its loop, {}: {own} of {whole}", code(unit))),
            _ => None,
        });
    }
    parts.extend(stall_at(view, instr).map(|stall| {
        format!(
            "**Stalls** {} for {}",
            cycles(stall.cycles),
            cause(stall.cause, |it| view.instr_link(it), |it| code(it))
        )
    }));
    (!parts.is_empty()).then(|| parts.join("\n\n"))
}

/// The marks for the loop at `offset`: the next bound on its head, and then its instructions.
pub fn bottleneck(document: &Document, offset: TextSize, line_of: impl Fn(TextSize) -> u32) -> Option<Vec<Mark>> {
    let view = &document.view(document.function_at(offset)?);
    let cycle = view.timed_loop(super::timeline::block_at(view, offset)?)?;
    let mark = |range: TextRange, kind, label| Mark { line: line_of(view.start + range.start()), kind, label };
    let header = view.function.block_syntax(view.cycles().header(cycle)).header;
    let head = next_bound(view.iteration(cycle)?, view.explanation(cycle)?).map(|it| mark(header, MarkKind::Head, it));
    let lines = marks(view, cycle)
        .into_iter()
        .map(|(instr, kind, label)| mark(view.function.instr_syntax(instr).range, kind, label));
    Some(head.into_iter().chain(lines).collect())
}
