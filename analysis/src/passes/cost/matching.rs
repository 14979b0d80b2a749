//! Matches the blocks, loops and instructions of two versions of a function. `new` is the one on the screen.
//!
//! No number in the text is ever looked at. Blocks are matched by their contents, then by the IR block that they come
//! from, then by their place in the graph and in the text. A poor match can put a change in the wrong region, but
//! cannot change the function's delta. Each round is linear.

use itertools::Itertools;

use super::function_costs::{FunctionCosts, Region};
use super::pairing::Pairing;
use crate::cancel::checkpoint;
use crate::graph::CycleId;
use crate::ids::{BlockId, Id, IdVec, InstrId, Lists, id, ids};

id! {
    /// A position in a list of instructions.
    Position
}

pub(super) fn blocks(new: &FunctionCosts, old: &FunctionCosts) -> Pairing<BlockId> {
    let mut pairs = Pairing::new(new.blocks.len(), old.blocks.len());
    let filled =
        |costs: &FunctionCosts, block| (costs.blocks[block].sum.instructions > 0).then(|| contents(costs, block));
    pairs.pair_unique(|block| filled(new, block), |block| filled(old, block));
    // An edited branch moves untouched blocks into and out of loops.
    let instrs = |costs: &FunctionCosts, block| filled(costs, block).map(|_| costs.blocks[block].sum.fingerprint);
    pairs.pair_unique(|block| instrs(new, block), |block| instrs(old, block));
    let is_in_place = |block| {
        pairs.to_old[block].is_none_or(|partner| partner == block)
            && new.cfg.successors(block) == old.cfg.successors(block)
    };
    if new.blocks.len() == old.blocks.len() && new.blocks.ids().all(is_in_place) {
        new.blocks.ids().for_each(|block| _ = pairs.pair(block, block));
        return pairs;
    }
    if let (Some(new_entry), Some(old_entry)) = (new.blocks.ids().next(), old.blocks.ids().next()) {
        pairs.pair(new_entry, old_entry);
    }
    let origin = |costs: &FunctionCosts, block| Some((costs.blocks[block].origin?, place(costs, block)));
    pairs.pair_unique(|block| origin(new, block), |block| origin(old, block));
    follow_edges(new, old, &mut pairs, contents);
    follow_edges(new, old, &mut pairs, place);
    pairs.pair_in_order(fingerprints(new), fingerprints(old));
    // What is left goes by the nearest matched block above it.
    let new_gaps = gaps(new, |block| pairs.to_old[block].map(|_| block));
    let old_gaps = gaps(old, |block| pairs.to_new[block]);
    pairs.pair_in_order(new_gaps.into_iter(), old_gaps.into_iter());
    pairs
}

fn fingerprints(costs: &FunctionCosts) -> impl DoubleEndedIterator<Item = (BlockId, u64)> {
    costs.blocks.entries().map(|(block, row)| (block, row.sum.fingerprint))
}

/// The block's loop depth, and whether it heads its loop.
fn place(costs: &FunctionCosts, block: BlockId) -> u64 {
    let cycles = &costs.cycles;
    cycles
        .innermost(block)
        .map_or(0, |cycle| 2 * u64::from(cycles.depth(cycle)) + u64::from(cycles.header(cycle) == block))
}

fn contents(costs: &FunctionCosts, block: BlockId) -> u64 {
    costs.blocks[block].sum.fingerprint.wrapping_add(place(costs, block))
}

/// Pairs the free neighbours of paired blocks that have equal keys, and so on outwards.
fn follow_edges(
    new: &FunctionCosts,
    old: &FunctionCosts,
    pairs: &mut Pairing<BlockId>,
    key: fn(&FunctionCosts, BlockId) -> u64,
) {
    let mut work: Vec<_> = new.blocks.ids().rev().collect();
    while let Some(block) = work.pop() {
        checkpoint();
        let Some(partner) = pairs.to_old[block] else { continue };
        for (near, far) in [
            (new.cfg.successors(block), old.cfg.successors(partner)),
            (new.cfg.predecessors(block), old.cfg.predecessors(partner)),
        ] {
            if near.iter().any(|&next| pairs.to_old[next].is_none()) {
                let (near, far) = (near.iter(), far.iter());
                work.extend(pairs.pair_in_order(near.map(|&b| (b, key(new, b))), far.map(|&b| (b, key(old, b)))));
            }
        }
    }
}

