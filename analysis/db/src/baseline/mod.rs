//! Finds the version of a function that its deltas are measured from, and keeps the comparison.

pub(crate) mod checks;

use std::sync::Arc;

use by_address::ByAddress;
use mir_model::ir::Origin;
use mir_passes::Facts;
use mir_passes::cost::{Comparison, FunctionCosts};
use mir_syntax::{Banner, TextRange};

use crate::document::chunk::Setup;
use crate::{Document, View};

/// What cost deltas are measured from.
#[derive(Clone, Default)]
pub enum Baseline {
    /// The previous pass in a dump, and otherwise nothing.
    #[default]
    PreviousPass,
    /// The output that a test's check lines expect.
    Checks,
    /// An earlier text. `name` follows a figure, as in `since opened` or `against HEAD`.
    Text { name: &'static str, document: Arc<Document> },
}

/// A function compared with its baseline.
#[derive(Clone)]
pub struct Delta {
    pub comparison: Arc<Comparison>,
    pub against: Against,
}

#[derive(Clone)]
pub enum Against {
    /// With the name of the [`Baseline::Text`].
    Text(&'static str),
    /// The previous printing, with its banner.
    Printing(Option<Banner>),
    /// The check lines with `prefix`. The CPU is there if it is not the function's own.
    Checks { prefix: String, cpu: Option<String> },
}

impl View<'_> {
    pub fn costs(&self) -> Arc<FunctionCosts> {
        self.document.costs(self.index)
    }

    /// Costs that may hold for no more than the regions whose heads touch `range`. After an edit that saves timing the
    /// rest of a large function before its hints are shown.
    pub fn costs_in(&self, range: TextRange) -> Arc<FunctionCosts> {
        if !self.times_range_alone(range) {
            return self.costs();
        }
        let key = (self.document.setup(self.index), range);
        let costs = self.chunk.caches.costs_in_range.get(key, Arc::default);
        costs.get(|| Arc::new(self.costs_of(self.function.headers_in(range)))).clone()
    }

    /// The delta, for the same regions.
    pub fn delta_in(&self, range: TextRange) -> Option<Delta> {
        if !self.times_range_alone(range) {
            return self.document.delta(self.index);
        }
        let (name, old, earlier) = self.document.edited_from(self.index)?;
        let comparison = Comparison::new(self.costs_in(range), self.document.costs_as(self.index, old, earlier), false);
        Some(Delta { comparison: Arc::new(comparison), against: Against::Text(name) })
    }

    fn times_range_alone(&self, range: TextRange) -> bool {
        self.name_in(range).is_none()
            && self.document.edited_from(self.index).is_some()
            && self.chunk.caches.costs.if_computed(&self.document.setup(self.index)).is_none()
    }
}

impl Document {
    pub fn costs(&self, function: usize) -> Arc<FunctionCosts> {
        let caches = &self.function_chunk(function).1.caches;
        caches.costs.get(self.setup(function), || Facts::costs(&self.view(function)).clone())
    }

    /// `None` if the function has no baseline, or has the very same text there.
    pub fn delta(&self, function: usize) -> Option<Delta> {
        match &self.baseline {
            Baseline::PreviousPass => self.delta_since_previous(function),
            Baseline::Checks => self.check_deltas(function).into_iter().next(),
            Baseline::Text { .. } => {
                let (name, old, earlier) = self.edited_from(function)?;
                Some(Delta { comparison: self.compare(function, old, earlier), against: Against::Text(name) })
            }
        }
    }

    /// `None` for a first printing, and for one that only repeats the previous.
    pub fn delta_since_previous(&self, printing: usize) -> Option<Delta> {
        let comparison = self.validated_step(printing)?;
        Some(Delta { comparison, against: Against::Printing(self.banner(self.previous(printing)?)) })
    }

    pub fn compare(&self, function: usize, old: &Self, earlier: usize) -> Arc<Comparison> {
        let current = self.costs(function);
        let baseline = self.costs_as(function, old, earlier);
        let key = [ByAddress(current.clone()), ByAddress(baseline.clone())];
        let caches = &self.function_chunk(function).1.caches;
        let is_net = std::ptr::eq(self, old) && self.previous(function) != Some(earlier);
        let cache = if is_net { &caches.net_comparison } else { &caches.comparison };
        cache.get(key, || Arc::new(Comparison::new(current, baseline, false)))
    }

    /// The same within one dump, with the instructions paired while the facts of both are at hand.
    pub fn compare_instrs(&self, printing: usize, earlier: usize) -> Arc<Comparison> {
        self.costs(earlier);
        let comparison = self.compare(printing, self, earlier);
        if self.setup(printing).subtarget == self.setup(earlier).subtarget && !comparison.has_instrs() {
            comparison.instrs_of(&self.view(printing), &self.view(earlier));
        }
        comparison
    }

    /// The baseline's name, its document and the function there, if that is an earlier text in which it differs.
    pub(crate) fn edited_from(&self, function: usize) -> Option<(&'static str, &Self, usize)> {
        let Baseline::Text { name, document: old } = &self.baseline else { return None };
        let earlier = same_named(self, function, old)?;
        (!self.has_same_text(function, old, earlier)).then_some((name, old, earlier))
    }

    /// The costs of `earlier` on the function's own CPU, whatever its file said. On a GPU it keeps its own attributes,
    /// since those decide its occupancy.
    fn costs_as(&self, function: usize, old: &Self, earlier: usize) -> Arc<FunctionCosts> {
        let own = self.setup(function);
        let theirs = old.setup(earlier).origin;
        let launch = own.origin.launch.and(theirs.launch).or(own.origin.launch);
        let earlier = old.function_chunk(earlier).1;
        let setup = Setup { origin: Origin { launch, ..own.origin.for_text_of(theirs) }, ..own };
        earlier.caches.costs.get(setup.clone(), || setup.analyse(earlier.text.clone()).costs().clone())
    }
}

/// Of several with its name, the one that the same pass made, or else the one nearest to its own position.
fn same_named(document: &Document, function: usize, old: &Document) -> Option<usize> {
    let all = old.named(Some(document.function_name(function)?.0));
    let is_same_run = |&other: &usize| {
        old.run(other).unwrap_or(0) == document.run(function).unwrap_or(0)
            && old.pass_key(other) == document.pass_key(function)
    };
    if let Some(same) = all.iter().copied().filter(|_| document.is_dump() && old.is_dump()).find(is_same_run) {
        return Some(same);
    }
    let after = all.partition_point(|&other| other < function);
    let near = all[after.saturating_sub(1)..].iter().take(2).rev().min_by_key(|other| other.abs_diff(function));
    near.copied()
}
