//! Puts a question to every feature, and merges their answers. Ranges here are the document's.

use mir_db::{Fixed, StaleChecks};
use mir_model::cancel::{checkpoint, isolate};
use mir_syntax::{TextRange, TextSize, whole_lines};

use super::feature::QUICK_HOVER_BYTES;
use super::registry::FEATURES;
use super::{Action, ActionKind, Cursor, Diagnostic, Document, Feature, Hover, Spot, TextEdit, View, diagnostics};

/// What the hint at `offset` means.
pub fn hint_hover(document: &Document, offset: TextSize) -> Option<Hover> {
    let Some(view) = document.function_at(offset).map(|function| document.view(function)) else {
        return hover(document, offset);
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
    match spot.instr() {
        Some(instr) if sections.is_empty() => {
            hover(document, view.start + view.function.instr_syntax(instr).opcode.start())
        }
        _ => (!sections.is_empty()).then(|| Hover { range: range + view.start, sections }),
    }
}

pub fn hover(document: &Document, offset: TextSize) -> Option<Hover> {
    let Some(function) = document.function_at(offset) else {
        let (range, section) = each_feature(|feature, out| out.extend((feature.file_hover)(document, offset))).pop()?;
        return Some(Hover { range, sections: vec![section] });
    };
    let view = document.view(function);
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
/// add errors or warnings is left out, and so is an improvement that would change the behaviour.
pub fn actions(document: &Document, range: TextRange) -> Vec<Action> {
    let of_file = document.test_line_faults();
    let here = of_file.iter().filter(|found| found.range.intersect(range).is_some());
    here.flat_map(Diagnostic::actions).chain(function_actions(document, range)).collect()
}

fn function_actions(document: &Document, range: TextRange) -> Vec<Action> {
    let Some(view) = document.functions_in(range).next().map(|function| document.view(function)) else {
        return Vec::new();
    };
    if view.chunk.is_masked() {
        return Vec::new();
    }
    let Some(lines) = lines_in(&view, range) else { return Vec::new() };
    let selection = range.intersect(lines + view.start).map_or(lines, |selection| selection - view.start);
    let [faults, findings] = diagnostics::cached(document, view.index);
    let is_here = |found: &&Diagnostic| found.range.intersect(lines).is_some();
    let mut actions: Vec<_> = faults.iter().filter(is_here).flat_map(|found| view.harmless_actions(found)).collect();
    actions.extend(
        findings.iter().filter(is_here).flat_map(Diagnostic::actions).filter(|action| view.is_safe(&action.fix)),
    );
    let of_features = each_feature(|feature, out| (feature.actions)(&view, selection, out)).into_iter();
    for mut action in of_features.filter(|action| action.kind == ActionKind::Refactor || view.is_safe(&action.fix)) {
        if action.kind != ActionKind::Refactor && document.has_check_lines(view.index) {
            action.fix.title += "; the check lines will be stale";
        }
        actions.push(action);
    }
    actions.iter_mut().for_each(|action| action.fix.shift(view.start));
    actions
}

/// Applies every safe fix to a function. The edits of different functions do not overlap, so they can be computed on
/// several threads.
pub fn fix_function(document: &Document, function: usize, checks: StaleChecks) -> Fixed {
    document.fix_in_rounds(function, FEATURES.iter().map(|feature| feature.safe_fixes).collect(), checks)
}

/// The edits that do so for every function without errors and without check lines.
pub fn fix_all_edits(document: &Document) -> Vec<TextEdit> {
    (0..document.function_count())
        .flat_map(|function| fix_function(document, function, StaleChecks::Avoid).edits)
        .collect()
}

/// The whole lines of the function that `range` touches, relative to the function.
pub(super) fn lines_in(view: &View<'_>, range: TextRange) -> Option<TextRange> {
    let inside = range.intersect(TextRange::at(view.start, TextSize::of(view.text())))? - view.start;
    Some(whole_lines(view.text(), inside))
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
