//! The user's own LLVM, with the real `llc`, lit and FileCheck, and the extractor against other versions.

use std::fs;
use std::path::Path;
use std::process::Command;

use expect_test::expect;
use itertools::Itertools;
use mir_lsp_tests::{Client, binary, on_every_core, run, tool, workspace, x86_function};
use serde_json::json;

use crate::authoring::run_action;

const LLVM_22: &str = "/usr/lib/llvm-22";

/// Each diagnostic of `check --llvm` as its first line and the marked text.
fn judged(text: &str) -> String {
    let output = run(&["check", "--severity", "warning", "--llvm", LLVM_22, "-"], text).stdout;
    let one = |report: &str| {
        let (code, carets) = report.lines().tuple_windows().find(|(_, next)| next.contains('^')).unwrap();
        let marked = code.get(carets.find('^').unwrap()..=carets.rfind('^').unwrap()).unwrap_or_default();
        format!("`{marked}` {}\n", report.lines().next().unwrap())
    };
    output.split("\n\n").filter(|report| !report.is_empty()).map(one).collect()
}

#[test]
#[ignore = "needs llvm-22"]
fn llcs_messages_land_on_their_tokens_with_the_files_own_numbers() {
    let with_module = |ir: &str| {
        x86_function("bb.0:\n  RET64").replace("---\n", &format!("--- |\n  define i32 @f() {{\n{ir}\n  }}\n...\n---\n"))
    };
    let all = [
        x86_function("bb.7:\n  %99:gr64 = IMPLICIT_DEF\n  %40:gr32 = NOT32r %99\n  RET64"),
        x86_function(
            "bb.7:\n  JMP_1 %bb.3\nbb.3:\n  $eax = COPY %50\n  RET64\nbb.9:\n  %50:gr32 = IMPLICIT_DEF\n  RET64",
        ),
        x86_function("bb.0:\n  $eax = MOV32ri 1\n  $ecx = MOV32rx $eax\n  RET64"),
        x86_function("bb.0:\n  $eax = MOV32rm $noreg, 1, $noreg, 0, $noreg :: (load (s32) from `ptr nul`)\n  RET64"),
        with_module("    ret i32 %missing"),
        with_module("    %a = add i32 %b, 1\n    %b = add i32 1, 1\n    ret i32 %a"),
    ];
    let verdicts = all.each_ref().map(|text| judged(text));
    expect![[r#"
        `%99` error[wrong-register-class]: in LLVM 22.1.8, `NOT32r` takes a `gr32` register here, but `%99` is a `gr64`; llc: Illegal virtual register for instruction: Expected a GR32 register, but got a GR64 register
        `%50` error[use-before-definition]: the definition of `%50` in `bb.9` does not dominate this use; llc: Virtual register defs don't dominate all uses: %50
        `MOV32rx` error[unknown-opcode]: LLVM 22.1.8 has no x86 opcode `MOV32rx`; llc: unknown machine instruction name 'MOV32rx'
        ``ptr nul`` error[llc-error]: llc: expected value token
        `%missing` error[llc-error]: llc: use of undefined value '%missing'
        `%b = add i32 1, 1` error[llc-error]: llc: Instruction does not dominate all uses!
    "#]].assert_eq(&verdicts.concat());
    assert_eq!(all.map(|text| judged(&format!("\u{feff}{}", text.replace('\n', "\r\n")))), verdicts);
}

const TEST: &str = "\
# RUN: llc -mtriple=x86_64-- -mcpu=skylake -run-pass=machine-cse \\
# RUN:   -o - %s 2>&1 | FileCheck %s
---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $edi
    ; CHECK: IMUL32rr %0, %0
    ; CHECK-NEXT: ADD32rr %1, %1
    %0:gr32 = COPY $edi
    %1:gr32 = IMUL32rr %0, %0, implicit-def dead $eflags
    %2:gr32 = IMUL32rr %0, %0, implicit-def dead $eflags
    %3:gr32 = ADD32rr %1, %2, implicit-def dead $eflags
    $eax = COPY %3
    RET64 $eax
...
";

#[test]
#[ignore = "needs llvm-22 and llvm-22-tools"]
fn a_test_is_run_through_lit_and_its_failure_lands_on_the_check_line() {
    let mut client = Client::with_settings(json!({"llvm": {"path": LLVM_22}}));
    let mut file = client.open(TEST);
    let lenses = client.request("textDocument/codeLens", file.params());
    let titles = lenses.as_array().unwrap().iter().map(|lens| lens["command"]["title"].as_str().unwrap()).collect_vec();
    assert_eq!(titles, ["Run the test", "Update the checks", "Show what machine-cse does"]);
    let run_test = |client: &mut Client, file: &_| {
        run_action(client, file, "RUN:", "Run the test").unwrap();
        client.notification("window/showMessage")["message"].as_str().unwrap().to_owned()
    };
    assert_eq!(run_test(&mut client, &file), "mir-lsp: the test passed");

    client.replace(&mut file, "CHECK-NEXT: ADD32rr %1, %1", "CHECK-NEXT: ADD32rr %1, %7");
    expect!["mir-lsp: the test failed: CHECK-NEXT: expected string not found in input; the output has `%3:gr32 = ADD32rr %1, %1, implicit-def dead $eflags`"].assert_eq(&run_test(&mut client, &file));
    let is_failure = |found: &&serde_json::Value| found["code"] == "test-failed";
    let failure =
        |message: &serde_json::Value| message["params"]["diagnostics"].as_array()?.iter().find(is_failure).cloned();
    let found = failure(&client.wait_for(|message| failure(message).is_some())).unwrap();
    assert_eq!(file.slice(&found["range"]), "; CHECK-NEXT: ADD32rr %1, %7");
    client.replace(&mut file, "%1, %7", "%1, %1");
    assert!(!client.diagnostics(&file).iter().any(|found| is_failure(&found)));

    client.replace(&mut file, "2>&1", "-no-such-option");
    expect!["mir-lsp: the test failed: llc: Unknown command line argument '-no-such-option'.  Try: 'llc --help'"]
        .assert_eq(&run_test(&mut client, &file));
}

#[test]
#[ignore = "needs llvm-22 and llvm-22-tools"]
fn a_test_outside_llvms_tree_has_lits_substitutions_and_features() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("checks"), "CHECK: MOV32ri 2\n").unwrap();
    let commands = "# REQUIRES: x86-registered-target, amdgpu-registered-target\n\
                    # RUN: sed -e 's/ri 1/ri 2/;s/a||b//' %s | llc -x mir -mtriple=x86_64-- -run-pass=machine-cse \\\n\
                    # a comment\n\
                    # RUN:   -o - | FileCheck %p/checks\n\
                    # RUN: %python -c pass | llvm-mc -triple=x86_64 && llc -run-pass=machine-sink %t.mir || true\n";
    let text = format!("{commands}---\nname: f\nbody: |\n  bb.0:\n    $eax = MOV32ri 1\n    RET64 $eax\n...\n");
    let mut client = Client::with_settings(json!({"llvm": {"path": LLVM_22}}));
    let file = client.open_as(&format!("file://{}/a.mir", folder.path().display()), &text);
    assert_eq!(client.diagnostic_lines(&file).len(), 0);
    assert_eq!(client.request("textDocument/codeLens", file.params()).as_array().unwrap().len(), 3);
    run_action(&mut client, &file, "RUN:", "Run the test").unwrap();
    assert_eq!(client.notification("window/showMessage")["message"], "mir-lsp: the test passed");
    run_action(&mut client, &file, "RUN:", "Show what machine-cse does").unwrap();
    client.expect_request("window/showDocument");
    assert_eq!(client.request("mir/pass", file.at("MOV32ri"))["diff"]["counts"]["rewritten"], 1);
}

