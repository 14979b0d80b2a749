//! Depth-first search from the entry block.
//!
//! LLVM's answers depend on the order in which a search tries successors, and its analyses use both orders.

use super::Cfg;
use crate::ids::{BlockId, Id, IdVec, id};

id! {
    /// A reachable block's position in a search's preorder.
    Visit
}

/// The order in which a block's successors are tried.
#[derive(Clone, Copy)]
pub(super) enum Successors {
    FirstToLast,
    LastToFirst,
}

/// A depth-first spanning tree of the reachable blocks.
pub(super) struct Search {
    pub(super) block: IdVec<Visit, BlockId>,
    pub(super) visit: IdVec<BlockId, Option<Visit>>,
    /// The root is its own parent.
    pub(super) parent: IdVec<Visit, Visit>,
    pub(super) reverse_postorder: Vec<BlockId>,
}

impl Search {
    pub(super) fn new(cfg: &Cfg, order: Successors) -> Self {
        Self::with_edges(cfg, order, |_, _| {})
    }

    /// Also shows `on_edge` each reachable edge, as the tree path from the root to its source, and its target.
    pub(super) fn with_edges(cfg: &Cfg, order: Successors, mut on_edge: impl FnMut(&[Visit], Visit)) -> Self {
        let mut search = Self {
            block: Vec::with_capacity(cfg.len()).into(),
            visit: IdVec::filled(cfg.len(), None),
            parent: Vec::with_capacity(cfg.len()).into(),
            reverse_postorder: Vec::with_capacity(cfg.len()),
        };
        let Some(entry) = cfg.blocks().next() else { return search };
        let mut path = vec![search.discover(entry, Visit::new(0))];
        let mut untried = vec![cfg.successors(entry).iter()];
        while let (Some(&from), Some(successors)) = (path.last(), untried.last_mut()) {
            let next = match order {
                Successors::FirstToLast => successors.next(),
                Successors::LastToFirst => successors.next_back(),
            };
            let Some(&block) = next else {
                search.reverse_postorder.push(search.block[from]);
                path.pop();
                untried.pop();
                continue;
            };
            if let Some(to) = search.visit[block] {
                on_edge(&path, to);
            } else {
                let to = search.discover(block, from);
                on_edge(&path, to);
                path.push(to);
                untried.push(cfg.successors(block).iter());
            }
        }
        search.reverse_postorder.reverse();
        search
    }

    fn discover(&mut self, block: BlockId, parent: Visit) -> Visit {
        self.parent.push(parent);
        let visit = self.block.push(block);
        self.visit[block] = Some(visit);
        visit
    }
}
