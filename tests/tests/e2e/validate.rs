//! Whether the behaviour is the same, through the command line and the protocol.

use expect_test::expect;
use mir_lsp_tests::{Client, run, run_in, workspace, x86_function};
use serde_json::json;

use crate::explorer::explore;

const DUMP: &str = "examples/ranks-passes.txt";

fn dump() -> String {
    std::fs::read_to_string(workspace().join(DUMP)).unwrap()
}

/// A dump in which `f` has each of these bodies in turn.
fn passes(bodies: &[&str]) -> String {
    let printing = |(number, body): (usize, &&str)| {
        format!(
            "# *** IR Dump After Pass {number} (pass-{number}) ***:\n# Machine code for function f: NoPHIs, NoVRegs\n\n\
             bb.0:\n  {}\n  RET64 $eax\n\n# End machine code for function f.\n\n",
            body.replace("; ", "\n  ")
        )
    };
    bodies.iter().enumerate().map(printing).collect()
}

const SQUARE: &str = "$eax = COPY $edi; $eax = IMUL32rr $eax, $edi, implicit-def dead $eflags";

#[test]
fn what_differs_comes_before_what_is_unknown() {
    let text = passes(&[
        "$eax = POPCNT32rr $edi, implicit-def dead $eflags",
        "$eax = LZCNT32rr $edi, implicit-def dead $eflags",
        "$ecx = LZCNT32rr $edi, implicit-def dead $eflags; $eax = COPY $ecx",
        "$ecx = LZCNT32rr $esi, implicit-def dead $eflags; $eax = COPY $ecx",
    ]);
    let done = run(&["validate", "-"], &text);
    expect![[r#"
        differs: f after pass-3 (<stdin>:30)
          the return changes: `$ecx = LZCNT32rr` reads the incoming `$esi`, and before it read the incoming `$edi`
            to blame  <stdin>:33  $ecx = LZCNT32rr $esi, implicit-def dead $eflags
            was       <stdin>:23  $ecx = LZCNT32rr $edi, implicit-def dead $eflags
            shows in  <stdin>:35  RET64 $eax
          on the path bb.0

        unknown: f after pass-1 (<stdin>:11)
          the same if `$eax = LZCNT32rr` does what `$eax = POPCNT32rr` did
            new  <stdin>:14  $eax = LZCNT32rr $edi, implicit-def dead $eflags
            old  <stdin>:5   $eax = POPCNT32rr $edi, implicit-def dead $eflags

        3 steps: 1 differs, 1 unknown, 1 same (proved)
    "#]]
    .assert_eq(&done.stdout);
    assert_eq!(done.code, 1);
    let codes = ["pass-1", "pass-2", "pass-3"].map(|pass| run(&["validate", "--pass", pass, "-"], &text).code);
    assert_eq!(codes, [0, 0, 1]);
}

#[test]
fn the_json_has_a_result_for_each_step() {
    let report = run(&["validate", "--json", "--function", "ranks", DUMP], "").json();
    let results = report["results"].as_array().unwrap();
    let verdicts: Vec<_> = results.iter().map(|it| json!([it["pass"], it["verdict"], it["proved"]])).collect();
    expect![[r#"[["machine-cp","same",true],["postrapseudos","same",true],["aarch64-expand-pseudo","same",true],["machine-cp","differs",false]]"#]].assert_eq(&json!(verdicts).to_string());
    let last = results.last().unwrap();
    assert_eq!((&last["lines"][0], &last["witness"]["path"]), (&json!(403), &json!(["bb.0"])));
    assert_eq!(last["witness"]["quotes"][1]["line"], 326);
}

#[test]
fn a_step_that_only_adds_slot_indexes_has_a_result() {
    let plain = passes(&["$eax = COPY $edi"]);
    let numbered = plain.replace("bb.0", "0B\tbb.0").replace("  $eax", "16B\t  $eax").replace("  RET", "32B\t  RET");
    let report = run(&["validate", "--json", "-"], [&*plain, &numbered, &numbered, &plain].concat()).json();
    let verdicts: Vec<_> = report["results"].as_array().unwrap().iter().map(|it| &it["verdict"]).collect();
    assert_eq!(verdicts, ["same", "same"]);
}

#[test]
fn a_dump_that_is_cut_off_ends_in_an_unknown_step() {
    let text = passes(&[SQUARE, SQUARE]);
    let report = run(&["validate", "--json", "-"], &text[..text.rfind("# End").unwrap()]).json();
    assert_eq!(report["results"].as_array().unwrap().len(), 1);
    assert_eq!(report["results"][0]["verdict"], "unknown");
}

#[test]
fn bad_input_is_refused() {
    let refusal = |(args, stdin): (&[&str], &str)| {
        let done = run(&[&["validate"], args].concat(), stdin);
        assert_eq!((done.code, done.stdout.as_str()), (2, ""));
        done.stderr
    };
    let single = passes(&[SQUARE]);
    let all: [(&[&str], &str); 6] = [
        (&["-"], "hello"),
        (&["-"], &single),
        (&["-", "-"], &single),
        (&["examples/damp.mir"], ""),
        (&["examples/damp.mir", "examples/tangle.mir"], ""),
        (&["--pass", "greedy", DUMP], ""),
    ];
    expect![[r#"
        error: <stdin> holds no machine function
        error: <stdin>: no function is printed twice; use -print-after-all, or add -print-before
        error: only one of the two can be standard input
        error: examples/damp.mir is no dump; name a second file to compare it with
        error: examples/damp.mir and examples/tangle.mir have no function of the same name
        error: examples/ranks-passes.txt: no pass matches `greedy` among `machine-cp`, `postrapseudos`, `aarch64-expand-pseudo`, `block-placement`
    "#]].assert_eq(&all.map(refusal).concat());
}

#[test]
fn a_pass_that_drops_work_is_not_called_faster() {
    let text = passes(&[SQUARE, "$eax = COPY $edi"]);
    let done = run(&["diff", "--pass", "pass-1", "--fail-above", "100", "-"], &text);
    expect![[r#"
        f, pass-1 with any unprinted passes before it, line 11: other behaviour · 1 erased

             14  bb.0:
             15    $eax = COPY $edi
        -     6    $eax = IMUL32rr $eax, $edi, implicit-def dead $eflags
             16    RET64 $eax

        1 of 1 printings changed: 1 unknown
        The behaviour differs in f; `mir-lsp validate` says how
        error: the pass changes the behaviour of f; see `mir-lsp validate`
    "#]]
    .assert_eq(&(done.stdout + &done.stderr));
    assert_eq!(done.code, 1);
    let history = run(&["analyze", "-"], &text).stdout;
    assert!(history.contains("behaviour differs: the return changes") && !history.contains('−'), "{history}");
}

#[test]
fn two_files_may_differ_on_purpose() {
    let folder = tempfile::tempdir().unwrap();
    for (name, body) in [("old.txt", SQUARE), ("new.txt", "$eax = COPY $edi")] {
        std::fs::write(folder.path().join(name), passes(&[body])).unwrap();
    }
    let done = run_in(folder.path(), &["diff", "--fail-above", "0", "old.txt", "new.txt"], "");
    assert!(done.code == 0 && done.stdout.contains("1 faster\nThe behaviour differs in f"), "{}", done.stdout);
    assert_eq!(run_in(folder.path(), &["validate", "old.txt", "new.txt"], "").code, 1);
}

#[test]
fn check_lines_that_expect_another_program_are_no_saving() {
    let body = "
        bb.0:
          liveins: $edi
          ; CHECK-LABEL: name: f
          ; CHECK: liveins: $edi
          ; CHECK-NEXT: {{  $}}
          ; CHECK-NEXT: $eax = COPY $edi
          ; CHECK-NEXT: RET64 $eax
          $eax = IMUL32rri $edi, 7, implicit-def dead $eflags
          RET64 $eax";
    let function = x86_function(body);
    let text = format!(
        "# NOTE: Assertions have been autogenerated by utils/update_mir_test_checks.py\n\
         # RUN: llc -mtriple=x86_64-- -mcpu=skylake -run-pass=peephole-opt -o - %s | FileCheck %s\n{}",
        &function[function.find("---").unwrap()..]
    );
    let listing = run(&["analyze", "-"], text).stdout;
    assert!(listing.contains("other behaviour") && !listing.contains('−'), "{listing}");
}

#[test]
fn a_step_that_differs_is_marked_in_the_editor() {
    let mut client = Client::start();
    let file = client.open(&dump());
    let diagnostics = client.diagnostics(&file);
    let [found] = &diagnostics.iter().filter(|it| it["code"] == "behaviour-differs").collect::<Vec<_>>()[..] else {
        panic!("{diagnostics:#?}");
    };
    assert!(file.slice(&found["range"]).ends_with("UBFMXri undef $x1, 62, 31"));
    let old = &found["relatedInformation"][0];
    assert_eq!((&old["message"], &old["location"]["range"]["start"]["line"]), (&json!("was"), &json!(325)));
    let hints = client.hints(&file);
    assert_eq!(hints.matches("(machine-cp) ***:  « behaviour differs: a call changes").count(), 1, "{hints}");
    assert!(client.hover(&file, "(aarch64-expand-pseudo)").contains("**Same behaviour**, proved."));
    let history = client.request("mir/history", file.at("UBFMXri"));
    let verdicts: Vec<_> = history.as_array().unwrap().iter().map(|it| &it["behaviour"]).collect();
    assert_eq!(json!(verdicts[verdicts.len() - 2..]), json!([null, "differs"]));
    let shown = explore(&mut client, &file, "(postrapseudos)", "changes the behaviour");
    assert_eq!(shown["selection"]["start"]["line"], 402);
}

#[test]
fn the_lens_says_when_an_edit_changes_the_behaviour() {
    let mut client = Client::start();
    let body = "bb.0:\n  liveins: $rdi, $rsi\n  $eax = LEA64_32r $rdi, 1, $rsi, 0, $noreg\n  RET64 $eax";
    let mut file = client.open(&x86_function(body));
    let mut lenses_after = |old, new| {
        client.replace(&mut file, old, new);
        client.request("textDocument/codeLens", file.params()).to_string()
    };
    assert!(!lenses_after("$rdi, 1, $rsi", "$rsi, 1, $rdi").contains("behaviour"));
    assert!(lenses_after("$rsi, 1,", "$rsi, 2,").contains("behaviour differs: the return changes"));
}

#[test]
fn a_change_deep_in_a_large_function_is_found() {
    // At each block a path may leave, so hardly one that is left to chance gets to the last.
    let function = |last: &str| {
        let block = |it: usize| {
            let next = it + 1;
            format!(
                "bb.{it}:\n  TEST8mi $rdi, 1, $noreg, {it}, $noreg, 1, implicit-def $eflags\n  \
                     JCC_1 %bb.901, 4, implicit $eflags\n  JMP_1 %bb.{next}\n"
            )
        };
        let blocks: String = (0..900).map(block).collect();
        x86_function(&format!("{blocks}bb.900:\n  MOV32mr $rdi, 1, $noreg, 0, $noreg, {last}\nbb.901:\n  RET64"))
    };
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("old.mir"), function("$esi")).unwrap();
    let done = run_in(folder.path(), &["validate", "old.mir", "-"], function("$edx"));
    assert!(done.code == 1 && done.stdout.contains("`$edx`"), "{done:?}");
}
