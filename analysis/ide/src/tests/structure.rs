//! The outline, folds and semantic tokens.

use std::fmt::Write;

use expect_test::expect;
use mir_db::Document;
use mir_syntax::{TextRange, line_at};

use super::{DUMP, WHOLE_FILE, assert_nested};
use crate::Symbol;
use crate::testing::{at_cursor, document};

fn tree(symbols: &[Symbol], depth: usize) -> String {
    let one = |symbol: &Symbol| {
        let detail = symbol.detail.as_ref().map_or(String::new(), |detail| format!(" [{detail}]"));
        format!("{}{}{detail}\n{}", "  ".repeat(depth), symbol.name, tree(&symbol.children, depth + 1))
    };
    symbols.iter().map(one).collect()
}

fn tokens(document: &Document, range: TextRange) -> String {
    let text = document.text();
    crate::highlights(document, range).iter().fold(String::new(), |mut all, token| {
        _ = writeln!(all, "{} {:?}{}", &text[token.range], token.kind, if token.is_definition { " def" } else { "" });
        all
    })
}

#[test]
fn the_outline_nests_blocks_in_loops() {
    expect![[r#"
        IR module
        f
          bb.3.entry
          loop at bb.5 [depth 1, 1 block]
            bb.5
    "#]]
    .assert_eq(&tree(&crate::outline(&document(WHOLE_FILE)), 0));
}

#[test]
fn the_outline_of_a_deep_nest_is_shallow_and_has_every_block() {
    let latches =
        (0..40).map(|level| format!("bb.{}:\n  JCC_1 %bb.{}, 4, implicit undef $eflags\n", 40 + level, 39 - level));
    let document = document(&(0..40).map(|level| format!("bb.{level}:\n")).chain(latches).collect::<String>());
    assert_nested(&crate::outline(&document), document.range(), 1);
    assert_eq!(tree(&crate::outline(&document,), 0).lines().filter(|line| line.trim().starts_with("bb.")).count(), 80);
}

#[test]
fn the_outline_of_a_dump_lists_passes_and_functions() {
    expect![[r#"
        After Early Tail Duplication (early-tailduplication) [2 functions]
          f
          g
        After Optimize machine instruction PHIs (opt-phis) [g]
          g
    "#]]
    .assert_eq(&tree(&crate::outline(&document(DUMP)), 0));
}

#[test]
fn after_an_edit_the_outline_and_folds_are_those_of_a_fresh_open() {
    let (mut edited, offset) =
        at_cursor(&format!("---\nname: e\nbody: |\n  bb.0:\n<|>...\n{}", document(WHOLE_FILE).text()));
    let before = (crate::outline(&edited), edited.folds());
    edited.edit(TextRange::empty(offset), "    JMP_1 %bb.0\n");
    let fresh = document(&edited.text());
    assert_ne!(before, (crate::outline(&fresh,), fresh.folds()));
    assert_eq!((crate::outline(&edited,), edited.folds()), (crate::outline(&fresh,), fresh.folds()));
}

#[test]
fn folds_cover_the_module_the_header_blocks_and_check_lines() {
    let document = document(WHOLE_FILE);
    let text = document.text();
    let shown = document.folds().into_iter().fold(String::new(), |mut all, fold| {
        let [first, last] = [fold.range.start(), fold.range.end()].map(|offset| line_at(&text, offset).content());
        _ = writeln!(all, "{first}  →  {last}{}", if fold.is_comment { "  (comment)" } else { "" });
        all
    });
    expect![[r#"
        # RUN: llc -mtriple=x86_64-- %s  →  # A second comment.  (comment)
        --- |  →  ...
        define void @f(ptr %p) {  →  }
        name: f  →  ...
        tracksRegLiveness: true  →  blocks: [ '%bb.5' ]
        registers:  →  - { id: 2, class: gr32, preferred-register: '%4' }
        liveins:  →  - { reg: '$rdi', virtual-reg: '%4' }
        stack:  →  - { id: 0, name: '', size: 4, alignment: 4 }
        constants:  →  value: i32 7
        jumpTable:  →  blocks: [ '%bb.5' ]
        body: |  →  JMP64m $noreg, 8, %4, %jump-table.0, $noreg
        ; CHECK: %4  →  ; CHECK-NEXT: @g  (comment)
        bb.3.entry:  →  CALL64pcrel32 @g, csr_64, implicit $rsp, implicit $ssp, debug-location !3
        bb.5:  →  JMP64m $noreg, 8, %4, %jump-table.0, $noreg
    "#]]
    .assert_eq(&shown);
}

#[test]
fn semantic_tokens_are_those_of_the_requested_lines() {
    let (document, offset) = at_cursor(
        "bb.0:\n  NOOP\n  undef %1.sub_8bit:gr32 = <|>nsw ADD8ri %a(s8), 3, implicit-def dead $eflags ; why\n  NOOP",
    );
    expect![[r#"
        undef Flag
        %1 VirtualRegister def
        sub_8bit SubregIndex
        gr32 Type
        nsw Flag
        ADD8ri Opcode
        %a VirtualRegister
        s8 Type
        3 Number
        implicit-def Flag
        dead Flag
        $eflags PhysicalRegister def
        ; why Comment
    "#]]
    .assert_eq(&tokens(&document, TextRange::empty(offset)));
}

#[test]
fn a_slot_index_is_no_token() {
    let (document, offset) = at_cursor(&super::with_cursor(DUMP, "16B"));
    expect![[r#"
        %0 VirtualRegister def
        gr32 Type
        COPY Opcode
        $edi PhysicalRegister
    "#]]
    .assert_eq(&tokens(&document, TextRange::empty(offset)));
}
