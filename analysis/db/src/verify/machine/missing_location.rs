//! A debug value without a source location.

use mir_model::ir::Instruction;
use mir_model::target::Standard;
use mir_syntax::ast::AttachmentKind;

use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "missing-debug-location",
    severity: Severity::Error,
    summary: "A `DBG_VALUE` needs a `debug-location`, which tells the scope of its variable.",
    example: "bb.0:\n  DBG_VALUE $eax, $noreg, !DIExpression(), !DIExpression()\n",
};

pub(super) fn check(cx: &Context<'_>, instr: &Instruction<'_>) -> Option<Diagnostic> {
    // LLVM asks only where there are four operands, so that tests can leave out the variable too.
    let is_whole =
        matches!(instr.standard, Some(Standard::DbgValue | Standard::DbgValueList)) && instr.operands.len() == 4;
    let has_location = || cx.function.attachments(instr.id).iter().any(|it| it.kind == AttachmentKind::DebugLocation);
    (is_whole && !cx.function.syntax.is_dump && !has_location())
        .then(|| cx.report(&CODE, instr.syntax.opcode, format!("`{}` needs a `debug-location`", instr.name())))
}
