//! `mir-lsp fix`: applies the safe fixes, or shows them as a diff.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Context;
use mir_analysis::{Fixed, Severity, Shortfall, apply_edits};
use rayon::prelude::*;

use super::batch::{self, Output};
use super::input::{Source, is_stdin};
use super::output::printable;
use super::{Environment, Status, patch, rewrite};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print a unified diff, and change no file
    #[arg(long)]
    diff: bool,
    /// Files are replaced; with - the fixed text goes to standard output
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub(super) fn run(args: &Args, environment: &Environment) -> anyhow::Result<Status> {
    batch::for_each_file(&args.paths, environment, |source| {
        if rewrite::leads_outside(&source.path, &args.paths) {
            let notes = format!("{}: left alone, as it is a link to a file outside the folder\n", source.name());
            return Ok(Output { notes, ..Output::default() });
        }
        rewrite::check_encoding(source)?;
        let functions = (0..source.document.function_count()).into_par_iter().with_max_len(1);
        let results: Vec<_> = functions.map(|function| source.document.fix_function(function)).collect();
        let mut output = summary(source, &results);
        if output.notes.is_empty() && args.paths.contains(&source.path) {
            output.notes = format!("{}: nothing to fix\n", source.name());
        }
        let edits: Vec<_> = results.into_iter().flat_map(|fixed| fixed.edits).collect();
        let text = apply_edits(&source.text, &edits);
        if args.diff {
            patch::show(source, &text, &mut output);
        } else if is_stdin(&source.path) {
            output.text = text;
            output.is_exact = true;
        } else if !edits.is_empty() {
            rewrite::replace(source, &text).with_context(|| format!("cannot write {}", source.path.display()))?;
        }
        Ok(output)
    })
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
