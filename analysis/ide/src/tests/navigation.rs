//! Definitions, references and the hovers on names.

use expect_test::{Expect, expect};
use mir_syntax::{TextRange, line_at};

use super::{DUMP, WHOLE_FILE, with_cursor};
use crate::testing::{at_cursor, check_hover};

/// The line of `range`, with the range in brackets.
fn marked(text: &str, range: TextRange) -> String {
    let line = line_at(text, range.start());
    let (before, after) =
        (&text[line.start..range.start().into()], &text[range.end().into()..line.range().end().into()]);
    format!("{before}«{}»{after}", &text[range]).trim().into()
}

#[track_caller]
fn check_occurrences(source: &str, expected: Expect) {
    let (document, offset) = at_cursor(source);
    let line = |found: &mir_db::names::Occurrence| {
        format!("{} {}\n", if found.is_definition { "def" } else { "use" }, marked(&document.text(), found.range))
    };
    expected.assert_eq(&document.occurrences(offset).iter().map(line).collect::<String>());
}

fn definitions(source: &str, before: &str) -> Vec<String> {
    let (document, offset) = at_cursor(&with_cursor(source, before));
    document.definitions(offset).into_iter().map(|range| marked(&document.text(), range)).collect()
}

#[test]
fn every_kind_of_name_leads_to_its_definition() {
    for (before, expected) in [
        ("MOV32rm %", "«%4» = COPY $rdi"),
        ("virtual-reg: '%", "«%4» = COPY $rdi"),
        ("$noreg, %su", "«%sum»:gr32 = MOV32rm $rip, 1, $noreg, %const.0, $noreg"),
        ("COPY $r", "liveins: «$rdi»"),
        ("[ '%bb", "«bb.5»:"),
        ("%stack", "- { id: «0», name: '', size: 4, alignment: 4 }"),
        ("%const", "- id: «0»"),
        ("%jump-", "- id: «0»"),
        ("%ir.", "define void @f(ptr «%p») {"),
        ("pcrel32 @", "declare void «@g»()"),
        ("$noreg, @", "«@\"größe\"» = global i32 0"),
        ("debug-location !", "«!3» = !DILocation(line: 4)"),
        ("name: ", "define void «@f»(ptr %p) {"),
        ("define void @", "name: «f»"),
    ] {
        assert_eq!(definitions(WHOLE_FILE, before), [expected], "at `{before}`");
    }
    assert!(definitions(WHOLE_FILE, "CHECK: %").is_empty());
    assert_eq!(definitions(DUMP, "%stack"), ["«fi#0»: size=4, align=4, at location [SP+8]"]);
}

#[test]
fn references_include_the_header_and_the_module_but_no_comment() {
    check_occurrences(
        &with_cursor(WHOLE_FILE, "{ id: 4"),
        expect![[r#"
        def - { id: «4», class: gr64 }
        use - { id: 2, class: gr32, preferred-register: '«%4»' }
        use - { reg: '$rdi', virtual-reg: '«%4»' }
        def «%4» = COPY $rdi
        use %2 = MOV32rm «%4», 1, $noreg, 0, $noreg :: (load (s32) from %ir.p)
        use JMP64m $noreg, 8, «%4», %jump-table.0, $noreg
    "#]],
    );
    check_occurrences(
        &with_cursor(WHOLE_FILE, "declare void @"),
        expect![[r#"
        use call void «@g»(), !dbg !3
        def declare void «@g»()
        use CALL64pcrel32 «@g», csr_64, implicit $rsp, implicit $ssp, debug-location !3
    "#]],
    );
}

#[test]
fn a_broken_line_keeps_its_names() {
    check_occurrences(
        "bb.0:\n  %0:gr32 = COPY ...\n  %1:gr32 = ADD32rr %<|>0,, (",
        expect![[r#"
        def «%0»:gr32 = COPY ...
        use %1:gr32 = ADD32rr «%0»,, (
    "#]],
    );
}

#[test]
fn a_physical_register_is_followed_through_aliases_and_branches() {
    let source = "
        bb.0:
          liveins: $rax
          $ecx = MOV32rr $eax
          $eax = MOV32ri 1
          JCC_1 %bb.2, 4, implicit undef $eflags
        bb.1:
          $al = MOV8ri 2
        bb.2:
          liveins: $eax
          $dx = MOV16rr $ax
          $bl = MOV8rr $ah
          $rax = MOV64ri 3
          RET 0, $eax";
    check_occurrences(
        &with_cursor(source, "MOV16rr $"),
        expect![[r#"
        def «$eax» = MOV32ri 1
        def «$al» = MOV8ri 2
        use liveins: «$eax»
        use $dx = MOV16rr «$ax»
        use $bl = MOV8rr «$ah»
    "#]],
    );
    check_occurrences(
        &with_cursor(source, "bb.1:\n          $"),
        expect![[r#"
        def «$al» = MOV8ri 2
        use liveins: «$eax»
        use $dx = MOV16rr «$ax»
    "#]],
    );
    assert_eq!(definitions(source, "MOV8rr $"), ["«$eax» = MOV32ri 1"]);
}

#[test]
fn a_definition_reaches_round_a_loop() {
    let source = "bb.0:\n  $eax = MOV32ri 0\nbb.1:\n  $ecx = COPY $eax\n  $eax = MOV32ri 1\n  JMP_1 %bb.1";
    assert_eq!(definitions(source, "COPY $"), ["«$eax» = MOV32ri 0", "«$eax» = MOV32ri 1"]);
}

#[test]
fn a_call_defines_what_it_clobbers_and_nothing_else() {
    let source = "
        bb.0:
          $ebx = MOV32ri 1
          $ecx = MOV32ri 2
          CALL64r undef $r8, csr_64, implicit-def $eax
          RET 0, implicit $ebx, implicit $ecx, implicit $eax";
    assert_eq!(definitions(source, "implicit $eb"), ["«$ebx» = MOV32ri 1"]);
    assert_eq!(definitions(source, "implicit $ec"), ["CALL64r undef $r8, «csr_64», implicit-def $eax"]);
    assert_eq!(definitions(source, "implicit $ea"), ["CALL64r undef $r8, csr_64, implicit-def «$eax»"]);
    assert!(definitions(source, "undef $").is_empty());
}

#[test]
fn hovers_describe_names() {
    check_hover(
        &with_cursor(WHOLE_FILE, "MOV32rm %"),
        "Virtual",
        expect![[r#"
        **Virtual register** `%4`: class `gr64`, 64 bits

        - Defined in `bb.3` by `%4 = COPY $rdi`
        - 2 uses: `%2 = MOV32rm`, `JMP64m`"#]],
    );
    check_hover(
        &with_cursor(WHOLE_FILE, "COPY $"),
        "Physical",
        expect![[r#"
        **Physical register** `$rdi`: class `gr64`

        - Sub-registers: `$dil`, `$di`, `$edi`
        - Definitions that reach here: `liveins` of `bb.3`"#]],
    );
    check_hover(
        &with_cursor(WHOLE_FILE, "%stack"),
        "Stack",
        expect![[r#"
        **Stack object** `%stack.0`

        `size: 4, alignment: 4`"#]],
    );
    check_hover(&with_cursor(WHOLE_FILE, "%ir."), "IR", expect!["**In the IR** `define void @f(ptr %p)`"]);
}
