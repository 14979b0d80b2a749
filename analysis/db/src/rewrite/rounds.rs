//! Applies every safe fix to a function, round after round, until none is left.
//!
//! Each round is one feature's fix, and is analysed anew. A round that would add an error or a warning, or change
//! the behaviour, is not taken.

use mir_model::cancel::{checkpoint, isolate};
use mir_passes::Facts;
use mir_passes::validate::validate;
use mir_syntax::{TextRange, TextSize};

use crate::{Action, Diagnostic, Document, Fix, Severity, TextEdit, View, apply_edits};

/// A fix finds its chains in one round, so only features that undo each other's work would get this far.
const ROUNDS: usize = 32;

/// It gives one fix with all the improvements of its kind that are safe together. A fix without edits says in its title
/// what was left, and why.
pub type Fixer = fn(&View<'_>) -> Option<Fix>;

/// Whether to fix a function whose check lines may then need updating.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StaleChecks {
    Avoid,
    Allow,
}

/// What the safe fixes make of one function.
#[derive(Debug, Default)]
pub struct Fixed {
    /// In text order, with ranges in the document.
    pub edits: Vec<TextEdit>,
    /// The title of each round's fix.
    pub titles: Vec<String>,
    /// What was found and not fixed, each with the reason.
    pub left: Vec<String>,
    pub shortfall: Option<Shortfall>,
}

/// Why a function is not fixed, or not fully.
#[derive(Debug, PartialEq)]
pub enum Shortfall {
    /// A dump, an excerpt or text behind a prefix cannot be read back.
    Dump,
    /// The first of its most severe errors and warnings.
    Invalid(Box<Diagnostic>),
    /// There are fixes, but also check lines that they may make stale.
    HasChecks,
    /// The fix with this title would have added an error or a warning or changed the behaviour, which is a bug.
    Withheld(String),
    /// Fixes were still on offer after the last round.
    Unsettled,
}

impl Document {
    /// Each round takes the fix of the first of `fixers` that has one.
    pub fn fix_in_rounds(&self, function: usize, mut fixers: Vec<Fixer>, checks: StaleChecks) -> Fixed {
        if let Some(shortfall) = self.refusal(function, Severity::Warning) {
            return Fixed { shortfall: Some(shortfall), ..Fixed::default() };
        }
        let (start, chunk) = self.function_chunk(function);
        let mut current = self.alone(function, None);
        let mut fixed = Fixed::default();
        let mut kept = vec![Kept { old: 0.into(), new: TextRange::up_to(TextSize::of(&*chunk.text)) }];
        loop {
            checkpoint();
            let view = current.view(0);
            let offer = |at: usize| isolate(|| fixers[at](&view)).ok().flatten().map(|fix| (at, fix));
            fixed.left.clear();
            let next = (0..fixers.len()).filter_map(offer).find(|(_, fix)| {
                fixed.left.extend(fix.edits.is_empty().then(|| fix.title.clone()));
                !fix.edits.is_empty()
            });
            let Some((at, fix)) = next else { break };
            if checks == StaleChecks::Avoid && self.has_check_lines(function) {
                return Fixed { shortfall: Some(Shortfall::HasChecks), ..Fixed::default() };
            }
            if fixed.titles.len() == ROUNDS {
                fixed.shortfall = Some(Shortfall::Unsettled);
                break;
            }
            let Fix { title, mut edits } = fix;
            let Some(next) = current.after_harmless(0, &edits).filter(|next| current.behaves_like(0, next)) else {
                fixed.shortfall = Some(Shortfall::Withheld(title));
                fixers.remove(at);
                continue;
            };
            edits.sort_by_key(|edit| (edit.range.start(), edit.range.end()));
            kept = surviving(&kept, &edits);
            fixed.titles.push(title);
            current = next;
        }
        fixed.edits = gaps(&kept, &chunk.text, &current.function_chunk(0).1.text);
        fixed.edits.iter_mut().for_each(|edit| edit.range += start);
        fixed
    }

    /// A function [alone](Self::alone) after `edits`, unless they add to its errors and warnings.
    fn after_harmless(&self, function: usize, edits: &[TextEdit]) -> Option<Self> {
        let next = self.alone(function, Some(apply_edits(&self.function_chunk(function).1.text, edits)));
        let faults = |document: &Self, function| {
            document.faults(function).iter().filter(|found| found.severity <= Severity::Warning).count()
        };
        (faults(&next, 0) <= faults(self, function)).then_some(next)
    }

    /// Whether nothing shows that the function in `next` does something else.
    fn behaves_like(&self, function: usize, next: &Self) -> bool {
        !validate(&self.view(function).function, &next.view(0).function).differs()
    }

