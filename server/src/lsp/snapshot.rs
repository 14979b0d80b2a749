//! A file at one moment, with all that a worker needs to answer from it in the protocol's terms.

use std::path::PathBuf;
use std::sync::Arc;

use mir_db::Document;
use mir_syntax::{TextRange, TextSize};
use tower_lsp::lsp_types::*;

use super::capabilities::ClientCapabilities;
use super::pass_output::PassOutput;
use super::positions::Text;
use crate::llvm::Llvm;
use crate::settings::Settings;
use mir_db::line_diff;

pub(super) struct Snapshot {
    pub(super) uri: Url,
    pub(super) version: i32,
    pub(super) text: Text,
    pub(super) document: Document,
    pub(super) capabilities: ClientCapabilities,
    pub(super) settings: Arc<Settings>,
    /// The user's own, if it may be run.
    pub(super) llvm: Option<Llvm>,
    pub(super) root: PathBuf,
    /// The client says that the workspace is not trusted.
    pub(super) is_distrusted: bool,
    pub(super) pass_output: Option<Arc<PassOutput>>,
    /// As in the open file.
    pub(super) erasure: Option<(u32, Position)>,
}

impl Snapshot {
    pub(super) fn location(&self, range: TextRange) -> Location {
        Location::new(self.uri.clone(), self.text.range(range))
    }

    pub(super) fn edit(&self, edit: mir_db::TextEdit) -> TextEdit {
        TextEdit::new(self.text.range(edit.range), edit.text)
    }

    /// The edit of whole lines that makes the text `new`. It keeps the file's own line ends.
    pub(super) fn edit_into(&self, new: &str) -> WorkspaceEdit {
        let old = self.document.text();
        let [old_lines, new_lines] = [&*old, new].map(|text| mir_syntax::lines(text).collect::<Vec<_>>());
        let [before, after] = [&old_lines, &new_lines].map(|all| all.iter().map(|line| line.text).collect::<Vec<_>>());
        let start = |line: usize| TextSize::new(old_lines.get(line).map_or(old.len(), |line| line.start) as u32);
        let end = if old.contains("\r\n") { "\r\n" } else { "\n" };
        let diff = line_diff::diff(&before, &after);
        let edits = diff.iter().filter(|step| step.tag() != similar::DiffTag::Equal).map(|step| {
            let range = TextRange::new(start(step.old_range().start), start(step.old_range().end));
            let is_unended = step.old_range().start == before.len() && !old.ends_with('\n');
            let lines = is_unended.then_some("").into_iter().chain(after[step.new_range()].iter().copied());
            mir_db::TextEdit { range, text: lines.flat_map(|line| [line, end]).collect() }
        });
        self.workspace_edit(edits.collect())
    }

    /// Where the client allows, the edit names its version, so that it is refused on a later text.
    pub(super) fn workspace_edit(&self, mut edits: Vec<mir_db::TextEdit>) -> WorkspaceEdit {
        edits.sort_by_key(|edit| (edit.range.start(), edit.range.end()));
        let edits = edits.into_iter().map(|edit| self.edit(edit));
        if !self.capabilities.versioned_edits {
            return WorkspaceEdit::new([(self.uri.clone(), edits.collect())].into());
        }
        let text_document = OptionalVersionedTextDocumentIdentifier::new(self.uri.clone(), self.version);
        let edit = TextDocumentEdit { text_document, edits: edits.map(OneOf::Left).collect() };
        WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(vec![edit])), ..Default::default() }
    }
}
