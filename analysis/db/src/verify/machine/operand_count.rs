//! An instruction with too few or too many results or operands.

use itertools::Itertools;
use mir_model::ir::{AsmFlags, AsmGroup, Instruction, Operand, Role, SymbolBase};
use mir_model::phrases::plural;

use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "operand-count",
    severity: Severity::Warning,
    summary: "An instruction has more or fewer results or explicit operands than its opcode takes. It is an error where \
              the operands of a `PHI` or `REG_SEQUENCE` do not come in pairs.",
    example: "bb.0:\n  %0:gr32 = MOV32ri 1\n  %1:gr32 = ADD32rr %0, implicit-def $eflags\n",
};

pub(super) fn check(cx: &Context<'_>, instr: &Instruction<'_>) -> Option<Diagnostic> {
    match instr.role {
        Role::Phi => results(cx, instr).or_else(|| pairs(instr, "a block")),
        Role::RegSequence => {
            results(cx, instr).or_else(|| too_few(cx, instr)).or_else(|| pairs(instr, "a sub-register index"))
        }
        Role::InlineAsm => asm_groups(cx, instr),
        _ if instr.calls_intrinsic() => intrinsic_name(cx, instr),
        _ => results(cx, instr).or_else(|| too_few(cx, instr)).or_else(|| too_many(cx, instr)),
    }
}

fn results(cx: &Context<'_>, instr: &Instruction<'_>) -> Option<Diagnostic> {
    let wanted = instr.desc.num_defs;
    let found = instr.results();
    if !instr.has_wrong_results() {
        return None;
    }
    let range = if found > wanted { instr.range(wanted) } else { instr.syntax.opcode };
    Some(cx.report(&CODE, range, format!("`{}` has {}, not {found}", instr.name(), plural(wanted, "result"))))
}

fn too_few(cx: &Context<'_>, instr: &Instruction<'_>) -> Option<Diagnostic> {
    instr.has_too_few().then(|| cx.report(&CODE, instr.syntax.opcode, mismatch(cx, instr)))
}

fn too_many(cx: &Context<'_>, instr: &Instruction<'_>) -> Option<Diagnostic> {
    let extra = instr.extra_operand()?;
    let advice =
        if instr.reg(extra).is_some_and(|reg| reg.physical().is_some()) { "; is `implicit` missing?" } else { "" };
    let wanted = plural(instr.declared.saturating_sub(instr.desc.num_defs), "operand");
    let message = format!("`{}` takes {wanted}, so `{}` is one too many{advice}", instr.name(), instr.text(extra));
    Some(cx.report(&CODE, instr.range(extra), message))
}

/// "`ADD32rr` takes 2 operands (gr32, gr32), not 1".
fn mismatch(cx: &Context<'_>, instr: &Instruction<'_>) -> String {
    let results = instr.desc.num_defs;
    let (wanted, found) = (instr.declared.saturating_sub(results), instr.explicit.saturating_sub(results));
    let class = |index| cx.function.subtarget.operand_class(instr.opcode, index);
    let classes: Vec<_> =
        (results..instr.declared).map(|index| class(index).map(|id| cx.target.class_name(id))).collect();
    let signature = match classes.iter().any(Option::is_some) {
        true => format!(" ({})", classes.iter().map(|name| name.unwrap_or("imm")).join(", ")),
        false => String::new(),
    };
    let least = if instr.is_variadic() { "at least " } else { "" };
    format!("`{}` takes {least}{}{signature}, not {found}", instr.name(), plural(wanted, "operand"))
}

fn intrinsic_name(cx: &Context<'_>, instr: &Instruction<'_>) -> Option<Diagnostic> {
    let message = || format!("`{}` takes `intrinsic(@name)` as its first operand", instr.name());
    (instr.results() == instr.explicit).then(|| cx.report(&CODE, instr.syntax.opcode, message()))
}

