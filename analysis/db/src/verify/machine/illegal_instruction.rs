//! A generic instruction that the legalizer would not have left, or has no rule for.

use mir_model::ir::Instruction;
use mir_model::target::LegalizeStep;

use super::{Code, Context, Diagnostic, Severity};
use crate::legality::{legal_nearby, step_in_words};

pub(super) const ILLEGAL: Code = Code {
    name: "illegal-instruction",
    severity: Severity::Warning,
    summary: "A function is `legalized: true`, and the legalizer would have changed this instruction. An `llc` with \
              assertions refuses it in `regbankselect` and `instruction-select`. It is information in a test that runs \
              only other passes (`none` is not one), switches that check off, or has its output checked and so may be \
              for another LLVM.",
    example: "# RUN: llc -mtriple=aarch64 %s\n---\nname: f\nlegalized: true\nbody: |\n  bb.0:\n    \
              %0:_(s8) = G_IMPLICIT_DEF\n    %1:_(s8) = G_ADD %0, %0\n",
};

pub(super) const UNSUPPORTED: Code = Code {
    name: "unsupported-instruction",
    severity: Severity::Information,
    summary: "The legalizer has no rule for this instruction, so GlobalISel fails on it unless a combiner takes it away.",
    example: "# RUN: llc -mtriple=aarch64 %s\n---\nname: f\nbody: |\n  bb.0:\n    %0:_(s32) = COPY $w0\n    \
              %1:_(s32) = G_SMULFIX %0, %0, 2\n    $w0 = COPY %1\n",
};

pub(super) fn check(cx: &Context<'_>, instr: &Instruction<'_>) -> Option<Diagnostic> {
    let function = cx.function;
    let legality = instr.legality().filter(|it| it.is_legal == Some(false))?;
    let nearby = || legal_nearby(instr).map(|it| format!("; {it}")).unwrap_or_default();
    let name = instr.name();
    if function.syntax.properties.legalized && !function.origin.awaits_legalizer {
        let step = step_in_words(instr, legality.step);
        let message = format!("this `{name}` is not legal ({step}){}", nearby());
        let report = if function.origin.skips_legality_check { Context::inform } else { Context::report };
        return Some(report(cx, &ILLEGAL, instr.syntax.opcode, message));
    }
    let mut results = function.virtual_results(instr.id).peekable();
    let is_needed = results.peek().is_none() || results.any(|vreg| function.readers(vreg).next().is_some());
    // Another LLVM may have a rule.
    let has_later_type = instr.regs().filter_map(|(index, _)| instr.ty(index)).any(|ty| ty != ty.untyped());
    let is_sure = legality.is_sure && !function.origin.is_other_version && !has_later_type;
    (legality.step == LegalizeStep::Unsupported && is_sure && is_needed && !instr.is_artifact()).then(|| {
        cx.report(&UNSUPPORTED, instr.syntax.opcode, format!("the legalizer has no rule for this `{name}`{}", nearby()))
    })
}

#[cfg(test)]
mod tests {
    use mir_testing::check_diagnostics;

    fn function(options: &str, legalized: bool, body: &str) -> String {
        let body = mir_testing::unindent(body).lines().map(|line| format!("    {line}\n")).collect::<String>();
        format!("# RUN: llc {options} %s\n---\nname: f\nlegalized: {legalized}\nbody: |\n  bb.0:\n{body}")
    }

    #[test]
    fn after_the_legalizer_everything_must_be_legal() {
        let body = "
            %0:_(p0) = COPY $x0
            %1:_(s8) = G_LOAD %0 :: (load (s8))
            %2:_(s8) = G_ADD %1, %1
            ;          ^^^^^ warning[illegal-instruction] in LLVM 22.1.8, this `G_ADD` is not legal (widened to `s32`); it is legal for `s32` and `s64`
            %3:_(s32) = G_ANYEXT %2
            %4:_(s32) = G_CTPOP %3
            %5:_(s7) = G_IMPLICIT_DEF
        ";
        check_diagnostics(&function("-mtriple=aarch64 -run-pass=regbankselect", true, body), |_| true);
    }

    #[test]
    fn features_decide() {
        let legal = "%0:_(s64) = COPY $x10\n%1:_(s64) = G_MUL %0, %0\n";
        check_diagnostics(&function("-mtriple=riscv64 -mattr=+m", true, legal), |_| true);
        let illegal = format!(
            "{legal};           ^^^^^ warning[illegal-instruction] in LLVM 22.1.8, this `G_MUL` is not legal (libcall)"
        );
        check_diagnostics(&function("-mtriple=riscv64 -mattr=+zbb", true, &illegal), |_| true);
    }

    #[test]
    fn a_test_may_never_meet_the_check() {
        let body = "%0:_(s8) = G_IMPLICIT_DEF\n%1:_(s8) = G_ADD %0, %0\n";
        check_diagnostics(&function("-mtriple=aarch64 -run-pass=legalizer", true, body), |_| true);
        let noted = format!("{body};          ^^^^^ information[illegal-instruction]");
        for options in ["-run-pass=aarch64-postlegalizer-combiner", "-disable-gisel-legality-check", "-o - | FileCheck"]
        {
            check_diagnostics(&function(&format!("-mtriple=aarch64 {options}"), true, &noted), |it| {
                it.code.starts_with("illegal")
            });
        }
    }

    #[test]
    fn before_the_legalizer_only_what_has_no_rule_is_marked() {
        let body = "
            %0:_(s32) = COPY $w0
            %1:_(s8) = G_TRUNC %0
            %2:_(s8) = G_ADD %1, %1
            %3:_(s32) = G_SMULFIX %0, %0, 2
            ;           ^^^^^^^^^ information[unsupported-instruction] the legalizer has no rule for this `G_SMULFIX`
            %4:_(s32) = G_SMULFIX %0, %0, 3
            $w0 = COPY %3
        ";
        check_diagnostics(&function("-mtriple=aarch64", false, body), |_| true);
    }
}
