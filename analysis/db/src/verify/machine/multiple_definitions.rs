//! A second or partial definition in a function that declares SSA form.

use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "multiple-definitions",
    severity: Severity::Error,
    summary: "A function with `isSSA: true` defines a virtual register twice, or defines only a part of one.",
    example: "# RUN: llc -mtriple=x86_64-- %s\n---\nname: f\nisSSA: true\nbody: |\n  bb.0:\n    %0:gr32 = MOV32ri 1\n    \
              %0:gr32 = MOV32ri 2\n",
};

pub(super) fn check(cx: &Context<'_>, out: &mut Vec<Diagnostic>) {
    let function = cx.function;
    if function.syntax.properties.is_ssa != Some(true) {
        return;
    }
    for vreg in function.vregs.ids() {
        let mut defs = function.defs(vreg).iter().copied().filter(|site| !cx.is_opaque[site.instr]);
        let Some(first) = defs.next() else { continue };
        let name = function.vreg_name(vreg);
        if let Some(second) = defs.next() {
            let message = format!("`{name}` is defined again in a function in SSA form");
            let found = cx.report(&CODE, function.name_range(second), message);
            out.push(found.with_related(cx.function.name_range(first), "the first definition"));
        } else if function.reg_at(first).subreg.is_some() && !function.syntax.is_dump {
            let message = format!("only a part of `{name}` is defined, in a function in SSA form");
            out.push(cx.report(&CODE, cx.function.name_range(first), message));
        }
    }
}

#[cfg(test)]
mod tests {
    use mir_testing::check_verifier;

    #[test]
    fn only_declared_ssa_form_forbids_them() {
        check_verifier(
            "
            # RUN: llc -mtriple=x86_64-- %s
            ---
            name: f
            isSSA: true
            body: |
              bb.0:
                %0:gr32 = MOV32ri 1
                %0:gr32 = MOV32ri 2
              ; ^^ error[multiple-definitions] `%0` is defined again
            ",
        );
        check_verifier(
            "
            bb.0:
              %0:gr32 = MOV32ri 1
              %0:gr32 = MOV32ri 2
            ",
        );
    }
}
