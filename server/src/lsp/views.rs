//! The requests beyond the protocol, which feed an editor's status item and views. Each takes a document and a
//! position, and is about the function there, or else the nearest one.

use mir_analysis::{FlowBlock, FlowEdge, FlowGraph, FlowLoop, PassPoint, TargetInfo};
use serde::Serialize;
use tower_lsp::LspServiceBuilder;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Position, TextDocumentPositionParams};

use super::session::Server;
use super::snapshot::Snapshot;
use crate::settings::BaselineKind;

/// A larger graph would be sent again after each edit, and could not be laid out in reasonable time.
const MAX_BLOCKS: usize = 2000;
const MAX_EDGES: usize = 4000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    function: String,
    line: u32,
    #[serde(flatten)]
    target: TargetInfo,
    cpus: Vec<&'static str>,
    baseline: BaselineKind,
    is_dump: bool,
}

#[derive(Serialize)]
struct Graph {
    function: String,
    pass: Option<String>,
    caption: String,
    refusal: Option<String>,
    blocks: Vec<OnLine<FlowBlock>>,
    edges: Vec<FlowEdge>,
    loops: Vec<FlowLoop>,
}

#[derive(Serialize)]
struct OnLine<T> {
    line: u32,
    #[serde(flatten)]
    item: T,
}

pub(super) fn register(service: LspServiceBuilder<Server>) -> LspServiceBuilder<Server> {
    service
        .custom_method("mir/status", Server::status)
        .custom_method("mir/graph", Server::graph)
        .custom_method("mir/history", Server::history)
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
            let line = file.text.line(document.function_range(function).start());
            Some(Status {
                function: name(file, function),
                line,
                target,
                cpus,
                baseline: baseline?,
                is_dump: document.is_dump(),
            })
        })
        .await
    }

    async fn graph(&self, params: TextDocumentPositionParams) -> Result<Option<Graph>> {
        self.query_at(params, |file, position| {
            let function = nearest_function(file, position)?;
            let (blocks, edges) = file.document.flow_graph_size(function);
            let refusal = (blocks > MAX_BLOCKS || edges > MAX_EDGES).then(|| {
                format!(
                    "This function has {blocks} blocks and {edges} edges; the view draws up to {MAX_BLOCKS} and \
                     {MAX_EDGES}. \"mir-lsp graph\" writes DOT of any size."
                )
            });
            let FlowGraph { function, pass, caption, blocks, edges, loops, .. } = match refusal {
                Some(_) => FlowGraph { function: name(file, function), ..FlowGraph::default() },
                None => file.document.flow_graph(function),
            };
            let blocks = blocks.into_iter().map(|item| OnLine { line: file.text.line(item.offset), item }).collect();
            Some(Graph { function, pass, caption, refusal, blocks, edges, loops })
        })
        .await
    }

    async fn history(&self, params: TextDocumentPositionParams) -> Result<Option<Vec<OnLine<PassPoint>>>> {
        self.query_at(params, |file, position| {
            let line = |pass: &PassPoint| file.text.line(file.document.function_range(pass.function).start());
            let passes = file.document.history(nearest_function(file, position)?);
            Some(passes.into_iter().map(|pass| OnLine { line: line(&pass), item: pass }).collect())
        })
        .await
    }
}

/// The function at `position`, or the next one, or the last.
fn nearest_function(file: &Snapshot, position: Position) -> Option<usize> {
    let next = file.document.functions_in(mir_analysis::TextRange::empty(file.text.offset(position))).start;
    Some(next.min(file.document.function_count().checked_sub(1)?))
}

fn name(file: &Snapshot, function: usize) -> String {
    file.document.function_name(function).map(|(name, _)| name.to_owned()).unwrap_or_default()
}
