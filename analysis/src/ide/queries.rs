//! Puts a question to every feature, and merges their answers. Ranges here are the document's.

use std::borrow::Cow;
use std::sync::Arc;

use by_address::ByAddress;
use mir_syntax::{TextRange, TextSize, line_at, whole_lines};

use super::file_diagnostics::{INTERNAL_ERROR, TOO_MANY_FINDINGS};
use super::hint_line;
use super::{Action, ActionKind, Cursor, Diagnostic, Document, Feature, Fix, Hint, Hints, Hover, Severity, Spot, View};
use crate::cancel::{checkpoint, isolate};
use crate::document::chunk::KEPT_FUNCTIONS;
use crate::document::detect::other_targets;
use crate::verify::syntax;

/// In the order in which their hints and hovers are shown.
pub(super) const FEATURES: &[Feature] = &[
    super::file_diagnostics::FEATURE,
    super::verifier::FEATURE,
    super::verdicts::FEATURE,
    super::judge::FEATURE,
    super::authoring::FEATURE,
    super::versions::FEATURE,
    super::severities::FEATURE,
    super::assembly::FEATURE,
    super::opcode::FEATURE,
    super::navigation::FEATURE,
    super::target_info::FEATURE,
    super::decoding::FEATURE,
    super::renumber::FEATURE,
    super::loops::FEATURE,
    super::divergence::FEATURE,
    super::cost::FEATURE,
    super::spills::FEATURE,
    super::cse::FEATURE,
    super::invariants::FEATURE,
    super::domains::FEATURE,
    super::pressure::FEATURE,
    super::explorer::FEATURE,
];

/// In a function with more text than this, a hover that its line can answer does not wait for the analyses.
pub(super) const QUICK_HOVER_BYTES: usize = 1 << 20;

/// A diagnostic, and the offset that its ranges are relative to.
pub(super) type Found<'a> = (TextSize, Cow<'a, Diagnostic>);

impl Document {
    /// Computes and keeps a function's diagnostics. Calling this on several threads spreads the work of
    /// [`Self::diagnostics`].
    pub fn prepare_diagnostics(&self, function: usize) {
        let view = if self.function_count() > KEPT_FUNCTIONS { Self::passing_view } else { Self::view };
        self.diagnostics_through(function, view);
    }

    /// In text order. Past `limit` the most severe are kept, and one more says so.
    pub fn diagnostics(&self, limit: usize) -> Vec<Diagnostic> {
        self.diagnostics_down_to(Severity::Hint, limit)
    }

    /// The same, without those that are less severe than `least`.
    pub fn diagnostics_down_to(&self, least: Severity, limit: usize) -> Vec<Diagnostic> {
        self.diagnostics_of(&Vec::from_iter(0..self.function_count()), least, limit)
    }

