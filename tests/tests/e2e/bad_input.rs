//! Whatever the client does, the server answers every request once, stays in step, and exits when it should.

use std::fmt::Write;

use mir_lsp_tests::{Client, File, x86_function};
use serde_json::{Value, json};

const LOOP: &str = "bb.0:\n  NOOP ; here\nbb.1:\n  JMP_1 %bb.1";

const AT_POSITION: [&str; 11] = [
    "textDocument/hover",
    "textDocument/definition",
    "textDocument/documentHighlight",
    "textDocument/completion",
    "textDocument/signatureHelp",
    "textDocument/prepareRename",
    "mir/status",
    "mir/history",
    "mir/graph",
    "mir/bottleneck",
    "mir/timeline",
];

fn sees_the_loop(client: &mut Client, file: &File) -> bool {
    client.hint(file, "bb.1:").contains("loop header")
}

fn change(file: &mut File, changes: Value) -> Value {
    file.version += 1;
    json!({"textDocument": {"uri": file.uri, "version": file.version}, "contentChanges": changes})
}

/// One block that takes the analyses a good while.
fn long_function(length: usize) -> String {
    let mut body = "bb.0:\n  liveins: $edi\n  %0:gr32 = COPY $edi\n".to_owned();
    for n in 1..length {
        writeln!(body, "  %{n}:gr32 = ADD32rr %{}, %{}, implicit-def dead $eflags", n - 1, n / 2).unwrap();
    }
    x86_function(&(body + "  RET64"))
}

#[test]
fn a_malformed_frame_costs_that_frame_alone() {
    let mut client = Client::start();
    let file = client.open(&x86_function(LOOP));
    let frames: [(&[u8], i64); 7] = [
        (b"Content-Length: 5\r\n\r\n{oops", -32700),
        (b"Content-Length: many\r\n\r\n", -32700),
        (b"Content-Length: 99999999999999\r\n\r\n", -32700),
        (b"Content-Type: text/plain\r\n\r\n{\"jsonrpc\": \"2.0\"}", -32700),
        (b"Content-Length: 0\r\n\r\n", -32700),
        (b"Content-Length: 2\r\n\r\n[]", -32600),
        (b"\xff\xfe noise\ncontent-length: 2\n\n{}", -32600),
    ];
    for (bytes, code) in frames {
        client.send_bytes(bytes);
        assert_eq!(client.wait_for(|message| message["error"].is_object())["error"]["code"], code);
        assert!(sees_the_loop(&mut client, &file));
    }
}

#[test]
fn a_lone_surrogate_keeps_the_text_in_step() {
    let mut client = Client::start();
    let mut file = client.open(&x86_function(LOOP));
    let at = file.find("; here");
    let changes = json!([{"range": file.range(at..at), "text": "/* LONE */ ? "}]);
    let message = json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": change(&mut file, changes)});
    client.send_frame(&message.to_string().replace("LONE", r"\ud83d"));
    file.text.insert_str(at, "/* \u{fffd} */ ? ");
    assert!(client.diagnostic_lines(&file)[0].starts_with("syntax-error `?`"));
}

#[test]
fn unknown_methods_and_bad_parameters_get_errors() {
    let mut client = Client::spawn();
    assert_eq!(client.try_request("textDocument/hover", json!({})).unwrap_err()["code"], -32002);
    client.initialize(json!({}), Value::Null);
    client.notify("no/such", json!({}));
    client.notify("textDocument/didOpen", json!({"textDocument": 3}));
    assert_eq!(client.try_request("no/such", json!({})).unwrap_err()["code"], -32601);
    assert_eq!(client.try_request("$/nor/this", Value::Null).unwrap_err()["code"], -32601);
    assert_eq!(client.try_request("textDocument/hover", json!({"position": "here"})).unwrap_err()["code"], -32602);
    assert_eq!(client.try_request("initialize", json!({"capabilities": {}})).unwrap_err()["code"], -32600);
    let command = json!({"command": "mir-lsp.setBaseline", "arguments": ["file:///never.mir", "opened"]});
    assert_eq!(client.try_request("workspace/executeCommand", command).unwrap_err()["code"], -32602);
}

#[test]
fn positions_and_edits_past_the_end_mean_the_end() {
    let mut client = Client::start();
    let mut file = client.open(&x86_function(LOOP));
    let far = json!({"line": u32::MAX, "character": u32::MAX});
    for method in AT_POSITION {
        client.request(method, json!({"textDocument": {"uri": file.uri}, "position": far}));
    }
    let line_end = json!({"line": file.position(file.find("JMP_1"))["line"], "character": 999});
    let changes = json!([
        {"range": {"start": line_end, "end": line_end}, "text": " ?"},
        {"range": {"start": far, "end": {"line": 500, "character": 0}}, "text": "---\nname: g\nbody: |\n  !\n"},
    ]);
    let params = change(&mut file, changes);
    client.notify("textDocument/didChange", params);
    file.text = file.text.replace("%bb.1\n", "%bb.1 ?\n") + "---\nname: g\nbody: |\n  !\n";
    let diagnostic_lines = client.diagnostic_lines(&file);
    assert!(
        diagnostic_lines[0].starts_with("syntax-error `?`") && diagnostic_lines[1].starts_with("syntax-error `!`"),
        "{diagnostic_lines:?}"
    );
}

