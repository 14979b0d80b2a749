//! What the user reads about pressure, live ranges, reuse and aliases.

use expect_test::expect;
use itertools::Itertools;

use crate::Hints;
use crate::feature::{Cursor, Spot};
use crate::testing::{
    check_diagnostics, check_hover, check_hover_with, document, document_with, hinted_lines, show_idle,
};

const LOOP: &str = "
    bb.0:
      liveins: $edi
      %0:gr32 = COPY $edi
      %1:gr32 = MOV32ri 7
    bb.1:
      %2:gr32 = PHI %0, %bb.0, %5, %bb.1
      %3:gr32 = MOV32ri 3
      %4:gr32 = SUB32rr %3, %2, implicit-def dead $eflags
      %5:gr32 = SUB32rr %4, %3, implicit-def $eflags
      JCC_1 %bb.1, 5, implicit $eflags
    bb.2:
      CALL64pcrel32 &g, csr_64, implicit $rsp
      $eax = COPY %1
      RET 0, $eax";

const SLICES: &str = "
    # -mtriple=amdgcn -mcpu=gfx90a
    bb.0:
      %0:vreg_256_align2 = IMPLICIT_DEF
      %1:vgpr_32 = COPY %0.sub4
      %2:vreg_64_align2 = REG_SEQUENCE %1, %subreg.sub0, %0.sub5, %subreg.sub1
      %3:vreg_64_align2 = COPY %0.sub3_sub4
      S_ENDPGM 0, implicit %2, implicit %3";

fn cursor(source: &str, before: &str) -> String {
    source.replacen(before, &format!("<|>{before}"), 1)
}

fn hints(source: &str, families: Hints) -> String {
    hinted_lines(&document_with(source, show_idle), families)
}

