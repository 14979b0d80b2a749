//! Call frames that are not set up and destroyed in pairs, along every path.

use mir_model::ids::{BlockId, IdVec, InstrId};
use mir_model::target::{InstrFlags, Opcode};
use mir_syntax::TextRange;

use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "call-frame",
    severity: Severity::Error,
    summary: "The pseudos that set up and destroy a call frame do not pair up, or differ in size. It is a warning where \
              `adjustsStack` or a block's `call-frame-size` is missing, which earlier versions did not ask for.",
    example: "bb.0:\n  ADJCALLSTACKUP64 0, 0, implicit-def $rsp, implicit-def $eflags, implicit-def $ssp, implicit $rsp, implicit $ssp\n",
};

/// The frame that is set up at some point: by which instruction, and its size.
type Open = Option<(InstrId, i64)>;

/// Reports the first mistake alone, since all that follows is out of step.
pub(super) fn check(cx: &Context<'_>, out: &mut Vec<Diagnostic>) {
    let function = cx.function;
    if function.syntax.is_excerpt {
        return;
    }
    let Some(opcodes) = cx.target.call_frame_opcodes() else { return };
    let is_pseudo = |id| function.instrs[id].opcode.is_some_and(|opcode| opcodes.contains(&opcode));
    let Some(first) = function.instrs.ids().find(|&id| is_pseudo(id)) else { return };
    // An unknown instruction may be a misspelt pseudo.
    let is_doubtful = |id| cx.is_opaque[id] && (is_pseudo(id) || function.instrs[id].opcode.is_none());
    if function.instrs.ids().any(is_doubtful) || cx.has_doubtful_edges.iter().any(|&is| is) {
        return;
    }
    let mut entries: IdVec<BlockId, Option<Open>> = IdVec::filled(function.cfg.len(), None);
    let unpaired =
        function.cfg.reverse_postorder().iter().try_for_each(|&block| walk(cx, opcodes, block, &mut entries));
    let syntax = &function.syntax;
    let is_undeclared =
        !function.is_ssa && !syntax.is_dump && !syntax.properties.adjusts_stack && !syntax.header_is_broken;
    let undeclared = (is_undeclared && function.cfg.is_reachable(function.parent(first))).then(|| {
        cx.warn(
            &CODE,
            function.instr_syntax(first).opcode,
            "outside SSA form a call frame needs `adjustsStack: true` in `frameInfo`",
        )
    });
    out.extend(unpaired.err().map(|found| *found).or(undeclared));
}

fn walk(
    cx: &Context<'_>,
    [setup, destroy]: [Opcode; 2],
    block: BlockId,
    entries: &mut IdVec<BlockId, Option<Open>>,
) -> Result<(), Box<Diagnostic>> {
    let function = cx.function;
    let opcode = |id| function.instr_syntax(id).opcode;
    let fail = |range: TextRange, message: String, open: Open| {
        Err(Box::new(cx.report(&CODE, range, message).with_each_related(open.map(|(id, _)| opcode(id)), "set up here")))
    };
    let mut open = *entries[block].get_or_insert(None);
    let written = function.block_syntax(block);
    let size = open.map_or(0, |(_, size)| size);
    if i64::from(written.call_frame_size) != size {
        return Err(Box::new(cx.warn(&CODE, written.label, format!("this block's `call-frame-size` must be {size}"))));
    }
    for id in function.bundle_heads(block) {
        let bytes = |index: usize| function.operands(id).get(index).and_then(|operand| operand.imm()).unwrap_or(0);
        let own = function.instrs[id].opcode;
        if own == Some(setup) {
            // The second operand is what is already on the stack.
            if let Some(outer) = open.replace((id, bytes(0).wrapping_add(bytes(1)))) {
                return fail(opcode(id), "a call frame is still set up, and they do not nest".into(), Some(outer));
            }
        } else if own == Some(destroy) {
            match open.take() {
                None => return fail(opcode(id), "no call frame is set up here".into(), None),
                Some((_, size)) if size.wrapping_abs() as i32 == bytes(0) as i32 => {}
                Some(frame) => {
                    return fail(
                        opcode(id),
                        format!("this call frame has {} bytes, not {}", frame.1, bytes(0)),
                        Some(frame),
                    );
                }
            }
        }
    }
    let last =
        function.instrs_of(block).next_back().filter(|&id| function.instrs[id].flags.contains(InstrFlags::RETURN));
    if let (Some(last), Some(_)) = (last, open) {
        return fail(opcode(last), "a call frame is still set up at this return".into(), open);
    }
    for &successor in function.cfg.successors(block) {
        let other = *entries[successor].get_or_insert(open);
        if other.map(|(_, size)| size) != open.map(|(_, size)| size) {
            let message =
                format!("`{}` comes here with another call frame than the other paths", function.block_name(block));
            return fail(function.block_syntax(successor).label, message, open.or(other));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use mir_testing::check_verifier;

    fn check(body: &str) {
        let body = body.replace("DOWN", "ADJCALLSTACKDOWN").replace("UP", "ADJCALLSTACKUP");
        check_verifier(&format!(
            "# -mtriple=aarch64\n{}",
            mir_testing::unindent(&body.replace(" SP", ", implicit-def $sp, implicit $sp"))
        ));
    }

    #[test]
    fn a_frame_may_span_blocks_that_state_its_size() {
        check("bb.0:\n  DOWN 16, 0 SP\nbb.1 (call-frame-size 16):\n  UP 16, 0 SP\n  RET_ReallyLR");
        check("bb.0:\n  DOWN 16, 0 SP\n bb.1:\n;^^^^ warning[call-frame]\n  UP 16, 0 SP");
    }

    #[test]
    fn frames_pair_up() {
        check("bb.0:\n  UP 0, 0 SP\n; ^^^^^^^^^^^^^^ error[call-frame] no call frame");
        check(
            "bb.0:\n  DOWN 8, 0 SP\n  UP 0, 0 SP\n; ^^^^^^^^^^^^^^ error[call-frame] this call frame has 8 bytes, not 0",
        );
        check(
            "bb.0:\n  DOWN 0, 0 SP\n  DOWN 0, 0 SP\n; ^^^^^^^^^^^^^^^^ error[call-frame] a call frame is still set up",
        );
        check("bb.0:\n  DOWN 0, 0 SP\n  RET_ReallyLR\n; ^^^^^^^^^^^^ error[call-frame]");
    }
}
