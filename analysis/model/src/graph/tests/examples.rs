//! Small graphs with known answers, chiefly where LLVM has a convention of its own.

use super::{assert_near, bb, cfg, numbers, weighted};
use crate::graph::{CycleId, Cycles, Dominators, frequencies};
use crate::ids::Id;

#[track_caller]
fn check_frequencies(successors: &[&[usize]], weights: &[u32], expected: &[f64]) {
    let cfg = cfg(successors);
    let (found, _) = frequencies(&cfg, &Cycles::new(&cfg), &weighted(&cfg, |edge| weights[edge]));
    assert_eq!(found.len(), expected.len());
    for (&found, &expected) in found.iter().zip(expected) {
        assert_near(found, expected, 1e-6);
    }
}

#[test]
fn a_function_may_have_no_blocks() {
    let cfg = cfg(&[[0; 0]; 0]);
    assert_eq!(cfg.reverse_postorder(), []);
    assert_eq!(Dominators::new(&cfg).preorder(), []);
    assert_eq!(Cycles::new(&cfg).len(), 0);
    check_frequencies(&[], &[], &[]);
}

#[test]
fn repeated_edges_are_kept() {
    let cfg = cfg(&[vec![2, 1, 2], vec![2], vec![]]);
    assert_eq!(numbers(cfg.successors(bb(0))), [2, 1, 2]);
    assert_eq!(numbers(cfg.predecessors(bb(2))), [0, 0, 1]);
    assert_eq!(cfg.edge_range(bb(1)), 3..4);
}

#[test]
fn the_last_successor_heads_an_irreducible_cycle() {
    for (first, last) in [(1, 2), (2, 1)] {
        let cfg = cfg(&[vec![first, last], vec![2], vec![1]]);
        let cycles = Cycles::new(&cfg);
        assert_eq!(numbers(&cycles.entries(CycleId::new(0))), [last, first]);
        assert_eq!(cycles.preheader(&cfg, CycleId::new(0)), None);
    }
}

#[test]
fn latches_exits_and_preheaders() {
    let cfg = cfg(&[vec![1], vec![2, 5], vec![2, 3, 1], vec![1, 1, 5, 4], vec![], vec![]]);
    let cycles = Cycles::new(&cfg);
    let describe = |cycle| {
        let lists = [cycles.latches(&cfg, cycle), cycles.exiting(&cfg, cycle), cycles.exits(&cfg, cycle)];
        (lists.map(|blocks| numbers(&blocks)), cycles.preheader(&cfg, cycle))
    };
    assert_eq!(describe(CycleId::new(0)), ([vec![2, 3], vec![1, 3], vec![4, 5]], Some(bb(0))));
    assert_eq!(describe(CycleId::new(1)), ([vec![2], vec![2], vec![1, 3]], None));
}

#[test]
fn an_unreachable_predecessor_makes_no_entry_but_spoils_a_preheader() {
    let cfg = cfg(&[vec![1], vec![2], vec![1], vec![1, 2, 3]]);
    let cycles = Cycles::new(&cfg);
    assert_eq!(cycles.len(), 1);
    assert!(cycles.is_reducible(CycleId::new(0)));
    assert_eq!(cycles.preheader(&cfg, CycleId::new(0)), None);
}

#[test]
fn nested_loops_multiply() {
    check_frequencies(&[&[1], &[2], &[2, 3], &[1, 4], &[]], &[1, 1, 31, 1, 3, 1], &[1.0, 4.0, 128.0, 4.0, 1.0]);
}

#[test]
fn a_loop_without_an_exit_turns_4096_times() {
    check_frequencies(&[&[1, 2], &[1], &[]], &[1, 1, 1], &[1.0, 2048.0, 0.5]);
}

#[test]
fn a_zero_weight_is_the_least_that_llvm_can_represent() {
    check_frequencies(&[&[1], &[1, 2], &[]], &[1, 1, 0], &[1.0, 2f64.powi(31), 1.0]);
}

#[test]
fn the_entry_is_1_even_in_a_loop() {
    check_frequencies(&[&[0, 1], &[], &[1]], &[3, 1, 1], &[1.0, 0.25, 0.0]);
}

#[test]
fn irreducible_flow_is_solved_exactly() {
    check_frequencies(&[&[1, 2], &[2], &[1, 3], &[]], &[1, 3, 1, 1, 1], &[1.0, 1.25, 2.0, 1.0]);
}
