//! An instruction without an implicit register that its opcode always reads or writes.

use mir_model::ir::{Function, InstrId, Mask, Operand, Reg};
use mir_model::phrases::listed;
use mir_model::target::InstrFlags;

use super::{Check, Code, Diagnostic, Severity, is_meant_as_physical};
use crate::FunctionEditor;

pub(super) const CODE: Code = Code {
    name: "missing-implicit-operand",
    severity: Severity::Warning,
    summary: "The opcode always reads or writes this register, so the instruction must list it. Calls and variadic opcodes are exempt.",
    example: "bb.0:\n  $eax = MOV32r0\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    let function = check.function;
    let target = check.target;
    for id in function.instrs.ids() {
        let instr = &function.instrs[id];
        if instr.is_opaque || instr.flags.intersects(InstrFlags::CALL | InstrFlags::VARIADIC) {
            continue;
        }
        let Some(desc) = function.desc(id) else { continue };
        let required = desc.implicit_defs().map(|reg| (reg, true)).chain(desc.implicit_uses().map(|reg| (reg, false)));
        let is_listed =
            |wanted| function.regs(id).rev().any(|(_, o)| o.physical().map(|reg| (reg, o.is_def())) == Some(wanted));
        if required.clone().all(is_listed) || has_misspelt_operand(function, id) {
            continue;
        }
        let missing: Vec<_> = required
            .filter(|&wanted| !is_listed(wanted))
            .map(|(reg, is_def)| format!("implicit{} ${}", if is_def { "-def" } else { "" }, target.register_name(reg)))
            .collect();
        let written = function.instr_syntax(id);
        let all = listed(&missing, "and");
        let message = format!("in {}, `{}` needs {all}", check.llvm(), function.opcode_name(id));
        let edits = FunctionEditor::edits(function, |editor| editor.append_operands(id, &missing.join(", ")));
        check.report(Diagnostic::new(&CODE, written.opcode, message).with_fix(format!("Add {all}"), edits));
    }
}

/// It may be the one that seems to be missing. A half-typed `implicit` reads as the name of a mask.
fn has_misspelt_operand(function: &Function, instr: InstrId) -> bool {
    function.operands(instr).iter().any(|operand| match operand {
        Operand::Reg(operand) if operand.is_implicit() => match operand.reg {
            Reg::Virtual(vreg) => is_meant_as_physical(function, vreg),
            reg => reg == Reg::Unknown,
        },
        _ => *operand == Operand::Mask(Mask::Unknown),
    })
}

#[cfg(test)]
mod tests {
    use mir_testing::check_fix;

    use crate::verify::names::testing::check;

    #[test]
    fn the_register_must_be_read_or_written_as_the_opcode_says() {
        check(
            "
            bb.0:
              $eax = MOV32r0 implicit $eflags
            ;        ^^^^^^^ warning[missing-implicit-operand]
              $eax = MOV32r0 implicit-def dead $eflags
              $eax = MOV32r0 implicit-def $eflag
            ;                             ^^^^^^ warning[unknown-register]
              $eax = MOV32r0 implici
            ;                ^^^^^^^ warning[unknown-operand]
              CALL64pcrel32 &f, csr_64
            ",
        );
    }

    #[test]
    fn the_fix_goes_after_the_last_operand() {
        for (before, after) in [
            ("$eax = MOV32<|>r0", "$eax = MOV32r0 implicit-def $eflags"),
            ("$eax = MOV32<|>r0 debug-instr-number 1", "$eax = MOV32r0 implicit-def $eflags, debug-instr-number 1"),
            (
                "CMP32<|>ri undef $eax, 1 /* one */ ; note",
                "CMP32ri undef $eax, 1 /* one */, implicit-def $eflags ; note",
            ),
        ] {
            check_fix(&format!("bb.0:\n  {before}"), "Add `implicit-def $eflags`", &format!("bb.0:\n  {after}"));
        }
    }
}
