//! The command that makes a dump from a source file, or makes one again.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use itertools::Itertools;
use mir_db::{Document, Options};
use serde::Serialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::session::Server;
use super::snapshot::Snapshot;
use super::trust::Trust;
use super::worker::{failed, on_worker};
use super::{compile_commands, uris};
use crate::files::{read_text, write_whole};
use crate::llvm::Llvm;
use crate::llvm::dump::{Job, Wanted, is_ir};
use crate::llvm::flags::Author;
use crate::settings::Settings;

/// Its arguments are the URI of a source file, or of a dump that it has made; a position or `null`; and, optionally,
/// whether the client shows the result itself.
pub(super) const DUMP: &str = "mir-lsp.dump";
/// A dump that has not been made again for this long is deleted.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Made {
    uri: Url,
    /// The label of the first function that was asked for, and the line of its last printing.
    function: String,
    line: u32,
    /// What changed since the last dump, and which flags were left out.
    message: Option<String>,
    #[serde(skip)]
    last: Option<Document>,
}

/// What the work needs of the session.
struct Surroundings {
    llvm: Llvm,
    settings: Arc<Settings>,
    options: Arc<Options>,
    /// If it is trusted.
    root: Option<PathBuf>,
}

pub(super) fn command(file: &Snapshot) -> Option<Command> {
    let is_ours = file.llvm.is_some() && uris::path(&file.uri).is_ok_and(|path| is_kept_dump(&path));
    is_ours.then(|| Command::new("Make this dump again".into(), DUMP.into(), Some(vec![json!(file.uri), Value::Null])))
}

impl Server {
    pub(super) async fn dump(&self, mut arguments: Vec<Value>) -> Result<Value> {
        arguments.extend((arguments.len() == 2).then_some(false.into()));
        let (uri, position, is_quiet): (Url, Option<Position>, bool) = serde_json::from_value(arguments.into())
            .map_err(|error| Error::invalid_params(format!("{DUMP}: {error}")))?;
        let around = {
            let session = self.session();
            let llvm = session.llvm.clone();
            let llvm = llvm.ok_or_else(|| {
                failed("name your LLVM in the setting llvm.path first; that needs a trusted workspace".into())
            })?;
            let root = (session.trust == Trust::Given).then(|| session.root.clone());
            Surroundings { llvm, settings: session.settings.clone(), options: session.options.clone(), root }
        };
        let made = on_worker(move |_| make(&around, &uris::path(&uri)?, position)).await?;
        let mut made = made.map_err(|error| failed(format!("{error:#}")))?;
        if let Some(last) = made.last.take() {
            let is_it = |uri: &Url| uris::path(uri).ok() == made.uri.to_file_path().ok();
            let mut session = self.session();
            let open = session.files.iter_mut().find(|(uri, _)| is_it(uri)).map(|(uri, file)| {
                file.baselines.last_dump = Some(Arc::new(last));
                uri.clone()
            });
            drop(session);
            self.refresh(open.as_slice());
        }
        if !is_quiet {
            self.show(made.uri.clone(), made.line);
            made.message.iter().for_each(|message| self.tell(MessageType::INFO, message));
        }
        Ok(json!(made))
    }
}

fn make(around: &Surroundings, path: &Path, position: Option<Position>) -> anyhow::Result<Made> {
    let read = |path: &Path| anyhow::Ok(Document::new(read_text(path, drop)?.0, around.options.clone()));
    let (source, wanted) = if is_kept_dump(path) {
        let dump = read(path)?;
        let record = (dump.function_count() > 0)
            .then(|| dump.record(0))
            .flatten()
            .context("this dump has lost its first lines")?;
        let names = dump.first_printings().filter_map(|it| Some(dump.function_name(it)?.0.to_owned())).collect();
        (
            Path::new(&record.directory).join(record.source),
            if record.command.contains("-filter-print-funcs=") { Wanted::Named(names) } else { Wanted::All },
        )
    } else {
        (path.to_owned(), position.map_or(Wanted::All, |position| Wanted::AtLine(position.line.saturating_add(1))))
    };
    let dump = around.llvm.dump(&job(around, &source, wanted)?, &around.options)?;
    let kept = if is_kept_dump(path) { path.to_owned() } else { place_for(&source, &dump.functions)? };
    let last = read(&kept).ok();
    write_whole(&kept, &dump.text).with_context(|| format!("cannot write {}", kept.display()))?;

    let document = Document::new(dump.text.clone(), around.options.clone());
    let first = document.first_printings().next().context("the compiler printed no machine code")?;
    let start = document.function_range(document.printings(first).next_back().unwrap_or(first)).start();
    let dropped = (!dump.dropped_flags.is_empty()).then(|| format!("left out: {}", dump.dropped_flags.join(", ")));
    let changes = last.as_ref().map(|last| mir_ide::changes_since(&document, last));
    Ok(Made {
        uri: Url::from_file_path(&kept).ok().context("the folder for caches is no absolute path")?,
        function: document.function_label(first),
        line: mir_syntax::lines(&dump.text[..start.into()]).count() as u32,
        message: changes.into_iter().chain(dropped).reduce(|a, b| format!("{a}; {b}")),
        last,
    })
}

fn job(around: &Surroundings, source: &Path, wanted: Wanted) -> anyhow::Result<Job> {
    let listed = around
        .root
        .as_ref()
        .filter(|_| !is_ir(source) && source.is_file())
        .map(|root| compile_commands::flags_of(source, root));
    let own = if is_ir(source) { &around.settings.dump.llc_flags } else { &around.settings.dump.clang_flags };
    let beside = || (source.parent().unwrap_or(source).to_owned(), own.clone());
    let (directory, flags) = listed.transpose()?.flatten().unwrap_or_else(beside);
    let source = source.strip_prefix(&directory).unwrap_or(source).to_owned();
    Ok(Job { source, directory, flags, author: Author::Workspace, wanted })
}

fn folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("mir-lsp/dumps"))
}

fn is_kept_dump(path: &Path) -> bool {
    folder().is_some_and(|folder| path.parent().and_then(Path::parent) == Some(&folder))
}

/// The same for each dump of these functions. Old dumps are cleared away.
fn place_for(source: &Path, functions: &[String]) -> anyhow::Result<PathBuf> {
    let all = folder().context("this user has no folder for caches")?;
    let is_old = |entry: &std::fs::DirEntry| {
        entry.metadata().and_then(|it| it.modified()).is_ok_and(|it| it.elapsed().is_ok_and(|age| age > KEPT_FOR))
    };
    all.read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter(is_old)
        .for_each(|entry| _ = std::fs::remove_dir_all(entry.path()));
    let mut hasher = DefaultHasher::new();
    (source, functions.iter().sorted().collect_vec()).hash(&mut hasher);
    let own = all.join(format!("{:016x}", hasher.finish()));
    std::fs::create_dir_all(&own)?;
    Ok(own.join(source.file_name().unwrap_or_default()).with_added_extension("mir"))
}