#[test]
#[ignore = "needs llvm-22 and llvm-22-tools"]
fn the_pass_under_test_is_shown_until_the_function_is_edited() {
    let mut client = Client::with_settings(json!({"llvm": {"path": LLVM_22}}));
    let mut file = client.open(TEST);
    run_action(&mut client, &file, "RUN:", "Show what machine-cse does").unwrap();
    client.expect_request("window/showDocument");
    let shown = client.shown[0]["uri"].as_str().unwrap().strip_prefix("file://").unwrap().to_owned();
    let rows = fs::read_to_string(shown).unwrap();
    expect![[r#"
        f, machine-cse, line 14: 1 rewritten, 1 erased
        -    13    %2:gr32 = IMUL32rr %0, %0, implicit-def dead $eflags
        !    77    %3:gr32 = ADD32rr %1, %1, implicit-def dead $eflags                   ; %2 → %1"#]]
    .assert_eq(&rows.lines().filter(|row| !row.starts_with(' ') && !row.is_empty()).join("\n"));
    assert_eq!(client.request("mir/pass", file.at("COPY $edi"))["diff"]["counts"]["erased"], 1);
    client.replace(&mut file, "COPY %3", "COPY %2");
    assert!(client.request("mir/pass", file.at("COPY $edi")).is_null());
}

#[test]
#[ignore = "needs llvm-19-dev, clang-19, make, and LLVM 21 in the folder that MIR_LSP_LLVM_21 names"]
fn other_versions_describe_themselves_and_are_then_checked_strictly() {
    let llvm_21 = std::env::var("MIR_LSP_LLVM_21").expect("MIR_LSP_LLVM_21 names an install folder of LLVM 21");
    let runs = [("19", "/usr/lib/llvm-19", &PROGRAMS[..]), ("21", &llvm_21, &PROGRAMS[2..])];
    on_every_core(&runs, |&(version, llvm, programs)| {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path();
        let run = |args: &[&str]| {
            let mut command = Command::new(binary());
            let done = command.args(args).current_dir(folder).env("XDG_DATA_HOME", folder).output().unwrap();
            (done.status.code().unwrap(), String::from_utf8([done.stdout, done.stderr].concat()).unwrap())
        };
        let mut describe = vec!["describe", "--no-assembly", "--llvm", llvm];
        if programs.len() < PROGRAMS.len() {
            describe.extend(programs.iter().flat_map(|&(_, arch, _)| ["--arch", arch]));
        }
        let (code, said) = run(&describe);
        assert!(
            code == 0 && said.contains(&format!("Described LLVM {version}.")) && !said.contains("failed"),
            "{said}"
        );
        assert!(said.contains("AMDGPU's operands get no names"), "{said}");
        let store = fs::read_dir(folder.join("mir-lsp/descriptions")).unwrap().next().unwrap().unwrap().path();

        for &(target, arch, program) in programs {
            let description = store.join(format!("{arch}.mirtarget"));
            for name in compile(folder, llvm, target, program) {
                // Our own checks are under test, so llc is not the judge here.
                let check =
                    || run(&["check", "--severity=warning", "--description", description.to_str().unwrap(), &name]);
                assert_eq!(check(), (0, String::new()), "{target} {name}");
                let text = fs::read_to_string(folder.join(&name)).unwrap();
                fs::write(folder.join(&name), text.replacen(", implicit $", ", implicit $no", 1)).unwrap();
                assert!(check().1.contains(&format!("warning[unknown-register]: LLVM {version}.")), "{target} {name}");
            }
        }
        fs::write(folder.join("f.mir"), x86_function("bb.0:\n  RET46")).unwrap();
        let (code, said) = run(&["check", "--llvm", llvm, "f.mir"]);
        assert!(code == 1 && said.contains(&format!("LLVM {version}.")) && said.contains("; llc: "), "{said}");
        let stamp = store.join("build.json");
        fs::write(&stamp, fs::read_to_string(&stamp).unwrap().replace(r#""llc_size":"#, r#""llc_size":1"#)).unwrap();
        assert!(run(&["check", "--llvm", llvm, "f.mir"]).1.contains("has been built again since it was described"));
    });
}

const PROGRAMS: [(&str, &str, &str); 4] = [
    ("--target=aarch64-linux-gnu", "aarch64", "awkward.c"),
    ("--target=riscv64-linux-gnu", "riscv", "awkward.c"),
    ("--target=x86_64-linux-gnu -march=skylake-avx512", "x86", "vector.c"),
    ("--target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib", "amdgcn", "awkward.c"),
];

/// The names of the files that the `llc` in `llvm` writes at several points of its pipeline.
fn compile(folder: &Path, llvm: &str, target: &str, program: &str) -> Vec<String> {
    fs::copy(workspace().join("tests/programs").join(program), folder.join(program)).unwrap();
    tool(folder, &format!("clang-19 {target} -O2 -S -emit-llvm -fno-ident {program} -o a.ll"));
    let stop = |pass| {
        tool(folder, &format!("{llvm}/bin/llc -stop-after={pass} a.ll -o {pass}.mir"));
        format!("{pass}.mir")
    };
    ["finalize-isel", "machine-scheduler", "virtregrewriter"].map(stop).into()
}
