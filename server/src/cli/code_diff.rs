//! An instruction diff as text. Each line starts with its mark, so that editors colour it as a diff.

use mir_db::history::run_name;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use mir_ide::json::{BlockDiff, CodeDiff, CodeLine, Renamed, Row, RowStatus};
use mir_ide::wording::{plural, signed};

use super::output::printable;

/// How many unchanged instructions are shown on each side of a change.
const CONTEXT: usize = 2;
/// Notes start in this column, unless the line is longer.
const NOTE_COLUMN: usize = 72;

/// The blocks that changed, the greatest effect on the time first. Minor changes are shown if `with_minor`, or if there
/// is no other.
pub(crate) fn render(diff: &CodeDiff, with_minor: bool) -> String {
    let bold = Style::new().bold();
    let mut text = format!("{bold}{}{bold:#}", printable(&diff.function));
    if let Some(pass) = &diff.pass {
        let others = if diff.shared { " with any unprinted passes before it" } else { "" };
        _ = write!(text, ", {}{others}, line {}", printable(&run_name(pass, diff.run)), diff.line);
    }
    _ = writeln!(text, ": {}", diff.caption);
    if !diff.renamed.is_empty() {
        _ = writeln!(text, "  {}", printable(&renamed(&diff.renamed)));
    }
    let with_minor = with_minor || diff.counts.is_idle;
    let is_change = |row: &Row| row.status != RowStatus::Unchanged && (with_minor || !row.minor);
    let by_effect = diff.blocks.iter().sorted_by(|a, b| b.effect.abs().total_cmp(&a.effect.abs()));
    by_effect.for_each(|block| write_block(&mut text, block, is_change));
    if !with_minor && diff.counts.minor > 0 {
        let minor = plural(diff.counts.minor, "minor change");
        _ = writeln!(text, "  {minor} to liveness or debug instructions, which --all-findings shows");
    }
    text
}

/// Registers that were joined into one are named together.
fn renamed(all: &[Renamed]) -> String {
    let is_join = |it: &&Renamed| matches!(&it.new[..], [only] if only.starts_with('%'));
    let (joins, others): (Vec<_>, Vec<_>) = all.iter().partition(is_join);
    let joins = joins.into_iter().sorted_by_key(|it| &it.new).chunk_by(|it| &it.new[0]);
    let joins = joins.into_iter().map(|(new, old)| format!("{} → {new}", old.map(|it| &it.old).join(" ")));
    joins.chain(others.iter().map(|it| format!("{} → {}", it.old, it.new.join(" ")))).join(", ")
}

fn write_block(text: &mut String, block: &BlockDiff, is_change: impl Fn(&Row) -> bool) {
    let is_hidden = |row: &&Row| row.status == RowStatus::Vacated || (row.new.is_none() && !is_change(row));
    let rows = block.rows.iter().filter(|row| !is_hidden(row)).collect_vec();
    if !is_change(&block.label) && !rows.iter().any(|row| is_change(row)) {
        return;
    }
    text.push('\n');
    let effect = Some(signed(block.effect)).filter(|effect| effect != "±0");
    let effect = effect.map(|effect| format!("{}/call", plural(effect, "cycle")));
    write_row(text, &block.label, is_change(&block.label), "", effect, false);
    let expanded = rows.iter().filter(|row| row.status == RowStatus::Expanded).filter_map(|row| row.old.as_ref());
    let expanded = expanded.map(|old| old.line).collect::<std::collections::HashSet<_>>();
    let mut last_shown = None;
    let mut original = None;
    for (index, row) in rows.iter().enumerate() {
        let near = &rows[index.saturating_sub(CONTEXT)..rows.len().min(index + CONTEXT + 1)];
        if !near.iter().any(|row| is_change(row)) {
            continue;
        }
        if last_shown.replace(index).map_or(0, |last| last + 1) < index {
            _ = writeln!(text, "{:>11}", "…");
        }
        let is_replaced =
            |old: &&CodeLine| expanded.contains(&old.line) || row.changes.iter().any(|it| it.kind == "opcode");
        let replaced = row.old.as_ref().filter(is_replaced);
        if let Some(old) = replaced.filter(|old| original.replace(old.line) != Some(old.line)) {
            write_line(text, '<', Some(AnsiColor::Magenta), "  ", old, "");
        }
        write_row(text, row, is_change(row), "  ", None, replaced.is_some());
    }
}

/// `is_replacement` if the old instruction stands above it.
fn write_row(text: &mut String, row: &Row, is_change: bool, indent: &str, note: Option<String>, is_replacement: bool) {
    let Some(line) = row.new.as_ref().or(row.old.as_ref()) else { return };
    let (mark, colour) = match row.status {
        _ if !is_change => (' ', None),
        _ if is_replacement => ('>', Some(AnsiColor::Magenta)),
        RowStatus::Erased => ('-', Some(AnsiColor::Red)),
        RowStatus::Added => ('+', Some(AnsiColor::Green)),
        RowStatus::Moved => ('^', Some(AnsiColor::Cyan)),
        _ => ('!', Some(AnsiColor::Yellow)),
    };
    let moved_from = if is_change && row.status == RowStatus::Moved { row.old.as_ref() } else { None };
    let from = moved_from.map(|old| match old.block == line.block {
        true => format!("moved from line {}", old.line),
        false => format!("moved from {}, line {}", old.block, old.line),
    });
    let changes = row.changes.iter().filter(|it| is_change && !is_replacement && (row.minor || it.kind != "liveness"));
    let notes = from.into_iter().chain(changes.map(ToString::to_string)).chain(note).join(", ");
    write_line(text, mark, colour, indent, line, &notes);
}

fn write_line(text: &mut String, mark: char, colour: Option<AnsiColor>, indent: &str, line: &CodeLine, notes: &str) {
    let style = colour.map_or(Style::new(), AnsiColor::on_default);
    let dim = Style::new().dimmed();
    let code = format!("{indent}{}", printable(&line.text));
    _ = write!(text, "{style}{mark}{style:#}{dim}{:>6}{dim:#}  {style}{code}{style:#}", line.line);
    if !notes.is_empty() {
        let gap = NOTE_COLUMN.saturating_sub(code.chars().count()).max(2);
        _ = write!(text, "{:gap$}{dim}; {}{dim:#}", "", printable(notes));
    }
    text.push('\n');
}
