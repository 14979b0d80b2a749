//! The miscompiles that need no second version.

use mir_passes::validate::FaultKind;

use super::words::stack_offset;
use crate::{Code, Diagnostic, Severity, View};

pub(super) const UNBALANCED_STACK: Code = Code {
    name: "unbalanced-stack",
    severity: Severity::Information,
    summary: "A function whose frame is laid out returns with the stack pointer lower than it came in. Many tests leave out \
              the epilogue, so outside a dump it is reported only if another return frees the frame.",
    example: "bb.0:\n  liveins: $eflags\n  frame-setup PUSH64r undef $rax, implicit-def $rsp, implicit $rsp\n  \
              JCC_1 %bb.2, 4, implicit $eflags\nbb.1:\n  $rax = frame-destroy POP64r implicit-def $rsp, implicit $rsp\n  \
              RET64\nbb.2:\n  RET64\n",
};

pub(super) const UNRESTORED_REGISTER: Code = Code {
    name: "unrestored-register",
    severity: Severity::Information,
    summary: "A function saves a callee-saved register, changes it, and returns without restoring it. Outside a dump it is \
              reported only if another return restores it.",
    example: "bb.0:\n  liveins: $rbx\n  frame-setup PUSH64r $rbx, implicit-def $rsp, implicit $rsp\n  \
              $rbx = INC64r $rbx, implicit-def $eflags\n  JCC_1 %bb.2, 4, implicit $eflags\nbb.1:\n  \
              $rbx = frame-destroy POP64r implicit-def $rsp, implicit $rsp\n  RET64\nbb.2:\n  \
              $rcx = frame-destroy POP64r implicit-def $rsp, implicit $rsp\n  RET64\n",
};

pub(super) const UNWRITTEN_SLOT: Code = Code {
    name: "unwritten-slot",
    severity: Severity::Information,
    summary: "A spill slot is reloaded, though some path from the entry never writes it. Outside a dump it is reported only \
              if the slot is written earlier on. LLVM leaves out the spill of an undefined value, so a function that has \
              one is not checked.",
    example: "\n# RUN: llc -mtriple=riscv64 -run-pass=none %s\n---\nname: f\nstack:\n  - { id: 0, type: spill-slot, size: 8 }\n\
              body: |\n  bb.0:\n    BEQ $x10, $x0, %bb.2\n  bb.1:\n    SD $x11, %stack.0, 0\n  bb.2:\n    \
              $x10 = LD %stack.0, 0\n    PseudoRET implicit $x10\n",
};

pub(super) fn unbalanced_stack(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    out.extend(diagnostics(view).filter(|it| it.code == UNBALANCED_STACK.name));
}

pub(super) fn unrestored_register(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    out.extend(diagnostics(view).filter(|it| it.code == UNRESTORED_REGISTER.name));
}

pub(super) fn unwritten_slot(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    out.extend(diagnostics(view).filter(|it| it.code == UNWRITTEN_SLOT.name));
}

/// A test is often only a sketch that is never run. So outside a dump, some other path must do it right.
fn diagnostics(view: &View<'_>) -> impl Iterator<Item = Diagnostic> {
    let function = &view.function;
    view.frame_faults().iter().filter(|fault| fault.is_exception || function.syntax.is_dump).map(|fault| {
        let (code, message) = match fault.kind {
            FaultKind::StackPointer(bytes) => {
                (&UNBALANCED_STACK, format!("this returns with the stack pointer {}", stack_offset(bytes)))
            }
            FaultKind::CalleeSaved(reg) => {
                let name = function.physical_name(reg);
                (&UNRESTORED_REGISTER, format!("this returns without restoring `{name}`, which was saved"))
            }
            FaultKind::UnwrittenSlot(slot) => {
                (&UNWRITTEN_SLOT, format!("a path from the entry reaches this reload without writing `%stack.{slot}`"))
            }
        };
        Diagnostic::new(code, function.instr_syntax(fault.instr).opcode, message)
    })
}
