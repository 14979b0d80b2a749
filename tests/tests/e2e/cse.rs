//! Repeated computations through the protocol.

use mir_lsp_tests::{Client, run, x86_function};
use serde_json::json;

const TWICE: &str = "
    bb.0:
      liveins: $edi, $esi
      %0:gr32 = COPY $edi
      %1:gr32 = COPY $esi
      %2:gr32 = nsw IMUL32rr %0, %1, implicit-def dead $eflags
      %3:gr32 = IMUL32rr %1, %0, implicit-def dead $eflags
      %4:gr32 = SUB32rr %2, %3, implicit-def dead $eflags
      $eax = COPY %4
      RET 0, $eax";

#[test]
fn a_subexpr_is_faded_and_linked_until_an_edit_makes_it_differ() {
    let mut client = Client::start();
    let mut file = client.open(&x86_function(TWICE));
    let [found] = &client.diagnostics(&file)[..] else { panic!("not one diagnostic") };
    assert_eq!(found["code"], "redundant-computation");
    assert_eq!((&found["severity"], &found["tags"]), (&json!(4), &json!([1])));
    assert!(file.slice(&found["range"]).starts_with("%3:gr32"));
    assert!(file.slice(&found["relatedInformation"][0]["location"]["range"]).starts_with("%2:gr32"));
    assert_eq!(client.hint(&file, "%3:gr32"), "same as %2");
    let link = format!("**Recomputes** [`%2 = IMUL32rr`](<{}#L10>)", file.uri);
    assert!(client.hover(&file, "IMUL32rr %1").contains(&link));

    client.replace(&mut file, "IMUL32rr %1, %0", "IMUL32rr %1, %1");
    assert_eq!(client.diagnostic_lines(&file), [""; 0]);
    assert_eq!(client.hint(&file, "%3:gr32"), "");
}

fn twice_fixed() -> String {
    let lines = TWICE.lines().filter(|line| !line.contains("%3:gr32"));
    x86_function(&lines.collect::<Vec<_>>().join("\n").replace("nsw ", "").replace("%3", "%2"))
}

#[test]
fn the_quick_fix_gives_its_cost_and_removes_the_subexpr() {
    let mut client = Client::start();
    let mut file = client.open(&x86_function(TWICE));
    client.act(
        &mut file,
        "IMUL32rr %1",
        "Remove the recomputation of %2 (~−4 cycles/call; MachineCSE would do so too)",
    );
    assert_eq!(file.text, twice_fixed());
    assert_eq!(client.diagnostic_lines(&file), [""; 0]);
}

#[test]
fn fix_all_does_what_the_command_does_but_only_by_hand() {
    let mut client = Client::start();
    let mut file = client.open(&x86_function(TWICE));
    let mut params = file.whole();
    params["context"] = json!({"diagnostics": [], "only": ["source.fixAll"]});
    params["context"]["triggerKind"] = json!(2);
    assert_eq!(client.request("textDocument/codeAction", params.clone()), json!([]), "saving changes the code");
    params["context"]["triggerKind"] = json!(1);
    let action = client.request("textDocument/codeAction", params)[0].take();
    client.apply(&mut file, &action["edit"]);
    assert_eq!(file.text, twice_fixed());
    assert_eq!(run(&["fix", "-"], x86_function(TWICE)).stdout, file.text);
}

#[test]
fn the_mode_is_a_setting_and_a_flag() {
    let mut client = Client::with_settings(json!({"cse": {"mode": "globalisel"}}));
    let file = client.open(&x86_function(TWICE));
    assert_eq!(client.hint(&file, "%3:gr32"), "");
    assert!(client.hover(&file, "IMUL32rr %1").contains("the CSE mode `globalisel`"));

    let found = |mode| run(&["analyze", "--json", "--cse", mode, "-"], &file.text).json()["functions"][0]["cse"].take();
    assert_eq!(found("constants"), json!([]));
    assert_eq!(found("dominator"), json!([{"instruction": 3, "original": 2, "commuted": true}]));
}
