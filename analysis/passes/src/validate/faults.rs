//! The miscompiles that one version shows by itself: a return that leaves the stack pointer or a callee-saved register
//! wrong, and a reload of a slot that some path never wrote.

use mir_model::ids::{Id, IdVec, InstrId};
use mir_model::ir::{Function, Includes};
use mir_model::meaning::Op;
use mir_model::target::{InstrFlags, PhysReg};
use mir_syntax::ast::{RefKind, RegFlags};
use rustc_hash::FxHashSet;

use super::frame::{Frame, moves_stack};
use super::machine::Machine;
use super::program::{End, Flow, Loc, PieceId, Program, Step};
use super::terms::{Term, Terms};
use super::{Side, alone, budget_for, flaw, frame, lower};
use crate::Facts;

/// How many slots are searched for, each through the whole function.
const MOST_SLOTS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub instr: InstrId,
    pub kind: FaultKind,
    /// Another path does it right, so this is no mere sketch of a function.
    pub is_exception: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// The return leaves the stack pointer off by these bytes.
    StackPointer(i64),
    /// The return does not restore a register that the function has saved on the way there.
    CalleeSaved(PhysReg),
    /// The reload reads this slot, which a path from the entry has not written.
    UnwrittenSlot(u32),
}

impl Facts {
    pub fn frame_faults(&self) -> &[Fault] {
        self.cache.frame_faults.get(|| faults(&self.function))
    }
}

fn faults(function: &Function) -> Vec<Fault> {
    let has_slots = function.syntax.objects.iter().any(|it| it.is_spill_slot && it.saved_register.is_none());
    // Outside a dump only a return that differs from another counts.
    let returns = || function.instrs.iter().filter(|it| it.flags.contains(InstrFlags::RETURN)).count();
    let names_objects = || function.instrs.ids().any(|it| function.includes(it, Includes::FRAME_OBJECT));
    if !function.syntax.is_dump && returns() < 2 && !names_objects() {
        return Vec::new();
    }
    if function.mentions_vregs() && !has_slots || flaw(function, Side::New).is_some() {
        return Vec::new();
    }
    let frame = frame::frame_alone(function);
    let can_check_reloads = has_slots && !frame.objects.is_empty();
    if !frame.has_prologue && !can_check_reloads || frame.has_prologue && is_plainly_restored(function, &frame) {
        return Vec::new();
    }
    let Ok(program) = lower::lower(function, &frame, Side::New) else { return Vec::new() };
    let budget = budget_for(program.steps.len());
    let Some(flow) = program.flow(budget) else { return Vec::new() };
    if frame.has_prologue { at_returns(&program, &flow, budget) } else { unwritten_slots(&program, &flow) }
}

/// Whether each return has all as it was on entry, whatever the blocks between the first and the last ones do. That
/// is so in nearly every function, and is much quicker to tell.
fn is_plainly_restored(function: &Function, frame: &Frame) -> bool {
    let Some(program) = lower::lower_outline(function, frame) else { return false };
    let budget = budget_for(program.steps.len());
    let Some(flow) = program.flow(budget) else { return false };
    let mut is_restored = true;
    let mut terms = Terms::new(None, function.subtarget.is_big_endian());
    let visited = alone::for_each_piece(&program, &flow, &mut terms, budget, |terms, machine| {
        let &End::Exit(_, exit) = machine.end() else { return };
        let [_, _, stack, kept @ ..] = terms.operands(machine.result(exit)) else { return };
        is_restored &= Some(*stack) == machine.memory.top && *kept == *machine.memory.callee_saved;
    });
    visited.is_some() && is_restored
}

