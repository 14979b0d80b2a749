//! What points at a changed region from anywhere in the file: its lens, and `region-cost`.

use mir_syntax::TextRange;

use super::baseline::Delta;
use super::wording;
use crate::cancel::checkpoint;
use crate::document::Baseline;
use crate::ide::{Code, Diagnostic, Document, Severity, View, plural, signed};
use crate::passes::cost::Region;

pub(super) const REGION_COST: Code = Code {
    name: "region-cost",
    severity: Severity::Information,
    summary: "A marked region or a loop costs more than in the baseline, by more than the setting `cost.threshold`.",
    example: "",
};

/// A line of text above a function or a region.
#[derive(Clone, Debug, PartialEq)]
pub struct Lens {
    pub range: TextRange,
    pub title: String,
}

impl Delta {
    /// `−0.5 since opened, weighted −4`
    pub(super) fn words(&self, region: Region) -> String {
        wording::change(&self.comparison.change(region), &self.name, self.comparison.looks_ahead)
    }

    /// The changed regions, without the blocks that only repeat their loop or function.
    pub(super) fn changed_regions(&self) -> impl Iterator<Item = Region> {
        let costs = &self.comparison.current;
        costs.regions().filter(|&region| self.comparison.has_changed(region) && !costs.is_duplicate(region))
    }
}

impl Document {
    /// A lens on each changed region. Lenses are asked for a whole file at once, so against the previous pass there
    /// are none: they would need all of a dump analysed, and its banners say the same.
    pub fn lenses(&self) -> Vec<Lens> {
        let mut lenses = Vec::new();
        let count = if matches!(self.baseline, Baseline::PreviousPass) { 0 } else { self.function_count() };
        for function in 0..count {
            checkpoint();
            let Some(delta) = self.delta(function) else { continue };
            let start = self.function_chunk(function).0;
            lenses.extend(delta.changed_regions().map(|region| {
                let name = wording::title(&delta.comparison.current, region, |name| name);
                let change = delta.comparison.change(region);
                let title = format!("{name}: {}{}", delta.words(region), wording::size(&change, " · "));
                Lens { range: delta.comparison.current.head(region) + start, title }
            }));
        }
        lenses.sort_by_key(|lens| lens.range.start());
        lenses
    }
}

/// The diagnostics that depend on the baseline, relative to the function. This is asked of every function after every
/// edit, so it must cost nearly nothing where neither the function nor its baseline changed.
pub(super) fn diagnostics(document: &Document, function: usize) -> Vec<Diagnostic> {
    let Some(Delta { comparison, name }) = document.delta(function) else { return Vec::new() };
    let costs = &comparison.current;
    let threshold = document.options.region_cost_threshold.into();
    let regions = costs.marked_regions().chain(costs.cycles.ids().map(Region::Loop));
    let found = regions.filter_map(|region| {
        let change = comparison.change(region);
        // The loops around a costlier one would only report the same change.
        let explains = |&inner: &_| {
            let inner = comparison.change(Region::Loop(inner));
            inner.exceeds(threshold) && inner.delta() >= change.delta() - 1e-6
        };
        let is_explained = matches!(region, Region::Loop(cycle) if costs.cycles.children(cycle).iter().any(explains));
        (change.exceeds(threshold) && !is_explained).then(|| {
            let message = format!(
                "{} is costlier: {}{} {name}, from {} to {}",
                wording::title(costs, region, |name| name),
                if change.is_partial() { "at least " } else { "" },
                plural(signed(change.delta()), "cycle"),
                wording::cost(costs, change.old),
                wording::cost(costs, change.new),
            );
            Diagnostic::new(&REGION_COST, costs.head(region), message)
        })
    });
    found.collect()
}

/// [`diagnostics`] will want the costs of every printing, and by then the facts of most of a dump are gone.
pub(super) fn prepare_dump(view: &View<'_>, _: &mut Vec<Diagnostic>) {
    if view.function.syntax.is_dump {
        view.costs();
    }
}
