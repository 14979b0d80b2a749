//! A `debug-instr-number` that debug instructions could not refer to.

use memchr::memmem;
use mir_syntax::span;
use rustc_hash::FxHashMap;

use super::context::Context;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::target::InstrFlags;

pub(super) const CODE: Code = Code {
    name: "instruction-number",
    severity: Severity::Warning,
    summary: "A `debug-instr-number` is on an instruction that emits no code, or is used twice in a function with debug \
              information.",
    example: "bb.0:\n  $eax = IMPLICIT_DEF debug-instr-number 1\n",
};

const KEYWORD: &str = "debug-instr-number ";

pub(super) fn check(cx: &Context<'_>, out: &mut Vec<Diagnostic>) {
    let function = cx.function;
    let Some(body) = function.syntax.body else { return };
    let (mut first, mut has_debug_info) = (FxHashMap::default(), None);
    for start in memmem::find_iter(cx.text(body).as_bytes(), KEYWORD).map(|at| at + usize::from(body.start())) {
        let rest = &function.text[start + KEYWORD.len()..];
        let number = &rest[..rest.bytes().take_while(u8::is_ascii_digit).count()];
        let range = span(start, KEYWORD.len() + number.len());
        let Some(instr) = function.instrs_in(range).next().filter(|&instr| !cx.is_opaque[instr]) else { continue };
        if matches!(number, "" | "0") {
            continue;
        }
        let earlier = *first.entry(number).or_insert(range);
        if function.instrs[instr].flags.contains(InstrFlags::META) {
            let message = format!("`{}` emits no code, so it cannot be numbered", function.opcode_name(instr));
            out.push(cx.report(&CODE, range, message));
        } else if earlier != range && *has_debug_info.get_or_insert_with(|| has_subprogram(cx)) {
            let found = cx.report(&CODE, range, format!("only one instruction can have the number {number}"));
            out.push(found.with_related(earlier, "the first"));
        }
    }
}

fn has_subprogram(cx: &Context<'_>) -> bool {
    let signature =
        cx.module.and_then(|(module, text)| text[module.global(&cx.function.syntax.name)?.definition?].lines().next());
    signature.is_some_and(|signature| signature.contains("!dbg"))
}

#[cfg(test)]
mod tests {
    use crate::testing::check_faults;

    #[test]
    fn an_instruction_without_code_has_no_number() {
        check_faults(
            "
            bb.0:
              $eax = IMPLICIT_DEF debug-instr-number 1
            ;                     ^^^^^^^^^^^^^^^^^^^^ warning[instruction-number]
              $ecx = MOV32ri 1, debug-instr-number 2
            ",
        );
    }
}
