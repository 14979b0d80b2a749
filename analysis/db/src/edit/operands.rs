//! Changes within one instruction.

use mir_model::ids::InstrId;
use mir_model::ir::Site;
use mir_model::target::{Generic, Opcode};
use mir_syntax::ast::{MiFlags, RegFlags};
use mir_syntax::{TextRange, TextSize, tokens};

use super::text::delete_word;
use super::{FunctionEditor, TextEdit};

impl FunctionEditor<'_> {
    pub fn set_opcode(&mut self, instr: InstrId, opcode: Opcode) {
        let name = self.function.target().opcode_name(opcode);
        self.edits.push(TextEdit::replace(self.function.instr_syntax(instr).opcode, name));
    }

    /// A comment that spells the old value out goes.
    pub fn set_immediate(&mut self, site: Site, value: i64) {
        if self.function.operand(site).imm() != Some(value) {
            self.edits.push(TextEdit::replace(self.with_comment(self.operand_range(site)), value.to_string()));
        }
    }

    /// Turns a generic instruction with one scalar result into a `G_CONSTANT`.
    pub fn make_constant(&mut self, instr: InstrId, value: u64) {
        let function = self.function;
        let result = function.virtual_results(instr).next().and_then(|vreg| function.vregs[vreg].ty);
        let (Some(ty), Some(last)) = (result, function.operand_syntax(instr).last()) else { return };
        let literal = if ty.element == 1 { (value != 0).to_string() } else { value.to_string() };
        let range = function.instr_syntax(instr).opcode.cover(last.range);
        self.constants.insert(instr);
        self.clear_flags(instr, !(MiFlags::FRAME_SETUP | MiFlags::FRAME_DESTROY));
        self.edits.push(TextEdit::replace(range, format!("{} i{} {literal}", Generic::Constant.name(), ty.element)));
    }

    pub fn clear_flags(&mut self, instr: InstrId, flags: MiFlags) {
        let written = self.function.instr_syntax(instr);
        let before_opcode = TextRange::new(written.range.start(), written.opcode.start());
        self.delete_words(before_opcode, |word| MiFlags::from_word(word).is_some_and(|flag| flags.contains(flag)));
    }

    pub fn clear_register_flags(&mut self, site: Site, flags: RegFlags) {
        if self.function.reg_at(site).flags.intersects(flags) {
            let is_cleared = |word: &str| RegFlags::from_word(word).is_some_and(|flag| flags.contains(flag));
            self.delete_words(self.operand_range(site), is_cleared);
        }
    }

    /// Adds `operands` after the last one, and so before a debug location or memory operands.
    pub(crate) fn append_operands(&mut self, instr: InstrId, operands: &str) {
        let written = self.function.instr_syntax(instr);
        let last =
            self.function.operand_syntax(instr).last().filter(|last| last.range.start() > written.opcode.start());
        let rest = &self.function.text[TextRange::new(written.opcode.end(), written.range.end())];
        self.edits.push(match last {
            Some(last) => TextEdit::insert(self.with_comment(last.range).end(), format!(", {operands}")),
            None if rest.is_empty() || rest.trim_ascii_start().starts_with("::") => {
                TextEdit::insert(written.opcode.end(), format!(" {operands}"))
            }
            None => TextEdit::insert(written.opcode.end(), format!(" {operands},")),
        });
    }

    pub(super) fn operand_range(&self, site: Site) -> TextRange {
        self.function.operand_syntax(site.instr)[site.index as usize].range
    }

    /// `range` with the `/* … */` that follows it.
    pub(super) fn with_comment(&self, range: TextRange) -> TextRange {
        let after = self.function.text[range.end().into()..].strip_prefix(" /*");
        let inside = after.and_then(|after| after.lines().next()?.find("*/"));
        inside.map_or(range, |length| range.cover_offset(range.end() + TextSize::new((length + " /**/".len()) as u32)))
    }

    fn delete_words(&mut self, range: TextRange, is_deleted: impl Fn(&str) -> bool) {
        let text = &self.function.text;
        let words = tokens(&text[range], range.start().into()).filter(|word| is_deleted(word.text));
        self.edits.extend(words.map(|word| delete_word(text, word.range())));
    }
}