fn pairs(instr: &Instruction<'_>, second: &str) -> Option<Diagnostic> {
    if !instr.explicit.is_multiple_of(2) {
        return None;
    }
    // The first pair that does not end as it should.
    let ends_well = |&index: &usize| index + 1 < instr.explicit && instr.reg(index + 1).is_none();
    let odd = (1..instr.explicit).step_by(2).find(|index| instr.reg(*index).is_none() || !ends_well(index))?;
    let message =
        format!("`{}` takes pairs of a register and {second}, and `{}` has no partner", instr.name(), instr.text(odd));
    Some(Diagnostic::new(&CODE, instr.range(odd), message).with_severity(Severity::Error))
}

/// After the text and the properties come groups: a flag word, and as many operands as it says.
fn asm_groups(cx: &Context<'_>, instr: &Instruction<'_>) -> Option<Diagnostic> {
    if cx.function.syntax.is_dump {
        return None;
    }
    if instr.operands.len() < 2 {
        return Some(cx.report(&CODE, instr.syntax.opcode, "inline assembly starts with its text and a flag word"));
    }
    if !instr.function.symbol(&instr.operands[0]).is_some_and(|it| matches!(it.base, SymbolBase::External(_))) {
        return Some(cx.report(&CODE, instr.range(0), "inline assembly starts with its text, such as `&\"nop\"`"));
    }
    if instr.imm(AsmFlags::OPERAND).and_then(AsmFlags::from_bits).is_none() {
        return Some(cx.report(
            &CODE,
            instr.range(AsmFlags::OPERAND),
            "the flag word of inline assembly is a number below 128",
        ));
    }
    let last = cx.function.asm_groups(instr.id).last();
    if let Some(group) = last.filter(|group| group.end() > instr.operands.len()) {
        let left = instr.operands.len() - group.index - 1;
        let message = format!("this flag word is followed by {}, not {left}", plural(group.operand_count(), "operand"));
        return Some(cx.report(&CODE, instr.range(group.index), message));
    }
    let mut index = last.map_or(AsmFlags::OPERAND + 1, AsmGroup::end);
    index += usize::from(matches!(instr.operands.get(index), Some(Operand::Metadata(_))));
    let extra = (index..instr.operands.len()).find(|&index| !instr.reg(index).is_some_and(|reg| reg.is_implicit()))?;
    Some(cx.report(&CODE, instr.range(extra), format!("no flag word accounts for `{}`", instr.text(extra))))
}

#[cfg(test)]
mod tests {
    use mir_testing::check_verifier;

    #[test]
    fn results_and_operands_are_counted() {
        check_verifier(
            r#"
            bb.0:
              %0:gr32 = MOV32ri 1
              %1:gr32 = ADD32rr %0, implicit-def $eflags
            ;           ^^^^^^^ warning[operand-count]
              %2:gr32 = MOV32ri 1, 2
            ;                      ^ warning[operand-count]
              MOV32ri 1
            ; ^^^^^^^ warning[operand-count]
              %3:gr32 = NOOP
            ; ^^^^^^^ warning[operand-count]
              %4:_(s32) = G_INTRINSIC
            ;             ^^^^^^^^^^^ warning[operand-count]
              INLINEASM &"nop", 1, 10
            ;                      ^^ warning[operand-count]
            "#,
        );
    }

    #[test]
    fn variadic_implicit_and_mask_operands_are_no_excess() {
        check_verifier(
            r#"
            bb.0:
              %0:_(s64) = G_IMPLICIT_DEF
              %1:_(s32), %2:_(s32) = G_UNMERGE_VALUES %0
              CALL64pcrel32 &g, csr_64, implicit $rsp, implicit $ssp, implicit-def $eax
              INLINEASM &"nop", 1, 13, 7
              RET 0, $eax
            "#,
        );
    }

    #[test]
    fn half_a_phi_input_has_no_second_error() {
        check_verifier(
            "
            bb.0:
              %0:gr32 = MOV32ri 1
            bb.1:
              %1:gr32 = PHI %0, %bb.0, %1
            ;                          ^^ error[operand-count] `PHI` takes pairs
              JMP_1 %bb.1
            ",
        );
    }
}
