//! The requests that show the analyses: hints, hovers, lenses and actions.

use mir_analysis::{ActionKind, Fix};
use tower_lsp::lsp_types::*;

use super::snapshot::Snapshot;

pub(super) const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.mir-lsp");

pub(super) fn hints(snapshot: &Snapshot, range: Range) -> Vec<InlayHint> {
    let hints = snapshot.document.hints(snapshot.text.offsets(range), snapshot.settings.hints.families());
    let hints = hints.into_iter().map(|hint| InlayHint {
        position: snapshot.text.position(hint.offset),
        label: hint.label.into(),
        padding_left: Some(true),
        padding_right: None,
        kind: None,
        text_edits: None,
        tooltip: None,
        data: None,
    });
    // A range that ends at the start of a line does not ask for that line.
    hints
        .filter(|hint| hint.position.line < range.end.line || range.end.character > 0 || range.start >= range.end)
        .collect()
}

pub(super) fn hover(snapshot: &Snapshot, position: Position) -> Option<Hover> {
    let Snapshot { text, uri, capabilities, .. } = snapshot;
    let hover = snapshot.document.hover(text.offset(position))?;
    // Following a link of these schemes would run something.
    let can_link = capabilities.markdown && !matches!(uri.scheme(), "command" | "javascript");
    let base = uri.as_str().split('#').next().unwrap_or_default();
    let base = base.replace('\\', "%5C").replace('<', "%3C").replace('>', "%3E").replace('|', "%7C");
    let value = hover.markdown(|offset| can_link.then(|| format!("{base}#L{}", text.line(offset) + 1)));
    let kind = if capabilities.markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    Some(Hover { contents: HoverContents::Markup(MarkupContent { kind, value }), range: Some(text.range(hover.range)) })
}

pub(super) fn lenses(snapshot: &Snapshot) -> Vec<CodeLens> {
    let lens = |lens: mir_analysis::Lens| CodeLens {
        range: snapshot.text.range(lens.range),
        command: Some(Command::new(lens.title, String::new(), None)),
        data: None,
    };
    snapshot.document.lenses().into_iter().map(lens).collect()
}

pub(super) fn actions(snapshot: &Snapshot, range: Range, context: &CodeActionContext) -> CodeActionResponse {
    let is_asked_for = |kind: &CodeActionKind| {
        let kind = format!("{}.", kind.as_str());
        context.only.iter().flatten().any(|asked| kind.starts_with(&format!("{}.", asked.as_str())))
    };
    let mut actions = Vec::new();
    for action in snapshot.document.actions(snapshot.text.offsets(range)) {
        let kind = match action.kind {
            ActionKind::QuickFix => CodeActionKind::QUICKFIX,
            ActionKind::Refactor => CodeActionKind::REFACTOR_REWRITE,
        };
        if context.only.is_none() || is_asked_for(&kind) {
            actions.push((kind, action.fix));
        }
    }
    // It analyses the whole file, and editors ask for actions whenever the cursor moves.
    if is_asked_for(&FIX_ALL) {
        let fix = Fix { title: "Apply all safe fixes".to_owned(), edits: snapshot.document.fix_all_edits() };
        actions.extend((!fix.edits.is_empty()).then_some((FIX_ALL, fix)));
    }
    let convert = |(kind, fix): (CodeActionKind, Fix)| {
        let edit = Some(snapshot.workspace_edit(fix.edits));
        CodeAction { title: fix.title, kind: Some(kind), edit, ..Default::default() }.into()
    };
    actions.into_iter().map(convert).collect()
}
