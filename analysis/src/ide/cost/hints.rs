//! The cost at the head of each region, and of each instruction for those who ask.

use std::fmt::Write;

use text_size::TextRange;

use super::baseline::Delta;
use super::{checks, wording};
use crate::document::{Baseline, View};
use crate::ide::feature::Hint;
use crate::passes::cost::{FunctionCosts, Region};
use crate::target::Cost;
use crate::wording::number;

/// A test may be run on dozens of CPUs. The hover has them all.
const SHOWN_CHECKS: usize = 3;

pub(super) fn regions(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let (costs, delta) = (view.costs(), view.document.delta(view.index));
    let delta = delta.as_ref();
    if let Some(name) = view.name_in(range).filter(|_| !view.function.instrs.is_empty()) {
        out.push(Hint::new(name, function_label(view, &costs, delta)));
    }
    for region in costs.marked_regions().filter(|&region| costs.head(region).intersect(range).is_some()) {
        out.push(Hint::new(costs.head(region), label("region cost", &costs, region, delta)));
    }
    for block in view.function.headers_in(range) {
        let region = Region::Block(block);
        let (sum, head) = (costs.total(region), costs.head(region));
        let has_cost = sum.cost > 0.0 && costs.subtarget.target().is_known();
        if !costs.is_duplicate(region) && (has_cost || delta.is_some_and(|delta| delta.comparison.has_changed(region)))
        {
            out.push(Hint::new(head, label("cost", &costs, region, delta)));
        }
        if let Some(cycle) = costs.cycles.headed_by(block) {
            let noun = if costs.is_duplicate(region) { "cost" } else { "loop cost" };
            out.push(Hint::new(head, label(noun, &costs, Region::Loop(cycle), delta)));
            out.extend(view.iteration(cycle).map(|iteration| {
                Hint::new(
                    head,
                    format!("{}/iteration ({})", wording::cycles(iteration), wording::bottleneck(iteration)),
                )
            }));
        }
    }
}

/// `cost 3.5 (−0.5 since opened)`
fn label(noun: &str, costs: &FunctionCosts, region: Region, delta: Option<&Delta>) -> String {
    let mut label = format!("{noun} {}", wording::cost(costs, costs.total(region)));
    if let Some(delta) = delta.filter(|delta| delta.comparison.has_changed(region)) {
        _ = write!(label, " ({})", delta.words(region));
    }
    label
}

fn function_label(view: &View<'_>, costs: &FunctionCosts, delta: Option<&Delta>) -> String {
    // The checks are always shown, and a pass's delta is on its banner.
    let is_shown_elsewhere = !matches!(view.document.baseline, Baseline::Text { .. });
    let mut label = label("cost", costs, Region::Function, delta.filter(|_| !is_shown_elsewhere));
    let total = costs.total(Region::Function);
    if costs.cycles.len() > 0 && !costs.is_unknown(total) {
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
