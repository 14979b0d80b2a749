//! Matches the blocks and the loops of two versions of a function.
//!
//! No number in the text is ever looked at. Blocks are matched by their contents, then by the IR block that they come
//! from, then by their place in the graph and in the text. Each round is linear.

use mir_model::cancel::checkpoint;
use mir_model::graph::{Cfg, CycleId, Cycles};
use mir_model::ids::{BlockId, IdVec, InstrId};

use super::Pairing;
use super::shape::{mix, shape};
use crate::Facts;

/// What blocks are matched by. It is small enough to keep when the function's facts are gone.
pub struct Skeleton {
    pub cycles: Cycles,
    pub shapes: IdVec<InstrId, u64>,
    pub(crate) cfg: Cfg,
    blocks: IdVec<BlockId, Block>,
}

struct Block {
    /// The sum of its instructions' shapes.
    fingerprint: u64,
    /// A hash of the name of the IR block that it comes from.
    origin: Option<u64>,
}

impl Skeleton {
    pub(super) fn new(facts: &Facts) -> Self {
        let function = &facts.function;
        let shapes: IdVec<InstrId, _> = function.instrs.ids().map(|instr| shape(function, instr)).collect();
        let blocks = function.blocks().map(|block| {
            let code = function.instrs_of(block).filter(|&instr| !function.instrs[instr].role.is_note());
            let fingerprint = code.map(|instr| shapes[instr]).fold(0, u64::wrapping_add);
            Block { fingerprint, origin: function.ir_block_name(block).map(mix) }
        });
        Self { cycles: facts.cycles().clone(), cfg: function.cfg.clone(), blocks: blocks.collect(), shapes }
    }
}

pub(crate) fn match_blocks(new: &Skeleton, old: &Skeleton) -> Pairing<BlockId> {
    let mut pairs = Pairing::new(new.blocks.len(), old.blocks.len());
    let has_same_edges = new.blocks.len() == old.blocks.len()
        && new.blocks.ids().all(|block| new.cfg.successors(block) == old.cfg.successors(block));
    let in_place = |mut pairs: Pairing<BlockId>| {
        new.blocks.ids().for_each(|block| _ = pairs.pair(block, block));
        pairs
    };
    // A keystroke changes one block.
    if has_same_edges && fingerprints(new).zip(fingerprints(old)).filter(|(a, b)| a != b).count() <= 1 {
        return in_place(pairs);
    }
    let mut pair_unique = |key: fn(&Skeleton, BlockId) -> u64| {
        let [new, old] = [new, old].map(|side| {
            let filled = side.blocks.ids().filter(|&block| side.blocks[block].fingerprint != 0);
            filled.map(move |block| (block, key(side, block)))
        });
        pairs.pair_unique(new, old)
    };
    pair_unique(contents);
    // An edited branch moves untouched blocks into and out of loops.
    pair_unique(|side, block| side.blocks[block].fingerprint);
    if has_same_edges && new.blocks.ids().all(|block| pairs.to_old[block].is_none_or(|partner| partner == block)) {
        return in_place(pairs);
    }
    if let (Some(new_entry), Some(old_entry)) = (new.blocks.ids().next(), old.blocks.ids().next()) {
        pairs.pair(new_entry, old_entry);
    }
    let [new_origins, old_origins] = [new, old].map(|side| {
        side.blocks.entries().filter_map(move |(block, row)| Some((block, (row.origin?, place(side, block)))))
    });
    pairs.pair_unique(new_origins, old_origins);
    follow_edges(new, old, &mut pairs, contents);
    follow_edges(new, old, &mut pairs, place);
    pairs.pair_in_order(fingerprints(new), fingerprints(old));
    // What is left goes by the nearest matched block above it.
    let new_gaps = gaps(new, |block| pairs.to_old[block].map(|_| block));
    let old_gaps = gaps(old, |block| pairs.to_new[block]);
    pairs.pair_in_order(new_gaps.into_iter(), old_gaps.into_iter());
    pairs
}

fn fingerprints(side: &Skeleton) -> impl DoubleEndedIterator<Item = (BlockId, u64)> {
    side.blocks.entries().map(|(block, row)| (block, row.fingerprint))
}

/// The block's loop depth, and whether it heads its loop.
fn place(side: &Skeleton, block: BlockId) -> u64 {
    let cycles = &side.cycles;
    cycles
        .innermost(block)
        .map_or(0, |cycle| 2 * u64::from(cycles.depth(cycle)) + u64::from(cycles.header(cycle) == block))
}

fn contents(side: &Skeleton, block: BlockId) -> u64 {
    side.blocks[block].fingerprint.wrapping_add(place(side, block))
}

/// Pairs the free neighbours of paired blocks that have equal keys, and so on outwards.
fn follow_edges(new: &Skeleton, old: &Skeleton, pairs: &mut Pairing<BlockId>, key: fn(&Skeleton, BlockId) -> u64) {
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
fn gaps(side: &Skeleton, anchor: impl Fn(BlockId) -> Option<BlockId>) -> Vec<(BlockId, (Option<BlockId>, u64))> {
    let mut above = None;
    let keyed = side.blocks.ids().map(|block| {
        above = anchor(block).or(above);
        (block, (above, place(side, block)))
    });
    keyed.collect()
}

/// Loops go with their headers. One that was rotated goes with any other of its own blocks.
pub(crate) fn match_loops(new: &Skeleton, old: &Skeleton, blocks: &Pairing<BlockId>) -> Pairing<CycleId> {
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
