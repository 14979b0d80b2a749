//! What are a function's loops, irreducible ones included, and how do they nest?
//!
//! The forest equals that of LLVM's `MachineCycleInfo`, and takes O(E log V) time and linear memory. A cycle's blocks
//! are a range of one array. Lists of entries can be quadratic in total, so they are not stored: each block records
//! how many levels of its nest it enters.

mod nesting;

use std::iter::successors;
use std::ops::Range;

use itertools::Itertools;

use self::nesting::{Nesting, nesting};
use super::Cfg;
use crate::ids::{BlockId, Id, IdVec, Lists, id};

id! {
    /// A cycle's position in a preorder of the forest, where siblings are in the order of their headers.
    CycleId
}

/// The cycle forest of the reachable blocks.
#[derive(Clone, Debug)]
pub struct Cycles {
    cycles: IdVec<CycleId, Cycle>,
    children: Lists<CycleId, CycleId>,
    places: IdVec<BlockId, Place>,
    order: Vec<BlockId>,
    /// For each position in `order`, the next one whose block has a smaller `entry_level`.
    next_lower_level: Vec<u32>,
}

#[derive(Clone, Debug)]
struct Cycle {
    header: BlockId,
    parent: Option<CycleId>,
    /// An ancestor, or a root itself. These are spaced so that any ancestor is a logarithmic number of hops away.
    jump: CycleId,
    depth: u32,
    entry_count: u32,
    /// Positions in `order`.
    blocks: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Place {
    innermost: Option<CycleId>,
    /// The position in `order`, and `u32::MAX` for an unreachable block.
    position: u32,
    /// How many cycles, from the outermost on, hold the block without it being their entry.
    entry_level: u32,
}

impl Cycles {
    pub fn new(cfg: &Cfg) -> Self {
        let nesting = nesting(cfg);
        let mut places = IdVec::filled(cfg.len(), Place { innermost: None, position: u32::MAX, entry_level: 0 });
        let cycles = number_cycles(&nesting, &mut places);
        let tree: Vec<_> = cycles.entries().filter_map(|(id, cycle)| Some((cycle.parent?, id))).collect();
        let children = Lists::group(cycles.len(), &tree);
        let mut this = Self { cycles, children, places, order: Vec::new(), next_lower_level: Vec::new() };
        this.lay_out(&nesting.search.reverse_postorder);
        this.find_entries(&nesting);
        this
    }

    pub fn len(&self) -> usize {
        self.cycles.len()
    }

    pub fn is_empty(&self) -> bool {
        self.cycles.is_empty()
    }

    /// Each cycle is directly followed by those inside it.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = CycleId> + ExactSizeIterator + Clone + use<> {
        self.cycles.ids()
    }

    pub fn header(&self, cycle: CycleId) -> BlockId {
        self.cycles[cycle].header
    }

    /// The header, then the other blocks that are branched to from reachable code outside, in block order.
    pub fn entries(&self, cycle: CycleId) -> Vec<BlockId> {
        let mut entries: Vec<_> = self.unsorted_entries(cycle).collect();
        entries[1..].sort_unstable();
        entries
    }

    /// The entries, header first, found one at a time for a caller that wants only a few.
    pub fn unsorted_entries(&self, cycle: CycleId) -> impl Iterator<Item = BlockId> {
        let mut position = self.cycles[cycle].blocks.start as usize;
        (0..self.entry_count(cycle)).map(move |_| {
            while self.places[self.order[position]].entry_level >= self.depth(cycle) {
                position = self.next_lower_level[position] as usize;
            }
            position += 1;
            self.order[position - 1]
        })
    }

    pub fn entry_count(&self, cycle: CycleId) -> usize {
        self.cycles[cycle].entry_count as usize
    }

    pub fn is_entry(&self, cycle: CycleId, block: BlockId) -> bool {
        self.contains(cycle, block) && self.places[block].entry_level < self.depth(cycle)
    }

    pub fn is_reducible(&self, cycle: CycleId) -> bool {
        self.entry_count(cycle) == 1
    }

