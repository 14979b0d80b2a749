//! An instruction in the wrong part of its block: PHIs come first, and terminators last.

use mir_model::ids::BlockId;
use mir_model::target::{Generic, InstrFlags};

use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "instruction-order",
    severity: Severity::Error,
    summary: "An ordinary instruction follows a terminator, a conditional branch a jump, or a PHI an ordinary instruction. It is a warning \
              where the terminator neither branches nor returns, since LLVM versions differ on those.",
    example: "bb.0:\n  RET64\n  $eax = MOV32ri 1\n",
};

const JUMP: InstrFlags = InstrFlags::BRANCH.union(InstrFlags::BARRIER);

/// The first misplaced instruction of `block`.
pub(super) fn check(cx: &Context<'_>, block: BlockId) -> Option<Diagnostic> {
    let function = cx.function;
    let opcode = |instr| function.instr_syntax(instr).opcode;
    let mut ordinary = None;
    let mut terminator = None;
    let mut jump = None;
    for head in function.bundle_heads(block) {
        let members = function.bundle(head);
        if members.clone().any(|member| cx.is_opaque[member]) {
            // A broken line may be the label of the next block.
            if function.instr_syntax(head).is_broken {
                (ordinary, terminator, jump) = (None, None, None);
            }
            continue;
        }
        if !function.is_phi(head) {
            ordinary.get_or_insert(head);
        } else if let Some(ordinary) = ordinary {
            let message =
                format!("PHIs come first in a block, but this one follows `{}`", function.opcode_name(ordinary));
            return Some(cx.report(&CODE, opcode(head), message).with_related(opcode(ordinary), "not a PHI"));
        }
        let flags: InstrFlags = members.map(|member| function.instrs[member].flags).collect();
        if flags.contains(InstrFlags::TERMINATOR) {
            // This one marks the start of a call that may unwind, and the call follows it.
            if function.instrs[head].generic == Some(Generic::InvokeRegionStart) {
                return None;
            }
            if flags & (JUMP | InstrFlags::INDIRECT_BRANCH | InstrFlags::GENERIC) == JUMP {
                jump.get_or_insert(head);
            } else if let (Some(jump), true) = (jump, flags & JUMP == InstrFlags::BRANCH) {
                let message = format!(
                    "`{}` can never run, since `{}` always jumps",
                    function.opcode_name(head),
                    function.opcode_name(jump)
                );
                return Some(match cx.target.arch_tables().ignores_dead_branches {
                    true => cx.warn(&CODE, opcode(head), message),
                    false => cx.inform(&CODE, opcode(head), message),
                });
            }
            terminator.get_or_insert((head, flags));
        } else if let Some((terminator, flags)) = terminator {
            let (name, last) = (function.opcode_name(head), function.opcode_name(terminator));
            let message = format!("`{name}` is not a terminator, so it cannot follow `{last}`");
            let found = match flags.intersects(InstrFlags::BRANCH | InstrFlags::RETURN) {
                true => cx.report(&CODE, opcode(head), message),
                false => cx.warn(&CODE, opcode(head), message),
            };
            return Some(found.with_related(opcode(terminator), "the block's first terminator"));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use mir_testing::check_verifier;

    #[test]
    fn the_first_misplaced_instruction_is_reported() {
        check_verifier(
            "
            bb.0:
              %0:gr32 = MOV32ri 1
            bb.1:
              NOOP
              %1:gr32 = PHI %0, %bb.0
            ;           ^^^ error[instruction-order] PHIs come first
            bb.2:
              RET64
              NOOP
            ; ^^^^ error[instruction-order] `NOOP` is not a terminator
              NOOP
            ",
        );
    }

    #[test]
    fn a_bundle_counts_as_one() {
        check_verifier(
            "
            bb.0:
              BUNDLE {
                RET64
                NOOP
              }
            ",
        );
    }
}
