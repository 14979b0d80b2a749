//! A `tied-def` that does not name a free definition.

use mir_syntax::ast::{OperandKind, RegFlags};
use rustc_hash::FxHashSet;

use super::{Check, Code, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "invalid-tied-def",
    severity: Severity::Error,
    summary: "`tied-def` gives the position, from 0, of a register definition that no other use is tied to.",
    example: "bb.0:\n  $eax = COPY undef $eax(tied-def 3)\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    if check.function.annotated_operands().all(|(written, _)| written.tied_def.is_none()) {
        return;
    }
    for instr in check.syntax.instrs.iter().filter(|instr| !instr.is_broken) {
        let operands = check.syntax.operands_of(instr);
        let mut taken = FxHashSet::default();
        for operand in operands {
            let OperandKind::Register(register) = &operand.kind else { continue };
            let Some(index) = register.tied_def else { continue };
            let message = match operands.get(usize::from(index)).map(|tied| &tied.kind) {
                None => format!("there is no operand {index}; they count from 0 to {}", operands.len() - 1),
                Some(OperandKind::Register(tied)) if tied.flags.contains(RegFlags::DEF) => match taken.insert(index) {
                    true => continue,
                    false => format!("operand {index} is already tied to another use"),
                },
                Some(_) => format!("operand {index}, counting from 0, is not a register definition"),
            };
            check.report(Diagnostic::new(&CODE, operand.range, message));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::verify::names::testing::check;

    #[test]
    fn the_index_names_a_free_definition() {
        check("
            bb.0:
              $eax = KILL $eax(tied-def 0), $ebx(tied-def 0)
            ;                               ^^^^^^^^^^^^^^^^ error[invalid-tied-def] operand 0 is already tied
              $eax = KILL $eax(tied-def 2), $ebx(tied-def 3)
            ;             ^^^^^^^^^^^^^^^^ error[invalid-tied-def] operand 2, counting from 0, is not a register definition
            ;                               ^^^^^^^^^^^^^^^^ error[invalid-tied-def] there is no operand 3; they count from 0 to 2
            ");
    }
}
