//! The requests that show the analyses: hints, hovers, lenses and actions.

use itertools::Itertools;
use mir_db::{ActionKind, Cancel, Fix};
use mir_ide::{HintQuery, Hints};
use serde_json::{Value, json};
use tower_lsp::jsonrpc;
use tower_lsp::lsp_types::*;

use super::snapshot::Snapshot;
use super::{Server, authoring, compile, explorer, plain_text, uris};

const SWITCH_OFF: CodeActionKind = CodeActionKind::new("quickfix.switchOff");
pub(super) const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.mir-lsp");
/// Stands for an action where the client takes no `CodeAction`. Its argument is the edit.
pub(super) const APPLY_EDIT: &str = "mir-lsp.applyEdit";

pub(super) fn hints(snapshot: &Snapshot, range: Range, cancel: &Cancel) -> Vec<InlayHint> {
    let mut families = snapshot.settings.hints.families();
    families.set(Hints::FUNCTION_DELTA, !snapshot.capabilities.shows_lenses);
    let query = HintQuery::new(&snapshot.document, snapshot.text.offsets(range), families);
    let hints = std::thread::scope(|scope| {
        scope.spawn(|| cancel.run(|| query.work_backwards()));
        query.hints()
    });
    let hints = hints.into_iter().map(|hint| InlayHint {
        position: snapshot.text.position(hint.offset),
        label: hint.label.into(),
        padding_left: Some(true),
        padding_right: None,
        kind: None,
        text_edits: None,
        tooltip: None,
        data: Some(json!(snapshot.uri)),
    });
    // A range that ends at the start of a line does not ask for that line.
    hints
        .filter(|hint| hint.position.line < range.end.line || range.end.character > 0 || range.start >= range.end)
        .collect()
}

pub(super) fn hint_tooltip(snapshot: &Snapshot, position: Position) -> Option<InlayHintTooltip> {
    let hover = mir_ide::hint_hover(&snapshot.document, snapshot.text.offset(position))?;
    Some(InlayHintTooltip::MarkupContent(markup(snapshot, hover)))
}

pub(super) fn hover(snapshot: &Snapshot, position: Position) -> Option<Hover> {
    let hover = mir_ide::hover(&snapshot.document, snapshot.text.offset(position))?;
    Some(Hover {
        range: Some(snapshot.text.range(hover.range)),
        contents: HoverContents::Markup(markup(snapshot, hover)),
    })
}

fn markup(snapshot: &Snapshot, mut hover: mir_ide::Hover) -> MarkupContent {
    let Snapshot { text, uri, capabilities, document, .. } = snapshot;
    hover.add_source(document, |directory, file| snapshot.open_source(directory, file));
    let uri = uris::original(uri);
    // Following a link of these schemes would run something.
    let is_safe = Url::parse(&uri).is_ok_and(|uri| !matches!(uri.scheme(), "command" | "javascript"));
    let can_link = capabilities.markdown && is_safe && !uri.contains(char::is_control);
    let base = uri.split('#').next().unwrap_or_default();
    let base = base.replace('\\', "%5C").replace('<', "%3C").replace('>', "%3E").replace('|', "%7C");
    let markdown = hover.markdown(|offset| can_link.then(|| format!("{base}#L{}", text.line(offset) + 1)));
    let (kind, value) = match capabilities.markdown {
        true => (MarkupKind::Markdown, markdown),
        false => (MarkupKind::PlainText, plain_text::from_markdown(&markdown)),
    };
    MarkupContent { kind, value }
}

pub(super) fn lenses(snapshot: &Snapshot) -> Vec<CodeLens> {
    let lens = |lens: mir_ide::Lens| CodeLens {
        range: snapshot.text.range(lens.range),
        command: Some(Command::new(lens.title, String::new(), None)),
        data: None,
    };
    authoring::lenses(snapshot).into_iter().chain(mir_ide::lenses(&snapshot.document).into_iter().map(lens)).collect()
}

