//! Crossings, predictions and fixes on inline MIR.

mod banks;
mod crossings;
mod prediction;

use expect_test::Expect;

use crate::Hints;
use crate::testing::{check_diagnostics_with, document_with, hinted_lines, show_idle};

#[track_caller]
fn check_hints(source: &str, expected: Expect) {
    expected.assert_eq(&hints(source));
}

fn hints(source: &str) -> String {
    hinted_lines(&document_with(source, show_idle), Hints::DOMAINS)
}

#[track_caller]
fn check_crossings(source: &str) {
    check_diagnostics_with(source, show_idle, |found| found.code.starts_with("domain-"));
}
