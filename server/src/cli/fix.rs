//! `mir-lsp fix`: applies the safe fixes, or shows them as a diff.

use std::fmt::Write as _;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, ensure};
use mir_analysis::{Fixed, Severity, Shortfall, apply_edits};
use rayon::prelude::*;

use super::batch::{self, Output};
use super::input::{Source, is_stdin};
use super::output::{self, printable};
use super::{Environment, Status};

/// After this long the diff is still right, but may not be the shortest.
const DIFF_PATIENCE: Duration = Duration::from_secs(5);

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
        let functions = (0..source.document.function_count()).into_par_iter().with_max_len(1);
        let results: Vec<_> = functions.map(|function| source.document.fix_function(function)).collect();
        let mut output = summary(source, &results);
        if output.notes.is_empty() && args.paths.contains(&source.path) {
            output.notes = format!("{}: nothing to fix\n", source.name());
        }
        let edits: Vec<_> = results.into_iter().flat_map(|fixed| fixed.edits).collect();
        let text = apply_edits(&source.text, &edits);
        if args.diff {
            output.text = diff(source, &text);
        } else if is_stdin(&source.path) {
            // This is the user's file, so no byte of it may be taken for a colour code.
            output::write_exactly(&text)?;
        } else if !edits.is_empty() {
            replace(&source.path, &text).with_context(|| format!("cannot write {}", source.path.display()))?;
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
                return Output { notes: format!("{file}: left alone, as LLVM cannot read a dump back\n"), ..output };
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

/// Exact for `patch`, or coloured and printable for a terminal.
fn diff(source: &Source, fixed: &str) -> String {
    let lines = similar::TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(&*source.text, fixed);
    let name = source.name();
    let text = lines.unified_diff().header(&name, &name).to_string();
    if !std::io::stdout().is_terminal() {
        return text;
    }
    let coloured = text.lines().map(|line| {
        let style = match line.as_bytes().first() {
            Some(b'-') => AnsiColor::Red.on_default(),
            Some(b'+') => AnsiColor::Green.on_default(),
            Some(b'@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        format!("{style}{}{style:#}\n", printable(line))
    });
    coloured.collect()
}

/// Replaces the file that `path` leads to in one step, so that a reader sees all of the old text or all of the new.
fn replace(path: &Path, text: &str) -> anyhow::Result<()> {
    let path = path.canonicalize()?;
    let metadata = path.metadata()?;
    ensure!(metadata.is_file(), "it is not a regular file");
    let mut file = tempfile::NamedTempFile::new_in(path.parent().context("it is in no folder")?)?;
    file.write_all(text.as_bytes())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only some users may give a file away; for the others it becomes their own, as with any editor.
        _ = fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()));
    }
    file.as_file().set_permissions(metadata.permissions())?;
    file.as_file().sync_all()?;
    file.persist(&path).map_err(|failure| failure.error)?;
    Ok(())
}
