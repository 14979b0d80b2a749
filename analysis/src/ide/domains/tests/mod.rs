//! Crossings, predictions and fixes on inline MIR.

mod banks;
mod crossings;
mod prediction;

use expect_test::Expect;

use crate::ide::testing::{document_with, hinted_lines};
use crate::options::Hints;

#[track_caller]
fn check_hints(source: &str, expected: Expect) {
    expected.assert_eq(&hints(source));
}

fn hints(source: &str) -> String {
    hinted_lines(&document_with(source, |options| options.hints = Hints::DOMAINS))
}

#[track_caller]
fn check_crossings(source: &str) {
    crate::ide::testing::check_diagnostics(source, |found| found.code.starts_with("domain-"));
}
