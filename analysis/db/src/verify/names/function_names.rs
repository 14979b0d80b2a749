//! The checks that compare one function with the others. They read names alone, so they need no cache.

use mir_syntax::module::unquote;
use mir_syntax::{TextRange, TextSize, TokenKind, line_at, tokens};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Diagnostic, redefinition, undefined_ir_name};

/// Repeated function names, and globals in a file without an IR module. The ranges are the document's.
///
/// Each function comes as its offset, its text and its name.
pub(crate) fn across_functions<'a>(
    functions: impl Iterator<Item = (TextSize, &'a str, Option<(&'a str, TextRange)>)>,
    has_module: bool,
) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let mut defined = FxHashMap::default();
    let mut reported = FxHashSet::default();
    for (start, text, name) in functions {
        if let Some((name, range)) = name {
            let first = *defined.entry(name).or_insert(range);
            found.extend((first != range).then(|| redefinition::repeated(name, range, first)));
        }
        // Without a module, LLVM declares each function as it comes to it, and there are no other globals.
        for range in if has_module { Vec::new() } else { globals(text) } {
            let written = &text[range];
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
    let mut found = Vec::new();
    let mut done = 0;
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

    use mir_testing::document;

    fn messages(source: &str) -> Vec<String> {
        let all = mir_testing::faults(&document(source)).into_iter();
        all.filter(|found| matches!(found.code, "redefinition" | "undefined-ir-name"))
            .map(|found| found.message)
            .collect()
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
