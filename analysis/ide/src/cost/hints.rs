//! The time at the head of each region, and the cost of each instruction for those who ask.

use mir_db::Baseline;
use mir_db::baseline::Delta;
use mir_passes::cost::{FunctionCosts, Region};
use mir_syntax::TextRange;

use super::deltas::change_in_words;
use super::wording;
use crate::{Hint, Rank, View, number, plural, tilde};

/// A test may be run on dozens of CPUs. The hover has them all.
const SHOWN_CHECKS: usize = 2;

pub(super) fn regions(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let costs = view.costs_in(range);
    let delta = view.delta_in(range);
    let delta = delta.as_ref();
    if !view.function.instrs.is_empty()
        && let Some(name) = view.name_in(range)
    {
        function_hints(view, name, out);
    }
    for region in costs.marked_regions().filter(|&region| costs.head(region).intersect(range).is_some()) {
        out.push(Hint::new(costs.head(region), label(view, &costs, region, delta)));
    }
    for block in view.function.headers_in(range) {
        let own = Region::Block(block);
        let region = costs.cycles().headed_by(block).map_or(own, Region::Loop);
        let is_shown = view.options.shows_idle || delta.is_some_and(|delta| delta.comparison.has_changed(own));
        if region != own || (is_shown && !costs.is_duplicate(own) && costs.time(own).is_some()) {
            out.push(Hint::new(costs.head(own), label(view, &costs, region, delta)));
        }
    }
}

/// `≈4 cycles/iteration (−1 since opened)`, or with the bottleneck where nothing has changed.
fn label(view: &View<'_>, costs: &FunctionCosts, region: Region, delta: Option<&Delta>) -> String {
    let size = || plural(costs.total(region).instructions, "instruction");
    let time = wording::leading_time(costs, region);
    let time = time.unwrap_or_else(|| if costs.has_only_size() { size() } else { "time unknown".to_owned() });
    let is_reported = |delta: &Delta| {
        delta.comparison.is_regression(region, view.options.region_cost_threshold)
            && view.options.severities.get(super::deltas::REGION_COST.name).is_none_or(|level| level != "off")
    };
    let note = match (delta.filter(|delta| delta.comparison.has_changed(region)), region) {
        (Some(delta), _) if is_reported(delta) => Some("slower".to_owned()),
        (Some(delta), _) => Some(change_in_words(delta, region)),
        (None, Region::Loop(cycle)) => view.iteration(cycle).map(|found| wording::bottleneck(found).to_owned()),
        (None, _) => None,
    };
    note.map_or_else(|| time.clone(), |note| format!("{time} ({note})"))
}

fn function_hints(view: &View<'_>, name: TextRange, out: &mut Vec<Hint>) {
    let checks = view.document.check_deltas(view.index);
    let rank = if checks.is_empty() { Rank::Finding } else { Rank::Background };
    out.push(Hint::new(name, label(view, &view.costs(), Region::Function, None)).ranked(rank));
    out.extend(checks.iter().take(SHOWN_CHECKS).map(|check| Hint::new(name, change_in_words(check, Region::Function))));
    if checks.is_empty() && matches!(view.document.baseline, Baseline::Checks) {
        out.push(Hint::new(name, "no generated checks to compare with").ranked(Rank::Label));
    }
    if checks.len() > SHOWN_CHECKS {
        out.push(Hint::new(name, format!("{} more", checks.len() - SHOWN_CHECKS)).ranked(Rank::Label));
    }
}

/// The checks are always shown, and a pass's delta is on its banner.
pub(super) fn function_delta(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    if let Some(name) = view.name_in(range)
        && matches!(view.document.baseline, Baseline::Text { .. })
        && let Some(delta) = view.document.delta(view.index).filter(|it| it.comparison.has_changed(Region::Function))
    {
        out.push(Hint::new(name, change_in_words(&delta, Region::Function)));
        out.extend(delta.comparison.occupancies().map(|(old, _)| Hint::new(name, format!("occupancy was {old}"))));
    }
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