    /// The same for `functions` alone, which are in order, and for the text outside any function.
    pub fn diagnostics_of(&self, functions: &[usize], least: Severity, limit: usize) -> Vec<Diagnostic> {
        let mut of_file: Vec<Diagnostic> = each_feature(|feature, out| out.extend((feature.file_diagnostics)(self)));
        of_file.retain(|found| {
            self.function_at(found.range.start()).is_none_or(|it| functions.binary_search(&it).is_ok())
        });
        let mut groups = vec![(TextSize::new(0), Arc::<[_]>::from(of_file))];
        for &function in functions {
            checkpoint();
            let start = self.function_chunk(function).0;
            groups.push((start, self.function_diagnostics(function)));
            groups.push((start, self.uncached_diagnostics(function).into()));
        }
        let mut all: Vec<Found<'_>> =
            groups.iter().flat_map(|(start, group)| group.iter().map(|found| (*start, Cow::Borrowed(found)))).collect();
        _ = isolate(|| super::verdicts::merge(self, &mut all));
        super::judge::apply(self, &mut all);
        super::versions::summarise(self, &mut all);
        super::severities::apply(self, &mut all);
        all.retain(|(_, found)| found.severity <= least);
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

    /// One hint for each line that touches `range` and has something to say in one of `families`.
    pub fn hints(&self, range: TextRange, families: Hints) -> Vec<Hint> {
        let mut all = each_feature(|feature, out| {
            out.extend(shown(feature.file_hints, families).flat_map(|ask| ask(self, range)))
        });
        for view in self.functions_in(range).map(|function| self.view(function)) {
            let Some(lines) = lines_in(&view, range) else { continue };
            let mut hints =
                each_feature(|feature, out| shown(feature.hints, families).for_each(|ask| ask(&view, lines, out)));
            hints.retain(|hint| lines.contains_inclusive(hint.offset));
            hints.iter_mut().for_each(|hint| hint.offset = line_at(view.text(), hint.offset).content_range().end());
            hints.sort_by_key(|hint| hint.offset);
            for parts in hints.chunk_by(|a, b| a.offset == b.offset) {
                let joined = hint_line::join(parts.to_vec(), line_at(view.text(), parts[0].offset).text.len());
                all.extend(joined.map(|hint| Hint { offset: view.start + hint.offset, ..hint }));
            }
        }
        all.sort_by_key(|hint| hint.offset);
        all
    }

    /// What the hint at `offset` means.
    pub fn hint_hover(&self, offset: TextSize) -> Option<Hover> {
        let Some(view) = self.function_at(offset).map(|function| self.view(function)) else {
            return self.hover(offset);
        };
        let offset = offset - view.start;
        let (spot, range) = Spot::at(&view, offset);
        let cursor = Cursor { offset, spot: spot.instr().map_or(spot, Spot::Instr) };
        let mut sections = each_feature(|feature, out| (feature.finding_hover)(&view, cursor, out));
        if let Some(instr) = spot.instr() {
            sections.extend(isolate(|| super::decoding::hint_sections(&view, instr)).unwrap_or_default());
        } else {
            sections.extend(each_feature(|feature, out| (feature.hover)(&view, cursor, out)));
        }
        match spot.instr().filter(|_| sections.is_empty()) {
            Some(instr) => self.hover(view.start + view.function.instr_syntax(instr).opcode.start()),
            None => (!sections.is_empty()).then(|| Hover { range: range + view.start, sections }),
        }
    }

    pub fn hover(&self, offset: TextSize) -> Option<Hover> {
        let Some(function) = self.function_at(offset) else {
            let (range, section) = each_feature(|feature, out| out.extend((feature.file_hover)(self, offset))).pop()?;
            return Some(Hover { range, sections: vec![section] });
        };
        let view = self.view(function);
        let offset = offset - view.start;
        let of_line = each_feature(|feature, out| out.extend((feature.line_hover)(&view, offset)));
        let (mut ranges, mut sections): (Vec<_>, Vec<_>) = of_line.into_iter().unzip();
        if sections.is_empty() || view.text().len() <= QUICK_HOVER_BYTES {
            let (spot, range) = Spot::at(&view, offset);
            ranges.push(range);
            let cursor = Cursor { offset, spot };
            sections.extend(each_feature(|feature, out| (feature.hover)(&view, cursor, out)));
            // On an operand, the question is about that operand.
            let place = if matches!(spot, Spot::Operand(_)) { sections.len() } else { 0 };
            sections.splice(place..place, each_feature(|feature, out| (feature.finding_hover)(&view, cursor, out)));
        }
        (!sections.is_empty()).then(|| Hover { range: ranges[0] + view.start, sections })
    }

    /// The fixes and refactorings for the lines of `range`, in the first function that it touches. A fix that would
    /// add errors or warnings is left out.
    pub fn actions(&self, range: TextRange) -> Vec<Action> {
        let of_file = isolate(|| (super::authoring::FEATURE.file_diagnostics)(self)).unwrap_or_default();
        let here = of_file.iter().filter(|found| found.range.intersect(range).is_some());
        here.flat_map(Diagnostic::actions).chain(self.function_actions(range)).collect()
    }

    fn function_actions(&self, range: TextRange) -> Vec<Action> {
        let Some(view) = self.functions_in(range).next().map(|function| self.view(function)) else { return Vec::new() };
        let Some(lines) = lines_in(&view, range).filter(|_| !view.chunk.is_masked()) else { return Vec::new() };
        let selection = range.intersect(lines + view.start).map_or(lines, |selection| selection - view.start);
        let diagnostics = self.function_diagnostics(view.index);
        let here = diagnostics.iter().filter(|found| found.range.intersect(lines).is_some());
        // What does not parse hides other errors, which are not the fault of the fix that uncovers them.
        let is_harmless = |fix: &Fix| self.after_harmless(view.index, &fix.edits).is_some();
        let fixes = here.flat_map(|found| {
            let hides_errors = syntax::CODES.iter().any(|code| code.name == found.code);
            found.actions().filter(move |action| hides_errors || is_harmless(&action.fix))
        });
        let mut actions: Vec<_> = fixes.collect();
        let of_features = each_feature(|feature, out| (feature.actions)(&view, selection, out)).into_iter();
        actions.extend(of_features.filter(|action| action.kind == ActionKind::Refactor || is_harmless(&action.fix)));
        actions.iter_mut().for_each(|action| action.fix.shift(view.start));
        actions
    }

    /// With ranges relative to the function.
    pub(super) fn function_diagnostics(&self, function: usize) -> Arc<[Diagnostic]> {
        self.diagnostics_through(function, Self::view)
    }

    pub(super) fn uncached_diagnostics(&self, function: usize) -> Vec<Diagnostic> {
        each_feature(|feature, out| out.extend((feature.uncached_diagnostics)(self, function)))
    }

    fn diagnostics_through(&self, function: usize, view: fn(&Self, usize) -> View<'_>) -> Arc<[Diagnostic]> {
        let chunk = self.function_chunk(function).1;
        let module = self.module(self.part_of(function)).map(|(.., module)| ByAddress(module.clone()));
        let others: Vec<_> = other_targets(self, function).into_iter().map(|other| other.setup).collect();
        chunk.cached((self.setup(function), others, module), || {
            let view = view(self, function);
            let mut all = Vec::new();
            for check in FEATURES.iter().flat_map(|feature| feature.diagnostics) {
                checkpoint();
                if let Err(cause) = isolate(|| check(&view, &mut all)) {
                    let range = chunk.name().map_or_else(TextRange::default, |(_, name)| name);
                    let message = format!("an analysis of this function failed: {cause}");
                    all.push(Diagnostic::new(&INTERNAL_ERROR, range, message));
                }
            }
            if chunk.is_masked() {
                all.iter_mut().for_each(|found| found.fixes.clear());
            }
            all.dedup_by(|next, first| next.code == INTERNAL_ERROR.name && next == first);
            all.into()
        })
    }
}

/// The whole lines of the function that `range` touches, relative to the function.
fn lines_in(view: &View<'_>, range: TextRange) -> Option<TextRange> {
    let inside = range.intersect(TextRange::at(view.start, TextSize::of(view.text())))? - view.start;
    Some(whole_lines(view.text(), inside))
}

fn shown<T>(providers: &[(Hints, T)], families: Hints) -> impl Iterator<Item = &T> {
    providers.iter().filter(move |(family, _)| families.contains(*family)).map(|(_, provider)| provider)
}

/// A feature that panics loses its own answers alone. The panic hook logs it.
fn each_feature<T>(ask: impl Fn(&Feature, &mut Vec<T>)) -> Vec<T> {
    let mut answers = Vec::new();
    for feature in FEATURES {
        checkpoint();
        _ = isolate(|| ask(feature, &mut answers));
    }
    answers
}
