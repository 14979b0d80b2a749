//! What each pass of a dump did to the cost, through the protocol and the command line.

use expect_test::expect;
use mir_lsp_tests::run;

use crate::cost::{CHEAP, DEAR, client};

/// One printing of a loop with `opcode` in it, as `llc` makes it.
fn printing(name: &str, opcode: &str) -> String {
    format!(
        "# Machine code for function {name}: IsSSA, TracksLiveness
Function Live Ins: $edi in %0

bb.0 (%ir-block.1):
  successors: %bb.1(0x80000000); %bb.1(100.00%)
  liveins: $edi
  %0:gr32 = COPY $edi

bb.1 (%ir-block.2):
; predecessors: %bb.0, %bb.1
  successors: %bb.1(0x60000000), %bb.2(0x20000000); %bb.1(75.00%), %bb.2(25.00%)

  %1:gr32 = PHI %0:gr32, %bb.0, %2:gr32, %bb.1
  %2:gr32 = {opcode} %1:gr32, 6, implicit-def $eflags
  JCC_1 %bb.1, 5, implicit $eflags

bb.2 (%ir-block.5):
; predecessors: %bb.1

  RET 0

# End machine code for function {name}.

"
    )
}

/// Printings of `f`, each under its banner.
fn dump(parts: &[(&str, &str)]) -> String {
    parts.iter().map(|(banner, opcode)| format!("{banner}\n{}", printing("f", opcode))).collect()
}

fn banner_hints(text: &str) -> String {
    let mut client = client("auto");
    let file = client.open_as("file:///tests/llc.log", text);
    let is_banner = |line: &&str| line.contains("***") || line.starts_with("# After");
    client.hints(&file).lines().filter(is_banner).map(|line| format!("{line}\n")).collect()
}

fn after_all() -> String {
    let ir = "*** IR Dump After Module Verifier (verify) ***\ndefine void @f(i32 %0) {\n  ret void\n}\n";
    ir.to_owned()
        + &dump(&[
            ("# *** IR Dump After X86 DAG->DAG Instruction Selection (x86-isel) ***:", CHEAP),
            ("# *** IR Dump After Machine code sinking (machine-sink) ***:", CHEAP),
            ("# *** IR Dump After Peephole Optimizations (peephole-opt) ***:", DEAR),
        ])
}

