//! What is known of an instruction apart from its operands.

use mir_syntax::ast::RegFlags;

use crate::ids::{BlockId, InstrId};
use crate::target::{Generic, InstrFlags, Opcode, Standard};

#[derive(Clone, Copy, Debug)]
pub struct Instr {
    pub opcode: Option<Opcode>,
    /// The opcode's, and for inline assembly those of its flag word. Empty if the opcode is unknown.
    pub flags: InstrFlags,
    pub role: Role,
    pub standard: Option<Standard>,
    pub generic: Option<Generic>,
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
        const TARGET_FLAGS = 1 << 6;
        const FRAME_OBJECT = 1 << 7;
    }
}

/// The kinds of target-independent opcodes that analyses treat specially.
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

impl Role {
    pub(super) fn of(standard: Option<Standard>, generic: Option<Generic>) -> Self {
        use Standard::*;
        match standard {
            Some(Phi) => Self::Phi,
            None if generic == Some(Generic::Phi) => Self::Phi,
            Some(Copy) => Self::Copy,
            Some(ImplicitDef) => Self::ImplicitDef,
            Some(Kill) => Self::Kill,
            Some(Bundle) => Self::Bundle,
            Some(InlineAsm | InlineAsmBr) => Self::InlineAsm,
            Some(DbgValue | DbgValueList | DbgInstrRef | DbgPhi | DbgLabel) => Self::Debug,
            Some(PseudoProbe) => Self::PseudoProbe,
            Some(EhLabel | GcLabel | AnnotationLabel) => Self::Label,
            Some(CfiInstruction) => Self::Cfi,
            Some(RegSequence) => Self::RegSequence,
            Some(InsertSubreg) => Self::InsertSubreg,
            Some(ExtractSubreg) => Self::ExtractSubreg,
            Some(SubregToReg) => Self::SubregToReg,
            _ => Self::Other,
        }
    }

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

impl Instr {
    /// `None` where the opcode's description says nothing about the operands as they are written.
    pub(crate) fn described_opcode(&self) -> Option<Opcode> {
        if self.is_opaque { None } else { self.opcode }
    }

    /// Whether it is `IMPLICIT_DEF` or `G_IMPLICIT_DEF`.
    pub fn is_undef(&self) -> bool {
        self.role == Role::ImplicitDef || self.generic == Some(Generic::ImplicitDef)
    }
}
