//! The requests beyond the protocol, which feed an editor's status item and views. Each takes a document and a
//! position, and is about the function there, or else the nearest one.

use mir_analysis::{PassPoint, TargetInfo};
use serde::Serialize;
use tower_lsp::LspServiceBuilder;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Position, TextDocumentPositionParams};

use super::open_file::Snapshot;
use super::session::Server;
use crate::settings::BaselineKind;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    #[serde(flatten)]
    target: TargetInfo,
    cpus: Vec<&'static str>,
    baseline: BaselineKind,
    is_dump: bool,
}

#[derive(Serialize)]
struct Point {
    line: u32,
    #[serde(flatten)]
    pass: PassPoint,
}

pub(super) fn register(service: LspServiceBuilder<Server>) -> LspServiceBuilder<Server> {
    service.custom_method("mir/status", Server::status).custom_method("mir/history", Server::history)
}

impl Server {
    async fn status(&self, params: TextDocumentPositionParams) -> Result<Option<Status>> {
        let baseline = {
            let session = self.session();
            session.files.get(&params.text_document.uri).map(|file| file.baselines.kind(session.settings.cost.baseline))
        };
        self.query_at(params, move |file, position| {
            let (document, function) = (&file.document, nearest_function(file, position)?);
            let (target, cpus) = (document.target_info(function), document.cpu_names(function));
            Some(Status { target, cpus, baseline: baseline?, is_dump: document.is_dump() })
        })
        .await
    }

    async fn history(&self, params: TextDocumentPositionParams) -> Result<Option<Vec<Point>>> {
        self.query_at(params, |file, position| {
            let line = |pass: &PassPoint| file.text.line(file.document.function_range(pass.function).start());
            let passes = file.document.history(nearest_function(file, position)?);
            Some(passes.into_iter().map(|pass| Point { line: line(&pass), pass }).collect())
        })
        .await
    }
}

/// The function at `position`, or the next one, or the last.
fn nearest_function(file: &Snapshot, position: Position) -> Option<usize> {
    let next = file.document.functions_in(mir_analysis::TextRange::empty(file.text.offset(position))).start;
    Some(next.min(file.document.function_count().checked_sub(1)?))
}
