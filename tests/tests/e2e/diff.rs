//! `mir-lsp diff`.

use expect_test::expect;
use mir_lsp_tests::{run_in, x86_function};
use serde_json::{Value, json};

use crate::cost::{CHEAP, DEAR, LOOP};

/// A folder with `old/a.mir` and `new/a.mir`. The loop of `f` gets costlier, `g` goes and `h` comes.
fn versions() -> tempfile::TempDir {
    let folder = tempfile::tempdir().expect("a folder");
    let marked = LOOP.replace("implicit-def $eflags", "implicit-def $eflags ; mir-region step");
    let renumbered = marked.replace(CHEAP, DEAR).replace("bb.1", "bb.8").replace("%2", "%20");
    for (side, body, other) in [("old", &marked, "g"), ("new", &renumbered, "h")] {
        let text = format!("{}---\nname: {other}\nbody: |\n  bb.0:\n    NOOP\n...\n", x86_function(body));
        std::fs::create_dir(folder.path().join(side)).expect("a folder");
        std::fs::write(folder.path().join(side).join("a.mir"), text).expect("a file");
    }
    folder
}

#[test]
fn diff_prints_a_table_of_two_files_or_folders() {
    let folder = versions();
    let diff = |old, new| run_in(folder.path(), &["diff", old, new], "").stdout;
    expect![[r#"
                         old  new  change  per call  size
          f              ~12  ~20     ~+8       ~+8    ±0  skylake
            region step    1    3      +2       ~+8    ±0
            loop bb.8      1    3      +2       ~+8    ±0
          added h: 1 cycle per call
          removed g: 1 cycle per call
        1 of 1 functions in both changed: 1 slower
    "#]]
    .assert_eq(&diff("old/a.mir", "new/a.mir"));
    assert_eq!(diff("old/a.mir", "old/a.mir"), "0 of 2 functions in both changed\n");
    assert!(diff("old", "new").contains("added a.mir: h"));
}

#[test]
fn diff_prints_json() {
    let report = run_in(versions().path(), &["diff", "--json", "old/a.mir", "new/a.mir"], "").json();
    let function = &report["functions"][0];
    assert_eq!(json!([report["schema"], function["delta"], function["weighted_delta"]]), json!([1, 0.75, 3.0]));
    assert_eq!(json!([report["added"][0]["name"], report["removed"][0]["name"]]), json!(["h", "g"]));
    let fields =
        |region: &Value| json!(["kind", "name", "before", "after", "delta", "weighted_delta"].map(|key| &region[key]));
    let regions: Vec<_> = function["regions"].as_array().expect("regions").iter().map(fields).collect();
    let expected = [("marked", "step"), ("loop", "bb.8"), ("block", "bb.8")];
    assert_eq!(regions, expected.map(|(kind, name)| json!([kind, name, 0.25, 1.0, 0.75, 3.0])));
}

#[test]
fn diff_fails_above_the_limit_and_on_bad_input() {
    let folder = versions();
    let diff = |args: &[&str]| run_in(folder.path(), &[&["diff"], args].concat(), "not MIR");
    let failed = diff(&["--fail-above", "0.5", "old", "new"]);
    assert!(failed.code == 1 && failed.stderr.contains("a.mir: f: loop bb.8 is slower by 2"), "{failed:?}");
    assert_eq!(diff(&["--fail-above", "8", "old", "new"]).code, 0);
    assert_eq!(diff(&["--fail-above", "0", "new", "old"]).code, 0);
    for (args, complaint) in [
        (&["--fail-above", "NaN", "old", "new"][..], "expected 0 or more"),
        (&["old/a.mir", "missing.mir"], "cannot read missing.mir"),
        (&["-", "new/a.mir"], "holds no machine function"),
        (&["-", "-"], "only one"),
    ] {
        let refused = diff(args);
        assert!(refused.code == 2 && refused.stderr.contains(complaint), "{refused:?}");
    }
}

#[test]
fn the_gate_fails_for_a_broken_file_and_shows_no_saving() {
    let folder = tempfile::tempdir().expect("a folder");
    let old = x86_function(LOOP);
    let diff = |old: &str, new: &str, args: &[&str]| {
        for (side, text) in [("old", old), ("new", new)] {
            std::fs::create_dir_all(folder.path().join(side)).expect("a folder");
            std::fs::write(folder.path().join(side).join("a.mir"), text).expect("a file");
        }
        run_in(folder.path(), &[&["diff", "old", "new"], args].concat(), "")
    };
    let head = old.split("body:").next().expect("a header");
    let misspelt = old.replace(CHEAP, &format!("X{CHEAP}"));
    for (new, complaint) in [
        (&*old.replace(CHEAP, &format!("{CHEAP} ?")), "a.mir:"),
        (&misspelt, "opcode"),
        (head, "`f` has no body"),
        (&format!("{head}body: |\n  bb.0:\n"), "`f` has no body"),
        (&old.replace("x86_64--", "acme--"), "is unknown"),
        ("", "holds no machine function"),
    ] {
        let gate = diff(&old, new, &["--fail-above", "100"]);
        assert!(gate.code == 1 && gate.stdout.is_empty() && gate.stderr.contains(complaint), "{gate:?}");
        let table = diff(&old, new, &[]);
        assert!(table.code == 0 && table.stderr.contains("the costs may be wrong"), "{table:?}");
    }
    assert_eq!(diff(&misspelt, &misspelt, &["--fail-above", "0"]).code, 0, "an opcode of another LLVM is no fault");
}

#[test]
fn a_pseudo_takes_the_time_of_what_it_becomes_and_a_change_need_not_cost() {
    let compare = |old: &str, new: &str| {
        let folder = tempfile::tempdir().unwrap();
        for (name, code) in [("old.mir", old), ("new.mir", new)] {
            let text =
                mir_lsp_tests::x86_function(&format!("bb.0:\n  liveins: $edi, $esi\n  {}", code.replace("; ", "\n  ")));
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let said = mir_lsp_tests::run_in(folder.path(), &["diff", "--cpu", "x86-64", "old.mir", "new.mir"], "").stdout;
        said.lines().find(|line| line.contains("in both")).unwrap().to_owned()
    };
    let pseudos = "$eax = COPY $edi; $ecx = MOV32r0 implicit-def $eflags; RET 0, $eax";
    let real = "$eax = MOV32rr $edi; $ecx = XOR32rr undef $ecx, undef $ecx, implicit-def $eflags; RET64 $eax";
    assert_eq!(compare(pseudos, real), "1 of 1 functions in both changed");
    let test = |operands| format!("CMP32rr {operands}, implicit-def $eflags; RET64 implicit $eflags");
    assert_eq!(compare(&test("$edi, $esi"), &test("$edi, $edi")), "1 of 1 functions in both changed");
    assert_eq!(compare(&test("$edi, $esi"), &test("killed $edi, $esi")), "0 of 1 functions in both changed");
}

#[test]
fn the_greatest_changes_lead_and_the_rest_are_one_row() {
    let folder = tempfile::tempdir().unwrap();
    let function = |number: usize, opcode: &str| {
        let line = format!("\n  $eax = {opcode} $eax, 6, implicit-def $eflags");
        let count = if number == 5 { 100 } else { 1 };
        x86_function(&format!("bb.0:\n  liveins: $eax{}\n  RET 0, $eax", line.repeat(count)))
            .replace("name: f", &format!("name: f{number}"))
    };
    let [old, new] = [CHEAP, DEAR].map(|opcode| (0..8).map(|number| function(number, opcode)).collect::<String>());
    std::fs::write(folder.path().join("old.mir"), old).unwrap();
    expect![[r#"
                            old  new  change  per call  size
          f5                107  307    +200      +200    ±0  skylake
          f0                  8   10      +2        +2    ±0  skylake
          f1                  8   10      +2        +2    ±0  skylake
          5 more functions                                    up to 2 cycles per call each; --json has all
        8 of 8 functions in both changed: 8 slower
        The behaviour differs in f5, f0, f1, f2, f3, 3 more; `mir-lsp validate` says how
    "#]]
    .assert_eq(&run_in(folder.path(), &["diff", "old.mir", "-"], new).stdout);
}
