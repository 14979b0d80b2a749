//! The signs that a pass counts on something that is not modelled. Where there is one, a mismatch is only a doubt.

use itertools::Itertools;
use mir_model::ir::{Function, Instr, Reg, RegClass, RegOperand};
use mir_model::target::{Generic, InstrFlags};
use rustc_hash::FxHashSet;

const SIGNS: [fn([&Function; 2]) -> bool; 5] =
    [rewrites_threads, moves_after_branch, renames_arguments, spends_assertions, has_redefined_subreg];

pub(super) fn is_counted_on(functions: [&Function; 2]) -> bool {
    SIGNS.iter().any(|sign| sign(functions))
}

/// Whether a pass on a GPU has added PHIs, or computes with the masks of threads. It counts on threads that are switched
/// off taking no part.
fn rewrites_threads(functions: [&Function; 2]) -> bool {
    let target = functions[0].target();
    let Some(threads) = target.arch_tables().ignorable_use.and_then(|name| target.register(name)) else { return false };
    let [old_phis, new_phis] = functions.map(|it| it.instrs.ids().filter(|&instr| it.is_phi(instr)).count());
    let [old_reads, new_reads] = functions.map(|function| {
        let explicit = function.register_operands().filter(|(_, it)| !it.is_implicit());
        explicit.filter(|(_, it)| it.physical().is_some_and(|reg| target.overlap(reg, threads))).count()
    });
    let [had_masks, has_masks] = functions.map(|function| {
        let is_mask = |class| matches!(class, RegClass::Class(class) if function.subtarget.class_size(class) == 1);
        function.vregs.iter().any(|it| is_mask(it.class))
    });
    new_phis > old_phis || new_reads > old_reads || had_masks && !has_masks
}

/// Whether a move follows a branch among the terminators. On a GPU it is made whichever way the branch goes.
fn moves_after_branch(functions: [&Function; 2]) -> bool {
    let is_move = |it: &Instr| {
        it.flags.contains(InstrFlags::TERMINATOR) && !it.flags.intersects(InstrFlags::BRANCH | InstrFlags::RETURN)
    };
    functions[1].target().arch_tables().ignorable_use.is_some()
        && functions.iter().any(|function| {
            function.instrs.iter().tuple_windows().any(|(a, b)| {
                is_move(b) && a.flags.contains(InstrFlags::TERMINATOR) && !a.flags.contains(InstrFlags::BARRIER)
            })
        })
}

/// Whether the arguments arrive in other registers, as when a function gives up its register window.
fn renames_arguments(functions: [&Function; 2]) -> bool {
    let [old, new] = functions.map(|function| {
        let live_ins = function.blocks().take(1).flat_map(|entry| function.live_ins(entry));
        live_ins.flat_map(|(reg, _)| function.subtarget.fields(reg)).map(|field| field.cell).collect::<FxHashSet<_>>()
    });
    !old.is_subset(&new) && !new.is_subset(&old)
}

/// Whether a pass has dropped some notes of which bits are known, and may have used them.
fn spends_assertions(functions: [&Function; 2]) -> bool {
    let is_assertion = |generic| matches!(generic, Some(Generic::AssertZext | Generic::AssertSext));
    let [old, new] = functions.map(|function| function.instrs.iter().filter(|it| is_assertion(it.generic)).count());
    new < old
}

/// A dump does not say which version of LLVM wrote it.
fn has_redefined_subreg(functions: [&Function; 2]) -> bool {
    let target = functions[0].target();
    let Some((class, index)) = target.arch_tables().redefined_subreg else { return false };
    let is_redefined = |function: &Function, operand: &RegOperand| match (operand.reg, operand.subreg) {
        (Reg::Virtual(vreg), Some(subreg)) if let RegClass::Class(own) = function.vregs[vreg].class => {
            target.subreg_index_name(subreg) == index && Some(own) == target.class(class)
        }
        _ => false,
    };
    functions.iter().any(|function| function.register_operands().any(|(_, it)| is_redefined(function, it)))
}
