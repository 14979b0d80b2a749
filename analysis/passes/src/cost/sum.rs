//! The cost of a set of instructions.

use std::ops::AddAssign;

use mir_model::target::Cost;

/// Costs are in cycles of reciprocal throughput. An unknown cost is counted apart, and adds nothing to the sums.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CostSum {
    pub cost: f64,
    /// Each cost times the frequency of its block.
    pub weighted: f64,
    pub instructions: u32,
    pub estimated: u32,
    /// The part of `weighted` that is estimated.
    weighted_estimates: f64,
    pub unknown: u32,
    pub calls: u32,
    pub(super) weighted_calls: f64,
    /// Those at which a GPU's waves wait for each other.
    pub barriers: u32,
    pub spills: u32,
    pub reloads: u32,
    /// The sum of the instructions' shapes, so equal for two sets that differ only in order and numbering.
    pub(super) fingerprint: u64,
    /// The same for the instructions of unknown cost alone.
    pub(super) unknown_fingerprint: u64,
}

/// What an instruction is counted as, besides its cost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Plain,
    Call,
    Barrier,
    Spill,
    Reload,
}

impl CostSum {
    /// Whether some of it takes a time that is not known.
    pub fn is_partial(self) -> bool {
        self.unknown + self.calls + self.barriers > 0
    }

    /// Whether estimates make up enough of it to matter. Nearly every function has a pseudo that no model has.
    pub fn is_estimate(self) -> bool {
        self.estimated > 0 && self.weighted_estimates >= 0.05 * self.weighted
    }

    pub(super) fn of(cost: Cost, kind: Kind, shape: u64, frequency: f64) -> Self {
        let cycles = cost.rthroughput().unwrap_or(0.0);
        let is_unknown = cost == Cost::Unknown;
        Self {
            cost: cycles,
            weighted: cycles * frequency,
            instructions: 1,
            estimated: cost.is_estimate().into(),
            weighted_estimates: if cost.is_estimate() { cycles * frequency } else { 0.0 },
            unknown: is_unknown.into(),
            calls: (kind == Kind::Call).into(),
            weighted_calls: if kind == Kind::Call { frequency } else { 0.0 },
            barriers: (kind == Kind::Barrier).into(),
            spills: (kind == Kind::Spill).into(),
            reloads: (kind == Kind::Reload).into(),
            fingerprint: shape,
            unknown_fingerprint: if is_unknown { shape } else { 0 },
        }
    }
}

impl AddAssign for CostSum {
    fn add_assign(&mut self, other: Self) {
        self.cost += other.cost;
        self.weighted += other.weighted;
        self.instructions += other.instructions;
        self.estimated += other.estimated;
        self.unknown += other.unknown;
        self.weighted_estimates += other.weighted_estimates;
        self.calls += other.calls;
        self.weighted_calls += other.weighted_calls;
        self.barriers += other.barriers;
        self.spills += other.spills;
        self.reloads += other.reloads;
        self.fingerprint = self.fingerprint.wrapping_add(other.fingerprint);
        self.unknown_fingerprint = self.unknown_fingerprint.wrapping_add(other.unknown_fingerprint);
    }
}
