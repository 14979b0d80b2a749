//! A sub-register index that its register cannot take.

use mir_model::ir::{Includes, Instruction, Operand, RegClass, Role};

use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "invalid-subregister",
    severity: Severity::Warning,
    summary: "Not every register of the class has that sub-register, or the register is generic, or the value is wider \
              than the part that it is inserted into.",
    example: "bb.0:\n  %0:gr32 = MOV32ri 1\n  %1:vr128 = COPY %0.sub_xmm\n",
};

pub(super) fn check(cx: &Context<'_>, instr: &Instruction<'_>) -> Option<Diagnostic> {
    if !instr.includes(Includes::SUBREG) {
        return oversized_insertion(cx, instr);
    }
    let unsupported = instr.regs().find_map(|(index, operand)| {
        let part = operand.subreg?;
        let vreg = operand.vreg()?;
        let reason = match cx.function.vregs[vreg].class {
            _ if instr.role == Role::RegSequence && index == 0 => "`REG_SEQUENCE` defines a whole register".into(),
            RegClass::Class(class) => {
                let name = cx.target.class_name(class);
                let part_name = cx.target.subreg_index_name(part);
                match cx.target.subclass_with_subreg(class, part) {
                    Some(subclass) if subclass == class => return None,
                    Some(subclass) => {
                        let subclass = cx.target.class_name(subclass);
                        format!("not every `{name}` has a `{part_name}`; `{subclass}` is the class that does")
                    }
                    None => format!("a `{name}` has no `{part_name}`"),
                }
            }
            RegClass::Bank(_) | RegClass::Generic => "a generic register has no sub-registers".into(),
            RegClass::Unknown(_) | RegClass::Unstated => return None,
        };
        cx.mark_reported(vreg)?;
        Some(cx.report(&CODE, instr.range(index), reason))
    });
    unsupported.or_else(|| oversized_insertion(cx, instr))
}

fn oversized_insertion(cx: &Context<'_>, instr: &Instruction<'_>) -> Option<Diagnostic> {
    if instr.role != Role::InsertSubreg || cx.function.is_mode_guessed() {
        return None;
    }
    let subtarget = &cx.function.subtarget;
    let value = instr.reg(2).filter(|value| !value.has_unknown_subreg)?;
    let &Operand::SubregIndex(Some(part)) = instr.operands.get(3)? else { return None };
    let size = match (value.subreg, cx.function.vregs[value.vreg()?].class) {
        (Some(index), _) => subtarget.subreg_size(index)?,
        (None, RegClass::Class(class)) => subtarget.class_size(class),
        _ => return None,
    };
    let room = subtarget.subreg_size(part).filter(|&room| room < size)?;
    cx.mark_reported(value.vreg()?)?;
    let part = cx.target.subreg_index_name(part);
    Some(cx.report(&CODE, instr.range(2), format!("`{}` has {size} bits, but `{part}` holds {room}", instr.text(2))))
}

#[cfg(test)]
mod tests {
    use mir_testing::check_verifier;

    #[test]
    fn the_whole_class_must_have_the_part() {
        check_verifier(
            "
            bb.0:
              %0:gr32 = MOV32ri 1
              %1:gr8 = COPY %0.sub_8bit_hi
            ;               ^^^^^^^^^^^^^^ warning[invalid-subregister]
              %2:gr32_abcd = MOV32ri 1
              %3:gr8 = COPY %2.sub_8bit_hi
              %4:gr64 = IMPLICIT_DEF
              %5:gr64 = INSERT_SUBREG %4, %2, %subreg.sub_32bit
              %6:gr64 = INSERT_SUBREG %4, %2, %subreg.sub_16bit
            ;                             ^^ warning[invalid-subregister]
            ",
        );
    }
}
