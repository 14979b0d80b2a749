//! The pass explorer: what a pass did, where an instruction came from, and where two dumps diverge.

mod divergence;
mod functions;
mod history;
mod listing;
#[cfg(test)]
mod tests;
mod trace;

pub use functions::dumped_functions;
pub use history::history;
pub use listing::Side;
use mir_db::history::demangled;
pub use trace::trace;

use super::{Feature, Spot, code};
use crate::json::{Counts, TimeDelta};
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
