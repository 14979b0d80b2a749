//! What the pass under test made of a file, set against the functions that it was given.

use mir_db::Document;
use mir_ide::Side;
use mir_ide::json::CodeDiff;
use mir_syntax::TextSize;

use super::positions::Text;

pub(super) struct PassOutput {
    pub(super) pass: String,
    pub(super) input: Document,
    pub(super) output: Document,
    pub(super) output_text: Text,
}

impl PassOutput {
    /// From a function of `document` to its output. `None` once the function has been edited.
    pub(super) fn diff(
        &self,
        document: &Document,
        function: usize,
        line_of: &dyn Fn(TextSize) -> u32,
    ) -> Option<CodeDiff> {
        let twin = |other: &Document| other.twin_of(document, function);
        twin(&self.input).filter(|&given| self.input.has_same_text(given, document, function))?;
        let line_in_output = &|offset| self.output_text.line(offset);
        let output = Side { document: &self.output, function: twin(&self.output)?, line_of: line_in_output };
        Some(CodeDiff { pass: Some(self.pass.clone()), ..output.code_diff(Side { document, function, line_of }) })
    }
}
