//! Large graphs on which recursion overflows the stack and a quadratic algorithm does not finish.

use super::{assert_flow_is_conserved, assert_near, bb, cfg, weighted};
use crate::graph::{Cfg, CycleId, Cycles, Dominators, Precision, frequencies};
use crate::ids::{BlockId, Id, IdVec};

const N: usize = 50_000;

struct Analysed {
    cfg: Cfg,
    dominators: Dominators,
    cycles: Cycles,
    frequency: IdVec<BlockId, f64>,
    precision: Precision,
}

/// Analyses `len` blocks followed by one that returns. All of a block's edges are equally likely.
fn analyse(len: usize, successors: impl Fn(usize) -> Vec<usize>) -> Analysed {
    let cfg = cfg(&Vec::from_iter((0..len).map(successors).chain([vec![]])));
    let cycles = Cycles::new(&cfg);
    let (frequency, precision) = frequencies(&cfg, &cycles, &weighted(&cfg, |_| 1));
    assert!(frequency.iter().all(|frequency| frequency.is_finite()));
    assert_near(frequency[bb(len)], 1.0, 1e-6);
    Analysed { dominators: Dominators::new(&cfg), cfg, cycles, frequency, precision }
}

/// Loops nested `N` deep: the headers from block 1 on, then their latches.
fn nest(block: usize) -> Vec<usize> {
    if block <= N { vec![block + 1] } else { vec![2 * N + 1 - block, block + 1] }
}

#[test]
fn a_chain_with_one_exit() {
    let chain = analyse(N, |block| vec![N, block + 1]);
    assert_eq!(chain.dominators.idom(bb(N)), Some(bb(0)));
    assert_eq!(chain.dominators.depth(bb(N - 1)) as usize, N - 1);
    assert_eq!(chain.cycles.len(), 0);
}

#[test]
fn a_deep_nest_saturates() {
    let Analysed { cycles, frequency, precision, .. } = analyse(2 * N + 1, nest);
    let innermost = CycleId::new(N - 1);
    assert_eq!(cycles.depth(innermost) as usize, N);
    assert!(cycles.ids().all(|cycle| cycles.smallest_common(innermost, cycle) == Some(cycle)));
    assert_eq!(precision, Precision::Exact);
    assert_near(frequency[bb(10)], 1024.0, 1e-9);
    assert_near(frequency[bb(2 * N)], 2.0, 1e-9);
    assert_eq!(frequency[bb(N)], 2f64.powi(54));
}

#[test]
fn a_deep_nest_with_a_second_entry_at_every_level() {
    let side_entry = |block| if block == 0 { vec![N + 1, 1] } else { nest(block) };
    let cycles = analyse(2 * N + 1, side_entry).cycles;
    assert_eq!(cycles.len(), N);
    assert!(cycles.ids().all(|cycle| cycles.entries(cycle) == [cycles.header(cycle), bb(N + 1)]));
}

#[test]
fn a_deep_nest_whose_innermost_loop_leaves_to_every_level() {
    let nest = analyse(2 * N + 1, |block| if block == N { (N + 1..=2 * N).collect() } else { nest(block) });
    assert_eq!(nest.cycles.len(), N);
    assert_eq!(nest.precision, Precision::Estimated);
}

#[test]
fn a_loop_around_many_loops() {
    let row = analyse(N, |block| match block {
        0 => vec![1],
        1 => (2..N - 1).collect(),
        _ if block == N - 1 => vec![1, N],
        _ => vec![block, block + 1],
    });
    assert_eq!(row.cycles.children(CycleId::new(0)).len(), N - 3);
    assert_eq!(row.precision, Precision::Exact);
    assert_near(row.frequency[bb(N - 2)], 4.0, 1e-9);
}

#[test]
fn a_large_mesh_is_estimated() {
    let mesh = analyse(N + 1, |block| if block == 0 { vec![1] } else { vec![(block - 1) * 7919 % N + 1, block + 1] });
    assert!(mesh.cycles.ids().any(|cycle| mesh.cycles.entry_count(cycle) > 1000));
    assert_eq!(mesh.precision, Precision::Estimated);
    assert_flow_is_conserved(&mesh.cfg, &weighted(&mesh.cfg, |_| 1), &mesh.frequency, 0.01);
}

#[test]
fn any_flow_among_100_blocks_is_exact() {
    let complete = analyse(101, |block| (1..=if block == 0 { 100 } else { 101 }).collect());
    assert_eq!(complete.precision, Precision::Exact);
    assert_flow_is_conserved(&complete.cfg, &weighted(&complete.cfg, |_| 1), &complete.frequency, 1e-9);
}
