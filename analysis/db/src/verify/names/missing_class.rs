//! A virtual register whose class is written nowhere.

use mir_model::ir::{Function, RegClass, Site, VReg};
use mir_syntax::ast::RefKind;

use super::{Check, Code, Diagnostic, Severity, TextEdit, is_meant_as_physical};

pub(super) const CODE: Code = Code {
    name: "missing-class",
    severity: Severity::Error,
    summary: "Every virtual register needs a class, a bank or `_`, on an operand or in `registers`.",
    example: "bb.0:\n  %0 = MOV32ri 1\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    let function = check.function;
    if check.may_lack_declarations {
        return;
    }
    for vreg in function.vregs.ids().filter(|&vreg| function.vregs[vreg].class == RegClass::Unstated) {
        let Some(site) = site_to_report(function, vreg) else { continue };
        let written = function.register_syntax(site);
        let message = format!("`{}` has no register class or bank", function.vreg_name(vreg));
        let mut diagnostic = Diagnostic::new(&CODE, written.name, message);
        if let Some(class) = fitting_class(function, site) {
            let edit = TextEdit::insert(written.name.end(), format!(":{class}"));
            diagnostic = diagnostic.with_fix(format!("Add `:{class}`"), [edit]);
        }
        check.report(diagnostic);
    }
    let in_header = check.references(RefKind::VirtualRegister).map(|reference| reference.range);
    let in_header = in_header.filter(|&range| function.vreg_named(&function.text[range]).is_none());
    for range in in_header.filter(|&range| function.target().register(&function.text[range][1..]).is_none()) {
        let message =
            format!("`{}` has no register class or bank, and no instruction mentions it", &function.text[range]);
        check.report(Diagnostic::new(&CODE, range, message));
    }
}

/// Its first definition. One that is read and never defined is reported as that instead.
fn site_to_report(function: &Function, vreg: VReg) -> Option<Site> {
    let has_other_cause = is_meant_as_physical(function, vreg)
        || function.is_undefined(vreg)
        || function.sites(vreg).any(|site| function.instr_syntax(site.instr).is_broken);
    if has_other_cause { None } else { function.sites(vreg).next() }
}

/// What the opcode asks for, or `_` for a register with a type.
fn fitting_class(function: &Function, site: Site) -> Option<&'static str> {
    let operand = function.reg_at(site);
    if operand.is_partial() || operand.is_implicit() {
        return None;
    }
    let target = function.target();
    let class = function.subtarget.operand_class(function.instrs[site.instr].opcode?, site.index as usize);
    let class = class.filter(|&class| target.is_allocatable(class)).map(|class| target.class_name(class));
    class.or(function.register_syntax(site).ty.map(|_| "_"))
}

#[cfg(test)]
mod tests {
    use mir_testing::check_fix;

    use crate::verify::names::testing::check;

    #[test]
    fn any_mention_may_give_the_class() {
        check(
            "
            bb.0:
              %0 = MOV32ri 1
            ; ^^ error[missing-class] `%0` has no register class or bank
              %1 = COPY %0
              $eax = COPY %1:gr32
              $eax = COPY undef %2
            ;                   ^^ error[missing-class]
              $eax = COPY %3
            ",
        );
    }

    #[test]
    fn the_fix_takes_the_class_from_the_opcode() {
        check_fix("bb.0:\n  %<|>0 = MOV32ri 1", "Add `:gr32`", "bb.0:\n  %0:gr32 = MOV32ri 1");
    }
}
