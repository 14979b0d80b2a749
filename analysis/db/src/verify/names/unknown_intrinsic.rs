//! An intrinsic that LLVM lacks.

use mir_syntax::ast::RefKind;
use mir_syntax::module::unquote;

use super::{Check, Code, Severity, Vocabulary};

pub(super) const CODE: Code = Code {
    name: "unknown-intrinsic",
    severity: Severity::Warning,
    summary: "There is no such intrinsic, either for all targets or for this one.",
    example: "bb.0:\n  G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.trpa)\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    for reference in check.references(RefKind::Intrinsic) {
        let name = unquote(&check.text[reference.range][1..]);
        if check.target.intrinsic(&name).is_none() {
            check.unknown_in(Vocabulary::Intrinsics, &CODE, &check.of_target("intrinsic"), reference.range, "@");
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::verify::names::testing::check;

    #[test]
    fn an_overloaded_intrinsic_may_have_a_suffix() {
        check(
            "
            bb.0:
              %0:_(s32) = G_INTRINSIC intrinsic(@llvm.ctpop.i32), %0
              G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.trpa)
            ;                                      ^^^^^^^^^^ warning[unknown-intrinsic]
            ",
        );
    }
}
