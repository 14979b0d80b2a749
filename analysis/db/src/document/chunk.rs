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
pub(super) const KEPT_FUNCTIONS: usize = 12;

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
    /// It is set once the verifier has passed the function.
    is_valid: Arc<OnceLock<()>>,
    /// The same for the printing that lines were copied from, if the verifier has the same rules for both.
    is_source_valid: OnceLock<Arc<OnceLock<()>>>,
}

/// The analyses that were last used, which a document and its snapshots share.
pub(super) struct Recent {
    kept: Mutex<VecDeque<Arc<Analysis>>>,
    room: usize,
}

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
        let before_edit = old.parsed().or_else(|| lock(&old.before_edit).clone());
        *lock(&self.before_edit) = before_edit;
    }

    pub(super) fn parsed(&self) -> Option<Arc<Analysis>> {
        lock(&self.analysis).upgrade().filter(|analysis| analysis.facts.if_computed().is_some())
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
            Arc::new(Analysis {
                setup: setup.clone(),
                chunk: Arc::downgrade(self),
                facts: Lazy::default(),
                is_valid: Arc::default(),
                is_source_valid: OnceLock::new(),
            })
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
    /// `similar` finds another function that has many of the same lines.
    pub(super) fn facts(&self, chunk: &Chunk, similar: impl FnOnce() -> Option<Arc<Self>>) -> &Facts {
        self.facts.get(|| {
            let Setup { subtarget, options, origin } = self.setup.clone();
            let before_edit = lock(&chunk.before_edit).take();
            let source = before_edit.or_else(similar);
            let old = source.as_ref().and_then(|it| it.facts.if_computed()).map(|old| &old.function);
            let function = Function::parse_after(chunk.text.clone(), old, subtarget, origin);
            let rules = |it: &Function| (it.syntax.is_dump && !it.syntax.is_excerpt).then_some(it.syntax.properties);
            if let Some(source) = source.as_ref().filter(|it| it.setup == self.setup)
                && rules(&function).is_some_and(|own| old.and_then(rules) == Some(own))
            {
                _ = self.is_source_valid.set(source.is_valid.clone());
            }
            Facts::new(function, options)
        })
    }

    pub(crate) fn mark_valid(&self) {
        _ = self.is_valid.set(());
    }

    /// Whether the lines that were copied from another printing have passed the verifier there.
    pub(crate) fn has_valid_source(&self) -> bool {
        self.is_source_valid.get().is_some_and(|source| source.get().is_some())
    }
}

impl Default for Recent {
    fn default() -> Self {
        Self::with_room(KEPT_FUNCTIONS)
    }
}

impl Recent {
    pub(super) fn with_room(room: usize) -> Self {
        Self { kept: Mutex::default(), room }
    }

    pub(super) fn keep(&self, analysis: &Arc<Analysis>) {
        let mut kept = lock(&self.kept);
        let is_current = |other: &Arc<Analysis>| other.chunk.strong_count() > 0 && !other.chunk.ptr_eq(&analysis.chunk);
        let (current, mut dropped): (VecDeque<_>, VecDeque<_>) = kept.drain(..).partition(is_current);
        *kept = current;
        kept.push_back(analysis.clone());
        if kept.len() > self.room {
            dropped.extend(kept.pop_front());
        }
        // Freeing a large function takes a while, and must not hold up other threads.
        drop(kept);
        drop(dropped);
    }
}
