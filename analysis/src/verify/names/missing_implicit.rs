//! An instruction without an implicit register that its opcode always reads or writes.

use mir_syntax::ast;
use text_size::TextSize;

use super::check::Check;
use super::wrong_sigil::is_meant_as_physical;
use crate::diagnostic::{Code, Diagnostic, Severity, TextEdit};
use crate::ids::InstrId;
use crate::ir::{Function, Mask, Operand, Reg};
use crate::target::InstrFlags;
use crate::wording::listed;

pub(super) const CODE: Code = Code {
    name: "missing-implicit-operand",
    severity: Severity::Warning,
    summary: "The opcode always reads or writes this register, so the instruction must list it. Calls and variadic opcodes are exempt.",
    example: "bb.0:\n  $eax = MOV32r0\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    let (function, target) = (check.function, check.target);
    for id in function.instrs.ids() {
        let instr = &function.instrs[id];
        if instr.is_opaque || instr.flags.intersects(InstrFlags::CALL | InstrFlags::VARIADIC) {
            continue;
        }
        let Some(desc) = function.desc(id) else { continue };
        let required = desc.implicit_defs().map(|reg| (reg, true)).chain(desc.implicit_uses().map(|reg| (reg, false)));
        let is_listed =
            |wanted| function.regs(id).rev().any(|(_, o)| o.physical().map(|reg| (reg, o.is_def())) == Some(wanted));
        let missing: Vec<_> = required
            .filter(|&wanted| !is_listed(wanted))
            .map(|(reg, is_def)| format!("implicit{} ${}", if is_def { "-def" } else { "" }, target.register_name(reg)))
            .collect();
        if missing.is_empty() || has_misspelt_operand(function, id) {
            continue;
        }
        let (written, all) = (function.instr_syntax(id), listed(&missing, "and"));
        let message = format!("in {}, `{}` needs {all}", check.llvm(), function.opcode_name(id));
        let edit = appending(function, written, &missing.join(", "));
        check.report(Diagnostic::new(&CODE, written.opcode, message).with_fix(format!("Add {all}"), vec![edit]));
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

/// Adds `operands` after the last one, and so before a debug location or memory operands.
fn appending(function: &Function, instr: &ast::Instr, operands: &str) -> TextEdit {
    let last = function.syntax.operands_of(instr).last().filter(|last| last.range.start() > instr.opcode.start());
    let end = last.map_or(instr.opcode.end(), |last| last.range.end());
    let rest = &function.text[end.into()..instr.range.end().into()];
    match last {
        // An immediate keeps the comment that spells it out.
        Some(_) => TextEdit::insert(
            end + comment_length(&function.text[end.into()..]).unwrap_or_default(),
            format!(", {operands}"),
        ),
        None if rest.is_empty() || rest.trim_ascii_start().starts_with("::") => {
            TextEdit::insert(end, format!(" {operands}"))
        }
        None => TextEdit::insert(end, format!(" {operands},")),
    }
}

/// The length of the `/* … */` that starts `text`, with the blank before it.
fn comment_length(text: &str) -> Option<TextSize> {
    let inside = text.strip_prefix(" /*")?.lines().next()?.find("*/")?;
    Some(((inside + " /**/".len()) as u32).into())
}

#[cfg(test)]
mod tests {
    use crate::testing::check_action;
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
            check_action(&format!("bb.0:\n  {before}"), "Add `implicit-def $eflags`", &format!("bb.0:\n  {after}"));
        }
    }
}
