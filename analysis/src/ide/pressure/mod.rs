//! Shows register pressure, live ranges, reuse and sub-vector aliasing.

mod aliases;
mod live_range;
mod occupants;
mod peaks;
mod report;
mod reuse;
#[cfg(test)]
mod tests;

use text_size::TextRange;

pub(super) use report::{Report, live_in_names, report};

use super::diagnostic::{Code, Diagnostic};
use super::feature::{Feature, Hint, Spot};
use super::markup::code;
use super::view::View;
use crate::ir::VReg;
use crate::options::Hints;
use crate::passes::pressure::Slot;

pub(super) struct Pressure;

impl Feature for Pressure {
    fn codes(&self) -> &'static [&'static Code] {
        &[&peaks::HIGH_PRESSURE]
    }

    fn diagnostics(&self, view: &View<'_>, out: &mut Vec<Diagnostic>) {
        peaks::diagnostics(view, out);
    }

    fn hints(&self, view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
        if view.shows(Hints::PRESSURE) {
            peaks::header_hints(view, range, out);
        }
        if view.shows(Hints::ALIASES) {
            aliases::hints(view, range, out);
        }
        if view.shows(Hints::REUSE) {
            reuse::hints(view, range, out);
        }
        if view.shows(Hints::INSTRUCTION_PRESSURE) {
            peaks::instruction_hints(view, range, out);
        }
    }

    fn hover(&self, view: &View<'_>, spot: Spot, out: &mut Vec<String>) {
        match spot {
            Spot::Function => out.extend(peaks::function_hover(view)),
            Spot::Block(block) => out.extend(peaks::block_hover(view, block)),
            Spot::Instr(instr) => {
                out.extend(aliases::instruction_hover(view, instr));
                out.extend(reuse::hover(view, instr, None));
                out.extend(peaks::instruction_hover(view, instr));
            }
            Spot::Operand(site) => {
                let Some(operand) = view.function().operands(site.instr)[site.index as usize].reg() else { return };
                out.extend(live_range::hover(view, site));
                if let Some(vreg) = operand.vreg() {
                    out.extend(aliases::register_hover(view, vreg));
                    out.extend(reuse::hover(view, site.instr, Some(vreg)));
                }
            }
            Spot::Elsewhere(_) => {}
        }
    }
}

/// A link to the slot's instruction, or words for a block's exit.
fn slot_link(view: &View<'_>, slot: Slot) -> String {
    match view.function().at_slot(slot) {
        (_, Some(instr)) => view.instr_link(instr),
        (block, None) => format!("the end of {}", view.block_link(block)),
    }
}

/// A link that reads `%4` and leads to its first definition.
fn vreg_link(view: &View<'_>, vreg: VReg) -> String {
    let function = view.function();
    match function.defs(vreg).first() {
        Some(&def) => view.link(function.vreg_name(vreg), function.register_syntax(def).name),
        None => code(function.vreg_name(vreg)),
    }
}
