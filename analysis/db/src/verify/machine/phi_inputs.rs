//! A PHI whose inputs are not its block's predecessors.

use mir_model::cancel::checkpoint;
use mir_model::ids::{BlockId, IdVec, InstrId};
use mir_model::ir::Operand;
use mir_model::phrases::list;

use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "phi-inputs",
    severity: Severity::Error,
    summary: "A PHI has an input from a block that is no predecessor, or none from a block that is.",
    example: "bb.0:\n  %0:gr32 = MOV32ri 1\nbb.1:\n  %1:gr32 = PHI %0, %bb.0\n  JMP_1 %bb.1\n",
};

/// Reports the first wrong PHI of each block, since a wrong edge makes all of them wrong.
pub(super) fn check(cx: &Context<'_>, out: &mut Vec<Diagnostic>) {
    let function = cx.function;
    if cx.first_phi.is_none() || cx.has_broken_labels {
        return;
    }
    let mut marks =
        Marks { precedes: IdVec::filled(function.cfg.len(), None), feeds: IdVec::filled(function.cfg.len(), None) };
    for block in function.blocks() {
        checkpoint();
        let predecessors = function.cfg.predecessors(block).iter().copied();
        let mut certain: Vec<BlockId> = Vec::new();
        let mut phis =
            function.instrs_of(block).filter(|&instr| function.is_phi(instr) && !cx.is_opaque[instr]).peekable();
        if phis.peek().is_some() {
            certain.extend(predecessors.filter(|&from| !cx.has_doubtful_edges[from]));
            certain.iter().for_each(|&from| marks.precedes[from] = Some(block));
        }
        out.extend(phis.find_map(|phi| check_phi(cx, phi, &certain, &mut marks)));
    }
}

/// For each block, the last block that it was seen to precede, and the last PHI that has an input from it.
struct Marks {
    precedes: IdVec<BlockId, Option<BlockId>>,
    feeds: IdVec<BlockId, Option<InstrId>>,
}

fn check_phi(cx: &Context<'_>, phi: InstrId, predecessors: &[BlockId], marks: &mut Marks) -> Option<Diagnostic> {
    let function = cx.function;
    let block = function.parent(phi);
    let mut non_predecessor = None;
    for (operand, written) in function.operands(phi).iter().zip(function.operand_syntax(phi)) {
        let &Operand::Block(from) = operand else { continue };
        let from = from?;
        marks.feeds[from] = Some(phi);
        if marks.precedes[from] != Some(block) && !cx.has_doubtful_edges[from] {
            non_predecessor.get_or_insert((from, written.range));
        }
    }
    // LLVM asks for no inputs in a block that cannot run.
    let wanted = if function.cfg.is_reachable(block) { predecessors } else { &[] };
    let missing: Vec<_> = wanted.iter().filter(|&&from| marks.feeds[from] != Some(phi)).collect();
    let names = || list(missing.iter().map(|&&from| format!("`{}`", function.block_name(from))));
    let (range, message) = match non_predecessor {
        Some((from, range)) => {
            let rest = if missing.is_empty() { String::new() } else { format!("; there is no input from {}", names()) };
            let [from, to] = [from, block].map(|block| function.block_name(block));
            (range, format!("`{from}` is not a predecessor of `{to}`{rest}"))
        }
        None if missing.is_empty() => return None,
        None => (function.instr_syntax(phi).opcode, format!("this PHI has no input from {}", names())),
    };
    Some(cx.report(&CODE, range, message))
}

#[cfg(test)]
mod tests {
    use mir_testing::check_verifier;

    #[test]
    fn inputs_are_the_predecessors() {
        check_verifier(
            "
            bb.0:
              %0:gr32 = MOV32ri 1
            bb.1:
              %1:gr32 = PHI %0, %bb.0, %0, %bb.1
              %2:gr32 = PHI %0, %bb.0
            ;           ^^^ error[phi-inputs] this PHI has no input from `bb.1`
              JCC_1 %bb.1, 4, implicit undef $eflags
            bb.2:
              %3:gr32 = PHI %0, %bb.0
            ;                   ^^^^^ error[phi-inputs] `bb.0` is not a predecessor of `bb.2`; there is no input from
            ",
        );
    }

    #[test]
    fn a_missing_successor_has_no_second_error() {
        check_verifier(
            "
            bb.0:
              successors:
              %0:gr32 = MOV32ri 1
              JMP_1 %bb.1
            ;       ^^^^^ error[missing-successor]
            bb.1:
              %1:gr32 = PHI %0, %bb.0
            ",
        );
    }
}
