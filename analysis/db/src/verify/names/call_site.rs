//! An entry of `callSites` or `calledGlobals` that points at no call, as happens when an instruction is added above
//! one.

use mir_model::ids::{BlockId, Id};
use mir_model::ir::Function;
use mir_model::target::InstrFlags;
use mir_syntax::ast::{CallSite, Position};

use super::{Check, Code, Diagnostic, Severity, TextEdit};

pub(super) const CODE: Code = Code {
    name: "invalid-call-site",
    severity: Severity::Error,
    summary: "`bb` and `offset` are the positions, from 0, of a block and of a call in it.",
    example: "# RUN: llc -mtriple=x86_64-- %s\n---\nname: f\ncallSites:\n  - { bb: 0, offset: 0 }\nbody: |\n  bb.0:\n    RET64\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    if !check.syntax.diagnostics.is_empty() {
        return;
    }
    for &row in &check.syntax.call_sites {
        if let Some(diagnostic) = violation(check.function, row) {
            check.report(with_position_fix(check.function, row, diagnostic));
        }
    }
}

/// LLVM writes a block's number here but reads a position, so it refuses its own output if the blocks are out of order.
fn with_position_fix(function: &Function, row: CallSite, mut diagnostic: Diagnostic) -> Diagnostic {
    let numbered = row.block.value.try_into().ok().and_then(|number| function.block_numbered(number));
    let has_call =
        |&block: &BlockId| function.instrs_of(block).nth(row.offset.value).is_some_and(|it| function.is_call(it));
    let Some(block) = numbered.filter(has_call) else { return diagnostic };
    let name = function.block_name(block);
    let position = block.index();
    diagnostic.message += &format!("; llc reads `bb` as a position, and `{name}` is at position {position}");
    if function.origin.is_other_version {
        // That LLVM may read what it writes.
        diagnostic = diagnostic.with_severity(Severity::Warning).about_name("bb");
    }
    diagnostic.with_fix(format!("Change to `{position}`"), [TextEdit::replace(row.block.range, position.to_string())])
}

fn violation(function: &Function, row: CallSite) -> Option<Diagnostic> {
    let Position { value: block, range: block_range } = row.block;
    let Position { value: offset, range } = row.offset;
    if block >= function.blocks().len() {
        return Some(Diagnostic::new(&CODE, block_range, format!("the function has no block at position {block}")));
    }
    let block = BlockId::new(block);
    let name = function.block_name(block);
    let Some(id) = function.instrs_of(block).nth(offset) else {
        return Some(Diagnostic::new(&CODE, range, format!("`{name}` has no instruction at position {offset}")));
    };
    let instr = &function.instrs[id];
    (!instr.is_opaque && !instr.flags.contains(InstrFlags::CALL)).then(|| {
        let message =
            format!("instruction {offset} of `{name}` is `{}`, which is not a call", function.opcode_name(id));
        Diagnostic::new(&CODE, range, message).with_related(function.instr_syntax(id).range, "this instruction")
    })
}

#[cfg(test)]
mod tests {
    use crate::verify::names::testing::check_with;

    #[test]
    fn positions_count_from_zero() {
        check_with(
            "",
            "
            callSites:
              - { bb: 0, offset: 1 }
              - { bb: 0, offset: 0 }
              #                  ^ error[invalid-call-site] instruction 0 of `bb.5` is `NOOP`, which is not a call
              - { bb: 5, offset: 1 }
              #       ^ error[invalid-call-site] the function has no block at position 5; llc reads `bb` as a position, and `bb.5` is at position 0
            body: |
              bb.5:
                NOOP
                CALL64pcrel32 &g, csr_64
            ",
        );
    }
}
