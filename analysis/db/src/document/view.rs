//! One function as a feature sees it: its facts, and its place in the document.

use std::ops::Deref;
use std::sync::Arc;

use mir_model::arch::AssemblyPrinter;
use mir_model::graph::CycleId;
use mir_passes::Facts;
use mir_syntax::module::Module;
use mir_syntax::{TextRange, TextSize};

use super::chunk::{Analysis, Chunk};
use super::{Document, Part};

pub struct View<'a> {
    pub document: &'a Document,
    /// The function's position in the document.
    pub index: usize,
    /// The offset in the document that the function's ranges are relative to.
    pub start: TextSize,
    pub chunk: &'a Arc<Chunk>,
    pub(crate) analysis: Arc<Analysis>,
}

impl<'a> View<'a> {
    pub fn text(&self) -> &'a str {
        &self.chunk.text
    }

    pub fn part(&self) -> &'a Part {
        self.document.part_of(self.index)
    }

    /// The IR module, and the text that its ranges are relative to.
    pub fn module(&self) -> Option<(&'a Module, &'a str)> {
        self.document.module(self.part()).map(|(_, chunk, module)| (&**module, &*chunk.text))
    }

    /// The number that an editor shows for the line of `offset`, which is relative to the function.
    pub fn line_number(&self, offset: TextSize) -> usize {
        let layout = self.document.layout();
        let counts = self.document.chunks.iter().map(|(_, chunk)| chunk.line_count());
        let sums = || counts.scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count))).collect();
        layout.lines_above.get_or_init(sums)[layout.functions[self.index]] + self.chunk.lines_up_to(offset)
    }

    pub fn assembly_printer(&self) -> AssemblyPrinter<'_> {
        AssemblyPrinter::new(&self.function, self.document.options.is_intel_syntax)
    }

    /// The function's name, if its line touches `range`. A function's hints go on that line.
    pub fn name_in(&self, range: TextRange) -> Option<TextRange> {
        self.chunk.name().map(|(_, name)| name).filter(|name| name.intersect(range).is_some())
    }

    /// The loops whose headers touch `range`, each with that header. A loop's hints go on its line.
    pub fn loops_in(&self, range: TextRange) -> impl Iterator<Item = (CycleId, TextRange)> {
        let headed = |block| Some((self.cycles().headed_by(block)?, self.function.block_syntax(block).header));
        self.function.headers_in(range).filter_map(headed)
    }
}

impl Deref for View<'_> {
    type Target = Facts;

    /// Parses the function if nobody has yet.
    fn deref(&self) -> &Facts {
        self.analysis.facts(self.chunk, || self.document.parsed_neighbour(self.index))
    }
}
