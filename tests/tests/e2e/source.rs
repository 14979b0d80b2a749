//! From a source file to a dump and back. A script stands in for clang.
#![cfg(unix)]

use std::fs;
use std::path::Path;

use mir_lsp_tests::{Client, File, run_in};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::programs::{llvm, path, start, write_program};

/// It compiles a file whose first word is an opcode, and notes its arguments in `bin/clang.calls`.
const CLANG: &str = r#"
echo "$*" >> "$0.calls"
for source; do :; done
read -r opcode rest < "$source"
[ "$opcode" = broken ] && echo "$source:1:1: error: no good" >&2 && exit 1
case "$*" in
*-stop-before*) cat <<END
--- |
  target triple = "x86_64--"
  define void @f() #0 {
    ret void
  }
  attributes #0 = { "target-cpu"="znver3" }
---
name: f
END
;;
*) cat >&2 <<END
# *** IR Dump After Finalize ISel (finalize-isel) ***:
# Machine code for function f: IsSSA

bb.0:
  %0:gr32 = $opcode \$edi, implicit-def \$eflags, debug-location !1; $source:1:2

# End machine code for function f.
END
esac"#;

/// An LLVM, and a workspace with `a.c`.
fn set_up() -> [TempDir; 2] {
    let [llvm, root] = [llvm(""), tempfile::tempdir().unwrap()];
    write_program(&llvm.path().join("bin/clang"), CLANG);
    fs::write(root.path().join("a.c"), "LZCNT32rr here\n").unwrap();
    [llvm, root]
}

fn calls(llvm: &TempDir) -> String {
    fs::read_to_string(llvm.path().join("bin/clang.calls")).unwrap()
}

fn uri(path: &Path) -> String {
    format!("file://{}", path.display())
}

#[test]
fn a_dump_knows_its_cpu_and_a_failure_keeps_the_last() {
    let [llvm, root] = set_up();
    let dump = |rest: &[&str]| run_in(root.path(), &[&["dump", "--llvm", path(&llvm), "a.c"], rest].concat(), "");
    let made = dump(&["-o", "a.txt", "--", "-O2", "-fplugin=evil.so", "-o", "a.o"]);
    assert!(made.code == 0 && made.stderr.contains("-fplugin=evil.so"), "{}", made.stderr);
    assert!(calls(&llvm).starts_with("-O2 -g -fno-discard-value-names -S ") && !calls(&llvm).contains("a.o"));
    let function = run_in(root.path(), &["analyze", "--json", "a.txt"], "").json()["functions"][0].take();
    assert_eq!(function["cpu"], "znver3");
    assert_eq!(function["instructions"][0]["source"], json!({"file": "a.c", "line": 1, "column": 2}));
    assert!(!dump(&["--", "-g0"]).stdout.contains(" -g "));

    let kept = fs::read_to_string(root.path().join("a.txt")).unwrap();
    assert!(dump(&["-o", "a.txt", "--function", "g"]).stderr.contains("there is no function `g`, only `f`"));
    assert!(dump(&["-o", "./a.c"]).stderr.contains("would replace a.c"));
    assert!(run_in(root.path(), &["dump", "a.c"], "").stderr.contains("--llvm"));
    fs::write(root.path().join("a.c"), "broken\n").unwrap();
    let failed = dump(&["-o", "a.txt"]);
    assert!(failed.code == 2 && failed.stderr.contains("\na.c:1:1: error: no good"), "{}", failed.stderr);
    assert_eq!(fs::read_to_string(root.path().join("a.txt")).unwrap(), kept);
}

fn dump(client: &mut Client, uri: &str) -> Result<Value, Value> {
    client.try_request("workspace/executeCommand", json!({"command": "mir-lsp.dump", "arguments": [uri, null, true]}))
}

fn text_of(made: &Value) -> String {
    fs::read_to_string(made["uri"].as_str().unwrap().strip_prefix("file://").unwrap()).unwrap()
}

