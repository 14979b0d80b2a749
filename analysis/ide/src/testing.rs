//! The helpers of `mir_testing`, and those that need the features.

use expect_test::Expect;
use mir_db::Options;
use mir_syntax::line_at;
pub(crate) use mir_testing::{at_cursor, document, document_with, file, seeded, unindent};
use mir_testing::{changed, check_action_among, check_carets};

use crate::{Diagnostic, Document, Hints};

/// With the findings that are hidden by default.
pub(crate) fn show_idle(options: &mut Options) {
    options.shows_idle = true;
}

/// Each line that has a hint, followed by `  « hint`.
pub(crate) fn hinted_lines(document: &Document, families: Hints) -> String {
    let text = document.text();
    let hints = crate::hints(document, document.range(), families);
    hints.iter().map(|hint| format!("{}  « {}\n", line_at(&text, hint.offset).content(), hint.label)).collect()
}

/// Compares the section of the hover at the cursor that contains `word`, with links as plain labels.
#[track_caller]
pub(crate) fn check_hover(source: &str, word: &str, expected: Expect) {
    check_hover_with(source, |_| (), word, expected);
}

#[track_caller]
pub(crate) fn check_hover_with(source: &str, change: fn(&mut Options), word: &str, expected: Expect) {
    let (mut document, offset) = at_cursor(source);
    document.set_options(changed(change));
    let markdown = crate::hover(&document, offset).expect("a hover").markdown(|_| None);
    let section = markdown.split("\n\n---\n\n").find(|section| section.contains(word));
    expected.assert_eq(section.unwrap_or_else(|| panic!("no `{word}` in:\n{markdown}")));
}

/// Compares the faults and findings that `keep` admits with the source's caret lines.
#[track_caller]
pub(crate) fn check_diagnostics(source: &str, keep: impl Fn(&Diagnostic) -> bool) {
    check_diagnostics_with(source, |_| (), keep);
}

#[track_caller]
pub(crate) fn check_diagnostics_with(source: &str, change: fn(&mut Options), keep: impl Fn(&Diagnostic) -> bool) {
    let all = |text: &str| crate::diagnostics(&Document::new(text, changed(change)), usize::MAX);
    check_carets(source, |text| all(text).into_iter().filter(&keep).collect());
}

/// Applies the action at the cursor whose title starts with `title`, and compares the result with `after`.
#[track_caller]
pub(crate) fn check_action(source: &str, title: &str, after: &str) {
    check_action_among(source, title, after, crate::actions);
}
