//! The pages that diagnostic codes link to. An editor opens only addresses, so they are written to the user's cache.

use std::path::PathBuf;
use std::sync::LazyLock;

use tower_lsp::lsp_types::Url;

static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let folder = dirs::cache_dir()?.join("mir-lsp").join(concat!("manual-", env!("CARGO_PKG_VERSION")));
    std::fs::create_dir_all(&folder).ok()?;
    for code in mir_ide::code_names() {
        std::fs::write(folder.join(code).with_extension("md"), mir_ide::explain(code)?).ok()?;
    }
    Some(folder)
});

/// `None` if the pages cannot be written.
pub(super) fn page(code: &str) -> Option<Url> {
    Url::from_file_path(FOLDER.as_ref()?.join(code).with_extension("md")).ok()
}
