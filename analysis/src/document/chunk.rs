//! One piece of a document, with all that is cached about it. An edit replaces the chunks that it changes, and the
//! others keep their caches.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use bytestring::ByteString;
use mir_syntax::module::Module;
use mir_syntax::{ChunkKind, Line, RunLine, Sections, TextRange, TextSize, line_at};

use crate::ir::Function;
use crate::lazy::Lazy;
use crate::options::Options;
use crate::passes::Facts;
use crate::target::Subtarget;

/// How many functions keep their facts. They are many times the size of their text, and cheap to compute again.
pub(crate) const KEPT_FUNCTIONS: usize = 12;

#[derive(Default)]
pub(crate) struct Chunk {
    pub(crate) text: ByteString,
    pub(crate) kind: ChunkKind,
    sections: OnceLock<Sections>,
    name: OnceLock<Option<(String, TextRange)>>,
    run_lines: OnceLock<Vec<RunLine>>,
    module: OnceLock<Option<Arc<Module>>>,
    analysis: Mutex<Weak<Analysis>>,
    /// See [`Self::cached`].
    cache: Mutex<Vec<Box<dyn Any + Send>>>,
}

/// All that a function's facts depend on besides its text.
#[derive(Clone, PartialEq)]
pub(crate) struct Setup {
    pub(crate) subtarget: Arc<Subtarget>,
    pub(crate) options: Arc<Options>,
    pub(crate) is_optnone: bool,
}

/// Requests that want the same function at the same time share one of these, and so do the work once.
pub(crate) struct Analysis {
    setup: Setup,
    chunk: Weak<Chunk>,
    facts: Lazy<Facts>,
}

/// The analyses that were last used, which a document and its snapshots share.
#[derive(Default)]
pub(super) struct Recent(Mutex<VecDeque<Arc<Analysis>>>);

impl Chunk {
    pub(super) fn new(text: ByteString, kind: ChunkKind) -> Self {
        Self { text, kind, ..Self::default() }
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

    pub(crate) fn sections(&self) -> &Sections {
        self.sections.get_or_init(|| Sections::new(&self.text, self.kind))
    }

    /// The statements on the line that holds `offset`, if it is a line of the body.
    pub(crate) fn code_at(&self, offset: TextSize) -> Option<Line<'_>> {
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

    /// Keeps what a feature derives from this text and from `key`, after the function's facts are gone. There is one
    /// entry for each pair of types, which is replaced when the key changes.
    pub(crate) fn cached<K: PartialEq + Send + 'static, T: Clone + Send + 'static>(
        &self,
        key: K,
        compute: impl FnOnce() -> T,
    ) -> T {
        if let Some((kept_key, value)) = lock(&self.cache).iter().find_map(|entry| entry.downcast_ref::<(K, T)>())
            && *kept_key == key
        {
            return value.clone();
        }
        // No lock is held during `compute`, which may be long or be cancelled.
        let value = compute();
        let mut cache = lock(&self.cache);
        cache.retain(|entry| !entry.is::<(K, T)>());
        cache.push(Box::new((key, value.clone())));
        value
    }
}

impl Analysis {
    pub(super) fn facts(&self, chunk: &Chunk) -> &Facts {
        self.facts.get(|| {
            let Setup { subtarget, options, is_optnone } = self.setup.clone();
            Facts::new(Function::parse(chunk.text.clone(), chunk.kind, subtarget, is_optnone), options)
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
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
