//! Shows register pressure, live ranges, reuse and sub-vector aliasing.

mod aliases;
mod live_range;
mod occupancy;
mod occupants;
mod peaks;
mod report;
mod reuse;
mod survivors;
#[cfg(test)]
mod tests;

use mir_model::dataflow::SlotIndex;

use super::{Cursor, Feature, Hints, Spot, View};
use crate::Links;

pub(super) const FEATURE: Feature = Feature {
    findings: &[(&peaks::HIGH_PRESSURE, peaks::diagnostics)],
    hints: &[
        (Hints::PRESSURE, peaks::unknown_hint),
        (Hints::PRESSURE, peaks::header_hints),
        (Hints::PRESSURE, occupancy::hints),
        (Hints::ALIASES, aliases::hints),
        (Hints::ALIASES, survivors::hints),
        (Hints::REUSE, reuse::hints),
        (Hints::INSTRUCTION_PRESSURE, peaks::instruction_hints),
    ],
    finding_hover: |view, cursor, out| {
        let Some(instr) = cursor.spot.instr() else { return };
        out.extend(peaks::shortage_hover(view, instr).into_iter().chain(survivors::hover(view, instr)));
    },
    hover,
    report: report::report,
    ..Feature::EMPTY
};

fn hover(view: &View<'_>, Cursor { spot, .. }: Cursor, out: &mut Vec<String>) {
    let shows_reuse = view.options.shows_reuse;
    match spot {
        Spot::Function => out.extend(occupancy::hover(view).into_iter().chain(peaks::function_hover(view))),
        Spot::Block(block) => out.extend(peaks::block_hover(view, block)),
        Spot::Instr(instr) => {
            out.extend(aliases::instruction_hover(view, instr));
            out.extend(shows_reuse.then(|| reuse::hover(view, instr, None)).flatten());
            out.extend(peaks::instruction_hover(view, instr));
        }
        Spot::Operand(site) => {
            let Some(operand) = view.function.operand(site).reg() else { return };
            out.extend(live_range::hover(view, site));
            if let Some(vreg) = operand.vreg() {
                out.extend(aliases::register_hover(view, vreg));
                out.extend(shows_reuse.then(|| reuse::hover(view, site.instr, Some(vreg))).flatten());
            }
        }
        Spot::Elsewhere => {}
    }
}

/// A link to the slot's instruction, or words for a block's exit.
fn slot_link(view: &View<'_>, slot: SlotIndex) -> String {
    match view.function.at_slot(slot) {
        (_, Some(instr)) => view.instr_link(instr),
        (block, None) => format!("the end of {}", view.block_link(block)),
    }
}
