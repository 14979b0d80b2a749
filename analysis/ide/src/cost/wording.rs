//! How times, costs and their changes are put in a few words.

use mir_db::baseline::{Against, Delta};
use mir_passes::cost::{Bottleneck, Change, Comparison, CostSum, FunctionCosts, Iteration, Region};

use super::report::{time_delta, time_report};
use crate::json::TimeReport;
use crate::{cycles, number, plural, signed, tilde};

/// `≈4 cycles/iteration`; `≥` or `~` in place of `≈` where some of it is unknown or estimated.
pub(crate) fn time(costs: &FunctionCosts, region: Region) -> Option<String> {
    Some(format!("{}{}", marked(time_report(costs.time(region)?, costs.total(region))), unit(region)))
}

/// [`time`], but for a function with loops that of its hottest one: `≈4 cycles/iteration in bb.1`. How often a loop runs
/// is mostly a guess.
pub(super) fn leading_time(costs: &FunctionCosts, region: Region) -> Option<String> {
    let hottest = if region == Region::Function { costs.hottest_loop().map(Region::Loop) } else { None };
    hottest.and_then(|it| Some(format!("{} in {}", time(costs, it)?, costs.name(it)))).or_else(|| time(costs, region))
}

/// `≈4 cycles`
fn marked(time: TimeReport) -> String {
    let mark = if time.partial || time.estimated || time.guessed { "" } else { "≈" };
    format!("{mark}{}", plural(time, "cycle"))
}

fn unit(region: Region) -> &'static str {
    match region {
        Region::Function => "/call",
        Region::Loop(_) => "/iteration",
        Region::Marked(_) | Region::Block(_) => "",
    }
}

/// The sum of reciprocal throughputs: `3.5`, `~3.5` if any of it is estimated, `3.5 + 2 unknown` or `unknown`.
pub(super) fn cost(costs: &FunctionCosts, sum: CostSum) -> String {
    let known = format!("{}{}", tilde(sum.estimated > 0), number(sum.cost));
    match sum.unknown {
        0 => known,
        _ if costs.is_unknown(sum) => "unknown".to_owned(),
        unknown => format!("{known} + {unknown} unknown"),
    }
}

/// The change in time, such as `−4`, `≥+2` or `±unknown`. For a block that has no time of its own, that in its cost.
pub(super) fn delta(change: &Change) -> String {
    match time_delta(change) {
        _ if change.behaves_otherwise => "other behaviour".to_owned(),
        _ if change.is_fallback => "not compared, as GlobalISel failed".to_owned(),
        Some(delta) => delta.to_string(),
        None if !change.has_data_flow => "unknown cycles".to_owned(),
        None if change.has_only_size => plural(signed(change.size_delta() as f64), "instruction"),
        None if change.is_partial() => "±unknown".to_owned(),
        None => format!("cost {}", signed(change.delta())),
    }
}

/// `−4 cycles/iteration`
pub(super) fn delta_with_unit(change: &Change, region: Region) -> String {
    let figure = delta(change);
    if change.times.is_some() && !change.behaves_otherwise {
        format!("{}{}", plural(figure, "cycle"), unit(region))
    } else {
        figure
    }
}

/// `−4 cycles/iteration in bb.1`, for the innermost loop whose change weighs the most in the function's, and goes the
/// same way.
pub(super) fn leading_loop_delta(comparison: &Comparison) -> Option<String> {
    let whole = time_delta(&comparison.change(Region::Function)).filter(|it| it.guessed)?;
    let cycles = comparison.current.cycles();
    let innermost = cycles.ids().rev().filter(|&it| cycles.children(it).is_empty()).map(Region::Loop);
    let matched = innermost.map(|region| (region, comparison.change(region))).filter(|it| it.1.is_matched);
    let weighed = matched.filter_map(|(region, change)| {
        let delta = time_delta(&change).filter(|it| !it.is_zero() && it.sure() * whole.sure() > 0.0)?;
        Some((delta.weighted.abs(), region, change))
    });
    let (_, region, change) = weighed.max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(format!("{} in {}", delta_with_unit(&change, region), comparison.current.name(region)))
}

/// `−90 by branch probabilities`
pub(super) fn by_probabilities(change: &Change) -> Option<String> {
    let cycles = change.by_probabilities().cycles;
    (number(cycles.abs()) != "0").then(|| format!("{} by branch probabilities", signed(cycles)))
}

/// `loop at bb.3`, with the name written by `quote`.
pub(super) fn title(costs: &FunctionCosts, region: Region, quote: impl Fn(String) -> String) -> String {
    titled(region, &quote(costs.name(region)))
}

pub(super) fn titled(region: Region, name: &str) -> String {
    let kind = match region {
        Region::Function => "function",
        Region::Marked(_) => "region",
        Region::Loop(_) => "loop at",
        Region::Block(_) => "block",
    };
    format!("{kind} {name}")
}

/// `+2 instructions`, `+1 reload` and the like, for the counts that changed.
pub(super) fn counts(change: &Change) -> impl Iterator<Item = String> {
    let Change { old, new, .. } = *change;
    let all = [
        ("instruction", old.instructions, new.instructions),
        ("spill", old.spills, new.spills),
        ("reload", old.reloads, new.reloads),
    ];
    // Without a model the delta itself is the size.
    let changed = all.into_iter().skip(change.has_only_size.into()).filter(|(_, old, new)| old != new);
    changed.map(|(noun, old, new)| plural(signed(f64::from(new) - f64::from(old)), noun))
}

/// `1 spill, 2 reloads`
pub(crate) fn spills(sum: CostSum) -> Option<String> {
    spill_counts(sum.spills, sum.reloads)
}

pub(crate) fn spill_counts(spills: u32, reloads: u32) -> Option<String> {
    let counts = [(spills, "spill"), (reloads, "reload")].into_iter().filter(|(count, _)| *count > 0);
    counts.map(|(count, noun)| plural(count, noun)).reduce(|first, second| format!("{first}, {second}"))
}

/// `≈4 cycles`, or `≥4 cycles` if some of the time is unknown.
pub(super) fn iteration_time(iteration: &Iteration) -> String {
    format!("{}{}", if iteration.is_partial { '≥' } else { '≈' }, cycles(iteration.cycles()))
}

pub(super) fn bottleneck(iteration: &Iteration) -> &'static str {
    match iteration.bottleneck() {
        Bottleneck::Latency => "latency chain",
        Bottleneck::Port => iteration.resource.unwrap_or("throughput"),
        Bottleneck::Issue => "issue width",
        Bottleneck::Stalls => "in-order stalls",
        Bottleneck::Branches => "taken branch",
    }
}

/// What follows a figure, as `since opened`. It may hold the user's text.
pub(super) fn baseline(delta: &Delta) -> String {
    match &delta.against {
        Against::Text(name) => (*name).to_owned(),
        // Passes that are not printed may lie between two printings, so it names the earlier one and not a culprit.
        Against::Printing(Some(banner)) => {
            format!("since {}{}", if banner.is_before { "before " } else { "" }, banner.short_name())
        }
        Against::Printing(None) => "since the previous printing".to_owned(),
        Against::Checks { prefix, cpu: None } => format!("expected by {prefix}"),
        Against::Checks { prefix, cpu: Some(cpu) } => format!("expected by {prefix} on {cpu}"),
    }
}
