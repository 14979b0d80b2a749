//! What LLVM's `MCInstrDesc` says about an opcode.

use super::schema::Table;
use super::tables::{optional, wide};
use super::{Opcode, PhysReg, Target};
use crate::ids::Id;

/// An opcode's properties and operands.
#[derive(Clone, Copy, Debug)]
pub struct InstrDesc {
    pub flags: InstrFlags,
    /// How many of the leading operands are definitions.
    pub num_defs: usize,
    /// The target's own flags, whose layout changes between LLVM versions.
    pub ts_flags: u64,
    /// The size of the encoding in bytes; 0 where it varies, as on x86, or is unknown.
    pub size: u32,
    operands: &'static [[u32; 4]],
    target: &'static Target,
    opcode: Opcode,
}

bitflags::bitflags! {
    /// LLVM's `MCID::Flag`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct InstrFlags: u64 {
        /// A pre-selection opcode: `G_*`, a target's own included.
        const GENERIC = 1;
        const VARIADIC = 1 << 1;
        const HAS_OPTIONAL_DEF = 1 << 2;
        const PSEUDO = 1 << 3;
        /// Emits no code.
        const META = 1 << 4;
        const RETURN = 1 << 5;
        const EH_SCOPE_RETURN = 1 << 6;
        const CALL = 1 << 7;
        const BARRIER = 1 << 8;
        const TERMINATOR = 1 << 9;
        const BRANCH = 1 << 10;
        const INDIRECT_BRANCH = 1 << 11;
        const COMPARE = 1 << 12;
        const MOVE_IMM = 1 << 13;
        const MOVE_REG = 1 << 14;
        const BITCAST = 1 << 15;
        const SELECT = 1 << 16;
        const DELAY_SLOT = 1 << 17;
        const FOLDABLE_AS_LOAD = 1 << 18;
        const MAY_LOAD = 1 << 19;
        const MAY_STORE = 1 << 20;
        const MAY_RAISE_FP_EXCEPTION = 1 << 21;
        const PREDICABLE = 1 << 22;
        const NOT_DUPLICABLE = 1 << 23;
        const SIDE_EFFECTS = 1 << 24;
        /// Also set where a swap changes the opcode or an immediate; see [`InstrDesc::commutable_pairs`].
        const COMMUTABLE = 1 << 25;
        const CONVERTIBLE_TO_3_ADDR = 1 << 26;
        const USES_CUSTOM_INSERTER = 1 << 27;
        const HAS_POST_ISEL_HOOK = 1 << 28;
        const REMATERIALIZABLE = 1 << 29;
        const CHEAP_AS_A_MOVE = 1 << 30;
        const EXTRA_SRC_REG_ALLOC_REQ = 1 << 31;
        const EXTRA_DEF_REG_ALLOC_REQ = 1 << 32;
        const REG_SEQUENCE = 1 << 33;
        const EXTRACT_SUBREG = 1 << 34;
        const INSERT_SUBREG = 1 << 35;
        const CONVERGENT = 1 << 36;
        const ADD = 1 << 37;
        const TRAP = 1 << 38;
        const VARIADIC_OPS_ARE_DEFS = 1 << 39;
        const AUTHENTICATED = 1 << 40;
    }
}

/// One declared operand. Its class depends on the hardware mode: see [`super::Subtarget::operand_class`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandInfo {
    pub ty: OperandType,
    pub is_predicate: bool,
    pub is_optional_def: bool,
    pub is_early_clobber: bool,
    /// On a use, the definition that must get the same register.
    pub tied_to: Option<usize>,
}

/// LLVM's `MCOI::OperandType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandType {
    Unknown,
    Immediate,
    Register,
    /// A part of an address, which may be a register or not.
    Memory,
    PcRel,
    /// A generic register. Operands with the same type index have the same type.
    Generic(u8),
    /// An immediate of a generic instruction.
    GenericImm,
    /// The target's own kind, counted from `OPERAND_FIRST_TARGET`.
    Target(u8),
}

impl Target {
    /// The description of `opcode`, in constant time.
    #[inline]
    pub fn desc(&'static self, opcode: Opcode) -> InstrDesc {
        let [flags_low, flags_high, ts_low, ts_high, num_defs, size] =
            self.table(Table::Opcode).head(opcode.index()).unwrap_or_default();
        InstrDesc {
            flags: InstrFlags::from_bits_truncate(wide(flags_low, flags_high)),
            num_defs: num_defs as usize,
            ts_flags: wide(ts_low, ts_high),
            size,
            operands: self.table(Table::Operands).items(opcode.index()),
            target: self,
            opcode,
        }
    }

    /// Whether `opcode` only loads a register from a stack slot, or stores one to it.
    pub fn is_slot_move(&self, opcode: Opcode) -> bool {
        self.table(Table::SlotMoves).set(0).contains(opcode.index())
    }
}

impl InstrDesc {
    /// The declared operands, definitions first. A `VARIADIC` instruction may have more.
    #[inline]
    pub fn operands(self) -> impl ExactSizeIterator<Item = OperandInfo> + Clone {
        self.operands.iter().map(operand_info)
    }

    /// The declared operand at `index`.
    #[inline]
    pub fn operand(self, index: usize) -> Option<OperandInfo> {
        self.operands.get(index).map(operand_info)
    }

    #[inline]
    pub fn implicit_defs(self) -> impl ExactSizeIterator<Item = PhysReg> + Clone {
        self.items(Table::ImplicitDefs).iter().map(|&[reg]| PhysReg::new(reg as usize))
    }

    #[inline]
    pub fn implicit_uses(self) -> impl ExactSizeIterator<Item = PhysReg> + Clone {
        self.items(Table::ImplicitUses).iter().map(|&[reg]| PhysReg::new(reg as usize))
    }

    /// The pairs of operands, lower index first, that can be swapped with nothing else changed, whatever the
    /// instruction's immediates are.
    #[inline]
    pub fn commutable_pairs(self) -> impl ExactSizeIterator<Item = (usize, usize)> + Clone {
        self.items(Table::Commutes).iter().map(|&[first, second]| (first as usize, second as usize))
    }

    #[inline]
    fn items<const N: usize>(self, table: Table) -> &'static [[u32; N]] {
        self.target.table(table).items(self.opcode.index())
    }
}

#[inline]
fn operand_info(&[ty, flags, tied_to, _]: &[u32; 4]) -> OperandInfo {
    let ty = match ty as u8 {
        0 | 5 => OperandType::Unknown,
        1 => OperandType::Immediate,
        2 => OperandType::Register,
        3 => OperandType::Memory,
        4 => OperandType::PcRel,
        ty @ 6..=11 => OperandType::Generic(ty - 6),
        12 => OperandType::GenericImm,
        ty @ 13.. => OperandType::Target(ty - 13),
    };
    OperandInfo {
        ty,
        is_predicate: flags & 1 != 0,
        is_optional_def: flags & 2 != 0,
        is_early_clobber: flags & 4 != 0,
        tied_to: optional(tied_to),
    }
}
