//! A `COPY` that changes a generic value's type or size.

use mir_model::ir::{Instruction, Reg, RegClass, Role};

use super::generic_type::bits;
use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "copy-mismatch",
    severity: Severity::Warning,
    summary: "A `COPY` joins two different types, or a type and a register of another size.",
    example: "bb.0:\n  liveins: $edi\n  %0:_(s64) = COPY $edi\n",
};

pub(super) fn check(cx: &Context<'_>, instr: &Instruction<'_>) -> Option<Diagnostic> {
    if instr.role != Role::Copy {
        return None;
    }
    let message = match (instr.ty(0), instr.ty(1)) {
        (Some(to), Some(from)) if !to.matches(from) => format!("`COPY` cannot turn `{from}` into `{to}`"),
        (Some(_), None) => size_mismatch(cx, instr, 0, 1)?,
        (None, Some(_)) => size_mismatch(cx, instr, 1, 0)?,
        _ => return None,
    };
    if !instr.vreg(1).is_none_or(|source| cx.can_report(source)) {
        return None;
    }
    instr.vreg(0).map_or(Some(()), |result| cx.mark_reported(result))?;
    Some(cx.report(&CODE, instr.range(1), message))
}

fn size_mismatch(cx: &Context<'_>, instr: &Instruction<'_>, typed: usize, untyped: usize) -> Option<String> {
    if cx.function.is_mode_guessed() || instr.reg(0)?.is_partial() || instr.reg(1)?.is_partial() {
        return None;
    }
    let ty = instr.ty(typed).filter(|ty| !ty.is_scalable)?;
    let wanted = bits(cx.function, ty)?;
    let size_of = |class| u64::from(cx.function.subtarget.class_size(class));
    let takes_narrow = |reg, &(class, element): &(&str, u32)| {
        element == ty.element && cx.target.class(class).is_some_and(|class| cx.target.class_contains(class, reg))
    };
    let size = match instr.reg(untyped)?.reg {
        Reg::Physical(reg) if cx.target.arch_tables().narrow_types.iter().any(|row| takes_narrow(reg, row)) => {
            return None;
        }
        // A physical register has the size of any class that holds it: `$xmm0` may be a float or a vector.
        Reg::Physical(reg) if cx.target.classes_of(reg).any(|class| size_of(class) == wanted) => return None,
        Reg::Physical(reg) => cx.target.classes_of(reg).map(size_of).max()?,
        Reg::Virtual(vreg) => match cx.function.vregs[vreg].class {
            RegClass::Class(class) => size_of(class),
            _ => return None,
        },
        Reg::None | Reg::Unknown => return None,
    };
    (size != wanted && size != 0)
        .then(|| format!("`COPY` joins `{ty}` and `{}`, which has {size} bits", instr.text(untyped)))
}

#[cfg(test)]
mod tests {
    use mir_testing::check_verifier;

    #[test]
    fn only_some_classes_take_a_narrower_type() {
        check_verifier(
            "
            # -mtriple=armv8
            bb.0:
              liveins: $r0, $s0
              %0:_(s16) = COPY $s0
              %1:_(s16) = COPY $r0
            ;                  ^^^ warning[copy-mismatch]
              %2:_(s1) = COPY $s0
            ;                 ^^^ warning[copy-mismatch]
            ",
        );
    }

    #[test]
    fn a_copy_keeps_the_type_or_the_size() {
        check_verifier(
            "
            bb.0:
              liveins: $edi, $xmm0
              %0:_(s32) = COPY $edi
              %1:_(s32) = COPY $xmm0
              %2:_(s64) = COPY $edi
            ;                  ^^^^ warning[copy-mismatch]
              %3:_(s64) = COPY %0
            ;                  ^^ warning[copy-mismatch]
              $eax = COPY %3
            ",
        );
    }
}
