//! The server's life: synchronisation, encodings, settings and the two ways of giving diagnostics.

use mir_lsp_tests::{Client, File, full_capabilities, workspace, x86_function};
use serde_json::{Value, json};

const BROKEN: &str = "bb.0:\n  INLINEASM &\"é😀\", 1 2\n  RET64";

fn example(name: &str) -> String {
    std::fs::read_to_string(workspace().join("examples").join(name)).unwrap()
}

#[test]
fn columns_count_utf16_units_unless_the_client_offers_utf8() {
    for (offer, chosen, column) in [(json!(null), "utf-16", 24), (json!(["utf-8", "utf-16"]), "utf-8", 27)] {
        let mut client = Client::spawn();
        client.initialize(json!({"general": {"positionEncodings": offer}}), Value::Null);
        assert_eq!(client.offered["positionEncoding"], chosen);
        let mut file = client.open(&x86_function(BROKEN));
        let range = client.diagnostics(&file)[0]["range"].take();
        assert_eq!(
            range,
            json!({"start": {"line": 6, "character": column}, "end": {"line": 6, "character": column + 1}})
        );

        file.version += 1;
        let document = json!({"uri": file.uri, "version": file.version});
        let changes = json!([{"range": range, "text": ""}]);
        client.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
        assert_eq!(client.diagnostics(&file), [Value::Null; 0]);
    }
}

#[test]
fn any_uri_scheme_is_served_and_closing_clears_its_diagnostics() {
    let mut client = Client::start();
    for uri in ["untitled:Untitled-1", "git:/a/b.txt?%7B%7D", "file:///a/[b]/c%20d.log", "vscode-remote://ssh/x"] {
        let file = client.open_as(uri, &x86_function(BROKEN));
        assert_eq!(client.diagnostics(&file)[0]["code"], "syntax-error");
        client.notify("textDocument/didClose", file.params());
        assert_eq!(client.notification("textDocument/publishDiagnostics"), json!({"uri": uri, "diagnostics": []}));
    }
}

#[test]
fn a_client_that_pulls_diagnostics_is_asked_to_pull_again_when_settings_change() {
    let mut client = Client::spawn();
    let capabilities =
        json!({"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": true}}});
    client.initialize(capabilities, Value::Null);
    assert!(client.offered["diagnosticProvider"].is_object());
    let file = client.open(&x86_function("bb.0:\n  RET64"));
    assert_eq!(client.request("textDocument/diagnostic", file.params()), json!({"kind": "full", "items": []}));
    client.configure(json!({"target": {"triple": "acme"}}));
    client.expect_request("workspace/diagnostic/refresh");
    assert_eq!(client.request("textDocument/diagnostic", file.params())["items"][0]["code"], "unknown-target");
}

#[test]
fn settings_apply_without_a_restart_and_lie_over_the_initialization_options() {
    let mut client = Client::with_settings(json!({"target": {"cpu": "znver3"}}));
    let file = client.open(&x86_function("bb.0:\n  RET64"));
    assert!(client.hint(&file, "name:").starts_with("x86 znver3"));
    client.configure(json!({"target.cpu": "haswell", "version": 1}));
    assert!(client.hint(&file, "name:").starts_with("x86 haswell"));
    client.configure(json!({"hints": {"loops": false}}));
    assert!(client.hint(&file, "name:").starts_with("x86 znver3"));
    client.configure(json!({"hints": {"target": false}}));
    assert!(!client.hint(&file, "name:").contains("x86"));
}

#[test]
fn settings_are_fetched_from_a_client_that_keeps_them() {
    let mut client = Client::spawn();
    client
        .initialize(json!({"workspace": {"configuration": true, "inlayHint": {"refreshSupport": true}}}), Value::Null);
    client.expect_request("workspace/configuration");
    let file = client.open(&x86_function("bb.0:\n  RET64"));
    client.configuration = json!({"target": {"cpu": "btver2"}, "server": {"path": "/elsewhere"}});
    client.notify("workspace/didChangeConfiguration", json!({"settings": null}));
    client.expect_request("workspace/inlayHint/refresh");
    assert!(client.hint(&file, "name:").starts_with("x86 btver2"));
}

#[test]
fn a_users_description_is_found_from_the_workspace_root() {
    let mut client = Client::spawn();
    let root = format!("file://{}", workspace().join("analysis/model/targets").display());
    let settings = json!({"target": {"descriptions": ["x86.mirtarget", "../Cargo.toml"]}});
    client.request("initialize", json!({"capabilities": {}, "rootUri": root, "initializationOptions": settings}));
    client.notify("initialized", json!({}));
    let message = client.notification("window/showMessage")["message"].to_string();
    assert!(message.contains("Cargo.toml") && !message.contains("x86"), "{message}");
}

