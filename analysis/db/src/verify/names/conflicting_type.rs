//! A virtual register with two GlobalISel types.

use mir_model::ir::Site;

use super::{Check, Code, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "conflicting-type",
    severity: Severity::Error,
    summary: "A virtual register has one type, wherever it is written.",
    example: "bb.0:\n  %0:_(s32) = G_IMPLICIT_DEF\n  %1:_(s32) = COPY %0(s64)\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    let function = check.function;
    let conflicts = function.annotated_operands().filter_map(|(written, operand)| {
        let here = written.ty?;
        let vreg = operand.vreg()?;
        let first = function.vregs[vreg].ty.filter(|&first| !first.matches(here))?;
        Some(((vreg, first, here), written.name))
    });
    check.report_once_each(conflicts, |_, (vreg, first, here), ranges| {
        let name = function.vreg_name(vreg);
        let diagnostic = Diagnostic::new(&CODE, ranges[0], format!("`{name}` is `{here}` here, but `{first}` above"));
        let typed = |sites: &[Site]| {
            sites.iter().map(|&site| function.register_syntax(site)).find(|register| register.ty.is_some())
        };
        let stated = [typed(function.defs(vreg)), typed(function.uses(vreg))].into_iter().flatten();
        let stated = stated.map(|register| register.name).min_by_key(|name| name.start());
        diagnostic.with_each_related(stated, &format!("`{name}` is `{first}` here"))
    });
}

#[cfg(test)]
mod tests {
    use crate::verify::names::testing::check;

    #[test]
    fn the_first_type_holds() {
        check(
            "
            bb.0:
              %0:_(s32) = G_IMPLICIT_DEF
              %1:_(s32) = G_ADD %0(s32), %0(s64)
            ;                            ^^ error[conflicting-type] `%0` is `s64` here, but `s32` above
              %2:_(s32) = G_ADD %0(s64), %1(<1 x s32>)
            ",
        );
    }
}
