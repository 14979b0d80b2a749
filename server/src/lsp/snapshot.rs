//! A file at one moment, with all that a worker needs to answer from it in the protocol's terms.

use std::sync::Arc;

use mir_analysis::{Document, TextRange};
use tower_lsp::lsp_types::*;

use super::capabilities::ClientCapabilities;
use super::positions::Text;
use crate::settings::Settings;

pub(super) struct Snapshot {
    pub(super) uri: Url,
    pub(super) version: i32,
    pub(super) text: Text,
    pub(super) document: Document,
    pub(super) capabilities: ClientCapabilities,
    pub(super) settings: Arc<Settings>,
}

impl Snapshot {
    pub(super) fn location(&self, range: TextRange) -> Location {
        Location::new(self.uri.clone(), self.text.range(range))
    }

    /// Where the client allows, the edit names its version, so that it is refused on a later text.
    pub(super) fn workspace_edit(&self, mut edits: Vec<mir_analysis::TextEdit>) -> WorkspaceEdit {
        edits.sort_by_key(|edit| (edit.range.start(), edit.range.end()));
        let edits = edits.into_iter().map(|edit| TextEdit::new(self.text.range(edit.range), edit.text));
        if !self.capabilities.versioned_edits {
            return WorkspaceEdit::new([(self.uri.clone(), edits.collect())].into());
        }
        let text_document = OptionalVersionedTextDocumentIdentifier::new(self.uri.clone(), self.version);
        let edit = TextDocumentEdit { text_document, edits: edits.map(OneOf::Left).collect() };
        WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(vec![edit])), ..Default::default() }
    }
}
