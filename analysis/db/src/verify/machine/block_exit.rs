//! Where a block's instructions can go, to be compared with the successors that it lists.
//!
//! LLVM asks each target's `analyzeBranch`. We go by the opcodes' flags, and understand a block only if it ends in
//! nothing but plain branches to blocks.

use std::fmt::Display;

use mir_model::arch::Tables;
use mir_model::ids::{BlockId, Id, IdVec, InstrId};
use mir_model::ir::{Operand, Role};
use mir_model::target::InstrFlags;
use mir_syntax::TextRange;

use super::{Code, Context, Diagnostic};

pub(super) struct Exit {
    pub(super) block: BlockId,
    /// The blocks that are branched to, and where each is named.
    pub(super) targets: Vec<(BlockId, TextRange)>,
    /// The block has no way out but its targets, falling through, and unwinding.
    pub(super) is_understood: bool,
    /// LLVM's verifier understands the block too, and so rejects a mismatch.
    pub(super) is_enforced: bool,
    pub(super) falls_through: bool,
    /// The conditional branch that ends the block.
    pub(super) conditional: Option<InstrId>,
    /// The block that follows in the text.
    pub(super) next: Option<BlockId>,
    /// For each block, the last one that was read and lists it, and the last that branches to it.
    listed_by: IdVec<BlockId, Option<BlockId>>,
    named_by: IdVec<BlockId, Option<BlockId>>,
}

impl Exit {
    pub(super) fn new(cx: &Context<'_>) -> Self {
        let none = IdVec::filled(cx.function.cfg.len(), None);
        Self {
            block: BlockId::new(0),
            targets: Vec::new(),
            is_understood: false,
            is_enforced: false,
            falls_through: false,
            conditional: None,
            next: None,
            listed_by: none.clone(),
            named_by: none,
        }
    }

    /// Moves on to `block`; `None` if its successors are in doubt.
    pub(super) fn read(&mut self, cx: &Context<'_>, block: BlockId) -> Option<()> {
        let function = cx.function;
        if cx.has_doubtful_edges[block] {
            return None;
        }
        self.targets.clear();
        let Tables { unanalyzed_branches, plain_terminators, always_taken, .. } = cx.target.arch_tables();
        self.is_enforced = !unanalyzed_branches.contains(&"");
        (self.block, self.is_understood, self.falls_through, self.conditional) = (block, true, true, None);
        self.next = Some(block.index() + 1).filter(|&next| next < function.cfg.len()).map(BlockId::new);
        function.cfg.successors(block).iter().for_each(|&successor| self.listed_by[successor] = Some(block));
        for id in function.instrs_of(block) {
            let instr = function.instrs[id];
            let count = self.targets.len();
            self.is_understood &= !cx.is_opaque[id];
            let is_asm = instr.role == Role::InlineAsm;
            if cx.is_opaque[id] || !(is_asm || instr.flags.intersects(InstrFlags::TERMINATOR | InstrFlags::BARRIER)) {
                continue;
            }
            let is_direct = instr.flags & (InstrFlags::BRANCH | InstrFlags::INDIRECT_BRANCH) == InstrFlags::BRANCH;
            for (operand, written) in function.operands(id).iter().zip(function.operand_syntax(id)) {
                match *operand {
                    Operand::Block(Some(target)) if is_direct || is_asm => {
                        self.targets.push((target, written.range));
                        self.named_by[target] = Some(block);
                    }
                    Operand::Block(_) => self.is_understood = false,
                    _ => {}
                }
            }
            let name = function.opcode_name(id);
            if !is_asm && !plain_terminators.iter().any(|suffix| name.ends_with(suffix)) {
                self.is_enforced &= self.conditional.is_none() || instr.flags.contains(InstrFlags::BARRIER);
                self.is_enforced &= !instr.flags.contains(InstrFlags::GENERIC)
                    && !unanalyzed_branches.iter().any(|prefix| name.starts_with(prefix));
                self.is_enforced &= !instr.opcode.is_some_and(|opcode| cx.target.is_unanalyzed(opcode));
                // Nothing is plain after a barrier, or in a bundle.
                self.is_understood &= self.falls_through && self.targets.len() == count + 1 && !function.is_bundled(id);
                // LLVM lists the next block after such a branch in some places, and not in others.
                self.is_understood &= !always_taken.contains(&name);
                self.falls_through = !instr.flags.contains(InstrFlags::BARRIER);
                self.conditional = self.falls_through.then_some(id);
            }
        }
        self.is_enforced &= self.is_understood && self.targets.len() <= 2;
        Some(())
    }

    /// A mismatch that LLVM lets through is information.
    pub(super) fn report(&self, cx: &Context<'_>, code: &Code, range: TextRange, message: impl Display) -> Diagnostic {
        if self.is_enforced { cx.report(code, range, message) } else { cx.inform(code, range, message) }
    }

    pub(super) fn lists(&self, block: BlockId) -> bool {
        self.listed_by[block] == Some(self.block)
    }

    /// The position in the list of the first successor that nothing leads to.
    pub(super) fn unexplained(&self, cx: &Context<'_>) -> Option<usize> {
        let is_explained = |&successor: &BlockId| {
            self.named_by[successor] == Some(self.block)
                || (self.falls_through && self.next == Some(successor))
                || cx.function.is_entered_abnormally(successor)
        };
        cx.function.cfg.successors(self.block).iter().position(|to| self.is_understood && !is_explained(to))
    }
}
