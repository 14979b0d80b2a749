//! One piece of a document, with all that is cached about it. An edit replaces the chunks that it changes, and the
//! others keep their caches.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use bytestring::ByteString;
use mir_syntax::module::Module;
use mir_syntax::{ChunkKind, RunLine, ast};
use text_size::TextRange;

use super::diagnostic::Diagnostic;
use crate::ir::Function;
use crate::options::Options;
use crate::passes::{Facts, Lazy};
use crate::target::Subtarget;

/// How many functions keep their facts. They are many times the size of their text, and cheap to compute again.
pub(super) const KEPT_FUNCTIONS: usize = 12;

pub(crate) struct Chunk {
    pub(crate) text: ByteString,
    pub(crate) kind: ChunkKind,
    /// What the cost feature keeps about this text after its facts are gone.
    pub(super) costs: super::cost::ChunkCache,
    /// What the outline, the folds and the semantic tokens keep about this text.
    pub(super) language: super::language::ChunkCache,
    name: OnceLock<Option<(String, TextRange)>>,
    run_lines: OnceLock<Vec<RunLine>>,
    module: OnceLock<Option<Arc<Module>>>,
    analysis: Mutex<Weak<Analysis>>,
    diagnostics: Mutex<Option<Findings>>,
}

/// All that a function's facts depend on besides its text.
#[derive(Clone)]
pub(crate) struct Setup {
    pub(crate) subtarget: Arc<Subtarget>,
    pub(crate) options: Arc<Options>,
    pub(crate) is_optnone: bool,
}

impl PartialEq for Setup {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.subtarget, &other.subtarget)
            && Arc::ptr_eq(&self.options, &other.options)
            && self.is_optnone == other.is_optnone
    }
}

/// Requests that want the same function at the same time share one of these, and so do the work once.
pub(crate) struct Analysis {
    setup: Setup,
    chunk: Weak<Chunk>,
    facts: Lazy<Facts>,
}

struct Findings {
    setup: Setup,
    module: Option<Arc<Module>>,
    diagnostics: Arc<[Diagnostic]>,
}

/// The analyses that were last used, which a document and its snapshots share.
#[derive(Default)]
pub(super) struct Recent(Mutex<VecDeque<Arc<Analysis>>>);

impl Chunk {
    pub(super) fn new(text: ByteString, kind: ChunkKind) -> Self {
        Self {
            text,
            kind,
            costs: Default::default(),
            language: Default::default(),
            name: OnceLock::new(),
            run_lines: OnceLock::new(),
            module: OnceLock::new(),
            analysis: Mutex::default(),
            diagnostics: Mutex::default(),
        }
    }

    /// The function's name, found without parsing its body.
    pub(crate) fn name(&self) -> Option<(&str, TextRange)> {
        let name = self.name.get_or_init(|| mir_syntax::function_name(&self.text, self.kind));
        name.as_ref().map(|(name, range)| (name.as_str(), *range))
    }

    pub(crate) fn run_lines(&self) -> &[RunLine] {
        self.run_lines.get_or_init(|| mir_syntax::run_lines(&self.text))
    }

    /// The embedded module, or a whole module that a dump prints.
    pub(super) fn module(&self) -> Option<&Arc<Module>> {
        let is_module = || match self.kind {
            ChunkKind::Module => true,
            ChunkKind::Banner => mir_syntax::lines(&self.text).take(8).any(|l| l.text.starts_with("target triple")),
            _ => false,
        };
        self.module.get_or_init(|| is_module().then(|| Arc::new(Module::parse(&self.text)))).as_ref()
    }

    /// Parses the function anew.
    pub(crate) fn parse(&self) -> ast::Function {
        match self.kind {
            ChunkKind::Dumped => mir_syntax::parse_dumped(&self.text),
            _ => mir_syntax::parse_function(&self.text),
        }
    }

    pub(super) fn analysis(self: &Arc<Self>, setup: &Setup) -> Arc<Analysis> {
        let mut slot = lock(&self.analysis);
        let analysis = slot.upgrade().filter(|analysis| analysis.setup == *setup).unwrap_or_else(|| {
            Arc::new(Analysis { setup: setup.clone(), chunk: Arc::downgrade(self), facts: Lazy::default() })
        });
        *slot = Arc::downgrade(&analysis);
        analysis
    }

    pub(super) fn diagnostics(
        &self,
        setup: &Setup,
        module: Option<&Arc<Module>>,
        compute: impl FnOnce() -> Vec<Diagnostic>,
    ) -> Arc<[Diagnostic]> {
        if let Some(kept) = &*lock(&self.diagnostics)
            && kept.setup == *setup
            && kept.module.as_ref().map(Arc::as_ptr) == module.map(Arc::as_ptr)
        {
            return kept.diagnostics.clone();
        }
        let diagnostics = Arc::<[_]>::from(compute());
        *lock(&self.diagnostics) =
            Some(Findings { setup: setup.clone(), module: module.cloned(), diagnostics: diagnostics.clone() });
        diagnostics
    }
}

impl Analysis {
    pub(super) fn facts(&self, chunk: &Chunk) -> &Facts {
        self.facts.get(|| {
            let Setup { subtarget, options, is_optnone } = self.setup.clone();
            Facts::new(Function::new(chunk.text.clone(), chunk.parse(), subtarget, is_optnone), options)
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

/// A cache holds only complete values, so it is sound after a panic.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