    /// 1 for an outermost cycle.
    pub fn depth(&self, cycle: CycleId) -> u32 {
        self.cycles[cycle].depth
    }

    pub fn parent(&self, cycle: CycleId) -> Option<CycleId> {
        self.cycles[cycle].parent
    }

    pub fn children(&self, cycle: CycleId) -> &[CycleId] {
        &self.children[cycle]
    }

    /// The cycle's part of [`Cycles::flow_order`]: its header, then its other blocks, nested ones included.
    pub fn blocks(&self, cycle: CycleId) -> &[BlockId] {
        let blocks = &self.cycles[cycle].blocks;
        &self.order[blocks.start as usize..blocks.end as usize]
    }

    /// The reachable blocks, with each cycle's together. Only an edge to the header of a cycle that it is in goes back.
    pub fn flow_order(&self) -> &[BlockId] {
        &self.order
    }

    pub fn innermost(&self, block: BlockId) -> Option<CycleId> {
        self.places[block].innermost
    }

    /// The cycle whose header is `block`.
    pub fn headed_by(&self, block: BlockId) -> Option<CycleId> {
        self.innermost(block).filter(|&cycle| self.header(cycle) == block)
    }

    pub fn contains(&self, cycle: CycleId, block: BlockId) -> bool {
        self.cycles[cycle].blocks.contains(&self.places[block].position)
    }

    /// A cycle contains itself.
    pub fn contains_cycle(&self, outer: CycleId, inner: CycleId) -> bool {
        self.contains(outer, self.header(inner))
    }

    /// The innermost cycle that contains both, found in time logarithmic in the depth.
    pub fn smallest_common(&self, a: CycleId, b: CycleId) -> Option<CycleId> {
        let mut upwards = successors(Some(a), |&cycle| {
            let Cycle { parent, jump, .. } = self.cycles[cycle];
            parent.map(|parent| if self.contains_cycle(jump, b) { parent } else { jump })
        });
        upwards.find(|&cycle| self.contains_cycle(cycle, b))
    }

    /// The cycle's blocks that branch to its header, in block order.
    pub fn latches(&self, cfg: &Cfg, cycle: CycleId) -> Vec<BlockId> {
        sorted_set(cfg.predecessors(self.header(cycle)).iter().filter(|&&block| self.contains(cycle, block)))
    }

    /// The cycle's blocks that branch out of it, in block order.
    pub fn exiting(&self, cfg: &Cfg, cycle: CycleId) -> Vec<BlockId> {
        let leaves = |block: BlockId| cfg.successors(block).iter().any(|&to| !self.contains(cycle, to));
        sorted_set(self.blocks(cycle).iter().filter(|&&block| leaves(block)))
    }

    /// The blocks outside the cycle that it branches to, in block order.
    pub fn exits(&self, cfg: &Cfg, cycle: CycleId) -> Vec<BlockId> {
        let targets = self.blocks(cycle).iter().flat_map(|&block| cfg.successors(block));
        sorted_set(targets.filter(|&&block| !self.contains(cycle, block)))
    }

    /// The only block that branches into a reducible cycle, if it has no other edge. LLVM asks besides that it be legal
    /// to hoist into, which depends on its instructions.
    pub fn preheader(&self, cfg: &Cfg, cycle: CycleId) -> Option<BlockId> {
        let mut outside = cfg.predecessors(self.header(cycle)).iter().filter(|&&block| !self.contains(cycle, block));
        let &block = outside.next()?;
        (self.is_reducible(cycle) && outside.next().is_none() && cfg.successors(block).len() == 1).then_some(block)
    }

