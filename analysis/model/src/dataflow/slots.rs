//! One numbering for a function's instructions and the exits of its blocks.

use std::ops::Range;

use crate::ids::{BlockId, Id, InstrId};
use crate::ir::Function;

/// An instruction or a block's exit, in text order. As a point in the function, it is the moment just before.
pub type SlotIndex = usize;

impl Function {
    pub fn slot(&self, instr: InstrId) -> SlotIndex {
        instr.index() + self.instrs[instr].block.index()
    }

    /// The block's instructions, and last its exit.
    pub fn slots(&self, block: BlockId) -> Range<SlotIndex> {
        self.span(block).start + block.index()..self.span(block).end + block.index() + 1
    }

    /// The slot's block, and its instruction unless it is the exit.
    pub fn at_slot(&self, slot: SlotIndex) -> (BlockId, Option<InstrId>) {
        let (mut low, mut high) = (0, self.syntax.blocks.len() - 1);
        while low < high {
            let middle = low.midpoint(high);
            if self.slots(BlockId::new(middle)).end <= slot { low = middle + 1 } else { high = middle }
        }
        let block = BlockId::new(low);
        (block, (slot + 1 < self.slots(block).end).then(|| InstrId::new(slot - low)))
    }

    /// The slot at which `instr` reads and writes: its own, or its bundle's.
    pub fn acting_slot(&self, instr: InstrId) -> SlotIndex {
        self.slot(self.instrs[instr].bundle_head)
    }
}
