//! The ways in which an analysis reaches the user, and the list of the analyses.

use text_size::{TextRange, TextSize};

use super::diagnostic::{Action, Code, Diagnostic, Fix};
use super::view::View;
use crate::ids::{BlockId, InstrId};
use crate::ir::Site;
use crate::verify;

/// In the order in which their hints and hovers are shown.
pub(super) const FEATURES: &[&dyn Feature] = &[
    &super::syntax_errors::SyntaxErrors,
    &verify::names::Names,
    &verify::machine::Machine,
    &super::target_info::TargetChoice,
    &super::language::Decoding,
    &super::loops::Loops,
    &super::cost::Costs,
    &super::cse::Repeats,
    &super::domains::Domains,
    &super::pressure::Pressure,
];

/// Every range and offset, given or returned, is relative to the view's function.
pub(crate) trait Feature: Sync {
    /// Every code that this feature reports.
    #[cfg_attr(not(test), expect(dead_code, reason = "a test generates the manual"))]
    fn codes(&self) -> &'static [&'static Code] {
        &[]
    }

    /// They are cached, so they depend on nothing but the function, the options and the IR module.
    fn diagnostics(&self, _view: &View<'_>, _out: &mut Vec<Diagnostic>) {}

    /// The hints for the lines that touch `range`, of the families that the options switch on.
    fn hints(&self, _view: &View<'_>, _range: TextRange, _out: &mut Vec<Hint>) {}

    /// Adds sections of Markdown, written with the helpers of [`super::markup`].
    fn hover(&self, _view: &View<'_>, _spot: Spot, _out: &mut Vec<String>) {}

    /// The actions for `range`, other than the fixes that diagnostics carry.
    fn actions(&self, _view: &View<'_>, _range: TextRange, _out: &mut Vec<Action>) {}

    /// One edit that makes all the improvements that are safe together. It is asked for again until there is none.
    fn safe_fixes(&self, _view: &View<'_>) -> Option<Fix> {
        None
    }
}

/// A few words for the end of a line. Those of one line are joined.
#[derive(Clone, Debug, PartialEq)]
pub struct Hint {
    /// A feature gives any offset on the line; a document returns the end of its text.
    pub offset: TextSize,
    pub label: String,
}

impl Hint {
    /// A hint for the line on which `range` starts.
    pub(crate) fn new(range: TextRange, label: impl Into<String>) -> Self {
        Self { offset: range.start(), label: label.into() }
    }
}

/// What a hover is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spot {
    /// The line with the function's name.
    Function,
    /// The line with a block's label.
    Block(BlockId),
    /// An instruction's line, outside its operands.
    Instr(InstrId),
    Operand(Site),
    Elsewhere(TextSize),
}

impl Spot {
    pub(crate) fn instr(self) -> Option<InstrId> {
        match self {
            Self::Instr(instr) | Self::Operand(Site { instr, .. }) => Some(instr),
            _ => None,
        }
    }
}
