//! The flag words of `INLINEASM`: one for the statement, then one before each group of operands.

use mir_syntax::ast::{self, ASM_KINDS, ASM_PROPERTIES, OperandKind, RegFlags};

use super::{Function, Role};
use crate::ids::{Id, InstrId};
use crate::target::{ClassId, InstrFlags, Target};

bitflags::bitflags! {
    /// The statement's word, which LLVM calls its extra info.
    #[derive(Clone, Copy, PartialEq)]
    pub struct AsmFlags: i64 {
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
pub struct AsmGroup {
    /// The position of the word.
    pub index: usize,
    word: u32,
}

pub enum AsmConstraint {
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
    pub const OPERAND: usize = 1;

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

/// The flag word that the operand at `index` spells out, as LLVM 23 does.
pub(super) fn encode(text: &str, operands: &[ast::Operand], index: usize, target: &Target) -> i64 {
    let words = &text[operands[index].range];
    match index {
        AsmFlags::OPERAND => encode_properties(words.split_ascii_whitespace()),
        _ => encode_group(words, &operands[index + 1..], target),
    }
}

fn position(all: &[&str], word: &str) -> Option<usize> {
    all.iter().position(|known| *known == word)
}

/// The statement's word, from such words as `sideeffect`.
pub fn encode_properties<'a>(words: impl Iterator<Item = &'a str>) -> i64 {
    words.filter_map(|word| position(&ASM_PROPERTIES, word)).fold(0, |bits, bit| bits | 1 << bit)
}

/// A group's word, from such words as `reguse tiedto:$0` and the operands that follow them.
pub fn encode_group(words: &str, following: &[ast::Operand], target: &Target) -> i64 {
    let mut words = words.split_ascii_whitespace();
    let first = words.next().unwrap_or_default();
    let (kind, constraint) = first.split_once(':').unwrap_or((first, ""));
    let constraint = match kind {
        "mem" => position(&CONSTRAINTS, constraint),
        _ => target.class(&constraint.to_ascii_lowercase()).map(Id::index),
    };
    let mut upper_half = constraint.map_or(0, |number| number + 1);
    for word in words {
        match word.strip_prefix("tiedto:$").and_then(|operand| operand.parse::<u16>().ok()) {
            Some(operand) => upper_half = 0x8000 | usize::from(operand),
            None if word == "foldable" => upper_half |= 0x4000,
            None => {}
        }
    }
    let is_member = |(position, operand): &(usize, &ast::Operand)| match operand.kind {
        OperandKind::AsmWords | OperandKind::Opaque | OperandKind::Metadata => false,
        OperandKind::Register(register) => {
            *position == 0 || !register.flags.contains(RegFlags::IMPLICIT) || kind.starts_with("regdef")
        }
        _ => true,
    };
    let members = following.iter().enumerate().take_while(is_member).count();
    (position(&ASM_KINDS, kind).map_or(0, |kind| kind + 1) | members << 3 | upper_half << 16) as i64
}

impl Function {
    /// Returns `None` for other instructions, and where the word is not a number, as in a dump.
    pub fn asm_flags(&self, instr: InstrId) -> Option<AsmFlags> {
        let word = self.operands(instr).get(AsmFlags::OPERAND)?.imm()?;
        (self.instrs[instr].role == Role::InlineAsm).then(|| AsmFlags::from_bits_truncate(word))
    }

    pub fn asm_groups(&self, instr: InstrId) -> impl Iterator<Item = AsmGroup> {
        let at = move |index: usize| Some(AsmGroup { index, word: self.operands(instr).get(index)?.imm()? as u32 });
        std::iter::successors(at(AsmFlags::OPERAND + 1), move |group| at(group.end()))
    }
}

impl AsmGroup {
    pub fn kind(self) -> Option<&'static str> {
        Some(KINDS[(self.word as usize & 7).checked_sub(1)?])
    }

    /// How many operands follow the word.
    pub fn operand_count(self) -> usize {
        self.word as usize >> 3 & 0x1fff
    }

    /// The position after its last operand.
    pub fn end(self) -> usize {
        self.index + 1 + self.operand_count()
    }

    /// The upper half of the word.
    pub fn constraint(self) -> Option<AsmConstraint> {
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
