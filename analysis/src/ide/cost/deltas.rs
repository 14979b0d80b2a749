//! What points at a changed region from anywhere in the file: its lens, and `region-cost`.

use itertools::Itertools;
use mir_syntax::TextRange;

use super::baseline::Delta;
use super::report::time_report;
use super::wording;
use crate::cancel::checkpoint;
use crate::document::Baseline;
use crate::ide::{Code, Diagnostic, Document, Severity, View};
use crate::passes::cost::Region;
use crate::sorting::SortOn;

pub(super) const REGION_COST: Code = Code {
    name: "region-cost",
    severity: Severity::Information,
    summary: "A marked region or a loop takes longer than in the baseline, by more than the setting `cost.threshold`.",
    example: "",
};

/// A line of text above a function or a region.
#[derive(Clone, Debug, PartialEq)]
pub struct Lens {
    pub range: TextRange,
    pub title: String,
}

impl Delta {
    /// `−4 since opened`, or `new since opened`.
    pub(super) fn words(&self, region: Region) -> String {
        let change = self.comparison.change(region);
        match (change.is_matched, self.comparison.looks_ahead) {
            (true, _) => format!("{} {}", wording::delta(&change), self.name),
            (false, true) => format!("removed {}", self.name),
            (false, false) => format!("new {}", self.name),
        }
    }

    /// `−400 cycles/call since opened · +2 instructions · occupancy 4 → 3`
    pub(super) fn summary(&self, region: Region, baseline: &str) -> String {
        let change = self.comparison.change(region);
        let time = match change.is_matched {
            true => format!("{} {baseline}", wording::delta_with_unit(&change, region)),
            false => self.words(region),
        };
        let occupancies = self.comparison.occupancies().filter(|_| region == Region::Function);
        let occupancy = occupancies.map(|(old, new)| format!("occupancy {old} → {new}"));
        std::iter::once(time).chain(occupancy).chain(wording::counts(&change)).join(" · ")
    }

    /// Whether `region-cost` reports `region`. The loops around a slower one would only report the same change.
    pub(super) fn is_regression(&self, region: Region, threshold: f32) -> bool {
        let rise = |region| self.comparison.change(region).rise_above(threshold.into());
        let Some(own) = rise(region) else { return false };
        let explains = |&inner: &_| rise(Region::Loop(inner)).is_some_and(|inner| inner.weighted >= 0.9 * own.weighted);
        match region {
            Region::Loop(cycle) => !self.comparison.current.cycles().children(cycle).iter().any(explains),
            _ => matches!(region, Region::Marked(_)),
        }
    }

    /// The changed regions, without the blocks that only repeat their loop or function.
    pub(super) fn changed_regions(&self) -> impl Iterator<Item = Region> {
        let costs = &self.comparison.current;
        costs.regions().filter(|&region| self.comparison.has_changed(region) && !costs.is_duplicate(region))
    }
}

impl Document {
    /// A function's time, with its change if it has one: `≈400 cycles/call (−4 since opened)`.
    pub fn time_caption(&self, function: usize) -> Option<String> {
        let time = wording::time(&self.costs(function), Region::Function)?;
        let delta = self.delta(function).filter(|delta| delta.comparison.has_changed(Region::Function));
        Some(delta.map_or_else(|| time.clone(), |delta| format!("{time} ({})", delta.words(Region::Function))))
    }

    /// A lens on each changed function. Lenses are asked for a whole file at once, so against the previous pass there
    /// are none: they would need all of a dump analysed, and its banners say the same.
    pub fn lenses(&self) -> Vec<Lens> {
        let mut lenses = Vec::new();
        let count = if matches!(self.baseline, Baseline::PreviousPass) { 0 } else { self.function_count() };
        for function in 0..count {
            checkpoint();
            let Some(delta) = self.delta(function) else { continue };
            let start = self.function_chunk(function).0;
            let shown = delta.changed_regions().filter(|&region| region == Region::Function || self.options.shows_idle);
            lenses.extend(shown.map(|region| {
                let name = wording::title(&delta.comparison.current, region, |name| name);
                let title = format!("{name}: {}", delta.summary(region, &delta.name));
                Lens { range: delta.comparison.current.head(region) + start, title }
            }));
        }
        lenses.sort_on(|lens| lens.range.start());
        lenses
    }
}

/// The diagnostics that depend on the baseline, relative to the function. This is asked of every function after every
/// edit, so it must cost nearly nothing where neither the function nor its baseline changed.
pub(super) fn diagnostics(document: &Document, function: usize) -> Vec<Diagnostic> {
    let Some(delta) = document.delta(function) else { return Vec::new() };
    let costs = &delta.comparison.current;
    let regions = costs.marked_regions().chain(costs.cycles().ids().map(Region::Loop));
    let slower = regions.filter(|&region| delta.is_regression(region, document.options.region_cost_threshold));
    let found = slower.filter_map(|region| {
        let change = delta.comparison.change(region);
        let (old, new) = change.times?;
        let message = format!(
            "{} is slower: {} {}, from {} to {}",
            wording::title(costs, region, |name| name),
            wording::delta_with_unit(&change, region),
            delta.name,
            time_report(old, change.old),
            time_report(new, change.new),
        );
        Some(Diagnostic::new(&REGION_COST, costs.head(region), message))
    });
    found.collect()
}

/// [`diagnostics`] will want the costs of every printing, and by then the facts of most of a dump are gone.
pub(super) fn prepare_dump(view: &View<'_>, _: &mut Vec<Diagnostic>) {
    if view.function.syntax.is_dump {
        view.costs();
    }
}
