//! Text as it is while being typed, and as other editors save it.

use mir_syntax::module::{Locals, Module};
use mir_syntax::{lit, parse_dumped, split};

use super::Parsed;
use super::module::MODULE;
use super::operands::OPERANDS;

const FUNCTION: &str = "---
name: 'fé'
registers:
  - { id: 0, class: gr32, preferred-register: '' }
stack:
  - { id: 0, name: \"é\", size: 4 }
body: |
  bb.0.é (align 4):
    successors: %bb.0(0x80000000)
    liveins: $a:0x1
    BUNDLE implicit-def $b { ; é
      %1:_(<2 x s32>) = nsw OP %0.lo(tied-def 0), debug-location !1 :: (load (s8) from %ir.\"é\" + 1, basealign 2)
    }
...
";

fn prefixes(text: &str) -> impl Iterator<Item = &str> {
    (0..=text.len()).filter_map(|end| text.get(..end))
}

#[test]
fn every_prefix_of_a_function_parses_with_ranges_inside_it() {
    let lines = OPERANDS.iter().map(|(operand, _)| format!("body: |\n  bb.0:\n    OP {operand}"));
    for whole in lines.chain([FUNCTION.to_owned()]) {
        for text in prefixes(&whole) {
            let parsed = Parsed::new(text);
            let diagnostics = parsed.function.diagnostics.iter();
            let ranges = diagnostics
                .flat_map(|diagnostic| [Some(diagnostic.range), diagnostic.fix.as_ref().map(|fix| fix.range)]);
            let mut ranges = ranges.flatten().chain(parsed.function.references.iter().map(|reference| reference.range));
            assert!(ranges.all(|range| text.get(std::ops::Range::<usize>::from(range)).is_some()), "{text}");
        }
    }
}

#[test]
fn every_prefix_of_a_file_is_covered_by_its_chunks() {
    let whole = format!(
        "# RUN: llc -mcpu \\\n{MODULE}# Machine code for function f: IsSSA\n  fi#-1: size=4\n0B\tbb.0:\n  RET\n"
    );
    for text in prefixes(&whole) {
        let chunks: Vec<_> = split(text).into_iter().map(|piece| &text[piece.range]).collect();
        assert_eq!(chunks.concat(), text);
        assert!(
            chunks.iter().all(|chunk| parse_dumped(chunk).diagnostics.is_empty()) && lit::directives(text).len() <= 1
        );
        for definition in Module::parse(text).globals.iter().filter_map(|global| global.definition) {
            assert!(Locals::parse(text, definition).get("p").is_some());
        }
    }
}

#[test]
fn line_ends_and_trailing_blanks_change_nothing() {
    let summary = |parsed: &Parsed| {
        let function = &parsed.function;
        let operands = function.operands.iter().map(|operand| operand.range);
        let ranges = operands.chain(function.references.iter().map(|reference| reference.range));
        let texts: Vec<_> =
            ranges.chain(function.registers.iter().map(|row| row.range)).map(|r| &parsed.text[r]).collect();
        format!("{} {:?} {:?} {texts:?}", function.name, parsed.opcodes(), parsed.diagnostics())
    };
    let clean = Parsed::new(FUNCTION);
    assert_eq!(clean.diagnostics(), [""; 0]);
    for line_end in ["\r\n", "\r", " \t\n"] {
        assert_eq!(summary(&Parsed::new(&FUNCTION.replace('\n', line_end))), summary(&clean));
    }
}
