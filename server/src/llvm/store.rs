//! Where the descriptions of the user's LLVM are kept, and whether they are still those of its build.

use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::Llvm;

const VERSION: u32 = 1;
const STAMP: &str = "build.json";
/// File systems allow names of 255 bytes.
const LONGEST_NAME: usize = 200;

/// Any change to a back end makes `llc` anew.
#[derive(PartialEq, Serialize, Deserialize)]
struct Stamp {
    version: u32,
    folder: PathBuf,
    llc_size: u64,
    llc_modified: SystemTime,
}

impl Llvm {
    /// It need not exist.
    pub(super) fn store(&self) -> anyhow::Result<PathBuf> {
        let name = self.folder.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        let data = dirs::data_local_dir().context("this user has no folder for data")?;
        Ok(data.join("mir-lsp/descriptions").join(&name[name.len().saturating_sub(LONGEST_NAME)..]))
    }

    /// The files that `mir-lsp describe` has stored for this LLVM.
    pub(crate) fn descriptions(&self) -> Vec<PathBuf> {
        let store = if self.stored_stamp().is_some() { self.store().ok() } else { None };
        let files = store.and_then(|store| store.read_dir().ok()).into_iter().flatten().flatten().map(|it| it.path());
        let mut files: Vec<_> = files.filter(|file| file.extension().is_some_and(|it| it == "mirtarget")).collect();
        files.sort();
        files
    }

    /// A message, if this LLVM has been built again since it was described.
    pub(crate) fn has_moved_on(&self) -> Option<String> {
        (self.stored_stamp()? != self.stamp().ok()?).then(|| {
            let folder = self.folder.display();
            format!(
                "{folder} has been built again since it was described; if its tables changed, run `mir-lsp describe`"
            )
        })
    }

    pub(super) fn write_stamp(&self) -> anyhow::Result<()> {
        Ok(std::fs::write(self.store()?.join(STAMP), serde_json::to_vec(&self.stamp()?)?)?)
    }

    fn stamp(&self) -> std::io::Result<Stamp> {
        let llc = self.llc().metadata()?;
        Ok(Stamp { version: VERSION, folder: self.folder.clone(), llc_size: llc.len(), llc_modified: llc.modified()? })
    }

    fn stored_stamp(&self) -> Option<Stamp> {
        let stamp: Stamp = serde_json::from_slice(&std::fs::read(self.store().ok()?.join(STAMP)).ok()?).ok()?;
        (stamp.folder == self.folder).then_some(stamp)
    }
}
