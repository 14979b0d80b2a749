//! A virtual register with two classes or banks.

use mir_model::ids::IdVec;
use mir_model::ir::{RegClass, VReg};

use super::{Check, Code, Diagnostic, Severity, TextEdit};

pub(super) const CODE: Code = Code {
    name: "conflicting-class",
    severity: Severity::Error,
    summary: "A virtual register has one class or bank, wherever it is written.",
    example: "bb.0:\n  %0:gr32 = MOV32ri 1\n  $rax = COPY %0:gr64\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    let function = check.function;
    let text = check.text;
    let target = check.target;
    let mut firsts: IdVec<VReg, _> = function.vregs.ids().map(|vreg| function.vreg_row(vreg)?.class).collect();
    let is_misspelt = |range| target.is_known() && RegClass::resolve(text, range, target) == RegClass::Unknown(range);
    let mut conflicts = Vec::new();
    for (written, operand) in function.annotated_operands() {
        let (Some(class), Some(vreg)) = (written.class, operand.vreg()) else { continue };
        let first = *firsts[vreg].get_or_insert(class);
        if text[first] != text[class] && !is_misspelt(first) && !is_misspelt(class) && !check.is_on_broken_line(first) {
            conflicts.push(((vreg, first), class));
        }
    }
    check.report_once_each(conflicts, |_, (vreg, first), ranges| {
        let name = function.vreg_name(vreg);
        let stated = &text[first];
        Diagnostic::new(&CODE, ranges[0], format!("`{name}` is `{}` here, but `{stated}` above", &text[ranges[0]]))
            .with_related(first, format!("`{name}` is `{stated}` here"))
            .with_fix(format!("Change to `{stated}`"), ranges.iter().map(|&range| TextEdit::replace(range, stated)))
    });
}

#[cfg(test)]
mod tests {
    use crate::verify::names::testing::check_with;

    #[test]
    fn the_first_statement_holds() {
        check_with(
            "",
            "
            registers:
              - { id: 0, class: gr32 }
            body: |
              bb.0:
                %0:gr64 = MOV32ri 1
              ;    ^^^^ error[conflicting-class] `%0` is `gr64` here, but `gr32` above
                %1:gr32 = COPY %0:gr64
                %2:gr32 = COPY %1:gr32
            ",
        );
    }
}
