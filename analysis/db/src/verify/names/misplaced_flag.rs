//! A flag on something that cannot have it.

use mir_syntax::ast::{MiFlags, OperandKind, RefKind, RegFlags};
use mir_syntax::tokens;

use super::{Check, Code, Diagnostic, Severity, TextEdit};
use crate::edit::text::delete_word;

pub(super) const CODE: Code = Code {
    name: "misplaced-flag",
    severity: Severity::Error,
    summary: "Only a definition can be `dead`, only a use can be `killed`, and an instruction's flags go just before its opcode.",
    example: "bb.0:\n  killed $eax = MOV32ri 1\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    let function = check.function;
    let flagged =
        function.instrs.entries().filter(|(_, it)| it.reg_flags.intersects(RegFlags::DEAD | RegFlags::KILLED));
    for operand in flagged.flat_map(|(id, _)| function.operand_syntax(id)) {
        let OperandKind::Register(register) = &operand.kind else { continue };
        let (flag, wrong, right, message) = match register.flags.contains(RegFlags::DEF) {
            true => (RegFlags::KILLED, "killed", "dead", "a definition cannot be `killed`; an unused one is `dead`"),
            false => (RegFlags::DEAD, "dead", "killed", "a use cannot be `dead`; a last use is `killed`"),
        };
        // A misspelt flag may be the one that makes it a definition.
        if !register.flags.contains(flag) || !check.syntax.references_in(operand.range).is_empty() {
            continue;
        }
        if let Some(word) = tokens(&check.text[operand.range], operand.range.start().into()).find(|t| t.text == wrong) {
            let mut diagnostic = Diagnostic::new(&CODE, word.range(), message)
                .with_fix(format!("Remove `{wrong}`"), [delete_word(check.text, word.range())]);
            if !register.flags.contains(RegFlags::DEAD | RegFlags::KILLED) {
                diagnostic =
                    diagnostic.with_fix(format!("Change to `{right}`"), [TextEdit::replace(word.range(), right)]);
            }
            check.report(diagnostic);
        }
    }
    for range in check.references(RefKind::UnknownRegisterFlag).map(|reference| reference.range) {
        let word = &check.text[range];
        if let (Some(_), Some(instr)) = (MiFlags::from_word(word), check.function.instrs_in(range).next()) {
            let opcode = check.function.instr_syntax(instr).opcode;
            let edits = vec![delete_word(check.text, range), TextEdit::insert(opcode.start(), format!("{word} "))];
            let message = format!("`{word}` is a flag of the instruction, and goes just before the opcode");
            let title = format!("Move `{word}` before the opcode");
            check.report(Diagnostic::new(&CODE, range, message).with_fix(title, edits));
        }
    }
}

#[cfg(test)]
mod tests {
    use mir_testing::check_fix;

    use crate::verify::names::testing::check;

    #[test]
    fn dead_uses_and_killed_definitions() {
        check(
            "
            bb.0:
              killed $eax = COPY dead $edi
            ; ^^^^^^ error[misplaced-flag] a definition cannot be `killed`
            ;                    ^^^^ error[misplaced-flag] a use cannot be `dead`
              dead $eax = ADD32rr killed $eax, $eax, implicit-def dead $eflags
            ",
        );
    }

    #[test]
    fn an_instruction_flag_is_moved() {
        check_fix("bb.0:\n  frame-<|>setup $eax = MOV32ri 1", "Move", "bb.0:\n  $eax = frame-setup MOV32ri 1");
    }

    #[test]
    fn a_register_flag_is_removed() {
        check_fix("bb.0:\n  kil<|>led $eax = MOV32ri 1", "Remove `killed`", "bb.0:\n  $eax = MOV32ri 1");
    }
}
