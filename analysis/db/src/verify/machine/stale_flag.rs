//! A read of a register after `killed` or `dead` ended its life. The two liveness modules find the read.

use mir_model::ids::Id;
use mir_model::ir::{InstrId, RegOperand, Site};
use mir_syntax::ast::RegFlags;

use super::{Code, Context, Diagnostic, Severity};
use crate::FunctionEditor;

pub(super) const CODE: Code = Code {
    name: "use-after-kill",
    severity: Severity::Error,
    summary: "A register is read after a use marked `killed`, or a definition marked `dead`, said that nothing would. Either \
              the flag is stale, or that instruction destroys a value that is still needed.",
    example: "bb.0:\n  liveins: $edi\n  $eax = COPY killed $edi\n  $ecx = COPY $edi\n",
};

/// `end` is the operand with the flag.
pub(super) fn diagnostic(cx: &Context<'_>, read: Site, end: Site) -> Diagnostic {
    let function = cx.function;
    let flag = if function.reg_at(end).is_def() { "dead" } else { "killed" };
    let (name, ended) = (cx.name(read), cx.name(end));
    let opcode = function.opcode_name(end.instr);
    let block = function.parent(end.instr);
    let again = if name == ended { "it".into() } else { format!("`{name}`") };
    let place = match block == function.parent(read.instr) {
        true if end < read => String::new(),
        true => " on the way round the loop".into(),
        false => format!(" in `{}`", function.block_name(block)),
    };
    let overwritten = overwritten_by(cx, end);
    let deed = match overwritten {
        Some(_) => format!("overwrites `{ended}` with a `dead` value"),
        None => format!("marks `{ended}` `{flag}`"),
    };
    let message = format!("`{opcode}`{place} {deed}, but `{}` then reads {again}", function.opcode_name(read.instr));
    let operand = function.operand_syntax(end.instr)[end.index as usize].range;
    // LLVM sees a dead virtual register only as one that is not defined, which it may overlook.
    let is_overlooked = |vreg| function.defs(vreg).len() > 1 || function.parent(read.instr).index() == 0;
    let is_tolerated = flag == "dead" && function.reg_at(read).vreg().is_some_and(is_overlooked);
    let range = cx.function.name_range(read);
    let found = if is_tolerated { cx.inform(&CODE, range, message) } else { cx.report(&CODE, range, message) };
    let found = found.with_related(operand, format!("marked `{flag}` here"));
    let lost = overwritten.map(|instr| function.instr_syntax(instr).opcode);
    let found = found.with_each_related(lost, "the value that is overwritten comes from here");
    if function.syntax.is_dump {
        return found;
    }
    // The instruction may end the register's life in more than one operand.
    let twins = function.regs(end.instr).filter(|(_, other)| other.reg == function.reg_at(end).reg);
    let removed = function.reg_at(end).flags & (RegFlags::DEAD | RegFlags::KILLED);
    let edits = FunctionEditor::edits(function, |editor| {
        twins.for_each(|(index, _)| editor.clear_register_flags(Site::new(end.instr, index), removed));
    });
    let title = format!("Remove `{flag}` from `{ended}`, if this read is meant to get what `{opcode}` leaves there");
    Diagnostic { has_doubtful_fixes: true, ..found.with_fix(title, edits) }
}

/// The last instruction of its block to write the register before the definition `end` does, if it meant its value to be
/// read.
fn overwritten_by(cx: &Context<'_>, end: Site) -> Option<InstrId> {
    let function = cx.function;
    let operand = function.reg_at(end);
    let overlaps = |other: &RegOperand| match (operand.physical(), other.physical()) {
        (Some(a), Some(b)) => cx.target.overlap(a, b),
        _ => operand.reg == other.reg,
    };
    if !operand.is_def() {
        return None;
    }
    let above = function.instrs_of(function.parent(end.instr)).rev().skip_while(|&instr| instr >= end.instr);
    let (def, written) = above.flat_map(|instr| function.writes(instr)).find(|(_, written)| overlaps(written))?;
    (!written.flags.contains(RegFlags::DEAD)).then_some(def.instr)
}

#[cfg(test)]
mod tests {
    use mir_testing::{check_fix, check_verifier};

    #[test]
    fn physical_registers_end_with_their_parts() {
        check_verifier(
            "
            bb.0:
              liveins: $rdi
              $rax = COPY killed $rdi
              $ecx = COPY $edi
            ;             ^^^^ error[use-after-kill] `COPY` marks `$rdi` `killed`, but `COPY` then reads `$edi`
              $edx = COPY $edi
              $eax = ADD32rr killed $eax, $eax, implicit-def dead $eflags
              $cl = SETCCr 4, implicit $eflags
            ;                          ^^^^^^^ error[use-after-kill] `ADD32rr` marks `$eflags` `dead`, but `SETCCr` then reads it
              RET 0, $eax
            ",
        );
    }

    #[test]
    fn virtual_registers_are_followed_round_loops() {
        check_verifier(
            "
            bb.0:
              %0:gr32 = MOV32ri 1
            bb.1:
              %1:gr32 = COPY killed %0
            ;                       ^^ error[use-after-kill] `COPY` on the way round the loop marks `%0` `killed`
              $eax = COPY killed %1
              JMP_1 %bb.1
            ",
        );
    }

    #[test]
    fn an_overwritten_value_leads_and_its_fix_is_not_preferred() {
        let source = "bb.0:\n  liveins: $edi\n  TEST32rr $edi, $edi, implicit-def $eflags\n  \
                      $eax = MOV32r0 implicit-def dead $eflags\n  $cl = SETCCr 4, implicit $eflags";
        let found = &mir_testing::faults(&mir_testing::document(source))[0];
        assert_eq!(found.message, "`MOV32r0` overwrites `$eflags` with a `dead` value, but `SETCCr` then reads it");
        assert_eq!(found.related.len(), 2);
        assert_eq!(Vec::from_iter(found.actions().map(|it| format!("{:?}", it.kind))), ["QuickFix"]);
    }

    #[test]
    fn the_fix_removes_killed() {
        check_fix(
            "bb.0:\n  liveins: $edi\n  $eax = COPY killed renamable $edi\n  $ecx = COPY <|>$edi",
            "Remove `killed`",
            "bb.0:\n  liveins: $edi\n  $eax = COPY renamable $edi\n  $ecx = COPY $edi",
        );
    }

    #[test]
    fn the_fix_removes_dead() {
        check_fix(
            "bb.0:\n  $eax = MOV32r0 implicit-def dead $eflags\n  $cl = SETCCr 4, implicit <|>$eflags",
            "Remove `dead`",
            "bb.0:\n  $eax = MOV32r0 implicit-def $eflags\n  $cl = SETCCr 4, implicit $eflags",
        );
    }
}
