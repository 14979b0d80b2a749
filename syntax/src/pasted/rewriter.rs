//! The debug log of the virtual register rewriter. It prints each block, and then each of its instructions again as
//! rewritten. The blocks are read as one excerpt, and the lines between them are masked.

use super::MASK;
use crate::TextSize;
use crate::lines::{line_at, lines_from};

const HEADING: &str = "********** REWRITE VIRTUAL REGISTERS **********";
/// The line after the heading.
pub(crate) const FUNCTION_NAME: &str = "********** Function: ";
const REMARKS: [&str; 4] = ["> ", "Identity copy: ", "  deleted.", "  replace by: "];

/// `None` if `text` has no such log.
pub(super) fn mask(text: &str) -> Option<String> {
    let first = memchr::memmem::find(text.as_bytes(), HEADING.as_bytes())?;
    let mut bytes = text.as_bytes().to_vec();
    let mut margin = 0;
    for line in lines_from(text, line_at(text, TextSize::new(first as u32)).start) {
        margin = line.text.find(HEADING).unwrap_or(margin);
        if line.text.get(margin..).is_some_and(|rest| REMARKS.iter().any(|start| rest.starts_with(start))) {
            bytes[line.start..line.start + line.text.len()].fill(MASK);
        }
    }
    String::from_utf8(bytes).ok()
}

/// Whether `line` is the heading of the log.
pub(super) fn is_heading(line: &str) -> bool {
    line == HEADING
}
