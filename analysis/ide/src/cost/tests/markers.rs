//! Regions that comments mark.

use expect_test::expect;
use mir_db::apply_edits;
use mir_syntax::TextRange;

use super::{edited, hints, lenses, regressions};
use crate::testing::{check_diagnostics, check_hover, document, file};

const PLAIN: &str = "
    bb.0:
      $eax = MOV32ri 1
      $ecx = MOV32ri 2
      $edx = MOV32ri 3
      $esi = MOV32ri 4
      RET64";

#[track_caller]
fn check_markers(source: &str) {
    check_diagnostics(source, |found| found.code.starts_with("region-"));
}

/// `PLAIN` with its second and third instructions in a region.
fn marked() -> String {
    PLAIN.replace("$ecx", "; mir-region-begin region-1\n      $ecx").replace("$esi", "; mir-region-end\n      $esi")
}

/// The text after marking from the start of `from` to the end of `to`.
fn mark(text: &str, from: &str, to: &str) -> Option<String> {
    let document = crate::Document::new(text, Default::default());
    let (start, end) = (text.find(from)?, text.find(to)? + to.len());
    let actions = crate::actions(&document, TextRange::new((start as u32).into(), (end as u32).into()));
    actions.iter().find(|action| action.fix.title.starts_with("Mark")).map(|found| apply_edits(text, &found.fix.edits))
}

#[test]
fn regions_nest_scatter_and_leave_auxiliaries_out() {
    let source = "
        bb.0:
          ; mir-region-format 1
          ; mir-region-begin outer
          $eax = MOV32ri 1 ; mir-region größe
          ; mir-region-begin inner ; why it matters
          $ecx = MOV32ri 2 ; mir-aux 1
          $edx = MOV32ri 3 ; a note ; mir-aux 0
          $esi = MOV32ri 4
          ; mir-region-end inner
          ; mir-region-end
          ; $edi = MOV32ri 5 ; mir-aux 7
          $edi = MOV32ri 6 ; mir-region größe
          RET64 ; mir-region größe mir-aux 0";
    check_markers(source);
    expect![[r#"
        name: f  « ≈7 cycles/call
        ; mir-region-begin outer  « ≈1 cycle
        $eax = MOV32ri 1 ; mir-region größe  « ≈1 cycle
        ; mir-region-begin inner ; why it matters  « ≈1 cycle
    "#]]
    .assert_eq(&hints(source));
    check_hover(
        &source.replace("mir-region-end inner", "<|>mir-region-end inner"),
        "Auxiliary",
        expect![[r#"
            **≈1 cycle** for the region `inner` on `skylake`

            - 1 instruction, whose reciprocal throughputs add up to 0.25 cycles
            - Auxiliary, not counted: `$edx = MOV32ri`, `$ecx = MOV32ri`"#]],
    );
}

#[test]
fn unbalanced_and_malformed_markers_are_errors() {
    check_markers(
        "
        bb.0:
          ; mir-region-end
          ; ^^^^^^^^^^^^^^ error[region-marker] no region is open
          ; mir-region-begin two words
          ; ^^^^^^^^^^^^^^^^^^^^^^^^^^ error[region-marker] expected `mir-region-begin NAME`
          NOOP ; mir-aux 0
          ; mir-region-end
          ; mir-region-begin a
          ; mir-region-end b
          ; ^^^^^^^^^^^^^^^^ error[region-marker] the innermost open region is `a`
          ; mir-region c
          ; ^^^^^^^^^^^^ error[region-marker] this marker goes after an instruction
          NOOP ; mir-region-begin d
          ;      ^^^^^^^^^^^^^^^^^^ error[region-marker] this marker needs a line of its own
          ; mir-region-end
          ; mir-region-start e
          ; ^^^^^^^^^^^^^^^^^^ error[region-marker] expected
          ; mir-regions are explained in the manual
          ; mir-region-begin f
          ; ^^^^^^^^^^^^^^^^^^ error[region-marker] this region has no
          NOOP ; mir-aux 0",
    );
}

#[test]
fn auxiliaries_count_from_zero_inside_a_region() {
    check_markers(
        "
        bb.0:
          NOOP ; mir-aux 0
          ;      ^^^^^^^^^ error[region-aux] an auxiliary instruction must be in a region
          ; mir-region-begin a
          NOOP ; mir-aux 0
          NOOP ; mir-aux 0
          ;      ^^^^^^^^^ error[region-aux] this region already has a `mir-aux 0`
          NOOP ; mir-aux 4294967295
          ;      ^^^^^^^^^^^^^^^^^^ error[region-aux] this region has no `mir-aux 1`
          NOOP ; mir-aux one
          ;      ^^^^^^^^^^^ error[region-marker] expected `mir-aux N`
          ; mir-region-end",
    );
}

#[test]
fn a_later_format_is_left_alone() {
    check_markers(
        "
        bb.0:
          ; mir-region-end
          ; mir-region-format 2
          ; ^^^^^^^^^^^^^^^^^^^ information[region-format]
          NOOP ; mir-region a b c",
    );
}

#[test]
fn the_action_marks_whole_lines_with_the_line_end_in_use() {
    assert_eq!(mark(&file(PLAIN), "MOV32ri 2", "$edx"), Some(file(&marked())));
    let with_crlf = |source: &str| file(source).replace('\n', "\r\n");
    assert_eq!(mark(&with_crlf(PLAIN), "MOV32ri 2", "$edx"), Some(with_crlf(&marked())));
    let around = mark(&file(&marked()), "$eax", "$esi").expect("an action");
    assert!(around.contains("mir-region-begin region-2") && crate::diagnostics(&document(&around), 9).is_empty());
}

#[test]
fn the_action_does_not_cross_a_marker() {
    assert_eq!(mark(&file(&marked()), "$edx", "$esi"), None);
}

#[test]
fn a_new_region_is_compared_with_the_code_that_was_there() {
    assert_eq!(lenses(&edited(PLAIN, &marked())), "");
    let inside = marked().replace("MOV32ri 3", "IMUL32rri $ecx, 3, implicit-def $eflags");
    assert_eq!(
        regressions(&edited(PLAIN, &inside)),
        ["region region-1 is slower: +3 cycles since opened, from 1 to 4"]
    );
    let outside = marked().replace("MOV32ri 4", "IMUL32rri $ecx, 3, implicit-def $eflags");
    assert_eq!(lenses(&edited(PLAIN, &outside)), "function f: ±0 cycles/call since opened\n");
}

#[test]
fn what_was_erased_from_the_middle_of_a_new_region_counts() {
    let longer = PLAIN.replace("$edx", "$edi = MOV32ri 9\n      $edx");
    expect![[r#"
        function f: ±0 cycles/call since opened · −1 instruction
    "#]]
    .assert_eq(&lenses(&edited(&longer, &marked())));
}
