//! Puts a question to every feature, and merges their answers. Ranges here are the document's.

use mir_syntax::{TextRange, TextSize, line_at, whole_lines};

use super::hint_line;
use super::{Action, ActionKind, Cursor, Diagnostic, Document, Feature, Fix, Hint, Hints, Hover, Spot, View};
use crate::cancel::{checkpoint, isolate};
use crate::sorting::SortOn;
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

impl Document {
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
            hints.sort_on(|hint| hint.offset);
            for parts in hints.chunk_by(|a, b| a.offset == b.offset) {
                let joined = hint_line::join(parts.to_vec(), line_at(view.text(), parts[0].offset).text.len());
                all.extend(joined.map(|hint| Hint { offset: view.start + hint.offset, ..hint }));
            }
        }
        all.sort_on(|hint| hint.offset);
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
        let diagnostics = [self.faults(view.index), self.findings(view.index)];
        let here = diagnostics.iter().flat_map(|group| &**group).filter(|found| found.range.intersect(lines).is_some());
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
pub(super) fn each_feature<T>(ask: impl Fn(&Feature, &mut Vec<T>)) -> Vec<T> {
    let mut answers = Vec::new();
    for feature in FEATURES {
        checkpoint();
        _ = isolate(|| ask(feature, &mut answers));
    }
    answers
}
