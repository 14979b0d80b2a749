//! The cost at the head of each region, and of each instruction for those who ask.

use std::fmt::Write;

use mir_syntax::TextRange;

use super::baseline::Delta;
use super::{checks, wording};
use crate::document::Baseline;
use crate::ide::{Hint, View, number, tilde};
use crate::passes::cost::{FunctionCosts, Region};

/// A test may be run on dozens of CPUs. The hover has them all.
const SHOWN_CHECKS: usize = 3;

pub(super) fn regions(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let costs = view.costs();
    let delta = view.document.delta(view.index);
    let delta = delta.as_ref();
    if !view.function.instrs.is_empty()
        && let Some(name) = view.name_in(range)
    {
        out.push(Hint::new(name, function_label(view, &costs, delta)));
    }
    for region in costs.marked_regions().filter(|&region| costs.head(region).intersect(range).is_some()) {
        out.push(Hint::new(costs.head(region), label("region cost", &costs, region, delta)));
    }
    for block in view.function.headers_in(range) {
        let region = Region::Block(block);
        let sum = costs.total(region);
        let head = costs.head(region);
        let has_cost = sum.cost > 0.0 && costs.subtarget.target().is_known();
        if !costs.is_duplicate(region) && (has_cost || delta.is_some_and(|delta| delta.comparison.has_changed(region)))
        {
            out.push(Hint::new(head, label("cost", &costs, region, delta)));
        }
        if let Some(cycle) = costs.cycles.headed_by(block) {
            let noun = if costs.is_duplicate(region) { "cost" } else { "loop cost" };
            out.push(Hint::new(head, label(noun, &costs, Region::Loop(cycle), delta)));
            let time = |it| format!("{}/iteration ({})", wording::time(it), wording::bottleneck(it));
            out.extend(view.iteration(cycle).map(|iteration| Hint::new(head, time(iteration))));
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
    let mut label = label("cost", costs, Region::Function, if is_shown_elsewhere { None } else { delta });
    let total = costs.total(Region::Function);
    if costs.cycles.len() > 0 && !costs.is_unknown(total) {
        _ = write!(label, " · weighted {}{}", tilde(total.estimated > 0), number(total.weighted));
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
        let cost = function.cost(instr);
        let label = match cost.timing() {
            None => "cost unknown".to_owned(),
            Some(timing) if timing == Default::default() => continue,
            Some(timing) => {
                let [cycles, latency] = [timing.rthroughput, timing.latency].map(|it| number(it.into()));
                format!("cost {0}{cycles} · latency {0}{latency}", tilde(cost.is_estimate()))
            }
        };
        out.push(Hint::new(function.instr_syntax(instr).range, label));
    }
}
