//! What the client can do, and what the server offers in return.

use mir_ide::INDENTATION_TRIGGERS;
use serde_json::{Value, json};
use tower_lsp::lsp_types::*;

use super::baseline::{PIN_BASELINE, SET_BASELINE};
use super::positions::Encoding;
use super::{analyses, authoring, explorer, language};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ClientCapabilities {
    pub(super) encoding: Encoding,
    pub(super) pulls_diagnostics: bool,
    pub(super) answers_configuration: bool,
    pub(super) related_information: bool,
    pub(super) fades: bool,
    pub(super) links_codes: bool,
    pub(super) markdown: bool,
    pub(super) action_literals: bool,
    pub(super) applies_edits: bool,
    pub(super) shows_documents: bool,
    pub(super) prepares_rename: bool,
    pub(super) label_offsets: bool,
    pub(super) active_parameter: bool,
    pub(super) enum_member_completions: bool,
    pub(super) snippets: bool,
    pub(super) nested_symbols: bool,
    pub(super) versioned_edits: bool,
    pub(super) refreshes_diagnostics: bool,
    pub(super) refreshes_hints: bool,
    pub(super) shows_lenses: bool,
    pub(super) refreshes_lenses: bool,
}

impl ClientCapabilities {
    pub(super) fn new(json: &Value) -> Self {
        let has = |path| json.pointer(path).is_some_and(|value| value == true);
        let declares = |path| json.pointer(path).is_some_and(|value| !value.is_null());
        let lists = |path, item| json.pointer(path).and_then(Value::as_array).is_some_and(|list| list.contains(&item));
        Self {
            encoding: if lists("/general/positionEncodings", json!("utf-8")) {
                Encoding::Utf8
            } else {
                Encoding::Utf16
            },
            pulls_diagnostics: declares("/textDocument/diagnostic"),
            answers_configuration: has("/workspace/configuration"),
            markdown: lists("/textDocument/hover/contentFormat", json!("markdown")),
            related_information: has("/textDocument/publishDiagnostics/relatedInformation")
                || has("/textDocument/diagnostic/relatedInformation"),
            links_codes: has("/textDocument/publishDiagnostics/codeDescriptionSupport"),
            fades: [
                "/textDocument/publishDiagnostics/tagSupport/valueSet",
                "/textDocument/diagnostic/tagSupport/valueSet",
            ]
            .into_iter()
            .any(|path| lists(path, json!(DiagnosticTag::UNNECESSARY))),
            action_literals: declares("/textDocument/codeAction/codeActionLiteralSupport"),
            applies_edits: has("/workspace/applyEdit"),
            shows_documents: has("/window/showDocument/support"),
            prepares_rename: has("/textDocument/rename/prepareSupport"),
            label_offsets: has(
                "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ),
            active_parameter: has("/textDocument/signatureHelp/signatureInformation/activeParameterSupport"),
            enum_member_completions: declares("/textDocument/completion/completionItemKind/valueSet"),
            snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            nested_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            refreshes_diagnostics: has("/workspace/diagnostics/refreshSupport"),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport"),
            shows_lenses: declares("/textDocument/codeLens"),
            refreshes_lenses: has("/workspace/codeLens/refreshSupport"),
        }
    }

    pub(super) fn offer(self) -> ServerCapabilities {
        let strings = |all: &[&str]| all.iter().map(|&text| text.to_owned()).collect::<Vec<_>>();
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(TextDocumentSyncSaveOptions::Supported(true)),
            ..Default::default()
        };
        let action_kinds = vec![
            CodeActionKind::QUICKFIX,
            CodeActionKind::REFACTOR_REWRITE,
            analyses::FIX_ALL,
            explorer::KIND,
            authoring::KIND,
        ];
        let mut commands = strings(&[SET_BASELINE, PIN_BASELINE, authoring::AUTHOR, super::compile::DUMP]);
        commands.extend((self.applies_edits && !self.action_literals).then(|| analyses::APPLY_EDIT.to_owned()));
        commands.extend(self.shows_documents.then(|| explorer::EXPLORE.to_owned()));
        let tokens = SemanticTokensOptions {
            legend: language::legend(),
            range: Some(true),
            full: Some(SemanticTokensFullOptions::Bool(true)),
            ..Default::default()
        };
        ServerCapabilities {
            position_encoding: Some(match self.encoding {
                Encoding::Utf8 => PositionEncodingKind::UTF8,
                Encoding::Utf16 => PositionEncodingKind::UTF16,
            }),
            text_document_sync: Some(sync.into()),
            diagnostic_provider: self
                .pulls_diagnostics
                .then(|| DiagnosticServerCapabilities::Options(Default::default())),
            hover_provider: Some(true.into()),
            inlay_hint_provider: Some(OneOf::Right(InlayHintServerCapabilities::Options(InlayHintOptions {
                resolve_provider: Some(true),
                ..Default::default()
            }))),
            code_action_provider: Some(match self.action_literals {
                true => CodeActionOptions { code_action_kinds: Some(action_kinds), ..Default::default() }.into(),
                false => self.applies_edits.into(),
            }),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
            execute_command_provider: Some(ExecuteCommandOptions { commands, ..Default::default() }),
            definition_provider: Some(OneOf::Left(true)),
            references_provider: Some(OneOf::Left(true)),
            document_highlight_provider: Some(OneOf::Left(true)),
            document_symbol_provider: Some(OneOf::Left(true)),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                    supported: Some(true),
                    change_notifications: Some(OneOf::Left(true)),
                }),
                file_operations: None,
            }),
            workspace_symbol_provider: Some(OneOf::Left(true)),
            folding_range_provider: Some(true.into()),
            semantic_tokens_provider: Some(tokens.into()),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(strings(&["%", "$", "@", ":", "."])),
                ..Default::default()
            }),
            document_formatting_provider: Some(OneOf::Left(true)),
            document_range_formatting_provider: Some(OneOf::Left(true)),
            document_on_type_formatting_provider: Some(DocumentOnTypeFormattingOptions {
                first_trigger_character: INDENTATION_TRIGGERS[0].to_owned(),
                more_trigger_character: Some(strings(&INDENTATION_TRIGGERS[1..])),
            }),
            signature_help_provider: Some(SignatureHelpOptions {
                trigger_characters: Some(strings(&[",", " "])),
                retrigger_characters: Some(strings(&[" "])),
                ..Default::default()
            }),
            rename_provider: Some(match self.prepares_rename {
                true => OneOf::Right(RenameOptions {
                    prepare_provider: Some(true),
                    work_done_progress_options: Default::default(),
                }),
                false => OneOf::Left(true),
            }),
            ..Default::default()
        }
    }
}
