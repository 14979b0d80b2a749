//! The rows of `registers:`.

use itertools::Itertools;
use mir_model::ir::{Function, VReg};
use mir_syntax::ast::RegisterRow;
use mir_syntax::schema::{REGISTER, Shape};
use mir_syntax::{TextRange, TextSize, line_at, lines_touching};

use super::text::edited_part;
use super::{FunctionEditor, TextEdit};

impl FunctionEditor<'_> {
    /// An operand states the class from now on. A row that [shares a line](has_own_lines) stays.
    pub fn drop_row(&mut self, vreg: VReg) {
        self.rowless.insert(vreg);
    }

    /// Drops the key too if it had no rows to begin with.
    pub(crate) fn drop_empty_rows(&mut self) {
        self.drops_empty_rows = true;
    }

    /// By the registers' new numbers.
    pub fn sort_rows(&mut self) {
        self.sorts_rows = true;
    }

    pub(super) fn keeps_row(&self, vreg: VReg) -> bool {
        let row = self.function.vreg_row(vreg);
        row.is_some_and(|row| !self.rowless.contains(&vreg) || !has_own_lines(&self.function.text, row))
    }

    /// The edits that delete rows, and that put the others in order with the `inner` edits made.
    pub(super) fn moved_rows(&self, inner: &[TextEdit]) -> Vec<TextEdit> {
        let function = self.function;
        let text = &function.text;
        let all = &function.syntax.registers;
        let gone = self.rowless.iter().filter(|&&vreg| !self.keeps_row(vreg)).filter_map(|&it| function.vreg_row(it));
        let mut edits =
            gone.clone().flat_map(|row| without_comments(text, row.range)).map(TextEdit::delete).collect_vec();
        if gone.count() == all.len() && (self.drops_empty_rows || !all.is_empty()) {
            edits.extend(bare_key(function).map(TextEdit::delete));
        }
        let are_apart = || all.is_sorted_by(|a, b| a.range.end() <= b.range.start());
        if self.sorts_rows && !function.syntax.header_is_broken && are_apart() {
            let kept = function
                .vregs
                .ids()
                .filter(|&it| self.keeps_row(it))
                .filter_map(|it| Some((it, function.vreg_row(it)?)));
            let number = |&(vreg, row): &(VReg, &RegisterRow)| {
                self.names.get(&vreg).and_then(|name| name.parse().ok()).unwrap_or(row.number)
            };
            for ((_, place), (_, row)) in kept.clone().zip(kept.sorted_by_cached_key(number)) {
                edits.push(TextEdit::replace(place.range, edited_part(text, row.range, inner)));
            }
        }
        edits
    }
}

/// Whether the row is an item of a block list, and so can be deleted.
pub(crate) fn has_own_lines(text: &str, row: &RegisterRow) -> bool {
    let first = line_at(text, row.range.start());
    first.content_range().start() == row.range.start() && first.content().starts_with('-')
}

/// Whether the row says nothing but its number and its class.
pub(crate) fn is_plain(row: &RegisterRow) -> bool {
    let Shape::Map(keys) = REGISTER else { return false };
    row.node.iter().flat_map(|node| node.entries()).all(|entry| {
        keys.iter().any(|key| *key.name == *entry.key && (key.is_required || key.is_default(&entry.value)))
    })
}

/// The lines of `row`, but for their comments.
fn without_comments(text: &str, row: TextRange) -> impl Iterator<Item = TextRange> {
    lines_touching(text, row).filter_map(|line| match line.content().find('#') {
        Some(0) => None,
        Some(comment) => Some(TextRange::at(line.content_range().start(), TextSize::new(comment as u32))),
        None => Some(line.full_range()),
    })
}

/// The line `registers:`, unless more stands on it.
fn bare_key(function: &Function) -> Option<TextRange> {
    let entry = function.syntax.header.iter().find(|entry| &*entry.key == "registers")?;
    let line = line_at(&function.text, entry.key_range.start());
    matches!(line.content().split_once(':')?.1.trim_ascii(), "" | "[]").then(|| line.full_range())
}
