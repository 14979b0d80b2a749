//! Cycles per iteration.

use expect_test::expect;

use super::hints;
use crate::testing::{check_diagnostics, check_hover};

/// A loop with `body` and a branch.
pub(super) fn in_loop(cpu: &str, body: &str) -> String {
    let body: String = body.lines().map(|line| format!("  {}\n", line.trim())).collect();
    let head = "bb.0:\n  %0:gr32 = IMPLICIT_DEF\n  %9:vr128 = IMPLICIT_DEF\nbb.1:";
    let tail = "  JCC_1 %bb.1, 5, implicit undef $eflags\nbb.2:";
    format!("# -mtriple=x86_64-- -mcpu={cpu}\n{head}\n{body}{tail}")
}

#[track_caller]
pub(super) fn estimate(cpu: &str, body: &str) -> String {
    hints(&in_loop(cpu, body)).lines().find_map(|line| line.strip_prefix("bb.1:  « ")).expect("a hint").into()
}

#[test]
fn only_a_chain_that_reaches_the_next_iteration_counts() {
    let carried = "%1:gr32 = PHI %0, %bb.0, %3, %bb.1\n%2:gr32 = IMUL32rri %1, 3\n%3:gr32 = IMUL32rri %2, 3";
    assert_eq!(estimate("skylake", carried), "≈6 cycles/iteration (latency chain)");
    assert_eq!(estimate("skylake", &carried.replace("rri %1", "rri %0")), "≈2 cycles/iteration (SKLPort1)");
}

#[test]
fn a_chain_over_two_iterations_counts_half() {
    let body = "%1:gr32 = PHI %0, %bb.0, %3, %bb.1\n%2:gr32 = PHI %0, %bb.0, %1, %bb.1\n%3:gr32 = IMUL32rri %2, 3";
    assert_eq!(estimate("skylake", body), "≈1.5 cycles/iteration (latency chain)");
}

#[test]
fn physical_registers_chain_through_their_parts_unless_undefined() {
    assert_eq!(
        estimate("skylake", "$rax = IMUL64rri32 $rcx, 3\n$ecx = NOT32r $eax"),
        "≈4 cycles/iteration (latency chain)"
    );
    assert_eq!(estimate("skylake", "$eax = IMUL32rri undef $eax, 3"), "≈1 cycle/iteration (SKLPort1)");
}

#[test]
fn a_folded_load_does_not_delay_the_accumulator() {
    let body = "$xmm0 = ADDPSrm $xmm0, $rdi, 1, $noreg, 0, $noreg, implicit $mxcsr";
    assert_eq!(estimate("skylake", body), "≈4 cycles/iteration (latency chain)");
}

#[test]
fn instructions_that_hold_no_port_are_bound_by_issue() {
    assert_eq!(estimate("skylake", &"NOOP\n".repeat(11)), "≈2 cycles/iteration (issue width)");
}

#[test]
fn an_in_order_core_stalls_on_a_latency_that_is_not_carried() {
    let load = "%1:gr32 = MOV32rm $rdi, 1, $noreg, 0, $noreg";
    let body = format!("{load}\n%2:gr32 = IMUL32rri %1, 3\n%3:gr32 = NOT32r %2");
    assert_eq!(estimate("skylake", &body), "≈1 cycle/iteration (SKLPort1)");
    assert_eq!(estimate("atom", &body), "≈7 cycles/iteration (in-order stalls)");
}

#[test]
fn an_unknown_instruction_makes_it_a_lower_bound() {
    assert_eq!(estimate("skylake", "ACME"), "≥1 cycle/iteration (taken branch)");
}

