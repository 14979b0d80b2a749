//! Costs and cost deltas: what each region costs, and what an edit, a commit or a pass did to that.

mod baseline;
mod check_lines;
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

pub use baseline::Baseline;
pub use deltas::Lens;
pub use diff::{Figures, FunctionDiff, PeakMove, RegionDiff};
pub use dump::{LoopDelta, PassPoint};
pub use report::Totals;

pub(super) use baseline::ChunkCache;
pub(super) use deltas::baseline_diagnostics;
pub(super) use dump::{banner_hints, banner_hover};
pub(super) use report::{Report, report};

use text_size::TextRange;

use super::diagnostic::{Action, Code, Diagnostic};
use super::feature::{Feature, Hint, Spot};
use super::view::View;
use crate::options::Hints;

pub(super) struct Costs;

impl Feature for Costs {
    fn codes(&self) -> &'static [&'static Code] {
        &[&deltas::REGION_COST, &markers::REGION_MARKER, &markers::REGION_AUX, &markers::REGION_FORMAT]
    }

    fn diagnostics(&self, view: &View<'_>, out: &mut Vec<Diagnostic>) {
        markers::diagnostics(view, out);
        // `region-cost` will want the sheet, and by then the facts of most of a dump are gone.
        if view.function().syntax.is_dump {
            view.sheet();
        }
    }

    fn hints(&self, view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
        if view.shows(Hints::COST) {
            hints::regions(view, range, out);
        }
        if view.shows(Hints::INSTRUCTION_COST) {
            hints::instructions(view, range, out);
        }
    }

    fn hover(&self, view: &View<'_>, spot: Spot, out: &mut Vec<String>) {
        hover::hover(view, spot, out);
    }

    fn actions(&self, view: &View<'_>, range: TextRange, out: &mut Vec<Action>) {
        out.extend(markers::mark_selection(view, range));
    }
}