/// An instruction that defines `count` registers of `class`, numbered from `first`.
fn defining(class: &str, first: u32, count: u32) -> String {
    (first..first + count).map(|number| format!("implicit-def %{number}:{class}")).collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn check_pressure(source: &str) {
    check_diagnostics(source, |found| found.code == "high-pressure");
}

#[test]
fn a_function_is_marked_once_at_its_peak() {
    let [a, b, c, d, e] = [(0, 16), (20, 15), (40, 18), (60, 14), (80, 16)].map(|(at, n)| defining("gr32", at, n));
    check_pressure(&format!(
        "
         bb.0:
           NOOP {a}
           NOOP {b}
           NOOP {c}
         ; ^^^^ information[high-pressure] GPR pressure peaks at 18, 3 over the limit of 15
           NOOP {d}
           NOOP {e}"
    ));
}

#[test]
fn values_that_cross_a_call_count_against_what_it_preserves() {
    let crossing = |class, count, finding| {
        let (defs, uses) = (defining(class, 0, count), (0..count).map(|it| format!("implicit %{it}")).join(", "));
        check_pressure(&format!(
            "bb.0:\n  NOOP {defs}\n  CALL64pcrel32 &g, csr_64, implicit $rsp\n{finding}\n  NOOP {uses}"
        ));
    };
    crossing("gr32", 6, "");
    crossing("gr32", 7, "; ^^^^^^^^^^^^^ information[high-pressure] 7 GPR values cross this call, which preserves 6");
    crossing(
        "vr128",
        4,
        "; ^^^^^^^^^^^^^ information[high-pressure] 4 XMM values cross this call, which preserves none",
    );
}

#[test]
fn constants_are_made_again_and_forecast_no_spill() {
    let defs = (0..20).map(|number| format!("  %{number}:gr32 = MOV32ri {number}\n")).join("");
    check_pressure(&format!("bb.0:\n{defs}  NOOP {}", (0..20).map(|it| format!("implicit %{it}")).join(", ")));
}

#[test]
fn a_full_set_allocated_code_and_flags_are_not_high_pressure() {
    check_pressure(&format!("bb.0:\n  NOOP {}", defining("gr32", 0, 15)));
    check_pressure(&format!("# -mtriple=thumbv8.1m.main -mattr=+mve\nbb.0:\n  KILL {}", defining("vccr", 0, 3)));
    let all: Vec<_> = (0..8).map(|number| format!("implicit-def $fp{number}, implicit-def $mm{number}")).collect();
    check_pressure(&format!("bb.0:\n  %0:gr32 = MOV32ri 1\n  NOOP {}", all.join(", ")));
}

#[test]
fn default_hints_are_on_functions_and_loop_headers() {
    expect![[r#"
        name: f  « peak 3/15 GPR
        bb.1:  « peak 3/15 GPR
    "#]]
    .assert_eq(&hints(LOOP, Hints::PRESSURE | Hints::ALIASES));
}

#[test]
fn a_loop_alone_on_the_screen_has_the_same_peak_after_allocation() {
    let source = "
        bb.0:
          liveins: $eax, $ebx, $ecx, $edx, $esi
          NOOP implicit $edx, implicit $esi
        bb.1:
          liveins: $eax, $ebx
          NOOP
        bb.2:
          liveins: $eax, $ebx
          $ecx = MOV32ri 1
          CMP32rr $ecx, $eax, implicit-def $eflags
          JCC_1 %bb.2, 5, implicit $eflags
        bb.3:
          liveins: $eax, $ebx, $eflags
          JCC_1 %bb.1, 4, implicit $eflags
        bb.4:
          liveins: $ebx
          RET 0, $ebx";
    let (document, offset) = crate::testing::at_cursor(&cursor(source, "bb.1:"));
    let alone = crate::hints(&document, mir_syntax::TextRange::empty(offset), Hints::PRESSURE);
    assert_eq!(alone.iter().map(|hint| &hint.label).collect_vec(), ["peak 3/15 GPR"]);
    assert!(crate::hints(&document, document.range(), Hints::PRESSURE).contains(&alone[0]));
}

#[test]
fn a_gpu_peak_far_below_its_limit_is_idle() {
    assert!(!hinted_lines(&document(SLICES), Hints::PRESSURE).contains("peak"));
    assert!(hinted_lines(&document_with(SLICES, show_idle), Hints::PRESSURE).contains("peak 8/128 VGPR"));
}

#[test]
fn hints_on_instructions_give_pressure_and_reuse() {
    expect![[r#"
        %0:gr32 = COPY $edi  « 1/15 GPR
        %1:gr32 = MOV32ri 7  « 2/15 GPR
        %2:gr32 = PHI %0, %bb.0, %5, %bb.1  « 2/15 GPR
        %3:gr32 = MOV32ri 3  « 3/15 GPR
        %4:gr32 = SUB32rr %3, %2, implicit-def dead $eflags  « needs a copy: %3 is tied and lives on · 3/15 GPR
        %5:gr32 = SUB32rr %4, %3, implicit-def $eflags  « cannot reuse %4: the result feeds a PHI · 3/15 GPR
        JCC_1 %bb.1, 5, implicit $eflags  « 2/15 GPR
        CALL64pcrel32 &g, csr_64, implicit $rsp  « 1/15 GPR
        $eax = COPY %1  « 1/15 GPR
        RET 0, $eax  « 1/15 GPR
    "#]]
    .assert_eq(&hints(LOOP, Hints::REUSE | Hints::INSTRUCTION_PRESSURE));
}

#[test]
fn the_hover_on_a_peak_lists_who_is_live() {
    check_hover(
        &cursor(LOOP, "MOV32ri 3"),
        "Register pressure",
        expect![[r#"
        **Register pressure** here: 3 of 15 GPR

        This is the GPR peak of the function.

        - `%1`: from `%1 = MOV32ri` in `bb.0`, next used at `$eax = COPY` in `bb.2`
        - `%2`: from `%2 = PHI`, next used at `%4 = SUB32rr`
        - `%3`: from `%3 = MOV32ri`, next used at `%4 = SUB32rr`

        Only passing through the loop, and so cheap to spill around it: `%1`."#]],
    );
    check_hover(&cursor(LOOP, "JCC_1"), "Register pressure", expect!["**Register pressure** here: 2 of 15 GPR"]);
    let allocated = "bb.0:\n  liveins: $edi\n  $eax = <|>MOV32ri 1\n  RET 0, $eax, $edi";
    check_hover(
        allocated,
        "Register pressure",
        expect![[r#"
        **Register pressure** here: 2 of 15 GPR

        This is the GPR peak of the function.

        - `$eax`: from `$eax = MOV32ri`, next used at `RET`
        - `$edi`: live-in, next used at `RET`"#]],
    );
}

#[test]
fn the_hover_on_a_block_gives_its_peak_and_live_ins() {
    check_hover(
        &cursor(LOOP, "bb.1:"),
        "Register pressure",
        expect![[r#"
        **Register pressure**

        - Peak of the block: 3 of 15 GPR at `%3 = MOV32ri`
        - Live in: `%1`"#]],
    );
}

#[test]
fn the_hover_on_a_register_gives_its_live_range() {
    check_hover(
        &cursor(LOOP, "%1:gr32"),
        "Live range",
        expect![[r#"
        **Live range**: 7 instructions, from `%1 = MOV32ri` to `$eax = COPY`

        - Live into `bb.1`, `bb.2`
        - Passes unused through the loop at `bb.1`
        - Lives across 1 call: `CALL64pcrel32`"#]],
    );
    check_hover(
        &cursor(LOOP, "$eflags\n      JCC"),
        "Live range",
        expect!["**Live range**: from `%5 = SUB32rr` to `JCC_1`"],
    );
    check_hover(
        &cursor(LOOP, "$edi\n      %1"),
        "Live range",
        expect!["**Live range**: from the start of `bb.0` to `%0 = COPY`"],
    );
    check_hover(
        &cursor(SLICES, "%2:"),
        "Live range",
        expect![[r#"
        **Live range**: 2 instructions, from `%2 = REG_SEQUENCE` to `S_ENDPGM`

        - Takes 2 VGPR registers"#]],
    );
}

#[test]
fn the_hover_gives_the_verdict_on_reuse_on_request() {
    check_hover_with(
        &cursor(LOOP, "SUB32rr %3"),
        |options| options.shows_reuse = true,
        "Reuse",
        expect![[r#"
        **Reuse** by `%4`

        - Cannot take over the register of `%3`: it lives on. The operand is tied, so **a copy will be needed**
        - Cannot take over the register of `%2`: the result is tied to another operand"#]],
    );
}

#[test]
fn aliases_show_their_place_their_saving_and_their_near_misses() {
    expect![[r#"
        %2:vreg_64_align2 = REG_SEQUENCE %1, %subreg.sub0, %0.sub5, %subreg.sub1  « %2 = %0[4..6] · no-op
        %3:vreg_64_align2 = COPY %0.sub3_sub4  « cannot alias %0[3..5]: misaligned
    "#]]
    .assert_eq(&hints(SLICES, Hints::ALIASES));
    assert!(!hinted_lines(&document(SLICES), Hints::ALIASES).contains("no-op"));
    check_hover(
        &cursor(SLICES, "%0:"),
        "Aliasing",
        expect![[r#"
        **Aliasing**, in 32-bit elements

        - `%1 = %0[4..5]` (extract-from)
        - `%2 = %0[4..6]` (extract-from)
        - `%3` cannot be `%0[3..5]`: no register of class `vreg_64_align2` is aligned to start there

        The lifetime of the root, `%0`, starts at `%0 = IMPLICIT_DEF`. `%1 = COPY`, `%2 = REG_SEQUENCE` become no-ops, which saves about 0.25 cycles."#]],
    );
}

#[test]
fn every_prefix_of_a_function_can_be_hovered() {
    for source in [LOOP, SLICES] {
        for end in (source.find("bb.0").unwrap() + 4..source.len()).step_by(5) {
            let document = document(&source[..end]);
            assert!(crate::diagnostics(&document, usize::MAX).iter().all(|found| found.code != "internal-error"));
            let view = document.view(0);
            for offset in (0..view.text().len() as u32).step_by(7) {
                let cursor = Cursor { offset: offset.into(), spot: Spot::at(&view, offset.into()).0 };
                super::hover(&view, cursor, &mut Vec::new());
            }
        }
    }
}
