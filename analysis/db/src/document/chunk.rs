//! One piece of a document, with all that is cached about it. An edit replaces the chunks that it changes, and the
//! others keep their caches.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use bytestring::ByteString;
use mir_model::ir::{Function, Origin};
use mir_model::lazy::Lazy;
use mir_model::target::Subtarget;
use mir_passes::Facts;
use mir_passes::options::Options;
use mir_syntax::lit::{self, Directive};
use mir_syntax::module::{HEAD_LINES, Module};
use mir_syntax::spellings::{Spelling, spellings};
use mir_syntax::{ChunkKind, Line, Piece, Sections, TextRange, TextSize, line_at};

use super::caches::{Caches, lock};

/// How many functions keep their facts. They are many times the size of their text, and cheap to compute again.
pub(crate) const KEPT_FUNCTIONS: usize = 12;

#[derive(Default)]
pub struct Chunk {
    /// What is read: the text as it stands, with any line prefixes and colour codes masked.
    pub text: ByteString,
    /// The text as it stands, where that differs.
    unmasked: Option<ByteString>,
    pub kind: ChunkKind,
    /// See [`Piece::continues`].
    pub continues: bool,
    sections: OnceLock<Sections>,
    name: OnceLock<Option<(String, TextRange)>>,
    directives: OnceLock<Vec<Directive>>,
    spellings: OnceLock<Vec<Spelling>>,
    triple_line: OnceLock<Option<TextRange>>,
    module: OnceLock<Arc<Module>>,
    line_count: OnceLock<usize>,
    line_starts: OnceLock<Vec<TextSize>>,
    pub(super) shows_wait_states: OnceLock<bool>,
    analysis: Mutex<Weak<Analysis>>,
    /// The function as it was before the edits that made this chunk, until this is parsed.
    before_edit: Mutex<Option<Arc<Analysis>>>,
    pub caches: Caches,
}

/// All that a function's facts depend on besides its text.
#[derive(Clone, PartialEq)]
pub struct Setup {
    pub subtarget: Arc<Subtarget>,
    pub options: Arc<Options>,
    pub origin: Origin,
}

/// Requests that want the same function at the same time share one of these, and so do the work once.
pub struct Analysis {
    setup: Setup,
    chunk: Weak<Chunk>,
    facts: Lazy<Facts>,
}

/// The analyses that were last used, which a document and its snapshots share.
#[derive(Default)]
pub(super) struct Recent(Mutex<VecDeque<Arc<Analysis>>>);

impl Chunk {
    pub(super) fn new(source: ByteString, piece: Piece) -> Self {
        let (text, unmasked) = match piece.masked {
            Some(masked) => (masked.into(), Some(source)),
            None => (source, None),
        };
        Self { text, unmasked, kind: piece.kind, continues: piece.continues, ..Self::default() }
    }

    pub(super) fn with_text(&self, text: String) -> Self {
        Self { text: text.into(), kind: self.kind, ..Self::default() }
    }

    /// Lets this chunk, which an edit has made of `old`, be parsed with the help of that.
    pub(super) fn reuse_parse_of(&self, old: &Self) {
        let parsed = lock(&old.analysis).upgrade().filter(|analysis| analysis.facts.if_computed().is_some());
        let before_edit = parsed.or_else(|| lock(&old.before_edit).clone());
        *lock(&self.before_edit) = before_edit;
    }

    /// Whether [`Self::new`] would make the same chunk.
    pub(super) fn is_same(&self, source: &str, piece: &Piece) -> bool {
        (self.kind, self.continues, self.source()) == (piece.kind, piece.continues, source)
            && piece.masked.as_deref() == self.is_masked().then_some(&*self.text)
    }

    pub fn has_same_text(&self, other: &Self) -> bool {
        std::ptr::eq::<str>(&*self.text, &*other.text) || self.text == other.text
    }

    /// The text as it stands.
    pub fn source(&self) -> &str {
        self.unmasked.as_ref().unwrap_or(&self.text)
    }

    /// Edits that are worked out on a masked text would damage its prefixes, so none is offered.
    pub fn is_masked(&self) -> bool {
        self.unmasked.is_some()
    }

