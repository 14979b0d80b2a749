//! Gives instructions their equivalents in another execution domain.

use mir_model::arch::Rewrite;
use mir_model::ir::{Function, Site};

use crate::{FunctionEditor, TextEdit};

pub fn edits<'a>(function: &Function, rewrites: impl Iterator<Item = &'a Rewrite>) -> Vec<TextEdit> {
    let mut editor = FunctionEditor::new(function);
    for rewrite in rewrites {
        editor.set_opcode(rewrite.instr, rewrite.opcode);
        if let Some((index, value)) = rewrite.immediate {
            editor.set_immediate(Site::new(rewrite.instr, index), value);
        }
    }
    editor.finish()
}
