//! Cycles per iteration.

use expect_test::expect;

use super::hints;
use crate::testing::check_hover;

/// The hint's last part, for a loop with `body` and a branch.
#[track_caller]
fn estimate(cpu: &str, body: &str) -> String {
    let body: String = body.lines().map(|line| format!("  {}\n", line.trim())).collect();
    let head = "bb.0:\n  %0:gr32 = IMPLICIT_DEF\n  %9:vr128 = IMPLICIT_DEF\nbb.1:";
    let tail = "  JCC_1 %bb.1, 5, implicit undef $eflags\nbb.2:";
    let all = hints(&format!("# -mtriple=x86_64-- -mcpu={cpu}\n{head}\n{body}{tail}"));
    all.lines().find(|line| line.starts_with("bb.1")).and_then(|line| line.rsplit(" · ").next()).expect("a hint").into()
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
        estimate("skylake", "$rax = IMUL64rri32 $rcx, 3\n$ecx = MOV32rr $eax"),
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
    assert_eq!(estimate("skylake", "ACME"), "≥0.5 cycles/iteration (SKLPort06)");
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
        "per iteration",
        expect![[r#"
        **≈8 cycles per iteration**; the bottleneck: latency chain

        - Loop-carried latency chain: 8, of which 4 for crossing domains, through `%1 = PHI`, `%2 = ADDPSrr`, `%3 = PADDDrr`
        - Port pressure: 1.5 on `SBPort15`
        - Issue width: 0.75 at 4 micro-ops a cycle"#]],
    );
}
