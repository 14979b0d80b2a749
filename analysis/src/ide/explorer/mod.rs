//! The pass explorer: what a pass did, where an instruction came from, and where two dumps part.

mod history;
mod listing;
mod pages;
mod parting;
mod selection;
#[cfg(test)]
mod tests;
mod trace;

pub use listing::Side;
pub use selection::{demangled, readable_name};

use super::{Document, Feature, Spot, code};
use crate::document::printings::Credit;
use crate::json::{Counts, TimeDelta};
use crate::passes::cost::Comparison;
use crate::passes::diff::Fate;
use crate::wording::plural;

pub(super) const FEATURE: Feature = Feature {
    hover: |view, cursor, out| match cursor.spot {
        Spot::Function => {
            out.extend(demangled(&view.function.syntax.name).map(|it| format!("**Demangled** {}", code(it))))
        }
        Spot::Instr(instr) => out.extend(trace::hover(view, instr)),
        _ => {}
    },
    ..Feature::EMPTY
};

/// `+8 cycles/call · 3 moved`
fn caption(delta: Option<TimeDelta>, counts: Counts) -> String {
    match delta.filter(|delta| !delta.is_zero()) {
        Some(delta) => format!("{}/call · {counts}", plural(delta, "cycle")),
        None => counts.to_string(),
    }
}

impl Document {
    /// `None` for a first printing, and for one that only repeats the previous.
    fn step(&self, printing: usize) -> Option<std::sync::Arc<Comparison>> {
        let previous = self.previous(printing).filter(|&previous| !self.are_same(previous, printing))?;
        Some(self.compare(printing, self.function_chunk(previous).1))
    }

    /// Whether passes that are not printed may have had a part in `step`, which led to `printing`.
    fn is_shared(&self, printing: usize, step: &Comparison) -> bool {
        let opcodes = step.current.subtarget.target().arch_tables().added_by_unprinted_passes;
        // The outliner works on the whole module, so no machine function is printed after it.
        let is_sign = |word: &str| {
            word.starts_with("@OUTLINED_FUNCTION_") || opcodes.iter().any(|opcode| word.starts_with(opcode))
        };
        match self.pass(printing).credit {
            Credit::Sure => false,
            Credit::Shared => true,
            Credit::Presumed => step.instrs().fates.entries().any(|(instr, fate)| {
                let is_new = matches!(fate, Fate::Added | Fate::Expanded(_))
                    || step.instrs().instrs.to_old[instr]
                        .is_some_and(|old| !step.baseline.instr_text(old).split(' ').any(is_sign));
                *fate != Fate::Unchanged && is_new && step.current.instr_text(instr).split(' ').any(is_sign)
            }),
        }
    }
}
