//! Each feature on inline MIR, and all of them at every offset of broken text.

mod assembly;
mod authoring;
mod decoding;
mod diff;
mod effects;
mod invariants;
mod navigation;
mod spills;
mod structure;
mod typing;
mod writing;

use mir_db::{Document, apply_edits};
use mir_syntax::{TextRange, TextSize};

use super::Symbol;
use crate::testing::{document, file};

/// A file with one of everything that has a name.
const WHOLE_FILE: &str = r#"
    # RUN: llc -mtriple=x86_64-- %s
    # A second comment.
    --- |
      @"größe" = global i32 0
      define void @f(ptr %p) {
      entry:
        call void @g(), !dbg !3
        ret void
      }
      declare void @g()
      !3 = !DILocation(line: 4)
    ...
    ---
    name: f
    tracksRegLiveness: true
    registers:
      - { id: 4, class: gr64 }
      - { id: 2, class: gr32, preferred-register: '%4' }
    liveins:
      - { reg: '$rdi', virtual-reg: '%4' }
    stack:
      - { id: 0, name: '', size: 4, alignment: 4 }
    constants:
      - id: 0
        value: i32 7
    jumpTable:
      kind: block-address
      entries:
        - id: 0
          blocks: [ '%bb.5' ]
    body: |
      ; CHECK: %4
      ; CHECK-NEXT: @g
      bb.3.entry:
        liveins: $rdi
        %4 = COPY $rdi
        %2 = MOV32rm %4, 1, $noreg, 0, $noreg :: (load (s32) from %ir.p)
        MOV32mr %stack.0, 1, $noreg, 0, $noreg, %2
        %sum:gr32 = MOV32rm $rip, 1, $noreg, %const.0, $noreg
        MOV32mr $rip, 1, $noreg, @"gr\C3\B6\C3\9Fe", $noreg, %sum
        CALL64pcrel32 @g, csr_64, implicit $rsp, implicit $ssp, debug-location !3
      bb.5:
        successors: %bb.5
        JMP64m $noreg, 8, %4, %jump-table.0, $noreg
    ...
"#;

const DUMP: &str = "\
# *** IR Dump After Early Tail Duplication (early-tailduplication) ***:
# Machine code for function f: IsSSA, TracksLiveness
Frame Objects:
  fi#0: size=4, align=4, at location [SP+8]

0B\tbb.0.entry:
\t  liveins: $edi
16B\t  %0:gr32 = COPY $edi
32B\t  MOV32mr %stack.0, 1, $noreg, 0, $noreg, %0:gr32

# End machine code for function f.

# *** IR Dump After Early Tail Duplication (early-tailduplication) ***:
# Machine code for function g: IsSSA, TracksLiveness

bb.0:
  RET 0

# End machine code for function g.

# *** IR Dump After Optimize machine instruction PHIs (opt-phis) ***:
# Machine code for function g: IsSSA, TracksLiveness

bb.0:
  RET 0
";

/// `source` with a cursor after the first `before` in it.
fn with_cursor(source: &str, before: &str) -> String {
    assert!(source.contains(before), "no `{before}`");
    source.replacen(before, &format!("{before}<|>"), 1)
}

fn assert_nested(symbols: &[Symbol], within: TextRange, depth: usize) {
    for symbol in symbols {
        assert!(depth <= 16 && !symbol.name.trim().is_empty());
        assert!(within.contains_range(symbol.range) && symbol.range.contains_range(symbol.selection), "{symbol:?}");
        assert_nested(&symbol.children, symbol.range, depth + 1);
    }
}

fn ask_everything(document: &Document, text: &str, offset: TextSize) {
    let check = |range: TextRange| assert!(text.get(std::ops::Range::from(range)).is_some(), "{range:?} in {text}");
    document.definitions(offset).into_iter().chain(document.prepare_rename(offset)).for_each(check);
    document.occurrences(offset).iter().for_each(|found| check(found.range));
    crate::highlights(document, TextRange::empty(offset)).iter().for_each(|found| check(found.range));
    crate::hover(document, offset).iter().for_each(|found| check(found.range));
    let replaced = crate::completions(document, offset).range;
    assert!(replaced.contains_inclusive(offset) && !text[replaced].contains(['\n', '\r']));
    if let Some(signature) = crate::signature(document, offset) {
        assert!(signature.active.is_none_or(|active| active < signature.parameters.len()));
    }
    // Applying edits panics where they overlap.
    let renames = ["77", "fresh"].into_iter().filter_map(|name| document.rename(offset, name).ok());
    let actions = crate::actions(document, TextRange::empty(offset)).into_iter().map(|action| action.fix.edits);
    renames.chain(actions).for_each(|edits| _ = apply_edits(text, &edits));
}

#[test]
fn every_request_is_answered_at_every_offset() {
    let whole = file(WHOLE_FILE);
    for text in [format!("\u{feff}{}", whole.replace('\n', "\r\n")), whole, DUMP.into(), String::new()] {
        let document = Document::new(&*text, document("").options);
        for offset in (0..=text.len()).filter(|&offset| text.is_char_boundary(offset)) {
            ask_everything(&document, &text, TextSize::new(offset as u32));
        }
    }
}

#[test]
fn every_request_is_answered_while_the_text_is_typed_or_damaged() {
    const MISTAKES: [&str; 12] = ["", "\n", "%", "$", ":", "{", "é", ".", "(", "'", ", ", "\nbb."];
    for whole in [file(WHOLE_FILE), DUMP.into()] {
        for (at, _) in whole.char_indices() {
            let mistake = MISTAKES[at % MISTAKES.len()];
            let rest = if at % 5 == 0 { "" } else { &whole[whole.ceil_char_boundary(at + at % 3)..] };
            let text = format!("{}{mistake}{rest}", &whole[..at]);
            let document = Document::new(&*text, document("").options);
            ask_everything(&document, &text, TextSize::new((at + mistake.len()) as u32));
            assert_nested(&crate::outline(&document), document.range(), 1);
            assert!(document.folds().iter().all(|fold| document.range().contains_range(fold.range)));
            assert!(
                crate::highlights(&document, document.range()).is_sorted_by(|a, b| a.range.end() <= b.range.start())
            );
        }
    }
}

#[test]
fn facts_outlast_settings_that_only_choose_what_is_shown() {
    let mut document = crate::testing::document("bb.0:\n  RET64");
    let before = document.clone();
    let facts: &mir_passes::Facts = &before.view(0);
    document.set_options(std::sync::Arc::default());
    crate::hints(&document, document.range(), crate::Hints::all());
    assert!(std::ptr::eq(facts, &*document.view(0)));
    document.set_options(mir_db::Options { cse_mode: mir_db::CseMode::Constants, ..Default::default() }.into());
    assert!(!std::ptr::eq(facts, &*document.view(0)));
}
