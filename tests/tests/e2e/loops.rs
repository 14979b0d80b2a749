//! Loop nests through the protocol.

use expect_test::expect;
use mir_lsp_tests::{Client, x86_function};
use serde_json::json;

pub(crate) const NEST: &str = "
    bb.0:
      NOOP
    bb.10:
      NOOP
    bb.20:
      successors: %bb.20(0x70000000), %bb.30(0x10000000)
      JCC_1 %bb.20, 5, implicit undef $eflags
    bb.30:
      JCC_1 %bb.10, 5, implicit undef $eflags
    bb.40:
      RET64";

fn client() -> Client {
    Client::without_hints(&["target", "cost", "pressure", "decoding"], json!({}))
}

#[test]
fn hints_follow_an_edit_that_removes_the_outer_loop() {
    let mut client = client();
    let mut file = client.open(&x86_function(NEST));
    expect![[r#"
        bb.10:  « loop header, depth 1 · ×2
        bb.20:  « loop header, depth 2 · ×16
        bb.30:  « loop depth 1 · ×2
    "#]]
    .assert_eq(&client.hints(&file));
    client.replace(&mut file, "JCC_1 %bb.10", "JCC_1 %bb.40");
    assert_eq!(client.hints(&file), "bb.20:  « loop header, depth 1 · ×8\n");
}

#[test]
fn the_hover_on_a_block_gives_its_nest_with_links() {
    let mut client = client();
    let file = client.open(&x86_function(NEST));
    let hover = client.hover(&file, "bb.20:");
    let link = |block: &str, line: u32| format!("[`{block}`](<{}#L{line}>)", file.uri);
    for row in [
        format!("- Preheader: {}", link("bb.10", 8)),
        format!("- Exits: {}", link("bb.30", 13)),
        format!("- Inside the loop at {}: depth 1, 3 blocks, ×2", link("bb.10", 8)),
    ] {
        assert!(hover.contains(&row), "no `{row}` in:\n{hover}");
    }
    assert!(client.hover(&file, "bb.10:").contains(&format!("- Latches: {}", link("bb.30", 13))));
    assert!(client.hover(&file, "JCC_1 <|>%bb.10").contains("is a back edge of the loop at"));
}

#[test]
fn a_jump_into_a_loop_makes_it_irreducible() {
    let mut client = client();
    let mut file = client.open(&x86_function(NEST));
    assert_eq!(client.diagnostic_lines(&file), [""; 0]);
    client.replace(&mut file, "NOOP", "JCC_1 %bb.30, 4, implicit undef $eflags");
    let [found] = &client.diagnostics(&file)[..] else { panic!("not one diagnostic") };
    assert_eq!((&found["code"], &found["severity"]), (&json!("irreducible-cycle"), &json!(3)));
    assert_eq!(file.slice(&found["range"]), "bb.10");
    assert_eq!(file.slice(&found["relatedInformation"][0]["location"]["range"]), "bb.30");
}
