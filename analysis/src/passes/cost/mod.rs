//! What a function costs, region by region, and how that differs from another version of it.

mod iteration;
mod matching;
mod pairing;
mod scoreboard;
mod sheet;
mod tally;

pub(crate) use iteration::{Bottleneck, Iteration};
pub(crate) use scoreboard::{Change, Comparison};
pub(crate) use sheet::{Region, Sheet};
pub(crate) use tally::Tally;

use std::sync::Arc;

use mir_syntax::regions::Markers;

use super::Facts;
use crate::graph::CycleId;
use crate::lazy::Lazy;

impl Facts {
    /// The regions that comments mark.
    pub(crate) fn markers(&self) -> &Markers {
        self.cache.markers.get(|| Markers::read(&self.function.text, &self.function.syntax))
    }

    pub(crate) fn sheet(&self) -> &Arc<Sheet> {
        self.cache.sheet.get(|| Arc::new(Sheet::new(self)))
    }

    /// The time for one turn of a natural loop that holds no other.
    pub(crate) fn iteration(&self, cycle: CycleId) -> Option<&Iteration> {
        let all = self.cache.iterations.get(|| self.cycles().ids().map(|_| Lazy::default()).collect());
        all[cycle].get(|| iteration::estimate(self, cycle)).as_ref()
    }
}
