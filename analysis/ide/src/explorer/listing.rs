//! An instruction diff as rows, in which both versions can be read from top to bottom.

use itertools::Itertools;
use mir_db::behaviour::Version;
use mir_db::history::readable_name;
use mir_model::cancel::checkpoint;
use mir_model::ids::{BlockId, Id, IdVec, InstrId, ids};
use mir_model::ir::Function;
use mir_passes::cost::Region;
use mir_passes::diff::{Change, ChangeKind, Fate, InstrDiff};
use mir_syntax::{TextRange, TextSize};

use super::caption;
use crate::Document;
use crate::cost::{rounded, time_delta};
use crate::json::{BlockDiff, CodeDiff, CodeLine, Counts, LossReport, Renamed, Row, RowChange, RowStatus, Span};

/// One of two versions of a function.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub document: &'a Document,
    pub function: usize,
    /// The line number of an offset in the document.
    pub line_of: &'a dyn Fn(TextSize) -> u32,
}

struct Listing<'a> {
    diff: &'a InstrDiff,
    /// The old and the new.
    sides: [(Side<'a>, &'a Function); 2],
}

impl Side<'_> {
    /// From `old` to this, both on this one's CPU.
    pub fn code_diff(self, old: Self) -> CodeDiff {
        let Self { document, function, .. } = self;
        let is_step = std::ptr::eq(document, old.document) && document.previous(function) == Some(old.function);
        let comparison = match is_step {
            true => document.compare_same_source(function, Version { document, function: old.function }),
            false => document.compare(function, old.document, old.function),
        };
        let change = comparison.change(Region::Function);
        let (before, after) = (comparison.baseline.facts(), document.passing_view(function));
        let diff = comparison.instrs();
        let listing = Listing { diff, sides: [(old, &before.function), (self, &after.function)] };
        let erased = before.function.blocks().scan(None, |above, block| {
            *above = diff.blocks.to_new[block].or(*above);
            Some((*above, block))
        });
        let mut erased = erased.filter(|&(_, block)| diff.blocks.to_new[block].is_none()).into_group_map();
        let mut blocks = Vec::new();
        for new in [None].into_iter().chain(after.function.blocks().map(Some)) {
            checkpoint();
            let pair = new.map(|new| (diff.blocks.to_old[new], Some(new)));
            let gone = erased.remove(&new).into_iter().flatten().map(|old| (Some(old), None));
            blocks.extend(pair.into_iter().chain(gone).map(|(old, new)| {
                let [was, is] = [(&comparison.baseline, old), (&comparison.current, new)]
                    .map(|(costs, block)| block.map_or(0.0, |block| costs.weighted_time(block)));
                let effect = if change.behaves_otherwise { 0.0 } else { rounded(is - was) };
                BlockDiff { label: listing.label(old, new), effect, rows: listing.rows(old, new) }
            }));
        }
        let delta = time_delta(&change);
        CodeDiff {
            function: readable_name(&document.function_label(function)),
            pass: is_step.then(|| document.pass(function).name),
            run: document.run(function).filter(|_| is_step),
            shared: is_step && document.has_unprinted_passes(function, &comparison),
            line: self.first_line(),
            delta,
            caption: if change.behaves_otherwise {
                format!("other behaviour · {}", Counts::from(diff.counts))
            } else {
                caption(delta, diff.counts.into())
            },
            counts: diff.counts.into(),
            renamed: diff.renamed.iter().cloned().map(|(old, new)| Renamed { old, new }).collect(),
            blocks,
        }
    }

    /// What this has lost of the variables and lines of `old`.
    pub fn lost(self, old: Self) -> Vec<LossReport> {
        let Self { document, function, line_of } = self;
        let is_step = std::ptr::eq(document, old.document) && document.previous(function) == Some(old.function);
        let old = if is_step {
            document.input_for_losses(function)
        } else {
            Some(Version { document: old.document, function: old.function })
        };
        old.map(|old| crate::source::lost(document, function, old, line_of)).unwrap_or_default()
    }

    /// What the pass that made this printing did. `None` for a function's first.
    pub fn pass_diff(self) -> Option<CodeDiff> {
        Some(self.code_diff(Self { function: self.document.previous(self.function)?, ..self }))
    }

    pub(super) fn first_line(self) -> u32 {
        (self.line_of)(self.document.function_range(self.function).start())
    }

    pub(super) fn text(&self) -> &str {
        &self.document.function_chunk(self.function).1.text
    }

    pub(super) fn line(self, range: TextRange, block: String) -> CodeLine {
        let line = (self.line_of)(self.document.function_chunk(self.function).0 + range.start());
        CodeLine { line, block, text: self.text()[range].to_owned() }
    }
}

