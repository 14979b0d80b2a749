//! One function as a feature sees it: its facts, and its place in the document.

use std::fmt::Display;
use std::sync::Arc;

use mir_syntax::line_at;
use mir_syntax::module::Module;
use text_size::{TextRange, TextSize};

use super::chunk::{Analysis, Chunk};
use super::diagnostic::TextEdit;
use super::document::Document;
use super::feature::Spot;
use super::markup;
use crate::ids::{BlockId, InstrId};
use crate::ir::{Function, Site};
use crate::options::Hints;
use crate::passes::Facts;

pub(crate) struct View<'a> {
    pub(crate) document: &'a Document,
    /// The function's position in the document.
    pub(crate) index: usize,
    /// The offset in the document that the function's ranges are relative to.
    pub(crate) start: TextSize,
    pub(crate) chunk: &'a Arc<Chunk>,
    pub(super) analysis: Arc<Analysis>,
}

impl<'a> View<'a> {
    /// Parses the function if nobody has yet.
    pub(crate) fn facts(&self) -> &Facts {
        self.analysis.facts(self.chunk)
    }

    pub(crate) fn function(&self) -> &Function {
        &self.facts().function
    }

    pub(crate) fn text(&self) -> &'a str {
        &self.chunk.text
    }

    /// The IR module, and the text that its ranges are relative to.
    pub(crate) fn module(&self) -> Option<(&'a Module, &'a str)> {
        self.document.module().map(|(_, chunk, module)| (&**module, &*chunk.text))
    }

    pub(crate) fn shows(&self, family: Hints) -> bool {
        self.document.options.hints.contains(family)
    }

    /// The function's name, if its line touches `range`. A function's hints go on that line.
    pub(crate) fn name_in(&self, range: TextRange) -> Option<TextRange> {
        self.chunk.name().map(|(_, name)| name).filter(|name| name.intersect(range).is_some())
    }

    /// The line end that the function uses.
    pub(crate) fn line_end(&self) -> &'a str {
        let line = line_at(self.text(), TextSize::new(0));
        Some(&self.text()[line.text.len()..line.next]).filter(|end| !end.is_empty()).unwrap_or("\n")
    }

    /// The edit that adds `names` to the `liveins:` of `block`. `None` if it has neither a list nor instructions.
    pub(crate) fn add_live_ins(&self, block: BlockId, names: &str) -> Option<TextEdit> {
        let (function, written) = (self.function(), self.function().block_syntax(block));
        if let Some(list) = written.live_in_list {
            let comma = if written.live_ins.is_empty() { "" } else { "," };
            return Some(TextEdit::insert(list.end(), format!("{comma} {names}")));
        }
        let above = line_at(self.text(), written.successor_list.unwrap_or(written.header).end());
        let code = line_at(self.text(), function.instr_syntax(function.instrs_of(block).next()?).range.start());
        let indent = &code.text[..code.indent()];
        Some(TextEdit::insert(above.range().end(), format!("{}{indent}liveins: {names}", self.line_end())))
    }

    /// Markdown for `label`, as code, that links to `range`.
    pub(crate) fn link(&self, label: impl Display, range: TextRange) -> String {
        markup::link(label, self.start + range.start())
    }

    /// A link that reads `bb.3`.
    pub(crate) fn block_link(&self, block: BlockId) -> String {
        self.link(self.function().block_name(block), self.function().block_syntax(block).label)
    }

    /// A link that reads `%5 = ADD32rr`, or just the opcode.
    pub(crate) fn instr_link(&self, instr: InstrId) -> String {
        self.link(self.instr_name(instr), self.function().instr_syntax(instr).range)
    }

    /// `%5 = ADD32rr`, or just the opcode.
    pub(crate) fn instr_name(&self, instr: InstrId) -> String {
        let function = self.function();
        let opcode = function.opcode_name(instr);
        match function.regs(instr).next() {
            Some((0, result)) if result.is_def() && !result.is_implicit() => {
                format!("{} = {opcode}", &self.text()[function.register_syntax(Site { instr, index: 0 }).name])
            }
            _ => opcode.to_owned(),
        }
    }

    /// What is at `offset`, and its range.
    pub(crate) fn spot(&self, offset: TextSize) -> (Spot, TextRange) {
        let (function, line) = (self.function(), line_at(self.text(), offset).range());
        let holding = function.instrs_in(TextRange::empty(offset)).next();
        if let Some(instr) = holding.or_else(|| function.instrs_in(line).next_back()) {
            let operands = function.operand_syntax(instr);
            let index = operands.iter().position(|operand| operand.range.contains_inclusive(offset));
            let written = function.instr_syntax(instr);
            return match index {
                Some(index) => (Spot::Operand(Site { instr, index: index as u32 }), operands[index].range),
                None if written.opcode.contains_inclusive(offset) => (Spot::Instr(instr), written.opcode),
                None => (Spot::Instr(instr), written.range),
            };
        }
        match (function.headers_in(line).next(), self.name_in(line)) {
            (Some(block), _) => (Spot::Block(block), function.block_syntax(block).header),
            (None, Some(name)) => (Spot::Function, name),
            (None, None) => (Spot::Elsewhere(offset), line_at(self.text(), offset).content_range()),
        }
    }
}
