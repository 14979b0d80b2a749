//! A definition of a generic virtual register without its type.

use mir_model::ids::IdVec;
use mir_model::ir::{RegClass, VReg};

use super::{Check, Code, Diagnostic, Severity, TextEdit};

pub(super) const CODE: Code = Code {
    name: "missing-type",
    severity: Severity::Error,
    summary: "Each definition of a register with a bank or `_` says its type.",
    example: "bb.0:\n  %0:_ = G_IMPLICIT_DEF\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    let function = check.function;
    let is_generic = |vreg| matches!(function.vregs[vreg].class, RegClass::Generic | RegClass::Bank(_));
    if !function.vregs.ids().any(is_generic) {
        return;
    }
    // LLVM asks for a type only once it has read that the register is generic.
    let mut is_stated = IdVec::<VReg, _>::filled(function.vregs.len(), false);
    for (written, operand) in function.register_operands() {
        let Some(vreg) = operand.vreg().filter(|&vreg| is_generic(vreg)) else { continue };
        let info = &function.vregs[vreg];
        is_stated[vreg] |= written.class.is_some() || info.row.is_some();
        let conflicts = |class| RegClass::resolve(check.text, class, check.target) != info.class;
        if !operand.is_def() || written.ty.is_some() || !is_stated[vreg] || written.class.is_some_and(conflicts) {
            continue;
        }
        let name = function.vreg_name(vreg);
        let message = format!("`{name}` is generic, so its definition needs a type such as `(s32)`");
        let mut diagnostic = Diagnostic::new(&CODE, written.name, message);
        if let Some(ty) = info.ty {
            let end = written.class.or(written.subreg).unwrap_or(written.name).end();
            diagnostic = diagnostic.with_fix(format!("Add `({ty})`"), [TextEdit::insert(end, format!("({ty})"))]);
        }
        check.report(diagnostic);
    }
}

#[cfg(test)]
mod tests {
    use mir_testing::check_fix;

    use crate::verify::names::testing::check;

    #[test]
    fn only_definitions_need_a_type() {
        check(
            "
            bb.0:
              %0:_ = G_IMPLICIT_DEF
            ; ^^ error[missing-type]
              %1:gpr(s32) = COPY %0
              %2:gr32 = COPY %1
            ",
        );
    }

    #[test]
    fn the_fix_takes_the_type_from_a_use() {
        check_fix(
            "bb.0:\n  %<|>0:_ = G_IMPLICIT_DEF\n  $eax = COPY %0(s32)",
            "Add `(s32)`",
            "bb.0:\n  %0:_(s32) = G_IMPLICIT_DEF\n  $eax = COPY %0(s32)",
        );
    }
}
