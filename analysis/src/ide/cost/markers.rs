//! Mistakes in the comments that mark regions, and the action that writes such comments.

use mir_syntax::regions::MarkerErrorKind;
use mir_syntax::{TextRange, line_at, whole_lines};
use rustc_hash::FxHashSet;

use crate::diagnostic::edits::line_end;
use crate::ide::{Action, ActionKind, Code, Diagnostic, Fix, Severity, TextEdit, View};

pub(super) const REGION_MARKER: Code = Code {
    name: "region-marker",
    severity: Severity::Error,
    summary: "A comment that marks a cost region is malformed, misplaced or without its other end.",
    example: "bb.0:\n  ; mir-region-begin hot\n  RET 0\n",
};

pub(super) const REGION_AUX: Code = Code {
    name: "region-aux",
    severity: Severity::Error,
    summary: "An auxiliary instruction is in no region, or its region's indexes do not run 0, 1, 2 and so on.",
    example: "bb.0:\n  RET 0 ; mir-region exit mir-aux 1\n",
};

pub(super) const REGION_FORMAT: Code = Code {
    name: "region-format",
    severity: Severity::Information,
    summary: "The function's region comments are in a format version that this release does not read.",
    example: "bb.0:\n  ; mir-region-format 2\n  RET 0\n",
};

pub(super) fn diagnostics(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    for error in &view.markers().errors {
        let code = match error.kind {
            MarkerErrorKind::Region => &REGION_MARKER,
            MarkerErrorKind::Aux => &REGION_AUX,
            MarkerErrorKind::Format => &REGION_FORMAT,
        };
        out.push(Diagnostic::new(code, error.range, &error.message).with_each_related(error.first, "the first one"));
    }
}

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
