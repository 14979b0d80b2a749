//! What Ctrl-C and `kill` do: they wait for a file that is half replaced, end the programs that we started,
//! and remove their folders.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError, RwLock};

/// What a shell reports for a command that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

/// Read while an interruption must wait. The interruption takes it for writing.
static DEFERRALS: RwLock<()> = RwLock::new(());

static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A temporary folder that goes even if the process is interrupted.
pub(crate) struct ScratchFolder(tempfile::TempDir);

impl ScratchFolder {
    pub(crate) fn new() -> std::io::Result<Self> {
        let _until_listed = defer();
        let folder = tempfile::tempdir()?;
        folders().push(folder.path().to_owned());
        Ok(Self(folder))
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        // It goes before it is struck off, so that no moment is left uncovered.
        _ = std::fs::remove_dir_all(self.path());
        folders().retain(|folder| folder != self.path());
    }
}

/// For when this process ends, and its threads do not get to clean up.
pub(crate) fn clean_up() {
    crate::programs::end_all();
    folders().iter().for_each(|folder| _ = std::fs::remove_dir_all(folder));
}

fn folders() -> MutexGuard<'static, Vec<PathBuf>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An interruption waits until the result is dropped.
pub(crate) fn defer() -> impl Sized {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        let installed = ctrlc::set_handler(|| {
            let _none_left = DEFERRALS.write();
            clean_up();
            std::process::exit(INTERRUPTED)
        });
        _ = installed.inspect_err(|error| log::warn!("an interruption may leave a file or a program behind: {error}"));
    });
    DEFERRALS.read()
}
