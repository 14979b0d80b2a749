//! A virtual register in a class that the allocator does not use.

use super::check::Check;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::ir::RegClass;

pub(super) const CODE: Code = Code {
    name: "unallocatable-class",
    severity: Severity::Warning,
    summary: "The class describes operands or special registers, and no virtual register can have it.",
    example: "bb.0:\n  %0:ccr = IMPLICIT_DEF\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    let (function, target) = (check.function, check.target);
    for vreg in function.vregs.ids() {
        let info = &function.vregs[vreg];
        let RegClass::Class(class) = info.class else { continue };
        if target.is_allocatable(class) {
            continue;
        }
        let name = target.class_name(class);
        let sites = function.defs(vreg).iter().chain(function.uses(vreg));
        let of_row = info.row.and_then(|row| check.syntax.registers[row as usize].class);
        let mut mentions = of_row.into_iter().chain(sites.filter_map(|&site| function.register_syntax(site).class));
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
