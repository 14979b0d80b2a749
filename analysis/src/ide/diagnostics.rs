//! Gathers a document's diagnostics from every feature, and keeps those of each function with its text.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::sync::Arc;

use by_address::ByAddress;
use itertools::Itertools;
use mir_syntax::{TextRange, TextSize};

use super::feature::Check;
use super::file_diagnostics::{INTERNAL_ERROR, TOO_MANY_FINDINGS};
use super::queries::{FEATURES, each_feature};
use super::severities::Severities;
use super::{Diagnostic, Document, Severity, View};
use crate::cancel::{checkpoint, isolate};
use crate::document::chunk::KEPT_FUNCTIONS;
use crate::document::detect::other_targets;
use crate::sorting::SortOn;

/// A diagnostic, and the offset that its ranges are relative to.
pub(super) type Found<'a> = (TextSize, Cow<'a, Diagnostic>);

/// Which diagnostics are asked for. An analysis that could add none of them is not run.
#[derive(Clone, Copy)]
pub enum Wanted {
    /// Those that are at least this severe.
    DownTo(Severity),
    /// Those down to information, without the findings that are not raised to warnings.
    Doubts,
}

impl Wanted {
    pub const ALL: Self = Self::DownTo(Severity::Hint);

    fn least(self) -> Severity {
        if let Self::DownTo(least) = self { least } else { Severity::Information }
    }

    fn least_finding(self) -> Severity {
        if let Self::DownTo(least) = self { least } else { Severity::Warning }
    }
}

impl Document {
    /// Reads the module and the tables that a function needs. All other threads would wait for the one that does so,
    /// unless they [search the texts](Self::prepare_text) meanwhile.
    pub fn prepare_target(&self, function: usize) {
        self.setup(function).subtarget.target().decode_common();
    }

    /// Does the part of [`Self::prepare_diagnostics`] that needs no target.
    pub fn prepare_text(&self, function: usize) {
        let chunk = self.function_chunk(function).1;
        if !chunk.kind.is_dumped() {
            chunk.spellings();
        }
        Severities::of(self, function);
    }

    /// Computes and keeps a function's diagnostics. Calling this on several threads spreads the work of
    /// [`Self::diagnostics_of`].
    pub fn prepare_diagnostics(&self, function: usize, wanted: Wanted) {
        let is_passing = self.function_count() > KEPT_FUNCTIONS;
        let view = LazyCell::new(|| if is_passing { self.passing_view(function) } else { self.view(function) });
        self.faults_through(function, &|| &view);
        self.findings_through(function, wanted, &|| &view);
    }

    /// In text order. Past `limit` the most severe are kept, and one more says so.
    pub fn diagnostics(&self, limit: usize) -> Vec<Diagnostic> {
        self.diagnostics_down_to(Severity::Hint, limit)
    }

    /// The same, without those that are less severe than `least`.
    pub fn diagnostics_down_to(&self, least: Severity, limit: usize) -> Vec<Diagnostic> {
        self.diagnostics_of(&Vec::from_iter(0..self.function_count()), Wanted::DownTo(least), limit)
    }

    /// The same for `functions` alone, which are in order, and for the text outside any function.
    pub fn diagnostics_of(&self, functions: &[usize], wanted: Wanted, limit: usize) -> Vec<Diagnostic> {
        let mut of_file: Vec<Diagnostic> = each_feature(|feature, out| out.extend((feature.file_diagnostics)(self)));
        of_file.retain(|found| {
            self.function_at(found.range.start()).is_none_or(|it| functions.binary_search(&it).is_ok())
        });
        let mut groups = vec![(TextSize::new(0), Arc::<[_]>::from(of_file))];
        for &function in functions {
            checkpoint();
            let start = self.function_chunk(function).0;
            let view = LazyCell::new(|| self.view(function));
            groups.push((start, self.faults_through(function, &|| &view)));
            groups.push((start, self.findings_through(function, wanted, &|| &view)));
            groups.push((start, self.uncached_diagnostics(function, wanted).into()));
        }
        let mut all: Vec<Found<'_>> =
            groups.iter().flat_map(|(start, group)| group.iter().map(|found| (*start, Cow::Borrowed(found)))).collect();
        _ = isolate(|| super::verdicts::merge(self, &mut all));
        super::judge::apply(self, &mut all);
        super::versions::summarise(self, &mut all);
        super::severities::apply(self, &mut all);
        all.retain(|(_, found)| found.severity <= wanted.least());
        let total = all.len();
        if total > limit {
            all.sort_on(|(_, found)| found.severity);
            all.truncate(limit);
        }
        let mut kept: Vec<_> = all.into_iter().map(|(start, found)| found.into_owned().shifted(start)).collect();
        if total > limit {
            let message = format!("only {limit} of {total} diagnostics are shown, errors first");
            kept.push(Diagnostic::new(&TOO_MANY_FINDINGS, TextRange::default(), message));
        }
        kept.sort_on(|found| (found.range.start(), found.severity));
        kept
    }

    /// What is wrong with a function, with ranges relative to it.
    pub(super) fn faults(&self, function: usize) -> Arc<[Diagnostic]> {
        let view = LazyCell::new(|| self.view(function));
        self.faults_through(function, &|| &view)
    }

    /// What the analyses find in it.
    pub(super) fn findings(&self, function: usize) -> Arc<[Diagnostic]> {
        let view = LazyCell::new(|| self.view(function));
        self.findings_through(function, Wanted::ALL, &|| &view)
    }

    pub(super) fn uncached_diagnostics(&self, function: usize, wanted: Wanted) -> Vec<Diagnostic> {
        let severities = Severities::of(self, function);
        let all = FEATURES.iter().flat_map(|feature| feature.uncached_diagnostics);
        let shown = all.filter(|(code, _)| severities.may_reach(code, wanted.least_finding()));
        shown.flat_map(|(_, check)| isolate(|| check(self, function)).unwrap_or_default()).collect()
    }

    fn faults_through<'a>(&'a self, function: usize, view: &dyn Fn() -> &'a View<'a>) -> Arc<[Diagnostic]> {
        let module = self.module(self.part_of(function)).map(|(.., module)| ByAddress(module.clone()));
        let others = other_targets(self, function).into_iter().map(|other| other.setup).collect_vec();
        let checks = FEATURES.iter().flat_map(|feature| feature.diagnostics);
        self.function_chunk(function).1.cached((self.setup(function), others, module), || run(view(), checks))
    }

    fn findings_through<'a>(
        &'a self,
        function: usize,
        wanted: Wanted,
        view: &dyn Fn() -> &'a View<'a>,
    ) -> Arc<[Diagnostic]> {
        let severities = Severities::of(self, function);
        let all = FEATURES.iter().flat_map(|feature| feature.findings);
        let shown = all.filter(|(code, _)| severities.may_reach(code, wanted.least_finding())).collect_vec();
        if shown.is_empty() {
            return Arc::default();
        }
        let key = (self.setup(function), shown.iter().map(|(code, _)| code.name).collect_vec());
        self.function_chunk(function).1.cached(key, || run(view(), shown.iter().map(|(_, check)| check)))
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
    all.dedup_by(|next, first| next.code == INTERNAL_ERROR.name && next == first);
    all.into()
}
