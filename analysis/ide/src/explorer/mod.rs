//! The pass explorer: what a pass did, where an instruction came from, and where two dumps diverge.

mod divergence;
mod functions;
mod history;
mod ir;
mod listing;
mod step;
#[cfg(test)]
mod tests;
mod trace;

pub use functions::dumped_functions;
pub use history::{history, prepare_history};
pub use ir::{ir_diffs, ir_history};
pub use listing::Side;
use mir_db::history::demangled;
use mir_syntax::TextSize;
pub use trace::trace;

use super::{Feature, Spot, code};
use crate::json::{Counts, PassView, TimeDelta};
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

/// What the pass at `offset` did, be it on the IR of the function of `side` or on that machine code.
pub fn pass_view(side: Side<'_>, offset: TextSize) -> PassView {
    let Side { document, function, line_of } = side;
    ir::pass_at(document, offset, line_of).unwrap_or_else(|| {
        let [previous, next] = [false, true].map(|is_later| {
            Some(line_of(document.function_range(document.changing_printing(function, is_later)?).start()))
        });
        let previous = previous.or_else(|| Some(line_of(document.ir_steps(function).last()?.range.start())));
        PassView { diff: side.pass_diff(), previous, next, output: false }
    })
}

/// `+8 cycles/call · 3 moved`
fn caption(delta: Option<TimeDelta>, counts: Counts) -> String {
    match delta.filter(|delta| !delta.is_zero()) {
        Some(delta) => format!("{}/call · {counts}", plural(delta, "cycle")),
        None => counts.to_string(),
    }
}