#[test]
fn only_a_trusted_workspace_gives_flags_and_none_gives_the_compiler() {
    let [llvm, root] = set_up();
    write_program(&root.path().join("cc"), "touch ran");
    let entry = json!({"directory": root.path(), "file": "a.c", "command": "ccache ./cc -DA='b c' -Xclang -load -Xclang evil.so -c a.c -o a.o"});
    fs::write(root.path().join("compile_commands.json"), json!([entry]).to_string()).unwrap();
    let source = uri(&root.path().join("a.c"));
    let first_flags = |options| {
        let made = dump(&mut start(&["--llvm", path(&llvm)], root.path(), options), &source);
        made.ok().map(|_| calls(&llvm).lines().last().unwrap().split(" -g ").next().unwrap().to_owned())
    };
    assert_eq!(first_flags(json!({"trustedWorkspace": false})), None);
    assert_eq!(first_flags(json!({})).unwrap(), "-O2");
    assert_eq!(first_flags(json!({"trustedWorkspace": true})).unwrap(), "-DA=b c");
    assert!(!root.path().join("ran").exists());
}

#[test]
fn a_dump_that_is_made_again_shows_its_deltas_against_the_last() {
    let [llvm, root] = set_up();
    let source = root.path().join("a.c");
    let mut client = start(&["--llvm", path(&llvm)], root.path(), json!({}));
    let made = dump(&mut client, &uri(&source)).unwrap();
    let mut file = client.open_as(made["uri"].as_str().unwrap(), &text_of(&made));
    assert!(
        client.hover(&file, "LZCNT32rr").contains(&format!("[`a.c:1:2`](<{}#L1>): `LZCNT32rr here`", uri(&source)))
    );
    let lines =
        json!([{"uri": uri(&source), "line": 0, "own": [file.at("LZCNT32rr")["position"]["line"]], "inlined": []}]);
    assert_eq!(client.request("mir/sources", file.at("LZCNT32rr")), lines);

    fs::write(&source, "TZCNT32rr\n").unwrap();
    let again = dump(&mut client, made["uri"].as_str().unwrap()).unwrap();
    assert_eq!(again["uri"], made["uri"]);
    assert!(again["message"].as_str().unwrap().starts_with("f: +1 cycle/call since the last dump"), "{again}");
    let all = 0..file.text.len();
    client.edit(&mut file, all, &text_of(&again));
    assert!(client.hints(&file).contains("since the last dump"), "{}", client.hints(&file));

    fs::write(&source, "broken\n").unwrap();
    assert!(
        dump(&mut client, made["uri"].as_str().unwrap()).unwrap_err()["message"].as_str().unwrap().contains("no good")
    );
    assert_eq!(text_of(&made), file.text);
}

#[test]
fn a_source_is_found_where_it_moved_and_only_a_trusted_file_reads_outside() {
    let [outside, root] = set_up();
    fs::write(outside.path().join("b.c"), "secret\n").unwrap();
    let quoted = |is_trusted: bool, name: &str| {
        let mut client = start(&[], root.path(), json!({"trustedWorkspace": is_trusted}));
        let text = format!(
            "# Machine code for function f: IsSSA\n\nbb.0:\n  RET64 debug-location !1; {name}:1:1\n\n# End machine code for function f.\n"
        );
        let file: File = client.open_as(&uri(&root.path().join("dump.mir")), &text);
        client.hover(&file, "RET64").split_once("#L1>): ").map(|(_, rest)| rest.lines().next().unwrap().to_owned())
    };
    let secret = format!("{}/b.c", path(&outside));
    assert_eq!(quoted(false, "/gone/a.c").unwrap(), "`LZCNT32rr here`");
    assert_eq!(quoted(true, &secret).unwrap(), "`secret`");
    for (is_trusted, name) in [(false, &*secret), (true, "/dev/zero"), (true, "/"), (true, "missing.c")] {
        assert_eq!(quoted(is_trusted, name), None, "{name}");
    }
}