    /// Why a function must not be rewritten, if a diagnostic of the severity `least` is enough.
    pub(crate) fn refusal(&self, function: usize, least: Severity) -> Option<Shortfall> {
        let chunk = self.function_chunk(function).1;
        if self.is_dump() || chunk.kind.is_dumped() || chunk.is_masked() {
            return Some(Shortfall::Dump);
        }
        let diagnostics = self.faults(function);
        let serious = diagnostics.iter().filter(|found| found.severity <= least);
        let worst = serious.min_by_key(|found| (found.severity, found.range.start()))?;
        Some(Shortfall::Invalid(Box::new(worst.clone().shifted(self.function_chunk(function).0))))
    }
}

impl View<'_> {
    /// Whether `fix` adds no error and no warning.
    pub fn is_harmless(&self, fix: &Fix) -> bool {
        self.document.after_harmless(self.index, &fix.edits).is_some()
    }

    /// Whether `fix`, which is meant to keep the behaviour, is harmless and is not seen to change it.
    pub fn is_safe(&self, fix: &Fix) -> bool {
        self.document
            .after_harmless(self.index, &fix.edits)
            .is_some_and(|next| self.document.behaves_like(self.index, &next))
    }

    /// The function's facts after `edits`.
    pub fn after(&self, edits: &[TextEdit]) -> Facts {
        self.document.setup(self.index).analyse(apply_edits(self.text(), edits).into())
    }

    /// Whether the forecast has more registers lacking after `edits`.
    pub fn adds_spills(&self, edits: &[TextEdit]) -> bool {
        let lacking = |facts: &Facts| facts.shortages().iter().map(|it| it.needed - it.available).sum::<u32>();
        lacking(&self.after(edits)) > lacking(self)
    }

    /// Those of the fixes of `found`. What does not parse hides other errors, which are not the fault of the fix that
    /// uncovers them.
    pub fn harmless_actions(&self, found: &Diagnostic) -> impl Iterator<Item = Action> {
        found.actions().filter(|action| found.is_of_syntax() || self.is_harmless(&action.fix))
    }
}

/// A run of text that no round has touched. Tracking these gives edits as small as the fixes' own, without a diff.
#[derive(Clone, Copy)]
struct Kept {
    /// Where it started in the first text.
    old: TextSize,
    new: TextRange,
}

/// What is left of `kept` after `edits`, which are in text order.
fn surviving(kept: &[Kept], edits: &[TextEdit]) -> Vec<Kept> {
    let mut left = Vec::new();
    let mut edits = edits.iter().peekable();
    let mut done = TextSize::new(0);
    let mut added = TextSize::new(0);
    let mut removed = TextSize::new(0);
    for piece in kept {
        loop {
            let edit = edits.next_if(|edit| edit.range.start() < piece.new.end());
            let (from, to) = (piece.new.start().max(done), edit.map_or(piece.new.end(), |edit| edit.range.start()));
            if from < to {
                let old = piece.old + (from - piece.new.start());
                left.push(Kept { old, new: TextRange::new(from, to) + added - removed });
            }
            let Some(edit) = edit else { break };
            (done, added, removed) = (edit.range.end(), added + TextSize::of(&edit.text), removed + edit.range.len());
        }
    }
    left
}

/// The edits that turn `old` into `new`, which have `kept` in common.
fn gaps(kept: &[Kept], old: &str, new: &str) -> Vec<TextEdit> {
    let end = Kept { old: TextSize::of(old), new: TextRange::empty(TextSize::of(new)) };
    let mut edits = Vec::new();
    let mut old_done = TextSize::new(0);
    let mut new_done = TextSize::new(0);
    for piece in kept.iter().chain([&end]) {
        let range = TextRange::new(old_done, piece.old);
        let text = &new[TextRange::new(new_done, piece.new.start())];
        edits.extend((&old[range] != text).then(|| TextEdit::replace(range, text)));
        (old_done, new_done) = (piece.old + piece.new.len(), piece.new.end());
    }
    edits
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(mir_testing::seeded(256))]

        #[test]
        fn the_edits_of_several_rounds_compose(
            first in "[a-z]{0,30}",
            rounds in prop::collection::vec(prop::collection::vec((0..5u32, 0..4u32, "[A-Z]{0,3}"), 0..6), 0..4),
        ) {
            let mut text = first.clone();
            let mut kept = vec![Kept { old: 0.into(), new: TextRange::up_to(TextSize::of(&first)) }];
            for round in rounds {
                let mut at = 0;
                let len = text.len() as u32;
                let edits: Vec<_> = round.into_iter().map(|(gap, replaced, new)| {
                    let start = len.min(at + gap);
                    at = len.min(start + replaced);
                    TextEdit::replace(TextRange::new(start.into(), at.into()), new)
                }).collect();
                (text, kept) = (apply_edits(&text, &edits), surviving(&kept, &edits));
            }
            let edits = gaps(&kept, &first, &text);
            prop_assert_eq!(apply_edits(&first, &edits), text);
            prop_assert!(edits.iter().all(|edit| !edit.text.contains(char::is_lowercase)), "kept text is rewritten");
        }
    }
}
