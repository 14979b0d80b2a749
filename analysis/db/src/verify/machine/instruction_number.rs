//! A `debug-instr-number` that debug instructions could not refer to.

use std::cell::LazyCell;

use mir_model::target::InstrFlags;
use mir_syntax::TextRange;
use mir_syntax::ast::AttachmentKind;
use rustc_hash::FxHashMap;

use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "instruction-number",
    severity: Severity::Warning,
    summary: "A `debug-instr-number` is on an instruction that emits no code, or is used twice in a function with debug \
              information.",
    example: "bb.0:\n  $eax = IMPLICIT_DEF debug-instr-number 1\n",
};

pub(super) fn check(cx: &Context<'_>, out: &mut Vec<Diagnostic>) {
    let function = cx.function;
    let mut first = FxHashMap::default();
    let has_debug_info = LazyCell::new(|| has_subprogram(cx));
    let numbers = function.syntax.attachments.iter().filter(|it| matches!(it.kind, AttachmentKind::InstrNumber(_)));
    let numbered = numbers.filter_map(|it| function.instrs_in(TextRange::empty(it.range.start())).next_back());
    for instr in numbered.filter(|&instr| !cx.is_opaque[instr]) {
        let Some((number, range)) = function.instr_number(instr) else { continue };
        let earlier = *first.entry(number).or_insert(range);
        if function.instrs[instr].flags.contains(InstrFlags::META) {
            let message = format!("`{}` emits no code, so it cannot be numbered", function.opcode_name(instr));
            out.push(cx.report(&CODE, range, message));
        } else if earlier != range && *has_debug_info {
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
    use mir_testing::check_verifier;

    #[test]
    fn an_instruction_without_code_has_no_number() {
        check_verifier(
            "
            bb.0:
              $eax = IMPLICIT_DEF debug-instr-number 1
            ;                     ^^^^^^^^^^^^^^^^^^^^ warning[instruction-number]
              $ecx = MOV32ri 1, debug-instr-number 2
            ",
        );
    }
}
