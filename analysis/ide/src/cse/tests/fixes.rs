//! Each source is a diff: a line that starts with `-` is only before the fix, and one with `+` only after it.

use mir_db::{TextEdit, apply_edits};

use crate::testing::{at_cursor, check_action, document};

fn side(diff: &str, own: &str, other: &str) -> String {
    let lines = diff.lines().map(|line| line.get(8..).unwrap_or_default()).filter(|line| !line.starts_with(other));
    lines.map(|line| format!("{}\n", line.strip_prefix(own).or(line.get(1..)).unwrap_or_default())).collect()
}

#[track_caller]
fn check(title: &str, diff: &str) {
    check_action(&side(diff, "-", "+"), title, &side(diff, "+", "-"));
}

#[test]
fn kills_deaths_and_poison_flags_are_fixed_and_comments_stay() {
    check(
        "Remove the recomputation of %1 (−1 instruction; MachineCSE would do so too)",
        "
         bb.0:
           liveins: $edi
           %0:gr32 = COPY $edi
        -  dead %1:gr32 = nuw nsw ADD32ri %0, 1, implicit-def dead $eflags
        -  <|>%2:gr32 = nuw ADD32ri killed %0, 1, implicit-def dead $eflags ; once more
        -  DBG_PHI %2, 1
        -  RET 0, implicit killed %2
        +  %1:gr32 = nuw ADD32ri %0, 1, implicit-def dead $eflags
        +  ; once more
        +  DBG_PHI %1, 1
        +  RET 0, implicit %1",
    );
}

#[test]
fn the_class_narrows_wherever_it_is_written_and_the_row_goes() {
    check(
        "Remove the recomputation",
        "
         # RUN: llc -mtriple=x86_64-- %s
         ---
         name: f
         registers:
        -  - { id: 0, class: gr32 }
        -  - { id: 1, class: gr32_abcd } # for its high byte
        -  - { id: 2, class: gr32, preferred-register: '%1' }
        +  - { id: 0, class: gr32_abcd }
        +  # for its high byte
        +  - { id: 2, class: gr32, preferred-register: '%0' }
         body: |
           bb.0:
        -    %0:gr32 = MOV32ri 7
        -    %2 = NOT32r killed %0:gr32
        -    <|>%1 = MOV32ri 7
        -    $al = COPY %1.sub_8bit_hi
        +    %0:gr32_abcd = MOV32ri 7
        +    %2 = NOT32r %0:gr32_abcd
        +    $al = COPY %0.sub_8bit_hi
             RET 0, $al",
    );
}

#[test]
fn flags_stay_alive_into_the_next_block() {
    check(
        "Remove the recomputation of the CMP32ri in bb.0",
        "
         bb.0:
           liveins: $edi
           %0:gr32 = COPY $edi
           CMP32ri %0, 5, implicit-def $eflags
        -  JCC_1 %bb.2, 4, implicit killed $eflags
        +  JCC_1 %bb.2, 4, implicit $eflags
         bb.1:
        -  <|>CMP32ri %0, 5, implicit-def $eflags
        +  liveins: $eflags
           JCC_1 %bb.2, 12, implicit killed $eflags
         bb.2:
           RET 0",
    );
}

#[test]
fn dead_flags_come_alive() {
    check(
        "Remove the recomputation",
        "
         bb.0:
           liveins: $edi
           %0:gr32 = COPY $edi
        -  %1:gr32 = NEG32r %0, implicit-def dead $eflags
        -  <|>%2:gr32 = NEG32r %0, implicit-def $eflags
        +  %1:gr32 = NEG32r %0, implicit-def $eflags
           %3:gr8 = SETCCr 4, implicit $eflags
           RET 0",
    );
}

#[test]
fn a_subexpr_takes_those_that_it_builds_on_and_no_others() {
    check(
        "Remove the recomputation of %2 and 1 that it builds on",
        "
         bb.0:
           liveins: $edi
           %0:_(s32) = COPY $edi
        -  %1:_(s32) = nsw G_ADD %0, %0
        +  %1:_(s32) = G_ADD %0, %0
           %2:_(s32) = G_MUL %1, %0
        -  %3:_(s32) = G_ADD %0, %0
        -  <|>%4:_(s32) = G_MUL %3, %0
           %5:_(s32) = G_ADD %0, %0
        -  RET 0, implicit %4(s32)
        +  RET 0, implicit %2(s32)",
    );
}

#[test]
fn debug_numbers_move_to_the_original() {
    check(
        "Remove all 2 common subexpressions in this function (−2 instructions; MachineCSE would do so too)",
        "
         bb.0:
           liveins: $edi
           %9:gr32 = COPY $edi
        -  %0:gr32 = NOT32r %9
        -  <|>%1:gr32 = NOT32r %9, debug-instr-number 4
        -  %2:gr32 = NOT32r %9, debug-instr-number 5
        -  DBG_INSTR_REF !1, !DIExpression(DW_OP_LLVM_arg, 0), dbg-instr-ref(5, 0)
        +  %0:gr32 = NOT32r %9, debug-instr-number 4
        +  DBG_INSTR_REF !1, !DIExpression(DW_OP_LLVM_arg, 0), dbg-instr-ref(4, 0)
           RET 0",
    );
}

#[test]
fn a_broken_line_withholds_the_fix() {
    let (document, at) = at_cursor("bb.0:\n  %0:gr32 = MOV32ri 7\n  <|>%1:gr32 = MOV32ri 7\n  RET 0,, implicit %1");
    let actions = crate::actions(&document, mir_syntax::TextRange::empty(at));
    assert!(actions.iter().all(|action| !action.fix.title.starts_with("Remove")), "{actions:?}");
    assert_eq!(crate::fix_all_edits(&document,), []);
}

