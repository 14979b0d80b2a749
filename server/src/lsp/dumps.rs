//! Dumps that are too large for an editor. They are read from disk, and served a function at a time.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use anyhow::{Context, ensure};
use mir_db::{Document, Options};
use mir_ide::json::DumpedFunction;
use serde::Deserialize;
use tokio::sync::mpsc;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::notification::Progress;
use tower_lsp::lsp_types::*;

use super::session::Server;
use super::uris;
use super::worker::{failed, on_worker};
use crate::files::read_text;
use crate::heap;

/// The share of the progress, in per cent, that reading the file stands for. Indexing is the rest.
const READING: u32 = 50;

/// The lock is held while the file is read, so that requests that come meanwhile wait for it.
pub(super) type Dump = Arc<Mutex<Option<(Stamp, Document)>>>;

/// The file is read again when this changes.
#[derive(PartialEq)]
pub(super) struct Stamp {
    size: u64,
    modified: SystemTime,
    options: Arc<Options>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Params {
    text_document: TextDocumentIdentifier,
    work_done_token: Option<ProgressToken>,
    #[serde(default)]
    function: String,
    #[serde(default)]
    page: usize,
}

impl Server {
    pub(super) async fn open_dump(&self, params: Params) -> Result<Vec<DumpedFunction>> {
        self.with_dump(&params, |document| {
            let functions = mir_ide::dumped_functions(document, None);
            ensure!(!functions.is_empty(), "there is no whole printing of a machine function");
            Ok(functions)
        })
        .await
    }

    pub(super) async fn dump_page(&self, params: Params) -> Result<String> {
        let name = params.function.clone();
        let page = params.page;
        self.with_dump(&params, move |document| {
            let named = document.functions_named(Some(&name)).map_err(anyhow::Error::msg)?;
            document.page(named[0], page).with_context(|| format!("`{name}` has no page {page}"))
        })
        .await
    }

    pub(super) async fn close_dump(&self, params: Params) -> Result<()> {
        self.session().dumps.remove(&path_of(&params)?);
        heap::trim_soon();
        Ok(())
    }

    async fn with_dump<T: Send + 'static>(
        &self,
        params: &Params,
        work: impl FnOnce(&Document) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T> {
        let path = path_of(params)?;
        let (dump, options) = {
            let mut session = self.session();
            (session.dumps.entry(path.clone()).or_default().clone(), session.options.clone())
        };
        let (progress, percentages) = mpsc::unbounded_channel();
        let answer = on_worker(move |_| {
            let document = current(&dump, &path, options, |percentage| _ = progress.send(percentage));
            let document = document.with_context(|| format!("cannot open {}", path.display()))?;
            work(&document).with_context(|| format!("in {}", path.display()))
        });
        let (answer, ()) = tokio::join!(answer, self.report(params.work_done_token.clone(), percentages));
        heap::trim_soon();
        answer?.map_err(|error| failed(format!("{error:#}")))
    }

    async fn report(&self, token: Option<ProgressToken>, mut percentages: mpsc::UnboundedReceiver<u32>) {
        let Some(token) = token else { return };
        let send = |value| {
            let params = ProgressParams { token: token.clone(), value: ProgressParamsValue::WorkDone(value) };
            self.client.send_notification::<Progress>(params)
        };
        let begin = WorkDoneProgressBegin { title: "Indexing".into(), percentage: Some(0), ..Default::default() };
        send(WorkDoneProgress::Begin(begin)).await;
        while let percentage @ Some(_) = percentages.recv().await {
            send(WorkDoneProgress::Report(WorkDoneProgressReport { percentage, ..Default::default() })).await;
        }
        send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
    }
}

fn path_of(params: &Params) -> Result<PathBuf> {
    uris::path(&params.text_document.uri).map_err(|error| failed(format!("{error}")))
}

fn current(dump: &Dump, path: &Path, options: Arc<Options>, progress: impl Fn(u32)) -> anyhow::Result<Document> {
    let mut kept = dump.lock().unwrap_or_else(PoisonError::into_inner);
    let metadata = path.metadata()?;
    ensure!(metadata.is_file(), "it is not a file");
    let stamp = Stamp { size: metadata.len(), modified: metadata.modified()?, options };
    let document = match kept.take().filter(|(known, _)| *known == stamp) {
        Some((_, document)) => document,
        None => Document::new(read_text(path, |read| progress(read * READING / 100))?.0, stamp.options.clone()),
    };
    Ok(kept.insert((stamp, document)).1.clone())
}
