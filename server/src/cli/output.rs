//! Runs a command over its files on every core, and prints the results in order.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::io::Write;
use std::path::PathBuf;

use anstyle::AnsiColor;
use anyhow::anyhow;
use indicatif::{ProgressBar, ProgressStyle};
use mir_analysis::{Cancel, Diagnostic, Severity};
use rayon::prelude::*;

use super::input::{self, Source};
use super::{Environment, Status};

/// How many files are in memory at once.
const BATCH: usize = 16;

/// What a command has to say about one file. Colour codes are dropped where the stream is no terminal.
#[derive(Default)]
pub(super) struct Output {
    pub(super) status: Status,
    /// For standard output.
    pub(super) text: String,
    /// For standard error.
    pub(super) notes: String,
}

/// A file that cannot be done gets a message, and the others are still done.
pub(super) fn for_each_file(
    paths: &[PathBuf],
    environment: &Environment,
    work: impl Fn(&Source) -> anyhow::Result<Output> + Sync,
) -> anyhow::Result<Status> {
    let files = input::files(paths);
    let progress = if files.len() > BATCH { ProgressBar::new(files.len() as u64) } else { ProgressBar::hidden() };
    progress.set_style(ProgressStyle::with_template("{bar:30} {pos}/{len} files")?);
    let one = |file: &anyhow::Result<PathBuf>| {
        let path = file.as_ref().map_err(|error| anyhow!("{error}"))?;
        let result = Cancel::default().run(|| {
            let source = Source::read(path, environment)?;
            let output = work(&source);
            // The process ends after its only file, which frees it sooner.
            if files.len() == 1 {
                std::mem::forget(source);
            }
            output
        });
        result.map_err(|_| anyhow!("{}: the analysis failed because of a bug in mir-lsp", path.display()))?
    };
    let mut status = Status::Clean;
    for batch in files.chunks(BATCH) {
        for result in batch.par_iter().map(one).collect::<Vec<_>>() {
            status = status.max(progress.suspend(|| print(result))?);
        }
        progress.inc(batch.len() as u64);
    }
    Ok(status)
}

fn print(result: anyhow::Result<Output>) -> std::io::Result<Status> {
    let Output { status, text, notes } = match result {
        Ok(output) => output,
        Err(error) => {
            complain(&error);
            return Ok(Status::CouldNotRun);
        }
    };
    write_stdout(&text)?;
    _ = anstream::stderr().write_all(notes.as_bytes());
    Ok(status)
}

pub(super) fn keeps_colour() -> bool {
    anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never
}

/// Writes in one piece, with colour only on a terminal.
pub(super) fn write_stdout(text: &str) -> std::io::Result<()> {
    let mut stdout = std::io::stdout().lock();
    match !text.contains('\u{1b}') || keeps_colour() {
        true => stdout.write_all(text.as_bytes())?,
        false => stdout.write_all(anstream::adapter::strip_str(text).to_string().as_bytes())?,
    }
    stdout.flush()
}

pub(super) fn complain(error: &anyhow::Error) {
    let red = AnsiColor::Red.on_default().bold();
    _ = writeln!(anstream::stderr(), "{red}error{red:#}: {}", printable(&format!("{error:#}")));
}

/// The user's text without the control characters that would steer a terminal.
pub(super) fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() && c != '\t';
    if text.contains(steers) { text.replace(steers, "\u{fffd}").into() } else { text.into() }
}

/// A file's diagnostics, with its functions analysed on every core.
pub(super) fn diagnostics(source: &Source, least: Severity, limit: usize) -> Vec<Diagnostic> {
    let document = &source.document;
    // The largest go first, so that no core is left waiting for one at the end.
    let mut functions: Vec<_> = (0..document.function_count()).collect();
    functions.sort_by_cached_key(|&function| Reverse(document.function_range(function).len()));
    rayon::join(|| functions.into_iter().par_bridge().for_each(|f| document.prepare_diagnostics(f)), || source.lines());
    document.diagnostics_down_to(least, limit)
}
