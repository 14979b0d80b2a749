//! Sends each of the protocol's methods to the code that does it.

use serde_json::Value;
use tower_lsp::LanguageServer;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use super::worker::{failed, on_worker};
use super::{Server, analyses, authoring, compile, diagnostics, explorer, language};

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let info = ServerInfo { name: "mir-lsp".to_owned(), version: Some(env!("CARGO_PKG_VERSION").to_owned()) };
        Ok(InitializeResult { capabilities: self.start(&params), server_info: Some(info) })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.started();
    }

    async fn shutdown(&self) -> Result<()> {
        let mut session = self.session();
        session.files.clear();
        session.scratch = None;
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.settings_changed(params.settings);
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.add_folders(params.event.added);
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.change(params);
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.save(params.text_document.uri);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.close(params.text_document.uri);
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        match params.command.as_str() {
            analyses::APPLY_EDIT => self.apply_edit(params.arguments)?,
            authoring::AUTHOR => return self.author(params.arguments).await,
            compile::DUMP => return self.dump(params.arguments).await.map(Some),
            explorer::EXPLORE => return self.explore(params.arguments).await,
            _ => self.run_command(params).await?,
        }
        Ok(None)
    }

    async fn diagnostic(&self, params: DocumentDiagnosticParams) -> Result<DocumentDiagnosticReportResult> {
        let items =
            self.query(&params.text_document.uri, |file, cancel| Some(diagnostics::compute(file, cancel))).await?;
        let full_document_diagnostic_report =
            FullDocumentDiagnosticReport { result_id: None, items: items.unwrap_or_default() };
        let report = RelatedFullDocumentDiagnosticReport { related_documents: None, full_document_diagnostic_report };
        Ok(DocumentDiagnosticReport::Full(report).into())
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.query(&params.text_document.uri, move |file, cancel| Some(analyses::hints(file, params.range, cancel)))
            .await
    }

    async fn inlay_hint_resolve(&self, hint: InlayHint) -> Result<InlayHint> {
        let Some(uri) = hint.data.clone().and_then(|data| serde_json::from_value(data).ok()) else { return Ok(hint) };
        let tooltip = self.query(&uri, move |file, _| analyses::hint_tooltip(file, hint.position)).await?;
        Ok(InlayHint { tooltip, ..hint })
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.query_at(params.text_document_position_params, analyses::hover).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.query(&params.text_document.uri, |file, _| Some(analyses::lenses(file))).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let CodeActionParams { text_document, range, context, .. } = params;
        self.query(&text_document.uri, move |file, _| Some(analyses::actions(file, range, &context))).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.query_at(params.text_document_position_params, |file, at| Some(language::definitions(file, at))).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let with_definitions = params.context.include_declaration;
        self.query_at(params.text_document_position, move |file, at| {
            Some(language::references(file, at, with_definitions))
        })
        .await
    }

    async fn document_highlight(&self, params: DocumentHighlightParams) -> Result<Option<Vec<DocumentHighlight>>> {
        self.query_at(params.text_document_position_params, |file, at| Some(language::highlights(file, at))).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.query(&params.text_document.uri, |file, _| Some(language::outline(file))).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        let files: Vec<_> = {
            let mut session = self.session();
            let open: Vec<_> = session.files.keys().cloned().collect();
            open.iter().filter_map(|uri| Some(session.snapshot(uri)?.0)).collect()
        };
        on_worker(move |_| Some(language::workspace_symbols(&files, &params.query))).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.query(&params.text_document.uri, |file, _| Some(language::folds(file))).await
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        self.query(&params.text_document.uri, |file, _| language::semantic_tokens(file, None).map(Into::into)).await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        let range = Some(params.range);
        self.query(&params.text_document.uri, move |file, _| language::semantic_tokens(file, range).map(Into::into))
            .await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.query_at(params.text_document_position, |file, at| Some(language::completions(file, at))).await
    }

    async fn on_type_formatting(&self, params: DocumentOnTypeFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.query_at(params.text_document_position, move |file, at| Some(language::indentation(file, at, &params.ch)))
            .await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.query(&params.text_document.uri, |file, _| Some(language::formatting(file, None))).await
    }

    async fn range_formatting(&self, params: DocumentRangeFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.query(&params.text_document.uri, move |file, _| Some(language::formatting(file, Some(params.range)))).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        self.query_at(params.text_document_position_params, language::signature).await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.query_at(params, language::prepare_rename).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let RenameParams { text_document_position, new_name, .. } = params;
        let edit =
            self.query_at(text_document_position, move |file, at| Some(language::rename(file, at, &new_name))).await?;
        edit.transpose().map_err(failed)
    }
}
