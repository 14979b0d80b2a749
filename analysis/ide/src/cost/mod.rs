//! Costs and cost deltas: what each region costs, and what an edit, a commit or a pass did to that.

mod bottleneck;
mod deltas;
mod diff;
mod dump;
mod false_dependences;
mod hints;
mod hover;
mod markers;
mod report;
mod saving;
#[cfg(test)]
mod tests;
mod timeline;
pub(super) mod wording;

pub use bottleneck::bottleneck;
pub use deltas::{Lens, changes_since, lenses, time_caption};
pub use diff::diff;
pub(super) use dump::loop_deltas;
pub use report::totals;
pub(super) use report::{rounded, time_delta, time_report};
pub(super) use saving::{ByLlvm, net_fix, timed_fix};
pub use timeline::{timed_region, timeline, timelines};

use super::{Feature, Hints, Spot};

pub(super) const FEATURE: Feature = Feature {
    findings: &[(&false_dependences::FALSE_DEPENDENCE, false_dependences::diagnostics)],
    uncached_findings: &[(&deltas::REGION_COST, deltas::diagnostics)],
    hints: &[
        (Hints::COST, hints::regions),
        (Hints::COST.union(Hints::FUNCTION_DELTA), hints::function_delta),
        (Hints::COST, false_dependences::hints),
        (Hints::BOTTLENECKS, bottleneck::hints),
        (Hints::INSTRUCTION_COST, hints::instructions),
    ],
    finding_hover: |view, cursor, out| {
        out.extend(cursor.spot.instr().and_then(|instr| false_dependences::hover(view, instr)));
        hover::hover(view, cursor, out);
    },
    hover: |view, cursor, out| {
        if let Spot::Instr(instr) = cursor.spot {
            out.extend(bottleneck::hover(view, instr));
        }
    },
    actions: |view, range, out| out.extend(markers::mark_selection(view, range)),
    report: |view, out| {
        report::report(view, out);
        false_dependences::report(view, out);
    },
    file_hints: &[(Hints::COST, dump::banner_hints)],
    file_hover: dump::banner_hover,
    ..Feature::EMPTY
};
