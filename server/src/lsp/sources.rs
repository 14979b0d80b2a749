//! Finds the source files that debug information names. The names may be a stranger's.

use std::path::{Path, PathBuf};

use mir_ide::SourceFile;
use tower_lsp::lsp_types::Url;

use super::snapshot::Snapshot;
use super::uris;
use crate::files::read_text;

/// A larger file is not read for one line.
const MOST_BYTES: u64 = 16 << 20;

impl Snapshot {
    /// Where it was compiled, or else from the folder of this file or of the workspace.
    pub(super) fn find_source(&self, directory: &str, file: &str) -> Option<PathBuf> {
        let beside = uris::path(&self.uri).ok().and_then(|path| Some(path.parent()?.to_owned()));
        let near: Vec<_> =
            beside.into_iter().chain([self.root.clone()]).filter(|folder| folder.is_absolute()).collect();
        let written = Path::new(directory).join(file);
        let moved = [&*written, Path::new(file), Path::new(file.rsplit(['/', '\\']).next()?)];
        let mut all = [written.clone()]
            .into_iter()
            .chain(moved.iter().flat_map(|path| near.iter().map(move |folder| folder.join(path))));
        all.find_map(|path| {
            // To look at a share on Windows is to log in there.
            let is_remote = path.to_string_lossy().replace('\\', "/").starts_with("//");
            let is_near = |path: &Path| near.iter().any(|folder| path.starts_with(folder));
            if !path.is_absolute() || is_remote && !is_near(&path) {
                return None;
            }
            let real = dunce::canonicalize(&path).ok()?;
            let is_inside =
                || near.iter().filter_map(|it| dunce::canonicalize(it).ok()).any(|folder| real.starts_with(folder));
            let is_readable = real.metadata().is_ok_and(|it| it.is_file() && (1..=MOST_BYTES).contains(&it.len()));
            // Editors tell files apart by the path that they were opened under.
            let is_plain = !path.components().any(|part| part == std::path::Component::ParentDir);
            (is_readable && (!self.is_distrusted || is_inside()))
                .then(|| if is_plain { path.components().collect() } else { real.clone() })
        })
    }

    pub(super) fn open_source(&self, directory: &str, file: &str) -> Option<SourceFile> {
        let path = self.find_source(directory, file)?;
        let uri = Url::from_file_path(&path).ok().filter(|_| self.capabilities.markdown);
        Some(SourceFile { uri: uri.map(|uri| uri.as_str().replace('\\', "%5C")), text: read_text(&path, drop).ok()?.0 })
    }
}
