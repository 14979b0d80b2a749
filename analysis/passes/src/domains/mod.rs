//! Execution domains: what LLVM's pass will choose, which values cross between units or banks, and what would be best.

mod banks;
mod crossings;
mod cut;
mod edges;
mod latency;
mod order;
mod penalty;
mod predict;
mod recency;
mod values;

pub use banks::{BankCopies, BankCopy};
pub use crossings::{Crossing, Crossings, GroupId, Verdict};
pub use edges::{Edge, Exemption, Unit, Units};
use itertools::Itertools;
use mir_model::arch::Model;
use mir_model::ids::items_of;
use mir_model::ir::{InstrId, Role};
pub use penalty::{Basis, Penalty};
pub use predict::{Decision, Prediction};

use super::Facts;

impl Facts {
    /// What LLVM's `ExecutionDomainFix` will do, on x86 and ARM.
    pub fn domain_prediction(&self) -> &Prediction {
        self.cache.prediction.get(|| Model::new(&self.function).map(predict::predict).unwrap_or_default())
    }

    /// What one of [`Self::crossings`] costs.
    pub fn bypass_delay(&self) -> Penalty {
        *self.cache.bypass_delay.get(|| penalty::bypass_delay(&self.function, &self.options))
    }

    /// The crossings between x86's vector units.
    pub fn crossings(&self) -> &Crossings {
        self.cache.crossings.get(|| match (self.units(), self.unit_edges()) {
            (Some(units), Some(edges @ [_, ..])) => crossings::find(self, units, edges, self.bypass_delay()),
            (_, edges) => Crossings { gave_up: edges.is_none(), ..Crossings::default() },
        })
    }

    /// Whether there is any. That is known much sooner than what is to be done about them.
    pub fn has_crossings(&self) -> bool {
        self.unit_edges().is_none_or(|edges| edges.iter().any(|edge| edge.crosses))
    }

    /// Whether one of them ends at `instr`.
    pub fn has_crossing_into(&self, instr: InstrId) -> bool {
        items_of(self.unit_edges().unwrap_or_default(), instr, |edge| edge.to).iter().any(|edge| edge.crosses)
    }

    pub fn bank_copies(&self) -> &BankCopies {
        self.cache.bank_copies.get(|| banks::find(self))
    }

    /// The cycles that a value pays between the instruction `from` that writes it and the instruction `to` that reads
    /// it, beyond the latency of either. `from` may be a copy, a move or a PHI that hands it on.
    pub fn crossing_penalty(&self, from: InstrId, to: InstrId) -> f32 {
        if self.function.instrs[to].role == Role::Copy {
            let own = self.function.cost(to).timing().map_or(0.0, |timing| timing.latency);
            return self.bank_copies().at(to).map_or(0.0, |copy| (copy.penalty.cycles - own).max(0.0));
        }
        let delayed = self.cache.delayed_edges.get(|| {
            let crossing = self.unit_edges().into_iter().flatten().filter(|edge| edge.crosses).copied().collect_vec();
            self.units().map(|units| latency::delayed_edges(self, units, &crossing)).unwrap_or_default()
        });
        if delayed.contains(&(from, to)) { self.bypass_delay().cycles } else { 0.0 }
    }

    /// `None` if the budget ran out.
    fn unit_edges(&self) -> Option<&[Edge]> {
        let find = || match self.units() {
            Some(units) if self.bypass_delay().cycles > 0.0 && units.may_cross() => edges::edges(self, units),
            _ => Some(Vec::new()),
        };
        self.cache.unit_edges.get(find).as_deref()
    }

    fn units(&self) -> Option<Units<'_>> {
        Units::new(Model::new(&self.function)?)
    }
}
