//! The one way in which a command changes a user's file.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Once, RwLock};

use anyhow::{Context, ensure};

use super::input::Source;

/// What a shell reports for a command that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

/// Read while a temporary file exists. An interruption takes it for writing, and so waits until none does.
static TEMPORARY_FILES: RwLock<()> = RwLock::new(());

/// Whether `file` was found in one of the `given` folders, but is a link to a place outside all that was given.
pub(super) fn leads_outside(file: &Path, given: &[PathBuf]) -> bool {
    let is_outside = |target: PathBuf| {
        !given.iter().filter_map(|path| path.canonicalize().ok()).any(|path| target.starts_with(path))
    };
    file.is_symlink() && file.canonicalize().is_ok_and(is_outside)
}

/// Refuses a file that could not be written back, or patched, as it was saved.
pub(super) fn check_encoding(source: &Source) -> anyhow::Result<()> {
    let line = || source.text.find(char::REPLACEMENT_CHARACTER).map_or(1, |at| source.line_of((at as u32).into()));
    ensure!(source.is_exact, "{}: line {} is not UTF-8; save the file as UTF-8", source.name(), line());
    Ok(())
}

/// Replaces the file that `source` was read from in one step, so that a reader sees all of the old text or all of the
/// new. A file that is read-only, or has changed since it was read, is refused.
pub(super) fn replace(source: &Source, text: &str) -> anyhow::Result<()> {
    check_encoding(source)?;
    let path = source.path.canonicalize()?;
    let metadata = path.metadata()?;
    ensure!(metadata.is_file(), "it is not a regular file");
    ensure!(!metadata.permissions().readonly(), "it is read-only");

    let _exists = defer_interruptions();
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

fn defer_interruptions() -> impl Sized {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        let installed = ctrlc::set_handler(|| {
            let _none_exists = TEMPORARY_FILES.write();
            std::process::exit(INTERRUPTED)
        });
        _ = installed.inspect_err(|error| log::warn!("an interruption may leave a temporary file: {error}"));
    });
    TEMPORARY_FILES.read()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::cli::Environment;

    #[test]
    fn an_edit_that_is_saved_meanwhile_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.mir");
        std::fs::write(&path, "old").unwrap();
        let source =
            Source::read(&path, &Environment { settings: Default::default(), options: Arc::default() }).unwrap();
        std::fs::write(&path, "odd").unwrap();
        assert!(replace(&source, "new").unwrap_err().to_string().contains("changed after it was read"));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "odd");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
