//! A register class or bank that the target lacks.

use mir_model::ir::RegClass;
use mir_syntax::{TextRange, span};

use super::{Check, Code, Diagnostic, Severity, TextEdit, Vocabulary};

pub(super) const CODE: Code = Code {
    name: "unknown-class",
    severity: Severity::Warning,
    summary: "The target has no such register class or bank. Their names are in lower case.",
    example: "bb.0:\n  %0:gr23 = MOV32ri 1\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    let rows = check.syntax.registers.iter().filter_map(|row| row.class.filter(|class| !class.is_empty()));
    let operands = check.function.annotated_operands().filter_map(|(written, _)| written.class);
    let mut last_known = "_";
    for range in rows.chain(operands) {
        if &check.text[range] == last_known {
            continue;
        }
        if RegClass::resolve(check.text, range, check.target) == RegClass::Unknown(range) {
            report(check, range);
        } else {
            last_known = &check.text[range];
        }
    }
}

fn report(check: &mut Check<'_>, range: TextRange) {
    let name = &check.text[range];
    let before = &check.text[..range.start().into()];
    // LLVM's own manual still writes a sub-register index after a colon.
    if before.ends_with(':') && check.target.subreg_index(name).is_some() {
        let colon = span(before.len() - 1, 1);
        let diagnostic =
            Diagnostic::new(&CODE, range, format!("`{name}` is a sub-register index, which follows `.`, not `:`"));
        check.report(
            diagnostic.with_severity(Severity::Error).with_fix("Change to `.`", [TextEdit::replace(colon, ".")]),
        );
    } else {
        check.unknown_in(Vocabulary::ClassesAndBanks, &CODE, &check.of_target("register class or bank"), range, "");
    }
}

#[cfg(test)]
mod tests {
    use crate::verify::names::testing::check_with;

    #[test]
    fn rows_and_operands_are_checked_and_nothing_follows_from_them() {
        check_with(
            "",
            "
            registers:
              - { id: 0, class: GR32 }
              #                 ^^^^ warning[unknown-class]
            body: |
              bb.0:
                %0:gr32 = MOV32ri 1
                %1:gr23 = COPY %0
              ;    ^^^^ warning[unknown-class]
                %2:gpr(s32) = COPY %1:sub_8bit
              ;                       ^^^^^^^^ error[unknown-class] `sub_8bit` is a sub-register index
            ",
        );
    }
}
