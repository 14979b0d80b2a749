//! How often does each block run, for each time that the entry block does?
//!
//! A block runs as often as its incoming edges are taken. These flow equations are solved one outermost cycle at a
//! time: exactly by `elimination`, or by `iteration` if that runs out of steps.
//!
//! The conventions are those of LLVM's `MachineBlockFrequencyInfo`: no edge is quite impossible, a loop without an exit
//! iterates 4,096 times, and an unreachable block never runs. LLVM only approximates irreducible flow, so there the
//! results differ. They also differ where LLVM's integers run out of digits and it flattens the coldest blocks; here
//! the hottest saturate instead.

mod elimination;
mod iteration;

use self::elimination::Elimination;
use super::probability::CERTAIN;
use super::{Cfg, CycleId, Cycles};
use crate::ids::{BlockId, IdVec};

/// The highest frequency, which is also the largest ratio between two blocks that LLVM can hold.
const SATURATED: f64 = (1u64 << 54) as f64;

/// How often a loop without an exit is taken to iterate.
const INFINITE_LOOP_SCALE: f64 = 4096.0;

/// Intermediate values stay between this and its reciprocal, so that no product of two overflows or vanishes.
const TINY: f64 = 1e-150;

/// The elimination steps that a cycle may take for each of its edges.
const STEPS_PER_EDGE: usize = 32;

/// The further steps that a function's cycles share. They suffice for any flow among 100 blocks.
const SHARED_STEPS: usize = 1 << 20;

type PerBlock = IdVec<BlockId, f64>;

/// Whether the flow equations were solved within their budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Exact,
    Estimated,
}

/// The frequency of each block, given one probability for each edge of `cfg`. All are finite, and the
/// precision says whether some are only estimates.
pub fn frequencies(cfg: &Cfg, cycles: &Cycles, probability: &[f64]) -> (PerBlock, Precision) {
    let flow = Flow { cfg, cycles, probability };
    // A block's element holds the flow into it from earlier outermost cycles and blocks, until it is solved itself.
    let mut frequency = IdVec::filled(cfg.len(), 0.0);
    let mut precision = Precision::Exact;
    let Some(entry) = cfg.blocks().next() else { return (frequency, precision) };
    frequency[entry] = 1.0;

    let mut elimination = None;
    let mut waiting = None;
    let mut shared_steps = SHARED_STEPS;
    let mut rest = cycles.flow_order();
    while let Some(&block) = rest.first() {
        let Some(cycle) = cycles.innermost(block) else {
            for (to, probability) in flow.edges(block) {
                frequency[to] += product(frequency[block], probability);
            }
            rest = &rest[1..];
            continue;
        };
        let edges: usize = cycles.blocks(cycle).iter().map(|&block| cfg.successors(block).len()).sum();
        let mut steps = shared_steps + STEPS_PER_EDGE * edges;
        let elimination = elimination.get_or_insert_with(|| Elimination::new(cfg.len()));
        if elimination.solve(flow, cycle, &mut frequency, &mut steps).is_none() {
            iteration::solve(flow, cycle, &mut frequency, waiting.get_or_insert_with(|| IdVec::filled(cfg.len(), 0.0)));
            precision = Precision::Estimated;
            steps = 0;
        }
        shared_steps = shared_steps.min(steps);
        rest = &rest[cycles.blocks(cycle).len()..];
    }

    // The entry runs more than once if it is in a loop.
    let unit = frequency[entry];
    for frequency in frequency.iter_mut() {
        *frequency = (*frequency / unit).min(SATURATED);
    }
    (frequency, precision)
}

/// A graph with a probability on each edge.
#[derive(Clone, Copy)]
struct Flow<'a> {
    cfg: &'a Cfg,
    cycles: &'a Cycles,
    probability: &'a [f64],
}

impl<'a> Flow<'a> {
    /// The targets of `block` and their probabilities, with zero raised to the least that LLVM can represent.
    fn edges(self, block: BlockId) -> impl Iterator<Item = (BlockId, f64)> + use<'a> {
        let probabilities = self.probability[self.cfg.edge_range(block)].iter();
        self.cfg.successors(block).iter().copied().zip(probabilities.map(|p| p.max(1.0 / f64::from(CERTAIN))))
    }

    /// The entries of an outermost cycle, with the flow that `frequency` holds for them.
    fn inflow(self, cycle: CycleId, frequency: &PerBlock) -> impl Iterator<Item = (BlockId, f64)> {
        self.cycles.unsorted_entries(cycle).map(|entry| (entry, frequency[entry]))
    }
}

fn product(a: f64, b: f64) -> f64 {
    (a * b).clamp(TINY, 1.0 / TINY)
}
