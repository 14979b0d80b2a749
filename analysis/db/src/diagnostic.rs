//! Diagnostics, their stable codes, and their fixes.

use mir_syntax::{TextRange, TextSize};

use crate::edit::TextEdit;
use crate::history::Anchor;

/// How many other mentions of a name its diagnostic points to.
pub(crate) const MOST_RELATED: usize = 20;

/// A kind of diagnostic. Its name never changes.
#[derive(Debug)]
pub struct Code {
    pub name: &'static str,
    /// The usual severity.
    pub severity: Severity,
    /// What it means, in a sentence or two of Markdown, for the manual.
    pub summary: &'static str,
    /// A short file that gets this diagnostic. If it starts with `bb.` it is the body of an x86-64 function. It is
    /// empty where no file alone can show the diagnostic.
    pub example: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Wrong in every LLVM version.
    Error,
    /// Disagrees with the LLVM version that we describe, which the message names.
    Warning,
    Information,
    Hint,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub range: TextRange,
    pub severity: Severity,
    pub code: &'static str,
    /// Plain text.
    pub message: String,
    pub related: Vec<Related>,
    /// The range is unnecessary code.
    pub is_faded: bool,
    /// The fixes that are cheap to carry. Others are computed as actions, when asked for.
    pub fixes: Vec<Fix>,
    /// The fixes may only hide a real fault, so none is preferred.
    pub has_doubtful_fixes: bool,
    /// For a mismatch with the target's description, the name that it is about. A file has one report for each.
    pub mismatch: Option<Box<str>>,
    /// In a dump, for one that may last through several printings.
    pub(crate) anchor: Option<Anchor>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Related {
    pub range: TextRange,
    /// The range is the document's, even while the diagnostic's own is relative to a function.
    pub(crate) is_in_document: bool,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    /// They do not overlap.
    pub edits: Vec<TextEdit>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub kind: ActionKind,
    pub fix: Fix,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    QuickFix,
    /// The likeliest cure for a mistake, which an editor may apply with one key.
    PreferredFix,
    Refactor,
}

impl Severity {
    pub const ALL: [Self; 4] = [Self::Error, Self::Warning, Self::Information, Self::Hint];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|severity| severity.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Information => "information",
            Self::Hint => "hint",
        }
    }
}

impl Diagnostic {
    pub fn new(code: &Code, range: TextRange, message: impl Into<String>) -> Self {
        let Code { name: code, severity, .. } = *code;
        let message = message.into();
        Self {
            range,
            severity,
            code,
            message,
            related: Vec::new(),
            is_faded: false,
            fixes: Vec::new(),
            has_doubtful_fixes: false,
            mismatch: None,
            anchor: None,
        }
    }

    pub(crate) fn about_name(self, name: &str) -> Self {
        Self { mismatch: Some(name.into()), ..self }
    }

    /// For a finding that has no fixed place. In a dump it is the same one for as long as `subject` is.
    pub fn about(self, subject: &str) -> Self {
        Self { anchor: Some(Anchor::about(subject)), ..self }
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn faded(self) -> Self {
        Self { is_faded: true, ..self }
    }

    /// `range` lies in the same function.
    pub fn with_related(mut self, range: TextRange, message: impl Into<String>) -> Self {
        self.related.push(Related { range, is_in_document: false, message: message.into() });
        self
    }

    /// Only for a diagnostic that is not cached, since an edit elsewhere moves `range`.
    pub fn with_related_in_document(mut self, range: TextRange, message: impl Into<String>) -> Self {
        self.related.push(Related { range, is_in_document: true, message: message.into() });
        self
    }

    pub fn with_each_related(self, ranges: impl IntoIterator<Item = TextRange>, message: &str) -> Self {
        ranges.into_iter().fold(self, |diagnostic, range| diagnostic.with_related(range, message))
    }

    /// Without edits there is no fix.
    pub(crate) fn with_fix(mut self, title: impl Into<String>, edits: impl IntoIterator<Item = TextEdit>) -> Self {
        let edits: Vec<_> = edits.into_iter().collect();
        self.fixes.extend((!edits.is_empty()).then(|| Fix { title: title.into(), edits }));
        self
    }

    pub fn shifted(mut self, by: TextSize) -> Self {
        self.range += by;
        self.related.iter_mut().filter(|related| !related.is_in_document).for_each(|related| related.range += by);
        self.fixes.iter_mut().for_each(|fix| fix.shift(by));
        self
    }

    /// Its fixes, the first of which is preferred unless they are doubtful.
    pub fn actions(&self) -> impl Iterator<Item = Action> {
        let first = if self.has_doubtful_fixes { ActionKind::QuickFix } else { ActionKind::PreferredFix };
        let kinds = [first].into_iter().chain(std::iter::repeat(ActionKind::QuickFix));
        self.fixes.iter().cloned().zip(kinds).map(|(fix, kind)| Action { kind, fix })
    }
}

impl Fix {
    pub fn shift(&mut self, by: TextSize) {
        self.edits.iter_mut().for_each(|edit| edit.range += by);
    }
}
