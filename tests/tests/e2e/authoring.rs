//! `extract` and `simplify`, as commands and as code actions.

use std::fs;

use expect_test::expect;
use mir_lsp_tests::{Client, File, run, run_in, workspace};
use serde_json::Value;

const DUMP: &str = "examples/damp-passes.txt";

fn example(name: &str) -> String {
    fs::read_to_string(workspace().join(name)).unwrap()
}

#[track_caller]
pub(crate) fn run_action(client: &mut Client, file: &File, place: &str, title: &str) -> Result<Value, Value> {
    let actions = client.actions(file, place);
    let action = actions.iter().find(|it| it["title"].as_str().unwrap().starts_with(title));
    let command = &action.unwrap_or_else(|| panic!("no `{title}` in {actions:#?}"))["command"];
    client.try_request("workspace/executeCommand", command.clone())
}

#[test]
fn a_passs_input_is_the_output_of_the_one_before() {
    let body =
        |args: &[&str]| run(&[&["extract", DUMP], args].concat(), "").stdout.split_once('\n').unwrap().1.to_owned();
    assert_eq!(body(&["--pass", "machine-cse", "--before"]), body(&["--pass", "licm"]));
    assert_eq!(body(&[]), body(&["--function", "damp", "--pass", "x86-execution-domain-fix"]));
}

#[test]
fn what_cannot_be_extracted_is_refused_with_the_reason() {
    let two = example(DUMP) + &example(DUMP).replace("function damp", "function other");
    let all = [
        run(&["extract", "-"], &two),
        run(
            &["extract", "--pass", "machine-cse", "-"],
            example(DUMP).replace("(x86-execution-domain-fix)", "(machine-cse)"),
        ),
        run(&["extract", "examples/damp.mir"], ""),
        run(&["extract", "-"], "words\n"),
        run(&["describe"], ""),
    ];
    assert!(all.iter().all(|done| done.code == 2 && done.stdout.is_empty()));
    expect![[r#"
        error: <stdin>: choose one of `damp`, `other` with --function
        error: <stdin>: `machine-cse` runs 2 times; choose one, as in `machine-cse,0`
        error: examples/damp.mir: this is a .mir file already; `simplify` trims one
        error: <stdin> holds no machine function
        error: name the LLVM to describe with --llvm DIR
    "#]]
    .assert_eq(&all.map(|done| done.stderr).concat());
}

#[test]
fn the_action_writes_a_new_file_beside_the_dump() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("damp.mir"), "mine").unwrap();
    let mut client = Client::start();
    let file = client.open_as(&format!("file://{}/dump.txt", folder.path().display()), &example(DUMP));
    run_action(&mut client, &file, "(machine-cse)", "Extract this pass's input").unwrap();
    client.expect_request("window/showDocument");
    assert!(client.shown[0]["uri"].as_str().unwrap().ends_with("/damp-2.mir"));
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(read("damp-2.mir"), run(&["extract", "--pass", "machine-cse", "--before", DUMP], "").stdout);
    assert_eq!(read("damp.mir"), "mine");
}

#[test]
fn simplify_replaces_sound_files_and_leaves_the_others_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (sound, broken) = (example("examples/damp.mir"), example("examples/damp.mir").replace("RET 0", "RET 0, %99"));
    fs::write(folder.path().join("a.mir"), &sound).unwrap();
    fs::write(folder.path().join("b.mir"), &broken).unwrap();
    let done = run_in(folder.path(), &["simplify", "--drop-ir", "a.mir", "b.mir"], "");
    assert_eq!(done.code, 1);
    expect![[r#"
        a.mir: from 213 lines to 91
        b.mir:212: left alone, as it has an error: `%99` is never defined
    "#]]
    .assert_eq(&done.stderr);
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(read("b.mir"), broken);
    assert_eq!(run_in(folder.path(), &["simplify", "--drop-ir", "a.mir"], "").stderr, "a.mir: nothing to trim\n");

    let mut client = Client::start();
    let file = client.open(&sound);
    run_action(&mut client, &file, "name:            <|>damp", "Simplify the file and drop").unwrap();
    client.expect_request("workspace/applyEdit");
    assert_eq!(file.edited(&client.applied[0]), read("a.mir"));
}
