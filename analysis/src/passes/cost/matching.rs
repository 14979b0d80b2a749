//! Which block, loop and instruction of another version of a function is which of ours.
//!
//! No number in the text is ever looked at. Blocks are matched by their contents, then by the IR block that they come
//! from, then by their place in the graph and in the text. A poor match can put a change in the wrong region, but
//! cannot change the function's delta. Each round is linear.

use super::pairing::Pairing;
use super::sheet::{Region, Sheet};
use crate::cancel::checkpoint;
use crate::graph::CycleId;
use crate::ids::{BlockId, Id, IdVec, InstrId, Lists, id, ids};

id! {
    /// A position in a list of instructions.
    Slot
}

pub(super) fn blocks(ours: &Sheet, theirs: &Sheet) -> Pairing<BlockId> {
    let mut pairs = Pairing::new(ours.blocks.len(), theirs.blocks.len());
    let filled = |sheet: &Sheet, block| (sheet.blocks[block].tally.instructions > 0).then(|| contents(sheet, block));
    pairs.pair_unique(|block| filled(ours, block), |block| filled(theirs, block));
    let is_in_place = |block| {
        pairs.theirs[block].is_none_or(|partner| partner == block)
            && ours.cfg.successors(block) == theirs.cfg.successors(block)
    };
    if ours.blocks.len() == theirs.blocks.len() && ours.blocks.ids().all(is_in_place) {
        ours.blocks.ids().for_each(|block| _ = pairs.pair(block, block));
        return pairs;
    }
    if let (Some(our_entry), Some(their_entry)) = (ours.blocks.ids().next(), theirs.blocks.ids().next()) {
        pairs.pair(our_entry, their_entry);
    }
    let origin = |sheet: &Sheet, block| Some((sheet.blocks[block].origin?, place(sheet, block)));
    pairs.pair_unique(|block| origin(ours, block), |block| origin(theirs, block));
    follow_edges(ours, theirs, &mut pairs, contents);
    follow_edges(ours, theirs, &mut pairs, place);
    pairs.pair_in_order(fingerprints(ours), fingerprints(theirs));
    // What is left goes by the nearest matched block above it.
    let our_gaps = gaps(ours, |block| pairs.theirs[block].map(|_| block));
    let their_gaps = gaps(theirs, |block| pairs.ours[block]);
    pairs.pair_in_order(our_gaps.into_iter(), their_gaps.into_iter());
    pairs
}

fn fingerprints(sheet: &Sheet) -> impl DoubleEndedIterator<Item = (BlockId, u64)> {
    sheet.blocks.entries().map(|(block, row)| (block, row.tally.fingerprint))
}

/// The block's loop depth, and whether it heads its loop.
fn place(sheet: &Sheet, block: BlockId) -> u64 {
    let cycles = &sheet.cycles;
    cycles
        .innermost(block)
        .map_or(0, |cycle| 2 * u64::from(cycles.depth(cycle)) + u64::from(cycles.header(cycle) == block))
}

fn contents(sheet: &Sheet, block: BlockId) -> u64 {
    sheet.blocks[block].tally.fingerprint.wrapping_add(place(sheet, block))
}

/// Pairs the free neighbours of paired blocks that have equal keys, and so on outwards.
fn follow_edges(ours: &Sheet, theirs: &Sheet, pairs: &mut Pairing<BlockId>, key: fn(&Sheet, BlockId) -> u64) {
    let mut work: Vec<_> = ours.blocks.ids().rev().collect();
    while let Some(block) = work.pop() {
        checkpoint();
        let Some(partner) = pairs.theirs[block] else { continue };
        for (near, far) in [
            (ours.cfg.successors(block), theirs.cfg.successors(partner)),
            (ours.cfg.predecessors(block), theirs.cfg.predecessors(partner)),
        ] {
            if near.iter().any(|&next| pairs.theirs[next].is_none()) {
                let (near, far) = (near.iter(), far.iter());
                work.extend(pairs.pair_in_order(near.map(|&b| (b, key(ours, b))), far.map(|&b| (b, key(theirs, b)))));
            }
        }
    }
}

