//! One open file: its text as the editor has it, and its analysed document.

use std::sync::Arc;

use mir_db::{ByteString, Document, Options};
use mir_syntax::{TextRange, TextSize};
use ropey::Rope;
use tokio::sync::watch;
use tower_lsp::lsp_types::{Position, TextDocumentContentChangeEvent};

use super::baseline::Baselines;
use super::llc_on_save::LlcResults;
use super::positions::{Encoding, Text};
use crate::settings::BaselineKind;

pub(super) struct OpenFile {
    text: Text,
    pub(super) version: i32,
    /// It follows the text only when it is asked for, so a burst of edits costs one.
    document: Document,
    /// How many bytes at the start and at the end of the text are still as in the document.
    unchanged: Option<(TextSize, TextSize)>,
    pub(super) baselines: Baselines,
    pub(super) llc_results: LlcResults,
    /// The line of a pass that an instruction was followed to and that erased it, and where it was followed from.
    pub(super) erasure: Option<(u32, Position)>,
    /// Signals each change that outdates an answer.
    changes: watch::Sender<()>,
}

/// The text has grown past [`Document::MAX_LEN`].
pub(super) struct TooLarge;

impl OpenFile {
    pub(super) fn new(
        text: ByteString,
        version: i32,
        encoding: Encoding,
        options: Arc<Options>,
    ) -> Result<Self, TooLarge> {
        if text.len() > Document::MAX_LEN {
            return Err(TooLarge);
        }
        let (rope, document) = rayon::join(|| Rope::from_str(&text), || Document::new(text.clone(), options));
        let baselines = Baselines::new(&document);
        let text = Text { rope, encoding };
        Ok(Self {
            text,
            version,
            document,
            unchanged: None,
            baselines,
            llc_results: LlcResults::default(),
            erasure: None,
            changes: watch::Sender::new(()),
        })
    }

    pub(super) fn change(
        &mut self,
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
    ) -> Result<(), TooLarge> {
        self.version = version;
        self.erasure = None;
        self.outdate();
        for change in changes {
            let length = TextSize::new(self.text.rope.len_bytes() as u32);
            let range = change.range.map_or(TextRange::up_to(length), |range| self.text.offsets(range));
            if usize::from(length - range.len()) + change.text.len() > Document::MAX_LEN {
                return Err(TooLarge);
            }
            let rope = &mut self.text.rope;
            let start = rope.byte_to_char(range.start().into());
            rope.remove(start..rope.byte_to_char(range.end().into()));
            rope.insert(start, &change.text);
            let (head, tail) = self.unchanged.unwrap_or((length, length));
            self.unchanged = Some((head.min(range.start()), tail.min(length - range.end())));
        }
        Ok(())
    }

    /// The document, brought up to date with the text. It has no baseline.
    pub(super) fn document(&mut self) -> &Document {
        if let Some((head, tail)) = self.unchanged.take() {
            let rope = &self.text.rope;
            let new = rope.byte_slice(usize::from(head)..rope.len_bytes() - usize::from(tail));
            self.document.edit(TextRange::new(head, self.document.range().end() - tail), &String::from(new));
        }
        &self.document
    }

    pub(super) fn set_options(&mut self, options: &Arc<Options>) {
        self.document.set_options(options.clone());
        self.baselines.set_options(options);
    }

    /// The text, and the document with its baseline and with what `llc` said.
    pub(super) fn current(&mut self, baseline: BaselineKind) -> (Text, Document) {
        let mut document = self.document().clone();
        document.set_baseline(self.baselines.current(baseline, document.is_dump()));
        document.add_llc_result(self.llc_results.on_save.clone());
        document.add_llc_result(self.llc_results.as_test.clone());
        (self.text.clone(), document)
    }

    pub(super) fn len(&self) -> usize {
        self.text.rope.len_bytes()
    }

    /// Tells the work on earlier snapshots that it is overtaken.
    pub(super) fn outdate(&self) {
        self.changes.send_replace(());
    }

    /// Changes when this moment is overtaken, and closes with the file.
    pub(super) fn watch(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }
}
