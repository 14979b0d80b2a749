//! Finds the version of a function that its deltas are measured from, and keeps the comparison.

use std::sync::{Arc, Mutex};

use super::{checks, dump};
use crate::ide::Document;
use crate::ide::chunk::{Chunk, Setup, lock};
use crate::ide::view::View;
use crate::ir::Function;
use crate::passes::Facts;
use crate::passes::cost::{Comparison, Sheet};
use crate::passes::pressure::Peak;

/// What cost deltas are measured from.
#[derive(Clone, Default)]
pub enum Baseline {
    /// The previous pass in a dump, and otherwise nothing.
    #[default]
    PreviousPass,
    /// The output that a test's check lines expect.
    Checks,
    /// An earlier text. `name` follows a figure, as in `since opened` or `against HEAD`.
    Text { name: &'static str, document: Arc<Document> },
}

/// A function compared with its baseline.
#[derive(Clone)]
pub(super) struct Delta {
    pub(super) comparison: Arc<Comparison>,
    /// It follows a figure, and may hold the user's text.
    pub(super) name: String,
}

/// Each entry holds what it was computed from, so that it can be told to be stale.
#[derive(Default)]
pub(in crate::ide) struct ChunkCache {
    sheet: Slot<Arc<Sheet>>,
    comparison: Slot<Arc<Comparison>>,
    pub(super) peak: Slot<(Setup, Option<Peak>)>,
    pub(super) checks: Slot<Arc<checks::Expectations>>,
}

/// The last value of some computation.
pub(super) struct Slot<T>(Mutex<Option<T>>);

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T: Clone> Slot<T> {
    /// No lock is held during `compute`, which may be long or be cancelled.
    pub(super) fn get(&self, is_current: impl FnOnce(&T) -> bool, compute: impl FnOnce() -> T) -> T {
        let kept = lock(&self.0).clone();
        kept.filter(is_current).unwrap_or_else(|| {
            let value = compute();
            *lock(&self.0) = Some(value.clone());
            value
        })
    }
}

impl View<'_> {
    pub(super) fn sheet(&self) -> Arc<Sheet> {
        self.document.sheet(self.index)
    }
}

impl Document {
    pub(super) fn sheet(&self, function: usize) -> Arc<Sheet> {
        let (chunk, setup) = (self.function_chunk(function).1, self.setup(function));
        let is_current = |sheet: &Arc<Sheet>| Arc::ptr_eq(&sheet.subtarget, &setup.subtarget);
        chunk.costs.sheet.get(is_current, || self.view(function).facts().sheet().clone())
    }

    /// `None` if the function has no baseline, or has the very same text there.
    pub(super) fn delta(&self, function: usize) -> Option<Delta> {
        match &self.baseline {
            Baseline::PreviousPass => dump::since_previous(self, function),
            Baseline::Checks => checks::deltas(self, function).into_iter().next(),
            Baseline::Text { name, document: old } => {
                let old_chunk = namesake(self, function, old)?;
                let is_edited = !has_same_text(self.function_chunk(function).1, old_chunk);
                is_edited.then(|| Delta { comparison: self.compare(function, old_chunk), name: (*name).to_owned() })
            }
        }
    }

    /// `earlier` is costed on the function's own CPU, whatever its file said.
    pub(super) fn compare(&self, function: usize, earlier: &Chunk) -> Arc<Comparison> {
        let ours = self.sheet(function);
        let is_current = |sheet: &Arc<Sheet>| Arc::ptr_eq(&sheet.subtarget, &ours.subtarget);
        let theirs = earlier.costs.sheet.get(is_current, || {
            let lowered = Function::new(earlier.text.clone(), earlier.parse(), ours.subtarget.clone(), false);
            Facts::new(lowered, self.options.clone()).sheet().clone()
        });
        self.function_chunk(function).1.costs.comparison.get(
            |kept| Arc::ptr_eq(&kept.ours, &ours) && Arc::ptr_eq(&kept.theirs, &theirs),
            || Arc::new(Comparison::new(ours.clone(), theirs.clone(), false)),
        )
    }
}

pub(super) fn has_same_text(a: &Chunk, b: &Chunk) -> bool {
    std::ptr::eq::<str>(&*a.text, &*b.text) || a.text == b.text
}

/// Edits move a function little, so the search spreads out from its own position.
fn namesake<'a>(document: &Document, function: usize, old: &'a Document) -> Option<&'a Arc<Chunk>> {
    let (name, count) = (document.function_name(function)?.0, old.function_count());
    let outwards = (0..count.max(function + 1)).flat_map(|step| [Some(function + step), function.checked_sub(step)]);
    let is_namesake = |&other: &usize| other < count && old.function_name(other).is_some_and(|found| found.0 == name);
    outwards.flatten().find(is_namesake).map(|other| old.function_chunk(other).1)
}
