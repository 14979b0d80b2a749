//! Bundles. An instruction outside any is a bundle of one.

use super::Function;
use crate::ids::{BlockId, Id, InstrId, ids};

impl Function {
    /// Whether `instr` follows the first instruction of its bundle, as in LLVM's `isInsideBundle`.
    pub fn is_inside_bundle(&self, instr: InstrId) -> bool {
        self.instrs[instr].bundle_head != instr
    }

    pub fn has_bundles(&self) -> bool {
        *self.has_bundles.get_or_init(|| self.instrs.ids().any(|instr| self.is_inside_bundle(instr)))
    }

    pub fn is_bundled(&self, instr: InstrId) -> bool {
        self.instr_syntax(instr).bundle != mir_syntax::ast::Bundle::Outside
    }

    /// The members of the bundle that starts at `head`, which is the first of them.
    pub fn bundle(&self, head: InstrId) -> impl Iterator<Item = InstrId> + Clone {
        ids(head.index()..self.instrs.len()).take_while(move |&member| self.instrs[member].bundle_head == head)
    }

    /// The first instruction of each bundle in `block`.
    pub fn bundle_heads(&self, block: BlockId) -> impl DoubleEndedIterator<Item = InstrId> {
        self.instrs_of(block).filter(|&instr| !self.is_inside_bundle(instr))
    }
}
