//! Finds the version of a function that its deltas are measured from, and keeps the comparison.

use std::sync::Arc;

use by_address::ByAddress;
use mir_syntax::TextRange;

use super::{checks, dump};
use crate::document::Baseline;
use crate::document::chunk::{Chunk, Setup};
use crate::ide::{Document, View};
use crate::ir::{Function, Origin};
use crate::passes::Facts;
use crate::passes::cost::{Comparison, FunctionCosts};

/// A function compared with its baseline.
#[derive(Clone)]
pub(in crate::ide) struct Delta {
    pub(super) comparison: Arc<Comparison>,
    /// It follows a figure, and may hold the user's text.
    pub(super) name: String,
}

impl View<'_> {
    pub(super) fn costs(&self) -> Arc<FunctionCosts> {
        self.document.costs(self.index)
    }

    /// The costs and the delta, which may hold for no more than the regions whose heads touch `range`. After an edit
    /// that saves timing the rest of a large function before its hints are shown.
    pub(in crate::ide) fn costs_in(&self, range: TextRange) -> (Arc<FunctionCosts>, Option<Delta>) {
        let document = self.document;
        let Setup { subtarget, origin, .. } = document.setup(self.index);
        if self.name_in(range).is_none()
            && let Some((name, earlier)) = document.edited_from(self.index)
            && self.chunk.if_cached::<_, Arc<FunctionCosts>>(&(subtarget.clone(), origin)).is_none()
        {
            let compute = || Arc::new(self.costs_of(self.function.headers_in(range)));
            let costs = self.chunk.cached((subtarget, origin, range), compute);
            let comparison = Comparison::new(costs.clone(), document.costs_as(self.index, earlier), false);
            return (costs, Some(Delta { comparison: Arc::new(comparison), name: name.to_owned() }));
        }
        (self.costs(), document.delta(self.index))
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
            Baseline::Text { .. } => {
                let (name, earlier) = self.edited_from(function)?;
                Some(Delta { comparison: self.compare(function, earlier), name: name.to_owned() })
            }
        }
    }

    /// The name of the baseline and the function's chunk in it, if that is an earlier text in which it differs.
    fn edited_from(&self, function: usize) -> Option<(&'static str, &Chunk)> {
        let Baseline::Text { name, document: old } = &self.baseline else { return None };
        let earlier = same_named(self, function, old)?;
        (!self.function_chunk(function).1.has_same_text(earlier)).then_some((name, earlier))
    }

    pub(in crate::ide) fn compare(&self, function: usize, earlier: &Chunk) -> Arc<Comparison> {
        let current = self.costs(function);
        let baseline = self.costs_as(function, earlier);
        let key = [ByAddress(current.clone()), ByAddress(baseline.clone())];
        self.function_chunk(function).1.cached(key, || Arc::new(Comparison::new(current, baseline, false)))
    }

    /// The costs of `earlier` on the function's own CPU, whatever its file said.
    fn costs_as(&self, function: usize, earlier: &Chunk) -> Arc<FunctionCosts> {
        let Setup { subtarget, origin, options } = self.setup(function);
        let origin = Origin { is_dumped: earlier.kind.is_dumped(), ..origin };
        earlier.cached((subtarget.clone(), origin), || {
            Facts::new(Function::parse(earlier.text.clone(), subtarget, origin), options).costs().clone()
        })
    }
}

/// Of several with its name, the one nearest to its own position.
fn same_named<'a>(document: &Document, function: usize, old: &'a Document) -> Option<&'a Arc<Chunk>> {
    let all = old.named(Some(document.function_name(function)?.0));
    let after = all.partition_point(|&other| other < function);
    let near = all[after.saturating_sub(1)..].iter().take(2).rev().min_by_key(|other| other.abs_diff(function));
    near.map(|&other| old.function_chunk(other).1)
}
