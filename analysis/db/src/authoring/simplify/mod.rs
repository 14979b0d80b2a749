//! Trims a `.mir` file as reviewers ask. `llc` reads the same instructions afterwards.
//!
//! The functions are trimmed first. What they then still need of the module is found by reading them again.

mod header;
mod module;
mod registers;

use itertools::Itertools;
use mir_model::cancel::checkpoint;
use mir_model::ids::BlockId;
use mir_model::ir::Function;
use mir_syntax::ast::{BlockFlags, RefKind};
use mir_syntax::line_at;

use crate::edit::Kept;
use crate::edit::text::edited_part;
use crate::{Document, FunctionEditor, Severity, Shortfall, TextEdit, View, apply_edits};

/// How much goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trim {
    /// Only what no pass can read, so that the assembly stays the same.
    Unread,
    /// Also the IR and the order of the virtual registers, as far as the instructions can be read without them. Later passes
    /// may then decide otherwise.
    Ir,
}

impl Document {
    /// The trimmed text.
    pub fn simplified(&self, trim: Trim) -> Result<String, Shortfall> {
        if self.function_count() == 0 || !self.parts().iter().all(|part| part.is_file || part.functions.is_empty()) {
            return Err(Shortfall::Dump);
        }
        let mut edits = Vec::new();
        for function in 0..self.function_count() {
            checkpoint();
            self.refusal(function, Severity::Error).map_or(Ok(()), Err)?;
            let view = self.passing_view(function);
            edits.extend(
                of_function(&view, trim).into_iter().map(|edit| TextEdit { range: edit.range + view.start, ..edit }),
            );
        }
        let text = apply_edits(&self.text(), &edits);
        let trimmed = Self::new(text.as_str(), self.options.clone());
        let edits: Vec<_> = trimmed.parts().iter().flat_map(|part| module::edits(&trimmed, part, trim)).collect();
        let text = apply_edits(&text, &edits);
        let result = Self::new(text.as_str(), self.options.clone());
        let is_sound = |function| result.refusal(function, Severity::Error).is_none();
        match result.function_count() == self.function_count() && (0..self.function_count()).all(is_sound) {
            true => Ok(text),
            false => Err(Shortfall::Withheld("Simplify the file".into())),
        }
    }
}

impl Shortfall {
    /// The cause of a refusal by [`Document::simplified`], as a clause.
    pub fn why_untrimmed(&self) -> String {
        match self {
            Self::Dump => "it is no .mir file with a function; `extract` makes one from a dump".into(),
            Self::Invalid(error) => format!("it has an error: {}", error.message),
            Self::Withheld(_) | Self::Unsettled | Self::HasChecks => {
                "trimming it would add an error, which is a bug in mir-lsp".into()
            }
        }
    }
}

fn of_function(view: &View<'_>, trim: Trim) -> Vec<TextEdit> {
    let function = &view.function;
    let has_debug_instrs = function.instrs.ids().any(|instr| function.is_debug(instr));
    let has_address_spaces = view.module().is_some_and(|(module, text)| {
        let definition = module.global(&function.syntax.name).and_then(|global| global.definition);
        definition.is_some_and(|range| text[range].contains("addrspace("))
            || function.syntax.references.iter().any(|it| it.kind == RefKind::Global) && text.contains("addrspace(")
    });
    let kept = Kept { debug_locations: has_debug_instrs, typed_addresses: has_address_spaces };
    let mut editor = FunctionEditor::new(function);
    if trim == Trim::Ir {
        editor.forget_ir(kept);
    }
    let guessed = function.blocks().filter(|&block| has_needless_successors(function, block));
    guessed.for_each(|block| editor.drop_successor_list(block));
    registers::drop_rows(function, &mut editor, trim);
    let mut edits = editor.finish();
    let body = function.syntax.body.map(|body| edited_part(&function.text, body, &edits)).unwrap_or_default();
    edits.extend(header::edits(view, &body, trim, has_debug_instrs));
    edits
}

/// Whether the block has one list, on a line of its own, that says what LLVM would guess.
fn has_needless_successors(function: &Function, block: BlockId) -> bool {
    let written = function.block_syntax(block);
    let Some(list) = written.successor_list else { return false };
    let successors = function.syntax.successors_of(written);
    !written.flags.contains(BlockFlags::BROKEN_SUCCESSORS)
        && successors.iter().map(|successor| successor.weight).all_equal()
        && successors.iter().all(|successor| list.contains_range(successor.range))
        && function.guessed_successors(block).as_deref() == Some(function.cfg.successors(block))
        && line_at(&function.text, list.start()).content_range() == list
}
