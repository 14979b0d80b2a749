//! The requests beyond the protocol, which feed an editor's status item and views. Each takes a document and a
//! position, and is about the function there, or else the nearest one.

use mir_ide::Side;
use mir_ide::json::{
    DumpedFunction, FlowGraph, IrPoint, Mark, PassPoint, PassView, SourceLines, Status, Timeline, TraceStep,
};
use tower_lsp::LspServiceBuilder;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Position, TextDocumentPositionParams, Url};

use super::session::Server;
use super::snapshot::Snapshot;
use crate::settings::BaselineKind;

/// A larger graph would be sent again after each edit, and could not be laid out in reasonable time.
const MAX_BLOCKS: usize = 2000;
const MAX_EDGES: usize = 4000;

pub(super) fn register(service: LspServiceBuilder<Server>) -> LspServiceBuilder<Server> {
    service
        .custom_method("mir/status", Server::status)
        .custom_method("mir/graph", Server::graph)
        .custom_method("mir/bottleneck", Server::bottleneck)
        .custom_method("mir/timeline", Server::timeline)
        .custom_method("mir/history", Server::history)
        .custom_method("mir/irHistory", Server::ir_history)
        .custom_method("mir/sources", Server::sources)
        .custom_method("mir/pass", Server::pass)
        .custom_method("mir/trace", Server::trace)
        .custom_method("mir/functions", Server::functions)
        .custom_method("mir/openDump", Server::open_dump)
        .custom_method("mir/dumpPage", Server::dump_page)
        .custom_method("mir/closeDump", Server::close_dump)
}

impl Server {
    async fn status(&self, params: TextDocumentPositionParams) -> Result<Option<Status<BaselineKind>>> {
        let baseline = {
            let session = self.session();
            session.files.get(&params.text_document.uri).map(|file| file.baselines.kind(session.settings.cost.baseline))
        };
        self.query_at(params, move |file, position| {
            let document = &file.document;
            let function = nearest_function(file, position)?;
            let target = mir_ide::target_info(document, function);
            let cpus = document.cpu_names(function);
            let line = file.text.line(document.function_range(function).start());
            let is_dump = document.is_dump();
            let other_version = document.other_version(function);
            Some(Status {
                function: name(file, function),
                line,
                pass: is_dump.then(|| document.pass_argument(function)),
                region: mir_ide::timed_region(document, function, file.text.offset(position))
                    .map(|it| file.text.line(it)),
                target,
                cpus,
                time: mir_ide::time_caption(document, function),
                baseline: baseline?,
                is_dump,
                is_dumped: is_dump || document.is_excerpt(function),
                can_be_remade: super::compile::command(file).is_some(),
                other_version,
            })
        })
        .await
    }

    async fn graph(&self, params: TextDocumentPositionParams) -> Result<Option<FlowGraph>> {
        self.query_at(params, |file, position| {
            let function = nearest_function(file, position)?;
            let (blocks, edges) = file.document.cfg_size(function);
            let refusal = (blocks > MAX_BLOCKS || edges > MAX_EDGES).then(|| {
                format!(
                    "This function has {blocks} blocks and {edges} edges; the view draws up to {MAX_BLOCKS} and \
                     {MAX_EDGES}. \"mir-lsp graph\" writes DOT of any size."
                )
            });
            Some(match refusal {
                Some(_) => FlowGraph { function: name(file, function), refusal, ..FlowGraph::default() },
                None => mir_ide::flow_graph(&file.document, function, |offset| file.text.line(offset)),
            })
        })
        .await
    }

    async fn bottleneck(&self, params: TextDocumentPositionParams) -> Result<Option<Vec<Mark>>> {
        self.query_at(params, |file, at| {
            mir_ide::bottleneck(&file.document, file.text.offset(at), |offset| file.text.line(offset))
        })
        .await
    }

    async fn timeline(&self, params: TextDocumentPositionParams) -> Result<Option<Timeline>> {
        self.query_at(params, |file, at| {
            mir_ide::timeline(&file.document, nearest_function(file, at)?, file.text.offset(at), |offset| {
                file.text.line(offset)
            })
        })
        .await
    }

    async fn history(&self, params: TextDocumentPositionParams) -> Result<Option<Vec<PassPoint>>> {
        self.query_at(params, |file, position| {
            Some(mir_ide::history(&file.document, nearest_function(file, position)?, |offset| file.text.line(offset)))
        })
        .await
    }

    async fn ir_history(&self, params: TextDocumentPositionParams) -> Result<Option<Vec<IrPoint>>> {
        self.query_at(params, |file, position| {
            let function = nearest_function(file, position)?;
            Some(mir_ide::ir_history(Side {
                document: &file.document,
                function,
                line_of: &|offset| file.text.line(offset),
            }))
        })
        .await
    }

    async fn sources(&self, params: TextDocumentPositionParams) -> Result<Option<Vec<SourceLines>>> {
        self.query_at(params, |file, position| {
            let locate = |directory: &str, name: &str| {
                Some(Url::from_file_path(file.find_source(directory, name)?).ok()?.into())
            };
            Some(mir_ide::source_lines(
                &file.document,
                nearest_function(file, position)?,
                |offset| file.text.line(offset),
                locate,
            ))
        })
        .await
    }

    async fn pass(&self, params: TextDocumentPositionParams) -> Result<Option<PassView>> {
        self.query_at(params, |file, position| {
            let document = &file.document;
            let function = nearest_function(file, position)?;
            let line_of = &|offset| file.text.line(offset);
            if !document.is_dump() {
                let diff = Some(file.pass_output.as_ref()?.diff(document, function, line_of)?);
                return Some(PassView { diff, previous: None, next: None, output: true });
            }
            Some(mir_ide::pass_view(Side { document, function, line_of }, file.text.offset(position)))
        })
        .await
    }

    async fn trace(&self, params: TextDocumentPositionParams) -> Result<Option<Vec<TraceStep>>> {
        self.query_at(params, |file, at| {
            mir_ide::trace(&file.document, file.text.offset(at), &|offset| file.text.line(offset))
        })
        .await
    }

    async fn functions(&self, params: TextDocumentPositionParams) -> Result<Option<Vec<DumpedFunction>>> {
        self.query_at(params, |file, _| {
            Some(mir_ide::dumped_functions(&file.document, Some(&|offset| file.text.line(offset))))
        })
        .await
    }
}

/// The function at `position`, or whose IR is printed there, or the next one, or the last.
pub(super) fn nearest_function(file: &Snapshot, position: Position) -> Option<usize> {
    let offset = file.text.offset(position);
    let next = file.document.functions_in(mir_syntax::TextRange::empty(offset)).start;
    file.document.function_of_ir(offset).or(Some(next.min(file.document.function_count().checked_sub(1)?)))
}

fn name(file: &Snapshot, function: usize) -> String {
    file.document.function_label(function)
}