#[test]
fn the_hover_gives_all_three_bounds_and_the_bypass_delays() {
    let source = "
        # -mtriple=x86_64-- -mcpu=nehalem
        bb.0:
          %0:vr128 = IMPLICIT_DEF
        <|>bb.1:
          %1:vr128 = PHI %0, %bb.0, %3, %bb.1
          %2:vr128 = ADDPSrr %1, %0, implicit $mxcsr
          %3:vr128 = PADDDrr %2, %0
          JCC_1 %bb.1, 5, implicit undef $eflags
        bb.2:";
    check_hover(
        source,
        "bottleneck",
        expect![[r#"
            **≈8 cycles/iteration** for the loop at `bb.1` on `nehalem`

            - The bottleneck: latency chain; without this chain, 1.5 cycles
            - Loop-carried latency chain: 8, of which 4 for crossing domains, through `%1 = PHI` (2), `%2 = ADDPSrr` (5), `%3 = PADDDrr` (1)
            - Port pressure: 1.5 on `SBPort15`, from `%2 = ADDPSrr` (0.5), `%3 = PADDDrr` (0.5), `JCC_1` (0.5)
            - Issue width: 0.75 at 4 micro-ops a cycle
            - For each call of the function: 16 cycles
            - 4 instructions, whose reciprocal throughputs add up to 2.5 cycles"#]],
    );
}

#[test]
fn a_zero_idiom_ends_a_chain() {
    let body = |other| format!("$eax = XOR32rr $eax, {other}, implicit-def $eflags\n$eax = IMUL32rri $eax, 3");
    assert_eq!(estimate("skylake", &body("$ecx")), "≈4 cycles/iteration (latency chain)");
    assert_eq!(estimate("skylake", &body("$eax")), "≈1 cycle/iteration (SKLPort1)");
}

#[test]
fn a_chain_runs_through_a_spill_slot_and_no_other() {
    let source = |kind| {
        let body = "$eax = MOV32rm %stack.0, 1, $noreg, 0, $noreg :: (load (s32) from %stack.0)
                    $eax = IMUL32rri $eax, 3
                    MOV32mr %stack.0, 1, $noreg, 0, $noreg, $eax :: (store (s32) into %stack.0)";
        let stack = format!("stack:\n  - {{ id: 0, type: {kind}, size: 4 }}\nbody:");
        hints(&crate::testing::file(&in_loop("btver2", body)).replace("body:", &stack))
    };
    assert!(source("spill-slot").contains("≈7 cycles/iteration (latency chain)"));
    assert!(source("default").contains("≈2 cycles/iteration (issue width)"));
}

#[test]
fn a_false_dependence_is_on_the_chain_and_marked_until_it_is_broken() {
    let body = "$xmm0 = VCVTSI2SSrr undef $xmm0, $eax, implicit $mxcsr\n$xmm0 = VMULSSrr $xmm0, $xmm1, implicit $mxcsr";
    expect![[r#"
        name: f  « ≈9 cycles/iteration in bb.1
        bb.1:  « ≈9 cycles/iteration (latency chain)
        $xmm0 = VCVTSI2SSrr undef $xmm0, $eax, implicit $mxcsr  « false dependence on $xmm0
    "#]]
    .assert_eq(&hints(&in_loop("skylake", body)));
    let source = in_loop("skylake", body).replace(
        "$eax, implicit $mxcsr",
        "$eax, implicit $mxcsr\n;                           ^^^^^ information[false-dependence]",
    );
    check_diagnostics(&source, |found| found.code == "false-dependence");
    expect![[r#"
        name: f  « ≈1 cycle/iteration in bb.1
        bb.1:  « ≈1 cycle/iteration (SKLPort0156)
    "#]]
    .assert_eq(&hints(&in_loop("skylake", &body.replace("undef $xmm0", "undef $xmm2"))));
}

#[test]
fn a_scheduling_class_follows_the_operands() {
    let time = |second| {
        let body = format!("$x0 = EXTRXrri $x0, {second}, 7\n  CBNZX $x2, %bb.1");
        hints(&format!("# -mtriple=aarch64 -mcpu=neoverse-n2\nbb.0:\nbb.1:\n  {body}\nbb.2:"))
    };
    assert!(time("$x0").contains("≈1 cycle/iteration"), "{}", time("$x0"));
    assert!(time("$x1").contains("≈3 cycles/iteration"), "{}", time("$x1"));
}

#[test]
fn an_implicit_super_register_is_forwarded_as_the_result_is() {
    let time = |implicit| {
        let body = format!("$w4 = ADDWrs $w8, $w3, 0{implicit}\n  $x8 = ANDXri $x4, 4103\n  CBNZX $x2, %bb.1");
        hints(&format!("# -mtriple=aarch64 -mcpu=cortex-a55\nbb.0:\nbb.1:\n  {body}\nbb.2:"))
    };
    assert_eq!(time(", implicit-def $x4"), time(""));
}

#[test]
fn the_jump_that_leaves_a_loop_is_not_paid_in_every_iteration() {
    let successors = "successors: %bb.1(0x7f000000), %bb.2(0x01000000)";
    let text = in_loop("btver2", successors).replace("\nbb.2:", "\n  JMP_1 %bb.2\nbb.2:");
    assert!(hints(&text).contains("bb.1:  « ≈0.5 cycles/iteration"), "{}", hints(&text));
}

#[test]
fn nothing_waits_for_the_stack_pointer_that_a_call_restores() {
    let body =
        "CALL64r undef $rax, csr_64, implicit $rsp, implicit-def $rsp\n$ebx = MOV32rm $rsp, 1, $noreg, 0, $noreg";
    assert_eq!(estimate("skylake", body), estimate("skylake", &body.replace(", implicit-def $rsp", "")));
}
