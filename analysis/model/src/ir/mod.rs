//! One function with its names resolved against a target.
//!
//! Blocks, instructions and operands have the same positions here as in the syntax, which keeps their ranges and
//! whatever else was written. Lowering reports nothing: what does not resolve is unknown, and `verify` says why.

mod bundles;
mod effects;
mod frame;
mod inline_asm;
mod instruction;
mod lower;
mod masks;
mod source;
mod successors;
mod timing;
mod vregs;

use std::ops::Range;
use std::sync::Arc;

use bytestring::ByteString;
pub use effects::{Effect, Point};
pub use inline_asm::{AsmConstraint, AsmFlags, AsmGroup, encode_group, encode_properties};
pub use instruction::Instruction;
use mir_syntax::TextRange;
use mir_syntax::ast::{self, BlockFlags, Llt, RegFlags};
use rustc_hash::FxHashMap;
pub use source::{block_label, name_after_number};

use crate::graph::Cfg;
pub use crate::ids::{BlockId, InstrId};
use crate::ids::{IdVec, Lists, id, ids};
use crate::target::{
    BankId, ClassId, InstrDesc, InstrFlags, Intrinsic, MaskId, Opcode, PhysReg, SubRegIdx, Subtarget, Target,
};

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
    custom_masks: Vec<Vec<PhysReg>>,
    /// The classes whose registers are written by merging them into a wider one.
    merged_classes: Vec<ClassId>,
}

/// What is known of a function besides its text and its target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// It has no YAML around it.
    pub is_dumped: bool,
    /// The IR function is `optnone`, so LLVM's optimising passes skip it.
    pub is_optnone: bool,
    /// It may come from another LLVM than the described one, so a mismatch with the description is no mistake.
    pub is_other_version: bool,
    /// Its triple is stated, and no flag of `llc` changes its frame. So the text tells which registers are reserved.
    pub has_known_abi: bool,
    pub frame_pointer: FramePointer,
    /// `None` where the attributes are missing, as from a dump without its module.
    pub launch: Option<Launch>,
}

/// When the attribute `frame-pointer` takes that register from the allocator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FramePointer {
    #[default]
    Free,
    WithCalls,
    Always,
}

/// What a function's attributes say of how a GPU runs it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    /// It is a kernel or a shader, and has no caller.
    pub is_entry: bool,
    /// Its work-group is one wave unless it says otherwise.
    pub is_graphics: bool,
    /// The least and the most threads in a work-group.
    pub group_size: [Option<u32>; 2],
    /// The least and the most waves on a SIMD.
    pub waves: [Option<u32>; 2],
    pub local_memory: Option<u32>,
    pub vector_registers: Option<u32>,
    pub scalar_registers: Option<u32>,
    pub accumulators: Option<u32>,
}

id! {
    /// A virtual register, in order of first mention. This is not the number after `%`.
    VReg
}

#[derive(Clone, Copy, Debug)]
pub struct Instr {
    pub opcode: Option<Opcode>,
    /// The opcode's, and for inline assembly those of its flag word. Empty if the opcode is unknown.
    pub flags: InstrFlags,
    pub role: Role,
    pub block: BlockId,
    /// The first instruction of its bundle, or itself.
    pub bundle_head: InstrId,
    /// The opcode is unknown, has other operands in another LLVM, or the line is broken. So it may read, write or trap,
    /// and its operands may be incomplete.
    pub is_opaque: bool,
    pub includes: Includes,
    /// Those of all its register operands.
    pub reg_flags: RegFlags,
}

bitflags::bitflags! {
    /// What some operand of an instruction is or has. Most checks look for a rare one, and pass over the rest by this.
    #[derive(Clone, Copy, Debug)]
    pub struct Includes: u8 {
        const PHYSICAL = 1;
        const MASK = 1 << 1;
        /// A physical register or a mask that the target lacks.
        const UNKNOWN = 1 << 2;
        const SUBREG = 1 << 3;
        const TIE = 1 << 4;
        const INTRINSIC = 1 << 5;
    }
}

