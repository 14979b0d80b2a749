//! The counterpart of `MachineOperand`. What does not fit in an operand lies in the function's
//! [`Literals`](super::Literals), once, so that two operands of one function mean the same if they are equal.

use mir_syntax::ast::{FloatType, Predicate, RegFlags};

use super::literals::{CfiId, NameId, RegListId, ShuffleId, SymbolId, WideId};
use super::{Includes, VReg};
use crate::ids::{BlockId, InstrId};
use crate::target::{Intrinsic, LaneMask, MaskId, PhysReg, SubRegIdx};

/// An immediate or a block may have [target flags](super::Function::target_flags) besides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operand {
    Reg(RegOperand),
    Imm(i64),
    /// `i32 7`, sign-extended.
    Int {
        bits: u32,
        value: i64,
    },
    /// One whose value needs more than 64 bits.
    WideInt {
        bits: u32,
        value: WideId,
    },
    /// With the bits of the double that has its value.
    Float {
        ty: FloatType,
        double: u64,
    },
    /// One that is given by its own bits: it is wider than a double, or has 16 bits and is not finite.
    FloatBits {
        ty: FloatType,
        bits: WideId,
    },
    /// `None` if no block has that number.
    Block(Option<BlockId>),
    Frame(FrameObject),
    Symbol(SymbolId),
    Mask(Mask),
    LiveOut(RegListId),
    LaneMask(LaneMask),
    SubregIndex(Option<SubRegIdx>),
    /// The name has no `@`. The properties are `None` if the target lacks it.
    Intrinsic {
        name: NameId,
        properties: Option<Intrinsic>,
    },
    Predicate(Predicate),
    ShuffleMask(ShuffleId),
    /// `!12`, or a node that is written in place.
    Metadata(NameId),
    Cfi(CfiId),
    DbgInstrRef {
        instr: u32,
        operand: u32,
    },
    /// Its text does not tell what it is, as with a nameless symbol in a dump. It means the same as no other.
    Anonymous,
}

/// By the number after `%stack.` or `%fixed-stack.`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FrameObject {
    Stack(u32),
    Fixed(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reg {
    Virtual(VReg),
    Physical(PhysReg),
    /// `$noreg`.
    None,
    /// A physical register that the target lacks.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mask {
    Named(MaskId),
    Custom(RegListId),
    Unknown,
}

/// An operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub instr: InstrId,
    pub index: u32,
}

impl Site {
    pub fn new(instr: InstrId, index: usize) -> Self {
        Self { instr, index: index as u32 }
    }
}

impl Operand {
    pub(super) fn includes(&self) -> Includes {
        let only_if = |holds: bool, flag: Includes| if holds { flag } else { Includes::empty() };
        match self {
            Self::Reg(operand) => {
                only_if(operand.physical().is_some(), Includes::PHYSICAL)
                    | only_if(operand.reg == Reg::Unknown, Includes::UNKNOWN)
                    | only_if(operand.is_partial(), Includes::SUBREG)
                    | only_if(operand.tied_to.is_some(), Includes::TIE)
            }
            Self::Mask(mask) => Includes::MASK | only_if(*mask == Mask::Unknown, Includes::UNKNOWN),
            Self::Intrinsic { .. } => Includes::INTRINSIC,
            Self::Frame(_) => Includes::FRAME_OBJECT,
            _ => Includes::empty(),
        }
    }

    pub fn reg(&self) -> Option<&RegOperand> {
        if let Self::Reg(operand) = self { Some(operand) } else { None }
    }

    /// The value of a typed integer that fits.
    pub fn int(&self) -> Option<i64> {
        if let Self::Int { value, .. } = self { Some(*value) } else { None }
    }

    pub fn frame_object(&self) -> Option<FrameObject> {
        if let Self::Frame(object) = self { Some(*object) } else { None }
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
