//! The flag words of `INLINEASM`: one for the statement, then one before each group of operands.

use super::{Function, Role};
use crate::ids::{Id, InstrId};
use crate::target::{ClassId, InstrFlags};

bitflags::bitflags! {
    /// The statement's word, which LLVM calls its extra info.
    #[derive(Clone, Copy, PartialEq)]
    pub(crate) struct AsmFlags: i64 {
        const SIDE_EFFECTS = 1;
        const ALIGNS_STACK = 1 << 1;
        const INTEL_DIALECT = 1 << 2;
        const MAY_LOAD = 1 << 3;
        const MAY_STORE = 1 << 4;
        const CONVERGENT = 1 << 5;
        const MAY_UNWIND = 1 << 6;
    }
}

/// A flag word and the operands that follow it.
#[derive(Clone, Copy)]
pub(crate) struct AsmGroup {
    /// The position of the word.
    pub(crate) index: usize,
    word: u32,
}

pub(crate) enum AsmConstraint {
    /// To the assembly's operand with this number.
    Tied(usize),
    Memory(&'static str),
    Class {
        class: ClassId,
        may_be_folded: bool,
    },
}

/// By the low three bits of a group's word, from 1.
const KINDS: [&str; 7] = ["use", "def", "early-clobber def", "clobber", "immediate", "memory", "function"];
/// By LLVM's `ConstraintCode`, from 1.
const CONSTRAINTS: [&str; 28] = [
    "es", "i", "k", "m", "o", "v", "A", "Q", "R", "S", "T", "Um", "Un", "Uq", "Us", "Ut", "Uv", "Uy", "X", "Z", "ZB",
    "ZC", "Zy", "p", "ZQ", "ZR", "ZS", "ZT",
];

impl AsmFlags {
    /// The position of the statement's word.
    pub(crate) const OPERAND: usize = 1;

    pub(super) fn instr_flags(self) -> InstrFlags {
        let same = [
            (Self::SIDE_EFFECTS, InstrFlags::SIDE_EFFECTS),
            (Self::MAY_LOAD, InstrFlags::MAY_LOAD),
            (Self::MAY_STORE, InstrFlags::MAY_STORE),
            (Self::CONVERGENT, InstrFlags::CONVERGENT),
        ];
        same.into_iter().filter_map(|(own, flag)| self.contains(own).then_some(flag)).collect()
    }
}

impl Function {
    /// Returns `None` for other instructions, and where the word is not a number, as in a dump.
    pub(crate) fn asm_flags(&self, instr: InstrId) -> Option<AsmFlags> {
        let word = self.operands(instr).get(AsmFlags::OPERAND)?.imm()?;
        (self.instrs[instr].role == Role::InlineAsm).then(|| AsmFlags::from_bits_truncate(word))
    }

    pub(crate) fn asm_groups(&self, instr: InstrId) -> impl Iterator<Item = AsmGroup> {
        let at = move |index: usize| Some(AsmGroup { index, word: self.operands(instr).get(index)?.imm()? as u32 });
        std::iter::successors(at(AsmFlags::OPERAND + 1), move |group| at(group.end()))
    }
}

impl AsmGroup {
    pub(crate) fn kind(self) -> Option<&'static str> {
        Some(KINDS[(self.word as usize & 7).checked_sub(1)?])
    }

    /// How many operands follow the word.
    pub(crate) fn len(self) -> usize {
        self.word as usize >> 3 & 0x1fff
    }

    /// The position after its last operand.
    pub(crate) fn end(self) -> usize {
        self.index + 1 + self.len()
    }

    /// The upper half of the word.
    pub(crate) fn constraint(self) -> Option<AsmConstraint> {
        let data = self.word as usize >> 16 & 0x7fff;
        Some(match self.kind()? {
            _ if self.word >> 31 != 0 => AsmConstraint::Tied(data),
            "memory" | "function" => AsmConstraint::Memory(CONSTRAINTS.get(data.checked_sub(1)?)?),
            _ => AsmConstraint::Class {
                class: ClassId::new((data & 0x3fff).checked_sub(1)?),
                may_be_folded: data & 0x4000 != 0,
            },
        })
    }
}
