//! The ways in which an analysis reaches the user.

use mir_db::Check;
use mir_model::ir::{BlockId, InstrId, Site};
use mir_syntax::{TextRange, TextSize, line_at};

use super::{Action, Code, Diagnostic, Document, Fix, Hints, View};
use crate::json::FunctionReport;

/// In a function with more text than this, a hover that its line can answer does not wait for the analyses.
pub(super) const QUICK_HOVER_BYTES: usize = 1 << 20;

/// Answers a question about one function by adding to a list. Ranges and offsets are relative to the function.
pub(super) type Provider<Question, Answer> = fn(&View<'_>, Question, &mut Vec<Answer>);

type UncachedCheck = fn(&Document, usize) -> Vec<Diagnostic>;
type FileHints = fn(&Document, TextRange) -> Vec<Hint>;

/// What one analysis offers. `registry.rs` lists them all.
pub(super) struct Feature {
    /// What it finds in valid code. Each is computed only if its code may be shown, and is then cached.
    pub(super) findings: &'static [(&'static Code, Check)],
    /// Findings that depend on more than the function and the options. They are asked for after every edit anywhere in the file.
    pub(super) uncached_findings: &'static [(&'static Code, UncachedCheck)],
    /// The hints for the lines that touch a range, each under the family that switches it on.
    pub(super) hints: &'static [(Hints, Provider<TextRange, Hint>)],
    /// A hover section that needs only the cursor's line, and the range that it is about.
    pub(super) line_hover: fn(&View<'_>, TextSize) -> Option<(TextRange, String)>,
    /// The sections that say why a line is marked. They lead its hover, and explain its hint.
    pub(super) finding_hover: Provider<Cursor, String>,
    /// Adds sections of Markdown, written with the helpers of [`super::markup`].
    pub(super) hover: Provider<Cursor, String>,
    /// The actions for a range, other than the fixes that diagnostics carry.
    pub(super) actions: Provider<TextRange, Action>,
    /// One edit that makes all the improvements that are safe together. It is asked for again until there is none.
    pub(super) safe_fixes: fn(&View<'_>) -> Option<Fix>,
    /// Fills in its fields of the function's JSON.
    pub(super) report: fn(&View<'_>, &mut FunctionReport),
    /// These two concern the text outside functions, and their ranges are the document's.
    pub(super) file_hints: &'static [(Hints, FileHints)],
    pub(super) file_hover: fn(&Document, TextSize) -> Option<(TextRange, String)>,
}

impl Feature {
    pub(super) const EMPTY: Self = Self {
        findings: &[],
        uncached_findings: &[],
        hints: &[],
        line_hover: |_, _| None,
        finding_hover: |_, _, _| {},
        hover: |_, _, _| {},
        actions: |_, _, _| {},
        safe_fixes: |_| None,
        report: |_, _| {},
        file_hints: &[],
        file_hover: |_, _| None,
    };

    /// A code comes once for each check that reports it.
    pub(super) fn codes(&self) -> impl Iterator<Item = &'static Code> {
        self.findings.iter().map(|it| it.0).chain(self.uncached_findings.iter().map(|it| it.0))
    }
}

/// A few words for the end of a line. Those of one line are joined.
#[derive(Clone, Debug, PartialEq)]
pub struct Hint {
    /// A feature gives any offset on the line; a document returns the end of its text.
    pub offset: TextSize,
    pub label: String,
    pub(super) rank: Rank,
}

/// Which parts of a hint give way when it is too long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rank {
    /// It is no figure.
    Label,
    Finding,
    Background,
}

impl Hint {
    /// A hint for the line on which `range` starts.
    pub(crate) fn new(range: TextRange, label: impl Into<String>) -> Self {
        Self { offset: range.start(), label: label.into(), rank: Rank::Finding }
    }

    pub(super) fn ranked(self, rank: Rank) -> Self {
        Self { rank, ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub(super) offset: TextSize,
    pub(super) spot: Spot,
}

/// What a cursor is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spot {
    /// The line with the function's name.
    Function,
    /// The line with a block's label.
    Block(BlockId),
    /// An instruction's line, outside its operands.
    Instr(InstrId),
    Operand(Site),
    Elsewhere,
}

impl Spot {
    /// What is at `offset`, and its range.
    pub(crate) fn at(view: &View<'_>, offset: TextSize) -> (Self, TextRange) {
        let function = &view.function;
        let line = line_at(view.text(), offset).range();
        let holding = function.instrs_in(TextRange::empty(offset)).next();
        if let Some(instr) = holding.or_else(|| function.instrs_in(line).next_back()) {
            let operands = function.operand_syntax(instr);
            let index = operands.iter().position(|operand| operand.range.contains_inclusive(offset));
            let written = function.instr_syntax(instr);
            return match index {
                Some(index) => (Self::Operand(Site::new(instr, index)), operands[index].range),
                None if written.opcode.contains_inclusive(offset) => (Self::Instr(instr), written.opcode),
                None => (Self::Instr(instr), written.range),
            };
        }
        match (function.headers_in(line).next(), view.name_in(line)) {
            (Some(block), _) => (Self::Block(block), function.block_syntax(block).header),
            (None, Some(name)) => (Self::Function, name),
            (None, None) => (Self::Elsewhere, line_at(view.text(), offset).content_range()),
        }
    }

    pub(crate) fn instr(self) -> Option<InstrId> {
        match self {
            Self::Instr(instr) | Self::Operand(Site { instr, .. }) => Some(instr),
            _ => None,
        }
    }
}
