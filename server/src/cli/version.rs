//! `mir-lsp --version`: which LLVM is described, and which one each file seems to be for.

use std::path::PathBuf;

use itertools::Itertools;
use mir_db::Options;

use super::batch::{self, Output};
use super::output::write_stdout;
use super::{Environment, Status};

pub(super) fn run(paths: &[PathBuf], environment: &Environment) -> anyhow::Result<Status> {
    write_stdout(&format!("mir-lsp {} (describes LLVM {})\n", env!("CARGO_PKG_VERSION"), Options::llvm_version()))?;
    batch::for_each_file(paths, environment, |source| {
        let document = &source.document;
        let versions = (0..document.function_count()).filter_map(|function| document.other_version(function));
        let verdict = match versions.unique().join("; ") {
            _ if document.function_count() == 0 => "no machine function".to_owned(),
            none if none.is_empty() => "no sign of another LLVM".to_owned(),
            versions => versions,
        };
        Ok(Output { text: format!("{}: {verdict}\n", source.name()), ..Output::default() })
    })
}
