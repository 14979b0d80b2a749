//! Spills and reloads, in files and in dumps.

use expect_test::expect;

use crate::Hints;
use crate::testing::{check_hover, document, file, hinted_lines, unindent};

const BODY: &str = "
    bb.0:
      successors: %bb.1
      liveins: $edi
      MOV32mr %stack.0, 1, $noreg, 0, $noreg, $edi :: (store (s32) into %stack.0)
      MOV32mr %stack.1, 1, $noreg, 0, $noreg, $edi :: (store (s32) into %stack.1)
      $rsi = LEA64r %stack.1, 1, $noreg, 0, $noreg
    bb.1:
      successors: %bb.1
      $eax = MOV32rm %stack.0, 1, $noreg, 0, $noreg :: (load (s32) from %stack.0)
      $eax = ADD32rm $eax, %stack.0, 1, $noreg, 0, $noreg, implicit-def $eflags :: (load (s32) from %stack.0)
      $eax = MOV32rm %stack.1, 1, $noreg, 0, $noreg :: (load (s32) from %stack.1)
      JMP_1 %bb.1";

fn with_slots(body: &str) -> String {
    file(body).replace("body:", "stack:\n  - { id: 0, type: spill-slot, size: 4 }\n  - { id: 1, size: 4 }\nbody:")
}

#[test]
fn a_dump_has_the_marks_of_its_file() {
    let marks = |text: &str| {
        let lines = hinted_lines(&document(text), Hints::SPILLS);
        lines.lines().map(|line| format!("{}\n", line.split_once("« ").unwrap().1)).collect::<String>()
    };
    expect![[r#"
        1 spill, 2 reloads
        spill
        2 reloads
        reload
        folded reload · still in $eax
    "#]]
    .assert_eq(&marks(&with_slots(BODY)));
    let head = "# Machine code for function f: NoPHIs, TracksLiveness, NoVRegs\nFrame Objects:\n  \
                fi#0: size=4, align=4, at location [SP+8]\n  fi#1: size=4, align=4, at location [SP+8]\n";
    let dump = format!("{head}\n{}\n# End machine code for function f.\n", unindent(BODY));
    assert_eq!(marks(&dump), marks(&with_slots(BODY)));
}

#[test]
fn in_a_dump_a_variable_is_no_spill_slot_and_an_update_in_place_is_a_use() {
    let marked = |code: &str| {
        let dump = format!(
            "# Machine code for function f: NoPHIs, NoVRegs\nFrame Objects:\n  fi#0: size=4, align=4, at location [SP+8]\n\n\
             bb.0:\n  {code}\n\n# End machine code for function f.\n"
        );
        document(&dump).view(0).spills().len()
    };
    let store = "MOV32mr %stack.0, 1, $noreg, 0, $noreg, $edi :: (store (s32) into %stack.0)";
    let load = "$eax = MOV32rm %stack.0, 1, $noreg, 0, $noreg :: (load (s32) from %stack.0)";
    let update = store.replace("MOV32mr", "AND32mr").replace(" ::", ", implicit-def $eflags ::");
    assert_eq!(marked(&format!("{store}\n  {load}")), 2);
    assert_eq!(marked(&format!("{store}\n  {load}").replace("%stack.0)", "%ir.a)")), 0);
    assert_eq!(marked(&format!("{store}\n  {update}")), 2);
}

#[test]
fn the_hover_leads_to_the_other_accesses() {
    check_hover(
        &with_slots(&BODY.replace("ADD32rm", "<|>ADD32rm")),
        "folded reload",
        expect![[r#"
        **A folded reload** of `%stack.0`, ×4096 for each call

        - `$eax` still has that value from `$eax = MOV32rm`, so the load could go
        - Spilled at `MOV32mr`
        - Reloaded at `$eax = MOV32rm`"#]],
    );
}
