//! `callSites:` and `calledGlobals:`, which name a call by the positions of its block and of itself in that block.

use mir_model::ids::{BlockId, Id, InstrId};
use mir_model::ir::Function;
use mir_model::target::InstrFlags;
use mir_syntax::ast::{Bundle, CallSite};
use mir_syntax::{TextRange, TextSize, line_at};
use rustc_hash::FxHashMap;

use super::text::delete_word;
use super::{FunctionEditor, TextEdit};

impl FunctionEditor<'_> {
    pub(super) fn write_call_sites(&mut self) {
        let function = self.function;
        if self.erased.is_empty() && self.hoisted.is_empty() && self.block_numbers.is_empty() {
            return;
        }
        let mut offsets = FxHashMap::<BlockId, FxHashMap<InstrId, usize>>::default();
        let mut edits = Vec::new();
        for row in &function.syntax.call_sites {
            let Some(call) = self.call_of(row) else { continue };
            let head = function.instrs[call].bundle_head;
            let new_home = self.hoisted.iter().find(|(_, heads)| heads.contains(&head));
            let block = new_home.map_or(function.parent(call), |(&block, _)| block);
            let of_block =
                offsets.entry(block).or_insert_with(|| self.new_instrs_of(block).into_iter().zip(0..).collect());
            match of_block.get(&call) {
                Some(offset) => edits.extend([
                    TextEdit::replace(row.block.range, block.index().to_string()),
                    TextEdit::replace(row.offset.range, offset.to_string()),
                ]),
                None => edits.push(removal(&function.text, row.range)),
            }
        }
        self.edits.extend(edits);
    }

    /// LLVM reads `bb` as a position, whatever the labels say. A row that finds its call only by label, as after a
    /// block was inserted, follows that label once labels change.
    fn call_of(&self, row: &CallSite) -> Option<InstrId> {
        let function = self.function;
        let call_in = |block| function.instrs_of(block).nth(row.offset.value).filter(|&it| may_be_call(function, it));
        let by_label = || function.block_numbered(row.block.value.try_into().ok()?).and_then(call_in);
        let by_position = function.blocks().nth(row.block.value).and_then(call_in);
        if self.block_numbers.is_empty() { by_position } else { by_position.or_else(by_label) }
    }
}

fn may_be_call(function: &Function, instr: InstrId) -> bool {
    let info = function.instrs[instr];
    info.is_opaque || info.flags.contains(InstrFlags::CALL) || function.instr_syntax(instr).bundle == Bundle::Header
}

/// Deletes the item at `range` from a list in block or in flow style.
fn removal(text: &str, range: TextRange) -> TextEdit {
    let (first, last) = (line_at(text, range.start()), line_at(text, range.end()));
    if text[first.start..range.start().into()].trim_ascii() == "-" {
        return TextEdit::delete(first.full_range().cover(last.full_range()));
    }
    let after = delete_word(text, range).range;
    match text[after.end().into()..].starts_with(',') {
        true => delete_word(text, after.cover_offset(after.end() + TextSize::of(','))),
        false => TextEdit::delete(range),
    }
}