#[test]
fn the_target_is_told_with_its_reason() {
    let mut client = Client::start();
    let mut file = client.open(&example("damp.mir"));
    let hover = client.hover(&file, "name:            <|>damp");
    assert!(
        hover.contains("from the IR module") && hover.contains("`nehalem`, from the function's attributes"),
        "{hover}"
    );
    client.replace(&mut file, "\"target-cpu\"=\"nehalem\"", "");
    assert!(client.hint(&file, "name:            damp").starts_with("x86, estimated as x86-64-v3"));
}

#[test]
fn hints_are_given_for_the_range_asked_for() {
    let mut client = Client::start();
    let file = client.open(&example("damp.mir"));
    let mut params = file.params();
    params["range"] = file.range(file.find("  bb.2.do.body1:")..file.find("    successors: %bb.3"));
    let hints = client.request("textDocument/inlayHint", params);
    let lines: Vec<_> = hints.as_array().unwrap().iter().map(|hint| file.line(&hint["position"])).collect();
    assert_eq!(lines, ["bb.2.do.body1:"]);
}

#[test]
fn diagnostics_are_capped_with_errors_first_and_a_notice() {
    let mut client = Client::with_settings(json!({"diagnostics": {"limit": 2}}));
    let body = "bb.0:\n  %0:_(i8) = G_IMPLICIT_DEF\n  %1:_(i8) = G_IMPLICIT_DEF\n  NOOP ?\n  NOOP ?\n  RET64";
    let file = client.open(&x86_function(body));
    let codes: Vec<_> = client.diagnostics(&file).iter().map(|found| found["code"].clone()).collect();
    assert_eq!(codes, ["too-many-findings", "syntax-error", "syntax-error"]);
}

/// Everything that the server says about a file, apart from its URI and anything measured from a baseline.
fn answers(client: &mut Client, file: &File) -> String {
    let mut all = vec![client.request("textDocument/diagnostic", file.params())];
    all.push(client.request("textDocument/inlayHint", file.whole()));
    for method in ["documentSymbol", "foldingRange", "semanticTokens/full", "codeLens"] {
        all.push(client.request(&format!("textDocument/{method}"), file.params()));
    }
    for offset in (0..file.text.len()).step_by(file.text.len() / 8 + 1).map(|at| file.text.floor_char_boundary(at)) {
        let params = json!({"textDocument": {"uri": file.uri}, "position": file.position(offset)});
        all.push(client.request("textDocument/hover", params));
    }
    format!("{all:#?}").replace(&file.uri, "")
}

#[test]
fn after_any_edits_every_answer_is_that_of_a_fresh_open() {
    let mut capabilities = full_capabilities();
    capabilities["textDocument"]["diagnostic"] = json!({});
    let mut client = Client::spawn();
    client.initialize(capabilities, json!({"cost": {"baseline": "previousPass"}}));
    let pieces = [
        "",
        "\n",
        "---\n",
        "...\n",
        "é😀",
        "%1",
        "\nname: g\nbody: |\n  bb.0:\n",
        "# RUN: llc -mcpu=znver3\n",
        "\u{feff}",
    ];
    let sources = [example("damp.mir"), example("tangle.mir").repeat(3), example("damp-passes.txt")];
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut file = client.open(&sources[seed as usize % sources.len()]);
        for _ in 0..4 {
            for _ in 0..random.usize(1..4) {
                let mut some_range = |longest: usize| {
                    let start = file.text.floor_char_boundary(random.usize(..=file.text.len()));
                    start..file.text.floor_char_boundary(start + random.usize(..longest))
                };
                let (range, copied) =
                    (some_range(if seed < 6 { 8 } else { 900 }), file.text[some_range(400)].to_owned());
                client.edit(
                    &mut file,
                    range,
                    if random.bool() { &copied } else { pieces[random.usize(..pieces.len())] },
                );
            }
            let fresh = client.open(&file.text);
            assert!(answers(&mut client, &file) == answers(&mut client, &fresh), "seed {seed}:\n{}", file.text);
            client.notify("textDocument/didClose", fresh.params());
        }
    }
}

#[test]
fn a_file_as_people_save_it_gives_the_same_diagnostics_at_the_right_columns() {
    let clean = example("damp.mir").replace("%20, 13,", "%20 13,");
    let mut client = Client::start();
    let mut results = |text: &str| {
        let file = client.open(text);
        (client.diagnostic_lines(&file), client.hints(&file))
    };
    let expected = results(&clean);
    assert!(expected.0.iter().any(|found| found.starts_with("syntax-error `13`")), "{expected:?}");
    assert_eq!(results(&clean.replace('\n', "\r\n")), expected);
    assert_eq!(results(&clean.replace('\n', " \t \n")), expected);
    assert_eq!(results(&format!("\u{feff}{}", clean.trim_end_matches(['.', '\n']))), expected);
    let foreign =
        results(&clean.replace("do.body1", "größe").replace("CMOV64rr %25, %20", "CMOV64rr /* 日本😀 */ %25, %20"));
    assert_eq!(foreign.0, expected.0);
}
