//! The dialects of a target's assembly, and what each opcode becomes in them.

use super::schema::{Table, Text};
use super::tables::NONE;
use super::template::{MARK, Template};
use super::{Opcode, PhysReg, Subtarget, Target};
use crate::ids::Id;

/// The root of an opcode that is no single instruction.
const NO_INSTRUCTION: u32 = NONE - 1;

/// One way to print a target's instructions: a syntax, a mode or a generation.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub(super) target: &'static Target,
    index: usize,
}

pub enum Lowering {
    Instruction(Template),
    /// A pass or the emitter expands it, or it has no encoding here.
    NoInstruction,
    Unknown,
}

impl Subtarget {
    /// `None` if the description has no assembly, or none for these features.
    pub fn dialect(&self, is_intel: bool) -> Option<Dialect> {
        let is_met = |need| match need {
            "" => true,
            "syntax:intel" => is_intel,
            "triple:apple" => ["apple", "darwin", "ios", "macos"].iter().any(|name| self.triple().contains(name)),
            feature => self.has_feature(feature),
        };
        let needs = self.target().text(Text::Dialects);
        self.target().dialects().rfind(|dialect| needs.get(dialect.index).split(',').all(is_met))
    }
}

impl Target {
    pub(crate) fn dialects(&'static self) -> impl DoubleEndedIterator<Item = Dialect> {
        (0..self.text(Text::Dialects).len()).map(move |index| Dialect { target: self, index })
    }

    /// Whether `opcode` is only what a pseudo becomes in the emitter, so that no pass sees it.
    pub fn is_encoding(&self, opcode: Opcode) -> bool {
        self.table(Table::Encodings).set(0).contains(opcode.index())
    }

    /// LLVM's name for a declared operand, such as `src0_modifiers`.
    pub(crate) fn operand_name(&self, opcode: Opcode, index: usize) -> Option<&str> {
        Some(self.text(Text::OperandNames).get(self.table(Table::OperandNames).cell(opcode.index(), index)?))
    }

    /// `symbol` with the relocation that `flags` stand for, which are separated by commas alone.
    pub(crate) fn wrap_symbol(&self, symbol: &str, flags: &str) -> Option<String> {
        Some(self.text(Text::SymbolForms).value(flags)?.replace(MARK, symbol))
    }
}

impl Dialect {
    pub(crate) fn lowering(self, opcode: Opcode) -> Lowering {
        let cell = |table| self.target.table(table).row(opcode.index()).get(self.index).copied();
        match (cell(Table::Templates), cell(Table::Mnemonics)) {
            (Some(NO_INSTRUCTION), _) => Lowering::NoInstruction,
            (Some(root), Some(mnemonic)) if root != NONE => {
                let mnemonic = self.target.text(Text::Mnemonics).get(mnemonic as usize);
                Lowering::Instruction(Template { dialect: self, root, mnemonic })
            }
            _ => Lowering::Unknown,
        }
    }

    pub fn register_name(self, reg: PhysReg) -> Option<&'static str> {
        let names = self.target.text(Text::AssemblyRegisters).get(reg.index());
        Some(names.split('\t').nth(self.index).unwrap_or(names)).filter(|name| !name.is_empty())
    }
}

impl Lowering {
    pub fn template(self) -> Option<Template> {
        if let Self::Instruction(template) = self { Some(template) } else { None }
    }
}