/// Each block with its place and the last anchor at or above it.
fn gaps(sheet: &Sheet, anchor: impl Fn(BlockId) -> Option<BlockId>) -> Vec<(BlockId, (Option<BlockId>, u64))> {
    let mut above = None;
    let keyed = sheet.blocks.ids().map(|block| {
        above = anchor(block).or(above);
        (block, (above, place(sheet, block)))
    });
    keyed.collect()
}

/// Loops go with their headers. One that was rotated goes with any other of its own blocks.
pub(super) fn loops(ours: &Sheet, theirs: &Sheet, blocks: &Pairing<BlockId>) -> Pairing<CycleId> {
    let mut pairs = Pairing::new(ours.cycles.len(), theirs.cycles.len());
    let headers = ours.cycles.ids().map(|cycle| ours.cycles.header(cycle));
    for block in headers.chain(ours.blocks.ids()) {
        let their_cycle = blocks.theirs[block].and_then(|partner| theirs.cycles.innermost(partner));
        if let (Some(cycle), Some(partner)) = (ours.cycles.innermost(block), their_cycle) {
            pairs.pair(cycle, partner);
        }
    }
    pairs
}

/// Carries a set of our instructions over to a version that lacks the comments that mark it.
pub(super) struct Projection {
    /// For each of our instructions, theirs that it stands for, each with another of ours that must be in the set too.
    stands_for: Lists<InstrId, (InstrId, InstrId)>,
}

impl Projection {
    /// An instruction of theirs goes with the one of ours that it equals, or else with the one in its place. If it was
    /// erased with nothing in its place, it belongs to a set that has both its neighbours.
    pub(super) fn new(ours: &Sheet, theirs: &Sheet, blocks: &Pairing<BlockId>) -> Self {
        let mut their_blocks = gaps(theirs, |block| blocks.ours[block]);
        their_blocks.sort_by_key(|&(_, (anchor, _))| anchor);
        let near: IdVec<Slot, _> = ours.members(Region::Function).into();
        let far: IdVec<Slot, _> = their_blocks.iter().flat_map(|&(block, _)| theirs.members_of(block)).collect();
        let near_shapes: IdVec<Slot, _> = near.iter().map(|&instr| ours.shape(instr)).collect();
        let far_shapes: IdVec<Slot, _> = far.iter().map(|&instr| theirs.shape(instr)).collect();
        let mut pairs = Pairing::<Slot>::new(near.len(), far.len());
        pairs.pair_aligned(&near_shapes, &far_shapes);
        let aligned: Vec<_> =
            pairs.ours.entries().filter_map(|(far, near)| Some(((*near)?.index(), far.index()))).collect();
        pairs.pair_in_order(near_shapes.entries(), far_shapes.entries());

        let mut links = Vec::new();
        let (mut near_start, mut far_start) = (0, 0);
        for (near_end, far_end) in aligned.into_iter().chain([(near.len(), far.len())]) {
            let mut added = ids::<Slot>(near_start..near_end).filter(|&slot| pairs.theirs[slot].is_none());
            let neighbours = near_start.checked_sub(1).filter(|_| near_end < near.len());
            let mut owners = neighbours.map(|above| (Slot::new(above), Slot::new(near_end)));
            for erased in ids::<Slot>(far_start..far_end).filter(|&slot| pairs.ours[slot].is_none()) {
                owners = added.next().map(|slot| (slot, slot)).or(owners);
                links.extend(owners.map(|(first, second)| (near[first], (far[erased], near[second]))));
            }
            (near_start, far_start) = (near_end + 1, far_end + 1);
        }
        for (slot, partner) in pairs.theirs.entries() {
            links.extend(partner.map(|partner| (near[slot], (far[partner], near[slot]))));
        }
        Self { stands_for: Lists::group(near.last().map_or(0, |last| last.index() + 1), &links) }
    }

    /// `members` and the result are in text order.
    pub(super) fn apply(&self, members: &[InstrId]) -> Vec<InstrId> {
        let links = members.iter().flat_map(|&member| &self.stands_for[member]);
        let mut found: Vec<_> =
            links.filter(|(_, also)| members.binary_search(also).is_ok()).map(|link| link.0).collect();
        found.sort_unstable();
        found
    }
}
