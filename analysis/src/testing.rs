//! Helpers for tests that are written as MIR text.
//!
//! A source that starts with `bb.` is the body of a function for `x86_64-- -mcpu=skylake` that tracks liveness, or for
//! the options of a first line such as `# -mtriple=aarch64`. Any other source is a whole file. Common indentation is
//! removed, and `<|>` marks the cursor.

use std::fmt::Write;
use std::sync::{Arc, LazyLock};

use expect_test::Expect;
use mir_syntax::{TextRange, TextSize, line_at, lines};
use proptest::test_runner::{Config, RngSeed};

use crate::options::{Hints, Options};
use crate::{Diagnostic, Document, Severity, apply_edits};

const CURSOR: &str = "<|>";

static OPTIONS: LazyLock<Arc<Options>> = LazyLock::new(Arc::default);

/// A property test's configuration: the same cases in every run, and no files written.
pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub(crate) fn unindent(source: &str) -> String {
    let source = source.trim_start_matches('\n').trim_end();
    let margin = lines(source).filter(|line| !line.content().is_empty()).map(|line| line.indent()).min().unwrap_or(0);
    lines(source).map(|line| format!("{}\n", line.text.get(margin..).unwrap_or(""))).collect()
}

/// The whole file for `source`.
pub(crate) fn file(source: &str) -> String {
    let text = unindent(source);
    let (options, body) = match text.strip_prefix("# -").and_then(|rest| rest.split_once('\n')) {
        Some((options, body)) => (options, body),
        None => ("mtriple=x86_64-- -mcpu=skylake", text.as_str()),
    };
    if !body.replace(CURSOR, "").starts_with("bb.") {
        return text;
    }
    let body: String = body.lines().map(|line| format!("{}\n", format!("  {line}").trim_end())).collect();
    format!("# RUN: llc -{options} %s\n---\nname: f\ntracksRegLiveness: true\nbody: |\n{body}...\n")
}

pub(crate) fn document(source: &str) -> Document {
    Document::new(file(source), OPTIONS.clone())
}

pub(crate) fn document_with(source: &str, change: impl FnOnce(&mut Options)) -> Document {
    Document::new(file(source), changed(change))
}

fn changed(change: impl FnOnce(&mut Options)) -> Arc<Options> {
    let mut options = Options::clone(&OPTIONS);
    change(&mut options);
    Arc::new(options)
}

/// With the findings that are hidden by default.
pub(crate) fn show_idle(options: &mut Options) {
    options.shows_idle = true;
}

/// The document without its `<|>`, and where that was.
pub(crate) fn at_cursor(source: &str) -> (Document, TextSize) {
    let text = file(source);
    let offset = text.find(CURSOR).expect("a cursor");
    (Document::new(text.replacen(CURSOR, "", 1), OPTIONS.clone()), TextSize::new(offset as u32))
}

/// Compares the whole set of diagnostics with the source's caret lines, such as `;  ^^^ error[code] message`.
///
/// The carets lie under the diagnostic's range in the line above. The message may be cut short or left out. Outside a
/// body the line starts with `#`. Only diagnostics that `keep` admits count.
#[track_caller]
pub(crate) fn check_diagnostics(source: &str, keep: impl Fn(&Diagnostic) -> bool) {
    check_diagnostics_with(source, |_| (), keep);
}

#[track_caller]
pub(crate) fn check_diagnostics_with(source: &str, change: fn(&mut Options), keep: impl Fn(&Diagnostic) -> bool) {
    let (mut text, mut expected) = (String::new(), Vec::new());
    let mut above = 0;
    for line in lines(&file(source)) {
        let carets = line.content().strip_prefix([';', '#']).map(str::trim_start).filter(|rest| rest.starts_with('^'));
        match carets {
            Some(carets) => {
                let words = carets.trim_start_matches('^');
                let start = above + line.text.find('^').expect("a caret");
                expected.push((mir_syntax::span(start, carets.len() - words.len()), words.trim().to_owned()));
            }
            None => {
                above = text.len();
                _ = writeln!(text, "{}", line.text);
            }
        }
    }
    let found: Vec<_> = (Document::new(&*text, changed(change)).diagnostics(usize::MAX).into_iter())
        .filter(|found| keep(found) || found.code == "internal-error")
        .map(|found| (found.range, format!("{}[{}] {}", found.severity.name(), found.code, found.message)))
        .collect();
    let agree = found.len() == expected.len()
        && expected.iter().all(|want| found.iter().any(|got| got.0 == want.0 && got.1.starts_with(&want.1)));
    let show = |all: &[(TextRange, String)]| -> String {
        let one = |(range, words): &(TextRange, String)| {
            let line = line_at(&text, range.start());
            let column = usize::from(range.start()) - line.start;
            format!("{}\n{}{} {words}\n", line.text, " ".repeat(column), "^".repeat(range.len().into()))
        };
        all.iter().map(one).collect()
    };
    assert!(agree, "expected:\n{}\nfound:\n{}", show(&expected), show(&found));
}

/// [`check_diagnostics`] for errors and warnings.
#[track_caller]
pub(crate) fn check_verifier(source: &str) {
    check_diagnostics(source, |found| found.severity <= Severity::Warning);
}

/// Each line that has a hint, followed by `  « hint`.
pub(crate) fn hinted_lines(document: &Document, families: Hints) -> String {
    let text = document.text();
    let hints = document.hints(document.range(), families);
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
    let markdown = document.hover(offset).expect("a hover").markdown(|_| None);
    let section = markdown.split("\n\n---\n\n").find(|section| section.contains(word));
    expected.assert_eq(section.unwrap_or_else(|| panic!("no `{word}` in:\n{markdown}")));
}

/// Applies the action at the cursor whose title starts with `title`, and compares the result with `after`. The action
/// must add no error or warning.
#[track_caller]
pub(crate) fn check_action(source: &str, title: &str, after: &str) {
    let (before, offset) = at_cursor(source);
    let actions = before.actions(TextRange::empty(offset));
    let titles: Vec<_> = actions.iter().map(|action| &action.fix.title).collect();
    let action = actions.iter().find(|action| action.fix.title.starts_with(title));
    let text = apply_edits(&before.text(), &action.unwrap_or_else(|| panic!("no `{title}` in {titles:?}")).fix.edits);
    assert_eq!(text, file(after));
    let errors = |document: &Document| {
        document.diagnostics(usize::MAX).into_iter().filter(|found| found.severity <= Severity::Warning).count()
    };
    assert!(
        errors(&Document::new(&*text, OPTIONS.clone())) <= errors(&before),
        "the action adds an error or a warning"
    );
}
