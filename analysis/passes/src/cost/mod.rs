//! What a function costs, region by region, and how that differs from another version of it.

mod comparison;
mod function_costs;
mod iteration;
mod probabilities;
mod projection;
mod regressions;
mod sum;
mod time;

use std::sync::Arc;

pub use comparison::{Change, Comparison};
pub use function_costs::{FunctionCosts, Region};
pub use iteration::{Bottleneck, Cause, Correction, Explanation, FalseDependence, Iteration, Row, Stall, Timeline};
use mir_model::graph::CycleId;
use mir_model::ids::{BlockId, IdVec, InstrId};
use mir_model::lazy::Lazy;
use mir_syntax::regions::Markers;
pub use regressions::{Regression, slowed_loops};
pub use sum::CostSum;
pub use time::{Bound, Time};

use super::Facts;

impl Facts {
    /// The regions that comments mark.
    pub fn markers(&self) -> &Markers {
        self.cache.markers.get(|| Markers::read(&self.function.text, &self.function.syntax))
    }

    pub fn costs(&self) -> &Arc<FunctionCosts> {
        self.cache.costs.get(|| Arc::new(FunctionCosts::new(self, &|_| true)))
    }

    /// Costs in which only `blocks`, the loops that they head and the marked regions have their true times.
    pub fn costs_of(&self, blocks: impl Iterator<Item = BlockId>) -> FunctionCosts {
        let cycles = self.cycles();
        let mut is_timed = IdVec::filled(self.function.cfg.len(), false);
        let mut is_loop_timed = IdVec::filled(cycles.len(), false);
        for block in blocks {
            is_timed[block] = true;
            cycles.headed_by(block).into_iter().for_each(|cycle| is_loop_timed[cycle] = true);
        }
        // Loops are numbered in preorder.
        for cycle in cycles.ids() {
            is_loop_timed[cycle] |= cycles.parent(cycle).is_some_and(|parent| is_loop_timed[parent]);
        }
        FunctionCosts::new(self, &|block| {
            is_timed[block] || cycles.innermost(block).is_some_and(|it| is_loop_timed[it])
        })
    }

    /// The time for one iteration of a natural loop that holds no other.
    pub fn iteration(&self, cycle: CycleId) -> Option<&Iteration> {
        let all = self.cache.iterations.get(|| self.cycles().ids().map(|_| Lazy::default()).collect());
        all[cycle].get(|| iteration::estimate(self, self.function.pipeline(), cycle, |_| false)).as_ref()
    }

    /// The cycles by which an iteration would be shorter without `instrs`, which are in text order.
    pub fn saving_without(&self, cycle: CycleId, instrs: &[InstrId]) -> Option<f64> {
        let shorter =
            iteration::estimate(self, self.function.pipeline(), cycle, |instr| instrs.binary_search(&instr).is_ok());
        Some((self.iteration(cycle)?.cycles() - shorter.map_or(0.0, |it| it.cycles())).max(0.0))
    }
}
