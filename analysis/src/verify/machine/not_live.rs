//! A read of a physical register that holds no value, and the registers that need none. `physical_liveness` finds the
//! read.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::{Code, Context, Diagnostic, Severity, invalid_live_in};
use crate::diagnostic::edits::add_live_ins;
use crate::ir::{InstrId, Site};
use crate::target::{MaskId, PhysReg};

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
    found.with_fix(format!("Add `{name}` to the live-ins"), add_live_ins(function, id, name))
}

pub(super) fn clobbered(cx: &Context<'_>, read: Site, call: InstrId) -> Diagnostic {
    let name = cx.name(read);
    let opcode = cx.function.opcode_name(call);
    let message = format!("`{name}` is read after the register mask of `{opcode}` clobbered it");
    cx.report(&CODE, cx.function.name_range(read), message)
        .with_related(cx.function.instr_syntax(call).opcode, "clobbered here")
}

/// The registers that may be read without being live. Both kinds depend on more than the text says, so each is
/// overestimated.
pub(super) struct Exemptions<'a> {
    cx: &'a Context<'a>,
    of_function: OnceCell<BTreeSet<PhysReg>>,
    pristine: OnceCell<Pristine>,
}

/// Once the prologue is in place, the callee-saved registers that it does not save are live everywhere.
enum Pristine {
    None,
    PreservedBy(Vec<MaskId>),
    Any,
}

impl<'a> Exemptions<'a> {
    pub(super) fn new(cx: &'a Context<'a>) -> Self {
        Self { cx, of_function: OnceCell::new(), pristine: OnceCell::new() }
    }

    pub(super) fn may_be_reserved(&self, reg: PhysReg) -> bool {
        let named = || self.of_function.get_or_init(|| reserved_by_function(self.cx)).iter();
        self.cx.function.subtarget.may_be_reserved(reg) || named().any(|&named| self.cx.target.overlap(named, reg))
    }

    pub(super) fn may_be_pristine(&self, reg: PhysReg) -> bool {
        match self.pristine.get_or_init(|| pristine(self.cx)) {
            Pristine::None => false,
            Pristine::PreservedBy(masks) => masks.iter().any(|&mask| self.cx.target.preserves(mask, reg)),
            Pristine::Any => true,
        }
    }
}

fn reserved_by_function(cx: &Context<'_>) -> BTreeSet<PhysReg> {
    let of_arch = cx.target.arch_tables().sometimes_reserved.iter().filter_map(|name| cx.target.register(name));
    of_arch.chain(cx.function.info_registers()).collect()
}

fn pristine(cx: &Context<'_>) -> Pristine {
    let syntax = &cx.function.syntax;
    if syntax.is_dump {
        return if syntax.properties.no_vregs == Some(true) { Pristine::Any } else { Pristine::None };
    }
    if !cx.function.is_callee_saved_info_valid() && !syntax.header_is_broken {
        return Pristine::None;
    }
    let attributes = cx.module.and_then(|(module, _)| Some(module.attributes(module.global(&syntax.name)?)));
    if syntax.properties.lists_callee_saved || attributes.is_some_and(|attributes| attributes.has_own_convention) {
        return Pristine::Any;
    }
    let usual = cx.target.arch().callee_saved_masks(&cx.function.subtarget);
    let masks: Option<Vec<_>> = usual.iter().map(|name| cx.target.mask(name)).collect();
    masks.filter(|masks| !masks.is_empty()).map_or(Pristine::Any, Pristine::PreservedBy)
}

#[cfg(test)]
mod tests {
    use crate::testing::{check_action, check_diagnostics, check_verifier};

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
            ;             ^^^^ error[register-not-live] `$ecx` is read after the register mask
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
        check_action(
            "bb.0:\n  liveins: $esi\n  $eax = COPY <|>$edi",
            "Add `$edi`",
            "bb.0:\n  liveins: $esi, $edi\n  $eax = COPY $edi",
        );
    }

    #[test]
    fn the_fix_starts_a_list() {
        check_action("bb.0:\n  $eax = COPY <|>$edi", "Add `$edi`", "bb.0:\n  liveins: $edi\n  $eax = COPY $edi");
    }

    #[test]
    fn the_system_and_the_calling_convention_decide_what_is_pristine() {
        let is_reported = |triple: &str, definition: &str| {
            let text = format!(
                "# RUN: llc -mtriple={triple} %s\n--- |\n  define {definition} {{ ret void }}\n...\n---\nname: f\n\
                 tracksRegLiveness: true\nframeInfo:\n  isCalleeSavedInfoValid: true\nbody: |\n  bb.0:\n    $rax = COPY $rsi\n"
            );
            crate::testing::document(&text).diagnostics(9).iter().any(|found| found.code == "register-not-live")
        };
        assert!(is_reported("x86_64-apple-darwin", "void @f()"));
        assert!(is_reported("x86_64-linux", "fastcc %struct.acc @f()"));
        assert!(!is_reported("x86_64-w64-mingw32", "void @f()"));
        assert!(!is_reported("x86_64-linux", "preserve_mostcc void @f()"));
        assert!(!is_reported("x86_64-linux", "cc 14 void @f()"));
    }
}
