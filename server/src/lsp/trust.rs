//! Which programs the server may start. A workspace's settings and files may be a stranger's.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};

use crate::llvm::Llvm;

/// The key in the initialization options.
pub(super) const KEY: &str = "trustedWorkspace";

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Trust {
    Given,
    /// No program is started.
    Refused,
    /// The client has no such notion, and may have taken its settings from the workspace.
    #[default]
    Unknown,
}

impl From<Option<bool>> for Trust {
    fn from(said: Option<bool>) -> Self {
        said.map_or(Self::Unknown, |is_trusted| if is_trusted { Self::Given } else { Self::Refused })
    }
}

/// The folders where a stranger may have put a program. One stays here when it is closed, as its settings may linger.
#[derive(Default)]
pub(super) struct ForeignFolders(BTreeSet<PathBuf>);

impl ForeignFolders {
    /// Returns whether it is new.
    pub(super) fn add(&mut self, folder: &Path) -> bool {
        let names = [Some(folder.to_owned()), dunce::canonicalize(folder).ok()].into_iter().flatten();
        names.filter(|name| name.is_absolute()).filter(|name| self.0.insert(name.clone())).count() > 0
    }

    /// Adds the folder of `file`, and each repository that it lies in. Returns whether any is new.
    pub(super) fn add_around(&mut self, file: &Path) -> bool {
        let real = dunce::canonicalize(file).unwrap_or_else(|_| file.to_owned());
        let folders = [file, &real]
            .into_iter()
            .filter_map(Path::parent)
            .flat_map(|folder| folder.ancestors().filter(move |&above| above == folder || above.join(".git").exists()));
        folders.filter(|folder| self.add(folder)).count() > 0
    }

    fn holding(&self, path: &Path) -> Option<&Path> {
        self.0.iter().map(PathBuf::as_path).find(|folder| path.starts_with(folder))
    }
}

impl Trust {
    /// `named` is the path in the settings, which led to `llvm`.
    pub(super) fn admit(self, llvm: Llvm, named: &Path, foreign: &ForeignFolders) -> anyhow::Result<Llvm> {
        if self == Self::Given {
            return Ok(llvm);
        }
        let refusal = |cause: &str| {
            format!(
                "{} is not run, as {cause}; to allow it, start the server with --llvm, or set the initialization option \
                 `{KEY}` to true",
                llvm.folder.display()
            )
        };
        ensure!(named.is_absolute(), refusal("its path is relative, and so lies in the workspace"));
        let real_llc = dunce::canonicalize(llvm.llc())?;
        if let Some(folder) = [named, &llvm.folder, &real_llc].into_iter().find_map(|path| foreign.holding(path)) {
            bail!(refusal(&format!("it lies in the workspace or beside an open file, in {}", folder.display())));
        }
        Ok(llvm)
    }
}
