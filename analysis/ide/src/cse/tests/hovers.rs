//! The hovers on a common subexpression, its original and its function.

use expect_test::expect;

use crate::testing::{at_cursor, check_hover};

const IN_A_LOOP: &str = "
    bb.0:
      liveins: $edi, $esi
      %0:gr32 = COPY $edi
      %1:gr32 = COPY $esi
      %2:gr32 = nsw IMUL32rr %0, %1, implicit-def dead $eflags
      $eax = COPY %2
    bb.1:
      %3:gr32_nosp = IMUL32rr %1, %0, implicit-def dead $eflags
      TEST32rr %3, %0, implicit-def $eflags
      JCC_1 %bb.1, 4, implicit $eflags
    bb.2:
      RET 0";

#[test]
fn a_subexpr_says_why_who_what_it_saves_and_what_it_extends() {
    check_hover(
        &IN_A_LOOP.replace("%3:", "<|>%3:"),
        "**Recomputes**",
        expect![[r#"
            **Recomputes** `%2 = IMUL32rr`

            - Saves: 1 cycle, or 2 per call by frequency
            - LLVM: `machine-cse` would remove it
            - Legal: the same operands, commuted; the original's block `bb.0` dominates this one; no side effects; `$eflags` is not read afterwards
            - Live range of `%2`: 1 → 4 instructions, 1 → 2 blocks; the `GPR` peak stays at 3 of 15
            - The fix drops `nsw` from the original, as this instruction lacks it, and narrows `%2` to `gr32_nosp`"#]],
    );
}

#[test]
fn an_original_lists_its_subexprs() {
    check_hover(&IN_A_LOOP.replace("%2:", "<|>%2:"), "**Recomputed", expect!["**Recomputed by** `%3 = IMUL32rr`"]);
}

#[test]
fn a_function_counts_its_subexprs_by_opcode() {
    check_hover(
        "
        # RUN: llc -mtriple=x86_64-- -mcpu=skylake %s
        ---
        name: <|>f
        body: |
          bb.0:
            %0:gr32 = MOV32ri 1
            %1:gr32 = MOV32ri 1
            %2:gr32 = NOT32r %0
            %3:gr32 = NOT32r %0
            %4:gr32 = NOT32r %1",
        "common subexpression",
        expect![[r#"
            **3 common subexpressions**: 2 × `NOT32r`, 1 × `MOV32ri`

            - Removal saves: 0.75 cycles"#]],
    );
}

#[test]
fn the_hover_names_what_llvm_would_do() {
    for (body, words) in [
        ("%0:_(s32) = G_CONSTANT i32 1\n  <|>%1:_(s32) = G_CONSTANT i32 1", "even at `-O0`"),
        ("%0:_(s32) = G_ADD %9, %9\n  <|>%1:_(s32) = G_ADD %9, %9", "above `-O0`"),
        ("%0:_(s32) = G_CTPOP %9\n  <|>%1:_(s32) = G_CTPOP %9", "misses it; `machine-cse` would remove it"),
        ("%0:gr32 = MOV32ri 1\n  <|>%1:gr32 = MOV32ri 1\n  $eax = COPY %1", "is only copied"),
        ("%0:gr32 = MOV32ri 1\nbb.1:\nbb.2:\n  <|>%1:gr32 = MOV32ri 1\n  RET 0, implicit %1", "as cheap as a move"),
        ("%9 = COPY $esi\n  %0:gr32 = MOV32ri 1\n  <|>%1:gr32 = MOV32ri 1", "not in SSA form"),
    ] {
        let (document, at) = at_cursor(&format!("bb.0:\n  %9:_(s32) = COPY $edi\n  {body}"));
        let hover = crate::hover(&document, at).expect("a hover").markdown(|_| None);
        assert!(hover.contains(words), "no `{words}` in:\n{hover}");
    }
}
