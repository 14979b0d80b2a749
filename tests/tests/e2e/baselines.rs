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

fn with_baseline(kind: &str) -> Client {
    let mut client = Client::spawn();
    client
        .initialize(json!({"workspace": {"inlayHint": {"refreshSupport": true}}}), json!({"cost": {"baseline": kind}}));
    client
}

fn await_delta(client: &mut Client, file: &File, delta: &str) {
    while !client.hint(file, "name:").contains(delta) {
        client.expect_request("workspace/inlayHint/refresh");
    }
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
fn head_is_read_from_git_and_again_after_a_commit() {
    let folder = tempfile::tempdir().unwrap();
    let commit = |count| {
        std::fs::write(folder.path().join("-a b.mir"), chain(count)).unwrap();
        git(folder.path(), &["add", "."]);
        git(folder.path(), &["commit", "-m", "Multiply"]);
    };
    git(folder.path(), &["init"]);
    commit(1);
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut names = vec!["-a%20b.mir"];
    #[cfg(unix)]
    names.extend(std::os::unix::fs::symlink("-a b.mir", folder.path().join("link.mir")).map(|()| "link.mir"));
    commit(2);
    let mut client = with_baseline("head");
    let open = |name| client.open_as(&format!("file://{}/{name}", folder.path().display()), &chain(4));
    let files: Vec<_> = names.into_iter().map(open).collect();
    files.iter().for_each(|file| await_delta(&mut client, file, "+2 since HEAD"));
    commit(3);
    files.iter().for_each(|file| await_delta(&mut client, file, "+1 since HEAD"));

    let copy = client.open_as("git:/a.mir?HEAD", &chain(1));
    assert!(!client.hint(&copy, "name:").contains("since"), "it has no delta, and gets no message");
}

#[test]
fn saved_is_the_file_on_disk_whoever_wrote_it() {
    let saved = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&saved, chain(1)).unwrap();
    let mut client = with_baseline("saved");
    let file = client.open_as(&format!("file://{}", saved.path().display()), &chain(4));
    await_delta(&mut client, &file, "+3 since saved");
    std::fs::write(&saved, chain(3).replace('\n', "\r\n")).unwrap();
    await_delta(&mut client, &file, "+1 since saved");
}

#[test]
fn a_client_can_pin_an_earlier_text_and_is_told_when_there_are_no_checks() {
    let mut client = Client::start();
    let file = client.open(&chain(4));
    client.command("mir-lsp.pinBaseline", json!([file.uri, chain(2)]));
    assert_delta(&mut client, &file, "+2 since pinned");
    assert_eq!(client.request("mir/status", file.at("name:"))["time"], "≈11 cycles/call (+2 since pinned)");
    client.command("mir-lsp.setBaseline", json!([file.uri, "checks"]));
    assert!(client.notification("window/showMessage")["message"].to_string().contains("no whole checks"));
    assert_delta(&mut client, &file, "no generated checks to compare with");
}

#[test]
fn a_baseline_that_does_not_exist_gets_a_message() {
    let mut client = Client::start();
    let file = client.open_as("untitled:one", &chain(1));
    for (kind, words) in [("pinned", "nothing is pinned"), ("saved", "not on a disk"), ("previousPass", "only a dump")]
    {
        client.command("mir-lsp.setBaseline", json!([file.uri, kind]));
        assert!(client.notification("window/showMessage")["message"].to_string().contains(words));
    }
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
