//! Costs and cost deltas: what each region costs, and what an edit, a commit or a pass did to that.

mod baseline;
mod checks;
mod deltas;
mod diff;
mod dump;
mod hints;
mod hover;
mod markers;
mod report;
#[cfg(test)]
mod tests;
mod wording;

pub use deltas::Lens;

use super::{Feature, Hints};

pub(super) const FEATURE: Feature = Feature {
    codes: || vec![&deltas::REGION_COST, &markers::REGION_MARKER, &markers::REGION_AUX, &markers::REGION_FORMAT],
    diagnostics: &[markers::diagnostics, deltas::prepare_dump],
    uncached_diagnostics: deltas::diagnostics,
    hints: &[(Hints::COST, hints::regions), (Hints::INSTRUCTION_COST, hints::instructions)],
    hover: hover::hover,
    actions: |view, range, out| out.extend(markers::mark_selection(view, range)),
    report: report::report,
    file_hints: &[(Hints::COST, dump::banner_hints)],
    file_hover: dump::banner_hover,
    ..Feature::EMPTY
};
