//! Operands that must be one register and are not, or are tied against the opcode's description.

use mir_model::ir::{Includes, Instruction, RegOperand};
use mir_model::target::Standard;

use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "tied-operands",
    severity: Severity::Warning,
    summary: "A result and the operand that is tied to it are different physical registers (or virtual ones, in a \
              dump after the two-address pass), or `tied-def` disagrees with the opcode.",
    example: "bb.0:\n  liveins: $edi, $esi\n  $eax = ADD32rr $edi, $esi, implicit-def $eflags\n",
};

pub(super) fn check(cx: &Context<'_>, instr: &Instruction<'_>) -> Option<Diagnostic> {
    if !instr.includes(Includes::TIE) {
        return untied_relocation(cx, instr);
    }
    let declared = instr.described().find_map(|(index, operand, info)| {
        let operand = operand.reg()?;
        let def = usize::from(operand.tied_to?);
        let message = match info.tied_to {
            None if instr.reg(def).is_some_and(|reg| reg.is_def()) && !instr.is_variadic() => {
                format!("`{}` does not tie this operand to a result", instr.name())
            }
            Some(_) if must_be_same(cx, operand, instr.reg(def)?) && operand.reg != instr.reg(def)?.reg => {
                let message =
                    format!("`{}` ties this operand to its result, so it must be `{}`", instr.name(), instr.text(def));
                // LLVM prints each tie, so the line contradicts itself in any version.
                if cx.function.syntax.is_dump {
                    return Some(Diagnostic::new(&CODE, instr.range(index), message).with_severity(Severity::Error));
                }
                message
            }
            _ => return None,
        };
        Some(cx.report(&CODE, instr.range(index), message))
    });
    declared.or_else(|| untied_relocation(cx, instr))
}

fn must_be_same(cx: &Context<'_>, read: &RegOperand, result: &RegOperand) -> bool {
    [read, result].iter().all(|it| it.physical().is_some())
        || cx.function.syntax.properties.has_rewritten_ties && [read, result].iter().all(|it| it.vreg().is_some())
}

/// Each result of a statepoint is a pointer that the collector may have moved, and is tied to its old value.
fn untied_relocation(cx: &Context<'_>, instr: &Instruction<'_>) -> Option<Diagnostic> {
    if instr.standard != Some(Standard::Statepoint) {
        return None;
    }
    let mut is_tied = vec![false; instr.results()];
    for def in instr.regs().filter_map(|(_, operand)| operand.tied_to) {
        *is_tied.get_mut(usize::from(def))? = true;
    }
    let untied = is_tied.iter().position(|is_tied| !is_tied)?;
    let message = format!("a result of `STATEPOINT` needs a pointer operand marked `(tied-def {untied})`");
    Some(cx.report(&CODE, instr.range(untied), message))
}

#[cfg(test)]
mod tests {
    use mir_testing::check_verifier;

    #[test]
    fn only_physical_registers_must_match() {
        check_verifier(
            "
            bb.0:
              liveins: $edi, $esi
              $eax = ADD32rr $edi, $esi, implicit-def $eflags
            ;                ^^^^ warning[tied-operands]
              $edi = ADD32rr $edi, $esi, implicit-def $eflags
              %0:gr32 = ADD32rr $edi, $esi, implicit-def $eflags
            ",
        );
    }
}