pub(super) fn actions(snapshot: &Snapshot, range: Range, context: &CodeActionContext) -> CodeActionResponse {
    let is_asked_for = |kind: &CodeActionKind| {
        let kind = format!("{}.", kind.as_str());
        context.only.iter().flatten().any(|asked| kind.starts_with(&format!("{}.", asked.as_str())))
    };
    let mut actions = Vec::new();
    for action in mir_ide::actions(&snapshot.document, snapshot.text.offsets(range)) {
        let kind = match action.kind {
            ActionKind::QuickFix | ActionKind::PreferredFix => CodeActionKind::QUICKFIX,
            ActionKind::Refactor => CodeActionKind::REFACTOR_REWRITE,
        };
        if context.only.is_none() || is_asked_for(&kind) {
            actions.push((kind, action.fix, action.kind == ActionKind::PreferredFix));
        }
    }
    if context.only.is_none() || is_asked_for(&SWITCH_OFF) {
        for found in context.diagnostics.iter().unique_by(|found| (found.code.clone(), found.range.start.line)) {
            let Some(NumberOrString::String(code)) = &found.code else { continue };
            let fixes = mir_ide::switch_off(&snapshot.document, code, snapshot.text.offsets(found.range).start());
            actions.extend(fixes.into_iter().map(|fix| (SWITCH_OFF, fix, false)));
        }
    }
    // It analyses the whole file, and editors ask for actions whenever the cursor moves. On saving it would take out of
    // a test the very code that the test is about.
    if is_asked_for(&FIX_ALL) && context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC) {
        let fix = Fix { title: "Apply all safe fixes".to_owned(), edits: mir_ide::fix_all_edits(&snapshot.document) };
        actions.extend((!fix.edits.is_empty()).then_some((FIX_ALL, fix, false)));
    }
    let convert = |(kind, fix, is_preferred): (CodeActionKind, Fix, bool)| {
        let edit = snapshot.workspace_edit(fix.edits);
        if snapshot.capabilities.action_literals {
            return Some(
                CodeAction {
                    title: fix.title,
                    kind: Some(kind),
                    edit: Some(edit),
                    is_preferred: is_preferred.then_some(true),
                    ..Default::default()
                }
                .into(),
            );
        }
        let command = Command::new(fix.title, APPLY_EDIT.to_owned(), Some(vec![json!(edit)]));
        snapshot.capabilities.applies_edits.then(|| command.into())
    };
    // An editor may run every source action on save.
    let is_invoked = context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC);
    let offers = |kind: &CodeActionKind| is_invoked && (context.only.is_none() || is_asked_for(kind));
    let mut commands = Vec::new();
    if offers(&explorer::KIND) {
        let all = explorer::commands(snapshot, range.start).into_iter().chain(compile::command(snapshot));
        commands.extend(all.map(|it| (explorer::KIND, it)));
    }
    if offers(&authoring::KIND) {
        let all = authoring::commands(snapshot, range.start, context.only.is_some());
        commands.extend(all.into_iter().map(|it| (authoring::KIND, it)));
    }
    let wrap = |(kind, command): (CodeActionKind, Command)| match snapshot.capabilities.action_literals {
        true => {
            CodeAction { title: command.title.clone(), kind: Some(kind), command: Some(command), ..Default::default() }
                .into()
        }
        false => command.into(),
    };
    actions.into_iter().filter_map(convert).chain(commands.into_iter().map(wrap)).collect()
}

impl Server {
    pub(super) fn apply_edit(&self, arguments: Vec<Value>) -> jsonrpc::Result<()> {
        let invalid = |error| jsonrpc::Error::invalid_params(format!("{APPLY_EDIT}: {error}"));
        let edit = arguments.into_iter().next().unwrap_or_default();
        let edit = serde_json::from_value(edit).map_err(invalid)?;
        let client = self.client.clone();
        // The answer does not wait for the client's, which a `shutdown` in between would never let in.
        tokio::spawn(async move { client.apply_edit(edit).await });
        Ok(())
    }
}
