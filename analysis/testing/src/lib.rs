//! Helpers for tests that are written as MIR text.
//!
//! A source that starts with `bb.` is the body of a function for `x86_64-- -mcpu=skylake` that tracks liveness, or for
//! the options of a first line such as `# -mtriple=aarch64`. Any other source is a whole file. Common indentation is
//! removed, and `<|>` marks the cursor.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::{Arc, LazyLock};

pub use mir_db::Severity;
use mir_db::{Action, Diagnostic, Document, Options, apply_edits};
use mir_syntax::{TextRange, TextSize, line_at, lines};
use proptest::test_runner::{Config, RngSeed};

const CURSOR: &str = "<|>";

static OPTIONS: LazyLock<Arc<Options>> = LazyLock::new(Arc::default);

/// A property test's configuration: the same cases in every run, and no files written.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn unindent(source: &str) -> String {
    let source = source.trim_start_matches('\n').trim_end();
    let margin = lines(source).filter(|line| !line.content().is_empty()).map(|line| line.indent()).min().unwrap_or(0);
    lines(source).map(|line| format!("{}\n", line.text.get(margin..).unwrap_or(""))).collect()
}

/// The whole file for `source`.
pub fn file(source: &str) -> String {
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

pub fn document(source: &str) -> Document {
    Document::new(file(source), OPTIONS.clone())
}

pub fn document_with(source: &str, change: impl FnOnce(&mut Options)) -> Document {
    Document::new(file(source), changed(change))
}

pub fn changed(change: impl FnOnce(&mut Options)) -> Arc<Options> {
    let mut options = Options::clone(&OPTIONS);
    change(&mut options);
    Arc::new(options)
}

/// The document without its `<|>`, and where that was.
pub fn at_cursor(source: &str) -> (Document, TextSize) {
    let text = file(source);
    let offset = text.find(CURSOR).expect("a cursor");
    (Document::new(text.replacen(CURSOR, "", 1), OPTIONS.clone()), TextSize::new(offset as u32))
}

/// All that is wrong with `document`, in text order.
pub fn faults(document: &Document) -> Vec<Diagnostic> {
    let of_functions = (0..document.function_count()).flat_map(|function| {
        let start = document.function_chunk(function).0;
        document.faults(function).iter().map(|found| (start, Cow::Owned(found.clone()))).collect::<Vec<_>>()
    });
    let of_file = document.file_faults().into_iter().map(|found| (0.into(), Cow::Owned(found)));
    let mut all = of_file.chain(of_functions).collect();
    document.reconcile(&mut all);
    let mut all: Vec<_> = all.into_iter().map(|(start, found)| found.into_owned().shifted(start)).collect();
    all.sort_by_key(|found| (found.range.start(), found.severity));
    all
}

/// Compares the whole set of [`faults`] with the source's caret lines, such as `;  ^^^ error[code] message`.
///
/// The carets lie under the diagnostic's range in the line above. The message may be cut short or left out. Outside a
/// body the line starts with `#`. Only diagnostics that `keep` admits count.
#[track_caller]
pub fn check_diagnostics(source: &str, keep: impl Fn(&Diagnostic) -> bool) {
    check_carets(source, |text| faults(&Document::new(text, OPTIONS.clone())).into_iter().filter(&keep).collect());
}

/// The same for the diagnostics that `find` gives for the text without its caret lines.
#[track_caller]
pub fn check_carets(source: &str, find: impl Fn(&str) -> Vec<Diagnostic>) {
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
    let found: Vec<_> = find(&text)
        .into_iter()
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
pub fn check_verifier(source: &str) {
    check_diagnostics(source, |found| found.severity <= Severity::Warning);
}

/// Applies the fix whose title starts with `title`, of a fault on the cursor's line, and compares the result with `after`.
#[track_caller]
pub fn check_fix(source: &str, title: &str, after: &str) {
    check_action_among(source, title, after, fixes);
}

/// The fixes that are offered for the faults of a function on the line of `cursor`.
pub fn fixes(document: &Document, cursor: TextRange) -> Vec<Action> {
    let view = document.view(document.function_at(cursor.start()).expect("a function"));
    let line = line_at(view.text(), cursor.start() - view.start).range();
    let faults = document.faults(view.index);
    let here = faults.iter().filter(|found| found.range.intersect(line).is_some());
    let mut all: Vec<_> = here.flat_map(|found| view.harmless_actions(found)).collect();
    all.iter_mut().for_each(|action| action.fix.shift(view.start));
    all
}

/// The same for one of the actions that `offer` gives at the cursor. It must add no error or warning.
#[track_caller]
pub fn check_action_among(source: &str, title: &str, after: &str, offer: fn(&Document, TextRange) -> Vec<Action>) {
    let (before, offset) = at_cursor(source);
    let actions = offer(&before, TextRange::empty(offset));
    let titles: Vec<_> = actions.iter().map(|action| &action.fix.title).collect();
    let action = actions.iter().find(|action| action.fix.title.starts_with(title));
    let text = apply_edits(&before.text(), &action.unwrap_or_else(|| panic!("no `{title}` in {titles:?}")).fix.edits);
    assert_eq!(text, file(after));
    let errors =
        |document: &Document| faults(document).into_iter().filter(|found| found.severity <= Severity::Warning).count();
    assert!(
        errors(&Document::new(&*text, OPTIONS.clone())) <= errors(&before),
        "the action adds an error or a warning"
    );
}
