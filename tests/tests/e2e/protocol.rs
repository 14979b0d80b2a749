//! Clients other than VS Code: what they declare, how they spell URIs and settings, and how they go away.

use std::io::Write;
use std::process::{Command, Stdio};

use mir_lsp_tests::{Client, binary, x86_function};
use serde_json::{Value, json};

const TWICE: &str =
    "bb.0:\n  %0:gr32 = MOV32ri 7\n  %1:gr32 = NOT32r %0\n  %2:gr32 = NOT32r %0\n  RET 0, implicit %1, implicit %2";

fn client_with(capabilities: Value) -> Client {
    let mut client = Client::spawn();
    client.initialize(capabilities, Value::Null);
    client
}

#[test]
fn a_client_that_declares_nothing_gets_only_the_basic_forms() {
    let mut client = client_with(json!({}));
    assert_eq!(json!([client.offered["renameProvider"], client.offered["codeActionProvider"]]), json!([true, false]));
    let file = client.open(&x86_function(TWICE));
    let found = client.diagnostics(&file)[0].take();
    assert!(found["code"] == "redundant-computation", "{found}");
    assert_eq!((found.get("tags"), found.get("relatedInformation")), (None, None));
    assert_eq!(client.actions(&file, "%2:gr32"), [Value::Null; 0]);
    let hover = client.hover(&file, "%2:gr32");
    assert!(hover.contains("Recomputes %1 = NOT32r") && !hover.contains(['`', '*']), "{hover}");
    let help = client.request("textDocument/signatureHelp", file.at("MOV32ri <|>7"));
    let signature = &help["signatures"][0];
    assert!(signature["parameters"][0]["label"].is_string() && signature.get("activeParameter").is_none(), "{help}");
}

#[test]
fn without_action_literals_a_fix_is_a_command() {
    let mut client = client_with(json!({"workspace": {"applyEdit": true}}));
    let file = client.open_as("file://", &x86_function(TWICE));
    let action = client.actions(&file, "%2:gr32").remove(0);
    client.command(action["command"].as_str().expect("a command"), action["arguments"].clone());
    client.expect_request("workspace/applyEdit");
    assert_eq!(client.applied[0]["changes"]["file://"].as_array().map(Vec::len), Some(2), "{:?}", client.applied);
}

#[test]
fn unknown_values_do_not_fail_initialize() {
    let mut client = Client::spawn();
    let capabilities = json!({
        "textDocument": {"hover": {"contentFormat": ["asciidoc", "markdown"]}, "foldingRange": {"foldingRangeKind": {"valueSet": ["new"]}}},
        "workspace": {"workspaceEdit": {"resourceOperations": ["copy"], "failureHandling": "retry"}},
    });
    client.request(
        "initialize",
        json!({"capabilities": capabilities, "trace": "compact", "rootUri": "", "processId": -1}),
    );
    let file = client.open(&x86_function(TWICE));
    assert!(client.hover(&file, "%2:gr32").contains("**Recomputes**"));
}

#[test]
fn every_uri_comes_back_as_it_was_spelt() {
    let mut client = Client::start();
    for uri in [
        "file://",
        "file:///",
        "file://localhost/a.mir",
        "file://Server/Share/a.mir",
        "file:////server/share/a.mir",
        "file://wsl%24/Ubuntu/a.mir",
        "file:/a/../ü b.mir",
        "mir-lsp-verbatim:?uri=x",
    ] {
        let mut file = client.open_as(uri, &x86_function(TWICE));
        assert_eq!(client.diagnostics(&file)[0]["relatedInformation"][0]["location"]["uri"], uri);
        assert_eq!(client.request("textDocument/definition", file.at("implicit <|>%1"))[0]["uri"], uri);
        assert!(client.hover(&file, "%2:gr32").contains(&format!("(<{uri}#L")), "{uri}");
        client.command("mir-lsp.pinBaseline", json!([uri]));
        client.act(&mut file, "%2:gr32", "Remove");
    }
}

#[test]
fn the_sections_of_other_servers_are_ignored() {
    let mut client = Client::start();
    let file = client.open(&x86_function(TWICE));
    let settings = json!({"gopls": {"staticcheck": true}, "pylsp": [], "target": {"cpu": "znver3"}});
    client.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
    assert!(client.hint(&file, "name:").starts_with("x86 znver3"));
}

#[cfg(unix)]
#[test]
fn the_server_ends_with_the_editors_process() {
    let mut editor = Command::new("cat").stdin(Stdio::piped()).spawn().expect("it starts");
    let mut client = Client::spawn();
    client.request("initialize", json!({"capabilities": {}, "processId": editor.id()}));
    editor.wait().expect("it ends with its input");
    assert_eq!(client.exit_code(), 1);
}

#[test]
fn the_server_ends_with_its_input_though_nobody_reads_its_output() {
    let mut server = Command::new(binary()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("it starts");
    let mut input = server.stdin.take().expect("a pipe");
    // The replies are far more than a pipe holds.
    for id in 0..5000 {
        let body = json!({"jsonrpc": "2.0", "id": id, "method": "shutdown"}).to_string();
        write!(input, "Content-Length: {}\r\n\r\n{body}", body.len()).expect("the server reads");
    }
    drop(input);
    let (sender, ended) = std::sync::mpsc::channel();
    let _unread = server.stdout.take();
    std::thread::spawn(move || sender.send(server.wait()));
    assert!(ended.recv_timeout(std::time::Duration::from_secs(120)).is_ok(), "the server hangs");
}
