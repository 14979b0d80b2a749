//! Does a def-use edge lie on a loop-carried dependence chain?
//!
//! It does when its consumer also feeds its producer, that is, when both are in one strongly connected component of
//! the dependences through registers. A delay there lengthens every turn of the loop; elsewhere an out-of-order core
//! can often hide it. Dependences through memory are not followed.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use super::reaching::{Budget, Definitions, Source};
use crate::cancel::checkpoint;
use crate::graph::Cycles;
use crate::ids::InstrId;

pub(super) struct Chains {
    nodes: FxHashMap<Source, NodeIndex>,
    /// For each node on a cycle of dependences, its component.
    components: Vec<Option<usize>>,
}

impl Chains {
    /// Covers what `consumers` depend on inside loops. `None` if the budget ran out.
    pub(super) fn new(
        definitions: &Definitions<'_>,
        cycles: &Cycles,
        consumers: impl Iterator<Item = InstrId>,
    ) -> Option<Self> {
        let (function, mut budget) = (definitions.function, Budget::new(definitions.function));
        let is_in_loop = |source: &Source| match *source {
            Source::Instr(instr) => cycles.innermost(function.instrs[instr].block).is_some(),
            Source::Entry(block, _) => cycles.innermost(block).is_some(),
        };
        let (mut graph, mut nodes) = (DiGraph::<Source, ()>::new(), FxHashMap::default());
        for consumer in consumers.map(Source::Instr).filter(is_in_loop) {
            nodes.entry(consumer).or_insert_with(|| graph.add_node(consumer));
        }
        let (mut next, mut inputs) = (0, Vec::new());
        while let Some(&source) = graph.node_weight(NodeIndex::new(next)) {
            checkpoint();
            match source {
                Source::Instr(instr) => {
                    function.regs(instr).for_each(|(_, operand)| definitions.sources(instr, operand, &mut inputs));
                }
                Source::Entry(block, place) => definitions.incoming(block, place, &mut inputs),
            }
            budget.spend(inputs.len())?;
            for input in inputs.drain(..).filter(is_in_loop) {
                let node = *nodes.entry(input).or_insert_with(|| graph.add_node(input));
                graph.add_edge(NodeIndex::new(next), node, ());
            }
            next += 1;
        }
        let mut components = vec![None; graph.node_count()];
        for (component, members) in kosaraju_scc(&graph).iter().enumerate() {
            if members.len() > 1 {
                members.iter().for_each(|member| components[member.index()] = Some(component));
            }
        }
        Some(Self { nodes, components })
    }

    /// `to` reads what `from` wrote.
    pub(super) fn carries(&self, from: InstrId, to: InstrId) -> bool {
        self.passes_through(from) && self.component(from) == self.component(to)
    }

    pub(super) fn passes_through(&self, instr: InstrId) -> bool {
        self.component(instr).is_some()
    }

    fn component(&self, instr: InstrId) -> Option<usize> {
        self.components[self.nodes.get(&Source::Instr(instr))?.index()]
    }
}
