//! Which programs the server starts, with what, and what becomes of one that fails. Scripts stand in for LLVM's.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use mir_lsp_tests::{Client, full_capabilities, run, x86_function};
use serde_json::{Value, json};
use tempfile::TempDir;

/// A folder whose `bin/llc` appends its arguments to `bin/llc.calls`, and then runs `script`.
pub(crate) fn llvm(script: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("bin")).unwrap();
    write_program(&folder.path().join("bin/llc"), &format!("printf '%s\\n' \"$@\" >> \"$0.calls\"\n{script}"));
    folder
}

/// A child that is forked while this process has the file open for writing would keep it from being run.
pub(crate) fn write_program(path: &Path, script: &str) {
    let source = path.with_extension("text");
    fs::write(&source, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(&source, fs::Permissions::from_mode(0o755)).unwrap();
    assert!(std::process::Command::new("cp").args([&source, path]).status().unwrap().success());
}

fn calls(llvm: &TempDir) -> String {
    fs::read_to_string(llvm.path().join("bin/llc.calls")).unwrap_or_default()
}

pub(crate) fn path(llvm: &TempDir) -> &str {
    llvm.path().to_str().unwrap()
}

pub(crate) fn start(flags: &[&str], root: &Path, options: Value) -> Client {
    let mut client = Client::spawn_with(flags);
    let root = format!("file://{}", root.display());
    client.request(
        "initialize",
        json!({"capabilities": full_capabilities(), "rootUri": root, "initializationOptions": options}),
    );
    client.notify("initialized", json!({}));
    client
}

fn forked() -> String {
    x86_function("bb.0:\n  FROB64 1\n  RET64")
}

const HOSTILE: &str = "# RUN: llc -mtriple=x86_64-- '-mcpu=a -load=evil.so' -mattr=$(touch+x) -load=evil.so @more %s; touch ran\n\
                       ---\nname: f\nbody: |\n  bb.0:\n    FROB64 1\n";

/// Waits for diagnostics whose codes `is_awaited` admits.
fn await_codes(client: &mut Client, is_awaited: impl Fn(&[&str]) -> bool) {
    client.wait_for(|message| {
        let all = message["params"]["diagnostics"].as_array();
        all.is_some_and(|all| is_awaited(&all.iter().map(|it| it["code"].as_str().unwrap()).collect::<Vec<_>>()))
    });
}

#[test]
fn what_llc_accepts_loses_our_warnings_and_stays_so_while_it_is_edited() {
    let llvm = llvm("exit 0");
    let mut client = Client::with_settings(json!({"llvm": {"path": path(&llvm)}}));
    let mut file = client.open(&forked());
    assert_eq!(client.diagnostics(&file)[0]["code"], "unknown-opcode");
    assert_eq!(calls(&llvm), "", "opening a file runs nothing");
    client.save(&file);
    await_codes(&mut client, |codes| codes.is_empty());
    client.replace(&mut file, "RET64", "RET46");
    assert_eq!(client.diagnostic_lines(&file).len(), 1);
}

#[test]
fn only_plain_target_flags_reach_the_command_line() {
    let llvm = llvm("exit 0");
    let mut client = Client::with_settings(json!({"llvm": {"path": path(&llvm)}}));
    let file = client.open_as("file:///tests/-load=$(touch%20ran).mir", HOSTILE);
    client.save(&file);
    await_codes(&mut client, |codes| !codes.contains(&"unknown-opcode"));
    assert_eq!(calls(&llvm), "-mtriple=x86_64--\n-x=mir\n-run-pass=none\n-o=-\n-\n");
}

#[test]
fn an_untrusted_workspace_starts_no_program() {
    let llvm = llvm("exit 0");
    let settings = json!({"trustedWorkspace": false, "llvm": {"path": path(&llvm)}, "cost": {"baseline": "head"}});
    let mut client = start(&["--llvm", path(&llvm)], Path::new("/tests"), settings);
    let file = client.open(HOSTILE);
    client.save(&file);
    let message = client.notification("window/showMessage");
    assert!(message["message"].as_str().unwrap().ends_with("git is not run in an untrusted workspace"), "{message}");
    assert_eq!(client.request("textDocument/codeLens", file.params()), json!([]));
    for job in ["runTest", "runPass", "updateChecks"] {
        let command = json!({"command": "mir-lsp.author", "arguments": [file.uri, file.position(0), job]});
        assert!(client.try_request("workspace/executeCommand", command).is_err());
    }
    assert_eq!(calls(&llvm), "");
}

#[test]
fn an_llvm_in_the_workspace_needs_trust_or_a_flag() {
    let llvm = llvm("exit 0");
    let named = json!({"llvm": {"path": "."}});
    let mut client = start(&[], llvm.path(), named);
    assert!(client.notification("window/showMessage")["message"].as_str().unwrap().contains("lies in the workspace"));
    let file = client.open(&forked());
    client.save(&file);
    client.hints(&file);
    assert_eq!(calls(&llvm), "");

    let trusted = json!({"llvm": {"path": "."}, "trustedWorkspace": true});
    for (flags, options) in [(&[][..], trusted), (&["--llvm", "."], Value::Null)] {
        let mut client = start(flags, llvm.path(), options);
        let file = client.open(&forked());
        client.save(&file);
        await_codes(&mut client, |codes| codes.is_empty());
    }
}

#[test]
fn an_llc_that_is_missing_crashes_or_hangs_gets_one_message_and_costs_nothing_else() {
    let settings = tempfile::NamedTempFile::new().unwrap();
    fs::write(&settings, r#"{"llvm": {"timeLimit": 1}}"#).unwrap();
    let check = |folder: &str| {
        let done = run(&["check", "--llvm", folder, "--settings", settings.path().to_str().unwrap(), "-"], forked());
        assert!(done.stdout.contains("warning[unknown-opcode]"), "{done:?}");
        let ours = done.stdout.lines().filter(|line| line.contains("[llc-"));
        (
            done.code,
            ours.chain(done.stderr.lines()).map(|line| line.replace(folder, "DIR")).collect::<Vec<_>>().join("\n"),
        )
    };
    let empty = tempfile::tempdir().unwrap();
    assert_eq!(check(path(&empty)), (2, "error: DIR has no bin/llc; name a build or install folder of LLVM".into()));
    let failed = |cause: &str| (0, format!("warning[llc-failed]: llc gave no verdict on this file: {cause}"));
    assert_eq!(
        check(path(&llvm("kill -SEGV $$"))).1.split(" (core").next(),
        Some(&*failed("it ended with signal: 11 (SIGSEGV)").1)
    );
    assert_eq!(check(path(&llvm("echo 'LLVM ERROR: out of luck' >&2; exit 1"))), failed("LLVM ERROR: out of luck"));

    let hanging = llvm("sleep 600 & echo $! > \"$0.child\"; wait");
    assert_eq!(check(path(&hanging)), failed("DIR/bin/llc did not end within 1 s"));
    let child = fs::read_to_string(hanging.path().join("bin/llc.child")).unwrap();
    let state = || fs::read_to_string(format!("/proc/{}/stat", child.trim())).unwrap_or_default();
    assert!(!state().contains(") S "), "its child lives on");
}

/// LLVM's script is not packaged, so a stand-in does what `script` says to `text`. Returns the text, or the error.
fn after_updating_checks(before: &str, script: &str) -> Result<String, String> {
    let (build, sources) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    fs::create_dir_all(build.path().join("Release/bin")).unwrap();
    write_program(&build.path().join("Release/bin/llc"), "exit 0");
    fs::write(build.path().join("CMakeCache.txt"), format!("LLVM_SOURCE_DIR:STATIC={}\n", path(&sources))).unwrap();
    fs::create_dir(sources.path().join("utils")).unwrap();
    let script = format!(
        "import shutil, sys\n_, test = sys.argv\nassert shutil.which('llc').endswith('Release/bin/llc')\n\
         text = open(test).read()\n{script}\nopen(test, 'w').write(text)\n"
    );
    fs::write(sources.path().join("utils/update_mir_test_checks.py"), script).unwrap();
    let mut client = Client::with_settings(json!({"llvm": {"path": path(&build)}}));
    let file = client.open(before);
    let command = json!({"command": "mir-lsp.author", "arguments": [file.uri, file.position(0), "updateChecks"]});
    client.try_request("workspace/executeCommand", command).map_err(|error| error["message"].to_string())?;
    client.expect_request("workspace/applyEdit");
    let edit = client.applied.pop().unwrap();
    assert_eq!(edit["documentChanges"][0]["edits"].as_array().unwrap().len(), 1);
    Ok(file.edited(&edit))
}

#[test]
#[ignore = "needs python3"]
fn updated_checks_are_applied_only_if_they_are_whole() {
    let test = forked().replace("%s", "%s | FileCheck %s").replace("    RET64", "    ; CHECK: old\n    RET64");
    let test = test.replace('\n', "\r\n");
    let warn = |words| format!("print('WARNING: {words}', file=sys.stderr)");
    let (update, delete) = ("text = text.replace('old', 'new')", "text = text.replace('    ; CHECK: old\\n', '')");
    let skipping_a_line = format!("{update}\n{}", warn("Skipping non-llc RUN line: true"));
    assert_eq!(after_updating_checks(&test, &skipping_a_line), Ok(test.replace("old", "new")));
    for (script, said) in [
        (format!("{delete}\n{}", warn("Found conflicting asm")), "WARNING: Found conflicting asm"),
        (warn("No triple found: skipping file"), "WARNING: No triple found"),
        (delete.to_owned(), "it left a function without checks"),
    ] {
        let error = after_updating_checks(&test, &script).unwrap_err();
        assert!(error.contains(said), "{error}");
    }
}

#[test]
fn harmless_options_of_the_run_line_reach_llc_and_its_error_goes_when_they_change() {
    let llvm = llvm("echo 'error: <stdin>:6:5: no' >&2; exit 1");
    let mut client = Client::with_settings(json!({"llvm": {"path": path(&llvm)}}));
    let options = "-frame-pointer all --emit-call-site-info -load=a.so -target-abi=$(x) -O0 %s";
    let mut file = client.open(&x86_function("bb.0:\n  RET64").replace("%s", options));
    client.save(&file);
    await_codes(&mut client, |codes| codes.len() == 1);
    assert!(calls(&llvm).contains("\n-frame-pointer=all\n-emit-call-site-info\n-O0\n-x=mir\n"), "{}", calls(&llvm));
    client.replace(&mut file, "-O0", "-O1");
    assert_eq!(client.diagnostics(&file).len(), 0);
}

#[test]
fn an_llvm_from_the_settings_does_not_run_from_where_a_stranger_may_have_put_it() {
    let llvm = llvm("exit 0");
    let uri = |name| format!("file://{}/{name}", path(&llvm));
    fs::create_dir(llvm.path().join(".git")).unwrap();
    let elsewhere = "file:///tests/a.mir".to_owned();
    for (root, added, opened) in [
        (json!({"rootPath": path(&llvm)}), None, elsewhere.clone()),
        (json!({}), Some(uri("")), elsewhere),
        (json!({}), None, uri("test/CodeGen/a.mir")),
    ] {
        let mut client = Client::spawn();
        let mut params = root;
        params["capabilities"] = full_capabilities();
        params["initializationOptions"] = json!({"llvm": {"path": path(&llvm)}});
        client.request("initialize", params);
        client.notify("initialized", json!({}));
        let added = Vec::from_iter(added.map(|uri| json!({"uri": uri, "name": ""})));
        client.notify("workspace/didChangeWorkspaceFolders", json!({"event": {"added": added, "removed": []}}));
        let file = client.open_as(&opened, &forked());
        client.save(&file);
        assert!(client.notification("window/showMessage")["message"].as_str().unwrap().contains("to allow it, start"));
        client.hints(&file);
        assert_eq!(calls(&llvm), "");
    }
}

#[test]
fn a_terminated_describe_leaves_nothing_behind() {
    let (llvm, temporary) = (llvm("exit 0"), tempfile::tempdir().unwrap());
    write_program(&llvm.path().join("bin/llvm-config"), "echo 22.0.0");
    write_program(&llvm.path().join("bin/make"), "touch \"$TMPDIR/half.s\"; kill -TERM $PPID; sleep 600");
    let mut describe = std::process::Command::new(mir_lsp_tests::binary());
    let done = describe.args(["describe", "--llvm", path(&llvm)]).env("TMPDIR", temporary.path()).output().unwrap();
    assert_eq!(done.status.code(), Some(130));
    assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0);
}