#[test]
fn fix_all_goes_on_to_what_a_round_uncovers_and_touches_nothing_else() {
    let diff = "
         bb.0:
           liveins: $edi
           %0:gr32 = COPY $edi
           %1:gr32 = MOV32r0 implicit-def dead $eflags
           CMP32ri %0, 5, implicit-def $eflags
        -  %2:gr32 = MOV32r0 implicit-def dead $eflags
        -  CMP32ri %0, 5, implicit-def $eflags
        -  RET 0, implicit $eflags, implicit %2
        +  RET 0, implicit $eflags, implicit %1";
    let before = mir_testing::document_with(&side(diff, "-", "+"), crate::testing::show_idle);
    let edits = crate::fix_all_edits(&before);
    assert_eq!(apply_edits(&before.text(), &edits), document(&side(diff, "+", "-")).text());
    assert_eq!(edits.iter().map(|TextEdit { text, .. }| &**text).collect::<Vec<_>>(), ["", "%1"]);
}

#[test]
fn call_sites_and_called_globals_follow_their_calls() {
    let before = "
        # RUN: llc -mtriple=x86_64-- %s
        ---
        name: f
        callSites:
          - { bb: 0, offset: 1 }
          - { bb: 0, offset: 3 }
          - { bb: 1, offset: 0 }
        calledGlobals:
          - { bb: 0, offset: 4, callee: f, flags: 0 }
        body: |
          bb.0:
            %0:gr32 = MOV32ri 7
            CALL64pcrel32 &a, csr_64
            <|>%1:gr32 = MOV32ri 7
            CALL64pcrel32 &b, csr_64
            CALL64pcrel32 &c, csr_64
          bb.1:
            CALL64pcrel32 &d, csr_64";
    let after = before.replace("            <|>%1:gr32 = MOV32ri 7\n", "");
    check_action(before, "Remove", &after.replace("offset: 3", "offset: 2").replace("offset: 4", "offset: 3"));
}

#[test]
fn an_original_without_a_bank_takes_that_of_its_repeat() {
    let head = "# -mtriple=aarch64\nbb.0:\n  %0:_(s32) = G_CONSTANT i32 1\n";
    crate::testing::check_action(
        &format!("{head}  %1:_(s32) = G_ADD %0, %0\n  %2:gpr(s32) = <|>G_ADD %0, %0\n  $w0 = COPY %2"),
        "Remove the recomputation of %1",
        &format!("{head}  %1:gpr(s32) = G_ADD %0, %0\n  $w0 = COPY %1"),
    );
}

fn fixed(source: &str) -> mir_db::Fixed {
    crate::fix_function(&document(source), 0, mir_db::StaleChecks::Avoid)
}

#[test]
fn fix_all_leaves_the_constants_that_are_not_marked() {
    let repeats = "bb.0:\n  liveins: $edi\n  %0:gr32 = COPY $edi\n  %1:gr32 = MOV32ri 7\n  %2:gr32 = MOV32ri 7";
    assert_eq!(fixed(&format!("{repeats}\n  RET 0, implicit %1, implicit %2")).edits, []);
    // The second constant goes with its only reader, and stays if it has another.
    let products =
        "%3:gr32 = IMUL32rr %0, %1, implicit-def dead $eflags\n  %4:gr32 = IMUL32rr %0, %2, implicit-def dead $eflags";
    let title =
        |more| fixed(&format!("{repeats}\n  {products}\n  RET 0, implicit %3, implicit %4{more}")).titles.concat();
    assert!(title("").starts_with("Remove 2 common"));
    assert!(title(", implicit %2").starts_with("Remove 1 common"));
}

#[test]
fn fix_all_leaves_what_would_spill() {
    // No XMM register survives the call.
    let convert = |result| format!("%{result}:fr32 = MOVDI2SSrr %0\n  MOVSSmr $noreg, 1, $noreg, 0, $noreg, %{result}");
    let call = "CALL64pcrel32 &g, csr_64, implicit $rsp, implicit $ssp";
    let source = |between| {
        format!(
            "bb.0:\n  liveins: $edi\n  %0:gr32 = COPY $edi\n  {}\n  {between}\n  {}\n  RET 0",
            convert(1),
            convert(2)
        )
    };
    assert_eq!(fixed(&source("NOOP")).titles.len(), 1);
    let across_call = fixed(&source(call));
    assert_eq!(across_call.edits, []);
    assert_eq!(across_call.left, ["Left 1 common subexpression whose removal would spill"]);
}

#[test]
fn a_fix_minds_the_check_lines_of_its_own_function() {
    let body = "bb.0:\n  liveins: $edi\n  %0:gr32 = COPY $edi\n  %1:gr32 = NOT32r %0\n  <|>%2:gr32 = NOT32r %0\n  RET 0, implicit %1, implicit %2";
    let plain = mir_testing::file(body);
    let cases = [
        (plain.replace("    RET", "    ; CHECK: NOT32r\n    RET"), true),
        (plain.replace("---", "# CHECK-LABEL: name: f\n# CHECK: NOT32r\n---"), true),
        (plain.replace("---", "# CHECK-LABEL: name: g\n# CHECK: NOT32r\n---"), false),
        (plain.replace("    RET", "    ; CHECK-LABEL: name: f\n    ; TODO: more\n    RET"), false),
    ];
    for (source, is_checked) in cases {
        let (document, at) = at_cursor(&source);
        let title = &crate::actions(&document, mir_syntax::TextRange::empty(at))[0].fix.title;
        assert_eq!(title.ends_with("the check lines will be stale"), is_checked, "{source}");
        assert_eq!(crate::fix_all_edits(&document).is_empty(), is_checked);
        assert_eq!(crate::fix_function(&document, 0, mir_db::StaleChecks::Allow).titles.len(), 1);
    }
}
