//! Gathers a document's diagnostics from the verifier and every feature, with the severities that the user chose.

use std::borrow::Cow;
use std::sync::Arc;

use mir_db::verify::TOO_MANY_FINDINGS;
use mir_db::{Check, Found};
use mir_model::cancel::{checkpoint, isolate};
use mir_syntax::{TextRange, TextSize};

use super::registry::FEATURES;
use super::severities::Severities;
use super::{Code, Diagnostic, Document, Severity};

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

/// Does the part of [`prepare_diagnostics`] that needs no target.
pub fn prepare_text(document: &Document, function: usize) {
    let chunk = document.function_chunk(function).1;
    if !chunk.kind.is_dumped() {
        chunk.spellings();
    }
    Severities::of(document, function);
}

/// Computes and keeps a function's diagnostics. Calling this on several threads spreads the work of
/// [`diagnostics_of`].
pub fn prepare_diagnostics(document: &Document, function: usize, wanted: Wanted) {
    of_function(document, function, wanted);
}

/// In text order. Past `limit` the most severe are kept, and one more says so.
pub fn diagnostics(document: &Document, limit: usize) -> Vec<Diagnostic> {
    diagnostics_down_to(document, Severity::Hint, limit)
}

/// The same, without those that are less severe than `least`.
pub(crate) fn diagnostics_down_to(document: &Document, least: Severity, limit: usize) -> Vec<Diagnostic> {
    diagnostics_of(document, &Vec::from_iter(0..document.function_count()), Wanted::DownTo(least), limit)
}

/// The same for `functions` alone, which are in order, and for the text outside any function.
pub fn diagnostics_of(document: &Document, functions: &[usize], wanted: Wanted, limit: usize) -> Vec<Diagnostic> {
    let mut of_file = document.file_faults();
    of_file.retain(|found| {
        document.function_at(found.range.start()).is_none_or(|it| functions.binary_search(&it).is_ok())
    });
    let mut groups = vec![(TextSize::new(0), Arc::<[_]>::from(of_file))];
    let checked = Vec::from_iter(functions.iter().copied().filter(|&it| !document.adds_no_diagnostics(it, functions)));
    for &function in &checked {
        checkpoint();
        let start = document.function_chunk(function).0;
        groups.extend(of_function(document, function, wanted).map(|group| (start, group)));
    }
    let mut all: Vec<Found<'_>> =
        groups.iter().flat_map(|(start, group)| group.iter().map(|found| (*start, Cow::Borrowed(found)))).collect();
    document.reconcile(&mut all);
    super::severities::apply(document, &mut all);
    all.retain(|(_, found)| found.severity <= wanted.least());
    document.drop_repeats(&mut all, functions, &checked);
    let total = all.len();
    if total > limit {
        all.sort_by_key(|(_, found)| found.severity);
        all.truncate(limit);
    }
    let mut kept: Vec<_> = all.into_iter().map(|(start, found)| found.into_owned().shifted(start)).collect();
    if total > limit {
        let message = format!("only {limit} of {total} diagnostics are shown, errors first");
        kept.push(Diagnostic::new(&TOO_MANY_FINDINGS, TextRange::default(), message));
    }
    kept.sort_by_key(|found| (found.range.start(), found.severity));
    kept
}

/// A function's faults, its findings, and those that are not cached. Their ranges are relative to it.
pub(super) fn of_function(document: &Document, function: usize, wanted: Wanted) -> [Arc<[Diagnostic]>; 3] {
    let severities = Severities::of(document, function);
    let [faults, findings] = document.faults_and_findings(function, &finding_checks(&severities, wanted));
    let checks = FEATURES.iter().flat_map(|feature| feature.uncached_findings);
    let shown = checks.filter(|(code, _)| severities.may_reach(code, wanted.least_finding()));
    let uncached = shown.flat_map(|(_, check)| isolate(|| check(document, function)).unwrap_or_default());
    [faults, findings, severities.invalid_comments().chain(uncached).collect()]
}

fn finding_checks(severities: &Severities<'_>, wanted: Wanted) -> Vec<(&'static Code, Check)> {
    let all = FEATURES.iter().flat_map(|feature| feature.findings).copied();
    all.filter(|(code, _)| severities.may_reach(code, wanted.least_finding())).collect()
}

/// The faults and findings of a function, which may carry fixes.
pub(super) fn cached(document: &Document, function: usize) -> [Arc<[Diagnostic]>; 2] {
    document.faults_and_findings(function, &finding_checks(&Severities::of(document, function), Wanted::ALL))
}
