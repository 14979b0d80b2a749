//! Puts a question to every feature, and merges their answers. Ranges here are the document's.

use std::sync::Arc;

use mir_syntax::line_at;
use text_size::{TextRange, TextSize};

use super::chunk::KEPT_FUNCTIONS;
use super::diagnostic::{Action, ActionKind, Diagnostic, Severity};
use super::document::Document;
use super::feature::{FEATURES, Feature, Hint};
use super::file_notices::{self, INTERNAL_ERROR, TOO_MANY_FINDINGS};
use super::markup::Hover;
use super::view::View;
use super::{cost, language};
use crate::cancel::{checkpoint, isolate};

/// In a function with more text than this, a hover on an opcode does not wait for the analyses.
const QUICK_HOVER_BYTES: usize = 1 << 20;

impl Document {
    /// Computes and keeps a function's diagnostics. Calling this on several threads spreads the work of
    /// [`Self::diagnostics`].
    pub fn prepare_diagnostics(&self, function: usize) {
        self.diagnostics_through(
            function,
            if self.function_count() > KEPT_FUNCTIONS { Self::passing_view } else { Self::view },
        );
    }

    /// In text order. Past `limit` the most severe are kept, and a notice says so.
    pub fn diagnostics(&self, limit: usize) -> Vec<Diagnostic> {
        self.diagnostics_down_to(Severity::Hint, limit)
    }

    /// The same, without those that are less severe than `least`.
    pub fn diagnostics_down_to(&self, least: Severity, limit: usize) -> Vec<Diagnostic> {
        let mut groups = vec![(TextSize::new(0), Arc::<[_]>::from(file_notices::notices(self)))];
        for function in 0..self.function_count() {
            checkpoint();
            let start = self.function_chunk(function).0;
            groups.push((start, self.function_diagnostics(function)));
            groups.push((start, isolate(|| cost::baseline_diagnostics(self, function)).unwrap_or_default().into()));
        }
        let mut all: Vec<_> =
            groups.iter().flat_map(|(start, group)| group.iter().map(|found| (*start, found))).collect();
        all.retain(|(_, found)| found.severity <= least);
        let total = all.len();
        if total > limit {
            all.sort_by_key(|(_, found)| found.severity);
            all.truncate(limit);
        }
        let mut kept: Vec<_> = all.into_iter().map(|(start, found)| found.clone().shifted(start)).collect();
        if total > limit {
            let message = format!("only {limit} of {total} findings are shown, errors first");
            kept.push(Diagnostic::new(&TOO_MANY_FINDINGS, TextRange::default(), message));
        }
        kept.sort_by_key(|found| (found.range.start(), found.severity));
        kept
    }

    /// One hint for each line that touches `range` and has something to say.
    pub fn hints(&self, range: TextRange) -> Vec<Hint> {
        let mut all: Vec<Hint> = cost::banner_hints(self, range);
        for view in self.functions_in(range).map(|function| self.view(function)) {
            let Some(lines) = lines_in(&view, range) else { continue };
            let mut hints = each_feature(|feature, out| feature.hints(&view, lines, out));
            hints.retain(|hint| lines.contains_inclusive(hint.offset));
            for hint in &mut hints {
                hint.offset = view.start + line_at(view.text(), hint.offset).content_range().end();
            }
            all.append(&mut hints);
        }
        all.sort_by_key(|hint| hint.offset);
        all.dedup_by(|next, first| {
            let is_same_line = next.offset == first.offset;
            if is_same_line {
                first.label.extend([" · ", &next.label]);
            }
            is_same_line
        });
        all
    }

    pub fn hover(&self, offset: TextSize) -> Option<Hover> {
        let Some(function) = self.function_at(offset) else { return cost::banner_hover(self, offset) };
        let view = self.view(function);
        let offset = offset - view.start;
        let (mut range, mut sections) = (None, Vec::new());
        if let Some((opcode, section)) = language::opcode_hover(&view, offset) {
            (range, sections) = (Some(opcode), vec![section]);
        }
        if range.is_none() || view.text().len() <= QUICK_HOVER_BYTES {
            let (spot, spot_range) = view.spot(offset);
            range.get_or_insert(spot_range);
            sections.extend(language::reference_hover(&view, offset));
            sections.extend(each_feature(|feature, out| feature.hover(&view, spot, out)));
        }
        Some(Hover { range: range? + view.start, sections }).filter(|hover| !hover.sections.is_empty())
    }

    /// The fixes and refactorings for the lines of `range`, in the first function that it touches.
    pub fn actions(&self, range: TextRange) -> Vec<Action> {
        let Some(view) = self.functions_in(range).next().map(|function| self.view(function)) else { return Vec::new() };
        let Some(lines) = lines_in(&view, range) else { return Vec::new() };
        let selection = range.intersect(lines + view.start).map_or(lines, |selection| selection - view.start);
        let diagnostics = self.function_diagnostics(view.index);
        let fixes =
            diagnostics.iter().filter(|found| found.range.intersect(lines).is_some()).flat_map(|found| &found.fixes);
        let mut actions: Vec<_> = fixes.map(|fix| Action { kind: ActionKind::QuickFix, fix: fix.clone() }).collect();
        actions.extend(each_feature(|feature, out| feature.actions(&view, selection, out)));
        actions.iter_mut().for_each(|action| action.fix.shift(view.start));
        actions
    }

    /// Whether LLVM would refuse the function, or some of it is unknown to us.
    pub(super) fn has_faults(&self, function: usize) -> bool {
        self.function_diagnostics(function).iter().any(|found| found.severity <= Severity::Warning)
    }

    /// With ranges relative to the function.
    pub(super) fn function_diagnostics(&self, function: usize) -> Arc<[Diagnostic]> {
        self.diagnostics_through(function, Self::view)
    }

    fn diagnostics_through(&self, function: usize, view: fn(&Self, usize) -> View<'_>) -> Arc<[Diagnostic]> {
        let chunk = self.function_chunk(function).1;
        chunk.diagnostics(&self.setup(function), self.module().map(|(.., module)| module), || {
            let view = view(self, function);
            let mut all = Vec::new();
            for feature in FEATURES {
                checkpoint();
                if let Err(cause) = isolate(|| feature.diagnostics(&view, &mut all)) {
                    let range = chunk.name().map_or_else(TextRange::default, |(_, name)| name);
                    all.push(Diagnostic::new(
                        &INTERNAL_ERROR,
                        range,
                        format!("an analysis of this function failed: {cause}"),
                    ));
                }
            }
            all.dedup_by(|next, first| next.code == INTERNAL_ERROR.name && next == first);
            all
        })
    }
}

/// The whole lines of the function that `range` touches, relative to the function.
fn lines_in(view: &View<'_>, range: TextRange) -> Option<TextRange> {
    let inside = range.intersect(TextRange::at(view.start, TextSize::of(view.text())))? - view.start;
    Some(line_at(view.text(), inside.start()).range().cover(line_at(view.text(), inside.end()).range()).cover(inside))
}

/// A feature that panics loses its own answers alone. The panic hook logs it.
fn each_feature<T>(ask: impl Fn(&dyn Feature, &mut Vec<T>)) -> Vec<T> {
    let mut answers = Vec::new();
    for &feature in FEATURES {
        checkpoint();
        _ = isolate(|| ask(feature, &mut answers));
    }
    answers
}
