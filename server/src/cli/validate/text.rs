//! What `mir-lsp validate` prints for a reader: what differs, then what is unknown, then a count.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use mir_db::history::{readable_name, run_name};
use mir_ide::json::{Behaviour, Fact, Validation};
use mir_ide::wording::plural;

use crate::cli::output::printable;

/// Longer instructions are cut, as a rule in a register mask or a memory operand.
const QUOTED_CHARACTERS: usize = 110;
/// Of more unknown steps than this, each pass shows only its first.
const UNFOLDED_STEPS: usize = 8;

/// `files` are the old one and the new.
pub(super) fn render(results: &[Validation], files: [String; 2], is_dump: bool) -> String {
    let with = |verdict| results.iter().filter(move |result| result.verdict == verdict);
    let mut text = String::new();
    for result in with(Behaviour::Differs) {
        text += &heading(result, AnsiColor::Red, "differs", &files[1]);
        let Some(witness) = &result.witness else { continue };
        text += &fact(&witness.fact, &files);
        _ = writeln!(text, "  on the path {}\n", mir_ide::short_path(&witness.path));
    }
    let is_folded = is_dump && with(Behaviour::Unknown).count() > UNFOLDED_STEPS;
    let counts = with(Behaviour::Unknown).counts_by(|result| &result.pass);
    for result in with(Behaviour::Unknown).unique_by(|result| (&result.pass, (!is_folded).then_some(result.line))) {
        text += &heading(result, AnsiColor::Yellow, "unknown", &files[1]);
        text.extend(result.doubts.iter().map(|doubt| fact(doubt, &files)));
        if result.more_doubts > 0 {
            _ = writeln!(text, "  and {} more, most of them like these", result.more_doubts);
        }
        if let (true, Some(pass), more @ 1..) = (is_folded, &result.pass, counts[&result.pass] - 1) {
            _ = writeln!(
                text,
                "  {} of this pass unknown too; see --pass {}",
                plural(more, "more step"),
                printable(pass)
            );
        }
        text.push('\n');
    }
    text + &summary(results, if is_dump { "step" } else { "function" })
}

fn heading(result: &Validation, colour: AnsiColor, verdict: &str, file: &str) -> String {
    let (coloured, bold) = (colour.on_default().bold(), Style::new().bold());
    let pass = result.pass.as_ref().map(|pass| format!(" after {}", run_name(pass, result.run))).unwrap_or_default();
    let title = format!("{}{pass}", readable_name(&result.label));
    format!("{coloured}{verdict}{coloured:#}: {bold}{}{bold:#} ({file}:{})\n", printable(&title), result.line)
}

fn fact(fact: &Fact, files: &[String; 2]) -> String {
    let mut text = format!("  {}\n", printable(&fact.message));
    let places =
        fact.quotes.iter().map(|quote| format!("{}:{}", files[usize::from(!quote.old)], quote.line)).collect_vec();
    let role_width = fact.quotes.iter().map(|quote| quote.role.len()).max().unwrap_or(0);
    let place_width = places.iter().map(|place| place.chars().count()).max().unwrap_or(0);
    for (quote, place) in fact.quotes.iter().zip(places) {
        let (shown, dots) = quote
            .text
            .char_indices()
            .nth(QUOTED_CHARACTERS)
            .map_or((&*quote.text, ""), |(end, _)| (&quote.text[..end], "…"));
        _ = writeln!(text, "    {:role_width$}  {place:place_width$}  {}{dots}", quote.role, printable(shown));
    }
    text
}

/// `40 steps: 1 differs, 3 unknown, 36 same (35 proved)`
fn summary(results: &[Validation], noun: &str) -> String {
    let count = |verdict| results.iter().filter(|result| result.verdict == verdict).count();
    let (same, proved) = (count(Behaviour::Same), results.iter().filter(|result| result.proved).count());
    let tested = format!("tested on {} inputs", mir_ide::TESTED_INPUTS);
    let same_words = match proved {
        _ if proved == same => "same (proved)".to_owned(),
        0 => format!("same ({tested}, not proved)"),
        _ => format!("same ({proved} proved, {} {tested})", same - proved),
    };
    let differ = if count(Behaviour::Differs) == 1 { "differs" } else { "differ" };
    let parts = [(count(Behaviour::Differs), differ), (count(Behaviour::Unknown), "unknown"), (same, &same_words)];
    match parts.iter().filter(|(count, _)| *count > 0).map(|(count, words)| format!("{count} {words}")).join(", ") {
        counts if counts.is_empty() => "No pass changed anything.\n".to_owned(),
        counts => format!("{}: {counts}\n", plural(results.len(), noun)),
    }
}
