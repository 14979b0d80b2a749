//! A sub-register index that the target lacks.

use mir_syntax::ast::RefKind;

use super::{Check, Code, Severity, Vocabulary};

pub(super) const CODE: Code = Code {
    name: "unknown-subregister",
    severity: Severity::Warning,
    summary: "The target has no such sub-register index.",
    example: "bb.0:\n  %0:gr64 = MOV64ri 1\n  %1:gr32 = COPY %0.sub_32\n",
};

const SIGIL: &str = "%subreg.";

pub(super) fn check(check: &mut Check<'_>) {
    let target = check.target;
    let parts = check.function.annotated_operands().filter(|(_, operand)| operand.has_unknown_subreg);
    let parts = parts.filter_map(|(written, _)| Some((written.subreg?, "")));
    let operands = check.references(RefKind::SubregIndex).map(|reference| (reference.range, SIGIL));
    let operands = operands.filter(|&(range, _)| target.subreg_index(&check.text[range][SIGIL.len()..]).is_none());
    for (range, sigil) in parts.chain(operands) {
        check.unknown_in(Vocabulary::SubregIndexes, &CODE, &check.of_target("sub-register index"), range, sigil);
    }
}

#[cfg(test)]
mod tests {
    use mir_testing::check_fix;

    use crate::verify::names::testing::check;

    #[test]
    fn both_spellings_are_checked() {
        check(
            "
            bb.0:
              %0:gr64 = SUBREG_TO_REG 0, $eax, %subreg.low
            ;                                  ^^^^^^^^^^^ warning[unknown-subregister]
              %1:gr32 = COPY %0.sub_32
            ;                   ^^^^^^ warning[unknown-subregister]
              %2:gr64 = SUBREG_TO_REG 0, %0.sub_32bit, %subreg.sub_32bit
            ",
        );
    }

    #[test]
    fn the_fix_completes_the_name() {
        check_fix(
            "bb.0:\n  %0:gr32 = COPY undef %1.sub<|>_32:gr64",
            "Change to",
            "bb.0:\n  %0:gr32 = COPY undef %1.sub_32bit:gr64",
        );
    }
}
