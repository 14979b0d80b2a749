//! What the client can do, and what the server offers in return.

use tower_lsp::lsp_types::*;

use super::baseline::{PIN_BASELINE, SET_BASELINE};
use super::positions::Encoding;
use super::{analyses, language};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ClientCapabilities {
    pub(super) encoding: Encoding,
    pub(super) pulls_diagnostics: bool,
    pub(super) answers_configuration: bool,
    pub(super) markdown: bool,
    pub(super) snippets: bool,
    pub(super) nested_symbols: bool,
    pub(super) versioned_edits: bool,
    pub(super) refreshes_diagnostics: bool,
    pub(super) refreshes_hints: bool,
    pub(super) refreshes_lenses: bool,
}

impl ClientCapabilities {
    pub(super) fn new(client: &tower_lsp::lsp_types::ClientCapabilities) -> Self {
        let json = serde_json::to_value(client).unwrap_or_default();
        let has = |path| json.pointer(path).is_some_and(|value| value == true);
        let lists = |path, item: &str| {
            json.pointer(path).and_then(|list| list.as_array()).is_some_and(|list| list.iter().any(|x| x == item))
        };
        Self {
            encoding: if lists("/general/positionEncodings", "utf-8") { Encoding::Utf8 } else { Encoding::Utf16 },
            pulls_diagnostics: json.pointer("/textDocument/diagnostic").is_some(),
            answers_configuration: has("/workspace/configuration"),
            markdown: lists("/textDocument/hover/contentFormat", "markdown"),
            snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            nested_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            refreshes_diagnostics: has("/workspace/diagnostic/refreshSupport"),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport"),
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
        let action_kinds = vec![CodeActionKind::QUICKFIX, CodeActionKind::REFACTOR_REWRITE, analyses::FIX_ALL];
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
            inlay_hint_provider: Some(OneOf::Left(true)),
            code_action_provider: Some(
                CodeActionOptions { code_action_kinds: Some(action_kinds), ..Default::default() }.into(),
            ),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: strings(&[SET_BASELINE, PIN_BASELINE]),
                ..Default::default()
            }),
            definition_provider: Some(OneOf::Left(true)),
            references_provider: Some(OneOf::Left(true)),
            document_highlight_provider: Some(OneOf::Left(true)),
            document_symbol_provider: Some(OneOf::Left(true)),
            workspace_symbol_provider: Some(OneOf::Left(true)),
            folding_range_provider: Some(true.into()),
            semantic_tokens_provider: Some(tokens.into()),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(strings(&["%", "$", "@", ":", "."])),
                ..Default::default()
            }),
            signature_help_provider: Some(SignatureHelpOptions {
                trigger_characters: Some(strings(&[","])),
                retrigger_characters: Some(strings(&[" "])),
                ..Default::default()
            }),
            rename_provider: Some(OneOf::Right(RenameOptions {
                prepare_provider: Some(true),
                work_done_progress_options: Default::default(),
            })),
            ..Default::default()
        }
    }
}
