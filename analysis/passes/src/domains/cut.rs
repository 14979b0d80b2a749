//! The cheapest way to put each node of a graph on one of two sides, where an edge costs its weight if it is cut.
//!
//! It is a minimum cut between the nodes that are fixed on either side, found with Dinic's maximum flow. Among equally
//! cheap answers, the one that moves fewest nodes wins, so solving a solution again changes nothing.

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::dinics;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::edges::Unit;

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub(super) unit: Unit,
    pub(super) can_move: bool,
}

/// Two nodes by position, and the weight between them.
pub(super) type Link = (usize, usize, u64);

/// The total weight of the links that `units` cuts.
pub(super) fn weight(links: &[Link], units: &[Unit]) -> u128 {
    links.iter().filter(|&&(a, b, _)| units[a] != units[b]).map(|&(.., weight)| u128::from(weight)).sum()
}

pub(super) fn minimum_cut(nodes: &[Node], links: &[Link]) -> Vec<Unit> {
    let mut graph = DiGraph::<(), u128>::new();
    let (integer, float) = (graph.add_node(()), graph.add_node(()));
    let terminal = |unit| if unit == Unit::Integer { integer } else { float };
    let vertices: Vec<NodeIndex> =
        nodes.iter().map(|node| if node.can_move { graph.add_node(()) } else { terminal(node.unit) }).collect();
    // A move costs 1, and all the moves together less than the lightest link.
    let scale = nodes.len() as u128 + 1;
    let moves = nodes.iter().zip(&vertices).map(|(node, &vertex)| (terminal(node.unit), vertex, 1));
    let cuts = links.iter().map(|&(a, b, weight)| (vertices[a], vertices[b], u128::from(weight) * scale));
    for (a, b, capacity) in moves.chain(cuts).filter(|(a, b, _)| a != b) {
        graph.extend_with_edges([(a, b, capacity), (b, a, capacity)]);
    }
    let (_, flows) = dinics(&graph, integer, float);
    let mut is_integer = vec![false; graph.node_count()];
    let mut stack = vec![integer];
    while let Some(vertex) = stack.pop() {
        if !std::mem::replace(&mut is_integer[vertex.index()], true) {
            let unsaturated = graph.edges_directed(vertex, Outgoing).filter(|e| flows[e.id().index()] < *e.weight());
            stack.extend(unsaturated.map(|edge| edge.target()));
            let reversible = graph.edges_directed(vertex, Incoming).filter(|edge| flows[edge.id().index()] > 0);
            stack.extend(reversible.map(|edge| edge.source()));
        }
    }
    vertices.iter().map(|vertex| if is_integer[vertex.index()] { Unit::Integer } else { Unit::Float }).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(mir_testing::seeded(1000))]

        #[test]
        fn the_cut_is_the_cheapest_and_then_the_nearest_of_all_assignments(
            nodes in prop::collection::vec((any::<bool>(), prop::bool::weighted(0.6)), 1..10),
            links in prop::collection::vec((0..9usize, 0..9usize, prop_oneof![0..4u64, any::<u64>()]), 0..20),
        ) {
            let unit = |is_integer| if is_integer { Unit::Integer } else { Unit::Float };
            let nodes: Vec<_> = nodes.iter().map(|&(side, can_move)| Node { unit: unit(side), can_move }).collect();
            let links: Vec<_> = links.iter().map(|&(a, b, w)| (a % nodes.len(), b % nodes.len(), w)).collect();
            let score = |units: &[Unit]| {
                let moved: Vec<_> = nodes.iter().zip(units).filter(|(node, unit)| node.unit != **unit).collect();
                moved.iter().all(|(node, _)| node.can_move).then(|| (weight(&links, units), moved.len()))
            };
            let assignment = |bits: u32| (0..nodes.len()).map(|node| unit(bits >> node & 1 == 1)).collect::<Vec<_>>();
            let best = (0..1 << nodes.len()).filter_map(|bits| score(&assignment(bits))).min();
            prop_assert_eq!(score(&minimum_cut(&nodes, &links)), best);
        }
    }
}
