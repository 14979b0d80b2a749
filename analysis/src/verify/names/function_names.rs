//! The checks that compare one function with the others. They read names alone, so they need no cache.

use mir_syntax::module::unquote;
use mir_syntax::{TokenKind, line_at, tokens};
use rustc_hash::{FxHashMap, FxHashSet};
use text_size::{TextRange, TextSize};

use super::{redefinition, undefined_ir_name};
use crate::ide::Document;
use crate::ide::diagnostic::Diagnostic;

/// Repeated function names, and globals in a file without an IR module. The ranges are the document's.
pub(crate) fn across_functions(document: &Document) -> Vec<Diagnostic> {
    let (mut found, mut defined, mut reported) = (Vec::new(), FxHashMap::default(), FxHashSet::default());
    for function in (0..document.function_count()).filter(|_| !document.is_dump()) {
        if let Some((name, range)) = document.function_name(function) {
            let first = *defined.entry(name).or_insert(range);
            found.extend((first != range).then(|| redefinition::repeated(name, range, first)));
        }
        // Without a module, LLVM declares each function as it comes to it, and there are no other globals.
        let (start, chunk) = document.function_chunk(function);
        for range in document.module().is_none().then(|| globals(&chunk.text)).into_iter().flatten() {
            let written = &chunk.text[range];
            if !defined.contains_key(&*unquote(&written[1..])) && reported.insert(written) {
                let message =
                    format!("`{written}` is not a function above, and the file has no IR module to declare it");
                found.push(Diagnostic::new(&undefined_ir_name::CODE, range + start, message));
            }
        }
    }
    found
}

/// The globals that a function's text mentions, other than in comments and as intrinsics.
fn globals(text: &str) -> Vec<TextRange> {
    let (mut found, mut done) = (Vec::new(), 0);
    while let Some(at) = memchr::memchr(b'@', &text.as_bytes()[done..]) {
        let line = line_at(text, TextSize::new((done + at) as u32));
        done = line.next;
        let mut before = ["", ""];
        for token in tokens(line.text, line.start).take_while(|token| !matches!(token.text, "#" | "'" | "name")) {
            found.extend((token.kind == TokenKind::Global && before[0] != "intrinsic").then(|| token.range()));
            before = [before[1], token.text];
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ide::testing::document;

    fn messages(source: &str) -> Vec<String> {
        across_functions(&document(source)).into_iter().map(|found| found.message).collect()
    }

    #[test]
    fn a_name_is_defined_once() {
        assert_eq!(messages("---\nname: f\n---\nname: g\n---\nname: 'f'"), ["`f` is already defined"]);
    }

    #[test]
    fn without_a_module_the_globals_are_the_functions_so_far() {
        let body = "KILL @f, @g, @h, @h, intrinsic(@llvm.trap) ; @i";
        let found = messages(&format!("---\nname: f\n# @j\n---\nname: g\nbody: |\n  bb.0:\n    {body}\n---\nname: h"));
        assert_eq!(found, ["`@h` is not a function above, and the file has no IR module to declare it"]);
    }
}
