use expect_test::{Expect, expect};
use itertools::Itertools;
use proptest::prelude::*;

use crate::Side;
use crate::json::{CodeDiff, RowStatus};
use crate::testing::{document, seeded};

fn diff(old: &str, new: &str) -> CodeDiff {
    let documents = [old, new].map(document);
    let [old, new] = documents.each_ref().map(|document| Side { document, function: 0, line_of: &|_| 0 });
    new.code_diff(old)
}

/// The counts, the renamings, and each row that is not unchanged.
#[track_caller]
fn check(old: &str, new: &str, expected: Expect) {
    let diff = diff(old, new);
    let mut lines = vec![diff.counts.to_string()];
    lines.extend(diff.renamed.iter().map(|it| format!("{} → {}", it.old, it.new.join(" "))));
    let rows = diff.blocks.iter().flat_map(|block| [&block.label].into_iter().chain(&block.rows));
    lines.extend(rows.filter(|row| row.status != RowStatus::Unchanged).map(|row| {
        let place = if row.status == RowStatus::Vacated { &row.old } else { &row.new };
        let line = place.as_ref().or(row.old.as_ref()).unwrap();
        let changes = row.changes.iter().map(|change| format!("; {} {change}", change.kind)).join("");
        format!("{:?} in {}: {}{changes}", row.status, line.block, line.text)
    }));
    expected.assert_eq(&(lines.join("\n") + "\n"));
}

const LOOP: &str = "
    bb.0:
      liveins: $edi, $esi
      %0:gr32 = COPY $edi
      %1:gr32 = COPY $esi
    bb.1:
      %2:gr32 = PHI %0, %bb.0, %4, %bb.1
      %3:gr32 = NOT32r %1
      %4:gr32 = ADD32rr %2, %3, implicit-def $eflags
      JCC_1 %bb.1, 5, implicit $eflags
    bb.2:
      $eax = COPY %4
      RET 0, $eax";

