//! What points at a changed region from anywhere in the file: its lens, and `region-cost`.

use itertools::Itertools;
use mir_db::Baseline;
use mir_db::baseline::Against;
use mir_db::baseline::Delta;
use mir_db::document::printings::Credit;
use mir_db::history::readable_name;
use mir_model::cancel::checkpoint;
use mir_passes::cost::{Region, Regression};
use mir_syntax::TextRange;

use super::report::time_report;
use super::wording;
use crate::{Code, Diagnostic, Document, Severity, behaviour};

pub(super) const REGION_COST: Code = Code {
    name: "region-cost",
    severity: Severity::Information,
    summary: "A marked region or a loop takes longer than in the baseline, by more than the setting `cost.threshold`. In a dump it names the pass, and is only for \
              innermost loops that are hot and get slower by a tenth.",
    example: "",
};

/// A line of text above a function or a region.
#[derive(Clone, Debug, PartialEq)]
pub struct Lens {
    pub range: TextRange,
    pub title: String,
}

/// `−4 since opened`, or `new since opened`.
pub(super) fn change_in_words(delta: &Delta, region: Region) -> String {
    let change = delta.comparison.change(region);
    match (change.is_matched, delta.comparison.looks_ahead) {
        (true, _) => {
            let of_loop =
                if region == Region::Function { wording::leading_loop_delta(&delta.comparison) } else { None };
            format!("{} {}", of_loop.unwrap_or_else(|| wording::delta(&change)), wording::baseline(delta))
        }
        (false, true) => format!("removed {}", wording::baseline(delta)),
        (false, false) => format!("new {}", wording::baseline(delta)),
    }
}

/// `−4 cycles/iteration in bb.1 since opened · ~−128/call · +2 instructions · occupancy 4 → 3`
pub(super) fn change_summary(delta: &Delta, region: Region, baseline: &str) -> String {
    let change = delta.comparison.change(region);
    let of_loop = if region == Region::Function { wording::leading_loop_delta(&delta.comparison) } else { None };
    let time = match (change.is_matched, of_loop) {
        (true, Some(of_loop)) => format!("{of_loop} {baseline} · {}/call", wording::delta(&change)),
        (true, None) => format!("{} {baseline}", wording::delta_with_unit(&change, region)),
        (false, _) => change_in_words(delta, region),
    };
    let occupancies = if region == Region::Function { delta.comparison.occupancies() } else { None };
    let occupancy = occupancies.map(|(old, new)| format!("occupancy {old} → {new}"));
    std::iter::once(time)
        .chain(wording::by_probabilities(&change))
        .chain(occupancy)
        .chain(wording::counts(&change))
        .join(" · ")
}

/// How the finished code of the functions in the dump `new` differs from that in `old`, in one line.
pub fn changes_since(new: &Document, old: &Document) -> String {
    const NAMED: usize = 3;
    let last = |dump: &Document, function| dump.printings(function).next_back();
    let changed = new.first_printings().filter_map(|first| {
        let comparison = new.compare(last(new, first)?, old, last(old, old.twin_of(new, first)?)?);
        let delta = Delta { comparison, against: Against::Text("since the last dump") };
        let summary = change_summary(&delta, Region::Function, &wording::baseline(&delta));
        let name = readable_name(&new.function_label(first));
        delta.comparison.has_changed(Region::Function).then(|| format!("{name}: {summary}"))
    });
    let changed = changed.collect_vec();
    let more = (changed.len() > NAMED).then(|| format!("{} more changed", changed.len() - NAMED));
    if changed.is_empty() {
        "no cost has changed since the last dump".to_owned()
    } else {
        changed.iter().take(NAMED).chain(&more).join("; ")
    }
}

/// A function's time, with its change if it has one: `≈40 cycles/call (−4 since opened)`.
pub fn time_caption(document: &Document, function: usize) -> Option<String> {
    let time = wording::leading_time(&document.costs(function), Region::Function)?;
    let delta = document.delta(function).filter(|delta| delta.comparison.has_changed(Region::Function));
    Some(delta.map_or_else(|| time.clone(), |delta| format!("{time} ({})", change_in_words(&delta, Region::Function))))
}

/// A lens on each changed function. Lenses are asked for a whole file at once, so against the previous pass there
/// are none: they would need all of a dump analysed, and its banners say the same.
pub fn lenses(document: &Document) -> Vec<Lens> {
    let mut lenses = Vec::new();
    let count = if matches!(document.baseline, Baseline::PreviousPass) { 0 } else { document.function_count() };
    for function in 0..count {
        checkpoint();
        let Some(delta) = document.delta(function) else { continue };
        let start = document.function_chunk(function).0;
        let difference = document.edit_verdict(function).and_then(|verdict| behaviour::difference(&verdict));
        let is_unlisted = difference.is_some() && !delta.comparison.has_changed(Region::Function);
        let changed = is_unlisted.then_some(Region::Function).into_iter().chain(delta.comparison.changed_regions());
        let shown = changed.filter(|&region| region == Region::Function || document.options.shows_idle);
        lenses.extend(shown.map(|region| {
            let name = wording::title(&delta.comparison.current, region, |name| name);
            let mut title = format!("{name}: {}", change_summary(&delta, region, &wording::baseline(&delta)));
            title.extend(difference.iter().filter(|_| region == Region::Function).map(|it| format!(" · {it}")));
            Lens { range: delta.comparison.current.head(region) + start, title }
        }));
    }
    lenses.sort_by_key(|lens| lens.range.start());
    lenses
}

/// The diagnostics that depend on the baseline, relative to the function. This is asked of every function after every
/// edit, so it must cost nearly nothing where neither the function nor its baseline changed.
pub(super) fn diagnostics(document: &Document, function: usize) -> Vec<Diagnostic> {
    let is_step = matches!(document.baseline, Baseline::PreviousPass);
    let threshold = document.options.region_cost_threshold;
    let diagnostic = |found: &Regression, cause: &dyn Fn(&str, &str) -> String| {
        let Regression { region, head, change, .. } = *found;
        let (old, new) = change.times?;
        let words = cause(&wording::titled(region, &found.name), &wording::delta_with_unit(&change, region));
        let message = format!("{words}, from {} to {}", time_report(old, change.old), time_report(new, change.new));
        Some(Diagnostic::new(&REGION_COST, head, message))
    };
    if !is_step {
        let Some(delta) = document.delta(function) else { return Vec::new() };
        let cause = |title: &str, rise: &str| format!("{title} is slower: {rise} {}", wording::baseline(&delta));
        return delta.comparison.regressions(threshold).filter_map(|found| diagnostic(&found, &cause)).collect();
    }
    let slower = match document.options.shows_idle {
        true => document.step(function).iter().flat_map(|step| step.regressions(threshold)).collect(),
        false => document.slowed_loops(function),
    };
    let cause = |title: &str, rise: &str| {
        let others =
            if document.pass(function).credit == Credit::Shared { ", or a pass that is not printed," } else { "" };
        let pass = document.pass_argument(function);
        match document.allocator_before(function) {
            Some(allocator) => {
                format!("{} and {pass}{others} make the {title} slower: {rise}", document.pass_argument(allocator))
            }
            None => format!("{pass}{others} makes the {title} slower: {rise}"),
        }
    };
    slower.iter().filter_map(|found| diagnostic(found, &cause)).collect()
}
