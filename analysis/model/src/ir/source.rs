//! What was written for each block, instruction and operand, and where.

use std::fmt;

use mir_syntax::ast::{self, AttachmentKind, OperandKind, RegisterKind};
use mir_syntax::{TextRange, TextSize};

use super::literals::split_target_flags;
use super::{Function, Operand, RegOperand, Site, VReg, VRegName};
use crate::ids::{BlockId, Id, InstrId, ids};
use crate::target::PhysReg;

impl Function {
    pub fn block_syntax(&self, block: BlockId) -> &ast::Block {
        &self.syntax.blocks[block.index()]
    }

    pub fn instr_syntax(&self, instr: InstrId) -> &ast::Instr {
        &self.syntax.instrs[instr.index()]
    }

    pub fn operand_syntax(&self, instr: InstrId) -> &[ast::Operand] {
        self.syntax.operands_of(self.instr_syntax(instr))
    }

    /// The text of the comment after an operand, as in `5 /* e32 */`.
    pub fn operand_comment(&self, instr: InstrId, index: usize) -> Option<&str> {
        let after = &self.text[self.operand_syntax(instr).get(index)?.range.end().into()..];
        Some(after.trim_start_matches(' ').strip_prefix("/*")?.split_once("*/")?.0.trim_ascii())
    }

    pub fn attachments(&self, instr: InstrId) -> &[ast::Attachment] {
        // Most lines end with their last operand.
        let written = self.instr_syntax(instr);
        let last = self.operand_syntax(instr).last().map_or(written.opcode, |it| it.range);
        if last.end() == written.range.end() && !written.is_broken && self.syntax.diagnostics.is_empty() {
            return &[];
        }
        self.syntax.attachments_in(written.range)
    }

    /// The instruction's `debug-instr-number`, and where that stands.
    pub fn instr_number(&self, instr: InstrId) -> Option<(u32, TextRange)> {
        self.attachments(instr).iter().find_map(|attachment| match attachment.kind {
            AttachmentKind::InstrNumber(number @ 1..) => Some((number, attachment.range)),
            _ => None,
        })
    }

    /// The name of the IR block that `block` comes from: `for.body` in `bb.3.for.body:`, or `7` in
    /// `bb.3 (%ir-block.7):`.
    pub fn ir_block_name(&self, block: BlockId) -> Option<&str> {
        let written = self.block_syntax(block);
        let of_attribute = || self.text[written.first_reference?].strip_prefix("%ir-block.");
        name_after_number(&self.text[written.label]).or_else(of_attribute)
    }

    /// An operand without its flags and class; empty for `$noreg`, or if there is no such operand.
    pub fn operand_text(&self, instr: InstrId, index: usize) -> &str {
        let Some(operand) = self.operand_syntax(instr).get(index) else { return "" };
        let text = &self.text[operand.range];
        match operand.kind {
            OperandKind::Register(register) if register.kind == RegisterKind::None => "",
            OperandKind::Register(register) => {
                &self.text[register.name.cover(register.subreg.unwrap_or(register.name))]
            }
            _ => split_target_flags(text).1,
        }
    }

    /// The syntax of a register operand.
    pub fn register_syntax(&self, site: Site) -> &ast::Register {
        match &self.operand_syntax(site.instr)[site.index as usize].kind {
            ast::OperandKind::Register(register) => register,
            _ => unreachable!("a register's site"),
        }
    }

    /// The register's row in `registers:`.
    pub fn vreg_row(&self, vreg: VReg) -> Option<&ast::RegisterRow> {
        self.vregs[vreg].row.map(|row| &self.syntax.registers[row as usize])
    }

    /// Where the register at `site` is named.
    pub fn name_range(&self, site: Site) -> TextRange {
        self.register_syntax(site).name
    }

    /// Every register operand of the function with its syntax, in text order.
    pub fn register_operands(&self) -> impl Iterator<Item = (&ast::Register, &RegOperand)> {
        self.syntax.operands.iter().zip(&self.operands).filter_map(as_register)
    }

    /// The few of them that have a sub-register index, a class, a type or a `tied-def`.
    pub fn annotated_operands(&self) -> impl Iterator<Item = (&ast::Register, &RegOperand)> {
        let at = |&position: &u32| (&self.syntax.operands[position as usize], &self.operands[position as usize]);
        self.annotated.iter().map(at).filter_map(as_register)
    }

    /// The opcode as written, known or not.
    pub fn opcode_name(&self, instr: InstrId) -> &str {
        &self.text[self.instr_syntax(instr).opcode]
    }

    /// `%5 = ADD32rr`, or just the opcode.
    pub fn instr_name(&self, instr: InstrId) -> String {
        let opcode = self.opcode_name(instr);
        match self.regs(instr).next() {
            Some((0, result)) if result.is_def() && !result.is_implicit() => {
                format!("{} = {opcode}", &self.text[self.name_range(Site::new(instr, 0))])
            }
            _ => opcode.to_owned(),
        }
    }

    pub fn vreg_number(&self, vreg: VReg) -> Option<u32> {
        if let VRegName::Number(number) = self.vregs[vreg].name { Some(number) } else { None }
    }

    /// `%4` or `%name`.
    pub fn vreg_name(&self, vreg: VReg) -> impl fmt::Display {
        fmt::from_fn(move |f| match self.vregs[vreg].name {
            VRegName::Number(number) => write!(f, "%{number}"),
            VRegName::Text(range) => f.write_str(&self.text[range]),
        })
    }

    /// `$eax`.
    pub fn physical_name(&self, reg: PhysReg) -> impl fmt::Display + use<> {
        let name = self.target().register_name(reg);
        fmt::from_fn(move |f| write!(f, "${name}"))
    }

    /// `bb.3`, by the file's own number.
    pub fn block_name(&self, block: BlockId) -> impl fmt::Display + use<> {
        block_label(self.block_syntax(block).number)
    }

    /// The instructions that touch `range`.
    pub fn instrs_in(&self, range: TextRange) -> impl DoubleEndedIterator<Item = InstrId> + Clone + use<> {
        ids(self.syntax.instrs_in(range))
    }

    /// The blocks whose headers touch `range`.
    pub fn headers_in(&self, range: TextRange) -> impl DoubleEndedIterator<Item = BlockId> + Clone + use<> {
        ids(self.syntax.headers_in(range))
    }

    /// The last block that starts at or before `offset`.
    pub fn block_at(&self, offset: TextSize) -> Option<BlockId> {
        self.syntax.blocks.partition_point(|block| block.range.start() <= offset).checked_sub(1).map(BlockId::new)
    }
}

/// `bb.3`, or `bb.?` for a block without a number.
pub fn block_label(number: Option<u32>) -> impl fmt::Display {
    fmt::from_fn(move |f| match number {
        Some(number) => write!(f, "bb.{number}"),
        None => f.write_str("bb.?"),
    })
}

/// The `entry` of `bb.0.entry`, `%bb.0.entry` or `%stack.0.entry`.
pub fn name_after_number(text: &str) -> Option<&str> {
    let (dot, _) = text.bytes().enumerate().filter(|&(_, byte)| byte == b'.').nth(1)?;
    Some(&text[dot + 1..]).filter(|name| !name.is_empty())
}

fn as_register<'a>((written, operand): (&'a ast::Operand, &'a Operand)) -> Option<(&'a ast::Register, &'a RegOperand)> {
    match (&written.kind, operand) {
        (OperandKind::Register(written), Operand::Reg(operand)) => Some((written, operand)),
        _ => None,
    }
}
