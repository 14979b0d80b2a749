//! Which blocks lie on every path from the entry to a block?
//!
//! Lengauer and Tarjan's algorithm with path compression, O(E log V) on every shape. The tree equals LLVM's
//! `MachineDominatorTree`, except that an unreachable block is dominated by nothing here and by everything there.

use super::Cfg;
use super::search::{Search, Successors, Visit};
use crate::ids::{BlockId, IdVec, Lists};

/// The dominator tree of the reachable blocks.
#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: IdVec<BlockId, Node>,
    preorder: Vec<BlockId>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    idom: Option<BlockId>,
    depth: u32,
    /// The subtree is `preorder[start..end]`, and is empty for an unreachable block.
    start: u32,
    end: u32,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let search = Search::new(cfg, Successors::FirstToLast);
        let mut nodes = IdVec::filled(cfg.len(), Node::default());
        for (visit, &idom) in immediate_dominators(cfg, &search).entries().skip(1) {
            nodes[search.block[visit]].idom = Some(search.block[idom]);
        }
        let tree: Vec<_> = cfg.reverse_postorder().iter().filter_map(|&b| Some((nodes[b].idom?, b))).collect();
        let children = Lists::group(cfg.len(), &tree);

        let mut preorder = Vec::with_capacity(search.block.len());
        let mut stack = Vec::from_iter(cfg.blocks().next());
        while let Some(block) = stack.pop() {
            let idom = nodes[block].idom;
            let start = preorder.len() as u32;
            nodes[block] = Node { idom, depth: idom.map_or(0, |idom| nodes[idom].depth + 1), start, end: start + 1 };
            preorder.push(block);
            stack.extend(children[block].iter().rev());
        }
        for &(idom, block) in tree.iter().rev() {
            nodes[idom].end = nodes[idom].end.max(nodes[block].end);
        }
        Self { nodes, preorder }
    }

    /// `None` for the entry and for unreachable blocks.
    pub fn idom(&self, block: BlockId) -> Option<BlockId> {
        self.nodes[block].idom
    }

    /// A reachable block dominates itself. False if either block is unreachable.
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        let (a, b) = (self.nodes[a], self.nodes[b]);
        a.start <= b.start && b.start < b.end && b.end <= a.end
    }

    /// The reachable blocks, each directly followed by those that it dominates.
    pub fn preorder(&self) -> &[BlockId] {
        &self.preorder
    }

    /// The number of strict dominators: 0 for the entry and for unreachable blocks.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.nodes[block].depth
    }
}

/// The root is given as its own dominator.
fn immediate_dominators(cfg: &Cfg, search: &Search) -> IdVec<Visit, Visit> {
    let visits = search.block.ids();
    let mut forest = Forest {
        ancestor: IdVec::filled(visits.len(), None),
        lowest: visits.clone().collect(),
        semidominator: visits.clone().collect(),
        path: Vec::new(),
    };
    let mut idom = search.parent.clone();
    // Linked lists of the blocks that wait for their semidominator's subtree to be finished.
    let mut first_waiting: IdVec<Visit, Option<Visit>> = IdVec::filled(visits.len(), None);
    let mut next_waiting = first_waiting.clone();
    for visit in visits.clone().skip(1).rev() {
        let parent = search.parent[visit];
        let mut semidominator = parent;
        for from in cfg.predecessors(search.block[visit]).iter().filter_map(|&block| search.visit[block]) {
            let lowest = forest.lowest_above(from);
            semidominator = semidominator.min(forest.semidominator[lowest]);
        }
        forest.semidominator[visit] = semidominator;
        forest.ancestor[visit] = Some(parent);
        next_waiting[visit] = first_waiting[semidominator].replace(visit);
        while let Some(waiting) = first_waiting[parent] {
            first_waiting[parent] = next_waiting[waiting];
            let lowest = forest.lowest_above(waiting);
            idom[waiting] = if forest.semidominator[lowest] < parent { lowest } else { parent };
        }
    }
    for visit in visits.skip(1) {
        if idom[visit] != forest.semidominator[visit] {
            idom[visit] = idom[idom[visit]];
        }
    }
    idom
}

/// The part of the search tree that has been processed, with its paths compressed.
struct Forest {
    ancestor: IdVec<Visit, Option<Visit>>,
    /// The block with the earliest semidominator from each block up to, but without, its `ancestor`.
    lowest: IdVec<Visit, Visit>,
    semidominator: IdVec<Visit, Visit>,
    path: Vec<(Visit, Visit)>,
}

impl Forest {
    /// The block with the earliest semidominator from `visit` up to, but without, its root.
    fn lowest_above(&mut self, visit: Visit) -> Visit {
        let mut below = visit;
        while let Some(above) = self.ancestor[below].filter(|&above| self.ancestor[above].is_some()) {
            self.path.push((below, above));
            below = above;
        }
        while let Some((below, above)) = self.path.pop() {
            if self.semidominator[self.lowest[above]] < self.semidominator[self.lowest[below]] {
                self.lowest[below] = self.lowest[above];
            }
            self.ancestor[below] = self.ancestor[above];
        }
        self.lowest[visit]
    }
}
