mod branches;
mod faults;
mod frames;
mod generic;
mod memory;
mod properties;
mod values;
mod waits;

use itertools::Itertools;
use mir_testing::{document, unindent};

use crate::json::{Behaviour, Validation};
use crate::{Document, Side, validation};

/// The two versions of `source`. A line that starts with `-` is only in the old one, and one with `+` only in the new.
fn versions(source: &str) -> [String; 2] {
    let has_mark = |line: &str, mark| line.trim_start().starts_with(mark) && line.trim_start() != "---";
    [('-', '+'), ('+', '-')].map(|(own, other)| {
        let kept = source.lines().filter(|line| !has_mark(line, other));
        let mut plain = kept.map(|line| if has_mark(line, own) { line.replacen(own, " ", 1) } else { line.to_owned() });
        unindent(&plain.join("\n"))
    })
}

fn validate([old, new]: [&Document; 2]) -> Validation {
    let side = |document| Side { document, function: 0, line_of: &|_| 0 };
    validation(Some(side(old)), side(new))
}

fn result(source: &str) -> Validation {
    validate(versions(source).map(|text| document(&text)).each_ref())
}

#[track_caller]
fn check_proved(source: &str) {
    let found = result(source);
    assert!(found.verdict == Behaviour::Same && found.proved, "{found:#?}");
}

#[track_caller]
fn check_tested(source: &str) {
    let found = result(source);
    assert!(found.verdict == Behaviour::Same && !found.proved, "{found:#?}");
}

/// `blamed` is a part of the instruction that is quoted first.
#[track_caller]
fn check_differs(source: &str, blamed: &str, message: &str) {
    let found = result(source);
    let fact = &found.witness.as_ref().unwrap_or_else(|| panic!("{found:#?}")).fact;
    assert!(fact.message == message && fact.quotes[0].text.contains(blamed), "{fact:#?}");
}

#[track_caller]
fn check_unknown(source: &str, first_doubt: &str) {
    let found = result(source);
    assert!(found.verdict == Behaviour::Unknown && found.doubts[0].message == first_doubt, "{found:#?}");
}
