//! The estimate of time that every verdict on cost rests on.
//!
//! An innermost loop takes its cycles per iteration, any other block the cycles of one pass, and each counts by its
//! frequency. Blocks are taken not to overlap.

use mir_model::ids::{BlockId, InstrId};

use super::{Change, CostSum, Facts, iteration};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Time {
    /// For one call of a function, one iteration of a loop, or one pass through another region.
    pub cycles: f64,
    /// For one call of the function.
    pub weighted: f64,
    /// The part of `cycles` that lies in loops, and so rests on their trip counts. A loop does not count itself.
    pub in_loops: f64,
}

/// What is known of the true difference, given that calls and instructions of unknown cost take some time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Exact,
    AtLeast,
    AtMost,
    /// It may have either sign.
    Unknown,
}

impl Time {
    /// Rounding must not show as a change.
    pub(super) fn since(self, old: Self) -> Self {
        Self {
            cycles: difference(old.cycles, self.cycles),
            weighted: difference(old.weighted, self.weighted),
            in_loops: difference(old.in_loops, self.in_loops),
        }
    }

    pub(super) fn of_pass(facts: &Facts, block: BlockId, instrs: impl Iterator<Item = InstrId>) -> Self {
        let cycles = iteration::one_pass(facts, instrs);
        Self { cycles, weighted: cycles * facts.frequency(block), in_loops: 0.0 }
    }

    /// One pass through the part of `members` in each block. They are in text order.
    pub(super) fn of_members(facts: &Facts, members: &[InstrId]) -> Self {
        let block = |instr: &InstrId| facts.function.parent(*instr);
        let parts = members.chunk_by(|a, b| block(a) == block(b));
        let times = parts.map(|part| Self::of_pass(facts, block(&part[0]), part.iter().copied()));
        times.fold(Self::default(), |a, b| Self { cycles: a.cycles + b.cycles, weighted: a.weighted + b.weighted, ..a })
    }
}

impl Bound {
    /// For a difference of `delta` between the known times of the two sides of `change`.
    pub(super) fn of(change: &Change, delta: f64) -> Self {
        let (Change { old, new, .. }, is_partial) = (*change, change.is_partial());
        // Duplicating a block adds calls, but runs no more of them.
        let more_calls = |a: CostSum, b: CostSum| {
            a.calls > b.calls && a.weighted_calls > b.weighted_calls * 1.000_001 || a.barriers > b.barriers
        };
        let came = (is_partial && new.unknown > 0) || more_calls(new, old);
        let went = (is_partial && old.unknown > 0) || more_calls(old, new);
        match (came, went) {
            (false, false) => Self::Exact,
            (true, false) if delta > 0.0 => Self::AtLeast,
            (false, true) if delta < 0.0 => Self::AtMost,
            _ => Self::Unknown,
        }
    }
}

/// Three thirds of a cycle are one, and probabilities have 31 bits.
pub(super) fn difference(old: f64, new: f64) -> f64 {
    if (new - old).abs() <= 1e-7 * old.abs().max(new.abs()) { 0.0 } else { new - old }
}
