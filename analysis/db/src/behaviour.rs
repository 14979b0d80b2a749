//! Finds the version of a function that it should behave like, and keeps the verdict.

use std::sync::{Arc, Weak};

use mir_model::ir::Function;
use mir_passes::cost::Comparison;
use mir_passes::validate::{Doubt, Side, Verdict, validate};

use crate::document::chunk::{Chunk, Setup};
use crate::{Document, Severity};

/// A function of some document.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub document: &'a Document,
    pub function: usize,
}

/// Tells one chunk from any other without keeping its text.
pub(crate) struct ChunkId(Weak<Chunk>);

impl ChunkId {
    pub(crate) fn of(chunk: &Arc<Chunk>) -> Self {
        Self(Arc::downgrade(chunk))
    }
}

impl PartialEq for ChunkId {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

impl Document {
    /// Whether `function` does what `old` does.
    pub fn verdict(&self, function: usize, old: Version<'_>) -> Arc<Verdict> {
        let chunk = old.document.function_chunk(old.function).1;
        let key = ([old.document.setup(old.function), self.setup(function)], ChunkId::of(chunk));
        self.function_chunk(function).1.caches.verdict.get(key, || {
            let verdict = self.with_both(function, old, |[old, new]| validate(old, new));
            let sides = [(Side::New, Version { document: self, function }), (Side::Old, old)];
            let broken =
                sides.into_iter().filter(|_| matches!(verdict, Verdict::Same { .. })).find(|(_, it)| it.has_error());
            Arc::new(broken.map_or(verdict, |(side, _)| Verdict::Unknown(vec![Doubt::Unread { side, instr: None }])))
        })
    }

    /// The verdict on the pass that made `printing`, unless that pass changed nothing.
    pub fn step_verdict(&self, printing: usize) -> Option<Arc<Verdict>> {
        Some(self.verdict(printing, self.step_input(printing)?))
    }

    /// The same, where the options ask for it or the pass seems to save time.
    pub fn shown_verdict(&self, printing: usize) -> Option<Arc<Verdict>> {
        let is_due = !self.options.validates_only_savings || self.step(printing)?.has_saving();
        is_due.then(|| self.step_verdict(printing))?
    }

    /// The comparison of two versions that should be one program.
    pub fn compare_same_source(&self, function: usize, old: Version<'_>) -> Arc<Comparison> {
        let plain = self.compare(function, old.document, old.function);
        if !self.verdict(function, old).differs() {
            return plain;
        }
        let mut void = Comparison::new(plain.current.clone(), plain.baseline.clone(), false);
        void.behaves_otherwise = true;
        Arc::new(void)
    }

    /// The verdict on the edits since an earlier text, if that is the baseline and has the function otherwise.
    pub fn edit_verdict(&self, function: usize) -> Option<Arc<Verdict>> {
        let (_, document, earlier) = self.edited_from(function)?;
        Some(self.verdict(function, Version { document, function: earlier }))
    }

    /// The input of the pass that made `printing`, unless that pass changed nothing.
    pub fn step_input(&self, printing: usize) -> Option<Version<'_>> {
        let previous = self.previous(printing).filter(|&previous| !self.are_same(previous, printing))?;
        Some(Version { document: self, function: previous })
    }

    /// Gives `work` the old version and the new. Both are read for the new one's subtarget.
    pub fn with_both<T>(&self, function: usize, old: Version<'_>, work: impl FnOnce([&Function; 2]) -> T) -> T {
        let new = self.passing_view(function);
        let (own, theirs) = (self.setup(function), old.document.setup(old.function));
        if theirs.subtarget == own.subtarget {
            return work([&old.document.passing_view(old.function).function, &new.function]);
        }
        let chunk = old.document.function_chunk(old.function).1;
        let setup = Setup { origin: own.origin.for_text_of(theirs.origin), ..own };
        work([&setup.analyse(chunk.text.clone()).function, &new.function])
    }
}

impl Version<'_> {
    /// A dump is what LLVM had, and so has no mistakes of a person's.
    fn has_error(self) -> bool {
        !self.document.is_dump() && self.document.faults(self.function).iter().any(|it| it.severity == Severity::Error)
    }
}
