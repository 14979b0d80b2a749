//! The action that writes the comments which mark a region.

use mir_db::edit::text::line_end;
use mir_syntax::{TextRange, line_at, whole_lines};
use rustc_hash::FxHashSet;

use crate::{Action, ActionKind, Fix, TextEdit, View};

/// Not offered for a bare cursor, which would put a light bulb on every line.
pub(super) fn mark_selection(view: &View<'_>, selection: TextRange) -> Option<Action> {
    if selection.is_empty() || view.function.syntax.is_dump {
        return None;
    }
    let markers = view.markers();
    let ranges = view.function.instrs_in(selection).map(|instr| view.function.instr_syntax(instr).range);
    let mut selected = ranges.filter(|range| range.intersect(selection).is_some_and(|common| !common.is_empty()));
    let first = selected.next()?;
    let last = selected.next_back().unwrap_or(first);
    let top = line_at(view.text(), first.start());
    let lines = whole_lines(view.text(), first.cover(last));
    let nests =
        |&span: &TextRange| span.intersect(lines).is_none() || span.contains_range(lines) || lines.contains_range(span);
    if !markers.errors.is_empty() || !markers.spans.iter().all(nests) {
        return None;
    }
    let taken: FxHashSet<_> = markers.regions.iter().map(|region| region.name.as_str()).collect();
    let name = (1..).map(|number| format!("region-{number}")).find(|name| !taken.contains(name.as_str()))?;
    let indent = &top.text[..top.indent()];
    let end = line_end(view.text());
    let edits = vec![
        TextEdit::insert(lines.start(), format!("{indent}; mir-region-begin {name}{end}")),
        TextEdit::insert(lines.end(), format!("{end}{indent}; mir-region-end")),
    ];
    Some(Action { kind: ActionKind::Refactor, fix: Fix { title: "Mark the selection as a cost region".into(), edits } })
}
