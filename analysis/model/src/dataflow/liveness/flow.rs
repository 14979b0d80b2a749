//! Carries liveness across blocks, for as many registers at a time as fill one machine word.
//!
//! A batch visits only the blocks in which one of its registers is live, and leaves nothing behind. So memory is
//! linear, and time is at worst a sixty-fourth of blocks times registers.

use std::collections::BinaryHeap;

use crate::graph::Cfg;
use crate::ids::{BlockId, Id, IdVec};

/// One block's part in a batch. Each field has one bit per lane.
#[derive(Clone, Copy, Default)]
pub(super) struct State {
    pub(super) live_in: u64,
    pub(super) live_out: u64,
    killed: u64,
    /// What the block writes and leaves defined.
    defined: u64,
    /// What a definition reaches at the block's entry.
    reached: u64,
    pub(super) is_touched: bool,
    is_queued: bool,
}

pub(super) struct Flow<'a> {
    cfg: &'a Cfg,
    states: IdVec<BlockId, State>,
    touched: Vec<BlockId>,
    /// Each block's position in reverse postorder; unreachable blocks come last.
    ranks: IdVec<BlockId, u32>,
    /// A priority in the high half, and a block in the low.
    queue: BinaryHeap<u64>,
    /// A batch of one bit visits each block once in any order, so it uses the stack in place of the queue.
    is_one_bit: bool,
    stack: Vec<BlockId>,
    /// Edges followed so far, in all batches.
    pub(super) steps: usize,
}

impl<'a> Flow<'a> {
    pub(super) fn new(cfg: &'a Cfg) -> Self {
        let mut ranks = IdVec::filled(cfg.len(), u32::MAX);
        cfg.reverse_postorder().iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank as u32);
        let states = IdVec::filled(cfg.len(), State::default());
        Self {
            cfg,
            states,
            touched: Vec::new(),
            ranks,
            queue: BinaryHeap::new(),
            is_one_bit: false,
            stack: Vec::new(),
            steps: 0,
        }
    }

    /// Starts a batch.
    pub(super) fn clear(&mut self, is_one_bit: bool) {
        self.is_one_bit = is_one_bit;
        self.touched.drain(..).for_each(|block| self.states[block] = State::default());
    }

    /// Says that `block` reads `exposed` before writing them, ends the values in `killed`, and leaves `defined`.
    pub(super) fn seed(&mut self, block: BlockId, exposed: u64, killed: u64, defined: u64) {
        let state = self.touch(block);
        state.live_in |= exposed;
        state.killed |= killed;
        state.defined |= defined;
        if exposed != 0 {
            self.enqueue(block, self.ranks[block]);
        }
    }

    /// `by_lane` has the bits of the registers whose lanes are followed.
    pub(super) fn solve(&mut self, by_lane: u64) {
        while let Some(block) = self.dequeue() {
            let live = self.states[block].live_in;
            let predecessors = self.cfg.predecessors(block);
            self.steps += predecessors.len();
            for &before in predecessors {
                let state = self.touch(before);
                state.live_out |= live;
                if live & !state.killed & !state.live_in != 0 {
                    state.live_in |= live & !state.killed;
                    self.enqueue(before, self.ranks[before]);
                }
            }
        }
        if by_lane != 0 {
            self.keep_defined(by_lane);
        }
    }

    /// As in LLVM, a lane is not live where it holds no value yet, even though a later instruction reads it.
    fn keep_defined(&mut self, by_lane: u64) {
        for index in 0..self.touched.len() {
            let block = self.touched[index];
            if self.states[block].defined & by_lane != 0 {
                self.enqueue(block, !self.ranks[block]);
            }
        }
        let leaving = |state: &State| state.reached & !state.killed | state.defined;
        while let Some(block) = self.dequeue() {
            let defined = leaving(&self.states[block]) & by_lane;
            let successors = self.cfg.successors(block);
            self.steps += successors.len();
            for &next in successors {
                let state = &mut self.states[next];
                if defined & state.live_in & !state.reached != 0 {
                    state.reached |= defined & state.live_in;
                    self.enqueue(next, !self.ranks[next]);
                }
            }
        }
        for &block in &self.touched {
            let state = &mut self.states[block];
            state.live_in &= state.reached | !by_lane;
            state.live_out &= leaving(state) | !by_lane;
        }
    }

    pub(super) fn state(&self, block: BlockId) -> &State {
        &self.states[block]
    }

    /// The blocks that mention the batch or have some of it live, in no order.
    pub(super) fn touched(&self) -> impl Iterator<Item = (BlockId, &State)> {
        self.touched.iter().map(|&block| (block, &self.states[block]))
    }

    #[inline]
    fn touch(&mut self, block: BlockId) -> &mut State {
        let state = &mut self.states[block];
        if !std::mem::replace(&mut state.is_touched, true) {
            self.touched.push(block);
        }
        state
    }

    #[inline]
    fn enqueue(&mut self, block: BlockId, priority: u32) {
        if !std::mem::replace(&mut self.states[block].is_queued, true) {
            match self.is_one_bit {
                true => self.stack.push(block),
                false => self.queue.push(u64::from(priority) << 32 | block.index() as u64),
            }
        }
    }

    #[inline]
    fn dequeue(&mut self) -> Option<BlockId> {
        let block = self.stack.pop().or_else(|| Some(BlockId::new(self.queue.pop()? as u32 as usize)))?;
        self.states[block].is_queued = false;
        Some(block)
    }
}
