//! Which programs the server may start. A workspace's settings and files may be a stranger's.

use std::path::Path;

use anyhow::ensure;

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

impl Trust {
    /// A workspace can plant a program only in itself. `is_flag` if the LLVM was named on the server's command line.
    pub(super) fn admit(self, llvm: Llvm, roots: &[&Path], is_flag: bool) -> anyhow::Result<Llvm> {
        let is_planted =
            roots.iter().filter_map(|root| dunce::canonicalize(root).ok()).any(|it| llvm.folder.starts_with(it));
        ensure!(
            self == Self::Given || is_flag || !is_planted,
            "{} is not run, as it lies in the workspace; name it with --llvm, or set the initialization option `{KEY}`",
            llvm.folder.display()
        );
        Ok(llvm)
    }
}
