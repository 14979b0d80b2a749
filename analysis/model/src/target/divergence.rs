//! What `getInstructionUniformity` says of an opcode or an intrinsic, whatever its operands.

use super::schema::{Table, Text};
use super::{Opcode, Target};
use crate::ids::Id;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Divergence {
    /// Divergent if an operand is.
    Inherited,
    Never,
    Always,
    /// A load that is divergent besides if it may read a thread's own memory.
    ByAddressSpace,
}

impl Target {
    /// Whether it runs threads in waves, and its description says what diverges.
    pub fn has_divergence(&self) -> bool {
        self.table(Table::Divergence).len() > 0
    }

    pub fn divergence(&self, opcode: Opcode) -> Divergence {
        match self.table(Table::Divergence).cell(0, opcode.index()) {
            Some(1) => Divergence::Never,
            Some(2) => Divergence::Always,
            Some(3) => Divergence::ByAddressSpace,
            _ => Divergence::Inherited,
        }
    }

    pub(crate) fn intrinsic_divergence(&self, name: &str) -> Divergence {
        // An overloaded name goes on with its types.
        let shorter = name.rmatch_indices('.').map(|(dot, _)| &name[..dot]);
        let base = std::iter::once(name).chain(shorter).find(|base| self.text(Text::Intrinsics).find(base).is_some());
        let is_among = |list| base.is_some_and(|base| self.text(list).find(base).is_some());
        match (is_among(Text::DivergentIntrinsics), is_among(Text::UniformIntrinsics)) {
            (true, _) => Divergence::Always,
            (_, true) => Divergence::Never,
            _ => Divergence::Inherited,
        }
    }
}
