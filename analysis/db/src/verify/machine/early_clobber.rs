//! An early-clobber result that was given the register of a source.

use mir_model::ir::{Instruction, Role, Site};
use mir_syntax::ast::RegFlags;

use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "early-clobber-overlap",
    severity: Severity::Information,
    summary: "An early-clobber result overlaps a source, which it may overwrite before that is read. LLVM's verifier accepts it.",
    example: "# RUN: llc -mtriple=aarch64 %s\n---\nname: f\nbody: |\n  bb.0:\n    early-clobber $w0 = STXRX $x0, $x1\n",
};

pub(super) fn check(cx: &Context<'_>, instr: &Instruction<'_>) -> Option<Diagnostic> {
    if !instr.has_flag(RegFlags::EARLY_CLOBBER) || instr.role == Role::Bundle {
        return None;
    }
    let explicit = || instr.regs().filter(|(_, operand)| !operand.is_implicit());
    let mut results = explicit().filter(|(_, operand)| operand.flags.contains(RegFlags::DEF | RegFlags::EARLY_CLOBBER));
    results.find_map(|(position, result)| {
        let written = result.physical().filter(|&reg| !cx.function.subtarget.is_reserved(reg))?;
        let overlapping = || {
            explicit()
                .filter(move |(_, it)| it.reads() && it.physical().is_some_and(|reg| cx.target.overlap(reg, written)))
        };
        // The tied source is meant to be overwritten, and may be read twice.
        if overlapping().any(|(_, source)| source.tied_to.is_some()) {
            return None;
        }
        let (index, source) = overlapping().next()?;
        // An opcode may ask for the flag only against partial overlap, as AMDGPU's matrix operations do.
        let flags = cx.function.register_syntax(Site::new(instr.id, position)).flags;
        if source.reg == result.reg && !flags.contains(RegFlags::EARLY_CLOBBER) {
            return None;
        }
        let message =
            format!("`{}` is early-clobber, but overlaps the source `{}`", instr.text(position), instr.text(index));
        Some(cx.report(&CODE, instr.range(position), message))
    })
}
