//! `%eax` for `$eax`, as in assembly and in MIR before LLVM 7.

use mir_model::ir::{Function, RegClass, VReg, VRegName};

use super::{Check, Code, Severity, suggesting};

pub(super) const CODE: Code = Code {
    name: "wrong-sigil",
    severity: Severity::Error,
    summary: "A physical register starts with `$`. With `%` it is a virtual register of that name.",
    example: "bb.0:\n  %0:gr32 = COPY %edi\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    let function = check.function;
    for vreg in function.vregs.ids().filter(|&vreg| is_meant_as_physical(function, vreg)) {
        for site in function.sites(vreg) {
            let range = function.name_range(site);
            let name = &check.text[range][1..];
            let message = "a physical register starts with `$`, not `%`";
            check.report(suggesting(&CODE, &[range], message, &[format!("${name}")]));
        }
    }
}

/// A virtual register may have the name of a physical one, but then it has a class, and a definition if it is read.
pub(in crate::verify) fn is_meant_as_physical(function: &Function, vreg: VReg) -> bool {
    let info = &function.vregs[vreg];
    let VRegName::Text(range) = info.name else { return false };
    let name = &function.text[range][1..];

    (info.class == RegClass::Unstated || function.is_undefined(vreg))
        && (name == "noreg" || function.target().register(name).is_some())
}

#[cfg(test)]
mod tests {
    use mir_testing::check_fix;

    use crate::verify::names::testing::check;

    #[test]
    fn it_is_the_only_complaint() {
        check("
            bb.0:
              %0:gr32 = ADD32rr %edi, $esi, implicit-def %eflags
            ;                   ^^^^ error[wrong-sigil] a physical register starts with `$`, not `%`; did you mean `$edi`?
            ;                                            ^^^^^^^ error[wrong-sigil]
            ");
    }

    #[test]
    fn a_virtual_register_may_have_such_a_name() {
        check(
            "
            bb.0:
              %eax:gr32 = MOV32ri 1
              $eax = COPY %eax
            ",
        );
    }

    #[test]
    fn the_fix_changes_the_sigil() {
        check_fix(
            "bb.0:\n  liveins: $xmm0\n  %0:fr32 = COPY %x<|>mm0",
            "Change to",
            "bb.0:\n  liveins: $xmm0\n  %0:fr32 = COPY $xmm0",
        );
    }
}
