//! Instruction diffs and traces, for the commands and the protocol alike. So each field's name is one word.

use std::fmt::{self, Display};

use itertools::Itertools;
pub use mir_db::history::Event;
use mir_passes::diff;
use serde::Serialize;

use super::TimeDelta;
use crate::wording::plural;

#[derive(Debug, Serialize)]
pub struct CodeDiff {
    /// The demangled name, where there is one.
    pub function: String,
    /// Between two printings of one dump, the pass that made the later.
    pub pass: Option<String>,
    /// Which run of the pass, from 0, if it has several.
    pub run: Option<usize>,
    /// Passes that are not printed may have made some of the changes.
    pub shared: bool,
    /// The first line of the later version.
    pub line: u32,
    pub delta: Option<TimeDelta>,
    pub counts: Counts,
    /// `delta` and `counts` in words.
    pub caption: String,
    pub renamed: Vec<Renamed>,
    /// In the later version's order. An erased block follows the one that it followed.
    pub blocks: Vec<BlockDiff>,
}

/// Each field is that of [`diff::Counts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub moved: u32,
    pub rewritten: u32,
    pub erased: u32,
    pub added: u32,
    pub blocks: u32,
    pub renamed: u32,
    pub minor: u32,
    /// The code is the same, minor changes apart.
    #[serde(skip)]
    pub is_idle: bool,
}

#[derive(Debug, Serialize)]
pub struct Renamed {
    pub old: String,
    pub new: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct BlockDiff {
    pub label: Row,
    /// The change in the block's cycles for each call.
    pub effect: f64,
    pub rows: Vec<Row>,
}

#[derive(Debug, Serialize)]
pub struct Row {
    pub status: RowStatus,
    pub minor: bool,
    pub old: Option<CodeLine>,
    pub new: Option<CodeLine>,
    pub changes: Vec<RowChange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RowStatus {
    Unchanged,
    Rewritten,
    Moved,
    /// The old place of an instruction that has a `Moved` row too.
    Vacated,
    Erased,
    Added,
    /// One more part of what `old` became.
    Expanded,
}

#[derive(Clone, Debug, Serialize)]
pub struct CodeLine {
    pub line: u32,
    pub block: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct RowChange {
    pub kind: &'static str,
    pub old: Option<Span>,
    pub new: Option<Span>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Span {
    pub text: String,
    /// In characters from the start of the row's text; `None` if it lies on another line.
    pub start: Option<usize>,
}

#[derive(Serialize)]
pub struct TraceReport {
    pub schema: u32,
    pub steps: Vec<TraceStep>,
}

/// What one pass did to an instruction that is followed through a dump.
#[derive(Debug, Serialize)]
pub struct TraceStep {
    pub pass: String,
    /// Which run of the pass, from 0, if it has several.
    pub run: Option<usize>,
    pub shared: bool,
    #[serde(with = "EventName")]
    pub event: Event,
    /// As it then stood. One that is erased has the banner's line, and its last text.
    #[serde(flatten)]
    pub place: CodeLine,
    /// The block that it was moved from.
    pub from: Option<String>,
    pub changes: Vec<RowChange>,
    /// The position of its printing among the document's functions.
    #[serde(skip)]
    pub printing: usize,
    #[serde(skip)]
    pub offset: u32,
}

#[derive(Serialize)]
#[serde(remote = "Event", rename_all = "lowercase")]
enum EventName {
    Found,
    Made,
    Moved,
    Rewritten,
    Expanded,
    Assigned,
    Erased,
}

impl From<diff::Counts> for Counts {
    fn from(counts: diff::Counts) -> Self {
        let diff::Counts { moved, rewritten, erased, added, blocks, renamed, minor } = counts;
        Self { moved, rewritten, erased, added, blocks, renamed, minor, is_idle: counts.is_idle() }
    }
}

/// `3 moved, 1 erased`
impl Display for Counts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all =
            [(self.moved, "moved"), (self.rewritten, "rewritten"), (self.erased, "erased"), (self.added, "added")];
        let mut parts = all.iter().filter(|it| it.0 > 0).map(|(count, verb)| format!("{count} {verb}")).collect_vec();
        parts.extend((self.blocks > 0).then(|| format!("{} changed", plural(self.blocks, "block"))));
        parts.extend((self.renamed > 0).then(|| format!("{} renamed", self.renamed)));
        match self.minor {
            _ if !parts.is_empty() => out.write_str(&parts.join(", ")),
            0 => out.write_str("no change"),
            minor => out.write_str(&plural(minor, "minor change")),
        }
    }
}

/// `%6 → %5`, `+nsw` or `−implicit $eflags`
impl Display for RowChange {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.old, &self.new) {
            (Some(old), Some(new)) => write!(out, "{} → {}", old.text, new.text),
            (Some(old), None) => write!(out, "−{}", old.text),
            (None, Some(new)) => write!(out, "+{}", new.text),
            (None, None) => out.write_str(self.kind),
        }
    }
}

impl TraceStep {
    /// `moved from bb.2 to bb.1`
    pub fn verb(&self) -> String {
        match (self.event, &self.from) {
            (Event::Moved, Some(from)) => format!("moved from {from} to {}", self.place.block),
            (Event::Moved, None) => format!("moved within {}", self.place.block),
            (Event::Found, _) => "already there".into(),
            (Event::Made, _) => "made".into(),
            (Event::Rewritten, _) => "rewritten".into(),
            (Event::Expanded, _) => "expanded".into(),
            (Event::Assigned, _) => "assigned".into(),
            (Event::Erased, _) => "erased".into(),
        }
    }
}
