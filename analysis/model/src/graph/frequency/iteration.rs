//! An estimate of the flow through one outermost cycle, in linear time, for when elimination takes too long.
//!
//! Iterating the flow equations as they stand needs as many sweeps as the cycle has iterations. So whatever leaves the
//! cycle is fed back to its entries, and the sweeps only have to find how the flow is spread. The result is then scaled
//! so that as much leaves as enters, which keeps the code after the cycle right in total however rough the estimate is.

use super::{Flow, INFINITE_LOOP_SCALE, PerBlock, TINY, product};
use crate::graph::CycleId;

const SWEEPS: usize = 64;

/// The share of each sweep's starting flow that is kept for the next, lest the flow oscillate.
const DAMPING: f64 = 0.25;

/// Turns the flow into the cycle's blocks into their frequencies, and adds to the flow into its exits.
/// `waiting` is working memory, for the flow that a sweep has yet to pass on from each block.
pub(super) fn solve(flow: Flow<'_>, cycle: CycleId, frequency: &mut PerBlock, waiting: &mut PerBlock) {
    let blocks = flow.cycles.blocks(cycle);
    let inflow: Vec<_> = flow.inflow(cycle, frequency).collect();
    let entering: f64 = inflow.iter().map(|entry| entry.1).sum();
    let mut start = vec![1.0 / blocks.len() as f64; blocks.len()];
    let mut leaving = 0.0;
    for _ in 0..SWEEPS {
        for (&block, &start) in blocks.iter().zip(&start) {
            waiting[block] = start;
        }
        leaving = 0.0;
        for &block in blocks {
            frequency[block] = std::mem::take(&mut waiting[block]);
            for (to, probability) in flow.edges(block) {
                let total = if flow.cycles.contains(cycle, to) { &mut waiting[to] } else { &mut leaving };
                *total += product(frequency[block], probability);
            }
        }
        for &(entry, weight) in &inflow {
            waiting[entry] += product(leaving, weight / entering);
        }
        for (&block, start) in blocks.iter().zip(&mut start) {
            *start = DAMPING * *start + (1.0 - DAMPING) * waiting[block];
        }
    }

    let scale = if leaving > 0.0 { 1.0 / leaving } else { INFINITE_LOOP_SCALE / frequency[blocks[0]].max(TINY) };
    for &block in blocks {
        for (exit, probability) in flow.edges(block).filter(|&(to, _)| !flow.cycles.contains(cycle, to)) {
            frequency[exit] += product(product(frequency[block], probability) * scale, entering);
        }
        frequency[block] = product(frequency[block] * scale, entering);
    }
}
