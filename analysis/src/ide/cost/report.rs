//! This feature's fields in a function's JSON.

use super::checks;
use crate::document::{Document, View};
use crate::ids::{Id, InstrId};
use crate::json::{CheckReport, FunctionReport, IterationReport, RegionReport, Totals};
use crate::passes::cost::{Bottleneck, Iteration, Region, Sheet, Tally};

impl Document {
    pub fn totals(&self, function: usize) -> Totals {
        let sheet = self.sheet(function);
        totals(&sheet, sheet.tally(Region::Function))
    }
}

pub(super) fn report(view: &View<'_>, out: &mut FunctionReport) {
    let sheet = &view.sheet();
    let regions = sheet.regions().filter(|&region| region != Region::Function).map(|region| RegionReport {
        name: sheet.name(region),
        kind: region.kind(),
        totals: totals(sheet, sheet.tally(region)),
        iteration: if let Region::Loop(cycle) = region { view.iteration(cycle).map(iteration) } else { None },
    });
    let checks = checks::deltas(view.document, view.index).into_iter().map(|delta| {
        let change = delta.comparison.change(Region::Function);
        CheckReport {
            cost_cpu: delta.comparison.theirs.subtarget.cost_cpu(),
            baseline: delta.name.clone(),
            delta: rounded(change.delta()),
            weighted_delta: rounded(change.weighted_delta()),
            expected: totals(&delta.comparison.theirs, change.new),
        }
    });
    out.totals = totals(sheet, sheet.tally(Region::Function));
    out.regions = regions.collect();
    out.checks = checks.collect();
}

fn totals(sheet: &Sheet, tally: Tally) -> Totals {
    let is_known = !sheet.is_unknown(tally);
    Totals {
        cost: is_known.then(|| rounded(tally.cost)),
        weighted_cost: is_known.then(|| rounded(tally.weighted)),
        size: tally.instructions,
        estimated_costs: tally.estimated,
        unknown_costs: tally.unknown,
    }
}

fn iteration(found: &Iteration) -> IterationReport {
    IterationReport {
        cycles: rounded(found.cycles()),
        bottleneck: match found.bottleneck() {
            Bottleneck::Latency => "latency",
            Bottleneck::Port => "port",
            Bottleneck::Issue => "issue",
            Bottleneck::Stalls => "stalls",
        },
        latency: rounded(found.latency),
        penalties: rounded(found.penalties),
        chain: found.chain.iter().copied().map(InstrId::index).collect(),
        port: rounded(found.port),
        resource: found.resource,
        issue: rounded(found.issue),
        in_order: found.in_order.map(rounded),
        partial: found.is_partial,
    }
}

/// To six decimals: the costs have single precision, and the digits beyond would be noise.
pub(super) fn rounded(value: f64) -> f64 {
    if value.abs() < 1e9 { (value * 1e6).round() / 1e6 + 0.0 } else { value }
}
