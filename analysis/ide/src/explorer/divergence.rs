//! Where two dumps of a function diverge, for `diff`.

use mir_db::history;

use super::Side;
use crate::cost::time_delta;
use crate::json::{DivergingPass, FirstDivergence};

impl Side<'_> {
    /// `None` unless the two dumps print some pass in common.
    pub fn first_divergence(self, old: Self) -> Option<FirstDivergence> {
        let found = history::first_divergence([old, self].map(|side| (side.document, side.function)))?;
        let report = |pass: history::DivergingPass| DivergingPass {
            pass: pass.pass,
            only: pass.only_in.map(|side| ["old", "new"][side]),
            first: pass.is_first,
            shared: pass.follows_unprinted_passes,
            old_line: Side { function: pass.printings[0], ..old }.first_line(),
            new_line: Side { function: pass.printings[1], ..self }.first_line(),
            time_delta: time_delta(&pass.change),
        };
        Some(FirstDivergence { code: found.code.map(report), cost: found.time.map(report) })
    }
}
