//! Loop invariants, what MachineLICM does with them, and the fix that hoists one.

use expect_test::expect;

use crate::Hints;
use crate::testing::{check_action, check_hover, document, document_with, hinted_lines, show_idle};

const DIVISION: &str = "
    bb.0:
      liveins: $xmm0, $rdi
      %0:fr32 = COPY $xmm0
      %1:gr64 = COPY $rdi
    bb.1:
      %2:fr32 = nofpexcept SQRTSSr %0, implicit $mxcsr
      %3:fr32 = nofpexcept DIVSSrr killed %2, %0, implicit $mxcsr
      %4:gr32 = MOV32ri 1
      MOVSSmr %1, 1, $noreg, 0, $noreg, killed %3 :: (store (s32))
      JCC_1 %bb.1, 5, implicit undef $eflags
    bb.2:
      RET 0";
const LOAD: &str = "MOVSSrm_alt %1, 1, $noreg, 8, $noreg :: (load (s32))";

/// Each invariant's position, the verdict, and `!` if hoisting it is not safe.
fn verdicts(source: &str) -> String {
    let report = crate::report(&document(source), 0, |_| 0);
    let one =
        |it: &crate::json::InvariantReport| format!("{} {}{}", it.instruction, it.licm, if it.safe { "" } else { "!" });
    report.invariants.iter().map(one).collect::<Vec<_>>().join(", ")
}

