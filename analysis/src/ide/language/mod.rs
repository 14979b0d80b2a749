//! The everyday language features: navigation, outline, completion, rename and decoding.

use text_size::{TextRange, TextSize};

use super::feature::Feature;
use super::view::View;
use super::{Document, TextEdit};

pub(super) struct Decoding;

impl Feature for Decoding {}

/// The range and the description of the opcode at `offset`, from its line alone: the function is not parsed.
pub(super) fn opcode_hover(_view: &View<'_>, _offset: TextSize) -> Option<(TextRange, String)> {
    None
}

/// The description of the stack object, global, IR value or other name at `offset`.
pub(super) fn reference_hover(_view: &View<'_>, _offset: TextSize) -> Option<String> {
    None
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
    pub fn definitions(&self, _offset: TextSize) -> Vec<TextRange> {
        Vec::new()
    }

    /// For references and highlights, in text order.
    pub fn occurrences(&self, _offset: TextSize) -> Vec<Occurrence> {
        Vec::new()
    }

    pub fn outline(&self) -> Vec<Symbol> {
        Vec::new()
    }

    pub fn folds(&self) -> Vec<Fold> {
        Vec::new()
    }

    /// The semantic tokens of the lines that touch `range`, in text order.
    pub fn highlights(&self, _range: TextRange) -> Vec<Highlight> {
        Vec::new()
    }

    pub fn completions(&self, _offset: TextSize) -> Completions {
        Completions::default()
    }

    pub fn signature(&self, _offset: TextSize) -> Option<Signature> {
        None
    }

    /// The part of the name at `offset` that a rename replaces.
    pub fn prepare_rename(&self, _offset: TextSize) -> Option<TextRange> {
        None
    }

    /// The error is a sentence for the user.
    pub fn rename(&self, _offset: TextSize, _new_name: &str) -> Result<Vec<TextEdit>, String> {
        Ok(Vec::new())
    }
}
