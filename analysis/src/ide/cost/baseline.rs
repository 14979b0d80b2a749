//! Finds the version of a function that its deltas are measured from, and keeps the comparison.

use std::sync::Arc;

use by_address::ByAddress;

use super::{checks, dump};
use crate::document::Baseline;
use crate::document::chunk::Chunk;
use crate::ide::{Document, View};
use crate::ir::{Function, Origin};
use crate::passes::Facts;
use crate::passes::cost::{Comparison, FunctionCosts};

/// A function compared with its baseline.
#[derive(Clone)]
pub(super) struct Delta {
    pub(super) comparison: Arc<Comparison>,
    /// It follows a figure, and may hold the user's text.
    pub(super) name: String,
}

impl View<'_> {
    pub(super) fn costs(&self) -> Arc<FunctionCosts> {
        self.document.costs(self.index)
    }
}

impl Document {
    pub(in crate::ide) fn costs(&self, function: usize) -> Arc<FunctionCosts> {
        let chunk = self.function_chunk(function).1;
        let setup = self.setup(function);
        chunk.cached((setup.subtarget, setup.origin), || Facts::costs(&self.view(function)).clone())
    }

    /// `None` if the function has no baseline, or has the very same text there.
    pub(super) fn delta(&self, function: usize) -> Option<Delta> {
        match &self.baseline {
            Baseline::PreviousPass => dump::since_previous(self, function),
            Baseline::Checks => checks::deltas(self, function).into_iter().next(),
            Baseline::Text { name, document: old } => {
                let old_chunk = same_named(self, function, old)?;
                let is_edited = !self.function_chunk(function).1.has_same_text(old_chunk);
                is_edited.then(|| Delta { comparison: self.compare(function, old_chunk), name: (*name).to_owned() })
            }
        }
    }

    /// `earlier` is costed on the function's own CPU, whatever its file said.
    pub(in crate::ide) fn compare(&self, function: usize, earlier: &Chunk) -> Arc<Comparison> {
        let current = self.costs(function);
        let origin = Origin { is_dumped: earlier.kind.is_dumped(), ..self.setup(function).origin };
        let baseline = earlier.cached((current.subtarget.clone(), origin), || {
            let lowered = Function::parse(earlier.text.clone(), current.subtarget.clone(), origin);
            Facts::new(lowered, self.options.clone()).costs().clone()
        });
        let key = [ByAddress(current.clone()), ByAddress(baseline.clone())];
        self.function_chunk(function).1.cached(key, || Arc::new(Comparison::new(current, baseline, false)))
    }
}

/// Of several with its name, the one nearest to its own position.
fn same_named<'a>(document: &Document, function: usize, old: &'a Document) -> Option<&'a Arc<Chunk>> {
    let all = old.named(Some(document.function_name(function)?.0));
    let after = all.partition_point(|&other| other < function);
    let near = all[after.saturating_sub(1)..].iter().take(2).rev().min_by_key(|other| other.abs_diff(function));
    near.map(|&other| old.function_chunk(other).1)
}