/// Each block with its place and the last anchor at or above it.
fn gaps(costs: &FunctionCosts, anchor: impl Fn(BlockId) -> Option<BlockId>) -> Vec<(BlockId, (Option<BlockId>, u64))> {
    let mut above = None;
    let keyed = costs.blocks.ids().map(|block| {
        above = anchor(block).or(above);
        (block, (above, place(costs, block)))
    });
    keyed.collect()
}

/// Loops go with their headers. One that was rotated goes with any other of its own blocks.
pub(super) fn loops(new: &FunctionCosts, old: &FunctionCosts, blocks: &Pairing<BlockId>) -> Pairing<CycleId> {
    let mut pairs = Pairing::new(new.cycles.len(), old.cycles.len());
    let headers = new.cycles.ids().map(|cycle| new.cycles.header(cycle));
    for block in headers.chain(new.blocks.ids()) {
        let old_cycle = blocks.to_old[block].and_then(|partner| old.cycles.innermost(partner));
        if let (Some(cycle), Some(partner)) = (new.cycles.innermost(block), old_cycle) {
            pairs.pair(cycle, partner);
        }
    }
    pairs
}

/// Carries a set of new instructions over to a version that lacks the comments that mark it.
pub(super) struct Projection {
    /// For each new instruction, the old ones that it stands for, each with another new one that must be in the set.
    stands_for: Lists<InstrId, (InstrId, InstrId)>,
}

impl Projection {
    /// An old instruction goes with the new one that it equals, or else with the one in its place. If it was
    /// erased with nothing in its place, it belongs to a set that has both its neighbours.
    pub(super) fn new(new: &FunctionCosts, old: &FunctionCosts, blocks: &Pairing<BlockId>) -> Self {
        let mut old_blocks = gaps(old, |block| blocks.to_new[block]);
        old_blocks.sort_by_key(|&(_, (anchor, _))| anchor);
        let near: IdVec<Position, _> = new.members(Region::Function).into();
        let far: IdVec<Position, _> = old_blocks.iter().flat_map(|&(block, _)| old.members_of(block)).collect();
        let near_shapes: IdVec<Position, _> = near.iter().map(|&instr| new.shape(instr)).collect();
        let far_shapes: IdVec<Position, _> = far.iter().map(|&instr| old.shape(instr)).collect();
        let mut pairs = Pairing::<Position>::new(near.len(), far.len());
        pairs.pair_aligned(&near_shapes, &far_shapes);
        let aligned: Vec<_> =
            pairs.to_new.entries().filter_map(|(far, near)| Some(((*near)?.index(), far.index()))).collect();
        pairs.pair_in_order(near_shapes.entries(), far_shapes.entries());

        let mut links = Vec::new();
        let (mut near_start, mut far_start) = (0, 0);
        for (near_end, far_end) in aligned.into_iter().chain([(near.len(), far.len())]) {
            let mut added = ids::<Position>(near_start..near_end).filter(|&position| pairs.to_old[position].is_none());
            let neighbours = if near_end < near.len() { near_start.checked_sub(1) } else { None };
            let mut owners = neighbours.map(|above| (Position::new(above), Position::new(near_end)));
            for erased in ids::<Position>(far_start..far_end).filter(|&position| pairs.to_new[position].is_none()) {
                owners = added.next().map(|position| (position, position)).or(owners);
                links.extend(owners.map(|(first, second)| (near[first], (far[erased], near[second]))));
            }
            (near_start, far_start) = (near_end + 1, far_end + 1);
        }
        for (position, partner) in pairs.to_old.entries() {
            links.extend(partner.map(|partner| (near[position], (far[partner], near[position]))));
        }
        Self { stands_for: Lists::group(near.last().map_or(0, |last| last.index() + 1), &links) }
    }

    /// `members` and the result are in text order.
    pub(super) fn apply(&self, members: &[InstrId]) -> Vec<InstrId> {
        let links = members.iter().flat_map(|&member| &self.stands_for[member]);
        links.filter(|(_, also)| members.binary_search(also).is_ok()).map(|link| link.0).sorted().collect()
    }
}
