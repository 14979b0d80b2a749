//! `mir-lsp fix`: applies the safe fixes.

use std::fmt::Write;

use mir_db::{Fixed, Severity, Shortfall, apply_edits};

use super::batch::Output;
use super::input::Source;
use super::output::printable;
use super::{Status, progress};

pub(super) fn rewrite(source: &Source) -> (String, Output) {
    let functions = Vec::from_iter(0..source.document.function_count());
    let results = progress::each(&functions, |function| mir_ide::fix_function(&source.document, function));
    let output = summary(source, &results);
    let edits: Vec<_> = results.into_iter().flat_map(|fixed| fixed.edits).collect();
    (apply_edits(&source.text, &edits), output)
}

/// A line for each function that is fixed or left alone.
fn summary(source: &Source, results: &[Fixed]) -> Output {
    let document = &source.document;
    let file = source.name();
    let mut output = Output::default();
    for (function, fixed) in results.iter().enumerate() {
        let (name, range) = document.function_name(function).unwrap_or(("?", document.function_range(function)));
        let mut note = |offset, words: &str| {
            _ = writeln!(output.notes, "{file}:{}: {}: {}", source.line_of(offset), printable(name), printable(words));
        };
        fixed.titles.iter().for_each(|title| note(range.start(), title));
        match &fixed.shortfall {
            None => {}
            Some(Shortfall::Dump) => {
                return Output {
                    notes: format!("{file}: left alone, as LLVM cannot read a dump or pasted text back\n"),
                    ..output
                };
            }
            Some(Shortfall::Invalid(error)) => {
                let severity = error.severity.name();
                note(error.range.start(), &format!("left alone because of this {severity}: {}", error.message));
                if error.severity == Severity::Error {
                    output.status = Status::Found;
                }
            }
            Some(Shortfall::Withheld(title)) => {
                note(range.start(), &format!("\"{title}\" was left out, as it would add an error or a warning"));
            }
            Some(Shortfall::Unsettled) => note(range.start(), "more fixes remain; run the command again"),
        }
    }
    output
}
