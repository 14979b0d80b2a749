//! Broken and cut-off functions, which are never the same as anything.

use mir_model::ids::InstrId;
use mir_model::ir::{Function, Includes, Reg};
use mir_model::target::InstrFlags;
use mir_syntax::ast::DiagnosticKind;

use super::{Doubt, Side};

/// What keeps `function` from being a whole program.
pub(super) fn flaw(function: &Function, side: Side) -> Option<Doubt> {
    let syntax = &function.syntax;
    if syntax.blocks.is_empty() {
        return Some(Doubt::Empty(side));
    }
    if syntax.is_excerpt || !syntax.is_dump && may_be_cut_off(function, side) {
        return Some(Doubt::Partial(side));
    }
    let is_unread = |&instr: &InstrId| {
        function.instrs[instr].is_opaque
            || function.includes(instr, Includes::UNKNOWN) && function.regs(instr).any(|(_, it)| it.reg == Reg::Unknown)
    };
    let instr = function.instrs.ids().filter(|&instr| !function.is_debug(instr)).find(is_unread);
    let has_syntax_error =
        syntax.diagnostics.iter().any(|it| matches!(it.kind, DiagnosticKind::Syntax | DiagnosticKind::Yaml));
    let is_broken = has_syntax_error || syntax.header_is_broken || function.has_uncertain_successors.contains(&true);
    (instr.is_some() || is_broken).then_some(Doubt::Unread { side, instr })
}

/// Whether the last block just stops. Many of LLVM's tests do, and then nothing of the old version can be seen from
/// outside. An empty block is how LLVM writes `unreachable`.
fn may_be_cut_off(function: &Function, side: Side) -> bool {
    let ends = InstrFlags::TERMINATOR | InstrFlags::CALL | InstrFlags::TRAP | InstrFlags::BARRIER;
    let Some(last) = function.blocks().next_back() else { return true };
    let is_end = |instr: InstrId| function.instrs[instr].flags.intersects(ends) || function.instrs[instr].is_opaque;
    let is_unreachable = function.cfg.len() > 1 && function.span(last).is_empty();
    let has_end_marker = function.text.trim_ascii_end().ends_with("\n...");
    !(function.instrs_of(last).any(is_end) || has_end_marker && (side == Side::New || is_unreachable))
}
