//! One function with its names resolved against a target.
//!
//! Blocks, instructions and operands have the same positions here as in the syntax, which keeps their ranges and
//! whatever else was written. Lowering reports nothing: what does not resolve is unknown, and `verify` says why.

mod bundles;
mod debug;
mod def_use;
mod effects;
mod frame;
mod inline_asm;
mod instr;
mod instruction;
mod legality;
mod literals;
mod lower;
mod masks;
mod memory;
mod operand;
mod origin;
mod pipeline;
mod purity;
mod source;
mod successors;
#[cfg(test)]
mod tests;
mod timing;
mod vregs;
mod waits;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytestring::ByteString;
pub use debug::{DebugInfo, Described, Variable};
pub use effects::{Effect, Point};
pub use inline_asm::{AsmConstraint, AsmFlags, AsmGroup, encode_group, encode_properties};
pub use instr::{Includes, Instr, Role};
pub use instruction::Instruction;
pub use legality::Legality;
pub use literals::{Cfi, Literals, Symbol, SymbolBase};
pub use memory::{Base, MemOperand};
use mir_syntax::ast::{self, BlockFlags};
pub use operand::{FrameObject, Mask, Operand, Reg, RegOperand, Site};
pub use origin::{FramePointer, Launch, Origin};
pub use pipeline::{Pipeline, Sourced};
pub use purity::Impurity;
use rustc_hash::FxHashMap;
pub use source::{block_label, name_after_number};
pub use vregs::{RegClass, VReg, VRegInfo, VRegName};
pub use waits::{Counter, Counts, Event, Hazard, Waits};

use crate::graph::Cfg;
pub use crate::ids::{BlockId, InstrId};
use crate::ids::{IdVec, Lists, ids};
use crate::target::{ClassId, InstrDesc, InstrFlags, Opcode, PhysReg, Subtarget, Target};

pub struct Function {
    /// The chunk's text. Every range is relative to it.
    pub text: ByteString,
    pub syntax: ast::Function,
    pub subtarget: Arc<Subtarget>,
    pub instrs: IdVec<InstrId, Instr>,
    pub vregs: IdVec<VReg, VRegInfo>,
    /// Written successors, or those that LLVM would infer.
    pub cfg: Cfg,
    /// One per edge; see [`Cfg::edge_range`].
    pub probabilities: Vec<f64>,
    /// The block may have other successors than the graph shows, because of a broken line or an unknown name.
    pub has_uncertain_successors: IdVec<BlockId, bool>,
    /// As declared, or else as LLVM computes it: each virtual register has at most one definition, which is whole.
    pub is_ssa: bool,
    pub origin: Origin,
    pub literals: Literals,
    operands: Vec<Operand>,
    /// See [`Self::annotated_operands`].
    annotated: Vec<u32>,
    /// One for each of the syntax's; `None` if the target lacks it.
    live_ins: Vec<Option<PhysReg>>,
    defs: Lists<VReg, Site>,
    uses: Lists<VReg, Site>,
    numbering: vregs::Numbering,
    blocks_by_number: FxHashMap<u32, BlockId>,
    /// Positions in the syntax's objects.
    objects: FxHashMap<(ast::RefKind, u32), usize>,
    /// The classes whose registers are written by merging them into a wider one.
    merged_classes: Vec<ClassId>,
    /// What a `COPY` within each class becomes.
    moves: OnceLock<Vec<(ClassId, Opcode)>>,
    call_frame_opcodes: Option<[Opcode; 2]>,
    has_bundles: OnceLock<bool>,
    pipeline: OnceLock<Pipeline>,
    waits: OnceLock<Option<Box<dyn Waits>>>,
}

impl Function {
    pub fn target(&self) -> &'static Target {
        self.subtarget.target()
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator + Clone + use<> {
        self.cfg.blocks()
    }

    /// Bundle headers, their members and debug instructions included.
    pub fn instrs_of(
        &self,
        block: BlockId,
    ) -> impl DoubleEndedIterator<Item = InstrId> + ExactSizeIterator + Clone + use<> {
        ids(self.span(block))
    }

    #[inline]
    pub fn operands(&self, instr: InstrId) -> &[Operand] {
        let range = &self.instr_syntax(instr).operands;
        &self.operands[range.start as usize..range.end as usize]
    }

    /// The positions of the block's instructions.
    pub fn span(&self, block: BlockId) -> Range<usize> {
        let range = &self.block_syntax(block).instrs;
        range.start as usize..range.end as usize
    }

    #[inline]
    pub fn operand(&self, site: Site) -> &Operand {
        &self.operands(site.instr)[site.index as usize]
    }

    pub fn parent(&self, instr: InstrId) -> BlockId {
        self.instrs[instr].block
    }

    /// Whether `instr` has any of `wanted` among its operands.
    pub fn includes(&self, instr: InstrId, wanted: Includes) -> bool {
        self.instrs[instr].includes.intersects(wanted)
    }

    pub fn is_phi(&self, instr: InstrId) -> bool {
        self.instrs[instr].role == Role::Phi
    }

    pub fn is_debug(&self, instr: InstrId) -> bool {
        self.instrs[instr].role == Role::Debug
    }

    pub fn is_call(&self, instr: InstrId) -> bool {
        self.instrs[instr].flags.contains(InstrFlags::CALL)
    }

    /// Whether `instr` sets up or destroys a call frame, of which the prologue's pass leaves nothing as a rule.
    #[inline]
    pub fn is_call_frame(&self, instr: InstrId) -> bool {
        self.instrs[instr].opcode.zip(self.call_frame_opcodes).is_some_and(|(opcode, both)| both.contains(&opcode))
    }

    /// The register operands with their positions.
    #[inline]
    pub fn regs(&self, instr: InstrId) -> impl DoubleEndedIterator<Item = (usize, &RegOperand)> + Clone {
        self.operands(instr).iter().enumerate().filter_map(|(index, operand)| Some((index, operand.reg()?)))
    }

    #[inline]
    pub fn desc(&self, instr: InstrId) -> Option<InstrDesc> {
        self.instrs[instr].opcode.map(|opcode| self.target().desc(opcode))
    }

    /// The block's `liveins:` that the target knows, each with its lanes if any are written.
    pub fn live_ins(&self, block: BlockId) -> impl Iterator<Item = (PhysReg, Option<u64>)> {
        self.written_live_ins(block).filter_map(|(written, reg)| Some((reg?, written.lanes)))
    }

    /// All of the block's `liveins:`, each with its register if the target has it.
    pub fn written_live_ins(&self, block: BlockId) -> impl Iterator<Item = (&ast::LiveIn, Option<PhysReg>)> {
        let Range { start, end } = self.block_syntax(block).live_ins;
        (start as usize..end as usize).map(|index| (&self.syntax.live_ins[index], self.live_ins[index]))
    }

    /// Whether the block is a landing pad or a target of `asm goto`, which no branch names.
    pub fn is_entered_abnormally(&self, block: BlockId) -> bool {
        self.block_syntax(block).flags.intersects(BlockFlags::LANDING_PAD | BlockFlags::ASM_BR_TARGET)
    }

    /// The first block labelled `bb.number`.
    pub fn block_numbered(&self, number: u32) -> Option<BlockId> {
        self.blocks_by_number.get(&number).copied()
    }

    pub fn vreg_numbered(&self, number: u32) -> Option<VReg> {
        self.numbering.numbered(number)
    }

    /// The register written `%4` or `%name`.
    pub fn vreg_named(&self, name: &str) -> Option<VReg> {
        self.numbering.get(name)
    }
}
