//! This feature's fields in a function's JSON.

use mir_model::ids::{Id, InstrId};
use mir_passes::cost::{Bottleneck, Bound, Change, CostSum, FunctionCosts, Iteration, Region, Time};

use super::wording;
use crate::json::{
    CheckReport, DeltaBound, FunctionReport, IterationReport, RegionReport, TimeDelta, TimeReport, Totals,
};
use crate::{Document, View};

pub fn totals(document: &Document, function: usize) -> Totals {
    let costs = document.costs(function);
    totals_of(&costs, Region::Function)
}

pub(super) fn report(view: &View<'_>, out: &mut FunctionReport) {
    let costs = &view.costs();
    let regions = costs.regions().filter(|&region| region != Region::Function).map(|region| RegionReport {
        name: costs.name(region),
        kind: region.kind(),
        totals: totals_of(costs, region),
        iteration: if let Region::Loop(cycle) = region {
            view.iteration(cycle).map(|found| iteration(found, view.uncorrected_cycles(cycle)))
        } else {
            None
        },
    });
    let checks = view.document.check_deltas(view.index).into_iter().map(|delta| {
        let change = delta.comparison.change(Region::Function);
        CheckReport {
            cost_cpu: delta.comparison.baseline.subtarget.cost_cpu(),
            baseline: wording::baseline(&delta),
            time_delta: time_delta(&change),
            delta: rounded(change.delta()),
            weighted_delta: rounded(change.weighted_delta()),
            expected: totals_of(&delta.comparison.baseline, Region::Function),
        }
    });
    out.totals = totals_of(costs, Region::Function);
    out.regions = regions.collect();
    out.checks = checks.collect();
}

pub(crate) fn time_report(time: Time, sum: CostSum) -> TimeReport {
    TimeReport {
        cycles: rounded(time.cycles),
        weighted: rounded(time.weighted),
        partial: sum.is_partial(),
        estimated: sum.is_estimate(),
        guessed: time.in_loops != 0.0,
    }
}

pub(crate) fn time_delta(change: &Change) -> Option<TimeDelta> {
    let (delta, bound) = change.time_delta()?;
    let bound = match bound {
        Bound::Exact => DeltaBound::Exact,
        Bound::AtLeast => DeltaBound::AtLeast,
        Bound::AtMost => DeltaBound::AtMost,
        Bound::Unknown => DeltaBound::Unknown,
    };
    let estimated = change.old.is_estimate() || change.new.is_estimate();
    Some(TimeDelta {
        cycles: rounded(delta.cycles),
        weighted: rounded(delta.weighted),
        bound,
        estimated,
        guessed: delta.in_loops != 0.0,
        by_probabilities: rounded(change.by_probabilities().cycles),
    })
}

fn totals_of(costs: &FunctionCosts, region: Region) -> Totals {
    let sum = costs.total(region);
    let is_known = !costs.is_unknown(sum);
    Totals {
        time: costs.time(region).map(|time| time_report(time, sum)),
        spill_count: sum.spills,
        reload_count: sum.reloads,
        cost: is_known.then(|| rounded(sum.cost)),
        weighted_cost: is_known.then(|| rounded(sum.weighted)),
        size: sum.instructions,
        estimated_costs: sum.estimated,
        unknown_costs: sum.unknown,
    }
}

fn iteration(found: &Iteration, uncorrected: Option<f64>) -> IterationReport {
    IterationReport {
        cycles: rounded(found.cycles()),
        llvm_cycles: rounded(uncorrected.unwrap_or(found.cycles())),
        bottleneck: match found.bottleneck() {
            Bottleneck::Latency => "latency",
            Bottleneck::Port => "port",
            Bottleneck::Issue => "issue",
            Bottleneck::Stalls => "stalls",
            Bottleneck::Branches => "branches",
        },
        latency: rounded(found.latency),
        penalties: rounded(found.penalties),
        chain: found.chain.iter().copied().map(InstrId::index).collect(),
        port: rounded(found.port),
        resource: found.resource,
        issue: rounded(found.issue),
        branches: found.branches,
        in_order: found.in_order.map(rounded),
        partial: found.is_partial,
    }
}

/// To six decimals: the costs have single precision, and the digits beyond would be noise.
pub(crate) fn rounded(value: f64) -> f64 {
    if value.abs() < 1e9 { (value * 1e6).round() / 1e6 + 0.0 } else { value }
}