#[test]
fn renumbering_is_no_change() {
    let renumbered = LOOP.replace("%0", "%14").replace("%3", "%0").replace("%4", "%3").replace("bb.1", "bb.7");
    check(
        LOOP,
        &renumbered,
        expect![[r#"
        no change
    "#]],
    );
}

#[test]
fn a_hoisted_instruction_has_moved() {
    let hoisted =
        LOOP.replace("      %3:gr32 = NOT32r %1\n", "").replace("    bb.1:", "      %3:gr32 = NOT32r %1\n    bb.1:");
    check(
        LOOP,
        &hoisted,
        expect![[r#"
        1 moved
        Moved in bb.0: %3:gr32 = NOT32r %1
        Vacated in bb.1: %3:gr32 = NOT32r %1
    "#]],
    );
}

#[test]
fn a_rewrite_names_the_operand_flag_class_or_opcode() {
    let rewritten = LOOP
        .replace("ADD32rr %2, %3", "nsw ADD32rr %2, %1")
        .replace("%0:gr32", "%0:gr32_abcd")
        .replace("%bb.1, 5", "%bb.1, 4")
        .replace("NOT32r %1", "BSWAP32r %1");
    check(
        LOOP,
        &rewritten,
        expect![[r#"
        3 rewritten, 1 erased, 1 added
        Rewritten in bb.0: %0:gr32_abcd = COPY $edi; class %0:gr32 → %0:gr32_abcd
        Erased in bb.1: %3:gr32 = NOT32r %1
        Added in bb.1: %3:gr32 = BSWAP32r %1
        Rewritten in bb.1: %4:gr32 = nsw ADD32rr %2, %1, implicit-def $eflags; flags +nsw; operand %3 → %1
        Rewritten in bb.1: JCC_1 %bb.1, 4, implicit $eflags; operand 5 → 4
    "#]],
    );
}

#[test]
fn of_two_equal_instructions_the_one_that_is_gone_is_erased() {
    let twice = LOOP.replace("      $eax = COPY %4", "      %5:gr32 = NOT32r %1\n      $eax = COPY %5");
    check(
        &twice,
        &LOOP.replace("COPY %4", "COPY %3"),
        expect![[r#"
        1 rewritten, 1 erased
        Erased in bb.2: %5:gr32 = NOT32r %1
        Rewritten in bb.2: $eax = COPY %3; operand %5 → %3
    "#]],
    );
}

#[test]
fn assigning_registers_changes_no_instruction() {
    let before = "
        bb.0:
          liveins: $edi, $esi
          %0:gr32 = MOV32rr $edi
          %1:gr32 = IMUL32rri $esi, 7, implicit-def dead $eflags
          %0:gr32 = ADD32rr %0, %1, implicit-def dead $eflags
          RET 0, %0";
    let after = before.replace(":gr32", "").replace("%0", "$eax").replace("%1", "$ecx");
    check(
        before,
        &after,
        expect![[r#"
        2 renamed
        %0 → $eax
        %1 → $ecx
    "#]],
    );
}

#[test]
fn an_expansion_is_paired_by_its_result() {
    let body =
        |code: &str| format!("# -mtriple=aarch64\nbb.0:\n{code}\n  $w1 = MOVZWi 1, 0\n  RET_ReallyLR implicit $w0");
    let expanded = body("  $w0 = MOVZWi 22136, 0\n  $w0 = MOVKWi $w0, 4660, 16");
    check(
        &body("  $w0 = MOVi32imm 305419896"),
        &expanded,
        expect![[r#"
        1 rewritten, 1 added
        Expanded in bb.0: $w0 = MOVZWi 22136, 0
        Rewritten in bb.0: $w0 = MOVKWi $w0, 4660, 16; opcode MOVi32imm → MOVKWi; operand 305419896 → $w0; operand +4660; operand +16
    "#]],
    );
}

#[test]
fn kill_flags_are_minor() {
    check(
        LOOP,
        &LOOP.replace("%2, %3", "killed %2, killed %3"),
        expect![[r#"
        1 minor change
        Rewritten in bb.1: %4:gr32 = ADD32rr killed %2, killed %3, implicit-def $eflags; liveness %2 → killed %2; liveness %3 → killed %3
    "#]],
    );
}

#[test]
fn a_split_edge_is_an_added_block() {
    let split = LOOP.replace("    bb.2:", "    bb.3:\n      JMP_1 %bb.2\n    bb.2:");
    check(
        LOOP,
        &split,
        expect![[r#"
        1 added, 2 blocks changed
        Rewritten in bb.1: bb.1:; successors successors
        Added in bb.3: bb.3:
        Added in bb.3: JMP_1 %bb.2
    "#]],
    );
}

#[test]
fn unknown_opcodes_and_broken_lines_are_compared_as_they_stand() {
    let old = LOOP.replace("NOT32r %1", "FROB %1, 3").replace("$eax = COPY %4", "$eax = = %4");
    check(
        &old,
        &old.replace("%1, 3", "%1, 4"),
        expect![[r#"
        1 rewritten
        Rewritten in bb.1: %3:gr32 = FROB %1, 4; operand 3 → 4
    "#]],
    );
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_rows_spell_out_both_versions(orders in prop::array::uniform2(prop::collection::vec(0..12u32, 0..12))) {
        let lines = orders.map(|order| {
            let line = |it: u32| format!("%{it}:gr32 = {} %{}", ["NOT32r", "COPY"][it as usize % 2], it / 3);
            order.into_iter().map(line).collect_vec()
        });
        let [old, new] = lines.each_ref().map(|lines| format!("bb.0:\n  {}", lines.join("\n  ")));
        let diff = diff(&old, &new);
        let rows = || diff.blocks.iter().flat_map(|block| &block.rows);
        let left = rows().filter(|row| !matches!(row.status, RowStatus::Moved | RowStatus::Expanded));
        prop_assert_eq!(&left.filter_map(|row| Some(row.old.clone()?.text)).collect_vec(), &lines[0]);
        let right = rows().filter(|row| row.status != RowStatus::Vacated);
        prop_assert_eq!(&right.filter_map(|row| Some(row.new.clone()?.text)).collect_vec(), &lines[1]);
    }
}

#[test]
fn a_phi_becomes_the_copy_that_has_its_result_though_the_copy_has_a_twin() {
    let lowered = LOOP
        .replace("    bb.1:", "      %5:gr32 = COPY %0\n    bb.1:")
        .replace("PHI %0, %bb.0, %4, %bb.1", "COPY %5")
        .replace("%4:gr32 = ADD32rr %2,", "%4:gr32 = COPY %2\n      %4:gr32 = ADD32rr %4,")
        .replace("JCC_1", "%5:gr32 = COPY %4\n      JCC_1");
    check(
        LOOP,
        &lowered,
        expect![[r#"
        2 rewritten, 3 added
        Expanded in bb.0: %5:gr32 = COPY %0
        Rewritten in bb.1: %2:gr32 = COPY %5; opcode PHI → COPY; operand %0 → %5; operand −%bb.0; operand −%4; operand −%bb.1
        Expanded in bb.1: %4:gr32 = COPY %2
        Rewritten in bb.1: %4:gr32 = ADD32rr %4, %3, implicit-def $eflags; operand %2 → %4
        Expanded in bb.1: %5:gr32 = COPY %4
    "#]],
    );
}
