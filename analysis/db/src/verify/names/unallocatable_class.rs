//! A virtual register in a class that the allocator does not use.

use mir_model::ir::RegClass;

use super::{Check, Code, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "unallocatable-class",
    severity: Severity::Warning,
    summary: "The class describes operands or special registers, and no virtual register can have it.",
    example: "bb.0:\n  %0:ccr = IMPLICIT_DEF\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    let function = check.function;
    for vreg in function.vregs.ids() {
        let RegClass::Class(class) = function.vregs[vreg].class else { continue };
        if check.target.is_allocatable(class) {
            continue;
        }
        let name = check.target.class_name(class);

        let of_row = function.vreg_row(vreg).and_then(|row| row.class);
        let mut mentions =
            of_row.into_iter().chain(function.sites(vreg).filter_map(|site| function.register_syntax(site).class));
        if let Some(range) = mentions.find(|&range| check.text[range] == *name) {
            let message =
                format!("in {}, `{name}` is not allocatable, so no virtual register can have it", check.llvm());
            check.report(Diagnostic::new(&CODE, range, message));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::verify::names::testing::check;

    #[test]
    fn flags_are_not_allocatable() {
        check(
            "
            bb.0:
              %0:ccr = IMPLICIT_DEF
            ;    ^^^ warning[unallocatable-class]
              %1:gr32 = COPY %0:ccr
            ",
        );
    }
}