#[test]
fn a_closed_or_never_opened_file_has_no_answers() {
    let mut client = Client::start();
    let mut closed = client.open(&x86_function(LOOP));
    client.notify("textDocument/didClose", closed.params());
    client.replace(&mut closed, "NOOP", "RET64");
    let never = File { uri: "file:///never.mir".into(), text: closed.text.clone(), version: 1 };
    client.notify("textDocument/didSave", never.params());
    client.notify("textDocument/didClose", never.params());
    for file in [closed, never] {
        assert_eq!(client.request("textDocument/inlayHint", file.whole()), Value::Null);
        for method in AT_POSITION {
            assert_eq!(client.request(method, file.at("bb.1")), Value::Null, "{method}");
        }
    }
}

#[test]
fn a_burst_of_edits_is_applied_in_order_and_every_request_in_it_is_answered() {
    let mut client = Client::start();
    let mut file = client.open(&x86_function(LOOP));
    let mut requests = Vec::new();
    for (index, letter) in "  NOOP\n  ".repeat(250).chars().take(2007).enumerate() {
        let at = file.find("bb.1:");
        client.edit(&mut file, at..at, &letter.to_string());
        requests.extend((index % 5 == 0).then(|| client.send("textDocument/inlayHint", file.whole())));
    }
    for id in requests {
        assert!(client.reply(id).err().is_none_or(|error| error["code"] == -32801));
    }
    assert_eq!(client.diagnostic_lines(&file), [""; 0]);
    assert!(sees_the_loop(&mut client, &file));
}

#[test]
fn a_cancelled_request_is_answered_once_and_costs_no_later_answer() {
    let mut client = Client::start();
    let file = client.open(&long_function(20_000));
    // In one write, so that the cancellation is there before any answer could be.
    let request = json!({"jsonrpc": "2.0", "id": "slow", "method": "textDocument/inlayHint", "params": file.whole()});
    let cancel = json!({"jsonrpc": "2.0", "method": "$/cancelRequest", "params": {"id": "slow"}});
    let frames =
        [request, cancel].map(|message| format!("Content-Length: {}\r\n\r\n{message}", message.to_string().len()));
    client.send_bytes(frames.concat().as_bytes());
    assert_eq!(client.wait_for(|message| message["id"] == "slow")["error"]["code"], -32800);
    client.notify("$/cancelRequest", json!({"id": 12345}));
    assert!(client.hover(&file, "bb.0:").contains("runs 1 time per call"));
}

#[test]
fn a_bad_setting_is_named_and_costs_no_other() {
    let mut client = Client::start();
    let file = client.open(&x86_function(LOOP));
    let settings =
        json!({"hints": {"loops": "yes", "lops": 1}, "cse": 4, "cost": {"threshold": -1}, "target": {"cpu": "znver3"}});
    client.configure(settings);
    let message = client.notification("window/showMessage")["message"].to_string();
    for name in ["`hints.loops`", "`hints.lops`", "`cse`", "`cost.threshold`"] {
        assert!(message.contains(name), "no {name} in {message}");
    }
    assert!(sees_the_loop(&mut client, &file) && client.hint(&file, "name:").contains("znver3"));
    client.configure(json!("all of them"));
    assert!(client.notification("window/showMessage")["message"].to_string().contains("must be an object"));
}

#[test]
fn exit_ends_the_server_while_its_input_is_open() {
    for (shuts_down, code) in [(true, 0), (false, 1)] {
        let mut client = Client::start();
        if shuts_down {
            assert_eq!(client.request("shutdown", json!({})), Value::Null);
            assert_eq!(client.try_request("textDocument/hover", json!({})).unwrap_err()["code"], -32600);
        }
        client.notify("exit", Value::Null);
        assert_eq!(client.exit_code(), code);
    }
}

#[test]
fn the_server_ends_when_the_client_vanishes_in_the_middle_of_a_frame() {
    let mut client = Client::start();
    client.open(&long_function(2_000));
    client.send_bytes(b"Content-Length: 100\r\n\r\n{\"json");
    client.close_input();
    assert_eq!(client.exit_code(), 1);
}

#[cfg(target_os = "linux")]
mod memory {
    use super::*;

    fn resident_megabytes(client: &Client) -> u64 {
        client.memory_kilobytes("RssAnon") >> 10
    }

    #[test]
    fn it_stays_flat_over_ten_thousand_edits() {
        let mut client = Client::start();
        let mut file = client.open(&long_function(30));
        let mut resident = Vec::new();
        for round in 0..10_000 {
            let at = file.find("  RET64");
            match round % 2 {
                0 => client.edit(&mut file, at..at, &format!("$eax = MOV32ri {round:04}\n  ")),
                _ => client.edit(&mut file, at - 22..at, ""),
            }
            if round % 2 == 0 {
                assert!(client.hint(&file, "name:").contains("since opened"));
            }
            resident.extend((round % 1000 == 999).then(|| resident_megabytes(&client)));
        }
        assert!(resident[9] <= resident[1] + 4, "{resident:?}");
    }

    #[test]
    #[cfg(target_env = "gnu")]
    fn it_goes_back_to_the_system_on_close() {
        let mut client = Client::start();
        let function = long_function(100);
        let text: String = (0..600).map(|n| function.replace("name: f", &format!("name: f{n}"))).collect();
        let file = client.open(&text);
        assert_eq!(client.diagnostics(&file).iter().filter(|found| found["severity"] == 1).count(), 0);
        let while_open = resident_megabytes(&client);
        client.notify("textDocument/didClose", file.params());
        let mut later = (0..100).map(|_| {
            std::thread::sleep(std::time::Duration::from_millis(100));
            resident_megabytes(&client)
        });
        assert!(later.any(|resident| resident < while_open / 2), "{} of {while_open} MB", resident_megabytes(&client));
    }
}
