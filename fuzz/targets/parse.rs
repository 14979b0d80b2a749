//! Any text splits into chunks that cover it, and each parses as every kind, with ranges that lie in it.
#![no_main]

use mir_syntax::module::{Locals, Module};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let chunks: Vec<_> = mir_syntax::split(text).into_iter().map(|piece| &text[piece.range]).collect();
    assert_eq!(chunks.concat(), text);
    for chunk in chunks {
        for function in [mir_syntax::parse_function(chunk), mir_syntax::parse_dumped(chunk)] {
            let diagnostics = function.diagnostics.iter().map(|diagnostic| diagnostic.range);
            let operands = function.operands.iter().map(|operand| operand.range);
            let references = function.references.iter().map(|reference| reference.range);
            let mut ranges = diagnostics.chain(operands).chain(references);
            assert!(ranges.all(|range| chunk.get(range.start().into()..range.end().into()).is_some()));
        }
        for definition in Module::parse(chunk).globals.iter().filter_map(|global| global.definition) {
            Locals::parse(chunk, definition);
        }
        mir_syntax::lit::run_lines(mir_syntax::lit::directives(chunk).iter().map(|it| (it.range, it)));
        mir_syntax::bad_code::reports(chunk);
        mir_syntax::spellings::spellings(chunk, || 0.into());
        mir_syntax::banner_at_end(chunk);
    }
});
