//! The exact flow through one outermost cycle, by sparse Gaussian elimination.
//!
//! Blocks are removed from the graph one by one, each header after the rest of its cycle. A block's *row* says where
//! control goes next among the blocks that remain. What comes back to the block itself makes it repeat, and the
//! number of repeats is taken from the sum of what leaves, so nothing is subtracted and rare exits lose no precision.
//! In a reducible cycle only a header's row uses other rows, each once, and the work is that of LLVM's loop packaging:
//! the edges, plus the exits of each loop.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::{Flow, INFINITE_LOOP_SCALE, PerBlock, product};
use crate::graph::CycleId;
use crate::ids::{BlockId, IdVec};

/// The working memory, which the cycles of a function share.
#[derive(Default)]
pub(super) struct Elimination {
    /// The blocks of the current cycle that have been removed, in that order.
    rows: Vec<Row>,
    /// The position of each block in `rows`.
    row_of: IdVec<BlockId, Option<u32>>,
    onward: Vec<(BlockId, f64)>,
    through: Vec<(BlockId, f64)>,
    /// The row being built, with zero for each block that is not in it.
    weight: PerBlock,
    /// Its blocks that remain, and the rows of those that have been removed.
    remaining: Vec<BlockId>,
    removed: BinaryHeap<Reverse<u32>>,
}

struct Row {
    block: BlockId,
    /// How often the block runs for each arrival from a block that outlasts it.
    loop_scale: f64,
    /// In `onward`: the chance of each remaining block being the next.
    onward: Range<usize>,
    /// In `through`: the arrivals at blocks removed earlier, for each run of this one.
    through: Range<usize>,
}

impl Elimination {
    pub(super) fn new(blocks: usize) -> Self {
        Self { row_of: IdVec::filled(blocks, None), weight: IdVec::filled(blocks, 0.0), ..Self::default() }
    }

    /// Turns the flow into the cycle's blocks into their frequencies, and adds to the flow into its exits. Changes
    /// nothing and returns `None` if `steps` run out.
    pub(super) fn solve(
        &mut self,
        flow: Flow<'_>,
        cycle: CycleId,
        frequency: &mut PerBlock,
        steps: &mut usize,
    ) -> Option<()> {
        // No later cycle branches to an earlier one, so what `row_of` still says of those is never read.
        self.rows.clear();
        self.onward.clear();
        self.through.clear();

        let cycles = flow.cycles;
        let blocks = cycles.blocks(cycle);
        for &block in blocks {
            let mut around = cycles.innermost(block);
            if around.is_some_and(|inner| cycles.header(inner) != block) {
                self.remove(flow, block, steps)?;
            }
            while let Some(ended) = around.filter(|&inner| cycles.blocks(inner).last() == Some(&block)) {
                self.remove(flow, cycles.header(ended), steps)?;
                around = cycles.parent(ended);
            }
        }

        // The code before the cycle acts as one more block, which runs once and outlasts all the others.
        let arrivals = self.through.len();
        for (entry, weight) in flow.inflow(cycle, frequency) {
            self.add(entry, weight);
        }
        self.substitute();
        for exit in self.remaining.drain(..) {
            frequency[exit] += std::mem::take(&mut self.weight[exit]);
        }
        for &block in blocks {
            frequency[block] = 0.0;
        }
        for &(block, weight) in &self.through[arrivals..] {
            frequency[block] = weight;
        }
        for row in self.rows.iter().rev() {
            let runs = product(frequency[row.block], row.loop_scale);
            frequency[row.block] = runs;
            for &(block, weight) in &self.through[row.through.clone()] {
                frequency[block] += product(runs, weight);
            }
        }
        Some(())
    }

    fn remove(&mut self, flow: Flow<'_>, block: BlockId, steps: &mut usize) -> Option<()> {
        let onward = self.onward.len();
        let through = self.through.len();
        for (to, probability) in flow.edges(block) {
            self.add(to, probability);
        }
        let taken = self.substitute();
        self.weight[block] = 0.0;
        let leaving: f64 = self.remaining.iter().map(|&to| self.weight[to]).sum();
        for to in self.remaining.drain(..).filter(|&to| to != block) {
            self.onward.push((to, std::mem::take(&mut self.weight[to]) / leaving));
        }
        self.row_of[block] = Some(self.rows.len() as u32);
        self.rows.push(Row {
            block,
            loop_scale: if leaving > 0.0 { 1.0 / leaving } else { INFINITE_LOOP_SCALE },
            onward: onward..self.onward.len(),
            through: through..self.through.len(),
        });
        *steps = steps.checked_sub(taken)?;
        Some(())
    }

    /// Replaces each removed block in the row being built by that block's row, and returns the steps taken. A row names
    /// only blocks removed after its own, so taking the earliest first uses each row once.
    fn substitute(&mut self) -> usize {
        let mut steps = 0;
        while let Some(Reverse(row)) = self.removed.pop() {
            let row = &self.rows[row as usize];
            let weight = std::mem::take(&mut self.weight[row.block]);
            self.through.push((row.block, weight));
            steps += 1 + row.onward.len();
            for position in row.onward.clone() {
                let (to, chance) = self.onward[position];
                self.add(to, product(weight, chance));
            }
        }
        steps
    }

    /// `weight` is above zero.
    fn add(&mut self, block: BlockId, weight: f64) {
        if self.weight[block] == 0.0 {
            match self.row_of[block] {
                Some(row) => self.removed.push(Reverse(row)),
                None => self.remaining.push(block),
            }
        }
        self.weight[block] += weight;
    }
}
