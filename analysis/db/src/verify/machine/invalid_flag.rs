//! A flag on an instruction or a register that cannot have it.

use mir_model::ir::{Instruction, Reg, RegClass, RegOperand, Role};
use mir_model::target::InstrFlags;
use mir_syntax::ast::{MiFlags, RegFlags};

use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "invalid-flag",
    severity: Severity::Warning,
    summary: "`undef`, `renamable`, `debug-use` or `noconvergent` stands where it has no meaning.",
    example: "bb.0:\n  undef %0:gr32 = MOV32ri 1\n",
};

pub(super) fn check(cx: &Context<'_>, instr: &Instruction<'_>) -> Option<Diagnostic> {
    if instr.syntax.flags.contains(MiFlags::NO_CONVERGENT) && !instr.desc.flags.contains(InstrFlags::CONVERGENT) {
        let message = format!("`{}` is never convergent, so it cannot be `noconvergent`", instr.name());
        return Some(cx.report(&CODE, instr.syntax.opcode, message));
    }
    if !instr.has_flag(RegFlags::DEBUG | RegFlags::UNDEF | RegFlags::RENAMABLE) {
        return None;
    }
    instr.regs().find_map(|(index, operand)| Some(cx.report(&CODE, instr.range(index), violation(cx, instr, operand)?)))
}

fn violation(cx: &Context<'_>, instr: &Instruction<'_>, operand: &RegOperand) -> Option<&'static str> {
    let has = |flag| operand.flags.contains(flag);
    match operand.reg {
        _ if has(RegFlags::DEBUG) && instr.role != Role::Debug => Some("only a debug instruction has a `debug-use`"),
        Reg::Virtual(_) if has(RegFlags::UNDEF | RegFlags::DEF) && !operand.is_partial() => {
            Some("a definition is `undef` only if it writes a sub-register")
        }
        Reg::Virtual(vreg) if has(RegFlags::UNDEF) => {
            matches!(cx.function.vregs[vreg].class, RegClass::Generic | RegClass::Bank(_))
                .then_some("a generic register cannot be `undef`; define it with `G_IMPLICIT_DEF`")
        }
        // Which other registers are reserved depends on the function and its features.
        Reg::Physical(reg) if has(RegFlags::RENAMABLE) && cx.function.subtarget.is_reserved(reg) => {
            let subtarget = &cx.function.subtarget;
            let is_sure = subtarget.is_always_reserved(reg)
                && cx.function.origin.has_known_abi
                && !cx.is_reserved_by_info_alone(reg);
            (is_sure || subtarget.is_constant(reg)).then_some("a reserved register cannot be `renamable`")
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use mir_testing::check_verifier;

    #[test]
    fn undef_needs_a_part_or_a_class() {
        check_verifier(
            "
            bb.0:
              undef %0:gr32 = MOV32ri 1
            ; ^^^^^^^^^^^^^ warning[invalid-flag]
              undef %1.sub_32bit:gr64 = MOV32rr undef %0
              %2:_(s32) = G_IMPLICIT_DEF
              %3:_(s32) = G_ADD %2, undef %2
            ;                       ^^^^^^^^ warning[invalid-flag]
              noconvergent NOOP
            ;              ^^^^ warning[invalid-flag]
            ",
        );
    }
}
