//! Feeds messages to tower-lsp's service, and adds the guarantees that it lacks: handlers start in
//! order, a bad message or a panic costs that message alone, and `exit` ends the process.

use std::panic::AssertUnwindSafe;
use std::process::ExitCode;
use std::task::Poll;

use futures::{FutureExt, SinkExt, StreamExt, future};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tower::Service;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_lsp::lsp_types::Url;
use tower_lsp::{ClientSocket, LspService};

use super::frames::Incoming;
use super::parent::Parent;
use super::session::Server;
use super::uris;

type Output = mpsc::UnboundedSender<String>;

enum Message {
    Request(Request),
    Response(Response),
}

/// Succeeds if `shutdown` came before the end.
pub(super) async fn serve(
    mut service: LspService<Server>,
    socket: ClientSocket,
    mut input: mpsc::Receiver<Incoming>,
    output: Output,
    parent: Option<i32>,
) -> ExitCode {
    let mut parent = Parent::new(parent);
    let (mut to_client, mut from_client) = socket.split();
    let forwarded = output.clone();
    tokio::spawn(async move {
        while let Some(request) = to_client.next().await {
            send(&forwarded, &request);
        }
    });
    let mut running = JoinSet::new();
    let mut status = ExitCode::FAILURE;
    loop {
        let frame = tokio::select! {
            frame = input.recv() => frame,
            () = output.closed() => None,
            () = parent.gone() => None,
        };
        let Some(frame) = frame else { break };
        while running.try_join_next().is_some() {}
        match decode(frame) {
            Ok(Message::Request(request)) if request.method() == "exit" => break,
            Ok(Message::Request(request)) => {
                if request.method() == "initialize"
                    && let Some(id) = request.params().and_then(|params| params["processId"].as_i64())
                {
                    parent = Parent::new(id.try_into().ok());
                }
                if request.method() == "shutdown" {
                    while running.join_next().await.is_some() {}
                    status = ExitCode::SUCCESS;
                }
                start(&mut service, request, &output, &mut running).await;
            }
            Ok(Message::Response(response)) => _ = from_client.send(response).await,
            Err((id, error)) => {
                log::warn!("{}", error.message);
                send(&output, &Response::from_error(id, error));
            }
        }
    }
    status
}

/// Runs the handler up to its first `await` before any later message is looked at.
async fn start(service: &mut LspService<Server>, request: Request, output: &Output, running: &mut JoinSet<()>) {
    if future::poll_fn(|context| service.poll_ready(context)).await.is_err() {
        return;
    }
    let id = request.id().cloned();
    let output = output.clone();
    let mut handler = AssertUnwindSafe(service.call(request)).catch_unwind().map(move |result| {
        let response = match result {
            // tower-lsp leaves an unknown request unanswered if its name starts with `$/`.
            Ok(response) => {
                response.ok().flatten().or(id.map(|id| Response::from_error(id, Error::method_not_found())))
            }
            Err(_) => id.map(|id| Response::from_error(id, Error::internal_error())),
        };
        response.inspect(|response| send(&output, response));
    });
    if future::poll_fn(|context| Poll::Ready(handler.poll_unpin(context))).await.is_pending() {
        running.spawn(handler);
    }
}

fn send(output: &Output, message: &impl Serialize) {
    match serde_json::to_string(message) {
        Ok(json) => _ = output.send(uris::unwrap_all(json)),
        Err(error) => log::error!("cannot write a message: {error}"),
    }
}

fn decode(frame: Incoming) -> Result<Message, (Id, Error)> {
    let mut json = frame.map_err(|cause| (Id::Null, Error { message: cause.into(), ..Error::parse_error() }))?;
    let id = json.get("id").and_then(|id| serde_json::from_value(id.clone()).ok());
    let Some(Value::String(method)) = json.get("method").cloned() else {
        return serde_json::from_value(json)
            .map(Message::Response)
            .map_err(|_| (id.unwrap_or(Id::Null), Error::invalid_request()));
    };
    let mut params = json.get_mut("params").map_or(Value::Null, Value::take);
    if method == "initialize" && params.is_object() {
        params = used_for_initialize(&params);
    }
    // These are other servers' too, and an action depends only on the place and the code of ours.
    if let Some(diagnostics) = params.pointer_mut("/context/diagnostics") {
        let ours = diagnostics.as_array().into_iter().flatten().filter(|found| found["source"] == "mir-lsp");
        *diagnostics =
            ours.map(|found| json!({"range": found["range"], "code": found["code"], "message": ""})).collect();
    }
    uris::wrap_all(&mut params);
    let takes_params = !params.is_null() && method != "shutdown";
    let mut request = Request::build(method);
    if takes_params {
        request = request.params(params);
    }
    Ok(Message::Request(if let Some(id) = id { request.id(id) } else { request }.finish()))
}

/// lsp-types refuses the whole request for one value that it does not know, which the protocol says to ignore. So it is
/// given only what the server uses, with the capabilities in a field that takes any JSON.
fn used_for_initialize(params: &Value) -> Value {
    let listed = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
    let uris = listed.chain([&params["rootUri"]]).filter_map(|uri| Url::parse(uri.as_str()?).ok());
    let roots: Vec<_> =
        uris.chain(params["rootPath"].as_str().and_then(|path| Url::from_file_path(path).ok())).collect();
    json!({
        "workspaceFolders": roots.iter().map(|uri| json!({"uri": uri, "name": ""})).collect::<Value>(),
        "processId": params["processId"].as_u64().and_then(|id| u32::try_from(id).ok()),
        "rootUri": roots.first(),
        "initializationOptions": params["initializationOptions"],
        "capabilities": {"experimental": params["capabilities"]},
    })
}
