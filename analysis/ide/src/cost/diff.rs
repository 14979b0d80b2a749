//! Every figure of a comparison, for `mir-lsp diff`.

use std::cell::OnceCell;

use mir_db::behaviour::Version;
use mir_db::history::demangled;
use mir_passes::Facts;
use mir_passes::cost::{Change, Comparison, CostSum, Iteration, Region, Time};

use super::report::{rounded, time_delta, time_report};
use crate::Document;
use crate::json::{Behaviour, Figures, FunctionDiff, PeakMove, RegionDiff};

/// Each loop is scored on its own, which is quadratic in a deep nest. This bounds the instructions visited.
const SCORED_INSTRUCTIONS: usize = 5_000_000;

/// The facts of both versions, analysed again when first needed.
pub(super) struct Sides<'a> {
    comparison: &'a Comparison,
    at_hand: Option<&'a Facts>,
    current: OnceCell<Facts>,
    baseline: OnceCell<Facts>,
}

/// From `old_function` of `old` to `function`, both on the CPU of the latter. If it `is_same_source`, the times of two
/// versions that behave otherwise are not compared.
pub fn diff(
    document: &Document,
    function: usize,
    old: &Document,
    old_function: usize,
    is_same_source: bool,
) -> FunctionDiff {
    let view = document.view(function);
    let version = Version { document: old, function: old_function };
    let verdict = document.verdict(function, version);
    let comparison = match is_same_source {
        true => document.compare_same_source(function, version),
        false => document.compare(function, old, old_function),
    };
    let sides = Sides::new(&comparison, Some(&view));
    let current = &comparison.current;
    let baseline = &comparison.baseline;
    let mut budget = SCORED_INSTRUCTIONS;
    let mut regions = Vec::new();
    for region in current.regions().filter(|&region| region != Region::Function) {
        let change = comparison.change(region);
        let status = match (change.is_matched, comparison.has_changed(region)) {
            (false, _) => "added",
            (true, true) => "changed",
            (true, false) if matches!(region, Region::Marked(_)) => "unchanged",
            (true, false) => continue,
        };
        if let Region::Loop(cycle) = region {
            let instructions = (change.old.instructions + change.new.instructions) as usize;
            budget = budget.saturating_sub(instructions + current.cycles().blocks(cycle).len());
        }
        let is_scored = budget > 0 || !matches!(region, Region::Loop(_));
        let figures = if is_scored { sides.figures(region) } else { Figures { itemised: false, ..whole(change) } };
        let is_duplicate = current.is_duplicate(region);
        regions.push(RegionDiff { name: current.name(region), kind: region.kind(), status, is_duplicate, figures });
    }
    regions.extend(comparison.unmatched().map(|region| RegionDiff {
        name: baseline.name(region),
        kind: region.kind(),
        status: "removed",
        is_duplicate: baseline.is_duplicate(region),
        figures: whole(Change {
            old: baseline.total(region),
            new: CostSum::default(),
            times: baseline.time(region).zip(Some(Time::default())),
            times_of_code: None,
            has_only_size: baseline.has_only_size(),
            is_matched: false,
            has_data_flow: true,
            behaves_otherwise: false,
            is_fallback: false,
        }),
    }));
    let name = current.name(Region::Function);
    let cost_cpu = current.subtarget.cost_cpu();
    let old_occupancy = baseline.occupancy;
    let new_occupancy = current.occupancy;
    let mut figures = sides.figures(Region::Function);
    // Operands may change at no cost.
    figures.has_changed = figures.has_changed || !comparison.instrs().counts.is_idle() || verdict.differs();
    let demangled = demangled(&name);
    FunctionDiff {
        name,
        demangled,
        cost_cpu,
        label: document.function_label(function),
        behaviour: Behaviour::of(&verdict),
        old_occupancy,
        new_occupancy,
        figures,
        regions,
        lost: Vec::new(),
        code: None,
        parting: None,
    }
}

/// The figures if everything old was erased and everything new was added.
fn whole(change: Change) -> Figures {
    let Change { old, new, .. } = change;
    Figures {
        old_time: change.times.map(|(time, _)| time_report(time, old)),
        new_time: change.times.map(|(_, time)| time_report(time, new)),
        time_delta: time_delta(&change),
        old_spills: old.spills,
        new_spills: new.spills,
        old_reloads: old.reloads,
        new_reloads: new.reloads,
        before: rounded(old.cost),
        after: rounded(new.cost),
        delta: rounded(change.delta()),
        weighted_delta: rounded(change.weighted_delta()),
        old_cost: rounded(old.cost),
        new_cost: rounded(new.cost),
        size_delta: change.size_delta(),
        unknown_costs: new.unknown,
        unknown_erased: old.unknown,
        unknown_added: new.unknown,
        estimated: old.estimated + new.estimated > 0,
        itemised: true,
        peaks: Vec::new(),
        has_changed: true,
    }
}

impl<'a> Sides<'a> {
    /// `at_hand` are the facts of the current version, if the caller has them.
    pub(super) fn new(comparison: &'a Comparison, at_hand: Option<&'a Facts>) -> Self {
        Self { comparison, at_hand, current: OnceCell::new(), baseline: OnceCell::new() }
    }

    fn current(&self) -> &Facts {
        self.at_hand.unwrap_or_else(|| self.current.get_or_init(|| self.comparison.current.facts()))
    }

    fn baseline(&self) -> &Facts {
        self.baseline.get_or_init(|| self.comparison.baseline.facts())
    }

    fn figures(&self, region: Region) -> Figures {
        let score = self.comparison.score(region);
        let has_changed = self.comparison.has_changed(region);
        Figures {
            before: rounded(score.before.cost),
            after: rounded(score.after.cost),
            unknown_erased: score.before.unknown,
            unknown_added: score.after.unknown,
            estimated: score.before.estimated + score.after.estimated > 0,
            peaks: if has_changed { self.peaks(region) } else { Vec::new() },
            has_changed,
            ..whole(self.comparison.change(region))
        }
    }

    /// Nothing where either version has no instruction to measure at.
    pub(super) fn peaks(&self, region: Region) -> Vec<PeakMove> {
        let (current, baseline) = (self.comparison.current.members(region), self.comparison.baseline_members(region));
        if current.is_empty() || baseline.is_empty() || !self.comparison.has_data_flow {
            return Vec::new();
        }
        let current = self.current().peaks(current.into_iter());
        let (old, new) = self.comparison.in_order(current, self.baseline().peaks(baseline.into_iter()));
        // A set that only one version shows may merely be not worth showing in the other.
        let both = new.iter().filter_map(|new| Some((old.iter().find(|old| old.set == new.set)?, new)));
        let moves = both.map(|(old, new)| PeakMove { set: new.set, old: old.registers, new: new.registers });
        moves.filter(|peak| peak.old != peak.new).collect()
    }

    /// The old and the new, if `region` is an innermost loop.
    pub(super) fn iterations(&self, region: Region) -> (Option<&Iteration>, Option<&Iteration>) {
        let Region::Loop(cycle) = region else { return (None, None) };
        let baseline = match self.comparison.counterpart(region) {
            Some(Region::Loop(partner)) if self.comparison.has_data_flow => self.baseline().iteration(partner),
            _ => None,
        };
        self.comparison.in_order(self.current().iteration(cycle), baseline)
    }
}
