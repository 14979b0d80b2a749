//! What a function costs, region by region, and how that differs from another version of it.

mod comparison;
mod function_costs;
mod iteration;
mod projection;
mod sum;
mod time;

pub(crate) use comparison::{Change, Comparison};
pub(crate) use function_costs::{FunctionCosts, Region};
pub(crate) use iteration::{Bottleneck, FalseDependence, Iteration};
pub(crate) use sum::CostSum;
pub(crate) use time::{Bound, Time};

use std::sync::Arc;

use mir_syntax::regions::Markers;

use super::Facts;
use crate::graph::CycleId;
use crate::ids::InstrId;
use crate::lazy::Lazy;

impl Facts {
    /// The regions that comments mark.
    pub(crate) fn markers(&self) -> &Markers {
        self.cache.markers.get(|| Markers::read(&self.function.text, &self.function.syntax))
    }

    pub(crate) fn costs(&self) -> &Arc<FunctionCosts> {
        self.cache.costs.get(|| Arc::new(FunctionCosts::new(self)))
    }

    /// The time for one iteration of a natural loop that holds no other.
    pub(crate) fn iteration(&self, cycle: CycleId) -> Option<&Iteration> {
        let all = self.cache.iterations.get(|| self.cycles().ids().map(|_| Lazy::default()).collect());
        all[cycle].get(|| iteration::estimate(self, cycle, |_| false)).as_ref()
    }

    /// The cycles by which an iteration would be shorter without `instrs`, which are in text order.
    pub(crate) fn saving_without(&self, cycle: CycleId, instrs: &[InstrId]) -> Option<f64> {
        let shorter = iteration::estimate(self, cycle, |instr| instrs.binary_search(&instr).is_ok());
        Some((self.iteration(cycle)?.cycles() - shorter.map_or(0.0, |it| it.cycles())).max(0.0))
    }
}
