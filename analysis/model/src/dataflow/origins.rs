//! The origins of every read in a function at once. A [`Tracer`](super::Tracer) finds the same for a few reads.
//!
//! Each definition, and each location at the entry of a block where it is live, is a node with edges to its sources. The
//! origins of a node are those of all that it reaches, so they are gathered once for each strongly connected component.
//! That takes as long as the live ranges are, since only a few origins are ever listed.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Budget, Location, ReachingDefs, Source};
use crate::cancel::checkpoint;
use crate::graph::for_each_component;
use crate::ids::{BlockId, Id, IdVec, InstrId, id};
use crate::ir::{Function, Site};
use crate::target::LaneMask;

/// A read with more origins than this says little, and a function may have thousands of such reads.
const MOST_ORIGINS: usize = 8;

id! {
    /// The instructions come first, at their own positions.
    Node,
    SetId
}

pub struct SourceGraph {
    /// Each node's part of `edges`. An instruction has the sources of all its reads.
    inputs: IdVec<Node, Range<u32>>,
    edges: Vec<Node>,
    reads: Vec<(Site, Range<u32>)>,
    /// The nodes at which a value comes in from outside the function.
    outside: Vec<(Node, Location)>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Origins {
    /// In text order. It is cut off above the limit.
    defs: SmallVec<[InstrId; 4]>,
    /// Where the value may come in from outside. The lowest unit stands for a register, whichever width of it is read.
    pub outside: Option<Location>,
}

impl Origins {
    /// None where there are too many.
    pub fn defs(&self) -> &[InstrId] {
        if self.defs.len() > MOST_ORIGINS { &[] } else { &self.defs }
    }

    fn add(&mut self, other: &Self) {
        self.outside = self.outside.into_iter().chain(other.outside).min();
        for &def in &other.defs {
            if let (Err(position), ..=MOST_ORIGINS) = (self.defs.binary_search(&def), self.defs.len()) {
                self.defs.insert(position, def);
            }
        }
    }
}

impl SourceGraph {
    /// It leaves out the reads of reserved registers. Past a budget, the rest have fewer origins than they should.
    pub fn new(reaching: ReachingDefs<'_>) -> Self {
        let function = reaching.function;
        let mut graph = Self { inputs: IdVec::default(), edges: Vec::new(), reads: Vec::new(), outside: Vec::new() };
        let mut sources = Vec::new();
        for instr in function.instrs.ids() {
            let first = sources.len() as u32;
            for (site, read) in function.reads(instr) {
                if !read.physical().is_some_and(|reg| function.subtarget.is_reserved(reg)) {
                    let start = sources.len() as u32;
                    reaching.sources(site, &mut sources);
                    graph.reads.push((site, start..sources.len() as u32));
                }
            }
            graph.inputs.push(first..sources.len() as u32);
        }
        graph.edges = sources.iter().map(|source| Node::new(source.instr().map_or(0, Id::index))).collect();
        let location = |source| if let Source::Earlier(_, location, _) = source { Some(location) } else { None };
        let mut earlier = Vec::from_iter(sources.iter().zip(0..).filter_map(|(&it, edge)| Some((location(it)?, edge))));
        earlier.sort_unstable();

        let mut nodes = Nodes::new(function);
        let mut budget = Budget::new(function);
        let mut inputs = Vec::new();
        for of_location in earlier.chunk_by(|a, b| a.0 == b.0) {
            checkpoint();
            for &(_, edge) in of_location {
                graph.edges[edge] = nodes.get(sources[edge], &mut graph);
            }
            while let Some((node, Source::Earlier(point, location, lanes))) = nodes.unexpanded.pop() {
                if function.entry(point.block) == point && function.receives_values(point.block) {
                    graph.outside.push((node, location));
                }
                if budget.spend(1 + function.cfg.predecessors(point.block).len()).is_some() {
                    reaching.expand(point, location, lanes, &mut inputs);
                }
                let start = graph.edges.len() as u32;
                for input in inputs.drain(..) {
                    let input = nodes.get(input, &mut graph);
                    graph.edges.push(input);
                }
                graph.inputs[node] = start..graph.edges.len() as u32;
            }
        }
        graph
    }

    /// Calls `visit` for each read in text order. An instruction that `passes` on what it reads is no origin, unless it
    /// reads nothing.
    pub fn for_each_read(
        &self,
        function: &Function,
        passes: impl Fn(InstrId) -> bool,
        mut visit: impl FnMut(Site, &Origins),
    ) {
        let edges = |range: &Range<u32>| &self.edges[range.start as usize..range.end as usize];
        let own_def = |node: Node| {
            let instr = (node.index() < function.instrs.len()).then(|| InstrId::new(node.index()));
            instr.filter(|&instr| !passes(instr) || self.inputs[node].is_empty())
        };
        let inputs = |node| if own_def(node).is_some() { &[] } else { edges(&self.inputs[node]) };
        let mut sets = IdVec::<SetId, Origins>::default();
        let mut set_of = IdVec::<Node, Option<SetId>>::filled(self.inputs.len(), None);
        for &(node, location) in &self.outside {
            set_of[node] = Some(sets.push(Origins { outside: Some(location), ..Origins::default() }));
        }
        for_each_component(self.inputs.len(), inputs, |members| {
            let mut set = own_def(members[0]).map(|def| sets.push(Origins { defs: [def][..].into(), outside: None }));
            for &member in members {
                set = inputs(member).iter().chain([&member]).fold(set, |set, &it| union(&mut sets, set, set_of[it]));
            }
            members.iter().for_each(|&member| set_of[member] = set);
        });
        for (site, sources) in &self.reads {
            let set = edges(sources).iter().fold(None, |set, &it| union(&mut sets, set, set_of[it]));
            set.into_iter().for_each(|set| visit(*site, &sets[set]));
        }
    }
}

fn union(sets: &mut IdVec<SetId, Origins>, a: Option<SetId>, b: Option<SetId>) -> Option<SetId> {
    let Some((a, b)) = a.zip(b).filter(|(a, b)| a != b) else { return a.or(b) };
    let mut both = sets[a].clone();
    both.add(&sets[b]);
    Some([a, b].into_iter().find(|&it| sets[it] == both).unwrap_or_else(|| sets.push(both)))
}

/// Numbers the sources of one location after another.
struct Nodes<'a> {
    function: &'a Function,
    /// The first of the latest location at the entry of each block, which saves nearly all hashing.
    at_entry: IdVec<BlockId, Option<(Location, LaneMask, Node)>>,
    others: FxHashMap<Source, Node>,
    unexpanded: Vec<(Node, Source)>,
}

impl<'a> Nodes<'a> {
    fn new(function: &'a Function) -> Self {
        let at_entry = IdVec::filled(function.cfg.len(), None);
        Self { function, at_entry, others: FxHashMap::default(), unexpanded: Vec::new() }
    }

    fn get(&mut self, source: Source, graph: &mut SourceGraph) -> Node {
        let (point, location, lanes) = match source {
            Source::Def(def) => return Node::new(def.instr.index()),
            Source::Earlier(point, location, lanes) => (point, location, lanes),
        };
        let mut add = || self.unexpanded.push_mut((graph.inputs.push(0..0), source)).0;
        let is_entry = self.function.entry(point.block) == point;
        match &mut self.at_entry[point.block] {
            &mut Some((held, held_lanes, node)) if is_entry && (held, held_lanes) == (location, lanes) => node,
            slot if is_entry && slot.is_none_or(|(held, ..)| held != location) => {
                slot.insert((location, lanes, add())).2
            }
            _ => *self.others.entry(source).or_insert_with(add),
        }
    }
}