/// The target-independent opcodes that analyses treat specially.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// `PHI` or `G_PHI`.
    Phi,
    Copy,
    /// `IMPLICIT_DEF`, not `G_IMPLICIT_DEF`.
    ImplicitDef,
    Kill,
    Bundle,
    InlineAsm,
    /// Any `DBG_*`.
    Debug,
    PseudoProbe,
    Label,
    Cfi,
    RegSequence,
    InsertSubreg,
    ExtractSubreg,
    SubregToReg,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Reg(RegOperand),
    Imm(i64),
    /// `None` if no block has that number.
    Block(Option<BlockId>),
    Mask(Mask),
    SubregIndex(Option<SubRegIdx>),
    /// `None` if the target lacks it.
    Intrinsic(Option<Intrinsic>),
    /// Its text does not tell it from others, as with a nameless symbol in a dump.
    Anonymous,
    /// The syntax has its kind, and its text tells it from others.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegOperand {
    pub reg: Reg,
    /// As written, with what LLVM's parser adds: `EARLY_CLOBBER` from the opcode, and `DEBUG` in a debug instruction.
    pub flags: RegFlags,
    pub subreg: Option<SubRegIdx>,
    /// An index is written that the target lacks, so `subreg` is `None` though only a part is meant.
    pub has_unknown_subreg: bool,
    /// On a use, the operand of the definition that it is tied to, by the opcode or by `tied-def`.
    pub tied_to: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reg {
    Virtual(VReg),
    Physical(PhysReg),
    /// `$noreg`.
    None,
    /// A physical register that the target lacks.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mask {
    Named(MaskId),
    Custom(u32),
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct VRegInfo {
    pub name: VRegName,
    /// From its row in `registers:`, or else the first operand that says.
    pub class: RegClass,
    pub ty: Option<Llt>,
    /// Its position in [`ast::Function::registers`].
    pub row: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub enum VRegName {
    Number(u32),
    /// With its `%`.
    Text(TextRange),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegClass {
    Class(ClassId),
    Bank(BankId),
    /// `_`.
    Generic,
    /// A name, written here, that the target lacks.
    Unknown(TextRange),
    Unstated,
}

/// An operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub instr: InstrId,
    pub index: u32,
}

impl Role {
    /// Whether it is no part of the program, as a debug value is not.
    pub fn is_note(self) -> bool {
        matches!(self, Self::Debug | Self::Bundle | Self::PseudoProbe | Self::Label | Self::Cfi)
    }

    /// Whether it only renames or regroups values, so that the register allocator may leave nothing of it.
    pub fn is_copy_like(self) -> bool {
        use Role::{Copy, ExtractSubreg, InsertSubreg, Kill, Phi, RegSequence, SubregToReg};
        matches!(self, Phi | Copy | Kill | RegSequence | InsertSubreg | ExtractSubreg | SubregToReg)
    }
}

impl Site {
    pub fn new(instr: InstrId, index: usize) -> Self {
        Self { instr, index: index as u32 }
    }
}

impl Operand {
    fn includes(&self) -> Includes {
        let only_if = |holds: bool, flag: Includes| if holds { flag } else { Includes::empty() };
        match self {
            Self::Reg(operand) => {
                only_if(operand.physical().is_some(), Includes::PHYSICAL)
                    | only_if(operand.reg == Reg::Unknown, Includes::UNKNOWN)
                    | only_if(operand.is_partial(), Includes::SUBREG)
                    | only_if(operand.tied_to.is_some(), Includes::TIE)
            }
            Self::Mask(mask) => Includes::MASK | only_if(*mask == Mask::Unknown, Includes::UNKNOWN),
            Self::Intrinsic(_) => Includes::INTRINSIC,
            _ => Includes::empty(),
        }
    }

    pub fn reg(&self) -> Option<&RegOperand> {
        if let Self::Reg(operand) = self { Some(operand) } else { None }
    }

    pub fn imm(&self) -> Option<i64> {
        if let Self::Imm(value) = self { Some(*value) } else { None }
    }
}

impl RegOperand {
    pub fn vreg(&self) -> Option<VReg> {
        if let Reg::Virtual(vreg) = self.reg { Some(vreg) } else { None }
    }

    pub fn physical(&self) -> Option<PhysReg> {
        if let Reg::Physical(reg) = self.reg { Some(reg) } else { None }
    }

    pub fn is_def(&self) -> bool {
        self.flags.contains(RegFlags::DEF)
    }

    pub fn is_implicit(&self) -> bool {
        self.flags.contains(RegFlags::IMPLICIT)
    }

    pub fn is_partial(&self) -> bool {
        self.subreg.is_some() || self.has_unknown_subreg
    }

    /// Whether the register's earlier value matters here, as in LLVM's `readsReg`: a definition of a part reads the
    /// rest. A debug use does not read.
    pub fn reads(&self) -> bool {
        !self.flags.intersects(RegFlags::UNDEF | RegFlags::INTERNAL | RegFlags::DEBUG)
            && (!self.is_def() || self.is_partial())
    }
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

    pub fn operands(&self, instr: InstrId) -> &[Operand] {
        let range = &self.instr_syntax(instr).operands;
        &self.operands[range.start as usize..range.end as usize]
    }

    /// The positions of the block's instructions.
    pub fn span(&self, block: BlockId) -> Range<usize> {
        let range = &self.block_syntax(block).instrs;
        range.start as usize..range.end as usize
    }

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
    pub fn is_call_frame(&self, instr: InstrId) -> bool {
        self.instrs[instr]
            .opcode
            .zip(self.target().call_frame_opcodes())
            .is_some_and(|(opcode, both)| both.contains(&opcode))
    }

    /// The register operands with their positions.
    pub fn regs(&self, instr: InstrId) -> impl DoubleEndedIterator<Item = (usize, &RegOperand)> + Clone {
        self.operands(instr).iter().enumerate().filter_map(|(index, operand)| Some((index, operand.reg()?)))
    }

    /// The register operand at a site that [`Self::defs`] or [`Self::uses`] gave.
    #[inline]
    pub fn reg_at(&self, site: Site) -> &RegOperand {
        self.operand(site).reg().expect("a register's site")
    }

    /// In text order.
    pub fn defs(&self, vreg: VReg) -> &[Site] {
        &self.defs[vreg]
    }

    /// In text order, debug and `undef` uses included.
    pub fn uses(&self, vreg: VReg) -> &[Site] {
        &self.uses[vreg]
    }

    /// The definitions, and then the uses.
    pub fn sites(&self, vreg: VReg) -> impl Iterator<Item = Site> + Clone {
        self.defs(vreg).iter().chain(self.uses(vreg)).copied()
    }

    /// The uses that need the register's value.
    pub fn readers(&self, vreg: VReg) -> impl Iterator<Item = Site> + Clone {
        self.uses(vreg).iter().copied().filter(|&site| self.reg_at(site).reads())
    }

    /// Whether the register is read, and never written.
    pub fn is_undefined(&self, vreg: VReg) -> bool {
        self.defs(vreg).is_empty() && self.readers(vreg).next().is_some()
    }

    /// The definition of a register that has exactly one, which is whole.
    pub fn single_def(&self, vreg: VReg) -> Option<Site> {
        if let [site] = self.defs(vreg) { Some(*site).filter(|&site| !self.reg_at(site).is_partial()) } else { None }
    }

    /// The predecessor that the value at `site` comes from, if that is an input of a PHI.
    pub fn phi_source(&self, site: Site) -> Option<BlockId> {
        match self.operands(site.instr).get(site.index as usize + 1)? {
            &Operand::Block(from) if self.instrs[site.instr].role == Role::Phi => from,
            _ => None,
        }
    }

    /// False once registers are allocated, even if `registers:` still has rows.
    pub fn mentions_vregs(&self) -> bool {
        self.vregs.ids().any(|vreg| !self.defs(vreg).is_empty() || !self.uses(vreg).is_empty())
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

    /// The register written `%4` or `%name`.
    pub fn vreg_named(&self, name: &str) -> Option<VReg> {
        self.numbering.get(name)
    }
}
