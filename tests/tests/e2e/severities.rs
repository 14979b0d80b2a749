//! Switching codes off, giving them another severity, and explaining them.

use mir_lsp_tests::{Client, run, summary, x86_function};
use serde_json::json;

const BODY: &str = "bb.0:\n  $eax = COPY $edi\n  $ecx = COPY $esi";

fn severities(flags: &[&str], body: &str) -> Vec<String> {
    let said = summary(flags, x86_function(body));
    said.lines().skip(1).map(|line| line.split([' ', '[']).nth(1).unwrap().to_owned()).collect()
}

#[test]
fn a_line_comment_beats_a_function_comment_which_beats_a_flag() {
    let flag = ["--diagnostic", "register-not-live=warning"];
    assert_eq!(severities(&flag, BODY), ["warning", "warning"]);
    let body =
        format!("{BODY} ; mir-lsp-line: register-not-live=error\n  ; mir-lsp-function: register-not-live=information");
    assert_eq!(severities(&flag, &body), ["information", "error"]);
    assert_eq!(run(&["check", "--diagnostic", "register-not-live=off", "-"], x86_function(BODY)).code, 0);
}

#[test]
fn a_finding_that_is_raised_to_a_warning_shows_among_the_warnings() {
    let shows = |flags: &[&str], comment: &str| {
        let body =
            format!("bb.0:\n  %0:gr32 = MOV32ri 7\n  %1:gr32 = MOV32ri 7 {comment}\n  RET 0, implicit %0, implicit %1");
        let flags = [&["check", "--all-findings", "--severity", "warning", "-"], flags].concat();
        run(&flags, x86_function(&body)).stdout.contains("warning[redundant-computation]")
    };
    assert!(!shows(&[], ""));
    assert!(shows(&["--diagnostic", "redundant-computation=warning"], ""));
    assert!(shows(&[], "; mir-lsp-function: redundant-computation=warning"));
    assert!(shows(&["--diagnostic", "redundant-computation=off"], "; mir-lsp-line: redundant-computation=warning"));
}

#[test]
fn a_wrong_code_or_level_is_named() {
    let refused = run(&["check", "--diagnostic", "register-not-alive=off", "-"], "");
    assert!(refused.code == 2 && refused.stderr.contains("no diagnostic code `register-not-alive`"));
    assert!(summary(&[], x86_function("bb.0:\n  RET64 ; mir-lsp-line: stale-comment=no")).contains("`no` is none of"));
}

#[test]
fn the_setting_and_the_quick_fixes_switch_a_code_off() {
    let mut client = Client::with_settings(json!({"diagnostics": {"severity": {"register-not-live": "off"}}}));
    let file = client.open(&x86_function(BODY));
    assert_eq!(client.diagnostic_lines(&file), [""; 0]);

    for (title, left) in [("for this line", 1), ("in this function", 0)] {
        let mut client = Client::start();
        let mut file = client.open(&x86_function(BODY));
        let first = client.diagnostics(&file).remove(0);
        let mut params = file.params();
        (params["range"], params["context"]) = (first["range"].clone(), json!({"diagnostics": [first]}));
        let actions = client.request("textDocument/codeAction", params);
        let action = actions.as_array().unwrap().iter().find(|it| it["title"].as_str().unwrap().ends_with(title));
        client.apply(&mut file, &action.unwrap()["edit"]);
        assert_eq!(client.diagnostics(&file).len(), left);
    }
}

#[test]
fn a_quick_fix_silences_a_check_line_wherever_it_stands() {
    let mut client = Client::start();
    let mut file = client.open(
        "# RUN: llc -mtriple=x86_64-- %s | FileCheck %s\n# CHECK: f\n# CHECK-NXT: a\n--- |\n  ; CHECK-NXT: b\n  \
         define void @f() { ret void }\n...\n# CHECK-NXT: c\n---\nname: f\nbody: |\n  bb.0:\n    ; CHECK-NXT: d\n    RET64\n",
    );
    for left in (1..=4).rev() {
        let all = client.diagnostics(&file);
        assert_eq!(all.len(), left, "{}", file.text);
        let mut params = file.params();
        (params["range"], params["context"]) = (all[0]["range"].clone(), json!({"diagnostics": [all[0]]}));
        let actions = client.request("textDocument/codeAction", params);
        let action = actions.as_array().unwrap().iter().find(|it| it["title"].as_str().unwrap().ends_with("this line"));
        client.apply(&mut file, &action.unwrap()["edit"]);
    }
    assert_eq!(client.diagnostic_lines(&file), [""; 0]);
}

#[test]
fn a_code_links_to_what_explain_prints() {
    let mut client = Client::spawn();
    let mut capabilities = mir_lsp_tests::full_capabilities();
    capabilities["textDocument"]["publishDiagnostics"]["codeDescriptionSupport"] = json!(true);
    client.initialize(capabilities, json!({}));
    let file = client.open(&x86_function(BODY));
    let link = client.diagnostics(&file)[0]["codeDescription"]["href"].as_str().unwrap().to_owned();
    let page = std::fs::read_to_string(link.trim_start_matches("file://")).unwrap();
    assert!(page.starts_with("## register-not-live"));
    assert_eq!(run(&["explain", "register-not-live"], "").stdout, page);
    assert_eq!(run(&["explain", "nonsense"], "").code, 2);
}

#[test]
fn an_editor_gets_quotation_marks_in_place_of_backticks() {
    let mut client = Client::start();
    let file = client.open(&x86_function(BODY));
    assert!(
        client.diagnostics(&file)[0]["message"]
            .as_str()
            .unwrap()
            .starts_with("‘$edi’ is read, but it is neither a live-in of ‘bb.0’ nor")
    );
}
