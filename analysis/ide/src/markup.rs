//! The Markdown of hovers.
//!
//! Whatever comes from the user's file goes through [`code`] or [`Links`], so that it stays text.

use std::fmt::{Display, Write};

use itertools::Itertools;
use mir_model::ir::{BlockId, InstrId, VReg};
use mir_syntax::{TextRange, TextSize};

use super::View;

/// These bracket a link until its address is known. [`code`] keeps them out of the user's text.
const LINK_START: char = '\u{1}';
const LINK_END: char = '\u{2}';

#[derive(Clone, Debug, PartialEq)]
pub struct Hover {
    pub range: TextRange,
    pub(super) sections: Vec<String>,
}

impl Hover {
    /// `address` gives the URI of an offset in the document; without one, a link is just its label.
    pub fn markdown(&self, address: impl Fn(TextSize) -> Option<String>) -> String {
        let text = self.sections.iter().map(|section| section.trim_end()).join("\n\n---\n\n");
        let mut pieces = text.split(LINK_START);
        let mut result = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (link, rest) = piece.split_once(LINK_END).unwrap_or((piece, ""));
            let (offset, label) = link.split_once(' ').unwrap_or(("", link));
            _ = match offset.parse().ok().and_then(|offset| address(TextSize::new(offset))) {
                Some(uri) => write!(result, "[{label}](<{uri}>){rest}"),
                None => write!(result, "{label}{rest}"),
            };
        }
        result
    }
}

/// A code span that shows `text` as it is. In a table's cell, `|` still needs escaping.
pub(crate) fn code(text: impl Display) -> String {
    let text = text.to_string().replace(|c: char| c.is_control(), " ");
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let pad = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// `label`, as code, linked to an offset in the document.
pub(crate) fn link(label: impl Display, offset: TextSize) -> String {
    format!("{LINK_START}{} {}{LINK_END}", u32::from(offset), code(label))
}

/// The links to the parts of a function.
pub(crate) trait Links {
    /// Markdown for `label`, as code, that links to `range`.
    fn link(&self, label: impl Display, range: TextRange) -> String;
    /// A link that reads `bb.3`.
    fn block_link(&self, block: BlockId) -> String;
    /// A link that reads `%5 = ADD32rr`, or just the opcode.
    fn instr_link(&self, instr: InstrId) -> String;
    /// `line 12`, as plain text.
    fn line_name(&self, instr: InstrId) -> String;
    /// A link that reads `%4` and leads to its first definition.
    fn vreg_link(&self, vreg: VReg) -> String;
}

impl Links for View<'_> {
    fn link(&self, label: impl Display, range: TextRange) -> String {
        link(label, self.start + range.start())
    }

    fn block_link(&self, block: BlockId) -> String {
        self.link(self.function.block_name(block), self.function.block_syntax(block).label)
    }

    fn instr_link(&self, instr: InstrId) -> String {
        self.link(self.function.instr_name(instr), self.function.instr_syntax(instr).range)
    }

    fn line_name(&self, instr: InstrId) -> String {
        format!("line {}", self.line_number(self.function.instr_syntax(instr).range.start()))
    }

    fn vreg_link(&self, vreg: VReg) -> String {
        let function = &self.function;
        match function.defs(vreg).first() {
            Some(&def) => self.link(function.vreg_name(vreg), function.name_range(def)),
            None => code(function.vreg_name(vreg)),
        }
    }
}

/// A list item for those of `count` things that come after the first `shown`.
pub(super) fn more(count: usize, shown: usize) -> String {
    if count > shown { format!("\n- and {} more", count - shown) } else { String::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_code_span() {
        assert_eq!(code("a` [x](command:run) `"), "`` a` [x](command:run) ` ``");
        let hover = Hover { range: TextRange::default(), sections: vec![link("\u{2}\u{1}7 b\n# c", 3.into())] };
        assert_eq!(hover.markdown(|at| Some(format!("file:///f#{at:?}"))), "[`  7 b # c`](<file:///f#3>)");
    }
}
