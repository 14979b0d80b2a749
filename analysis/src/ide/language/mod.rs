//! The everyday language features: navigation, outline, completion, rename and decoding.

mod completion;
mod decoding;
mod folds;
mod highlights;
mod name_hover;
mod names;
mod navigation;
mod opcode;
mod operands;
mod outline;
mod reaching;
mod rename;
mod renumber;
mod sections;
mod signature;
mod statement;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use text_size::{TextRange, TextSize};

use super::feature::{Feature, Hint, Spot};
use super::view::View;
use super::{Action, Document, TextEdit};
use crate::options::Hints;
pub(super) use name_hover::reference_hover;
pub(super) use opcode::opcode_hover;

pub(super) struct Decoding;

impl Feature for Decoding {
    fn hints(&self, view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
        if view.shows(Hints::DECODING) {
            decoding::hints(view, range, out);
        }
    }

    fn hover(&self, view: &View<'_>, spot: Spot, out: &mut Vec<String>) {
        out.extend(decoding::hover(view, spot));
    }

    fn actions(&self, view: &View<'_>, range: TextRange, out: &mut Vec<Action>) {
        renumber::actions(view, range, out);
    }
}

/// What an editor asks for after every edit, kept for as long as a chunk's text stays the same.
#[derive(Default)]
pub(super) struct ChunkCache {
    sections: OnceLock<sections::Sections>,
    folds: OnceLock<Vec<Fold>>,
    outline: outline::Kept,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub range: TextRange,
    /// A definition or a declaration, and not a use.
    pub is_definition: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    /// Never blank.
    pub name: String,
    pub detail: Option<String>,
    pub kind: SymbolKind,
    pub range: TextRange,
    /// Inside `range`.
    pub selection: TextRange,
    /// Nested at most 16 deep.
    pub children: Vec<Symbol>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Module,
    Pass,
    Function,
    Loop,
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    /// From somewhere on the first line to somewhere on the last.
    pub range: TextRange,
    pub is_comment: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Highlight {
    /// Within one line.
    pub range: TextRange,
    pub kind: HighlightKind,
    pub is_definition: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HighlightKind {
    Opcode,
    VirtualRegister,
    PhysicalRegister,
    /// A class, a bank or a low-level type.
    Type,
    SubregIndex,
    Flag,
    Block,
    /// A global, a symbol, a stack object, or a name in the IR module.
    Symbol,
    Number,
    Comment,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Completions {
    /// The text that an item replaces, on one line and around the cursor.
    pub range: TextRange,
    pub items: Vec<Completion>,
    /// More would match, so the editor must ask again as the user types.
    pub is_incomplete: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub label: String,
    pub kind: HighlightKind,
    pub detail: Option<String>,
    /// What to insert, if not the label.
    pub text: Option<String>,
    /// The same as an LSP snippet with placeholders, for the editors that take one.
    pub snippet: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// ASCII.
    pub label: String,
    /// Ranges in `label`.
    pub parameters: Vec<TextRange>,
    pub active: Option<usize>,
}

impl Document {
    pub fn definitions(&self, offset: TextSize) -> Vec<TextRange> {
        navigation::definitions(self, offset)
    }

    /// For references and highlights, in text order.
    pub fn occurrences(&self, offset: TextSize) -> Vec<Occurrence> {
        navigation::occurrences(self, offset)
    }

    pub fn outline(&self) -> Vec<Symbol> {
        outline::outline(self)
    }

    pub fn folds(&self) -> Vec<Fold> {
        folds::folds(self)
    }

    /// The semantic tokens of the lines that touch `range`, in text order.
    pub fn highlights(&self, range: TextRange) -> Vec<Highlight> {
        highlights::highlights(self, range)
    }

    pub fn completions(&self, offset: TextSize) -> Completions {
        completion::completions(self, offset)
            .unwrap_or(Completions { range: TextRange::empty(offset), ..Default::default() })
    }

    pub fn signature(&self, offset: TextSize) -> Option<Signature> {
        signature::signature(self, offset)
    }

    /// The part of the name at `offset` that a rename replaces.
    pub fn prepare_rename(&self, offset: TextSize) -> Option<TextRange> {
        rename::prepare(self, offset)
    }

    /// The error is a sentence for the user.
    pub fn rename(&self, offset: TextSize, new_name: &str) -> Result<Vec<TextEdit>, String> {
        rename::rename(self, offset, new_name)
    }
}
