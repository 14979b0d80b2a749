//! The baselines that the server keeps: the text as opened, as saved, as pinned and in git's `HEAD`.

use std::path::Path;

use mir_lsp_tests::{Client, File, require, x86_function};
use serde_json::{Value, json};

const NEGATE: &str = "$edi = NOT32r $edi\n    ";

/// A function that takes 7 cycles, and one more for each of `count`.
fn chain(count: usize) -> String {
    let body = "bb.0:\n  liveins: $edi\n  RET64";
    x86_function(body).replace("RET64", &(NEGATE.repeat(7 + count) + "RET64"))
}

fn add_one(client: &mut Client, file: &mut File) {
    client.replace(file, "RET64", &format!("{NEGATE}RET64"));
}

#[track_caller]
fn assert_delta(client: &mut Client, file: &File, delta: &str) {
    let hint = client.hint(file, "name:");
    assert!(hint.contains(delta), "no `{delta}` in `{hint}`");
}

fn git(folder: &Path, args: &[&str]) {
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
    require(folder, "git", &[&identity, args].concat());
}

#[test]
fn the_default_baseline_is_the_text_as_opened_even_after_a_save() {
    let mut client = Client::start();
    let mut file = client.open(&chain(1));
    add_one(&mut client, &mut file);
    client.notify("textDocument/didSave", file.params());
    add_one(&mut client, &mut file);
    assert_delta(&mut client, &file, "+2 since opened");
    client.configure(json!({"cost": {"baseline": "saved"}}));
    assert_delta(&mut client, &file, "+1 since saved");
}

#[test]
fn a_command_pins_or_chooses_the_baseline_of_one_file() {
    let mut client = Client::start();
    let (mut file, mut other) = (client.open(&chain(1)), client.open(&chain(1)));
    add_one(&mut client, &mut file);
    client.command("mir-lsp.pinBaseline", json!([file.uri]));
    add_one(&mut client, &mut file);
    add_one(&mut client, &mut other);
    assert_delta(&mut client, &file, "+1 since pinned");
    assert_delta(&mut client, &other, "+1 since opened");
    client.command("mir-lsp.setBaseline", json!([file.uri, "saved"]));
    assert_delta(&mut client, &file, "+2 since saved");
    client.command("mir-lsp.setBaseline", json!([file.uri, Value::Null]));
    assert_delta(&mut client, &file, "+2 since opened");
}

#[test]
#[ignore = "needs git"]
fn head_is_read_from_git_and_again_after_a_save() {
    let folder = tempfile::tempdir().unwrap();
    let commit = |count| {
        std::fs::write(folder.path().join("-a b.mir"), chain(count)).unwrap();
        git(folder.path(), &["add", "."]);
        git(folder.path(), &["commit", "-m", "Multiply"]);
    };
    git(folder.path(), &["init"]);
    commit(1);
    let mut client = Client::spawn();
    client.initialize(
        json!({"workspace": {"inlayHint": {"refreshSupport": true}}}),
        json!({"cost": {"baseline": "head"}}),
    );
    let file = client.open_as(&format!("file://{}/-a%20b.mir", folder.path().display()), &chain(4));
    client.expect_request("workspace/inlayHint/refresh");
    assert_delta(&mut client, &file, "+3 since HEAD");

    commit(3);
    client.notify("textDocument/didSave", file.params());
    while client.hint(&file, "name:").contains("+3 since HEAD") {
        client.expect_request("workspace/inlayHint/refresh");
    }
    assert_delta(&mut client, &file, "+1 since HEAD");
}

#[test]
fn a_file_outside_git_gets_a_message_and_no_delta() {
    let mut client = Client::start();
    let mut file = client.open_as("untitled:one", &chain(1));
    add_one(&mut client, &mut file);
    client.command("mir-lsp.setBaseline", json!([file.uri, "head"]));
    assert!(client.notification("window/showMessage")["message"].to_string().contains("not a file on disk"));
    assert!(!client.hint(&file, "name:").contains("since"));
}
