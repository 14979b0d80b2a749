//! A read of a physical register that holds no value. `physical_liveness` finds the read.

use mir_model::ir::{InstrId, Site};
use mir_model::target::PhysReg;

use super::{Code, Context, Diagnostic, Severity, invalid_live_in};
use crate::FunctionEditor;

pub(super) const CODE: Code = Code {
    name: "register-not-live",
    severity: Severity::Error,
    summary: "A physical register is read, but it is neither among the block's `liveins:` nor defined earlier in the \
              block, or a call has clobbered it. Reserved registers are exempt.",
    example: "bb.0:\n  $eax = COPY $edi\n",
};

pub(super) fn missing_live_in(cx: &Context<'_>, read: Site, reg: PhysReg) -> Diagnostic {
    let function = cx.function;
    let name = cx.name(read);
    let id = function.parent(read.instr);
    let block = function.block_name(id);
    let message = format!("`{name}` is read, but it is neither a live-in of `{block}` nor defined earlier in it");
    let found = cx.report(&CODE, cx.function.name_range(read), message);
    if function.syntax.is_dump || invalid_live_in::is_barred(cx, id, reg) {
        return found;
    }
    let edits =
        function.reg_at(read).physical().map(|reg| FunctionEditor::edits(function, |it| it.add_live_in(id, reg)));
    found.with_fix(format!("Add `{name}` to the live-ins"), edits.unwrap_or_default())
}

pub(super) fn clobbered(cx: &Context<'_>, read: Site, call: InstrId) -> Diagnostic {
    let name = cx.name(read);
    let opcode = cx.function.opcode_name(call);
    let message = format!(
        "the register mask of `{opcode}` clobbers `{name}`, but `{}` then reads it",
        cx.function.opcode_name(read.instr)
    );
    cx.report(&CODE, cx.function.name_range(read), message)
        .with_related(cx.function.instr_syntax(call).opcode, "clobbered here")
}

#[cfg(test)]
mod tests {
    use mir_testing::{check_diagnostics, check_fix, check_verifier};

    #[test]
    fn a_register_needs_a_value_unless_it_is_reserved() {
        check_verifier(
            "
            bb.0:
              liveins: $al, $ebx, $ecx
              $rdx = COPY $rax
              $rdx = COPY $rsp
              $edx = COPY $edi
            ;             ^^^^ error[register-not-live] `$edi` is read, but it is neither a live-in of `bb.0`
              $edx = COPY $edi
              CALL64pcrel32 &g, csr_64, implicit $rsp, implicit $ssp
              $edx = COPY $ebx
              $edx = COPY $ecx
            ;             ^^^^ error[register-not-live] the register mask of `CALL64pcrel32` clobbers `$ecx`
            ",
        );
    }

    #[test]
    fn an_unsaved_callee_saved_register_is_live_after_the_prologue() {
        check_verifier(
            "
            # RUN: llc -mtriple=x86_64-- %s
            ---
            name: f
            tracksRegLiveness: true
            fixedStack:
              - { id: 0, type: spill-slot, offset: -16, size: 8, callee-saved-register: '$r14' }
            body: |
              bb.0:
                $rax = COPY $r15
                $rax = COPY $rdi
              ;             ^^^^ error[register-not-live]
            ",
        );
    }

    #[test]
    fn an_unknown_instruction_may_define_anything() {
        check_diagnostics("bb.0:\n  FROBNICATE\n  $eax = COPY $edi", |found| found.code == super::CODE.name);
    }

    #[test]
    fn the_fix_extends_the_list() {
        check_fix(
            "bb.0:\n  liveins: $esi\n  $eax = COPY <|>$edi",
            "Add `$edi`",
            "bb.0:\n  liveins: $esi, $edi\n  $eax = COPY $edi",
        );
    }

    #[test]
    fn the_fix_starts_a_list() {
        check_fix("bb.0:\n  $eax = COPY <|>$edi", "Add `$edi`", "bb.0:\n  liveins: $edi\n  $eax = COPY $edi");
    }

    #[test]
    fn the_system_and_the_calling_convention_decide_what_is_pristine() {
        let is_reported = |triple: &str, definition: &str| {
            let text = format!(
                "# RUN: llc -mtriple={triple} %s\n--- |\n  define {definition} {{ ret void }}\n...\n---\nname: f\n\
                 tracksRegLiveness: true\nframeInfo:\n  isCalleeSavedInfoValid: true\nbody: |\n  bb.0:\n    $rax = COPY $rsi\n"
            );
            mir_testing::faults(&mir_testing::document(&text)).iter().any(|found| found.code == "register-not-live")
        };
        assert!(is_reported("x86_64-apple-darwin", "void @f()"));
        assert!(is_reported("x86_64-linux", "fastcc %struct.acc @f()"));
        assert!(!is_reported("x86_64-w64-mingw32", "void @f()"));
        assert!(!is_reported("x86_64-linux", "preserve_mostcc void @f()"));
        assert!(!is_reported("x86_64-linux", "cc 14 void @f()"));
    }
}
