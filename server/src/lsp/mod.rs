//! The language server.
//!
//! One thread owns the open files and applies each message in order. A request takes a snapshot before it first
//! awaits, and is answered from that on a worker thread.

mod analyses;
mod authoring;
mod baseline;
mod capabilities;
mod compile;
mod compile_commands;
mod diagnostics;
mod dumps;
mod explorer;
mod frames;
mod guard;
mod language;
mod llc_on_save;
mod manual;
mod open_file;
mod parent;
mod pass_output;
mod plain_text;
mod positions;
mod router;
mod session;
mod showing;
mod snapshot;
mod sources;
mod stored;
mod trust;
mod uris;
mod views;
mod worker;

use std::io::IsTerminal;
use std::process::ExitCode;

use session::Server;
use tower_lsp::LspService;

use crate::settings::Settings;

/// Enough that a quick request never queues behind slow ones.
const WORKER_THREADS: usize = 16;

/// Serves on standard input and output until `exit`, or until the client goes away.
pub(crate) fn serve(settings: Settings, parent: Option<i32>) -> anyhow::Result<ExitCode> {
    if std::io::stdin().is_terminal() {
        eprintln!("mir-lsp is waiting for an editor's messages. For its commands, run `mir-lsp --help`.");
    }
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().max_blocking_threads(WORKER_THREADS).build()?;
    let (service, socket) = views::register(LspService::build(|client| Server::new(client, settings))).finish();
    let (output, writer) = frames::spawn_writer();
    let status = runtime.block_on(guard::serve(service, socket, frames::spawn_reader(), output, parent));
    // This drops the tasks, and with them the writer's last senders. Analyses still running are abandoned.
    runtime.shutdown_background();
    writer.finish();
    Ok(status)
}
