//! The `debug-instr-number`s of instructions that others stand in for.

use mir_syntax::ast::OperandKind;
use mir_syntax::{TokenKind, tokens};
use rustc_hash::FxHashMap;

use super::{FunctionEditor, TextEdit};

impl FunctionEditor<'_> {
    /// Points what referred to such a number at the stand-in, which takes the number if it has none.
    pub(super) fn write_debug_numbers(&mut self) {
        let function = self.function;
        let number_of = |instr| function.instr_number(instr).map(|(number, _)| number);
        let mut numbers = FxHashMap::default();
        let mut renumbered = FxHashMap::default();
        for (erased, stand_in) in std::mem::take(&mut self.stand_ins) {
            let Some(old) = number_of(erased) else { continue };
            let new = *numbers.entry(stand_in).or_insert_with(|| {
                number_of(stand_in).unwrap_or_else(|| {
                    self.append_operands(stand_in, &format!("debug-instr-number {old}"));
                    old
                })
            });
            renumbered.extend((old != new).then_some((old, new)));
        }
        if renumbered.is_empty() {
            return;
        }
        let operands = function.syntax.operands.iter().filter(|it| matches!(it.kind, OperandKind::DbgInstrRef { .. }));
        let in_body = operands.filter_map(|operand| {
            let mut words = tokens(&function.text[operand.range], operand.range.start().into());
            words.find(|token| token.kind == TokenKind::Integer).map(|token| token.range())
        });
        let rows = function.syntax.header_value("debugValueSubstitutions").into_iter().flat_map(|it| it.items());
        for range in in_body.chain(rows.filter_map(|row| Some(row.get("dstinst")?.range))) {
            let new = function.text[range].parse().ok().and_then(|old| renumbered.get(&old));
            self.edits.extend(new.map(|new| TextEdit::replace(range, new.to_string())));
        }
    }
}
