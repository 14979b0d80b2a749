//! Slow algorithms that follow the definitions, as oracles for the fast ones.

use std::collections::BTreeSet;

use super::bb;
use crate::graph::Cfg;
use crate::ids::BlockId;

pub(super) type Blocks = BTreeSet<BlockId>;

/// The ends of the paths of one edge or more that start at `from` and stay `within`.
fn reached(cfg: &Cfg, from: BlockId, within: &Blocks) -> Blocks {
    let mut seen = Blocks::new();
    let mut stack = vec![from];
    while let Some(block) = stack.pop() {
        stack.extend(cfg.successors(block).iter().filter(|&&to| within.contains(&to) && seen.insert(to)));
    }
    seen
}

pub(super) fn dominates(cfg: &Cfg, a: BlockId, b: BlockId) -> bool {
    let reachable = |within: Blocks| b == bb(0) || reached(cfg, bb(0), &within).contains(&b);
    reachable(cfg.blocks().collect()) && (a == bb(0) || !reachable(cfg.blocks().filter(|&block| block != a).collect()))
}

/// The preorder and postorder of a recursive search.
pub(super) fn search(cfg: &Cfg, last_first: bool) -> [Vec<BlockId>; 2] {
    fn visit(cfg: &Cfg, last_first: bool, block: BlockId, orders: &mut [Vec<BlockId>; 2]) {
        if orders[0].contains(&block) {
            return;
        }
        orders[0].push(block);
        let mut successors = cfg.successors(block).to_vec();
        if last_first {
            successors.reverse();
        }
        for successor in successors {
            visit(cfg, last_first, successor, orders);
        }
        orders[1].push(block);
    }
    let mut orders = Default::default();
    visit(cfg, last_first, bb(0), &mut orders);
    orders
}

#[derive(Debug, PartialEq)]
pub(super) struct Cycle {
    pub(super) depth: u32,
    pub(super) entries: Vec<BlockId>,
    pub(super) blocks: Blocks,
}

/// A cycle is a strongly connected component, its header is the block of it that the search finds first, and its
/// children are the cycles of what is left without the header.
pub(super) fn cycles(cfg: &Cfg) -> Vec<Cycle> {
    fn collect(cfg: &Cfg, preorder: &[BlockId], within: &Blocks, depth: u32, out: &mut Vec<Cycle>) {
        for &header in within {
            let mut blocks = reached(cfg, header, within);
            blocks.retain(|&block| reached(cfg, block, within).contains(&header));
            if preorder.iter().find(|block| blocks.contains(block)) != Some(&header) {
                continue;
            }
            let inside: Blocks = blocks.iter().copied().filter(|&block| block != header).collect();
            let outside = |block: &BlockId| preorder.contains(block) && !blocks.contains(block);
            let mut entries = vec![header];
            entries.extend(inside.iter().filter(|&&block| cfg.predecessors(block).iter().any(outside)));
            out.push(Cycle { depth, entries, blocks });
            collect(cfg, preorder, &inside, depth + 1, out);
        }
    }
    let [preorder, _] = search(cfg, true);
    let mut out = Vec::new();
    collect(cfg, &preorder, &preorder.iter().copied().collect(), 1, &mut out);
    out
}