    /// Gives each cycle a range of `order`. A header comes before its cycle's other blocks in the reverse postorder of
    /// the search that chose it, so a cycle's range is reserved before any of it is filled.
    fn lay_out(&mut self, reverse_postorder: &[BlockId]) {
        let mut sizes = IdVec::filled(self.len(), 0);
        for cycle in self.places.iter().filter_map(|place| place.innermost) {
            sizes[cycle] += 1;
        }
        for cycle in self.ids().rev() {
            if let Some(parent) = self.parent(cycle) {
                sizes[parent] += sizes[cycle];
            }
        }
        self.order = reverse_postorder.to_vec();
        // The end of each range is its next free position, until it is full.
        let mut top_level_end = 0;
        for &block in reverse_postorder {
            let headed = self.headed_by(block);
            let (around, size) = headed.map_or((self.innermost(block), 1), |cycle| (self.parent(cycle), sizes[cycle]));
            let end = around.map_or(&mut top_level_end, |cycle| &mut self.cycles[cycle].blocks.end);
            let position = *end;
            *end += size;
            if let Some(cycle) = headed {
                self.cycles[cycle].blocks = position..position + 1;
            }
            self.places[block].position = position;
            self.order[position as usize] = block;
        }
    }

    fn find_entries(&mut self, nesting: &Nesting) {
        let visit = &nesting.search.visit;
        // A block counts for its innermost cycle and is taken off again at the first ancestor that it does not enter.
        let mut counts = IdVec::filled(self.len(), 0i64);
        let mut nest = Vec::new();
        for &block in &self.order {
            let (Some(innermost), Some(at)) = (self.innermost(block), visit[block]) else { continue };
            nest.truncate(self.depth(innermost) as usize - 1);
            nest.push(innermost);
            let entry_level = nest.partition_point(|&cycle| visit[self.header(cycle)] <= nesting.entered_from[at]);
            self.places[block].entry_level = entry_level as u32;
            counts[innermost] += 1;
            if let Some(&first_not_entered) = nest[..entry_level].last() {
                counts[first_not_entered] -= 1;
            }
        }
        for cycle in self.ids().rev() {
            self.cycles[cycle].entry_count = counts[cycle] as u32;
            if let Some(parent) = self.parent(cycle) {
                counts[parent] += counts[cycle];
            }
        }

        let len = self.order.len();
        let entry_level = |position: usize| self.places[self.order[position]].entry_level;
        let mut next_less = vec![0; len];
        for position in (0..len).rev() {
            let mut next = position + 1;
            while next < len && entry_level(next) >= entry_level(position) {
                next = next_less[next] as usize;
            }
            next_less[position] = next as u32;
        }
        self.next_lower_level = next_less;
    }
}

/// Builds the forest in preorder, without ranges and entries, and records each block's innermost cycle.
fn number_cycles(nesting: &Nesting, places: &mut IdVec<BlockId, Place>) -> IdVec<CycleId, Cycle> {
    let Nesting { search, is_header, enclosing, .. } = nesting;
    let headers = search.visit.iter().rev().flatten().copied().filter(|&visit| is_header[visit]);
    let nested: Vec<_> = headers.clone().filter_map(|header| Some((enclosing[header]?, header))).collect();
    let nested = Lists::group(search.block.len(), &nested);

    let mut cycles: IdVec<CycleId, Cycle> = IdVec::default();
    let mut stack: Vec<_> = headers.filter(|&header| enclosing[header].is_none()).map(|root| (root, None)).collect();
    while let Some((visit, parent)) = stack.pop() {
        let id = CycleId::new(cycles.len());
        let header = search.block[visit];
        let (depth, jump) = parent.map_or((1, id), |parent: CycleId| {
            // Two jumps of equal length merge into one, as the digits of a skew binary number do.
            let once = &cycles[cycles[parent].jump];
            let depth = cycles[parent].depth;
            let equal = depth - once.depth == once.depth - cycles[once.jump].depth;
            (depth + 1, if equal { once.jump } else { parent })
        });
        cycles.push(Cycle { header, parent, jump, depth, entry_count: 0, blocks: 0..0 });
        places[header].innermost = Some(id);
        stack.extend(nested[visit].iter().map(|&child| (child, Some(id))));
    }
    for (visit, &block) in search.block.entries().filter(|&(visit, _)| !is_header[visit]) {
        if let Some(header) = enclosing[visit] {
            places[block].innermost = places[search.block[header]].innermost;
        }
    }
    cycles
}

fn sorted_set<'a>(blocks: impl Iterator<Item = &'a BlockId>) -> Vec<BlockId> {
    blocks.copied().sorted().dedup().collect()
}
