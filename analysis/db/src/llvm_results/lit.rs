//! Puts the failure that `lit -v` reports on the line of the test that is at fault.

use itertools::Itertools;
use mir_syntax::{TextRange, lines};

use super::llc_messages::position;
use super::{LlcResult, Message, TEST_FAILED};
use crate::{Diagnostic, Document};

impl Document {
    /// From the output of a failed run, in which the test is called `name`. The reason is that of the first diagnostic.
    pub fn test_failure(&self, output: &str, name: &str) -> (LlcResult, String) {
        let said = lines(output).map(|line| line.text.strip_prefix("# | ").unwrap_or(line.text)).collect_vec();
        let text = self.text();
        let line = |number: usize| {
            let found = lines(text.trim_start_matches('\u{feff}')).nth(number.checked_sub(1)?)?;
            Some(mir_syntax::range_of(&text, found.content()))
        };
        let located = |(index, said_here): (usize, &&str)| {
            let (before, after) = said_here.split_once(name)?;
            let (number, _, words) = position(after)?;
            let words = words.strip_prefix("error: ").or(before.contains("error: ").then_some(words))?;
            Some((line(number)?, format!("{words}{}", instead(&said[index + 1..]))))
        };
        let mut found = said.iter().enumerate().filter_map(located).unique_by(|(range, _)| *range).collect_vec();
        if found.is_empty() {
            let number =
                said.iter().rev().find_map(|it| it.split_once("RUN: at line ")?.1.split(':').next()?.parse().ok());
            let cause = said.iter().find(|it| {
                ["error", "ERROR", "not found", "Unknown", "Bad machine"].iter().any(|sign| it.contains(sign))
            });
            let range = number.and_then(line).unwrap_or(TextRange::default());
            found.push((
                range,
                cause.map_or("this command failed", |cause| cause.trim_start_matches(['#', ' '])).to_owned(),
            ));
        }
        let reason = found[0].1.clone();
        let found = found
            .into_iter()
            .map(|(range, words)| self.anchor(Message::new(Diagnostic::new(&TEST_FAILED, range, words), None)));
        (LlcResult { found: found.collect(), ..LlcResult::default() }, reason)
    }
}

/// The line of the output that FileCheck quotes as the likely match, from the notes that start `said`.
fn instead(said: &[&str]) -> String {
    let notes = said.iter().take_while(|line| !line.contains(": error: ") && !line.starts_with("Input file"));
    let is_telling =
        |note: &&&str| ["intended match", "found here", "non-matching line"].iter().any(|sign| note.contains(sign));
    let quoted = notes.tuple_windows().find(|(note, _)| is_telling(note));
    quoted.map(|(_, line)| format!("; the output has `{}`", line.trim_ascii())).unwrap_or_default()
}
