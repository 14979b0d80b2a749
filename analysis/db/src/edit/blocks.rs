//! Labels, and the lists at the top of a block.

use itertools::Itertools;
use mir_model::ids::BlockId;
use mir_model::target::PhysReg;
use mir_syntax::ast::RefKind;
use mir_syntax::{TextRange, line_at};

use super::text::line_end;
use super::{FunctionEditor, TextEdit};
use crate::names::{all_references, digits};

impl FunctionEditor<'_> {
    /// Where a label is repeated, references follow the first.
    pub fn renumber_block(&mut self, block: BlockId, number: u32) {
        self.block_numbers.insert(block, number);
    }

    /// Nothing is written for a block that has neither a list nor instructions.
    pub(crate) fn add_live_in(&mut self, block: BlockId, reg: PhysReg) {
        self.live_ins.entry(block).or_default().push(reg);
    }

    /// Takes out the line `successors:`, with the blank line below it unless live-ins need that.
    pub(crate) fn drop_successor_list(&mut self, block: BlockId) {
        let written = self.function.block_syntax(block);
        let Some(list) = written.successor_list else { return };
        let line = line_at(&self.function.text, list.start());
        let below = line_at(&self.function.text, line.full_range().end());
        let takes_blank = written.live_in_list.is_none() && below.content().is_empty() && !written.instrs.is_empty();
        self.edits.push(TextEdit::delete(match (line.content_range() == list, takes_blank) {
            (true, true) => line.full_range().cover(below.full_range()),
            (true, false) => line.full_range(),
            (false, _) => list,
        }));
    }

    pub(super) fn write_block_numbers(&mut self) {
        let function = self.function;
        if self.block_numbers.is_empty() {
            return;
        }
        let labels = self.block_numbers.iter().map(|(&block, &number)| (function.block_syntax(block).label, number));
        let references = all_references(function).into_iter().filter(|it| it.kind == RefKind::Block);
        let references = references
            .filter_map(|it| Some((it.range, *self.block_numbers.get(&function.block_numbered(it.number?)?)?)));
        let number = |range: TextRange| digits(&function.text[range]) + range.start();
        self.edits
            .extend(labels.chain(references).map(|(range, new)| TextEdit::replace(number(range), new.to_string())));
    }

    pub(super) fn write_live_ins(&mut self) {
        let (function, text) = (self.function, &self.function.text);
        for (&block, regs) in &self.live_ins {
            let names = regs.iter().unique().map(|&reg| function.physical_name(reg)).join(", ");
            let written = function.block_syntax(block);
            if let Some(list) = written.live_in_list {
                let comma = if written.live_ins.is_empty() { "" } else { "," };
                self.edits.push(TextEdit::insert(list.end(), format!("{comma} {names}")));
            } else if let Some(first) = function.instrs_of(block).next() {
                let above = line_at(text, written.successor_list.unwrap_or(written.header).end());
                let code = line_at(text, function.instr_syntax(first).range.start());
                let line = format!("{}liveins: {names}{}", &code.text[..code.indent()], line_end(text));
                self.edits.push(TextEdit::insert(above.full_range().end(), line));
            }
        }
    }
}