#[test]
fn only_an_invariant_that_matters_gets_a_hint() {
    expect![[r#"
        %2:fr32 = nofpexcept SQRTSSr %0, implicit $mxcsr  « loop-invariant
        %3:fr32 = nofpexcept DIVSSrr killed %2, %0, implicit $mxcsr  « loop-invariant
    "#]]
    .assert_eq(&hinted_lines(&document(DIVISION), Hints::INVARIANTS));
    assert!(hinted_lines(&document_with(DIVISION, show_idle), Hints::INVARIANTS).contains("MOV32ri"));
}

#[test]
fn the_hover_gives_the_verdict_and_the_saving() {
    check_hover(
        &DIVISION.replace("DIVSS", "<|>DIVSS"),
        "Invariant",
        expect![[r#"
        **Invariant** in the loop at `bb.1`: MachineLICM would hoist it.

        - Hoisting it saves 5 cycles in each iteration"#]],
    );
}

#[test]
fn what_stays_has_its_reason() {
    assert_eq!(verdicts(DIVISION), "2 hoists, 3 hoists, 4 hoists");
    let loading = DIVISION.replace("nofpexcept SQRTSSr %0, implicit $mxcsr", LOAD);
    assert_eq!(verdicts(&loading), "2 may-alias!, 4 hoists");
    let unaliased = loading.replace("MOVSSmr %1, 1, $noreg, 0, $noreg, killed %3 :: (store (s32))", "KILL %3");
    assert_eq!(verdicts(&unaliased), "2 hoists, 3 hoists, 4 hoists");
    let conditional = unaliased.replace("bb.1:", "bb.1:\n      JCC_1 %bb.2, 5, implicit undef $eflags\n    bb.3:");
    assert_eq!(verdicts(&conditional), "3 conditional!, 4 operand-stays!, 5 hoists");
    let two_ways_in = DIVISION.replace("bb.1:", "  JCC_1 %bb.1, 5, implicit undef $eflags\n    bb.3:\n    bb.1:");
    assert_eq!(verdicts(&two_ways_in), "3 no-preheader!, 4 no-preheader!, 5 no-preheader!");
}

#[test]
fn what_may_raise_an_exception_or_reads_a_changing_value_is_not_invariant() {
    assert_eq!(verdicts(&DIVISION.replace("nofpexcept SQRT", "SQRT")), "4 hoists");
    let carried = DIVISION.replace("nofpexcept SQRTSSr %0, implicit $mxcsr", "PHI %0, %bb.0, %3, %bb.1");
    assert_eq!(verdicts(&carried), "4 hoists");
}

#[test]
fn the_fix_moves_what_it_builds_on_and_drops_the_kills() {
    let after = "
        bb.0:
          liveins: $xmm0, $rdi
          %0:fr32 = COPY $xmm0
          %1:gr64 = COPY $rdi
          %2:fr32 = nofpexcept SQRTSSr %0, implicit $mxcsr
          %3:fr32 = nofpexcept DIVSSrr %2, %0, implicit $mxcsr
        bb.1:
          %4:gr32 = MOV32ri 1
          MOVSSmr %1, 1, $noreg, 0, $noreg, %3 :: (store (s32))
          JCC_1 %bb.1, 5, implicit undef $eflags
        bb.2:
          RET 0";
    check_action(&DIVISION.replace("DIVSS", "<|>DIVSS"), "Hoist %3 = DIVSSrr and 1 that it builds on to bb.0", after);
}

#[test]
fn a_hoist_lands_outside_bundles_and_takes_its_comment_along() {
    let source = |bundle: &str, above: &str, below: &str, inside: &str| {
        format!(
            "bb.0:\n  %0:gr32 = MOV32ri 1\n{above}  BUNDLE {{\n    {bundle}\n  }}\n{below}bb.1:\n{inside}  JMP_1 %bb.1"
        )
    };
    let (line, marked) = ("  %1:gr32 = NOT32r %0 ; why\n", "  %1:gr32 = <|>NOT32r %0 ; why\n");
    check_action(&source("NOOP", "", "", marked), "Hoist", &source("NOOP", "", line, ""));
    let branch = "NOOP\n    JMP_1 %bb.1";
    let with_edge = |text: String| text.replacen("bb.0:", "bb.0:\n  successors: %bb.1", 1);
    check_action(&with_edge(source(branch, "", "", marked)), "Hoist", &with_edge(source(branch, line, "", "")));
}

#[test]
fn a_convergent_operation_is_invariant_only_in_a_uniform_loop() {
    let source = |register| {
        format!(
            "# -mtriple=amdgcn -mcpu=gfx900\nbb.0:\n  liveins: $vgpr0, $sgpr4\n  %0:_(s32) = COPY {register}\n  \
             %1:_(s1) = G_TRUNC %0\nbb.1:\n  %2:_(s32) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.readfirstlane), %0\n  \
             G_BRCOND %1, %bb.1\nbb.2:"
        )
    };
    assert_eq!([verdicts(&source("$sgpr4")), verdicts(&source("$vgpr0"))], ["2 convergent", ""]);
}

#[test]
fn only_what_cannot_trap_leaves_a_conditional_block() {
    let behind_a_test = |instr: &str, after_test: &str| {
        verdicts(&format!(
            "bb.0:\n  liveins: $edi\n  %0:gr32 = COPY $edi\n  %9:_(s32) = COPY $edi\nbb.1:\n  JCC_1 %bb.{after_test}, 4, implicit undef $eflags\n\
             bb.2:\n  {instr}\nbb.3:\n  JCC_1 %bb.1, 5, implicit undef $eflags\nbb.4:\n  RET 0"
        ))
    };
    let load = |access| format!("%1:gr32 = MOV32rm $rip, 1, $noreg, &w, $noreg :: ({access})");
    assert_eq!(behind_a_test(&load("invariant load (s32)"), "3"), "3 conditional!");
    assert_eq!(behind_a_test(&load("dereferenceable invariant load (s32)"), "3"), "3 conditional");
    assert_eq!(behind_a_test(&load("load (s32) from constant-pool"), "3"), "3 hoists");
    assert_eq!(behind_a_test("%1:_(s32) = G_UDIV %9, %9", "3"), "3 hoists!");
    assert_eq!(behind_a_test("%1:_(s32) = G_MUL %9, %9", "3"), "3 hoists");
    // It runs before the only exit, but the loop may spin without ever reaching it.
    assert_eq!(behind_a_test(&load("invariant load (s32)"), "1"), "3 hoists!");
}

#[test]
fn the_toc_pointer_is_the_same_all_through_a_function() {
    let source = "# -mtriple=powerpc64le\nbb.0:\n  liveins: $x2\nbb.1:\n  liveins: $x2\n  %0:g8rc_and_g8rc_nox0 = ADDIStocHA8 $x2, &g\n  B %bb.1";
    assert!(verdicts(source).starts_with("0 "));
}