#[test]
fn a_banner_after_a_pass_shows_what_it_did() {
    expect![[r#"
        # *** IR Dump After Machine code sinking (machine-sink) ***:  « cost unchanged
        # *** IR Dump After Peephole Optimizations (peephole-opt) ***:  « ~+2 cycles/iteration in bb.1 since machine-sink · ~+8/call
    "#]].assert_eq(&banner_hints(&after_all()));
    assert_eq!(banner_hints(&after_all().replace('\n', "\r\n")), banner_hints(&after_all()));
    let mut client = client("auto");
    let file = client.open(&after_all());
    let hover = client.hover(&file, "Peephole");
    assert!(hover.contains("**~+8 cycles/call** since machine-sink") && hover.contains(DEAR), "{hover}");
    let message = "peephole-opt, or a pass that is not printed, makes the loop at bb.1 slower: ~+2 cycles/iteration, from ~1 to ~3";
    assert_eq!(client.diagnostic_lines(&file), [format!("region-cost `bb.1 (%ir-block.2):` {message}")]);
}

#[test]
fn a_banner_before_a_pass_looks_at_the_next_printing() {
    let text = dump(&[
        ("# *** IR Dump Before Machine code sinking (machine-sink) ***:", CHEAP),
        ("# *** IR Dump Before Peephole Optimizations (peephole-opt) ***:", DEAR),
        ("# *** IR Dump After Peephole Optimizations (peephole-opt) ***:", CHEAP),
    ]);
    expect![[r#"
        # *** IR Dump Before Machine code sinking (machine-sink) ***:  « ~+2 cycles/iteration in bb.1 by the next printing · ~+8/call
        # *** IR Dump After Peephole Optimizations (peephole-opt) ***:  « ~−2 cycles/iteration in bb.1 since before peephole-opt · ~−8/call
    "#]].assert_eq(&banner_hints(&text));
    expect![[r#"
        <stdin>

        f: cycles per call, estimated on x86-64-v3 (choose with --cpu)
          pass                 line  time  change  size  spills  reloads  peak   what it did
          before machine-sink     1   ~11             5                   1 GPR
          machine-sink *         25   ~19     ~+8     5                   1 GPR  1 rewritten · loop bb.1 ~+2
          peephole-opt           49   ~11     ~−8     5                   1 GPR  1 rewritten · loop bb.1 ~−2
          * with any passes before it that the dump does not print
    "#]]
    .assert_eq(&run(&["analyze", "-"], text).stdout);
}

#[test]
fn the_new_pass_manager_may_interleave_functions() {
    let analysis = "RequireAnalysisPass<llvm::LiveVariablesAnalysis, llvm::MachineFunction>";
    let text: String =
        [(analysis, "f", CHEAP), (analysis, "g", DEAR), ("MachineCSEPass", "f", DEAR), ("MachineCSEPass", "g", DEAR)]
            .map(|(pass, name, opcode)| format!("; *** IR Dump After {pass} on {name} ***\n{}", printing(name, opcode)))
            .concat();
    expect![[r#"
        ; *** IR Dump After MachineCSEPass on f ***  « ~+2 cycles/iteration in bb.1 since RequireAnalysisPass<llvm::LiveVariablesAnalysis, llvm::MachineFunction> · ~+8/call
        ; *** IR Dump After MachineCSEPass on g ***  « cost unchanged
    "#]].assert_eq(&banner_hints(&text));
}

#[test]
fn print_changed_skips_the_passes_that_it_omits() {
    let omitted = "*** IR Dump After Machine code sinking (machine-sink) on f omitted because no change ***";
    let text = dump(&[
        ("*** IR Dump After X86 DAG->DAG Instruction Selection (x86-isel) on f ***", DEAR),
        (&format!("{omitted}\n*** IR Dump After Peephole Optimizations (peephole-opt) on f ***"), CHEAP),
    ]);
    expect![[r#"
        *** IR Dump After Peephole Optimizations (peephole-opt) on f ***  « ~−2 cycles/iteration in bb.1 since x86-isel · ~−8/call
    "#]]
    .assert_eq(&banner_hints(&text));
}

#[test]
fn the_dump_in_a_verifier_failure_is_costed() {
    let complaint = "*** Bad machine code: Too few operands ***\n- function:    f\n- basic block: %bb.2  (0x5600)\n\
                     - instruction: RET 0\nLLVM ERROR: Found 1 machine code errors.\n";
    let text = dump(&[("\n# After Peephole Optimizations", DEAR)]) + complaint;
    let mut client = client("auto");
    let file = client.open(&text);
    assert_eq!(client.hint(&file, "bb.1 ("), "~3 cycles/iteration (latency chain)");
    assert_eq!(client.diagnostic_lines(&file), ["bad-machine-code `RET` Bad machine code: Too few operands"]);
    let earlier = dump(&[("# *** IR Dump After Machine code sinking (machine-sink) ***:", CHEAP)]);
    expect![[r#"
        # After Peephole Optimizations  « ~+2 cycles/iteration in bb.1 since machine-sink · ~+8/call
    "#]]
    .assert_eq(&banner_hints(&(earlier + &text)));
}

#[test]
fn a_printing_that_is_cut_off_is_not_a_saving() {
    let whole = after_all();
    let text = &whole[..whole.rfind("32rri").expect("an opcode")];
    expect![[r#"
        # *** IR Dump After Machine code sinking (machine-sink) ***:  « cost unchanged
        # *** IR Dump After Peephole Optimizations (peephole-opt) ***:  « cut off, so not compared
    "#]]
    .assert_eq(&banner_hints(text));
    expect![[r#"
        <stdin>

        f: cycles per call, estimated on x86-64-v3 (choose with --cpu)
          pass      line  time  change  size  spills  reloads  peak   what it did
          x86-isel     5   ~11             5                   1 GPR
          1 other printing changes nothing

        The printing of f at line 53 is cut off, and is left out.
    "#]]
    .assert_eq(&run(&["analyze", "-"], text).stdout);
}

#[test]
fn analyze_prints_the_history_of_a_dump() {
    expect![[r#"
        <stdin>

        f: cycles per call on skylake
          pass            line  time  change  size  spills  reloads  peak   what it did
          x86-isel           5   ~11             5                   1 GPR
          peephole-opt *    53   ~19     ~+8     5                   1 GPR  1 rewritten · loop bb.1 +2
          * with any passes before it that the dump does not print
          1 other printing changes nothing
    "#]]
    .assert_eq(&run(&["analyze", "--cpu", "skylake", "-"], after_all()).stdout);
}
