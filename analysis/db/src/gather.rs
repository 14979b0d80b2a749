//! Runs the checks on a function and keeps their diagnostics with its text, and gathers those of a document.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::sync::Arc;

use by_address::ByAddress;
use mir_model::cancel::{checkpoint, isolate};
use mir_syntax::{TextRange, TextSize};

use crate::document::caches::FaultsKey;
use crate::document::detect::other_targets;
use crate::history::Anchor;
use crate::verify::{FILE_CHECKS, FUNCTION_CHECKS, INTERNAL_ERROR, check_lines, run_lines, versions};
use crate::{Code, Diagnostic, Document, View, llvm_results};

/// It adds diagnostics with ranges relative to the function.
pub type Check = fn(&View<'_>, &mut Vec<Diagnostic>);

/// A check of valid code, with the code that it reports. Its result is cached, so it depends on nothing but the function
/// and the options.
type FindingCheck = (&'static Code, Check);

/// A diagnostic, and the offset that its ranges are relative to.
pub type Found<'a> = (TextSize, Cow<'a, Diagnostic>);

impl Document {
    /// What is wrong with a function, with ranges relative to it.
    pub fn faults(&self, function: usize) -> Arc<[Diagnostic]> {
        self.faults_and_findings(function, &[])[0].clone()
    }

    /// A function's faults, and what `checks` find in it.
    pub fn faults_and_findings(&self, function: usize, checks: &[FindingCheck]) -> [Arc<[Diagnostic]>; 2] {
        let view = LazyCell::new(|| self.view(function));
        let caches = &self.function_chunk(function).1.caches;
        let others = other_targets(self, function).into_iter().map(|other| other.setup);
        let key = FaultsKey {
            setups: [self.setup(function)].into_iter().chain(others).collect(),
            module: self.module(self.part_of(function)).map(|(.., module)| ByAddress(module.clone())),
        };
        let faults = caches.faults.get(key, || run(&view, FUNCTION_CHECKS.iter()));
        if checks.is_empty() {
            return [faults, Arc::default()];
        }
        let key = (self.setup(function), checks.iter().map(|(code, _)| code.name).collect());
        [faults, caches.findings.get(key, || run(&view, checks.iter().map(|(_, check)| check)))]
    }

    /// What is wrong with the text outside functions, and with the functions taken together.
    pub fn file_faults(&self) -> Vec<Diagnostic> {
        let run = |check: &fn(&Self) -> _| {
            checkpoint();
            isolate(|| check(self)).unwrap_or_default()
        };
        FILE_CHECKS.iter().flat_map(run).collect()
    }

    /// Those of them that are about `RUN:` lines and check lines, and that may have fixes.
    pub fn test_line_faults(&self) -> Vec<Diagnostic> {
        isolate(|| [check_lines::check(self), run_lines::check(self)].concat()).unwrap_or_default()
    }

    /// Merges what LLVM has said into `all`, and leaves one report on each name that another LLVM may have.
    pub fn reconcile(&self, all: &mut Vec<Found<'_>>) {
        _ = isolate(|| llvm_results::merge(self, all));
        versions::summarise(self, all);
    }
}

fn run<'a>(view: &View<'_>, checks: impl Iterator<Item = &'a Check>) -> Arc<[Diagnostic]> {
    let mut all = Vec::new();
    for check in checks {
        checkpoint();
        if let Err(cause) = isolate(|| check(view, &mut all)) {
            let range = view.chunk.name().map_or_else(TextRange::default, |(_, name)| name);
            all.push(Diagnostic::new(&INTERNAL_ERROR, range, format!("an analysis of this function failed: {cause}")));
        }
    }
    if view.chunk.is_masked() {
        all.iter_mut().for_each(|found| found.fixes.clear());
    }
    if view.chunk.kind.is_dumped() {
        for found in all.iter_mut().filter(|found| found.code != INTERNAL_ERROR.name) {
            found.anchor.get_or_insert_with(|| Anchor::at(&view.function, found.range));
        }
    }
    all.dedup_by(|next, first| next.code == INTERNAL_ERROR.name && next == first);
    all.into()
}
