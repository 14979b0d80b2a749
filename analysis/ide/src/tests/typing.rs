//! What a key does in the middle of typing.

use mir_db::apply_edits;

use crate::testing::{at_cursor, file};
use crate::{Completion, TextEdit};

fn labels(source: &str) -> Vec<String> {
    let (document, offset) = at_cursor(source);
    crate::completions(&document, offset).items.into_iter().map(|item| item.label).collect()
}

#[track_caller]
fn check_completion(source: &str, label: &str, after: &str) {
    let (document, offset) = at_cursor(source);
    let found = crate::completions(&document, offset);
    let Completion { text, indentation, .. } = found.items.into_iter().find(|item| item.label == label).expect(label);
    let edits = indentation.into_iter().chain([TextEdit::replace(found.range, text.unwrap_or(label.into()))]);
    assert_eq!(apply_edits(&document.text(), &edits.collect::<Vec<_>>()).replace("    \n", "\n"), file(after));
}

#[test]
fn a_colon_that_may_end_its_line_opens_no_list() {
    for end in ["bb.7:", "bb.7 (align 4):", "  liveins:", "  successors:", "  NOOP ::"] {
        let source = format!("bb.1:\n{end}<|>");
        assert_eq!(labels(&source), [""; 0], "{end}");
    }
    assert_eq!(labels("bb.0:\n  liveins: $ed<|>"), ["$edi", "$edx"]);
    assert!(labels("bb.0:\n  %0:<|>").contains(&"_".to_owned()));
}

#[test]
fn a_number_is_whole_as_it_is_typed() {
    let body = |last| format!("bb.0:\n  %20:gr32 = IMPLICIT_DEF\n  %a20:gr32 = COPY %20\nbb.10:\n  RET64 {last}<|>");
    assert_eq!(labels(&body("%2")), [""; 0]);
    assert_eq!(labels(&body("%bb.1")), [""; 0]);
    assert_eq!(labels(&body("%a2")), ["%a20"]);
    let (document, offset) = at_cursor(&body("%"));
    let filters = crate::completions(&document, offset).items.into_iter().map(|item| item.filter.unwrap_or(item.label));
    assert_eq!(filters.collect::<Vec<_>>(), ["%", "%a20", "%bb.", "%bb."]);
}

#[test]
fn a_placeholder_offers_what_may_stand_there() {
    check_completion(
        "bb.0:\n  JCC_1 %bb.0, cond<|>, implicit $eflags",
        "5",
        "bb.0:\n  JCC_1 %bb.0, 5, implicit $eflags",
    );
    check_completion("bb.0:\n  $eax = NOT32r gr<|>32", "$ecx", "bb.0:\n  $eax = NOT32r $ecx");
}

#[test]
fn a_list_is_ready_for_its_first_item() {
    check_completion("bb.0:\n  live<|>; none yet", "liveins:", "bb.0:\n  liveins: ; none yet");
    check_completion("bb.0:\n  live<|> $edi", "liveins:", "bb.0:\n  liveins: $edi");
}

#[test]
fn a_flag_that_is_typed_in_front_of_a_word_leaves_the_word() {
    check_completion("bb.0:\n  %1:gr32 = nu<|>ADD32rr %0, %0", "nuw", "bb.0:\n  %1:gr32 = nuw ADD32rr %0, %0");
    check_completion("bb.0:\n  %1:gr32 = nu<|>nsw ADD32rr %0, %0", "nuw", "bb.0:\n  %1:gr32 = nuw nsw ADD32rr %0, %0");
    check_completion("bb.0:\n  RET64 ki<|>$eax", "killed", "bb.0:\n  RET64 killed $eax");
    check_completion("bb.0:\n  %1:gr32 = ADD<|>32ri %0, %0", "ADD32rr", "bb.0:\n  %1:gr32 = ADD32rr %0, %0");
}

#[test]
fn each_snippet_is_offered_where_it_belongs() {
    assert_eq!(labels("fun<|>"), ["function"]);
    assert!(!labels("bb.0:\n  fun<|>").contains(&"function".to_owned()));
    assert!(!labels("---\nname: f<|>").contains(&"function".to_owned()));
    check_completion("bb.4:\n  blo<|>\n  NOOP", "block", "bb.4:\nbb.5:\n\n  NOOP");
}

#[test]
fn a_phi_has_an_input_for_each_predecessor() {
    let diamond = |line| {
        format!("bb.0:\n  JCC_1 %bb.7, 4, implicit undef $eflags\nbb.3:\n  %4:gr32 = IMPLICIT_DEF\nbb.7:\n  {line}")
    };
    check_completion(&diamond("phi<|>"), "PHI", &diamond("%5:class = PHI value, %bb.0, value, %bb.3"));
    check_completion(&diamond("%9:_(s8) = g_ph<|>"), "G_PHI", &diamond("%9:_(s8) = G_PHI value, %bb.0, value, %bb.3"));
}

#[test]
fn labels_and_markers_find_their_columns() {
    let typed = |rest: &str, key| {
        let head = "---\nname: f\nbody: |\n   bb.0:\n     NOOP\n";
        let (document, offset) = at_cursor(&format!("{head}{rest}\n# end"));
        let text = apply_edits(&document.text(), &crate::indentation(&document, offset, key));
        text[head.len()..].trim_end_matches("\n# end\n").to_owned()
    };
    assert_eq!(typed("     bb.1:<|>", ":"), "   bb.1:");
    assert_eq!(typed("     bb.1:\n       <|>", "\n"), "   bb.1:\n     ");
    assert_eq!(typed("     ...<|>", "."), "...");
    assert_eq!(typed("       %0:<|>", ":"), "       %0:");
    assert_eq!(typed("       NOOP\n       <|>", "\n"), "       NOOP\n       ");
}
