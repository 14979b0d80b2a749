//! The rest of the validation takes a GPU to wait by itself. This checks that the new version still waits enough.

use std::cell::LazyCell;

use itertools::Itertools;
use mir_model::ids::{BlockId, InstrId};
use mir_model::ir::Function;

use super::{Cause, Doubt, Effect, Located, Side, Verdict, Witness};
use crate::waits::{Accesses, Hazards, has_wait_states, has_waits};

/// Returns `None` if nothing is amiss.
pub(super) fn check([old, new]: [&Function; 2]) -> Option<Verdict> {
    let waits = old.waits()?;
    let delays = |function: &Function| {
        function
            .instrs
            .ids()
            .filter(|&it| waits.only_delays(function, it) && !waits.is_advice(function, it))
            .collect_vec()
    };
    let old_delays = delays(old);
    if old_delays.is_empty() && old.origin.has_waits != Some(true) && !has_wait_states(old) {
        return None;
    }
    let [before, now] = [old, new].map(Accesses::new);
    let hazards = LazyCell::new(|| [old, new].map(Hazards::new));
    let differs = |suspect, cause| {
        let (effect, path) = (Effect::Timing, path_to(new, suspect));
        Some(Verdict::Differs(Box::new(Witness {
            path,
            effect,
            effect_at: [None; 2],
            cause,
            counterpart: None,
            suspects: vec![suspect],
        })))
    };
    let is_finished = has_waits(old, || &before);
    if is_finished
        && before.missing.is_empty()
        && let Some(missing) = now.missing.first()
    {
        return differs(missing.operand.instr, Cause::MissingWait(missing.load));
    }
    if has_wait_states(old)
        && hazards[0].missing.is_empty()
        && let Some(missing) = hazards[1].missing.first()
    {
        return differs(missing.second, Cause::MissingStates(missing.first, missing.lacking()));
    }

    let doubt = |doubt| Some(Verdict::Unknown(vec![doubt]));
    let acts = before.at_acts.iter().zip(&now.at_acts).filter(|(old_act, _)| !waits.ends_program(old, old_act.0));
    let mut acts = acts.take_while(|(a, b)| old.instrs[a.0].opcode == new.instrs[b.0].opcode);
    if is_finished && let Some((_, &(act, _))) = acts.find(|(a, b)| b.1.iter().any(|it| !a.1.contains(it))) {
        return doubt(Doubt::Waited(act));
    }
    if is_finished && let Some(missing) = now.missing.get(before.missing.len()) {
        return doubt(Doubt::Waited(missing.operand.instr));
    }
    if is_finished && hazards[1].missing.len() > hazards[0].missing.len() && old.origin.has_wait_states != Some(false) {
        return doubt(Doubt::Waited(hazards[1].missing[0].second));
    }
    // One that serves nothing which we know of may serve something else.
    let mut kept = delays(new).into_iter().counts_by(|it| spelling(new, it));
    let is_explained = |it| {
        waits.is_provisional(old, it) || before.ended_by(it).next().is_some() || hazards[0].explained.contains(&it)
    };
    let is_gone = |&it: &InstrId| {
        let left = kept.entry(spelling(old, it)).or_default();
        std::mem::replace(left, left.saturating_sub(1)) == 0
    };
    let gone = old_delays.into_iter().filter(|&it| !is_explained(it)).find(is_gone)?;
    doubt(Doubt::Harmless(Located { side: Side::Old, instr: gone }))
}

fn spelling(function: &Function, instr: InstrId) -> (&str, Option<i64>) {
    (function.opcode_name(instr), function.operands(instr).iter().find_map(|it| it.imm()))
}

/// One path from the entry to the block of `instr`.
fn path_to(function: &Function, instr: InstrId) -> Vec<BlockId> {
    let order = function.cfg.reverse_postorder();
    let mut path = vec![function.parent(instr)];
    for &block in order.iter().rev().skip_while(|&&it| it != function.parent(instr)).skip(1) {
        if path.last().is_some_and(|last| function.cfg.successors(block).contains(last)) {
            path.push(block);
        }
    }
    path.reverse();
    path
}
