//! One function as a feature sees it: its facts, and its place in the document.

use std::ops::Deref;
use std::sync::Arc;

use mir_syntax::module::Module;
use mir_syntax::{TextRange, TextSize};

use super::chunk::{Analysis, Chunk};
use super::{Document, Part};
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
    pub(crate) fn text(&self) -> &'a str {
        &self.chunk.text
    }

    pub(crate) fn part(&self) -> &'a Part {
        self.document.part_of(self.index)
    }

    /// The IR module, and the text that its ranges are relative to.
    pub(crate) fn module(&self) -> Option<(&'a Module, &'a str)> {
        self.document.module(self.part()).map(|(_, chunk, module)| (&**module, &*chunk.text))
    }

    /// The function's name, if its line touches `range`. A function's hints go on that line.
    pub(crate) fn name_in(&self, range: TextRange) -> Option<TextRange> {
        self.chunk.name().map(|(_, name)| name).filter(|name| name.intersect(range).is_some())
    }
}

impl Deref for View<'_> {
    type Target = Facts;

    /// Parses the function if nobody has yet.
    fn deref(&self) -> &Facts {
        self.analysis.facts(self.chunk)
    }
}
