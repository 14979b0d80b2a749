//! The cost at the head of each region, and of each instruction for those who ask.

use std::fmt::Write;

use text_size::TextRange;

use super::baseline::Delta;
use super::{checks, wording};
use crate::document::{Baseline, View};
use crate::ide::feature::Hint;
use crate::passes::cost::{Region, Sheet};
use crate::target::Cost;
use crate::wording::number;

/// A test may be run on dozens of CPUs. The hover has them all.
const SHOWN_CHECKS: usize = 3;

pub(super) fn regions(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let (sheet, delta) = (view.sheet(), view.document.delta(view.index));
    let delta = delta.as_ref();
    if let Some(name) = view.name_in(range).filter(|_| !view.function.instrs.is_empty()) {
        out.push(Hint::new(name, function_label(view, &sheet, delta)));
    }
    for region in sheet.marked_regions().filter(|&region| sheet.head(region).intersect(range).is_some()) {
        out.push(Hint::new(sheet.head(region), label("region cost", &sheet, region, delta)));
    }
    for block in view.function.headers_in(range) {
        let region = Region::Block(block);
        let (tally, head) = (sheet.tally(region), sheet.head(region));
        let is_telling = tally.cost > 0.0 && sheet.subtarget.target().is_known();
        if !sheet.is_echo(region) && (is_telling || delta.is_some_and(|delta| delta.comparison.has_changed(region))) {
            out.push(Hint::new(head, label("cost", &sheet, region, delta)));
        }
        if let Some(cycle) = sheet.cycles.headed_by(block) {
            let noun = if sheet.is_echo(region) { "cost" } else { "loop cost" };
            out.push(Hint::new(head, label(noun, &sheet, Region::Loop(cycle), delta)));
            out.extend(view.iteration(cycle).map(|iteration| {
                Hint::new(head, format!("{}/iteration ({})", wording::turn(iteration), wording::bottleneck(iteration)))
            }));
        }
    }
}

/// `cost 3.5 (−0.5 since opened)`
fn label(noun: &str, sheet: &Sheet, region: Region, delta: Option<&Delta>) -> String {
    let mut label = format!("{noun} {}", wording::cost(sheet, sheet.tally(region)));
    if let Some(delta) = delta.filter(|delta| delta.comparison.has_changed(region)) {
        _ = write!(label, " ({})", delta.words(region));
    }
    label
}

fn function_label(view: &View<'_>, sheet: &Sheet, delta: Option<&Delta>) -> String {
    // The checks are always shown, and a pass's delta is on its banner.
    let is_shown_elsewhere = !matches!(view.document.baseline, Baseline::Text { .. });
    let mut label = label("cost", sheet, Region::Function, delta.filter(|_| !is_shown_elsewhere));
    let total = sheet.tally(Region::Function);
    if sheet.cycles.len() > 0 && !sheet.is_unknown(total) {
        _ = write!(label, " · weighted {}{}", if total.estimated > 0 { "~" } else { "" }, number(total.weighted));
    }
    let checks = checks::deltas(view.document, view.index);
    for check in checks.iter().take(SHOWN_CHECKS) {
        _ = write!(label, " · {}", check.words(Region::Function));
    }
    if checks.len() > SHOWN_CHECKS {
        _ = write!(label, " · {} more", checks.len() - SHOWN_CHECKS);
    }
    label
}

pub(super) fn instructions(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let function = &view.function;
    for instr in function.instrs_in(range).filter(|&instr| !function.is_debug(instr)) {
        let label = match function.cost(instr) {
            Cost::Unknown => "cost unknown".to_owned(),
            Cost::Known(timing) | Cost::Estimated(timing) if timing == Default::default() => continue,
            cost @ (Cost::Known(timing) | Cost::Estimated(timing)) => {
                let about = if matches!(cost, Cost::Estimated(_)) { "~" } else { "" };
                let (cycles, latency) = (number(timing.rthroughput.into()), number(timing.latency.into()));
                format!("cost {about}{cycles} · latency {about}{latency}")
            }
        };
        out.push(Hint::new(function.instr_syntax(instr).range, label));
    }
}
