//! `mir-lsp fix`: applies the safe fixes.

use std::fmt::Write;

use mir_db::{Fixed, Severity, Shortfall, StaleChecks, apply_edits};

use super::batch::Output;
use super::input::Source;
use super::output::printable;
use super::{Environment, Status, progress, rewrite};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Also fix functions that have check lines, which will then need updating
    #[arg(long)]
    allow_stale_checks: bool,
    #[command(flatten)]
    files: rewrite::Args,
}

pub(super) fn run(args: &Args, environment: &Environment) -> anyhow::Result<Status> {
    let checks = if args.allow_stale_checks { StaleChecks::Allow } else { StaleChecks::Avoid };
    rewrite::run(&args.files, environment, "nothing to fix", |source| fixed(source, checks))
}

fn fixed(source: &Source, checks: StaleChecks) -> (String, Output) {
    let functions = Vec::from_iter(0..source.document.function_count());
    let results =
        progress::each(&source.document, &functions, |document, it| mir_ide::fix_function(document, it, checks));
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
        fixed.titles.iter().chain(&fixed.left).for_each(|title| note(range.start(), title));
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
                note(
                    range.start(),
                    &format!(
                        "\"{title}\" was left out, as it would add an error or a warning, or change the behaviour"
                    ),
                );
            }
            Some(Shortfall::HasChecks) => {
                note(
                    range.start(),
                    "left alone, as its check lines would be stale; --allow-stale-checks fixes it all the same",
                );
            }
            Some(Shortfall::Unsettled) => note(range.start(), "more fixes remain; run the command again"),
        }
    }
    output
}
