//! The rules that override LLVM's models, packets and itineraries.

use expect_test::expect;

use super::hints;
use super::iterations::{estimate, in_loop};
use crate::testing::check_hover;

const CELL: &str = "$rsi, 1, $noreg, 0, $noreg";

#[test]
fn only_the_address_of_a_folded_load_waits_for_the_load() {
    let add = |base| format!("$rax = ADD64rm $rax, {base}, 1, $noreg, 0, $noreg, implicit-def $eflags");
    assert_eq!(estimate("znver3", &add("$rdi")), "≈1 cycle/iteration (latency chain)");
    assert_eq!(estimate("znver3", &add("$rax")), "≈5 cycles/iteration (latency chain)");
}

#[test]
fn a_late_operand_is_as_late_through_copies() {
    let sum = format!("%1:vr128 = COPY %9\n%2:vr128 = ADDPSrm %1, {CELL}, implicit $mxcsr\n%9:vr128 = COPY %2");
    assert_eq!(estimate("btver2", &sum), "≈3 cycles/iteration (latency chain)");
}

#[test]
fn a_comparison_fuses_only_with_the_branch_right_after_it() {
    let work =
        ["$eax", "$ebx", "$ecx", "$edx", "$edi", "$esi", "$ebp"].map(|it| format!("{it} = NOT32r $r8d\n")).concat();
    let compare = "CMP32rr $r9d, $r10d, implicit-def $eflags\n";
    assert_eq!(estimate("skylake", &(work.clone() + compare)), "≈2 cycles/iteration (SKLPort0156)");
    assert_eq!(estimate("skylake", &(compare.to_owned() + &work)), "≈2.25 cycles/iteration (SKLPort0156)");
}

#[test]
fn a_move_is_free_on_the_cores_that_rename_it() {
    let body = "$rax = IMUL64rri32 $rcx, 3\n$rcx = MOV64rr $rax";
    let cycles = ["sandybridge", "ivybridge", "icelake-server", "znver3"].map(|cpu| estimate(cpu, body));
    assert_eq!(cycles.each_ref().map(|it| it.split(' ').next().unwrap()), ["≈4", "≈3", "≈4", "≈3"]);
    assert_eq!(
        estimate("skylake", "$eax = IMUL32rri $eax, 3\n$eax = MOV32rr $eax"),
        "≈4 cycles/iteration (latency chain)"
    );
}

#[test]
fn a_load_waits_for_a_store_to_the_same_address() {
    let body = format!("$xmm0 = VADDSDrm $xmm1, {CELL}, implicit $mxcsr\nVMOVSDmr {CELL}, $xmm0");
    assert_eq!(estimate("znver3", &body), "≈12 cycles/iteration (latency chain)");
    let moving = body + "\n$rsi = ADD64ri32 $rsi, 8, implicit-def dead $eflags";
    assert!(estimate("znver3", &moving).starts_with("≈1 cycle"));
    let update = format!("ADD64mr {CELL}, $rax, implicit-def dead $eflags");
    assert!(estimate("znver3", &update).starts_with("≈1 cycle"));
    assert_eq!(estimate("haswell", &update), "≈6 cycles/iteration (latency chain)");
}

#[test]
fn the_hover_gives_the_figure_of_the_model_too() {
    let source = in_loop("skylake", "$rax = IMUL64rri32 $rcx, 3\n$rcx = MOV64rr $rax");
    check_hover(
        &source.replace("bb.1:", "<|>bb.1:"),
        "bottleneck",
        expect![[r#"
        **≈3 cycles/iteration** for the loop at `bb.1` on `skylake`

        - The bottleneck: latency chain; without this chain, 1 cycle
        - Loop-carried latency chain: 3, through `$rax = IMUL64rri32` (3)
        - Port pressure: 1 on `SKLPort1`, from `$rax = IMUL64rri32` (1)
        - Issue width: 0.5 at 6 micro-ops a cycle
        - LLVM's model alone gives 4 cycles
          - but a move between registers is eliminated, by Intel's Optimization Reference Manual
        - For each call of the function: 6 cycles
        - 3 instructions, whose reciprocal throughputs add up to 1.75 cycles"#]],
    );
}

/// `llvm-mca` gives 6, as it lets an addition take the one pipe that the load beside it needs.
#[test]
fn a_pair_is_steered_to_the_pipes_that_it_needs() {
    let body = "$x17 = LW $x11, 0|$x11 = ADDI $x11, 4|$x13 = LW $x12, 0|$x12 = ADDI $x12, 4|$x13 = ADD $x13, $x17|SW $x13, $x10, 0|\
                $x10 = ADDI $x10, 4|BNE $x10, $x16, %bb.1";
    let source = format!("# -mtriple=riscv64 -mcpu=sifive-u74\nbb.0:\nbb.1:\n  {}\nbb.2:", body.replace('|', "\n  "));
    assert!(hints(&source).contains("≈5 cycles/iteration (in-order stalls)"));
}

#[test]
fn a_packet_issues_as_one() {
    let time = |code: &str| hints(&format!("# -mtriple=hexagon -mcpu=hexagonv68\nbb.0:\n{code}"));
    let packet =
        |first, second| format!("  BUNDLE {{\n    {first} = A2_addi $r9, 1\n    {second} = A2_addi $r9, 2\n  }}\n");
    assert_eq!(time(&packet("$r0", "$r1")), "name: f  « ≈1 cycle/call\n");
    assert_eq!(time(&(packet("$r0", "$r1") + &packet("$r2", "$r3"))), "name: f  « ≈2 cycles/call\n");
}

#[test]
fn an_itinerary_gives_latencies() {
    let body = "$r0 = MUL $r0, $r0, 14, $noreg, $noreg\n  Bcc %bb.1, 1, undef $cpsr";
    expect![[r#"
        name: f  « ≈6 cycles/iteration in bb.1
        bb.1:  « ≈6 cycles/iteration (latency chain)
    "#]]
    .assert_eq(&hints(&format!("# -mtriple=armv7 -mcpu=cortex-a8\nbb.0:\nbb.1:\n  {body}\nbb.2:")));
}