    /// The function's name, found without parsing its body.
    pub fn name(&self) -> Option<(&str, TextRange)> {
        let name = self.name.get_or_init(|| mir_syntax::function_name(&self.text, self.kind));
        name.as_ref().map(|(name, range)| (name.as_str(), *range))
    }

    pub fn directives(&self) -> &[Directive] {
        self.directives.get_or_init(|| lit::directives(&self.text))
    }

    /// What in a function is spelled as another version of LLVM spells it.
    pub fn spellings(&self) -> &[Spelling] {
        let body = || self.sections().body.map_or(TextSize::of(&*self.text), TextRange::start);
        self.spellings.get_or_init(|| spellings(&self.text, body))
    }

    /// The line `target triple = …` of a whole module that a dump prints, found without parsing the module.
    pub(super) fn printed_triple(&self) -> Option<&str> {
        let find = || {
            let lines = mir_syntax::lines(&self.text).filter(|line| !line.text.is_empty());
            lines.take(HEAD_LINES).find(|line| line.text.starts_with("target triple")).map(|line| line.content_range())
        };
        let line = self.triple_line.get_or_init(|| if self.kind == ChunkKind::Banner { find() } else { None });
        line.map(|line| &self.text[line])
    }

    /// The chunk, read as an IR module.
    pub(super) fn module(&self) -> &Arc<Module> {
        self.module.get_or_init(|| Arc::new(Module::parse(&self.text)))
    }

    /// Nothing is parsed for it.
    pub fn has_debug_locations(&self) -> bool {
        memchr::memmem::find(self.text.as_bytes(), b"debug-location ").is_some()
    }

    pub(super) fn line_count(&self) -> usize {
        *self.line_count.get_or_init(|| mir_syntax::lines(self.source()).count())
    }

    /// How many lines start at or before `offset`.
    pub(super) fn lines_up_to(&self, offset: TextSize) -> usize {
        let starts =
            self.line_starts.get_or_init(|| mir_syntax::lines(self.source()).map(|it| it.range().start()).collect());
        starts.partition_point(|&start| start <= offset)
    }

    pub fn sections(&self) -> &Sections {
        self.sections.get_or_init(|| Sections::new(&self.text, self.kind))
    }

    /// The statements on the line that holds `offset`, if it is a line of the body.
    pub fn code_at(&self, offset: TextSize) -> Option<Line<'_>> {
        self.sections().code(line_at(&self.text, offset))
    }

    pub(super) fn analysis(self: &Arc<Self>, setup: &Setup) -> Arc<Analysis> {
        let mut slot = lock(&self.analysis);
        let analysis = slot.upgrade().filter(|analysis| analysis.setup == *setup).unwrap_or_else(|| {
            Arc::new(Analysis { setup: setup.clone(), chunk: Arc::downgrade(self), facts: Lazy::default() })
        });
        *slot = Arc::downgrade(&analysis);
        analysis
    }
}

impl Setup {
    /// The facts of `text`, which nothing keeps.
    pub fn analyse(&self, text: ByteString) -> Facts {
        Facts::new(Function::parse(text, self.subtarget.clone(), self.origin), self.options.clone())
    }
}

impl Analysis {
    pub(super) fn facts(&self, chunk: &Chunk) -> &Facts {
        self.facts.get(|| {
            let Setup { subtarget, options, origin } = self.setup.clone();
            let old = lock(&chunk.before_edit).take();
            let old = old.as_ref().and_then(|old| old.facts.if_computed()).map(|old| &old.function);
            Facts::new(Function::parse_after(chunk.text.clone(), old, subtarget, origin), options)
        })
    }
}

impl Recent {
    pub(super) fn keep(&self, analysis: &Arc<Analysis>) {
        let mut kept = lock(&self.0);
        let is_current = |other: &Arc<Analysis>| other.chunk.strong_count() > 0 && !other.chunk.ptr_eq(&analysis.chunk);
        let (current, mut dropped): (VecDeque<_>, VecDeque<_>) = kept.drain(..).partition(is_current);
        *kept = current;
        kept.push_back(analysis.clone());
        if kept.len() > KEPT_FUNCTIONS {
            dropped.extend(kept.pop_front());
        }
        // Freeing a large function takes a while, and must not hold up other threads.
        drop(kept);
        drop(dropped);
    }
}
