//! An opcode that the target lacks.

use super::{Check, Code, Severity, Vocabulary};

pub(super) const CODE: Code = Code {
    name: "unknown-opcode",
    severity: Severity::Warning,
    summary: "The target has no such opcode. Analyses assume that the instruction may do anything.",
    example: "bb.0:\n  $eax = MOV23ri 1\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    for (instr, written) in check.function.instrs.iter().zip(&check.syntax.instrs) {
        if instr.opcode.is_none() && !written.is_broken {
            check.unknown_in(Vocabulary::Opcodes, &CODE, &check.of_target("opcode"), written.opcode, "");
        }
    }
}

#[cfg(test)]
mod tests {
    use mir_testing::check_fix;

    use crate::verify::names::testing::check;

    #[test]
    fn each_misspelling_is_reported() {
        check(
            "
            bb.0:
              $eax = MOV23ri 1
            ;        ^^^^^^^ warning[unknown-opcode] LLVM 22
              $eax = MOV32ri 1
            ",
        );
    }

    #[test]
    fn a_broken_line_has_its_syntax_error_alone() {
        check(
            "
            bb.0:
              $eex = MOV23ri %bb.7 1
            ;                      ^ error[syntax-error]
            ",
        );
    }

    #[test]
    fn an_unknown_target_may_have_any_names() {
        check(
            "
            # -mtriple=acme32
            bb.0:
              %0:wide = fast ACME_MOV $r99, %0.low, target-flags(acme-lo) 1, csr_acme
            ",
        );
    }

    #[test]
    fn the_fix_writes_the_nearest_name() {
        check_fix("bb.0:\n  $eax = MOV<|>23ri 1", "Change to", "bb.0:\n  $eax = MOV32ri 1");
    }
}
