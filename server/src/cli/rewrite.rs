//! The one way in which a command changes a user's file.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::batch::{self, Output};
use super::input::{Source, is_stdin};
use super::{Environment, Status, patch};
use crate::interruption;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// Print a unified diff, and change no file
    #[arg(long)]
    diff: bool,
    /// Files are replaced; with - the new text goes to standard output
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

/// `rewrite` gives a file's new text, and what to say of it. `idle` is said of a named file if it says nothing.
pub(super) fn run(
    args: &Args,
    environment: &Environment,
    idle: &str,
    rewrite: impl Fn(&Source) -> (String, Output) + Sync,
) -> anyhow::Result<Status> {
    batch::for_each_file(&args.paths, environment, |source| {
        if leads_outside(&source.path, &args.paths) {
            let notes = format!("{}: left alone, as it is a link to a file outside the folder\n", source.name());
            return Ok(Output { notes, ..Output::default() });
        }
        check_encoding(source)?;
        let (text, mut output) = rewrite(source);
        if output.notes.is_empty() && args.paths.contains(&source.path) {
            output.notes = format!("{}: {idle}\n", source.name());
        }
        if args.diff {
            patch::show(source, &text, &mut output);
        } else if is_stdin(&source.path) {
            output.text = text;
            output.is_exact = true;
        } else if text != *source.text {
            replace(source, &text).with_context(|| format!("cannot write {}", source.path.display()))?;
        }
        Ok(output)
    })
}

/// Whether `file` was found in one of the `given` folders, but is a link to a place outside all that was given.
fn leads_outside(file: &Path, given: &[PathBuf]) -> bool {
    let is_outside = |target: PathBuf| {
        !given.iter().filter_map(|path| path.canonicalize().ok()).any(|path| target.starts_with(path))
    };
    file.is_symlink() && file.canonicalize().is_ok_and(is_outside)
}

/// Refuses a file that could not be written back, or patched, as it was saved.
fn check_encoding(source: &Source) -> anyhow::Result<()> {
    let line = || source.text.find(char::REPLACEMENT_CHARACTER).map_or(1, |at| source.line_of((at as u32).into()));
    ensure!(source.is_exact, "{}: line {} is not UTF-8; save the file as UTF-8", source.name(), line());
    Ok(())
}

/// Replaces the file that `source` was read from in one step, so that a reader sees all of the old text or all of the
/// new. A file that is read-only, or has changed since it was read, is refused.
fn replace(source: &Source, text: &str) -> anyhow::Result<()> {
    let path = source.path.canonicalize()?;
    let metadata = path.metadata()?;
    ensure!(metadata.is_file(), "it is not a regular file");
    ensure!(!metadata.permissions().readonly(), "it is read-only");

    let _exists = interruption::defer();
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

    // Renaming asks only for the right to write the folder, so this asks for the right to write the file.
    let mut now = Vec::new();
    File::options().read(true).write(true).open(&path)?.read_to_end(&mut now)?;
    // A file that was reached under two names may have its new text already.
    ensure!(
        now == source.text.as_bytes()[..] || now == text.as_bytes(),
        "it changed after it was read; run the command again"
    );
    file.persist(&path).map_err(|failure| failure.error)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_that_is_saved_meanwhile_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.mir");
        std::fs::write(&path, "old").unwrap();
        let source = Source::read(&path, &Environment::default()).unwrap();
        std::fs::write(&path, "odd").unwrap();
        assert!(replace(&source, "new").unwrap_err().to_string().contains("changed after it was read"));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "odd");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