impl Listing<'_> {
    fn label(&self, old: Option<BlockId>, new: Option<BlockId>) -> Row {
        let places = [0, 1].map(|side| [old, new][side].map(|it| (self.sides[side].1.block_syntax(it).header, it)));
        match new {
            Some(new) => self.row(Some(self.diff.block_fates[new]), places, &self.diff.block_changes[new]),
            None => self.row(None, places, &[]),
        }
    }

    /// An old instruction that is not in its place comes before the new ones that took that place.
    fn rows(&self, old: Option<BlockId>, new: Option<BlockId>) -> Vec<Row> {
        let InstrDiff { instrs, fates, .. } = self.diff;
        let [before, after] = [0, 1].map(|side| [old, new][side].map_or(0..0, |it| self.sides[side].1.span(it)));
        let is_in_place = |instr: &InstrId| is_in_place(fates, *instr);
        let mut before = ids::<InstrId>(before).peekable();
        let mut rows = Vec::new();
        let mut left_before = |end: Option<InstrId>, rows: &mut Vec<Row>| {
            let passed = std::iter::from_fn(|| before.next_if(|it| end.is_none_or(|end| it.index() <= end.index())));
            let gone = passed.filter(|&it| instrs.to_new[it].as_ref().is_none_or(|it| !is_in_place(it)));
            // A line that could not be read is not known to be erased.
            let gone =
                gone.filter(|&it| !self.sides[0].1.syntax.is_dump || !self.sides[0].1.instr_syntax(it).is_broken);
            rows.extend(gone.map(|it| match self.instr(Some(it), instrs.to_new[it]) {
                row if row.new.is_some() => Row { status: RowStatus::Vacated, changes: Vec::new(), ..row },
                row => row,
            }));
        };
        for run in ids::<InstrId>(after).collect_vec().split_inclusive(is_in_place) {
            left_before(run.last().copied().filter(is_in_place).and_then(|it| instrs.to_old[it]), &mut rows);
            rows.extend(run.iter().map(|&instr| match fates[instr] {
                Fate::Expanded(original) => self.instr(Some(original), Some(instr)),
                _ => self.instr(instrs.to_old[instr], Some(instr)),
            }));
        }
        left_before(None, &mut rows);
        rows
    }

    fn instr(&self, old: Option<InstrId>, new: Option<InstrId>) -> Row {
        let sides = [0, 1].map(|side| [old, new][side].map(|instr| (self.sides[side].1, instr)));
        let places =
            sides.map(|side| side.map(|(function, it)| (function.instr_syntax(it).range, function.parent(it))));
        let row = self.row(new.map(|it| self.diff.fates[it]), places, new.map_or(&[], |it| &self.diff.changes[it]));
        let is_debug = sides.iter().flatten().any(|(function, instr)| function.is_debug(*instr));
        Row { minor: row.minor || (is_debug && row.status != RowStatus::Unchanged), ..row }
    }

    /// What has no `fate` was erased.
    fn row(&self, fate: Option<Fate>, places: [Option<(TextRange, BlockId)>; 2], changes: &[Change]) -> Row {
        let status = match fate {
            None => RowStatus::Erased,
            Some(Fate::Unchanged) => RowStatus::Unchanged,
            Some(Fate::Touched | Fate::Rewritten) => RowStatus::Rewritten,
            Some(Fate::Moved) => RowStatus::Moved,
            Some(Fate::Added) => RowStatus::Added,
            Some(Fate::Expanded(_)) => RowStatus::Expanded,
        };
        let [old, new] = [0, 1].map(|index| {
            let (side, function) = self.sides[index];
            places[index].map(|(range, block)| side.line(range, function.block_name(block).to_string()))
        });
        let rows = [0, 1].map(|side| (&*self.sides[side].1.text, places[side].map(|it| it.0).unwrap_or_default()));
        let listed = changes.iter().filter(|change| change.kind != ChangeKind::Assignment);
        Row {
            status,
            minor: fate == Some(Fate::Touched),
            old,
            new,
            changes: listed.map(|it| row_change(it, rows)).collect(),
        }
    }
}

fn is_in_place(fates: &IdVec<InstrId, Fate>, instr: InstrId) -> bool {
    matches!(fates[instr], Fate::Unchanged | Fate::Touched | Fate::Rewritten)
}

/// `rows` are the old and the new function's text, each with the range of the row.
pub(super) fn row_change(change: &Change, rows: [(&str, TextRange); 2]) -> RowChange {
    let [old, new] = [(change.old, rows[0]), (change.new, rows[1])].map(|(range, (text, row))| {
        let range = range?;
        let start = row.contains_range(range).then(|| text[TextRange::new(row.start(), range.start())].chars().count());
        Some(Span { text: text[range].to_owned(), start })
    });
    let kind = match change.kind {
        ChangeKind::Opcode => "opcode",
        ChangeKind::Operand => "operand",
        ChangeKind::Flags => "flags",
        ChangeKind::Class => "class",
        ChangeKind::Memory => "memory",
        ChangeKind::Successors => "successors",
        ChangeKind::Attributes => "attributes",
        ChangeKind::Liveness => "liveness",
        ChangeKind::Assignment => "assignment",
    };
    RowChange { kind, old, new }
}
