//! The fast algorithms agree with their definitions on random graphs.

use proptest::collection::vec;
use proptest::prelude::*;

use super::{assert_flow_is_conserved, cfg, naive, weighted};
use crate::graph::{Cycles, Dominators, Precision, frequencies};

/// Successor lists with self-loops, repeated edges, unreachable blocks and edges to the entry. Most blocks also fall
/// through, without which little would be reachable.
fn graphs() -> impl Strategy<Value = Vec<Vec<usize>>> {
    let blocks = (1..16usize).prop_flat_map(|len| vec((vec(0..len, 0..3), 0..4usize), len));
    blocks.prop_map(|blocks| {
        let len = blocks.len();
        let lists = blocks.into_iter().enumerate().map(|(block, (mut successors, slot))| {
            if slot < 3 && block + 1 < len {
                successors.insert(slot.min(successors.len()), block + 1);
            }
            successors
        });
        lists.collect()
    })
}

proptest! {
    #![proptest_config(mir_testing::seeded(500))]

    #[test]
    fn reverse_postorder_is_that_of_a_recursive_search(graph in graphs()) {
        let cfg = cfg(&graph);
        let [_, mut order] = naive::search(&cfg, false);
        order.reverse();
        prop_assert_eq!(cfg.reverse_postorder(), &order);
        prop_assert!(cfg.blocks().all(|block| cfg.is_reachable(block) == order.contains(&block)));
    }

    #[test]
    fn dominators_match_their_definition(graph in graphs()) {
        let cfg = cfg(&graph);
        let tree = Dominators::new(&cfg);
        for b in cfg.blocks() {
            let above: Vec<_> = cfg.blocks().filter(|&a| naive::dominates(&cfg, a, b)).collect();
            prop_assert_eq!(&Vec::from_iter(cfg.blocks().filter(|&a| tree.dominates(a, b))), &above);
            let strict = above.iter().copied().filter(|&a| a != b);
            prop_assert_eq!(tree.depth(b) as usize, strict.clone().count());
            prop_assert_eq!(tree.idom(b), strict.max_by_key(|&a| tree.depth(a)));
        }
        prop_assert_eq!(tree.preorder().len(), cfg.reverse_postorder().len());
        for (position, &a) in tree.preorder().iter().enumerate() {
            let subtree = tree.preorder()[position..].iter().take_while(|&&b| tree.dominates(a, b));
            prop_assert_eq!(subtree.count(), cfg.blocks().filter(|&b| tree.dominates(a, b)).count());
        }
    }

    #[test]
    fn cycles_match_their_definition(graph in graphs()) {
        let cfg = cfg(&graph);
        let cycles = Cycles::new(&cfg);
        let expected = naive::cycles(&cfg);
        let found = cycles.ids().map(|cycle| naive::Cycle {
            depth: cycles.depth(cycle),
            entries: cycles.entries(cycle),
            blocks: cycles.blocks(cycle).iter().copied().collect(),
        });
        prop_assert_eq!(&Vec::from_iter(found), &expected);

        let all = || cycles.ids().zip(&expected);
        // In preorder, the last of the cycles around something is the innermost.
        let around = |blocks: &naive::Blocks| {
            Vec::from_iter(all().filter(|(_, cycle)| cycle.blocks.is_superset(blocks)).map(|(id, _)| id))
        };
        for block in cfg.blocks() {
            prop_assert_eq!(cycles.innermost(block), around(&[block].into()).pop());
            prop_assert!(all().all(|(id, cycle)| cycles.contains(id, block) == cycle.blocks.contains(&block)));
            prop_assert!(all().all(|(id, cycle)| cycles.is_entry(id, block) == cycle.entries.contains(&block)));
        }
        for (a, outer) in all() {
            prop_assert_eq!(cycles.parent(a), around(&outer.blocks).into_iter().rev().nth(1));
            for (b, inner) in all() {
                prop_assert_eq!(cycles.contains_cycle(a, b), outer.blocks.is_superset(&inner.blocks));
                prop_assert_eq!(cycles.children(a).contains(&b), cycles.parent(b) == Some(a));
                prop_assert_eq!(cycles.smallest_common(a, b), around(&(&outer.blocks | &inner.blocks)).pop());
            }
        }
    }

    #[test]
    fn only_back_edges_go_against_the_flow_order(graph in graphs()) {
        let cfg = cfg(&graph);
        let cycles = Cycles::new(&cfg);
        for (position, &from) in cycles.flow_order().iter().enumerate() {
            for &to in cfg.successors(from) {
                let back = cycles.innermost(to).is_some_and(|c| cycles.header(c) == to && cycles.contains(c, from));
                prop_assert_eq!(cycles.flow_order()[..=position].contains(&to), back);
            }
        }
    }

    #[test]
    fn flow_is_conserved(graph in graphs(), weights in vec(1..100u32, 48)) {
        let cfg = cfg(&graph);
        let probability = weighted(&cfg, |edge| weights[edge]);
        let (frequency, precision) = frequencies(&cfg, &Cycles::new(&cfg), &probability);
        prop_assert_eq!(precision, Precision::Exact);
        assert_flow_is_conserved(&cfg, &probability, &frequency, 1e-9);
        prop_assert!(cfg.blocks().all(|block| (frequency[block] > 0.0) == cfg.is_reachable(block)));
    }
}
