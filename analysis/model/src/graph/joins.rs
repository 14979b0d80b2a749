//! Where the paths from a branch meet again, and which loops they leave at different times.
//!
//! Each successor starts a label, and labels flow forwards. A block that two labels reach is a join, and starts a label
//! of its own. A loop's header is visited after its body, and from there its label goes straight to the loop's exits, as
//! the threads that go round again will get there later. This is the sync dependence of LLVM's uniformity analysis. A
//! branch costs the blocks up to its last join.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Cfg, CycleId, Cycles};
use crate::ids::{BlockId, IdVec};

#[derive(Default)]
pub struct Joins {
    /// Two disjoint paths from the branch reach each of these.
    pub blocks: BTreeSet<BlockId>,
    /// Exits of loops around the branch, which its paths reach in different iterations.
    pub exits: BTreeSet<BlockId>,
}

pub struct JoinFinder<'a> {
    cfg: &'a Cfg,
    cycles: &'a Cycles,
    ranks: IdVec<BlockId, Rank>,
}

/// A position in flow order, and for a header how far after the last block of its loop it comes.
type Rank = (usize, u32);

impl<'a> JoinFinder<'a> {
    pub fn new(cfg: &'a Cfg, cycles: &'a Cycles) -> Self {
        let mut ranks = IdVec::filled(cfg.len(), (0, 0));
        cycles.flow_order().iter().enumerate().for_each(|(position, &block)| ranks[block] = (position, 0));
        for cycle in cycles.ids() {
            let header = cycles.header(cycle);
            ranks[header] = (ranks[header].0 + cycles.blocks(cycle).len() - 1, u32::MAX - cycles.depth(cycle));
        }
        Self { cfg, cycles, ranks }
    }

    pub fn joins(&self, branch: BlockId) -> Joins {
        let Self { cfg, cycles, .. } = *self;
        let mut joins = Joins::default();
        if cfg.successors(branch).len() < 2 {
            return joins;
        }
        let around = || std::iter::successors(cycles.innermost(branch), |&cycle| cycles.parent(cycle));
        let irreducible = || around().filter(|&cycle| !cycles.is_reducible(cycle));
        let mut labels = Labels { ranks: &self.ranks, of_block: FxHashMap::default(), fresh: BTreeSet::new() };
        for &successor in cfg.successors(branch) {
            joins.exits.extend(around().next().filter(|&cycle| !cycles.contains(cycle, successor)).map(|_| successor));
            joins.blocks.extend(labels.push(successor, successor));
        }
        let outermost_irreducible = irreducible().last();
        while let Some((_, block)) = labels.fresh.pop_first() {
            if labels.fresh.is_empty() && !outermost_irreducible.is_some_and(|cycle| cycles.contains(cycle, block)) {
                break;
            }
            let label = labels.of_block[&block];
            let is_around = |&cycle: &CycleId| cycles.is_reducible(cycle) && cycles.contains(cycle, branch);
            match cycles.headed_by(block).filter(is_around) {
                _ if block == branch => {}
                Some(cycle) => {
                    joins.exits.extend(cycles.exits(cfg, cycle).into_iter().filter_map(|to| labels.push(to, label)))
                }
                None => joins.blocks.extend(cfg.successors(block).iter().filter_map(|&to| labels.push(to, label))),
            }
        }
        for cycle in irreducible() {
            let of_header = labels.of_block.get(&cycles.header(cycle));
            joins
                .exits
                .extend(cycles.exits(cfg, cycle).into_iter().filter(|exit| labels.of_block.get(exit) != of_header));
        }
        joins
    }
}

struct Labels<'a> {
    ranks: &'a IdVec<BlockId, Rank>,
    of_block: FxHashMap<BlockId, BlockId>,
    /// The blocks whose labels have yet to flow on.
    fresh: BTreeSet<(Rank, BlockId)>,
}

impl Labels<'_> {
    /// Returns `block` if it already has another label.
    fn push(&mut self, block: BlockId, label: BlockId) -> Option<BlockId> {
        let old = self.of_block.get(&block).copied();
        if old == Some(label) {
            return None;
        }
        if old != Some(block) {
            self.fresh.insert((self.ranks[block], block));
        }
        self.of_block.insert(block, if old.is_some() { block } else { label });
        old.map(|_| block)
    }
}
