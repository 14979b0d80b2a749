//! Cutting a text into chunks.

use mir_syntax::ChunkKind::{self, *};
use mir_syntax::{function_name, split};

#[track_caller]
fn check(chunks: &[(&str, ChunkKind)]) {
    let text: String = chunks.iter().map(|chunk| chunk.0).collect();
    let found: Vec<_> = split(&text).into_iter().map(|piece| (&text[piece.range], piece.kind)).collect();
    assert_eq!(found, chunks);
}

#[test]
fn markers_separate_documents() {
    check(&[
        ("# RUN: llc %s\n", Blank),
        ("--- |\n  declare void @g()\n...\n", Module),
        ("\n", Blank),
        ("---\nname: f\n", Function),
        ("--- # second\nbody: |\n  bb.0:\n...\n", Function),
        ("stray\n", Text),
    ]);
}

#[test]
fn a_function_may_follow_the_module_without_a_marker() {
    check(&[("--- |\n  name:\n", Module), ("name: f\n", Function), ("---\nalignment: 4\nname: g\n", Function)]);
}

#[test]
fn a_dump_is_banners_and_functions() {
    check(&[
        ("# *** IR Dump After A (a) ***:\n", Banner),
        ("# Machine code for function f: IsSSA\n\nbb.0:\n# End machine code for function f.\n", Dumped),
        ("a log line\n", Text),
    ]);
}

#[test]
fn a_name_is_found_without_its_quotes() {
    let text = "---\nalignment: 4\nname: 'a: b' # note\n";
    let (name, range) = function_name(text, Function).expect("a name");
    assert_eq!((name.as_str(), &text[range]), ("a: b", "a: b"));
}

#[test]
fn a_dumped_bundle_opens_after_its_source_location() {
    use mir_syntax::ast::Bundle;
    let body = "bb.0:\n  BUNDLE debug-location !4; a.c:4:1 {\n    NOOP; a.c:4:2\n  }\n  RET\n";
    let function = mir_syntax::parse_dumped(&format!("# Machine code for function f: \n{body}"));
    let bundles: Vec<_> = function.instrs.iter().map(|instr| instr.bundle).collect();
    assert_eq!(bundles, [Bundle::Header, Bundle::Inside, Bundle::Outside]);
}
