//! Crossings, predictions and fixes on inline MIR.

mod banks;
mod crossings;
mod prediction;

use expect_test::Expect;

use crate::options::Hints;
use crate::testing::{document, hinted_lines};

#[track_caller]
fn check_hints(source: &str, expected: Expect) {
    expected.assert_eq(&hints(source));
}

fn hints(source: &str) -> String {
    hinted_lines(&document(source), Hints::DOMAINS)
}

#[track_caller]
fn check_crossings(source: &str) {
    crate::testing::check_diagnostics(source, |found| found.code.starts_with("domain-"));
}
