//! Runs a command over its files on every core, and prints the results in order.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::anyhow;
use mir_db::Cancel;
use rayon::prelude::*;

use super::input::{self, Selection, Source};
use super::output::{complain, write_exactly, write_stderr, write_stdout};
use super::{Environment, Status, progress};

/// How many files are in memory at once.
const BATCH: usize = 16;
/// A larger file has the memory and standard output to itself.
const LARGE_BYTES: u64 = 16 << 20;

/// What a command has to say about one file. Colour codes are dropped where the stream is no terminal.
#[derive(Default)]
pub(super) struct Output {
    pub(super) status: Status,
    /// For standard output.
    pub(super) text: String,
    /// `text` is the user's own, so no byte of it may be taken for a colour code or replaced.
    pub(super) is_exact: bool,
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
    progress::FILES.expect(files.len());
    let one = |file: &anyhow::Result<PathBuf>, is_alone| {
        let path = file.as_ref().map_err(|error| anyhow!("{error}"))?;
        let result = Cancel::default().run(|| {
            let mut source = Source::read(path, environment)?;
            source.is_alone = is_alone;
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
    let is_small = |file: &anyhow::Result<PathBuf>| {
        !file.as_ref().is_ok_and(|path| path.metadata().is_ok_and(|it| it.len() > LARGE_BYTES))
    };
    for batch in files.chunk_by(|a, b| is_small(a) && is_small(b)).flat_map(|run| run.chunks(BATCH)) {
        for result in batch.par_iter().map(|file| one(file, batch.len() == 1)).collect::<Vec<_>>() {
            status = status.max(print(result)?);
        }
        progress::FILES.advance(batch.len());
    }
    Ok(status)
}

/// [`for_each_file`] for some of each file's functions. Among several files, those that have none are passed over.
pub(super) fn for_each_selected(
    paths: &[PathBuf],
    selection: &Selection,
    environment: &Environment,
    work: impl Fn(&Source, &[usize]) -> anyhow::Result<Output> + Sync,
) -> anyhow::Result<Status> {
    let has_match = AtomicBool::new(false);
    let refusal = OnceLock::new();
    let status = for_each_file(paths, environment, |source| match selection.apply(source) {
        Ok(functions) => {
            has_match.store(true, Ordering::Relaxed);
            work(source, &functions)
        }
        Err(error) => {
            _ = refusal.set(error);
            Ok(Output::default())
        }
    })?;
    match refusal.into_inner() {
        Some(refusal) if !has_match.into_inner() => Err(refusal),
        _ => Ok(status),
    }
}

fn print(result: anyhow::Result<Output>) -> std::io::Result<Status> {
    let Output { status, text, is_exact, notes } = match result {
        Ok(output) => output,
        Err(error) => {
            complain(&error);
            return Ok(Status::CouldNotRun);
        }
    };
    if is_exact { write_exactly(&text) } else { write_stdout(&text) }?;
    write_stderr(&notes);
    Ok(status)
}
