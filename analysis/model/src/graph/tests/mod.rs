//! Tests of the graph algorithms, and the graphs that they share.

mod examples;
mod naive;
mod properties;
mod shapes;

use super::{Cfg, Cycles, probabilities};
use crate::ids::{BlockId, Id, IdVec};

fn bb(index: usize) -> BlockId {
    BlockId::new(index)
}

fn numbers(blocks: &[BlockId]) -> Vec<usize> {
    blocks.iter().map(|block| block.index()).collect()
}

/// The graph with these successor lists.
fn cfg(successors: &[impl AsRef<[usize]>]) -> Cfg {
    let lists = successors.iter().enumerate();
    let edges: Vec<_> = lists.flat_map(|(from, to)| to.as_ref().iter().map(move |&to| (bb(from), bb(to)))).collect();
    Cfg::new(successors.len(), &edges)
}

/// Probabilities from the weight of each edge, which is asked for by position.
fn weighted(cfg: &Cfg, weight: impl Fn(usize) -> u32) -> Vec<f64> {
    let mut out = Vec::new();
    for block in cfg.blocks() {
        probabilities(&Vec::from_iter(cfg.edge_range(block).map(|edge| Some(weight(edge)))), &mut out);
    }
    out
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance * expected, "{actual} is not {expected}");
}

/// Each block runs as often as its incoming edges are taken, apart from the header of a loop that has no exit.
#[track_caller]
fn assert_flow_is_conserved(cfg: &Cfg, probability: &[f64], frequency: &IdVec<BlockId, f64>, tolerance: f64) {
    let cycles = Cycles::new(cfg);
    let outermost = cycles.ids().filter(|&cycle| cycles.depth(cycle) == 1);
    let endless = outermost.filter(|&cycle| cycles.exits(cfg, cycle).is_empty());
    let endless: Vec<_> = endless.map(|cycle| cycles.header(cycle)).collect();
    let mut arriving = IdVec::filled(cfg.len(), 0.0);
    for block in cfg.blocks() {
        for (&to, edge) in cfg.successors(block).iter().zip(cfg.edge_range(block)) {
            arriving[to] += frequency[block] * probability[edge];
        }
    }
    assert_eq!(frequency[bb(0)], 1.0);
    for block in cfg.blocks().skip(1).filter(|block| !endless.contains(block)) {
        assert_near(frequency[block], arriving[block], tolerance);
    }
    if endless.is_empty() {
        // The caller supplies what the entry's own predecessors do not.
        let returning = cfg.blocks().filter(|&block| cfg.successors(block).is_empty()).map(|block| frequency[block]);
        assert_near(returning.sum::<f64>() + arriving[bb(0)], 1.0, tolerance);
    }
}
