//! A register outside the class that its operand requires.

use mir_model::ir::{Instruction, Reg, RegClass, RegOperand};
use mir_model::target::{ClassId, PhysReg, Target};

use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "wrong-register-class",
    severity: Severity::Warning,
    summary: "A register is not in the class that the opcode requires of that operand, or in one of its sub-classes.",
    example: "bb.0:\n  %0:gr64 = MOV64ri 1\n  %1:gr32 = MOV32rr %0\n",
};

pub(super) fn check(cx: &Context<'_>, instr: &Instruction<'_>) -> Option<Diagnostic> {
    if instr.is_generic {
        return None;
    }
    instr.described().find_map(|(index, operand, _)| {
        let operand = operand.reg()?;
        let wanted = cx.function.subtarget.operand_class(instr.opcode, index)?;
        let found = misfit(cx, operand, wanted)?;
        let name = instr.name();
        let wanted = cx.target.class_name(wanted);
        let message = format!("`{name}` takes a `{wanted}` register here, but `{}` {found}", instr.text(index));
        Some(cx.report(&CODE, instr.range(index), message))
    })
}

/// What `operand` is instead of a register of `wanted`.
fn misfit(cx: &Context<'_>, operand: &RegOperand, wanted: ClassId) -> Option<String> {
    let target = cx.target;
    // Another mode's class differs in width or alignment, but lies in the same register file.
    let is_excused = |reg| cx.function.is_mode_guessed() && overlaps_class(target, reg, wanted);
    let vreg = match operand.reg {
        Reg::Physical(reg) if target.class_contains(wanted, reg) || is_excused(reg) => return None,
        Reg::Physical(_) if !operand.is_partial() => return Some("is not one".into()),
        Reg::Virtual(vreg) if !operand.has_unknown_subreg => vreg,
        _ => return None,
    };
    let class = match cx.function.vregs[vreg].class {
        RegClass::Class(class) => class,
        RegClass::Bank(_) | RegClass::Generic => return cx.mark_reported(vreg).map(|()| "has no class".into()),
        RegClass::Unknown(_) | RegClass::Unstated => return None,
    };
    let fits = match operand.subreg {
        None => target.is_subclass(class, wanted),
        Some(index) => {
            target.subreg_class(class, index).is_none_or(|part| target.is_subclass(part, wanted))
                || (target.class_members(class).filter_map(|reg| target.subreg(reg, index)))
                    .any(|part| target.class_contains(wanted, part))
        }
    };
    let is_related = || {
        let members = target.class_members(class);
        members.clone().next().into_iter().chain(members.last()).any(is_excused)
    };
    if fits || (cx.function.is_mode_guessed() && (target.common_subclass(class, wanted).is_some() || is_related())) {
        return None;
    }
    cx.mark_reported(vreg)?;
    let name = target.class_name(class);
    Some(match operand.subreg {
        None => format!("is a `{name}`"),
        Some(index) => format!("is a `{name}`, whose `{}` is not one", target.subreg_index_name(index)),
    })
}

fn overlaps_class(target: &Target, reg: PhysReg, class: ClassId) -> bool {
    target.class_members(class).any(|member| target.overlap(member, reg))
}

#[cfg(test)]
mod tests {
    use mir_testing::check_verifier;

    #[test]
    fn a_wrong_class_is_reported_once() {
        check_verifier(
            "
            bb.0:
              liveins: $rdi
              %0:gr64 = MOV32ri 1
            ; ^^^^^^^ warning[wrong-register-class]
              %1:gr32 = MOV32rr %0
              %2:gr32 = MOV32rr $rdi
            ;                   ^^^^ warning[wrong-register-class]
              %3:gr64 = COPY $rdi
              %4:gr32 = MOV32rr %3.sub_16bit
            ;                   ^^^^^^^^^^^^ warning[wrong-register-class]
            ",
        );
    }

    #[test]
    fn sub_classes_and_sub_registers_fit() {
        check_verifier(
            "
            bb.0:
              %0:gr64_nosp = MOV64ri 1
              %1:gr32_abcd = MOV32rr %0.sub_32bit
            ",
        );
    }
}