fn at_returns(program: &Program<'_>, flow: &Flow, budget: usize) -> Vec<Fault> {
    let function = program.function;
    let mut faults = Vec::new();
    let mut restored = FxHashSet::default();
    let mut is_freed = false;
    let has_calls = || function.instrs.ids().any(|instr| function.is_call(instr));
    let is_followed = !(function.target().arch().callees_may_pop(&function.subtarget) && has_calls());
    let mut terms = Terms::new(None, function.subtarget.is_big_endian());
    alone::for_each_piece(program, flow, &mut terms, budget, |terms, machine| {
        let (&End::Exit(instr, exit), Some(top)) = (machine.end(), machine.memory.top) else { return };
        let flags = function.instrs[instr].flags;
        let [_, _, stack, kept @ ..] = terms.operands(machine.result(exit)) else { return };
        let (base, offset) = terms.base_and_offset(*stack);
        if base != top || !is_followed || flags.contains(InstrFlags::EH_SCOPE_RETURN) {
            return;
        }
        // Where the callee pops its arguments, the stack pointer ends higher.
        if offset < 0 && !flags.contains(InstrFlags::CALL) {
            return faults.push((instr, FaultKind::StackPointer(offset)));
        }
        let block = function.parent(instr);
        is_freed |= offset == 0 && function.instrs_of(block).any(|it| it != instr && moves_stack(function, it));
        let is_returned = |cell| {
            function.reads(instr).any(|(_, it)| it.physical().is_some_and(|reg| function.target().overlap(reg, cell)))
        };
        for ((&value, &incoming), &(field, save)) in kept.iter().zip(&machine.memory.callee_saved).zip(&program.saves) {
            let is_saved = terms.op(machine.values[save]) == Op::Store;
            let reg = function.subtarget.register_of(field);
            if is_saved && value == incoming {
                restored.insert(reg);
            } else if is_saved && !is_returned(field.cell) && !is_unsure(terms, machine, value) {
                faults.push((instr, FaultKind::CalleeSaved(reg)));
            }
        }
    });
    let is_exception = |kind| if let FaultKind::CalleeSaved(reg) = kind { restored.contains(&reg) } else { is_freed };
    faults.into_iter().map(|(instr, kind)| Fault { instr, kind, is_exception: is_exception(kind) }).collect()
}

/// Whether `value` may be what was saved: it differs between paths, or comes back in a way that we do not follow.
fn is_unsure(terms: &Terms, machine: &Machine<'_>, value: Term) -> bool {
    let value = terms.innermost(value, |op| matches!(op, Op::Slice(_) | Op::Concat));
    match (terms.op(value), terms.operands(value)) {
        (Op::Load, &[_, address]) => Some(terms.base_and_offset(address).0) != machine.memory.top,
        (op, _) => op == alone::varying() || matches!(op, Op::Result(_) | Op::Select),
    }
}

/// LLVM leaves out the spill of an undefined value, so the function must have none.
fn unwritten_slots(program: &Program<'_>, flow: &Flow) -> Vec<Fault> {
    let function = program.function;
    let has_undefined = |instr: InstrId| {
        function.instrs[instr].is_undef()
            || function.instrs[instr].reg_flags.contains(RegFlags::UNDEF) && function.instrs[instr].role.is_copy_like()
    };
    if function.instrs.ids().any(has_undefined) {
        return Vec::new();
    }
    let is_spill_slot = |&number: &u32| function.object(RefKind::Stack, number).is_some_and(|it| it.is_spill_slot);
    let slots = flow.live[program.entry]
        .iter()
        .filter_map(|&loc| Some((loc, program.locations[loc].slot.filter(is_spill_slot)?)));
    let fault = |(loc, number)| {
        let instr = unwritten_read(program, loc)?;
        Some(Fault {
            instr,
            kind: FaultKind::UnwrittenSlot(number),
            is_exception: is_written_before(program, flow, loc, instr),
        })
    };
    slots.take(MOST_SLOTS).filter_map(fault).collect()
}

/// A read of `slot` that the entry reaches without passing a write.
fn unwritten_read(program: &Program<'_>, slot: Loc) -> Option<InstrId> {
    let mut is_seen = IdVec::<PieceId, bool>::filled(program.pieces.len(), false);
    let mut stack = vec![program.entry];
    'pieces: while let Some(piece) = stack.pop() {
        let mut instr = InstrId::new(0);
        for (step, _) in &(*program.steps)[program.pieces[piece].steps.clone()] {
            match *step {
                Step::Instr(next) => instr = next,
                Step::Read(loc, _) if loc == slot => return Some(instr),
                Step::Write(loc, ..) if loc == slot => continue 'pieces,
                _ => {}
            }
        }
        stack.extend(program.pieces[piece].end.targets().filter(|&to| !std::mem::replace(&mut is_seen[to], true)));
    }
    None
}

/// Whether a block that comes before that of `reload`, back edges aside, writes `slot`.
fn is_written_before(program: &Program<'_>, flow: &Flow, slot: Loc, reload: InstrId) -> bool {
    let rank = flow.rank[PieceId::new(program.function.parent(reload).index())];
    let mut earlier = program.pieces.entries().filter(|&(piece, _)| flow.rank[piece] < rank);
    earlier.any(|(_, piece)| {
        (*program.steps)[piece.steps.clone()]
            .iter()
            .any(|(step, _)| matches!(*step, Step::Write(loc, ..) if loc == slot))
    })
}
