//! The edges of one function, in both directions.

use std::ops::Range;

use super::search::{Search, Successors};
use crate::ids::{BlockId, Id, IdVec, Lists, ids};

/// A control-flow graph whose entry is its first block.
#[derive(Clone, Debug)]
pub struct Cfg {
    /// Where each block's edges start in `targets`, and where the last block's end.
    starts: Vec<u32>,
    targets: Vec<BlockId>,
    predecessors: Lists<BlockId, BlockId>,
    reachable: IdVec<BlockId, bool>,
    reverse_postorder: Vec<BlockId>,
}

impl Cfg {
    /// `edges` are grouped by source, in block order, and each group is in LLVM's successor order. They may repeat.
    pub fn new(blocks: usize, edges: &[(BlockId, BlockId)]) -> Self {
        debug_assert!(edges.is_sorted_by_key(|edge| edge.0));
        let mut starts = vec![0; blocks + 1];
        for (from, _) in edges {
            starts[from.index() + 1] += 1;
        }
        for i in 0..blocks {
            starts[i + 1] += starts[i];
        }
        let reversed: Vec<_> = edges.iter().map(|&(from, to)| (to, from)).collect();
        let mut cfg = Self {
            starts,
            targets: edges.iter().map(|edge| edge.1).collect(),
            predecessors: Lists::group(blocks, &reversed),
            reachable: IdVec::filled(blocks, false),
            reverse_postorder: Vec::new(),
        };
        cfg.reverse_postorder = Search::new(&cfg, Successors::FirstToLast).reverse_postorder;
        for &block in &cfg.reverse_postorder {
            cfg.reachable[block] = true;
        }
        cfg
    }

    /// The number of blocks, unreachable ones included.
    pub fn len(&self) -> usize {
        self.reachable.len()
    }

    pub fn is_empty(&self) -> bool {
        self.reachable.is_empty()
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator + Clone + use<> {
        ids(0..self.len())
    }

    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.targets[self.edge_range(block)]
    }

    /// The source of each edge into `block`, in edge order. Unreachable blocks are among them.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block]
    }

    /// The positions of the edges out of `block`, among those given to [`Cfg::new`].
    pub fn edge_range(&self, block: BlockId) -> Range<usize> {
        self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.reachable[block]
    }

    /// The reachable blocks, in the order of LLVM's `ReversePostOrderTraversal`.
    pub fn reverse_postorder(&self) -> &[BlockId] {
        &self.reverse_postorder
    }
}
